//! Small parts that several modules are built from.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Context, Flight, Moment, Reason};
use crate::{
    field::IntentButton,
    scenery::{Solid, SolidKind},
};

/// Keeps a state that depends on a contact from flickering where the contact does: it lasts two
/// ticks at least, and stays away for two.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Dwell {
    ended_at: Moment,
}

impl Dwell {
    /// Refuses for two ticks after the state has ended.
    pub fn may_start(&self, ctx: &Context) -> Result<(), Reason> {
        (ctx.since(self.ended_at) > 1.5 * ctx.dt()).then_some(()).ok_or("has only just ended")
    }

    /// Whether the state ends now, given whether it could go on.
    pub fn ends(&mut self, goes_on: bool, ctx: &Context) -> bool {
        let ends = !goes_on && !ctx.just_started();
        if ends {
            self.ended_at = ctx.now();
        }
        ends
    }
}

/// Counts the uses of a move since the character last stood or hung on something.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct AirUses(pub u32);

impl AirUses {
    /// Gives the uses back if the character stands or hangs on something. Call it in `observe`.
    pub fn refill(&mut self, ctx: &Context) {
        if ctx.is_grounded() || ctx.hold().is_some() {
            self.recharge();
        }
    }

    /// Gives the uses back now, as a pickup would.
    pub fn recharge(&mut self) {
        self.0 = 0;
    }
}

/// Refuses with a reason unless something is so.
pub fn require(is_so: bool, reason: Reason) -> Result<(), Reason> {
    is_so.then_some(()).ok_or(reason)
}

/// Refuses unless this tick has a new press of jump.
pub fn jump_pressed(ctx: &Context) -> Result<(), Reason> {
    require(ctx.pressed(IntentButton::JUMP), "jump was not pressed")
}

/// Refuses off the ground.
pub fn on_ground(ctx: &Context) -> Result<(), Reason> {
    require(ctx.is_grounded(), "not on the ground")
}

/// Refuses on the ground.
pub fn in_air(ctx: &Context) -> Result<(), Reason> {
    require(!ctx.is_grounded(), "on the ground")
}

/// Refuses for two ticks after a landing. A state that leaves the ground unasked needs this, or
/// `grounded` would flicker.
pub fn has_settled(ctx: &Context) -> Result<(), Reason> {
    require(!ctx.is_grounded() || ctx.since(ctx.landing().at) > 2.5 * ctx.dt(), "has only just landed")
}

/// Consumes the press of jump, and jumps to a height.
pub fn spring(ctx: &mut Context, flight: Flight, height: f32, horizontal_velocity: Vec3) {
    ctx.consume(IntentButton::JUMP);
    ctx.jump(flight, height, horizontal_velocity);
}

/// Walks, or flies if the ground has ended.
pub fn travel(ctx: &mut Context, horizontal_velocity: Vec3) {
    if ctx.is_grounded() { ctx.walk(horizontal_velocity) } else { ctx.fly(horizontal_velocity) }
}

/// Slides for a tick along the way that it is going, slowing at a rate.
pub fn brake(ctx: &mut Context, rate: f32) {
    travel(ctx, ctx.horizontal_velocity().move_towards(Vec3::ZERO, rate * ctx.dt()));
}

/// Flies for a tick, with a fall that is braked to a speed at a rate.
pub fn sink(ctx: &mut Context, speed: f32, rate: f32, horizontal_velocity: Vec3) {
    let mut gravity = ctx.gravity();
    gravity.terminal_speed = speed.max(-ctx.upward_speed() - rate * ctx.dt());
    ctx.fly_under(gravity, horizontal_velocity);
}

/// The nearest wall that is about upright, on any side, within `reach` of the body's side: the
/// horizontal direction out of it.
pub fn wall_beside(ctx: &Context, reach: f32) -> Option<Vec3> {
    /// The sine of the most that a wall may lean.
    const LEAN: f32 = 0.3;
    let is_wall = |solid: &Solid| !solid.is_sensor && solid.kind != SolidKind::Character;
    let hit = ctx.nearest(ctx.at_height(ctx.height() / 2.0), ctx.girth() + reach + 0.005, is_wall)?;
    (hit.normal.dot(ctx.up()).abs() <= LEAN).then(|| ctx.horizontal(hit.normal).normalize())
}

/// The angle between two horizontal directions, in degrees. Zero if either is.
pub fn degrees_between(a: Vec3, b: Vec3) -> f32 {
    ops::atan2(a.cross(b).length(), a.dot(b)).to_degrees()
}
