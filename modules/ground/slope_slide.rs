use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};

/// Slides down ground that is too steep for its surface.
///
/// Ground marked `Slippery` slides sooner. The slide runs out on flatter ground or in a valley, and can be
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

/// A slide that has lasted this long, in seconds, slows this many times as fast uphill as it gains
/// downhill, so that a swing in a valley dies down.
const SWING_TIME: f32 = 1.0;
const UPHILL_DRAG: f32 = 1.3;

/// The bottom of a valley is reached from this near, in metres.
const NEAR: f32 = 0.05;

/// It slides over a lip of this height, in metres.
const JOINT: f32 = 0.12;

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

    fn remembers(&self, dwell: &Dwell, now: Moment) -> bool {
        dwell.is_recent(now)
    }

    fn can_start(&self, dwell: &Dwell, ctx: &Context) -> Result<(), Reason> {
        on_ground(ctx)?;
        let downhill = self.downhill(ctx).or_else(|| self.downhill_under_edge(ctx));
        let downhill = downhill.ok_or("the ground is not too steep")?;
        let (spot, way) = (
            ctx.ground().map_or(ctx.feet(), |ground| ground.point),
            downhill.normalize() * ctx.girth() / 2.0,
        );
        let is_slope =
            [spot + way, spot - way].into_iter().any(|place| self.downhill_at(place, ctx).is_some());
        require(is_slope, "the steep ground is smaller than a foot")?;
        let reach = ctx.girth() / 2.0;
        let is_shut_in = crease(downhill, reach, ctx)
            .is_some_and(|along| self.gully(along, ctx).is_some() || end_of(along, reach, ctx).is_some());
        require(!is_shut_in, "there is no way down")?;
        dwell.may_start(ctx)
    }

    fn tick(&self, dwell: &mut Dwell, ctx: &mut Context) -> Status {
        let mut velocity = ctx.horizontal_velocity();
        let mut downhill = self
            .downhill(ctx)
            .or_else(|| self.downhill_past_joint(ctx))
            .or_else(|| self.downhill_under_edge(ctx));
        let reach = NEAR + velocity.length() * ctx.dt();
        let gully = downhill.and_then(|downhill| self.gully(crease(downhill, reach, ctx)?, ctx));
        if let Some(along) =
            gully.filter(|along| velocity.reject_from_normalized(*along).length() <= GET_UP_SPEED)
        {
            velocity = velocity.project_onto_normalized(along);
            ctx.set_velocity(velocity);
            downhill = None;
        }
        if dwell.ends(ctx.is_grounded() && (downhill.is_some() || velocity.length() > GET_UP_SPEED), ctx) {
            return Status::Done;
        }
        ctx.set_phase(Self::SLIDE, 0.0);
        let Some(downhill) = downhill else {
            brake(ctx, self.run_out);
            return Status::Running;
        };
        let steering = ctx.stick().reject_from(downhill) * self.steering * ctx.dt();
        let is_swinging = velocity.dot(downhill) < 0.0 && ctx.state_time() > SWING_TIME;
        let pull = downhill * self.acceleration * if is_swinging { UPHILL_DRAG } else { 1.0 };
        if velocity.dot(downhill) > 0.0 {
            ctx.turn_toward(velocity, 360.0);
        }
        let from = ctx.feet();
        ctx.walk((velocity + steering + pull * ctx.dt()).clamp_length_max(self.max_speed));

        // The slope may have turned uphill within the tick: the speed is what the fall has paid for.
        let paid = (velocity + steering).length_squared() + 2.0 * self.acceleration * ctx.height_of(from);
        if self.downhill(ctx).is_some_and(|now| now.dot(downhill) < 0.0) {
            ctx.set_velocity(ctx.velocity().clamp_length_max(paid.max(0.0).sqrt()));
        }
        Status::Running
    }
}

impl SlopeSlide {
    /// The horizontal way along a crease that is too flat to slide along.
    fn gully(&self, crease: Vec3, ctx: &Context) -> Option<Vec3> {
        let slope = ops::asin(crease.dot(ctx.up()).abs().min(1.0)).to_degrees();
        (!self.slides_at(slope, ctx)).then(|| ctx.horizontal(crease).try_normalize())?
    }

    /// On the edge of a joint the ground is level. The slope is what lies on both sides of it.
    fn downhill_past_joint(&self, ctx: &Context) -> Option<Vec3> {
        self.downhill_both_ways(ctx.horizontal_velocity(), ctx)
    }

    /// As that, for a body that rests on such an edge, beside its axis.
    fn downhill_under_edge(&self, ctx: &Context) -> Option<Vec3> {
        let ground = ctx.ground().filter(|ground| ground.normal.abs_diff_eq(ctx.up(), 1e-4))?;
        let is_on_edge = ctx.horizontal(ground.point - ctx.feet()).length() > 0.01;
        let way = (is_on_edge && ctx.velocity().length() < GET_UP_SPEED)
            .then(|| self.downhill_at(ctx.feet(), ctx))??;
        self.downhill_both_ways(way, ctx)
    }

    fn downhill_both_ways(&self, way: Vec3, ctx: &Context) -> Option<Vec3> {
        let way = way.try_normalize()? * ctx.girth();
        // One probe may find the level top of another joint.
        let toward =
            |way: Vec3| [1.0, 1.3].into_iter().find_map(|far| self.downhill_at(ctx.feet() + way * far, ctx));
        let (ahead, behind) = (toward(way)?, toward(-way)?);
        (ctx.is_grounded() && ahead.dot(behind) > 0.0).then(|| ahead.midpoint(behind))
    }

    /// The way down the ground at another place, if that is too steep.
    fn downhill_at(&self, place: Vec3, ctx: &Context) -> Option<Vec3> {
        let floor = ctx.wide_ray(place + ctx.up() * 2.0 * ctx.girth(), -ctx.up() * 4.0 * ctx.girth())?;
        (floor.distance > 0.0 && self.slides_at(ctx.slope(floor.normal), ctx))
            .then(|| ctx.horizontal(floor.normal))
    }

    fn slides_at(&self, slope: f32, ctx: &Context) -> bool {
        let is_slippery = || {
            let ground = ctx.ground().and_then(|ground| ctx.solid(ground.collider));
            ground.is_some_and(|solid| ctx.surface::<Slippery>(&solid).is_some())
        };
        let slope = slope + 0.01;
        slope > 0.5 && (slope >= self.angle || (slope >= self.slippery_angle && is_slippery()))
    }

    /// The horizontal way down, as long as the sine of the slope, if the ground is too steep.
    fn downhill(&self, ctx: &Context) -> Option<Vec3> {
        let ground = ctx.ground()?;
        self.slides_at(ctx.slope(ground.normal), ctx).then(|| ctx.horizontal(ground.normal))
    }
}

/// The way down along the crease, if the way down the ground ends within `reach`.
fn crease(downhill: Vec3, reach: f32, ctx: &Context) -> Option<Vec3> {
    let normal = ctx.ground()?.normal;
    let far_side = end_of(downhill.reject_from_normalized(normal).try_normalize()?, reach, ctx)?;
    let crease = normal.cross(far_side.normal).try_normalize()?;
    Some(if crease.dot(ctx.up()) > 0.0 { -crease } else { crease })
}

/// A wall, or ground that rises, within `reach` along a way down.
fn end_of(down: Vec3, reach: f32, ctx: &Context) -> Option<Hit> {
    let way = ctx.horizontal(down).normalize_or_zero() * down.dot(ctx.up()).abs();
    let far_side = ctx.sweep(down * reach).filter(|hit| hit.normal.dot(way) < -0.01)?;
    // A joint in the slope is slid over.
    ctx.sweep_from(ctx.feet() + ctx.up() * JOINT, ctx.height(), down * (reach + ctx.girth()))?;
    Some(far_side)
}
