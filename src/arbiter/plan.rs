//! A character's modules in the order in which they are asked, each with its state.
//!
//! The plan holds a copy of each module's tunables, renewed when the component changes. That copy
//! is within its ranges, needs no lookup in a tick, and is still there to exit a removed module.
//! Characters with the same modules and values share it, so a crowd reads it from the cache.

use std::{cmp::Reverse, sync::Arc};

use bevy::prelude::*;
use heck::ToTitleCase;

use super::{
    rules::{Rules, State},
    unmet_needs,
};
use crate::module::{Board, ModuleInfo, Slot};

#[derive(Clone)]
pub(super) struct Entry {
    pub info: &'static ModuleInfo,
    pub rules: Arc<dyn Rules>,
    pub priority: i32,
    pub enabled: bool,
    /// Its component is gone. It is kept only to be exited.
    pub removed: bool,
    pub unmet_need: Option<&'static str>,
    /// Whether a value on its component is out of range.
    pub is_mended: bool,
}

impl Entry {
    pub fn works(&self) -> bool {
        self.enabled && !self.removed && self.unmet_need.is_none()
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.rules, &other.rules)
            && (self.removed, self.is_mended) == (other.removed, other.is_mended)
    }
}

/// The part of a plan that characters share.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Roster {
    /// By slot and priority, and then those that are removed.
    pub entries: Vec<Entry>,
    /// Where each slot starts among them, and where the last one ends.
    pub slots: [usize; Slot::ALL.len() + 1],
    pub is_restful: bool,
}

impl Roster {
    pub fn find(&self, name: &str) -> Option<usize> {
        self.entries.iter().position(|entry| entry.info.name == name)
    }

    /// The entries that are not removed.
    pub fn present(&self) -> &[Entry] {
        &self.entries[..self.slots[Slot::ALL.len()]]
    }
}

#[derive(Component, Clone, Default)]
pub(super) struct Plan {
    pub roster: Arc<Roster>,
    /// One for each entry.
    pub states: Vec<State>,
    /// The entry that runs in each slot.
    pub running: [Option<u16>; Slot::ALL.len()],
    /// The entries have changed since order and needs were resolved.
    pub is_stale: bool,
}

impl Plan {
    /// Adds an entry, or replaces the one of its name. One that was removed starts fresh, unless it still runs.
    pub fn put(&mut self, entry: Entry) {
        let known = self.roster.find(entry.info.name);
        if known.is_some_and(|index| self.roster.entries[index] == entry) {
            return;
        }
        self.is_stale = true;
        let entries = &mut Arc::make_mut(&mut self.roster).entries;
        let Some(index) = known else {
            entries.push(entry);
            return self.states.push(State::default());
        };
        if entries[index].removed && !self.running.contains(&Some(index as u16)) {
            self.states[index] = State::default();
        }
        entries[index] = Entry { unmet_need: entries[index].unmet_need, ..entry };
    }

    /// Takes the states of an earlier copy of itself, and keeps its own tunables.
    pub fn restore(&mut self, earlier: &Self) {
        if Arc::ptr_eq(&self.roster, &earlier.roster) {
            return self.clone_from(earlier);
        }
        // One that ran then and is gone now comes back for its exit.
        for index in earlier.running.into_iter().flatten() {
            let ran = &earlier.roster.entries[usize::from(index)];
            if self.roster.find(ran.info.name).is_none() {
                self.put(Entry { removed: true, ..ran.clone() });
            }
        }
        for (entry, state) in self.roster.entries.iter().zip(&mut self.states) {
            *state = earlier
                .roster
                .find(entry.info.name)
                .map(|index| earlier.states[index].clone())
                .unwrap_or_default();
        }
        self.is_stale = true;
    }

    /// Resolves order and needs. Ties go by name, never by the order of registration.
    pub fn resolve(&mut self, character: Entity, board: &Board) {
        let running = board.running.map(|running| running.map(|running| running.info.name));
        let roster = Arc::make_mut(&mut self.roster);
        let mut pairs: Vec<_> = roster.entries.drain(..).zip(self.states.drain(..)).collect();
        pairs.retain(|(entry, _)| !entry.removed || running.contains(&Some(entry.info.name)));
        pairs.sort_by_key(|(entry, _)| {
            (entry.removed, entry.info.slot, Reverse(entry.priority), entry.info.name)
        });
        (roster.entries, self.states) = pairs.into_iter().unzip();

        let modules: Vec<_> =
            roster.entries.iter().map(|entry| (entry.info, entry.enabled && !entry.removed)).collect();
        for (entry, need) in roster.entries.iter_mut().zip(unmet_needs(&modules)) {
            let need = need.filter(|_| entry.enabled && !entry.removed);
            if let Some(need) = need.filter(|_| entry.unmet_need.is_none()) {
                warn!(
                    "{} is switched off on character {character}: it needs {}",
                    entry.info.title(),
                    need.to_title_case()
                );
            }
            entry.unmet_need = need;
        }
        roster.slots = std::array::from_fn(|slot| {
            roster.entries.partition_point(|entry| !entry.removed && (entry.info.slot as usize) < slot)
        });
        roster.is_restful = roster.entries.iter().all(|entry| entry.info.is_restful || !entry.works());
        self.running = running.map(|name| Some(roster.find(name?)? as u16));
        self.is_stale = false;
    }
}
