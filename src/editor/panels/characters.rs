//! Choosing which character the panels show.

use bevy::prelude::*;
use bevy_egui::egui;

use crate::{editor::selection::Selection, motor::CharacterMotor};

pub(in crate::editor) fn name(character: EntityRef) -> String {
    character.get::<Name>().map_or_else(|| format!("Character {}", character.id()), Name::to_string)
}

pub(in crate::editor) fn picker(ui: &mut egui::Ui, world: &mut World) {
    let mut selected = world.resource::<Selection>().character;
    let title = selected.and_then(|character| world.get_entity(character).ok()).map(name).unwrap_or_default();
    egui::ComboBox::from_id_salt("character").width(ui.available_width()).selected_text(title).show_ui(
        ui,
        |ui| {
            for character in world.query_filtered::<EntityRef, With<CharacterMotor>>().iter(world) {
                ui.selectable_value(&mut selected, Some(character.id()), name(character));
            }
        },
    );
    if selected != world.resource::<Selection>().character {
        world.resource_mut::<Selection>().character = selected;
    }
}
