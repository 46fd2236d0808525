//! The Scene panel: the characters, the level's stations, and what was made of its glTF files.

use bevy::prelude::*;
use bevy_egui::egui;

use super::{level_art, stage::Stage, staging};
use crate::editor::{
    actions::{self, Work},
    document::Edited,
    selection::Selection,
};

pub(super) fn show(ui: &mut egui::Ui, world: &mut World) {
    let (level, characters, station) = {
        let stage = world.resource::<Stage>();
        (stage.level.clone(), stage.characters.clone(), stage.station)
    };
    ui.horizontal_wrapped(|ui| {
        ui.strong("Characters");
        for (index, &character) in characters.iter().enumerate() {
            let title = Edited::of(world, character)
                .map(|edited| edited.document().source.title())
                .unwrap_or_default();
            let is_selected = world.resource::<Selection>().character == Some(character);
            if ui
                .selectable_label(is_selected, format!(" {} ", index + 1))
                .on_hover_text(format!("Play and edit {title}"))
                .clicked()
            {
                world.resource_mut::<Selection>().character = Some(character);
            }
        }
        if ui.button("Add").on_hover_text("Another character, with a preset of its own").clicked()
            && let Some(source) = Edited::selected(world).map(|edited| (*edited.document().source).clone())
        {
            staging::add_character(world, source);
        }
        let delete = ui.add_enabled(characters.len() > 1, egui::Button::new("Delete"));
        if crate::editor::panels::rows::named(delete, "Delete the character").clicked() {
            let unsaved = Work::of(world, characters[super::stage::selected_index(world)]);
            actions::discarding(world, unsaved, staging::remove_selected);
        }
    });
    if !level.stations.is_empty() {
        ui.strong(if level.name.is_empty() {
            "Stations".to_owned()
        } else {
            format!("Stations of {}", level.name)
        });
    }
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = [4.0, 3.0].into();
        for (index, place) in level.stations.iter().enumerate() {
            if ui.add(egui::Button::new(&place.name).selected(station == Some(index))).clicked() {
                staging::visit(world, Some(index));
            }
        }
    });
    level_art::show(ui, world);
}
