use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};

/// Hangs under a marked ceiling, and moves freely on it.
///
/// Bars are solids or sensors with a `BarsSurface`: one slab, several, or single rungs up to 0.5 m apart. They
/// may slope as much as a floor. Jump up to them, or climb a ladder or a pole to them. It stops at their edge, and
/// steps off where ground comes up under its feet.
///
/// Jump leaps where the stick points, and crouch lets go.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct MonkeyBars {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The speed along the bars.
    #[reflect(@Field::SPEED.group("Hanging"))]
    pub speed: f32,
    /// How far the feet hang under the bars. Never less than the body is tall.
    #[reflect(@Field::BODY_LENGTH)]
    pub hang_depth: f32,
    /// How far over the hands the bars may be.
    #[reflect(@Field::BODY_LENGTH)]
    pub reach: f32,
    /// How high a leap rises, if there is room.
    #[reflect(@Field::METRES.group("Leaving"))]
    pub leap_height: f32,
    /// The level speed of a leap.
    #[reflect(@Field::SPEED)]
    pub leap_speed: f32,
    /// No bars are caught for this long after leaving some.
    #[reflect(@Field::SECONDS)]
    pub regrab_delay: f32,
}

impl Default for MonkeyBars {
    fn default() -> Self {
        Self {
            priority: 34,
            enabled: true,
            speed: 2.0,
            hang_depth: 2.0,
            reach: 0.3,
            leap_height: 0.2,
            leap_speed: 4.0,
            regrab_delay: 0.5,
        }
    }
}

/// A ceiling to hang from, solid or a sensor.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct BarsSurface;

impl Surface for BarsSurface {}

/// The hands reach this far to the side, in girths: over half of the gap between two rungs.
const SPAN: f32 = 0.85;

/// Bars are felt for from this part of the body's height, which is never inside a solid.
const BROW: f32 = 0.92;

const NO_BARS: Reason = "no bars within Reach";

impl MonkeyBars {
    /// The kind of its hold.
    pub const HOLD: &str = "bars";
}

impl Module for MonkeyBars {
    const INFO: ModuleInfo =
        ModuleInfo::state("MonkeyBars", "Hangs under a marked ceiling, and moves freely on it.")
            .family("Traversal")
            .needs(&["AirMove"])
            .takes_over()
            .only_in_air()
            .replaceable()
            .on_foot_only_by(&[])
            .restful();
    const OBSERVES: bool = false;
    /// When it left the bars.
    type State = Moment;
    type Found = Hit;

    fn declare(declarations: &mut Declarations) {
        dismount::declare(declarations);
        let marker = Marker::new::<BarsSurface>("bars").replaceable().color([0.6, 0.4, 0.85, 1.0]);
        declarations.marker(marker.piece(r#"(shape: {"Box": [2, 0.1, 6]}, at: [0, 3, 0], tags: ["bars"])"#));
        declarations.saves::<Moment>().other_names(&["ceiling", "hand over hand", "overhead ladder"]);
        declarations.stride_clip("", &["monkey_bars", "brachiate", "ceiling_climb", "free_hang"]).pose(
            |view, gait| {
                let effort = view.speed.min(1.0);
                let arms = gait.pair(|sin, _| Limb::new(174.0 + 18.0 * effort * sin, 4.0, 5.0));
                Pose::new(arms, gait.pair(|sin, _| Limb::new(8.0 - 16.0 * effort * sin, 3.0, 25.0)))
            },
        );
    }

    fn remembers(&self, left_at: &Moment, now: Moment) -> bool {
        left_at.is_recent(self.regrab_delay, now)
    }

    fn can_start(&self, left_at: &Moment, ctx: &Context) -> Result<Hit, Reason> {
        in_air(ctx)?;
        let over_head = self.depth(ctx) + self.reach - ctx.height();
        let is_near = || ctx.is_near(over_head, |solid| ctx.surface::<BarsSurface>(solid).is_some());
        require(ctx.level_has::<BarsSurface>() && is_near(), NO_BARS)?;
        // A climber stretches for them.
        let span = ctx.girth() * SPAN * if ctx.offered_hold().is_some() { 2.0 } else { 1.0 };
        let bar = self
            .bar_over(ctx.feet(), ctx)
            .filter(|bar| ctx.horizontal(bar.point - ctx.feet()).length() <= span);
        ctx.label_probe("Reach");
        let bar = bar.ok_or(NO_BARS)?;
        dismount::may_catch(ctx, self.regrab_delay, *left_at)?;
        let down = (self.depth(ctx) - ctx.height_of(bar.point)).max(0.0) + ctx.bump_height() / 2.0;
        let floor = ctx.sweep(-ctx.up() * down).filter(|floor| ctx.is_floor(floor.normal));
        require(floor.is_none(), "too near the ground to hang").map(|()| bar)
    }

    fn enter(&self, _: &mut Moment, bar: Hit, ctx: &mut Context) {
        ctx.consume(IntentButton::JUMP);
        ctx.set_hold(Hold::new(Self::HOLD, bar.solid.collider, bar.point, -ctx.facing()));
    }

    fn tick(&self, _: &mut Moment, ctx: &mut Context) -> Status {
        let up = ctx.up() * ctx.gravity().speed_to_rise(self.leap_height);
        if dismount::on_press(ctx, ctx.stick() * self.leap_speed + up)
            || (!ctx.just_started()
                && dismount::drags_feet(ctx)
                && dismount::step_off(ctx, ctx.bump_height()))
        {
            return Status::Done;
        }
        let (feet, stride) = (ctx.feet(), ctx.stick() * self.speed * ctx.dt());
        let reached = |feet: Vec3| self.bar_over(feet, ctx).map(|bar| (feet, bar));
        let Some((next, bar)) = reached(feet + stride).or_else(|| reached(feet)) else {
            dismount::let_go(ctx);
            return Status::Done;
        };
        let aside = ctx.horizontal(bar.point - next);
        let past_edge = aside - aside.clamp_length_max(ctx.girth() * SPAN);
        let back = past_edge.clamp_length_max(stride.length() + grip::SETTLE_SPEED * ctx.dt());
        let rise =
            grip::ease(ctx, ctx.up() * (ctx.height_of(bar.point) - self.depth(ctx)), grip::SETTLE_SPEED);
        dismount::move_to(ctx, next + back + rise, Vec3::ZERO);
        if (ctx.feet() - feet).dot(stride) < 0.25 * stride.length_squared() {
            ctx.offer_hold();
        }
        ctx.set_velocity((ctx.feet() - feet) / ctx.dt());
        ctx.turn_toward(ctx.stick(), grip::TURN_RATE);
        ctx.set_hold(Hold::new(Self::HOLD, bar.solid.collider, bar.point, -ctx.facing()));
        Status::Running
    }

    fn on_let_go(&self, _: &mut Moment, ctx: &mut Context) {
        dismount::let_go(ctx);
    }

    fn exit(&self, left_at: &mut Moment, ctx: &mut Context) {
        *left_at = ctx.now();
    }

    fn draw(&self, _: &Moment, ctx: &Context) {
        let (hands, side) =
            (ctx.at_height(self.depth(ctx)), ctx.facing().cross(ctx.up()) * ctx.girth() * SPAN);
        ctx.draw(hands - side, hands + side, "Hang Depth");
        ctx.draw(hands, hands + ctx.up() * self.reach, "Reach");
    }
}

impl MonkeyBars {
    fn depth(&self, ctx: &Context) -> f32 {
        self.hang_depth.max(ctx.motor().height + 2.0 * ctx.motor().skin)
    }

    /// The nearest underside that the hands could reach, with the feet at some place.
    fn bar_over(&self, feet: Vec3, ctx: &Context) -> Option<Hit> {
        let brow = BROW * ctx.height().min(self.depth(ctx));
        let (from, over) = (feet + ctx.up() * brow, self.depth(ctx) + self.reach - brow);
        let is_bars = |solid: &Solid| ctx.surface::<BarsSurface>(solid).is_some();
        let bar = ctx.nearest(from, ops::hypot(over, 2.0 * ctx.girth() * SPAN), is_bars)?;
        let is_over = (1e-3..=over).contains(&(bar.point - from).dot(ctx.up()));
        (is_over && (!bar.is_flat() || ctx.is_floor(-bar.normal))).then_some(bar)
    }
}
