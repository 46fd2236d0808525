//! Add Module: a searchable list of what the character lacks.

use bevy::log::debug;
use bevy_egui::egui;

use super::families;
use crate::{
    module::{ModuleRegistry, RegisteredModule},
    preset::Preset,
};

/// The room that is left beside the button.
const BESIDE: f32 = 144.0;

/// `search` is None while the list is closed. `beside` fills the rest of the button's row. Returns the module to add, or
/// to show if the character has it.
pub(super) fn show(
    ui: &mut egui::Ui,
    search: &mut Option<String>,
    preset: &Preset,
    registry: &ModuleRegistry,
    beside: impl FnOnce(&mut egui::Ui),
) -> Option<&'static str> {
    let button = egui::Button::selectable(search.is_some(), "➕ Add Module").frame_when_inactive(true);
    let row = ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.spacing_mut().interact_size.y = 22.0;
        let is_toggled = ui.add_sized([ui.available_width() - BESIDE, 22.0], button).clicked();
        beside(ui);
        is_toggled
    });
    let is_toggled = row.inner;
    if is_toggled {
        *search = search.is_none().then(String::new);
    }
    let text = search.as_mut()?;
    let field = ui.add(egui::TextEdit::singleline(text).hint_text("Search").desired_width(f32::INFINITY));
    if is_toggled {
        field.request_focus();
    }
    let wanted = text.trim().to_lowercase();
    // One that it has is listed only for a search, which should not come up empty.
    let is_match = |module: &&RegisteredModule| {
        (preset.module(module.info().name).is_none() || !wanted.is_empty())
            && families::is_match(module, &wanted)
    };
    let matches = registry.iter().filter(is_match);
    let groups = families::grouped(matches.map(|module| (module.info(), module.default_priority())));
    let found = groups.concat();

    let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
    let best = found.iter().min_by_key(|info| {
        let is_other_name =
            registry.get(info.name).is_some_and(|module| module.other_names().contains(&&*wanted));
        let place = info.title().to_lowercase().find(&wanted).unwrap_or(usize::MAX);
        (place, !is_other_name, info.name.len())
    });
    let mut chosen = best.filter(|_| is_entered && !wanted.is_empty()).map(|info| info.name);
    egui::ScrollArea::vertical().id_salt("add").max_height(260.0).auto_shrink([false, true]).show(ui, |ui| {
        for group in &groups {
            families::heading(ui, group[0]);
            for info in group {
                let note = if preset.module(info.name).is_some() { "has it" } else { "" };
                let button = egui::Button::new(info.title())
                    .right_text(egui::RichText::new(note).weak())
                    .frame_when_inactive(false);
                if ui.add_sized([ui.available_width(), 18.0], button).on_hover_text(info.summary).clicked() {
                    chosen = Some(info.name);
                }
            }
        }
        if found.is_empty() {
            ui.weak(if wanted.is_empty() { "It has every module." } else { "No module matches." });
        }
    });
    if chosen.is_some() || ui.input(|input| input.key_pressed(egui::Key::Escape)) {
        *search = None;
    }
    chosen.inspect(|name| debug!("added {name}"))
}
