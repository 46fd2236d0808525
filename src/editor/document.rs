//! One character as a thing that is edited: where it came from, and its history.
//!
//! The values themselves live in the character's components, as in a game.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use bevy::prelude::*;
use bevy_egui::egui::Id;

use super::selection::Selection;
use crate::{
    file::{Findings, Problems, Severity},
    module::ModuleRegistry,
    preset::{CharacterPreset, Preset, Resolved, built_in},
};

/// What a character was opened from.
#[derive(Clone)]
pub(super) struct Source {
    /// A built-in's name or a file, as it can be opened again. None for a new character.
    pub name: Option<PathBuf>,
    /// The file that Save writes, and its bytes when it was last read or written.
    pub file: Option<(PathBuf, Vec<u8>)>,
    /// What a saved file extends: a built-in's name, or a whole path.
    pub extends: Option<PathBuf>,
    /// What a saved file holds the differences from.
    pub base: Preset,
    /// The character as it is on disk.
    pub saved: Preset,
    /// The file and its bases.
    pub files: Vec<PathBuf>,
}

impl Source {
    pub fn empty(registry: &ModuleRegistry) -> Self {
        let base = Preset::empty(registry);
        Self { name: None, file: None, extends: None, saved: base.clone(), base, files: Vec::new() }
    }

    /// With its warnings. `files` gains each file that was tried.
    pub fn open(
        name: &Path,
        registry: &ModuleRegistry,
        files: &mut Vec<PathBuf>,
    ) -> Result<(Self, Problems), Problems> {
        let built_in = name.to_str().and_then(built_in::find).map(|preset| PathBuf::from(preset.name));
        let path = std::path::absolute(name).unwrap_or_else(|_| name.to_owned());
        // Read first: if the file changes in between, Save asks instead of overwriting.
        let bytes = crate::file::read_bytes(&path).unwrap_or_default();
        let findings = Findings::default();
        let resolved = Resolved::open(
            if built_in.is_some() || !path.exists() { name } else { &path },
            registry,
            &findings,
            files,
        );
        let (Resolved { preset, base, extends }, problems) =
            findings.conclude(resolved, Severity::UnknownModule)?;
        let source = match built_in {
            Some(name) => Self {
                name: Some(name.clone()),
                extends: Some(name),
                base: preset.clone(),
                saved: preset,
                ..Self::empty(registry)
            },
            None => Self {
                extends: extends.and_then(|written| {
                    files.get(1).cloned().or_else(|| built_in::find(&written).map(|base| base.name.into()))
                }),
                name: Some(path.clone()),
                file: Some((path, bytes)),
                base,
                saved: preset,
                files: files.clone(),
            },
        };
        Ok((source, problems))
    }
}

#[derive(Clone)]
struct Revision {
    source: Arc<Source>,
    preset: Preset,
}

#[derive(Component)]
pub(super) struct Document {
    pub source: Arc<Source>,
    /// The name, the description and the unknown modules, which no component holds.
    shell: Preset,
    undo: Vec<Revision>,
    redo: Vec<Revision>,
    /// The widget whose edits are one step of undo, until the user lets go of it.
    pub gesture: Option<Id>,
    /// Counts changes of the values.
    pub version: u64,
    /// Why the file as it is now on disk is not what runs.
    pub errors: Problems,
    /// The files to watch, as they were last seen.
    pub stamps: Vec<(PathBuf, Option<(SystemTime, u64)>)>,
    /// The asset that a game's character had when this was made.
    asset: Option<Preset>,
}

pub(super) fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl Document {
    pub fn new(source: Source) -> Self {
        let mut document = Self {
            shell: source.saved.clone(),
            source: Arc::new(source),
            undo: Vec::new(),
            redo: Vec::new(),
            gesture: None,
            version: 0,
            errors: default(),
            stamps: Vec::new(),
            asset: None,
        };
        document.watch(document.source.files.clone());
        document
    }

    pub fn watch(&mut self, files: Vec<PathBuf>) {
        self.stamps = files.into_iter().map(|path| (path.clone(), stamp(&path))).collect();
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    /// The name of its file, or else of its preset.
    pub fn title(&self) -> String {
        match (&self.source.file, self.source.saved.name()) {
            (Some((path, _)), _) => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            (None, "") => "Untitled".to_owned(),
            (None, name) => name.to_owned(),
        }
    }
}

/// A character with its document.
pub(super) struct Edited<'w>(EntityWorldMut<'w>);

impl<'w> Edited<'w> {
    pub fn selected(world: &'w mut World) -> Option<Self> {
        let character = world.resource::<Selection>().character?;
        Self::of(world, character)
    }

    /// A game's own character gets its document here, and a new one when the game changes its preset.
    pub fn of(world: &'w mut World, character: Entity) -> Option<Self> {
        let mut character = world.get_entity_mut(character).ok()?;
        let handle = character.get::<CharacterPreset>().map(|preset| preset.0.clone());
        let asset = handle
            .as_ref()
            .and_then(|handle| character.get_resource::<Assets<Preset>>()?.get(handle))
            .cloned();
        if character.get::<Document>().is_none_or(|document| document.asset != asset) {
            let registry = character.resource::<ModuleRegistry>();
            let path = handle.and_then(|handle| Some(handle.path()?.to_string()));
            let built_in = built_in::ALL.iter().find(|preset| Some(preset.asset_path) == path.as_deref());
            let opened = built_in
                .and_then(|preset| Source::open(Path::new(preset.name), registry, &mut Vec::new()).ok());
            let saved = asset
                .clone()
                .unwrap_or_else(|| Preset::empty(registry).as_on(character.as_readonly(), registry));
            let source =
                opened.map_or_else(|| Source { saved, ..Source::empty(registry) }, |(source, _)| source);
            character.insert(Document { asset, ..Document::new(source) });
        }
        Some(Self(character))
    }

    pub fn registry(&self) -> ModuleRegistry {
        self.0.resource::<ModuleRegistry>().clone()
    }

    pub fn entity(&self) -> EntityRef<'_> {
        self.0.as_readonly()
    }

    pub fn document(&self) -> &Document {
        self.0.get().expect("`of` has put it there")
    }

    pub fn document_mut(&mut self) -> Mut<'_, Document> {
        self.0.get_mut().expect("`of` has put it there")
    }

    /// The character as it runs now.
    pub fn preset(&self) -> Preset {
        self.document().shell.as_on(self.entity(), self.0.resource())
    }

    pub fn is_unsaved(&self) -> bool {
        self.preset() != self.document().source.saved
    }

    fn revision(&self) -> Revision {
        Revision { source: self.document().source.clone(), preset: self.preset() }
    }

    fn apply(&mut self, Revision { source, preset }: Revision) {
        preset.write_to(&mut self.0, |_| true);
        let mut document = self.document_mut();
        if !Arc::ptr_eq(&document.source, &source) {
            // Forgetting the stamps has the file read again, in case it has changed meanwhile.
            document.stamps = source.files.iter().map(|path| (path.clone(), None)).collect();
            document.errors = default();
        }
        document.source = source;
        document.shell = preset;
        document.version += 1;
    }

    fn step_to(&mut self, revision: Revision, gesture: Option<Id>) {
        let before = self.revision();
        let mut document = self.document_mut();
        if gesture.is_none() || gesture != document.gesture {
            document.undo.push(before);
        }
        document.redo.clear();
        document.gesture = gesture;
        self.apply(revision);
    }

    /// Changes the values. Changes in a row with the same `gesture` are one step of undo.
    pub fn edit(&mut self, preset: Preset, gesture: Option<Id>) {
        if preset != self.preset() {
            self.step_to(Revision { preset, source: self.document().source.clone() }, gesture);
        }
    }

    /// Becomes another preset, as one step of undo.
    pub fn switch(&mut self, source: Source) {
        let preset = source.saved.clone();
        self.switch_to(source, preset);
    }

    /// Likewise, with some edits already made.
    pub fn switch_to(&mut self, source: Source, preset: Preset) {
        self.step_to(Revision { preset, source: Arc::new(source) }, None);
    }

    /// Takes a newer state of the same document, from a save or a reload, and keeps unsaved edits.
    pub fn renew(&mut self, source: Source, preset: Preset) {
        let (old, source) = (self.document().source.clone(), Arc::new(source));
        let document = self.document_mut().into_inner();
        for revision in document
            .undo
            .iter_mut()
            .chain(&mut document.redo)
            .filter(|revision| Arc::ptr_eq(&revision.source, &old))
        {
            revision.source = source.clone();
        }
        document.source = source.clone();
        document.errors = default();
        if preset != self.preset() {
            self.step_to(Revision { source, preset }, None);
        }
    }

    pub fn undo(&mut self) {
        self.travel(|document| (&mut document.undo, &mut document.redo));
    }

    pub fn redo(&mut self) {
        self.travel(|document| (&mut document.redo, &mut document.undo));
    }

    fn travel(&mut self, stacks: fn(&mut Document) -> (&mut Vec<Revision>, &mut Vec<Revision>)) {
        let now = self.revision();
        let document = self.document_mut().into_inner();
        document.gesture = None;
        let (from, to) = stacks(document);
        if let Some(revision) = from.pop() {
            to.push(now);
            self.apply(revision);
        }
    }
}
