//! Keeping unsaved work on disk, and offering it back after a crash.
//!
//! Each running editor locks a file. Work whose lock is free has been left behind.

use std::{
    fs::File,
    path::{Path, PathBuf},
    time::Duration,
};

use bevy::{prelude::*, time::common_conditions::on_real_timer};
use serde::{Deserialize, Serialize};

use super::{stage::Stage, staging};
use crate::{
    editor::{
        dialog,
        document::{Edited, Source},
        files::write_atomically,
    },
    file::{Findings, Node, Problem, Problems, Severity, Value},
    module::ModuleRegistry,
    preset::{Preset, Resolved},
};

#[derive(Resource)]
struct Recovery {
    path: PathBuf,
    _lock: File,
    written: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Unsaved {
    opened_from: Option<PathBuf>,
    /// Whole, so that it needs no file.
    preset: Value,
}

pub(super) fn start(app: &mut App, folder: Option<PathBuf>) {
    let Some(folder) = folder.map(|folder| folder.join("recovery")) else { return };
    let claim = || -> std::io::Result<_> {
        std::fs::create_dir_all(&folder)?;
        let (lock, path) =
            tempfile::Builder::new().prefix("").suffix(".lock").tempfile_in(&folder)?.keep()?;
        lock.lock()?;
        Ok(Recovery { path: path.with_extension("json"), _lock: lock, written: None })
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
    for extension in ["json", "lock"] {
        let _ = std::fs::remove_file(path.with_extension(extension));
    }
}

fn keep(world: &mut World) {
    let characters = world.resource::<Stage>().characters.clone();
    let unsaved = |character| {
        let edited = Edited::of(world, character).filter(Edited::is_unsaved)?;
        let preset =
            edited.preset().changes_from(&Preset::empty(&edited.registry()), None, &edited.registry());
        Some(Unsaved { opened_from: edited.document().source.name.clone(), preset })
    };
    let unsaved: Vec<_> = characters.into_iter().filter_map(unsaved).collect();
    let text = serde_json::to_string(&unsaved).ok().filter(|_| !unsaved.is_empty());
    let mut recovery = world.resource_mut::<Recovery>();
    if text != recovery.written {
        match &text {
            Some(text) => {
                write_atomically(&recovery.path, text).unwrap_or_else(|problem| warn_once!("{problem}"))
            }
            None => drop(std::fs::remove_file(&recovery.path)),
        }
        recovery.written = text;
    }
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
    let (work, empty): (Vec<_>, Vec<_>) = left.partition(|path| path.exists());
    empty.iter().for_each(|path| forget(path));
    if !work.is_empty() {
        let to_discard = work.clone();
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
            "The editor did not close properly, and there is unsaved work from then.".to_owned(),
            answers,
        );
    }
}

fn restore(world: &mut World, path: &Path) -> Result<(), Problems> {
    let registry = world.resource::<ModuleRegistry>().clone();
    let work: Vec<Unsaved> = serde_json::from_slice(&crate::file::read_bytes(path)?)
        .map_err(|cause| Problem::error(path.display(), cause))?;
    for Unsaved { opened_from, preset } in work {
        let findings = Findings::default();
        let resolved = Resolved::read(
            &Node::root(&preset.of_json(), &path.display().to_string(), &findings),
            Path::new(""),
            &registry,
        );
        let preset = findings.conclude(resolved, Severity::UnknownModule)?.0.preset;
        let opened = opened_from.and_then(|name| Source::open(&name, &registry, &mut Vec::new()).ok());
        let source = opened.map_or_else(|| Source::empty(&registry), |(source, _)| source);
        match Edited::selected(world).filter(|edited| !edited.is_unsaved()) {
            Some(mut edited) => edited.switch(source),
            None => staging::add_character(world, source),
        }
        Edited::selected(world).iter_mut().for_each(|edited| edited.edit(preset.clone(), None));
    }
    keep(world);
    forget(path);
    Ok(())
}
