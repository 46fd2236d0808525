//! Opt-in parts for a played character: input, cameras, a figure and a model.

#[cfg(feature = "figure")]
mod body;
#[cfg(feature = "camera")]
mod camera;
#[cfg(feature = "figure")]
mod figure;
mod input;
#[cfg(feature = "model")]
pub(crate) mod model;
#[cfg(any(feature = "camera", feature = "figure"))]
mod obstacles;
#[cfg(feature = "figure")]
mod shadow;
#[cfg(feature = "figure")]
mod tether;

#[cfg(feature = "camera")]
pub use camera::{CameraLayers, CharacterCamera, CharacterCameraPlugin};
#[cfg(feature = "figure")]
pub use figure::{Figure, FigurePlugin};
#[cfg(feature = "bevy_enhanced_input")]
pub use input::enhanced_input;
#[cfg(feature = "editor")]
pub(crate) use input::keyboard::IsTyping;
pub use input::keyboard::{KeyboardControls, KeyboardPlugin, ViewDirection};
#[cfg(feature = "figure")]
pub use shadow::Shadow;
