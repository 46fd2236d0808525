//! A data-driven 3D character controller for [Bevy](https://bevy.org) and
//! [avian](https://docs.rs/avian3d).
//!
//! A character is a [`CharacterMotor`] and the [`modules`] beside it. Each module is one ability,
//! with a priority and needs. Each tick, the highest-priority eligible state runs. A [`Preset`] is
//! a list of modules and values in an asset file.
//!
//! # A character
//!
//! ```no_run
//! use avian3d::prelude::*;
//! use bevy::prelude::*;
//! use bevy_character_modules::prelude::*;
//!
//! App::new()
//!     .add_plugins((DefaultPlugins, PhysicsPlugins::default(), CharacterModulesPlugin))
//!     .add_systems(Startup, |mut commands: Commands, assets: Res<AssetServer>| {
//!         commands.spawn(CharacterPreset(assets.load(presets::RETRO_PLATFORMER)));
//!         // Or by hand:
//!         let grab = LedgeGrab { reach: 0.3, ..default() };
//!         commands.spawn((CharacterMotor::default(), GroundMove::default(), AirMove::default(), grab));
//!     })
//!     .run();
//! ```
//!
//! # Steering it, and seeing what it does
//!
//! Players, AI and the network all write the [`Intent`]. The [`CharacterView`] says what came of it.
//!
//! ```
//! # use {bevy::prelude::*, bevy_character_modules::prelude::*};
//! fn run_east(mut characters: Query<(&mut Intent, &CharacterView)>) {
//!     for (mut intent, view) in &mut characters {
//!         intent.movement = Vec3::X;
//!         let is_blocked = view.grounded && view.speed < 0.5 * view.attempted_speed;
//!         intent.set(IntentButton::JUMP, is_blocked || view.velocity.y > 0.0);
//!     }
//! }
//! ```
//!
//! # How modules combine
//!
//! Modules compete in three [`Slot`]s, so that a character can crouch on a lift. One whose needs
//! are not met is switched off, with a warning. A committed state, such as a hang, keeps its slot
//! until it ends. Insert, remove or change a module at any time: it acts on the next tick.
//!
//! # Presets
//!
//! Five ship in [`presets`]. A game's own is a `*.preset.ron` asset, written by hand or saved from
//! the editor (`cargo install bevy_character_modules --features editor`):
//!
//! ```ron
//! (
//!     extends: "modern_platformer",
//!     modules: {"LedgeGrab": (reach: 0.3), "Sprint": ()},
//!     remove: ["Dash"],
//! )
//! ```
//!
//! # Where to go from there
//!
//! | To | Use |
//! |---|---|
//! | steer it | [`Intent`]; [`KeyboardPlugin`] and [`KeyboardControls`]; or the feature `bevy_enhanced_input` |
//! | animate it | [`CharacterView`] |
//! | react to it | [`CharacterMessage`] |
//! | move, throw or freeze it | [`Teleport`], [`Knock`], [`Suspended`] |
//! | turn its gravity | [`CharacterUp`] |
//! | mark the level | [`Climbable`], [`LadderSurface`], [`Water`], [`NoGrab`], [`Conveyor`] |
//! | ask why an ability did not fire | [`Verdicts`] |
//! | rewind it, or roll it back | [`CharacterSnapshot`], [`PackedIntent`], [`CharacterModulesPlugin::in_schedule`] |
//! | add an ability | [`authoring`] |
//! | test it without a window | [`scenario`] |
//!
//! # Features
//!
//! None is on by default, and then nothing needs a window or a renderer.
//!
//! | Feature | Adds |
//! |---|---|
//! | `camera` | third- and first-person cameras |
//! | `bevy_enhanced_input` | keyboard, mouse and gamepad bindings, and `camera` |
//! | `figure` | a jointed stand-in figure |
//! | `gltf` | glTF files as levels |
//! | `cli` | the command line |
//! | `editor` | all of these, and the editor |
//! | `linux-gamepad` | gamepads in the editor on Linux, where they need libudev-dev |

#![cfg_attr(
    not(feature = "editor"),
    allow(dead_code, unused_imports, reason = "the full build decides what is unused")
)]

// The built-in modules name the crate as a game's own do.
extern crate self as bevy_character_modules;

mod arbiter;
#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "editor")]
pub mod editor;
mod field;
mod file;
mod module;
#[path = "../modules/modules.rs"]
pub mod modules;
mod motor;
#[cfg(feature = "cli")]
mod palette;
mod player;
mod preset;
pub mod presets;
pub mod scenario;

use bevy::{
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
};

pub use arbiter::{AddModule, CharacterSnapshot, CharacterSystems, Ruling, Verdict, Verdicts};
pub use module::{
    CharacterEvent, CharacterMessage, CharacterView, Climbable, Conveyor, Grabbable, Hold, Intent,
    IntentButton, Knock, LadderSurface, LaunchPad, NoGrab, PackedIntent, Slippery, Slot, Water,
};
pub use motor::{CharacterMotor, CharacterUp, PoseHistory, Suspended, Teleport};
pub use player::*;
pub use preset::{CharacterPreset, Preset};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/game.md")]
#[doc = include_str!("../docs/write-a-module.md")]
#[doc = include_str!("../docs/networking.md")]
#[doc = include_str!("../docs/performance.md")]
struct Manual;

/// What a game needs.
pub mod prelude {
    pub use crate::{
        AddModule, CharacterEvent, CharacterMessage, CharacterModulesPlugin, CharacterMotor, CharacterPreset,
        CharacterUp, CharacterView, Climbable, Conveyor, Grabbable, Intent, IntentButton, KeyboardControls,
        KeyboardPlugin, Knock, LadderSurface, LaunchPad, NoGrab, Preset, Slippery, Suspended, Teleport,
        ViewDirection, Water, modules::*, presets,
    };
    #[cfg(feature = "camera")]
    pub use crate::{CharacterCamera, CharacterCameraPlugin, Perspective};
    #[cfg(feature = "figure")]
    pub use crate::{Figure, FigurePlugin};
}

/// What a module needs. Start at [`Module`](authoring::Module).
pub mod authoring {
    pub use crate::{
        field::Field,
        module::{
            Context, Cue, Demo, Flight, Gravity, Hit, Hold, IntentButton, Landing, Module, ModuleInfo,
            Moment, Reason, Status, Stick, Surface, Until, Wall, WallHit,
        },
        motor::{Ground, Solid, SolidKind},
    };
}

/// Modules and their tunables as data, for tools of your own.
pub mod metadata {
    pub use crate::{
        field::{FieldInfo, Schema, Setting, Settings},
        module::{Ink, ModuleRegistry, RegisteredModule, Sketch, Stroke},
    };
}

/// Runs characters, with the built-in modules and presets.
///
/// Add it after Bevy's `AssetPlugin`, which presets need, and beside avian's `PhysicsPlugins`.
#[derive(Clone, Copy, Debug, Default)]
pub struct CharacterModulesPlugin;

impl CharacterModulesPlugin {
    /// The same plugin in another schedule than `FixedPostUpdate`: the one that `PhysicsPlugins::new` is given.
    ///
    /// Outside Bevy's fixed schedules, characters are not drawn between ticks.
    pub fn in_schedule(schedule: impl ScheduleLabel) -> impl Plugin {
        Scheduled(schedule.intern())
    }
}

impl Plugin for CharacterModulesPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(Self::in_schedule(FixedPostUpdate));
    }
}

struct Scheduled(InternedScheduleLabel);

impl Plugin for Scheduled {
    fn build(&self, app: &mut App) {
        arbiter::build(app, self.0);
        preset::build(app, self.0);
        modules::plugin(app);
    }

    fn finish(&self, app: &mut App) {
        arbiter::finish(app, self.0);
        preset::finish(app);
    }
}
