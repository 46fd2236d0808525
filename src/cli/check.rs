//! `check`: validates files.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use super::output::{Failure, report, say};
use crate::{
    file::{self, Findings, Format, Problems, Severity, Value, find_spelling},
    level::Level,
    preset::{Preset, Resolved},
    scenario::Simulator,
};

pub(super) fn run(
    simulator: &Simulator,
    files: &[PathBuf],
    print: bool,
    out: &mut dyn Write,
) -> Result<(), Failure> {
    let mut outcome = Ok(());
    for path in files {
        match check(simulator, path) {
            Ok((preset, warnings)) => {
                report(&warnings);
                say(format_args!("{}: ok", path.display()));
                if let Some(preset) = preset.filter(|_| print) {
                    out.write_all(preset.to_value().to_text(Format::Json).as_bytes())?;
                }
            }
            Err(problems) => {
                report(&problems);
                outcome = Err(Failure::Reported);
            }
        }
    }
    outcome
}

enum Kind {
    Preset,
    Level,
    Scenario,
}

/// By its name, or else by its keys.
fn kind_of(path: &Path) -> Kind {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let mut endings = name.rsplit('.');
    match (endings.next(), endings.next()) {
        (Some("glb" | "gltf"), Some(_)) | (_, Some("level")) => return Kind::Level,
        (_, Some("scenario")) => return Kind::Scenario,
        (_, Some("preset")) => return Kind::Preset,
        _ if Level::is_built_in(&name) => return Kind::Level,
        _ => {}
    }
    let Ok(Value::Map(entries)) = file::read_value(path) else { return Kind::Preset };
    let has = |keys: &[&str]| entries.iter().any(|(key, _)| find_spelling(key, keys).is_some());
    if has(&["characters", "seconds", "level"]) {
        Kind::Scenario
    } else if has(&["pieces", "spawn"]) {
        Kind::Level
    } else {
        Kind::Preset
    }
}

fn check(simulator: &Simulator, path: &Path) -> Result<(Option<Preset>, Problems), Problems> {
    let findings = Findings::default();
    let read = match kind_of(path) {
        Kind::Scenario => return Ok((None, simulator.read_scenario(&file::read_value(path)?, path)?.1)),
        Kind::Level => Level::open(path, simulator.modules().markers(), &findings).map(|_| None),
        Kind::Preset => Resolved::open(path, simulator.modules(), &findings, &mut Vec::new())
            .map(|resolved| Some(resolved.preset)),
    };
    findings.conclude(read, Severity::Warning)
}
