//! Keeps avian from finding contacts between pieces that cannot push each other. Between meshes that
//! travel together, those would take far longer than the rest of the tick.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};

use super::spawn::LevelPiece;

/// The collision hooks of an app that plays levels.
#[derive(SystemParam)]
pub(crate) struct PiecePairs<'w, 's> {
    colliders: Query<'w, 's, &'static ColliderOf, Without<CollisionEventsEnabled>>,
    pieces: Query<'w, 's, &'static RigidBody, With<LevelPiece>>,
}

impl CollisionHooks for PiecePairs<'_, '_> {
    fn filter_pairs(&self, one: Entity, other: Entity, _: &mut Commands) -> bool {
        let is_unmoved = |collider| {
            let body = self.colliders.get(collider).ok().and_then(|of| self.pieces.get(of.body).ok());
            body.is_some_and(|body| !body.is_dynamic())
        };
        !(is_unmoved(one) && is_unmoved(other))
    }
}
