//! A body on a taut line, in the frame of the line's upper end.

use bevy::prelude::*;
use bevy_character_modules::authoring::*;
use serde::{Deserialize, Serialize};

/// The arc is followed in steps of at most this many seconds.
const STEP: f32 = 1.0 / 240.0;

/// A body that has missed its place by less, in metres, has met nothing.
const UNHINDERED: f32 = 2e-4;

/// A line that is longer by more, in metres, is stretched.
const GIVE: f32 = 1e-3;

/// A line hauls the body along no surface that is within this sine of facing it.
const LEAST_SLANT: f32 = 0.5;

/// After a hit, the line's length is restored in at most this many moves.
const MOST_CORRECTIONS: usize = 4;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Pendulum {
    /// From the pivot to the hands.
    pub offset: Vec3,
    pub velocity: Vec3,
    pub length: f32,
}

impl Pendulum {
    /// Its height and its speed together, as a height over the pivot.
    pub fn head(&self, ctx: &Context) -> f32 {
        self.offset.dot(ctx.up()) + self.velocity.length_squared() / (2.0 * ctx.gravity().rising)
    }

    /// Whether it is over the pivot, and too slow to keep the line taut.
    pub fn is_slack(&self, ctx: &Context) -> bool {
        self.velocity.length_squared() < ctx.gravity().rising * self.offset.dot(ctx.up())
    }

    pub fn is_stretched(&self) -> bool {
        self.offset.length() > self.length + GIVE
    }

    /// Swings for a tick under gravity and a `push`. Its speed comes from their work, so nothing else adds any.
    pub fn advance(&mut self, ctx: &Context, push: Vec3) {
        // In `f32`, normalising a unit vector again rounds one way more than the other, which adds height each tick.
        let (pull, length) = ((push - ctx.up() * ctx.gravity().rising).as_dvec3(), f64::from(self.length));
        let start = self.offset.as_dvec3().normalize_or(-ctx.up().as_dvec3());
        let (mut way, mut velocity) = (start, self.velocity.as_dvec3().reject_from_normalized(start));
        let (squared, steps) = (velocity.length_squared(), (ctx.dt() / STEP).round().clamp(1.0, 100.0));
        let time = f64::from(ctx.dt() / steps);
        for _ in 0..steps as u8 {
            velocity += pull.reject_from_normalized(way) * time / 2.0;
            way = (way + velocity * time / length).normalize_or(way);
            velocity = (velocity + pull * time / 2.0).reject_from_normalized(way);
        }
        let speed = (squared + 2.0 * length * pull.dot(way - start)).max(0.0).sqrt();
        self.offset = (way * length).as_vec3();
        // Near rest, that root is mostly rounding.
        self.velocity = (velocity.normalize_or_zero() * speed.min(1.01 * velocity.length())).as_vec3();
    }

    /// Takes this tick to bring the body to its place under a `center`, where its feet would be at no length, and
    /// which has a `velocity`. If it is wedged, it keeps the offset from `before`. Returns whether something was in the way.
    pub fn place(&mut self, ctx: &mut Context, center: Vec3, velocity: Vec3, before: Vec3) -> bool {
        let goal = center + self.offset;
        let hit = ctx.sweep(goal - ctx.feet());
        ctx.move_through([goal]);
        let Some(hit) = hit.filter(|_| ctx.feet().distance(goal) > UNHINDERED) else { return false };
        for _ in 0..MOST_CORRECTIONS {
            let (way, length) = (ctx.feet() - center).normalize_and_length();
            let (lack, along) = (self.length - length, way.reject_from_normalized(hit.normal));
            let is_into = lack * way.dot(hit.normal) < 0.0;
            if lack.abs() < UNHINDERED || (is_into && lack < 0.0 && along.length() < LEAST_SLANT) {
                break;
            }
            let fix = if is_into { along / along.length_squared().max(0.1) } else { way };
            ctx.move_through([ctx.feet() + fix * lack]);
        }
        self.offset = ctx.feet() - center;
        let closing = self.velocity + velocity - ctx.velocity_of(&hit.solid);
        self.velocity -= hit.normal * closing.dot(hit.normal).min(0.0);
        if self.is_stretched() && ctx.sweep(center + before - ctx.feet()).is_none() {
            ctx.move_through([center + before]);
            (self.offset, self.velocity) = (ctx.feet() - center, Vec3::ZERO);
        }
        true
    }
}
