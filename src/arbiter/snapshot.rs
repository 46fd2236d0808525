//! Saving and restoring all of a character's state.

use avian3d::prelude::*;
use bevy::prelude::*;

use super::plan::Plan;
use crate::{
    module::{Board, CharacterView, Intent},
    motor::{self, Body, CharacterMotor, CharacterUp, PoseHistory},
};

/// All of one character's state between two ticks, a game's own modules included.
///
/// It holds no tunables: restored after an edit, the character goes on from the same state with
/// the new values. Given the same values, input and surroundings, it goes on bit for bit as it did.
///
/// For rollback networking it is also a component: see [`save_all`](Self::save_all).
#[derive(Component, Clone)]
pub struct CharacterSnapshot {
    body: Body,
    board: Board,
    plan: Plan,
    intent: Intent,
    view: CharacterView,
    up: CharacterUp,
    seen_by_others: PoseHistory,
    pose: (Position, Rotation),
}

impl CharacterSnapshot {
    /// Takes a snapshot, or `None` if the entity is no character.
    pub fn take(character: EntityRef) -> Option<Self> {
        Some(Self {
            body: character.get::<Body>()?.clone(),
            board: character.get::<Board>()?.clone(),
            plan: character.get::<Plan>()?.clone(),
            intent: character.get::<Intent>()?.clone(),
            view: character.get::<CharacterView>()?.clone(),
            up: *character.get()?,
            seen_by_others: *character.get()?,
            pose: (*character.get()?, *character.get()?),
        })
    }

    /// The character as it was.
    pub fn view(&self) -> &CharacterView {
        &self.view
    }

    /// Where its feet were.
    pub fn position(&self) -> Vec3 {
        self.pose.0.0
    }

    /// Puts a character back. A module that it has gained since starts fresh; one that it has
    /// lost stays lost.
    pub fn restore(&self, character: &mut EntityWorldMut) {
        let Ok((mut plan, now)) = character.get_components_mut::<(&mut Plan, &Body)>() else { return };
        let body = Body { motor: now.motor.clone(), ..self.body.clone() };
        let is_resized = body.collider_size() != now.collider_size();
        plan.restore(&self.plan);

        if let Some(mut collider) = character.get_mut::<Collider>().filter(|_| is_resized) {
            *collider = body.collider();
        }
        let velocity = LinearVelocity(body.published_velocity);
        character.insert((
            body,
            self.board.clone(),
            self.intent.clone(),
            self.view.clone(),
            self.up,
            self.seen_by_others,
            velocity,
        ));
        motor::set_pose(character, self.pose.0.0, self.pose.1.0);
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

    /// A hash of the exact pose, velocity and size, and of the running modules, for peers to
    /// compare. It may change between releases.
    pub fn checksum(&self) -> u64 {
        let body = &self.body;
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
        // FNV-1a: the standard library's hashers differ between platforms.
        let bytes = numbers.flat_map(f64::to_le_bytes).chain(names.flat_map(str::bytes));
        bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
    }
}
