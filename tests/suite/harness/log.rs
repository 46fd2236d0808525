//! The warnings and errors that this test's thread has logged.

use std::{cell::RefCell, fmt::Debug, sync::Once};

use bevy::{
    log::{
        Level,
        tracing::{Event, Subscriber, field::Field, subscriber},
        tracing_subscriber::{Layer, filter::LevelFilter, layer::Context, prelude::*, registry},
    },
    tasks::{ComputeTaskPool, TaskPoolBuilder},
};

thread_local! {
    static LINES: RefCell<Vec<(Level, String)>> = const { RefCell::new(Vec::new()) };
}

struct Recorder;

impl<S: Subscriber> Layer<S> for Recorder {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut line = String::new();
        event.record(&mut |_: &Field, value: &dyn Debug| line = format!("{line}{value:?}"));
        LINES.with_borrow_mut(|lines| lines.push((*event.metadata().level(), line)));
    }
}

pub fn start() {
    static START: Once = Once::new();
    START.call_once(|| {
        // With one thread in the pool, systems run on the test's own, where their lines are kept.
        let threads = std::env::var("COMPUTE_THREADS").map_or(1, |threads| threads.parse().unwrap());
        ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(threads).build());
        subscriber::set_global_default(registry().with(Recorder.with_filter(LevelFilter::WARN))).unwrap();
    });
}

/// The lines of a level since they were last taken.
pub fn take(level: Level) -> Vec<String> {
    LINES.with_borrow_mut(|lines| {
        lines.extract_if(.., |(found, _)| *found == level).map(|(_, line)| line).collect()
    })
}

pub fn warnings() -> Vec<String> {
    take(Level::WARN)
}
