//! How a command reports, and writes files.

use std::io::{self, Write};

use crate::file::Problems;

/// Why a command did not finish.
#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error(transparent)]
    Input(#[from] Problems),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
    #[error("{0}")]
    Other(String),
    /// Its causes are on standard error already.
    #[error("")]
    Reported,
}

/// Unlike `eprintln!`, this does not panic when standard error is closed.
pub(super) fn say(line: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

pub(super) fn report(problems: &Problems) {
    for problem in problems.iter() {
        say(format_args!("{}: {problem}", if problem.is_warning() { "warning" } else { "error" }));
    }
}

pub(super) fn write_file(path: &std::path::Path, text: &str) -> Result<(), Failure> {
    std::fs::write(path, text)
        .map_err(|cause| Failure::Other(format!("{}: cannot be written: {cause}", path.display())))
}
