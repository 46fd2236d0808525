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

/// Writes one line, which may hold a user's text. Unlike `eprintln!`, this does not panic when standard error is closed.
pub(super) fn say(line: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&line.to_string()));
}

pub(super) fn report(problems: &Problems) {
    for problem in problems.iter() {
        let kind = if problem.is_warning() { "warning" } else { "error" };
        say(format_args!("{kind}: {problem}"));
    }
}

/// A user's text on one line, with nothing that a terminal obeys or that XML cannot hold.
pub(super) fn printable(text: &str) -> String {
    let reorders = |it: char| matches!(it, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(|it: char| it.is_control() || reorders(it) || matches!(it, '\u{fffe}' | '\u{ffff}'), " ")
}

/// A user's text for a cell of a Markdown table, where it shows as it was typed.
pub(super) fn escape_markdown(text: &str) -> String {
    let text = Vec::from_iter(printable(text).chars());
    let is_letter = |index: usize| text.get(index).is_some_and(|it| it.is_alphanumeric());
    let escape = |(index, &it): (usize, &char)| match it {
        '<' => "&lt;".to_owned(),
        // Inside a word it means nothing, and file names are full of it.
        '_' if is_letter(index.wrapping_sub(1)) && is_letter(index + 1) => it.to_string(),
        '\\' | '|' | '`' | '*' | '_' | '~' | '[' | ']' | '&' | '$' => format!("\\{it}"),
        _ => it.to_string(),
    };
    text.iter().enumerate().map(escape).collect()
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
