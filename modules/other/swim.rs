use bevy::prelude::*;
use bevy_character_modules::{CharacterView, authoring::*, declaring::*, parts::*};

use super::{bank::Exit, fly::free_direction};

/// Swims in water that is deep enough: on the surface and under it.
///
/// Water is a sensor with a `Water` component. Left alone, the body rises and floats. Crouch dives,
/// jump rises, and sprint is faster. At the surface, jump leaps out, and pushing at a low bank
/// climbs out. It swims up steps and slopes, and stands up in the shallows. With Crouch, it fits
/// wherever a croucher does. Water refills air moves.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct Swim {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The speed with the stick fully tilted.
    #[reflect(@Field::SPEED.group("Swimming"))]
    pub speed: f32,
    /// The speed while sprint is held.
    #[reflect(@Field::SPEED)]
    pub sprint_speed: f32,
    /// How fast it gains speed.
    #[reflect(@Field::ACCELERATION)]
    pub acceleration: f32,
    /// The multiple of any greater speed that the water takes each second.
    #[reflect(@Field::unit("/s"))]
    pub drag: f32,
    /// Forward dives and rises with the look.
    pub follows_look: bool,
    /// The part of the standing height that has to be under water.
    #[reflect(@Field::PLAIN.min(0.1).max(1.0).group("Floating"))]
    pub min_depth: f32,
    /// The part that is under water when it floats.
    #[reflect(@Field::PLAIN.min(0.1).max(1.0))]
    pub float_depth: f32,
    /// How fast it rises when left alone.
    #[reflect(@Field::SPEED)]
    pub rise_speed: f32,
    /// How high a jump from the surface rises.
    #[reflect(@Field::METRES.group("Getting out"))]
    pub leap_height: f32,
    /// The highest bank, over the surface, that is climbed by pushing at it.
    #[reflect(@Field::BODY_LENGTH)]
    pub max_bank: f32,
}

impl Default for Swim {
    fn default() -> Self {
        Self {
            priority: 22,
            enabled: true,
            speed: 3.0,
            sprint_speed: 5.0,
            acceleration: 14.0,
            drag: 4.0,
            follows_look: false,
            min_depth: 0.55,
            float_depth: 0.75,
            rise_speed: 1.2,
            leap_height: 1.6,
            max_bank: 0.8,
        }
    }
}

const LEAP: Flight = Flight::new(Swim::LEAP);

/// It stands up where the water is this part of its height shallower than where it starts to swim.
const SHALLOWER: f32 = 0.08;

impl Swim {
    /// The name of its flight in the water.
    pub const FLIGHT: &str = "swim";
    /// The name of its flight out of the water.
    pub const LEAP: &str = "water_leap";
    /// Its phase afloat.
    pub const SURFACE: &str = "surface";
    /// Its phase under water.
    pub const UNDER: &str = "under";
}

/// Water, on a sensor.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct Water;

impl Surface for Water {}

impl Module for Swim {
    const INFO: ModuleInfo = ModuleInfo::state("Swim", "Swims in water that is deep enough.")
        .family("Other")
        .needs(&["AirMove"])
        .without_stances()
        .on_foot_only_by(&[Prompt::Sensor])
        .restful();
    const OBSERVES: bool = false;
    type State = Dwell;
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.marker(
            Marker::new::<Water>("water")
                .piece(r#"(shape: {"Box": [6, 2, 6]}, tags: ["water"])"#)
                .volume()
                .named_by_word()
                .color([0.1, 0.45, 0.85, 0.55]),
        );
        declarations.button(IntentButton::JUMP).button(IntentButton::CROUCH).button(IntentButton::SPRINT);
        declarations.saves::<Dwell>().other_names(&["water"]);
        declarations.flight(Self::FLIGHT, Pose::fall).flight(Self::LEAP, Pose::fall);
        declarations.phase(Self::SURFACE, stroke).phase(Self::UNDER, stroke).pose(stroke);
        declarations.stride_clip(Self::SURFACE, &["swim", Self::SURFACE]).stride_clip("", &["swim"]);
        declarations.stride_clip(Self::UNDER, &[Self::UNDER, "swim_under", "swim_underwater", "swim"]);
        declarations.event("splashed");
    }

    fn remembers(&self, dwell: &Dwell, now: Moment) -> bool {
        dwell.is_recent(now)
    }

    fn can_start(&self, dwell: &Dwell, ctx: &Context) -> Result<(), Reason> {
        require(
            ctx.is_near(0.0, |solid| solid.is_sensor) && water_at(ctx, self.min_depth).is_some(),
            "not in deep water",
        )?;
        require(*ctx.flight() != LEAP || ctx.upward_speed() <= 0.0, "leaping out")?;
        has_settled(ctx)?;
        dwell.may_start(ctx)
    }

    fn enter(&self, _: &mut Dwell, (): (), ctx: &mut Context) {
        ctx.announce("splashed");
        ctx.launch(Flight::new(Self::FLIGHT), ctx.velocity());
    }

    fn tick(&self, dwell: &mut Dwell, ctx: &mut Context) -> Status {
        let water = water_at(ctx, self.min_depth - SHALLOWER);
        // Over the edge of a step, it swims on until the step bears it.
        let is_wading = water.is_none() && !ctx.just_started() && !ctx.is_grounded() && !ctx.stand(0.1);
        let water = water.or_else(|| (is_wading && is_over_bed(ctx)).then(|| water_at(ctx, SHALLOWER))?);
        if dwell.ends(water.is_some() && !ctx.is_grounded(), ctx) {
            return Status::Done;
        }
        let height = ctx.motor().height;
        let is_water = |solid: &Solid| is_water(solid, ctx);
        let surface = if water_at(ctx, 1.5).is_some() {
            1.5 * height
        } else {
            ctx.wide_ray_among(ctx.at_height(1.5 * height), -ctx.up() * 1.5 * height, is_water)
                .map_or(0.0, |hit| 1.5 * height - hit.distance)
        };
        let under = surface - self.float_depth.max(self.min_depth) * height;
        // Once it has come up, a step in the surface does not put it under again.
        let stays_up = ctx.last_phase() == Self::SURFACE && ctx.upward_speed() >= 0.0;
        let is_afloat = under < if stays_up { 0.2 } else { 0.15 } * height;
        ctx.set_phase(if is_afloat { Self::SURFACE } else { Self::UNDER }, 0.0);
        let may_leap = is_afloat && !ctx.just_started();
        let exit = may_leap
            .then(|| {
                let asked = ctx.take_press(IntentButton::JUMP);
                let leap = asked
                    .then(|| Exit::Leap { height: self.leap_height, velocity: ctx.horizontal_velocity() });
                leap.or_else(|| Exit::over_bank(ctx, surface + self.max_bank))
            })
            .flatten();
        if let Some(Exit::Leap { height, velocity }) = exit {
            ctx.jump(LEAP, height, velocity);
            dwell.ends(false, ctx);
            return Status::Done;
        }
        ctx.consume(IntentButton::JUMP);

        let wanted = free_direction(ctx, self.follows_look)
            * if ctx.held(IntentButton::SPRINT) { self.sprint_speed } else { self.speed };
        let asked = wanted.dot(ctx.up());
        let upward = (if asked.abs() > 0.1 { asked } else { self.rise_speed }).min(4.0 * under);
        let steered = ctx.horizontal(wanted) + ctx.up() * upward;
        let wanted = match exit {
            Some(Exit::BackOff { velocity }) => velocity + ctx.up() * upward,
            _ => steered,
        };
        let rate = self.acceleration + self.drag * (ctx.velocity().length() - wanted.length()).max(0.0);
        ctx.turn_toward(steered, 360.0);
        if exit.is_none() {
            duck(ctx);
        }
        ctx.wade(ctx.velocity().move_towards(wanted, rate * ctx.dt()), is_wading);
        if let Some(water) = water {
            ctx.set_afloat(&water);
        }
        Status::Running
    }
}

/// The water at this part of the standing height.
fn water_at(ctx: &Context, depth: f32) -> Option<Solid> {
    /// Volumes that are this near, in metres, are one body of water.
    const JOINT: f32 = 0.06;
    let point = ctx.at_height(depth * ctx.motor().height);
    // From higher up, so that the surface stays where it is.
    let in_joint = || ctx.nearest(point + ctx.up() * JOINT, JOINT, |solid| is_water(solid, ctx));
    ctx.inside::<Water>(point).or_else(|| Some(in_joint()?.solid))
}

fn is_water(solid: &Solid, ctx: &Context) -> bool {
    solid.is_sensor && ctx.surface::<Water>(solid).is_some()
}

fn is_over_bed(ctx: &Context) -> bool {
    ctx.sweep(-ctx.up() * ctx.motor().step_height).is_some()
}

/// Tucks into its lowest stance before a roof that only that passes under.
fn duck(ctx: &mut Context) {
    let (Some(direction), Some(lowest)) = (ctx.stick_direction(), ctx.heights().nth(1)) else { return };
    let ahead = ctx.girth() + ctx.horizontal_velocity().length() * ctx.dt();
    let Some(lintel) = ctx.sweep(direction * ahead).filter(|hit| ctx.height_of(hit.point) > ctx.girth())
    else {
        return;
    };
    let passes = |rise: f32| {
        ctx.sweep_from(ctx.at_height(rise), lowest, direction * (lintel.distance + ctx.girth())).is_none()
    };
    if passes(0.0) || passes(ctx.motor().step_height / 2.0) || passes(ctx.motor().step_height) {
        ctx.duck_to(lowest);
    }
}

/// Treads water, and lies down into a crawl as it gains speed.
fn stroke(view: &CharacterView, gait: Gait) -> Pose {
    let effort = (view.speed / 2.5).min(1.0);
    let arms = gait.pair(|sin, _| Limb::new(40.0 + effort * (60.0 + 70.0 * sin), 55.0 - 30.0 * effort, 25.0));
    let legs = gait.pair(|sin, _| Limb::new(10.0 + 18.0 * sin, 8.0, 25.0));
    Pose::new(arms, legs).pitch(72.0 * effort).sink(-0.3 * effort)
}
