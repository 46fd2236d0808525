//! Finding a humanoid's limbs where their names say nothing: legs reach lowest, and arms furthest to the sides.

use bevy::{math::bounding::BoundingVolume, prelude::*};

use super::{
    bones::{Bones, Chain},
    skeleton::Skeleton,
};

/// A limb is at least this far from the middle, as a part of the height.
const LEAST_OFFSET: f32 = 0.015;

/// A shin or a forearm is at least this long, as a part of the bone above it.
const LEAST_LOWER: f32 = 0.4;

pub(super) fn find(skeleton: &Skeleton) -> Option<Bones> {
    let bounds = skeleton.bounds?;
    let (center, size) = (Vec3::from(bounds.center()), bounds.half_size());
    // A body is wider than it is deep, but for a tail, so glTF's own axis is tried first.
    let axes = if size.z > 2.0 * size.x { [Vec3::NEG_Z, Vec3::X] } else { [Vec3::X, Vec3::NEG_Z] };
    axes.into_iter()
        .filter_map(|left| limbs(skeleton, center, left))
        .find(|bones| bones.is_humanoid(skeleton))
}

fn limbs(skeleton: &Skeleton, center: Vec3, left: Vec3) -> Option<Bones> {
    let ends = |is_allowed: &dyn Fn(usize) -> bool, merit: fn(Vec3, Vec3) -> f32| {
        let end = |side: Vec3| {
            let offset = |joint| skeleton.place(joint) - center;
            let on_side = skeleton
                .deforming()
                .filter(|&it| is_allowed(it) && offset(it).dot(side) > LEAST_OFFSET * skeleton.height());
            on_side.max_by(|a, b| merit(offset(*a), side).total_cmp(&merit(offset(*b), side)))
        };
        let (one, other) = (end(left)?, end(-left)?);
        Some(([one, other], skeleton.fork(one, other)?))
    };
    let (toes, pelvis) = ends(&|_| true, |offset, _| -offset.y)?;
    let mut legs = toes.map(|toe| chain(skeleton, pelvis, toe));
    let is_in_leg =
        |joint| legs.iter().flat_map(|leg| leg.upper).any(|leg| skeleton.subtree(leg).contains(&joint));
    let (fingers, chest) = ends(&|joint| !is_in_leg(joint), Vec3::dot)?;
    let mut arms = fingers.map(|finger| chain(skeleton, chest, finger));
    let foot = legs[0].end.map_or(Vec3::ZERO, |ankle| skeleton.place(toes[0]) - skeleton.place(ankle));
    if foot.dot(left.cross(Vec3::Y)) < -LEAST_OFFSET * skeleton.height() {
        legs.reverse();
        arms.reverse();
    }
    Some(Bones { arms, legs, ..default() })
}

/// The two longest bones in a row between a fork and an end are the limb.
fn chain(skeleton: &Skeleton, fork: usize, end: usize) -> Chain {
    let mut joints = Vec::from_iter(skeleton.branch(end).take_while(|&joint| joint != fork));
    joints.reverse();
    let length = |from: usize, to: usize| skeleton.place(from).distance(skeleton.place(to));
    let shorter = |run: &&[usize]| length(run[0], run[1]).min(length(run[1], run[2]));
    let longest = joints.windows(3).max_by(|a, b| shorter(a).total_cmp(&shorter(b)));
    match longest.filter(|run| length(run[1], run[2]) > LEAST_LOWER * length(run[0], run[1])) {
        Some(run) => Chain { upper: Some(run[0]), lower: Some(run[1]), end: Some(run[2]) },
        None => Chain { upper: joints.first().copied(), lower: joints.get(1).copied(), end: None },
    }
}
