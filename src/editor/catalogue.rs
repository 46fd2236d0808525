//! The presets that can be picked: the built-ins, and those in the open folder.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use heck::ToTitleCase;

use super::{
    disk::{file_name, is_named_as},
    document::Edited,
};
use crate::preset::built_in;

/// This many built-ins come before the folder's presets, so that their keys are the same everywhere.
const FIRST: usize = 5;

/// The folder of the last preset file that was open.
#[derive(Resource, Default)]
pub(super) struct Catalogue {
    folder: Option<PathBuf>,
    files: Vec<PathBuf>,
}

impl Catalogue {
    /// Built-ins' names and whole paths, in the order of the number keys.
    pub fn names(&self) -> Vec<PathBuf> {
        let mut names = Vec::from_iter(built_in::names().into_iter().map(PathBuf::from));
        names.splice(FIRST..FIRST, self.files.iter().cloned());
        names
    }
}

/// A built-in's name or a path, for people.
pub(super) fn label(name: &Path) -> String {
    if name.is_absolute() { file_name(name) } else { name.to_string_lossy().to_title_case() }
}

pub(super) fn follow_folder(world: &mut World) {
    let own =
        Edited::selected(world).and_then(|edited| Some(edited.document().source.file.as_ref()?.path.clone()));
    let mut catalogue = world.resource_mut::<Catalogue>();
    catalogue.folder = own.as_ref().map(|own| own.with_file_name("")).or(catalogue.folder.take());
    let entries = catalogue.folder.iter().flat_map(std::fs::read_dir).flatten().flatten();
    let is_preset = |path: &PathBuf| {
        is_named_as(path, "preset") || catalogue.files.contains(path) || own.as_ref() == Some(path)
    };
    let mut files = Vec::from_iter(entries.map(|entry| entry.path()).filter(is_preset));
    files.sort_by_key(|path| file_name(path).to_lowercase());
    catalogue.files = files;
}
