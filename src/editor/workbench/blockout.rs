//! Blocking out a level: the tools in the viewport, the Build panel, and a piece's rows in the inspector.

mod edits;
mod fields;
mod gizmo;
mod guides;
mod markers;
mod palette;
mod picking;
mod properties;
mod ruler;
mod toolbar;
mod tools;

use bevy::prelude::*;
use bevy_egui::egui::{self, Key};

pub(super) use {
    edits::EDITS,
    palette::{place_file, show as show_palette},
    properties::show as show_properties,
    toolbar::{show as show_toolbar, station_slider},
    tools::{Tool, Tools, hint, pick_tool},
};

use super::{preferences::Preferences, reach, stage::Stage, staging};
use crate::editor::{
    level_document::LevelDocument,
    panels::{inspector::is_held, sketch::Lens},
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Tools>().init_resource::<gizmo::Dragging>();
}

/// Follows the pointer in the viewport, and draws the tools. Returns whether a drag is theirs, and not the camera's.
pub(super) fn interact(ui: &egui::Ui, response: &egui::Response, lens: &Lens, world: &mut World) -> bool {
    if !is_held(ui) {
        world.resource_mut::<LevelDocument>().history.gesture = None;
    }
    if world.resource::<Stage>().is_away {
        return false;
    }
    if ui.input(|input| input.key_pressed(Key::Escape)) && !world.resource::<crate::player::IsTyping>().0 {
        let is_busy = world.resource::<Tools>().placing.is_some()
            || !world.resource::<LevelDocument>().selected.is_empty();
        let tool = if is_busy { world.resource::<Tools>().tool } else { Tool::Play };
        world.resource_mut::<LevelDocument>().selected.clear();
        pick_tool(world, tool);
    }
    let modifiers = ui.input(|input| input.modifiers);
    let step = if modifiers.command { 0.0 } else { world.resource::<Preferences>().snap };
    let (pointer, is_clicked) =
        (response.hover_pos().or(response.interact_pointer_pos()), response.clicked());
    let (tool, ray) = (world.resource::<Tools>().tool, pointer.map(|at| lens.ray(at)));
    if world.resource::<Tools>().placing.is_some() {
        guides::show(lens, world);
        ray.inspect(|ray| palette::put_down(world, lens, *ray, step, is_clicked));
        return false;
    }
    match (tool, ray.filter(|_| is_clicked)) {
        (Tool::Play, Some(_)) => pointer.into_iter().for_each(|at| reach::click(world, lens, at)),
        (Tool::Play, None) => {}
        (Tool::Ruler, _) => {
            let point = ray.and_then(|ray| picking::surface(world, ray, None)).map(|hit| hit.on_grid(step));
            world.resource_mut::<Tools>().ruler.follow(lens, point, is_clicked);
        }
        (Tool::Teleport, ray) => {
            ray.and_then(|ray| picking::surface(world, ray, None))
                .inspect(|hit| staging::teleport(world, hit.point, None));
        }
        (_, clicked) => {
            guides::show(lens, world);
            let is_on_handle = gizmo::follow(ui, response, lens, world, step);
            guides::show_gaps(lens, world);
            if let Some(ray) = clicked.filter(|_| !is_on_handle) {
                let item = picking::anything(world, ray).map(|hit| hit.item);
                edits::select(world, item, modifiers.shift);
            }
        }
    }
    tool.selects() && world.resource::<gizmo::Dragging>().0.is_some()
}
