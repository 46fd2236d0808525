//! What a character was opened from.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::disk::{OwnFile, file_name};
use crate::{
    file::{Findings, Problems, Severity},
    module::ModuleRegistry,
    preset::{Preset, Resolved, built_in},
};

#[derive(Clone)]
pub(super) struct Source {
    /// A built-in's name or a whole path, as it can be opened again. None for a new character.
    pub name: Option<PathBuf>,
    pub file: Option<OwnFile>,
    /// What a saved file extends: a built-in's name, or a whole path.
    pub extends: Option<PathBuf>,
    /// What a saved file holds the differences from.
    pub base: Preset,
    /// It has been given another base, which is not saved yet.
    pub is_rebased: bool,
    /// The character as it is on disk.
    pub saved: Preset,
    /// The file and its bases.
    pub files: Vec<PathBuf>,
    /// Tells new characters apart.
    identity: Arc<()>,
}

impl Source {
    pub fn empty(registry: &ModuleRegistry) -> Self {
        Self::unnamed(Preset::empty(registry), registry)
    }

    /// Values that are in no file of their own.
    pub fn unnamed(saved: Preset, registry: &ModuleRegistry) -> Self {
        let base = Preset::empty(registry);
        Self {
            name: None,
            file: None,
            extends: None,
            base,
            is_rebased: false,
            saved,
            files: Vec::new(),
            identity: Arc::new(()),
        }
    }

    /// The one name of a built-in or a file, however it is written.
    pub fn name_of(written: &Path) -> PathBuf {
        let built_in = written.to_str().and_then(built_in::find).map(|preset| PathBuf::from(preset.name));
        built_in.unwrap_or_else(|| crate::appearance::absolute(written).into())
    }

    /// `files` gains each file that was tried.
    pub fn open(
        written: &Path,
        registry: &ModuleRegistry,
        files: &mut Vec<PathBuf>,
    ) -> Result<Self, Problems> {
        let name = Self::name_of(written);
        let file = name.is_absolute().then(|| OwnFile::read(&name));
        let findings = Findings::default();
        let resolved =
            Resolved::open(if name.exists() { &name } else { written }, registry, &findings, files);
        let (Resolved { preset, base, extends, .. }, _) =
            findings.conclude(resolved, Severity::UnknownModule)?;
        let source = Self { name: Some(name.clone()), ..Self::unnamed(preset.clone(), registry) };
        if file.is_none() {
            return Ok(Self { extends: Some(name), base: preset, ..source });
        }
        let extends = extends.and_then(|written| {
            files.get(1).cloned().or_else(|| built_in::find(&written).map(|base| base.name.into()))
        });
        Ok(Self { file, extends, base, files: files.clone(), ..source })
    }

    /// The same, to be saved as the differences from another preset.
    pub fn rebased(&self, base: &Self) -> Self {
        Self { extends: base.name.clone(), base: base.saved.clone(), is_rebased: true, ..self.clone() }
    }

    pub fn saved_as(&self, saved: Preset) -> Self {
        Self { saved, ..self.clone() }
    }

    /// Whether it is the same preset, though perhaps as of another save.
    pub fn is(&self, other: &Self) -> bool {
        self.name == other.name && (self.name.is_some() || Arc::ptr_eq(&self.identity, &other.identity))
    }

    /// The name of its file, or else of its preset.
    pub fn title(&self) -> String {
        match (&self.file, self.saved.name()) {
            (Some(file), _) => file_name(&file.path),
            (None, "") => "Untitled".to_owned(),
            (None, name) => name.to_owned(),
        }
    }
}
