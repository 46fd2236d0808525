use avian3d::prelude::LayerMask;
use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, messaging::Tightness};

use super::switch::ButtonMode;

/// Makes the body shorter and slower.
///
/// The real collider shrinks, with the feet planted. It stands again only where the whole body
/// fits, and stays low until then. With Auto, it ducks by itself before a gap that is
/// lower than standing and higher than crouching, and rises after it.
///
/// It tells cameras how tight the space is.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct Crouch {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The height of the crouched body. Never less than the body is wide.
    #[reflect(@Field::BODY_LENGTH.min(0.01))]
    pub height: f32,
    /// Multiplies the walking speed.
    #[reflect(@Field::PLAIN)]
    pub speed_scale: f32,
    /// Whether the button is held, or each press turns it on or off.
    pub mode: ButtonMode,
    /// Ducks before a low gap with no button.
    #[reflect(@Field::PLAIN.group("Ducking by itself"))]
    pub auto: bool,
    /// How far ahead a gap is noticed.
    #[reflect(@Field::BODY_LENGTH.unused_while("auto", &["false"]))]
    pub look_ahead: f32,
    /// The collision layers that are ducked under.
    #[reflect(@Field::PLAIN.unused_while("auto", &["false"]))]
    pub auto_layers: LayerMask,
}

impl Default for Crouch {
    fn default() -> Self {
        Self {
            priority: 20,
            enabled: true,
            height: 1.0,
            speed_scale: 0.5,
            mode: ButtonMode::Hold,
            auto: false,
            look_ahead: 0.4,
            auto_layers: LayerMask::ALL,
        }
    }
}

impl Module for Crouch {
    const INFO: ModuleInfo = ModuleInfo::stance("Crouch", "Makes the body shorter and slower.")
        .family("Stances")
        .needs(&["GroundMove"])
        .only_on_ground()
        .restful();
    /// Whether the player wishes to crouch.
    type State = bool;
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.button(IntentButton::CROUCH).emits::<Tightness>();
        declarations.saves::<bool>().other_names(&["duck", "sneak"]);
    }

    fn observe(&self, wish: &mut bool, ctx: &mut Context) {
        self.mode.update(wish, IntentButton::CROUCH, ctx);
    }

    fn can_start(&self, &wish: &bool, ctx: &Context) -> Result<(), Reason> {
        if !ctx.is_grounded() {
            return Err("not on the ground");
        }
        let is_held_down = ctx.height() <= self.height && !ctx.can_stand();
        (wish || ctx.is_requested() || is_held_down || self.sees_gap(ctx)).then_some(()).ok_or(if self.auto {
            "no wish, and no low gap ahead"
        } else {
            "crouch is not asked for"
        })
    }

    fn enter(&self, wish: &mut bool, (): (), ctx: &mut Context) {
        *wish |= ctx.is_requested();
    }

    fn tick(&self, &mut wish: &mut bool, ctx: &mut Context) -> Status {
        let (height, standing) = (self.height.min(ctx.motor().height), ctx.motor().height);
        let sees_gap = self.sees_gap(ctx);
        let roof = ctx.sweep_from(ctx.feet(), height, ctx.up() * (standing - height - 0.001).max(0.0));
        if !wish && !sees_gap && ctx.can_stand() {
            return Status::Done;
        }
        ctx.set_stance_height(height);
        ctx.set_speed_scale(self.speed_scale);
        let tightness = roof.map_or(0.0, |roof| 1.0 - 0.5 * roof.distance / (standing - height));
        ctx.set_tightness(if sees_gap { tightness.max(0.5) } else { tightness });
        Status::Running
    }

    fn stance_height(&self) -> Option<f32> {
        Some(self.height)
    }

    fn draw(&self, _: &bool, ctx: &Context) {
        ctx.draw(
            ctx.at_height(self.height),
            ctx.at_height(self.height) + ctx.facing() * (ctx.girth() + self.look_ahead),
            "Height",
        );
    }
}

impl Crouch {
    /// Whether something ahead would stop the standing body, and lets the crouched one well past.
    fn sees_gap(&self, ctx: &Context) -> bool {
        let Some(direction) = ctx.stick_direction().filter(|_| self.auto) else { return false };
        let along_floor = ctx.ground().map_or(direction, |ground| {
            direction.reject_from_normalized(ground.normal).normalize_or(direction)
        });
        let ahead = self.look_ahead + ctx.velocity().length() * ctx.dt();
        // The feet step over what is low, so a rough floor is no obstacle.
        let lift = ctx.motor().step_height.min(self.height - 2.0 * ctx.girth()).max(0.0);
        let sweep = |height: f32, motion| ctx.sweep_from(ctx.at_height(lift), height - lift, motion);
        sweep(ctx.motor().height, along_floor * ahead).is_some_and(|lintel| {
            let past = along_floor * (lintel.distance + ctx.girth());
            let counts =
                lintel.solid.layers.0 & self.auto_layers.0 != 0 && lintel.solid.kind != SolidKind::Character;
            counts && sweep(self.height, past).is_none()
        })
    }
}
