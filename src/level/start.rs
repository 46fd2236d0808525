//! Where characters start in a level.

use avian3d::{parry::query::Ray, prelude::*};
use bevy::prelude::*;

use super::{
    layout::Level,
    piece::{Import, Piece, Shape},
};

/// The search for ground comes down from this height, in metres.
const HIGH: f32 = 1e4;

/// A floor has at least this much room over it, in metres.
const HEADROOM: f32 = 2.0;

/// The most surfaces of one mesh that are looked at, one under another.
const MOST_LAYERS: usize = 32;

fn collider(piece: &Piece) -> Option<(&Collider, Transform)> {
    match &piece.shape {
        Shape::Solid(collider) | Shape::Path { body: collider, .. } => Some((collider, piece.pose)),
        Shape::Point | Shape::Parts(_) => None,
    }
}

impl Level {
    /// The level's own spot, or a glTF file's, or else the ground nearest to the origin.
    pub(crate) fn start(&self) -> Transform {
        let marked = || self.imports().find_map(|(import, pose)| Some(upright(pose * import.spawn?)));
        let alone = || self.imports().next().filter(|_| self.pieces.len() == 1);
        let on_ground = || alone().and_then(|(import, pose)| ground_near_origin(import, pose));
        let given = self.spawn.map(Transform::from_translation);
        let start = given
            .or_else(marked)
            .or_else(|| on_ground().map(Transform::from_translation))
            .unwrap_or_default();
        self.facing.map_or(start, |facing| upright(start.looking_to(facing, Vec3::Y)))
    }

    /// Each glTF file, with its pose.
    pub(crate) fn imports(&self) -> impl Iterator<Item = (&Import, Transform)> {
        self.pieces.iter().filter_map(|piece| match &piece.shape {
            Shape::Parts(import) => Some((&**import, piece.pose)),
            _ => None,
        })
    }

    /// Each collider with its pose at the start.
    #[cfg(feature = "cli")]
    pub(crate) fn colliders(&self) -> impl Iterator<Item = (&Collider, Transform)> {
        self.pieces.iter().flat_map(Piece::colliders)
    }
}

impl Piece {
    /// Each of its colliders, with its pose at the start.
    pub(crate) fn colliders(&self) -> impl Iterator<Item = (&Collider, Transform)> {
        let import = if let Shape::Parts(import) = &self.shape { Some(import) } else { None };
        collider(self).into_iter().chain(import.into_iter().flat_map(|import| import.colliders(self.pose)))
    }
}

impl Import {
    #[cfg(feature = "gltf_level")]
    pub(super) fn start(&self) -> Transform {
        let on_ground = || ground_near_origin(self, Transform::IDENTITY).map(Transform::from_translation);
        self.spawn.map(upright).or_else(on_ground).unwrap_or_default()
    }

    fn colliders(&self, origin: Transform) -> impl Iterator<Item = (&Collider, Transform)> + Clone {
        self.pieces().filter_map(collider).map(move |(collider, pose)| (collider, origin * pose))
    }
}

fn upright(pose: Transform) -> Transform {
    Transform::from_translation(pose.translation).looking_to(pose.forward().with_y(0.0), Vec3::Y)
}

/// Where a plumb line passes through a surface.
struct Crossing {
    /// From the top of the line.
    distance: f32,
    is_level: bool,
    /// Whether the surface is seen from above.
    is_top: bool,
}

fn ground_near_origin(import: &Import, origin: Transform) -> Option<Vec3> {
    let solids = import.pieces().filter(|piece| !matches!(piece.shape, Shape::Path { .. }));
    let solids = solids.filter_map(collider).map(|(collider, pose)| (collider, origin * pose));
    let centers =
        solids.clone().map(|(collider, pose)| collider.aabb(pose.translation, pose.rotation).center().xz());
    let spiral = (0..400).map(|i| Vec2::from_angle(i as f32 * 2.4) * (i as f32).sqrt());
    spiral.chain(centers).find_map(|spot| {
        let from = Vec3::new(spot.x, HIGH, spot.y);
        let mut all =
            Vec::from_iter(solids.clone().flat_map(|(collider, pose)| crossings(collider, pose, from)));
        all.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        // Under a top is the inside of something. Nothing is over the highest, whichever way it faces.
        let has_room = |place: &usize| {
            let (own, over) = (&all[*place], place.checked_sub(1).map(|over| &all[over]));
            own.is_level
                && over
                    .is_none_or(|over| own.is_top && !over.is_top && own.distance - over.distance >= HEADROOM)
        };
        let floors = (0..all.len()).filter(has_room).map(|place| all[place].distance);
        let distance = floors.min_by(|a, b| (a - HIGH).abs().total_cmp(&(b - HIGH).abs()))?;
        Some(from + Vec3::NEG_Y * (distance - 0.01))
    })
}

fn crossings(collider: &Collider, pose: Transform, from: Vec3) -> impl Iterator<Item = Crossing> {
    let turn = pose.rotation.inverse();
    let mesh = collider.shape().as_trimesh();
    let cast = move |start: f32| {
        let ray = Ray::new(turn * (from + Vec3::NEG_Y * start - pose.translation), turn * Vec3::NEG_Y);
        let hit = collider.shape().cast_local_ray_and_get_normal(&ray, 2.0 * HIGH, true)?;
        Some(Crossing {
            distance: start + hit.time_of_impact,
            is_level: (pose.rotation * hit.normal).y.abs() > 0.9,
            is_top: mesh.is_none_or(|mesh| !mesh.is_backface(hit.feature)),
        })
    };
    std::iter::successors(cast(0.0), move |last| mesh.and_then(|_| cast(last.distance + 0.005)))
        .take(MOST_LAYERS)
}
