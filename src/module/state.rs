//! A module's state, whatever its type, and how it is written.

use std::any::{Any, TypeId};

use bevy::{ecs::entity::MapEntities, prelude::*, reflect::erased_serde};
use serde::{Serialize, de::DeserializeOwned};
use smallvec::SmallVec;

pub(crate) trait AnyState: Any + Send + Sync {
    fn duplicate(&self) -> Box<dyn AnyState>;
}

impl<S: Clone + Send + Sync + 'static> AnyState for S {
    fn duplicate(&self) -> Box<dyn AnyState> {
        Box::new(self.clone())
    }
}

/// A state or a message, as postcard writes it.
pub(crate) type StateBytes = SmallVec<[u8; 24]>;

/// How many zeros stand in for the fields that a state has gained since it was saved.
const GAINED_BYTES: usize = 256;

/// Writes and reads one type of state or message: in any of serde's formats, and as a save holds it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StateCodec {
    pub type_id: TypeId,
    pub write: fn(&dyn Any) -> Option<&dyn erased_serde::Serialize>,
    pub read: fn(&mut dyn erased_serde::Deserializer) -> Result<Box<dyn AnyState>, erased_serde::Error>,
    /// Adds the value's entities to a list, and writes their places there.
    pub encode: fn(&dyn Any, &mut Vec<Entity>) -> postcard::Result<StateBytes>,
    pub decode: fn(&[u8], &[Entity]) -> postcard::Result<Box<dyn AnyState>>,
}

impl StateCodec {
    pub const fn of<S: AnyState + Serialize + DeserializeOwned>() -> Self {
        Self {
            type_id: TypeId::of::<S>(),
            write: |state| Some(state.downcast_ref::<S>()?),
            read: |deserializer| Ok(Box::new(erased_serde::deserialize::<S>(deserializer)?)),
            encode: |state, _| encode::<S>(state.downcast_ref().ok_or(postcard::Error::SerdeSerCustom)?),
            decode: |bytes, _| Ok(Box::new(decode::<S>(bytes)?)),
        }
    }

    pub const fn mapped<S: AnyState + Clone + Serialize + DeserializeOwned + MapEntities>() -> Self {
        Self {
            encode: |state, entities| {
                let mut state = state.downcast_ref::<S>().ok_or(postcard::Error::SerdeSerCustom)?.clone();
                state.map_entities(&mut Mapper(|entity| {
                    entities.push(entity);
                    Entity::from_raw_u32(entities.len() as u32 - 1).unwrap_or(Entity::PLACEHOLDER)
                }));
                encode(&state)
            },
            decode: |bytes, entities| {
                let mut state = decode::<S>(bytes)?;
                state.map_entities(&mut Mapper(|place: Entity| {
                    entities.get(place.index_u32() as usize).copied().unwrap_or(Entity::PLACEHOLDER)
                }));
                Ok(Box::new(state))
            },
            ..Self::of::<S>()
        }
    }
}

/// It reads the bytes back, since some of serde's attributes need a format with names: a save that
/// cannot be loaded must fail while the game still has the state.
fn encode<S: Serialize + DeserializeOwned>(state: &S) -> postcard::Result<StateBytes> {
    let bytes = postcard::to_extend(state, StateBytes::new())?;
    read_whole::<S>(&bytes)?;
    Ok(bytes)
}

fn decode<S: DeserializeOwned>(bytes: &[u8]) -> postcard::Result<S> {
    match read_whole(bytes) {
        Err(postcard::Error::DeserializeUnexpectedEnd) => {
            postcard::from_bytes(&[bytes, &[0; GAINED_BYTES]].concat())
        }
        read => read,
    }
}

fn read_whole<S: DeserializeOwned>(bytes: &[u8]) -> postcard::Result<S> {
    let (state, rest) = postcard::take_from_bytes(bytes)?;
    rest.is_empty().then_some(state).ok_or(postcard::Error::DeserializeBadEncoding)
}

struct Mapper<F>(F);

impl<F: FnMut(Entity) -> Entity> EntityMapper for Mapper<F> {
    fn get_mapped(&mut self, source: Entity) -> Entity {
        self.0(source)
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}
