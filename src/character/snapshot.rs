//! Saving, restoring and stepping all of a character's state.

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*, reflect::erased_serde};
use serde::{Deserializer, Serialize, Serializer};

use super::{
    commands::{CharacterCommand, Recipient},
    easing::{Drawn, Easing, parent_of},
    inbox::{Command, Inbox},
    pickups::Taken,
    publish::{Kinematics, Outside, Published},
    state::CharacterState,
    step::{Inspection, Outbox, step},
};
use crate::{
    file::hash_bytes,
    module::{CharacterView, Intent, Module, RegisteredModule, StateCodec},
    motor::{CharacterMotor, CharacterUp, ColliderSize},
    rulebook::Ledger,
    scenery::{Isometry, Nearby, Neighbours, PoseHistory, Scenery, Surroundings},
};

/// All of one character's state between two ticks: a game's own modules' too, and the commands that
/// wait for the next tick.
///
/// Restored after an edit of its tunables, the character goes on from the same state with the new
/// values. Given the same values, input and surroundings, it goes on bit for bit as it did. A
/// [`Stepper`](crate::stepping::Stepper) plays a snapshot on without touching the character.
///
/// For rollback networking it is also a component: see [`save_all`](Self::save_all). To leave the process,
/// take a [`SavedCharacter`](crate::saving::SavedCharacter).
#[derive(Component, Clone)]
pub struct CharacterSnapshot {
    character: Entity,
    state: CharacterState,
    published: Published,
    seen: Kinematics,
    intent: Intent,
    view: CharacterView,
    up: CharacterUp,
    layers: CollisionLayers,
    seen_by_others: PoseHistory,
    taken: Taken,
}

/// What a snapshot is taken from, but for the intent.
#[derive(QueryData)]
pub(super) struct Parts {
    pub character: Entity,
    pub state: &'static CharacterState,
    published: &'static Published,
    kinematics: (&'static Position, &'static Rotation, Ref<'static, LinearVelocity>),
    drawn: (&'static Transform, &'static Easing, Has<ChildOf>),
    pub view: &'static CharacterView,
    pub up: &'static CharacterUp,
    layers: &'static CollisionLayers,
    pub history: &'static PoseHistory,
}

impl PartsItem<'_, '_> {
    /// Its components, with what the game has written to its `Transform`, and the command for a write
    /// that they do not show.
    fn seen(&self) -> (Kinematics, Option<Command>) {
        let (position, rotation, velocity) = &self.kinematics;
        let (transform, easing, has_parent) = self.drawn;
        let is_in_world_space = !has_parent && transform.is_finite();
        let (moved, turned) = if is_in_world_space { easing.edits(transform) } else { (None, None) };
        let seen = Kinematics {
            position: moved.unwrap_or(position.0),
            rotation: turned.unwrap_or(rotation.0),
            velocity: velocity.0,
        };
        (seen, self.published.rewrite(velocity.0, velocity.last_changed()))
    }

    /// All that its next step would find in the inbox.
    pub fn inbox_with_edits(&self) -> Inbox {
        let (mut seen, rewrite) = self.seen();
        let mut inbox = self.state.inbox.clone();
        rewrite.into_iter().for_each(|rewrite| inbox.post(rewrite));
        let mut published = *self.published;
        published.collect(&mut seen, None, |command| inbox.post(command));
        inbox
    }

    pub fn snapshot(&self, intent: Intent) -> CharacterSnapshot {
        let (seen, rewrite) = self.seen();
        let mut state = self.state.clone();
        rewrite.into_iter().for_each(|rewrite| state.inbox.post(rewrite));
        CharacterSnapshot {
            character: self.character,
            state,
            published: *self.published,
            seen,
            intent,
            view: self.view.clone(),
            up: *self.up,
            layers: *self.layers,
            seen_by_others: *self.history,
            taken: default(),
        }
    }
}

/// The buffers that a stepper keeps from step to step.
#[derive(Default)]
pub(super) struct Scratch {
    nearby: Nearby,
    neighbours: Neighbours,
    pub outbox: Outbox,
}

impl CharacterSnapshot {
    /// Takes a snapshot, or `None` if the entity is no character.
    pub fn take(character: EntityRef) -> Option<Self> {
        Some(character.get_components::<Parts>().ok()?.snapshot(character.get::<Intent>()?.clone()))
    }

    /// The entity that it was taken from.
    pub fn character(&self) -> Entity {
        self.character
    }

    /// The character as it was.
    pub fn view(&self) -> &CharacterView {
        &self.view
    }

    /// Where its feet were.
    pub fn position(&self) -> Vec3 {
        self.seen.position
    }

    /// Its velocity in the world: its own and its carrier's.
    pub fn velocity(&self) -> Vec3 {
        self.seen.velocity
    }

    /// Its meters and modifiers.
    pub fn ledger(&self) -> &Ledger {
        self.state.ledger().unwrap_or(Ledger::blank())
    }

    /// The state of one of its modules.
    pub fn state<M: Module>(&self) -> Option<&M::State> {
        self.state.of::<M>()
    }

    /// As [`state`](Self::state), to change it.
    pub fn state_mut<M: Module>(&mut self) -> Option<&mut M::State> {
        self.state.plan.state_mut(M::INFO.name)
    }

    /// Writes the state of one of its modules. The module must declare that it
    /// [`saves`](crate::declaring::Declarations::saves) it.
    pub fn write_state<S: Serializer>(
        &self,
        module: &RegisteredModule,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let (_, codec) = self.codec(module).map_err(serde::ser::Error::custom)?;
        self.state.plan.state(module.info().name).and_then(codec.write).map_or_else(
            || Err(serde::ser::Error::custom("the module is another app's")),
            |state| state.serialize(serializer),
        )
    }

    /// Reads what [`write_state`](Self::write_state) wrote. On an error, the state stays as it was.
    pub fn read_state<'de, D: Deserializer<'de>>(
        &mut self,
        module: &RegisteredModule,
        deserializer: D,
    ) -> Result<(), D::Error> {
        let (index, codec) = self.codec(module).map_err(serde::de::Error::custom)?;
        let read = (codec.read)(&mut <dyn erased_serde::Deserializer>::erase(deserializer));
        self.state.plan.set_state(index, read.map_err(serde::de::Error::custom)?);
        Ok(())
    }

    /// A module's place in the plan, and how its state is written.
    fn codec(&self, module: &RegisteredModule) -> Result<(usize, &'static StateCodec), String> {
        let name = module.info().name;
        let index = self
            .state
            .plan
            .roster
            .find_present(name)
            .ok_or_else(|| format!("the character has no {name}"))?;
        let unsaved = || {
            format!(
                "the state of {name} cannot leave the process until its `declare` says `saves::<Self::State>()`"
            )
        };
        Ok((index, module.codec().ok_or_else(unsaved)?))
    }

    /// Gives it a command, such as a [`Teleport`](crate::Teleport), for its next step.
    pub fn queue(&mut self, command: impl CharacterCommand) -> &mut Self {
        self.collect_edits();
        Recipient {
            state: &mut self.state,
            published: &mut self.published,
            seen: &mut self.seen,
            registry: None,
        }
        .take(command, self.character);
        self
    }

    fn collect_edits(&mut self) {
        self.published.collect(&mut self.seen, None, |command| self.state.inbox.post(command));
    }

    /// Another snapshot's character and state, with the tunables of this one.
    #[cfg(feature = "editor")]
    pub(crate) fn in_place_of(&self, other: &Self) -> Self {
        let mut state = self.state.clone();
        state.restore(&other.state);
        Self { state, ..other.clone() }
    }

    /// The time on the character's own clock.
    pub(super) fn clock(&self) -> f64 {
        self.state.board.now.0
    }

    /// Does to the snapshot all that a tick does to a character.
    pub(super) fn advance(&mut self, intent: &mut Intent, scenery: Scenery, dt: f64, scratch: &mut Scratch) {
        if !self.state.body.is_placed {
            warn_once!(
                "a snapshot from before a character's first tick has no modules yet, so it stands still"
            );
        }
        self.collect_edits();
        self.published.place_if_new(&self.seen, &mut self.state);
        self.seen_by_others.record(self.character, Isometry::new(self.seen.position, self.seen.rotation));
        self.state.turn_up(self.up);
        intent.count_presses_once(&mut self.state.board.last_packed);

        let Scratch { nearby, neighbours, outbox } = scratch;
        outbox.events.clear();
        outbox.emissions.clear();
        let surroundings = Surroundings::new(scenery, nearby, neighbours, self.character, self.layers);
        self.view = step(&mut self.state, intent, surroundings, dt, outbox, Inspection::default()).view;
        outbox.claims.iter().for_each(|&claim| self.taken.settle(claim, &mut self.state, &scenery));
        self.seen = self.published.publish(&self.state.body, self.view.velocity);
        intent.clear_presses();
        self.intent.clone_from(intent);
    }

    /// Puts a character back. A module that it has gained since starts fresh; one that it has
    /// lost stays lost.
    pub fn restore(&self, character: &mut EntityWorldMut) {
        let Ok((mut state, mut outside)) = character.get_components_mut::<(&mut CharacterState, Outside)>()
        else {
            return;
        };
        let resized =
            Some(self.state.body.collider_size()).filter(|size| *size != state.body.collider_size());
        state.restore(&self.state);
        *outside.published = self.published;
        outside.write(self.seen);

        character.insert((self.intent.clone(), self.view.clone(), self.up, self.seen_by_others));
        show_restored(character, resized);
    }

    /// A system that puts a snapshot on every character, as a component for a rollback library to keep.
    pub fn save_all(world: &mut World, characters: &mut QueryState<Entity, With<CharacterMotor>>) {
        for character in characters.iter(world).collect::<Vec<_>>() {
            if let Some(snapshot) = Self::take(world.entity(character)) {
                world.entity_mut(character).insert(snapshot);
            }
        }
    }

    /// A system that puts every character back to the snapshot that is on it.
    pub fn restore_all(world: &mut World, characters: &mut QueryState<(Entity, &Self)>) {
        let saved: Vec<_> =
            characters.iter(world).map(|(character, snapshot)| (character, snapshot.clone())).collect();
        for (character, snapshot) in saved {
            snapshot.restore(&mut world.entity_mut(character));
        }
    }

    /// A hash of the exact pose, velocity and size, of the running modules, and of meters and modifiers, for
    /// peers to compare. It may change between releases. That of a
    /// [`SavedCharacter`](crate::saving::SavedCharacter::checksum) covers all the rest too.
    pub fn checksum(&self) -> u64 {
        let body = &self.state.body;
        let vectors = [
            body.velocity,
            body.drift,
            body.facing,
            body.up,
            Vec3::new(body.height, body.radius, self.view.progress),
        ];
        let numbers = vectors
            .map(|vector| vector.as_dvec3())
            .into_iter()
            .chain([body.feet])
            .flat_map(|vector| vector.to_array());
        let names =
            [self.view.carrier, self.view.stance, self.view.state, self.view.flight].into_iter().flatten();
        hash_bytes(
            numbers.flat_map(f64::to_le_bytes).chain(names.flat_map(str::bytes)).chain(self.ledger().bytes()),
        )
    }
}

/// Gives a character whose state has been replaced its collider, and draws it there at once.
pub(super) fn show_restored(character: &mut EntityWorldMut, resized: Option<ColliderSize>) {
    if let Some(size) = resized
        && let Some(mut collider) = character.get_mut::<Collider>()
    {
        *collider = size.collider();
    }
    let parent = parent_of(character);
    if let Ok(mut drawn) = character.get_components_mut::<Drawn>() {
        drawn.snap(parent);
    }
}
