use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};

use super::switch::ButtonMode;

/// Runs faster while sprint is held or toggled.
///
/// It starts on the ground, with the stick tilted, and lasts through jumps. A toggled sprint ends
/// when the stick is let go. A crouch outranks it.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct Sprint {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// Multiplies the walking speed.
    #[reflect(@Field::PLAIN)]
    pub speed_scale: f32,
    /// Whether the button is held, or each press turns it on or off.
    pub mode: ButtonMode,
}

impl Default for Sprint {
    fn default() -> Self {
        Self { priority: 10, enabled: true, speed_scale: 1.6, mode: ButtonMode::Hold }
    }
}

impl Module for Sprint {
    const INFO: ModuleInfo = ModuleInfo::stance("Sprint", "Runs faster while sprint is held or toggled.")
        .family("Stances")
        .needs(&["GroundMove"])
        .only_on_ground()
        .restful();
    /// Whether the player wishes to sprint.
    type State = bool;
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.button(IntentButton::SPRINT).saves::<bool>().other_names(&["run faster"]);
        declarations.pose(|view, gait| Pose::run(view, gait).bend(22.0)).clip("", &["run"]);
    }

    fn observe(&self, wish: &mut bool, ctx: &mut Context) {
        self.mode.update(wish, IntentButton::SPRINT, ctx);
    }

    fn can_start(&self, &wish: &bool, ctx: &Context) -> Result<(), Reason> {
        require(wish || ctx.is_requested(), "sprint is not asked for")?;
        require(ctx.stick_direction().is_some() && ctx.stick() != Vec3::ZERO, "not moving")?;
        on_ground(ctx)
    }

    fn enter(&self, wish: &mut bool, (): (), ctx: &mut Context) {
        *wish |= ctx.is_requested();
    }

    fn tick(&self, wish: &mut bool, ctx: &mut Context) -> Status {
        *wish &= ctx.stick_direction().is_some();
        if !*wish {
            return Status::Done;
        }
        ctx.set_speed_scale(self.speed_scale);
        Status::Running
    }
}
