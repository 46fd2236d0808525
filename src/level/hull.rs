//! The convex hull of a piece.

use avian3d::{
    parry::{
        query::{Ray, RayCast},
        shape::{FeatureId, SharedShape, TriMesh},
        transformation::try_convex_hull,
    },
    prelude::*,
};
use bevy::prelude::*;

/// More points than this are thinned. parry takes quadratic time over a finer ball, and merges its
/// facets until it has no face left.
const MOST_POINTS: usize = 4096;

/// Thinning drops a point that sticks out by less than this share of the hull's size.
const THINNING: f32 = 0.001;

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
    let (corners, triangles) = try_convex_hull(&thinned(&squeezed)?).ok()?;
    let index = PointIndex::new(&squeezed);
    let original = |corner: &Vec3| Some(points[index.nearest(*corner)?]);
    SharedShape::convex_mesh(corners.iter().map(original).collect::<Option<_>>()?, &triangles)
        .map(Collider::from)
}

/// Enough of the squeezed points to give their hull. It grows from the outermost, and in each round
/// every facet gains the point that sticks out of it furthest.
fn thinned(points: &[Vec3]) -> Option<Vec<Vec3>> {
    if points.len() <= MOST_POINTS {
        return Some(points.to_vec());
    }
    let outermost = |way: Vec3| points.iter().copied().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way)));
    let ways = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let mut kept: Vec<_> = ways.filter_map(outermost).chain([points[0]]).collect();
    let center = kept.iter().sum::<Vec3>() / kept.len() as f32;
    let mut outside = points.to_vec();
    loop {
        let (corners, triangles) = try_convex_hull(&kept).ok()?;
        let mut furthest = vec![(0.0, None); triangles.len()];
        let shell = TriMesh::new(corners, triangles).ok()?;
        outside.retain(|point| {
            let Some(way) = (*point - center).try_normalize() else { return false };
            // A ray that slips between two facets says nothing, so its point waits.
            let Some(hit) = shell.cast_local_ray_and_get_normal(&Ray::new(center, way), f32::MAX, false)
            else {
                return true;
            };
            let excess = point.distance(center) - hit.time_of_impact;
            if let (FeatureId::Face(side), true) = (hit.feature, excess > THINNING) {
                let facet = side as usize % furthest.len();
                if excess > furthest[facet].0 {
                    furthest[facet] = (excess, Some(*point));
                }
            }
            excess > THINNING
        });
        let gained: Vec<_> = furthest
            .into_iter()
            .filter_map(|(_, point)| point)
            .filter(|point| !kept.contains(point))
            .collect();
        if gained.is_empty() {
            return Some([kept, outside].concat());
        }
        kept.extend(gained);
    }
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
