//! How far a networked character is drawn from where a correction has put it.

use bevy::prelude::*;

use super::easing::Easing;
use crate::scenery::Isometry;

/// An offset fades by a factor of e to this power in its ease time, which leaves a twentieth.
const FADE: f32 = 3.0;

/// Less than this is dropped, in metres and in radians.
const LEAST: f32 = 2e-4;

#[derive(Component, Default)]
pub(super) struct Correction {
    offset: Vec3,
    /// As an axis whose length is the angle.
    turn: Vec3,
    /// Where its last tick had ended before a load, until the ticks since have been played again.
    before: Option<Isometry>,
}

impl Correction {
    /// Call it before a load.
    pub fn note_pose_before(character: &mut EntityWorldMut) {
        if let Ok((mut correction, easing)) = character.get_components_mut::<(&mut Self, &Easing)>() {
            correction.before = correction.before.or(easing.span.map(|span| span.end));
        }
    }

    pub fn fade(&mut self, dt: f32, ease_time: f32, snap_distance: f32) {
        let is_eased = ease_time > 0.0 && self.offset.length() <= snap_distance;
        let left = if is_eased { ops::exp(-FADE * dt / ease_time) } else { 0.0 };
        for part in [&mut self.offset, &mut self.turn] {
            *part = if part.length() * left > LEAST { *part * left } else { Vec3::ZERO };
        }
    }

    pub fn is_shown(&self) -> bool {
        self.offset != Vec3::ZERO || self.turn != Vec3::ZERO
    }

    /// Where a character that is in this pose is drawn.
    pub fn apply(&self, pose: Isometry) -> Isometry {
        Isometry::new(pose.position + self.offset, Quat::from_scaled_axis(self.turn) * pose.quat())
    }
}

/// Takes up the jump that a load, and the ticks that were played again after it, have made. It runs
/// before the frame's own ticks, whose motion is no jump, and again before the frame is drawn.
pub(super) fn measure_corrections(mut characters: Query<(&mut Correction, &Easing)>) {
    for (mut correction, easing) in characters.iter_mut().filter(|(it, _)| it.before.is_some()) {
        let Some((before, span)) = correction.before.take().zip(easing.span) else { continue };
        let drawn = correction.apply(before);
        let turn = (drawn.quat() * span.end.quat().inverse()).normalize();
        correction.offset = drawn.position - span.end.position;
        correction.turn = (if turn.w < 0.0 { -turn } else { turn }).to_scaled_axis();
    }
}
