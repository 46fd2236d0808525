//! Small parts that several modules are built from.

use bevy::prelude::*;
use bevy_character_modules::authoring::*;

/// Keeps a state that depends on a contact from flickering where the contact does: it lasts two
/// ticks at least, and stays away for two.
#[derive(Clone, Copy, Default)]
pub struct Dwell {
    ended_at: Moment,
}

impl Dwell {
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
#[derive(Clone, Copy, Default)]
pub struct AirUses(pub u32);

impl AirUses {
    pub fn refill(&mut self, ctx: &Context) {
        if ctx.is_grounded() || ctx.hold().is_some() {
            self.0 = 0;
        }
    }
}

pub fn require(is_so: bool, reason: Reason) -> Result<(), Reason> {
    is_so.then_some(()).ok_or(reason)
}

pub fn jump_pressed(ctx: &Context) -> Result<(), Reason> {
    require(ctx.pressed(IntentButton::JUMP), "jump was not pressed")
}

pub fn on_ground(ctx: &Context) -> Result<(), Reason> {
    require(ctx.is_grounded(), "not on the ground")
}

pub fn in_air(ctx: &Context) -> Result<(), Reason> {
    require(!ctx.is_grounded(), "on the ground")
}

/// A state that leaves the ground unasked waits out a landing, or `grounded` would flicker.
pub fn has_settled(ctx: &Context) -> Result<(), Reason> {
    require(!ctx.is_grounded() || ctx.since(ctx.landing().at) > 2.5 * ctx.dt(), "has only just landed")
}

/// Acts on the press of jump.
pub fn spring(ctx: &mut Context, flight: Flight, height: f32, level_velocity: Vec3) {
    ctx.consume(IntentButton::JUMP);
    ctx.jump(flight, height, level_velocity);
}

/// Walks, or flies if the ground has ended.
pub fn travel(ctx: &mut Context, level_velocity: Vec3) {
    if ctx.is_grounded() { ctx.walk(level_velocity) } else { ctx.fly(level_velocity) }
}

/// Slides for a tick along the way that it is going, slowing at a rate.
pub fn brake(ctx: &mut Context, rate: f32) {
    travel(ctx, ctx.level_velocity().move_towards(Vec3::ZERO, rate * ctx.dt()));
}

/// Flies for a tick, with a fall that is braked to a speed at a rate.
pub fn sink(ctx: &mut Context, speed: f32, rate: f32, level_velocity: Vec3) {
    let mut gravity = ctx.gravity();
    gravity.terminal_speed = speed.max(-ctx.upward_speed() - rate * ctx.dt());
    ctx.fly_under(gravity, level_velocity);
}

/// The nearest wall that is about upright, on any side, within `reach` of the body's side: the
/// level direction out of it.
pub fn wall_beside(ctx: &Context, reach: f32) -> Option<Vec3> {
    /// The sine of the most that a wall may lean.
    const LEAN: f32 = 0.3;
    let is_wall = |solid: &Solid| !solid.is_sensor && solid.kind != SolidKind::Character;
    let hit = ctx.nearest(ctx.at_height(ctx.height() / 2.0), ctx.girth() + reach + 0.005, is_wall)?;
    (hit.normal.dot(ctx.up()).abs() <= LEAN).then(|| ctx.level(hit.normal).normalize())
}

/// The angle between two level directions, in degrees. Zero if either is.
pub fn degrees_between(a: Vec3, b: Vec3) -> f32 {
    ops::atan2(a.cross(b).length(), a.dot(b)).to_degrees()
}
