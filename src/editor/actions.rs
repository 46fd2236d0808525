//! Opening and saving as the user asks for them, with the questions on the way.

use std::{path::PathBuf, sync::Arc};

use bevy::prelude::*;
use heck::ToSnakeCase;

use super::{
    dialog::{self, FileKind, answer},
    disk,
    document::{Edited, Revision},
    files::{self, RecentFiles},
    history::Way,
    level_document::LevelDocument,
    selection::Selection,
    source::Source,
};

/// What was asked for, once a save is out of its way.
pub(super) type Then = Arc<dyn Fn(&mut World) + Send + Sync>;

pub(super) fn nothing() -> Then {
    Arc::new(|_| {})
}

pub(super) fn start_empty(world: &mut World) {
    if let Some(mut edited) = Edited::selected(world) {
        edited.switch_to(Revision::as_saved(Source::empty(&edited.registry())));
    }
}

pub(super) fn open(world: &mut World, name: PathBuf) {
    let result = files::open(world, &name);
    dialog::report(world, result);
}

pub(super) fn choose_and_open(world: &mut World) {
    dialog::ask_path(world, "Open a preset", FileKind::Preset, None, open);
}

/// Goes back to the preset before this one.
pub(super) fn switch_back(world: &mut World) {
    if let Some(mut edited) = Edited::selected(world) {
        edited.document().previous.clone().into_iter().for_each(|previous| edited.take_up(previous));
    }
}

/// Drops the unsaved edits of the open preset, as one step of undo.
pub(super) fn revert(world: &mut World) {
    let Some(mut edited) = Edited::selected(world) else { return };
    let source = edited.document().source.clone();
    let on_disk =
        source.name.as_ref().and_then(|name| Source::open(name, &edited.registry(), &mut Vec::new()).ok());
    edited.switch_to(Revision::as_saved(on_disk.map_or(source, Arc::new)));
    edited.document_mut().conflict = None;
}

/// Something that has a file of its own.
#[derive(Clone)]
pub(super) enum Work {
    /// One of a character's presets.
    Preset(Entity, Arc<Source>),
    Level,
}

impl Work {
    pub fn open_preset(world: &mut World) -> Option<Self> {
        Edited::selected(world)
            .map(|edited| Self::Preset(edited.entity().id(), edited.document().source.clone()))
    }

    /// The unsaved presets of a character.
    pub fn of(world: &mut World, character: Entity) -> Vec<Self> {
        let unsaved = Edited::of(world, character).map(|edited| edited.unsaved()).unwrap_or_default();
        unsaved.into_iter().map(|revision| Self::Preset(character, revision.source)).collect()
    }

    pub fn unsaved_level(world: &World) -> Option<Self> {
        world.get_resource::<LevelDocument>().filter(|level| level.is_unsaved()).map(|_| Self::Level)
    }

    fn title(&self, world: &World) -> String {
        match self {
            Self::Preset(_, source) => source.title(),
            Self::Level => world.resource::<LevelDocument>().title(),
        }
    }

    /// Has the user see what is being saved. Returns its file.
    fn bring_up(&self, world: &mut World) -> Option<disk::OwnFile> {
        let Self::Preset(character, source) = self else {
            return world.resource::<LevelDocument>().file.clone();
        };
        world.resource_mut::<Selection>().character = Some(*character);
        let mut edited = Edited::of(world, *character)?;
        edited.take_up(source.clone());
        edited.document().source.file.clone()
    }

    pub fn save(self, world: &mut World, then: Then) {
        match self.bring_up(world) {
            Some(file) => self.save_to(world, file.path, then),
            None => self.save_as(world, then),
        }
    }

    pub fn save_as(self, world: &mut World, then: Then) {
        let (title, kind, name) = match &self {
            Self::Preset(_, source) => {
                let is_built_in = source.name.is_some() && source.file.is_none();
                let name = if is_built_in { source.title().to_snake_case() } else { "character".to_owned() };
                ("Save the preset as", FileKind::Preset, format!("my_{name}"))
            }
            Self::Level => ("Save the level as", FileKind::Level, "my_course".to_owned()),
        };
        dialog::ask_path(world, title, kind, Some(&name), move |world, path| {
            self.clone().save_to(world, path, then.clone())
        });
    }

    fn save_to(self, world: &mut World, path: PathBuf, then: Then) {
        let own = self.bring_up(world);
        let has_conflict = match self {
            Self::Preset(..) => Edited::selected(world).is_some_and(|it| it.document().conflict.is_some()),
            Self::Level => !world.resource::<LevelDocument>().conflicts.is_empty(),
        };
        let question = disk::overwrite_question(own.as_ref(), &path).or_else(|| {
            let text = format!(
                "{} has other values where you have edited too. Replace them?",
                disk::file_name(&path)
            );
            (has_conflict && own.is_some_and(|own| own.path == path)).then_some(text)
        });
        let (work, afterward) = (self.clone(), then.clone());
        let write = move |world: &mut World| {
            let result = match work {
                Self::Preset(..) => files::save(world, &path),
                Self::Level => {
                    let result = world.resource_mut::<LevelDocument>().save(&path);
                    result.map(|()| world.resource_mut::<RecentFiles>().note(&path, |it| &mut it.levels))
                }
            };
            if dialog::report(world, result) {
                afterward(world);
            }
        };
        match question {
            Some(text) => dialog::ask(
                world,
                text,
                vec![answer("Replace", write), answer("Save As…", |world| self.save_as(world, then))],
            ),
            None => write(world),
        }
    }
}

/// One after another. It stops at one that fails or is cancelled.
fn save_each(world: &mut World, works: &[Work], then: Then) {
    let Some((first, rest)) = works.split_first() else { return then(world) };
    let rest = rest.to_vec();
    first.clone().save(world, Arc::new(move |world| save_each(world, &rest, then.clone())));
}

/// Saves the open preset and the level, whichever has changed.
pub(super) fn save(world: &mut World) {
    let level = Work::unsaved_level(world);
    let is_unsaved = Edited::selected(world).is_some_and(|edited| edited.is_unsaved());
    let preset = Work::open_preset(world).filter(|_| is_unsaved || level.is_none());
    save_each(world, &Vec::from_iter(preset.into_iter().chain(level)), nothing());
}

pub(super) fn choose_and_save(world: &mut World) {
    Work::open_preset(world).into_iter().for_each(|work| work.save_as(world, nothing()));
}

/// Does something that would lose some unsaved work, once that is saved or given up.
pub(super) fn discarding(
    world: &mut World,
    works: Vec<Work>,
    then: impl Fn(&mut World) + Send + Sync + 'static,
) {
    if works.is_empty() {
        return then(world);
    }
    let titles = Vec::from_iter(works.iter().map(|work| work.title(world))).join(", ");
    let then: Then = Arc::new(then);
    let regardless = then.clone();
    let answers = vec![
        answer("Save", move |world| save_each(world, &works, then)),
        answer("Discard", move |world| regardless(world)),
    ];
    dialog::ask(world, format!("There are unsaved changes in {titles}."), answers);
}

pub(super) fn new_variant(world: &mut World) {
    let Some(Work::Preset(character, source)) = Work::open_preset(world) else { return };
    if source.name.is_none() || source.is_rebased {
        let save =
            move |world: &mut World| Work::Preset(character, source).save(world, Arc::new(new_variant));
        return dialog::ask(
            world,
            "A variant extends a saved preset.".to_owned(),
            vec![answer("Save it first", save)],
        );
    }
    let name = format!("{}_variant", source.title().split('.').next().unwrap_or_default().to_snake_case());
    dialog::ask_path(world, "Save the variant as", FileKind::Preset, Some(&name), |world, path| {
        replacing(world, path, files::save_variant);
    });
}

/// Writes a new file, after asking if there is one of that name.
pub(super) fn replacing(
    world: &mut World,
    path: PathBuf,
    write: fn(&mut World, &std::path::Path) -> Result<(), crate::file::Problems>,
) {
    let question = disk::overwrite_question(None, &path);
    let write = move |world: &mut World| {
        let result = write(world, &path);
        dialog::report(world, result);
    };
    match question {
        Some(question) => dialog::ask(world, question, vec![answer("Replace", write)]),
        None => write(world),
    }
}

/// The ranks of the next steps of the character and of the level.
fn ranks(world: &mut World, way: Way) -> [Option<u64>; 2] {
    let character = Edited::selected(world).and_then(|edited| edited.document().history.rank(way));
    [character, world.get_resource::<LevelDocument>().and_then(|level| level.history.rank(way))]
}

pub(super) fn can_travel(world: &mut World, way: Way) -> bool {
    ranks(world, way) != [None; 2]
}

/// Undoes or redoes an edit, of the character or of the level.
pub(super) fn travel(world: &mut World, way: Way) {
    let [character, level] = ranks(world, way);
    if level > character {
        world.resource_mut::<LevelDocument>().travel(way);
    } else if let Some(mut edited) = Edited::selected(world) {
        edited.travel(way);
    }
}
