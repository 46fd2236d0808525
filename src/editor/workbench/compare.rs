//! The Compare panel: the ghost's preset, the figures of both, and the values that differ.

use bevy::prelude::*;
use bevy_egui::egui::{self, RichText};

use super::{
    figures::{Figures, Measurer},
    ghost::{self, Ghost},
};
use crate::{
    editor::{
        catalogue::{self, Catalogue},
        document::Edited,
        style::{self, ACCENT},
    },
    preset::Preset,
    search::{JumpPart, Quantity},
};

pub(super) fn show(ui: &mut egui::Ui, world: &mut World) {
    let Some(own) = Edited::selected(world).map(|edited| edited.revision()) else { return };
    let label = |name: Option<&std::path::Path>| name.map_or("none".to_owned(), catalogue::label);
    let chosen = world.resource::<Ghost>().name.clone();
    ui.horizontal(|ui| {
        let title = ui.label("Ghost");
        let combo =
            egui::ComboBox::from_id_salt("ghost").width(ui.available_width()).height(420.0).truncate();
        let combo = combo.selected_text(label(chosen.as_deref())).show_ui(ui, |ui| {
            let names = world
                .resource::<Catalogue>()
                .names()
                .into_iter()
                .map(Some)
                .filter(|name| *name != own.source.name);
            for name in std::iter::once(None).chain(names) {
                if ui.selectable_label(name == chosen, label(name.as_deref())).clicked() {
                    ghost::choose(world, name);
                }
            }
        });
        combo.response.labelled_by(title.id);
    });
    style::problems(ui, &world.resource::<Ghost>().errors);
    let Some(other) = world.resource::<Ghost>().preset().cloned() else {
        ui.weak("Pick another preset. It runs beside the character, on the same input.");
        return;
    };
    ui.horizontal_wrapped(|ui| {
        if ui
            .button("Line up")
            .on_hover_text("Brings the ghost to the character. So do a station and a respawn.")
            .clicked()
        {
            world.resource_mut::<Ghost>().put_back(None);
        }
        ui.weak("The ` key switches to the last preset.");
    });
    let figures = world.resource_mut::<Figures>().into_inner();
    (figures.own.is_seen, figures.ghost.is_seen) = (true, true);
    let name = |preset: &Preset| {
        if preset.name().is_empty() { "Untitled".to_owned() } else { preset.name().to_owned() }
    };
    table(ui, "Figures", [name(&own.preset), name(&other)], rows([&figures.own, &figures.ghost]));
    let plain =
        |preset: &Preset| Preset { name: default(), description: default(), model: None, ..preset.clone() };
    let differences = plain(&own.preset).differences(&plain(&other));
    if differences.is_empty() {
        ui.weak("Their values are the same.");
    } else {
        table(
            ui,
            "Values that differ",
            default(),
            differences.into_iter().map(|it| (it.label, it.values)).collect(),
        );
    }
}

fn rows(both: [&Measurer; 2]) -> Vec<(String, [String; 2])> {
    let mut jumps = Vec::new();
    for jump in both.iter().flat_map(|measurer| &measurer.plain).flat_map(|plain| &plain.jumps) {
        jumps.extend((!jumps.contains(&jump.name)).then_some(jump.name));
    }
    let parts = [(JumpPart::Apex, "apex"), (JumpPart::AirTime, "air time"), (JumpPart::Range, "range")];
    let of_jumps = jumps
        .into_iter()
        .flat_map(|name| parts.map(|(part, word)| (Quantity::Jump(name, part), format!("{name}: {word}"))));
    let text = |measurer: &Measurer, quantity: Quantity| match measurer.of(quantity) {
        Some(_) if Quantity::LIMITS.contains(&quantity) && !measurer.is_current => "…".to_owned(),
        Some(measured) if measured.endless(quantity).is_some() => "unlimited".to_owned(),
        Some(measured) => {
            measured.get(quantity).map_or("–".to_owned(), |value| format!("{value:.2} {}", quantity.unit()))
        }
        None => "…".to_owned(),
    };
    let all =
        Quantity::ROWS.into_iter().map(|(quantity, label)| (quantity, label.to_owned())).chain(of_jumps);
    let all = all.map(|(quantity, label)| (label, both.map(|measurer| text(measurer, quantity))));
    all.filter(|(_, values)| !values.iter().all(|value| value == "–" || value == "0.00 m")).collect()
}

fn table(ui: &mut egui::Ui, title: &str, heads: [String; 2], rows: Vec<(String, [String; 2])>) {
    const COLUMN: f32 = 64.0;
    let first = (ui.available_width() - 2.0 * (COLUMN + 4.0)).max(COLUMN);
    let cell = |ui: &mut egui::Ui, width: f32, text: RichText| {
        ui.vertical(|ui| {
            ui.set_width(width);
            ui.add(egui::Label::new(text.size(12.0)).wrap());
        });
    };
    ui.add_space(6.0);
    egui::Grid::new(title).striped(true).spacing([4.0, 1.0]).show(ui, |ui| {
        let [own, other] = heads.map(|head| RichText::new(head).strong());
        cell(ui, first, RichText::new(title).strong());
        cell(ui, COLUMN, own);
        cell(ui, COLUMN, other.color(ACCENT));
        ui.end_row();
        for (label, [own, other]) in rows {
            let color = if own == other { ui.visuals().weak_text_color() } else { ACCENT };
            cell(ui, first, label.into());
            cell(ui, COLUMN, own.into());
            cell(ui, COLUMN, RichText::new(other).color(color));
            ui.end_row();
        }
    });
}
