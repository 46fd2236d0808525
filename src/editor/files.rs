//! Opening, saving and watching preset files.

use std::{
    io::Write,
    path::{Component, Path, PathBuf},
    time::Duration,
};

use bevy::prelude::*;
use heck::ToTitleCase;

use super::document::{Document, Edited, Source, stamp};
use crate::{
    appearance,
    file::{self, Format, Problem, Problems},
    module::ModuleRegistry,
    player::model::ModelCache,
    preset::Preset,
};

const WATCH_EVERY: Duration = Duration::from_millis(250);

/// The files that were last opened or saved, the latest first.
#[derive(Resource, Default)]
pub(super) struct RecentFiles(pub Vec<PathBuf>);

fn remember(world: &mut World, path: Option<PathBuf>) {
    let recent = &mut world.resource_mut::<RecentFiles>().0;
    recent.retain(|known| Some(known) != path.as_ref());
    recent.splice(..0, path);
    recent.truncate(8);
}

/// Makes the selected character a built-in preset or a file, with a `model` if that has none.
pub(super) fn open(world: &mut World, name: &Path, model: Option<appearance::Model>) -> Result<(), Problems> {
    let (source, _) = Source::open(name, world.resource::<ModuleRegistry>(), &mut Vec::new())?;
    remember(world, source.file.as_ref().map(|(path, _)| path.clone()));
    if let Some(mut edited) = Edited::selected(world) {
        let preset = Preset { model: source.saved.model.clone().or(model), ..source.saved.clone() };
        edited.switch_to(source, preset);
    }
    debug!("opened {}", name.display());
    Ok(())
}

/// What would be lost if the selected character were saved there, as a question.
pub(super) fn overwrite_question(edited: &Edited, path: &Path) -> Option<String> {
    let on_disk = std::fs::read(path).ok()?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match &edited.document().source.file {
        Some((own, bytes)) if own == path && *bytes != on_disk => {
            Some(format!("{name} has changed on disk since it was read. Replace it?"))
        }
        Some((own, _)) if own == path => {
            let text = file::decode("", &on_disk).unwrap_or_default();
            has_comments(&text)
                .then(|| format!("{name} has comments, which saving would remove. Replace it?"))
        }
        _ => Some(format!("{name} exists. Replace it?")),
    }
}

fn has_comments(text: &str) -> bool {
    let (mut in_text, mut chars) = (false, text.chars().peekable());
    while let Some(c) = chars.next() {
        match c {
            '"' => in_text = !in_text,
            '\\' if in_text => drop(chars.next()),
            '/' if !in_text && matches!(chars.peek(), Some('/' | '*')) => return true,
            _ => {}
        }
    }
    false
}

/// Writes what differs from the base.
pub(super) fn save(world: &mut World, path: &Path) -> Result<(), Problems> {
    let on_disk = ModelCache::on_disk(world);
    let Some(mut edited) = Edited::selected(world) else { return Ok(()) };
    let (registry, mut source, mut preset) =
        (edited.registry(), (*edited.document().source).clone(), edited.preset().with_paths(on_disk));
    // A file cannot extend itself, so one that replaces its own base stands alone.
    if source
        .files
        .iter()
        .skip(1)
        .any(|base| base.canonicalize().is_ok_and(|base| Some(base) == path.canonicalize().ok()))
    {
        source = Source { saved: source.saved, ..Source::empty(&registry) };
    }
    if source.file.is_none() && preset.name == source.base.name {
        preset.name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .split('.')
            .next()
            .unwrap_or_default()
            .to_title_case();
    }
    let extends = source
        .extends
        .as_ref()
        .map(|base| if base.is_absolute() { relative(base, path) } else { base.display().to_string() });
    let [own, base] = [&preset, &source.base]
        .map(|it| it.with_paths(|file| appearance::relative(file, &appearance::absolute(path))));
    let text = own.changes_from(&base, extends.as_deref(), &registry).to_text(Format::of(path)?);
    write_atomically(path, &text)?;

    let mut files = Vec::new();
    let (source, _) = Source::open(path, &registry, &mut files)?;
    edited.renew(source, preset);
    edited.document_mut().watch(files);
    remember(world, Some(path.to_owned()));
    debug!("saved {}", path.display());
    Ok(())
}

/// The way to `target` from the folder of `file`.
fn relative(target: &Path, file: &Path) -> String {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let (target, folder) = (real(target), real(&file.with_file_name("")));
    let shared = target.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return target.display().to_string();
    }
    let way = folder
        .components()
        .skip(shared)
        .map(|_| Component::ParentDir)
        .chain(target.components().skip(shared));
    way.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// The file is either as it was or whole, whenever the program ends.
pub(super) fn write_atomically(path: &Path, text: &str) -> Result<(), Problem> {
    let write = || {
        // Through a link, to the file that it names.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let old = path.metadata().ok().map(|metadata| metadata.permissions());
        if old.as_ref().is_some_and(std::fs::Permissions::readonly) {
            return Err(std::io::Error::other("it is read-only"));
        }
        let mut file = tempfile::Builder::new()
            .make_in(path.with_file_name(""), |path| std::fs::File::create_new(path))?;
        file.write_all(text.as_bytes())?;
        old.map_or(Ok(()), |permissions| file.as_file().set_permissions(permissions))?;
        file.as_file().sync_all()?;
        file.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|cause| Problem::error(path.display(), format!("cannot be written: {cause}")))
}

/// Reloads each character whose file, or a base of it, has changed.
pub(super) fn watch(world: &mut World, mut next: Local<Duration>) {
    let now = world.resource::<Time<Real>>().elapsed();
    if now < *next {
        return;
    }
    *next = now + WATCH_EVERY;
    let mut documents = world.query::<(Entity, &Document)>();
    let changed = documents
        .iter(world)
        .filter(|(_, document)| document.stamps.iter().any(|(path, seen)| stamp(path) != *seen));
    for character in changed.map(|(character, _)| character).collect::<Vec<_>>() {
        Edited::of(world, character).map(reload);
    }
}

fn reload(mut edited: Edited) -> Option<()> {
    let old = edited.document().source.clone();
    let (path, mut files) = (&old.file.as_ref()?.0, Vec::new());
    let before = std::mem::take(&mut edited.document_mut().stamps)
        .into_iter()
        .map(|(path, _)| (stamp(&path), path))
        .collect::<Vec<_>>();
    match Source::open(path, &edited.registry(), &mut files) {
        Ok((source, _)) => {
            let merged = source.saved.with_edits(&old.saved, &edited.preset());
            edited.renew(source, merged);
            debug!("reloaded {}", path.display());
        }
        Err(problems) => {
            problems.iter().filter(|problem| !problem.is_warning()).for_each(|problem| error!("{problem}"));
            edited.document_mut().errors = problems;
        }
    }
    // Stamps from before the reading, so that a write during it is not missed.
    let seen = |path: PathBuf| {
        (
            path.clone(),
            before.iter().find(|(_, known)| *known == path).map_or_else(|| stamp(&path), |(seen, _)| *seen),
        )
    };
    edited.document_mut().stamps = files.into_iter().map(seen).collect();
    Some(())
}
