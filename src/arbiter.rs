//! Needs, priorities, rules and verdicts: decides which modules run. It names no built-in module.

mod decide;
mod enforce;
mod erased;
mod modified;
mod needs;
mod plan;
mod rebound;
mod requests;
mod roster;
mod verdict;

pub(crate) use decide::Arbiter;
pub(crate) use erased::Tuned;
pub(crate) use needs::{always_outranked_by, unmet_needs};
pub(crate) use plan::Plan;
pub(crate) use roster::{Entry, Roster};
pub use verdict::{Ruling, Verdict, Verdicts};
