//! What a preset says of how a character is seen: its model and its camera. Every build keeps these, drawn or not.

mod camera;
mod model;
mod paths;

pub use camera::{CameraSettings, Perspective};
pub use model::Model;
pub(crate) use model::ModelPatch;
#[cfg(feature = "cli")]
pub(crate) use paths::absolute;
#[cfg(feature = "editor")]
pub(crate) use paths::relative;
