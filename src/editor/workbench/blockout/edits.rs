//! The changes that the tools and the panels make to the level.

use std::sync::Arc;

use bevy::prelude::*;
use bevy_egui::egui::{Id, Key, Modifiers};

use super::{
    guides,
    tools::{Tool, Tools},
};
use crate::{
    editor::{
        dialog,
        level_document::LevelDocument,
        panels::{choices::fresh_name, menu},
    },
    file::Problems,
    level::draft::{Item, ItemId, Keys, Kind},
    module::ModuleRegistry,
};

pub(in crate::editor::workbench) const EDITS: [menu::Item; 2] = [
    menu::item("Duplicate", Modifiers::COMMAND, Key::D, duplicate),
    menu::item("Delete", Modifiers::NONE, Key::Delete, delete),
];

/// Writes some things anew. If one cannot be read so, nothing changes, and the cause is returned.
pub(super) fn rewrite(
    world: &mut World,
    changes: Vec<(Arc<Item>, Keys)>,
    gesture: Option<Id>,
) -> Result<(), Problems> {
    let (markers, draft) =
        (world.resource::<ModuleRegistry>().markers(), world.resource::<LevelDocument>().draft());
    // In most frames of a drag, snapping leaves it as it is.
    let changed =
        changes.into_iter().filter(|(item, keys)| draft.get(item.id).is_some_and(|now| now.keys != *keys));
    let items = Result::<Vec<_>, _>::from_iter(changed.map(|(item, keys)| item.rewritten(keys, markers)))?;
    if !items.is_empty() {
        world
            .resource_mut::<LevelDocument>()
            .edit(gesture, |draft| items.into_iter().for_each(|item| draft.put(item)));
    }
    Ok(())
}

/// Adds some things, and selects them.
pub(super) fn add(world: &mut World, items: Vec<Item>) {
    let mut document = world.resource_mut::<LevelDocument>();
    let ids = Vec::from_iter(items.iter().map(|item| item.id));
    document.edit(None, |draft| items.into_iter().for_each(|item| draft.put(item)));
    document.selected = ids;
    let mut tools = world.resource_mut::<Tools>();
    tools.tool = if tools.tool.selects() { tools.tool } else { Tool::Move };
}

/// `stem`, or that with the first number that no other of its kind has.
pub(super) fn free_name(document: &LevelDocument, kind: Kind, stem: &str) -> String {
    let stem = stem.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end();
    fresh_name(stem, |name| document.draft().of(kind).any(|item| item.keys.text("name") == name))
}

/// The copies go beside the selection, where they can be seen.
pub(super) fn duplicate(world: &mut World) {
    let (document, markers) =
        (world.resource::<LevelDocument>(), world.resource::<ModuleRegistry>().markers());
    let items = Vec::from_iter(document.selection().into_iter().filter(|item| item.kind() != Kind::Spawn));
    let reach = items.iter().flat_map(|item| guides::corners(item).map(|corner| corner.x));
    let (least, most) = reach.fold((f32::MAX, f32::MIN), |(least, most), x| (x.min(least), x.max(most)));
    let offset = Vec3::X * (most - least - 1e-3).ceil().max(1.0);
    let copy = |item: &Arc<Item>| {
        let mut keys = item.placed(item.pose().with_translation(item.pose().translation + offset));
        if !item.keys.text("name").is_empty() {
            keys = keys.with("name", free_name(document, item.kind(), item.keys.text("name")).as_str());
        }
        item.rewritten(keys, markers).map(|copy| Item { id: ItemId::new(), ..copy })
    };
    let result = Result::from_iter(items.iter().map(copy)).map(|copies| add(world, copies));
    dialog::report(world, result);
}

pub(super) fn delete(world: &mut World) {
    let mut document = world.resource_mut::<LevelDocument>();
    let selected = std::mem::take(&mut document.selected);
    document.edit(None, |draft| {
        draft.items.retain(|item| item.kind() == Kind::Spawn || !selected.contains(&item.id))
    });
}

pub(super) fn select(world: &mut World, item: Option<ItemId>, is_adding: bool) {
    let selected = &mut world.resource_mut::<LevelDocument>().into_inner().selected;
    let was_selected = item.is_some_and(|item| selected.contains(&item));
    selected.retain(|known| is_adding && Some(*known) != item);
    selected.extend(item.filter(|_| !(is_adding && was_selected)));
    let mut tools = world.resource_mut::<Tools>();
    tools.tool = if tools.tool.selects() { tools.tool } else { Tool::Move };
}
