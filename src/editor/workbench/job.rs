//! Work on a thread of its own. In one of Bevy's pools, it would hold up the frame or the loading of assets.

use std::{
    sync::{Mutex, mpsc},
    thread::JoinHandle,
};

use crate::search::Cancel;

/// It is called off when it is dropped.
pub(super) struct Job<T> {
    thread: JoinHandle<()>,
    results: Mutex<mpsc::Receiver<T>>,
    cancel: Cancel,
}

impl<T: Send + 'static> Job<T> {
    /// `work` may send any number of results.
    pub fn start(work: impl FnOnce(&Cancel, mpsc::Sender<T>) + Send + 'static) -> Self {
        let ((sender, results), cancel) = (mpsc::channel(), Cancel::default());
        let own = cancel.clone();
        Self { thread: std::thread::spawn(move || work(&own, sender)), results: results.into(), cancel }
    }

    /// Takes what a job has sent, and the job too once it has ended.
    pub fn poll(job: &mut Option<Self>) -> Vec<T> {
        let has_ended = job.as_ref().is_some_and(|job| job.thread.is_finished());
        let results = job
            .iter_mut()
            .flat_map(|job| job.results.get_mut())
            .flat_map(|results| results.try_iter())
            .collect();
        job.take_if(|_| has_ended);
        results
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}
