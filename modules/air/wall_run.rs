use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};
use serde::{Deserialize, Serialize};

/// Runs along a wall that the character flies fast beside, with little gravity.
///
/// The stick has to point along the run. It ends after Time, or with the wall, and the same wall
/// is not run again before the ground.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct WallRun {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The slowest speed along the wall.
    #[reflect(@Field::SPEED)]
    pub min_speed: f32,
    /// The longest run.
    #[reflect(@Field::SECONDS)]
    pub time: f32,
    /// Multiplies gravity on the way down.
    #[reflect(@Field::PLAIN)]
    pub gravity_scale: f32,
    /// The fastest that it sinks.
    #[reflect(@Field::SPEED)]
    pub max_fall_speed: f32,
    /// How far from the body's side the wall may be.
    #[reflect(@Field::METRES)]
    pub reach: f32,
    /// How far off the run the stick may point.
    #[reflect(@Field::DEGREES)]
    pub max_angle: f32,
}

impl Default for WallRun {
    fn default() -> Self {
        Self {
            priority: 4,
            enabled: true,
            min_speed: 4.0,
            time: 1.5,
            gravity_scale: 0.15,
            max_fall_speed: 3.0,
            reach: 0.2,
            max_angle: 45.0,
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Memory {
    /// The way out of the wall that was last run, until the ground.
    last_wall: Vec3,
    dwell: Dwell,
}

impl WallRun {
    /// Its phase with the wall on its left.
    pub const WALL_ON_LEFT: &str = "wall_on_left";
    /// Its phase with the wall on its right.
    pub const WALL_ON_RIGHT: &str = "wall_on_right";
}

impl Module for WallRun {
    const INFO: ModuleInfo = ModuleInfo::state("WallRun", "Runs along a wall that it flies fast beside.")
        .family("Air")
        .needs(&["AirMove"])
        .only_in_air()
        .restful();
    type State = Memory;
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.saves::<Memory>().other_names(&["parkour"]);
        declarations
            .phase(Self::WALL_ON_LEFT, |view, gait| Pose::run(view, gait).upright().roll(-24.0))
            .phase(Self::WALL_ON_RIGHT, |view, gait| Pose::run(view, gait).upright().roll(24.0));
    }

    fn observe(&self, memory: &mut Memory, ctx: &mut Context) {
        if ctx.is_grounded() || ctx.hold().is_some() {
            memory.last_wall = Vec3::ZERO;
        }
    }

    fn can_start(&self, memory: &Memory, ctx: &Context) -> Result<(), Reason> {
        require(self.wall(ctx)?.dot(memory.last_wall) < 0.9, "has run this wall already")?;
        memory.dwell.may_start(ctx)
    }

    fn tick(&self, memory: &mut Memory, ctx: &mut Context) -> Status {
        let wall = self.wall(ctx).ok();
        if ctx.is_grounded() || memory.dwell.ends(wall.is_some() && ctx.state_time() < self.time, ctx) {
            return Status::Done;
        }
        memory.last_wall = wall.unwrap_or(memory.last_wall);
        let along = ctx.horizontal_velocity().reject_from_normalized(memory.last_wall);
        let mut gravity = ctx.gravity();
        gravity.falling *= self.gravity_scale;
        gravity.terminal_speed = self.max_fall_speed;
        ctx.turn_toward(along, 720.0);
        let is_on_right = ctx.facing().cross(ctx.up()).dot(memory.last_wall) < 0.0;
        ctx.set_phase(
            if is_on_right { Self::WALL_ON_RIGHT } else { Self::WALL_ON_LEFT },
            ctx.state_time() / self.time.max(0.01),
        );
        ctx.fly_under(gravity, along - memory.last_wall * 0.5);
        Status::Running
    }
}

impl WallRun {
    fn wall(&self, ctx: &Context) -> Result<Vec3, Reason> {
        in_air(ctx)?;
        let (velocity, least) = (ctx.horizontal_velocity(), self.min_speed.max(0.1));
        require(velocity.length() >= least, "slower than Min Speed")?;
        let stick = ctx.stick_direction().ok_or("the stick is not along the run")?;
        let outward = wall_beside(ctx, self.reach).ok_or("no wall within Reach")?;
        let along = velocity.reject_from_normalized(outward);
        require(along.length() >= least && velocity.dot(outward) < 1.0, "not flying along the wall")?;
        require(degrees_between(stick, along) <= self.max_angle, "the stick is not along the run")?;
        Ok(outward)
    }
}
