//! A module's state, whatever its type.

use std::any::{Any, TypeId};

use bevy::reflect::erased_serde;
use serde::{Serialize, de::DeserializeOwned};

pub(crate) trait AnyState: Any + Send + Sync {
    fn duplicate(&self) -> Box<dyn AnyState>;
}

impl<S: Clone + Send + Sync + 'static> AnyState for S {
    fn duplicate(&self) -> Box<dyn AnyState> {
        Box::new(self.clone())
    }
}

/// Writes and reads one type of state, in any of serde's formats.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StateCodec {
    pub type_id: TypeId,
    pub write: fn(&dyn Any) -> Option<&dyn erased_serde::Serialize>,
    pub read: fn(&mut dyn erased_serde::Deserializer) -> Result<Box<dyn AnyState>, erased_serde::Error>,
}

impl StateCodec {
    pub fn of<S: AnyState + Serialize + DeserializeOwned>() -> Self {
        Self {
            type_id: TypeId::of::<S>(),
            write: |state| Some(state.downcast_ref::<S>()?),
            read: |deserializer| Ok(Box::new(erased_serde::deserialize::<S>(deserializer)?)),
        }
    }
}
