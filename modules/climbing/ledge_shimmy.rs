use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};
use serde::{Deserialize, Serialize};

use super::{grip, ledge, ledge_grab::LedgeGrab, ledge_way::Way};

/// Moves hand over hand along a ledge that Ledge Grab hangs on.
///
/// It starts when the stick is 45° to 135° off the wall. It goes round corners, inside and out,
/// for as long as the stick stays as it is, and rests where the ledge ends. Any other stick, jump
/// or crouch hands back to the hang.
///
/// It passes joints, pipes and ladders. From a ladder or a climbing wall, the stick sideways takes a
/// ledge that is beside the hands.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct LedgeShimmy {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The speed along the ledge.
    #[reflect(@Field::SPEED)]
    pub speed: f32,
    /// Whether it goes round corners.
    pub turns_corners: bool,
    /// How much higher or lower the next stretch of ledge may be.
    #[reflect(@Field::BODY_LENGTH)]
    pub max_step: f32,
}

impl Default for LedgeShimmy {
    fn default() -> Self {
        Self { priority: 27, enabled: true, speed: 1.5, turns_corners: true, max_step: 0.2 }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Memory {
    /// 1 to the climber's right, -1 to its left.
    side: f32,
    /// The stick that chose that side. Round a corner it points elsewhere along the wall.
    stick: Vec3,
    /// The feet under the top.
    depth: f32,
}

/// A body that rises or sinks more slowly, in metres a second, has settled into its hang.
const SETTLED: f32 = 0.5;

/// Hands that are behind the body move up to this many times as fast.
const CATCH_UP: f32 = 3.0;

impl LedgeShimmy {
    /// Its phase.
    pub const SHIMMY: &str = "shimmy";
}

impl Module for LedgeShimmy {
    const INFO: ModuleInfo = ModuleInfo::state("LedgeShimmy", "Moves hand over hand along a ledge.")
        .family("Climbing")
        .needs(&["LedgeGrab"])
        .takes_over()
        .on_foot_only_by(&[])
        .restful();
    const OBSERVES: bool = false;
    type State = Memory;
    type Found = Memory;

    fn declare(declarations: &mut Declarations) {
        declarations.saves::<Memory>().other_names(&["traverse"]).phase(Self::SHIMMY, ledge::hang_pose);
        declarations.stride_clip(Self::SHIMMY, &["shimmy", "shimmy_right", "hang_right", "ledge_right"]);
    }

    fn remembers(&self, _: &Memory, _: Moment) -> bool {
        false
    }

    fn can_start(&self, _: &Memory, ctx: &Context) -> Result<Memory, Reason> {
        let hold = ctx.hold().ok_or("not hanging")?;
        if ctx.offered_hold().is_some_and(|offered| offered.kind != ledge::KIND) {
            return self.take_over(&hold, ctx).map(|(_, memory)| memory).ok_or("not hanging");
        }
        require(ctx.is_running("LedgeGrab") && ctx.last_phase() == LedgeGrab::HANG, "not hanging")?;
        let (side, stick) = side_of_stick(&hold, ctx).ok_or("the stick is not along the ledge")?;
        require(ctx.upward_speed().abs() < SETTLED, "still settling into the hang")?;
        Ok(Memory { side, stick, depth: ctx.height_of(hold.point) })
    }

    fn enter(&self, memory: &mut Memory, found: Memory, ctx: &mut Context) {
        *memory = found;
        let other = ctx.hold().filter(|hold| hold.kind != ledge::KIND);
        if let Some((hold, _)) = other.and_then(|other| self.take_over(&other, ctx)) {
            ctx.set_hold(hold);
        }
    }

    fn tick(&self, memory: &mut Memory, ctx: &mut Context) -> Status {
        let is_asked = ctx.pressed(IntentButton::JUMP) || ctx.pressed(IntentButton::CROUCH);
        let Some(mut hold) = ledge::regrip(ctx).filter(|_| !is_asked) else { return Status::Done };
        if !grip::is_same_stick(ctx, memory.stick) {
            let Some((side, stick)) = side_of_stick(&hold, ctx) else { return Status::Done };
            *memory = Memory { side, stick, ..*memory };
        }
        let step = self.speed * ctx.stick().length() * ctx.dt();
        if ledge::is_torn_off(ctx, &hold, memory.depth + self.max_step, ctx.girth() + step) {
            grip::let_go(ctx, 0.0);
            return Status::Done;
        }

        // The hands go one step ahead of the body, and wait for it.
        let way = Way { ctx, side: memory.side, max_step: self.max_step, turns_corners: self.turns_corners };
        let lead = (step - way.lag(&hold)).min(CATCH_UP * step);
        let next = way.inner_corner(&hold, step).or_else(|| way.advance(&hold, lead.max(0.0)));
        hold = next.unwrap_or(hold);
        let (outward, stride) = way.stride(&hold, step);
        if next.is_none() {
            ctx.offer_hold();
        }
        ctx.set_hold(hold);
        let place = ledge::hang_spot(ctx, &hold, memory.depth) - ctx.feet();
        let rise = place.dot(ctx.up()).clamp(-step, step);
        let closing = (ctx.horizontal(ctx.feet() - hold.point).dot(outward) - ctx.girth()).clamp(-step, step);
        grip::crawl(ctx, outward, stride + ctx.up() * rise, closing);
        ctx.turn_toward(-hold.normal, grip::TURN_RATE / 2.0);
        ctx.set_phase(Self::SHIMMY, 0.0);
        Status::Running
    }
}

fn side_of_stick(hold: &Hold, ctx: &Context) -> Option<(f32, Vec3)> {
    let (stick, across) = (ctx.stick_direction()?, grip::stick(ctx, hold, false).normalize_or_zero());
    (across.x.abs() >= across.y.abs() - 1e-3).then_some((across.x.signum(), stick))
}

impl LedgeShimmy {
    /// From a ladder or a wall, onto a ledge that is beside the hands, the way that the stick points.
    fn take_over(&self, from: &Hold, ctx: &Context) -> Option<(Hold, Memory)> {
        let grab = ctx.tunables::<LedgeGrab>()?;
        let (side, stick) = side_of_stick(from, ctx)?;
        let heights = grab.min_ledge_height / 2.0..=grab.high_probe;
        let max_step = (heights.end() - heights.start()) / 2.0;
        let way = Way { ctx, side, max_step, turns_corners: false };
        let hands = from.point + ctx.up() * (heights.start() + max_step - ctx.height_of(from.point));
        let outward = ctx.horizontal(from.normal).try_normalize()?;
        let hold = [1.0, 2.0]
            .into_iter()
            .find_map(|girths| way.look(hands + way.along(outward) * girths * ctx.girth(), outward))?;
        Some((hold, Memory { side, stick, depth: grab.hang_depth }))
    }
}
