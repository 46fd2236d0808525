//! Why each module ran or did not.

use std::fmt;

use bevy::prelude::*;
use heck::ToTitleCase;

use crate::module::{Miss, ModuleInfo, Reason};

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
    /// One for each ruling.
    pub(super) details: Vec<Detail>,
}

/// The names and figures of a verdict. Most have none.
#[derive(Clone, Debug, Default)]
pub(super) struct Detail {
    pub text: String,
    pub miss: Option<Miss>,
}

impl Detail {
    pub fn clear(&mut self) {
        self.text.clear();
        self.miss = None;
    }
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

    /// Why a module does not run, with names and figures, if there are any. It is from a rule, "needs 40 stamina,
    /// has 12", or from a [`Miss`], "high probe hits the wall: the top is 0.50 m too high".
    pub fn detail(&self, module: &str) -> Option<&str> {
        Some(self.detail_of(module)?.text.as_str()).filter(|text| !text.is_empty())
    }

    #[cfg(feature = "editor")]
    pub(crate) fn miss(&self, module: &str) -> Option<Miss> {
        self.detail_of(module)?.miss
    }

    fn detail_of(&self, module: &str) -> Option<&Detail> {
        self.details.get(self.iter().position(|ruling| ruling.module.name == module)?)
    }
}
