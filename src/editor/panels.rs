//! The panels that work in any app.

pub(super) mod about;
mod add_module;
pub(super) mod camera;
mod card;
pub(super) mod characters;
pub(super) mod choices;
pub(super) mod families;
pub(super) mod help;
pub(super) mod inspector;
pub(super) mod menu;
mod meter;
mod model;
mod modifier;
pub(super) mod rows;
mod rule;
pub(super) mod rulebook;
pub(super) mod sketch;
pub(super) mod value;
pub(super) mod verdicts;
