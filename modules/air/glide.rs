use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};

/// Floats down for as long as jump is held.
///
/// It starts on a jump in the air that nothing of a higher priority takes.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct Glide {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The speed downward.
    #[reflect(@Field::SPEED)]
    pub fall_speed: f32,
    /// How fast a faster fall is slowed to that.
    #[reflect(@Field::ACCELERATION)]
    pub braking: f32,
    /// The level speed with the stick fully tilted.
    #[reflect(@Field::SPEED)]
    pub speed: f32,
    /// How hard the stick steers.
    #[reflect(@Field::ACCELERATION)]
    pub acceleration: f32,
    /// How fast the body turns toward the stick.
    #[reflect(@Field::TURN_RATE)]
    pub turn_rate: f32,
}

impl Default for Glide {
    fn default() -> Self {
        Self {
            priority: 2,
            enabled: true,
            fall_speed: 2.0,
            braking: 60.0,
            speed: 6.0,
            acceleration: 10.0,
            turn_rate: 240.0,
        }
    }
}

impl Glide {
    /// The name of its flight.
    pub const FLIGHT: &str = "glide";
}

impl Module for Glide {
    const INFO: ModuleInfo = ModuleInfo::state("Glide", "Floats down for as long as jump is held.")
        .family("Air")
        .needs(&["AirMove"])
        .only_in_air()
        .restful();
    const OBSERVES: bool = false;
    type State = ();
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.button(IntentButton::JUMP).other_names(&["parachute", "hover", "float"]);
        declarations.flight(Self::FLIGHT, Pose::fall);
        declarations
            .pose(|_, _| Pose::even(Limb::new(5.0, 92.0, 0.0), Limb::new(-8.0, 10.0, 10.0)).pitch(55.0));
    }

    fn can_start(&self, (): &(), ctx: &Context) -> Result<(), Reason> {
        jump_pressed(ctx)?;
        require(ctx.held(IntentButton::JUMP), "jump is not held")?;
        in_air(ctx)
    }

    fn enter(&self, (): &mut (), (): (), ctx: &mut Context) {
        ctx.consume(IntentButton::JUMP);
        ctx.launch(Flight::new(Self::FLIGHT), ctx.velocity());
    }

    fn tick(&self, (): &mut (), ctx: &mut Context) -> Status {
        if ctx.is_grounded() || !ctx.held(IntentButton::JUMP) {
            return Status::Done;
        }
        ctx.turn_toward(ctx.stick(), self.turn_rate);
        sink(
            ctx,
            self.fall_speed,
            self.braking,
            ctx.horizontal_velocity().move_towards(ctx.stick() * self.speed, self.acceleration * ctx.dt()),
        );
        Status::Running
    }
}
