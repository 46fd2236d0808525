//! A ledger as a save holds it: by name, so that it fits whatever rulebook it is loaded into.
//!
//! This is part of a stored format. A change to it needs a new version.

use serde::{Deserialize, Serialize};

/// No meter or wait is ever this large, so sums of them stay finite.
const LARGEST: f64 = 1e30;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedLedger {
    pub(super) meters: Vec<SavedMeter>,
    pub(super) rules: Vec<SavedRule>,
    pub(super) modifiers: Vec<SavedModifier>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedMeter {
    pub name: String,
    pub value: f64,
    pub wait: f64,
    pub is_from_full: bool,
    pub is_spent: bool,
    pub is_exhausted: bool,
    pub has_emptied: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedRule {
    pub module: String,
    pub wait: f64,
    pub was_used: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedModifier {
    pub name: String,
    pub age: Option<f64>,
    pub was_touched: bool,
    pub is_told: bool,
}

impl SavedLedger {
    /// The length of its longest list.
    pub fn longest(&self) -> usize {
        self.meters.len().max(self.rules.len()).max(self.modifiers.len())
    }

    pub fn is_valid(&self) -> bool {
        let waits = self.meters.iter().map(|meter| meter.wait).chain(self.rules.iter().map(|rule| rule.wait));
        let mut times = waits.chain(self.modifiers.iter().filter_map(|modifier| modifier.age));
        times.all(|time| (0.0..LARGEST).contains(&time))
            && self.meters.iter().all(|meter| meter.value.is_finite())
    }
}
