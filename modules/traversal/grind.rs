use bevy::prelude::*;
use bevy_character_modules::{CharacterView, authoring::*, declaring::*, parts::*};

/// Rides on a rail with its momentum, round curves.
///
/// A rail is a path with a `RailPath`. Land on it, or run onto it. Slopes speed the rider up and slow it down,
/// corners take nothing, and a wall stops it. The stick pushes off from rest, and brakes.
///
/// Jump leaps off, crouch drops through, and at its end the rider flies on.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct Grind {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// How far to the side of the feet the rail may be.
    #[reflect(@Field::BODY_LENGTH.group("Catching"))]
    pub reach: f32,
    /// The slowest run along a rail that gets onto it from the ground.
    #[reflect(@Field::SPEED)]
    pub min_speed: f32,
    /// The steepest rail that is caught.
    #[reflect(@Field::DEGREES)]
    pub max_slope: f32,
    /// How fast it loses speed.
    #[reflect(@Field::ACCELERATION.group("Riding"))]
    pub friction: f32,
    /// How hard the stick pushes along the rail.
    #[reflect(@Field::ACCELERATION)]
    pub push: f32,
    /// The speed that pushing reaches.
    #[reflect(@Field::SPEED)]
    pub push_speed: f32,
    /// The fastest ride.
    #[reflect(@Field::SPEED)]
    pub max_speed: f32,
    /// How high a leap rises over the rail's own course.
    #[reflect(@Field::METRES.group("Leaving"))]
    pub leap_height: f32,
    /// The speed of a leap to the stick's side.
    #[reflect(@Field::SPEED)]
    pub leap_speed: f32,
    /// No rail is caught for this long after leaping off or dropping.
    #[reflect(@Field::SECONDS)]
    pub regrab_delay: f32,
}

impl Default for Grind {
    fn default() -> Self {
        Self {
            priority: 33,
            enabled: true,
            reach: 0.4,
            min_speed: 1.5,
            max_slope: 60.0,
            friction: 0.3,
            push: 4.0,
            push_speed: 3.0,
            max_speed: 25.0,
            leap_height: 1.2,
            leap_speed: 3.0,
            regrab_delay: 0.35,
        }
    }
}

/// On a `TraversalPath`: a rail to ride on.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct RailPath;

impl Surface for RailPath {}

impl Grind {
    /// The kind of its hold.
    pub const HOLD: &str = "rail";
}

impl Module for Grind {
    const INFO: ModuleInfo = ModuleInfo::state("Grind", "Rides on a rail with its momentum, round curves.")
        .family("Traversal")
        .needs(&["AirMove"])
        .holding()
        .replaceable()
        .on_foot_only_by(&[Prompt::Sensor])
        .restful();
    const OBSERVES: bool = false;
    type State = Rider;
    type Found = Track<RailPath>;

    fn declare(declarations: &mut Declarations) {
        const PIECE: &str = r#"(shape: {"Path": [[0, 0.8, 5], [0, 0.8, 0], [0.4, 0.7, -2], [1.5, 0.6, -3.7], [3, 0.5, -5]]}, tags: ["rail"])"#;
        Rider::declare(declarations);
        let marker = Marker::new::<RailPath>("rail").path_on_top().replaceable();
        declarations.marker(marker.color([0.9, 0.2, 0.6, 1.0]).piece(PIECE));
        declarations.saves::<Rider>().other_names(&["rail", "rail slide", "skate"]);
        declarations.pose(pose).clip("", &["grind", "rail_grind", "surf", "skate"]);
    }

    fn remembers(&self, rider: &Rider, now: Moment) -> bool {
        rider.is_recent(self.regrab_delay, now)
    }

    fn can_start(&self, rider: &Rider, ctx: &Context) -> Result<Self::Found, Reason> {
        let track = rider.find_underfoot::<RailPath>(ctx, self.reach, self.regrab_delay)?;
        require(track.slope(ctx) <= self.max_slope, "it is steeper than Max Slope")?;
        let velocity = ctx.velocity_relative_to(track.solid());
        let track = track.toward(velocity);
        let speed = velocity.dot(track.way());
        if ctx.is_grounded() && !ctx.is_requested() {
            require(!ctx.held(IntentButton::CROUCH), "crouch is held")?;
            require(speed >= 0.7 * velocity.length(), "not running along it")?;
            require(speed >= self.min_speed.max(0.1), "slower than Min Speed")
                .map_err(|reason| ctx.miss(reason, || Miss::too_slow(self.min_speed - speed)))?;
        }
        Rider::has_room(ctx, &track, speed).map(|()| track)
    }

    fn enter(&self, rider: &mut Rider, track: Self::Found, ctx: &mut Context) {
        rider.mount(ctx, Self::HOLD, track);
    }

    fn tick(&self, rider: &mut Rider, ctx: &mut Context) -> Status {
        let Some(track) = rider.track::<RailPath>(ctx) else { return Status::Done };
        if rider.gets_off(ctx, &track, self.leap_height, self.leap_speed) {
            return Status::Done;
        }
        let push = ctx.stick().dot(ctx.horizontal(track.way()).normalize_or_zero());
        let lack = (self.push_speed - rider.speed * push.signum()).max(0.0);
        rider.speed += (self.push * push * ctx.dt()).clamp(-lack, lack);
        let speed = (rider.speed.abs() - self.friction * ctx.dt()).clamp(0.0, self.max_speed);
        rider.speed = speed.copysign(rider.speed);
        ctx.turn_toward(track.way() * rider.speed, grip::TURN_RATE);
        rider.coast(ctx, &track, Vec3::ZERO, ctx.gravity().rising);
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

/// With one foot ahead and its arms out, it leans into a curve.
fn pose(view: &CharacterView, _: Gait) -> Pose {
    let legs = [Limb::new(50.0, -5.0, 50.0), Limb::new(10.0, -5.0, 55.0)];
    let lean = (view.turn_rate * view.speed / 150.0).clamp(-25.0, 25.0);
    let arms = [Limb::new(25.0, 60.0, 20.0), Limb::new(-25.0, 60.0, 20.0)];
    Pose::new(arms, legs).sink(0.16).bend(20.0).roll(lean).grip(Grip::Free)
}
