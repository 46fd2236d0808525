//! Changing a preset as little as will give it some figures.
//!
//! Each round takes the slopes of the figures, and steps to the nearest point at which those would give what is
//! wanted. A gap or a ledge is followed by its best plans, and searched for anew only to check the result.

mod gauge;
mod request;
mod solve;
mod tunable;

use std::fmt;

pub use request::{Outcome, TuneError, Tuning};
pub use tunable::Change;
#[cfg(feature = "editor")]
pub(crate) use tunable::{Tunable, tunables};

use super::threads::Cancel;
use crate::{preset::Preset, scenario::Simulator};

/// A preset that has the figures that were wanted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tuned {
    /// With the changes made.
    pub preset: Preset,
    /// Each value that is another now.
    pub changes: Vec<Change>,
    /// What each figure has come to, in the order in which they were wanted.
    pub figures: Vec<Outcome>,
}

impl fmt::Display for Tuned {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.changes.iter().try_for_each(|change| writeln!(f, "{change}"))?;
        self.figures.iter().try_for_each(|figure| writeln!(f, "{figure}"))
    }
}

impl Simulator {
    /// Finds the least change to a preset that gives each wanted figure within 1%, as
    /// [`measure`](Self::measure) finds it. The least is the smallest sum of squared relative changes.
    pub fn tune(&self, preset: &Preset, tuning: &Tuning) -> Result<Tuned, TuneError> {
        self.tune_until(preset, tuning, &Cancel::default())
    }

    pub(crate) fn tune_until(
        &self,
        preset: &Preset,
        tuning: &Tuning,
        cancel: &Cancel,
    ) -> Result<Tuned, TuneError> {
        let targets = tuning.targets(self.demos(preset).into_iter().map(|demo| demo.title))?;
        let tunables = tunable::choose(&tuning.varied, preset, self.modules()).map_err(TuneError::Request)?;
        let mut gauge = gauge::Gauge::new(self, preset, &targets, tunables, cancel);
        let (point, found) = solve::solve(&mut gauge);
        let figures = targets.iter().zip(found).zip(std::mem::take(&mut gauge.endless));
        let figures =
            Vec::from_iter(figures.map(|((target, found), moves)| Outcome::new(target, found, moves)));
        let changes =
            Vec::from_iter(gauge.tunables.iter().zip(&point).filter_map(|(it, part)| it.change(*part)));
        match figures.iter().all(Outcome::is_met) {
            true => Ok(Tuned { preset: gauge.preset_at(&point), changes, figures }),
            false => Err(TuneError::OutOfReach { figures, changes }),
        }
    }
}
