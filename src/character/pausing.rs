//! Dropping the presses that are made while the game is paused, which are meant for its menu.

use avian3d::prelude::*;
use bevy::prelude::*;

use super::clock::PhysicsStep;
use crate::{module::Intent, motor::CharacterMotor};

/// After this many ticks with no step of avian's, a game counts as having paused its systems.
const MISSED_IN_A_PAUSE: u32 = 4;

pub(super) fn is_paused(
    time: Res<Time<Virtual>>,
    physics: Option<Res<Time<Physics>>>,
    step: Res<PhysicsStep>,
) -> bool {
    time.was_paused()
        || physics.is_some_and(|physics| physics.is_paused())
        || step.missed >= MISSED_IN_A_PAUSE
}

pub(super) fn drop_presses(mut intents: Query<&mut Intent, With<CharacterMotor>>) {
    for mut intent in intents.iter_mut().filter(|intent| !intent.pressed().is_empty()) {
        intent.clear_presses();
    }
}
