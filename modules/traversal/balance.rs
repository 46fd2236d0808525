use bevy::prelude::*;
use bevy_character_modules::{CharacterView, authoring::*, declaring::*, parts::*};

/// Walks slowly along a beam, and does not step off its side.
///
/// A beam is a path with a `BeamPath`. Walk onto it, or land on it. The stick leads along it and round its
/// corners, and it stops where the beam is steeper than the motor's Max Slope. It walks
/// off at an end, and to the side only where there is ground.
///
/// Jump leaps off, and crouch drops through.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct Balance {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The speed along the beam.
    #[reflect(@Field::SPEED.group("Walking"))]
    pub speed: f32,
    /// How far to the side of the feet the beam may be.
    #[reflect(@Field::BODY_LENGTH)]
    pub reach: f32,
    /// How high a leap rises.
    #[reflect(@Field::METRES.group("Leaving"))]
    pub leap_height: f32,
    /// The speed of a leap to the stick's side.
    #[reflect(@Field::SPEED)]
    pub leap_speed: f32,
    /// No beam is caught for this long after leaping off or dropping.
    #[reflect(@Field::SECONDS)]
    pub regrab_delay: f32,
}

impl Default for Balance {
    fn default() -> Self {
        Self {
            priority: 32,
            enabled: true,
            speed: 1.6,
            reach: 0.4,
            leap_height: 1.0,
            leap_speed: 2.5,
            regrab_delay: 0.35,
        }
    }
}

/// On a `TraversalPath`: a beam to walk along.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct BeamPath;

impl Surface for BeamPath {}

/// The stick is compared with where the beam goes within this many metres, so that it leads round a corner.
const LOOK_AHEAD: f32 = 0.4;

/// A stick within this cosine of the beam walks along it, and within the second gets onto it.
const ALONG: f32 = 0.35;
const ONTO: f32 = 0.6;

impl Balance {
    /// The kind of its hold.
    pub const HOLD: &str = "beam";
}

impl Module for Balance {
    const INFO: ModuleInfo =
        ModuleInfo::state("Balance", "Walks slowly along a beam, and does not step off its side.")
            .family("Traversal")
            .needs(&["GroundMove"])
            .holding()
            .replaceable()
            .on_foot_only_by(&[Prompt::Sensor])
            .restful();
    const OBSERVES: bool = false;
    type State = Rider;
    type Found = Track<BeamPath>;

    fn declare(declarations: &mut Declarations) {
        Rider::declare(declarations);
        let marker =
            Marker::new::<BeamPath>("beam").path_on_top().replaceable().color([0.75, 0.5, 0.25, 1.0]);
        declarations
            .marker(marker.piece(r#"(shape: {"Path": [[0, 0.1, 3], [0, 0.1, -3]]}, tags: ["beam"])"#));
        declarations.saves::<Rider>().other_names(&["beam", "tightrope", "plank"]);
        declarations.pose(pose).stride_clip("", &["balance", "beam_walk", "tightrope", "catwalk"]);
    }

    fn remembers(&self, rider: &Rider, now: Moment) -> bool {
        rider.is_recent(self.regrab_delay, now)
    }

    fn can_start(&self, rider: &Rider, ctx: &Context) -> Result<Self::Found, Reason> {
        let track = rider.find_underfoot::<BeamPath>(ctx, self.reach, self.regrab_delay)?;
        require(is_walkable(&track, ctx), "it is steeper than the motor's Max Slope")?;
        let steered = steering(&track, ctx);
        let wants_on = steered.abs() >= ONTO && !ctx.held(IntentButton::CROUCH);
        if ctx.is_grounded() && !wants_on && !ctx.is_requested() {
            // A solid beam under the path has no ground beside it.
            let side = track.way().cross(ctx.up()).normalize_or_zero();
            require(!has_ground(ctx, side) && !has_ground(ctx, -side), "not walking upright along it")?;
        }
        if steered != 0.0 {
            Rider::has_room(ctx, &track.toward(track.way() * steered), self.speed)?;
        }
        Ok(track)
    }

    fn enter(&self, rider: &mut Rider, track: Self::Found, ctx: &mut Context) {
        rider.mount(ctx, Self::HOLD, track);
    }

    fn tick(&self, rider: &mut Rider, ctx: &mut Context) -> Status {
        let Some(track) = rider.track::<BeamPath>(ctx) else { return Status::Done };
        let steered = steering(&track, ctx);
        let walks_aside = steered == 0.0 && ctx.stick_direction().is_some_and(|stick| has_ground(ctx, stick));
        if rider.gets_off(ctx, &track, self.leap_height, self.leap_speed)
            || (walks_aside && rider.step_off(ctx))
        {
            return Status::Done;
        }
        rider.speed = self.speed * ctx.stick().length() * (steered / ONTO).clamp(-1.0, 1.0);
        if rider.keep_to(ctx, &track, is_walkable) {
            return Status::Done;
        }
        let ahead = if steered == 0.0 { track.toward(ctx.facing()).way() } else { track.way() * steered };
        ctx.turn_toward(ahead, grip::TURN_RATE);
        rider.ride(ctx, &track, Vec3::ZERO);
        Status::Running
    }

    fn on_let_go(&self, _: &mut Rider, ctx: &mut Context) {
        dismount::let_go(ctx);
    }

    fn exit(&self, rider: &mut Rider, ctx: &mut Context) {
        rider.end(ctx);
    }

    fn draw(&self, _: &Rider, ctx: &Context) {
        let side = ctx.facing().cross(ctx.up()) * self.reach;
        ctx.draw(ctx.feet() - side, ctx.feet() + side, "Reach");
    }
}

fn is_walkable(track: &Track<BeamPath>, ctx: &Context) -> bool {
    track.slope(ctx) <= ctx.motor().max_slope
}

/// The cosine between the stick and the way that it leads, negative if that is backward. Zero if it leads nowhere.
fn steering(track: &Track<BeamPath>, ctx: &Context) -> f32 {
    let Some(stick) = ctx.stick_direction() else { return 0.0 };
    let [forward, back] = [LOOK_AHEAD, -LOOK_AHEAD].map(|distance| {
        let to = track.moved(distance, ctx);
        let chord = to.track.point() + to.track.way() * to.beyond - to.gaps - track.point();
        ctx.horizontal(chord).normalize_or_zero().dot(stick)
    });
    if forward.max(back) < ALONG {
        0.0
    } else if forward >= back {
        forward
    } else {
        -back
    }
}

/// Whether there is ground within a step of the feet's height, a body's width to one side.
fn has_ground(ctx: &Context, side: Vec3) -> bool {
    let step = ctx.motor().step_height.max(ctx.girth() / 2.0);
    let from = ctx.at_height(step) + side * 2.0 * ctx.girth();
    ctx.wide_ray(from, -ctx.up() * 2.0 * step)
        .is_some_and(|hit| hit.distance > 0.0 && ctx.is_floor(hit.normal))
}

/// Heel to toe, with its arms out.
fn pose(view: &CharacterView, gait: Gait) -> Pose {
    let effort = view.speed.min(1.0);
    let arms = gait.pair(|sin, _| Limb::new(0.0, 78.0 + 9.0 * sin, 8.0));
    let legs = gait.pair(|sin, cos| Limb::new(8.0 + 20.0 * sin, -6.0, 14.0 + 30.0 * effort * cos.max(0.0)));
    Pose::new(arms, legs).sink(0.04).bend(8.0).grip(Grip::Free)
}
