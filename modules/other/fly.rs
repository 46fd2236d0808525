use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};

/// Flies freely, from one press of fly to the next.
///
/// Forward follows the look up and down, jump rises, crouch sinks and sprint is faster. Solids
/// still block it.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct Fly {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The speed with the stick fully tilted.
    #[reflect(@Field::SPEED)]
    pub speed: f32,
    /// Multiplies the speed while sprint is held.
    #[reflect(@Field::PLAIN)]
    pub sprint_scale: f32,
    /// How fast it gains and loses speed.
    #[reflect(@Field::ACCELERATION)]
    pub acceleration: f32,
    /// Forward climbs and dives with the look.
    pub follows_look: bool,
}

impl Default for Fly {
    fn default() -> Self {
        Self {
            priority: 40,
            enabled: true,
            speed: 8.0,
            sprint_scale: 2.5,
            acceleration: 40.0,
            follows_look: true,
        }
    }
}

impl Fly {
    /// The name of its flight.
    pub const FLIGHT: &str = "fly";
}

impl Module for Fly {
    const INFO: ModuleInfo = ModuleInfo::state("Fly", "Flies freely, from one press of fly to the next.")
        .family("Other")
        .without_stances()
        .restful();
    const OBSERVES: bool = false;
    type State = ();
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations
            .button(IntentButton::FLY)
            .button(IntentButton::JUMP)
            .button(IntentButton::CROUCH)
            .button(IntentButton::SPRINT);
        declarations.other_names(&["flight", "spectator"]).flight(Self::FLIGHT, Pose::fall);
        declarations.pose(|view, _| {
            let arms = [Limb::new(170.0, 5.0, 0.0), Limb::new(-10.0, 10.0, 10.0)];
            let legs = [Limb::new(0.0, 0.0, 5.0), Limb::new(25.0, 0.0, 60.0)];
            Pose::new(arms, legs).pitch(75.0 * (view.speed / 6.0).min(1.0))
        });
    }

    fn can_start(&self, (): &(), ctx: &Context) -> Result<(), Reason> {
        require(ctx.pressed(IntentButton::FLY), "fly was not pressed")
    }

    fn enter(&self, (): &mut (), (): (), ctx: &mut Context) {
        ctx.consume(IntentButton::FLY);
        ctx.launch(Flight::new(Self::FLIGHT), ctx.velocity());
    }

    fn tick(&self, (): &mut (), ctx: &mut Context) -> Status {
        if ctx.take_press(IntentButton::FLY) {
            return Status::Done;
        }
        ctx.consume(IntentButton::JUMP);
        let wanted = free_direction(ctx, self.follows_look)
            * self.speed
            * if ctx.held(IntentButton::SPRINT) { self.sprint_scale } else { 1.0 };
        ctx.turn_toward(wanted, 540.0);
        ctx.float(ctx.velocity().move_towards(wanted, self.acceleration * ctx.dt()));
        Status::Running
    }
}

/// Where the input points in three dimensions, up to 1 long.
pub(super) fn free_direction(ctx: &Context, follows_look: bool) -> Vec3 {
    let ahead = ctx.horizontal(ctx.look()).normalize_or(ctx.facing());
    let forward = if follows_look { ctx.stick().dot(ahead) } else { 0.0 };
    let lift = f32::from(ctx.held(IntentButton::JUMP)) - f32::from(ctx.held(IntentButton::CROUCH));
    (ctx.movement() + (ctx.look() - ahead) * forward + ctx.up() * lift).clamp_length_max(1.0)
}
