//! Rows that edit one key of a thing in the level.

use bevy::prelude::*;
use bevy_egui::egui;

use super::gizmo::AXIS_COLORS;
use crate::{
    editor::panels::rows::{self, labelled},
    file::Value,
    level::draft::{Keys, tidy},
};

pub(super) fn row<T>(
    ui: &mut egui::Ui,
    label: &str,
    tip: &str,
    content: impl FnOnce(&mut egui::Ui) -> T,
) -> T {
    labelled(ui, 72.0, label.into(), tip, |ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.horizontal_wrapped(content).inner
    })
}

/// Three numbers that share a row. Returns the axis that was changed.
pub(super) fn vector(
    ui: &mut egui::Ui,
    label: &str,
    tip: &str,
    value: &mut Vec3,
    speed: f32,
) -> Option<usize> {
    let before = *value;
    row(ui, label, tip, |ui| {
        let size = [((ui.available_width() - 8.0) / 3.0).clamp(36.0, 80.0), ui.spacing().interact_size.y];
        for (axis, name) in ["X", "Y", "Z"].into_iter().enumerate() {
            let field = egui::DragValue::new(&mut value[axis])
                .speed(speed)
                .max_decimals(2)
                .update_while_editing(false);
            let field = ui.add_sized(
                size,
                field.custom_formatter(|number, _| rows::decimals((number * 1e3).round() / 1e3 + 0.0, 2)),
            );
            ui.painter().vline(
                field.rect.left() + 1.0,
                field.rect.shrink(2.0).y_range(),
                (2.0, AXIS_COLORS[axis]),
            );
            field.widget_info(|| {
                egui::WidgetInfo::labeled(egui::WidgetType::DragValue, true, format!("{label} {name}"))
            });
        }
    });
    (0..3).find(|axis| (value[*axis] - before[*axis]).abs() > 1e-4 && value.is_finite())
}

pub(super) fn vector_key(ui: &mut egui::Ui, label: &str, tip: &str, keys: &mut Keys, key: &str, speed: f32) {
    let mut value = keys.vector(key).unwrap_or_default();
    vector(ui, label, tip, &mut value, speed).inspect(|_| keys.set_vector(key, value));
}

/// A number that may be left out, and starts at `usual`.
pub(super) fn optional_key(
    ui: &mut egui::Ui,
    label: &str,
    tip: &str,
    keys: &mut Keys,
    key: &str,
    usual: f32,
) {
    let mut value = keys.number(key);
    row(ui, label, tip, |ui| {
        rows::optional(ui, label, &mut value, usual, |ui, value| {
            rows::number(ui, value, 0.01..=1e6, 0.05, " s")
        })
    });
    if value != keys.number(key) {
        keys.set(key, value.map(tidy));
    }
}

pub(super) fn number_key(
    ui: &mut egui::Ui,
    label: &str,
    tip: &str,
    keys: &mut Keys,
    key: &str,
    usual: f32,
    unit: &str,
) {
    let before = keys.number(key).unwrap_or(usual);
    let mut value = before;
    row(ui, label, tip, |ui| rows::number(ui, &mut value, 0.01..=1e6, 0.02 * usual, unit));
    if value != before {
        keys.set(key, tidy(value));
    }
}

pub(super) fn text_key(
    ui: &mut egui::Ui,
    label: &str,
    tip: &str,
    keys: &mut Keys,
    key: &str,
    is_required: bool,
) {
    let mut text = keys.text(key).to_owned();
    if row(ui, label, tip, |ui| ui.add(egui::TextEdit::singleline(&mut text).desired_width(f32::INFINITY)))
        .changed()
    {
        keys.set(key, (is_required || !text.is_empty()).then_some(Value::Text(text)));
    }
}

/// A list of names, picked from `options`.
pub(super) fn names(
    ui: &mut egui::Ui,
    label: &str,
    tip: &str,
    keys: &mut Keys,
    key: &str,
    options: &[String],
) {
    let mut list = keys.names(key);
    row(ui, label, tip, |ui| rows::chips(ui, &format!("Add to {label}"), &mut list, options, String::clone));
    if list != keys.names(key) {
        keys.set_names(key, &list);
    }
}
