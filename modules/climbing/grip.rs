//! What hanging on a ledge, a wall and a ladder have in common.

use bevy::prelude::*;
use bevy_character_modules::{
    authoring::*,
    declaring::*,
    modules::Knockback,
    parts::{degrees_between, require},
};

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

/// A wall whose normal opposes a climber's way by more than this cosine makes an inner corner.
pub(super) const ACROSS: f32 = 0.3;

/// For this long after leaving a hold, in seconds, the stick cannot undo the push off it.
const PUSH_OFF_TIME: f32 = 0.15;

/// A stick that has turned less, in degrees, is as it was.
const SAME_STICK: f32 = 20.0;

/// The part of `offset` to cover in this tick: quick at first, at up to `speed`, and soft at the end.
pub fn ease(ctx: &Context, offset: Vec3, speed: f32) -> Vec3 {
    offset.clamp_length_max((offset.length() * 20.0).clamp(0.4, speed.max(0.4)) * ctx.dt())
}

/// Takes this tick to move `along` a wall, over its bumps, and then toward it by `closing`, as far as
/// there is room. Returns whether the way along it was open.
pub fn crawl(ctx: &mut Context, outward: Vec3, along: Vec3, closing: f32) -> bool {
    let clearance = ctx.clearance(outward, along);
    let lift = clearance.unwrap_or(0.0);
    let aside = ctx.feet() + outward * lift;
    // Pressing on would slide the body up a wall that leans back, or round trim.
    let from = if clearance.is_some() { aside + along } else { aside };
    let wanted = lift + closing;
    let inward = ctx
        .sweep_from(from, ctx.height(), -outward * wanted)
        .map_or(wanted, |wall| wall.distance.copysign(wanted));
    let end = aside + along - outward * inward;
    if lift > 0.0 {
        ctx.move_through([aside, from, end])
    } else {
        ctx.move_through([end])
    }
    clearance.is_some()
}

/// Takes this tick to close on a place against a wall, as near as there is room: see [`ease`]. It also
/// moves `along` the wall.
pub fn settle(ctx: &mut Context, outward: Vec3, place: Vec3, speed: f32, along: Vec3) {
    let offset = place - ctx.feet();
    let (aside, inward) = (offset.reject_from_normalized(outward), -offset.dot(outward));
    let room =
        (inward > 0.0).then(|| ctx.sweep(-outward * inward)).flatten().map_or(inward, |wall| wall.distance);
    let eased = ease(ctx, aside - outward * room, speed);
    crawl(ctx, outward, along + eased.reject_from_normalized(outward), -eased.dot(outward));
}

/// Stands on ground that is within `reach` under a climber's feet. Trim on its wall is no ground.
pub fn step_off(ctx: &mut Context, outward: Vec3, reach: f32) -> bool {
    let down = -ctx.up() * reach;
    let lift = ctx.clearance(outward, down).unwrap_or(0.0);
    if lift > 0.0 {
        let aside = ctx.feet() + outward * lift;
        if ctx.sweep_from(aside, ctx.height(), down).is_none() {
            return false;
        }
        ctx.move_through([aside]);
    }
    // A slide's last tick may be longer than any step down.
    let floor = (reach > ctx.motor().step_height).then(|| ctx.sweep(down)).flatten();
    if let Some(floor) = floor.filter(|floor| ctx.is_floor(floor.normal)) {
        ctx.move_through([ctx.feet() - ctx.up() * floor.distance]);
    }
    let stands = ctx.stand(reach);
    if stands {
        ctx.set_velocity(Vec3::ZERO);
    }
    stands
}

/// Refuses while a launch pad carries the body up faster than it would climb.
pub fn is_not_thrown(ctx: &Context, speed: f32) -> Result<(), Reason> {
    let is_thrown = ctx.flight().name == Knockback::LAUNCHED && ctx.upward_speed() > speed;
    require(!is_thrown || ctx.is_requested(), "a launch pad is throwing it faster")
}

/// The way that the stick points to climb up.
pub(super) fn ahead(ctx: &Context, hold: &Hold, follows_look: bool) -> Vec3 {
    ctx.horizontal(if follows_look { ctx.look() } else { -hold.normal }).normalize_or(ctx.facing())
}

/// The stick as a climber reads it: x is to its right, and y is up.
pub fn stick(ctx: &Context, hold: &Hold, follows_look: bool) -> Vec2 {
    stick_toward(ctx, ahead(ctx, hold, follows_look))
}

/// As [`stick`], with up where the stick points `ahead`.
pub fn stick_toward(ctx: &Context, ahead: Vec3) -> Vec2 {
    Vec2::new(ctx.stick().dot(ahead.cross(ctx.up())), ctx.stick().dot(ahead))
}

/// Whether the stick points much as it did.
pub fn is_same_stick(ctx: &Context, before: Vec3) -> bool {
    ctx.stick_direction().is_some_and(|stick| degrees_between(stick, before) <= SAME_STICK)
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
    Pose::new(arms, legs).sink(0.05).grip(Grip::Face)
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
