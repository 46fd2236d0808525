//! Reading users' files, in RON or JSON, and saying what is wrong with them.

#[cfg(feature = "gltf")]
pub(crate) mod gltf;
mod hash;
mod limits;
mod node;
mod packing;
#[cfg(any(feature = "cli", test))]
mod pretty;
mod problem;
#[cfg(feature = "cli")]
mod saving;
mod text;
mod value;

pub(crate) use hash::{hash_bytes, hash_floats};
pub(crate) use limits::{MOST_TRIANGLES, MOST_VALUES, check_count};
#[cfg(any(feature = "cli", test))]
pub(crate) use node::VERSION;
pub(crate) use node::{FURTHEST, Node, find_spelling, is_same_name, near_miss, suggestion};
pub(crate) use packing::{pack, unpack};
pub(crate) use problem::{Findings, Severity};
pub use problem::{Problem, Problems};
#[cfg(feature = "cli")]
pub(crate) use saving::{relative, write_atomically};
#[cfg(feature = "editor")]
pub(crate) use text::read_bytes;
pub(crate) use text::{Format, decode, parse, read_value};
pub(crate) use value::Value;
