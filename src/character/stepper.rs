//! Playing snapshots on, without touching the world.

use std::sync::Arc;

use bevy::{
    ecs::{entity::EntityHashMap, system::SystemParam},
    prelude::*,
};

use super::{
    clock::PhysicsStep,
    snapshot::{CharacterSnapshot, Parts, Scratch},
    tick::LiveScenery,
};
use crate::{
    module::{CharacterEvent, Intent},
    motor::CharacterMotor,
    scenery::{Forecast, MovingColliders, Scenery, SceneryCopy, Source},
};

/// A system parameter that plays a [`CharacterSnapshot`] on, against the live world, and changes
/// nothing in it.
///
/// A step is the very one that the tick takes, so with the same surroundings it gives the same bits.
/// It uses the tunables of the snapshot's last tick. As it looks ahead, platforms go on as they
/// last moved. Other characters and dynamic bodies stand still, and neither push nor are pushed.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_character_modules::{prelude::*, stepping::Stepper};
/// /// Where a jump from here would come down.
/// fn landing(stepper: &mut Stepper, character: Entity, stick: Vec3) -> Option<Vec3> {
///     let mut ghost = stepper.snapshot(character)?;
///     let mut intent = Intent::moving(stick);
///     intent.set(IntentButton::JUMP, true);
///     (0..200).find_map(|_| {
///         stepper.advance(&mut ghost, &mut intent);
///         ghost.view().grounded.then(|| ghost.position())
///     })
/// }
/// ```
///
/// Modules may read any of the game's components. So a system that has a stepper can write only
/// `Intent`, and the `Transform` of what is `Without<CharacterMotor>`. For others, use `Commands` or a `ParamSet`.
#[derive(SystemParam)]
pub struct Stepper<'w, 's> {
    scenery: LiveScenery<'w, 's>,
    moving: MovingColliders<'w, 's>,
    step: Res<'w, PhysicsStep>,
    characters: Query<'w, 's, Parts, With<CharacterMotor>>,
    scratch: Local<'s, Scratch>,
    forecast: Local<'s, KeptForecast>,
}

/// The forecast, with the number of the tick that it is for.
#[derive(Default)]
struct KeptForecast {
    tick: Option<u64>,
    forecast: Forecast,
}

impl Stepper<'_, '_> {
    /// A snapshot of a character, with an empty `Intent`.
    pub fn snapshot(&self, character: Entity) -> Option<CharacterSnapshot> {
        Some(self.characters.get(character).ok()?.snapshot(default()))
    }

    /// The snapshot one tick later. The step takes the intent's presses, as a tick does.
    pub fn step(&mut self, snapshot: &CharacterSnapshot, intent: &mut Intent) -> CharacterSnapshot {
        let mut next = snapshot.clone();
        self.advance(&mut next, intent);
        next
    }

    /// As [`step`](Self::step), in place. It allocates nothing.
    pub fn advance(&mut self, snapshot: &mut CharacterSnapshot, intent: &mut Intent) {
        let dt = self.step.dt;
        let tick = Some(self.scenery.colliders.survey.ticks);
        if std::mem::replace(&mut self.forecast.tick, tick) != tick {
            self.moving.forecast(&mut self.forecast.forecast, dt);
        }
        let live = self.characters.get(snapshot.character()).ok().map(|parts| parts.state.board.now.0);
        let scenery =
            Scenery::ahead(self.scenery.source(), &self.forecast.forecast, lead(snapshot, live, dt), dt);
        snapshot.advance(intent, scenery, dt, &mut self.scratch);
    }

    /// The length of a step, in seconds: that of the last tick.
    pub fn dt(&self) -> f64 {
        self.step.dt
    }

    /// The events of the last step. The game gets no message of them.
    pub fn events(&self) -> &[CharacterEvent] {
        &self.scratch.outbox.events
    }

    /// What modules emitted in the last step.
    pub fn emitted<M: 'static>(&self) -> impl Iterator<Item = &M> {
        self.scratch.outbox.emissions.since(0)
    }

    /// A stepper with its own copy of the scenery as it is now, for another thread.
    ///
    /// The copy has the markers and the components that modules have declared. It shares the shapes
    /// of the colliders, so its cost follows their number, not their size.
    pub fn detach(&self) -> DetachedStepper {
        let LiveScenery { colliders, entities, watchlist } = &self.scenery;
        let clocks: EntityHashMap<_> =
            self.characters.iter().map(|parts| (parts.character, parts.state.board.now.0)).collect();
        let mut forecast = Forecast::default();
        self.moving.forecast(&mut forecast, self.step.dt);
        DetachedStepper {
            scenery: Arc::new(SceneryCopy::new(colliders, entities, watchlist, clocks.keys().copied())),
            forecast: Arc::new(forecast),
            clocks,
            dt: self.step.dt,
            scratch: default(),
        }
    }
}

/// How long after the scenery's last tick a snapshot's next step ends, given its character's clock then.
fn lead(snapshot: &CharacterSnapshot, clock: Option<f64>, dt: f64) -> f64 {
    clock.map_or(dt, |clock| snapshot.clock() + dt - clock)
}

/// A [`Stepper`] that owns a copy of the scenery. Send it to another thread, or clone it for several.
///
/// The platforms of a level file follow their scripts, at [any time](Self::set_time).
pub struct DetachedStepper {
    scenery: Arc<SceneryCopy>,
    forecast: Arc<Forecast>,
    /// What each character's clock read at the forecast's time.
    clocks: EntityHashMap<f64>,
    dt: f64,
    scratch: Scratch,
}

impl Clone for DetachedStepper {
    fn clone(&self) -> Self {
        Self {
            scenery: self.scenery.clone(),
            forecast: self.forecast.clone(),
            clocks: self.clocks.clone(),
            dt: self.dt,
            scratch: default(),
        }
    }
}

impl DetachedStepper {
    /// As [`Stepper::step`].
    pub fn step(&mut self, snapshot: &CharacterSnapshot, intent: &mut Intent) -> CharacterSnapshot {
        let mut next = snapshot.clone();
        self.advance(&mut next, intent);
        next
    }

    /// As [`Stepper::advance`].
    pub fn advance(&mut self, snapshot: &mut CharacterSnapshot, intent: &mut Intent) {
        let clock = *self.clocks.entry(snapshot.character()).or_insert(snapshot.clock());
        let lead = lead(snapshot, Some(clock), self.dt);
        let scenery = Scenery::ahead(Source::Copied(&self.scenery), &self.forecast, lead, self.dt);
        snapshot.advance(intent, scenery, self.dt, &mut self.scratch);
    }

    /// The seconds that the level has run, at a snapshot. In a game that has no level file, they
    /// count from the copy.
    pub fn time(&self, snapshot: &CharacterSnapshot) -> f64 {
        self.forecast.time
            + self.clocks.get(&snapshot.character()).map_or(0.0, |clock| snapshot.clock() - clock)
    }

    /// Has a snapshot meet the platforms as they are at another [`time`](Self::time). The other
    /// snapshots of its character move in time with it.
    pub fn set_time(&mut self, snapshot: &CharacterSnapshot, time: f64) {
        self.clocks.insert(snapshot.character(), snapshot.clock() - (time - self.forecast.time));
    }

    /// As [`Stepper::dt`].
    pub fn dt(&self) -> f64 {
        self.dt
    }

    /// As [`Stepper::events`].
    pub fn events(&self) -> &[CharacterEvent] {
        &self.scratch.outbox.events
    }

    /// As [`Stepper::emitted`].
    pub fn emitted<M: 'static>(&self) -> impl Iterator<Item = &M> {
        self.scratch.outbox.emissions.since(0)
    }

    /// Makes a collider of the copy an upright box, as if it had always been that.
    pub(crate) fn put(&mut self, collider: Entity, center: Vec3, size: Vec3) {
        Arc::make_mut(&mut self.scenery).put(collider, center, size);
    }

    /// Takes a body out of the copy.
    pub(crate) fn remove(&mut self, body: Entity) {
        Arc::make_mut(&mut self.scenery).remove(body);
    }
}
