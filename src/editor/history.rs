//! Undo and redo.

use std::sync::atomic::{AtomicU64, Ordering};

use bevy_egui::egui::Id;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    Back,
    Forward,
}

/// The states before and after the present one. Steps are numbered across all histories, so that one Undo serves
/// the character and the level.
pub(super) struct History<T> {
    undo: Vec<(u64, T)>,
    redo: Vec<(u64, T)>,
    /// The widget whose edits are one step, until the user lets go of it.
    pub gesture: Option<Id>,
}

impl<T> Default for History<T> {
    fn default() -> Self {
        Self { undo: Vec::new(), redo: Vec::new(), gesture: None }
    }
}

impl<T> History<T> {
    /// Notes the state before an edit. Edits in a row with the same `gesture` are one step.
    pub fn note(&mut self, before: T, gesture: Option<Id>) {
        static STEPS: AtomicU64 = AtomicU64::new(0);
        if gesture.is_none() || gesture != self.gesture {
            self.undo.push((STEPS.fetch_add(1, Ordering::Relaxed), before));
        }
        self.redo.clear();
        self.gesture = gesture;
    }

    /// If there is a step that way, its rank. Of several histories, the one with the highest goes first.
    pub fn rank(&self, way: Way) -> Option<u64> {
        match way {
            Way::Back => self.undo.last().map(|(step, _)| *step),
            Way::Forward => self.redo.last().map(|(step, _)| u64::MAX - step),
        }
    }

    /// Returns the state to go to.
    pub fn travel(&mut self, way: Way, now: T) -> Option<T> {
        let (from, to) = if way == Way::Back {
            (&mut self.undo, &mut self.redo)
        } else {
            (&mut self.redo, &mut self.undo)
        };
        let (step, state) = from.pop()?;
        to.push((step, now));
        self.gesture = None;
        Some(state)
    }

    pub fn states_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.undo.iter_mut().chain(&mut self.redo).map(|(_, state)| state)
    }
}
