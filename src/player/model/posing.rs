//! What is done to a model after its clips: the stand-in's pose, turned legs, and IK.

use avian3d::prelude::*;
use bevy::prelude::*;

use super::{
    hands::{Palm, take_hold},
    playback::Animator,
    posture::{Frame, Posture},
    shown::{ModelRig, OwnAnimation},
    stand_in,
};
use crate::{
    module::CharacterView,
    player::{body::blend_time, obstacles::Obstacles},
};

/// A body that leans further than this, in radians, is not on its feet.
const STEEPEST_STANCE: f32 = 0.55;

/// A smaller turn or move is not seen.
const UNSEEN: f32 = 1e-3;

pub(super) fn pose(
    (time, real_time): (Res<Time>, Res<Time<Real>>),
    mut characters: Query<
        (Entity, &mut Animator, &ModelRig, &CharacterView, Option<&Position>, Option<&ChildOf>),
        Without<OwnAnimation>,
    >,
    (mut transforms, globals): (Query<&mut Transform>, Query<&GlobalTransform>),
    (space, obstacles): (SpatialQuery, Obstacles),
    mut scratch: Local<[Posture; 2]>,
) {
    let ([posture, posed], dt) = (&mut *scratch, blend_time(&time, &real_time));
    for (character, animator, shown, view, position, of) in &mut characters {
        let (animator, frame) = (animator.into_inner(), &shown.loaded.frame);
        let Ok([&own, &top]) = transforms.get_many([character, shown.top]) else { continue };
        posture.locals.clear();
        posture
            .locals
            .extend(transforms.iter_many(frame.joints.iter().map(|joint| shown.joints[joint.place])));
        if posture.locals.is_empty() || posture.locals.len() < frame.joints.len() {
            continue;
        }
        let drawn = of
            .and_then(|of| globals.get(of.parent()).ok())
            .map_or(own, |parent| parent.mul_transform(own).compute_transform());
        let overlay = animator.overlay;
        let (upper_body, whole_body) =
            (1.0 - overlay.weight, if overlay.is_upper_body { 1.0 } else { 1.0 - overlay.weight });
        let weight = animator.pose_weight * whole_body;
        let held = animator.hands.held(animator.pose.grip, drawn.rotation, view.standing_height.max(0.01));
        let mut palms = [None; 2];
        if weight > 0.0 || held.is_some() {
            stand_in::rest(posed, frame, animator.fit);
            palms = frame.arms.map_or(palms, |arms| arms.map(|arm| Palm::of(posed, &arm)));
        }
        if weight > 0.0 {
            stand_in::strike(posed, frame, &animator.pose);
            blend(posture, posed, frame, weight, animator.pose_weight * upper_body);
        }
        let top = top.with_translation(top.translation * (1.0 - weight));
        let lean = Quat::IDENTITY.slerp(animator.pose.body, weight);
        let warp = animator.warp * whole_body;
        let mut root = lean_root(animator, frame, Quat::from_rotation_y(warp) * lean, weight);
        posture.base = (root * top).compute_affine();
        posture.settle(frame);
        let unshifted = posture.base.translation;

        let mut is_bent =
            weight > 0.0 || warp.abs() > UNSEEN || animator.lift.abs() > UNSEEN || held.is_some();
        if let Some(spine) = frame.spine.filter(|_| warp.abs() > UNSEEN) {
            posture.turn(frame, spine, Quat::from_rotation_y(-warp));
        }
        if let Some((grasp, firmness)) = held {
            take_hold(posture, frame, palms, animator.pose.grip, (grasp, firmness * upper_body));
        }
        let is_standing =
            view.grounded && held.is_none() && (lean * Vec3::Y).angle_between(Vec3::Y) < STEEPEST_STANCE;
        if animator.feet.fade(is_standing, dt) {
            // Colliders are where the last tick left them, not where they are drawn.
            let feet = position.map_or(drawn.translation, |position| position.0);
            let blocks = |collider| obstacles.blocks(collider, character, None);
            animator.feet.feel(posture, frame, view.speed, dt, |from, length| {
                let hit = space.cast_ray_predicate(
                    feet + drawn.rotation * from,
                    drawn.down(),
                    length,
                    true,
                    &default(),
                    &blocks,
                )?;
                Some((hit.distance, drawn.rotation.inverse() * hit.normal)).filter(|_| hit.distance > 0.0)
            });
            is_bent |= animator.feet.plant(posture, frame);
        }

        root.translation += Vec3::from(posture.base.translation - unshifted);
        animator.is_bent = is_bent && root.is_finite() && posture.locals.iter().all(Transform::is_finite);
        let joints =
            frame.joints.iter().map(|joint| shown.joints[joint.place]).zip(posture.locals.iter().copied());
        for (entity, local) in
            joints.chain([(shown.top, top), (shown.root, root)]).take_while(|_| animator.is_bent)
        {
            transforms.get_mut(entity).into_iter().for_each(|mut transform| *transform = local);
        }
    }
}

/// The spine and what is under it have a weight of their own, since a game's clip may have only those.
fn blend(posture: &mut Posture, posed: &Posture, frame: &Frame, weight: f32, upper_weight: f32) {
    let upper = frame.spine.map_or(0..0, |spine| frame.subtree(spine));
    for (joint, (local, posed)) in posture.locals.iter_mut().zip(&posed.locals).enumerate() {
        *local =
            Transform::interpolate(local, posed, if upper.contains(&joint) { upper_weight } else { weight });
    }
}

/// Turns the whole body about its hips, and lowers it as the pose says.
fn lean_root(animator: &Animator, frame: &Frame, turn: Quat, weight: f32) -> Transform {
    let (mut root, pose) = (animator.fit, &animator.pose);
    root.rotate_around(animator.fit * frame.pivot, turn);
    root.translation +=
        Vec3::new(0.0, pose.sink, pose.ahead) * -frame.sink * root.scale.x * weight + Vec3::Y * animator.lift;
    root
}
