//! The editor's panels, for use in a game, and the editor itself.

mod dialog;
mod document;
mod files;
mod panels;
#[cfg(test)]
mod tests;
mod workbench;

use bevy::prelude::*;
use bevy_egui::{EguiContext, EguiPlugin, EguiPrimaryContextPass, PrimaryEguiContext, egui};

use crate::{arbiter::Verdicts, field::Settings, module::Sketch, motor::CharacterMotor, player::IsTyping};

pub(crate) use workbench::{Refusal, open};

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
        app.add_plugins(editing).add_systems(EguiPrimaryContextPass, |world: &mut World| {
            if let Some(ctx) = egui_context(world) {
                show_windows(&ctx, world);
            }
        });
    }
}

/// What the panels need, wherever they are shown.
fn editing(app: &mut App) {
    app.init_resource::<Selection>()
        .init_resource::<panels::inspector::Inspector>()
        .init_resource::<IsTyping>()
        .init_resource::<panels::verdicts::Lately>()
        .init_resource::<dialog::Dialogs>()
        .init_resource::<files::RecentFiles>()
        .add_systems(Update, (follow_selection, files::watch))
        .add_systems(FixedLast, panels::verdicts::note);
}

/// The character and the module that the panels show.
#[derive(Resource, Default, PartialEq)]
struct Selection {
    character: Option<Entity>,
    module: Option<&'static str>,
}

/// A module's values, from Copy.
#[derive(Resource, Clone)]
struct Clipboard(&'static str, Settings);

/// Keeps a character selected, and has it record what the panels show.
fn follow_selection(
    mut commands: Commands,
    mut selection: ResMut<Selection>,
    characters: Query<(Entity, Option<&Sketch>, Has<Verdicts>), With<CharacterMotor>>,
) {
    if selection.character.is_none_or(|character| !characters.contains(character)) {
        selection.character =
            characters.iter().map(|(character, ..)| character).min_by_key(|character| character.index_u32());
    }
    for (character, sketch, has_verdicts) in &characters {
        let is_selected = selection.character == Some(character);
        let wanted = selection.module.filter(|_| is_selected);
        if sketch.map(Sketch::module) != wanted && (is_selected || selection.is_changed()) {
            match wanted {
                Some(module) => commands.entity(character).try_insert(Sketch::of(module)),
                None => commands.entity(character).try_remove::<Sketch>(),
            };
        }
        if is_selected && !has_verdicts {
            commands.entity(character).try_insert(Verdicts::default());
        }
    }
}

fn egui_context(world: &mut World) -> Option<egui::Context> {
    let mut contexts = world.query_filtered::<&mut EguiContext, With<PrimaryEguiContext>>();
    Some(contexts.single_mut(world).ok()?.get_mut().clone())
}

fn show_windows(ctx: &egui::Context, world: &mut World) {
    let screen = ctx.content_rect();
    egui::Window::new("Character")
        .default_pos([screen.right() - 360.0, 10.0])
        .default_size([340.0, screen.height() - 100.0])
        .show(ctx, |ui| {
            panels::characters::picker(ui, world);
            egui::MenuBar::new().ui(ui, |ui| {
                panels::menu::file_menu(ui, world, |_, _| {});
                panels::menu::edit_menu(ui, world);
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
        panels::sketch::Lens::new(camera, transform, ctx.layer_painter(egui::LayerId::background()))
            .draw_sketch(world);
    }
    end_frame(ctx, world);
}

fn end_frame(ctx: &egui::Context, world: &mut World) {
    dialog::show(ctx, world);
    let is_typing = ctx.egui_wants_keyboard_input() || world.resource::<dialog::Dialogs>().is_open();
    world.insert_resource(IsTyping(is_typing));
}
