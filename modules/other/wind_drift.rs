use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};

/// Is blown along by a `Wind` that it is in.
///
/// The wind's velocity is added to the character's own, so steering and jumps are as in still air. On
/// leaving the zone, only the upward part is kept. A character that holds on feels none.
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
    /// How fast the wind raised it in the last tick, and whether this updraft has had it in the air.
    type State = (f32, bool);
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.marker(
            Marker::new::<Wind>("wind")
                .piece(r#"(shape: {"Box": [4, 4, 4]}, wind: [4, 0, 0])"#)
                .zone()
                .color([0.8, 0.95, 1.0, 0.22])
                .replaceable(),
        );
        declarations.saves::<Self::State>().other_names(&["updraft", "fan", "current"]);
    }

    fn can_start(&self, _: &Self::State, ctx: &Context) -> Result<(), Reason> {
        wind(ctx).map(drop)
    }

    fn tick(&self, state: &mut Self::State, ctx: &mut Context) -> Status {
        let (last_rise, has_lifted) = std::mem::take(state);
        let Ok(wind) = wind(ctx) else {
            if last_rise > 0.0 && !is_supported(ctx) {
                ctx.set_velocity(ctx.velocity() + ctx.up() * last_rise);
            }
            return Status::Done;
        };
        let lifts = wind.dot(ctx.up()) * self.air_scale >= self.lift_speed;
        // One that has come down in it stays down, or it would hop for ever.
        if lifts && !has_lifted && ctx.is_grounded() && has_settled(ctx).is_ok() {
            ctx.launch(Flight::FALL, ctx.velocity());
        }
        let velocity =
            if ctx.is_grounded() { ctx.horizontal(wind) * self.ground_scale } else { wind * self.air_scale };
        *state = (velocity.dot(ctx.up()), lifts && (has_lifted || !ctx.is_grounded()));
        ctx.convey(velocity);
        Status::Running
    }

    fn exit(&self, state: &mut Self::State, _: &mut Context) {
        *state = default();
    }
}

fn wind(ctx: &Context) -> Result<Vec3, Reason> {
    require(ctx.level_has::<Wind>(), NO_WIND)?;
    // At one point, so that zones which abut do not add up.
    let wind_at = |part: f32| {
        let winds = ctx.volumes::<Wind>(ctx.at_height(part * ctx.height()));
        winds.map(|(zone, wind)| zone.rotation() * wind.0).reduce(|sum, wind| sum + wind)
    };
    let wind = [0.5, 0.05, 0.95].into_iter().find_map(wind_at).ok_or(NO_WIND)?;
    require(ctx.hold().is_none(), "holding on").map(|()| wind)
}

const NO_WIND: Reason = "not in a wind";
