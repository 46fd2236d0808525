//! Why each module ran or did not.

use std::fmt;

use bevy::prelude::*;
use heck::ToTitleCase;

use crate::module::{ModuleInfo, Reason};

/// What the arbiter made of one module in one tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It holds its slot, or is a passive module that runs.
    Running,
    /// It started and finished in this tick, as a jump does.
    Fired,
    /// It ran, and said that it has ended.
    Ended,
    /// It could start, but this module has a higher priority.
    Outranked(&'static str),
    /// It could start, but this committed module runs.
    Blocked(&'static str),
    /// No working module provides this.
    MissingNeed(&'static str),
    /// Its `enabled` is off.
    Disabled,
    /// It may not start, and says why.
    NotEligible(Reason),
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Running => f.write_str("running"),
            Self::Fired => f.write_str("fired"),
            Self::Ended => f.write_str("ended"),
            Self::Outranked(by) => write!(f, "outranked by {}", by.to_title_case()),
            Self::Blocked(by) => write!(f, "blocked by {}", by.to_title_case()),
            Self::MissingNeed(need) => write!(f, "needs {}", need.to_title_case()),
            Self::Disabled => f.write_str("disabled"),
            Self::NotEligible(reason) => f.write_str(reason),
        }
    }
}

/// One module with its verdict.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Ruling {
    /// The module.
    pub module: &'static ModuleInfo,
    /// Its priority on this character.
    pub priority: i32,
    /// What became of it.
    pub verdict: Verdict,
}

/// Put this on a character to have each module's verdict recorded every tick.
#[derive(Component, Clone, Debug, Default)]
pub struct Verdicts {
    pub(super) rulings: Vec<Ruling>,
    /// One for each ruling, if the character has rules. Most are empty.
    pub(super) details: Vec<String>,
}

impl Verdicts {
    /// Every module, by slot and then from the highest priority down.
    pub fn iter(&self) -> impl Iterator<Item = &Ruling> {
        self.rulings.iter()
    }

    /// The verdict on the module of this name.
    pub fn get(&self, module: &str) -> Option<Verdict> {
        self.iter().find(|ruling| ruling.module.name == module).map(|ruling| ruling.verdict)
    }

    /// Why a module's rule keeps it from running, if it does, with names and figures: "needs 40 stamina,
    /// has 12".
    pub fn detail(&self, module: &str) -> Option<&str> {
        let (_, detail) = self.iter().zip(&self.details).find(|(ruling, _)| ruling.module.name == module)?;
        Some(detail.as_str()).filter(|detail| !detail.is_empty())
    }
}
