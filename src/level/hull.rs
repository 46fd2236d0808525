//! The convex hull of a piece.

use avian3d::{
    parry::{shape::SharedShape, transformation::try_convex_hull},
    prelude::*,
};
use bevy::prelude::*;

/// The hull of some points, if they span a volume.
pub(super) fn hull(points: Vec<Vec3>) -> Option<Collider> {
    let first = *points.first()?;
    let furthest = |measure: &dyn Fn(Vec3) -> f32| {
        points.iter().map(|point| *point - first).max_by(|a, b| measure(*a).total_cmp(&measure(*b)))
    };
    let along = furthest(&|offset| offset.length())?;
    let normal = along.cross(furthest(&|offset| offset.cross(along).length())?).try_normalize()?;
    let thickness = furthest(&|offset| offset.dot(normal).abs())?.dot(normal).abs();
    if thickness <= 1e-6 * along.length().max(10.0) {
        return None;
    }
    // parry flattens a hull that is much wider than it is thick, so it gets one squeezed to a cube.
    let across = normal.cross(along.normalize());
    let width = furthest(&|offset| offset.dot(across).abs())?.dot(across).abs();
    let squeeze =
        Mat3::from_cols(along / along.length_squared(), across / width, normal / thickness).transpose();
    let squeezed: Vec<_> = points.iter().map(|point| squeeze * (*point - first)).collect();
    let (corners, triangles) = try_convex_hull(&squeezed).ok()?;
    let original = |corner: &Vec3| {
        Some(
            *squeezed
                .iter()
                .zip(&points)
                .min_by(|a, b| a.0.distance(*corner).total_cmp(&b.0.distance(*corner)))?
                .1,
        )
    };
    SharedShape::convex_mesh(corners.iter().map(original).collect::<Option<_>>()?, &triangles)
        .map(Collider::from)
}
