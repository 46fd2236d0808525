//! Handing a character's body over to avian, and taking it back.

use std::ops::Add;

use avian3d::prelude::*;
use bevy::prelude::*;

use super::{easing::Easing, publish::Published, rest::Rest, state::CharacterState};
use crate::{
    module::{CharacterView, Knock},
    motor::{CharacterMotor, Suspended},
    scenery::{EasingOff, IsCharacter},
};

/// Is on a character whose body is the game's: it has no motor, or is suspended and not kinematic.
#[derive(Component)]
pub(super) struct Released;

pub(super) fn release_bodies(
    mut characters: Query<
        (Entity, Option<&RigidBody>, Has<CharacterMotor>, &CharacterState, &mut CharacterView),
        (With<IsCharacter>, Or<(Without<CharacterMotor>, With<Suspended>)>),
    >,
    mut commands: Commands,
) {
    for (character, kind, has_motor, state, mut view) in &mut characters {
        let is_kinematic = kind.is_some_and(RigidBody::is_kinematic);
        if has_motor && is_kinematic {
            continue;
        }
        let mut character = commands.entity(character);
        character.try_remove::<(IsCharacter, CustomPositionIntegration, EasingOff)>();
        character.try_insert((Released, Easing::default()));
        // A dynamic body goes on with the character's velocity. Nothing would ever stop a kinematic one.
        if is_kinematic {
            character.try_insert(LinearVelocity::ZERO);
        } else if let Some(knock) = state.inbox.letters::<Knock>().map(|knock| knock.0).reduce(Vec3::add) {
            character.try_insert(LinearVelocity(if knock.is_finite() { knock } else { Vec3::ZERO }));
        }
        *view = CharacterView { state: None, grounded: false, ground: None, hold: None, ..view.stilled() };
    }
}

/// It arrives as from a teleport, upright, with the velocity that the body has.
pub(super) fn reclaim_bodies(
    mut characters: Query<
        (Entity, &mut CharacterState, Option<&RigidBody>, Has<Suspended>),
        (With<Released>, With<CharacterMotor>),
    >,
    mut commands: Commands,
) {
    for (character, mut state, kind, is_suspended) in &mut characters {
        if is_suspended && !kind.is_some_and(RigidBody::is_kinematic) {
            continue;
        }
        let body = (RigidBody::Kinematic, state.body.collider_size().collider(), AngularVelocity::ZERO);
        let ours =
            (IsCharacter, CustomPositionIntegration, NoTransformEasing, Easing::default(), Rest::default());
        commands.entity(character).try_remove::<Released>().try_insert((body, ours));
        // One that has been loaded meanwhile goes on from its save.
        if state.inbox.resumption().is_none() {
            state.inbox.clear();
            commands.entity(character).try_insert(Published::default());
        }
    }
}
