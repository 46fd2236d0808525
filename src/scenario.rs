//! Levels, scripted input and headless runs: what `simulate` and the tests are built on.
//!
//! ```
//! use bevy_character_modules::scenario::Simulator;
//!
//! let simulator = Simulator::default();
//! let scenario = simulator.parse_scenario(r#"{
//!     "seconds": 1,
//!     "level": {"pieces": [{"shape": {"Box": [40, 1, 40]}, "at": [0, -0.5, 0]}]},
//!     "characters": [{"preset": "modern_platformer", "input": [{"at": 0, "move": [1, 0, 0]}]}]
//! }"#)?;
//! let last = simulator.start(&scenario).last().unwrap();
//! assert!(last[0].position.x > 8.0);
//! # Ok::<(), bevy_character_modules::scenario::Problems>(())
//! ```

#[cfg(feature = "gltf")]
mod gltf;
mod level;
mod measure;
mod script;
mod shape;
mod simulation;
mod stage;

pub use crate::file::{Problem, Problems};
pub(crate) use level::Level;
#[cfg(feature = "editor")]
pub(crate) use level::{Piece, Tag};
pub use measure::{JumpFigures, Measurements};
pub use script::Scenario;
#[cfg(feature = "editor")]
pub(crate) use script::{Actor, Cue};
#[cfg(feature = "editor")]
pub(crate) use shape::Shape;
pub use simulation::{Frame, Simulation, Simulator};
#[cfg(feature = "editor")]
pub(crate) use stage::{LevelClock, LevelPiece, plugin as stage_plugin};
