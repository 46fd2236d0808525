//! What hanging on a ledge, a wall and a ladder have in common.

use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*};

/// The name of the flight that letting go starts.
pub const DROP: &str = "drop";

/// The name of the flight that leaping off starts.
pub const LEAP: &str = "leap";

/// How fast a climber turns to its wall, in degrees a second.
pub const TURN_RATE: f32 = 720.0;

/// How far from head-on a wall may be approached, in degrees.
pub const HEAD_ON: f32 = 60.0;

/// The slowest that a body closes on its place on a hold from afar, in metres a second.
pub const SETTLE_SPEED: f32 = 3.0;

/// For this long after leaving a hold, in seconds, the stick cannot undo the push off it.
const PUSH_OFF_TIME: f32 = 0.15;

/// The part of `offset` to cover in this tick: quick at first, at up to `speed`, and soft at the end.
pub fn ease(ctx: &Context, offset: Vec3, speed: f32) -> Vec3 {
    offset.clamp_length_max((offset.length() * 20.0).clamp(0.4, speed.max(0.4)) * ctx.dt())
}

/// The stick as a climber reads it: x is to its right, and y is up.
pub fn stick(ctx: &Context, hold: &Hold, follows_look: bool) -> Vec2 {
    let ahead =
        ctx.horizontal(if follows_look { ctx.look() } else { -hold.normal }).normalize_or(ctx.facing());
    Vec2::new(ctx.stick().dot(ahead.cross(ctx.up())), ctx.stick().dot(ahead))
}

/// Falls off the hold, at a speed away from it.
pub fn let_go(ctx: &mut Context, outward_speed: f32) {
    let outward = ctx.hold().map_or(Vec3::ZERO, |hold| ctx.horizontal(hold.normal).normalize_or_zero());
    ctx.launch(Flight::new(DROP).control_delay(PUSH_OFF_TIME), outward * outward_speed);
}

/// Climbs hand over hand, with the limbs spread by some degrees.
pub fn climb_pose(gait: Gait, spread: f32) -> Pose {
    let arms = gait.pair(|sin, _| Limb::new(110.0 + 32.0 * sin, spread, 45.0 - 30.0 * sin));
    let legs = gait.pair(|sin, _| Limb::new(45.0 - 28.0 * sin, spread, 70.0 - 40.0 * sin));
    Pose::new(arms, legs).sink(0.05)
}

/// The ways off a wall or a ladder.
#[derive(Clone, Copy, Debug)]
pub struct Exits {
    let_go_speed: f32,
    leap_speed: f32,
    leap_up_speed: f32,
}

impl Exits {
    /// From the speeds away from the hold on letting go and on leaping, and the leap's speed upward.
    pub fn new(let_go_speed: f32, leap_speed: f32, leap_up_speed: f32) -> Self {
        Self { let_go_speed, leap_speed, leap_up_speed }
    }

    /// Declares their buttons and flights.
    pub fn declare(declarations: &mut Declarations) {
        declarations.button(IntentButton::JUMP).button(IntentButton::CROUCH);
        declarations.flight(DROP, Pose::fall).flight(LEAP, Pose::push_off);
    }

    /// Lets go on crouch and leaps off on jump. Returns whether it did either.
    pub fn take(&self, ctx: &mut Context, hold: &Hold) -> bool {
        if ctx.take_press(IntentButton::JUMP) {
            let outward = ctx.horizontal(hold.normal).normalize_or_zero();
            ctx.face(outward);
            ctx.leap(
                Flight::new(LEAP).control_delay(PUSH_OFF_TIME),
                outward * self.leap_speed + ctx.up() * self.leap_up_speed,
            );
        } else if ctx.take_press(IntentButton::CROUCH) {
            let_go(ctx, self.let_go_speed);
        }
        ctx.hold().is_none()
    }
}
