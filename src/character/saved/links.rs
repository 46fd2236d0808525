//! The entities that a saved character refers to. They are kept apart from its state, so that two apps
//! which number them differently still agree on that.
//!
//! [`Links`] is part of a stored format. A change to it needs a new version.

use std::num::NonZeroU16;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    module::{AnyState, StateCodec},
    scenery::Fingerprint,
};

/// An entity as a number that is small for a small index.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "u64", into = "u64")]
pub(crate) struct Id(pub Entity);

/// Bevy stores an index with its bits inverted.
const INDEX_BITS: u64 = u32::MAX as u64;

impl From<Id> for u64 {
    fn from(id: Id) -> Self {
        id.0.to_bits() ^ INDEX_BITS
    }
}

impl TryFrom<u64> for Id {
    type Error = &'static str;

    fn try_from(number: u64) -> Result<Self, Self::Error> {
        Entity::try_from_bits(number ^ INDEX_BITS).map(Self).ok_or("no entity has this id")
    }
}

/// A collider, by its entity and by what it looked like.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Link {
    pub id: Id,
    pub fingerprint: Fingerprint,
}

impl Default for Link {
    fn default() -> Self {
        Self { id: Id(Entity::PLACEHOLDER), fingerprint: default() }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Links {
    pub ground: Option<Link>,
    pub wall_hit: Option<Link>,
    pub blocked_by: Option<Link>,
    pub hold: Option<Link>,
    pub afloat_in: Option<Link>,
    pub embedded_in: Vec<Link>,
    /// Those that the last tick has claimed.
    pub pickups: Vec<Link>,
    /// Those in the modules' states, which hold their places in this list.
    pub of_modules: Vec<Id>,
    /// It comes from the character's own entity.
    pub mob_lot: Option<NonZeroU16>,
}

impl Links {
    pub(super) fn map(&mut self, mapper: &mut impl EntityMapper) {
        let Self { ground, wall_hit, blocked_by, hold, afloat_in, embedded_in, pickups, of_modules, .. } =
            self;
        let single = [ground, wall_hit, blocked_by, hold, afloat_in].into_iter().flatten();
        let ids = single.chain(embedded_in).chain(pickups).map(|link| &mut link.id).chain(of_modules);
        for Id(entity) in ids.filter(|id| id.0 != Entity::PLACEHOLDER) {
            *entity = mapper.get_mapped(*entity);
        }
    }
}

/// The state of a module that the character did not have when it was loaded. A preset may yet bring it.
pub(crate) struct WaitingState {
    pub module: &'static str,
    pub codec: &'static StateCodec,
    pub state: Box<dyn AnyState>,
}

impl Clone for WaitingState {
    fn clone(&self) -> Self {
        Self { state: AnyState::duplicate(&*self.state), ..*self }
    }
}

/// What a load leaves for the next step, which has the scenery and the modules.
#[derive(Clone)]
pub(crate) struct Resumption {
    pub(super) links: Links,
    pub(super) waiting: Vec<WaitingState>,
    /// Whether a module ran that the app no longer has.
    pub(super) has_lost_module: bool,
}
