//! Needs, priorities and verdicts: decides which modules run. It names no built-in module.

mod decide;
mod erased;
mod needs;
mod plan;
mod requests;
mod verdict;

pub(crate) use decide::Arbiter;
pub(crate) use erased::Tuned;
pub(crate) use needs::{always_outranked_by, unmet_needs};
pub(crate) use plan::{Entry, Plan, Roster};
pub use verdict::{Ruling, Verdict, Verdicts};
