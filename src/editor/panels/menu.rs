//! The File and Edit menus, and their shortcuts.

use std::path::PathBuf;

use bevy::prelude::*;
use bevy_egui::egui::{self, Key, KeyboardShortcut, Modifiers};

use crate::editor::{
    actions, dialog::Dialogs, disk::file_name, document::Edited, files::RecentFiles, history::Way,
};

pub(in crate::editor) struct Item {
    label: &'static str,
    shortcut: KeyboardShortcut,
    run: fn(&mut World),
}

pub(in crate::editor) const fn item(
    label: &'static str,
    modifiers: Modifiers,
    key: Key,
    run: fn(&mut World),
) -> Item {
    Item { label, shortcut: KeyboardShortcut::new(modifiers, key), run }
}

const SHIFTED: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

const FILE: [Item; 5] = [
    item("New empty character", Modifiers::COMMAND, Key::N, actions::start_empty),
    item("New Variant…", SHIFTED, Key::N, actions::new_variant),
    item("Open…", Modifiers::COMMAND, Key::O, actions::choose_and_open),
    item("Save", Modifiers::COMMAND, Key::S, actions::save),
    item("Save As…", SHIFTED, Key::S, actions::choose_and_save),
];

const EDIT: [Item; 2] = [
    item("Undo", Modifiers::COMMAND, Key::Z, |world| actions::travel(world, Way::Back)),
    item("Redo", SHIFTED, Key::Z, |world| actions::travel(world, Way::Forward)),
];

impl Item {
    fn show(&self, ui: &mut egui::Ui, world: &mut World, is_possible: bool) {
        let button = egui::Button::new(self.label).shortcut_text(ui.ctx().format_shortcut(&self.shortcut));
        if ui.add_enabled(is_possible, button).clicked() {
            (self.run)(world);
        }
    }
}

/// The item of a shortcut that was pressed in a field.
#[derive(Clone, Default)]
struct Waiting(Option<fn(&mut World)>);

/// The later items first: a shortcut without Shift also matches a press with it.
fn take_shortcuts(ui: &egui::Ui, world: &mut World, items: &[Item]) {
    if world.resource::<Dialogs>().is_open() {
        return;
    }
    for item in items.iter().rev().filter(|item| ui.input_mut(|input| input.consume_shortcut(&item.shortcut)))
    {
        // A field takes what was typed when it loses the focus, later in this frame.
        if ui.ctx().egui_wants_keyboard_input() {
            ui.memory_mut(|memory| memory.focused().inspect(|id| memory.surrender_focus(*id)));
            ui.data_mut(|data| data.insert_temp(egui::Id::NULL, Waiting(Some(item.run))));
        } else {
            (item.run)(world);
        }
    }
}

/// Returns the file that was picked.
pub(in crate::editor) fn recent(ui: &mut egui::Ui, label: &str, files: &[PathBuf]) -> Option<PathBuf> {
    let mut picked = None;
    ui.add_enabled_ui(!files.is_empty(), |ui| {
        ui.menu_button(label, |ui| {
            for path in files {
                if ui.button(file_name(path)).on_hover_text(path.display().to_string()).clicked() {
                    picked = Some(path.clone());
                }
            }
        });
    });
    picked
}

pub(in crate::editor) fn file_menu(
    ui: &mut egui::Ui,
    world: &mut World,
    more: impl FnOnce(&mut egui::Ui, &mut World),
) {
    if let Some(Waiting(Some(run))) = ui.data_mut(|data| data.remove_temp(egui::Id::NULL)) {
        run(world);
    }
    take_shortcuts(ui, world, &FILE);
    ui.menu_button("File", |ui| {
        FILE.iter().for_each(|item| item.show(ui, world, true));
        let is_unsaved = Edited::selected(world).is_some_and(|edited| edited.is_unsaved());
        if ui
            .add_enabled(is_unsaved, egui::Button::new("Revert"))
            .on_hover_text("Drops the preset's unsaved edits")
            .clicked()
        {
            actions::revert(world);
        }
        if let Some(path) = recent(ui, "Recent", &world.resource::<RecentFiles>().presets) {
            actions::open(world, path);
        }
        more(ui, world);
    });
}

/// `more` are shown while they `are_possible`.
pub(in crate::editor) fn edit_menu(ui: &mut egui::Ui, world: &mut World, more: &[Item], are_possible: bool) {
    // A field that is being typed in has its own undo.
    if !ui.ctx().egui_wants_keyboard_input() {
        take_shortcuts(ui, world, &EDIT);
        take_shortcuts(ui, world, &[item("Redo", Modifiers::COMMAND, Key::Y, EDIT[1].run)]);
        take_shortcuts(ui, world, if are_possible { more } else { &[] });
    }
    ui.menu_button("Edit", |ui| {
        for (item, way) in EDIT.iter().zip([Way::Back, Way::Forward]) {
            let is_possible = actions::can_travel(world, way);
            item.show(ui, world, is_possible);
        }
        more.iter().for_each(|item| item.show(ui, world, are_possible));
    });
}
