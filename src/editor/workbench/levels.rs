//! The Level menu: starting, opening and saving levels.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use bevy_egui::egui;

use super::{level_art, staging};
use crate::{
    editor::{
        actions::{self, Work},
        dialog::{self, FileKind},
        files::RecentFiles,
        level_document::LevelDocument,
        panels::menu,
    },
    file::Problems,
    module::ModuleRegistry,
};

/// A level that cannot be read is refused before anything is asked.
fn take_up(
    world: &mut World,
    read: impl Fn(&ModuleRegistry) -> Result<LevelDocument, Problems> + Send + Sync + 'static,
) {
    let is_good = read(world.resource()).map(drop);
    if dialog::report(world, is_good) {
        let unsaved = Vec::from_iter(Work::unsaved_level(world));
        // It is read again, since it may be the very file that is saved first.
        actions::discarding(world, unsaved, move |world| {
            let result = read(world.resource()).map(|document| {
                let path = document.name.iter().filter(|name| name.is_absolute());
                path.for_each(|path| world.resource_mut::<RecentFiles>().note(path, |it| &mut it.levels));
                staging::change_level(world, document);
            });
            dialog::report(world, result);
        });
    }
}

pub(super) fn open(world: &mut World, path: PathBuf) {
    take_up(world, move |registry| LevelDocument::open(&path, registry.markers()));
}

pub(super) fn menu(ui: &mut egui::Ui, world: &mut World) {
    if ui.button("New level").clicked() {
        take_up(world, |registry| LevelDocument::empty(registry.markers()));
    }
    if ui.button("Open a level…").clicked() {
        dialog::ask_path(world, "Open a level or a glTF file", FileKind::Level, None, open);
    }
    if ui.button("Open the playground").clicked() {
        open(world, Path::new("playground").to_owned());
    }
    if let Some(path) = menu::recent(ui, "Recent levels", &world.resource::<RecentFiles>().levels) {
        open(world, path);
    }
    ui.separator();
    if ui.button("Save the level").clicked() {
        Work::Level.save(world, actions::nothing());
    }
    if ui.button("Save the level as…").clicked() {
        Work::Level.save_as(world, actions::nothing());
    }
    if ui.add_enabled(Work::unsaved_level(world).is_some(), egui::Button::new("Revert the level")).clicked() {
        world.resource_mut::<LevelDocument>().revert();
    }
}

pub(super) fn watch(world: &mut World) {
    let registry = world.resource::<ModuleRegistry>().clone();
    if world.resource_mut::<LevelDocument>().reload(registry.markers()) {
        let level = world.resource::<LevelDocument>().level().clone();
        level_art::read_again(&level, world);
    }
}
