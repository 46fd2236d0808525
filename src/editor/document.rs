//! One character as a thing that is edited: where it came from, and its history.
//!
//! The values themselves live in the character's components, as in a game.

use std::{path::Path, sync::Arc};

use bevy::prelude::*;
use bevy_egui::egui::Id;

use super::{
    disk::{Watched, is_gone},
    history::{History, Way},
    selection::Selection,
    source::Source,
};
use crate::{
    file::Problems,
    module::ModuleRegistry,
    preset::{CharacterPreset, Preset, built_in},
};

/// A preset, with the edits that have been made to it.
#[derive(Clone)]
pub(super) struct Revision {
    pub source: Arc<Source>,
    pub preset: Preset,
}

impl Revision {
    pub fn as_saved(source: impl Into<Arc<Source>>) -> Self {
        let source = source.into();
        Self { preset: source.saved.clone(), source }
    }

    pub fn is_unsaved(&self) -> bool {
        self.preset != self.source.saved || self.source.is_rebased
    }
}

#[derive(Component)]
pub(super) struct Document {
    pub source: Arc<Source>,
    /// The name, the description and the unknown modules, which no component holds.
    shell: Preset,
    pub history: History<Revision>,
    /// The other presets that it has been, and that have unsaved edits.
    pub shelf: Vec<Revision>,
    /// The preset that it was before this one.
    pub previous: Option<Arc<Source>>,
    /// Counts changes of the values.
    pub version: u64,
    /// Why the file as it is now on disk is not what runs.
    pub errors: Problems,
    /// After a reload, where the file and the editor had changed one value: the character with the editor's, and with
    /// the file's.
    pub conflict: Option<[Preset; 2]>,
    pub watched: Watched,
    /// The asset that a game's character had when this was made.
    asset: Option<Preset>,
}

impl Document {
    pub fn new(source: Source) -> Self {
        let mut watched = Watched::default();
        watched.follow(source.files.clone());
        Self {
            shell: source.saved.clone(),
            source: Arc::new(source),
            history: default(),
            shelf: Vec::new(),
            previous: None,
            version: 0,
            errors: default(),
            conflict: None,
            watched,
            asset: None,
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
            let source = opened.unwrap_or_else(|| Source::unnamed(saved, registry));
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

    pub fn revision(&self) -> Revision {
        Revision { source: self.document().source.clone(), preset: self.preset() }
    }

    pub fn is_unsaved(&self) -> bool {
        let Document { source, errors, .. } = self.document();
        self.revision().is_unsaved() || is_gone(source.file.as_ref(), errors)
    }

    /// The name of its preset, with a star if that is unsaved.
    pub fn title(&self) -> String {
        format!("{}{}", self.document().source.title(), if self.is_unsaved() { " *" } else { "" })
    }

    /// Each of its presets that has unsaved edits. The one that runs is the last.
    pub fn unsaved(&self) -> Vec<Revision> {
        self.document().shelf.iter().cloned().chain(self.is_unsaved().then(|| self.revision())).collect()
    }

    /// The one of those that passes a test.
    pub fn unsaved_one(&self, is_it: impl Fn(&Source) -> bool) -> Option<Revision> {
        self.unsaved().into_iter().find(|revision| is_it(&revision.source))
    }

    fn apply(&mut self, Revision { source, preset }: Revision) {
        let left = self.revision();
        preset.write_to(&mut self.0, |_| true);
        let mut document = self.document_mut();
        if !Arc::ptr_eq(&document.source, &source) {
            // The file is read again, in case it has changed meanwhile.
            document.watched = Watched::unseen(&source.files);
            document.errors = default();
        }
        if !left.source.is(&source) {
            // A model that goes along with the character is no edit of a built-in.
            let with_model = Preset { model: preset.model.clone(), ..left.source.saved.clone() };
            let is_lent = left.source.file.is_none() && !left.source.is_rebased && left.preset == with_model;
            document.shelf.retain(|shelved| !shelved.source.is(&source));
            document.previous = Some(left.source.clone());
            document.shelf.extend(Some(left).filter(|left| left.is_unsaved() && !is_lent));
            document.conflict = None;
        }
        document.source = source;
        document.shell = preset;
        document.version += 1;
    }

    fn step_to(&mut self, revision: Revision, gesture: Option<Id>) {
        let before = self.revision();
        self.document_mut().history.note(before, gesture);
        self.apply(revision);
    }

    /// Changes the values. Changes in a row with the same `gesture` are one step of undo.
    pub fn edit(&mut self, preset: Preset, gesture: Option<Id>) {
        if preset != self.preset() {
            self.step_to(Revision { preset, source: self.document().source.clone() }, gesture);
        }
    }

    /// Takes the values that a recording switches to. They are the recording's, and no unsaved work.
    pub fn follow(&mut self, preset: Preset) {
        let source = self.document().source.clone();
        if source.name.is_none() && !self.is_unsaved() {
            self.apply(Revision::as_saved(source.saved_as(preset)));
        } else {
            self.edit(preset, None);
        }
    }

    /// Becomes another preset, as one step of undo. The unsaved edits of the one that it leaves are kept.
    pub fn switch_to(&mut self, revision: Revision) {
        self.step_to(revision, None);
    }

    /// Likewise, as that preset was last left. A built-in is tried with the character's own model.
    pub fn take_up(&mut self, source: Arc<Source>) {
        let mut revision =
            self.unsaved_one(|it| it.is(&source)).unwrap_or_else(|| Revision::as_saved(source));
        if revision.source.file.is_none() && revision.source.name.is_some() {
            revision.preset.model = revision.preset.model.or(self.preset().model);
        }
        if !revision.source.is(&self.document().source) {
            self.switch_to(revision);
        }
    }

    /// Notes the values that both the editor and a newer `source` have changed since `before`. Returns the preset
    /// with both sets of changes, in which the editor's win.
    pub fn merge(&mut self, source: &Source, before: &Preset, ours: &Preset) -> Preset {
        let (merged, yielded) =
            (source.saved.with_edits(before, ours), ours.with_edits(before, &source.saved));
        if !merged.differences(&yielded).is_empty() {
            self.document_mut().conflict = Some([merged.clone(), yielded]);
        }
        merged
    }

    /// Takes a newer state of the same document, from a save or a reload, and keeps unsaved edits.
    pub fn renew(&mut self, source: Source, preset: Preset) {
        let (old, source) = (self.document().source.clone(), Arc::new(source));
        let document = self.document_mut().into_inner();
        for revision in document.history.states_mut().filter(|revision| Arc::ptr_eq(&revision.source, &old)) {
            revision.source = source.clone();
        }
        document.shelf.retain(|shelved| !shelved.source.is(&source));
        document.source = source.clone();
        document.errors = default();
        if preset != self.preset() {
            self.step_to(Revision { source, preset }, None);
        }
    }

    pub fn travel(&mut self, way: Way) {
        let now = self.revision();
        if let Some(revision) = self.document_mut().history.travel(way, now) {
            self.apply(revision);
        }
    }
}
