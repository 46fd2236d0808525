//! Builds a scenario, plays it through the real app, and holds every tick to the motor's promises.

mod checks;
pub mod log;
mod modified;
mod own;
mod polytope;
mod rough;
mod rough_paths;
mod run;
mod scene;
mod travel;
mod twin;

pub use bevy::{math::vec3, prelude::*};
pub use bevy_character_modules::{prelude::*, scenario::Frame};
pub use own::game;
pub(crate) use own::tunables;
pub use rough::{Rough, Roughness};
pub use rough_paths::tube;
pub use run::Run;
pub use scene::{Build, Piece, Role, Scene, Variation, block, path, ramp, simulator};
pub use serde_json::json;

pub const AHEAD: Vec3 = Vec3::NEG_Z;
pub const BACK: Vec3 = Vec3::Z;
pub const STILL: Vec3 = Vec3::ZERO;
pub const JUMP: IntentButton = IntentButton::JUMP;
pub const CROUCH: IntentButton = IntentButton::CROUCH;
pub const SPRINT: IntentButton = IntentButton::SPRINT;
pub const DASH: IntentButton = IntentButton::DASH;
pub const ATTACK: IntentButton = IntentButton::ATTACK;

/// From the default body's axis to a wall that it touches.
pub const GIRTH: f32 = 0.32;

#[track_caller]
pub fn near(found: f32, expected: f32, tolerance: f32) {
    assert!((found - expected).abs() <= tolerance, "found {found}, expected {expected} ± {tolerance}");
}

#[track_caller]
pub fn near_point(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!(found.distance(expected) <= tolerance, "found {found}, expected {expected} ± {tolerance}");
}

/// The level direction that is turned to the right from straight ahead.
pub fn heading(degrees: f32) -> Vec3 {
    Quat::from_rotation_y(-degrees.to_radians()) * AHEAD
}

pub fn is_in(state: &'static str) -> impl Fn(&Frame) -> bool {
    move |frame| frame.state == Some(state)
}

pub fn grounded(frame: &Frame) -> bool {
    frame.grounded
}

/// What tests ask of a stretch of frames.
pub trait Stretch {
    fn highest(&self) -> f32;
    fn count(&self, event: &str) -> usize;
    fn ever_in(&self, state: &str) -> bool;
    fn always_grounded(&self) -> bool;
    /// The furthest that any frame is from the first.
    fn wander(&self) -> f32;
}

impl Stretch for [Frame] {
    fn highest(&self) -> f32 {
        self.iter().map(|frame| frame.position.y).fold(f32::MIN, f32::max)
    }

    fn count(&self, event: &str) -> usize {
        self.iter().flat_map(|frame| &frame.events).filter(|name| **name == event).count()
    }

    fn ever_in(&self, state: &str) -> bool {
        self.iter().any(|frame| frame.active.contains(&state))
    }

    fn always_grounded(&self) -> bool {
        self.iter().all(grounded)
    }

    fn wander(&self) -> f32 {
        self.iter().map(|frame| frame.position.distance(self[0].position)).fold(0.0, f32::max)
    }
}

/// Whether the long form of the suite is wanted.
pub fn is_soak() -> bool {
    std::env::var_os("SOAK").is_some()
}

/// Plays some seeds, from `SOAK_SEED` or 0, and reports all that fail. `SEEDS=3,17` plays only those.
pub fn each_seed(count: usize, play: impl Fn(usize)) {
    each_seed_and(count, &[], play);
}

/// As [`each_seed`], with some that are known to be hard.
pub fn each_seed_and(count: usize, hard: &[usize], play: impl Fn(usize)) {
    let parse = |seed: &str| seed.trim().parse::<usize>().expect("a seed is a number");
    let first = std::env::var("SOAK_SEED").map_or(0, |seed| parse(&seed));
    let chosen = std::env::var("SEEDS").map(|seeds| seeds.split(',').map(parse).collect::<Vec<_>>());
    let failed: Vec<_> = chosen
        .unwrap_or_else(|_| {
            let hard = hard.iter().copied().filter(|seed| !(first..first + count).contains(seed));
            (first..first + count).chain(hard).collect()
        })
        .into_iter()
        .filter(|&seed| std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| play(seed))).is_err())
        .collect();
    assert!(failed.is_empty(), "the seeds {failed:?} fail");
}
