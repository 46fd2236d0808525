//! What a camera, a foot or a shadow meets: whatever blocks its character.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{module::CharacterView, motor::CharacterMotor, scenery::PassThrough};

#[derive(SystemParam)]
pub(super) struct Obstacles<'w, 's> {
    colliders: Query<
        'w,
        's,
        (&'static CollisionLayers, Option<&'static ColliderOf>),
        (Without<Sensor>, Without<CharacterView>),
    >,
    characters: Query<
        'w,
        's,
        (Option<&'static CharacterMotor>, &'static CollisionLayers, Option<&'static PassThrough>),
    >,
}

impl Obstacles<'_, '_> {
    /// `own` are layers that take the place of the character's.
    pub fn blocks(&self, collider: Entity, target: Entity, own: Option<LayerMask>) -> bool {
        let Ok((layers, of)) = self.colliders.get(collider) else { return false };
        let body = of.map_or(collider, |of| of.body);
        let is_on = |mask: LayerMask| layers.memberships.0 & mask.0 != 0;
        let blocks_character = || {
            let Ok((motor, own_layers, passed)) = self.characters.get(target) else { return true };
            let mask = motor.map(|motor| motor.solid_layers).filter(|mask| *mask != LayerMask::NONE);
            let is_passed =
                passed.is_some_and(|passed| passed.0.contains(&collider) || passed.0.contains(&body));
            !is_passed && mask.map_or_else(|| own_layers.interacts_with(*layers), is_on)
        };
        body != target && own.map_or_else(blocks_character, is_on)
    }
}
