use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*};

use super::ground_move::Facing;

/// Moves by the rules of an arena shooter, on the ground and in the air.
///
/// The ground has friction, and the stick tops speed up along itself. In the air it tops up only
/// to Air Speed, along the stick alone, so turning while strafing gains speed, and steep ramps can
/// be surfed. It stands in for Ground Move and Air Move.
///
/// It is always eligible, so a state runs beside it only at a higher priority.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct StrafeMove {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The speed with the stick fully tilted.
    #[reflect(@Field::SPEED.group("Ground"))]
    pub speed: f32,
    /// The multiple of Speed that is gained each second.
    #[reflect(@Field::unit("/s"))]
    pub acceleration: f32,
    /// The multiple of its speed that the ground takes each second.
    #[reflect(@Field::unit("/s"))]
    pub friction: f32,
    /// Below this speed friction acts as it does at it, so that a stop is crisp.
    #[reflect(@Field::SPEED)]
    pub stop_speed: f32,
    /// The pull downward.
    #[reflect(@Field::ACCELERATION.min(0.01).group("Air"))]
    pub gravity: f32,
    /// The fastest fall.
    #[reflect(@Field::SPEED.min(0.01))]
    pub terminal_speed: f32,
    /// The speed along the stick that the air tops up to.
    #[reflect(@Field::SPEED)]
    pub air_speed: f32,
    /// The multiple of Speed that is gained each second in the air.
    #[reflect(@Field::unit("/s"))]
    pub air_acceleration: f32,
    /// What the body faces.
    #[reflect(@Field::PLAIN.group("Turning"))]
    pub facing: Facing,
}

impl Default for StrafeMove {
    fn default() -> Self {
        Self {
            priority: 10,
            enabled: true,
            speed: 8.13,
            acceleration: 10.0,
            friction: 4.0,
            stop_speed: 2.54,
            gravity: 20.32,
            terminal_speed: 50.0,
            air_speed: 0.762,
            air_acceleration: 10.0,
            facing: Facing::Look,
        }
    }
}

/// Bevy's default tick, in seconds. The ground's rules begin no later after a landing in a longer one.
const USUAL_TICK: f32 = 1.0 / 64.0;

impl Module for StrafeMove {
    const INFO: ModuleInfo = ModuleInfo::state("StrafeMove", "Moves by the rules of an arena shooter.")
        .family("Ground")
        .provides(&["GroundMove", "AirMove"])
        .always_eligible()
        .restful();
    type State = ();
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations
            .scaled_by("ice", &[("friction", 0.1), ("acceleration", 0.25)])
            .scaled_by("mud", &[("speed", 0.5)]);
        declarations.other_names(&["bunny hop", "air strafe", "surf", "quake"]);
    }

    fn observe(&self, _: &mut (), ctx: &mut Context) {
        ctx.set_gravity(Gravity::new(self.gravity, self.terminal_speed));
    }

    fn can_start(&self, _: &(), _: &Context) -> Result<(), Reason> {
        Ok(())
    }

    fn tick(&self, _: &mut (), ctx: &mut Context) -> Status {
        self.facing.turn(ctx, 900.0);
        let (velocity, dt) = (ctx.horizontal_velocity(), ctx.dt());
        let direction = ctx.stick_direction().unwrap_or_default();
        let wished = ctx.stick().length() * self.speed * ctx.speed_scale();
        let top_up = |velocity: Vec3, limit: f32, gain: f32| {
            velocity + direction * (limit - velocity.dot(direction)).min(gain).max(0.0)
        };
        if ctx.is_grounded() {
            let dt = dt + unwalked_time(ctx);
            let loss = velocity.length().max(self.stop_speed) * self.friction * dt;
            // A crouched walk is slower than Stop Speed, whose friction it must still overcome.
            let rate = self.acceleration * (self.stop_speed / wished.max(0.01)).max(1.0);
            // Friction that finds no speed to take is lost, which gives a start of a tick at most. Where
            // friction nearly matches the gain, that would be all of a long tick's speed.
            let gain = rate * wished * dt;
            let gain = if 2.0 * loss > gain { gain - (loss - velocity.length()).max(0.0) } else { gain };
            ctx.walk(top_up(velocity.move_towards(Vec3::ZERO, loss), wished, gain));
        } else {
            let steered = top_up(
                velocity,
                wished.min(self.air_speed),
                self.air_acceleration * ctx.air_control() * wished * dt,
            );
            let steered = gain_nothing_uphill(steered, ctx);
            ctx.surf(steered);
        }
        if ctx.velocity() == Vec3::ZERO { Status::Resting } else { Status::Running }
    }
}

/// The seconds of the last tick that it was on the ground for, and has yet to walk.
fn unwalked_time(ctx: &Context) -> f32 {
    if ctx.dt() <= USUAL_TICK || !ctx.within(ctx.dt(), ctx.landing().at) {
        return 0.0;
    }
    ctx.landing().time_left * (1.0 - USUAL_TICK / ctx.dt())
}

/// On a ramp, the stick may hold the body up and turn its speed uphill, but adds no speed uphill. It
/// could otherwise climb any slope. Returns the horizontal velocity that is left.
fn gain_nothing_uphill(steered: Vec3, ctx: &mut Context) -> Vec3 {
    let velocity = steered + ctx.up() * ctx.upward_speed();
    let is_ramp = |hit: &WallHit| hit.normal.dot(ctx.up()) > 0.01 && hit.normal.dot(velocity) < 0.0;
    let Some(ramp) = ctx.blocked_by().filter(is_ramp) else { return steered };
    let sliding = velocity.reject_from_normalized(ramp.normal);
    if sliding.dot(ctx.up()) <= 0.0 || sliding.length() <= ctx.velocity().length() {
        return steered;
    }
    let uphill = sliding.project_onto(ctx.up().reject_from_normalized(ramp.normal));
    let across = sliding - uphill;
    let paid_for = (ctx.velocity().length_squared() - across.length_squared()).max(0.0).sqrt();
    ctx.set_velocity(across + uphill.clamp_length_max(paid_for));
    ctx.horizontal_velocity()
}
