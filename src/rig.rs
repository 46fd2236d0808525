//! What is in a model's files: its size and facing, its humanoid bones, and which clip is for what. It needs no
//! renderer.

mod bones;
mod bones_by_name;
mod bones_by_shape;
mod found;
mod keys;
mod library;
mod motion;
mod skeleton;
mod words;

pub(crate) use found::Rig;
#[cfg(feature = "cli")]
pub(crate) use found::{Content, content_of};
#[cfg(feature = "model")]
pub(crate) use {
    bones::Chain,
    keys::{CROUCH, CROUCH_WALK, FALL, GAITS, IDLE, JUMP, LAND, RUN, still_key},
    library::NamedClip,
    skeleton::Skeleton,
};
