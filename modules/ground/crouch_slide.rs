use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};

/// Slides on when the character crouches at a run, or lands crouched at speed.
///
/// It loses all its speed over Time, and can be steered a little. Standing up ends it.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct CrouchSlide {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The slowest run that slides.
    #[reflect(@Field::SPEED)]
    pub min_speed: f32,
    /// How long the slide takes to lose its speed.
    #[reflect(@Field::SECONDS.min(0.01))]
    pub time: f32,
    /// How fast the stick bends the slide.
    #[reflect(@Field::TURN_RATE)]
    pub turn_rate: f32,
}

impl Default for CrouchSlide {
    fn default() -> Self {
        Self { priority: 12, enabled: true, min_speed: 3.0, time: 1.0, turn_rate: 60.0 }
    }
}

impl CrouchSlide {
    /// Its phase.
    pub const SLIDE: &str = "slide";
}

impl Module for CrouchSlide {
    const INFO: ModuleInfo =
        ModuleInfo::state("CrouchSlide", "Slides on when the character crouches at a run.")
            .family("Ground")
            .needs(&["Crouch"])
            .only_on_ground()
            .restful();
    const OBSERVES: bool = false;
    /// The speed that it began at.
    type State = (f32, Dwell);
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.scaled_by("ice", &[("time", 5.0)]).scaled_by("mud", &[("time", 0.5)]);
        declarations.saves::<Self::State>().other_names(&["power slide"]).phase(Self::SLIDE, Pose::sit);
    }

    fn remembers(&self, (_, dwell): &Self::State, now: Moment) -> bool {
        dwell.is_recent(now)
    }

    fn can_start(&self, (_, dwell): &Self::State, ctx: &Context) -> Result<(), Reason> {
        let crouched_at = ctx.running_since("Crouch").ok_or("not crouching")?;
        on_ground(ctx)?;
        // Only the speed that it came with counts, and none that it has gained since.
        let has_come = ctx.within(0.0, crouched_at) || ctx.within(ctx.dt(), ctx.landing().at);
        require(has_come, "was crouching already")?;
        require(ctx.velocity().length() >= self.min_speed.max(0.1), "slower than Min Speed").map_err(
            |reason| ctx.miss(reason, || Miss::too_slow(self.min_speed - ctx.velocity().length())),
        )?;
        dwell.may_start(ctx)
    }

    fn enter(&self, (speed, _): &mut Self::State, (): (), ctx: &mut Context) {
        *speed = ctx.velocity().length();
    }

    fn tick(&self, (speed, dwell): &mut Self::State, ctx: &mut Context) -> Status {
        let velocity = ctx.horizontal_velocity();
        if dwell.ends(ctx.is_grounded() && ctx.is_running("Crouch") && velocity.length() > 0.01, ctx) {
            return Status::Done;
        }
        let stick = ctx.stick_direction().filter(|stick| stick.dot(velocity) > -0.9 * velocity.length());
        ctx.set_velocity(stick.map_or(velocity, |stick| {
            velocity.rotate_towards(stick, self.turn_rate.to_radians() * ctx.dt())
        }));
        ctx.set_phase(Self::SLIDE, ctx.state_time() / self.time);
        brake(ctx, *speed / self.time);
        Status::Running
    }
}
