//! A character's roster, with each module's state and the account of its rules.

use std::{any::Any, sync::Arc};

use bevy::prelude::*;
use heck::ToTitleCase;

use super::{
    erased::State,
    modified::Modified,
    roster::{Entry, Roster},
};
use crate::{
    module::{AnyState, Board, Moment, Slot},
    motor::CharacterMotor,
    rulebook::{Book, Ledger},
};

#[derive(Clone, Default)]
pub(crate) struct Plan {
    /// What runs: with its modifiers, if it has any.
    pub roster: Arc<Roster>,
    pub(super) modified: Option<Box<Modified>>,
    pub states: Box<[State]>,
    /// The entry that runs in each slot.
    pub running: [Option<u16>; Slot::CONTESTED.len()],
    /// The entries have changed since order and needs were resolved.
    pub is_stale: bool,
}

impl Plan {
    /// Adds an entry, or replaces the one of its name. One that was removed starts fresh, unless it still runs.
    pub fn put(&mut self, entry: Entry, board: &Board) {
        self.unmodify();
        let known = self.roster.find(entry.info.name);
        if known.is_some_and(|index| self.roster.entries[index] == entry) {
            return;
        }
        self.is_stale = true;
        let entries = &mut Arc::make_mut(&mut self.roster).entries;
        let Some(index) = known else {
            let mut states = Vec::from(std::mem::take(&mut self.states));
            entries.push(Entry { state: states.len(), ..entry });
            states.push(default());
            return self.states = states.into();
        };
        let state = entries[index].state;
        if entries[index].removed && !board.runs(entry.info.name) && entry.has_state() {
            self.states[state] = State::default();
        }
        entries[index] = Entry { state, unmet_need: entries[index].unmet_need, ..entry };
    }

    /// The state of a module that is present.
    pub fn state(&self, name: &str) -> Option<&dyn Any> {
        let index = self.roster.find_present(name)?;
        let entry = &self.roster.entries[index];
        let stored = self.states[entry.state]
            .0
            .as_deref()
            .filter(|_| entry.has_state())
            .map(|state| state as &dyn Any);
        Some(stored.unwrap_or_else(|| entry.module.fresh_state()))
    }

    /// As [`Self::state`], to change it.
    pub fn state_mut<S: AnyState + Default>(&mut self, name: &str) -> Option<&mut S> {
        let index = self
            .roster
            .find_present(name)
            .filter(|&index| self.roster.entries[index].module.fresh_state().is::<S>())?;
        if size_of::<S>() == 0 {
            // A box of no size holds no memory.
            return Some(Box::leak(Box::default()));
        }
        self.states[self.roster.entries[index].state].get_mut()
    }

    /// Replaces the state of an entry.
    pub fn set_state(&mut self, index: usize, state: Box<dyn AnyState>) {
        let entry = &self.roster.entries[index];
        if entry.has_state() {
            self.states[entry.state].0 = Some(state);
        }
    }

    /// Takes the states of an earlier copy of itself, which went with `board`, and keeps its own tunables.
    pub fn restore(&mut self, earlier: &Self, board: &Board) {
        self.unmodify();
        self.modified.clone_from(&earlier.modified);
        if let Some(modified) = &mut self.modified {
            (modified.tuned, modified.motor) = (None, None);
        }
        if Arc::ptr_eq(&self.roster, earlier.tuned()) {
            self.states.clone_from(&earlier.states);
            (self.running, self.is_stale) = (earlier.running, earlier.is_stale);
            return;
        }
        // One that ran then and is gone now comes back for its exit.
        for ran in earlier.tuned().entries.iter().filter(|entry| board.runs(entry.info.name)) {
            if self.roster.find(ran.info.name).is_none() {
                self.put(Entry { removed: true, ..ran.clone() }, board);
            }
        }
        for entry in self.roster.entries.iter().filter(|entry| entry.has_state()) {
            let was = earlier.roster.find(entry.info.name).map(|index| earlier.roster.entries[index].state);
            self.states[entry.state] = was.map(|place| earlier.states[place].clone()).unwrap_or_default();
        }
        self.is_stale = true;
    }

    /// Resolves order and needs.
    pub fn resolve(&mut self, character: Entity, board: &Board) {
        self.unmodify();
        let roster = Arc::make_mut(&mut self.roster);
        roster.entries.retain(|entry| !entry.removed || board.runs(entry.info.name));
        roster.arrange(|entry, need| {
            warn!(
                "{} is switched off on character {character}: it needs {}",
                entry.info.title(),
                need.to_title_case()
            );
        });
        let mut states = Vec::new();
        for entry in &mut roster.entries {
            let state = entry.has_state().then(|| std::mem::take(&mut self.states[entry.state]));
            entry.state = state.as_ref().map_or(0, |_| states.len());
            states.extend(state);
        }
        states.resize_with(states.len().max(1), default);
        self.states = states.into();
        if let Some(book) =
            roster.book.clone().filter(|book| self.modified.is_some() || !book.source.is_empty())
        {
            self.ledger_mut().bind(&book);
        }
        self.find_running(board);
        self.is_stale = false;
    }

    fn find_running(&mut self, board: &Board) {
        self.running = board.running.map(|running| Some(self.roster.find(running?.info.name)? as u16));
    }
}

/// Saving and loading.
impl Plan {
    /// The state of an entry, if a save needs it.
    pub fn state_to_save(&self, entry: &Entry, board: &Board) -> Option<&dyn Any> {
        let state = &self.states[entry.state];
        let stored = state.0.as_deref()?;
        // A modifier may yet lengthen a wait that is over by the present values.
        let may_be_modified = || self.roster.book.as_ref().is_some_and(|book| book.modifies(entry.info.name));
        (entry.module.remembers(state, board.now) || board.runs(entry.info.name) || may_be_modified())
            .then_some(stored)
    }

    /// Whether a press or a wall hit at a moment is older than any timing window, so that a save can do without it.
    pub fn has_forgotten(&self, moment: Moment, now: Moment) -> bool {
        /// For the windows that are no tunables, in seconds.
        const LEAST_MEMORY: f32 = 2.0;
        // A modifier may set any window.
        let has_modifiers =
            || self.roster.book.as_ref().is_some_and(|book| !book.source.modifiers.is_empty());
        !moment.is_recent(LEAST_MEMORY, now)
            && !has_modifiers()
            && self.roster.entries.iter().all(|entry| !moment.is_recent(entry.module.longest_time(), now))
    }

    /// The factor that was last put on the body's size.
    pub fn size(&self) -> f32 {
        self.modified.as_ref().map_or(1.0, |modified| modified.size)
    }

    /// Makes every state fresh, and takes a ledger and the running modules from a save.
    pub fn load(&mut self, board: &Board, ledger: Option<Ledger>, size: f32, motor: &mut CharacterMotor) {
        self.unmodify_motor(motor);
        self.states.fill_with(default);
        self.is_stale |= self.roster.entries.last().is_some_and(|entry| entry.removed);
        self.find_running(board);
        if ledger.is_some() || self.modified.is_some() {
            let ledger = ledger.unwrap_or_default();
            self.modified = Some(Modified::with(ledger, size, &self.roster));
        }
    }
}

/// Meters, rules and modifiers.
impl Plan {
    /// The roster without modifiers.
    pub fn tuned(&self) -> &Arc<Roster> {
        self.modified.as_ref().and_then(|modified| modified.tuned.as_ref()).unwrap_or(&self.roster)
    }

    /// None if it has never met any.
    pub fn ledger(&self) -> Option<&Ledger> {
        self.modified.as_ref().map(|modified| &modified.ledger)
    }

    pub fn ledger_mut(&mut self) -> &mut Ledger {
        &mut self.modified.get_or_insert_with(|| Modified::with(default(), 1.0, &self.roster)).ledger
    }

    pub fn set_book(&mut self, book: Option<Arc<Book>>) {
        if self.roster.book.as_ref().map(Arc::as_ptr) != book.as_ref().map(Arc::as_ptr) {
            self.unmodify();
            Arc::make_mut(&mut self.roster).book = book;
            self.is_stale = true;
        }
    }

    /// Gives the motor back its own values, until the next step.
    pub fn unmodify_motor(&mut self, motor: &mut CharacterMotor) {
        self.unmodify();
        if let Some(own) = self.modified.as_mut().and_then(|modified| modified.motor.take()) {
            *motor = own;
        }
    }

    /// Goes back to the tuned roster, to change it. The next step puts the modifiers on again.
    fn unmodify(&mut self) {
        if let Some(tuned) = self.modified.as_mut().and_then(|modified| modified.tuned.take()) {
            self.roster = tuned;
        }
    }

    /// Brings the roster and the motor up to date with the modifiers. Returns the factor by which
    /// that changes the body's size.
    #[inline]
    pub fn follow_modifiers(&mut self, board: &Board, motor: &mut CharacterMotor) -> f32 {
        let is_stale = |modified: &mut Modified| modified.ledger.take_change() || modified.tuned.is_none();
        if self.modified.as_deref_mut().is_some_and(is_stale) { self.modify(board, motor) } else { 1.0 }
    }

    #[cold]
    fn modify(&mut self, board: &Board, motor: &mut CharacterMotor) -> f32 {
        self.unmodify_motor(motor);
        let Some(Modified { ledger, tuned, motor: own_motor, size }) = self.modified.as_deref_mut() else {
            return 1.0;
        };
        // A character that has had no module yet has no book either.
        let variant = self.roster.book.as_ref().map_or_else(
            || self.roster.clone(),
            |book| {
                ledger.bind(book);
                ledger.take_change();
                self.roster.variant(book, ledger.on())
            },
        );
        *own_motor = Some(motor.clone());
        variant.motor.iter().for_each(|change| change.apply(motor));
        *tuned = Some(std::mem::replace(&mut self.roster, variant));
        let before = std::mem::replace(size, ledger.book.size(ledger.on()));
        let growth = *size / before;
        self.find_running(board);
        growth
    }
}
