use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};
use serde::{Deserialize, Serialize};

/// Is thrown by a `Knock` from the game, or by a `LaunchPad` that it stands on or is inside.
///
/// It is an interrupt, so it tears the character off a ledge or a ladder. A knock takes control
/// away for Stun Time; a launch pad takes none. Coming down on a pad is no hard landing.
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

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Memory {
    knocked_at: Moment,
    launched_at: Moment,
}

impl Knockback {
    /// The name of the flight that a knock starts.
    pub const KNOCKED: &str = "knockback";
    /// The name of the flight that a launch pad starts.
    pub const LAUNCHED: &str = "launch";
    /// Its phase after a knock.
    pub const STUNNED: &str = "stunned";
}

/// Ground, or a sensor, that throws a character with this velocity, in its own frame.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct LaunchPad(pub Vec3);

impl Surface for LaunchPad {}

impl Module for Knockback {
    const INFO: ModuleInfo = ModuleInfo::state("Knockback", "Is thrown by a knock or a launch pad.")
        .family("Other")
        .needs(&["AirMove"])
        .interrupt()
        .restful();
    const OBSERVES: bool = false;
    type State = Memory;
    /// The velocity of a launch pad.
    type Found = Option<Vec3>;

    fn declare(declarations: &mut Declarations) {
        declarations.marker(
            Marker::new::<LaunchPad>("launch")
                .piece(r#"(shape: {"Cylinder": [1, 0.1]}, launch: [0, 20, 0])"#)
                .color([1.0, 0.35, 0.6, 1.0]),
        );
        declarations.saves::<Memory>().other_names(&["launch pad", "jump pad", "spring", "impulse", "stun"]);
        declarations.flight(Self::KNOCKED, Pose::fall).flight(Self::LAUNCHED, Pose::fall);
        declarations.phase(Self::STUNNED, |_, _| {
            Pose::even(Limb::new(80.0, 35.0, 20.0), Limb::new(35.0, 10.0, 35.0))
                .pitch(-32.0)
                .sink(0.15)
                .bend(20.0)
        });
        declarations.event("knocked").event("launched");
    }

    fn remembers(&self, memory: &Memory, now: Moment) -> bool {
        memory.launched_at.is_recent(PAD_DELAY, now) || memory.knocked_at.is_recent(self.stun_time, now)
    }

    fn can_start(&self, memory: &Memory, ctx: &Context) -> Result<Option<Vec3>, Reason> {
        if ctx.knock().is_some() {
            return Ok(None);
        }
        let throw = || pad_velocity(ctx).or_else(|| pad_jumped_from(ctx));
        let velocity =
            ctx.level_has::<LaunchPad>().then(throw).flatten().ok_or("no knock, and no launch pad")?;
        require(ctx.since(memory.launched_at) > PAD_DELAY, "has just been launched")?;
        has_settled(ctx)?;
        Ok(Some(velocity))
    }

    fn enter(&self, memory: &mut Memory, pad: Option<Vec3>, ctx: &mut Context) {
        if let Some(velocity) = pad {
            ctx.consume(IntentButton::JUMP);
            *memory = Memory { launched_at: ctx.now(), knocked_at: default() };
            ctx.announce("launched");
            ctx.launch(Flight::new(Self::LAUNCHED).free_speed(ctx.horizontal(velocity).length()), velocity);
        }
    }

    fn tick(&self, memory: &mut Memory, ctx: &mut Context) -> Status {
        if let Some(knock) = ctx.knock() {
            memory.knocked_at = ctx.now();
            ctx.announce("knocked");
            match ctx.is_grounded() && knock.dot(ctx.up()) <= 0.0 {
                true => ctx.set_velocity(knock * self.scale),
                false => ctx.launch(Flight::new(Self::KNOCKED), knock * self.scale),
            }
        }
        let time = ctx.since(memory.knocked_at);
        if time >= self.stun_time {
            return Status::Done;
        }
        ctx.consume(IntentButton::JUMP);
        ctx.set_phase(Self::STUNNED, time / self.stun_time);
        brake(ctx, if ctx.is_grounded() { self.braking } else { 0.0 });
        Status::Running
    }

    fn softens_landing(&self, _: &Memory, ctx: &Context) -> bool {
        pad_velocity(ctx).is_some()
    }
}

/// The throw of a pad that the character has landed on and jumped from before it could throw. It keeps
/// the jump's rise, if that is the greater.
fn pad_jumped_from(ctx: &Context) -> Option<Vec3> {
    let since_landing = ctx.since(ctx.landing().at);
    if ctx.is_grounded() || since_landing > 3.5 * ctx.dt() || ctx.flight().name == Knockback::LAUNCHED {
        return None;
    }
    let pad = ctx.sweep_from(
        ctx.feet() - ctx.horizontal_velocity() * ctx.dt(),
        ctx.height(),
        -ctx.up() * (ctx.upward_speed().max(0.0) * since_landing + ctx.girth()),
    )?;
    let throw = throw_of(pad.solid, ctx)?;
    Some(throw + ctx.up() * (ctx.upward_speed() - throw.dot(ctx.up())).max(0.0))
}

fn throw_of(pad: Solid, ctx: &Context) -> Option<Vec3> {
    Some(pad.rotation() * ctx.surface::<LaunchPad>(&pad)?.0)
}

/// The throw of a launch pad that the character stands on or is inside.
fn pad_velocity(ctx: &Context) -> Option<Vec3> {
    let underfoot = ctx.ground().and_then(|ground| ctx.solid(ground.collider));
    let around = ctx
        .is_near(0.0, |solid| solid.is_sensor)
        .then(|| ctx.inside::<LaunchPad>(ctx.at_height(0.05)))
        .flatten();
    [underfoot, around].into_iter().flatten().find_map(|pad| throw_of(pad, ctx))
}
