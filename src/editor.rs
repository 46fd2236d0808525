//! The editor's panels, for use in a game, and the editor itself.

mod actions;
mod catalogue;
mod dialog;
mod disk;
mod document;
mod files;
mod history;
mod host;
mod level_document;
mod models;
mod panels;
mod selection;
mod source;
mod style;
#[cfg(test)]
mod tests;
mod workbench;

use bevy::prelude::*;
use bevy_egui::{EguiPlugin, EguiPrimaryContextPass, egui};

pub(crate) use workbench::{Opening, Refusal, open};

/// Puts the inspector and the "Why not?" panel into any Bevy app, as two windows, with that
/// game's own modules and characters.
///
/// It adds `EguiPlugin` if the app has none. A game should ignore its keys while bevy_egui's
/// `EguiWantsInput` says so, as [`KeyboardPlugin`](crate::KeyboardPlugin) does.
#[derive(Clone, Copy, Debug, Default)]
pub struct CharacterEditorPlugin;

impl Plugin for CharacterEditorPlugin {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<EguiPlugin>() {
            app.add_plugins(EguiPlugin::default());
        }
        app.add_plugins(host::plugin).add_systems(EguiPrimaryContextPass, |world: &mut World| {
            if let Some(ctx) = host::egui_context(world) {
                show_windows(&ctx, world);
            }
        });
    }
}

fn show_windows(ctx: &egui::Context, world: &mut World) {
    style::add_icons(ctx);
    let screen = ctx.content_rect();
    egui::Window::new("Character")
        .default_pos([screen.right() - 360.0, 10.0])
        .default_size([340.0, screen.height() - 100.0])
        .show(ctx, |ui| {
            panels::characters::picker(ui, world);
            egui::MenuBar::new().ui(ui, |ui| {
                panels::menu::file_menu(ui, world, |_, _| {});
                panels::menu::edit_menu(ui, world, &[], false);
                ui.menu_button("Help", |ui| panels::help::menu(ui, world));
            });
            panels::inspector::show(ui, world);
        });
    egui::Window::new("Why not?")
        .default_pos([10.0, 10.0])
        .default_width(290.0)
        .vscroll(true)
        .show(ctx, |ui| panels::verdicts::show(ui, world));
    let mut cameras = world.query_filtered::<(&Camera, &GlobalTransform), With<Camera3d>>();
    if let Some((camera, transform)) = cameras.iter(world).find(|(camera, _)| camera.is_active) {
        panels::sketch::Lens::new(
            camera.clip_from_view(),
            transform.compute_transform(),
            ctx.layer_painter(egui::LayerId::background()),
        )
        .draw_sketch(world);
    }
    host::end_frame(ctx, world);
}
