//! The hero's clips. In its gaits, a foot that is on the ground stays where it is.

use std::f32::consts::{PI, TAU};

use bevy::prelude::*;

use super::hero::{Bone, Part};

/// The length of a thigh, and of a shin.
const HALF_LEG: f32 = 0.42;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Clip {
    Idle,
    Walk,
    Run,
    /// Its heel skims the ground, and then it runs on its toes.
    Sprint,
    Jump,
    Fall,
    /// Raises the right arm, and lowers it.
    Wave,
}

impl Clip {
    pub fn seconds(self) -> f32 {
        match self {
            Self::Idle => 2.0,
            Self::Run | Self::Sprint | Self::Jump => 0.62,
            _ => 1.0,
        }
    }

    /// In metres a second.
    pub fn speed(self) -> f32 {
        match self {
            Self::Walk => 1.2,
            Self::Run => 4.5,
            Self::Sprint => 8.0,
            _ => 0.0,
        }
    }

    /// Of the hips, at a part of the clip.
    pub(super) fn shift(self, part: f32) -> Vec3 {
        Vec3::NEG_Y
            * match self {
                Self::Walk => 0.06,
                Self::Run | Self::Sprint => 0.09,
                Self::Idle => 0.01 + 0.004 * ops::sin(TAU * part),
                _ => 0.01,
            }
    }

    /// How far an ankle is ahead of where it stands, and above that.
    fn ankle(self, side: f32, part: f32) -> Vec2 {
        let (planted, lift) = match self {
            Self::Walk => (0.5, 0.1),
            Self::Run => (0.25, 0.32),
            Self::Sprint => match (part + 0.25 + 0.25 * side).fract() {
                skim @ 0.85.. => return Vec2::new(0.31 + 0.4 * (1.0 - skim), 0.0),
                _ => (0.125, 0.3),
            },
            Self::Jump => return Vec2::new(0.2 * side, 0.22 + 0.1 * side) * (3.0 * part).min(1.0),
            Self::Fall => return Vec2::new(0.1 * side, 0.12 + 0.03 * ops::sin(TAU * part)),
            Self::Idle | Self::Wave => return Vec2::ZERO,
        };
        let (part, stride) = ((part + 0.25 + 0.25 * side).fract(), self.speed() * self.seconds() * planted);
        let swung = ((part - planted) / (1.0 - planted)).max(0.0);
        let ahead = if part < planted { 0.5 - part / planted } else { -0.5 * ops::cos(PI * swung) };
        let tiptoe = if self == Self::Sprint { 0.045 } else { 0.0 };
        Vec2::new(stride * ahead, tiptoe + lift * ops::sin(PI * swung).max(0.0).sqrt())
    }

    /// In the model's own axes.
    pub(super) fn turn(self, bone: &Bone, part: f32) -> Quat {
        let (side, ankle) = (bone.side, self.ankle(bone.side, part));
        let leg = ankle - Vec2::Y * (2.0 * HALF_LEG + self.shift(part).y);
        let (swing, bend) =
            (ops::atan2(leg.x, -leg.y), ops::acos((leg.length() / (2.0 * HALF_LEG)).min(1.0)));
        let raised = match self {
            Self::Wave if side < 0.0 => 2.6 * (2.0 * ops::sin(PI * part)).min(1.0),
            Self::Jump | Self::Fall => 0.9,
            _ => 0.1,
        };
        let elbow = 0.2 + 0.25 * self.speed();
        match bone.part {
            Part::Thigh => Quat::from_rotation_x(-swing - bend),
            Part::Shin => Quat::from_rotation_x(2.0 * bend),
            Part::Foot if self == Self::Sprint => {
                Quat::from_rotation_x(swing - bend + if ankle.y > 0.0 { 0.5 } else { -0.5 })
            }
            Part::Foot => Quat::from_rotation_x(swing - bend),
            Part::Spine => Quat::from_rotation_x(0.04 * self.speed()),
            Part::UpperArm => {
                Quat::from_rotation_x(2.0 * ankle.x) * Quat::from_rotation_z(side * (raised - PI / 2.0))
            }
            Part::Forearm => Quat::from_rotation_y(-side * elbow),
            Part::Finger => Quat::from_rotation_z(-side * (0.4 + 0.1 * ops::sin(TAU * part))),
            _ => Quat::IDENTITY,
        }
    }
}
