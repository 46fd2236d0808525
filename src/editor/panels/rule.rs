//! The Rules section of a module's card.

use std::collections::BTreeMap;

use bevy_egui::egui;
use heck::ToTitleCase;

use super::{
    choices::{Choices, fresh_name},
    rows::{self, wide_row},
};
use crate::{
    field::{IntentButton, LARGEST},
    rulebook::{Meter, Rulebook, key},
};

/// What a new cost and a new drain take of a meter.
const USUAL_SHARE: f32 = 0.25;

/// `own` are the buttons that the module reads.
pub(super) fn show(
    ui: &mut egui::Ui,
    module: &str,
    own: &[IntentButton],
    rulebook: &mut Rulebook,
    choices: &Choices,
) {
    let name = key(&rulebook.rules, module).map_or(module, String::as_str).to_owned();
    let before = rulebook.rules.get(&name).cloned().unwrap_or_default();
    let mut rule = before.clone();
    let section = egui::CollapsingHeader::new(egui::RichText::new("Rules").strong());
    section.default_open(rulebook.rules.contains_key(&name)).show_unindented(ui, |ui| {
        let conditions = Vec::from_iter(choices.conditions.iter().filter(|it| *it != module).cloned());
        wide_row(ui, "When", "All of these must hold, for it to start and to go on.", |ui| {
            rows::chips(ui, "Add a condition", &mut rule.when, &conditions, |it| choices.label(it));
        });
        wide_row(ui, "Unless", "None of these may hold.", |ui| {
            rows::chips(ui, "Add an exception", &mut rule.unless, &conditions, |it| choices.label(it));
        });
        wide_row(ui, "Cost", "What a meter must have for it to start, which is then taken.", |ui| {
            prices(ui, "cost", "", &mut rule.cost, &mut rulebook.meters);
        });
        wide_row(ui, "Drain", "What it takes from a meter in a second. An empty one ends it.", |ui| {
            prices(ui, "drain", " /s", &mut rule.drain, &mut rulebook.meters);
        });
        wide_row(ui, "Cooldown", "The time from its end until it may start again.", |ui| {
            rows::number(ui, &mut rule.cooldown, 0.0..=LARGEST, 0.01, " s");
        });
        let mut own = Vec::from_iter(own.iter().chain(rule.buttons.keys()).copied());
        own.sort();
        own.dedup();
        for button in own {
            let label = format!("{} on", button.name().to_title_case());
            wide_row(ui, &label, "The button that it reads in place of this one.", |ui| {
                rebind(ui, button, &mut rule.buttons, &choices.buttons);
            });
        }
    });
    if rule != before {
        rulebook.rules.remove(&name);
        rulebook.rules.extend((rule != Default::default()).then_some((name, rule)));
    }
}

fn prices(
    ui: &mut egui::Ui,
    kind: &str,
    unit: &str,
    prices: &mut BTreeMap<String, f32>,
    meters: &mut BTreeMap<String, Meter>,
) {
    prices.retain(|meter, amount| {
        rows::number(ui, amount, 0.0..=LARGEST, 0.2, unit);
        ui.label(meter);
        rows::stays(ui, &format!("the {kind} of {meter}"))
    });
    let unused = meters
        .keys()
        .filter(|meter| key(prices, meter).is_none())
        .map(|meter| (meter.clone(), meter.clone()));
    let new = ("New meter".to_owned(), fresh_name("stamina", |name| key(meters, name).is_some()));
    if let Some(name) = rows::picker(ui, &format!("Add a {kind}"), unused.chain([new])) {
        let meter = meters.entry(name.clone()).or_insert_with(super::meter::usual);
        prices.insert(name, USUAL_SHARE * meter.max);
    }
}

fn rebind(
    ui: &mut egui::Ui,
    own: IntentButton,
    buttons: &mut BTreeMap<IntentButton, IntentButton>,
    all: &[IntentButton],
) {
    let before = buttons.get(&own).copied().unwrap_or(own);
    let mut button = before;
    egui::ComboBox::from_id_salt(own.name())
        .width(80.0)
        .selected_text(button.name().to_title_case())
        .show_ui(ui, |ui| {
            all.iter().for_each(|&option| {
                _ = ui.selectable_value(&mut button, option, option.name().to_title_case())
            });
        });
    if button != before {
        buttons.remove(&own);
        buttons.extend((button != own).then_some((own, button)));
    }
}
