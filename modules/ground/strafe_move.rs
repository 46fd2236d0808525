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

impl Module for StrafeMove {
    const INFO: ModuleInfo = ModuleInfo::state("StrafeMove", "Moves by the rules of an arena shooter.")
        .family("Ground")
        .provides(&["GroundMove", "AirMove"])
        .always_eligible()
        .restful();
    type State = ();
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.other_names(&["bunny hop", "air strafe", "surf", "quake"]);
    }

    fn observe(&self, (): &mut (), ctx: &mut Context) {
        ctx.set_gravity(Gravity::new(self.gravity, self.terminal_speed));
    }

    fn can_start(&self, (): &(), _: &Context) -> Result<(), Reason> {
        Ok(())
    }

    fn tick(&self, (): &mut (), ctx: &mut Context) -> Status {
        self.facing.turn(ctx, 900.0);
        let (velocity, dt) = (ctx.horizontal_velocity(), ctx.dt());
        let direction = ctx.stick_direction().unwrap_or_default();
        let wished = ctx.stick().length() * self.speed * ctx.speed_scale();
        let top_up = |velocity: Vec3, limit: f32, rate: f32| {
            velocity + direction * (limit - velocity.dot(direction)).min(rate * wished * dt).max(0.0)
        };
        if ctx.is_grounded() {
            let slowed = velocity
                .move_towards(Vec3::ZERO, velocity.length().max(self.stop_speed) * self.friction * dt);
            // A crouched walk is slower than Stop Speed, whose friction it must still overcome.
            let rate = self.acceleration * (self.stop_speed / wished.max(0.01)).max(1.0);
            ctx.walk(top_up(slowed, wished, rate));
        } else {
            ctx.surf(top_up(velocity, wished.min(self.air_speed), self.air_acceleration * ctx.air_control()));
        }
        if ctx.velocity() == Vec3::ZERO { Status::Resting } else { Status::Running }
    }
}
