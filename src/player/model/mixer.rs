//! Choosing the clips for what a character does.

use std::f32::consts::PI;

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    cues::Cue,
    gaits::{Layer, Mix, Pace, Strides},
};
use crate::{
    module::{CharacterView, Pose},
    rig::{CROUCH, CROUCH_WALK, FALL, GAITS, IDLE, JUMP, LAND, Rig},
};

/// The speeds of a walk, a run and a sprint that have no feet to tell by, in heights a second.
const USUAL_GAITS: [f32; 3] = [0.9, 2.4, 4.0];
/// The same for a crouched walk, a climb and a stroke.
const USUAL_CRAWL: f32 = 0.7;
/// Under this speed it is still, in metres a second.
const STILL: f32 = 0.3;
/// A slower landing shows nothing, and one at twice this shows all of its clip, in metres a second.
const SOFT_LANDING: f32 = 3.0;
/// The longest that a landing takes, in seconds.
const LANDING_TIME: f32 = 0.7;
/// The legs turn at most this far toward the way that it goes, in radians.
const WIDEST_WARP: f32 = 1.3;

/// One frame of one character.
pub(super) struct Scene<'a> {
    pub view: &'a CharacterView,
    pub rig: &'a Rig,
    pub cue: Option<Cue>,
    /// Whether the stand-in has a pose of its own for this, other than running, crouching or falling.
    pub is_posed: bool,
    /// The view's, between its ticks.
    pub progress: f32,
    pub flight_time: f32,
    pub scale: f32,
    pub dt: f32,
}

#[derive(Default)]
pub(super) struct Mixer {
    strides: Strides,
    clock: f64,
    /// The clip of the phase or the state, and for how long that has been so.
    timed: Option<(usize, f32)>,
    fall_speed: f32,
    /// Seconds since it came down.
    grounded_time: f32,
    is_backing: bool,
    /// How far the legs should turn to the left of the way that it faces, in radians.
    pub warp: f32,
    /// A clip that plays in water or in the air, where its own height over the ground means nothing.
    pub floating: Option<usize>,
}

impl Scene<'_> {
    fn clip(&self, key: &str) -> Option<usize> {
        self.rig.clips.get(key).copied()
    }

    fn duration(&self, clip: usize) -> f32 {
        self.rig.library[clip].clip.end.max(1e-3)
    }
}

impl Mixer {
    pub fn mix(&mut self, scene: &Scene) -> Mix {
        let view = scene.view;
        self.clock += f64::from(scene.dt);
        self.warp = 0.0;
        self.floating = None;
        if view.grounded {
            self.grounded_time += scene.dt;
        } else {
            self.grounded_time = 0.0;
            self.fall_speed = if view.flight.is_some() { -view.velocity.dot(view.up) } else { 0.0 };
        }
        let timed = self.timed.take();
        let whole = |clip, time| Mix::from_elem(Layer { clip, weight: 1.0, time }, 1);
        let mix = match scene.cue {
            Some(Cue::Timed(clip)) => {
                let time = timed.filter(|(known, _)| *known == clip).map_or(0.0, |(_, time)| time + scene.dt);
                self.timed = Some((clip, time));
                match (scene.progress > 0.0, scene.rig.library[clip].motion.is_cyclic) {
                    (true, _) => whole(clip, scene.progress * scene.duration(clip)),
                    (false, true) => whole(clip, time % scene.duration(clip)),
                    (false, false) => whole(clip, time),
                }
            }
            Some(Cue::Stride { moving, still }) => self.stride(scene, moving, still),
            Some(Cue::Flight(clip)) if Some(clip) != scene.clip(JUMP) => {
                let motion = &scene.rig.library[clip].motion;
                let end = if motion.apex.is_some() { motion.touch_down } else { scene.duration(clip) };
                let time = motion.take_off + scene.flight_time;
                if time < end { whole(clip, time) } else { self.in_air(scene) }
            }
            None if scene.is_posed && scene.rig.is_humanoid => Mix::new(),
            _ if view.grounded => self.on_ground(scene),
            _ if view.flight.is_some() => self.in_air(scene),
            _ => self.gaits(scene, view.velocity.length()),
        };
        if scene.rig.is_humanoid { mix } else { self.nearest(scene, mix) }
    }

    fn looped(&self, scene: &Scene, clip: usize, weight: f32) -> Layer {
        Layer { clip, weight, time: (self.clock % f64::from(scene.duration(clip))) as f32 }
    }

    /// Gives what a mix lacks to a clip, if there is one.
    fn filled(&self, scene: &Scene, mut mix: Mix, clip: Option<usize>) -> Mix {
        let rest = 1.0 - mix.iter().map(|layer| layer.weight).sum::<f32>();
        mix.extend(clip.filter(|_| rest > 1e-3).map(|clip| self.looped(scene, clip, rest)));
        mix
    }

    /// A model that no pose fits makes do with what it has.
    fn nearest(&self, scene: &Scene, mix: Mix) -> Mix {
        let first = || (mix.is_empty() && !scene.rig.library.is_empty()).then_some(0);
        let clip = scene
            .clip(IDLE)
            .or_else(|| GAITS.iter().find_map(|key| scene.clip(key)).filter(|_| mix.is_empty()))
            .or_else(first);
        self.filled(scene, mix, clip)
    }

    fn gaits(&mut self, scene: &Scene, speed: f32) -> Mix {
        let pace =
            |(key, usual): (&str, f32)| Some(Pace::new(scene.rig, scene.clip(key)?, scene.scale, usual));
        let mut paces = SmallVec::<[_; 3]>::from_iter(GAITS.into_iter().zip(USUAL_GAITS).filter_map(pace));
        let mix = self.strides.advance(&mut paces, scene.rig, speed, scene.dt);
        let is_posed = paces.is_empty() && speed.abs() > STILL;
        self.filled(scene, mix, scene.clip(IDLE).filter(|_| !is_posed))
    }

    fn on_ground(&mut self, scene: &Scene) -> Mix {
        let view = scene.view;
        let speed = self.warp_toward_travel(view);
        if Pose::is_low(view) && (scene.rig.is_humanoid || scene.clip(CROUCH).is_some()) {
            let pace =
                scene.clip(CROUCH_WALK).map(|clip| Pace::new(scene.rig, clip, scene.scale, USUAL_CRAWL));
            let mix = pace.map(|pace| self.strides.advance(&mut [pace], scene.rig, speed, scene.dt));
            let is_posed = mix.is_none() && speed.abs() > STILL && scene.rig.is_humanoid;
            return self.filled(scene, mix.unwrap_or_default(), scene.clip(CROUCH).filter(|_| !is_posed));
        }
        let mut mix = self.gaits(scene, speed);
        let part = self.grounded_time / LANDING_TIME;
        if let Some(clip) = scene.clip(LAND).filter(|_| part < 1.0 && self.fall_speed > SOFT_LANDING) {
            // A runner runs on.
            let force =
                (self.fall_speed / SOFT_LANDING - 1.0).min(1.0) * (1.0 - speed.abs() / SOFT_LANDING).max(0.0);
            let weight = force * (4.0 * (1.0 - part)).min(1.0);
            let start = scene.rig.library[clip].motion.touch_down;
            let time = start + self.grounded_time * ((scene.duration(clip) - start) / LANDING_TIME).max(1.0);
            mix.iter_mut().for_each(|layer| layer.weight *= 1.0 - weight);
            mix.extend((weight > 0.0).then_some(Layer { clip, weight, time }));
        }
        mix
    }

    /// Turns the legs the way that it goes, so that one gait serves for strafing. Returns the speed, which is
    /// negative when it backs.
    fn warp_toward_travel(&mut self, view: &CharacterView) -> f32 {
        /// It starts to back beyond this angle from its facing, and stops within the other, in radians.
        const BACKING: [f32; 2] = [1.95, 1.75];
        let angle = ops::atan2(view.velocity.dot(view.up.cross(view.facing)), view.velocity.dot(view.facing));
        self.is_backing = view.speed > STILL && angle.abs() > BACKING[usize::from(self.is_backing)];
        let angle = if self.is_backing { angle - PI.copysign(angle) } else { angle };
        self.warp = if view.speed > STILL { angle.clamp(-WIDEST_WARP, WIDEST_WARP) } else { 0.0 };
        view.velocity.length() * if self.is_backing { -1.0 } else { 1.0 }
    }

    fn in_air(&self, scene: &Scene) -> Mix {
        let is_rising = scene.view.velocity.dot(scene.view.up) > 0.0;
        let jump = |clip: usize| {
            let motion = &scene.rig.library[clip].motion;
            // A clip of a whole jump is held at its top, since the motor decides when it lands.
            let time = (motion.take_off + scene.flight_time).min(motion.apex.unwrap_or(f32::MAX));
            Layer { clip, weight: 1.0, time }
        };
        let fall = |clip: usize| match scene.rig.library[clip].motion.is_cyclic {
            true => self.looped(scene, clip, 1.0),
            false => Layer { clip, weight: 1.0, time: scene.flight_time },
        };
        let has_jumped = is_rising || matches!(scene.cue, Some(Cue::Flight(_))) || !scene.rig.is_humanoid;
        let (jump, fall) = (scene.clip(JUMP).filter(|_| has_jumped).map(jump), scene.clip(FALL).map(fall));
        Mix::from_iter(if is_rising { jump.or(fall) } else { fall.or(jump) })
    }

    fn stride(&mut self, scene: &Scene, moving: usize, still: Option<usize>) -> Mix {
        let view = scene.view;
        self.floating = Some(moving).filter(|_| view.hold.is_none() && !view.grounded);
        let speed = match view.hold {
            // Up and to the right are forward.
            Some(_) => {
                view.velocity.length().copysign(view.velocity.dot(view.up + view.facing.cross(view.up) / 2.0))
            }
            None if still.is_some() => view.velocity.length(),
            None => view.velocity.length().max(STILL),
        };
        let pace = Pace::new(scene.rig, moving, scene.scale, USUAL_CRAWL);
        let layer = self.strides.follow(pace, scene.rig, speed, scene.dt);
        let weight = still.map_or(1.0, |_| (speed.abs() / (2.0 * STILL)).min(1.0));
        self.floating = self.floating.map(|_| still.filter(|_| weight < 0.5).unwrap_or(moving));
        self.filled(scene, Mix::from_iter((weight > 0.0).then_some(Layer { weight, ..layer })), still)
    }
}
