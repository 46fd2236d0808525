//! Recording input and state, so that play can be rewound and played again with other values.
//!
//! Characters get their input only from the log, live or not. A recording is then a scenario as it stands.

use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant},
};

use avian3d::prelude::*;
use bevy::{app::FixedMain, ecs::schedule::SingleThreadedExecutor, prelude::*};

use super::{
    level_art,
    stage::{Stage, selected_index},
};
use crate::{
    arbiter::Verdicts,
    character::{CharacterSnapshot, CharacterState},
    editor::{
        document::{Document, Edited},
        panels::{
            rulebook::{Trial, Trials},
            verdicts::Lately,
        },
        selection::follow_selection,
    },
    level::LevelPiece,
    module::{CharacterMessage, Intent, ModuleRegistry, Sketch},
    preset::Preset,
    rulebook::{PickupState, key},
    scenario::{Actor, InputEntry, Scenario},
    scenery::{LevelClock, PoseHistory},
};

/// How much can be rewound.
pub(super) const SECONDS: f64 = 30.0;

/// How long a frame may spend on playing the past again.
const REPLAY_BUDGET: Duration = Duration::from_millis(40);

/// The world after some ticks.
pub(super) struct Still {
    pub characters: Vec<(CharacterSnapshot, Verdicts)>,
    clock: LevelClock,
    bodies: Vec<(Entity, (Position, Rotation, LinearVelocity, AngularVelocity))>,
    poses: Vec<(Entity, PoseHistory)>,
    pickups: Vec<(Entity, PickupState)>,
}

/// One character's part of the log. Ticks are counted before they run.
struct Track {
    start: Actor,
    input: Vec<(u64, InputEntry)>,
    presets: Vec<(u64, Arc<Preset>)>,
    teleport: Option<(Vec3, Dir3)>,
}

#[derive(Resource)]
pub(in crate::editor) struct Recorder {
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
    /// The selected character's path before values were changed while rewound, and from which tick.
    pub old_path: Option<(u64, Vec<Vec3>)>,
    /// Where the user wants to be.
    pub seek: Option<u64>,
    /// A tick is being run only to see what the selected module draws.
    is_peeking: bool,
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, run_ticks_on_one_thread)
        .add_systems(FixedPreUpdate, feed)
        .add_systems(FixedLast, record)
        .add_systems(Update, steer.after(follow_selection));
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
        };
        Self {
            tracks: actors.into_iter().map(track).collect(),
            live: default(),
            tick: 0,
            head: 0,
            fresh_until: 0,
            history: default(),
            old_path: None,
            seek: None,
            is_peeking: false,
        }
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

    /// One character's states, each with its tick.
    pub fn path(&self, character: usize) -> impl Iterator<Item = (u64, &CharacterSnapshot)> + Clone {
        (self.first()..)
            .zip(&self.history)
            .filter_map(move |(tick, still)| Some((tick, &still.characters.get(character)?.0)))
    }

    /// Drops the future, so that the player goes on from here.
    pub(super) fn take_over(&mut self) {
        self.history.truncate((self.tick + 1).saturating_sub(self.first()) as usize);
        for track in &mut self.tracks {
            track.input.retain(|(tick, _)| *tick < self.tick);
        }
        self.head = self.tick;
        self.fresh_until = self.tick;
    }

    pub(super) fn teleport(&mut self, character: usize, to: (Vec3, Dir3)) {
        if self.is_rewound() {
            self.take_over();
        }
        self.tracks[character].teleport = Some(to);
    }

    /// The whole recording, from the start of the level.
    pub fn scenario(&self, world: &World) -> Scenario {
        let tick_rate = 1.0 / world.resource::<Time<Fixed>>().timestep().as_secs_f64();
        let actor = |track: &Track| {
            let switches = track
                .presets
                .iter()
                .skip(1)
                .map(|(tick, preset)| (*tick, InputEntry { preset: Some(preset.clone()), ..default() }));
            let mut input: Vec<_> = track.input.iter().cloned().chain(switches).collect();
            input.sort_by_key(|(tick, _)| *tick);
            Actor {
                input: input
                    .into_iter()
                    .map(|(tick, entry)| InputEntry { at: tick as f64 / tick_rate, ..entry })
                    .collect(),
                ..track.start.clone()
            }
        };
        Scenario {
            tick_rate,
            seconds: self.head as f64 / tick_rate,
            level: world.resource::<Stage>().level.clone(),
            actors: self.tracks.iter().map(actor).collect(),
        }
    }
}

/// `entry`, with what turns `now` into `wanted`, unless that does nothing.
fn entry_toward(
    now: &Intent,
    wanted: &Intent,
    teleport: Option<(Vec3, Dir3)>,
    entry: InputEntry,
) -> Option<InputEntry> {
    let entry = InputEntry {
        movement: (now.movement != wanted.movement).then_some(wanted.movement),
        look: (now.look != wanted.look).then_some(wanted.look),
        hold: (now.held() != wanted.held()).then(|| wanted.held().to_vec()),
        press: wanted
            .pressed()
            .iter()
            .copied()
            .filter(|&button| now.is_held(button) || !wanted.is_held(button))
            .collect(),
        teleport: teleport.map(|(at, _)| at),
        facing: teleport.map(|(_, facing)| facing),
        ..entry
    };
    (entry.movement.or(entry.look).or(entry.teleport).is_some()
        || entry.hold.is_some()
        || entry.press.len() + entry.modifiers_on.len() + entry.modifiers_off.len() > 0)
        .then_some(entry)
}

/// The modifiers that are switched in this tick: those that are tried, and those that a new preset lacks. A
/// scenario would keep the second kind, as a game does.
fn switches(
    character: EntityRef,
    trials: &[Trial],
    new_preset: Option<&Preset>,
    registry: &ModuleRegistry,
) -> InputEntry {
    let mut entry = InputEntry::default();
    for Trial { modifier, is_on, .. } in trials.iter().filter(|trial| trial.character == character.id()) {
        entry.modifiers_on.retain(|earlier| earlier != modifier);
        if *is_on { &mut entry.modifiers_on } else { &mut entry.modifiers_off }.push(modifier.clone());
    }
    if let Some((preset, ledger)) = new_preset.zip(character.get().and_then(CharacterState::ledger)) {
        let defined = preset.rulebook.all_modifiers(registry);
        entry
            .modifiers_off
            .extend(ledger.modifiers().filter(|name| key(&defined, name).is_none()).map(str::to_owned));
    }
    entry
}

/// Logs this tick's input if it is live, and gives it to the characters.
fn feed(world: &mut World) {
    let (characters, selected) = (world.resource::<Stage>().characters.clone(), selected_index(world));
    world.resource_scope(|world, recorder: Mut<Recorder>| {
        let recorder = recorder.into_inner();
        let is_playing = !world.resource::<Time<Virtual>>().is_paused();
        let mut waiting = world.resource_mut::<Trials>();
        let trials = if is_playing { std::mem::take(&mut waiting.0) } else { Vec::new() };
        if !trials.is_empty() && recorder.is_rewound() {
            recorder.take_over();
        }
        let (tick, is_live) = (recorder.tick, !recorder.is_rewound());
        for (index, (track, character)) in recorder.tracks.iter_mut().zip(characters).enumerate() {
            let Some(preset) = Edited::of(world, character).map(|edited| edited.preset()) else { continue };
            if !recorder.is_peeking {
                track.presets.truncate(track.presets.partition_point(|(since, _)| *since < tick).max(1));
                if track.presets.last().is_none_or(|(_, last)| **last != preset) {
                    track.presets.push((tick, Arc::new(preset)));
                }
            }
            let new_preset =
                track.presets.last().filter(|(since, _)| *since == tick).map(|(_, preset)| &**preset);
            let switches = switches(world.entity(character), &trials, new_preset, world.resource());
            let mut character = world.entity_mut(character);
            if let Some(now) = character.get::<Intent>().filter(|_| is_live) {
                let mut idle = Intent::default();
                idle.look = now.look;
                track.input.extend(
                    entry_toward(
                        now,
                        if index == selected { &recorder.live } else { &idle },
                        track.teleport.take(),
                        switches,
                    )
                    .map(|entry| (tick, entry)),
                );
            }
            if let Ok(found) = track.input.binary_search_by_key(&tick, |(at, _)| *at) {
                track.input[found].1.apply(&mut character);
            }
        }
        recorder.live.clear_presses();
    });
}

fn record(world: &mut World) {
    if world.resource::<Recorder>().is_peeking {
        return;
    }
    let mut pieces = world.query_filtered::<(Entity, &RigidBody, (&Position, &Rotation, &LinearVelocity, &AngularVelocity)), With<LevelPiece>>();
    let bodies: Vec<_> = pieces
        .iter(world)
        .filter(|(_, kind, _)| !kind.is_static())
        .map(|(body, _, (a, b, c, d))| (body, (*a, *b, *c, *d)))
        .collect();
    let pickups =
        world.query::<(Entity, &PickupState)>().iter(world).map(|(pickup, state)| (pickup, *state)).collect();
    let colliders = bodies
        .iter()
        .filter_map(|(body, _)| world.get::<RigidBodyColliders>(*body))
        .flat_map(|colliders| colliders.iter());
    let character = |character: &Entity| {
        Some((
            CharacterSnapshot::take(world.get_entity(*character).ok()?)?,
            world.get::<Verdicts>(*character)?.clone(),
        ))
    };
    let still = Still {
        characters: world.resource::<Stage>().characters.iter().filter_map(character).collect(),
        clock: *world.resource(),
        poses: colliders.filter_map(|collider| Some((collider, *world.get(collider)?))).collect(),
        bodies,
        pickups,
    };
    let most = (SECONDS / world.resource::<Time<Fixed>>().timestep().as_secs_f64()) as usize;
    let recorder = world.resource_mut::<Recorder>().into_inner();
    recorder.tick += 1;
    recorder.fresh_until = recorder.tick;
    if recorder.tick > recorder.head {
        recorder.head = recorder.tick;
        recorder.history.push_back(still);
        recorder.history.drain(..recorder.history.len().saturating_sub(most));
    } else {
        let index = (recorder.tick - recorder.first()) as usize;
        recorder.history[index] = still;
    }
}

fn restore(world: &mut World, tick: u64) {
    world.resource_scope(|world, mut recorder: Mut<Recorder>| {
        let Some(still) = recorder.at(tick) else { return };
        let (level, characters) =
            (world.resource::<Stage>().level.clone(), world.resource::<Stage>().characters.clone());
        for ((snapshot, verdicts), character) in still.characters.iter().zip(characters) {
            snapshot.restore(world.entity_mut(character).insert(verdicts.clone()));
        }
        for &(body, state) in &still.bodies {
            if let Ok(mut body) = world.get_entity_mut(body) {
                body.insert((state, Transform::from_translation(state.0.0).with_rotation(state.1.0)));
            }
        }
        for &(collider, pose) in &still.poses {
            world.get_mut(collider).into_iter().for_each(|mut known: Mut<PoseHistory>| *known = pose);
        }
        for &(pickup, state) in &still.pickups {
            world
                .get_mut(pickup)
                .into_iter()
                .for_each(|mut known: Mut<PickupState>| _ = known.set_if_neq(state));
        }
        for (index, _) in level
            .pieces
            .iter()
            .enumerate()
            .filter(|(_, piece)| piece.remove_at.is_some_and(|time| time >= still.clock.0))
        {
            if !world.query::<&LevelPiece>().iter(world).any(|piece| piece.0 == index) {
                level.spawn_piece(index, world, &mut level_art::add_look);
            }
        }
        world.insert_resource(still.clock);
        recorder.tick = tick;
    });
}

fn run_tick(world: &mut World) {
    let mut fixed = world.resource_mut::<Time<Fixed>>();
    let step = fixed.timestep();
    fixed.advance_by(step);
    *world.resource_mut::<Time>() = world.resource::<Time<Fixed>>().as_generic();
    world.run_schedule(FixedMain);
    *world.resource_mut::<Time>() = world.resource::<Time<Virtual>>().as_generic();
}

/// What the world was last shown for.
#[derive(Default, PartialEq)]
struct Shown {
    versions: Vec<u64>,
    module: Option<&'static str>,
}

/// While paused: goes where the user asks, and plays the future again when values change.
fn steer(world: &mut World, mut shown: Local<Shown>) {
    let (characters, selected) = (world.resource::<Stage>().characters.clone(), selected_index(world));
    let now = Shown {
        versions: characters
            .iter()
            .filter_map(|character| Some(world.get::<Document>(*character)?.version))
            .collect(),
        module: world.get::<Sketch>(characters[selected]).map(Sketch::module),
    };
    let before = std::mem::replace(&mut *shown, now);
    let is_paused = world.resource::<Time<Virtual>>().is_paused();
    let recorder = world.resource_mut::<Recorder>().into_inner();
    let seek = recorder.seek.take();
    if before.versions != shown.versions && recorder.is_rewound() {
        if recorder.old_path.as_ref().is_none_or(|(from, _)| *from != recorder.tick) {
            let path = recorder
                .path(selected)
                .filter(|(tick, _)| *tick >= recorder.tick)
                .map(|(_, state)| state.position());
            recorder.old_path = Some((recorder.tick, path.collect()));
        }
        recorder.fresh_until = recorder.fresh_until.min(recorder.tick);
    }
    recorder.old_path.take_if(|(from, _)| *from + recorder.history.len() as u64 <= recorder.head);
    let (cursor, head, fresh_until) =
        (seek.unwrap_or(recorder.tick).max(recorder.first()), recorder.head, recorder.fresh_until);
    if cursor > head && seek.is_some() {
        restore(world, head);
        return run_tick(world);
    }
    if (!is_paused || (fresh_until == head && before == *shown)) && seek.is_none() {
        return;
    }

    let lately = std::mem::take(&mut world.resource_mut::<Lately>().modules);
    if fresh_until < head {
        restore(world, fresh_until);
        let started = Instant::now();
        while world.resource::<Recorder>().is_rewound()
            && (started.elapsed() < REPLAY_BUDGET || world.resource::<Recorder>().tick < cursor)
        {
            run_tick(world);
        }
        let recorder = world.resource::<Recorder>();
        if let Some((_, end)) = recorder.path(selected).last().filter(|_| !recorder.is_rewound()) {
            debug!("replayed to the end, {:.1} m up", end.position().y);
        }
    }
    if world.resource::<Recorder>().at(cursor.wrapping_sub(1)).is_some() {
        restore(world, cursor - 1);
        world.resource_mut::<Recorder>().is_peeking = true;
        run_tick(world);
        world.resource_mut::<Recorder>().is_peeking = false;
    }
    restore(world, cursor);
    world.resource_mut::<Messages<CharacterMessage>>().clear();
    world.resource_mut::<Lately>().modules = if seek.is_some() { default() } else { lately };
}
