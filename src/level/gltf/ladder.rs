//! Ladders as they are modelled: of rails and rungs, and with no frame that says where the front is.

use avian3d::{parry::query::Ray, prelude::*};
use bevy::{
    math::bounding::{Aabb3d, BoundingVolume, IntersectsVolume},
    prelude::*,
};

use super::solid::Baked;

/// Parts that are within this of each other, in metres, are one ladder.
const JOINT: f32 = 0.1;

/// A side that is narrower, in metres, is the edge of a ladder.
const LEAST_WIDTH: f32 = 0.25;

/// A side that has a wall within this many metres cannot be climbed.
const ROOM: f32 = 0.5;

/// The node's own axes are kept unless others give a box of less than this part of the volume.
const SNUG: f32 = 0.8;

fn bounds(part: &Baked) -> Aabb3d {
    Aabb3d::from_point_cloud(Isometry3d::IDENTITY, part.points()).grow(Vec3::splat(JOINT / 2.0))
}

/// Joins the parts that touch. Each comes with a value, and a ladder keeps that of its first part.
pub(super) fn assemble<T>(parts: Vec<(Baked, T)>) -> Vec<(Baked, T)> {
    let mut ladders = Vec::<(Aabb3d, Baked, T)>::new();
    for (part, value) in parts {
        let mut whole = (bounds(&part), part, value);
        while let Some(place) = ladders.iter().position(|(bounds, ..)| bounds.intersects(&whole.0)) {
            let (bounds, mut earlier, value) = ladders.swap_remove(place);
            earlier.merge(&whole.1);
            whole = (bounds.merge(&whole.0), earlier, value);
        }
        ladders.push(whole);
    }
    ladders.into_iter().map(|(_, ladder, value)| (ladder, value)).collect()
}

/// The centre and the size of the box round a ladder, in some axes.
fn fit(ladder: &Baked, axes: Quat) -> (Vec3, Vec3) {
    let bounds = Aabb3d::from_point_cloud(axes.inverse(), ladder.points());
    (axes * Vec3::from(bounds.center()), 2.0 * Vec3::from(bounds.half_size()))
}

/// The axes of its largest faces, which a ladder still has when its node's rotation has been applied.
fn axes_of_faces(ladder: &Baked) -> impl Iterator<Item = Quat> {
    const TRIED: usize = 16;
    let corners = |triangle: &[u32; 3]| {
        triangle.map(|corner| ladder.pose.rotation * ladder.mesh.vertices[corner as usize])
    };
    let mut faces = Vec::from_iter(ladder.mesh.triangles.iter().map(corners));
    faces.sort_by(|a, b| {
        let area = |[a, b, c]: &[Vec3; 3]| (b - a).cross(c - a).length();
        area(b).total_cmp(&area(a))
    });
    faces.into_iter().take(TRIED).flat_map(|[a, b, c]| {
        let normal = (b - a).cross(c - a).try_normalize();
        [b - a, c - b, a - c].into_iter().filter_map(move |edge| {
            let (along, normal) = (edge.try_normalize()?, normal?);
            Some(Quat::from_mat3(&Mat3::from_cols(along.cross(normal), along, normal)).normalize())
        })
    })
}

/// The same axes, with Y the one that is nearest to up.
fn upright(axes: Quat) -> Quat {
    let all = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| axes * axis);
    let steepest = Vec3::from(all.map(|axis| axis.y.abs())).max_position();
    if steepest == 1 {
        return axes;
    }
    let (along, front) = (all[steepest] * all[steepest].y.signum(), all[1]);
    Quat::from_mat3(&Mat3::from_cols(along.cross(front), along, front)).normalize()
}

/// Turns a ladder's frame so that its Y runs up it, and its +Z is a side that can be climbed.
pub(super) fn face_open_side(ladder: &mut Baked, walls: &[(&Collider, Transform)]) {
    // With some thickness, so that a flat one has a volume too.
    let volume = |axes: Quat| (fit(ladder, axes).1 + 0.02).element_product();
    let own = ladder.pose.rotation;
    let snuggest = axes_of_faces(ladder).min_by(|a, b| volume(*a).total_cmp(&volume(*b)));
    let axes = upright(snuggest.filter(|axes| volume(*axes) < SNUG * volume(own)).unwrap_or(own));

    let reach = bounds(ladder).grow(Vec3::splat(ROOM));
    let is_near = |(collider, pose): &&(&Collider, Transform)| {
        let own = collider.aabb(pose.translation, pose.rotation);
        reach.intersects(&Aabb3d { min: own.min.into(), max: own.max.into() })
    };
    let walls = Vec::from_iter(walls.iter().filter(is_near).copied());
    let sides = [0.0, 180.0, 90.0, 270.0].map(|degrees: f32| {
        let axes = if degrees == 0.0 { axes } else { axes * Quat::from_rotation_y(degrees.to_radians()) };
        let (center, size) = fit(ladder, axes);
        let is_walled = |height: &f32| {
            let back = center + axes * Vec3::new(0.0, height * size.y, -size.z / 2.0);
            walls.iter().any(|&(wall, pose)| blocks(wall, pose, back, axes * Vec3::Z, size.z))
        };
        (axes, size.x, [-0.25, 0.0, 0.25].iter().filter(|height| is_walled(height)).count() >= 2)
    });
    let widest = sides.iter().map(|(_, width, _)| *width).fold(0.0, f32::max);
    let merit = |side: &usize| {
        let ((_, width, is_walled), (.., has_wall_behind)) = (sides[*side], sides[side ^ 1]);
        (width >= LEAST_WIDTH.min(widest), !is_walled, has_wall_behind, width >= 0.5 * widest)
    };
    // The last of equals wins, and that is the node's own front.
    let (front, ..) = sides[(0..4).rev().max_by_key(merit).unwrap_or_default()];
    if front != own {
        ladder.turn_frame(front);
    }
}

/// Whether a wall is just beyond a side, or the ladder is sunk into one there. `from` is on the other side.
fn blocks(wall: &Collider, pose: Transform, from: Vec3, way: Vec3, depth: f32) -> bool {
    const GAP: f32 = 0.01;
    let turn = pose.rotation.inverse();
    let cast = |start: f32, length: f32| {
        let ray = Ray::new(turn * (from + way * start - pose.translation), turn * way);
        wall.shape().cast_local_ray_and_get_normal(&ray, length, false)
    };
    let is_entered = |feature| wall.shape().as_trimesh().is_some_and(|mesh| !mesh.is_backface(feature));
    cast(depth - GAP.min(depth / 2.0) + 1e-4, ROOM).is_some()
        || cast(0.0, depth).is_some_and(|hit| is_entered(hit.feature))
}
