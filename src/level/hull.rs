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
    let index = PointIndex::new(&squeezed);
    let original = |corner: &Vec3| Some(points[index.nearest(*corner)?]);
    SharedShape::convex_mesh(corners.iter().map(original).collect::<Option<_>>()?, &triangles)
        .map(Collider::from)
}

/// Finds which of some points a corner of their hull is. parry gives the corners back rounded.
struct PointIndex<'a> {
    points: &'a [Vec3],
    /// The points' indices, by their distances along `AXIS`.
    order: Vec<(f32, usize)>,
}

impl<'a> PointIndex<'a> {
    /// A unit vector that no level's faces are square to, so that few points share a distance along it.
    const AXIS: Vec3 = Vec3::new(0.455_84, 0.569_80, 0.683_76);

    fn new(points: &'a [Vec3]) -> Self {
        let mut order: Vec<_> = points.iter().map(|point| point.dot(Self::AXIS)).zip(0..).collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self { points, order }
    }

    fn nearest(&self, to: Vec3) -> Option<usize> {
        let along = to.dot(Self::AXIS);
        let (before, after) = self.order.split_at(self.order.partition_point(|entry| entry.0 < along));
        let mut best = (f32::INFINITY, None);
        for side in [&mut after.iter() as &mut dyn Iterator<Item = _>, &mut before.iter().rev()] {
            for &(theirs, index) in side {
                if (theirs - along).abs() > best.0 {
                    break;
                }
                let distance = self.points[index].distance(to);
                if distance < best.0 {
                    best = (distance, Some(index));
                }
            }
        }
        best.1
    }
}
