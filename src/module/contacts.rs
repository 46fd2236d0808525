//! The message that tells a game when a character's ground or contacts change.

use bevy::prelude::*;

use super::CharacterView;

/// A character's ground, or what it touches, has changed. Read these with a `MessageReader`.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactMessage {
    /// Whose.
    pub character: Entity,
    /// How.
    pub change: ContactChange,
}

/// What a [`ContactMessage`] tells. Each entity is a collider, which may have been despawned since.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ContactChange {
    /// It stands on something else, or has left or found the ground.
    #[non_exhaustive]
    Ground {
        /// What it stood on.
        from: Option<Entity>,
        /// What it stands on.
        to: Option<Entity>,
    },
    /// It has begun to touch this: a floor, a wall, a hold, a sensor or another character.
    Began(Entity),
    /// It no longer touches this.
    Ended(Entity),
}

impl ContactChange {
    /// All that has changed from one tick to the next.
    pub(crate) fn between<'a>(
        before: &'a CharacterView,
        after: &'a CharacterView,
    ) -> impl Iterator<Item = Self> + 'a {
        let only_in = |one: &'a CharacterView, other: &'a CharacterView| {
            one.touching().iter().copied().filter(|collider| !other.touching().contains(collider))
        };
        let [from, to] = [before, after].map(|view| view.ground.map(|ground| ground.collider));
        let ground = (from != to).then_some(Self::Ground { from, to });
        only_in(before, after).map(Self::Ended).chain(only_in(after, before).map(Self::Began)).chain(ground)
    }
}
