use bevy::prelude::*;
use bevy_character_modules::{LaunchPad, authoring::*};

use super::super::shared::*;

/// Is thrown by a `Knock` from the game, or by a `LaunchPad` that it stands on or is inside.
///
/// It is an interrupt, so it tears the character off a ledge or a ladder. A knock takes control
/// away for Stun Time; a launch pad takes none.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct Knockback {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// Multiplies the velocity of a knock. Less is heavier.
    #[reflect(@Field::PLAIN)]
    pub scale: f32,
    /// How long after a knock the input does nothing.
    #[reflect(@Field::SECONDS)]
    pub stun_time: f32,
    /// How fast the ground slows a stunned body.
    #[reflect(@Field::ACCELERATION)]
    pub braking: f32,
}

impl Default for Knockback {
    fn default() -> Self {
        Self { priority: 50, enabled: true, scale: 1.0, stun_time: 0.35, braking: 15.0 }
    }
}

/// A pad does not throw again for this long, in seconds.
const PAD_DELAY: f32 = 0.3;

#[derive(Clone, Default)]
pub struct Memory {
    knocked_at: Moment,
    launched_at: Moment,
}

impl Module for Knockback {
    const INFO: ModuleInfo = ModuleInfo::state("Knockback", "Is thrown by a knock or a launch pad.")
        .family("Other")
        .needs(&["AirMove"])
        .interrupt()
        .restful();
    type State = Memory;
    /// The velocity of a launch pad.
    type Found = Option<Vec3>;

    fn can_start(&self, memory: &Memory, ctx: &Context) -> Result<Option<Vec3>, Reason> {
        if ctx.knock().is_some() {
            return Ok(None);
        }
        let underfoot = ctx.ground().and_then(|ground| ctx.solid(ground.collider));
        let around = ctx
            .is_near(0.0, |solid| solid.is_sensor)
            .then(|| ctx.inside::<LaunchPad>(ctx.at_height(0.05)))
            .flatten();
        let throw = |pad: Solid| Some(pad.rotation() * ctx.surface::<LaunchPad>(&pad)?.0);
        let velocity =
            [underfoot, around].into_iter().flatten().find_map(throw).ok_or("no knock, and no launch pad")?;
        require(ctx.since(memory.launched_at) > PAD_DELAY, "has just been launched")?;
        has_settled(ctx)?;
        Ok(Some(velocity))
    }

    fn enter(&self, memory: &mut Memory, pad: Option<Vec3>, ctx: &mut Context) {
        if let Some(velocity) = pad {
            (memory.launched_at, memory.knocked_at) = (ctx.now(), default());
            ctx.announce("launched");
            ctx.launch(Flight::new("launch").free_speed(ctx.level(velocity).length()), velocity);
        }
    }

    fn tick(&self, memory: &mut Memory, ctx: &mut Context) -> Status {
        if let Some(knock) = ctx.knock() {
            memory.knocked_at = ctx.now();
            ctx.announce("knocked");
            match ctx.is_grounded() && knock.dot(ctx.up()) <= 0.0 {
                true => ctx.set_velocity(knock * self.scale),
                false => ctx.launch(Flight::new("knockback"), knock * self.scale),
            }
        }
        let time = ctx.since(memory.knocked_at);
        if time >= self.stun_time {
            return Status::Done;
        }
        ctx.consume(IntentButton::JUMP);
        ctx.set_phase("stunned", time / self.stun_time);
        brake(ctx, if ctx.is_grounded() { self.braking } else { 0.0 });
        Status::Running
    }
}
