//! A level in the world: spawning its pieces, and finding where to start.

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

    /// Where a character starts: the level's own spot, or else on the ground nearest to the origin.
    pub(crate) fn start(&self) -> Vec3 {
        let is_imported = matches!(self.pieces.as_slice(), [Piece { shape: Shape::Parts(_), .. }]);
        self.spawn.or_else(|| is_imported.then(|| self.ground_near_origin()).flatten()).unwrap_or_default()
    }

    /// Each collider with its pose at the start.
    pub(crate) fn colliders(&self) -> impl Iterator<Item = (&Collider, Transform)> + Clone {
        self.pieces.iter().flat_map(|piece| {
            let (parts, origin) = match &piece.shape {
                Shape::Solid(_) | Shape::Point => (std::slice::from_ref(piece), Transform::IDENTITY),
                Shape::Parts(parts) => (parts.as_slice(), piece.pose),
            };
            parts.iter().filter_map(move |part| match &part.shape {
                Shape::Solid(collider) => Some((collider, origin * part.pose)),
                Shape::Parts(_) | Shape::Point => None,
            })
        })
    }

    fn ground_near_origin(&self) -> Option<Vec3> {
        const HIGH: f32 = 1e4;
        let solids = self.colliders();
        let centers = solids
            .clone()
            .map(|(collider, pose)| collider.aabb(pose.translation, pose.rotation).center().xz());
        let spiral = (0..400).map(|i| Vec2::from_angle(i as f32 * 2.4) * (i as f32).sqrt());
        spiral.chain(centers).find_map(|spot| {
            let from = Vec3::new(spot.x, HIGH, spot.y);
            let hits = solids.clone().filter_map(|(collider, pose)| {
                collider.cast_ray(pose.translation, pose.rotation, from, Vec3::NEG_Y, 2.0 * HIGH, true)
            });
            let (distance, normal) = hits.min_by(|a, b| a.0.total_cmp(&b.0))?;
            (normal.y.abs() > 0.9).then(|| from + Vec3::NEG_Y * (distance - 0.01))
        })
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
        Shape::Point => {}
        Shape::Parts(parts) => {
            entity.with_children(|children| {
                for part in parts {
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
