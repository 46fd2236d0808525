//! The stand-in figure's poses on a model's own bones, whichever way those point at rest.

use bevy::prelude::*;

use super::posture::{Frame, Posture, arc};
use crate::module::Pose;

fn forward(degrees: f32) -> Quat {
    Quat::from_rotation_x(degrees.to_radians())
}

/// Stands a posture at rest.
pub(super) fn rest(posture: &mut Posture, frame: &Frame, fit: Transform) {
    posture.base = fit.compute_affine();
    posture.locals.clear();
    posture.locals.extend(frame.joints.iter().map(|joint| joint.rest));
    posture.settle(frame);
}

/// Gives a posture at rest the pose's limbs and its bend. It goes from the ends inward, so that each turn is
/// worked out while all above it is still at rest.
pub(super) fn strike(posture: &mut Posture, frame: &Frame, pose: &Pose) {
    for (limbs, angles, folding) in [(frame.arms, pose.arms, 1.0), (frame.legs, pose.legs, -1.0)] {
        for ((limb, angles), side) in limbs.iter().flatten().zip(angles).zip([-1.0, 1.0]) {
            let (start, tip) = (posture.place(limb.upper), posture.tip(limb));
            let middle = limb.lower.map_or(tip, |lower| posture.place(lower));
            let hanging = arc(middle - start, Vec3::NEG_Y);
            let mut swing = angles.swing;
            match limb.lower {
                Some(lower) => {
                    let fold = forward(folding * angles.fold) * arc(hanging * (tip - middle), Vec3::NEG_Y);
                    posture.turn(frame, lower, hanging.inverse() * fold * hanging);
                }
                // A stiff limb points to where a folded one would end.
                None => swing += folding * angles.fold / 2.0,
            }
            let spread = Quat::from_rotation_z(side * angles.spread.to_radians());
            posture.turn(frame, limb.upper, forward(swing) * spread * hanging);
        }
    }
    // A body that is all of one piece would bury its face.
    let bend = if frame.head.is_some() { pose.bend } else { pose.bend / 2.0 };
    frame.head.inspect(|&head| posture.turn(frame, head, forward(0.7 * bend)));
    frame.spine.inspect(|&spine| posture.turn(frame, spine, forward(-bend)));
}
