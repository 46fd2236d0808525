use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};

/// Slides slowly down a wall that the character falls along while pushing into it.
///
/// It brakes a faster fall to its Speed. It ends on the ground, where the wall does, or when the stick lets go.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct WallSlide {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The speed downward.
    #[reflect(@Field::SPEED)]
    pub speed: f32,
    /// How fast a faster fall, and speed along the wall, are slowed.
    #[reflect(@Field::ACCELERATION)]
    pub braking: f32,
    /// How far from the body's side the wall may be.
    #[reflect(@Field::BODY_LENGTH)]
    pub reach: f32,
    /// How far from head-on the stick may push.
    #[reflect(@Field::DEGREES)]
    pub max_angle: f32,
}

impl Default for WallSlide {
    fn default() -> Self {
        Self { priority: 3, enabled: true, speed: 2.5, braking: 60.0, reach: 0.05, max_angle: 60.0 }
    }
}

/// It leans on the wall at this speed, in metres a second.
const LEAN_SPEED: f32 = 1.0;

impl Module for WallSlide {
    const INFO: ModuleInfo = ModuleInfo::state("WallSlide", "Slides slowly down a wall that it pushes into.")
        .family("Air")
        .needs(&["AirMove"])
        .only_in_air()
        .restful();
    const OBSERVES: bool = false;
    type State = Dwell;
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.saves::<Dwell>().other_names(&["wall cling"]).pose(|_, _| {
            let arms = [Limb::new(145.0, 15.0, 20.0), Limb::new(10.0, 55.0, 30.0)];
            let legs = [Limb::new(55.0, 10.0, 90.0), Limb::new(25.0, 10.0, 45.0)];
            Pose::new(arms, legs).pitch(-8.0).sink(0.15)
        });
    }

    fn remembers(&self, dwell: &Dwell, now: Moment) -> bool {
        dwell.is_recent(now)
    }

    fn can_start(&self, dwell: &Dwell, ctx: &Context) -> Result<(), Reason> {
        stays_in_air(ctx, &self.wall(ctx, self.reach)?)?;
        dwell.may_start(ctx)
    }

    fn tick(&self, dwell: &mut Dwell, ctx: &mut Context) -> Status {
        let wall = self.wall(ctx, self.reach + ctx.bump_height());
        if ctx.is_grounded() || dwell.ends(wall.is_ok(), ctx) {
            return Status::Done;
        }
        let mut wanted = Vec3::ZERO;
        if let Ok(wall) = wall {
            ctx.move_with(&wall.hit.solid);
            ctx.turn_toward(-wall.outward, 720.0);
            wanted = press_on(ctx, &wall, LEAN_SPEED);
        }
        let velocity = ctx.horizontal_velocity().move_towards(wanted, self.braking * ctx.dt());
        sink(ctx, self.speed, self.braking, velocity);
        Status::Running
    }
}

impl WallSlide {
    fn wall(&self, ctx: &Context, reach: f32) -> Result<Wall, Reason> {
        in_air(ctx)?;
        let may_differ = || ctx.drift() != Vec3::ZERO || ctx.is_near(reach, Solid::has_moved);
        require(ctx.upward_speed() <= 0.0 || may_differ(), "still rising")?;
        let stick = ctx.stick_direction().ok_or("not pushing into a wall")?;
        let wall = ctx.wall_beside(reach).ok_or("no wall within Reach")?;
        require(ctx.velocity_relative_to(&wall.hit.solid).dot(ctx.up()) <= 0.0, "still rising")?;
        require(degrees_between(stick, -wall.outward) <= self.max_angle, "not pushing into the wall")?;
        Ok(wall)
    }
}
