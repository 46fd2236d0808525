use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};

/// Kicks off a wall in the air.
///
/// Jump counts at a wall, or within Window of hitting one. With a Min Speed, only a hit that is
/// fast and square enough counts, which makes it a matter of timing.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct WallJump {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// How high it rises with the button held.
    #[reflect(@Field::METRES.group("Kick"))]
    pub height: f32,
    /// How high it rises on a tap.
    #[reflect(@Field::METRES)]
    pub min_height: f32,
    /// The speed away from the wall.
    #[reflect(@Field::SPEED)]
    pub speed: f32,
    /// Leaves as a ball would bounce, in place of straight out with its speed along the wall.
    pub mirrors: bool,
    /// For this long the stick cannot steer it back.
    #[reflect(@Field::SECONDS)]
    pub control_delay: f32,
    /// How far from the body's side the wall may be.
    #[reflect(@Field::BODY_LENGTH.group("Finding a wall"))]
    pub reach: f32,
    /// How long after hitting a wall it can still be kicked.
    #[reflect(@Field::SECONDS)]
    pub window: f32,
    /// The speed above which a hit counts. At 0, being at a wall is enough.
    #[reflect(@Field::SPEED)]
    pub min_speed: f32,
    /// How far from head-on a hit counts.
    #[reflect(@Field::DEGREES)]
    pub max_angle: f32,
}

impl Default for WallJump {
    fn default() -> Self {
        Self {
            priority: 6,
            enabled: true,
            height: 1.2,
            min_height: 0.6,
            speed: 5.0,
            mirrors: false,
            control_delay: 0.2,
            reach: 0.1,
            window: 0.15,
            min_speed: 0.0,
            max_angle: 90.0,
        }
    }
}

impl WallJump {
    /// The name of its flight.
    pub const FLIGHT: &str = "wall_jump";
}

impl Module for WallJump {
    const INFO: ModuleInfo = ModuleInfo::state("WallJump", "Kicks off a wall in the air.")
        .family("Jumps")
        .needs(&["AirMove"])
        .only_in_air()
        .restful();
    const OBSERVES: bool = false;
    const DEMOS: &[Demo] = &[Demo::new(
        "Wall jump",
        Self::FLIGHT,
        &[Cue::RUN_UP, Cue::jump(Stick::Forward, Until::Wall), Cue::jump(Stick::Back, Until::Landed)],
    )];
    type State = ();
    /// The way out of the wall, and the horizontal velocity that it came with.
    type Found = (Vec3, Vec3);

    fn declare(declarations: &mut Declarations) {
        declarations.button(IntentButton::JUMP).other_names(&["wall kick"]);
        declarations.flight(Self::FLIGHT, Pose::push_off);
    }

    fn can_start(&self, (): &(), ctx: &Context) -> Result<Self::Found, Reason> {
        jump_pressed(ctx)?;
        in_air(ctx)?;
        let wall = ctx.wall_beside(self.reach);
        self.recent_hit(wall, ctx).or_else(|reason| {
            require(self.min_speed == 0.0, reason)?;
            let Wall { hit, outward, .. } = wall.ok_or("no wall within Reach")?;
            Ok((outward, ctx.horizontal(ctx.velocity_relative_to(&hit.solid))))
        })
    }

    fn enter(&self, (): &mut (), (outward, came): Self::Found, ctx: &mut Context) {
        let last_hit = || ctx.solid(ctx.wall_hit()?.collider);
        if let Some(wall) = ctx.wall_beside(self.reach).map(|wall| wall.hit.solid).or_else(last_hit) {
            ctx.move_with(&wall);
        }
        let along = came.reject_from_normalized(outward);
        let bounce = along + outward * came.dot(outward).abs();
        let velocity = match self.mirrors && bounce.dot(outward) > 0.1 {
            true => bounce.normalize() * self.speed,
            false => along + outward * self.speed,
        };
        ctx.face(velocity);
        spring(
            ctx,
            Flight::new(Self::FLIGHT)
                .cut_by(IntentButton::JUMP, self.min_height)
                .control_delay(self.control_delay),
            self.height,
            velocity,
        );
    }
}

impl WallJump {
    fn recent_hit(&self, wall: Option<Wall>, ctx: &Context) -> Result<(Vec3, Vec3), Reason> {
        let is_fresh = |hit: &WallHit| hit.at >= ctx.flight_start() && ctx.within(self.window, hit.at);
        let late = || Miss::too_late(ctx.since(ctx.wall_hit()?.at) - self.window);
        let hit =
            ctx.wall_hit().filter(is_fresh).ok_or_else(|| ctx.miss("hit no wall within Window", late))?;
        // The hit may have been on trim, which faces another way than its wall.
        let behind = wall.map(|wall| wall.hit.normal).filter(|normal| normal.dot(hit.normal) > 0.3);
        let normal = behind.unwrap_or(hit.normal);
        require(normal.dot(ctx.up()).abs() <= Wall::MAX_LEAN, "hit no wall within Window")?;
        let (outward, came) = (ctx.horizontal(normal).normalize(), ctx.horizontal(hit.velocity));
        require(came.length() > self.min_speed, "hit the wall below Min Speed")
            .map_err(|reason| ctx.miss(reason, || Miss::too_slow(self.min_speed - came.length())))?;
        let excess = degrees_between(came, -outward) - self.max_angle;
        require(excess <= 0.0, "hit the wall beyond Max Angle")
            .map_err(|reason| ctx.miss(reason, || Miss::by(excess, "by {}°")))?;
        Ok((outward, came))
    }
}
