//! Spawning the pieces of a level.

use avian3d::prelude::*;
use bevy::prelude::*;

use super::{
    drive::{Home, RemoveAt},
    layout::Level,
    piece::{Piece, Shape},
};
use crate::scenery::Driven;

/// The index of a piece in its level.
#[derive(Component, Clone, Copy)]
#[cfg_attr(not(feature = "editor"), expect(dead_code, reason = "only the editor spawns a piece again"))]
pub(crate) struct LevelPiece(pub usize);

impl Level {
    /// Spawns one piece. `add_look` sees each entity that has a shape.
    pub(crate) fn spawn_piece(
        &self,
        index: usize,
        world: &mut World,
        add_look: &mut dyn FnMut(&mut EntityWorldMut, &Piece),
    ) -> Entity {
        let piece = &self.pieces[index];
        let mut body = world.spawn((LevelPiece(index), piece.pose));
        match (piece.motion, piece.mass) {
            (Some(motion), _) => body.insert((
                RigidBody::Kinematic,
                SleepingDisabled,
                TransformInterpolation,
                Home(piece.pose.translation),
                motion,
            )),
            (None, Some(mass)) => body.insert((RigidBody::Dynamic, TransformInterpolation, Mass(mass))),
            (None, None) => body.insert(RigidBody::Static),
        };
        if let Some(time) = piece.remove_at {
            body.insert(RemoveAt(time));
        }
        insert_parts(&mut body, piece, &mut |entity, part| {
            if piece.motion.is_some() {
                entity.insert(Driven);
            }
            add_look(entity, part);
        });
        body.id()
    }
}

fn insert_parts(
    entity: &mut EntityWorldMut,
    piece: &Piece,
    add_look: &mut dyn FnMut(&mut EntityWorldMut, &Piece),
) {
    if let Some(name) = &piece.name {
        entity.insert(Name::new(name.clone()));
    }
    piece.markers.iter().for_each(|marker| marker.insert(entity));
    match &piece.shape {
        Shape::Solid(collider) => {
            // avian takes the inertia from the collider's density, whatever `Mass` says.
            if let Some(mass) = piece.mass {
                entity.insert(ColliderDensity(mass / collider.mass(1.0).max(1e-6)));
            }
            entity.insert(collider.clone());
        }
        Shape::Path { path, .. } => _ = entity.insert(path.clone()),
        Shape::Point => {}
        Shape::Parts(import) => {
            entity.with_children(|children| {
                for part in import.pieces() {
                    // Each part is drawn as the whole is tagged, and avian wants `Sensor` on each collider.
                    let tags = piece.markers.iter().filter(|placed| placed.marker.is_tag());
                    let part =
                        Piece { markers: tags.chain(&part.markers).cloned().collect(), ..part.clone() };
                    let mut child = children.spawn(part.pose);
                    if piece.markers.iter().any(|placed| placed.marker.is_volume) {
                        child.insert(Sensor);
                    }
                    insert_parts(&mut child, &part, add_look);
                }
            });
        }
    }
    add_look(entity, piece);
}
