//! Presets: a character's modules and their values, as a file and as an asset.

mod apply;
mod asset;
pub(crate) mod built_in;
#[cfg(feature = "editor")]
mod compare;
mod layer;
mod lineage;
mod loader;
mod retry;
mod warnings;
#[cfg(any(feature = "cli", test))]
mod write;

pub(crate) use apply::switch;
pub use apply::{CharacterPreset, PresetApplied};
pub use asset::Preset;
pub(crate) use lineage::Resolved;
pub(crate) use loader::{build, finish};
#[cfg(feature = "editor")]
pub(crate) use warnings::Warning;
