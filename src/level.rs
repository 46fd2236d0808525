//! Levels as files give them: pieces, shapes, markers by name, and glTF.

mod drive;
#[cfg(feature = "gltf")]
mod gltf;
#[cfg(feature = "gltf")]
mod gltf_markers;
mod hull;
mod layout;
mod names;
mod pairs;
mod piece;
mod shape;
mod spawn;

pub(crate) use drive::plugin;
pub(crate) use layout::Level;
pub(crate) use pairs::PiecePairs;
#[cfg(feature = "editor")]
pub(crate) use piece::{Piece, Shape};
#[cfg(feature = "editor")]
pub(crate) use spawn::LevelPiece;
