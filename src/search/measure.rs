//! What a preset can do, found by playing it. It knows no module, only their demos.

use super::{figures::Measurements, trials::Trials};
use crate::{preset::Preset, scenario::Simulator};

impl Simulator {
    /// Finds what a preset can do, at Bevy's default 64 ticks a second.
    pub fn measure(&self, preset: &Preset) -> Measurements {
        self.measure_at(preset, 64.0)
    }

    /// As [`measure`](Self::measure), at another tick rate.
    pub fn measure_at(&self, preset: &Preset, tick_rate: f64) -> Measurements {
        let mut trials = Trials::new(self, preset, tick_rate.clamp(1.0, 10_000.0));
        let run = trials.run(false);
        let sprint = trials.run(true).top_speed;
        let mut modules: Vec<_> = preset.registered(self.modules()).map(|(module, _)| module).collect();
        modules.sort_by_key(|module| {
            (module.info().family != "Jumps", module.default_priority() < 10, module.default_priority())
        });
        let played: Vec<_> =
            modules.iter().flat_map(|module| module.demos()).filter_map(|demo| trials.play(demo)).collect();
        Measurements {
            name: preset.name().to_owned(),
            top_speed: run.top_speed,
            sprint_speed: (sprint > 1.01 * run.top_speed).then_some(sprint),
            time_to_top_speed: run.time,
            stopping_distance: run.stopping_distance,
            widest_gap: trials.widest_gap(&played),
            highest_ledge: trials.highest_ledge(&played),
            lowest_gap: trials.lowest_gap(),
            jumps: played.into_iter().map(|played| played.figures).collect(),
        }
    }
}
