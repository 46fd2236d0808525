//! From devices to `Intent`.

mod control;
#[cfg(feature = "bevy_enhanced_input")]
pub mod enhanced_input;
pub(super) mod keyboard;
