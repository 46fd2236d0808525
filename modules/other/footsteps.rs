use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};
use serde::{Deserialize, Serialize};

/// Tells the game of each footfall, and what it fell on.
///
/// It emits a `Footstep` for every stride on the ground, left and right in turn. Strides lengthen
/// with speed. Being carried, sliding and pushing at a wall make none.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct Footsteps {
    /// Of the passive modules, the highest runs first.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The way between two footfalls at the slowest walk.
    #[reflect(@Field::BODY_LENGTH.min(0.05))]
    pub stride: f32,
    /// How much longer that is for each m/s. Less makes a run patter.
    #[reflect(@Field::unit("m per m/s"))]
    pub stride_gain: f32,
    /// The slowest walk that is heard.
    #[reflect(@Field::SPEED.min(0.01))]
    pub min_speed: f32,
}

impl Default for Footsteps {
    fn default() -> Self {
        Self { priority: 0, enabled: true, stride: 0.6, stride_gain: 0.14, min_speed: 0.3 }
    }
}

/// A footfall. Read these with a `MessageReader<Emitted<Footstep>>`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Footstep {
    /// What it fell on, and where.
    pub ground: Ground,
    /// Whether it was the left foot's.
    pub is_left: bool,
    /// How fast the character was going, for loudness.
    pub speed: f32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Memory {
    /// The part of a stride since the last footfall.
    progress: f32,
    is_left: bool,
}

impl Module for Footsteps {
    const INFO: ModuleInfo = ModuleInfo::passive("Footsteps", "Tells the game of each footfall.")
        .family("Other")
        .only_on_ground()
        .replaceable()
        .restful();
    const OBSERVES: bool = false;
    type State = Memory;
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.emits::<Footstep>().saves::<Memory>().other_names(&["sound", "surface", "dust"]);
    }

    fn can_start(&self, _: &Memory, ctx: &Context) -> Result<(), Reason> {
        on_ground(ctx)?;
        require(ctx.velocity().length() >= self.min_speed, "slower than Min Speed")?;
        // Walking has no phase. A slide, a dash and a stagger each have one.
        require(ctx.last_phase().is_empty(), "not on its feet")
    }

    fn enter(&self, memory: &mut Memory, (): (), _: &mut Context) {
        memory.progress = 0.5;
    }

    fn tick(&self, memory: &mut Memory, ctx: &mut Context) -> Status {
        let (Ok(()), Some(ground)) = (self.can_start(memory, ctx), ctx.ground()) else { return Status::Done };
        let speed = ctx.velocity().length();
        memory.progress += speed * ctx.dt() / (self.stride + self.stride_gain * speed);
        if memory.progress >= 1.0 {
            *memory = Memory { progress: memory.progress.fract(), is_left: !memory.is_left };
            ctx.emit(Footstep { ground, is_left: memory.is_left, speed });
        }
        Status::Running
    }
}
