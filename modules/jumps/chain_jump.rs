use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};

use super::jump::Jump;

/// Jumps higher when jump follows soon after a landing: a double, and then a triple.
///
/// The triple needs speed. It cannot be cut short, and catches no ledge.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct ChainJump {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// How long after landing the next jump still chains.
    #[reflect(@Field::SECONDS)]
    pub window: f32,
    /// How long before landing a press is remembered.
    #[reflect(@Field::SECONDS)]
    pub buffer_time: f32,
    /// The part of the run-up's speed that is carried into the air.
    #[reflect(@Field::PLAIN)]
    pub speed_kept: f32,
    /// How high the second jump rises with the button held.
    #[reflect(@Field::METRES.group("Double"))]
    pub double_height: f32,
    /// How high it rises on a tap.
    #[reflect(@Field::METRES)]
    pub min_height: f32,
    /// The height that it gains for each m/s of the run-up.
    #[reflect(@Field::unit("m per m/s"))]
    pub speed_bonus: f32,
    /// How high the third jump rises.
    #[reflect(@Field::METRES.group("Triple"))]
    pub triple_height: f32,
    /// The speed above which there is a third jump.
    #[reflect(@Field::SPEED)]
    pub triple_min_speed: f32,
}

impl Default for ChainJump {
    fn default() -> Self {
        Self {
            priority: 16,
            enabled: true,
            window: 0.2,
            buffer_time: 0.1,
            speed_kept: 1.0,
            double_height: 1.8,
            min_height: 0.5,
            speed_bonus: 0.0,
            triple_height: 2.8,
            triple_min_speed: 3.5,
        }
    }
}

/// Long enough for the ground to take off what the air added to the speed.
const TOUCH_DOWN: Cue = Cue::new(Stick::Forward, &[], Until::Seconds(0.1));
const BOUND: Cue = Cue::jump(Stick::Forward, Until::Landed);

impl ChainJump {
    /// The name of the second jump's flight.
    pub const DOUBLE: &str = "double_jump";
    /// The name of the third jump's flight.
    pub const TRIPLE: &str = "triple_jump";
}

impl Module for ChainJump {
    const INFO: ModuleInfo =
        ModuleInfo::state("ChainJump", "Jumps higher soon after a landing: a double, then a triple.")
            .family("Jumps")
            .needs(&["Jump"])
            .only_on_ground()
            .restful();
    const OBSERVES: bool = false;
    const DEMOS: &[Demo] = &[
        Demo::new("Double, standing", Self::DOUBLE, &[Cue::jump(Stick::Still, Until::Landed); 2]),
        Demo::new("Double, running", Self::DOUBLE, &[Cue::RUN_UP, BOUND, TOUCH_DOWN, BOUND]),
        Demo::new("Triple", Self::TRIPLE, &[Cue::RUN_UP, BOUND, TOUCH_DOWN, BOUND, TOUCH_DOWN, BOUND]),
    ];
    type State = ();
    /// The flight, and its height.
    type Found = (Flight, f32);

    fn declare(declarations: &mut Declarations) {
        declarations.button(IntentButton::JUMP).other_names(&["triple jump"]);
        declarations
            .flight(Self::DOUBLE, |_, _| {
                Pose::even(Limb::new(20.0, 150.0, 10.0), Limb::new(20.0, 14.0, 40.0))
            })
            .flight(Self::TRIPLE, |view, gait| Pose::somersault(view, gait, 1.0, 0.9));
    }

    fn can_start(&self, (): &(), ctx: &Context) -> Result<Self::Found, Reason> {
        require(ctx.pressed_within(self.buffer_time, IntentButton::JUMP), "jump was not pressed")?;
        on_ground(ctx)?;
        require(ctx.within(self.window, ctx.landing().at), "past Window").map_err(|reason| {
            ctx.miss(reason, || Miss::too_late(ctx.since(ctx.landing().at) - self.window))
        })?;
        let speed = ctx.velocity().length();
        match ctx.landing().flight {
            Jump::FLIGHT => Ok((
                Flight::new(Self::DOUBLE).cut_by(IntentButton::JUMP, self.min_height),
                self.double_height + self.speed_bonus * speed,
            )),
            Self::DOUBLE if speed > self.triple_min_speed => {
                Ok((Flight::new(Self::TRIPLE).forbidding(&[Flight::HANG]), self.triple_height))
            }
            Self::DOUBLE => {
                Err(ctx.miss("too slow for a triple", || Miss::too_slow(self.triple_min_speed - speed)))
            }
            _ => Err("the last flight was no single or double jump"),
        }
    }

    fn enter(&self, (): &mut (), (flight, height): Self::Found, ctx: &mut Context) {
        spring(ctx, flight, height, ctx.velocity() * self.speed_kept);
    }
}
