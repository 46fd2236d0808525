use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};
use serde::{Deserialize, Serialize};

use super::{
    pendulum::Pendulum,
    tether::{RopePath, Tether},
};

/// Swings from a rope that it touches, or on attack from an anchor that it aims at.
///
/// A rope is a path with a `RopePath`, and an anchor is any entity with a `SwingAnchor`. The line keeps its
/// length, and the swing gains speed only while the stick pumps it. With sprint held, forward climbs and back
/// lets out. An upward or downward `Intent::movement` does the same. Over ground the feet drag, and the line is taken in.
/// It lets go if something holds the body back from an anchor that moves.
///
/// Jump leaps off, and crouch lets go. Attack goes on to the next anchor, or else lets go. Each keeps the speed.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct Swing {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// How far the feet hang under the hands.
    #[reflect(@Field::BODY_LENGTH.group("Catching"))]
    pub hang_depth: f32,
    /// How far from the body's side a rope may be.
    #[reflect(@Field::BODY_LENGTH)]
    pub reach: f32,
    /// How far from the hands an anchor may be.
    #[reflect(@Field::METRES.max(500.0))]
    pub range: f32,
    /// How far to the side of the look an anchor may be.
    #[reflect(@Field::DEGREES.max(180.0))]
    pub aim_angle: f32,
    /// How hard the stick pumps.
    #[reflect(@Field::ACCELERATION.group("Swinging"))]
    pub pump: f32,
    /// The widest swing that pumping builds up, from straight down.
    #[reflect(@Field::DEGREES)]
    pub max_angle: f32,
    /// The part of its speed that it loses in a second.
    #[reflect(@Field::unit("/s"))]
    pub drag: f32,
    /// The speed up and down the line.
    #[reflect(@Field::SPEED)]
    pub climb_speed: f32,
    /// The shortest that climbing makes the line.
    #[reflect(@Field::METRES.min(0.1))]
    pub min_length: f32,
    /// The height that a leap adds to its arc.
    #[reflect(@Field::METRES.group("Leaving"))]
    pub leap_height: f32,
    /// No rope is caught for this long after leaving one.
    #[reflect(@Field::SECONDS)]
    pub regrab_delay: f32,
}

impl Default for Swing {
    fn default() -> Self {
        Self {
            priority: 37,
            enabled: true,
            hang_depth: 2.0,
            reach: 0.25,
            range: 14.0,
            aim_angle: 40.0,
            pump: 4.0,
            max_angle: 70.0,
            drag: 0.05,
            climb_speed: 2.0,
            min_length: 0.2,
            leap_height: 0.6,
            regrab_delay: 0.5,
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Memory {
    /// Only for finding ropes.
    rider: Rider,
    tether: Tether,
    pendulum: Pendulum,
    has_left_ground: bool,
    /// Sprint has been held since before the swing.
    came_sprinting: bool,
}

impl Swing {
    /// Its phase as it swings.
    pub const SWINGING: &str = "swing";
    /// The phase in which it climbs.
    pub const CLIMB: &str = "rope_climb";
    /// The kind of its hold.
    pub const HOLD: &str = "swing";
}

impl Module for Swing {
    const INFO: ModuleInfo = ModuleInfo::state("Swing", "Swings from a rope, or on attack from an anchor.")
        .family("Traversal")
        .needs(&["AirMove"])
        .holding()
        .replaceable()
        .on_foot_only_by(&[Prompt::Button, Prompt::Sensor])
        .restful();
    const OBSERVES: bool = false;
    type State = Memory;
    type Found = (Entity, Tether);

    fn declare(declarations: &mut Declarations) {
        dismount::declare(declarations);
        Tether::declare(declarations);
        declarations.button(IntentButton::ATTACK).button(IntentButton::SPRINT).saves::<Memory>();
        declarations.other_names(&["rope", "vine", "grapple", "grappling hook", "pendulum"]);
        declarations
            .phase(Self::SWINGING, dismount::hang_pose)
            .phase(Self::CLIMB, |view, gait| {
                let legs = gait.pair(|sin, _| Limb::new(45.0 - 25.0 * sin, -4.0, 70.0 - 35.0 * sin));
                Pose::new(dismount::hang_pose(view, gait).arms, legs).grip(Grip::Line)
            })
            .clip(Self::SWINGING, &["swing", "rope_swing", "free_hang"])
            .stride_clip(Self::CLIMB, &["rope_climb", "pole_climb"]);
    }

    fn remembers(&self, memory: &Memory, now: Moment) -> bool {
        memory.rider.is_recent(self.regrab_delay, now)
    }

    fn can_start(&self, memory: &Memory, ctx: &Context) -> Result<Self::Found, Reason> {
        let rope = || {
            let (heights, reach) =
                (0.5 * self.hang_depth..=self.hang_depth + self.reach, ctx.motor().radius + self.reach);
            let touched = memory.rider.find::<RopePath>(ctx, heights, reach, self.regrab_delay)?;
            let (rope, tether) = Tether::of_rope(&touched, ctx)?;
            let is_over = ctx.height_of(tether.pivot) > self.hang_depth + self.min_length / 2.0;
            require(is_over, "at the top of the rope").map(|()| (rope, tether))
        };
        match ctx.pressed(IntentButton::ATTACK) {
            true => self.anchor(ctx).or_else(|reason| rope().map_err(|_| reason)),
            false => rope().map_err(|it| {
                if it == Rider::NONE_NEAR { "no rope within Reach, and no attack" } else { it }
            }),
        }
    }

    fn enter(&self, memory: &mut Memory, found: Self::Found, ctx: &mut Context) {
        self.hook(memory, found, ctx.world_velocity(), ctx);
    }

    fn tick(&self, memory: &mut Memory, ctx: &mut Context) -> Status {
        let Some(hold) = ctx.hold() else { return Status::Done };
        let Some(entity) = memory.tether.follow(hold.collider, ctx) else {
            return drop_off(ctx);
        };
        if ctx.take_press(IntentButton::ATTACK) {
            ctx.set_hold(Hold::new(Self::HOLD, entity, hold.point, hold.normal));
            let Ok(next) = self.anchor(ctx) else { return drop_off(ctx) };
            self.hook(memory, next, memory.pendulum.velocity + memory.tether.velocity, ctx);
            return self.tick(memory, ctx);
        }
        let (rise, hop) =
            (memory.pendulum.velocity.dot(ctx.up()), ctx.gravity().speed_to_rise(self.leap_height));
        let leap = ctx.velocity() + ctx.up() * if rise > -hop { ops::hypot(rise, hop) - rise } else { 0.0 };
        if dismount::on_press(ctx, leap) {
            return Status::Done;
        }
        // The last tick's swing could not follow the pivot.
        let is_held_back = memory.pendulum.is_stretched();
        memory.pendulum.offset += self.pushed(&hold, ctx);
        let (climb, drags_feet) = (self.climb(memory, ctx), dismount::drags_feet(ctx));
        let has_landed = memory.has_left_ground && ctx.stick_direction().is_none() && climb == 0.0;
        if drags_feet && (has_landed || climb < 0.0) && memory.rider.step_off(ctx) {
            return Status::Done;
        }
        memory.has_left_ground |= !drags_feet;
        let is_pushed_off = (memory.pendulum.offset.length() - memory.pendulum.length).abs() > ctx.girth();
        if is_held_back || is_pushed_off || memory.pendulum.is_slack(ctx) {
            return drop_off(ctx);
        }
        self.swing(memory, climb, drags_feet, ctx);
        // What a carrier adds, and what letting go does, is the velocity of the held solid at the body.
        let held = ctx.solid(entity).map_or(Vec3::ZERO, |solid| ctx.velocity_of(&solid));
        ctx.set_velocity(memory.pendulum.velocity + memory.tether.velocity - held);
        let ahead = ctx.horizontal(memory.pendulum.velocity) * memory.pendulum.velocity.dot(ctx.facing());
        ctx.turn_toward(if ahead.length() > 1.0 { ahead } else { Vec3::ZERO }, grip::TURN_RATE / 4.0);
        ctx.set_hold(Hold::new(Self::HOLD, entity, ctx.at_height(self.hang_depth), -ctx.facing()));
        ctx.set_tether(memory.tether.pivot);
        ctx.set_phase(if climb == 0.0 { Self::SWINGING } else { Self::CLIMB }, 0.0);
        Status::Running
    }

    fn on_let_go(&self, _: &mut Memory, ctx: &mut Context) {
        dismount::let_go(ctx);
    }

    fn exit(&self, memory: &mut Memory, ctx: &mut Context) {
        memory.rider.end(ctx);
    }

    fn draw(&self, _: &Memory, ctx: &Context) {
        let hands = ctx.at_height(self.hang_depth);
        ctx.draw(hands, hands + ctx.facing() * (ctx.motor().radius + self.reach), "Reach");
        for side in [-self.aim_angle, self.aim_angle] {
            let way = Quat::from_axis_angle(ctx.up(), side.to_radians()) * ctx.horizontal(ctx.look());
            ctx.draw(hands, hands + way.normalize_or_zero() * self.range, "Range");
        }
    }
}

impl Swing {
    fn anchor(&self, ctx: &Context) -> Result<(Entity, Tether), Reason> {
        Tether::of_anchor(ctx, ctx.at_height(self.hang_depth), self.range, self.aim_angle)
    }

    /// Starts to swing, with a velocity in the world.
    fn hook(
        &self,
        memory: &mut Memory,
        (entity, tether): (Entity, Tether),
        velocity: Vec3,
        ctx: &mut Context,
    ) {
        ctx.consume(IntentButton::JUMP);
        ctx.consume(IntentButton::ATTACK);
        // The pivot has made this tick's move already, and the body only the part that is not its own.
        let lead = (tether.velocity - (ctx.world_velocity() - ctx.velocity())) * ctx.dt();
        let hands = ctx.at_height(self.hang_depth);
        let offset = ctx.confine(hands + lead - tether.pivot);
        memory.pendulum =
            Pendulum { offset, velocity: velocity - tether.velocity, length: offset.length().max(0.01) };
        memory.tether = tether;
        memory.tether.longest = tether.longest.max(offset.length());
        memory.has_left_ground = false;
        memory.came_sprinting = ctx.held(IntentButton::SPRINT);
        ctx.set_hold(Hold::new(Self::HOLD, entity, hands, -ctx.facing()));
    }

    /// How far something else has moved the body from its hold since the last tick.
    fn pushed(&self, hold: &Hold, ctx: &Context) -> Vec3 {
        let apart = ctx.at_height(self.hang_depth) - hold.point;
        // A carrier that turns moves the two by different ways, and that is no push.
        let carrier = ctx.solid(hold.collider).filter(|_| apart != Vec3::ZERO && ctx.is_carried());
        let carried = ctx.world_velocity() - ctx.velocity();
        apart + carrier.map_or(Vec3::ZERO, |it| (ctx.velocity_at(&it, hold.point) - carried) * ctx.dt())
    }

    /// How hard it is asked to climb, from -1 to 1.
    fn climb(&self, memory: &mut Memory, ctx: &Context) -> f32 {
        memory.came_sprinting &= ctx.held(IntentButton::SPRINT);
        let ahead = ctx.horizontal(ctx.look()).normalize_or(ctx.facing());
        let by_stick = ctx.held(IntentButton::SPRINT) && !memory.came_sprinting;
        (ctx.movement().dot(ctx.up()) + if by_stick { ctx.stick().dot(ahead) } else { 0.0 }).clamp(-1.0, 1.0)
    }

    fn swing(&self, memory: &mut Memory, climb: f32, drags_feet: bool, ctx: &mut Context) {
        let Memory { tether, pendulum, .. } = memory;
        let center = tether.pivot - ctx.up() * self.hang_depth;
        let center = ctx.feet() + ctx.confine(center - ctx.feet());
        let is_high = pendulum.head(ctx) > -pendulum.length * ops::cos(self.max_angle.to_radians());
        let pumps = climb == 0.0 && !(is_high && ctx.stick().dot(pendulum.velocity) > 0.0 && !drags_feet);
        let push = if pumps { ctx.confine(ctx.stick()) * self.pump } else { Vec3::ZERO };
        pendulum.velocity *= ops::exp(-self.drag * ctx.dt());
        let run = ctx.horizontal(pendulum.velocity) + push * ctx.dt();
        if drags_feet && climb == 0.0 && run.dot(pendulum.offset) <= 0.0 {
            let is_open =
                dismount::move_to(ctx, center + pendulum.offset + run * ctx.dt(), run.normalize_or_zero());
            let offset = ctx.feet() - center;
            *pendulum =
                Pendulum { offset, velocity: run * f32::from(is_open), length: offset.length().max(0.01) };
            return;
        }
        let shortest = self.min_length.min(pendulum.length);
        pendulum.length =
            (pendulum.length - climb * self.climb_speed * ctx.dt()).min(tether.longest).max(shortest);
        let before = pendulum.offset;
        pendulum.advance(ctx, push);
        if pendulum.place(ctx, center, tether.velocity, before) && (climb != 0.0 || dismount::drags_feet(ctx))
        {
            pendulum.length = pendulum.offset.length().clamp(0.01, tether.longest.max(0.01));
        }
    }
}

fn drop_off(ctx: &mut Context) -> Status {
    dismount::let_go(ctx);
    Status::Done
}
