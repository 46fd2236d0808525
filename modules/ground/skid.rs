use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};

/// Brakes hard when the stick is reversed at speed.
///
/// It slides to a stop along the way that it was going, and then faces the stick. Bringing the
/// stick back ends it sooner.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct Skid {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The slowest run that skids.
    #[reflect(@Field::SPEED)]
    pub min_speed: f32,
    /// How far off the run the stick has to be.
    #[reflect(@Field::unit("°").max(180.0))]
    pub angle: f32,
    /// How fast the skid loses speed.
    #[reflect(@Field::ACCELERATION.min(0.1))]
    pub braking: f32,
}

impl Default for Skid {
    fn default() -> Self {
        Self { priority: 11, enabled: true, min_speed: 4.0, angle: 100.0, braking: 20.0 }
    }
}

impl Module for Skid {
    const INFO: ModuleInfo = ModuleInfo::state("Skid", "Brakes hard when the stick is reversed at speed.")
        .family("Ground")
        .needs(&["GroundMove"])
        .only_on_ground()
        .restful();
    const OBSERVES: bool = false;
    type State = Dwell;
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.scaled_by("ice", &[("braking", 0.15)]);
        declarations.saves::<Dwell>().other_names(&["turn around", "brake"]).pose(|_, _| {
            let legs = [Limb::new(18.0, 6.0, 0.0), Limb::new(10.0, 6.0, 70.0)];
            Pose::new([Limb::new(30.0, 70.0, 20.0); 2], legs).pitch(-28.0).sink(0.2)
        });
    }

    fn remembers(&self, dwell: &Dwell, now: Moment) -> bool {
        dwell.is_recent(now)
    }

    fn can_start(&self, dwell: &Dwell, ctx: &Context) -> Result<(), Reason> {
        on_ground(ctx)?;
        let lack = || {
            Miss::too_slow(self.min_speed - ctx.velocity().length())
                .filter(|_| self.is_reversed(ctx) == Some(true))
        };
        require(ctx.velocity().length() >= self.min_speed.max(0.1), "slower than Min Speed")
            .map_err(|reason| ctx.miss(reason, lack))?;
        require(self.is_reversed(ctx) == Some(true), "the stick is not reversed")?;
        dwell.may_start(ctx)
    }

    fn tick(&self, dwell: &mut Dwell, ctx: &mut Context) -> Status {
        let has_stopped = ctx.horizontal_velocity().length() < 0.01;
        if dwell.ends(ctx.is_grounded() && !has_stopped && self.is_reversed(ctx) != Some(false), ctx) {
            if has_stopped {
                ctx.face(ctx.stick());
            }
            return Status::Done;
        }
        brake(ctx, self.braking);
        Status::Running
    }
}

impl Skid {
    fn is_reversed(&self, ctx: &Context) -> Option<bool> {
        ctx.stick_direction().map(|stick| degrees_between(stick, ctx.horizontal_velocity()) > self.angle)
    }
}
