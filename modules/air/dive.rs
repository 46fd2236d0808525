use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};

/// Throws the body forward on attack, at speed, and ends in a slide.
///
/// It starts on the ground, or in a flight that allows `dive`. It cannot be steered, and catches
/// no ledge. Jump gets up from the slide.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct Dive {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The slowest speed that dives.
    #[reflect(@Field::SPEED)]
    pub min_speed: f32,
    /// The speed that it adds.
    #[reflect(@Field::SPEED)]
    pub boost: f32,
    /// The most that this gives.
    #[reflect(@Field::SPEED)]
    pub max_speed: f32,
    /// How high a dive from the ground rises.
    #[reflect(@Field::METRES)]
    pub height: f32,
    /// How fast the slide loses speed.
    #[reflect(@Field::ACCELERATION.min(0.1))]
    pub braking: f32,
}

impl Default for Dive {
    fn default() -> Self {
        Self {
            priority: 20,
            enabled: true,
            min_speed: 4.0,
            boost: 3.0,
            max_speed: 16.2,
            height: 0.4,
            braking: 14.0,
        }
    }
}

const FLIGHT: Flight = Flight::new(Dive::FLIGHT).forbidding(&[Flight::HANG, Flight::DIVE]);

impl Dive {
    /// The name of its flight.
    pub const FLIGHT: &str = "dive";
    /// Its phase in the air.
    pub const DIVING: &str = "dive";
    /// Its phase on the ground.
    pub const BELLY_SLIDE: &str = "belly_slide";
}

impl Module for Dive {
    const INFO: ModuleInfo =
        ModuleInfo::state("Dive", "Throws the body forward on attack, and ends in a slide.")
            .family("Air")
            .needs(&["AirMove"])
            .restful();
    const OBSERVES: bool = false;
    const DEMOS: &[Demo] = &[Demo::new(
        "Dive",
        FLIGHT.name,
        &[Cue::RUN_UP, Cue::new(Stick::Forward, &[IntentButton::ATTACK], Until::Landed)],
    )];
    type State = ();
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.scaled_by("ice", &[("braking", 0.15)]);
        let prone = |_: &_, _| {
            Pose::even(Limb::new(172.0, 8.0, 5.0), Limb::new(-5.0, 5.0, 12.0)).pitch(85.0).sink(0.72)
        };
        declarations.button(IntentButton::ATTACK).other_names(&["belly slide", "lunge"]);
        declarations
            .flight(Self::FLIGHT, Pose::fall)
            .phase(Self::DIVING, prone)
            .phase(Self::BELLY_SLIDE, prone);
    }

    fn can_start(&self, (): &(), ctx: &Context) -> Result<(), Reason> {
        require(ctx.pressed(IntentButton::ATTACK), "attack was not pressed")?;
        require(ctx.flight().allows(Flight::DIVE), "this flight allows no dive")?;
        require(ctx.horizontal_velocity().length() >= self.min_speed, "slower than Min Speed").map_err(
            |reason| ctx.miss(reason, || Miss::too_slow(self.min_speed - ctx.horizontal_velocity().length())),
        )
    }

    fn enter(&self, (): &mut (), (): (), ctx: &mut Context) {
        ctx.consume(IntentButton::ATTACK);
        let speed = ctx.horizontal_velocity().length();
        ctx.face(ctx.horizontal_velocity());
        let velocity = ctx.facing() * (speed + self.boost).min(self.max_speed.max(speed));
        match ctx.is_grounded() {
            true => ctx.jump(FLIGHT, self.height, velocity),
            false => ctx.launch(FLIGHT, velocity + ctx.up() * ctx.upward_speed()),
        }
    }

    fn tick(&self, (): &mut (), ctx: &mut Context) -> Status {
        if *ctx.flight() == FLIGHT {
            ctx.set_phase(Self::DIVING, 0.0);
            ctx.fly(ctx.horizontal_velocity());
            return Status::Running;
        }
        let is_over = !ctx.is_grounded() || ctx.velocity().length() < 0.5;
        if ctx.pressed(IntentButton::JUMP) || (is_over && !ctx.just_started()) {
            return Status::Done;
        }
        ctx.set_phase(Self::BELLY_SLIDE, 0.0);
        brake(ctx, self.braking);
        Status::Running
    }
}
