use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};

/// Is blown along by a `Wind` that it is in.
///
/// The wind's velocity is added to the character's own, so steering and jumps are as in still air. It
/// ends where the zone does, but for a rise, which carries on. A character that holds on feels none.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct WindDrift {
    /// Of the passive modules, the highest runs first.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// Multiplies the wind on the ground. Less feels heavier.
    #[reflect(@Field::PLAIN)]
    pub ground_scale: f32,
    /// Multiplies it off the ground.
    #[reflect(@Field::PLAIN)]
    pub air_scale: f32,
    /// The slowest updraft that lifts it off the ground.
    #[reflect(@Field::SPEED.min(0.01))]
    pub lift_speed: f32,
}

impl Default for WindDrift {
    fn default() -> Self {
        Self { priority: 10, enabled: true, ground_scale: 1.0, air_scale: 1.0, lift_speed: 4.0 }
    }
}

/// A sensor that adds this velocity, in its own frame, to whoever is in it. Winds that overlap add up.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct Wind(pub Vec3);

impl Surface for Wind {}

impl Module for WindDrift {
    const INFO: ModuleInfo =
        ModuleInfo::passive("WindDrift", "Is blown along by wind.").replaceable().restful();
    const OBSERVES: bool = false;
    /// How fast the wind raised it in the last tick.
    type State = f32;
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.marker(Marker::new::<Wind>("wind").volume().color([0.8, 0.95, 1.0, 0.22]).replaceable());
        declarations.saves::<f32>().other_names(&["updraft", "fan", "current"]);
    }

    fn can_start(&self, _: &f32, ctx: &Context) -> Result<(), Reason> {
        wind(ctx).map(drop)
    }

    fn tick(&self, rise: &mut f32, ctx: &mut Context) -> Status {
        let last_rise = std::mem::take(rise);
        let Ok(wind) = wind(ctx) else {
            if last_rise > 0.0 && !is_supported(ctx) {
                ctx.set_velocity(ctx.velocity() + ctx.up() * last_rise);
            }
            return Status::Done;
        };
        let lifts = wind.dot(ctx.up()) * self.air_scale >= self.lift_speed;
        if lifts && ctx.is_grounded() && has_settled(ctx).is_ok() {
            ctx.launch(Flight::FALL, ctx.velocity());
        }
        let velocity =
            if ctx.is_grounded() { ctx.horizontal(wind) * self.ground_scale } else { wind * self.air_scale };
        *rise = velocity.dot(ctx.up());
        ctx.convey(velocity);
        Status::Running
    }
}

fn wind(ctx: &Context) -> Result<Vec3, Reason> {
    require(ctx.level_has::<Wind>(), NO_WIND)?;
    let winds = ctx.volumes::<Wind>().map(|(zone, wind)| zone.rotation() * wind.0);
    let wind = winds.reduce(|sum, wind| sum + wind).ok_or(NO_WIND)?;
    require(ctx.hold().is_none(), "holding on").map(|()| wind)
}

const NO_WIND: Reason = "not in a wind";
