//! Shapes, distances and casts. Nothing here reads the ECS.
//!
//! It is worked in `f64`, so that neither a 2 km floor nor a level far from the origin adds noise
//! to a contact.

mod cast;
mod facets;
mod flatten;
mod patch;
mod shape;
mod subspace;
pub(crate) mod tolerance;

pub(crate) use cast::{Piece, Planes, Strike};
pub(crate) use flatten::{Flattener, contains, fills, is_hollow};
pub(crate) use patch::Patches;
pub(crate) use shape::{Bounds, Capsule, Nearest, Shape};
pub(crate) use subspace::Subspace;
