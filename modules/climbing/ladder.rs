use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};
use serde::{Deserialize, Serialize};

use super::{
    grip::{self, Exits},
    route::{Leg, Route},
};

/// Climbs up and down ladders.
///
/// A ladder is a solid or a sensor with a `LadderSurface`, upright or leaning. Walking or falling
/// into its front mounts it, and so does stepping onto it from the top; never from behind or
/// through a wall. The body is centred on it. Toward it is up, away is down, and sprint slides down.
///
/// It steps off at the foot and pulls up at the head. Crouch lets go, and jump leaps off.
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
    #[reflect(@Field::METRES)]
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
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub enum Phase {
    #[default]
    Climb,
    StepOn(Route),
    PullUp(Route),
}

/// The heights of a ladder's head, over the floor, from which it is stepped onto, in metres.
const HEAD_OVER_FLOOR: std::ops::RangeInclusive<f32> = -0.5..=0.8;

/// How far from the body's side a ladder may be when the game asks for it, in metres.
const PROMPT_REACH: f32 = 0.6;

/// A ladder's front face, in world space.
struct Rails {
    collider: Entity,
    /// The middle of the face's lower end.
    foot: Vec3,
    along: Vec3,
    front: Vec3,
    length: f32,
    width: f32,
    depth: f32,
}

impl Rails {
    fn of(solid: &Solid, ctx: &Context) -> Option<Self> {
        let (min, max) = ctx.local_bounds(solid)?;
        let (axis, size) = (solid.rotation() * Vec3::Y, max - min);
        let upright = axis.dot(ctx.up());
        let foot = solid.position()
            + solid.rotation()
                * Vec3::new(min.x.midpoint(max.x), if upright > 0.0 { min.y } else { max.y }, max.z);
        let (along, front) = (axis * upright.signum(), solid.rotation() * Vec3::Z);
        (upright.abs() > 0.5).then_some(Self {
            collider: solid.collider,
            foot,
            along,
            front,
            length: size.y,
            width: size.x,
            depth: size.z,
        })
    }

    /// A point as across, along and out of the face.
    fn locate(&self, point: Vec3) -> Vec3 {
        Mat3::from_cols(self.along.cross(self.front), self.along, self.front).transpose()
            * (point - self.foot)
    }

    /// How far up the ladder the feet are.
    fn reached(&self, ctx: &Context) -> f32 {
        self.locate(ctx.at_height(ctx.girth())).y - ctx.girth()
    }

    /// From the face to the centre of the body's lower end. Under a ladder that overhangs, the
    /// head is nearer than the feet.
    fn stand_off(&self, ctx: &Context) -> f32 {
        ctx.girth() + 0.02 + (ctx.motor().height - 2.0 * ctx.girth()) * (-self.front.dot(ctx.up())).max(0.0)
    }

    fn feet_at(&self, reached: f32, ctx: &Context) -> Vec3 {
        self.foot + self.along * (reached + ctx.girth()) + self.front * self.stand_off(ctx)
            - ctx.up() * ctx.girth()
    }

    /// The feet go no higher than this: the hands are at the head.
    fn highest(&self, ctx: &Context) -> f32 {
        self.length - 0.6 * ctx.motor().height
    }

    fn hold_at(&self, reached: f32, ctx: &Context) -> Hold {
        let hands = (reached + 0.75 * ctx.motor().height).clamp(0.0, self.length);
        Hold::new(Ladder::HOLD, self.collider, self.foot + self.along * hands, self.front)
    }
}

impl Ladder {
    /// Its phase on the rungs. `Route::PULL_UP` follows at the head.
    pub const CLIMB: &str = "climb";
    /// The phase in which it slides down.
    pub const SLIDE: &str = "slide";
    /// The phase in which it steps on from the top.
    pub const STEP_ON: &str = "step_on";
    /// The kind of its hold.
    pub const HOLD: &str = "ladder";
}

/// A ladder, solid or a sensor. Its rungs run up its local Y, and it is climbed on its local +Z face.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct LadderSurface;

impl Surface for LadderSurface {}

impl Module for Ladder {
    const INFO: ModuleInfo = ModuleInfo::state("Ladder", "Climbs up and down ladders.")
        .family("Climbing")
        .needs(&["AirMove"])
        .holding()
        .restful();
    const OBSERVES: bool = false;
    type State = Memory;
    type Found = (Hold, Phase);

    fn declare(declarations: &mut Declarations) {
        Exits::declare(declarations);
        Route::declare(declarations);
        let marker = Marker::new::<LadderSurface>("ladder").named_by_word();
        declarations.marker(marker.color([0.55, 0.3, 0.12, 1.0]).look(MarkerLook::Rungs));
        declarations.button(IntentButton::SPRINT).saves::<Memory>();
        declarations
            .phase(Self::CLIMB, |_, gait| grip::climb_pose(gait, 0.0))
            .phase(Self::SLIDE, |_, _| {
                Pose::even(Limb::new(120.0, 20.0, 30.0), Limb::new(25.0, 16.0, 30.0)).ahead(0.08)
            })
            .phase(Self::STEP_ON, |view, _| Route::pull_up_pose(1.0 - view.progress));
    }

    fn can_start(&self, memory: &Memory, ctx: &Context) -> Result<Self::Found, Reason> {
        let falling = (!ctx.is_grounded())
            .then(|| ctx.horizontal_velocity())
            .filter(|velocity| velocity.length() > 0.5);
        let direction = ctx.stick_direction().or(falling).ok_or("not moving")?.normalize();
        if ctx.since(memory.left_at) < self.regrab_delay {
            return Err("within Regrab Delay");
        }
        let is_ladder = |solid: &Solid| ctx.surface::<LadderSurface>(solid).is_some();
        if !ctx.is_near(self.mount_reach(ctx), is_ladder) {
            return Err("no ladder within Reach");
        }
        has_settled(ctx)?;
        let height = ctx.motor().height;
        let nearest = [0.0, 0.75 * height].into_iter().filter_map(|over| {
            ctx.nearest(ctx.at_height(over), ctx.girth() + self.mount_reach(ctx) + 0.5, is_ladder)
        });
        let ladder =
            nearest.min_by(|a, b| a.distance.total_cmp(&b.distance)).ok_or("no ladder within Reach")?;
        let rails = Rails::of(&ladder.solid, ctx).ok_or("the ladder lies too flat")?;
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
            return Ok((
                head,
                Phase::StepOn(Route::down_to(ctx, &head, rails.feet_at(rails.highest(ctx), ctx))?),
            ));
        }
        self.mount(&rails, place, toward, ctx).map(|hold| (hold, Phase::Climb))
    }

    fn enter(&self, memory: &mut Memory, (hold, phase): Self::Found, ctx: &mut Context) {
        ctx.consume(IntentButton::JUMP);
        ctx.set_hold(hold);
        memory.phase = phase;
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

    fn mount(&self, rails: &Rails, place: Vec3, toward: f32, ctx: &Context) -> Result<Hold, Reason> {
        let reached = rails.reached(ctx);
        if place.z < -rails.depth / 2.0 {
            return Err("behind the ladder");
        }
        if toward < 0.5 {
            return Err("not moving into the ladder");
        }
        if place.z > rails.stand_off(ctx) - ctx.girth() + ctx.motor().radius + self.mount_reach(ctx)
            || reached < -0.75 * ctx.motor().height
        {
            return Err("no ladder within Reach");
        }
        if reached > rails.length - ctx.motor().step_height.max(0.3) {
            return Err("over the ladder's head");
        }
        let hold = rails.hold_at(reached, ctx);
        let from = ctx.at_height(ctx.height_of(hold.point).clamp(0.0, ctx.height()));
        let is_between = |solid: &Solid| !solid.is_sensor && solid.collider != rails.collider;
        let way = hold.point + rails.front * 0.03 - from;
        if ctx
            .ray_among(from, way.reject_from_normalized(rails.along.cross(rails.front)), is_between)
            .is_some()
        {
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
        let slides = ctx.held(IntentButton::SPRINT);
        let step = ctx.dt()
            * if slides {
                -self.slide_speed
            } else {
                grip::stick(ctx, hold, self.follows_look).y * self.speed
            };
        let reached = rails.reached(ctx);
        let offset = rails.feet_at(reached, ctx) - ctx.feet();
        let may_end = !ctx.just_started();
        if may_end && step < 0.0 && ctx.stand(-step) {
            ctx.set_velocity(Vec3::ZERO);
            memory.left_at = ctx.now();
            return Status::Done;
        }
        let is_pushed_off =
            offset.length() > rails.width / 2.0 + rails.depth + ctx.girth() + self.reach + 0.1;
        if may_end && (is_pushed_off || reached + step < -0.8 * ctx.motor().height) {
            return Self::drop_off(memory, ctx);
        }
        if step > 0.0 && reached + step >= rails.highest(ctx) {
            let head = rails.hold_at(rails.length, ctx);
            let heights = (-5..=4).map(|tier| tier as f32 * 0.125);
            if let Ok(route) =
                Route::over(ctx, &head, rails.depth + ctx.girth() + 0.1, heights, *HEAD_OVER_FLOOR.end())
            {
                ctx.set_hold(head);
                memory.phase = Phase::PullUp(route);
                return self.tick(memory, ctx);
            }
        }
        let step = step.min((rails.highest(ctx) - reached).max(0.0));
        ctx.move_through([ctx.feet() + rails.along * step + grip::ease(ctx, offset, grip::SETTLE_SPEED)]);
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
