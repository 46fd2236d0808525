//! How a command reports, and writes files.

use std::{
    io::{self, Write},
    path::Path,
};

use crate::{
    file::{Format, Problems},
    module::ModuleRegistry,
    scenario::Scenario,
};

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

pub(super) fn write_file(path: &Path, text: &str) -> Result<(), Failure> {
    std::fs::write(path, text)
        .map_err(|cause| Failure::Other(format!("{}: cannot be written: {cause}", path.display())))
}

/// Makes the folder if it is not there.
pub(super) fn write_proof(
    path: &Path,
    scenario: &Scenario,
    registry: &ModuleRegistry,
) -> Result<(), Failure> {
    let folder = path.with_file_name("");
    std::fs::create_dir_all(&folder)
        .map_err(|cause| Failure::Other(format!("{}: cannot be made: {cause}", folder.display())))?;
    write_file(path, &scenario.to_text(Format::Json, registry))
}

/// Says so before any work is done.
pub(super) fn require_svg(plot: Option<&Path>) -> Result<(), Failure> {
    let wrong =
        plot.filter(|plot| !plot.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")));
    wrong.map_or(Ok(()), |plot| {
        Err(Failure::Other(format!("{}: the name of a plot must end in .svg", plot.display())))
    })
}

/// Says so before any work is done.
pub(super) fn require_folder(file: &Path) -> Result<(), Failure> {
    match file.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        Some(_) => {
            Err(Failure::Other(format!("{}: cannot be written: its folder is not there", file.display())))
        }
        None => Ok(()),
    }
}
