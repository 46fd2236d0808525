use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};

/// Jumps again in the air.
///
/// The count is refilled by the ground, a hold or water. It never slows a rise that is stronger.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct AirJump {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The jumps in one stay in the air.
    pub count: u32,
    /// How high it rises from where it starts, with the button held.
    #[reflect(@Field::METRES)]
    pub height: f32,
    /// How high it rises on a tap.
    #[reflect(@Field::METRES)]
    pub min_height: f32,
    /// Turns the level speed to where the stick points.
    pub redirects: bool,
}

impl Default for AirJump {
    fn default() -> Self {
        Self { priority: 5, enabled: true, count: 1, height: 1.0, min_height: 0.4, redirects: true }
    }
}

impl AirJump {
    /// The name of its flight.
    pub const FLIGHT: &str = "air_jump";
}

impl Module for AirJump {
    const INFO: ModuleInfo = ModuleInfo::state("AirJump", "Jumps again in the air.")
        .family("Jumps")
        .needs(&["AirMove"])
        .only_in_air()
        .restful();
    const DEMOS: &[Demo] = &[Demo::new(
        "Air jump",
        Self::FLIGHT,
        &[Cue::RUN_UP, Cue::jump(Stick::Forward, Until::Apex), Cue::jump(Stick::Forward, Until::Landed)],
    )];
    type State = AirUses;
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.button(IntentButton::JUMP).saves::<AirUses>().other_names(&["double jump"]);
        declarations.flight(Self::FLIGHT, |view, gait| Pose::somersault(view, gait, 1.0, 0.4));
        declarations.clip(Self::FLIGHT, &[Self::FLIGHT, "double_jump", "front_flip"]);
    }

    fn observe(&self, uses: &mut AirUses, ctx: &mut Context) {
        uses.refill(ctx);
    }

    fn can_start(&self, uses: &AirUses, ctx: &Context) -> Result<(), Reason> {
        jump_pressed(ctx)?;
        in_air(ctx)?;
        require(uses.0 < self.count, "no air jumps left")
    }

    fn enter(&self, uses: &mut AirUses, (): (), ctx: &mut Context) {
        uses.0 += 1;
        let velocity = ctx.horizontal_velocity();
        let velocity = ctx
            .stick_direction()
            .filter(|_| self.redirects)
            .map_or(velocity, |stick| stick * velocity.length());
        spring(
            ctx,
            Flight::new(Self::FLIGHT)
                .cut_by(IntentButton::JUMP, self.min_height)
                .free_speed(ctx.flight().free_speed),
            self.height,
            velocity,
        );
    }
}
