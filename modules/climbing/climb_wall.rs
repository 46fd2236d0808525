use avian3d::prelude::LayerMask;
use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*};
use serde::{Deserialize, Serialize};

use super::{
    face::{self, Climbable, Face, STRETCHES, center, gap_to},
    grip::{self, Exits},
    ledge::{self, Search},
    ledge_grab::LedgeGrab,
    route::Route,
};

/// Climbs marked walls in any direction.
///
/// A wall is marked by a `Climbable` component or by one of Layers. From the ground the climb
/// starts on jump while pushing at the wall; in the air, on pushing at it. Toward the wall is up,
/// away is down, and sideways is sideways, round curves and corners too for as long as the stick stays as it is.
/// It climbs over trim, and stops where the marking ends.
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
    #[reflect(@Field::BODY_LENGTH)]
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
    #[reflect(@Field::BODY_LENGTH)]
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
    traverse: Option<Traverse>,
}

/// How a sideways climb began. Round a corner, the same stick points at the wall or away from it.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Traverse {
    stick: Vec3,
    ahead: Vec3,
}

/// It is looked for up to these parts of the standing height: under a low roof, and then over a cornice.
const TOP_REACHES: [f32; 2] = [0.95, 1.15];

/// A top is at least this deep, in metres.
const TOP_DEPTH: f32 = 0.1;

impl ClimbWall {
    /// Its phase on the wall. `Route::PULL_UP` follows at the top.
    pub const CLIMB: &str = "climb";
    /// The kind of its hold.
    pub const HOLD: &str = face::HOLD;
}

impl Module for ClimbWall {
    const INFO: ModuleInfo = ModuleInfo::state("ClimbWall", "Climbs marked walls in any direction.")
        .family("Climbing")
        .needs(&["AirMove"])
        .takes_over()
        .on_foot_only_by(&[Prompt::Button])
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
        declarations.stride_clip(Self::CLIMB, &["climb", "climb_wall", "climb_up_wall"]);
    }

    fn remembers(&self, memory: &Memory, now: Moment) -> bool {
        memory.left_at.is_recent(self.regrab_delay, now)
    }

    fn can_start(&self, memory: &Memory, ctx: &Context) -> Result<Hold, Reason> {
        if ctx.is_grounded() && !ctx.pressed(IntentButton::JUMP) {
            return Err("jump was not pressed");
        }
        let direction = ctx.stick_direction().ok_or("not pushing at a wall")?;
        if !ctx.has_passed(self.regrab_delay, memory.left_at) {
            return Err("within Regrab Delay");
        }
        let may_be_marked = self.layers != LayerMask::NONE || ctx.level_has::<Climbable>();
        if !may_be_marked || !ctx.is_near(self.reach, |solid| self.face().is_marked(solid, ctx)) {
            return Err("no marked wall within Reach");
        }
        if let Some(from) = ctx.offered_hold() {
            return self.take_over(&from, ctx).ok_or("no wall ahead within Reach");
        }
        grip::is_not_thrown(ctx, self.speed)?;
        let wall =
            ctx.wall(direction, ctx.motor().height / 2.0, self.reach, grip::HEAD_ON).ok_or_else(|| {
                ctx.miss("no wall ahead within Reach", || {
                    ctx.beyond_reach(direction, ctx.motor().height / 2.0, self.reach)
                })
            })?;
        let behind_trim = || {
            self.face()
                .marked_at(center(ctx), wall.hit.normal, ctx)
                .filter(|_| self.face().goes_on(center(ctx), wall.hit.normal, ctx))
        };
        let hit = self.face().is_marked(&wall.hit.solid, ctx).then_some(wall.hit).or_else(behind_trim);
        self.face()
            .hold_on(hit.ok_or("the wall is not marked")?, ctx)
            .ok_or("the wall leans more than Max Tilt")
    }

    fn enter(&self, memory: &mut Memory, hold: Hold, ctx: &mut Context) {
        ctx.consume(IntentButton::JUMP);
        ctx.set_hold(hold);
        memory.pull_up = None;
        memory.traverse = None;
    }

    fn tick(&self, memory: &mut Memory, ctx: &mut Context) -> Status {
        if let Some(route) = &mut memory.pull_up {
            let hold = ledge::regrip(ctx);
            return route.finish(ctx, hold, self.pull_up_time, &mut memory.left_at);
        }
        let exits = Exits::new(self.let_go_speed, self.leap_speed, self.leap_up_speed);
        let found = ctx.hold().and_then(|hold| self.face().find_again(&hold, ctx));
        let Some((hold, wall)) = found.filter(|(hold, _)| !exits.take(ctx, hold)) else {
            if ctx.hold().is_some() {
                grip::let_go(ctx, 0.0);
            }
            memory.left_at = ctx.now();
            return Status::Done;
        };
        ctx.set_hold(hold);

        let stick = self.steering(&mut memory.traverse, &hold, ctx) * self.speed * ctx.dt();
        if stick.y < 0.0 && grip::step_off(ctx, hold.normal, -stick.y) {
            return Status::Done;
        }
        let (across, upward) = self.face().stride(&hold, stick, ctx);
        if stick.y > 0.0
            && upward == Vec3::ZERO
            && let Some((ledge, route)) = self.find_top(&hold, ctx)
        {
            ctx.set_hold(ledge);
            memory.pull_up = Some(route);
            return self.tick(memory, ctx);
        }
        if stick != Vec2::ZERO && !is_getting_on(stick, across, upward) {
            ctx.offer_hold();
        }

        let slack = self.gap.max(ctx.motor().skin) - gap_to(&hold, ctx);
        // Only a carrier may take the body along with a wall that moves.
        let follows = slack > 0.0 || !wall.has_moved() || ctx.is_carried() || ctx.state_time() < 0.2;
        let closing = if follows {
            -grip::ease(ctx, hold.normal * slack, grip::SETTLE_SPEED).dot(hold.normal)
        } else {
            0.0
        };
        grip::crawl(ctx, hold.normal, across + upward, closing);
        if let Some(round) = self.face().inner_corner(&hold, stick, ctx) {
            ctx.set_hold(round);
        }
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

/// Whether a stride goes the way that the stick mostly points.
fn is_getting_on(stick: Vec2, across: Vec3, upward: Vec3) -> bool {
    (if stick.x.abs() > stick.y.abs() { across } else { upward }).length() > 1e-4
}

impl ClimbWall {
    fn face(&self) -> Face {
        Face { layers: self.layers, gap: self.gap, reach: self.reach, max_tilt: self.max_tilt }
    }

    /// The stick as x to the right and y up.
    fn steering(&self, traverse: &mut Option<Traverse>, hold: &Hold, ctx: &Context) -> Vec2 {
        let ahead = grip::ahead(ctx, hold, self.follows_look);
        let here = grip::stick_toward(ctx, ahead);
        let Some(began) = traverse.filter(|began| grip::is_same_stick(ctx, began.stick)) else {
            let sideways = ctx.stick_direction().filter(|_| here.x.abs() > 2.0 * here.y.abs());
            *traverse = sideways.map(|stick| Traverse { stick, ahead });
            return here;
        };
        let before = grip::stick_toward(ctx, began.ahead);
        if here.x * before.x.signum() >= before.x.abs() { here } else { before }
    }

    /// From a ladder or a shimmy that can go no further, onto marked wall that goes on the way of the stick.
    fn take_over(&self, from: &Hold, ctx: &Context) -> Option<Hold> {
        let stick = grip::stick(ctx, from, self.follows_look);
        let right = ctx.up().cross(from.normal).normalize_or_zero();
        let way = if stick.x.abs() > stick.y.abs() {
            right * stick.x.signum()
        } else {
            ctx.up() * stick.y.signum()
        };
        let hit = STRETCHES.into_iter().find_map(|girths| {
            self.face().marked_at(center(ctx) + way * girths * ctx.girth(), from.normal, ctx)
        })?;
        let hold = self.face().hold_on(hit, ctx).filter(|_| ctx.last_phase() != LedgeGrab::HANG)?;
        let (across, upward) = self.face().stride(&hold, stick.normalize_or_zero() * ctx.girth(), ctx);
        (is_getting_on(stick, across, upward) && (across + upward).length() > ctx.girth() / 2.0)
            .then_some(hold)
    }

    fn find_top(&self, hold: &Hold, ctx: &Context) -> Option<(Hold, Route)> {
        let outward = ctx.horizontal(hold.normal).normalize_or_zero();
        let distance = (center(ctx) - hold.point).dot(outward);
        let with_route = |ledge| Ok((ledge, Route::onto_ledge(ctx, &ledge, ctx.motor().radius)?));
        TOP_REACHES.into_iter().find_map(|reach| {
            let heights = ctx.motor().height / 4.0..=ctx.motor().height * reach;
            let search = Search::new(outward, distance, TOP_DEPTH, heights, ctx.motor().max_slope);
            search.leaning(ctx, hold.point, hold.normal).find_and(ctx, with_route).ok()
        })
    }
}
