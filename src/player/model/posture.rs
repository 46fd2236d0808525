//! The joints that poses and IK work on, and turning them in the character's own space.

use std::collections::BTreeSet;

use bevy::{
    math::{Affine3A, bounding::BoundingVolume},
    prelude::*,
};

use crate::rig::{Chain, IDLE, Rig};

/// The length of the stand-in's legs, which its poses are made for, in metres.
const FIGURE_LEG: f32 = 0.85;

pub(super) struct FrameJoint {
    /// In the skeleton.
    pub place: usize,
    parent: Option<usize>,
    /// The index after the last one that is under it.
    after: usize,
    pub rest: Transform,
}

/// An arm or a leg, by the indices of a frame.
#[derive(Clone, Copy)]
pub(super) struct Limb {
    pub upper: usize,
    pub lower: Option<usize>,
    pub end: Option<usize>,
    /// Where it ends, in the frame of its last bone.
    tip: Vec3,
    /// The axis that it folds about while it is straight.
    hinge: Vec3,
}

/// The trunk and the limbs of a humanoid, with every joint above them. Empty for any other model.
#[derive(Default)]
pub(super) struct Frame {
    pub joints: Vec<FrameJoint>,
    pub spine: Option<usize>,
    pub head: Option<usize>,
    /// Left and right.
    pub arms: Option<[Limb; 2]>,
    pub legs: Option<[Limb; 2]>,
    /// Between the feet, and between the hip joints, in the frame of the file.
    origin: Vec3,
    pub pivot: Vec3,
    /// How far it sinks for each metre that the stand-in does, in the file's units.
    pub sink: f32,
    turn: Quat,
}

impl Frame {
    pub fn new(rig: &Rig) -> Self {
        /// A model that is further than this part of its height from the file's origin is moved there.
        const OFF_CENTRE: f32 = 0.25;
        /// An idle whose feet are further than this part from where they rest shows where the ground is.
        const OFF_GROUND: f32 = 0.1;
        let (skeleton, bones, height) = (&rig.skeleton, rig.bones, rig.skeleton.height());
        let hip_joints = bones.legs[0].upper.zip(bones.legs[1].upper).filter(|_| rig.is_humanoid);
        let center = skeleton.bounds.map_or(Vec3::ZERO, |bounds| bounds.center().into());
        let pivot =
            hip_joints.map_or(center, |(left, right)| skeleton.place(left).midpoint(skeleton.place(right)));
        let rise = rig
            .clips
            .get(IDLE)
            .map(|idle| rig.library[*idle].motion.feet_rise)
            .filter(|rise| rise.abs() > OFF_GROUND * height);
        let middle = if pivot.xz().length() > OFF_CENTRE * height { pivot } else { Vec3::ZERO };
        let origin = middle.with_y(center.y - height / 2.0 + rise.unwrap_or(0.0));
        let plain = Self { origin, pivot, turn: Quat::from_rotation_y(rig.turn.to_radians()), ..default() };
        if !rig.is_humanoid {
            return plain;
        }

        let places = BTreeSet::from_iter(
            { bones }.slots().flat_map(|bone| *bone).flat_map(|bone| skeleton.branch(bone)),
        );
        let index = |place: usize| places.range(..place).count();
        let joint = |&place: &usize| {
            let own = &skeleton.joints[place];
            FrameJoint {
                place,
                parent: own.parent.map(index),
                after: index(skeleton.subtree(place).end),
                rest: own.rest,
            }
        };
        let limbs = |chains: [Chain; 2], is_leg: bool| {
            let limb = |chain: Chain| {
                let lower = chain
                    .lower
                    .filter(|&lower| chain.upper.is_some_and(|upper| skeleton.is_under(lower, upper)));
                let last = lower.or(chain.upper)?;
                let tip = skeleton.joints[last]
                    .matrix
                    .inverse()
                    .transform_point3(Chain { lower, ..chain }.tip(skeleton, is_leg)?);
                let hinge = if is_leg { Vec3::NEG_X } else { Vec3::X };
                let end = chain.end.filter(|&end| !skeleton.subtree(end).contains(&last)).map(index);
                tip.is_finite().then_some(Limb {
                    upper: index(chain.upper?),
                    lower: lower.map(index),
                    end,
                    tip,
                    hinge,
                })
            };
            Some([limb(chains[0])?, limb(chains[1])?])
        };
        // Legs with no knees cannot squat.
        let give = if bones.legs[0].lower.is_some() { 1.0 } else { 0.3 };
        Self {
            joints: places.iter().map(joint).collect(),
            spine: bones.spine.map(index),
            head: bones.head.map(index),
            arms: limbs(bones.arms, false),
            legs: limbs(bones.legs, true),
            sink: give * 0.94 * (pivot.y - center.y + height / 2.0) / FIGURE_LEG,
            ..plain
        }
    }

    /// Stands the model on the character's feet, facing -Z.
    pub fn fit(&self, scale: f32) -> Transform {
        Transform {
            translation: self.turn * self.origin * -scale,
            rotation: self.turn,
            scale: Vec3::splat(scale),
        }
    }

    pub fn subtree(&self, joint: usize) -> std::ops::Range<usize> {
        joint..self.joints[joint].after
    }
}

/// A frame's joints at one moment. Its space is the character's: Y is up, -Z is ahead, and lengths are metres.
#[derive(Default)]
pub(super) struct Posture {
    /// What the topmost joints are under.
    pub base: Affine3A,
    pub locals: Vec<Transform>,
    globals: Vec<Affine3A>,
}

impl Posture {
    /// Works out where the joints are, after a change to `base` or `locals`.
    pub fn settle(&mut self, frame: &Frame) {
        self.globals.resize(frame.joints.len(), Affine3A::IDENTITY);
        self.settle_range(frame, 0..frame.joints.len());
    }

    fn settle_range(&mut self, frame: &Frame, joints: std::ops::Range<usize>) {
        for joint in joints {
            self.globals[joint] = self.above(frame, joint) * self.locals[joint].compute_affine();
        }
    }

    fn above(&self, frame: &Frame, joint: usize) -> Affine3A {
        frame.joints[joint].parent.map_or(self.base, |parent| self.globals[parent])
    }

    /// Moves the whole body.
    pub fn shift(&mut self, by: Vec3) {
        self.globals
            .iter_mut()
            .chain([&mut self.base])
            .for_each(|global| global.translation += Vec3A::from(by));
    }

    pub fn place(&self, joint: usize) -> Vec3 {
        self.globals[joint].translation.into()
    }

    /// A direction that is fixed to a joint, from the joint's own frame.
    pub fn direction(&self, joint: usize, local: Vec3) -> Vec3 {
        self.globals[joint].transform_vector3(local).normalize_or_zero()
    }

    pub fn local_direction(&self, joint: usize, direction: Vec3) -> Vec3 {
        self.globals[joint].inverse().transform_vector3(direction)
    }

    pub fn tip(&self, limb: &Limb) -> Vec3 {
        let of_last = || self.globals[limb.lower.unwrap_or(limb.upper)].transform_point3(limb.tip);
        limb.end.map_or_else(of_last, |end| self.place(end))
    }

    /// The least and the most that a limb can span.
    pub fn span(&self, limb: &Limb) -> (f32, f32) {
        let (start, tip) = (self.place(limb.upper), self.tip(limb));
        let middle = limb.lower.map_or(start, |lower| self.place(lower));
        let (upper, lower) = (start.distance(middle), middle.distance(tip));
        ((upper - lower).abs(), upper + lower)
    }

    /// Turns a joint about itself.
    pub fn turn(&mut self, frame: &Frame, joint: usize, turn: Quat) {
        self.turn_alone(frame, joint, turn);
        // A foot that is kept under the root must be carried along.
        let (turned, pivot) = (frame.subtree(joint), self.place(joint));
        for limb in frame
            .arms
            .iter()
            .chain(&frame.legs)
            .flatten()
            .filter(|it| turned.contains(&it.lower.unwrap_or(it.upper)))
        {
            if let Some(end) = limb.end.filter(|end| !turned.contains(end)) {
                let place = pivot + turn * (self.place(end) - pivot);
                self.locals[end].translation = self.above(frame, end).inverse().transform_point3(place);
                self.turn_alone(frame, end, turn);
            }
        }
    }

    fn turn_alone(&mut self, frame: &Frame, joint: usize, turn: Quat) {
        // A mirrored parent turns its children the other way.
        let above = self.above(frame, joint).matrix3;
        let axis = (above.transpose() * turn.xyz()).normalize_or_zero()
            * turn.xyz().length()
            * above.determinant().signum();
        let turned =
            Vec4::from(Quat::from_vec4(axis.extend(turn.w)) * self.locals[joint].rotation).try_normalize();
        self.locals[joint].rotation = turned.map_or(self.locals[joint].rotation, Quat::from_vec4);
        self.settle_range(frame, frame.subtree(joint));
    }

    /// Two-bone IK: folds a limb in the plane that it is bent in, and aims it. Returns how far its last bone has turned.
    pub fn reach(&mut self, frame: &Frame, limb: &Limb, target: Vec3) -> Quat {
        /// Settles which way a straight limb folds, and is lost in any real bend.
        const BIAS: f32 = 0.05;
        let (start, mut fold) = (self.place(limb.upper), Quat::IDENTITY);
        if let Some(lower) = limb.lower {
            let (upper_bone, lower_bone) = (self.place(lower) - start, self.tip(limb) - self.place(lower));
            let (along, lengths) =
                (upper_bone.normalize_or_zero(), upper_bone.length() * lower_bone.length());
            let cosine =
                (start.distance_squared(target) - upper_bone.length_squared() - lower_bone.length_squared())
                    / (2.0 * lengths).max(1e-12);
            let axis = (along.cross(lower_bone.normalize_or_zero())
                + BIAS * limb.hinge.reject_from_normalized(along))
            .normalize_or(limb.hinge);
            fold = arc(lower_bone, Quat::from_axis_angle(axis, ops::acos(cosine.clamp(-1.0, 1.0))) * along);
            self.turn(frame, lower, fold);
        }
        let aim = arc(self.tip(limb) - start, target - start);
        self.turn(frame, limb.upper, aim);
        aim * fold
    }
}

/// The least turn from one direction to another, of any lengths.
pub(super) fn arc(from: Vec3, to: Vec3) -> Quat {
    from.try_normalize()
        .zip(to.try_normalize())
        .map_or(Quat::IDENTITY, |(from, to)| Quat::from_rotation_arc(from, to))
}
