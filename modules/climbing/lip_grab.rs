use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};

use super::{grip, ledge, ledge_grab::LedgeGrab};

/// Catches the lip of a slab or a cornice that has no wall under it, and hands the hold to Ledge Grab.
///
/// It is Ledge Grab's rule, by Ledge Grab's values, with the whole body in place of the low probe. So
/// floating platforms, shelves and overhangs can be caught. It only catches: the state that runs is Ledge Grab.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct LipGrab {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// How much further than Ledge Grab's Reach a lip may be.
    #[reflect(@Field::BODY_LENGTH)]
    pub extra_reach: f32,
}

impl Default for LipGrab {
    fn default() -> Self {
        Self { priority: 25, enabled: true, extra_reach: 0.0 }
    }
}

const NO_LIP: Reason = "no lip within Reach";

impl Module for LipGrab {
    const INFO: ModuleInfo =
        ModuleInfo::state("LipGrab", "Catches the lip of a slab that has no wall under it.")
            .family("Climbing")
            .needs(&["LedgeGrab"])
            .holding()
            .only_in_air()
            .replaceable()
            .on_foot_only_by(&[])
            .restful();
    const OBSERVES: bool = false;
    type State = ();
    type Found = Hold;

    fn declare(declarations: &mut Declarations) {
        declarations.other_names(&["floating platform", "thin ledge", "overhang"]);
    }

    fn can_start(&self, (): &(), ctx: &Context) -> Result<Hold, Reason> {
        in_air(ctx)?;
        let grab = ctx.tunables::<LedgeGrab>().ok_or("another module stands in for Ledge Grab")?;
        let reach = (grab.reach + self.extra_reach - ctx.motor().skin).max(0.005);
        let head_on = ops::cos(grip::HEAD_ON.to_radians());
        let furthest = (reach / head_on).max(-ctx.upward_speed() * ctx.dt());
        require(ctx.is_near(furthest, |solid| !solid.is_sensor), NO_LIP)?;
        let has_let_go =
            ctx.flight().name == grip::DROP && !ctx.has_passed(grab.regrab_delay, ctx.flight_start());
        let hold = grab.catch(ctx, has_let_go, NO_LIP, None, |direction, fallen| {
            ctx.wall_ahead(ctx.feet() - ctx.up() * fallen, direction * reach / head_on).filter(|wall| {
                wall.distance <= ctx.girth() + reach && -direction.dot(wall.outward) >= head_on - 1e-4
            })
        })?;
        require(!ledge::is_joint(ctx, &hold, reach), ledge::ONLY_A_JOINT).map(|()| hold)
    }

    fn enter(&self, (): &mut (), hold: Hold, ctx: &mut Context) {
        ctx.set_hold(Hold::new(LedgeGrab::CAUGHT, hold.collider, hold.point, hold.normal));
    }

    fn draw(&self, (): &(), ctx: &Context) {
        if let Some(grab) = ctx.tunables::<LedgeGrab>() {
            let from =
                ctx.at_height(grab.min_ledge_height) + ctx.facing() * (ctx.motor().radius + grab.reach);
            ctx.draw(from, from + ctx.facing() * self.extra_reach, "Extra Reach");
        }
    }
}
