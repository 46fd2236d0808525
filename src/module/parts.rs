//! Small parts that several modules are built from.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::Hit;
use super::{Context, Flight, Moment, Reason, Wall};
use crate::field::IntentButton;

/// A state starts again this long after it last started at the soonest, in seconds.
const SHORTEST_CYCLE: f32 = 0.26;

/// Keeps a state that depends on a contact from flickering where the contact does: it lasts two
/// ticks at least, stays away for two, and starts under four times a second.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Dwell {
    /// When it ended, or later if it was brief.
    ended_at: Moment,
}

impl Dwell {
    /// Refuses while the state has only just ended.
    pub fn may_start(&self, ctx: &Context) -> Result<(), Reason> {
        (ctx.since(self.ended_at) > 1.5 * ctx.dt()).then_some(()).ok_or("has only just ended")
    }

    /// Whether it may still keep the state from starting, for [`Module::remembers`](crate::authoring::Module::remembers).
    pub fn is_recent(&self, now: Moment) -> bool {
        self.ended_at.is_recent(0.0, now)
    }

    /// Whether the state ends now, given whether it could go on.
    pub fn ends(&mut self, goes_on: bool, ctx: &Context) -> bool {
        let ends = !goes_on && !ctx.just_started();
        if ends {
            self.ended_at = Moment(ctx.now().0 + f64::from((SHORTEST_CYCLE - ctx.state_time()).max(0.0)));
        }
        ends
    }
}

/// Counts the uses of a move since the character last stood, hung or swam.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct AirUses(pub u32);

impl AirUses {
    /// Gives the uses back if the character stands, hangs or swims. Call it in `observe`.
    pub fn refill(&mut self, ctx: &Context) {
        if is_supported(ctx) {
            self.recharge();
        }
    }

    /// Gives the uses back now, as a pickup would.
    pub fn recharge(&mut self) {
        self.0 = 0;
    }
}

/// Whether the character stands, hangs or swims.
pub fn is_supported(ctx: &Context) -> bool {
    ctx.is_grounded() || ctx.hold().is_some() || ctx.afloat_in().is_some()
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
    // A state that sets the body down makes no landing, and hands over to one that has run for a tick by now.
    let is_new =
        || ctx.since(ctx.landing().at) <= 2.5 * ctx.dt() || (ctx.state_time() > 0.0 && ctx.just_started());
    require(!ctx.is_grounded() || !is_new(), "has only just landed")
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

/// The horizontal velocity that keeps a flying body against a wall, at least `speed` toward it. If a
/// bump is in the way of this tick's flight, the body steps out to clear it, and this is zero.
pub fn press_on(ctx: &mut Context, wall: &Wall, speed: f32) -> Vec3 {
    let (rise, _) = ctx.flight_gravity().advance(ctx.upward_speed(), ctx.dt());
    let along = ctx.horizontal_velocity().reject_from_normalized(wall.outward);
    let motion = along * ctx.dt() + ctx.up() * rise;
    let inward = if let Some(lift) = ctx.clearance(wall.outward, motion).filter(|lift| *lift > 0.0) {
        ctx.shift(wall.outward * lift);
        Vec3::ZERO
    } else {
        // A wall that leans gets away from a body that rises or falls along it.
        let wanted = -wall.outward * (speed + (ctx.upward_speed() * wall.hit.normal.dot(ctx.up())).max(0.0));
        // Pressing on an overhang would drive the body down, and on the top of trim would land it there.
        let deflects = |hit: &Hit| hit.normal.dot(ctx.up()) < -0.01 || ctx.is_floor(hit.normal);
        let Some(hit) = ctx.sweep_from(ctx.feet() + motion, ctx.height(), wanted * ctx.dt()).filter(deflects)
        else {
            return wanted;
        };
        wanted.clamp_length_max(hit.distance / ctx.dt())
    };
    ctx.set_velocity(along + inward + ctx.up() * ctx.upward_speed());
    inward
}

/// Refuses if a flight along a wall will end on the ground in a moment, too soon for a state to show.
pub fn stays_in_air(ctx: &Context, wall: &Wall) -> Result<(), Reason> {
    /// In seconds: two ticks at the slowest rate.
    const MOMENT: f32 = 0.07;
    let (rise, upward) = ctx.flight_gravity().advance(ctx.upward_speed(), MOMENT);
    let along = ctx.horizontal_velocity().reject_from_normalized(wall.outward) * MOMENT;
    let lands = |from: Vec3, way: Vec3| {
        ctx.sweep_from(from, ctx.height(), way).is_some_and(|hit| ctx.is_floor(hit.normal))
    };
    let ways = [along + ctx.up() * rise, along, ctx.up() * rise.min(0.0)];
    let clear_of_wall = ctx.feet() + wall.outward * ctx.bump_height() / 2.0;
    let comes_down = || ways.into_iter().any(|way| lands(ctx.feet(), way) || lands(clear_of_wall, way));
    require(upward > 0.0 || !comes_down(), "about to land")
}

/// The angle between two horizontal directions, in degrees. Zero if either is.
pub fn degrees_between(a: Vec3, b: Vec3) -> f32 {
    ops::atan2(a.cross(b).length(), a.dot(b)).to_degrees()
}
