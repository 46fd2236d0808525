use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};

/// Hangs under a zipline, and runs down it by gravity.
///
/// A zipline is a path with a `ZiplinePath`. It is caught from the air, from the top of a pole, or by walking
/// down along it. The speed along it is kept. A wall stops the rider, and rising ground sets it down.
///
/// Jump leaps off, crouch lets go, and at its end the rider flies on.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct Zipline {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// How far the feet hang under the line.
    #[reflect(@Field::BODY_LENGTH.group("Catching"))]
    pub hang_depth: f32,
    /// How far from the hands the line may be.
    #[reflect(@Field::BODY_LENGTH)]
    pub reach: f32,
    /// The part of its speed that it loses in a second.
    #[reflect(@Field::unit("/s").group("Riding"))]
    pub drag: f32,
    /// The fastest ride.
    #[reflect(@Field::SPEED)]
    pub max_speed: f32,
    /// How high a leap rises over the line's own course.
    #[reflect(@Field::METRES.group("Leaving"))]
    pub leap_height: f32,
    /// The speed of a leap to the stick's side.
    #[reflect(@Field::SPEED)]
    pub leap_speed: f32,
    /// No zipline is caught for this long after leaping off or letting go.
    #[reflect(@Field::SECONDS)]
    pub regrab_delay: f32,
}

impl Default for Zipline {
    fn default() -> Self {
        Self {
            priority: 35,
            enabled: true,
            hang_depth: 2.0,
            reach: 0.45,
            drag: 0.1,
            max_speed: 18.0,
            leap_height: 0.6,
            leap_speed: 3.0,
            regrab_delay: 0.8,
        }
    }
}

/// On a `TraversalPath`: a line to hang under.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct ZiplinePath;

impl Surface for ZiplinePath {}

/// Its feet drag over the ground until the line is down to this part of Hang Depth. It is caught on foot only over the second.
const LOWEST_RIDE: f32 = 0.65;
const LOWEST_CATCH: f32 = 0.75;

/// A slower speed along the line, in metres a second, is none.
const AT_REST: f32 = 0.5;

impl Zipline {
    /// The kind of its hold.
    pub const HOLD: &str = "zipline";
}

impl Module for Zipline {
    const INFO: ModuleInfo =
        ModuleInfo::state("Zipline", "Hangs under a zipline, and runs down it by gravity.")
            .family("Traversal")
            .needs(&["AirMove"])
            .takes_over()
            .replaceable()
            .on_foot_only_by(&[Prompt::Sensor])
            .restful();
    const OBSERVES: bool = false;
    type State = Rider;
    type Found = Track<ZiplinePath>;

    fn declare(declarations: &mut Declarations) {
        Rider::declare(declarations);
        let marker = Marker::new::<ZiplinePath>("zipline").path().replaceable().color([0.95, 0.75, 0.1, 1.0]);
        declarations
            .marker(marker.piece(r#"(shape: {"Path": [[0, 5, 6], [0, 2.4, -6]]}, tags: ["zipline"])"#));
        declarations.saves::<Rider>().other_names(&["zip line", "zip wire", "cable", "flying fox"]);
        declarations.pose(dismount::hang_pose).clip("", &["zipline", "zip_line", "free_hang", "hang"]);
    }

    fn remembers(&self, rider: &Rider, now: Moment) -> bool {
        rider.is_recent(self.regrab_delay, now)
    }

    fn can_start(&self, rider: &Rider, ctx: &Context) -> Result<Self::Found, Reason> {
        let lowest = self.hang_depth * if ctx.is_grounded() { LOWEST_CATCH } else { 0.5 };
        let heights = lowest..=self.hang_depth + self.reach;
        let track = rider.find::<ZiplinePath>(ctx, heights, self.reach, self.regrab_delay)?.toward(-ctx.up());
        let speed = speed_brought(&track, ctx);
        if ctx.is_grounded() && !ctx.is_requested() {
            let is_level = track.way().dot(ctx.up()) > -0.01;
            let along = ctx.stick().dot(track.way()) * if is_level { speed.signum() } else { 1.0 };
            require(
                along > 0.5 * ctx.stick().length() && speed.abs() > AT_REST,
                "not walking down along it",
            )?;
        }
        Rider::has_room(ctx, &track.toward(track.way() * speed), speed).map(|()| track)
    }

    fn enter(&self, rider: &mut Rider, track: Self::Found, ctx: &mut Context) {
        let speed = speed_brought(&track, ctx);
        rider.mount(ctx, Self::HOLD, track);
        rider.speed = speed;
    }

    fn tick(&self, rider: &mut Rider, ctx: &mut Context) -> Status {
        let Some(track) = rider.track::<ZiplinePath>(ctx) else { return Status::Done };
        let drags_feet = dismount::drags_feet(ctx);
        let is_over =
            rider.speed.abs() < AT_REST || ctx.height_of(track.point()) < LOWEST_RIDE * self.hang_depth;
        if rider.gets_off(ctx, &track, self.leap_height, self.leap_speed)
            || (drags_feet && is_over && rider.step_off(ctx))
        {
            return Status::Done;
        }
        rider.speed = (rider.speed * ops::exp(-self.drag * ctx.dt())).clamp(-self.max_speed, self.max_speed);
        ctx.turn_toward(track.way() * if rider.speed < -AT_REST { -1.0 } else { 1.0 }, grip::TURN_RATE);
        let gravity = if drags_feet { 0.0 } else { ctx.gravity().rising };
        rider.coast(ctx, &track, -ctx.up() * self.hang_depth, gravity);
        Status::Running
    }

    fn on_let_go(&self, _: &mut Rider, ctx: &mut Context) {
        dismount::let_go(ctx);
    }

    fn exit(&self, rider: &mut Rider, ctx: &mut Context) {
        rider.end(ctx);
    }

    fn draw(&self, _: &Rider, ctx: &Context) {
        let (hands, side) = (ctx.at_height(self.hang_depth), ctx.facing().cross(ctx.up()) * self.reach);
        ctx.draw(hands - side, hands + side, "Hang Depth");
        ctx.draw(hands, hands + ctx.up() * self.reach, "Reach");
    }
}

/// Down the line. The rise of a jump does not send the rider up it, nor does a drift.
fn speed_brought(track: &Track<ZiplinePath>, ctx: &Context) -> f32 {
    let velocity = ctx.velocity_relative_to(track.solid());
    let level = ctx.horizontal(velocity).dot(track.way());
    velocity.dot(track.way()).max(if level < -AT_REST { level } else { 0.0 })
}
