//! "Why not?": each module with the arbiter's verdict on it.

use std::collections::VecDeque;

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, RichText};

use crate::{
    arbiter::{Ruling, Verdict, Verdicts},
    editor::{
        selection::Selection,
        style::{MODIFIED, SLOTS},
    },
};

/// The last few verdicts on each module of the selected character: most pass too quickly to read.
#[derive(Resource, Default)]
pub(in crate::editor) struct Lately {
    character: Option<Entity>,
    pub modules: bevy::platform::collections::HashMap<&'static str, VecDeque<Verdict>>,
}

pub(in crate::editor) fn note(
    selection: Res<Selection>,
    characters: Query<&Verdicts>,
    mut lately: ResMut<Lately>,
) {
    if lately.character != selection.character {
        *lately = Lately { character: selection.character, ..default() };
    }
    for ruling in selection
        .character
        .and_then(|character| characters.get(character).ok())
        .into_iter()
        .flat_map(Verdicts::iter)
    {
        let verdicts = lately.modules.entry(ruling.module.name).or_default();
        if verdicts.front() != Some(&ruling.verdict) {
            verdicts.push_front(ruling.verdict);
            verdicts.truncate(6);
        }
    }
}

pub(in crate::editor) fn show(ui: &mut egui::Ui, world: &mut World) {
    let verdicts = world
        .resource::<Selection>()
        .character
        .and_then(|character| world.get::<Verdicts>(character))
        .cloned()
        .unwrap_or_default();
    if verdicts.iter().next().is_none() {
        ui.weak("Each module of the character appears here, with why it runs or does not.");
    }
    ui.spacing_mut().item_spacing.y = 1.0;
    for slot in SLOTS.into_iter().filter(|slot| verdicts.iter().any(|ruling| ruling.module.slot == *slot)) {
        ui.add_space(3.0);
        ui.strong(format!("{}s, highest priority first", slot.kind()));
        for ruling in verdicts.iter().filter(|ruling| ruling.module.slot == slot) {
            row(ui, world, ruling, verdicts.detail(ruling.module.name));
        }
    }
}

fn row(ui: &mut egui::Ui, world: &mut World, ruling: &Ruling, detail: Option<&str>) {
    let name = ruling.module.name;
    let is_selected = world.resource::<Selection>().module == Some(name);
    let color = match ruling.verdict {
        Verdict::Running | Verdict::Fired => Color32::from_rgb(120, 220, 140),
        Verdict::MissingNeed(_) => ui.visuals().warn_fg_color,
        Verdict::Outranked(_) | Verdict::Blocked(_) => Color32::from_rgb(230, 200, 110),
        _ if detail.is_some() => MODIFIED,
        _ => Color32::from_gray(165),
    };
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.add_sized([18.0, 16.0], egui::Label::new(RichText::new(ruling.priority.to_string()).weak()));
        let title = egui::Button::selectable(is_selected, ruling.module.title())
            .right_text("")
            .min_size([97.0, 16.0].into())
            .small();
        if ui.add(title).on_hover_text("Show its values, its probes and its last verdicts").clicked() {
            world.resource_mut::<Selection>().module = (!is_selected).then_some(name);
        }
        let text = detail.map_or_else(|| ruling.verdict.to_string(), str::to_owned);
        ui.add(egui::Label::new(RichText::new(text).color(color)).truncate());
    });
    if is_selected {
        for verdict in world.resource::<Lately>().modules.get(name).into_iter().flatten().skip(1) {
            ui.horizontal(|ui| {
                ui.add_space(24.0);
                ui.add(
                    egui::Label::new(
                        RichText::new(format!("before: {verdict}")).color(Color32::from_gray(140)).italics(),
                    )
                    .truncate(),
                );
            });
        }
    }
}
