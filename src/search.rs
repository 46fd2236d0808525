//! Finding out what a character can do, by playing it on the stepper.

mod figures;
mod measure;
mod trials;

pub use figures::{JumpFigures, Measurements};
