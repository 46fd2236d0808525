//! The preset picker, and the card of the preset's name, description and base.

use std::path::PathBuf;

use bevy::prelude::*;
use bevy_egui::egui;
use egui_phosphor::regular as icon;

use super::rows::{self, wide_row};
use crate::{
    editor::{
        actions,
        catalogue::{self, Catalogue},
        dialog,
        document::Edited,
        files, style,
    },
    preset::Preset,
};

/// The number keys, from 1 to 9 and then 0.
pub(in crate::editor) const KEYS: usize = 10;

pub(super) fn picker(ui: &mut egui::Ui, world: &mut World) {
    let Some(edited) = Edited::selected(world) else { return };
    let (title, unsaved, own) = (edited.title(), edited.unsaved(), edited.document().source.clone());
    let names = world.resource::<Catalogue>().names();
    ui.horizontal(|ui| {
        let label = ui.label("Preset");
        let combo =
            egui::ComboBox::from_id_salt("preset").width(ui.available_width()).height(420.0).truncate();
        let combo = combo.selected_text(title).show_ui(ui, |ui| {
            for (index, name) in names.iter().enumerate() {
                let is_it = |known: &Option<PathBuf>| known.as_ref() == Some(name);
                let star = if unsaved.iter().any(|it| is_it(&it.source.name)) { " *" } else { "" };
                let key = if index < KEYS { ((index + 1) % KEYS).to_string() } else { String::new() };
                let row = egui::Button::selectable(is_it(&own.name), catalogue::label(name) + star)
                    .shortcut_text(key);
                if rows::named(ui.add(row), &catalogue::label(name)).clicked() {
                    actions::open(world, name.clone());
                }
            }
            for other in
                unsaved.iter().filter(|it| it.source.name.as_ref().is_none_or(|name| !names.contains(name)))
            {
                if ui.selectable_label(other.source.is(&own), format!("{} *", other.source.title())).clicked()
                {
                    Edited::selected(world)
                        .into_iter()
                        .for_each(|mut edited| edited.take_up(other.source.clone()));
                }
            }
            ui.separator();
            let others: [(_, fn(&mut World)); 3] = [
                ("New Variant…", actions::new_variant),
                ("Empty character", actions::start_empty),
                ("From a file…", actions::choose_and_open),
            ];
            others
                .into_iter()
                .filter(|(label, _)| ui.selectable_label(false, *label).clicked())
                .for_each(|(_, run)| run(world));
        });
        let response = combo.response.labelled_by(label.id);
        if !own.saved.description().is_empty() {
            response.on_hover_text(own.saved.description());
        }
    });
}

/// What has become of the file on disk.
pub(in crate::editor) fn notices(ui: &mut egui::Ui, world: &mut World) {
    let Some(mut edited) = Edited::selected(world) else { return };
    style::reload_errors(ui, &edited.document().errors);
    let Some([ours, theirs]) = edited.document().conflict.clone() else { return };
    let places = ours
        .differences(&theirs)
        .into_iter()
        .map(|it| format!("{}: {} here, {} in the file", it.label, it.values[0], it.values[1]));
    if let Some(takes_theirs) = style::conflicts(ui, places, "Take the file's") {
        edited.document_mut().conflict = None;
        if takes_theirs {
            edited.edit(edited.preset().with_edits(&ours, &theirs), None);
        }
    }
}

/// Returns the widget that is changing a value, if one is.
pub(super) fn card(ui: &mut egui::Ui, world: &mut World, preset: &mut Preset) -> Option<egui::Id> {
    let source = Edited::selected(world)?.document().source.clone();
    let base = source.extends.as_deref().map_or("none".to_owned(), catalogue::label);
    let mut gesture = None;
    rows::plain_card(ui, icon::IDENTIFICATION_CARD, "About", &format!("extends {base}"), |ui| {
        let name = egui::TextEdit::singleline(&mut preset.name).desired_width(f32::INFINITY);
        let name = wide_row(ui, "Name", "What tables and pickers call it.", |ui| ui.add(name));
        let description =
            egui::TextEdit::multiline(&mut preset.description).desired_rows(2).desired_width(f32::INFINITY);
        let description = wide_row(ui, "Description", "What it feels like.", |ui| ui.add(description));
        gesture = [name, description].into_iter().find(egui::Response::changed).map(|field| field.id);
        wide_row(
            ui,
            "Base",
            "The preset that it extends. Its file holds only what differs from that.",
            |ui| {
                egui::ComboBox::from_id_salt("base")
                    .width(ui.available_width())
                    .truncate()
                    .selected_text(&base)
                    .show_ui(ui, |ui| {
                        let own = source.file.as_ref().map(|file| &file.path);
                        let names = world
                            .resource::<Catalogue>()
                            .names()
                            .into_iter()
                            .filter(|name| Some(name) != own);
                        for name in std::iter::once(None).chain(names.map(Some)) {
                            let label = name.as_deref().map_or("none".to_owned(), catalogue::label);
                            if ui.selectable_label(name == source.extends, label).clicked()
                                && name != source.extends
                            {
                                let result = files::rebase(world, name.as_deref());
                                dialog::report(world, result);
                            }
                        }
                    });
            },
        );
        if ui
            .button("New Variant…")
            .on_hover_text("Saves a preset that extends this one, and opens it")
            .clicked()
        {
            actions::new_variant(world);
        }
    });
    gesture
}
