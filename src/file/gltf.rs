//! The nodes, triangles and clips of a glTF file, with no renderer.
//!
//! Only those parts are read, so a file whose textures or extensions another reader refuses still loads.
#![cfg_attr(
    not(any(feature = "cli", feature = "model")),
    allow(dead_code, reason = "a level has no use for clips and bones")
)]

mod accessor;
#[cfg(any(feature = "cli", feature = "model"))]
mod animation;
mod document;
mod mesh;
mod scene;
#[cfg(any(feature = "gltf_level", feature = "model"))]
mod spawned;

#[cfg(any(feature = "cli", feature = "model"))]
pub(crate) use animation::{Clip, Keys, Track};
pub(crate) use document::Gltf;
#[cfg(feature = "cli")]
pub(crate) use document::is_gltf;
pub(crate) use mesh::Triangles;
pub(crate) use scene::{Scene, SceneNode};
#[cfg(any(feature = "gltf_level", feature = "model"))]
pub(crate) use spawned::{Outline, load_failure, register_scene_types};
#[cfg(any(feature = "editor", feature = "model"))]
pub(crate) use spawned::{asset_path, load_scene};
