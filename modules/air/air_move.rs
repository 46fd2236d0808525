use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*};

use super::super::Facing;

/// Falls, and steers in the air.
///
/// It runs whichever flight is under way: a fall, or the arc that a jump began. The arc is
/// integrated exactly, so it is the same at any tick rate. Every jump is sized by this gravity.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct AirMove {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The pull on the way up. Jumps keep their height when it changes, and get quicker or floatier.
    #[reflect(@Field::ACCELERATION.min(0.01).group("Falling"))]
    pub gravity: f32,
    /// Multiplies gravity on the way down. Over 1 feels snappy.
    #[reflect(@Field::PLAIN.min(0.01))]
    pub fall_scale: f32,
    /// The fastest fall.
    #[reflect(@Field::SPEED.min(0.01))]
    pub terminal_speed: f32,
    /// Below this speed, up or down, gravity is halved, which gives a moment to aim.
    #[reflect(@Field::SPEED)]
    pub soft_apex: f32,
    /// A head that would clip a corner by up to this much is nudged round it.
    #[reflect(@Field::BODY_LENGTH)]
    pub corner_nudge: f32,
    /// Whether the stick steers directly, or thrusts along the way that the body faces.
    #[reflect(@Field::PLAIN.group("Steering"))]
    pub control: AirControl,
    /// The level speed that steering reaches. Speed brought from the ground is kept.
    #[reflect(@Field::SPEED)]
    pub speed: f32,
    /// How hard the stick steers.
    #[reflect(@Field::ACCELERATION)]
    pub acceleration: f32,
    /// How fast level speed is lost: with the stick at rest, or always under thrust control.
    #[reflect(@Field::ACCELERATION)]
    pub drag: f32,
    /// How fast level speed above Speed is lost, besides.
    #[reflect(@Field::ACCELERATION)]
    pub overspeed_drag: f32,
    /// Under thrust control, the speed sideways with the stick fully to one side.
    #[reflect(@Field::SPEED.unused_while("control", &["Direct"]))]
    pub side_speed: f32,
    /// How fast the body turns toward the stick.
    #[reflect(@Field::TURN_RATE.unused_while("facing", &["Look"]))]
    pub turn_rate: f32,
    /// What the body faces.
    pub facing: Facing,
}

impl Default for AirMove {
    fn default() -> Self {
        Self {
            priority: 0,
            enabled: true,
            gravity: 20.0,
            fall_scale: 1.0,
            terminal_speed: 50.0,
            soft_apex: 0.0,
            corner_nudge: 0.0,
            control: AirControl::Direct,
            speed: 5.0,
            acceleration: 14.0,
            drag: 3.0,
            overspeed_drag: 0.0,
            side_speed: 3.0,
            turn_rate: 540.0,
            facing: Facing::Move,
        }
    }
}

/// How the stick steers in the air.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AirControl {
    /// It accelerates where the stick points.
    Direct,
    /// The stick thrusts forward or back along the way that the body faces, and edges it sideways.
    Thrust,
}

impl Module for AirMove {
    const INFO: ModuleInfo = ModuleInfo::state("AirMove", "Falls, and steers in the air.")
        .family("Air")
        .only_in_air()
        .always_eligible()
        .restful();
    type State = ();
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.color([70, 150, 235]).other_names(&["gravity", "fall", "air control"]);
    }

    fn observe(&self, (): &mut (), ctx: &mut Context) {
        let mut gravity = Gravity::new(self.gravity, self.terminal_speed);
        gravity.falling *= self.fall_scale;
        gravity.soft_speed = self.soft_apex;
        ctx.set_gravity(gravity);
    }

    fn can_start(&self, (): &(), ctx: &Context) -> Result<(), Reason> {
        (!ctx.is_grounded()).then_some(()).ok_or("on the ground")
    }

    fn tick(&self, (): &mut (), ctx: &mut Context) -> Status {
        if ctx.is_grounded() {
            return Status::Done;
        }
        // Thrust turns with the body, which may turn far in a long tick.
        let part = ctx.air_control() / f32::from(ctx.substeps());
        let velocity = ctx.horizontal_velocity();
        let mut steered = velocity;
        for _ in 0..ctx.substeps() {
            self.facing.turn(ctx, self.turn_rate * part);
            steered = match self.control {
                AirControl::Direct => self.steer(steered, ctx.stick(), part * ctx.dt()),
                AirControl::Thrust => self.thrust(steered, part * ctx.dt(), ctx),
            };
        }
        let free_speed = self.speed.max(ctx.flight().free_speed);
        if steered.length() > free_speed {
            steered =
                steered.clamp_length_max((steered.length() - self.overspeed_drag * ctx.dt()).max(free_speed));
        }
        // Steering into a slope that is too steep to stand on would hold the body up on it.
        if let Some(slope) =
            ctx.blocked_by().filter(|hit| hit.normal.dot(ctx.up()) > 0.05 && ctx.upward_speed() <= 0.0)
        {
            let outward = ctx.horizontal(slope.normal).normalize_or_zero();
            // What is left of a sideways brake may lead downhill, and must add no speed.
            let fastest = steered.length().max(velocity.length());
            steered =
                (steered - outward * (steered - velocity).dot(outward).min(0.0)).clamp_length_max(fastest);
        }
        self.nudge_round_corner(ctx);
        ctx.fly(steered);
        Status::Running
    }
}

impl AirMove {
    /// How long a change of sideways speed takes under thrust control, in seconds.
    const SIDE_TIME: f32 = 0.08;
    /// How long before it would hit a corner the head starts to move aside, in seconds.
    const NUDGE_TIME: f32 = 0.06;

    fn steer(&self, velocity: Vec3, stick: Vec3, time: f32) -> Vec3 {
        if stick.length() < 0.01 {
            return velocity.move_towards(Vec3::ZERO, self.drag * time);
        }
        velocity.move_towards(stick * self.speed.max(velocity.length()), self.acceleration * time)
    }

    fn thrust(&self, velocity: Vec3, time: f32, ctx: &Context) -> Vec3 {
        let (ahead, stick) = (ctx.facing(), ctx.stick());
        let forward = velocity.project_onto_normalized(ahead)
            + stick.project_onto_normalized(ahead) * self.acceleration * time;
        let side = velocity.reject_from_normalized(ahead);
        let side_rate = if side.length() <= self.side_speed + 0.01 {
            self.side_speed / Self::SIDE_TIME
        } else {
            self.drag
        };
        forward.move_towards(Vec3::ZERO, self.drag * time)
            + side.move_towards(stick.reject_from_normalized(ahead) * self.side_speed, side_rate * time)
    }

    fn nudge_round_corner(&self, ctx: &mut Context) {
        let speed = ctx.upward_speed();
        if self.corner_nudge == 0.0 || speed <= 0.0 {
            return;
        }
        let rise =
            ctx.up() * (speed * Self::NUDGE_TIME.max(ctx.dt())).min(ctx.flight_gravity().rise_from(speed));
        let Some(corner) = ctx.sweep(rise) else { return };
        let Some(away) = ctx.horizontal(corner.normal).try_normalize() else { return };
        let overlap = ctx.girth() - (ctx.feet() - corner.point).dot(away) + 0.002;
        let is_clear = || {
            ctx.sweep_from(ctx.feet() + away * overlap, ctx.height(), rise + ctx.up() * ctx.girth()).is_none()
        };
        if overlap <= self.corner_nudge && is_clear() {
            let ticks_left = (corner.distance / (speed * ctx.dt())).floor();
            ctx.shift(away * overlap / (ticks_left + 1.0));
        }
    }
}
