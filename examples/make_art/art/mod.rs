//! A rigged humanoid and a small level as glTF files, for the example `own_art`, the tests and a benchmark.
#![allow(dead_code, unused_imports, reason = "each of those uses a part")]

mod clips;
mod glb;
mod hero;
mod town;

pub use clips::Clip;
pub use glb::{Glb, Triangles};
pub use hero::{Hero, Naming};
pub use town::town;
