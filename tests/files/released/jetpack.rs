use bevy::prelude::*;
use bevy_character_modules::authoring::*;

/// Rises on a second press of jump, while it is held and there is fuel.
#[derive(Component, Reflect, Clone, PartialEq)]
pub struct Jetpack {
    pub priority: i32,
    pub enabled: bool,
    /// The speed upward.
    #[reflect(@Field::SPEED)]
    pub rise_speed: f32,
    /// How hard it pushes and steers.
    #[reflect(@Field::ACCELERATION)]
    pub thrust: f32,
    /// How long a full tank lasts. The ground fills it.
    #[reflect(@Field::SECONDS)]
    pub fuel: f32,
}

impl Default for Jetpack {
    fn default() -> Self {
        Self { priority: 8, enabled: true, rise_speed: 5.0, thrust: 30.0, fuel: 1.5 }
    }
}

impl Module for Jetpack {
    const INFO: ModuleInfo =
        ModuleInfo::state("Jetpack", "Rises while jump is held.").family("Air").needs(&["AirMove"]);
    /// The seconds of fuel that are burnt.
    type State = f32;
    type Found = ();

    fn observe(&self, burnt: &mut f32, ctx: &mut Context) {
        if ctx.is_grounded() {
            *burnt = 0.0;
        }
    }

    fn can_start(&self, burnt: &f32, ctx: &Context) -> Result<(), Reason> {
        if ctx.is_grounded() || !ctx.pressed(IntentButton::JUMP) {
            return Err("jump was not pressed in the air");
        }
        if *burnt >= self.fuel { Err("the tank is empty") } else { Ok(()) }
    }

    fn enter(&self, _: &mut f32, (): (), ctx: &mut Context) {
        ctx.consume(IntentButton::JUMP);
        ctx.launch(Flight::new("jetpack"), ctx.velocity());
    }

    fn tick(&self, burnt: &mut f32, ctx: &mut Context) -> Status {
        if !ctx.held(IntentButton::JUMP) || *burnt >= self.fuel {
            return Status::Done;
        }
        *burnt += ctx.dt();
        let wanted = (ctx.up() + ctx.stick()) * self.rise_speed;
        ctx.float(ctx.velocity().move_towards(wanted, self.thrust * ctx.dt()));
        Status::Running
    }
}
