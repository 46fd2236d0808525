//! Opt-in parts for a played character: input, cameras and a figure.

#[cfg(feature = "camera")]
mod camera;
#[cfg(feature = "figure")]
mod figure;
mod input;

#[cfg(feature = "camera")]
pub use camera::{CameraLayers, CharacterCamera, CharacterCameraPlugin, Perspective};
#[cfg(feature = "figure")]
pub use figure::{Figure, FigurePlugin};
#[cfg(feature = "bevy_enhanced_input")]
pub use input::enhanced_input;
#[cfg(feature = "editor")]
pub(crate) use input::keyboard::IsTyping;
pub use input::keyboard::{KeyboardControls, KeyboardPlugin, ViewDirection};
