//! The input that leads from the spawn to some moment. Trails share their beginnings.

use std::sync::Arc;

use crate::search::tape::{Input, Tape};

/// One run, and what led to its start.
pub(super) struct Leg {
    pub before: Trail,
    pub tape: Tape,
}

impl Drop for Leg {
    /// In a loop, since a long trail would overflow the stack.
    fn drop(&mut self) {
        let mut next = self.before.leg.take();
        while let Some(mut leg) = next.and_then(Arc::into_inner) {
            next = leg.before.leg.take();
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Trail {
    leg: Option<Arc<Leg>>,
    /// From the spawn.
    pub ticks: u32,
}

impl Trail {
    /// Some ticks into a leg.
    pub fn new(leg: &Arc<Leg>, ticks: u32) -> Self {
        Self { leg: Some(leg.clone()), ticks: leg.before.ticks + ticks }
    }

    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        let trails = std::iter::successors(Some(self), |trail| Some(&trail.leg.as_ref()?.before));
        let legs = Vec::from_iter(trails.filter_map(|trail| Some((trail.leg.as_ref()?, trail.ticks))));
        legs.into_iter().rev().flat_map(|(leg, end)| leg.tape.iter().take((end - leg.before.ticks) as usize))
    }

    /// Its last leg.
    pub fn last_inputs(&self) -> impl Iterator<Item = Input> {
        self.leg.iter().flat_map(|leg| leg.tape.iter().take((self.ticks - leg.before.ticks) as usize))
    }
}
