//! Taking up a character's rulebook, and warning of its faults.

use std::sync::Arc;

use bevy::{ecs::entity_disabling::Disabled, platform::collections::HashSet, prelude::*};

use super::{recent::Recent, state::CharacterState};
use crate::{
    module::ModuleRegistry,
    rulebook::{Book, Rulebook},
    scenery::{Column, any_changed},
};

/// Takes up a rulebook that is new or has changed.
pub(super) fn adopt(
    registry: Res<ModuleRegistry>,
    mut characters: Query<(Entity, &Rulebook, &mut CharacterState), (Changed<Rulebook>, Allow<Disabled>)>,
    column: Column<Rulebook>,
    (mut recent, mut reviewed): (Local<Recent<Book>>, Local<Recent<Book>>),
    mut commands: Commands,
) {
    if !any_changed(&column) {
        return;
    }
    for (character, rulebook, mut state) in &mut characters {
        let book =
            recent.share(|known| known.source == *rulebook, || Arc::new(Book::new(rulebook, &registry).0));
        // With no module it is waiting for its preset, which writes the rulebook again.
        if !state.plan.roster.entries.is_empty() {
            reviewed.share(
                |known| std::ptr::eq(known, &*book),
                || {
                    commands.entity(character).queue_silenced(warn_of_faults);
                    book.clone()
                },
            );
        }
        state.plan.set_book(Some(book));
    }
}

/// The faults that have been logged, without their figures, which a drag in the inspector changes in each frame.
#[derive(Resource, Default)]
struct Logged(HashSet<String>);

fn warn_of_faults(character: EntityWorldMut) {
    let (id, registry) = (character.id(), character.resource::<ModuleRegistry>());
    let Some(rulebook) = character.get::<Rulebook>() else { return };
    let modules = Vec::from_iter(
        registry.iter().filter_map(|it| Some((it.info().name, it.read(character.as_readonly())?))),
    );
    let values = |name: &str| modules.iter().find(|(known, _)| *known == name).map(|(_, values)| values);
    let faults = rulebook.faults(registry, &values, |_| false);
    let mut logged = character.into_world_mut().get_resource_or_init::<Logged>();
    for fault in faults {
        if logged.0.insert(fault.to_string().replace(|c: char| c.is_ascii_digit() || c == '.', "")) {
            warn!("character {id}: {fault}");
        }
    }
}

pub(super) fn retire(
    removal: On<Remove, Rulebook>,
    mut characters: Query<&mut CharacterState, Allow<Disabled>>,
) {
    if let Ok(mut state) = characters.get_mut(removal.entity) {
        state.plan.set_book(None);
    }
}
