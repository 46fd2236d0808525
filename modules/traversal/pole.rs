use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};
use serde::{Deserialize, Serialize};

/// Climbs a pole, turns round it and leaps off.
///
/// A pole is a path with a `PolePath`, within 45° of upright. Walking or flying into it takes hold, and the
/// stick as it was then climbs. After that, forward is up, back is down, and left and right go round it.
/// Sprint slides down. It steps off at the ground, and drops from a lower end.
///
/// Jump leaps where the stick points, or else away from the pole. Crouch lets go.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct Pole {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The speed up and down.
    #[reflect(@Field::SPEED.group("Climbing"))]
    pub speed: f32,
    /// The speed down while sprint is held.
    #[reflect(@Field::SPEED)]
    pub slide_speed: f32,
    /// How fast it goes round the pole.
    #[reflect(@Field::TURN_RATE)]
    pub turn_rate: f32,
    /// Forward is where the player looks. Off, it is toward the pole.
    pub follows_look: bool,
    /// How far from the body's side the pole may be.
    #[reflect(@Field::BODY_LENGTH)]
    pub reach: f32,
    /// How high a leap rises.
    #[reflect(@Field::METRES.group("Leaving"))]
    pub leap_height: f32,
    /// The level speed of a leap.
    #[reflect(@Field::SPEED)]
    pub leap_speed: f32,
    /// No pole is caught for this long after leaving one.
    #[reflect(@Field::SECONDS)]
    pub regrab_delay: f32,
}

impl Default for Pole {
    fn default() -> Self {
        Self {
            priority: 36,
            enabled: true,
            speed: 2.0,
            slide_speed: 6.0,
            turn_rate: 180.0,
            follows_look: true,
            reach: 0.25,
            leap_height: 1.2,
            leap_speed: 4.5,
            regrab_delay: 0.35,
        }
    }
}

/// On a `TraversalPath`: a pole to climb.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct PolePath;

impl Surface for PolePath {}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Memory {
    rider: Rider,
    /// A stick that is held keeps its meaning as the body goes round: that stick, and the way that is up for it.
    latch: (Vec3, Vec3),
    /// Sprint has been held since before the pole.
    came_sprinting: bool,
}

/// The hands are at this part of the standing height.
const HANDS: f32 = 0.8;

impl Pole {
    /// Its phase as it climbs or rests.
    pub const CLIMB: &str = "pole_climb";
    /// The phase in which it slides down.
    pub const SLIDE: &str = "pole_slide";
    /// The kind of its hold.
    pub const HOLD: &str = "pole";
}

impl Module for Pole {
    const INFO: ModuleInfo = ModuleInfo::state("Pole", "Climbs a pole, turns round it and leaps off.")
        .family("Traversal")
        .needs(&["AirMove"])
        .takes_over()
        .replaceable()
        .on_foot_only_by(&[Prompt::Sensor])
        .restful();
    const OBSERVES: bool = false;
    type State = Memory;
    type Found = Track<PolePath>;

    fn declare(declarations: &mut Declarations) {
        Rider::declare(declarations);
        let marker = Marker::new::<PolePath>("pole").path().replaceable().color([0.9, 0.3, 0.25, 1.0]);
        declarations.marker(marker.piece(r#"(shape: {"Path": [[0, 0, 0], [0, 6, 0]]}, tags: ["pole"])"#));
        declarations.button(IntentButton::SPRINT).saves::<Memory>().other_names(&["pipe", "tree", "mast"]);
        declarations
            .phase(Self::CLIMB, |_, gait| grip::climb_pose(gait, -12.0).grip(Grip::Line))
            .phase(Self::SLIDE, |_, _| {
                Pose::even(Limb::new(85.0, -20.0, 50.0), Limb::new(60.0, -4.0, 70.0)).grip(Grip::Line)
            })
            .stride_clip(Self::CLIMB, &["pole_climb", "pole", "rope_climb", "climb"]);
    }

    fn remembers(&self, memory: &Memory, now: Moment) -> bool {
        memory.rider.is_recent(self.regrab_delay, now)
    }

    fn can_start(&self, memory: &Memory, ctx: &Context) -> Result<Self::Found, Reason> {
        let (height, reach) = (ctx.motor().height, ctx.motor().radius + self.reach);
        let lowest = if ctx.is_grounded() { HANDS } else { 0.5 };
        let track = memory.rider.find::<PolePath>(ctx, lowest * height..=height, reach, self.regrab_delay)?;
        require(dismount::is_upright(ctx, track.way()), "it lies too flat")?;
        dismount::moves_into(ctx, track.solid(), track.point())?;
        grip::is_not_thrown(ctx, self.speed)?;
        let hands = Track::nearest(*track.solid(), ctx.at_height(HANDS * height), ctx);
        Ok(hands.unwrap_or(track).toward(ctx.up()))
    }

    fn enter(&self, memory: &mut Memory, track: Self::Found, ctx: &mut Context) {
        memory.rider.mount(ctx, Self::HOLD, track);
        memory.latch = (ctx.stick(), ctx.stick_direction().unwrap_or(ctx.facing()));
        memory.came_sprinting = ctx.held(IntentButton::SPRINT);
    }

    fn tick(&self, memory: &mut Memory, ctx: &mut Context) -> Status {
        let Some((track, hold)) = memory.rider.track::<PolePath>(ctx).zip(ctx.hold()) else {
            return Status::Done;
        };
        let outward = ctx.confine(ctx.horizontal(ctx.feet() - hold.point)).normalize_or(-ctx.facing());
        let up = ctx.up() * ctx.gravity().speed_to_rise(self.leap_height);
        let leap = ctx.stick_direction().unwrap_or(outward) * self.leap_speed + up;
        if dismount::on_press(ctx, leap) {
            ctx.face(ctx.velocity());
            return Status::Done;
        }
        if memory.latch.0 == Vec3::ZERO || !grip::is_same_stick(ctx, memory.latch.0) {
            let ahead = if self.follows_look { ctx.horizontal(ctx.look()) } else { -outward };
            memory.latch = (ctx.stick(), ahead.normalize_or(-outward));
        }
        let stick = grip::stick_toward(ctx, memory.latch.1);
        memory.came_sprinting &= ctx.held(IntentButton::SPRINT);
        let slides = ctx.held(IntentButton::SPRINT) && !(memory.came_sprinting && stick.y > 0.0);
        let mut speed = if slides { -self.slide_speed } else { stick.y * self.speed };
        if speed < 0.0 && !ctx.just_started() && grip::step_off(ctx, outward, -speed * ctx.dt()) {
            return Status::Done;
        }
        let over_top = track.moved(speed.max(0.0) * ctx.dt(), ctx).beyond;
        if over_top > 0.0 {
            // It stops just short, or it would run off.
            speed = (speed - (over_top + 1e-3) / ctx.dt()).max(0.0);
            ctx.offer_hold();
        }
        memory.rider.speed = speed;
        if memory.rider.keep_to(ctx, &track, |track, ctx| dismount::is_upright(ctx, track.way())) {
            return Status::Done;
        }
        let turned =
            Quat::from_axis_angle(ctx.up(), (stick.x * self.turn_rate).to_radians() * ctx.dt()) * outward;
        ctx.move_through([ctx.feet() + (turned - outward) * ctx.girth()]);
        let outward = ctx.confine(ctx.horizontal(ctx.feet() - hold.point)).normalize_or(turned);
        ctx.turn_toward(-outward, grip::TURN_RATE.max(self.turn_rate));
        memory.rider.ride(ctx, &track, outward * ctx.girth() - ctx.up() * HANDS * ctx.motor().height);
        ctx.set_phase(if slides { Self::SLIDE } else { Self::CLIMB }, 0.0);
        Status::Running
    }

    fn on_let_go(&self, _: &mut Memory, ctx: &mut Context) {
        dismount::let_go(ctx);
    }

    fn exit(&self, memory: &mut Memory, ctx: &mut Context) {
        memory.rider.end(ctx);
    }

    fn draw(&self, _: &Memory, ctx: &Context) {
        let hands = ctx.at_height(HANDS * ctx.motor().height);
        ctx.draw(hands, hands + ctx.facing() * (ctx.motor().radius + self.reach), "Reach");
    }
}
