//! "Why not?": each module with the arbiter's verdict on it.

use std::collections::VecDeque;

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_egui::egui::{self, Color32, RichText};

use super::families;
use crate::{
    arbiter::{Ruling, Verdict, Verdicts},
    editor::{selection::Selection, style::MODIFIED},
    module::Miss,
};

/// The last few verdicts on each module of the selected character: most pass too quickly to read.
#[derive(Resource, Default)]
pub(in crate::editor) struct Lately {
    character: Option<Entity>,
    /// The latest first, each with the nearest that it came.
    modules: HashMap<&'static str, VecDeque<(Verdict, Option<Miss>)>>,
}

impl Lately {
    const MOST: usize = 6;

    pub fn forget(&mut self) {
        self.modules.clear();
    }

    pub fn note(&mut self, verdicts: &Verdicts) {
        for Ruling { module, verdict, .. } in verdicts.iter() {
            let (known, miss) = (self.modules.entry(module.name).or_default(), verdicts.miss(module.name));
            match known.front_mut().filter(|(last, _)| last == verdict) {
                Some((_, nearest)) => {
                    *nearest =
                        nearest.iter().copied().chain(miss).min_by(|a, b| a.amount.total_cmp(&b.amount))
                }
                None => known.push_front((*verdict, miss)),
            }
            known.truncate(Self::MOST);
        }
    }
}

pub(in crate::editor) fn note(
    selection: Res<Selection>,
    characters: Query<&Verdicts>,
    mut lately: ResMut<Lately>,
) {
    if lately.character != selection.character {
        *lately = Lately { character: selection.character, ..default() };
    }
    selection
        .character
        .and_then(|character| characters.get(character).ok())
        .inspect(|verdicts| lately.note(verdicts));
}

pub(in crate::editor) fn show(ui: &mut egui::Ui, world: &mut World) {
    let character = world.resource::<Selection>().character;
    let verdicts =
        character.and_then(|character| world.get::<Verdicts>(character)).cloned().unwrap_or_default();
    if verdicts.iter().next().is_none() {
        ui.weak("Each module of the character appears here, with why it runs or does not.");
    }
    ui.spacing_mut().item_spacing.y = 1.0;
    for group in families::grouped(verdicts.iter().map(|ruling| (ruling.module, ruling.priority))) {
        families::heading(ui, group[0]);
        for ruling in
            group.iter().filter_map(|info| verdicts.iter().find(|ruling| ruling.module.name == info.name))
        {
            row(ui, world, ruling, &verdicts);
        }
    }
}

fn row(ui: &mut egui::Ui, world: &mut World, ruling: &Ruling, verdicts: &Verdicts) {
    let (name, detail) = (ruling.module.name, verdicts.detail(ruling.module.name));
    let is_selected = world.resource::<Selection>().module == Some(name);
    let color = match ruling.verdict {
        Verdict::Running | Verdict::Fired => Color32::from_rgb(120, 220, 140),
        Verdict::MissingNeed(_) => ui.visuals().warn_fg_color,
        Verdict::Outranked(_) | Verdict::Blocked(_) => Color32::from_rgb(230, 200, 110),
        _ if detail.is_some() => MODIFIED,
        _ => Color32::from_gray(165),
    };
    let text = RichText::new(detail.map_or_else(|| ruling.verdict.to_string(), str::to_owned))
        .color(color)
        .size(12.0);
    let is_narrow = ui.available_width() < 240.0;
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let priority = egui::Label::new(RichText::new(ruling.priority.to_string()).weak());
        ui.add_sized([18.0, 16.0], priority)
            .on_hover_text("Its priority. Of those that could run, the highest does.");
        let title = egui::Button::selectable(is_selected, ruling.module.title())
            .right_text("")
            .min_size([98.0, 16.0].into())
            .small();
        if ui.add(title).on_hover_text("Show its values, its probes and its last verdicts").clicked() {
            world.resource_mut::<Selection>().module = (!is_selected).then_some(name);
        }
        if !is_selected && !is_narrow {
            steady_label(ui, name, text.clone());
        }
    });
    if !is_selected && is_narrow {
        ui.indent(name, |ui| steady_label(ui, name, text.clone()));
    }
    if is_selected {
        ui.indent(name, |ui| {
            ui.add(egui::Label::new(text).wrap());
            for (verdict, miss) in world.resource::<Lately>().modules.get(name).into_iter().flatten().skip(1)
            {
                let text = miss.map_or_else(
                    || format!("before: {verdict}"),
                    |miss| format!("before: {verdict}: {miss}"),
                );
                let color = miss.map_or(Color32::from_gray(140), |_| MODIFIED);
                ui.add(egui::Label::new(RichText::new(text).color(color).size(12.0).italics()).wrap());
            }
        });
    }
}

/// It wraps, and keeps the most height that it has needed, so that rows do not jump about as verdicts change.
fn steady_label(ui: &mut egui::Ui, name: &str, text: RichText) {
    let id = egui::Id::new(("verdict height", name, ui.available_width() as i32));
    ui.vertical(|ui| {
        ui.set_min_height(ui.data(|data| data.get_temp(id)).unwrap_or(0.0));
        // Level with the title, which is a button.
        ui.add_space(2.0);
        ui.add(egui::Label::new(text).wrap());
        let height = ui.min_rect().height();
        ui.data_mut(|data| data.insert_temp(id, height));
    });
}
