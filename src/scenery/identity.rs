//! Telling colliders apart by their shapes and poses, which two apps agree on as they do not on entities.

use std::cmp::Ordering;

use avian3d::parry::shape::{SharedShape, TypedShape};
use bevy::prelude::*;

use super::solid::{Isometry, ShapeKey, Solid, SolidKind};
use crate::file::hash_floats;

/// From the top, a key has a bit for what is no box, the first bits of the shape's size, and this many of a hash.
const SHAPE_BITS: u32 = 18;

/// A fingerprint has some of those bits, and under them this many of the pose's hash. Together they make
/// four bytes of a save.
const KEPT_SHAPE_BITS: u32 = 10;
const POSE_BITS: u32 = 18;

impl ShapeKey {
    pub(super) fn of(shape: &SharedShape) -> Self {
        let size = shape.compute_local_aabb().extents().element_sum().abs();
        let is_no_box = u32::from(shape.as_cuboid().is_none());
        Self(is_no_box << 31 | size.to_bits() >> SHAPE_BITS << SHAPE_BITS | hash_shape(shape))
    }
}

fn hash_shape(shape: &SharedShape) -> u32 {
    let hash_points = |points: &mut dyn Iterator<Item = Vec3>| {
        hash_floats(points.flat_map(|point| point.to_array()), SHAPE_BITS)
    };
    match shape.as_typed_shape() {
        TypedShape::TriMesh(mesh) => hash_points(&mut mesh.triangles().flat_map(|it| [it.a, it.b, it.c])),
        TypedShape::Polyline(line) => hash_points(&mut line.vertices().iter().copied()),
        TypedShape::Triangle(it) => hash_points(&mut [it.a, it.b, it.c].into_iter()),
        TypedShape::ConvexPolyhedron(hull) => hash_points(&mut hull.points().iter().copied()),
        TypedShape::HalfSpace(space) => hash_floats(space.normal.to_array(), SHAPE_BITS),
        TypedShape::Compound(compound) => {
            hash_points(&mut compound.shapes().iter().flat_map(|(pose, part)| {
                [pose.translation, pose.rotation.xyz(), Vec3::splat(hash_shape(part) as f32)]
            }))
        }
        _ => {
            let bounds = shape.compute_local_aabb();
            hash_points(
                &mut [bounds.mins, bounds.maxs, Vec3::splat(shape.shape_type() as u8 as f32)].into_iter(),
            )
        }
    }
}

/// A short hash of a collider's shape and pose, by which a saved character finds it again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(transparent)]
pub(crate) struct Fingerprint(u32);

impl Fingerprint {
    /// A save does not hold how a character was turned a tick ago, so that is left out.
    pub fn new(shape: ShapeKey, pose: Isometry, is_character: bool) -> Self {
        let rotation = if is_character { Quat::IDENTITY } else { pose.quat() };
        let pose = hash_floats(pose.position.to_array().into_iter().chain(rotation.to_array()), POSE_BITS);
        // Meshes and paths often share one pose, so the rest of the key goes in with that.
        let rest = (shape.0 >> KEPT_SHAPE_BITS) % (1 << POSE_BITS);
        Self((shape.0 % (1 << KEPT_SHAPE_BITS)) << POSE_BITS | (pose ^ rest))
    }

    pub fn has_shape_of(self, other: Self) -> bool {
        self.0 >> POSE_BITS == other.0 >> POSE_BITS
    }
}

impl Solid {
    /// As it was at the end of the last tick.
    pub(crate) fn fingerprint(&self) -> Fingerprint {
        Fingerprint::new(self.shape, self.previous, self.kind == SolidKind::Character)
    }

    /// The order in which exact ties go: a box first, as a landing before the ramp that shares its edge, and
    /// then the smaller, as a mat on a floor. Entities decide only between colliders of one shape in one pose.
    #[inline]
    pub(super) fn order(&self, other: &Self) -> Ordering {
        let rest = |it: &Self| (it.is_sensor, it.layers.0, it.kind as u8, it.collider);
        (self.shape.0.cmp(&other.shape.0))
            .then_with(|| order_points(self.position(), other.position()))
            .then_with(|| order_points(self.rotation().xyz(), other.rotation().xyz()))
            .then_with(|| rest(self).cmp(&rest(other)))
    }
}

pub(crate) fn order_points(a: Vec3, b: Vec3) -> Ordering {
    a.to_array().partial_cmp(&b.to_array()).unwrap_or(Ordering::Equal)
}
