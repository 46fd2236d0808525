use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};

/// Moves as an animation's root does, for a roll, a lunge or a whole walk cycle.
///
/// It runs while the game sets `root_velocity` on the character's `Intent`. The move is swept like
/// any other: it climbs steps, slides along walls and falls off edges.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct RootMotion {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// Multiplies the animation's velocity.
    #[reflect(@Field::PLAIN)]
    pub scale: f32,
    /// How fast the stick turns the body meanwhile.
    #[reflect(@Field::TURN_RATE)]
    pub turn_rate: f32,
    /// The animation's rise and fall take the place of gravity.
    pub lifts: bool,
}

impl Default for RootMotion {
    fn default() -> Self {
        Self { priority: 14, enabled: true, scale: 1.0, turn_rate: 360.0, lifts: false }
    }
}

impl Module for RootMotion {
    const INFO: ModuleInfo = ModuleInfo::state("RootMotion", "Moves as an animation's root does.")
        .family("Other")
        .needs(&["AirMove"])
        .restful();
    const OBSERVES: bool = false;
    type State = ();
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.other_names(&["animation"]);
    }

    fn can_start(&self, (): &(), ctx: &Context) -> Result<(), Reason> {
        require(ctx.root_velocity().is_some(), "no animation asks for it")
    }

    fn tick(&self, (): &mut (), ctx: &mut Context) -> Status {
        let Some(velocity) = ctx.root_velocity().map(|velocity| velocity * self.scale) else {
            return Status::Done;
        };
        if self.lifts && (!ctx.is_grounded() || velocity.dot(ctx.up()) > 0.01) {
            ctx.coast(velocity);
        } else {
            // With no run-up, so that it covers exactly the animation's distance.
            ctx.set_velocity(ctx.horizontal(velocity) + ctx.up() * ctx.upward_speed());
            travel(ctx, ctx.horizontal_velocity());
        }
        ctx.turn_toward(ctx.stick(), self.turn_rate);
        Status::Running
    }
}
