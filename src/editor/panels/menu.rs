//! The File and Edit menus, and their shortcuts.

use bevy::prelude::*;
use bevy_egui::egui::{self, Key, KeyboardShortcut, Modifiers};

use crate::editor::{dialog, document::Edited, files::RecentFiles};

struct Item {
    label: &'static str,
    shortcut: KeyboardShortcut,
    run: fn(&mut World),
}

const fn item(label: &'static str, modifiers: Modifiers, key: Key, run: fn(&mut World)) -> Item {
    Item { label, shortcut: KeyboardShortcut::new(modifiers, key), run }
}

const SHIFTED: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

const FILE: [Item; 4] = [
    item("New empty character", Modifiers::COMMAND, Key::N, dialog::start_empty),
    item("Open…", Modifiers::COMMAND, Key::O, dialog::choose_and_open),
    item("Save", Modifiers::COMMAND, Key::S, dialog::save),
    item("Save As…", SHIFTED, Key::S, dialog::choose_and_save),
];

const EDIT: [Item; 2] = [
    item("Undo", Modifiers::COMMAND, Key::Z, |world| {
        Edited::selected(world).iter_mut().for_each(Edited::undo)
    }),
    item("Redo", SHIFTED, Key::Z, |world| Edited::selected(world).iter_mut().for_each(Edited::redo)),
];

impl Item {
    fn show(&self, ui: &mut egui::Ui, world: &mut World, is_possible: bool) {
        if ui
            .add_enabled(
                is_possible,
                egui::Button::new(self.label).shortcut_text(ui.ctx().format_shortcut(&self.shortcut)),
            )
            .clicked()
        {
            (self.run)(world);
        }
    }
}

/// The later items first: a shortcut without Shift also matches a press with it.
fn take_shortcuts(ui: &egui::Ui, world: &mut World, items: &[Item]) {
    if !world.resource::<dialog::Dialogs>().is_open() {
        items
            .iter()
            .rev()
            .filter(|item| ui.input_mut(|input| input.consume_shortcut(&item.shortcut)))
            .for_each(|item| (item.run)(world));
    }
}

pub(in crate::editor) fn file_menu(
    ui: &mut egui::Ui,
    world: &mut World,
    more: impl FnOnce(&mut egui::Ui, &mut World),
) {
    take_shortcuts(ui, world, &FILE);
    ui.menu_button("File", |ui| {
        FILE.iter().for_each(|item| item.show(ui, world, true));
        let recent = world.resource::<RecentFiles>().0.clone();
        ui.add_enabled_ui(!recent.is_empty(), |ui| {
            ui.menu_button("Recent", |ui| {
                for path in recent {
                    if ui
                        .button(path.file_name().unwrap_or_default().to_string_lossy())
                        .on_hover_text(path.display().to_string())
                        .clicked()
                    {
                        dialog::open(world, path);
                    }
                }
            });
        });
        more(ui, world);
    });
}

pub(in crate::editor) fn edit_menu(ui: &mut egui::Ui, world: &mut World) {
    // A field that is being typed in has its own undo.
    if !ui.ctx().egui_wants_keyboard_input() {
        take_shortcuts(ui, world, &EDIT);
        take_shortcuts(ui, world, &[item("Redo", Modifiers::COMMAND, Key::Y, EDIT[1].run)]);
    }
    ui.menu_button("Edit", |ui| {
        let possible = Edited::selected(world)
            .map(|edited| [edited.document().can_undo(), edited.document().can_redo()]);
        for (item, is_possible) in EDIT.iter().zip(possible.unwrap_or_default()) {
            item.show(ui, world, is_possible);
        }
    });
}
