//! What a preset can do, found by playing it. It knows no module, only their demos and their buttons.

use bevy::prelude::*;

use super::{
    figures::Measurements,
    limits::{self, Obstacle},
    quantity::{JumpPart, Quantity},
    threads::{self, Cancel},
    trials::Trials,
    yard::{Subject, Yard},
};
use crate::{module::Demo, preset::Preset, scenario::Simulator};

/// Bevy's default, in ticks a second.
pub(super) const TICK_RATE: f64 = 64.0;

impl Simulator {
    /// Finds what a preset can do, at Bevy's default 64 ticks a second. It gives the same each time.
    pub fn measure(&self, preset: &Preset) -> Measurements {
        self.measure_at(preset, TICK_RATE)
    }

    /// As [`measure`](Self::measure), at another tick rate.
    pub fn measure_at(&self, preset: &Preset, tick_rate: f64) -> Measurements {
        let subject = Yard::new(self, tick_rate.clamp(1.0, 10_000.0)).admit(preset);
        let mut measured = self.measure_plainly(&subject, |_| true);
        self.search_limits(&subject, &Quantity::LIMITS, &mut measured, &default());
        measured
    }

    /// As `measure`. With no `search` to call off, it leaves the limits out.
    #[cfg(feature = "editor")]
    pub(crate) fn measure_until(&self, preset: &Preset, search: Option<&Cancel>) -> Measurements {
        let subject = Yard::new(self, TICK_RATE).admit(preset);
        let mut measured = self.measure_plainly(&subject, |_| true);
        search.inspect(|cancel| self.search_limits(&subject, &Quantity::LIMITS, &mut measured, cancel));
        measured
    }

    pub(super) fn demos(&self, preset: &Preset) -> Vec<&'static Demo> {
        let mut modules: Vec<_> = preset.registered(self.modules()).map(|(module, _)| module).collect();
        modules.sort_by_key(|module| {
            (module.info().family != "Jumps", module.default_priority() < 10, module.default_priority())
        });
        modules.iter().flat_map(|module| module.demos()).collect()
    }

    /// All but the limits. Figures that are not `wanted` may be left out.
    pub(super) fn measure_plainly(
        &self,
        subject: &Subject,
        wanted: impl Fn(Quantity) -> bool,
    ) -> Measurements {
        let is_wanted =
            |demo: &&Demo| JumpPart::ALL.into_iter().any(|part| wanted(Quantity::Jump(demo.title, part)));
        let mut trials = Trials::new(subject.clone());
        let (run, sprint) = (trials.run(false), trials.run(true).top_speed);
        Measurements {
            name: subject.preset.name().to_owned(),
            top_speed: run.top_speed,
            sprint_speed: (sprint > 1.01 * run.top_speed).then_some(sprint),
            time_to_top_speed: run.time,
            stopping_distance: run.stopping_distance,
            jumps: self
                .demos(&subject.preset)
                .into_iter()
                .filter(is_wanted)
                .filter_map(|demo| trials.play(demo))
                .collect(),
            lowest_gap: wanted(Quantity::LowestGap).then(|| trials.lowest_gap()).flatten(),
            widest_gap: None,
            highest_ledge: None,
            easy_gap: None,
            easy_ledge: None,
            unlimited: Vec::new(),
            limits: default(),
        }
    }

    /// Fills in those of the limits that are `wanted`.
    pub(super) fn search_limits(
        &self,
        subject: &Subject,
        wanted: &[Quantity],
        measured: &mut Measurements,
        cancel: &Cancel,
    ) {
        let of = |obstacle| wanted.iter().filter(move |quantity| quantity.obstacle() == Some(obstacle));
        let obstacles = Vec::from_iter(
            [Obstacle::Gap, Obstacle::Ledge].into_iter().filter(|it| of(*it).next().is_some()),
        );
        let demos = self.demos(&subject.preset);
        let found = threads::share(
            &mut vec![subject.clone(); threads::cores().min(2)],
            &obstacles,
            |subject, &obstacle| {
                limits::search(subject.clone(), obstacle, &demos, of(obstacle).any(|it| it.is_easy()), cancel)
            },
        );
        obstacles.into_iter().zip(found).for_each(|(obstacle, limit)| measured.set_limit(obstacle, limit));
    }
}
