use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, modules::Knockback, parts::*};
use serde::{Deserialize, Serialize};

/// Darts a short way, level, on dash.
///
/// It goes where the stick points, or else ahead, with no gravity. The count in the air is refilled
/// by the ground, a hold or water. A body that is going faster already keeps its speed, and one that a launch
/// pad has thrown goes on rising.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct Dash {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The speed of the dash.
    #[reflect(@Field::SPEED)]
    pub speed: f32,
    /// How long it lasts.
    #[reflect(@Field::SECONDS)]
    pub time: f32,
    /// The speed that is left after it.
    #[reflect(@Field::SPEED)]
    pub exit_speed: f32,
    /// The time from the end of one dash to the next.
    #[reflect(@Field::SECONDS)]
    pub cooldown: f32,
    /// The dashes in one stay in the air.
    pub air_count: u32,
    /// Whether it starts on the ground too.
    pub on_ground: bool,
}

impl Default for Dash {
    fn default() -> Self {
        Self {
            priority: 21,
            enabled: true,
            speed: 15.0,
            time: 0.2,
            exit_speed: 5.0,
            cooldown: 0.4,
            air_count: 1,
            on_ground: true,
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Memory {
    uses: AirUses,
    ended_at: Moment,
    direction: Vec3,
    /// The speed that it had that way, if that was more than the dash's.
    brought: f32,
}

impl Memory {
    /// Makes the dash ready at once, as a pickup would.
    pub fn recharge(&mut self) {
        self.uses.recharge();
        self.ended_at = default();
    }

    /// The dashes that it has made in this stay in the air.
    pub fn air_uses(&self) -> u32 {
        self.uses.0
    }
}

impl Dash {
    /// The name of its flight, when it starts in the air.
    pub const FLIGHT: &str = "dash";
    /// Its phase.
    pub const DASHING: &str = "dash";
}

impl Module for Dash {
    const INFO: ModuleInfo = ModuleInfo::state("Dash", "Darts a short way, level, on dash.")
        .family("Air")
        .needs(&["AirMove"])
        .on_foot_only_by(&[Prompt::Button])
        .restful();
    const DEMOS: &[Demo] = &[Demo::new(
        "Air dash",
        Self::FLIGHT,
        &[
            Cue::RUN_UP,
            Cue::jump(Stick::Forward, Until::Apex),
            Cue::new(Stick::Forward, &[IntentButton::DASH], Until::Landed),
        ],
    )];
    type State = Memory;
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.button(IntentButton::DASH).saves::<Memory>().other_names(&["dodge", "air dash"]);
        declarations.flight(Self::FLIGHT, Pose::fall).phase(Self::DASHING, |_, _| {
            let legs = [Limb::new(-5.0, 2.0, 20.0), Limb::new(70.0, 2.0, 105.0)];
            Pose::new([Limb::new(-60.0, 12.0, 5.0); 2], legs).pitch(42.0).sink(0.15)
        });
        declarations.event("dashed");
    }

    fn observe(&self, memory: &mut Memory, ctx: &mut Context) {
        memory.uses.refill(ctx);
    }

    fn remembers(&self, memory: &Memory, now: Moment) -> bool {
        memory.uses.0 > 0 || memory.ended_at.is_recent(self.cooldown, now)
    }

    fn can_start(&self, memory: &Memory, ctx: &Context) -> Result<(), Reason> {
        require(ctx.pressed(IntentButton::DASH), "dash was not pressed")?;
        require(ctx.has_passed(self.cooldown, memory.ended_at), "within Cooldown").map_err(|reason| {
            ctx.miss(reason, || Miss::by(self.cooldown - ctx.since(memory.ended_at), "{} s too soon"))
        })?;
        if ctx.is_grounded() {
            require(self.on_ground, "on the ground")
        } else {
            require(memory.uses.0 < self.air_count, "no air dashes left")
        }
    }

    fn enter(&self, memory: &mut Memory, (): (), ctx: &mut Context) {
        ctx.consume(IntentButton::DASH);
        ctx.announce("dashed");
        memory.direction = ctx.stick_direction().unwrap_or(ctx.facing());
        let speed = ctx.velocity().dot(memory.direction);
        memory.brought = if speed > self.speed { speed } else { 0.0 };
        ctx.face(memory.direction);
        if !ctx.is_grounded() {
            memory.uses.0 += 1;
        }
        if !ctx.is_grounded() && thrown_rise(ctx) == Vec3::ZERO {
            ctx.launch(
                Flight::new(Self::FLIGHT).free_speed(ctx.flight().free_speed.min(memory.brought)),
                Vec3::ZERO,
            );
        }
    }

    fn tick(&self, memory: &mut Memory, ctx: &mut Context) -> Status {
        let left = (self.time - ctx.state_time()) / ctx.dt();
        if left < 1e-3 {
            return Status::Done;
        }
        // The last tick is part dash and part what follows, so that the way is the same at any rate.
        let velocity = memory.direction
            * self.exit_speed.min(self.speed).lerp(self.speed, left.min(1.0)).max(memory.brought);
        ctx.set_phase(Self::DASHING, ctx.state_time() / self.time);
        let rise = thrown_rise(ctx);
        ctx.set_velocity(velocity + rise);
        if ctx.is_grounded() {
            ctx.walk(velocity)
        } else if rise != Vec3::ZERO {
            ctx.fly(velocity)
        } else {
            ctx.coast(velocity)
        }
        Status::Running
    }

    fn exit(&self, memory: &mut Memory, ctx: &mut Context) {
        memory.ended_at = ctx.now();
        let rise = thrown_rise(ctx);
        ctx.set_velocity(
            (ctx.velocity() - rise).clamp_length_max(self.exit_speed.max(memory.brought)) + rise,
        );
    }

    fn draw(&self, _: &Memory, ctx: &Context) {
        let from = ctx.at_height(ctx.height() / 2.0);
        ctx.draw(from, from + ctx.facing() * self.speed * self.time, "Speed x Time");
    }
}

/// What is left of a launch pad's throw upward.
fn thrown_rise(ctx: &Context) -> Vec3 {
    let is_thrown = !ctx.is_grounded() && ctx.flight().name == Knockback::LAUNCHED;
    if is_thrown { ctx.up() * ctx.upward_speed().max(0.0) } else { Vec3::ZERO }
}
