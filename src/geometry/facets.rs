//! The triangles of a convex hull.
//!
//! parry merges facets that are within 1.5° of each other into one face, and keeps only its rim. The rim
//! of a crowned slab or of a mound lies under its surface.

use avian3d::parry::shape::ConvexPolyhedron;
use bevy::{math::DVec3, prelude::*};

/// The corners of a flat face are within this of its plane, in metres.
const FLAT: f64 = 2e-4;

/// Visits triangles that cover a hull. A few more may lie inside it.
pub(super) fn each_facet(hull: &ConvexPolyhedron, mut visit: impl FnMut([Vec3; 3])) {
    let mut visit = |corners: [u32; 3]| visit(corners.map(|index| hull.points()[index as usize]));
    if has_true_faces(hull) {
        for rim in rims(hull) {
            rim[1..].windows(2).for_each(|pair| visit([rim[0], pair[0], pair[1]]));
        }
        return;
    }
    // The edges of the merged facets are still there.
    let mut edges: Vec<_> =
        hull.edges().iter().map(|edge| edge.vertices).map(|[a, b]| [a.min(b), a.max(b)]).collect();
    edges.sort_unstable();
    for fan in edges.chunk_by(|one, other| one[0] == other[0]) {
        for &[a, b] in fan {
            let onward = edges[edges.partition_point(|edge| edge[0] < b)..].iter();
            for &[_, c] in onward.take_while(|edge| edge[0] == b) {
                if fan.binary_search(&[a, c]).is_ok() {
                    visit([a, b, c]);
                }
            }
        }
    }
}

/// Whether the faces are flat, and leave no corner out.
pub(super) fn has_true_faces(hull: &ConvexPolyhedron) -> bool {
    let is_flat = |rim: &[u32]| {
        let (origin, normal) = (corner(hull, rim[0]), area(hull, rim).normalize_or_zero());
        rim.iter().all(|index| normal.dot(corner(hull, *index) - origin).abs() <= FLAT)
    };
    // Euler's formula gives the number of triangles.
    rims(hull).map(|rim| rim.len() - 2).sum::<usize>() + 4 == 2 * hull.points().len()
        && rims(hull).filter(|rim| rim.len() > 3).all(is_flat)
}

/// parry's own test misses points on a hull's planes of symmetry, and its normals are wrong once the
/// hull is scaled unevenly. So each face's normal is taken from its corners.
pub(super) fn is_behind_faces(hull: &ConvexPolyhedron, point: Vec3) -> bool {
    !hull.faces().is_empty()
        && rims(hull).all(|rim| area(hull, rim).dot(point.as_dvec3() - corner(hull, rim[0])) <= 0.0)
}

/// The corners of each face, in order.
fn rims(hull: &ConvexPolyhedron) -> impl Iterator<Item = &[u32]> {
    hull.faces().iter().map(|face| {
        let from_first = &hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize..];
        &from_first[..face.num_vertices_or_edges as usize]
    })
}

fn corner(hull: &ConvexPolyhedron, index: u32) -> DVec3 {
    hull.points()[index as usize].as_dvec3()
}

/// Twice the area within a rim, as a vector that points out.
fn area(hull: &ConvexPolyhedron, rim: &[u32]) -> DVec3 {
    let spoke = |index: u32| corner(hull, index) - corner(hull, rim[0]);
    rim[1..].windows(2).map(|pair| spoke(pair[0]).cross(spoke(pair[1]))).sum()
}
