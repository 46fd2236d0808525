//! Handing a character back when a player's input stops steering it.

use bevy::prelude::*;

use crate::{field::IntentButton, module::Intent};

/// What the player's input last put in the character's [`Intent`].
#[derive(Component, Default)]
pub(super) struct Steered {
    movement: Vec3,
    held: Vec<IntentButton>,
}

impl Steered {
    pub fn note(&mut self, intent: &Intent) {
        self.movement = intent.movement;
        self.held.clear();
        self.held.extend(intent.held());
    }

    /// Takes that out again, and leaves what the game has written since.
    pub fn hand_back(&mut self, intent: &mut Intent) {
        if std::mem::take(&mut self.movement) == intent.movement {
            intent.movement = Vec3::ZERO;
        }
        self.held.drain(..).for_each(|button| intent.set(button, false));
    }
}

/// An observer for the removal of the component that steers.
pub(super) fn hand_back<C: Component>(
    removal: On<Remove, C>,
    mut characters: Query<(&mut Steered, &mut Intent)>,
) {
    if let Ok((mut steered, mut intent)) = characters.get_mut(removal.entity) {
        steered.hand_back(&mut intent);
    }
}
