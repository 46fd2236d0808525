//! Everywhere that a character can stand in a level, found by playing.
//!
//! An archive keeps one state for each place and set of modifiers. Short runs of random play start from the
//! states that have been tried least. Runs are made in batches, and are entered in their order, so the threads
//! make no difference to the result.

mod archive;
mod explorer;
mod options;
mod report;
mod roaming;
mod route;
mod run;
mod site;
mod standable;
mod survey;
mod trail;
mod traps;

pub use {
    options::{Progress, ReachOptions},
    report::{GoalReport, Opened, Reach, Route},
};
#[cfg(feature = "cli")]
pub(crate) use {report::Finding, survey::Survey};
