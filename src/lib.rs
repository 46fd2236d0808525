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
//! # Where to go from there
//!
//! | To | Use |
//! |---|---|
//! | steer it | [`Intent`], or [`KeyboardPlugin`] and [`KeyboardControls`] |
//! | animate it | [`CharacterView`] |
//! | react to it | [`CharacterMessage`] |
//! | move, throw or freeze it | [`Teleport`], [`Knock`], [`Suspended`] |
//! | turn its gravity | [`CharacterUp`] |
//! | mark the level | [`Climbable`], [`LadderSurface`], [`Water`], [`NoGrab`], [`Conveyor`] |
//! | ask why an ability did not fire | [`Verdicts`] |
//! | rewind it | [`CharacterSnapshot`] |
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
//! | `figure` | a jointed stand-in figure |
//! | `gltf` | glTF files as levels |
//! | `cli` | the command line |
//! | `editor` | all of these, and the editor |
//! | `linux-gamepad` | gamepads in the editor on Linux, where they need libudev-dev |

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

use bevy::prelude::*;

pub use arbiter::{AddModule, CharacterSnapshot, CharacterSystems, Ruling, Verdict, Verdicts};
pub use module::{
    CharacterEvent, CharacterMessage, CharacterView, Climbable, Conveyor, Grabbable, Hold, Intent,
    IntentButton, Knock, LadderSurface, LaunchPad, NoGrab, Slippery, Slot, Water,
};
pub use motor::{CharacterMotor, CharacterUp, Suspended, Teleport};
pub use player::*;
pub use preset::{CharacterPreset, Preset};

/// What a game needs.
pub mod prelude {
    pub use crate::{
        AddModule, CharacterEvent, CharacterMessage, CharacterModulesPlugin, CharacterMotor, CharacterPreset,
        CharacterUp, CharacterView, Climbable, Conveyor, Grabbable, Intent, IntentButton, Knock,
        LadderSurface, LaunchPad, NoGrab, Preset, Slippery, Suspended, Teleport, Water, modules::*,
        player::*, presets,
    };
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

impl Plugin for CharacterModulesPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((arbiter::plugin, preset::plugin, modules::plugin));
    }

    fn finish(&self, app: &mut App) {
        arbiter::finish(app);
        preset::finish(app);
    }
}
