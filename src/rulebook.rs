//! Meters, rules and modifiers: what they are, how files hold them, and a character's account of them.
//!
//! A [`Rulebook`] has names. [`Book`] is one with its names looked up, and [`Ledger`] is its state.

mod book;
mod changes;
mod component;
mod fault;
mod ledger;
mod markers;
mod names;
mod read;
mod review;
mod saved;
mod switches;
mod terms;
#[cfg(any(feature = "cli", test))]
mod write;

pub(crate) use book::{Book, BoundRule, Condition};
pub(crate) use changes::Change;
pub use component::{Rulebook, field_of, name_of};
pub(crate) use fault::Fault;
pub use ledger::{Gauge, Ledger, RuleEvent};
pub(crate) use ledger::{MeterChange, Refusal};
pub(crate) use markers::declare;
pub use markers::{Modifiers, Pickup, PickupState};
pub(crate) use names::MOTOR;
pub(crate) use read::{Patch, Removal};
pub(crate) use saved::SavedLedger;
pub(crate) use switches::Asker;
pub use terms::{Meter, Modifier, Rule};
#[cfg(feature = "editor")]
pub(crate) use {
    book::SIZES,
    names::{GROUNDED, Path, key},
};
