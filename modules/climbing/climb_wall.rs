use avian3d::prelude::LayerMask;
use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*};
use serde::{Deserialize, Serialize};

use super::{
    grip::{self, Exits},
    ledge::Search,
    route::Route,
};

/// Climbs marked walls in any direction.
///
/// A wall is marked by a `Climbable` component or by one of Layers. From the ground the climb
/// starts on jump while pushing at the wall; in the air, on pushing at it. Toward the wall is up,
/// away is down, and sideways is sideways. It follows a curved wall and stops where the marking ends.
///
/// At the top it pulls up if there is room. It ends on the ground, when the wall is lost, on
/// crouch, which lets go, and on jump, which leaps off.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct ClimbWall {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The speed along the wall.
    #[reflect(@Field::SPEED.group("Climbing"))]
    pub speed: f32,
    /// The space between the body and the wall.
    #[reflect(@Field::METRES)]
    pub gap: f32,
    /// Forward is up whichever way the player looks. For first person.
    pub follows_look: bool,
    /// The length of the pull-up at the top.
    #[reflect(@Field::SECONDS.min(0.01))]
    pub pull_up_time: f32,
    /// The collision layers that are climbed without a `Climbable` component.
    #[reflect(@Field::PLAIN.group("Finding a wall"))]
    pub layers: LayerMask,
    /// How far from the body's side the wall may be.
    #[reflect(@Field::METRES)]
    pub reach: f32,
    /// How far the wall may lean from upright, either way.
    #[reflect(@Field::DEGREES)]
    pub max_tilt: f32,
    /// The speed away from the wall on letting go.
    #[reflect(@Field::SPEED.group("Leaving"))]
    pub let_go_speed: f32,
    /// The speed away from the wall on leaping off.
    #[reflect(@Field::SPEED)]
    pub leap_speed: f32,
    /// The speed upward on leaping off.
    #[reflect(@Field::SPEED)]
    pub leap_up_speed: f32,
    /// No wall is taken for this long after leaving one.
    #[reflect(@Field::SECONDS)]
    pub regrab_delay: f32,
}

impl Default for ClimbWall {
    fn default() -> Self {
        Self {
            priority: 24,
            enabled: true,
            speed: 2.0,
            gap: 0.05,
            follows_look: false,
            pull_up_time: 0.6,
            layers: LayerMask::NONE,
            reach: 0.4,
            max_tilt: 30.0,
            let_go_speed: 1.0,
            leap_speed: 4.0,
            leap_up_speed: 3.0,
            regrab_delay: 0.3,
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Memory {
    left_at: Moment,
    pull_up: Option<Route>,
}

/// The top is where there is no wall this far over the body's centre, in metres.
const TOP_PROBE: f32 = 0.6;

impl ClimbWall {
    /// Its phase on the wall. `Route::PULL_UP` follows at the top.
    pub const CLIMB: &str = "climb";
    /// The kind of its hold.
    pub const HOLD: &str = "wall";
}

/// A wall that Climb Wall may climb.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct Climbable;

impl Surface for Climbable {}

impl Module for ClimbWall {
    const INFO: ModuleInfo = ModuleInfo::state("ClimbWall", "Climbs marked walls in any direction.")
        .family("Climbing")
        .needs(&["AirMove"])
        .holding()
        .restful();
    const OBSERVES: bool = false;
    type State = Memory;
    type Found = Hold;

    fn declare(declarations: &mut Declarations) {
        Exits::declare(declarations);
        Route::declare(declarations);
        declarations
            .marker(Marker::new::<Climbable>("climbable").named_by_word().color([1.0, 0.68, 0.1, 1.0]));
        declarations.saves::<Memory>().other_names(&["free climb", "vines"]);
        declarations.phase(Self::CLIMB, |_, gait| grip::climb_pose(gait, 28.0));
    }

    fn can_start(&self, memory: &Memory, ctx: &Context) -> Result<Hold, Reason> {
        if ctx.is_grounded() && !ctx.pressed(IntentButton::JUMP) {
            return Err("jump was not pressed");
        }
        let direction = ctx.stick_direction().ok_or("not pushing at a wall")?;
        if ctx.since(memory.left_at) < self.regrab_delay {
            return Err("within Regrab Delay");
        }
        if !ctx.is_near(self.reach, |solid| self.is_marked(solid, ctx)) {
            return Err("no marked wall within Reach");
        }
        let wall = ctx
            .wall(direction, ctx.motor().height / 2.0, self.reach, grip::HEAD_ON)
            .ok_or("no wall ahead within Reach")?;
        if !self.is_marked(&wall.hit.solid, ctx) {
            return Err("the wall is not marked");
        }
        self.hold_on(wall.hit, ctx).ok_or("the wall leans more than Max Tilt")
    }

    fn enter(&self, memory: &mut Memory, hold: Hold, ctx: &mut Context) {
        ctx.consume(IntentButton::JUMP);
        ctx.set_hold(hold);
        memory.pull_up = None;
    }

    fn tick(&self, memory: &mut Memory, ctx: &mut Context) -> Status {
        if let Some(route) = &mut memory.pull_up {
            let hold = ctx.hold().filter(|hold| super::ledge::top_at(ctx, hold).is_some());
            return route.finish(ctx, hold, self.pull_up_time, &mut memory.left_at);
        }
        let exits = Exits::new(self.let_go_speed, self.leap_speed, self.leap_up_speed);
        let found = ctx.hold().and_then(|hold| self.find_again(&hold, ctx));
        let Some((hold, wall)) = found.filter(|(hold, _)| !exits.take(ctx, hold)) else {
            if ctx.hold().is_some() {
                grip::let_go(ctx, 0.0);
            }
            memory.left_at = ctx.now();
            return Status::Done;
        };
        ctx.set_hold(hold);

        let stick = grip::stick(ctx, &hold, self.follows_look) * self.speed * ctx.dt();
        if stick.y < 0.0 && ctx.stand(-stick.y) {
            ctx.set_velocity(Vec3::ZERO);
            return Status::Done;
        }
        let right = ctx.up().cross(hold.normal).normalize_or_zero();
        let upward = hold.normal.cross(right);
        let goes_on = |offset: Vec3| self.wall_at(center(ctx) + offset, &hold, ctx);
        let ahead = upward * if stick.y > 0.0 { TOP_PROBE * ctx.motor().height / 1.8 } else { 0.0 };
        let across = if stick.x != 0.0 && goes_on(right * (stick.x + 0.01_f32.copysign(stick.x))) {
            right * stick.x
        } else {
            Vec3::ZERO
        };
        let mut motion = across;
        if stick.y != 0.0 && goes_on(across + ahead + upward * stick.y) {
            motion += upward * stick.y;
        } else if stick.y > 0.0
            && let Some((ledge, route)) = self.find_top(&hold, ctx)
        {
            ctx.set_hold(ledge);
            memory.pull_up = Some(route);
            return self.tick(memory, ctx);
        }

        let slack = self.gap.max(ctx.motor().skin) - gap_to(&hold, ctx);
        // Only a carrier may take the body along with a wall that moves.
        let follows = slack > 0.0 || !wall.has_moved() || ctx.is_carried() || ctx.state_time() < 0.2;
        let closing =
            if follows { grip::ease(ctx, hold.normal * slack, grip::SETTLE_SPEED) } else { Vec3::ZERO };
        ctx.move_through([ctx.feet() + motion + closing]);
        ctx.turn_toward(-hold.normal, grip::TURN_RATE);
        ctx.set_phase(Self::CLIMB, 0.0);
        Status::Running
    }

    fn on_let_go(&self, memory: &mut Memory, ctx: &mut Context) {
        memory.left_at = ctx.now();
        grip::let_go(ctx, self.let_go_speed);
    }

    fn draw(&self, _: &Memory, ctx: &Context) {
        ctx.ray(center(ctx), ctx.facing() * (ctx.motor().radius + self.reach));
        ctx.label_probe("Reach");
    }
}

/// The centre of the body when it stands.
fn center(ctx: &Context) -> Vec3 {
    ctx.at_height(ctx.motor().height / 2.0)
}

/// From the nearer end of the body to the plane of the wall.
fn gap_to(hold: &Hold, ctx: &Context) -> f32 {
    let lean = (ctx.motor().height / 2.0 - ctx.girth()).max(0.0) * hold.normal.dot(ctx.up()).abs();
    (center(ctx) - hold.point).dot(hold.normal) - lean - ctx.motor().radius
}

impl ClimbWall {
    fn is_marked(&self, solid: &Solid, ctx: &Context) -> bool {
        let is_wall = !solid.is_sensor && solid.kind != SolidKind::Character;
        is_wall && (solid.layers.0 & self.layers.0 != 0 || ctx.surface::<Climbable>(solid).is_some())
    }

    fn hold_on(&self, hit: Hit, ctx: &Context) -> Option<Hold> {
        let tilt = (ctx.slope(hit.normal) - 90.0).abs();
        (tilt <= self.max_tilt.min(80.0) + 0.01)
            .then(|| Hold::new(Self::HOLD, hit.solid.collider, hit.point, hit.normal))
    }

    fn probe_length(&self, ctx: &Context) -> f32 {
        ctx.motor().radius
            + self.reach.max(self.gap)
            + 0.3 * ctx.motor().height * ops::sin(self.max_tilt.to_radians())
    }

    /// The nearest point turns smoothly round a faceted tower, where a ray would jump from facet
    /// to facet. Asking from nearer to the wall keeps it from changing walls in a corner.
    fn find_again(&self, hold: &Hold, ctx: &Context) -> Option<(Hold, Solid)> {
        let from = center(ctx) - hold.normal * ctx.girth() / 2.0;
        let hit = ctx.nearest(from, self.probe_length(ctx), |solid| self.is_marked(solid, ctx))?;
        let found =
            self.hold_on(hit, ctx).filter(|found| gap_to(found, ctx) <= self.reach.max(self.gap) + 0.01)?;
        Some((found, hit.solid))
    }

    fn wall_at(&self, from: Vec3, hold: &Hold, ctx: &Context) -> bool {
        let along = -hold.normal * self.probe_length(ctx);
        // The mark counts where it is flush with a plain wall that runs on behind it.
        let marked = ctx
            .ray_among(from, along, |solid| self.is_marked(solid, ctx))
            .filter(|hit| self.hold_on(*hit, ctx).is_some());
        marked.is_some_and(|marked| {
            ctx.ray(from, along)
                .is_none_or(|first| first.distance > marked.distance - 0.01 || first.distance == 0.0)
        })
    }

    fn find_top(&self, hold: &Hold, ctx: &Context) -> Option<(Hold, Route)> {
        let outward = ctx.horizontal(hold.normal).normalize_or_zero();
        let distance = (center(ctx) - hold.point).dot(outward);
        let (lowest, highest) = (ctx.motor().height / 4.0, ctx.motor().height * 0.95);
        let reach = distance + 0.1 + 1.8 * hold.normal.dot(ctx.up()).max(0.0);
        let ledge =
            Search::new(outward, distance, reach, lowest..=highest, ctx.motor().max_slope).find(ctx).ok()?;
        Some((ledge, Route::onto_ledge(ctx, &ledge, ctx.motor().radius).ok()?))
    }
}
