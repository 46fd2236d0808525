//! What riding a path, hanging from bars and swinging have in common: being stopped, and getting off.

use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};

/// The name of the flight that leaping off starts. Letting go starts `grip::DROP`.
pub const FLIGHT: &str = "dismount";

/// A surface that faces a rider's way by more than this cosine stops it. It slides along any other.
const IN_THE_WAY: f32 = 0.3;

/// A rider that is this near to a floor, in metres, drags its feet on it.
const TOUCHING: f32 = 0.01;

/// Declares the buttons and the flights of getting off.
pub fn declare(declarations: &mut Declarations) {
    declarations.button(IntentButton::JUMP).button(IntentButton::CROUCH);
    declarations.flight(grip::DROP, Pose::fall).flight(FLIGHT, Pose::fall);
    declarations.clip(FLIGHT, &[FLIGHT, "jump"]);
}

/// Refuses within a delay of leaving, and while crouch is held in the air.
pub fn may_catch(ctx: &Context, delay: f32, left_at: Moment) -> Result<(), Reason> {
    /// In seconds: two ticks at the slowest rate.
    const LEAST_DELAY: f32 = 0.07;
    require(ctx.has_passed(delay.max(LEAST_DELAY), left_at), "within Regrab Delay")?;
    let wants_to_fall = !ctx.is_grounded() && ctx.held(IntentButton::CROUCH) && !ctx.is_requested();
    require(!wants_to_fall, "crouch is held")?;
    require(!ctx.is_grounded() || ctx.state_time() > 0.0 || ctx.is_requested(), "has only just got off")?;
    has_settled(ctx)
}

/// Whether a line is within 45° of upright.
pub fn is_upright(ctx: &Context, way: Vec3) -> bool {
    way.dot(ctx.up()).abs() >= std::f32::consts::FRAC_1_SQRT_2 - 1e-3
}

/// Refuses unless the stick leads into an upright line at a point, or the body flies or drops into it.
pub fn moves_into(ctx: &Context, line: &Solid, point: Vec3) -> Result<(), Reason> {
    /// In metres a second.
    const LEAST_SPEED: f32 = 0.5;
    let flying = Some(ctx.horizontal(ctx.velocity_relative_to(line))).filter(|it| it.length() > LEAST_SPEED);
    let toward = ctx.horizontal(point - ctx.feet());
    let is_through = toward.length() < ctx.girth() / 2.0;
    let does = match ctx.stick_direction().or(flying.filter(|_| !ctx.is_grounded())) {
        Some(way) => degrees_between(way, toward) <= grip::HEAD_ON || (is_through && !ctx.is_grounded()),
        None => !ctx.is_grounded() && ctx.flight().name != grip::DROP,
    };
    require(does || ctx.is_requested(), "not moving into it")
}

/// Leaps off with a velocity on jump, and lets go on crouch. Returns whether it did either.
pub fn on_press(ctx: &mut Context, leap: Vec3) -> bool {
    if ctx.take_press(IntentButton::JUMP) {
        let flight = Flight::new(FLIGHT).free_speed(ctx.horizontal(leap).length());
        keeping_carry(ctx, |ctx| ctx.leap(flight, leap));
    } else if ctx.take_press(IntentButton::CROUCH) {
        let_go(ctx);
    }
    ctx.hold().is_none()
}

/// Falls off, and keeps its velocity.
pub fn let_go(ctx: &mut Context) {
    let flight = Flight::new(grip::DROP).free_speed(ctx.horizontal_velocity().length());
    keeping_carry(ctx, |ctx| ctx.launch(flight, ctx.velocity()));
}

/// Goes on past the end, on ground that is within `reach` or else in the air, as if it had walked off an edge.
pub(super) fn run_off(ctx: &mut Context, reach: f32) {
    if ctx.upward_speed() > ctx.gravity().speed_to_rise(reach) || !step_off(ctx, reach) {
        keeping_carry(ctx, |ctx| ctx.launch(Flight::FALL, ctx.velocity()));
        ctx.start_coyote_time();
    }
}

/// Stands on ground that is within `reach`, and keeps its speed. Returns whether there is any.
pub fn step_off(ctx: &mut Context, reach: f32) -> bool {
    let stands = ctx.stand(reach);
    if stands {
        ctx.set_velocity(ctx.velocity());
        ctx.release_hold();
    }
    stands
}

/// Leaves the hold with the velocity of what it is on, unless a carrier sees to that.
fn keeping_carry(ctx: &mut Context, leave: impl FnOnce(&mut Context)) {
    let held = ctx.hold().and_then(|hold| ctx.solid(hold.collider)).filter(|_| !ctx.is_carried());
    leave(ctx);
    held.inspect(|held| ctx.inherit_velocity(ctx.velocity_of(held)));
}

/// Whether the feet of a body that hangs touch a floor.
pub fn drags_feet(ctx: &Context) -> bool {
    ctx.sweep(-ctx.up() * TOUCHING).is_some_and(|floor| ctx.is_floor(floor.normal))
}

/// Takes this tick to go to a place, over anything that is no higher than a step. Returns false if
/// something has stopped it that is across its `way`.
pub fn move_to(ctx: &mut Context, goal: Vec3, way: Vec3) -> bool {
    let (feet, up) = (ctx.feet(), ctx.up());
    let motion = ctx.confine(goal - feet);
    let Some(hit) = ctx.sweep(motion) else {
        ctx.move_through([goal]);
        return true;
    };
    let room = |from: Vec3, along: Vec3| ctx.sweep_from(from, ctx.height(), along).map(|hit| hit.distance);
    let step = ctx.motor().step_height + motion.dot(up).max(0.0);
    let lifted = feet + up * room(feet, up * step).unwrap_or(step);
    let (over, is_low) = (lifted + ctx.horizontal(motion), hit.normal.dot(up) > 0.0);
    let drop = (over - goal).dot(up).max(0.0);
    // A step is no higher than that over the feet, so that it does not climb a steep slope by steps.
    let is_step =
        |top: &Hit| ctx.height_of(top.point) <= step && (ctx.is_floor(top.normal) || !top.is_flat());
    if is_low && room(lifted, over - lifted).is_none() {
        let top = ctx.sweep_from(over, ctx.height(), -up * drop);
        if top.as_ref().is_none_or(is_step) {
            ctx.move_through([lifted, over, over - up * top.map_or(drop, |top| top.distance)]);
            return true;
        }
    }
    let is_open = hit.normal.dot(way) > -IN_THE_WAY;
    ctx.move_through([if is_open { goal } else { feet + motion.clamp_length_max(hit.distance) }]);
    is_open
}

/// Hangs from both hands, with the legs swung by its speed.
pub fn hang_pose(view: &bevy_character_modules::CharacterView, _: Gait) -> Pose {
    let swing = (view.velocity.dot(view.facing) * 5.0).clamp(-25.0, 55.0);
    let legs = [Limb::new(swing + 8.0, 3.0, 35.0), Limb::new(swing, 3.0, 22.0)];
    Pose::new([Limb::new(178.0, -16.0, 4.0); 2], legs).grip(Grip::Line)
}
