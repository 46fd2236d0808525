//! A level as it is edited. Each thing keeps the keys that it was written with, so a save changes only what was edited.

mod item;
mod keys;
mod merge;
mod sizing;

use std::{path::Path, sync::Arc};

use bevy::prelude::*;

pub(crate) use {
    item::{Content, Item, ItemId, Kind},
    keys::{Keys, tidy},
};

use super::layout::Level;
use crate::{
    appearance::absolute,
    file::{Findings, Node, Problems, Severity, VERSION, Value},
    module::Marker,
};

/// Cheap to clone: its versions share the things that they have in common.
#[derive(Clone, Debug)]
pub(crate) struct Draft {
    pub name: String,
    /// One of them is the spawn.
    pub items: Vec<Arc<Item>>,
}

impl PartialEq for Draft {
    fn eq(&self, other: &Self) -> bool {
        let is_same =
            |(one, other): (&Arc<Item>, &Arc<Item>)| Arc::ptr_eq(one, other) || one.keys == other.keys;
        self.name == other.name
            && self.items.len() == other.items.len()
            && self.items.iter().zip(&other.items).all(is_same)
    }
}

const LISTS: [(Kind, &str); 3] =
    [(Kind::Station, "stations"), (Kind::Goal, "goals"), (Kind::Piece, "pieces")];

impl Draft {
    /// Reads the built-in level, a level file or a glTF file.
    pub fn open(path: &Path, markers: &[Marker]) -> Result<Self, Problems> {
        Self::read(&Level::written(path)?, path, markers)
    }

    /// `file` is where it is written.
    pub fn read(value: &Value, file: &Path, markers: &[Marker]) -> Result<Self, Problems> {
        let (findings, folder, place) =
            (Findings::default(), file.with_file_name(""), file.display().to_string());
        let level = Level::read_inline(&Node::root(value, &place, &findings), &folder, markers);
        let (level, _) = findings.conclude(level, Severity::Warning)?;
        let (start, written) = (level.start(), Keys::of(value));
        let mut spawn = Keys::default().with("at", start.translation);
        spawn.set(
            "facing",
            (start.rotation != Quat::IDENTITY)
                .then(|| level.facing.map_or(*start.forward(), Vec3::from).into()),
        );

        let contents = (level.stations.into_iter().map(Content::Station))
            .chain(level.goals.into_iter().map(Content::Goal))
            .chain(level.pieces.into_iter().map(Content::Piece));
        let values = LISTS.iter().flat_map(|(_, key)| match written.get(key) {
            Some(Value::List(values)) => values.as_slice(),
            _ => &[],
        });
        let item = |(keys, content)| {
            let item = Item { id: ItemId::new(), keys, content };
            Arc::new(Item {
                keys: item.with_file(|file| absolute(&folder.join(file.replace('\\', "/")))),
                ..item
            })
        };
        let all = std::iter::once((spawn, Content::Spawn)).chain(values.map(Keys::of).zip(contents));
        Ok(Self { name: level.name, items: all.map(item).collect() })
    }

    /// As a file has it. `path_of` gives the path to write for a glTF file.
    pub fn to_value(&self, path_of: impl Fn(&str) -> String) -> Value {
        let spawn = self.of(Kind::Spawn).next().map(|spawn| spawn.keys.clone()).unwrap_or_default();
        let list = |(kind, key)| {
            let values = Vec::from_iter(self.of(kind).map(|item| item.with_file(&path_of).into()));
            (key, (!values.is_empty()).then_some(Value::List(values)))
        };
        let head = [
            ("version", Some(Value::Number(VERSION.into()))),
            ("name", (!self.name.is_empty()).then(|| self.name.as_str().into())),
            ("spawn", spawn.get("at").cloned()),
            ("facing", spawn.get("facing").cloned()),
        ];
        Value::map(head.into_iter().chain(LISTS.map(list)))
    }

    /// To be played. No scenario can name it.
    pub fn level(&self) -> Level {
        let mut level = Level { name: self.name.clone(), ..default() };
        for item in &self.items {
            match &item.content {
                Content::Spawn => {
                    level.spawn = item.keys.vector("at");
                    level.facing = item.keys.vector("facing").and_then(|facing| Dir3::new(facing).ok());
                }
                Content::Station(station) => level.stations.push(station.clone()),
                Content::Goal(goal) => level.goals.push(goal.clone()),
                Content::Piece(piece) => level.pieces.push(piece.clone()),
            }
        }
        level
    }

    pub fn of(&self, kind: Kind) -> impl Iterator<Item = &Arc<Item>> {
        self.items.iter().filter(move |item| item.kind() == kind)
    }

    pub fn get(&self, id: ItemId) -> Option<&Arc<Item>> {
        self.items.iter().find(|item| item.id == id)
    }

    /// Replaces the thing of the same id, or else adds it after the last of its kind.
    pub fn put(&mut self, item: Item) {
        match self.items.iter_mut().find(|known| known.id == item.id) {
            Some(known) => *known = item.into(),
            None => {
                let last = self.items.iter().rposition(|known| known.kind() <= item.kind());
                self.items.insert(last.map_or(0, |last| last + 1), item.into());
            }
        }
    }

    /// Reads a glTF file again, in each piece that has it.
    pub fn read_again(&mut self, file: &Path, markers: &[Marker]) -> Result<(), Problems> {
        for item in
            self.items.iter_mut().filter(|item| item.file().is_some_and(|own| Path::new(&own) == file))
        {
            *item = Item::read(item.id, Kind::Piece, item.keys.clone(), None, markers)?.into();
        }
        Ok(())
    }
}
