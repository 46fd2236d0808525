//! The rows of a meter's card.

use bevy_egui::egui;

use super::{
    choices::Choices,
    rows::{self, wide_row},
};
use crate::{field::LARGEST, rulebook::Meter};

/// A new one refills, so that it can be tried at once.
pub(super) fn usual() -> Meter {
    Meter::new(100.0).refill(50.0, 0.5)
}

pub(super) fn show(ui: &mut egui::Ui, meter: &mut Meter, choices: &Choices) {
    let number =
        |ui: &mut egui::Ui, value: &mut f32, speed, unit| rows::number(ui, value, 0.0..=LARGEST, speed, unit);
    wide_row(ui, "Max", "Its value when it is full, as it starts.", |ui| number(ui, &mut meter.max, 0.5, ""));
    wide_row(ui, "Refill", "What it gains in a second.", |ui| number(ui, &mut meter.refill, 0.2, " /s"));
    wide_row(ui, "Refill Delay", "The time from when it was last spent until it refills.", |ui| {
        number(ui, &mut meter.refill_delay, 0.01, " s");
    });
    wide_row(ui, "Refill When", "It refills only while all of these hold.", |ui| {
        rows::chips(ui, "Add a condition for refilling", &mut meter.refill_when, &choices.conditions, |it| {
            choices.label(it)
        });
    });
    wide_row(ui, "Recover", "Once empty, it allows no drain until it is back at this.", |ui| {
        let usual = meter.recovers_at();
        rows::optional(ui, "Recover", &mut meter.recover, usual, |ui, value| number(ui, value, 0.2, ""));
        if meter.recover.is_none() {
            ui.weak("a quarter of Max");
        }
    });
}
