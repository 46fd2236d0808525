use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::require, platforming::OneWay};
use serde::{Deserialize, Serialize};

use super::{
    grip,
    ledge::{self, Search},
    one_way,
    route::{Leg, Route},
};

/// Turns a jump that falls just short into a hang.
///
/// It catches while the character falls, moving or steering into a wall within 60° of head-on:
/// the low probe meets the wall, the high probe meets nothing, and a flat top lies between them.
/// It never catches another character or a collider marked `NoGrab`, and a dynamic body only if
/// it is marked `Grabbable`.
///
/// From the hang, jump climbs fast and crouch lets go. After Stick Delay, the stick toward the
/// wall climbs slowly and away from it lets go. A climb needs room on top to stand, or to
/// crouch if the character can. The stick toward a ladder that it hangs in front of takes the ladder.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct LedgeGrab {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The height over the feet of the probe that has to meet a wall.
    #[reflect(@Field::BODY_LENGTH.group("Finding a ledge"))]
    pub low_probe: f32,
    /// The height over the feet of the probe that has to meet nothing.
    #[reflect(@Field::BODY_LENGTH)]
    pub high_probe: f32,
    /// The lowest top, over the feet, that is caught.
    #[reflect(@Field::BODY_LENGTH)]
    pub min_ledge_height: f32,
    /// The length of the probes beyond the body's side.
    #[reflect(@Field::BODY_LENGTH)]
    pub reach: f32,
    /// The steepest top that is held.
    #[reflect(@Field::DEGREES)]
    pub max_ledge_slope: f32,
    /// How far the feet are under the top while hanging.
    #[reflect(@Field::BODY_LENGTH.group("Hanging"))]
    pub hang_depth: f32,
    /// The time on the ledge before the stick counts.
    #[reflect(@Field::SECONDS)]
    pub stick_delay: f32,
    /// With ground under the hang nearer to the top than this, it climbs unasked.
    #[reflect(@Field::BODY_LENGTH)]
    pub auto_climb_drop: f32,
    /// The speed away from the wall on letting go.
    #[reflect(@Field::SPEED)]
    pub let_go_speed: f32,
    /// No ledge is caught for this long after letting go.
    #[reflect(@Field::SECONDS)]
    pub regrab_delay: f32,
    /// The length of the climb that jump starts.
    #[reflect(@Field::SECONDS.min(0.01).group("Climbing"))]
    pub fast_climb_time: f32,
    /// The length of the climb that the stick starts.
    #[reflect(@Field::SECONDS.min(0.01))]
    pub slow_climb_time: f32,
    /// From this far into the slow climb, the stick or jump completes it at once.
    #[reflect(@Field::SECONDS)]
    pub slow_climb_cancel: f32,
    /// Where the feet end, in from the edge.
    #[reflect(@Field::BODY_LENGTH)]
    pub climb_inset: f32,
}

impl Default for LedgeGrab {
    fn default() -> Self {
        Self {
            priority: 26,
            enabled: true,
            low_probe: 0.34,
            high_probe: 1.69,
            min_ledge_height: 1.125,
            reach: 0.15,
            max_ledge_slope: 25.0,
            hang_depth: 1.5,
            stick_delay: 0.333,
            auto_climb_drop: 1.125,
            let_go_speed: 2.7,
            regrab_delay: 0.5,
            fast_climb_time: 0.533,
            slow_climb_time: 1.133,
            slow_climb_cancel: 0.933,
            climb_inset: 0.27,
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Memory {
    let_go_at: Moment,
    caught_at: Moment,
    /// How fast the body may close on its hang: no slower than it came.
    ease_speed: f32,
    climb: Option<Climb>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Climb {
    route: Route,
    started: Moment,
    is_slow: bool,
}

impl LedgeGrab {
    /// The phase in which it hangs. `Route::PULL_UP` follows.
    pub const HANG: &str = "hang";
    /// The phase on top, after a slow climb.
    pub const RECOVER: &str = "recover";
    /// The kind of a hold that another module has just caught for it.
    pub(super) const CAUGHT: &str = "lip";
}

impl Module for LedgeGrab {
    const INFO: ModuleInfo =
        ModuleInfo::state("LedgeGrab", "Turns a jump that falls just short into a hang.")
            .family("Climbing")
            .needs(&["AirMove"])
            .holding()
            .only_in_air()
            .on_foot_only_by(&[])
            .restful();
    const OBSERVES: bool = false;
    type State = Memory;
    type Found = Hold;

    fn declare(declarations: &mut Declarations) {
        ledge::declare(declarations);
        Route::declare(declarations);
        declarations.button(IntentButton::JUMP).button(IntentButton::CROUCH);
        declarations.saves::<Memory>().other_names(&["ledge hang", "edge grab"]);
        declarations.phase(Self::HANG, ledge::hang_pose).phase(Self::RECOVER, Pose::get_up);
        declarations.clip(Self::HANG, &["hang", "hang_idle", "ledge_hang", "ledge_idle", "braced_hang"]);
    }

    fn remembers(&self, memory: &Memory, now: Moment) -> bool {
        memory.let_go_at.is_recent(self.regrab_delay, now)
            || memory.caught_at.is_recent(self.stick_delay, now)
    }

    fn can_start(&self, memory: &Memory, ctx: &Context) -> Result<Hold, Reason> {
        if ctx.is_grounded() {
            return Err("on the ground");
        }
        if let Some(handed) = ctx.hold().filter(|hold| [ledge::KIND, Self::CAUGHT].contains(&hold.kind)) {
            return Ok(Hold::new(ledge::KIND, handed.collider, handed.point, handed.normal));
        }
        let has_let_go = !ctx.has_passed(self.regrab_delay, memory.let_go_at);
        self.catch(ctx, has_let_go, NO_WALL, Some(self.low_probe), |direction, fallen| {
            let wall = ctx.wall(direction, self.low_probe - fallen, self.reach, grip::HEAD_ON);
            ctx.label_probe("Low Probe");
            if wall.is_none() {
                ctx.miss(NO_WALL, || ctx.beyond_reach(direction, self.low_probe - fallen, self.reach));
            }
            wall
        })
    }

    fn enter(&self, memory: &mut Memory, hold: Hold, ctx: &mut Context) {
        // A hold that comes back from a state which has hung on it is no new catch.
        if ctx.hold().is_none_or(|hold| hold.kind == Self::CAUGHT)
            || ctx.since(ctx.flight_start()) > 1.5 * ctx.dt()
        {
            memory.caught_at = ctx.now();
            ctx.consume(IntentButton::JUMP);
        }
        memory.ease_speed = ctx.velocity().length().max(grip::SETTLE_SPEED);
        memory.climb = None;
        ctx.set_hold(hold);
    }

    fn tick(&self, memory: &mut Memory, ctx: &mut Context) -> Status {
        let Some(hold) = ledge::regrip(ctx) else {
            return self.let_go(memory, 0.0, ctx);
        };
        if memory.climb.is_none() {
            let stick = ctx.stick_direction().filter(|_| ctx.has_passed(self.stick_delay, memory.caught_at));
            let pushes_in = stick.map(|stick| stick.dot(hold.normal) <= 1e-3);
            if ledge::is_torn_off(
                ctx,
                &hold,
                self.hang_depth.max(self.high_probe),
                self.reach + self.climb_inset,
            ) {
                return self.let_go(memory, 0.0, ctx);
            }
            let is_fast = ctx.take_press(IntentButton::JUMP) || self.is_near_ground(&hold, ctx);
            if ctx.take_press(IntentButton::CROUCH) || (pushes_in == Some(false) && !is_fast) {
                return self.let_go(memory, self.let_go_speed, ctx);
            }
            if is_fast || pushes_in == Some(true) {
                let route = Route::onto_ledge(ctx, &hold, self.climb_inset).ok();
                memory.climb = route.map(|route| Climb { route, started: ctx.now(), is_slow: !is_fast });
            }
        }
        match &mut memory.climb {
            Some(climb) => {
                // Near the ground it tries again at once, so a press during a try that fails must count.
                let wants_off = ctx.pressed_within(ctx.since(climb.started), IntentButton::CROUCH);
                match self.climb(climb, &hold, ctx) {
                    Leg::Arrived => return Status::Done,
                    Leg::Abandoned if wants_off => {
                        ctx.consume(IntentButton::CROUCH);
                        return self.let_go(memory, self.let_go_speed, ctx);
                    }
                    Leg::Blocked | Leg::Abandoned if !wants_off => memory.climb = None,
                    _ => {}
                }
            }
            None => {
                let outward = ctx.horizontal(hold.normal).normalize_or_zero();
                grip::settle(ctx, outward, self.hang_spot(&hold, ctx), memory.ease_speed, Vec3::ZERO);
                ctx.offer_hold();
                ctx.turn_toward(-hold.normal, grip::TURN_RATE);
                ctx.set_phase(Self::HANG, 0.0);
            }
        }
        Status::Running
    }

    fn on_let_go(&self, memory: &mut Memory, ctx: &mut Context) {
        if !ctx.is_grounded() {
            self.let_go(memory, self.let_go_speed, ctx);
        }
    }

    fn draw(&self, memory: &Memory, ctx: &Context) {
        let Some(hold) = ctx.hold() else {
            let probe = ctx.facing() * (ctx.motor().radius + self.reach);
            for (height, label) in [(self.low_probe, "Low Probe"), (self.high_probe, "High Probe")] {
                ctx.ray(ctx.at_height(height), probe);
                ctx.label_probe(label);
            }
            let lowest = ctx.at_height(self.min_ledge_height);
            return ctx.draw(lowest, lowest + probe, "Min Ledge Height");
        };
        let hang = self.hang_spot(&hold, ctx);
        ctx.draw(hang + ctx.up() * self.hang_depth, hang, "Hang Depth");
        let route = memory
            .climb
            .as_ref()
            .map(|climb| climb.route)
            .or_else(|| Route::onto_ledge(ctx, &hold, self.climb_inset).ok());
        route.inspect(|route| route.draw(ctx, &hold, "Climb Inset"));
    }

    fn warning(&self) -> Option<&'static str> {
        if self.low_probe >= self.high_probe {
            Some("Low Probe is not under High Probe, so no ledge is ever caught")
        } else if self.min_ledge_height >= self.high_probe {
            Some("Min Ledge Height is not under High Probe, so no ledge is ever caught")
        } else {
            (self.slow_climb_cancel > self.slow_climb_time)
                .then_some("Slow Climb Cancel is past Slow Climb Time, so it has no effect")
        }
    }
}

/// The sine of about 1°.
const PLUMB: f32 = 0.02;

const NO_WALL: Reason = "low probe meets no wall";

fn is_scenery(solid: &Solid) -> bool {
    !solid.is_sensor && solid.kind != SolidKind::Character
}

impl LedgeGrab {
    /// The ledge that a falling body catches. `wall_at` finds a wall in a direction once it has fallen
    /// some way further. A one-way platform needs a side at `wall_height`, if that is given.
    pub(super) fn catch(
        &self,
        ctx: &Context,
        has_let_go: bool,
        no_wall: Reason,
        wall_height: Option<f32>,
        wall_at: impl Fn(Vec3, f32) -> Option<Wall>,
    ) -> Result<Hold, Reason> {
        let velocity = self.velocity_by_wall(ctx);
        require(velocity.dot(ctx.up()) <= 0.0, "still rising")?;
        require(ctx.flight().allows(Flight::HANG), "this flight allows no hang")?;
        require(!has_let_go, "within Regrab Delay")?;

        // A fast fall covers more in a tick than the window in which a ledge is caught, so it tries
        // the whole span of the tick.
        let half_window = ((self.high_probe - self.min_ledge_height.max(self.low_probe)) / 2.0).max(0.01);
        let mut span = -velocity.dot(ctx.up()) * ctx.dt();
        if span > half_window {
            span = ctx
                .sweep(-ctx.up() * span)
                .filter(|hit| ctx.is_floor(hit.normal))
                .map_or(span, |floor| floor.distance);
        }
        let tries = (span / half_window).ceil().clamp(1.0, 16.0);
        let moving = Some(ctx.horizontal(velocity)).filter(|velocity| velocity.length() > 0.1);
        let mut reason = "not moving or steering into a wall";
        for direction in [ctx.stick_direction(), moving].into_iter().flatten() {
            reason = no_wall;
            for fallen in (0..tries as u32).map(|index| span * index as f32 / tries) {
                let Some(wall) = wall_at(direction.normalize(), fallen) else { continue };
                let heights = self.min_ledge_height - fallen..=self.high_probe - fallen;
                let depth = self.reach - ctx.motor().skin;
                match Search::past(ctx, &wall, depth, heights, self.max_ledge_slope).find(ctx) {
                    // A wall that leans back has left the high probe's way, though it goes on.
                    Ok(hold)
                        if wall.hit.normal.dot(ctx.up()) > PLUMB && ledge::is_joint(ctx, &hold, depth) =>
                    {
                        reason = ledge::ONLY_A_JOINT
                    }
                    Ok(hold) => return Ok(hold),
                    Err(why) => reason = why,
                }
            }
            if let Some(hold) = self.one_way_edge(ctx, direction.normalize(), span, wall_height) {
                return Ok(hold);
            }
            if reason != no_wall {
                break;
            }
        }
        Err(reason)
    }

    fn one_way_edge(
        &self,
        ctx: &Context,
        direction: Vec3,
        span: f32,
        wall_height: Option<f32>,
    ) -> Option<Hold> {
        let has_dropped =
            || ctx.flight().name == grip::DROP && !ctx.has_passed(self.regrab_delay, ctx.flight_start());
        let heights = self.min_ledge_height - span..=self.high_probe;
        let edge = || one_way::edge(ctx, direction, self.reach, heights, self.max_ledge_slope, wall_height);
        (ctx.level_has::<OneWay>() && !has_dropped()).then(edge)?
    }

    /// The body's velocity as the solid beside its hands sees it.
    fn velocity_by_wall(&self, ctx: &Context) -> Vec3 {
        let is_plain = ctx.drift() == Vec3::ZERO
            && !ctx.is_near(self.reach, |solid| solid.has_moved() && is_scenery(solid));
        let reach = ctx.girth() + self.reach + self.high_probe / 2.0;
        let wall = (!is_plain).then(|| ctx.nearest(ctx.at_height(self.min_ledge_height), reach, is_scenery));
        wall.flatten().map_or(ctx.velocity(), |wall| ctx.velocity_relative_to(&wall.solid))
    }

    fn hang_spot(&self, hold: &Hold, ctx: &Context) -> Vec3 {
        ledge::hang_spot(ctx, hold, self.hang_depth)
    }

    fn is_near_ground(&self, hold: &Hold, ctx: &Context) -> bool {
        let from = self.hang_spot(hold, ctx) + ctx.up() * self.hang_depth;
        ctx.ray(from, -ctx.up() * self.auto_climb_drop)
            .is_some_and(|ground| ground.distance > 0.0 && ctx.is_floor(ground.normal))
    }

    /// The slow climb has the body on top by Slow Climb Cancel. The rest is recovery.
    fn climb(&self, climb: &mut Climb, hold: &Hold, ctx: &mut Context) -> Leg {
        let duration = if climb.is_slow {
            self.slow_climb_cancel.min(self.slow_climb_time)
        } else {
            self.fast_climb_time
        };
        let leg = climb.route.pull_up(ctx, hold, duration);
        let is_cancelled = ctx.take_press(IntentButton::JUMP) || ctx.stick_direction().is_some();
        let time = ctx.since(climb.started);
        if leg == Leg::Arrived
            && climb.is_slow
            && time < self.slow_climb_time
            && !is_cancelled
            && ctx.is_grounded()
        {
            ctx.walk(Vec3::ZERO);
            ctx.set_phase(Self::RECOVER, (time - duration) / (self.slow_climb_time - duration).max(1e-3));
            return Leg::Moved;
        }
        leg
    }

    fn let_go(&self, memory: &mut Memory, speed: f32, ctx: &mut Context) -> Status {
        memory.let_go_at = ctx.now();
        grip::let_go(ctx, speed);
        Status::Done
    }
}
