use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};
use serde::{Deserialize, Serialize};

/// Runs along a wall that the character flies fast beside, with little gravity.
///
/// The stick has to point along the run. It ends after Time, or with the wall, and the same wall
/// is not run again before the ground. A run that is broken off goes on if it finds the wall within Time.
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
    #[reflect(@Field::BODY_LENGTH)]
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
    /// When the run on that wall began.
    started: Moment,
    /// The speed along it.
    speed: f32,
    dwell: Dwell,
}

/// Walls whose normals have a greater cosine, within 26°, are the same.
const SAME_WALL: f32 = 0.9;

/// A hit whose normal has a greater cosine with the wall's only glances off a bump.
const GLANCING: f32 = 0.3;

/// A body that leaves a wall faster, in metres a second, does not run on it.
const PARTING: f32 = 1.0;

/// It leans on the wall at this speed, in metres a second.
const LEAN_SPEED: f32 = 0.5;

/// A run is not taken up again for less than this, in seconds.
const LEAST_RUN: f32 = 0.1;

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
            .phase(Self::WALL_ON_RIGHT, |view, gait| Pose::run(view, gait).upright().roll(24.0))
            .clip(Self::WALL_ON_LEFT, &[Self::WALL_ON_LEFT, "wall_run_left", "wall_run_l"])
            .clip(Self::WALL_ON_RIGHT, &[Self::WALL_ON_RIGHT, "wall_run_right", "wall_run_r"]);
    }

    fn observe(&self, memory: &mut Memory, ctx: &mut Context) {
        if is_supported(ctx) {
            memory.last_wall = Vec3::ZERO;
        }
    }

    fn remembers(&self, memory: &Memory, now: Moment) -> bool {
        memory.last_wall != Vec3::ZERO || memory.dwell.is_recent(now)
    }

    fn can_start(&self, memory: &Memory, ctx: &Context) -> Result<(), Reason> {
        in_air(ctx)?;
        let least = self.min_speed.max(0.1);
        let may_differ = || ctx.drift() != Vec3::ZERO || ctx.is_near(self.reach, Solid::has_moved);
        require(ctx.horizontal_velocity().length() >= least || may_differ(), "slower than Min Speed")
            .map_err(|reason| {
                ctx.miss(reason, || Miss::too_slow(least - ctx.horizontal_velocity().length()))
            })?;
        let stick = ctx.stick_direction().ok_or("the stick is not along the run")?;
        let wall = ctx.wall_beside(self.reach).ok_or("no wall within Reach")?;
        let velocity = ctx.horizontal(ctx.velocity_relative_to(&wall.hit.solid));
        require(velocity.dot(wall.outward) < PARTING, "not flying along the wall")?;
        self.is_along(stick, velocity.reject_from_normalized(wall.outward))?;
        require(
            wall.outward.dot(memory.last_wall) < SAME_WALL || self.may_resume(memory, ctx),
            "has run this wall already",
        )?;
        stays_in_air(ctx, &wall)?;
        memory.dwell.may_start(ctx)
    }

    fn enter(&self, memory: &mut Memory, (): (), ctx: &mut Context) {
        let Some(wall) = ctx.wall_beside(self.reach) else { return };
        if wall.outward.dot(memory.last_wall) < SAME_WALL {
            memory.started = ctx.now();
        }
        ctx.move_with(&wall.hit.solid);
        memory.last_wall = wall.outward;
        memory.speed = ctx.horizontal_velocity().reject_from_normalized(wall.outward).length();
    }

    fn tick(&self, memory: &mut Memory, ctx: &mut Context) -> Status {
        // Past the end of a wall, the nearest point would lead it round the corner.
        let reach = self.reach + ctx.bump_height();
        let to_wall = -memory.last_wall * (ctx.girth() + reach + Wall::MAX_LEAN * ctx.height() / 2.0);
        let beside = ctx.wide_ray(ctx.at_height(ctx.height() / 2.0), to_wall);
        let wall = beside.and_then(|_| ctx.wall_beside(reach));
        let outward = wall.map_or(memory.last_wall, |wall| wall.outward);
        if let Some(wall) = wall {
            ctx.move_with(&wall.hit.solid);
        }
        // Bumps and curves take none of its speed. A corner, or anything across the way, does.
        let mut along = ctx.horizontal_velocity().reject_from_normalized(outward);
        let is_stopped = ctx.blocked_by().is_some_and(|hit| hit.normal.dot(outward) < GLANCING);
        if outward.dot(memory.last_wall) > SAME_WALL && !is_stopped {
            along = along.normalize_or_zero() * memory.speed.max(along.length());
        }
        let is_steered = ctx.stick_direction().is_some_and(|stick| self.is_along(stick, along).is_ok());
        let goes_on = wall.is_some() && is_steered && ctx.since(memory.started) < self.time;
        if ctx.is_grounded() || memory.dwell.ends(goes_on, ctx) {
            return Status::Done;
        }
        memory.last_wall = outward;
        memory.speed = along.length();

        let mut gravity = ctx.gravity();
        gravity.falling *= self.gravity_scale;
        gravity.terminal_speed = self.max_fall_speed;
        ctx.turn_toward(along, 720.0);
        let is_on_right = ctx.facing().cross(ctx.up()).dot(outward) < 0.0;
        ctx.set_phase(
            if is_on_right { Self::WALL_ON_RIGHT } else { Self::WALL_ON_LEFT },
            ctx.since(memory.started) / self.time.max(0.01),
        );
        let closing = ctx.horizontal_velocity().dot(outward).min(0.0);
        ctx.set_velocity(along + outward * closing + ctx.up() * ctx.upward_speed());
        let inward = wall.map_or(Vec3::ZERO, |wall| press_on(ctx, &wall, LEAN_SPEED));
        ctx.fly_under(gravity, along + inward);
        Status::Running
    }
}

impl WallRun {
    fn is_along(&self, stick: Vec3, along: Vec3) -> Result<(), Reason> {
        require(along.length() >= self.min_speed.max(0.1), "not flying along the wall")?;
        require(degrees_between(stick, along) <= self.max_angle, "the stick is not along the run")
    }

    /// A run that a gap or a slip of the stick has broken off goes on, in the same flight, for what is
    /// left of its time.
    fn may_resume(&self, memory: &Memory, ctx: &Context) -> bool {
        ctx.flight_start() <= memory.started && ctx.since(memory.started) < self.time - LEAST_RUN
    }
}
