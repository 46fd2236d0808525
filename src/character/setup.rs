//! Mistakes in how a character is put together. Each gets one warning, and is corrected where it can be.

use avian3d::prelude::*;
use bevy::{platform::collections::HashSet, prelude::*};

use super::{ragdoll::Released, state::CharacterState};
use crate::{
    motor::{CharacterMotor, ColliderSize, Suspended},
    scenery::IsCharacter,
};

const OWN_COLLIDER: &str = "has a Collider of its own, which the motor's capsule replaces: set the height and radius of its CharacterMotor, or put the collider on a child";
const OWN_BODY: &str = "has a RigidBody that is not kinematic, which the motor's replaces: leave the RigidBody out, or for a ragdoll insert Suspended too";
const SCALED: &str = "is scaled, which its motor ignores: set the height and radius of its CharacterMotor, and scale the model on a child";

pub(super) fn check_setup(
    mut commands: Commands,
    mut characters: Query<
        (Entity, &CharacterState, &RigidBody, &mut Collider, Has<Suspended>),
        (
            Or<(Changed<Collider>, Changed<RigidBody>)>,
            With<IsCharacter>,
            With<CharacterMotor>,
            Without<Released>,
        ),
    >,
    mut told: Local<HashSet<(Entity, &'static str)>>,
) {
    for (character, CharacterState { body, .. }, kind, mut collider, is_suspended) in &mut characters {
        if is_suspended && !kind.is_kinematic() {
            continue;
        }
        let mut tell = |mistake| {
            if told.insert((character, mistake)) {
                warn!("character {character} {mistake}");
            }
        };
        if !collider.scale().abs_diff_eq(Vec3::ONE, 1e-3) {
            tell(SCALED);
        }
        let size = collider.shape().as_capsule().map(|shape| ColliderSize {
            radius: shape.radius,
            low: shape.segment.a.y,
            high: shape.segment.b.y,
        });
        if size != Some(body.collider_size()) {
            tell(OWN_COLLIDER);
            *collider = body.collider_size().collider();
        }
        if !kind.is_kinematic() {
            tell(OWN_BODY);
            commands.entity(character).try_insert(RigidBody::Kinematic);
        }
    }
}
