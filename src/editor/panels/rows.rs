//! The frame and the rows that cards are made of.

use std::ops::RangeInclusive;

use bevy_egui::egui::{self, Align, Layout, RichText};

use crate::editor::style::ACCENT;

pub(super) fn frame(ui: &egui::Ui, is_selected: bool) -> egui::Frame {
    let stroke = if is_selected { egui::Stroke::new(1.0, ACCENT) } else { ui.visuals().window_stroke };
    egui::Frame::group(ui.style()).inner_margin(4.0).fill(ui.visuals().faint_bg_color).stroke(stroke)
}

/// A label with its tip, and beside it some widgets.
pub(super) fn row<T>(
    ui: &mut egui::Ui,
    label: impl Into<RichText>,
    tip: &str,
    content: impl FnOnce(&mut egui::Ui) -> T,
) -> T {
    let width = (ui.available_width() * 0.48).min(190.0);
    labelled(ui, width, label.into(), tip, content)
}

/// As [`row`], with a short label and more room.
pub(super) fn wide_row<T>(
    ui: &mut egui::Ui,
    label: &str,
    tip: &str,
    content: impl FnOnce(&mut egui::Ui) -> T,
) -> T {
    labelled(ui, 84.0, label.into(), tip, |ui| ui.horizontal_wrapped(content).inner)
}

pub(super) fn labelled<T>(
    ui: &mut egui::Ui,
    width: f32,
    label: RichText,
    tip: &str,
    content: impl FnOnce(&mut egui::Ui) -> T,
) -> T {
    let shown = ui.horizontal(|ui| {
        ui.allocate_ui_with_layout([width, 18.0].into(), Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_width(width);
            ui.add_space(8.0);
            ui.add(egui::Label::new(label).truncate().selectable(false)).on_hover_text(tip);
        });
        content(ui)
    });
    shown.inner
}

/// Gives a widget that shows only a sign a name, for screen readers.
pub(super) fn named(response: egui::Response, name: &str) -> egui::Response {
    response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Button, true, name));
    response
}

pub(super) fn number(ui: &mut egui::Ui, value: &mut f32, range: RangeInclusive<f32>, speed: f32, unit: &str) {
    let before = *value;
    ui.add(egui::DragValue::new(value).range(range).clamp_existing_to_range(false).speed(speed).suffix(unit));
    if !value.is_finite() {
        *value = before;
    }
}

/// A number that may be left out, and starts at `usual`.
pub(super) fn optional(
    ui: &mut egui::Ui,
    name: &str,
    value: &mut Option<f32>,
    usual: f32,
    show: impl FnOnce(&mut egui::Ui, &mut f32),
) {
    let mut is_set = value.is_some();
    let switch = ui.checkbox(&mut is_set, "");
    switch.widget_info(|| {
        egui::WidgetInfo::selected(egui::WidgetType::Checkbox, true, is_set, format!("Set {name}"))
    });
    *value = is_set.then(|| value.unwrap_or(usual));
    if let Some(value) = value {
        show(ui, value);
    }
}

/// A button that removes something. Returns whether it stays.
pub(super) fn stays(ui: &mut egui::Ui, name: &str) -> bool {
    !named(ui.small_button("✖"), &format!("Remove {name}")).on_hover_text("Remove").clicked()
}

/// A button that opens a list to pick from.
pub(super) fn picker<T>(
    ui: &mut egui::Ui,
    name: &str,
    options: impl IntoIterator<Item = (String, T)>,
) -> Option<T> {
    signed_picker(ui, "➕", name, options)
}

/// As [`picker`], with another sign on it.
pub(super) fn signed_picker<T>(
    ui: &mut egui::Ui,
    sign: &str,
    name: &str,
    options: impl IntoIterator<Item = (String, T)>,
) -> Option<T> {
    let mut picked = None;
    let menu = ui.menu_button(sign, |ui| {
        egui::ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
            for (label, option) in options {
                picked = ui.button(label).clicked().then_some(option).or(picked.take());
            }
        });
    });
    named(menu.response, name).on_hover_text(name);
    picked
}

/// A list whose items are removed by a click, and added from `options`.
pub(super) fn chips<T: PartialEq + Clone>(
    ui: &mut egui::Ui,
    adds: &str,
    list: &mut Vec<T>,
    options: &[T],
    label: impl Fn(&T) -> String,
) {
    list.retain(|item| !ui.small_button(format!("{} ✖", label(item))).on_hover_text("Remove").clicked());
    let unused = options.iter().filter(|option| !list.contains(option));
    let picked = picker(ui, adds, unused.map(|option| (label(option), option.clone())));
    list.extend(picked);
}
