//! A character's modules in the order in which they are asked, each with its state.
//!
//! The plan holds a copy of each module's tunables, renewed when the component changes. That copy
//! is within its ranges, needs no lookup in a tick, and is still there to exit a removed module.
//! Characters with the same modules and values share it, so a crowd reads it from the cache.

use std::{any::Any, cmp::Reverse, sync::Arc};

use bevy::prelude::*;
use heck::ToTitleCase;

use super::{
    erased::{AnyModule, State},
    unmet_needs,
};
use crate::module::{AnyState, Board, ModuleInfo, Peers, Slot};

/// The contested slots, and then the passive modules.
const SLOTS: usize = Slot::CONTESTED.len() + 1;

#[derive(Clone)]
pub(crate) struct Entry {
    pub info: &'static ModuleInfo,
    pub module: Arc<dyn AnyModule>,
    /// Its place among the states. Those that remember nothing share the first, which stays empty.
    pub state: usize,
    pub priority: i32,
    pub enabled: bool,
    /// Its component is gone. It is kept only to be exited.
    pub removed: bool,
    pub unmet_need: Option<&'static str>,
    /// Whether a value on its component is out of range.
    pub is_clamped: bool,
}

impl Entry {
    pub fn works(&self) -> bool {
        self.enabled && !self.removed && self.unmet_need.is_none()
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.module, &other.module)
            && (self.removed, self.is_clamped) == (other.removed, other.is_clamped)
    }
}

/// The part of a plan that characters share.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Roster {
    /// By slot and priority, and then those that are removed.
    pub entries: Vec<Entry>,
    /// Where each slot starts among them, and where the last one ends.
    pub slots: [usize; SLOTS + 1],
    pub is_restful: bool,
    /// The entries that work and observe.
    pub observers: Vec<usize>,
}

impl Roster {
    pub fn find(&self, name: &str) -> Option<usize> {
        self.entries.iter().position(|entry| entry.info.name == name)
    }

    /// The index of a module that is present and has this name.
    pub fn find_present(&self, name: &str) -> Option<usize> {
        self.find(name).filter(|&index| !self.entries[index].removed)
    }

    /// The indices of one slot's entries that are not removed.
    pub fn in_slot(&self, slot: Slot) -> std::ops::Range<usize> {
        self.slots[slot as usize]..self.slots[slot as usize + 1]
    }

    /// The entries that are not removed.
    pub fn present(&self) -> &[Entry] {
        &self.entries[..self.slots[SLOTS]]
    }
}

impl Peers for Roster {
    fn tunables(&self, name: &str) -> Option<&dyn Any> {
        let entry = &self.entries[self.find(name)?];
        entry.works().then(|| entry.module.tunables())
    }

    fn lowest_height(&self) -> Option<f32> {
        let stances = self.entries[self.in_slot(Slot::Stance)].iter().filter(|entry| entry.works());
        let heights = stances.filter_map(|entry| entry.module.stance_height());
        heights.filter(|height| *height >= 0.0).reduce(f32::min)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Plan {
    pub roster: Arc<Roster>,
    pub states: Vec<State>,
    /// The entry that runs in each slot.
    pub running: [Option<u16>; Slot::CONTESTED.len()],
    /// The entries have changed since order and needs were resolved.
    pub is_stale: bool,
}

impl Plan {
    /// Adds an entry, or replaces the one of its name. One that was removed starts fresh, unless it still runs.
    pub fn put(&mut self, entry: Entry, board: &Board) {
        let known = self.roster.find(entry.info.name);
        if known.is_some_and(|index| self.roster.entries[index] == entry) {
            return;
        }
        self.is_stale = true;
        let entries = &mut Arc::make_mut(&mut self.roster).entries;
        let Some(index) = known else {
            return entries.push(Entry { state: add_state(&mut self.states, &entry, default()), ..entry });
        };
        let state = entries[index].state;
        if entries[index].removed && !board.runs(entry.info.name) {
            self.states[state] = State::default();
        }
        entries[index] = Entry { state, unmet_need: entries[index].unmet_need, ..entry };
    }

    /// The state of a module that is present.
    pub fn state(&self, name: &str) -> Option<&dyn Any> {
        let index = self.roster.find_present(name)?;
        let entry = &self.roster.entries[index];
        let stored = self.states[entry.state].0.as_deref().map(|state| state as &dyn Any);
        Some(stored.unwrap_or_else(|| entry.module.fresh_state()))
    }

    /// As [`Self::state`], to change it.
    pub fn state_mut<S: AnyState + Default>(&mut self, name: &str) -> Option<&mut S> {
        let index = self
            .roster
            .find_present(name)
            .filter(|&index| self.roster.entries[index].module.fresh_state().is::<S>())?;
        let place = self.roster.entries[index].state;
        if place == 0 {
            // A box of no size holds no memory.
            return Some(Box::leak(Box::default()));
        }
        self.states[place].get_mut()
    }

    /// Replaces the state of an entry.
    pub fn set_state(&mut self, index: usize, state: Box<dyn AnyState>) {
        let place = self.roster.entries[index].state;
        self.states[place].0 = (place > 0).then_some(state);
    }

    /// Takes the states of an earlier copy of itself, which went with `board`, and keeps its own tunables.
    pub fn restore(&mut self, earlier: &Self, board: &Board) {
        if Arc::ptr_eq(&self.roster, &earlier.roster) {
            return self.clone_from(earlier);
        }
        // One that ran then and is gone now comes back for its exit.
        for ran in earlier.roster.entries.iter().filter(|entry| board.runs(entry.info.name)) {
            if self.roster.find(ran.info.name).is_none() {
                self.put(Entry { removed: true, ..ran.clone() }, board);
            }
        }
        for entry in &self.roster.entries {
            let was = earlier.roster.find(entry.info.name).map(|index| earlier.roster.entries[index].state);
            self.states[entry.state] = was.map(|place| earlier.states[place].clone()).unwrap_or_default();
        }
        self.is_stale = true;
    }

    /// Resolves order and needs. Ties go by name, never by the order of registration.
    pub fn resolve(&mut self, character: Entity, board: &Board) {
        let roster = Arc::make_mut(&mut self.roster);
        roster.entries.retain(|entry| !entry.removed || board.runs(entry.info.name));
        roster
            .entries
            .sort_by_key(|entry| (entry.removed, entry.info.slot, Reverse(entry.priority), entry.info.name));
        let mut unsorted = std::mem::take(&mut self.states);
        for entry in &mut roster.entries {
            entry.state = add_state(&mut self.states, entry, std::mem::take(&mut unsorted[entry.state]));
        }
        self.states.shrink_to_fit();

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
        let observes =
            |index: &usize| roster.entries[*index].works() && roster.entries[*index].module.observes();
        roster.observers = (0..roster.entries.len()).filter(observes).collect();
        roster.is_restful = roster.entries.iter().all(|entry| entry.info.is_restful || !entry.works());
        self.running = board.running.map(|running| Some(roster.find(running?.info.name)? as u16));
        self.is_stale = false;
    }
}

/// Gives an entry's state a place, and returns that.
fn add_state(states: &mut Vec<State>, entry: &Entry, state: State) -> usize {
    if states.is_empty() {
        states.push(State::default());
    }
    if size_of_val(entry.module.fresh_state()) == 0 {
        return 0;
    }
    states.push(state);
    states.len() - 1
}
