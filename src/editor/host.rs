//! What the panels need of their app, whether that is a game or the editor.

use bevy::{prelude::*, time::common_conditions::on_real_timer};
use bevy_egui::{EguiContext, PrimaryEguiContext, egui};

use super::{
    catalogue, dialog, files, panels,
    selection::{Attention, Selection, follow_selection},
};
use crate::player::IsTyping;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Selection>()
        .init_resource::<Attention>()
        .init_resource::<panels::inspector::Inspector>()
        .init_resource::<panels::rulebook::LevelNames>()
        .init_resource::<IsTyping>()
        .init_resource::<panels::verdicts::Lately>()
        .init_resource::<dialog::Dialogs>()
        .init_resource::<files::RecentFiles>()
        .init_resource::<catalogue::Catalogue>()
        .init_resource::<panels::help::Help>()
        .add_systems(Update, follow_selection)
        .add_systems(
            Update,
            (files::watch, catalogue::follow_folder).run_if(on_real_timer(files::WATCH_EVERY)),
        )
        .add_systems(FixedLast, panels::verdicts::note);
}

pub(super) fn egui_context(world: &mut World) -> Option<egui::Context> {
    let mut contexts = world.query_filtered::<&mut EguiContext, With<PrimaryEguiContext>>();
    Some(contexts.single_mut(world).ok()?.get_mut().clone())
}

pub(super) fn end_frame(ctx: &egui::Context, world: &mut World) {
    panels::help::show(ctx, world);
    dialog::show(ctx, world);
    let is_typing = ctx.egui_wants_keyboard_input() || world.resource::<dialog::Dialogs>().is_open();
    world.insert_resource(IsTyping(is_typing));
}
