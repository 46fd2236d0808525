//! Reading users' files, in RON or JSON, and saying what is wrong with them.

mod node;
mod pretty;
mod problem;
mod text;
mod value;

pub(crate) use node::{Node, find_spelling, suggestion};
pub(crate) use problem::{Findings, Severity};
pub use problem::{Problem, Problems};
pub(crate) use text::{Format, decode, parse, read_bytes, read_value};
pub(crate) use value::Value;

/// The newest version of the preset, level and scenario formats.
pub(crate) const VERSION: u32 = 1;
