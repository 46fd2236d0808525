//! Opening, saving and watching preset files.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use bevy::prelude::*;

use super::{
    disk::{self, Watched},
    document::{Document, Edited, Revision},
    source::Source,
};
use crate::{
    appearance,
    file::{Format, Problem, Problems, relative, write_atomically},
    module::ModuleRegistry,
    player::model::ModelCache,
    preset::Preset,
};

pub(super) const WATCH_EVERY: Duration = Duration::from_millis(250);

/// The files that were last opened or saved, the latest first.
#[derive(Resource, Default)]
pub(super) struct RecentFiles {
    pub presets: Vec<PathBuf>,
    pub levels: Vec<PathBuf>,
    /// Where a dialog starts.
    pub folder: Option<PathBuf>,
}

impl RecentFiles {
    pub fn note(&mut self, path: &Path, list: fn(&mut Self) -> &mut Vec<PathBuf>) {
        const MOST: usize = 8;
        self.folder = Some(path.with_file_name(""));
        let list = list(self);
        list.retain(|known| known != path);
        list.insert(0, path.to_owned());
        list.truncate(MOST);
    }
}

/// A built-in or a file, with the edits that the selected character has made to it.
pub(super) fn revision_of(world: &mut World, name: &Path) -> Result<Revision, Problems> {
    let whole = Some(Source::name_of(name));
    match Edited::selected(world).and_then(|edited| edited.unsaved_one(|source| source.name == whole)) {
        Some(revision) => Ok(revision),
        None => Source::open(name, world.resource(), &mut Vec::new()).map(Revision::as_saved),
    }
}

/// Makes the selected character a built-in preset or a file.
pub(super) fn open(world: &mut World, name: &Path) -> Result<(), Problems> {
    let source = revision_of(world, name)?.source;
    source
        .file
        .iter()
        .for_each(|file| world.resource_mut::<RecentFiles>().note(&file.path, |it| &mut it.presets));
    Edited::selected(world).into_iter().for_each(|mut edited| edited.take_up(source.clone()));
    debug!("opened {}", name.display());
    Ok(())
}

fn is_among(path: &Path, files: &[PathBuf]) -> bool {
    files.iter().any(|file| file.canonicalize().is_ok_and(|file| Some(file) == path.canonicalize().ok()))
}

/// Writes what differs from the base.
fn write(preset: &Preset, source: &Source, path: &Path, registry: &ModuleRegistry) -> Result<(), Problem> {
    let extends = source
        .extends
        .as_ref()
        .map(|base| if base.is_absolute() { relative(base, path) } else { base.display().to_string() });
    let [own, base] = [preset, &source.base]
        .map(|it| it.with_paths(|file| appearance::relative(file, &appearance::absolute(path))));
    write_atomically(path, &own.changes_from(&base, extends.as_deref(), registry).to_text(Format::of(path)?))
}

pub(super) fn save(world: &mut World, path: &Path) -> Result<(), Problems> {
    let on_disk = ModelCache::on_disk(world);
    let Some(mut edited) = Edited::selected(world) else { return Ok(()) };
    let (registry, mut source, mut preset) =
        (edited.registry(), (*edited.document().source).clone(), edited.preset().with_paths(on_disk));
    if source.file.as_ref().is_none_or(|file| file.path != path) && preset.name == source.saved.name {
        preset.name = disk::name_from(path);
    }
    // A file cannot extend itself, so one that replaces its own base stands alone.
    let mut bases = Vec::new();
    let base = source.extends.as_ref().map(|base| Source::open(base, &registry, &mut bases));
    if is_among(path, &bases) {
        source = Source::empty(&registry);
    } else if let Some(Err(problems)) = base.filter(|_| source.is_rebased) {
        return Err(problems);
    }
    write(&preset, &source, path, &registry)?;

    let mut files = Vec::new();
    edited.renew(Source::open(path, &registry, &mut files)?, preset);
    let mut document = edited.document_mut();
    (document.watched, document.conflict) = (Watched::default(), None);
    document.watched.follow(files);
    world.resource_mut::<RecentFiles>().note(path, |it| &mut it.presets);
    debug!("saved {}", path.display());
    Ok(())
}

/// Writes a preset that extends the open one, and opens it. It starts with the values as they are now.
pub(super) fn save_variant(world: &mut World, path: &Path) -> Result<(), Problems> {
    let on_disk = ModelCache::on_disk(world);
    let Some(mut edited) = Edited::selected(world) else { return Ok(()) };
    let (registry, base) = (edited.registry(), edited.document().source.clone());
    if is_among(path, &base.files) {
        return Err(
            Problem::error(path.display(), "is what the variant would extend; choose another name").into()
        );
    }
    let preset = Preset { name: disk::name_from(path), ..edited.preset().with_paths(on_disk) };
    write(&preset, &Source::empty(&registry).rebased(&base), path, &registry)?;
    edited.switch_to(Revision::as_saved(Source::open(path, &registry, &mut Vec::new())?));
    world.resource_mut::<RecentFiles>().note(path, |it| &mut it.presets);
    debug!("saved {}", path.display());
    Ok(())
}

/// Has the selected character keep its own differences, over another base. With none, it stands alone as it is.
pub(super) fn rebase(world: &mut World, base: Option<&Path>) -> Result<(), Problems> {
    let Some(mut edited) = Edited::selected(world) else { return Ok(()) };
    let (registry, Revision { source, preset }) = (edited.registry(), edited.revision());
    let base =
        base.map_or(Ok(Source::empty(&registry)), |name| Source::open(name, &registry, &mut Vec::new()))?;
    if source.file.as_ref().is_some_and(|file| is_among(&file.path, &base.files)) {
        return Err(Problem::error(
            base.title(),
            format!("extends {}, so it cannot be its base", source.title()),
        )
        .into());
    }
    let values =
        if base.name.is_some() { base.saved.with_edits(&source.base, &preset) } else { preset.clone() };
    let preset = Preset { name: preset.name, description: preset.description, ..values };
    edited.switch_to(Revision { source: source.rebased(&base).into(), preset });
    Ok(())
}

/// Reloads each character whose file, or a base of it, has changed.
pub(super) fn watch(world: &mut World) {
    let mut documents = world.query::<(Entity, &Document)>();
    let changed = documents.iter(world).filter(|(_, document)| document.watched.has_changed());
    for character in changed.map(|(character, _)| character).collect::<Vec<_>>() {
        Edited::of(world, character).map(reload);
    }
}

fn reload(mut edited: Edited) -> Option<()> {
    let Revision { source: old, preset: ours } = edited.revision();
    let (path, mut files) = (&old.file.as_ref()?.path, Vec::new());
    edited.document_mut().watched.take_changed();
    match Source::open(path, &edited.registry(), &mut files) {
        Ok(mut source) => {
            if old.is_rebased {
                (source.extends, source.base, source.is_rebased) =
                    (old.extends.clone(), old.base.clone(), true);
            }
            let merged = edited.merge(&source, &old.saved, &ours);
            edited.renew(source, merged);
            debug!("reloaded {}", path.display());
        }
        Err(problems) => {
            problems.iter().filter(|problem| !problem.is_warning()).for_each(|problem| error!("{problem}"));
            edited.document_mut().errors = problems;
        }
    }
    edited.document_mut().watched.follow(files);
    Some(())
}
