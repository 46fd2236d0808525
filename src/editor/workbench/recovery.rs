//! Keeping unsaved work on disk, and offering it back after a crash.
//!
//! Each running editor locks a file. Work whose lock is free has been left behind.

use std::{
    fs::File,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use bevy::{prelude::*, time::common_conditions::on_real_timer};
use serde::{Deserialize, Serialize};

use super::{stage::Stage, staging};
use crate::{
    editor::{
        dialog,
        disk::file_name,
        document::{Edited, Revision},
        level_document::LevelDocument,
        source::Source,
    },
    file::{Findings, Node, Problem, Problems, Severity, Value, write_atomically},
    level::{Level, draft::Draft},
    module::ModuleRegistry,
    preset::{Preset, Resolved},
};

#[derive(Resource)]
struct Recovery {
    path: PathBuf,
    _lock: File,
    written: Option<String>,
    /// The level that was last written or found to be saved, and which.
    level: Option<(Arc<Level>, bool)>,
}

/// Beside the presets' file, which has the released form.
const LEVEL: &str = "level.json";

#[derive(Serialize, Deserialize)]
struct UnsavedLevel {
    opened_from: Option<PathBuf>,
    level: Value,
    /// As it was on disk.
    #[serde(default)]
    saved: Option<Value>,
}

#[derive(Serialize, Deserialize)]
struct Unsaved {
    opened_from: Option<PathBuf>,
    /// Whole, so that it needs no file.
    preset: Value,
    /// As it was on disk. The file may change before the work is recovered.
    #[serde(default)]
    saved: Option<Value>,
}

pub(super) fn start(app: &mut App, folder: Option<PathBuf>) {
    let Some(folder) = folder.map(|folder| folder.join("recovery")) else { return };
    let claim = || -> std::io::Result<_> {
        std::fs::create_dir_all(&folder)?;
        let (lock, path) =
            tempfile::Builder::new().prefix("").suffix(".lock").tempfile_in(&folder)?.keep()?;
        lock.lock()?;
        Ok(Recovery { path: path.with_extension("json"), _lock: lock, written: None, level: None })
    };
    match claim() {
        Ok(recovery) => {
            let on_exit = |recovery: Res<Recovery>| forget(&recovery.path);
            app.insert_resource(recovery).add_systems(
                Last,
                (keep.run_if(on_real_timer(Duration::from_secs(1))), on_exit.run_if(on_message::<AppExit>))
                    .chain(),
            );
        }
        Err(cause) => warn!("unsaved work will not survive a crash: {}: {cause}", folder.display()),
    }
}

fn forget(path: &Path) {
    for extension in ["json", LEVEL, "lock"] {
        let _ = std::fs::remove_file(path.with_extension(extension));
    }
}

/// With no text, the file is removed.
fn write(path: &Path, text: Option<&str>) {
    match text {
        Some(text) => write_atomically(path, text).unwrap_or_else(|problem| warn_once!("{problem}")),
        None => drop(std::fs::remove_file(path)),
    }
}

fn keep(world: &mut World) {
    let (characters, registry) =
        (world.resource::<Stage>().characters.clone(), world.resource::<ModuleRegistry>().clone());
    let revisions = characters
        .into_iter()
        .filter_map(|character| Some(Edited::of(world, character)?.unsaved()))
        .flatten();
    let as_value = |preset: &Preset| preset.changes_from(&Preset::empty(&registry), None, &registry);
    let whole = |Revision { source, preset }| Unsaved {
        opened_from: source.name.clone(),
        preset: as_value(&preset),
        saved: source.file.as_ref().map(|_| as_value(&source.saved)),
    };
    let unsaved = Vec::from_iter(revisions.map(whole));
    let text = serde_json::to_string(&unsaved).ok().filter(|_| !unsaved.is_empty());
    world.resource_scope(|world, mut recovery: Mut<Recovery>| {
        if text != recovery.written {
            write(&recovery.path, text.as_deref());
            recovery.written = text;
        }
        let document = world.resource::<LevelDocument>();
        let (level, is_unsaved) = (document.level(), document.is_unsaved());
        let before = recovery.level.replace((level.clone(), is_unsaved));
        if before.is_none_or(|(known, was_unsaved)| !Arc::ptr_eq(&known, level) || was_unsaved != is_unsaved)
        {
            let whole = || UnsavedLevel {
                opened_from: document.name.clone(),
                level: document.draft().to_value(str::to_owned),
                saved: document.file.as_ref().map(|_| document.saved().to_value(str::to_owned)),
            };
            let text = is_unsaved.then(|| serde_json::to_string(&whole()).ok()).flatten();
            write(&recovery.path.with_extension(LEVEL), text.as_deref());
        }
    });
}

fn read<T: serde::de::DeserializeOwned>(path: &Path) -> Result<Option<T>, Problem> {
    let parse = |bytes: Vec<u8>| {
        serde_json::from_slice(&bytes).map_err(|cause| Problem::error(path.display(), cause))
    };
    path.exists().then(|| crate::file::read_bytes(path).and_then(parse)).transpose()
}

/// What was left, and when.
fn describe(path: &Path) -> String {
    let (presets, level) = (read::<Vec<Unsaved>>(path), read::<UnsavedLevel>(&path.with_extension(LEVEL)));
    let presets = presets.ok().flatten().into_iter().flatten().map(|it| (it.opened_from, "a new character"));
    let names = presets.chain(level.ok().flatten().map(|it| (it.opened_from, "a new level")));
    let names = Vec::from_iter(
        names.map(|(name, new)| name.map_or(new.to_owned(), |name| crate::editor::catalogue::label(&name))),
    );
    let times = [path.to_owned(), path.with_extension(LEVEL)]
        .map(|path| path.metadata().and_then(|it| it.modified()).ok());
    let minutes =
        times.into_iter().flatten().max().and_then(|time| time.elapsed().ok()).unwrap_or_default().as_secs()
            / 60;
    let age = match minutes {
        ..2 => "a minute".to_owned(),
        2..120 => format!("{minutes} minutes"),
        120..2880 => format!("{} hours", minutes / 60),
        _ => format!("{} days", minutes / 1440),
    };
    format!("{}, last changed {age} ago", if names.is_empty() { file_name(path) } else { names.join(", ") })
}

pub(super) fn offer(world: &mut World) {
    let Some(files) =
        world.get_resource::<Recovery>().and_then(|own| std::fs::read_dir(own.path.parent()?).ok())
    else {
        return;
    };
    let is_left = |path: &PathBuf| {
        path.extension().is_some_and(|extension| extension == "lock")
            && File::open(path).is_ok_and(|lock| lock.try_lock().is_ok())
    };
    let left =
        files.flatten().map(|file| file.path()).filter(is_left).map(|lock| lock.with_extension("json"));
    let (work, empty): (Vec<_>, Vec<_>) =
        left.partition(|path| path.exists() || path.with_extension(LEVEL).exists());
    empty.iter().for_each(|path| forget(path));
    if !work.is_empty() {
        let (to_discard, list) =
            (work.clone(), Vec::from_iter(work.iter().map(|path| describe(path))).join("\n"));
        let restore_all = move |world: &mut World| {
            let result = work.iter().try_for_each(|path| restore(world, path));
            dialog::report(world, result);
        };
        let answers = vec![
            dialog::answer("Recover", restore_all),
            dialog::answer("Discard", move |_| to_discard.iter().for_each(|path| forget(path))),
        ];
        dialog::ask(
            world,
            format!("The editor did not close properly, and left unsaved work:\n{list}"),
            answers,
        );
    }
}

fn restore(world: &mut World, path: &Path) -> Result<(), Problems> {
    let registry = world.resource::<ModuleRegistry>().clone();
    if let Some(UnsavedLevel { opened_from, level, saved }) = read(&path.with_extension(LEVEL))? {
        if world.resource::<LevelDocument>().is_unsaved() {
            let cause = "holds another unsaved level. It is offered again when the editor next starts";
            return Err(Problem::error(path.with_extension(LEVEL).display(), cause).into());
        }
        let draft = Draft::read(&level.of_json(), path, registry.markers())?;
        let opened = opened_from.and_then(|name| LevelDocument::open(&name, registry.markers()).ok());
        let mut document = opened.map_or_else(|| LevelDocument::empty(registry.markers()), Ok)?;
        let as_text = |value: &Value| serde_json::to_string(value).ok();
        let on_disk = document.file.as_ref().and_then(|_| as_text(&document.saved().to_value(str::to_owned)));
        let before = match saved.filter(|saved| on_disk.is_some() && as_text(saved) != on_disk) {
            Some(saved) => {
                Draft::read(&saved.of_json(), path, registry.markers())?.identified_with(document.saved())
            }
            None => document.saved().clone(),
        };
        document.carry_over(&before, &draft.identified_with(&before), registry.markers());
        staging::change_level(world, document);
    }
    let resolve = |value: Value| {
        let (findings, name) = (Findings::default(), path.display().to_string());
        let resolved =
            Resolved::read(&Node::root(&value.of_json(), &name, &findings), Path::new(""), &registry);
        findings.conclude(resolved, Severity::UnknownModule).map(|(resolved, _)| resolved.preset)
    };
    for Unsaved { opened_from, preset, saved } in read::<Vec<_>>(path)?.into_iter().flatten() {
        let (preset, before) = (resolve(preset)?, saved.map(resolve).transpose()?);
        let opened = opened_from.and_then(|name| Source::open(&name, &registry, &mut Vec::new()).ok());
        let source = opened.unwrap_or_else(|| Source::empty(&registry));
        // Two characters may have had edits of one preset.
        if Edited::selected(world).is_some_and(|edited| edited.unsaved_one(|it| it.is(&source)).is_some()) {
            staging::add_character(world, source.clone());
        }
        let Some(mut edited) = Edited::selected(world) else { continue };
        let source = Arc::new(source);
        edited.switch_to(Revision { source: source.clone(), preset: preset.clone() });
        if let Some(before) = before.filter(|before| source.file.is_some() && *before != source.saved) {
            let merged = edited.merge(&source, &before, &preset);
            edited.edit(merged, None);
        }
    }
    keep(world);
    forget(path);
    Ok(())
}
