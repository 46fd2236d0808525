//! The moves of the kinematic capsule. It knows no module, and has no systems.

mod air;
mod body;
mod components;
mod contacts;
mod drift;
mod ground;
mod lock;
mod mover;
mod overlap;
mod place;
mod props;
mod wade;
mod walk;

pub use body::Ground;
pub(crate) use body::{Body, Footing, Report, Touch, TouchKind};
pub(crate) use components::ColliderSize;
pub use components::{CharacterMotor, CharacterUp, Suspended};
pub(crate) use contacts::Touching;
pub(crate) use mover::Mover;
pub(crate) use place::Arrival;
