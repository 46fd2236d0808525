//! Putting a model's hands on its hold.

use bevy::prelude::*;

use super::posture::{Frame, Limb, Posture, arc};
use crate::module::Grip;

/// The hands take this long to reach a hold or to leave it, in seconds.
const REACH_TIME: f32 = 0.08;
/// A wrist is this far off what it holds, in metres.
const CLEARANCE: f32 = 0.015;
/// Each wrist is this far beside a line that it holds, in metres.
const LINE_GRIP: f32 = 0.05;
/// The hands leave a hold that the body rises past between these parts of its height.
const LETTING_GO: (f32, f32) = (0.2, 0.45);
/// A hold that moves further in a tick, in metres, is another one.
const LONGEST_MOVE: f32 = 0.5;

/// A hold, from the character's feet.
#[derive(Clone, Copy)]
pub(super) struct Grasp {
    pub offset: Vec3,
    pub normal: Vec3,
}

impl Grasp {
    pub fn toward(self, now: Self, part: f32) -> Self {
        if self.offset.distance(now.offset) > LONGEST_MOVE {
            return now;
        }
        Self { offset: self.offset.lerp(now.offset, part), normal: self.normal.lerp(now.normal, part) }
    }
}

#[derive(Default)]
pub(super) struct Hands {
    /// In the world's axes. It is kept while the hands leave it.
    grasp: Option<Grasp>,
    weight: f32,
}

/// The way that a hand's fingers point and its palm faces, in its own frame.
#[derive(Clone, Copy)]
pub(super) struct Palm {
    fingers: Vec3,
    inside: Vec3,
}

impl Palm {
    /// From a posture at rest. With its arms let down, its palms would face its thighs.
    pub fn of(rest: &Posture, arm: &Limb) -> Option<Self> {
        let (hand, shoulder) = (arm.end?, rest.place(arm.upper));
        let fingers = rest.place(hand) - arm.lower.map_or(shoulder, |lower| rest.place(lower));
        let inside = arc(Vec3::NEG_Y, fingers) * Vec3::NEG_X * shoulder.x.signum();
        Some(Self {
            fingers: rest.local_direction(hand, fingers),
            inside: rest.local_direction(hand, inside),
        })
    }
}

impl Hands {
    pub fn follow(&mut self, grasp: Option<Grasp>, dt: f32) {
        self.weight =
            (self.weight + dt / if grasp.is_some() { REACH_TIME } else { -REACH_TIME }).clamp(0.0, 1.0);
        self.grasp = grasp.or(self.grasp.filter(|_| self.weight > 0.0));
    }

    /// The hold in the character's own space, and how firmly it is held.
    pub fn held(&self, grip: Grip, facing: Quat, height: f32) -> Option<(Grasp, f32)> {
        let Grasp { offset, normal } = self.grasp.filter(|_| grip != Grip::Free)?;
        let grasp = Grasp {
            offset: facing.inverse() * offset,
            normal: (facing.inverse() * normal).normalize_or(Vec3::Z),
        };
        let (gone, firm) = LETTING_GO;
        let weight = self.weight
            * EaseFunction::SmoothStep.sample_clamped((grasp.offset.y / height - gone) / (firm - gone));
        (weight > 0.0).then_some((grasp, weight))
    }
}

/// Each hand keeps its place beside the other. The body is moved as far as arms of this length need.
pub(super) fn take_hold(
    posture: &mut Posture,
    frame: &Frame,
    palms: [Option<Palm>; 2],
    grip: Grip,
    (grasp, weight): (Grasp, f32),
) {
    let Some(arms) = &frame.arms else { return };
    let right = Vec3::Y.cross(grasp.normal).normalize_or(Vec3::X);
    let along = grasp.normal.cross(right);
    let shoulders = posture.place(arms[0].upper).distance(posture.place(arms[1].upper));
    let (apart, arm_length) = (posture.tip(&arms[1]) - posture.tip(&arms[0]), posture.span(&arms[0]).1);
    let mut half = right * apart.dot(right).max(0.8 * shoulders).min(shoulders + arm_length) / 2.0;
    let (center, fingers, inside) = match grip {
        Grip::Face => {
            half += along * apart.dot(along) / 2.0;
            (grasp.offset + grasp.normal * CLEARANCE, along, -grasp.normal)
        }
        Grip::Line => {
            half = right * LINE_GRIP + along * apart.dot(along) / 2.0;
            (grasp.offset + grasp.normal * CLEARANCE, along, -grasp.normal)
        }
        _ => (grasp.offset + (grasp.normal + Vec3::Y) * CLEARANCE, -right.cross(Vec3::Y), Vec3::NEG_Y),
    };
    let targets = [center - half, center + half];
    posture.shift(shortfall(posture, arms, targets) * weight);
    for ((arm, target), palm) in arms.iter().zip(targets).zip(palms) {
        posture.reach(frame, arm, posture.tip(arm).lerp(target, weight));
        if let Some((hand, palm)) = arm.end.zip(palm) {
            let aim = arc(posture.direction(hand, palm.fingers), fingers);
            let facing = (aim * posture.direction(hand, palm.inside)).reject_from_normalized(fingers);
            let twist = Quat::from_axis_angle(
                fingers,
                ops::atan2(facing.cross(inside).dot(fingers), facing.dot(inside)),
            );
            posture.turn(frame, hand, Quat::IDENTITY.slerp(twist * aim, weight));
        }
    }
}

/// The move of the body that brings both targets within what the arms can span. It goes up or down where that is
/// enough, since a wall is ahead.
fn shortfall(posture: &Posture, arms: &[Limb; 2], targets: [Vec3; 2]) -> Vec3 {
    const ROUNDS: usize = 12;
    /// An arm is left this much short of straight, and of shut.
    const SLACK: f32 = 0.02;
    let mut shift = Vec3::ZERO;
    for round in 0..ROUNDS {
        for (arm, target) in arms.iter().zip(targets) {
            let (least, most) = posture.span(arm);
            let slack = (SLACK * most).min((most - least) / 2.0);
            let way = target - posture.place(arm.upper) - shift;
            let length = way.length().max(least + slack).min(most - slack);
            let rise = length * length - way.xz().length_squared();
            shift += if round == 0 && rise > 0.0 {
                Vec3::Y * (way.y - rise.sqrt().copysign(way.y))
            } else {
                way - way.normalize_or_zero() * length
            };
        }
    }
    shift
}
