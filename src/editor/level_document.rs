//! The level as a thing that is edited: its file, its history, and what is selected in it.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use bevy::prelude::*;
use bevy_egui::egui::Id;

use super::{
    disk::{OwnFile, Watched, file_name, is_gone, name_from},
    history::{History, Way},
};
use crate::{
    appearance::{absolute, relative},
    file::{Format, Problems, Value, gltf::is_gltf, write_atomically},
    level::{
        Level,
        draft::{Content, Draft, Item, ItemId, Kind},
    },
    module::Marker,
};

const EMPTY: &str =
    r#"(pieces: [(name: "floor", shape: {"Box": [20, 1, 20]}, at: [0, -0.5, 0], color: [0.5, 0.58, 0.52])])"#;

#[derive(Resource)]
pub(super) struct LevelDocument {
    /// The built-in's name or a whole path, as it can be opened again. None for a new level.
    pub name: Option<PathBuf>,
    /// None for a glTF file too, which is never written.
    pub file: Option<OwnFile>,
    saved: Draft,
    draft: Draft,
    /// The draft, to be played. Each edit makes another.
    level: Arc<Level>,
    pub history: History<Draft>,
    /// The last is the one that the inspector shows.
    pub selected: Vec<ItemId>,
    /// Why the file as it is now on disk is not what runs.
    pub errors: Problems,
    /// The places that both the file and the editor have changed.
    pub conflicts: Vec<String>,
    /// For each reload that had such places: the level with the editor's values in them, and with the file's.
    choices: Vec<[Draft; 2]>,
    watched: Watched,
}

impl LevelDocument {
    fn new(name: Option<PathBuf>, file: Option<OwnFile>, draft: Draft) -> Self {
        let mut document = Self {
            name,
            file,
            level: draft.level().into(),
            saved: draft.clone(),
            draft,
            history: default(),
            selected: Vec::new(),
            errors: default(),
            conflicts: Vec::new(),
            choices: Vec::new(),
            watched: default(),
        };
        document.follow_files();
        document
    }

    /// A floor to start from.
    pub fn empty(markers: &[Marker]) -> Result<Self, Problems> {
        let value = crate::file::parse("level", EMPTY, Format::Ron)?;
        Ok(Self::new(None, None, Draft::read(&value, Path::new("level"), markers)?))
    }

    /// Reads the built-in level, a level file or a glTF file.
    pub fn open(path: &Path, markers: &[Marker]) -> Result<Self, Problems> {
        let is_built_in = path.to_str().is_some_and(Level::is_built_in);
        let name = if is_built_in { path.to_owned() } else { absolute(path).into() };
        let file = (!is_built_in && !is_gltf(path)).then(|| OwnFile::read(&name));
        Ok(Self::new(Some(name), file, Draft::open(path, markers)?))
    }

    pub fn draft(&self) -> &Draft {
        &self.draft
    }

    /// As it is on disk.
    pub fn saved(&self) -> &Draft {
        &self.saved
    }

    pub fn level(&self) -> &Arc<Level> {
        &self.level
    }

    /// The name of its file, or else its own.
    pub fn title(&self) -> String {
        match (self.name.as_deref().filter(|name| name.is_absolute()), self.saved.name.as_str()) {
            (Some(path), _) => file_name(path),
            (None, "") => "Untitled level".to_owned(),
            (None, name) => name.to_owned(),
        }
    }

    /// Moving the built-in level's sliders is playing, not work.
    pub fn is_unsaved(&self) -> bool {
        let is_slid = |item: &Item| {
            let has_it = |station: &Arc<Item>| match &station.content {
                Content::Station(station) => {
                    station.slider.as_ref().is_some_and(|it| it.piece == item.keys.text("name"))
                }
                _ => false,
            };
            self.file.is_none() && self.saved.of(Kind::Station).any(has_it)
        };
        let differs = |(saved, now): (&Arc<Item>, &Arc<Item>)| {
            !Arc::ptr_eq(saved, now)
                && saved.keys != now.keys
                && !(is_slid(saved) && saved.placed(now.pose()) == now.keys)
        };
        is_gone(self.file.as_ref(), &self.errors)
            || self.saved.name != self.draft.name
            || self.saved.items.len() != self.draft.items.len()
            || self.saved.items.iter().zip(&self.draft.items).any(differs)
    }

    /// How a scenario names it: by its name while it is as that has it, and otherwise whole.
    pub fn in_a_scenario(&self) -> Value {
        match self.name.as_ref().filter(|_| self.draft == self.saved) {
            Some(name) => Value::Text(name.display().to_string()),
            None => self.draft.to_value(str::to_owned),
        }
    }

    pub fn selection(&self) -> Vec<Arc<Item>> {
        self.selected.iter().filter_map(|id| self.draft.get(*id)).cloned().collect()
    }

    fn apply(&mut self, draft: Draft) {
        self.selected.retain(|id| draft.get(*id).is_some());
        (self.level, self.draft) = (draft.level().into(), draft);
        self.follow_files();
    }

    fn follow_files(&mut self) {
        let imports = self.draft.items.iter().filter_map(|item| item.file()).map(PathBuf::from);
        let files = std::collections::BTreeSet::from_iter(
            imports.chain(self.file.as_ref().map(|file| file.path.clone())),
        );
        self.watched.follow(files);
    }

    /// Changes in a row with the same `gesture` are one step of undo.
    pub fn edit(&mut self, gesture: Option<Id>, change: impl FnOnce(&mut Draft)) {
        let mut draft = self.draft.clone();
        change(&mut draft);
        if draft != self.draft {
            self.history.note(self.draft.clone(), gesture);
            self.apply(draft);
        }
    }

    pub fn travel(&mut self, way: Way) {
        if let Some(draft) = self.history.travel(way, self.draft.clone()) {
            self.apply(draft);
        }
    }

    /// Goes back to what is on disk, as one step of undo.
    pub fn revert(&mut self) {
        let saved = self.saved.clone();
        self.edit(None, |draft| *draft = saved);
        self.keep_own_values();
    }

    pub fn keep_own_values(&mut self) {
        (self.conflicts, self.choices) = default();
    }

    /// Where both have changed one value. The other edits stay.
    pub fn take_values_of_file(&mut self, markers: &[Marker]) {
        let take = |draft: Draft, [ours, theirs]: &[Draft; 2]| draft.with_edits(ours, theirs, markers).0;
        let taken = self.choices.iter().fold(self.draft.clone(), take);
        self.edit(None, |draft| *draft = taken);
        self.keep_own_values();
    }

    /// Makes the edits that led from `before` to `edited` on the level as it is on disk.
    pub fn carry_over(&mut self, before: &Draft, edited: &Draft, markers: &[Marker]) {
        let (merged, conflicts) = self.saved.with_edits(before, edited, markers);
        if !conflicts.is_empty() {
            self.choices.push([merged.clone(), edited.with_edits(before, &self.saved, markers).0]);
        }
        self.conflicts.extend(conflicts);
        self.edit(None, |draft| *draft = merged);
    }

    pub fn save(&mut self, path: &Path) -> Result<(), Problems> {
        let (whole, mut draft) = (absolute(path), self.draft.clone());
        if self.file.as_ref().is_none_or(|file| file.path != path) && draft.name == self.saved.name {
            draft.name = name_from(path);
        }
        write_atomically(path, &draft.to_value(|file| relative(file, &whole)).to_text(Format::of(path)?))?;
        (self.name, self.file) = (Some(whole.into()), Some(OwnFile::read(path)));
        (self.saved, self.errors, self.watched) = (draft.clone(), default(), default());
        self.keep_own_values();
        if draft != self.draft {
            self.apply(draft);
        }
        self.follow_files();
        debug!("saved {}", path.display());
        Ok(())
    }

    /// Takes up what has changed on disk, and keeps unsaved edits. Returns whether a glTF file has changed.
    pub fn reload(&mut self, markers: &[Marker]) -> bool {
        let changed = self.watched.take_changed();
        for path in &changed {
            let result =
                if is_gltf(path) { self.read_import(path, markers) } else { self.read_file(path, markers) };
            self.errors = result.err().unwrap_or_default();
            self.errors
                .iter()
                .filter(|problem| !problem.is_warning())
                .for_each(|problem| error!("{problem}"));
            debug!("reloaded {}", path.display());
        }
        changed.iter().any(|path| is_gltf(path))
    }

    fn read_import(&mut self, path: &Path, markers: &[Marker]) -> Result<(), Problems> {
        let mut draft = self.draft.clone();
        draft.read_again(path, markers).map(|()| self.apply(draft))
    }

    fn read_file(&mut self, path: &Path, markers: &[Marker]) -> Result<(), Problems> {
        let file = OwnFile::read(path);
        let on_disk = Draft::open(path, markers)?.identified_with(&self.saved);
        let before = std::mem::replace(&mut self.saved, on_disk);
        self.file = Some(file);
        self.carry_over(&before, &self.draft.clone(), markers);
        Ok(())
    }
}
