use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};
use serde::{Deserialize, Serialize};

use super::{
    grip::{self, Exits},
    ledge,
    rails::{self, LadderSurface, Rails, is_ladder},
    route::{Leg, Route},
};

/// Climbs up and down ladders.
///
/// A ladder is a solid or a sensor with a `LadderSurface`, upright or leaning. Walking or falling
/// into its front mounts it, and so does stepping onto it from the top; never from behind or
/// through a wall. The body is centred on it. Toward it is up, away is down, and sprint slides down.
/// A character that sprints at a ladder climbs it.
///
/// Sections or single rungs within 0.35 m of each other are one ladder. Its head may stand 1.2 m over the floor that it leads to.
/// It steps off at the foot and pulls up at the head, crouched if only
/// that fits. Crouch lets go, and jump leaps off.
///
/// `StartModule` mounts a ladder that is up to 0.6 m from the body's side, whichever way it faces.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct Ladder {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The speed up and down.
    #[reflect(@Field::SPEED.group("Climbing"))]
    pub speed: f32,
    /// The speed down while sprint is held.
    #[reflect(@Field::SPEED)]
    pub slide_speed: f32,
    /// Forward is up whichever way the player looks. For first person.
    pub follows_look: bool,
    /// How far from the body's side the ladder may be.
    #[reflect(@Field::BODY_LENGTH)]
    pub reach: f32,
    /// The length of the pull-up at the head, and of stepping on from there.
    #[reflect(@Field::SECONDS.min(0.01))]
    pub pull_up_time: f32,
    /// The speed away from the ladder on letting go.
    #[reflect(@Field::SPEED.group("Leaving"))]
    pub let_go_speed: f32,
    /// The speed away from the ladder on leaping off.
    #[reflect(@Field::SPEED)]
    pub leap_speed: f32,
    /// The speed upward on leaping off.
    #[reflect(@Field::SPEED)]
    pub leap_up_speed: f32,
    /// No ladder is mounted for this long after leaving one.
    #[reflect(@Field::SECONDS)]
    pub regrab_delay: f32,
}

impl Default for Ladder {
    fn default() -> Self {
        Self {
            priority: 30,
            enabled: true,
            speed: 2.5,
            slide_speed: 7.0,
            follows_look: false,
            reach: 0.2,
            pull_up_time: 0.5,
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
    phase: Phase,
    /// Sprint has been held since before the ladder.
    came_sprinting: bool,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub enum Phase {
    #[default]
    Climb,
    StepOn(Route),
    PullUp(Route),
}

/// The heights of a ladder's head, over the floor, from which it is stepped onto, in metres.
const HEAD_OVER_FLOOR: std::ops::RangeInclusive<f32> = -0.5..=1.2;

/// On a wall too thin for a stride, it stands this far behind the ladder, in metres.
const THIN_WALL: f32 = 0.06;

/// A hold changes hands this far before the end of a ladder, in metres.
const TAKE_OVER: f32 = 0.05;

/// How far from the body's side a ladder may be when the game asks for it, in metres.
const PROMPT_REACH: f32 = 0.6;

impl Ladder {
    /// Its phase on the rungs. `Route::PULL_UP` follows at the head.
    pub const CLIMB: &str = "climb";
    /// The phase in which it slides down.
    pub const SLIDE: &str = "slide";
    /// The phase in which it steps on from the top.
    pub const STEP_ON: &str = "step_on";
    /// The kind of its hold.
    pub const HOLD: &str = rails::HOLD;
}

impl Module for Ladder {
    const INFO: ModuleInfo = ModuleInfo::state("Ladder", "Climbs up and down ladders.")
        .family("Climbing")
        .needs(&["AirMove"])
        .takes_over()
        .restful();
    const OBSERVES: bool = false;
    type State = Memory;
    type Found = (Hold, Phase);

    fn declare(declarations: &mut Declarations) {
        Exits::declare(declarations);
        Route::declare(declarations);
        let marker = Marker::new::<LadderSurface>("ladder")
            .piece(r#"(shape: {"Box": [0.8, 4, 0.1]}, tags: ["ladder"])"#)
            .named_by_word();
        declarations.marker(marker.color([0.55, 0.3, 0.12, 1.0]).look(MarkerLook::Rungs));
        declarations.button(IntentButton::SPRINT).saves::<Memory>();
        declarations
            .phase(Self::CLIMB, |_, gait| grip::climb_pose(gait, 0.0))
            .phase(Self::SLIDE, |_, _| {
                Pose::even(Limb::new(120.0, 20.0, 30.0), Limb::new(25.0, 16.0, 30.0))
                    .ahead(0.08)
                    .grip(Grip::Face)
            })
            .phase(Self::STEP_ON, |view, _| Route::pull_up_pose(1.0 - view.progress))
            .stride_clip(Self::CLIMB, &["ladder", "ladder_up", "ladder_climb", "ladder_climb_up", "climb"])
            .clip(Self::SLIDE, &["ladder_slide"]);
    }

    fn remembers(&self, memory: &Memory, now: Moment) -> bool {
        memory.left_at.is_recent(self.regrab_delay, now)
    }

    fn can_start(&self, memory: &Memory, ctx: &Context) -> Result<Self::Found, Reason> {
        // A fast body crosses Reach within a tick, and has been stopped by the ladder already.
        let stopped = ctx.blocked_by().map(|hit| ctx.horizontal(hit.velocity));
        let mut velocities = [Some(ctx.horizontal_velocity()), stopped].into_iter().flatten();
        let falling = velocities.find(|velocity| !ctx.is_grounded() && velocity.length() > 0.5);
        let direction = ctx.stick_direction().or(falling).ok_or("not moving")?.normalize();
        if !ctx.has_passed(self.regrab_delay, memory.left_at) {
            return Err("within Regrab Delay");
        }
        let is_ladder = |solid: &Solid| is_ladder(solid, ctx);
        if !ctx.level_has::<rails::LadderSurface>() || !ctx.is_near(self.mount_reach(ctx), is_ladder) {
            return Err("no ladder within Reach");
        }
        has_settled(ctx)?;
        grip::is_not_thrown(ctx, self.speed)?;
        let height = ctx.motor().height;
        let nearest = [0.0, rails::HANDS * height].into_iter().filter_map(|over| {
            ctx.nearest(ctx.at_height(over), ctx.girth() + self.mount_reach(ctx) + 0.5, is_ladder)
        });
        let ladder =
            nearest.min_by(|a, b| a.distance.total_cmp(&b.distance)).ok_or("no ladder within Reach")?;
        let rails = Rails::of(&ladder.solid, ctx).ok_or("the ladder lies too flat")?.at_hands(0.0, ctx);
        let place = rails.locate(ctx.at_height(ctx.girth()));
        if place.x.abs() > rails.width / 2.0 + ctx.motor().radius / 2.0 {
            return Err("beside the ladder");
        }
        // A game's prompt mounts it whichever way the character faces.
        let toward = match ctx.is_requested() {
            true => place.z.signum(),
            false => -direction.dot(ctx.horizontal(rails.front).normalize_or_zero()),
        };
        let head = rails.hold_at(rails.length, ctx);
        if ctx.is_grounded() && toward < -0.5 && HEAD_OVER_FLOOR.contains(&ctx.height_of(head.point)) {
            let behind = ctx.horizontal(head.point - ctx.feet()).dot(rails.front);
            if !(-ctx.girth()..=rails.depth + ctx.girth() + self.mount_reach(ctx)).contains(&behind) {
                return Err("no ladder within Reach");
            }
            // A stick that was reversed during the pull-up would have it flicker on top.
            if ctx.is_running("GroundMove") && ctx.just_started() && !ctx.is_requested() {
                return Err("has only just got onto its feet");
            }
            return Ok((
                head,
                Phase::StepOn(Route::down_to(ctx, &head, rails.feet_at(rails.highest(ctx), ctx))?),
            ));
        }
        let toward = match ctx.offered_hold() {
            Some(from) => self.steered_from(&from, &rails, ctx),
            None => toward,
        };
        self.mount(&rails, place, toward, ctx).map(|hold| (hold, Phase::Climb))
    }

    fn enter(&self, memory: &mut Memory, (hold, phase): Self::Found, ctx: &mut Context) {
        ctx.consume(IntentButton::JUMP);
        ctx.set_hold(hold);
        memory.phase = phase;
        memory.came_sprinting = ctx.held(IntentButton::SPRINT);
    }

    fn tick(&self, memory: &mut Memory, ctx: &mut Context) -> Status {
        let Some((hold, rails)) = ctx.hold().and_then(|hold| Some((hold, self.rails_under(&hold, ctx)?)))
        else {
            return Self::drop_off(memory, ctx);
        };
        match &mut memory.phase {
            Phase::PullUp(route) => {
                return route.finish(ctx, Some(hold), self.pull_up_time, &mut memory.left_at);
            }
            Phase::StepOn(route) => match route.follow(ctx, &hold, self.pull_up_time) {
                Leg::Arrived => memory.phase = Phase::Climb,
                Leg::Abandoned => return Self::drop_off(memory, ctx),
                Leg::Moved | Leg::Blocked => {
                    ctx.turn_toward(-hold.normal, grip::TURN_RATE);
                    ctx.set_phase(Self::STEP_ON, route.progress());
                    return Status::Running;
                }
            },
            Phase::Climb => {}
        }
        self.climb(memory, &hold, &rails, ctx)
    }

    fn on_let_go(&self, memory: &mut Memory, ctx: &mut Context) {
        memory.left_at = ctx.now();
        grip::let_go(ctx, self.let_go_speed);
    }

    fn draw(&self, _: &Memory, ctx: &Context) {
        let from = ctx.at_height(ctx.height() / 2.0);
        ctx.draw(from, from + ctx.facing() * (ctx.motor().radius + self.reach), "Reach");
    }
}

impl Ladder {
    fn mount_reach(&self, ctx: &Context) -> f32 {
        if ctx.is_requested() { self.reach.max(PROMPT_REACH) } else { self.reach }
    }

    /// How far the stick leads from another hold onto the ladder, which must go on that way.
    fn steered_from(&self, from: &Hold, rails: &Rails, ctx: &Context) -> f32 {
        let (climb, reached) =
            (grip::stick(ctx, from, self.follows_look).normalize_or_zero(), rails.reached(ctx));
        let goes_on = match climb.y > 0.0 {
            true => reached < rails.highest(ctx) - TAKE_OVER || Self::way_over(rails, ctx).is_some(),
            // The stick away from a ledge lets go of it.
            false => from.kind != ledge::KIND && reached > -0.5 * ctx.motor().height,
        };
        if goes_on && climb.y.abs() > climb.x.abs() { climb.y.abs() } else { 0.0 }
    }

    /// The head, and the pull-up over it.
    fn way_over(rails: &Rails, ctx: &Context) -> Option<(Hold, Route)> {
        let head = rails.hold_at(rails.length, ctx);
        let heights: [_; 10] = std::array::from_fn(|tier| (tier as f32 - 5.0) * 0.125);
        let over =
            |inset: f32| Route::over(ctx, &head, rails.depth + inset, &heights, *HEAD_OVER_FLOOR.end()).ok();
        let onto_thin_wall = || {
            let from =
                head.point - rails.front * (rails.depth + THIN_WALL) - ctx.up() * *HEAD_OVER_FLOOR.start();
            let top = ctx.wide_ray(from, ctx.up() * 2.0 * *HEAD_OVER_FLOOR.start())?;
            (top.distance > 0.0 && !is_ladder(&top.solid, ctx)).then(|| over(THIN_WALL))?
        };
        Some((head, over(ctx.girth() + 0.1).or_else(onto_thin_wall)?))
    }

    fn mount(&self, rails: &Rails, place: Vec3, toward: f32, ctx: &Context) -> Result<Hold, Reason> {
        let reached = rails.reached(ctx);
        if place.z < -rails.depth / 2.0 {
            return Err("behind the ladder");
        }
        if toward < 0.5 {
            return Err("not moving into the ladder");
        }
        // A climber stretches for it, and trim may hold it off the wall.
        let stretch = if ctx.offered_hold().is_some() { ctx.bump_height() } else { 0.0 };
        if place.z > rails.stand_off(ctx) - ctx.girth() + ctx.motor().radius + self.mount_reach(ctx) + stretch
            || (reached < -rails::HANDS * ctx.motor().height - stretch
                && rails.neighbour(-1.0, ctx).is_none())
        {
            return Err("no ladder within Reach");
        }
        if reached > rails.length - ctx.motor().step_height.max(0.3) {
            return Err("over the ladder's head");
        }
        let hold = rails.hold_at(reached, ctx);
        let is_hidden = |rung: Vec3| {
            let from = ctx.at_height(ctx.height_of(rung).clamp(0.0, ctx.height()));
            let way =
                (rung + rails.front * 0.03 - from).reject_from_normalized(rails.along.cross(rails.front));
            ctx.wide_ray_among(from, way, |solid| !solid.is_sensor && !is_ladder(solid, ctx)).is_some()
        };
        // Trim may cross it at one height.
        if is_hidden(hold.point) && is_hidden(rails.hold_at(reached - ctx.height() / 3.0, ctx).point) {
            return Err("a wall is in the way");
        }
        Ok(hold)
    }

    /// The ladder, if it is still in the hands and the body has not been pushed off it.
    fn rails_under(&self, hold: &Hold, ctx: &Context) -> Option<Rails> {
        let rails = Rails::of(&ctx.solid(hold.collider)?, ctx)?;
        let place = rails.locate(hold.point);
        let is_in_hand =
            place.xz().length() <= self.reach.max(0.05) && (-0.5..=rails.length + 0.5).contains(&place.y);
        is_in_hand.then(|| Rails { foot: hold.point - rails.along * place.y, ..rails })
    }

    fn climb(&self, memory: &mut Memory, hold: &Hold, rails: &Rails, ctx: &mut Context) -> Status {
        let exits = Exits::new(self.let_go_speed, self.leap_speed, self.leap_up_speed);
        if exits.take(ctx, hold) {
            memory.left_at = ctx.now();
            return Status::Done;
        }
        let stick = grip::stick(ctx, hold, self.follows_look);
        memory.came_sprinting &= ctx.held(IntentButton::SPRINT);
        let slides = ctx.held(IntentButton::SPRINT) && !(memory.came_sprinting && stick.y > 0.0);
        let step = ctx.dt() * if slides { -self.slide_speed } else { stick.y * self.speed };
        let rails = if step == 0.0 { *rails } else { rails.at_hands(step, ctx) };
        let reached = rails.reached(ctx);
        let place = rails.feet_at(reached, ctx);
        let may_end = !ctx.just_started();
        if may_end && step < 0.0 && grip::step_off(ctx, rails.front, -step) {
            memory.left_at = ctx.now();
            return Status::Done;
        }
        let is_pushed_off =
            place.distance(ctx.feet()) > rails.width / 2.0 + rails.depth + ctx.girth() + self.reach + 0.1;
        let lowest = -0.8 * ctx.motor().height;
        if may_end && (is_pushed_off || (step < 0.0 && reached + step < lowest)) {
            return Self::drop_off(memory, ctx);
        }
        let is_at_head = step > 0.0 && reached + step >= rails.highest(ctx);
        if let Some((head, route)) = is_at_head.then(|| Self::way_over(&rails, ctx)).flatten() {
            ctx.set_hold(head);
            memory.phase = Phase::PullUp(route);
            return self.tick(memory, ctx);
        }
        let is_at_foot = step < 0.0 && reached + 2.0 * step < lowest + TAKE_OVER;
        let step = step.min((rails.highest(ctx) - reached).max(0.0));
        grip::settle(ctx, rails.front, place, grip::SETTLE_SPEED, rails.along * step);
        let is_under_roof = step > 0.0 && rails.reached(ctx) - reached < step / 4.0;
        if is_at_head || is_at_foot || is_under_roof || stick.x.abs() > 2.0 * stick.y.abs() {
            ctx.offer_hold();
        }
        ctx.set_hold(rails.hold_at(rails.reached(ctx), ctx));
        ctx.turn_toward(-hold.normal, grip::TURN_RATE);
        ctx.set_phase(if slides { Self::SLIDE } else { Self::CLIMB }, 0.0);
        Status::Running
    }

    fn drop_off(memory: &mut Memory, ctx: &mut Context) -> Status {
        memory.left_at = ctx.now();
        grip::let_go(ctx, 0.0);
        Status::Done
    }
}
