//! `check`: validates files.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use super::output::{Failure, report, say};
use crate::{
    appearance::{Model, absolute},
    field::Setting,
    file::{
        self, Findings, Format, Problems, Severity, Value, find_spelling,
        gltf::{Gltf, is_gltf},
    },
    level::Level,
    preset::{Preset, Resolved},
    rig::{Content, Rig, content_of},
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
            Ok((Checked { preset, notes }, warnings)) => {
                report(&warnings);
                notes.iter().for_each(|note| say(format_args!("note: {note}")));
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

pub(super) enum Kind {
    Preset,
    Level,
    Scenario,
    Model,
}

#[derive(Default)]
struct Checked {
    preset: Option<Preset>,
    /// What was made of a model, or of a level's nodes.
    notes: Vec<String>,
}

/// By its name, or else by its keys.
pub(super) fn kind_of(path: &Path) -> Kind {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let mut endings = name.rsplit('.');
    match (endings.next(), endings.next()) {
        _ if is_gltf(path) && Gltf::read(path).is_ok_and(|gltf| content_of(&gltf) == Content::Character) => {
            return Kind::Model;
        }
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
    } else if has(&["pieces", "spawn", "goals"]) {
        Kind::Level
    } else {
        Kind::Preset
    }
}

fn check(simulator: &Simulator, path: &Path) -> Result<(Checked, Problems), Problems> {
    let (findings, registry) = (Findings::default(), simulator.modules());
    let of_level = |level: &Level| {
        level.goals.iter().for_each(|goal| _ = goal.needs(registry, &findings));
        let notes = level
            .imports()
            .flat_map(|(import, _)| import.notes.iter().map(|note| format!("{}: {note}", import.file)));
        Checked { preset: None, notes: notes.collect() }
    };
    let of_preset = |preset| with_findings(preset, path, simulator, &findings);
    let read = match kind_of(path) {
        Kind::Scenario => {
            let (scenario, warnings) = simulator.read_scenario(&file::read_value(path)?, path)?;
            return Ok((of_level(&scenario.level), warnings));
        }
        Kind::Level => Level::open(path, registry.markers(), &findings).as_ref().map(of_level),
        Kind::Preset => Resolved::open(path, registry, &findings, &mut Vec::new())
            .map(|resolved| of_preset(resolved.preset)),
        Kind::Model => Some(of_preset(Preset {
            model: Some(Model::new(path.to_string_lossy())),
            ..Preset::empty(registry)
        })),
    };
    findings.conclude(read, Severity::Warning)
}

/// Fills in what is found of its model. Files in the preset's folder are named from there.
fn with_findings(mut preset: Preset, path: &Path, simulator: &Simulator, findings: &Findings) -> Checked {
    let mut notes = Vec::new();
    if let Some((model, Setting::Number(height))) = preset.model.as_mut().zip(preset.motor.get("height"))
        && let Some(rig) = Rig::read(model, simulator.modules(), findings)
    {
        notes.extend(rig.notes().iter().map(|note| format!("{}: {note}", model.file)));
        *model = rig.filled(model, *height);
    }
    let folder = absolute(&path.with_file_name(".")) + "/";
    let preset = preset.with_paths(|file| {
        let whole = absolute(Path::new(file));
        whole.strip_prefix(&folder).unwrap_or(&whole).to_owned()
    });
    Checked { preset: Some(preset), notes }
}
