//! A character: its state, the step that advances it, and the systems around that step.

mod commands;
mod easing;
mod effects;
mod inbox;
mod outcome;
mod publish;
mod pushes;
mod registration;
mod rest;
mod schedule;
mod setup;
mod snapshot;
mod state;
mod step;
mod stepper;
mod sync;
mod tick;

pub use commands::{CharacterCommand, LetGo, Nudge, StartModule, Teleport, Tell};
pub use registration::{AddModule, Declare};
pub use schedule::CharacterSystems;
pub(crate) use schedule::{build, finish};
pub use snapshot::CharacterSnapshot;
pub(crate) use state::CharacterState;
pub use state::ModuleStates;
pub use stepper::{DetachedStepper, Stepper};
