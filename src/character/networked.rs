//! Keeping a character and the [`SavedCharacter`] that is on it the same, in both directions.

use avian3d::prelude::Position;
use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use super::{
    correction::Correction,
    replicated::ReplicatedView,
    saved::{SaveError, SavedCharacter},
    state::CharacterState,
};
use crate::module::CharacterView;

/// On a character that a server simulates or a client predicts: keeps a [`SavedCharacter`] and a
/// [`ReplicatedView`] on it, for a networking library to send and to roll back.
///
/// Both are renewed after each tick. A `SavedCharacter` that anything else puts there is loaded before the
/// next, and the jump that this makes is eased out of the pose that is drawn.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Default)]
#[require(Synced, Correction)]
#[non_exhaustive]
pub struct Networked {
    /// The seconds in which most of a correction is eased out. With zero, it shows at once.
    pub ease_time: f32,
    /// A longer correction than this, in metres, shows at once.
    pub snap_distance: f32,
}

impl Default for Networked {
    fn default() -> Self {
        Self { ease_time: 0.25, snap_distance: 4.0 }
    }
}

/// What was last saved or loaded, which tells our own writes from the game's.
#[derive(Component, Default)]
pub(super) struct Synced {
    saved: Option<SavedCharacter>,
    has_warned: bool,
}

impl Synced {
    fn has(&self, saved: &SavedCharacter) -> bool {
        self.saved.as_ref().is_some_and(|own| own.is(saved))
    }
}

type Inserted<'a> = (Entity, &'a SavedCharacter, Option<&'a Synced>, Has<Networked>);
type HasNews = (Or<(Changed<SavedCharacter>, Added<CharacterState>)>, With<CharacterState>, Allow<Disabled>);

/// Loads each save that the game or its networking library has put on a character.
pub(super) fn load_inserted(characters: Query<Inserted, HasNews>, mut commands: Commands) {
    for (character, saved, synced, is_networked) in &characters {
        if !is_networked || !synced.is_some_and(|synced| synced.has(saved)) {
            commands.entity(character).queue_silenced(load);
        }
    }
}

/// Loads at once, so that the commands after an insertion act on the loaded character. A networking library
/// may insert during a tick, so a networked character waits for the next.
pub(super) fn load_on_insert(
    insertion: On<Insert, SavedCharacter>,
    characters: Query<(), (With<CharacterState>, Without<Networked>, Allow<Disabled>)>,
    mut commands: Commands,
) {
    if characters.contains(insertion.entity) {
        commands.entity(insertion.entity).queue_silenced(load);
    }
}

fn load(mut character: EntityWorldMut) {
    let Some(saved) = character.get::<SavedCharacter>().cloned() else { return };
    if character.contains::<Networked>() {
        Correction::note_pose_before(&mut character);
        character.get_mut::<Synced>().into_iter().for_each(|mut synced| synced.saved = Some(saved.clone()));
    } else {
        character.remove::<SavedCharacter>();
    }
    if let Err(error) = saved.load(&mut character) {
        warn_of(error, "loaded", &mut character);
    }
}

/// A networked character would otherwise say so in each tick.
fn warn_of(error: SaveError, action: &str, character: &mut EntityWorldMut) {
    let synced = character.get_mut::<Synced>();
    if !synced.is_some_and(|mut synced| std::mem::replace(&mut synced.has_warned, true)) {
        error!("character {} cannot be {action}: {error}", character.id());
    }
}

type Kept<'a> = (&'a mut Synced, Option<&'a mut SavedCharacter>, Option<&'a mut ReplicatedView>);

/// Renews what each networked character shows to the network.
pub(super) fn save_networked(
    world: &mut World,
    characters: &mut QueryState<(Entity, &Position, &CharacterView), (With<Networked>, With<CharacterState>)>,
    kept: &mut QueryState<Kept>,
    mut taken: Local<Vec<(Entity, Result<SavedCharacter, SaveError>, ReplicatedView)>>,
) {
    taken.extend(characters.iter(world).map(|(character, position, view)| {
        (character, SavedCharacter::take(world, character), ReplicatedView::new(position.0, view))
    }));
    for (character, saved, view) in taken.drain(..) {
        let saved = match saved {
            Ok(saved) => saved,
            Err(SaveError::NotStarted) => continue,
            Err(error) => {
                warn_of(error, "saved", &mut world.entity_mut(character));
                continue;
            }
        };
        let Ok((mut synced, own, own_view)) = kept.get_mut(world, character) else { continue };
        // One that was put there during the tick stays, to be loaded before the next.
        let is_renewed = own.as_ref().is_none_or(|own| synced.has(own));
        if is_renewed {
            synced.saved = Some(saved.clone());
        }
        if let (Some(mut own), Some(mut own_view)) = (own, own_view) {
            if is_renewed {
                *own = saved;
            }
            own_view.set_if_neq(view);
        } else if is_renewed {
            world.entity_mut(character).insert((saved, view));
        } else {
            world.entity_mut(character).insert(view);
        }
    }
}

pub(super) fn ease_corrections(time: Res<Time>, mut characters: Query<(&Networked, &mut Correction)>) {
    for (settings, mut correction) in &mut characters {
        correction.fade(time.delta_secs(), settings.ease_time, settings.snap_distance);
    }
}
