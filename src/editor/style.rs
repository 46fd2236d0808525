//! The colours, and the order of slots, that the panels share.

use bevy_egui::egui::{self, Color32};

use crate::{
    file::Problems,
    module::{ModuleRegistry, Slot},
};

/// Marks what differs from the base, and what is selected.
pub(super) const ACCENT: Color32 = Color32::from_rgb(110, 185, 255);

pub(super) const SLOTS: [Slot; 4] = [Slot::Movement, Slot::Stance, Slot::Carry, Slot::Passive];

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
