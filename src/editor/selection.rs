//! The character and the module that the panels show.

use bevy::prelude::*;

use crate::{arbiter::Verdicts, module::Sketch, motor::CharacterMotor};

#[derive(Resource, Default, PartialEq)]
pub(super) struct Selection {
    pub character: Option<Entity>,
    pub module: Option<&'static str>,
}

/// What one panel wants another to show.
#[derive(Resource, Default)]
pub(super) struct Attention {
    pub wants_model_card: bool,
    /// The bone whose row is under the pointer, with its label.
    pub bone: Option<(Entity, String)>,
}

/// Keeps a character selected, and has it record what the panels show.
pub(super) fn follow_selection(
    mut commands: Commands,
    mut selection: ResMut<Selection>,
    characters: Query<(Entity, Option<&Sketch>, Has<Verdicts>), With<CharacterMotor>>,
) {
    if selection.character.is_none_or(|character| !characters.contains(character)) {
        selection.character =
            characters.iter().map(|(character, ..)| character).min_by_key(|character| character.index_u32());
    }
    for (character, sketch, has_verdicts) in &characters {
        let is_selected = selection.character == Some(character);
        let wanted = selection.module.filter(|_| is_selected);
        if sketch.map(Sketch::module) != wanted && (is_selected || selection.is_changed()) {
            match wanted {
                Some(module) => commands.entity(character).try_insert(Sketch::of(module)),
                None => commands.entity(character).try_remove::<Sketch>(),
            };
        }
        if is_selected && !has_verdicts {
            commands.entity(character).try_insert(Verdicts::default());
        }
    }
}
