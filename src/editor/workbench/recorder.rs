//! Recording input and state, so that play can be rewound and played again with other values.
//!
//! Characters get their input only from the log, live or not. A recording is then a scenario as it stands.

mod feed;
mod replay;
mod still;

use std::{collections::VecDeque, sync::Arc};

use bevy::{ecs::schedule::SingleThreadedExecutor, prelude::*};

use super::{ghost, stage::Stage};
use crate::{
    character::CharacterSnapshot,
    editor::{level_document::LevelDocument, selection::follow_selection},
    level::Level,
    module::Intent,
    preset::Preset,
    scenario::{Actor, InputEntry, Scenario},
};
use still::Still;

/// How much can be rewound.
pub(super) const SECONDS: f64 = 30.0;

/// One character's part of the log. Ticks are counted before they run.
struct Track {
    start: Actor,
    input: Vec<(u64, InputEntry)>,
    presets: Vec<(u64, Arc<Preset>)>,
    teleport: Option<(Vec3, Option<Dir3>)>,
    /// What is still to come of a script, and what that asks now.
    script: (VecDeque<InputEntry>, Intent),
}

/// Input that takes the player's place.
#[derive(Clone, Copy)]
struct Script {
    ticks: u64,
    pauses_after: bool,
}

/// A replay that began before the playhead, because a changed value had acted there.
#[derive(Clone, Copy)]
pub(super) struct Earlier {
    playhead: u64,
    pub from: u64,
}

#[derive(Resource, Default)]
pub(in crate::editor) struct Recorder {
    script: Option<Script>,
    tracks: Vec<Track>,
    /// What the player asks of the selected character.
    pub(super) live: Intent,
    /// The ticks that the world has run.
    pub tick: u64,
    /// The ticks that are recorded.
    pub head: u64,
    /// The history after this was played with other values than the present ones.
    fresh_until: u64,
    /// The world after each tick, up to `head`.
    history: VecDeque<Still>,
    /// The selected character's path before values were changed while rewound, and for which playhead.
    pub old_path: Option<(u64, Vec<Vec3>)>,
    earlier: Option<Earlier>,
    /// Where the user wants to be.
    pub seek: Option<u64>,
    /// A tick is being run only to see what the modules draw and say.
    is_peeking: bool,
    /// How often the level has been edited during it.
    pub(super) level_edits: u64,
}

/// Edits of the level come before this.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Replaying;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, run_ticks_on_one_thread)
        .add_systems(FixedPreUpdate, feed::feed)
        .add_systems(FixedLast, (ghost::step, still::record).chain())
        .add_systems(Update, replay::steer.in_set(Replaying).after(follow_selection));
}

/// Handing a tick's many small systems to threads costs more than running them, and a replay runs thousands.
fn run_ticks_on_one_thread(mut schedules: ResMut<Schedules>) {
    for (_, schedule) in schedules.iter_mut().filter(|(label, _)| format!("{label:?}").starts_with("Fixed")) {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
}

impl Recorder {
    pub(super) fn new(actors: Vec<Actor>) -> Self {
        let track = |start: Actor| Track {
            presets: vec![(0, start.preset.clone())],
            start,
            input: Vec::new(),
            teleport: None,
            script: default(),
        };
        Self { tracks: actors.into_iter().map(track).collect(), ..default() }
    }

    /// Has some characters follow their input from the start of a recording, until it ends or the player takes over.
    pub(super) fn play(
        &mut self,
        inputs: impl Iterator<Item = (usize, Vec<InputEntry>)>,
        ticks: u64,
        pauses_after: bool,
    ) {
        inputs.for_each(|(character, entries)| self.tracks[character].script.0 = entries.into());
        self.script = Some(Script { ticks, pauses_after });
    }

    pub fn is_scripted(&self) -> bool {
        self.script.is_some()
    }

    pub fn is_rewound(&self) -> bool {
        self.tick < self.head
    }

    /// The earliest tick that can be gone back to.
    pub fn first(&self) -> u64 {
        self.head + 1 - self.history.len().max(1) as u64
    }

    fn at(&self, tick: u64) -> Option<&Still> {
        self.history.get(tick.checked_sub(self.first())? as usize)
    }

    /// The replay that the playhead has come by, if that began before it.
    pub(super) fn earlier(&self) -> Option<Earlier> {
        self.earlier.filter(|earlier| earlier.playhead == self.tick && earlier.from < self.tick)
    }

    /// One character's states, each with its tick.
    pub fn path(&self, character: usize) -> impl Iterator<Item = (u64, &CharacterSnapshot)> + Clone {
        (self.first()..)
            .zip(&self.history)
            .filter_map(move |(tick, still)| Some((tick, &still.characters.get(character)?.0)))
    }

    /// Likewise, the ghost's.
    pub fn ghost_path(&self) -> impl Iterator<Item = (u64, &CharacterSnapshot)> + Clone {
        (self.first()..).zip(&self.history).filter_map(|(tick, still)| Some((tick, still.ghost.as_ref()?)))
    }

    /// Drops the future, so that the player goes on from here.
    pub(super) fn take_over(&mut self) {
        self.script = None;
        self.history.truncate((self.tick + 1).saturating_sub(self.first()) as usize);
        for track in &mut self.tracks {
            track.input.retain(|(tick, _)| *tick < self.tick);
        }
        self.head = self.tick;
        self.fresh_until = self.tick;
    }

    pub(super) fn teleport(&mut self, character: usize, feet: Vec3, facing: Option<Dir3>) {
        if self.is_rewound() {
            self.take_over();
        }
        self.script = None;
        self.tracks[character].teleport = Some((feet, facing));
    }

    /// The whole recording, from the start of the level.
    pub fn scenario(&self, world: &World) -> Scenario {
        let tick_rate = 1.0 / world.resource::<Time<Fixed>>().timestep().as_secs_f64();
        let actor = |track: &Track| {
            let switch = |(tick, preset): &(u64, Arc<Preset>)| {
                (*tick, InputEntry { preset: Some(preset.clone()), ..default() })
            };
            let mut input: Vec<_> =
                track.input.iter().cloned().chain(track.presets.iter().skip(1).map(switch)).collect();
            input.sort_by_key(|(tick, _)| *tick);
            Actor {
                input: input
                    .into_iter()
                    .map(|(tick, entry)| InputEntry { at: tick as f64 / tick_rate, ..entry })
                    .collect(),
                ..track.start.clone()
            }
        };
        let stage = world.resource::<Stage>();
        let own = || Level {
            source: Some(world.resource::<LevelDocument>().in_a_scenario()),
            ..(*stage.level).clone()
        };
        Scenario {
            tick_rate,
            seconds: self.head as f64 / tick_rate,
            level: if stage.is_away { stage.level.clone() } else { own().into() },
            actors: self.tracks.iter().map(actor).collect(),
        }
    }
}
