//! The saved form, as a game holds it.

use std::{fmt, sync::Arc};

use bevy::{
    ecs::{entity::MapEntities, reflect::ReflectMapEntities},
    prelude::*,
};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::{error::SaveError, load::load, record::Record, take::take, wire::BytesVisitor};
use crate::file::hash_bytes;

/// All of a character's state between two ticks, in a form that can be stored and sent.
///
/// It holds no tunables: give the character its preset or its modules too. With the same values, level and
/// input, a loaded character goes on bit for bit, in any app.
///
/// ```
/// # use bevy::prelude::*;
/// use bevy_character_modules::{prelude::*, saving::SavedCharacter};
///
/// fn save(world: &World, player: Entity) -> Result<String> {
///     Ok(ron::to_string(&SavedCharacter::take(world, player)?)?)
/// }
///
/// fn resume(mut commands: Commands, assets: &AssetServer, file: &str) -> Result {
///     let saved: SavedCharacter = ron::from_str(file)?;
///     commands.spawn((CharacterPreset(assets.load(presets::MODERN_PLATFORMER)), saved));
///     Ok(())
/// }
/// ```
///
/// Inserted on a character, it is loaded at once and removed again, unless the character is
/// [`Networked`](crate::networking::Networked). Through serde it is legible in a format for people, such as
/// RON, and is [its bytes](Self::to_bytes) in any other.
///
/// Two are equal if all but their entities are. It is cheap to clone.
#[derive(Component, Reflect, Clone)]
#[component(map_entities)]
#[reflect(opaque, Component, MapEntities, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[type_path = "bevy_character_modules::saving"]
pub struct SavedCharacter(Arc<Record>);

impl SavedCharacter {
    /// Saves a character, with the commands and edits that wait for its next tick.
    pub fn take(world: &World, character: Entity) -> Result<Self, SaveError> {
        take(world, character).map(Self)
    }

    /// Puts a character in this state at once. On an error, it stays as it was.
    ///
    /// Its next tick finds its ground and its hold, and waits for a `CharacterPreset` that has yet to load. A
    /// module that it has gained starts fresh, and one that it has lost is left out.
    pub fn load(&self, character: &mut EntityWorldMut) -> Result<(), SaveError> {
        load(&self.0, character)
    }

    /// The binary form.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    /// Reads the binary form. Any bytes at all may be given to it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SaveError> {
        Record::from_bytes(bytes).map(Self)
    }

    /// A hash of all of it but the ids of its entities, for apps of one release to compare.
    pub fn checksum(&self) -> u64 {
        self.0.with_state_bytes(|bytes| hash_bytes(bytes.iter().copied()))
    }

    /// Where its feet are, so that a game can load that part of its level first.
    pub fn position(&self) -> Vec3 {
        self.0.position()
    }

    /// Leaves out a module, so that it starts fresh: for one whose state has changed its type since the save.
    pub fn remove_module(&mut self, name: &str) {
        Arc::make_mut(&mut self.0).remove_module(name);
    }

    /// Whether one is a clone of the other.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl PartialEq for SavedCharacter {
    fn eq(&self, other: &Self) -> bool {
        self.is(other) || self.0.with_state_bytes(|own| other.0.with_state_bytes(|others| own == others))
    }
}

impl Eq for SavedCharacter {}

impl fmt::Debug for SavedCharacter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl MapEntities for SavedCharacter {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        Arc::make_mut(&mut self.0).entities.map(mapper);
    }
}

impl Serialize for SavedCharacter {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => self.0.serialize(serializer),
            false => serializer.serialize_bytes(&self.to_bytes()),
        }
    }
}

impl<'de> Deserialize<'de> for SavedCharacter {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return deserializer.deserialize_bytes(BytesVisitor).map(Self);
        }
        let record = Record::deserialize(deserializer)?;
        record.validate().and_then(|()| record.check_size()).map_err(D::Error::custom)?;
        Ok(Self(record.into()))
    }
}
