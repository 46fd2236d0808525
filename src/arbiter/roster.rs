//! A character's modules in the order in which they are asked.
//!
//! It holds a copy of each module's tunables, renewed when the component changes. That copy is within
//! its ranges, needs no lookup in a tick, and is still there to exit a removed module. Characters with
//! the same modules and values share a roster, so a crowd reads it from the cache.

use std::{
    any::Any,
    cmp::Reverse,
    sync::{Arc, Mutex, PoisonError},
};

use smallvec::SmallVec;

use super::{erased::AnyModule, needs::unmet_needs, rebound::Rebound};
use crate::{
    field::{IntentButton, Setting},
    module::{ModuleInfo, Peers, Prompt, Slot, StateCodec},
    rulebook::{Book, BoundRule, Change, Condition, MOTOR},
};

/// The contested slots, and then the passive modules.
const SLOTS: usize = Slot::CONTESTED.len() + 1;

/// The most sets of modifiers whose rosters are kept.
const MOST_VARIANTS: usize = 64;

#[derive(Clone)]
pub(crate) struct Entry {
    pub info: &'static ModuleInfo,
    pub module: Arc<dyn AnyModule>,
    /// How its state is saved, if it can be.
    pub codec: Option<&'static StateCodec>,
    /// Its place among the states. Those that remember nothing need none of their own.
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
    /// One that has none never touches its place.
    pub fn has_state(&self) -> bool {
        size_of_val(self.module.fresh_state()) > 0
    }

    pub fn works(&self) -> bool {
        self.enabled && !self.removed && self.unmet_need.is_none()
    }

    fn modify(&mut self, changes: &[Change]) {
        let own = || changes.iter().filter(|change| change.owner == self.info.name);
        let common = |name: &str| match name {
            "priority" => Some(self.priority.into()),
            _ => None,
        };
        for changed in Vec::from_iter(own().filter_map(|change| change.of_value(common))) {
            match changed {
                ("priority", Setting::Whole(priority)) => self.priority = priority as i32,
                ("enabled", Setting::Flag(enabled)) => self.enabled = enabled,
                _ => {}
            }
        }
        if own().next().is_some() {
            self.module = self.module.modified(changes);
        }
    }

    /// Whether a rule is its own, or that of a module whose hold it shares, as a shimmy does a hang's.
    fn is_under(&self, rule: &BoundRule, entries: &[Self]) -> bool {
        let shares_hold = |other: &Self| {
            other.info.name == rule.module
                && other.info.is_holding
                && self.info.needs.iter().any(|need| other.info.meets(need))
        };
        rule.module == self.info.name || (self.info.is_holding && entries.iter().any(shares_hold))
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.module, &other.module)
            && (self.removed, self.is_clamped) == (other.removed, other.is_clamped)
    }
}

/// A cache of the rosters that sets of modifiers make of one.
#[derive(Default)]
struct Variants(Mutex<Vec<(Vec<usize>, Arc<Roster>)>>);

/// A copy is about to change, so it starts with none.
impl Clone for Variants {
    fn clone(&self) -> Self {
        Self::default()
    }
}

#[derive(Clone, Default)]
pub(crate) struct Roster {
    /// By slot and priority, and then those that are removed.
    pub entries: Vec<Entry>,
    /// Where each slot starts among them, and where the last one ends.
    slots: [usize; SLOTS + 1],
    pub(super) is_restful: bool,
    /// Whether any waits for a sensor to be near.
    pub(super) awaits_sensor: bool,
    /// The entries that work and observe.
    pub(super) observers: Vec<usize>,
    /// Those that work and keep the body in a plane.
    pub(super) locks: Vec<usize>,
    /// For each entry, the rules that it is under. Empty if there are none at all.
    pub(super) rules: Vec<SmallVec<[usize; 2]>>,
    /// The entries that their rules forbid, by the modifiers alone.
    barred: Vec<usize>,
    /// The buttons that modifiers hide.
    pub blocked: Vec<IntentButton>,
    /// What they do to the motor.
    pub(super) motor: Vec<Change>,
    pub book: Option<Arc<Book>>,
    variants: Variants,
}

impl PartialEq for Roster {
    fn eq(&self, other: &Self) -> bool {
        self.entries == other.entries
            && self.book.as_ref().map(Arc::as_ptr) == other.book.as_ref().map(Arc::as_ptr)
    }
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

    /// Resolves order and needs. Ties go by name, never by the order of registration. `stranded` is told
    /// of each entry that has just lost a need.
    pub(super) fn arrange(&mut self, mut stranded: impl FnMut(&Entry, &'static str)) {
        self.variants = Variants::default();
        let entries = &mut self.entries;
        entries
            .sort_by_key(|entry| (entry.removed, entry.info.slot, Reverse(entry.priority), entry.info.name));
        let modules =
            Vec::from_iter(entries.iter().map(|entry| (entry.info, entry.enabled && !entry.removed)));
        for (entry, need) in entries.iter_mut().zip(unmet_needs(&modules)) {
            let need = need.filter(|_| entry.enabled && !entry.removed);
            need.filter(|_| entry.unmet_need.is_none()).inspect(|need| stranded(entry, need));
            entry.unmet_need = need;
        }
        self.slots = std::array::from_fn(|slot| {
            entries.partition_point(|entry| !entry.removed && (entry.info.slot as usize) < slot)
        });
        let working = |test: fn(&dyn AnyModule) -> bool| {
            (0..entries.len())
                .filter(|&index| entries[index].works() && test(&*entries[index].module))
                .collect()
        };
        self.observers = working(|module| module.observes());
        self.locks = working(|module| module.plane_normal().is_some());
        self.awaits_sensor =
            entries.iter().filter_map(|entry| entry.info.prompts).any(|it| it.has(Prompt::Sensor));
        self.is_restful = entries.iter().all(|entry| entry.info.is_restful || !entry.works());
    }

    /// This roster under a book's rules, with some of its modifiers on.
    pub(super) fn variant(&self, book: &Book, on: impl Iterator<Item = usize> + Clone) -> Arc<Self> {
        let mut known = self.variants.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, variant)) = known.iter().find(|(key, _)| key.iter().copied().eq(on.clone())) {
            return variant.clone();
        }
        let on = Vec::from_iter(on);
        let variant = Arc::new(self.modified(book, &on));
        known.truncate(MOST_VARIANTS - 1);
        known.insert(0, (on, variant.clone()));
        variant
    }

    fn modified(&self, book: &Book, on: &[usize]) -> Self {
        let changes = book.changes(on.iter().copied());
        let mut roster = self.clone();
        for entry in &mut roster.entries {
            entry.modify(&changes);
            let rebinds = |rule: &BoundRule| rule.module == entry.info.name && !rule.buttons.is_empty();
            if let Some(rule) = book.rules.iter().position(rebinds) {
                entry.module = Arc::new(Rebound { module: entry.module.clone(), rule });
            }
        }
        roster.arrange(|_, _| {});

        let entries = &roster.entries;
        let rules_of = |entry: &Entry| {
            (0..book.rules.len()).filter(|&it| entry.is_under(&book.rules[it], entries)).collect()
        };
        roster.rules =
            if book.rules.is_empty() { Vec::new() } else { entries.iter().map(rules_of).collect() };
        let is_so = |condition: &Condition, is_on| matches!(condition, Condition::Modifier(it) if on.contains(it) == is_on);
        let forbids = |rule: &&BoundRule| {
            rule.when.iter().any(|it| is_so(it, false)) || rule.unless.iter().any(|it| is_so(it, true))
        };
        roster.barred =
            book.rules.iter().filter(forbids).filter_map(|rule| roster.find(rule.module)).collect();
        roster.blocked = book.blocked(on.iter().copied());
        roster.motor = changes.into_iter().filter(|change| change.owner == MOTOR).collect();
        roster
    }
}

impl Peers for Roster {
    fn tunables(&self, name: &str) -> Option<&dyn Any> {
        let entry = &self.entries[self.find(name)?];
        entry.works().then(|| entry.module.tunables())
    }

    fn lowest_height(&self) -> Option<f32> {
        let stances = self.in_slot(Slot::Stance).filter(|index| !self.barred.contains(index));
        let stances = stances.map(|index| &self.entries[index]).filter(|entry| entry.works());
        let heights = stances.filter_map(|entry| entry.module.stance_height());
        heights.filter(|height| *height >= 0.0).reduce(f32::min)
    }

    fn rebound(&self, rule: usize, button: IntentButton) -> IntentButton {
        self.book.as_ref().and_then(|book| book.rules[rule].buttons.get(&button)).copied().unwrap_or(button)
    }
}
