//! The colours, and the order of slots, that the panels share.

use bevy_egui::egui::{self, Color32};

use crate::{
    file::Problems,
    module::{ModuleRegistry, Slot},
    rulebook::Gauge,
};

/// Marks what differs from the base, and what is selected.
pub(super) const ACCENT: Color32 = Color32::from_rgb(110, 185, 255);

/// Marks modifiers that are on, and what they make of values.
pub(super) const MODIFIED: Color32 = Color32::from_rgb(255, 170, 80);

pub(super) const SLOTS: [Slot; 4] = [Slot::Movement, Slot::Stance, Slot::Carry, Slot::Passive];

pub(super) fn state_color(state: Option<&str>, registry: &ModuleRegistry) -> Color32 {
    let [red, green, blue] = crate::palette::state_color(state, registry);
    Color32::from_rgb(red, green, blue)
}

pub(super) fn gauge_color(gauge: Gauge) -> Color32 {
    if gauge.is_exhausted { Color32::from_rgb(235, 90, 80) } else { Color32::from_rgb(90, 200, 110) }
}

/// The errors of a file, each with its file and place.
pub(super) fn problems(ui: &mut egui::Ui, problems: &Problems) {
    for problem in problems.iter().filter(|problem| !problem.is_warning()) {
        ui.colored_label(Color32::from_rgb(255, 130, 120), problem.to_string());
    }
}
