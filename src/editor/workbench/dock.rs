//! The window: the menu bar and the docked panels.

use std::path::PathBuf;

use bevy::{prelude::*, window::WindowCloseRequested};
use bevy_egui::egui;
use egui_dock::{DockArea, DockState, TabViewer};

use super::{
    controls, figures,
    layout::{Tab, default_layout},
    level_art,
    preferences::Preferences,
    scene,
    stage::Stage,
    staging, timeline, viewport,
};
use crate::editor::{
    dialog::{self, PathRequest},
    document::Edited,
    host, models,
    panels::{inspector, menu, verdicts},
    selection::Selection,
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
            Tab::Inspector => inspector::show,
            Tab::Verdicts => verdicts::show,
            Tab::Timeline => timeline::show,
            Tab::Scene => scene::show,
            Tab::Figures => figures::show,
            Tab::Controls => controls::show,
        };
        show(ui, self.0);
    }

    fn is_closeable(&self, _: &Tab) -> bool {
        false
    }

    fn scroll_bars(&self, tab: &Tab) -> [bool; 2] {
        [false, !matches!(tab, Tab::Viewport | Tab::Inspector | Tab::Timeline)]
    }
}

pub(in crate::editor) fn show(ui: &mut egui::Ui, world: &mut World) {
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
        if ui.button("Open a level…").clicked() {
            dialog::ask_path(
                world,
                PathRequest {
                    title: "Open a level or a glTF file",
                    verb: "Open",
                    ending: None,
                    then: open_level,
                },
                "",
            );
        }
        if ui.button("Open a model…").clicked() {
            models::choose(world);
        }
        if ui.button("Quit").clicked() {
            quit(world);
        }
    });
    menu::edit_menu(ui, world);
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
}

fn open_level(world: &mut World, path: PathBuf) {
    let result =
        staging::open_level(&path, world.resource()).map(|level| staging::change_level(world, level));
    dialog::report(world, result);
}

fn quit(world: &mut World) {
    let characters = world.resource::<Stage>().characters.clone();
    let unsaved: Vec<_> = characters
        .into_iter()
        .filter_map(|character| {
            Some((character, Edited::of(world, character).filter(Edited::is_unsaved)?.document().title()))
        })
        .collect();
    let exit = |world: &mut World| _ = world.write_message(AppExit::Success);
    let Some(&(first, _)) = unsaved.first() else { return exit(world) };
    world.resource_mut::<Selection>().character = Some(first);
    let titles = unsaved.into_iter().map(|(_, title)| title).collect::<Vec<_>>().join(", ");
    dialog::ask(
        world,
        format!("There are unsaved changes in {titles}."),
        vec![dialog::answer("Save", dialog::save), dialog::answer("Discard and quit", exit)],
    );
}

/// The window's title, its close button, and files that are dropped on it.
fn follow_window(world: &mut World) {
    let title = Edited::selected(world).map(|edited| {
        format!(
            "{}{} - Character Modules",
            edited.document().title(),
            if edited.is_unsaved() { " *" } else { "" }
        )
    });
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
    if !is_gltf(&path) {
        let is_level =
            path.file_name().unwrap_or_default().to_string_lossy().to_lowercase().contains(".level.");
        return if is_level { open_level(world, path) } else { dialog::open(world, path) };
    }
    match Gltf::read(&path).map(|gltf| content_of(&gltf)) {
        Ok(Content::Level) => open_level(world, path),
        Ok(Content::Character) => models::wear_or_take_clips(world, path),
        Ok(Content::Clips) => models::take_clips(world, path),
        Err(problem) => dialog::report(world, Err(problem.into())),
    }
}

fn drain<M: Message>(world: &mut World) -> Vec<M> {
    world.get_resource_mut::<Messages<M>>().map(|mut messages| messages.drain().collect()).unwrap_or_default()
}
