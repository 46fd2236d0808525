//! The values that were seen last, for the next character to share.

use std::{collections::VecDeque, sync::Arc};

pub(super) struct Recent<T>(VecDeque<Arc<T>>);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T> Recent<T> {
    const MOST: usize = 16;

    /// The one that `is_it`, or else a new one.
    pub fn share(&mut self, is_it: impl Fn(&T) -> bool, new: impl FnOnce() -> Arc<T>) -> Arc<T> {
        if let Some(known) = self.0.iter().find(|known| is_it(known)) {
            return known.clone();
        }
        self.0.truncate(Self::MOST - 1);
        self.0.push_front(new());
        self.0[0].clone()
    }
}
