//! Sharing work among threads, and calling it off.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicUsize, Ordering},
};

/// Stops a search from another thread. Its clones are the same switch.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// The search ends soon, with what it has found.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

pub(super) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Does each job with whichever worker is free, on a thread for each worker. The results are in the jobs' order.
pub(super) fn share<W: Send, J: Sync, R: Send>(
    workers: &mut [W],
    jobs: &[J],
    work: impl Fn(&mut W, &J) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let serve = |worker: &mut W| {
        let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|index| *index < jobs.len());
        Vec::from_iter(std::iter::from_fn(take).map(|index| (index, work(worker, &jobs[index]))))
    };
    let Some((own, others)) = workers.split_first_mut() else { return Vec::new() };
    let mut results = std::thread::scope(|scope| {
        let helpers = Vec::from_iter(
            others.iter_mut().take(jobs.len().saturating_sub(1)).map(|it| scope.spawn(|| serve(it))),
        );
        let mut results = serve(own);
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
