//! What a clip does with the body: how far it travels, how fast it strides, and when it is in the air.
//!
//! Lengths are in the file's units, and the thresholds are parts of the model's height.

use bevy::prelude::*;

use super::{bones::Bones, skeleton::Skeleton};
use crate::file::gltf::{Clip, Keys};

/// Hips that end further than this from where they began have travelled.
const TRAVEL: f32 = 0.03;
/// Hips may sway this far from a steady travel, and rise this far over where they stand.
const SWAY: f32 = 0.1;
/// Hips that are ever further than this from their place at rest are held there.
const STRAY: f32 = 0.3;
/// A foot is on the ground within this of its lowest.
const CONTACT: f32 = 0.02;
/// Feet are in the air this far over where they stand.
const LIFTED: f32 = 0.06;
/// The first and last poses of a cycle differ by less than this at each joint, on average, in radians.
const SEAM: f32 = 0.12;

#[derive(Clone, Debug, Default)]
pub(crate) struct Motion {
    /// Whether it ends as it begins.
    pub is_cyclic: bool,
    /// What to add to the whole model to keep it in place. Empty if it stays there.
    pub correction: Keys<Vec3>,
    /// How fast it goes by its root or, in place, by its planted feet.
    pub speed: Option<f32>,
    /// How many times the left foot passes the right, and the first time that it does.
    pub strides: u16,
    pub first_stride: f32,
    /// When the feet leave the ground, are highest, and are down again.
    pub take_off: f32,
    pub apex: Option<f32>,
    pub touch_down: f32,
    /// The mean height of the hips, and the least of the feet, over where they are at rest.
    pub hips_rise: f32,
    pub feet_rise: f32,
    /// The mean of the hips, level with where they are at rest and from there.
    pub(super) stands_at: Vec3,
}

/// A point that moves with a joint, at each sampled time, less its place at rest.
fn path(skeleton: &Skeleton, joint: usize, point: Vec3, clip: &Clip, times: &[f32]) -> Vec<Vec3> {
    let local = skeleton.joints[joint].matrix.inverse().transform_point3(point);
    let offset = |time: &f32| skeleton.posed(joint, clip, *time).transform_point3(local) - point;
    times.iter().map(offset).map(|offset| if offset.is_finite() { offset } else { Vec3::ZERO }).collect()
}

impl Motion {
    pub(super) fn of(clip: &Clip, skeleton: &Skeleton, bones: &Bones, forward: Vec3) -> Self {
        let steps = (clip.end * 60.0).clamp(48.0, 600.0) as u16;
        let times = Vec::from_iter((0..=steps).map(|step| clip.end * f32::from(step) / f32::from(steps)));
        let seams = clip
            .tracks
            .values()
            .filter_map(|track| Some(track.rotation.at(0.0)?.angle_between(track.rotation.at(clip.end)?)));
        let (sum, count) = seams.fold((0.0, 0.0), |(sum, count), angle| (sum + angle, count + 1.0));
        let mut motion = Self { is_cyclic: sum <= SEAM * count, strides: 1, ..default() };

        let all = || skeleton.fork(skeleton.deforming().next()?, skeleton.deforming().next_back()?);
        let Some(hips) = bones.hips.or_else(all).filter(|_| clip.end > 0.0) else { return motion };
        let correction = motion.keep_in_place(
            &path(skeleton, hips, skeleton.place(hips), clip, &times),
            clip.end,
            skeleton.height(),
        );
        let feet = bones.legs.map(|leg| {
            Some(path(skeleton, leg.end.or(leg.lower).or(leg.upper)?, leg.tip(skeleton, true)?, clip, &times))
        });
        if let [Some(left), Some(right)] = &feet {
            if motion.find_strides([left, right], &times, forward, skeleton.height()) {
                let toes = bones.legs.iter().filter_map(|leg| {
                    skeleton.subtree(leg.end?).skip(1).find(|it| skeleton.joints[*it].deforms)
                });
                let toes =
                    Vec::from_iter(toes.map(|toe| path(skeleton, toe, skeleton.place(toe), clip, &times)));
                motion.find_speed(
                    [left, right].into_iter().chain(&toes),
                    times[1],
                    forward,
                    skeleton.height(),
                );
            }
            motion.find_flight([left, right], &times, skeleton.height());
        }
        if correction.iter().any(|offset| *offset != Vec3::ZERO) {
            motion.correction = Keys(times.into_iter().zip(correction).collect());
        }
        motion
    }

    /// Returns the correction at each time.
    fn keep_in_place(&mut self, hips: &[Vec3], duration: f32, height: f32) -> Vec<Vec3> {
        let (start, travel) = (hips[0], hips[hips.len() - 1] - hips[0]);
        let steady = |index: usize| travel * index as f32 / (hips.len() - 1) as f32;
        let sways =
            hips.iter().enumerate().all(|(index, at)| at.distance(start + steady(index)) < SWAY * height);
        let is_steady = self.is_cyclic && sways && travel.length() > TRAVEL * height;
        let strays = |at: &Vec3| at.xz().length() > STRAY * height;
        let is_held = travel.xz().length() > SWAY * height || hips.iter().any(strays);
        let correct = |(index, at): (usize, &Vec3)| {
            let level = match (is_steady, is_held) {
                (true, _) => -steady(index) - if strays(&start) { start.with_y(0.0) } else { Vec3::ZERO },
                (false, true) => -at.with_y(0.0),
                (false, false) => Vec3::ZERO,
            };
            // The motor does the jumping and the climbing.
            level - Vec3::Y * (at.y + level.y - start.y.max(0.0) - SWAY * height).max(0.0)
        };
        let correction = Vec::from_iter(hips.iter().enumerate().map(correct));
        self.speed = is_steady.then(|| travel.length() / duration);
        let mean = hips.iter().zip(&correction).map(|(at, by)| at + by).sum::<Vec3>() / hips.len() as f32;
        (self.hips_rise, self.stands_at) = (mean.y, mean.with_y(0.0));
        correction
    }

    /// Returns whether it strides at all.
    fn find_strides(
        &mut self,
        [left, right]: [&[Vec3]; 2],
        times: &[f32],
        forward: Vec3,
        height: f32,
    ) -> bool {
        let leads = Vec::from_iter(left.iter().zip(right).map(|(left, right)| (left - right).dot(forward)));
        let mean = leads.iter().sum::<f32>() / leads.len() as f32;
        let swing = leads.iter().map(|lead| (lead - mean).abs()).fold(0.0, f32::max);
        if swing < LIFTED * height {
            return false;
        }
        // Twice round, so that the second round knows which foot led at the start.
        let (mut is_behind, mut passes) = (false, Vec::new());
        for (index, lead) in
            leads.iter().enumerate().chain(leads.iter().enumerate()).map(|(index, lead)| (index, lead - mean))
        {
            if is_behind && lead > 0.0 {
                passes.push(times[index]);
            }
            is_behind = lead < -swing / 3.0 || (is_behind && lead <= 0.0);
        }
        passes.sort_by(f32::total_cmp);
        passes.dedup();
        (self.strides, self.first_stride) =
            (passes.len().max(1) as u16, passes.first().copied().unwrap_or_default());
        true
    }

    /// The speed at which most of the ground is covered by what is on it: a heel for a moment, and then a toe.
    fn find_speed<'a>(
        &mut self,
        soles: impl Iterator<Item = &'a Vec<Vec3>>,
        dt: f32,
        forward: Vec3,
        height: f32,
    ) {
        let mut speeds = Vec::new();
        for sole in soles {
            let backward =
                sole.windows(2).map(|pair| (pair[0].y.max(pair[1].y), (pair[0] - pair[1]).dot(forward) / dt));
            let backward = backward.filter(|(_, speed)| *speed > 0.0);
            let lowest = backward.clone().map(|(rise, _)| rise).fold(f32::MAX, f32::min);
            speeds.extend(
                backward.filter(|(rise, _)| *rise < lowest + CONTACT * height).map(|(_, speed)| speed),
            );
        }
        speeds.sort_by(f32::total_cmp);
        let mut rest = speeds.iter().sum::<f32>() / 2.0;
        let middle = speeds.into_iter().find(|speed| {
            rest -= speed;
            rest <= 0.0
        });
        self.speed = self.speed.or(middle.filter(|speed| *speed > SWAY * height));
    }

    /// Takes out an offset that all of a file's clips have, if this one does.
    pub(super) fn centre(&mut self, offset: Vec3) {
        if self.stands_at.distance(offset) < self.stands_at.length() {
            self.correction.0.extend(self.correction.0.is_empty().then_some((0.0, Vec3::ZERO)));
            self.correction.0.iter_mut().for_each(|(_, correction)| *correction -= offset);
            self.stands_at -= offset;
        }
    }

    fn find_flight(&mut self, [left, right]: [&[Vec3]; 2], times: &[f32], height: f32) {
        let rises = Vec::from_iter(left.iter().zip(right).map(|(left, right)| left.y.min(right.y)));
        self.feet_rise = rises.iter().copied().fold(f32::MAX, f32::min);
        let is_lifted = |rise: &f32| *rise > LIFTED * height;
        let Some(first) = rises.iter().position(is_lifted) else { return };
        let down = rises[first..].iter().position(|rise| !is_lifted(rise)).map(|after| first + after);
        let highest = |down| (first..down).max_by(|a, b| rises[*a].total_cmp(&rises[*b]));
        let left_ground = rises[..first].iter().rposition(|rise| *rise < CONTACT * height);
        self.take_off = left_ground.map_or(0.0, |index| times[index]);
        self.apex = down.and_then(highest).filter(|_| first > 0).map(|index| times[index]);
        self.touch_down = down.map_or(0.0, |index| times[index]);
    }
}
