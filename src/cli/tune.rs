//! `tune`: writes a preset that has some figures.

use std::{
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressFinish};

use super::{
    check::{Kind, kind_of},
    output::{Failure, report, require_folder},
};
use crate::{
    file::{Findings, Format, Problems, Severity, relative, write_atomically},
    preset::{Resolved, built_in},
    scenario::Simulator,
    search::Tuning,
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A built-in's name or a file
    preset: PathBuf,
    /// A figure by its key in `measure --json`, such as widest_gap=6
    #[arg(long, required = true, num_args = 1.., value_name = "FIGURE=VALUE", value_parser = figure_and_value)]
    want: Vec<(String, f32)>,
    /// A number that may change, or a module whose numbers all may. With none, those of any module may
    #[arg(long, num_args = 1.., value_name = "Module.field")]
    vary: Vec<String>,
    /// The preset to write, which extends the first
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

fn figure_and_value(written: &str) -> Result<(String, f32), String> {
    let (figure, value) = written.split_once('=').ok_or("write it as FIGURE=VALUE, such as widest_gap=6")?;
    let value = value.trim().parse().map_err(|_| format!("{value:?} is not a number such as 6 or 6.5"))?;
    Ok((figure.trim().to_owned(), value))
}

pub(super) fn run(
    simulator: &Simulator,
    Arguments { preset, want, vary, out: path }: &Arguments,
    out: &mut dyn Write,
) -> Result<(), Failure> {
    let (findings, mut files) = (Findings::default(), Vec::new());
    let resolved = Resolved::open(preset, simulator.modules(), &findings, &mut files);
    let (Resolved { preset: base, .. }, warnings) = findings.conclude(resolved, Severity::Warning)?;
    report(&warnings);
    let format = Format::of(path).map_err(Problems::from)?;
    require_folder(path)?;
    if !matches!(kind_of(path), Kind::Preset) {
        return Err(Failure::Other(format!(
            "{}: this is no preset, so --out must name another",
            path.display()
        )));
    }
    if files.iter().any(|file| file.canonicalize().is_ok_and(|file| Some(file) == path.canonicalize().ok())) {
        return Err(Failure::Other(format!(
            "{}: the new preset extends this file, so --out must name another",
            path.display()
        )));
    }
    let tuning = want.iter().fold(Tuning::default(), |tuning, (figure, value)| tuning.want(figure, *value));
    let spinner = ProgressBar::new_spinner().with_message("tuning").with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(100));
    let tuned = simulator.tune(&base, &vary.iter().fold(tuning, Tuning::vary));
    drop(spinner);
    let tuned = tuned.map_err(|cause| Failure::Other(cause.to_string()))?;

    let whole = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let extends = preset
        .to_str()
        .and_then(built_in::find)
        .map_or_else(|| relative(&whole(preset), &whole(path)), |it| it.name.to_owned());
    let text = tuned.preset.changes_from(&base, Some(&extends), simulator.modules()).to_text(format);
    write_atomically(path, &text).map_err(Problems::from)?;
    Ok(write!(out, "{tuned}")?)
}
