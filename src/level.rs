//! Levels as files give them: pieces, shapes, markers by name, and glTF.

mod centre_line;
#[cfg(feature = "editor")]
pub(crate) mod draft;
mod drive;
#[cfg(feature = "gltf")]
mod gltf;
mod goal;
mod hull;
mod layout;
#[cfg(all(feature = "gltf_level", feature = "figure"))]
pub(crate) mod look;
mod names;
mod pairs;
mod path;
mod piece;
#[cfg(feature = "gltf_level")]
mod scene;
mod shape;
mod spawn;
mod start;
mod station;

pub(crate) use drive::plugin;
pub(crate) use layout::Level;
pub(crate) use pairs::PiecePairs;
#[cfg(feature = "editor")]
pub(crate) use piece::{Import, Piece, Shape};
#[cfg(feature = "gltf_level")]
pub(crate) use scene::add_to_game;
#[cfg(feature = "gltf_level")]
pub use scene::{GltfLevel, LevelReady, LevelStatus};
#[cfg(feature = "editor")]
pub(crate) use spawn::LevelPiece;
