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
//! Eight ship in [`presets`]. A game's own is a `*.preset.ron` asset, written by hand or saved from
//! the editor (`cargo run --features editor`):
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
//! | give it a model, a level from Blender and a camera | [`art`] |
//! | animate it yourself | [`CharacterView`] |
//! | react to it | [`CharacterMessage`], [`contacts`], [`loading`] |
//! | move, throw or freeze it | [`Teleport`], [`Knock`], [`Suspended`], [`commands`] |
//! | turn its gravity | [`CharacterUp`] |
//! | mark the level | [`Climbable`], [`LadderSurface`], [`Water`], [`NoGrab`], [`Conveyor`] |
//! | vault, roll, swing, and ride ziplines and rails | [`traversal`] |
//! | add stamina, power-ups, unlocks, ice and pickups | [`rules`] |
//! | add wind and one-way platforms, or make it 2.5D | [`platforming`] |
//! | ask why an ability did not fire | [`Verdicts`] |
//! | rewind it, or roll it back | [`CharacterSnapshot`], [`PackedIntent`], [`CharacterModulesPlugin::in_schedule`] |
//! | save the game, or predict it for a server | [`saving`], [`networking`] |
//! | see where an input would take it | [`stepping`] |
//! | add an ability | [`authoring`], [`declaring`], [`parts`] |
//! | talk to an ability | [`messaging`] |
//! | test it without a window | [`scenario`] |
//! | tune it to a gap, or test where it can go in a level | [`analysis`] |
//!
//! # Features
//!
//! None is on by default, and then nothing needs a window or a renderer.
//!
//! | Feature | Adds |
//! |---|---|
//! | `camera` | cameras: third person, first person, side-on and top-down |
//! | `bevy_enhanced_input` | keyboard, mouse and gamepad bindings, and `camera` |
//! | `figure` | a jointed stand-in figure, and blob shadows |
//! | `model` | a rigged glTF file as the character, and `figure` |
//! | `gltf` | glTF files as levels in scenarios |
//! | `gltf_level` | colliders and markers for a scene from Bevy's glTF loader |
//! | `cli` | the command line |
//! | `editor` | all of these, and the editor |
//! | `linux-gamepad` | gamepads in the editor on Linux, where they need libudev-dev |

// The built-in modules name the crate as a game's own do.
extern crate self as bevy_character_modules;

mod appearance;
mod arbiter;
mod character;
#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "editor")]
pub mod editor;
mod field;
mod file;
mod geometry;
mod level;
mod module;
#[path = "../modules/modules.rs"]
pub mod modules;
mod motor;
#[cfg(feature = "cli")]
mod palette;
mod player;
mod plugin;
mod preset;
#[cfg(any(feature = "cli", feature = "model"))]
mod rig;
mod rulebook;
pub mod scenario;
mod scenery;
mod search;

#[cfg(feature = "camera")]
pub use appearance::Perspective;
pub use arbiter::{Ruling, Verdict, Verdicts};
pub use character::{AddModule, CharacterSnapshot, CharacterSystems, Teleport};
pub use field::IntentButton;
pub use module::{CharacterEvent, CharacterMessage, CharacterView, Hold, Intent, Knock, PackedIntent, Slot};
pub use modules::{
    carriers::platform_ride::Conveyor,
    climbing::{
        face::Climbable,
        rails::LadderSurface,
        search::{Grabbable, NoGrab},
    },
    ground::slope_slide::Slippery,
    other::{knockback::LaunchPad, swim::Water},
};
pub use motor::{CharacterMotor, CharacterUp, Suspended};
#[cfg(feature = "bevy_enhanced_input")]
pub use player::enhanced_input;
#[cfg(feature = "camera")]
pub use player::{CameraLayers, CharacterCamera, CharacterCameraPlugin};
#[cfg(feature = "figure")]
pub use player::{Figure, FigurePlugin};
pub use player::{KeyboardControls, KeyboardPlugin, ViewDirection};
pub use plugin::CharacterModulesPlugin;
pub use preset::{CharacterPreset, Preset};
pub use scenery::PoseHistory;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/game.md")]
#[doc = include_str!("../docs/commands.md")]
#[doc = include_str!("../docs/gltf-levels.md")]
#[doc = include_str!("../docs/reach.md")]
#[doc = include_str!("../docs/rules.md")]
#[doc = include_str!("../docs/traversal.md")]
#[doc = include_str!("../docs/write-a-module.md")]
#[doc = include_str!("../docs/stepper.md")]
#[doc = include_str!("../docs/saving.md")]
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
        field::{Field, IntentButton},
        module::{
            Context, Cue, Demo, Flight, Gravity, Hit, Hold, Landing, Module, ModuleInfo, Moment, Reason,
            Status, Stick, Until, Wall, WallHit,
        },
        motor::Ground,
        scenery::{Solid, SolidKind, Surface},
    };
}

/// Modules and their tunables as data, for tools of your own.
pub mod metadata {
    pub use crate::{
        field::{FieldInfo, Schema, Setting, Settings},
        module::{Ink, ModuleRegistry, RegisteredModule, Sketch, Stroke},
    };
}

/// The asset paths of the built-in presets, which are embedded in the crate.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use bevy_character_modules::prelude::*;
/// fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
///     commands.spawn(CharacterPreset(assets.load(presets::RETRO_PLATFORMER)));
/// }
/// ```
pub mod presets {
    pub use crate::preset::built_in::{
        ADVENTURE, ARENA_SHOOTER, FIRST_PERSON, MODERN_PLATFORMER, PARKOUR, RETRO_PLATFORMER, SIDE_SCROLLER,
        STEALTH,
    };
}

/// What a game can do to a character, beside [`Teleport`] and [`Knock`].
pub mod commands {
    pub use crate::character::{CharacterCommand, LetGo, Nudge, StartModule, Tell};
}

/// How a game talks to a character's modules, and hears from them.
pub mod messaging {
    pub use crate::{
        character::{ModuleStates, Tell},
        module::{Emitted, Tightness},
    };
}

/// What a module declares: buttons, markers, messages and poses.
pub mod declaring {
    pub use crate::{
        character::Declare,
        module::{Declarations, Gait, Grip, Limb, Marker, MarkerLook, Pose, Prompt},
    };
}

/// What the built-in modules are made of, for a game's own.
pub mod parts {
    pub use crate::{
        module::{Miss, parts::*},
        modules::{
            climbing::{
                grip, ledge,
                route::{Leg, Route},
            },
            traversal::{
                dismount,
                rider::Rider,
                track::{Moved, Track},
            },
        },
        scenery::Marked,
    };
}

/// Playing a character on without touching it: for AI, aim lines and searches.
pub mod stepping {
    pub use crate::character::{DetachedStepper, Stepper};
}

/// What a character stands on and touches, and what it passes through.
pub mod contacts {
    pub use crate::{
        module::{ContactChange, ContactMessage},
        modules::other::footsteps::{Footstep, Footsteps},
        motor::Ground,
        scenery::PassThrough,
    };
}

/// Abilities for getting about a level, beside those in [`modules`].
pub mod traversal {
    pub use crate::{
        modules::{
            climbing::lip_grab::LipGrab,
            traversal::{
                balance::{Balance, BeamPath},
                grind::{Grind, RailPath},
                monkey_bars::{BarsSurface, MonkeyBars},
                pole::{Pole, PolePath},
                roll::Roll,
                swing::Swing,
                tether::{RopePath, SwingAnchor},
                vault::Vault,
                zipline::{Zipline, ZiplinePath},
            },
        },
        scenery::TraversalPath,
    };
}

/// Meters, rules and modifiers: stamina, cooldowns, unlocks, power-ups, ice and pickups. Start at
/// [`Rulebook`](rules::Rulebook).
pub mod rules {
    pub use crate::{
        character::{ChangeMeter, Ledgers, SwitchModifier},
        rulebook::{
            Gauge, Ledger, Meter, Modifier, Modifiers, Pickup, PickupState, Rule, RuleEvent, Rulebook,
            field_of, name_of,
        },
    };
}

/// One-way platforms, wind, and the lock for a side-scroller.
pub mod platforming {
    pub use crate::{
        modules::{
            ground::drop_through::DropThrough,
            other::{
                plane_lock::PlaneLock,
                wind_drift::{Wind, WindDrift},
            },
        },
        scenery::OneWay,
    };
}

/// Your own model and your own level, and how the character is seen.
pub mod art {
    pub use crate::appearance::{CameraSettings, Model, Perspective};
    #[cfg(feature = "gltf_level")]
    pub use crate::level::{GltfLevel, LevelReady, LevelStatus};
    #[cfg(feature = "figure")]
    pub use crate::player::Shadow;
    #[cfg(feature = "model")]
    pub use crate::player::model::{ModelRig, ModelStatus, OwnAnimation, PlayClip};
}

/// Tuning a preset to the figures that a level needs, and finding where it can go in one.
///
/// Both start from a [`Simulator`](scenario::Simulator), as measuring does.
///
/// ```no_run
/// use bevy_character_modules::{analysis::ReachOptions, scenario::Simulator};
///
/// let simulator = Simulator::default();
/// let hero = simulator.open_preset("assets/hero.preset.ron")?;
/// let reach = simulator.reach("assets/keep.level.ron", &hero, &ReachOptions::default())?;
/// assert!(reach.is_as_expected());
/// # Ok::<(), bevy_character_modules::scenario::Problems>(())
/// ```
pub mod analysis {
    pub use crate::search::{
        Cancel, Change, Outcome, TuneError, Tuned, Tuning,
        reach::{GoalReport, Opened, Progress, Reach, ReachOptions, Route},
    };
}

/// Knowing when a character has its preset.
pub mod loading {
    pub use crate::{character::PresetStatus, preset::PresetApplied};
}

/// A character's state in a file or a packet.
pub mod saving {
    pub use crate::character::{SaveError, SavedCharacter};
}

/// What a game with a server needs beside [`saving`] and [`PackedIntent`].
pub mod networking {
    pub use crate::character::{Networked, ReplicatedView};
}
