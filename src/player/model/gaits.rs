//! Blending clips by speed, at the rate that keeps planted feet still.

use bevy::prelude::*;
use smallvec::SmallVec;

use crate::rig::{NamedClip, Rig};

/// The most strides a second, unless a clip is quicker by itself. Beyond this legs are a blur, and sliding
/// looks better.
const FASTEST_CADENCE: f32 = 3.5;

/// A clip, by its place in the library, with its weight and its time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Layer {
    pub clip: usize,
    pub weight: f32,
    pub time: f32,
}

/// What its weights lack of 1 is the stand-in's pose.
pub(super) type Mix = SmallVec<[Layer; 4]>;

/// A clip that strides.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    clip: usize,
    /// In metres a second.
    speed: f32,
    /// Of one stride of each foot, in seconds.
    period: f32,
}

impl Pace {
    /// `usual` is the speed of one that has no feet to tell by, in heights a second.
    pub fn new(rig: &Rig, clip: usize, scale: f32, usual: f32) -> Self {
        let NamedClip { motion, clip: keys, .. } = &rig.library[clip];
        let speed = scale * motion.speed.unwrap_or(usual * rig.skeleton.height());
        Self { clip, speed: speed.max(1e-3), period: keys.end.max(1e-3) / f32::from(motion.strides) }
    }
}

/// Counts strides, so that all the clips put down the same foot.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Strides(f64);

impl Strides {
    /// Goes on at some speed, which is negative backward. The weights come to less than 1 under the slowest pace.
    pub fn advance(&mut self, paces: &mut [Pace], rig: &Rig, speed: f32, dt: f32) -> Mix {
        paces.sort_by(|a, b| a.speed.total_cmp(&b.speed));
        let next = paces.partition_point(|pace| pace.speed <= speed.abs());
        let Some(&slow) = paces.get(next.saturating_sub(1)) else { return Mix::new() };
        let fast = paces.get(next).copied().unwrap_or(slow);
        let part = if fast.speed > slow.speed {
            (speed.abs() - slow.speed) / (fast.speed - slow.speed)
        } else {
            0.0
        };
        // Slower still, the steps get both shorter and fewer.
        let effort = (speed.abs() / slow.speed).min(1.0).sqrt();
        let length = effort * (slow.speed * slow.period).lerp(fast.speed * fast.period, part);
        let fastest = FASTEST_CADENCE.max(1.0 / fast.period);
        self.0 += f64::from((speed / length.max(1e-6)).clamp(-fastest, fastest) * dt);
        let layers = [(slow, effort * (1.0 - part)), (fast, effort * part)]
            .into_iter()
            .filter(|(_, weight)| *weight > 0.0);
        layers.map(|(pace, weight)| self.layer(pace, weight, rig)).collect()
    }

    /// Goes on with one clip, at its full weight however slow that is.
    pub fn follow(&mut self, pace: Pace, rig: &Rig, speed: f32, dt: f32) -> Layer {
        /// Arms that stroke or reach faster than this times their clip look frantic.
        const FASTEST_RATE: f32 = 3.0;
        self.0 += f64::from((speed / pace.speed).clamp(-FASTEST_RATE, FASTEST_RATE) * dt / pace.period);
        self.layer(pace, 1.0, rig)
    }

    fn layer(self, pace: Pace, weight: f32, rig: &Rig) -> Layer {
        let NamedClip { motion, clip, .. } = &rig.library[pace.clip];
        let time = f64::from(motion.first_stride) + self.0 * f64::from(pace.period);
        Layer { clip: pace.clip, weight, time: time.rem_euclid(clip.end.max(1e-3).into()) as f32 }
    }
}
