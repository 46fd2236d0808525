use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};

/// Flips high and backward from a still crouch.
///
/// It cannot be cut short, and catches no ledge.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct Backflip {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// How high it rises.
    #[reflect(@Field::METRES)]
    pub height: f32,
    /// The speed backward.
    #[reflect(@Field::SPEED)]
    pub speed: f32,
    /// The fastest crouched walk that still counts as still.
    #[reflect(@Field::SPEED)]
    pub max_speed: f32,
}

impl Default for Backflip {
    fn default() -> Self {
        Self { priority: 18, enabled: true, height: 2.4, speed: 2.5, max_speed: 0.5 }
    }
}

impl Backflip {
    /// The name of its flight.
    pub const FLIGHT: &str = "backflip";
}

impl Module for Backflip {
    const INFO: ModuleInfo = ModuleInfo::state("Backflip", "Flips high and backward from a still crouch.")
        .family("Jumps")
        .needs(&["Crouch", "AirMove"])
        .only_on_ground()
        .restful();
    const OBSERVES: bool = false;
    const DEMOS: &[Demo] = &[Demo::new(
        "Backflip",
        Self::FLIGHT,
        &[
            Cue::new(Stick::Still, &[IntentButton::CROUCH], Until::Seconds(0.1)),
            Cue::jump(Stick::Still, Until::Landed).holding(&[IntentButton::CROUCH]),
        ],
    )];
    type State = ();
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.button(IntentButton::JUMP).other_names(&["high jump", "crouch jump"]);
        declarations.flight(Self::FLIGHT, |view, gait| Pose::somersault(view, gait, -1.0, 0.8));
    }

    fn can_start(&self, (): &(), ctx: &Context) -> Result<(), Reason> {
        jump_pressed(ctx)?;
        require(ctx.is_running("Crouch"), "not crouching")?;
        on_ground(ctx)?;
        require(ctx.velocity().length() <= self.max_speed, "faster than Max Speed").map_err(|reason| {
            ctx.miss(reason, || Miss::by(ctx.velocity().length() - self.max_speed, "{} m/s too fast"))
        })
    }

    fn enter(&self, (): &mut (), (): (), ctx: &mut Context) {
        spring(
            ctx,
            Flight::new(Self::FLIGHT).forbidding(&[Flight::HANG]),
            self.height,
            -ctx.facing() * self.speed,
        );
    }
}
