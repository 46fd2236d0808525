use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::Miss};

/// Jumps from the ground: high while the button is held, low when it is tapped.
///
/// It starts a flight and ends at once, so Air Move takes over in the same tick. A press just
/// after walking off an edge, or just before landing, still counts.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct Jump {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// How high the feet rise with the button held.
    #[reflect(@Field::METRES.group("Height"))]
    pub height: f32,
    /// How high they rise on a tap.
    #[reflect(@Field::METRES)]
    pub min_height: f32,
    /// The height gained for each m/s of the run-up.
    #[reflect(@Field::unit("m per m/s"))]
    pub speed_bonus: f32,
    /// The part of the run-up's speed that is carried into the air.
    #[reflect(@Field::PLAIN)]
    pub speed_kept: f32,
    /// How long after walking off an edge it can still jump.
    #[reflect(@Field::SECONDS.group("Forgiveness"))]
    pub coyote_time: f32,
    /// How long before landing a press is remembered.
    #[reflect(@Field::SECONDS)]
    pub buffer_time: f32,
}

impl Default for Jump {
    fn default() -> Self {
        Self {
            priority: 15,
            enabled: true,
            height: 1.2,
            min_height: 0.5,
            speed_bonus: 0.0,
            speed_kept: 1.0,
            coyote_time: 0.1,
            buffer_time: 0.1,
        }
    }
}

impl Jump {
    /// The name of its flight.
    pub const FLIGHT: &str = "jump";
}

impl Module for Jump {
    const INFO: ModuleInfo =
        ModuleInfo::state("Jump", "Jumps from the ground: high when held, low when tapped.")
            .family("Jumps")
            .needs(&["AirMove"])
            .on_foot_only_by(&[Prompt::Button])
            .restful();
    const OBSERVES: bool = false;
    const DEMOS: &[Demo] = &[
        Demo::new("Jump, standing", Self::FLIGHT, &[Cue::jump(Stick::Still, Until::Landed)]),
        Demo::new("Jump, running", Self::FLIGHT, &[Cue::RUN_UP, Cue::jump(Stick::Forward, Until::Landed)]),
        Demo::new("Jump, tapped", Self::FLIGHT, &[Cue::jump(Stick::Still, Until::Seconds(0.0))]),
    ];
    type State = ();
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.button(IntentButton::JUMP).other_names(&["coyote time", "jump buffer"]);
        declarations.flight(Self::FLIGHT, Pose::fall);
    }

    fn can_start(&self, (): &(), ctx: &Context) -> Result<(), Reason> {
        if !ctx.pressed_within(self.buffer_time, IntentButton::JUMP) {
            return Err("jump was not pressed");
        }
        let just_walked_off =
            *ctx.flight() == Flight::FALL && ctx.within(self.coyote_time, ctx.grounded_at());
        let late = || {
            Miss::too_late(ctx.since(ctx.grounded_at()) - self.coyote_time)
                .filter(|_| *ctx.flight() == Flight::FALL)
        };
        (ctx.is_grounded() || just_walked_off)
            .then_some(())
            .ok_or_else(|| ctx.miss("in the air, past Coyote Time", late))
    }

    fn enter(&self, (): &mut (), (): (), ctx: &mut Context) {
        ctx.consume(IntentButton::JUMP);
        let flight = Flight::new(Self::FLIGHT).cut_by(IntentButton::JUMP, self.min_height);
        ctx.jump(flight, self.height_at(ctx), ctx.horizontal_velocity() * self.speed_kept);
    }

    fn draw(&self, (): &(), ctx: &Context) {
        if ctx.is_grounded() {
            let ahead = ctx.facing() * (ctx.girth() + 0.3);
            ctx.draw(
                ctx.at_height(self.height_at(ctx)),
                ctx.at_height(self.height_at(ctx)) + ahead,
                "Height",
            );
            ctx.draw(ctx.at_height(self.min_height), ctx.at_height(self.min_height) + ahead, "Min Height");
        }
    }

    fn warning(&self) -> Option<&'static str> {
        (self.min_height > self.height)
            .then_some("Min Height is above Height, so a tap jumps as high as a hold")
    }
}

impl Jump {
    fn height_at(&self, ctx: &Context) -> f32 {
        self.height + self.speed_bonus * ctx.horizontal_velocity().length()
    }
}
