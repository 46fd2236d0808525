//! How a level is explored.

use std::{fmt, sync::Arc};

use bevy::prelude::*;

use crate::search::threads::Cancel;

/// How far an exploration is.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// What is being done, for people.
    pub task: &'a str,
    /// The cells that this task has found.
    pub cells: usize,
    /// The goals that it has touched.
    pub goals: usize,
    /// A place in each cell of the map that has been found since the last call.
    pub found: &'a [Vec3],
}

/// For [`Simulator::reach`](crate::scenario::Simulator::reach).
#[derive(Clone)]
pub struct ReachOptions {
    pub(super) without: Vec<String>,
    pub(super) effort: f32,
    pub(super) seed: u64,
    pub(super) threads: usize,
    pub(super) cancel: Cancel,
    pub(super) progress: Arc<dyn Fn(Progress) + Send + Sync>,
}

impl Default for ReachOptions {
    fn default() -> Self {
        let threads = crate::search::threads::cores();
        Self {
            without: Vec::new(),
            effort: 1.0,
            seed: 0,
            threads,
            cancel: default(),
            progress: Arc::new(|_| {}),
        }
    }
}

impl fmt::Debug for ReachOptions {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("ReachOptions");
        fields
            .field("without", &self.without)
            .field("effort", &self.effort)
            .field("seed", &self.seed)
            .finish_non_exhaustive()
    }
}

impl ReachOptions {
    /// Switches a module off, and finds what it [opens](crate::analysis::Reach::opened).
    pub fn without(mut self, module: impl Into<String>) -> Self {
        self.without.push(module.into());
        self
    }

    /// Plays this many times as much as is usual, from 0.01 to 10,000.
    pub fn effort(self, effort: f32) -> Self {
        Self { effort: if effort.is_nan() { 1.0 } else { effort.clamp(0.01, 1e4) }, ..self }
    }

    /// Each seed gives a result of its own, and always the same one.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// It has one for each core unless this is set. The result is the same with any number.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: threads.clamp(1, 256), ..self }
    }

    /// Lets another thread end it early.
    pub fn cancelled_by(self, cancel: &Cancel) -> Self {
        Self { cancel: cancel.clone(), ..self }
    }

    /// Is called many times a second.
    pub fn on_progress(self, progress: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { progress: Arc::new(progress), ..self }
    }
}
