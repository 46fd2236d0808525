//! A character's state in a form that can leave the process.

mod component;
mod error;
mod links;
mod load;
mod names;
mod record;
mod resume;
mod take;
mod validate;
mod wire;

pub use component::SavedCharacter;
pub use error::SaveError;
pub(super) use links::Resumption;
pub(super) use load::HasLoaded;
pub(super) use names::intern;
pub(super) use resume::{resume, take_up_waiting_states};
