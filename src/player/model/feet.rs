//! Putting a model's feet on slopes and stairs.

use bevy::prelude::*;

use super::posture::{Frame, Posture, arc};

/// The feet take this long to find the ground or to leave it, in seconds.
const SETTLE_TIME: f32 = 0.1;
/// A foot goes up or down by at most this part of its leg.
const TRAVEL: f32 = 0.55;
/// The ground is looked for under the middle of the foot, this part of its leg ahead of the ankle.
const INSTEP: f32 = 0.08;
/// Ground whose normal is less upright is no place for a foot.
const LEAST_UPRIGHT: f32 = 0.5;
/// A standing foot follows a stair's edge at this speed, in metres a second. A running one must keep up with a slope.
const STEP_SPEED: f32 = 2.0;
/// Less than this, in metres, is level ground.
const LEVEL: f32 = 0.002;

/// The ground under a foot, from the character's feet.
#[derive(Clone, Copy, Default)]
struct Tread {
    height: f32,
    /// Its normal, less the character's up.
    tilt: Vec3,
}

#[derive(Default)]
pub(super) struct Feet {
    treads: [Tread; 2],
    /// How far the hips are lowered for the lower foot.
    drop: f32,
    weight: f32,
}

impl Feet {
    /// Eases in or out. Returns whether there is anything to do.
    pub fn fade(&mut self, is_standing: bool, dt: f32) -> bool {
        self.weight =
            (self.weight + dt / if is_standing { SETTLE_TIME } else { -SETTLE_TIME }).clamp(0.0, 1.0);
        if self.weight == 0.0 {
            *self = default();
        }
        self.weight > 0.0
    }

    /// `probe` casts down from a point for some length, and gives the distance and the normal.
    pub fn feel(
        &mut self,
        posture: &Posture,
        frame: &Frame,
        speed: f32,
        dt: f32,
        probe: impl Fn(Vec3, f32) -> Option<(f32, Vec3)>,
    ) {
        let step = (STEP_SPEED + 2.0 * speed) * dt;
        for (tread, leg) in self.treads.iter_mut().zip(frame.legs.iter().flatten()) {
            let (ankle, length) = (posture.tip(leg), posture.span(leg).1);
            let (travel, instep) = (TRAVEL * length, Vec3::NEG_Z * INSTEP * length);
            let hit = probe(ankle.with_y(travel) + instep, 2.0 * travel)
                .filter(|(_, normal)| normal.y > LEAST_UPRIGHT);
            let (height, normal) = hit.map_or((0.0, Vec3::Y), |(distance, normal)| {
                (travel - distance + instep.dot(normal) / normal.y, normal)
            });
            tread.height += (height - tread.height).clamp(-step, step);
            tread.tilt = tread.tilt.move_towards(normal - Vec3::Y, 2.0 * step);
        }
        let [left, right] = self.treads.map(|tread| tread.height);
        let has_knees = frame.legs.is_some_and(|legs| legs[0].lower.is_some());
        let drop = if has_knees { -left.min(right).min(0.0) } else { -left.midpoint(right) };
        self.drop += (drop - self.drop).clamp(-step / 2.0, step / 2.0);
    }

    /// Returns whether it has changed the posture.
    pub fn plant(&self, posture: &mut Posture, frame: &Frame) -> bool {
        if self.drop.abs() < LEVEL
            && self.treads.iter().all(|tread| tread.height.abs() < LEVEL && tread.tilt.length() < LEVEL)
        {
            return false;
        }
        posture.shift(Vec3::NEG_Y * self.drop * self.weight);
        for (tread, leg) in
            self.treads.iter().zip(frame.legs.iter().flatten()).filter(|(_, leg)| leg.lower.is_some())
        {
            let turned = posture.reach(
                frame,
                leg,
                posture.tip(leg) + Vec3::Y * (tread.height + self.drop) * self.weight,
            );
            leg.end.inspect(|&foot| {
                posture.turn(frame, foot, arc(Vec3::Y, Vec3::Y + tread.tilt * self.weight) * turned.inverse())
            });
        }
        true
    }
}
