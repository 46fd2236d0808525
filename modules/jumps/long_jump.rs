use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};

/// Leaps far and low out of a crouch slide.
///
/// Press jump while the slide is faster than Min Speed. The leap multiplies that speed by Speed Scale, up to
/// Max Speed, and falls under a gravity of its own.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct LongJump {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The speed above which a slide can be leapt from.
    #[reflect(@Field::SPEED)]
    pub min_speed: f32,
    /// Multiplies the speed of the slide.
    #[reflect(@Field::PLAIN)]
    pub speed_scale: f32,
    /// The most that this gives. The air does not slow it below this.
    #[reflect(@Field::SPEED)]
    pub max_speed: f32,
    /// How high it rises.
    #[reflect(@Field::METRES)]
    pub height: f32,
    /// Multiplies gravity for this flight.
    #[reflect(@Field::PLAIN.min(0.01))]
    pub gravity_scale: f32,
}

impl Default for LongJump {
    fn default() -> Self {
        Self {
            priority: 19,
            enabled: true,
            min_speed: 3.4,
            speed_scale: 1.5,
            max_speed: 10.0,
            height: 0.9,
            gravity_scale: 0.5,
        }
    }
}

impl LongJump {
    /// The name of its flight.
    pub const FLIGHT: &str = "long_jump";
}

impl Module for LongJump {
    const INFO: ModuleInfo = ModuleInfo::state("LongJump", "Leaps far and low out of a crouch slide.")
        .family("Jumps")
        .needs(&["CrouchSlide", "AirMove"])
        .restful();
    const OBSERVES: bool = false;
    const DEMOS: &[Demo] = &[Demo::new(
        "Long jump",
        Self::FLIGHT,
        &[
            Cue::RUN_UP,
            Cue::new(Stick::Forward, &[IntentButton::CROUCH], Until::Seconds(0.0)),
            Cue::jump(Stick::Forward, Until::Landed).holding(&[IntentButton::CROUCH]),
        ],
    )];
    type State = ();
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.button(IntentButton::JUMP).other_names(&["slide jump"]);
        declarations.flight(Self::FLIGHT, |_, _| {
            let legs = [Limb::new(85.0, 4.0, 20.0), Limb::new(-25.0, 4.0, 45.0)];
            Pose::new([Limb::new(-70.0, 25.0, 5.0); 2], legs).pitch(25.0)
        });
    }

    fn can_start(&self, (): &(), ctx: &Context) -> Result<(), Reason> {
        jump_pressed(ctx)?;
        require(ctx.is_running("CrouchSlide"), "not in a crouch slide")?;
        require(ctx.velocity().length() > self.min_speed, "slower than Min Speed")
            .map_err(|reason| ctx.miss(reason, || Miss::too_slow(self.min_speed - ctx.velocity().length())))
    }

    fn enter(&self, (): &mut (), (): (), ctx: &mut Context) {
        let velocity = (ctx.horizontal_velocity() * self.speed_scale).clamp_length_max(self.max_speed);
        ctx.face(velocity);
        spring(
            ctx,
            Flight::new(Self::FLIGHT).gravity_scale(self.gravity_scale).free_speed(self.max_speed),
            self.height,
            velocity,
        );
    }
}
