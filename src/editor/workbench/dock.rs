//! The window: the menu bar and the docked panels.

use std::path::PathBuf;

use bevy::{prelude::*, window::WindowCloseRequested};
use bevy_egui::egui;
use egui_dock::{DockArea, DockState, TabViewer};

use super::{
    blockout, compare, controls,
    layout::{Tab, bring_up, default_layout},
    level_art, levels,
    preferences::Preferences,
    reach, recordings, scene,
    stage::Stage,
    timeline, tuning, viewport,
};
use crate::editor::{
    actions::{self, Work},
    dialog,
    disk::is_named_as,
    document::Edited,
    host,
    level_document::LevelDocument,
    models,
    panels::{help, inspector, menu, verdicts},
    style,
};
use crate::{
    file::gltf::{Gltf, is_gltf},
    rig::{Content, content_of},
};

struct Panels<'w>(&'w mut World);

impl TabViewer for Panels<'_> {
    type Tab = Tab;

    fn title(&mut self, tab: &mut Tab) -> egui::WidgetText {
        tab.title().into()
    }

    fn ui(&mut self, ui: &mut egui::Ui, tab: &mut Tab) {
        let show = match tab {
            Tab::Viewport => viewport::show,
            Tab::Inspector => |ui: &mut egui::Ui, world: &mut World| {
                if !blockout::show_properties(ui, world) {
                    inspector::show(ui, world);
                }
            },
            Tab::Build => blockout::show_palette,
            Tab::Compare => compare::show,
            Tab::Verdicts => verdicts::show,
            Tab::Timeline => timeline::show,
            Tab::Scene => scene::show,
            Tab::Figures => tuning::show,
            Tab::Reach => reach::show,
            Tab::Controls => controls::show,
        };
        show(ui, self.0);
    }

    fn is_closeable(&self, _: &Tab) -> bool {
        false
    }

    fn scroll_bars(&self, tab: &Tab) -> [bool; 2] {
        [false, !matches!(tab, Tab::Viewport | Tab::Inspector | Tab::Timeline | Tab::Build)]
    }
}

pub(in crate::editor) fn show(ui: &mut egui::Ui, world: &mut World) {
    style::add_icons(ui.ctx());
    ui.ctx().set_theme(egui::Theme::Dark);
    ui.ctx().global_style_mut(|style| {
        style.visuals.widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(200);
        style.visuals.widgets.inactive.fg_stroke.color = egui::Color32::from_gray(215);
        style.visuals.weak_text_color = Some(egui::Color32::from_gray(140));
    });
    egui::Panel::top("menu").show_inside(ui, |ui| egui::MenuBar::new().ui(ui, |ui| menus(ui, world)));
    let mut layout =
        std::mem::replace(&mut world.resource_mut::<Preferences>().layout, DockState::new(Vec::new()));
    let dock = DockArea::new(&mut layout).style(egui_dock::Style::from_egui(ui.style()));
    dock.show_leaf_close_all_buttons(false)
        .show_leaf_collapse_buttons(false)
        .show_inside(ui, &mut Panels(world));
    world.resource_mut::<Preferences>().layout = layout;
    follow_window(world);
    host::end_frame(ui.ctx(), world);
}

fn menus(ui: &mut egui::Ui, world: &mut World) {
    menu::file_menu(ui, world, |ui, world| {
        ui.separator();
        if ui.button("Open a model…").clicked() {
            models::choose(world);
        }
        if ui.button("Open a recording…").clicked() {
            recordings::choose_and_open(world);
        }
        if ui.button("Save recording…").clicked() {
            recordings::choose_and_save(world);
        }
        ui.separator();
        if ui.button("Quit").clicked() {
            quit(world);
        }
    });
    let has_selection = !world.resource::<LevelDocument>().selected.is_empty();
    menu::edit_menu(ui, world, &blockout::EDITS, has_selection);
    ui.menu_button("Level", |ui| levels::menu(ui, world));
    ui.menu_button("View", |ui| {
        let preferences = world.resource_mut::<Preferences>().into_inner();
        ui.checkbox(&mut preferences.shows_trail, "Trail");
        ui.checkbox(&mut preferences.shows_arc, "Jump arc");
        ui.checkbox(&mut preferences.shows_colliders, level_art::SWITCH);
        ui.separator();
        for tab in Tab::CLOSABLE {
            let place = preferences.layout.find_tab(&tab);
            if ui.checkbox(&mut place.is_some(), tab.title()).clicked() {
                match place {
                    Some(place) => drop(preferences.layout.remove_tab(place)),
                    None => drop(preferences.layout.add_window(vec![tab])),
                }
            }
        }
        if ui.button("Reset the layout").clicked() {
            preferences.layout = default_layout();
        }
    });
    ui.menu_button("Help", |ui| {
        help::menu(ui, world);
        if ui.button("Keys").clicked() {
            bring_up(&mut world.resource_mut::<Preferences>().layout, Tab::Controls);
        }
        ui.separator();
        ui.weak(concat!("Version ", env!("CARGO_PKG_VERSION")));
    });
    let level = world.resource::<LevelDocument>();
    let title = format!("Level: {}{}", level.title(), if level.is_unsaved() { " *" } else { "" });
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| ui.weak(title));
}

fn quit(world: &mut World) {
    let characters = world.resource::<Stage>().characters.clone();
    let mut unsaved = Vec::from_iter(characters.into_iter().flat_map(|character| Work::of(world, character)));
    unsaved.extend(Work::unsaved_level(world));
    actions::discarding(world, unsaved, |world| _ = world.write_message(AppExit::Success));
}

/// The window's title, its close button, and files that are dropped on it.
fn follow_window(world: &mut World) {
    let title = Edited::selected(world).map(|edited| format!("{} - Character Modules", edited.title()));
    for mut window in world
        .query::<&mut Window>()
        .iter_mut(world)
        .filter(|window| title.as_ref().is_some_and(|title| *title != window.title))
    {
        window.title = title.clone().unwrap_or_default();
    }
    if drain::<WindowCloseRequested>(world).pop().is_some() {
        quit(world);
    }
    for dropped in drain::<FileDragAndDrop>(world) {
        if let FileDragAndDrop::DroppedFile { path_buf: path, .. } = dropped {
            take_file(world, path);
        }
    }
}

fn take_file(world: &mut World, path: PathBuf) {
    if is_named_as(&path, "level") {
        return levels::open(world, path);
    } else if is_named_as(&path, "scenario") {
        return recordings::open(world, path);
    } else if !is_gltf(&path) {
        return actions::open(world, path);
    }
    let is_building = world.resource::<blockout::Tools>().tool != blockout::Tool::Play;
    match Gltf::read(&path).map(|gltf| content_of(&gltf)) {
        Ok(Content::Level) if is_building => blockout::place_file(world, path),
        Ok(Content::Level) => levels::open(world, path),
        Ok(Content::Character) => models::wear_or_take_clips(world, path),
        Ok(Content::Clips) => models::take_clips(world, path),
        Err(problem) => _ = dialog::report(world, Err(problem.into())),
    }
}

fn drain<M: Message>(world: &mut World) -> Vec<M> {
    world.get_resource_mut::<Messages<M>>().map(|mut messages| messages.drain().collect()).unwrap_or_default()
}
