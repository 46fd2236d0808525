use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};

/// Flips high out of a skid, toward the stick.
///
/// It cannot be cut short.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct SideFlip {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// How high it rises.
    #[reflect(@Field::METRES)]
    pub height: f32,
    /// The speed toward the stick.
    #[reflect(@Field::SPEED)]
    pub speed: f32,
}

impl Default for SideFlip {
    fn default() -> Self {
        Self { priority: 17, enabled: true, height: 2.2, speed: 2.7 }
    }
}

impl SideFlip {
    /// The name of its flight.
    pub const FLIGHT: &str = "side_flip";
}

impl Module for SideFlip {
    const INFO: ModuleInfo = ModuleInfo::state("SideFlip", "Flips high out of a skid.")
        .family("Jumps")
        .needs(&["Skid", "AirMove"])
        .restful();
    const OBSERVES: bool = false;
    const DEMOS: &[Demo] = &[Demo::new(
        "Side flip",
        Self::FLIGHT,
        &[
            Cue::RUN_UP,
            Cue::new(Stick::Back, &[], Until::Seconds(0.0)),
            Cue::jump(Stick::Back, Until::Landed),
        ],
    )];
    type State = ();
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.button(IntentButton::JUMP).other_names(&["somersault", "cartwheel"]);
        declarations.flight(Self::FLIGHT, |view, _| {
            let turned = EaseFunction::SmoothStep.sample_clamped(view.flight_time / 0.8);
            Pose::even(Limb::new(0.0, 140.0, 0.0), Limb::new(0.0, 25.0, 0.0)).roll(360.0 * turned)
        });
    }

    fn can_start(&self, (): &(), ctx: &Context) -> Result<(), Reason> {
        jump_pressed(ctx)?;
        require(ctx.is_running("Skid"), "not in a skid")
    }

    fn enter(&self, (): &mut (), (): (), ctx: &mut Context) {
        ctx.face(ctx.stick_direction().unwrap_or(-ctx.facing()));
        spring(ctx, Flight::new(Self::FLIGHT), self.height, ctx.facing() * self.speed);
    }
}
