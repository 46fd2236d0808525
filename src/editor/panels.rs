//! The panels that work in any app.

mod add_module;
pub(super) mod camera;
mod card;
pub(super) mod characters;
mod choices;
pub(super) mod inspector;
pub(super) mod menu;
mod meter;
mod model;
mod modifier;
mod rows;
mod rule;
pub(super) mod rulebook;
pub(super) mod sketch;
mod value;
pub(super) mod verdicts;
