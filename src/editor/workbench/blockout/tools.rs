//! The tool in hand.

use bevy::prelude::*;

use super::ruler::Ruler;
use crate::{
    editor::{level_document::LevelDocument, workbench::stage::Stage},
    level::draft::Item,
};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::editor) enum Tool {
    #[default]
    Play,
    Move,
    Turn,
    Size,
    Ruler,
    Teleport,
}

impl Tool {
    pub(super) fn selects(self) -> bool {
        matches!(self, Self::Move | Self::Turn | Self::Size)
    }
}

#[derive(Resource, Default)]
pub(in crate::editor) struct Tools {
    pub tool: Tool,
    /// What the next click puts down.
    pub(super) placing: Option<Item>,
    pub(super) ruler: Ruler,
    /// Of the list in the Build panel.
    pub(super) filter: String,
}

pub(in crate::editor::workbench) fn pick_tool(world: &mut World, tool: Tool) {
    let mut tools = world.resource_mut::<Tools>();
    (tools.tool, tools.placing, tools.ruler) = (tool, None, default());
    if !tool.selects() {
        world.resource_mut::<LevelDocument>().selected.clear();
    }
}

/// What a click does now, if that needs saying.
pub(in crate::editor::workbench) fn hint(world: &World) -> Option<String> {
    let (tools, has_selection) =
        (world.resource::<Tools>(), !world.resource::<LevelDocument>().selected.is_empty());
    let text = match tools.tool {
        _ if world.resource::<Stage>().is_away => return None,
        _ if tools.placing.is_some() => "Click where it should go. Escape cancels.",
        Tool::Play => return None,
        Tool::Ruler => "Click two points.",
        Tool::Teleport => "Click where the character should be.",
        _ if !has_selection => "Click a piece. Shift adds to the selection.",
        Tool::Move => "Drag it, or an arrow. Ctrl turns snapping off.",
        Tool::Turn => "Drag a ring. Ctrl turns snapping off.",
        Tool::Size => "Drag a face's handle, or a path's point. Ctrl turns snapping off.",
    };
    Some(text.to_owned())
}
