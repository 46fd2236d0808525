//! The panels that work in any app.

mod add_module;
mod card;
pub(super) mod characters;
pub(super) mod inspector;
pub(super) mod menu;
pub(super) mod sketch;
mod value;
pub(super) mod verdicts;

use bevy_egui::egui::{self, Color32};

use crate::{file::Problems, module::ModuleRegistry};

/// Marks what differs from the base, and what is selected.
pub(super) const ACCENT: Color32 = Color32::from_rgb(110, 185, 255);

pub(super) fn state_color(state: Option<&str>, registry: &ModuleRegistry) -> Color32 {
    let [red, green, blue] = crate::palette::state_color(state, registry);
    Color32::from_rgb(red, green, blue)
}

/// The errors of a file, each with its file and place.
pub(super) fn problems(ui: &mut egui::Ui, problems: &Problems) {
    for problem in problems.iter().filter(|problem| !problem.is_warning()) {
        ui.colored_label(Color32::from_rgb(255, 130, 120), problem.to_string());
    }
}
