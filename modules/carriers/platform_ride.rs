use avian3d::prelude::LayerMask;
use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::is_supported};
use serde::{Deserialize, Serialize};

/// Moves and turns with whatever supports the character: a floor, a held ledge, a ladder, a wall, or
/// water that moves with its basin.
///
/// The platform needs no trigger and the character no parent. It may move by velocity, by
/// `Transform`, through a parent or by dynamics, and a `Conveyor` carries without moving. One that
/// jumps faster than 100 m/s has teleported, and leaves the character behind.
///
/// Without this module a platform slides out from under the character, but stays solid.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct PlatformRide {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The collision layers that carry.
    pub layers: LayerMask,
    /// Whether the body turns with the platform.
    pub turn_facing: bool,
    /// How much of the platform's velocity is kept on leaving it.
    pub keep_velocity: KeptVelocity,
    /// How long that velocity is remembered, so that a late jump still gets it.
    #[reflect(@Field::SECONDS.unused_while("keep_velocity", &["None"]))]
    pub memory: f32,
}

impl Default for PlatformRide {
    fn default() -> Self {
        Self {
            priority: 10,
            enabled: true,
            layers: LayerMask::ALL,
            turn_facing: true,
            keep_velocity: KeptVelocity::All,
            memory: 0.15,
        }
    }
}

/// How much of a platform's velocity a character keeps when it leaves.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KeptVelocity {
    /// All of it.
    All,
    /// Only a rise.
    Upward,
    /// None.
    None,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Memory {
    /// The platform's velocity in the last tick.
    velocity: Vec3,
    /// Its velocity before it last slowed, and when that was.
    recent: (Vec3, Moment),
    /// When the character walked off, until it has jumped.
    walked_off_at: Moment,
}

/// Ground that carries at this velocity, in its own frame, without moving.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct Conveyor(pub Vec3);

impl Surface for Conveyor {}

impl Module for PlatformRide {
    const INFO: ModuleInfo =
        ModuleInfo::carrier("PlatformRide", "Moves and turns with whatever supports the character.")
            .family("Carriers")
            .restful();
    type State = Memory;
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.marker(
            Marker::new::<Conveyor>("conveyor")
                .piece(r#"(shape: {"Box": [3, 0.15, 8]}, conveyor: [0, 0, -3])"#)
                .look(MarkerLook::Arrows)
                .color([0.25, 0.7, 0.65, 1.0]),
        );
        declarations.saves::<Memory>().other_names(&["moving platform", "elevator", "lift", "conveyor"]);
    }

    fn observe(&self, memory: &mut Memory, ctx: &mut Context) {
        // A jump in coyote time has replaced the upward speed that leaving gave.
        if !ctx.is_grounded()
            && ctx.within(self.memory + ctx.dt(), memory.walked_off_at)
            && *ctx.flight() != Flight::FALL
        {
            memory.walked_off_at = default();
            let rise = self.kept(memory.recent.0, ctx).dot(ctx.up());
            if rise > 0.0 {
                ctx.inherit_velocity(ctx.horizontal(ctx.drift()) + ctx.up() * rise);
            }
        }
    }

    fn remembers(&self, memory: &Memory, now: Moment) -> bool {
        memory.walked_off_at.is_recent(self.memory, now)
    }

    fn can_start(&self, _: &Memory, ctx: &Context) -> Result<(), Reason> {
        self.carrier(ctx).map(drop)
    }

    fn enter(&self, memory: &mut Memory, (): (), ctx: &mut Context) {
        *memory = default();
        ctx.set_drift(Vec3::ZERO);
    }

    fn tick(&self, memory: &mut Memory, ctx: &mut Context) -> Status {
        let Ok((carrier, belt)) = self.carrier(ctx) else {
            if !is_supported(ctx) {
                self.hand_over(memory, ctx);
            } else if ctx.within(self.memory, memory.recent.1) {
                // A platform that is moved by hand looks fixed as soon as it stops.
                memory.velocity = Vec3::ZERO;
                return Status::Running;
            }
            return Status::Done;
        };
        let Some(velocity) = ctx.ride(&carrier, self.turn_facing) else { return Status::Done };
        ctx.convey(belt);
        memory.velocity = velocity + belt;
        if memory.velocity.length() >= 0.9 * memory.recent.0.length()
            || !ctx.within(self.memory, memory.recent.1)
        {
            memory.recent = (memory.velocity, ctx.now());
        }
        Status::Running
    }
}

impl PlatformRide {
    /// What supports the character, if it can carry, and the velocity of its belt.
    fn carrier(&self, ctx: &Context) -> Result<(Solid, Vec3), Reason> {
        let support = ctx.hold().map(|hold| hold.collider).or(ctx.ground().map(|ground| ground.collider));
        let solid = support.map_or_else(|| moving_pool(ctx), |collider| ctx.solid(collider));
        let solid = solid.ok_or("nothing supports it")?;
        if solid.layers.0 & self.layers.0 == 0 {
            return Err("the support is on none of Layers");
        }
        let belt = ctx.surface::<Conveyor>(&solid).filter(|_| ctx.hold().is_none());
        if belt.is_none() && solid.kind == SolidKind::Fixed && !solid.has_moved() {
            return Err("the support does not move");
        }
        Ok((solid, belt.map_or(Vec3::ZERO, |belt| solid.rotation() * belt.0)))
    }

    fn kept(&self, velocity: Vec3, ctx: &Context) -> Vec3 {
        match self.keep_velocity {
            KeptVelocity::All => velocity,
            KeptVelocity::Upward => ctx.up() * velocity.dot(ctx.up()).max(0.0),
            KeptVelocity::None => Vec3::ZERO,
        }
    }

    fn hand_over(&self, memory: &mut Memory, ctx: &mut Context) {
        let jumped = *ctx.flight() != Flight::FALL;
        let is_remembered = jumped && ctx.within(self.memory + ctx.dt(), memory.recent.1);
        let kept = self.kept(if is_remembered { memory.recent.0 } else { memory.velocity }, ctx);
        ctx.inherit_velocity(kept);
        memory.walked_off_at = if jumped { default() } else { ctx.now() };
    }
}

/// The water that bears the character, if its bed moves with it. A tide, or a sea that follows the
/// camera, carries nothing.
fn moving_pool(ctx: &Context) -> Option<Solid> {
    /// In metres.
    const DEEPEST: f32 = 30.0;
    let water = ctx.solid(ctx.afloat_in()?).filter(Solid::has_moved)?;
    let bed = ctx.wide_ray(ctx.at_height(ctx.girth()), -ctx.up() * DEEPEST)?.solid;
    let velocity = ctx.velocity_of(&water);
    (ctx.velocity_of(&bed).distance(velocity) < 0.25 * velocity.length()).then_some(water)
}
