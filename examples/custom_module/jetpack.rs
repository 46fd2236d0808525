use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};

/// Rises while its button is held and there is fuel.
#[derive(Component, Reflect, Clone, PartialEq)]
pub struct Jetpack {
    pub priority: i32,
    pub enabled: bool,
    /// The button that fires it.
    pub button: IntentButton,
    /// The speed upward.
    #[reflect(@Field::SPEED)]
    pub rise_speed: f32,
    /// How hard it pushes and steers.
    #[reflect(@Field::ACCELERATION)]
    pub thrust: f32,
    /// How long a full tank lasts. The ground fills it.
    #[reflect(@Field::SECONDS.min(0.1))]
    pub fuel: f32,
}

pub const BOOST: IntentButton = IntentButton::new("boost");

impl Default for Jetpack {
    fn default() -> Self {
        Self { priority: 16, enabled: true, button: BOOST, rise_speed: 5.0, thrust: 30.0, fuel: 1.5 }
    }
}

/// A marker. A level file places it as `fuel: (seconds: 2)`.
#[derive(Component, Reflect, Clone, Copy, Default)]
pub struct FuelCan {
    /// The flying time that it holds.
    #[reflect(@Field::SECONDS)]
    pub seconds: f32,
}

impl Surface for FuelCan {}

/// A message to the game: this can is within reach, and the tank has room.
pub struct FoundCan(pub Entity);

/// A message from the game: these seconds of fuel go into the tank.
pub struct Refuel(pub f32);

impl Module for Jetpack {
    const INFO: ModuleInfo = ModuleInfo::state("Jetpack", "Rises while its button is held.")
        .family("Air")
        .needs(&["AirMove"])
        .without_stances()
        .restful();
    /// The seconds of fuel that are burnt.
    type State = f32;
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations
            .button_on(BOOST, KeyCode::KeyQ)
            .marker(Marker::new::<FuelCan>("fuel").volume().color([1.0, 0.5, 0.1, 1.0]))
            .finds::<FuelCan>()
            .emits::<FoundCan>()
            .saves::<Self::State>()
            .other_names(&["rocket"])
            .pose(|view, _| {
                Pose::even(Limb::new(-25.0, 30.0, 15.0), Limb::new(-5.0, 4.0, 30.0)).pitch(5.0 * view.speed)
            });
    }

    fn observe(&self, burnt: &mut f32, ctx: &mut Context) {
        let poured: f32 = ctx.received::<Refuel>().map(|refuel| refuel.0).sum();
        *burnt = if ctx.is_grounded() { 0.0 } else { (*burnt - poured).max(0.0) };
        if let Some(can) = ctx.markers::<FuelCan>(ctx.height()).next().filter(|_| *burnt > 0.0) {
            ctx.emit(FoundCan(can.entity));
        }
    }

    fn can_start(&self, burnt: &f32, ctx: &Context) -> Result<(), Reason> {
        require(ctx.held(self.button), "its button is not held")?;
        require(*burnt < self.fuel, "the tank is empty")?;
        has_settled(ctx)
    }

    fn enter(&self, _: &mut f32, (): (), ctx: &mut Context) {
        ctx.launch(Flight::new("jetpack"), ctx.velocity());
    }

    fn tick(&self, burnt: &mut f32, ctx: &mut Context) -> Status {
        if !ctx.held(self.button) || *burnt >= self.fuel {
            return Status::Done;
        }
        *burnt += ctx.dt();
        let wanted = (ctx.up() + ctx.stick()) * self.rise_speed;
        ctx.turn_toward(ctx.stick(), 360.0);
        ctx.float(ctx.velocity().move_towards(wanted, self.thrust * ctx.dt()));
        Status::Running
    }
}
