//! The frame and the rows that cards are made of.

use std::ops::RangeInclusive;

use bevy_egui::egui::{self, Align, Layout, RichText, collapsing_header::CollapsingState};

use crate::editor::style::ACCENT;

pub(in crate::editor) fn frame(ui: &egui::Ui, is_selected: bool) -> egui::Frame {
    let stroke = if is_selected { egui::Stroke::new(1.0, ACCENT) } else { ui.visuals().window_stroke };
    egui::Frame::group(ui.style()).inner_margin(4.0).fill(ui.visuals().faint_bg_color).stroke(stroke)
}

/// A card that folds, with a `note` at the right of its title.
pub(in crate::editor) fn plain_card(
    ui: &mut egui::Ui,
    icon: &str,
    title: &str,
    note: &str,
    body: impl FnOnce(&mut egui::Ui),
) {
    let mut fold = CollapsingState::load_with_default_open(ui.ctx(), egui::Id::new(("card", title)), false);
    frame(ui, false).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.horizontal(|ui| {
            fold.show_toggle_button(ui, egui::collapsing_header::paint_default_icon);
            ui.weak(icon);
            if ui.add(egui::Button::new(RichText::new(title).strong()).frame(false)).clicked() {
                fold.toggle(ui);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.add(egui::Label::new(RichText::new(note).weak()).truncate())
            });
        });
        if fold.is_open() {
            body(ui);
        }
    });
    fold.store(ui.ctx());
}

/// A label with its tip, and beside it some widgets.
pub(in crate::editor) fn row<T>(
    ui: &mut egui::Ui,
    label: impl Into<RichText>,
    tip: &str,
    content: impl FnOnce(&mut egui::Ui) -> T,
) -> T {
    draggable_row(ui, label, tip, false, content).0
}

/// As [`row`]. Returns too how far the label has been dragged to the right, if it `is_draggable`.
pub(in crate::editor) fn draggable_row<T>(
    ui: &mut egui::Ui,
    label: impl Into<RichText>,
    tip: &str,
    is_draggable: bool,
    content: impl FnOnce(&mut egui::Ui) -> T,
) -> (T, f32) {
    let width = (ui.available_width() * 0.42).clamp(118.0, 190.0);
    let shown = ui.horizontal(|ui| {
        let sense = if is_draggable { egui::Sense::drag() } else { egui::Sense::hover() };
        let label = label_of_width(ui, width, egui::Label::new(label.into()).sense(sense)).on_hover_text(tip);
        let label = if is_draggable {
            label.on_hover_and_drag_cursor(egui::CursorIcon::ResizeHorizontal)
        } else {
            label
        };
        (content(ui), label.drag_delta().x)
    });
    shown.inner
}

fn label_of_width(ui: &mut egui::Ui, width: f32, label: egui::Label) -> egui::Response {
    let shown =
        ui.allocate_ui_with_layout([width, 18.0].into(), Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_width(width);
            ui.add_space(8.0);
            ui.add(label.truncate().selectable(false))
        });
    shown.inner
}

/// As [`row`], with a short label and more room.
pub(in crate::editor) fn wide_row<T>(
    ui: &mut egui::Ui,
    label: &str,
    tip: &str,
    content: impl FnOnce(&mut egui::Ui) -> T,
) -> T {
    labelled(ui, 84.0, label.into(), tip, |ui| ui.horizontal_wrapped(content).inner)
}

pub(in crate::editor) fn labelled<T>(
    ui: &mut egui::Ui,
    width: f32,
    label: RichText,
    tip: &str,
    content: impl FnOnce(&mut egui::Ui) -> T,
) -> T {
    let shown = ui.horizontal(|ui| {
        label_of_width(ui, width, egui::Label::new(label)).on_hover_text(tip);
        content(ui)
    });
    shown.inner
}

/// Gives a widget that shows only a sign a name, for screen readers.
pub(in crate::editor) fn named(response: egui::Response, name: &str) -> egui::Response {
    response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Button, true, name));
    response
}

pub(in crate::editor) fn number(
    ui: &mut egui::Ui,
    value: &mut f32,
    range: RangeInclusive<f32>,
    speed: f32,
    unit: &str,
) {
    let before = *value;
    let field =
        egui::DragValue::new(value).range(range).clamp_existing_to_range(false).speed(speed).suffix(unit);
    ui.add(field.custom_formatter(|number, _| decimals(number, 2)));
    if !value.is_finite() {
        *value = before;
    }
}

/// With that many decimals, or with as many more as it has.
pub(in crate::editor) fn decimals(number: f64, least: usize) -> String {
    let (usual, exact) = (format!("{number:.least$}"), (number as f32).to_string());
    if exact.len() > usual.len() { exact } else { usual }
}

/// A number that may be left out, and starts at `usual`.
pub(in crate::editor) fn optional(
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
pub(in crate::editor) fn stays(ui: &mut egui::Ui, name: &str) -> bool {
    !named(ui.small_button("✖"), &format!("Remove {name}")).on_hover_text("Remove").clicked()
}

/// A button that opens a list to pick from.
pub(in crate::editor) fn picker<T>(
    ui: &mut egui::Ui,
    name: &str,
    options: impl IntoIterator<Item = (String, T)>,
) -> Option<T> {
    signed_picker(ui, "➕", name, options)
}

/// As [`picker`], with another sign on it.
pub(in crate::editor) fn signed_picker<T>(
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
pub(in crate::editor) fn chips<T: PartialEq + Clone>(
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
