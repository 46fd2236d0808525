//! Saving and restoring all of a character's state.

use avian3d::prelude::*;
use bevy::prelude::*;

use super::plan::Plan;
use crate::{
    module::{Board, CharacterView, Intent},
    motor::{self, Body, CharacterUp, SolidPose},
};

/// All of one character's state between two ticks, a game's own modules included.
///
/// It holds no tunables: restored after an edit, the character goes on from the same state with
/// the new values. Given the same values, input and surroundings, it goes on bit for bit as it did.
#[derive(Clone)]
pub struct CharacterSnapshot {
    body: Body,
    board: Board,
    plan: Plan,
    intent: Intent,
    view: CharacterView,
    up: CharacterUp,
    seen_by_others: SolidPose,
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
        for entry in &mut plan.entries {
            let earlier = self.plan.entries.iter().find(|earlier| earlier.info.name == entry.info.name);
            entry.runner.restore(earlier.map(|earlier| &*earlier.runner));
            entry.is_running = earlier.is_some_and(|earlier| earlier.is_running);
        }
        // One that ran then and is gone now comes back for its exit.
        for earlier in self.plan.entries.iter().filter(|earlier| earlier.is_running) {
            if plan.entries.iter().all(|entry| entry.info.name != earlier.info.name) {
                let mut gone = earlier.clone();
                gone.removed = true;
                plan.entries.push(gone);
            }
        }
        plan.is_stale = true;

        if let Some(mut collider) = character.get_mut::<Collider>() {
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
}
