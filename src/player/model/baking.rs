//! A rig's clips as Bevy's own.

use std::collections::HashSet;

use bevy::{
    animation::{AnimationTargetId, animated_field},
    math::curve::{ConstantCurve, Interval},
    prelude::*,
    reflect::{FromReflect, Reflectable},
};

use crate::{
    file::gltf::{Keys, Track},
    rig::{Rig, Skeleton},
};

/// Values that differ by less, for their size, are the same.
const NOISE: f32 = 2e-4;

/// The target of the entity that the whole scene is under. It takes a clip's travel out again.
pub(super) fn top_target() -> AnimationTargetId {
    AnimationTargetId::from_iter(["", "root motion"])
}

/// As Bevy's loader makes them, so that clips which it has loaded play too.
pub(super) fn targets(skeleton: &Skeleton) -> Vec<AnimationTargetId> {
    let mut taken = HashSet::new();
    let target = |joint: usize| {
        let mut names =
            Vec::from_iter(skeleton.branch(joint).map(|above| skeleton.joints[above].name.clone()));
        names.reverse();
        // Siblings may share a name.
        if !taken.insert(AnimationTargetId::from_iter(&names)) {
            names.push(joint.to_string());
        }
        AnimationTargetId::from_iter(names)
    };
    (0..skeleton.joints.len()).map(target).collect()
}

/// Exporters key every channel of every bone. One that no clip moves is left out, which is most of them. Any other
/// is in every clip, since Bevy blends only the clips that have it.
pub(super) fn bake<'a>(
    rig: &'a Rig,
    targets: &'a [AnimationTargetId],
) -> impl Iterator<Item = AnimationClip> + 'a {
    let is_same = |a: Vec3, b: Vec3| a.distance(b) <= NOISE * b.length();
    let moved = |joint: usize| {
        let rest = rig.skeleton.joints[joint].rest;
        let tracks = || rig.library.iter().filter_map(move |it| it.clip.tracks.get(&joint));
        [
            tracks().flat_map(|it| &it.translation.0).any(|(_, at)| !is_same(*at, rest.translation)),
            tracks()
                .flat_map(|it| &it.rotation.0)
                .any(|(_, it)| (rest.rotation.inverse() * *it).xyz().length() > NOISE),
            tracks().flat_map(|it| &it.scale.0).any(|(_, scale)| !is_same(*scale, rest.scale)),
        ]
    };
    let moved = Vec::from_iter((0..targets.len()).map(moved));
    let travels = rig.library.iter().any(|it| !it.motion.correction.0.is_empty());
    rig.library.iter().map(move |named| {
        let (mut clip, still) = (AnimationClip::default(), Track::default());
        for (joint, &[is_moved, is_turned, is_scaled]) in moved.iter().enumerate() {
            let (track, rest) =
                (named.clip.tracks.get(&joint).unwrap_or(&still), rig.skeleton.joints[joint].rest);
            if is_moved {
                add(
                    &mut clip,
                    targets[joint],
                    animated_field!(Transform::translation),
                    &track.translation,
                    rest.translation,
                );
            }
            if is_turned {
                add(
                    &mut clip,
                    targets[joint],
                    animated_field!(Transform::rotation),
                    &track.rotation,
                    rest.rotation,
                );
            }
            if is_scaled {
                add(&mut clip, targets[joint], animated_field!(Transform::scale), &track.scale, rest.scale);
            }
        }
        if travels {
            add(
                &mut clip,
                top_target(),
                animated_field!(Transform::translation),
                &named.motion.correction,
                Vec3::ZERO,
            );
        }
        clip.set_duration(named.clip.end.max(1e-3));
        clip
    })
}

fn add<T, P>(clip: &mut AnimationClip, target: AnimationTargetId, property: P, keys: &Keys<T>, rest: T)
where
    T: Animatable + Copy + PartialEq + std::fmt::Debug + Reflectable + FromReflect,
    P: AnimatableProperty<Property = T> + Clone,
{
    let first = keys.0.first().map_or(rest, |(_, value)| *value);
    let varies = keys.0.iter().any(|(_, value)| *value != first);
    match AnimatableKeyframeCurve::new(keys.0.iter().copied()).ok().filter(|_| varies) {
        Some(curve) => clip.add_curve_to_target(target, AnimatableCurve::new(property, curve)),
        None => clip.add_curve_to_target(
            target,
            AnimatableCurve::new(property, ConstantCurve::new(Interval::EVERYWHERE, first)),
        ),
    }
}
