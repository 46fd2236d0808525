//! Opt-in parts for a played character: keys, cameras and a figure.

#[cfg(feature = "camera")]
mod camera;
#[cfg(feature = "bevy_enhanced_input")]
pub mod enhanced_input;
#[cfg(feature = "figure")]
mod figure;
mod keyboard;
#[cfg(feature = "figure")]
mod pose;

#[cfg(feature = "camera")]
pub use camera::{CharacterCamera, CharacterCameraPlugin, Perspective};
#[cfg(feature = "figure")]
pub use figure::{Figure, FigurePlugin};
#[cfg(feature = "editor")]
pub(crate) use keyboard::IsTyping;
pub use keyboard::{KeyboardControls, KeyboardPlugin, ViewDirection};
