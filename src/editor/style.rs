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

pub(super) const ERROR: Color32 = Color32::from_rgb(255, 130, 120);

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
        ui.colored_label(ERROR, problem.to_string());
    }
}

/// Why a file was not reloaded, if it was not.
pub(super) fn reload_errors(ui: &mut egui::Ui, errors: &Problems) {
    if errors.iter().next().is_some() {
        egui::ScrollArea::vertical().id_salt("errors").max_height(120.0).show(ui, |ui| problems(ui, errors));
        ui.weak("The last good values keep running.");
    }
}

/// The places that both a file and the editor have changed. Once it is answered, returns whether the user has chosen
/// to `give_way`.
pub(super) fn conflicts(
    ui: &mut egui::Ui,
    places: impl Iterator<Item = String>,
    give_way: &str,
) -> Option<bool> {
    ui.colored_label(
        ui.visuals().warn_fg_color,
        "⚠ The file has changed what you have changed too. Yours is in use.",
    );
    egui::ScrollArea::vertical()
        .id_salt("conflicts")
        .max_height(80.0)
        .show(ui, |ui| places.for_each(|place| _ = ui.label(place)));
    let row = ui.horizontal_wrapped(|ui| {
        [ui.button("Keep mine"), ui.button(give_way)].iter().position(egui::Response::clicked)
    });
    row.inner.map(|answer| answer == 1)
}

/// Adds the font of the icons, behind those that the app has. It does nothing the second time.
pub(super) fn add_icons(ctx: &egui::Context) {
    use egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
    let family = InsertFontFamily { family: egui::FontFamily::Proportional, priority: FontPriority::Lowest };
    ctx.add_font(FontInsert::new("phosphor", egui_phosphor::Variant::Regular.font_data(), vec![family]));
}

/// The speed to show. On a wall, a ladder or in water, that is along any way.
pub(super) fn speed_of(view: &crate::module::CharacterView) -> f32 {
    if view.grounded || (view.flight.is_some() && view.hold.is_none()) {
        view.speed
    } else {
        view.velocity.length()
    }
}
