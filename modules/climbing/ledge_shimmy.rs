use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};
use serde::{Deserialize, Serialize};

use super::{
    grip,
    ledge::{self, Search},
    ledge_grab::LedgeGrab,
};

/// Moves hand over hand along a ledge that Ledge Grab hangs on.
///
/// It starts when the stick is 45° to 135° off the wall. It goes round corners, inside and out,
/// for as long as the stick stays as it is, and rests where the ledge ends. Any other stick, jump
/// or crouch hands back to the hang.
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
    #[reflect(@Field::METRES)]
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

/// More than a probe is thick, in metres.
const PAST_CORNER: f32 = 0.006;

impl LedgeShimmy {
    /// Its phase.
    pub const SHIMMY: &str = "shimmy";
}

impl Module for LedgeShimmy {
    const INFO: ModuleInfo = ModuleInfo::state("LedgeShimmy", "Moves hand over hand along a ledge.")
        .family("Climbing")
        .needs(&["LedgeGrab"])
        .holding()
        .restful();
    const OBSERVES: bool = false;
    type State = Memory;
    type Found = Memory;

    fn declare(declarations: &mut Declarations) {
        declarations.saves::<Memory>().other_names(&["traverse"]).phase(Self::SHIMMY, ledge::hang_pose);
    }

    fn can_start(&self, _: &Memory, ctx: &Context) -> Result<Memory, Reason> {
        let hold = ctx
            .hold()
            .filter(|_| ctx.is_running("LedgeGrab") && ctx.last_phase() == LedgeGrab::HANG)
            .ok_or("not hanging")?;
        let (side, stick) = side_of_stick(&hold, ctx).ok_or("the stick is not along the ledge")?;
        require(ctx.velocity().length() < 0.5, "still settling into the hang")?;
        Ok(Memory { side, stick, depth: ctx.height_of(hold.point) })
    }

    fn enter(&self, memory: &mut Memory, found: Memory, _: &mut Context) {
        *memory = found;
    }

    fn tick(&self, memory: &mut Memory, ctx: &mut Context) -> Status {
        let is_asked = ctx.pressed(IntentButton::JUMP) || ctx.pressed(IntentButton::CROUCH);
        let Some(mut hold) = ctx.hold().filter(|hold| !is_asked && ledge::top_at(ctx, hold).is_some()) else {
            return Status::Done;
        };
        if ctx.stick_direction().is_none_or(|stick| degrees_between(stick, memory.stick) > 20.0) {
            let Some((side, stick)) = side_of_stick(&hold, ctx) else { return Status::Done };
            *memory = Memory { side, stick, ..*memory };
        }
        let step = self.speed * ctx.stick().length() * ctx.dt();
        let lag = (ledge::hang_spot(ctx, &hold, memory.depth) - ctx.feet())
            .reject_from_normalized(ctx.up())
            .length();
        if lag > 3.0 * ctx.girth() + step || ctx.height_of(hold.point) > memory.depth + self.max_step + 0.5 {
            grip::let_go(ctx, 0.0);
            return Status::Done;
        }
        if lag < 0.01 {
            hold = self.next_hold(&hold, memory, step, ctx).unwrap_or(hold);
            ctx.set_hold(hold);
        }
        ctx.move_through([ctx.feet().move_towards(ledge::hang_spot(ctx, &hold, memory.depth), 1.5 * step)]);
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
    fn next_hold(&self, hold: &Hold, memory: &Memory, step: f32, ctx: &Context) -> Option<Hold> {
        let outward = ctx.horizontal(hold.normal).normalize_or_zero();
        let along = ctx.up().cross(outward) * memory.side;
        let top = ctx.height_of(hold.point);
        let look = |offset: Vec3, outward: Vec3| {
            let (distance, heights) = (ctx.girth(), top - self.max_step..=top + self.max_step + 0.01);
            Search::new(outward, distance, distance + 0.15, heights, ctx.motor().max_slope)
                .offset(offset)
                .find(ctx)
                .ok()
        };
        if let Some(blocker) = ctx.sweep(along * step) {
            let inner = ctx
                .horizontal(blocker.normal)
                .try_normalize()
                .filter(|inner| self.turns_corners && inner.dot(along) < -0.3);
            if let Some(inner) = inner {
                return look(along * blocker.distance, inner);
            }
        }
        // A probe that grazes a corner finds a normal between those of its faces, so it looks just past.
        let ahead = look(along * step, outward).and_then(|next| {
            let is_turned = degrees_between(ctx.horizontal(next.normal), outward) > 2.0;
            if is_turned { look(along * (step + PAST_CORNER), outward) } else { Some(next) }
        });
        ahead.or_else(|| {
            let round_corner = along * (ctx.girth() + step / 2.0) - outward * (ctx.girth() + 0.1);
            let is_clear = || {
                ctx.sweep(along * (ctx.girth() + step)).is_none()
                    && ctx
                        .sweep_from(
                            ctx.feet() + along * (ctx.girth() + step),
                            ctx.height(),
                            -outward * (ctx.girth() + 0.1),
                        )
                        .is_none()
            };
            (self.turns_corners && is_clear()).then(|| look(round_corner, along))?
        })
    }
}
