use bevy::prelude::*;
use bevy_character_modules::{CharacterView, authoring::*, declaring::*, parts::*};
use serde::{Deserialize, Serialize};

/// Rolls low along the ground on dash, and out of a hard landing on crouch.
///
/// It goes where the stick points, or else ahead, and cannot be steered or broken off. It passes under anything
/// higher than Height. A body that is going faster already keeps its speed.
///
/// If crouch is held at a hard landing, or was pressed just before, the game is told of a landing with no speed.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct Roll {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The speed of the roll.
    #[reflect(@Field::SPEED.group("Rolling"))]
    pub speed: f32,
    /// How long it lasts.
    #[reflect(@Field::SECONDS.min(0.01))]
    pub time: f32,
    /// The height of the rolling body. Never less than the body is wide.
    #[reflect(@Field::BODY_LENGTH)]
    pub height: f32,
    /// The speed that is left after it.
    #[reflect(@Field::SPEED)]
    pub exit_speed: f32,
    /// The time from the end of one roll to the next dodge.
    #[reflect(@Field::SECONDS)]
    pub cooldown: f32,
    /// The slowest fall that is a hard landing.
    #[reflect(@Field::SPEED.group("Landing"))]
    pub hard_landing: f32,
    /// How long before or after the landing a press of crouch counts.
    #[reflect(@Field::SECONDS.max(0.5))]
    pub buffer_time: f32,
}

impl Default for Roll {
    fn default() -> Self {
        Self {
            priority: 31,
            enabled: true,
            speed: 7.0,
            time: 0.55,
            height: 0.9,
            exit_speed: 4.0,
            cooldown: 0.25,
            hard_landing: 9.0,
            buffer_time: 0.2,
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Memory {
    ended_at: Moment,
    /// The speed that it had, the way that it rolls.
    brought: f32,
}

impl Roll {
    /// Its phase.
    pub const ROLLING: &str = "roll";
}

impl Module for Roll {
    const INFO: ModuleInfo =
        ModuleInfo::state("Roll", "Rolls low along the ground on dash, and out of a hard landing.")
            .family("Traversal")
            .needs(&["GroundMove"])
            .committed()
            .only_on_ground()
            .replaceable()
            .on_foot_only_by(&[Prompt::Button])
            .restful();
    const OBSERVES: bool = false;
    type State = Memory;
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.button(IntentButton::DASH).button(IntentButton::CROUCH).saves::<Memory>();
        declarations.other_names(&["dodge", "tumble", "break fall"]).scaled_by("mud", &[("speed", 0.5)]);
        declarations.piece("Low Beam", r#"(shape: {"Box": [4, 0.6, 1]}, at: [0, 1.25, 0])"#);
        declarations.phase(Self::ROLLING, pose).clip(Self::ROLLING, &["roll", "dodge_roll", "dodge"]);
        declarations.event("rolled");
    }

    fn remembers(&self, memory: &Memory, now: Moment) -> bool {
        memory.ended_at.is_recent(self.cooldown.max(self.buffer_time), now)
    }

    fn can_start(&self, memory: &Memory, ctx: &Context) -> Result<(), Reason> {
        on_ground(ctx)?;
        let landed_at = ctx.landing().at;
        if ctx.within(self.buffer_time + ctx.dt(), landed_at)
            && landed_at > memory.ended_at
            && self.breaks_fall(ctx)
        {
            return Ok(());
        }
        require(ctx.pressed(IntentButton::DASH), "dash was not pressed")?;
        require(ctx.has_passed(self.cooldown, memory.ended_at), "within Cooldown").map_err(|reason| {
            ctx.miss(reason, || Miss::by(self.cooldown - ctx.since(memory.ended_at), "{} s too soon"))
        })
    }

    fn enter(&self, memory: &mut Memory, (): (), ctx: &mut Context) {
        ctx.consume(IntentButton::DASH);
        ctx.consume(IntentButton::CROUCH);
        ctx.announce("rolled");
        ctx.face(ctx.stick());
        memory.brought = ctx.velocity().dot(ctx.facing()).max(0.0);
    }

    fn tick(&self, memory: &mut Memory, ctx: &mut Context) -> Status {
        let left = (self.time - ctx.state_time()) / ctx.dt();
        if left < 1e-3 || !ctx.is_grounded() {
            return Status::Done;
        }
        // The last tick is part roll and part what follows, so that the way is the same at any rate.
        let speed = self.exit_speed.min(self.speed).lerp(self.speed, left.min(1.0)).max(memory.brought);
        let velocity = ctx.facing() * speed;
        ctx.duck_to(self.height);
        ctx.set_phase(Self::ROLLING, ctx.state_time() / self.time);
        ctx.set_velocity(velocity);
        ctx.walk(velocity);
        Status::Running
    }

    fn exit(&self, memory: &mut Memory, ctx: &mut Context) {
        memory.ended_at = ctx.now();
        if ctx.is_grounded() {
            ctx.set_velocity(ctx.velocity().clamp_length_max(self.exit_speed.max(memory.brought)));
        }
    }

    fn softens_landing(&self, _: &Memory, ctx: &Context) -> bool {
        self.breaks_fall(ctx)
    }

    fn draw(&self, _: &Memory, ctx: &Context) {
        let top = ctx.at_height(self.height);
        ctx.draw(top, top + ctx.facing() * self.speed * self.time, "Height, Speed x Time");
    }
}

impl Roll {
    fn breaks_fall(&self, ctx: &Context) -> bool {
        let buffer = self.buffer_time + ctx.since(ctx.landing().at);
        ctx.landing().speed >= self.hard_landing
            && (ctx.held(IntentButton::CROUCH) || ctx.pressed_within(buffer, IntentButton::CROUCH))
    }
}

/// Once over, tucked, and then up.
fn pose(view: &CharacterView, gait: Gait) -> Pose {
    const OVER: f32 = 0.8;
    let rolling = Pose::tuck().sink(0.5).pitch(360.0 * (view.progress / OVER).min(1.0));
    rolling.blend(Pose::crouch(view, gait), ((view.progress - OVER) / (1.0 - OVER)).max(0.0))
}
