//! One piece of a level.

use std::sync::Arc;

use avian3d::prelude::*;
use bevy::prelude::*;

use crate::{
    module::PlacedMarker,
    scenery::{Motion, TraversalPath},
};

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    /// Anything that one collider holds.
    Solid(Collider),
    /// A line that is not solid, and what it is drawn as.
    Path { path: TraversalPath, body: Collider },
    /// Only a place, for a marker.
    Point,
    /// The meshes of a glTF file.
    #[cfg_attr(not(feature = "gltf"), expect(dead_code, reason = "only glTF files have parts"))]
    Parts(Arc<Import>),
}

#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub name: Option<String>,
    pub shape: Shape,
    pub pose: Transform,
    /// Its tags in their order, and then its markers with values.
    pub markers: Vec<PlacedMarker>,
    pub motion: Option<Motion>,
    pub mass: Option<f32>,
    pub remove_at: Option<f64>,
    /// Red, green and blue, from 0 to 1.
    #[cfg_attr(not(feature = "editor"), allow(dead_code, reason = "only some builds draw"))]
    pub color: Option<[f32; 3]>,
}

/// What a glTF file gives a level. A node is known by its place in the scene.
#[derive(Clone, Debug, Default)]
#[cfg_attr(not(feature = "editor"), allow(dead_code, reason = "only some builds draw, or have Bevy's scene"))]
pub(crate) struct Import {
    pub file: String,
    pub scene: usize,
    /// By which the parts have been made larger than the file has them.
    pub scale: Option<f32>,
    pub parts: Vec<Part>,
    /// The pose of the node that is marked as the spawn.
    pub spawn: Option<Transform>,
    /// What each name and property has made of its node, for people.
    pub notes: Vec<String>,
    /// The nodes whose meshes Bevy draws in the wrong place.
    pub misdrawn: Vec<usize>,
    /// The nodes with a marker that another under them turns off or changes, each with that marker.
    pub overridden: Vec<(usize, &'static str)>,
    #[cfg(feature = "gltf_level")]
    pub outline: crate::file::gltf::Outline,
}

#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "editor"), allow(dead_code, reason = "only some builds draw, or have Bevy's scene"))]
pub(crate) struct Part {
    pub piece: Piece,
    pub node: usize,
    /// For each of its markers, the node that has it: its own, or one above.
    pub bearers: Vec<usize>,
    pub has_material: bool,
}

impl Import {
    pub(super) fn scale_by(&mut self, scale: f32) {
        /// Of a round shape that is no longer round.
        const SUBDIVISIONS: u32 = 16;
        self.scale = Some(scale);
        self.spawn.iter_mut().for_each(|spawn| spawn.translation *= scale);
        for Part { piece, .. } in &mut self.parts {
            piece.pose.translation *= scale;
            if let Shape::Path { path, .. } = &mut piece.shape {
                *path = TraversalPath::new(path.points().iter().map(|point| *point * scale));
            }
            if let Shape::Solid(collider) | Shape::Path { body: collider, .. } = &mut piece.shape {
                collider.set_scale(Vec3::splat(scale), SUBDIVISIONS);
                // avian would set the scale back to the entity's.
                *collider = collider.shape_scaled().clone().into();
            }
        }
    }

    /// How far any part reaches from the origin, along an axis.
    pub(super) fn extent(&self) -> f32 {
        let reach = |piece: &Piece| match &piece.shape {
            Shape::Solid(collider) | Shape::Path { body: collider, .. } => {
                let bounds = collider.aabb(piece.pose.translation, piece.pose.rotation);
                bounds.max.max(-bounds.min)
            }
            _ => piece.pose.translation.abs(),
        };
        let spawn = self.spawn.map(|spawn| spawn.translation.abs());
        self.pieces().map(reach).chain(spawn).fold(Vec3::ZERO, Vec3::max).max_element()
    }

    pub fn pieces(&self) -> impl Iterator<Item = &Piece> + Clone {
        self.parts.iter().map(|part| &part.piece)
    }
}

impl Piece {
    /// Whether a character passes into it.
    pub fn is_sensor(&self) -> bool {
        let is_open = |placed: &PlacedMarker| placed.marker.is_volume || placed.get::<Sensor>().is_some();
        matches!(self.shape, Shape::Path { .. }) || self.markers.iter().any(is_open)
    }

    /// Where it is when the level has run for some seconds.
    #[cfg(feature = "editor")]
    pub fn pose_at(&self, time: f64) -> Transform {
        let Some(motion) = self.motion else { return self.pose };
        let turn = Quat::from_scaled_axis(motion.spin * motion.running_time(time) as f32);
        Transform::from_translation(self.pose.translation + motion.velocity * motion.net_time(time) as f32)
            .with_rotation(turn * self.pose.rotation)
    }

    #[cfg(feature = "gltf")]
    pub(super) fn new(shape: Shape) -> Self {
        Self {
            name: None,
            shape,
            pose: default(),
            markers: Vec::new(),
            motion: None,
            mass: None,
            remove_at: None,
            color: None,
        }
    }
}
