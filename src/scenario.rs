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

mod names;
mod presets;
mod script;
mod simulation;
#[cfg(feature = "cli")]
mod write;

pub use script::Scenario;
pub(crate) use script::{Actor, InputEntry};
pub use simulation::{Frame, Simulation, Simulator};

pub use crate::{
    file::{Problem, Problems},
    search::{JumpFigures, Measurements},
};
