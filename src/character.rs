//! A character: its state, the step that advances it, and the systems around that step.

mod changes;
mod clock;
mod commands;
mod drawing;
mod easing;
mod effects;
mod hitboxes;
mod inbox;
mod ledgers;
mod outcome;
mod parts;
mod pausing;
mod pickups;
mod pooling;
mod publish;
mod pushes;
mod ragdoll;
mod recent;
mod registration;
mod rest;
mod rulebooks;
mod schedule;
mod setup;
mod snapshot;
mod state;
mod step;
mod stepper;
mod sync;
mod tick;
mod unsupported;

pub(crate) use changes::{Column, any_changed};
#[cfg(feature = "camera")]
pub(crate) use commands::TeleportedFacing;
pub use commands::{CharacterCommand, LetGo, Nudge, StartModule, Teleport, Tell};
#[cfg(feature = "camera")]
pub(crate) use drawing::TickProgress;
pub use ledgers::{ChangeMeter, Ledgers, SwitchModifier};
pub use registration::{AddModule, Declare};
pub use schedule::CharacterSystems;
pub(crate) use schedule::{build, finish};
pub use snapshot::CharacterSnapshot;
pub(crate) use state::CharacterState;
pub use state::ModuleStates;
pub use stepper::{DetachedStepper, Stepper};
