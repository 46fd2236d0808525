//! A ledger to and from its saved form.

use bevy::prelude::*;

use super::{Ledger, Level};
use crate::rulebook::{
    saved::{SavedLedger, SavedMeter, SavedRule},
    switches::Switches,
};

impl Ledger {
    /// None if there is nothing to save.
    pub(crate) fn save(&self) -> Option<SavedLedger> {
        let meter = |level: &Level| {
            let Level { ref name, value, is_from_full, wait, is_spent, is_exhausted, has_emptied } = *level;
            SavedMeter {
                name: name.to_string(),
                value,
                wait,
                is_from_full,
                is_spent,
                is_exhausted,
                has_emptied,
            }
        };
        let used = self.book.rules.iter().zip(&self.usages).filter(|(_, it)| it.wait > 0.0 || it.was_used);
        let used = used.map(|(rule, it)| SavedRule {
            module: rule.module.to_owned(),
            wait: it.wait,
            was_used: it.was_used,
        });
        let saved = SavedLedger {
            meters: self.levels.iter().map(meter).collect(),
            rules: used.chain(self.loaded_rules.iter().cloned()).collect(),
            modifiers: self.switches.save(&self.book),
        };
        (saved.longest() > 0).then_some(saved)
    }

    /// It has no book yet.
    pub(crate) fn load(saved: &SavedLedger) -> Self {
        let level = |meter: &SavedMeter| {
            let SavedMeter { ref name, value, wait, is_from_full, is_spent, is_exhausted, has_emptied } =
                *meter;
            Level {
                name: name.as_str().into(),
                value,
                is_from_full,
                wait,
                is_spent,
                is_exhausted,
                has_emptied,
            }
        };
        Self {
            book: Self::blank().book.clone(),
            levels: saved.meters.iter().map(level).collect(),
            loaded_rules: saved.rules.clone(),
            switches: Switches::load(&saved.modifiers),
            ..default()
        }
    }
}
