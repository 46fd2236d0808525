//! Which of a model's clips goes with each phase, flight and module.

use crate::{
    module::{CharacterView, ModuleRegistry, Pose},
    rig::{RUN, Rig, still_key},
};

/// A clip, by its place in the library, and how it is played.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cue {
    /// By the phase's progress if it has any, and else by the clock.
    Timed(usize),
    /// By the distance that the character moves.
    Stride { moving: usize, still: Option<usize> },
    /// Once, from the take-off.
    Flight(usize),
    /// The plain gaits, although the stand-in has a pose of its own.
    Gaits,
}

struct Entry {
    module: &'static str,
    moment: &'static str,
    is_flight: bool,
    cue: Option<Cue>,
}

pub(super) struct Cues(Vec<Entry>);

impl Cues {
    pub fn new(rig: &Rig, registry: &ModuleRegistry) -> Self {
        let mut entries = Vec::new();
        for module in registry.iter() {
            for declared in module.clips() {
                let moment = declared.moment;
                let is_flight =
                    module.flights().any(|it| it == moment) && module.phases().all(|it| it != moment);
                let cue = declared.names.first().and_then(|key| {
                    let clip = rig.clips.get(key).copied();
                    Some(match key {
                        _ if key == RUN => Cue::Gaits,
                        _ if is_flight => Cue::Flight(clip?),
                        _ if declared.is_stride => {
                            Cue::Stride { moving: clip?, still: rig.clips.get(&still_key(key)).copied() }
                        }
                        _ => Cue::Timed(clip?),
                    })
                });
                entries.push(Entry { module: module.info().name, moment, is_flight, cue });
            }
        }
        Self(entries)
    }

    /// In the order in which the stand-in's pose is chosen. A phase or a flight that no module has declared
    /// may still have a clip that is set by hand.
    pub fn of(&self, view: &CharacterView, rig: &Rig) -> Option<Cue> {
        let own = |module: Option<&str>, moment| {
            self.0.iter().find(|it| it.moment == moment && Some(it.module) == module && !it.is_flight)
        };
        let any =
            |moment, is_flight| self.0.iter().find(|it| it.moment == moment && it.is_flight == is_flight);
        if !view.phase.is_empty() {
            match (own(view.state, view.phase).or_else(|| any(view.phase, false)), rig.clips.get(view.phase))
            {
                (Some(entry), _) => return entry.cue,
                (None, Some(clip)) => return Some(Cue::Timed(*clip)),
                (None, None) => {}
            }
        }
        let of_stance = || own(view.stance, "").filter(|_| view.grounded && !Pose::is_low(view));
        let of_flight = || any(view.flight?, true);
        let is_declared = |flight| {
            self.0.iter().any(|it| it.moment == flight || rig.keys.iter().any(|key| key.name == flight))
        };
        match own(view.state, "").or_else(of_stance).or_else(of_flight) {
            Some(entry) => entry.cue,
            None => Some(Cue::Flight(*rig.clips.get(view.flight.filter(|flight| !is_declared(*flight))?)?)),
        }
    }
}
