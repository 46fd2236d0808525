use bevy::prelude::*;
use bevy_character_modules::{Water, authoring::*, declaring::*, parts::*};

/// Stops in the air on crouch, and slams straight down.
///
/// It is committed, and catches no ledge. It sends the event `pounded` when it lands, and water ends it.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct GroundPound {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// How long it hangs before it drops.
    #[reflect(@Field::SECONDS)]
    pub wind_up: f32,
    /// The speed downward.
    #[reflect(@Field::SPEED.min(0.1))]
    pub speed: f32,
    /// How long it stays down after landing.
    #[reflect(@Field::SECONDS)]
    pub recovery: f32,
}

impl Default for GroundPound {
    fn default() -> Self {
        Self { priority: 7, enabled: true, wind_up: 0.25, speed: 16.9, recovery: 0.15 }
    }
}

impl GroundPound {
    /// The name of its flight.
    pub const FLIGHT: &str = "ground_pound";
    /// The phase in which it hangs in the air.
    pub const WIND_UP: &str = "wind_up";
    /// The phase in which it drops.
    pub const DROP: &str = "drop";
    /// The phase after it has landed.
    pub const RECOVER: &str = "recover";
}

impl Module for GroundPound {
    const INFO: ModuleInfo =
        ModuleInfo::state("GroundPound", "Stops in the air on crouch, and slams straight down.")
            .family("Air")
            .needs(&["AirMove"])
            .committed()
            .only_in_air()
            .restful();
    const OBSERVES: bool = false;
    type State = ();
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.button(IntentButton::CROUCH).other_names(&["stomp", "slam"]);
        declarations
            .flight(Self::FLIGHT, Pose::fall)
            .phase(Self::WIND_UP, |view, _| Pose::tuck().pitch(360.0 * view.progress))
            .phase(Self::DROP, |_, _| {
                Pose::even(Limb::new(20.0, 120.0, 20.0), Limb::new(90.0, 14.0, 10.0)).sink(0.7).bend(15.0)
            })
            .phase(Self::RECOVER, Pose::get_up);
        declarations.clip(Self::DROP, &["ground_pound"]).clip(Self::FLIGHT, &[]);
        declarations.event("pounded");
    }

    fn can_start(&self, (): &(), ctx: &Context) -> Result<(), Reason> {
        require(ctx.pressed(IntentButton::CROUCH), "crouch was not pressed")?;
        // Crouch and jump in the same tick mean a crouched jump.
        require(ctx.since(ctx.grounded_at()) > 0.0, "on the ground")
    }

    fn enter(&self, (): &mut (), (): (), ctx: &mut Context) {
        ctx.consume(IntentButton::CROUCH);
        ctx.launch(Flight::new(Self::FLIGHT).forbidding(&[Flight::HANG, Flight::DIVE]), Vec3::ZERO);
        ctx.shed_drift();
    }

    fn tick(&self, (): &mut (), ctx: &mut Context) -> Status {
        let since_landing = ctx.since(ctx.landing().at);
        if since_landing <= ctx.state_time() {
            if since_landing > self.recovery || !ctx.is_grounded() {
                return Status::Done;
            }
            ctx.set_phase(Self::RECOVER, since_landing / self.recovery);
            ctx.walk(Vec3::ZERO);
        } else if ctx.state_time() < self.wind_up - 1e-4 {
            ctx.set_phase(Self::WIND_UP, ctx.state_time() / self.wind_up);
            ctx.float(Vec3::ZERO);
        } else {
            let is_held_up = ctx.blocked_by().is_some() && -ctx.upward_speed() < 0.1 * self.speed;
            if is_held_up || ctx.inside::<Water>(ctx.at_height(ctx.height() / 2.0)).is_some() {
                return Status::Done;
            }
            ctx.set_phase(Self::DROP, 0.0);
            ctx.coast(-ctx.up() * self.speed);
            if ctx.is_grounded() {
                ctx.announce("pounded");
            }
        }
        Status::Running
    }
}
