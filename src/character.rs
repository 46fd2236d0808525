//! A character: its state, the step that advances it, and the systems around that step.

mod clock;
mod commands;
mod correction;
mod drawing;
mod easing;
mod effects;
mod hitboxes;
mod inbox;
mod ledgers;
mod networked;
mod outcome;
mod parts;
mod pausing;
mod pickups;
mod pooling;
mod preset_status;
mod publish;
mod pushes;
mod ragdoll;
mod recent;
mod registration;
mod replicated;
mod rest;
mod rulebooks;
mod saved;
mod schedule;
mod setup;
mod snapshot;
mod state;
mod step;
mod stepper;
mod sync;
mod tick;
mod unsupported;

#[cfg(feature = "camera")]
pub(crate) use commands::TeleportedFacing;
pub use commands::{CharacterCommand, LetGo, Nudge, StartModule, Teleport, Tell};
#[cfg(any(feature = "camera", feature = "model"))]
pub(crate) use drawing::TickProgress;
pub use ledgers::{ChangeMeter, Ledgers, SwitchModifier};
pub use networked::Networked;
pub use preset_status::PresetStatus;
pub use registration::{AddModule, Declare};
pub use replicated::ReplicatedView;
pub use saved::{SaveError, SavedCharacter};
pub use schedule::CharacterSystems;
pub(crate) use schedule::{build, finish};
pub use snapshot::CharacterSnapshot;
pub(crate) use state::CharacterState;
pub use state::ModuleStates;
pub use stepper::{DetachedStepper, Stepper};
