//! A record as bytes: its version, its packed fields, and a CRC that tells whether they are whole.

use std::{fmt, sync::Arc};

use serde::de::{self, Deserialize, SeqAccess, Visitor};

use super::{
    error::SaveError,
    record::{Record, VERSION, Version},
};
use crate::file::{pack, unpack};

/// The most bytes of a record, packed or not.
const LARGEST: usize = 64 * 1024;

/// Room for the fields of most characters before they are packed.
const USUAL: usize = 1024;

/// Room for the version, the CRC, and what packing writes past its end.
const SLACK: usize = 32;

fn seal(bytes: &[u8]) -> [u8; 4] {
    crc32fast::hash(bytes).to_le_bytes()
}

/// Runs `read` on postcard's bytes for a part of a record.
fn with_bytes<T>(part: &impl serde::Serialize, read: impl FnOnce(&[u8]) -> T) -> T {
    match postcard::to_slice(part, &mut [0; USUAL]) {
        Ok(bytes) => read(bytes),
        // A record has nothing that postcard refuses, so it has only run out of room.
        Err(_) => read(&postcard::to_extend(part, Vec::new()).unwrap_or_default()),
    }
}

impl Record {
    pub fn to_bytes(&self) -> Vec<u8> {
        with_bytes(&(&self.state, &self.entities), |fields| {
            let mut bytes = Vec::with_capacity(fields.len() + SLACK);
            bytes.push(VERSION);
            pack(fields, &mut bytes);
            bytes.extend(seal(&bytes));
            bytes
        })
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Arc<Self>, SaveError> {
        if bytes.len() > LARGEST {
            return Err(SaveError::TooLarge);
        }
        let (sealed, crc) = bytes.split_last_chunk().ok_or(SaveError::Damaged)?;
        let (&version, packed) =
            sealed.split_first().filter(|_| seal(sealed) == *crc).ok_or(SaveError::Damaged)?;
        let version = Version::try_from(u32::from(version))?;
        let fields = unpack(packed).ok_or(SaveError::Damaged)?;
        if fields.len() > LARGEST {
            return Err(SaveError::TooLarge);
        }
        let mut fields = postcard::Deserializer::from_bytes(&fields);
        let record = Arc::new(Self {
            version,
            state: Deserialize::deserialize(&mut fields).map_err(|_| SaveError::Damaged)?,
            entities: Deserialize::deserialize(&mut fields).map_err(|_| SaveError::Damaged)?,
        });
        if !matches!(fields.finalize(), Ok([])) {
            return Err(SaveError::Damaged);
        }
        record.validate().map(|()| record)
    }

    /// Refuses one that [`Self::from_bytes`] would. Only those with much to their name can be so large.
    pub fn check_size(&self) -> Result<(), SaveError> {
        let state = &self.state;
        let states = state.modules.iter().map(|module| module.state.0.len()).sum::<usize>();
        let may_be_large = states > USUAL || state.ledger.is_some() || !state.commands.is_empty();
        // Packing adds a byte in fifteen at worst.
        let is_large = || with_bytes(&(state, &self.entities), <[u8]>::len) > LARGEST / 8 * 7;
        if may_be_large && is_large() { Err(SaveError::TooLarge) } else { Ok(()) }
    }

    /// Runs `read` on the bytes of all but the ids of its entities.
    pub fn with_state_bytes<T>(&self, read: impl FnOnce(&[u8]) -> T) -> T {
        let links = &self.entities;
        let counts = (links.afloat_in.is_some(), links.embedded_in.len(), links.pickups.len());
        with_bytes(&(&self.state, counts), read)
    }
}

/// Reads a record from a binary format of serde's.
pub(super) struct BytesVisitor;

impl<'de> Visitor<'de> for BytesVisitor {
    type Value = Arc<Record>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("the bytes of a saved character")
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Record::from_bytes(bytes).map_err(E::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Self::Value, A::Error> {
        let bytes = std::iter::from_fn(|| sequence.next_element().transpose()).take(LARGEST + 1);
        self.visit_bytes(&bytes.collect::<Result<Vec<u8>, _>>()?)
    }
}
