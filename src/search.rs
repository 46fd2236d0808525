//! Finding out what a character can do, by playing it on the stepper.

mod figures;
mod limits;
mod measure;
mod player;
mod quantity;
pub(crate) mod reach;
mod tape;
mod threads;
mod trials;
mod tune;
mod yard;

pub use figures::{JumpFigures, Measurements};
#[cfg(feature = "cli")]
pub(crate) use quantity::Quantity;
pub use threads::Cancel;
pub use tune::{Change, Outcome, TuneError, Tuned, Tuning};
#[cfg(feature = "editor")]
pub(crate) use {
    quantity::JumpPart,
    tune::{Tunable, tunables},
};
