use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*};
use serde::{Deserialize, Serialize};

use super::{
    grip,
    ledge::{self, Search},
    route::Route,
};

/// Pulls up onto a top that is about waist high, in one move.
///
/// On the ground it takes a jump while pushing at the top. In the air, pushing is enough, if the
/// flight allows a hang and its arc would not clear the top. It needs room up there to
/// stand, or to crouch if the character can.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct Mantle {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The lowest top that a jump from the ground mantles.
    #[reflect(@Field::BODY_LENGTH.group("Finding a top"))]
    pub min_height: f32,
    /// The highest top that a jump from the ground mantles.
    #[reflect(@Field::BODY_LENGTH)]
    pub max_height: f32,
    /// The highest top, over the feet, that is mantled from the air. The lowest is the motor's Step
    /// Height.
    #[reflect(@Field::BODY_LENGTH)]
    pub max_air_height: f32,
    /// How far from the body's side the top may be.
    #[reflect(@Field::BODY_LENGTH)]
    pub reach: f32,
    /// The steepest top that is mantled.
    #[reflect(@Field::DEGREES)]
    pub max_top_slope: f32,
    /// The length of the pull-up.
    #[reflect(@Field::SECONDS.min(0.01).group("Pulling up"))]
    pub time: f32,
    /// Where the feet end, in from the edge.
    #[reflect(@Field::BODY_LENGTH)]
    pub inset: f32,
}

impl Default for Mantle {
    fn default() -> Self {
        Self {
            priority: 28,
            enabled: true,
            min_height: 0.5,
            max_height: 1.4,
            max_air_height: 1.125,
            reach: 0.2,
            max_top_slope: 35.0,
            time: 0.4,
            inset: 0.2,
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Memory {
    route: Route,
    gave_up_at: Moment,
}

/// A mantle that was given up is not tried again for this long, in seconds.
const RETRY_DELAY: f32 = 0.4;

/// A top is at least this deep, in metres.
const DEPTH: f32 = 0.1;

impl Module for Mantle {
    const INFO: ModuleInfo = ModuleInfo::state("Mantle", "Pulls up onto a top that is about waist high.")
        .family("Climbing")
        .needs(&["AirMove"])
        .holding()
        .on_foot_only_by(&[Prompt::Button])
        .restful();
    const OBSERVES: bool = false;
    type State = Memory;
    type Found = (Hold, Route);

    fn declare(declarations: &mut Declarations) {
        ledge::declare(declarations);
        Route::declare(declarations);
        declarations.button(IntentButton::JUMP).saves::<Memory>().other_names(&["clamber", "climb up"]);
    }

    fn remembers(&self, memory: &Memory, now: Moment) -> bool {
        memory.gave_up_at.is_recent(RETRY_DELAY, now)
    }

    fn can_start(&self, memory: &Memory, ctx: &Context) -> Result<Self::Found, Reason> {
        let (lowest, highest) = match ctx.is_grounded() {
            true if ctx.pressed(IntentButton::JUMP) => (self.min_height, self.max_height),
            true => return Err("jump was not pressed"),
            false if ctx.flight().allows(Flight::HANG) => (ctx.motor().step_height, self.max_air_height),
            false => return Err("this flight allows no hang"),
        };
        let direction = ctx.stick_direction().ok_or("not pushing at anything")?;
        if !ctx.has_passed(RETRY_DELAY, memory.gave_up_at) {
            return Err("has just given up");
        }
        // The whole body feels for it, since a table has no wall under its top.
        let reach = direction * (self.reach - ctx.motor().skin).max(0.005);
        let too_far = || ctx.beyond_reach(direction, lowest, self.reach);
        ctx.sweep(reach).ok_or_else(|| ctx.miss("nothing within Reach", too_far))?;
        let wall = ctx.wall_ahead(ctx.feet(), reach).ok_or("not facing a wall")?;
        if direction.angle_between(-wall.outward).to_degrees() > grip::HEAD_ON {
            return Err("not facing a wall");
        }
        let heights = lowest - 0.005..=highest + 0.01;
        let rise = ctx.flight_gravity().rise_from(ctx.velocity_relative_to(&wall.hit.solid).dot(ctx.up()));
        let take = |hold: Hold| {
            if rise >= ctx.height_of(hold.point) {
                return Err("the jump will clear it");
            }
            Ok((hold, Route::onto_ledge(ctx, &hold, self.inset)?))
        };
        let past = |wall: &Wall| {
            Search::past(ctx, wall, DEPTH, heights.clone(), self.max_top_slope).find_and(ctx, take)
        };
        past(&wall).or_else(|reason| {
            // The feet may have met a plinth, which hides how the wall leans.
            let is_low = ctx.height_of(wall.hit.point) < lowest;
            let over = is_low.then(|| ctx.wall(direction, lowest, self.reach, grip::HEAD_ON)).flatten();
            let behind = over.filter(|over| over.distance > wall.distance + DEPTH / 4.0);
            behind.and_then(|behind| past(&behind).ok()).ok_or(reason)
        })
    }

    fn enter(&self, memory: &mut Memory, (hold, route): Self::Found, ctx: &mut Context) {
        ctx.consume(IntentButton::JUMP);
        ctx.set_hold(hold);
        memory.route = route;
    }

    fn tick(&self, memory: &mut Memory, ctx: &mut Context) -> Status {
        let hold = ledge::regrip(ctx);
        memory.route.finish(ctx, hold, self.time, &mut memory.gave_up_at)
    }

    fn on_let_go(&self, memory: &mut Memory, ctx: &mut Context) {
        memory.gave_up_at = ctx.now();
        grip::let_go(ctx, 0.0);
    }

    fn draw(&self, memory: &Memory, ctx: &Context) {
        if let Some(hold) = ctx.hold().filter(|_| ctx.is_running(Self::INFO.name)) {
            return memory.route.draw(ctx, &hold, "Inset");
        }
        let ahead = ctx.facing() * (ctx.motor().radius + self.reach);
        for (height, label) in [(self.min_height, "Min Height"), (self.max_height, "Max Height")] {
            ctx.draw(ctx.at_height(height), ctx.at_height(height) + ahead, label);
        }
    }

    fn warning(&self) -> Option<&'static str> {
        (self.min_height > self.max_height)
            .then_some("Min Height is above Max Height, so nothing is mantled from the ground")
    }
}
