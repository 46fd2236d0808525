use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};

/// Slides down ground that is too steep for its surface.
///
/// Ground marked `Slippery` slides sooner. The slide runs out on flatter ground, and can be
/// steered across the slope and jumped out of. What is steeper than the motor's Max Slope is no
/// ground at all, and is fallen down.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct SlopeSlide {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The slope from which ordinary ground slides.
    #[reflect(@Field::DEGREES)]
    pub angle: f32,
    /// The slope from which slippery ground slides.
    #[reflect(@Field::DEGREES)]
    pub slippery_angle: f32,
    /// The pull down a sheer slope. A gentler one has its share of it.
    #[reflect(@Field::ACCELERATION)]
    pub acceleration: f32,
    /// The fastest slide.
    #[reflect(@Field::SPEED)]
    pub max_speed: f32,
    /// How hard the stick steers across the slope.
    #[reflect(@Field::ACCELERATION)]
    pub steering: f32,
    /// How fast it slows on flatter ground.
    #[reflect(@Field::ACCELERATION.min(0.1))]
    pub run_out: f32,
}

impl Default for SlopeSlide {
    fn default() -> Self {
        Self {
            priority: 13,
            enabled: true,
            angle: 38.0,
            slippery_angle: 15.0,
            acceleration: 20.0,
            max_speed: 14.0,
            steering: 8.0,
            run_out: 25.0,
        }
    }
}

/// On flatter ground it gets up below this speed, in metres a second.
const GET_UP_SPEED: f32 = 3.0;

impl SlopeSlide {
    /// Its phase.
    pub const SLIDE: &str = "slide";
}

/// Ground that Slope Slide slides on sooner.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct Slippery;

impl Surface for Slippery {}

impl Module for SlopeSlide {
    const INFO: ModuleInfo =
        ModuleInfo::state("SlopeSlide", "Slides down ground that is too steep for its surface.")
            .family("Ground")
            .needs(&["GroundMove"])
            .only_on_ground()
            .restful();
    const OBSERVES: bool = false;
    type State = Dwell;
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.marker(Marker::new::<Slippery>("slippery").named_by_word().color([0.7, 0.92, 1.0, 1.0]));
        declarations.saves::<Dwell>().other_names(&["slippery", "steep"]).phase(Self::SLIDE, Pose::sit);
    }

    fn can_start(&self, dwell: &Dwell, ctx: &Context) -> Result<(), Reason> {
        on_ground(ctx)?;
        self.downhill(ctx).ok_or("the ground is not too steep")?;
        dwell.may_start(ctx)
    }

    fn tick(&self, dwell: &mut Dwell, ctx: &mut Context) -> Status {
        let (downhill, velocity) = (self.downhill(ctx), ctx.horizontal_velocity());
        if dwell.ends(ctx.is_grounded() && (downhill.is_some() || velocity.length() > GET_UP_SPEED), ctx) {
            return Status::Done;
        }
        ctx.set_phase(Self::SLIDE, 0.0);
        let Some(downhill) = downhill else {
            brake(ctx, self.run_out);
            return Status::Running;
        };
        let pull = downhill * self.acceleration + ctx.stick().reject_from(downhill) * self.steering;
        if velocity.dot(downhill) > 0.0 {
            ctx.turn_toward(velocity, 360.0);
        }
        ctx.walk((velocity + pull * ctx.dt()).clamp_length_max(self.max_speed));
        Status::Running
    }
}

impl SlopeSlide {
    /// The horizontal way down, as long as the sine of the slope, if the ground is too steep.
    fn downhill(&self, ctx: &Context) -> Option<Vec3> {
        let ground = ctx.ground()?;
        let slope = ctx.slope(ground.normal) + 0.01;
        let is_slippery =
            || ctx.solid(ground.collider).is_some_and(|solid| ctx.surface::<Slippery>(&solid).is_some());
        (slope > 0.5 && (slope >= self.angle || (slope >= self.slippery_angle && is_slippery())))
            .then(|| ctx.horizontal(ground.normal))
    }
}
