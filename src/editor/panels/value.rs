//! One tunable's value, drawn by bevy_inspector_egui with options built from its metadata.

use std::any::Any;

use bevy::{prelude::*, reflect::TypeRegistry};
use bevy_egui::egui;
use bevy_inspector_egui::{
    inspector_egui_impls::register_std_impls,
    inspector_options::std_options::NumberOptions,
    reflect_inspector::{Context, InspectorUi},
};
use heck::ToTitleCase;

use super::rows;
use crate::field::{FieldInfo, IntentButton, Setting, Settings};

/// The width of a number, so that a card's numbers line up.
const NUMBER_WIDTH: f32 = 66.0;

pub(in crate::editor) struct Painter {
    /// The types that values are drawn as. A registry of its own keeps a game's untouched.
    types: TypeRegistry,
    /// What a tunable that is a button can be set to.
    pub buttons: Vec<IntentButton>,
}

impl Default for Painter {
    fn default() -> Self {
        let mut types = TypeRegistry::new();
        types.register::<std::borrow::Cow<'static, str>>();
        types.register::<std::path::PathBuf>();
        types.register::<std::ops::Range<f32>>();
        types.register::<std::ops::Range<f64>>();
        types.register::<std::ops::RangeInclusive<f32>>();
        types.register::<std::ops::RangeInclusive<f64>>();
        types.register::<std::any::TypeId>();
        types.register::<std::time::Duration>();
        types.register::<bevy::platform::time::Instant>();
        register_std_impls(&mut types);
        Self { types, buttons: Vec::new() }
    }
}

impl Painter {
    /// Returns whether the user changed the value.
    pub fn show(&self, ui: &mut egui::Ui, field: &FieldInfo, value: &mut Setting) -> bool {
        let Some(when_set) = &field.when_set else { return self.show_set(ui, field, value) };
        let mut is_set = *value != Setting::Unset;
        let switch = ui.checkbox(&mut is_set, "");
        switch.widget_info(|| {
            egui::WidgetInfo::selected(
                egui::WidgetType::Checkbox,
                true,
                is_set,
                format!("Set {}", field.label),
            )
        });
        if switch.changed() {
            *value = if is_set { when_set.clone() } else { Setting::Unset };
        }
        self.show_set(ui, field, value) || switch.changed()
    }

    fn show_set(&self, ui: &mut egui::Ui, field: &FieldInfo, value: &mut Setting) -> bool {
        let before = value.clone();
        let draw = |ui: &mut egui::Ui, value: &mut dyn PartialReflect, options: &dyn Any| {
            InspectorUi::new_no_short_circuit(&self.types, &mut Context::default())
                .ui_for_reflect_with_options(value, ui, ui.id().with(field.name), options)
        };
        // One under another, since a row has no room for three.
        let draw_parts = |ui: &mut egui::Ui, parts: &mut [f32]| {
            ui.vertical(|ui| {
                parts.iter_mut().for_each(|part| _ = draw(ui, part, &number_options::<f32>(field)))
            });
        };
        // The range is applied here, to edits only: the inspector would clamp merely by drawing.
        match value {
            Setting::Number(number) => {
                let NumberOptions { suffix, speed, .. } = number_options::<f32>(field);
                let (mut edited, decimals) = (*number, decimals(field));
                let drag =
                    egui::DragValue::new(&mut edited).suffix(suffix).speed(speed).max_decimals(decimals);
                let drag = drag.custom_formatter(|number, _| rows::decimals(number, decimals));
                let is_dragged = ui.add_sized([NUMBER_WIDTH, ui.spacing().interact_size.y], drag).changed();
                if is_dragged | slider(ui, field, &mut edited) {
                    *number = if edited.is_finite() {
                        edited.clamp(field.min, field.max)
                    } else {
                        field.min.max(0.0)
                    };
                    return *value != before;
                }
            }
            Setting::Double(number) => {
                if draw(ui, number, &number_options::<f64>(field)) {
                    let finite = if number.is_finite() { *number } else { 0.0 };
                    *number = finite.clamp(field.min.into(), field.max.into());
                    return *value != before;
                }
            }
            Setting::Whole(whole) => {
                if draw(ui, whole, &number_options::<i64>(field)) {
                    *whole = (*whole).clamp(field.min as i64, field.max as i64);
                }
            }
            Setting::Flag(flag) => drop(draw(ui, flag, &())),
            Setting::Text(text) => drop(draw(ui, text, &())),
            Setting::Vector(vector) => draw_parts(ui, vector.as_mut()),
            Setting::Vector2(vector) => draw_parts(ui, vector.as_mut()),
            Setting::Button(button) => {
                let combo = egui::ComboBox::from_id_salt(field.name).width(80.0);
                combo.selected_text(button.name().to_title_case()).show_ui(ui, |ui| {
                    for &option in &self.buttons {
                        ui.selectable_value(button, option, option.name().to_title_case());
                    }
                });
            }
            Setting::Unset => drop(ui.weak("none")),
            Setting::Choice(choice) => {
                egui::ComboBox::from_id_salt(field.name)
                    .width(80.0)
                    .selected_text(choice.to_title_case())
                    .show_ui(ui, |ui| {
                        for &option in field.choices {
                            ui.selectable_value(choice, option.to_owned(), option.to_title_case());
                        }
                    });
            }
            Setting::Layers(bits) => layers(ui, bits),
        }
        !matches!(value, Setting::Number(_) | Setting::Double(_)) && *value != before
    }
}

/// All numbers of one unit have the same.
fn decimals(field: &FieldInfo) -> usize {
    match field.unit {
        "m" | "s" => 3,
        "°" | "°/s" => 1,
        _ => 2,
    }
}

/// Only where the range is a natural one, and there is room. Returns whether it was moved.
fn slider(ui: &mut egui::Ui, field: &FieldInfo, number: &mut f32) -> bool {
    const WIDEST_RANGE: f32 = 720.0;
    /// Is left for the button that resets the value.
    const SPARE: f32 = 28.0;
    let width = (ui.available_width() - SPARE).min(140.0);
    if field.max - field.min > WIDEST_RANGE || width < 24.0 {
        return false;
    }
    ui.spacing_mut().slider_width = width;
    let slider =
        egui::Slider::new(number, field.min..=field.max).show_value(false).max_decimals(decimals(field));
    ui.add(slider.clamping(egui::SliderClamping::Edits)).changed()
}

/// A number, after its label has been dragged some points to the right.
pub(super) fn dragged(ui: &egui::Ui, field: &FieldInfo, value: &Setting, points: f32) -> Setting {
    // What is too little to show adds up.
    let (id, unit) = (ui.id().with("label drag"), 10_f64.powi(-(decimals(field) as i32)));
    let unit = if matches!(value, Setting::Whole(_)) { 1.0 } else { unit };
    let change = f64::from(points * number_options::<f32>(field).speed)
        + ui.data(|data| data.get_temp(id).unwrap_or(0.0));
    let whole = (change / unit).trunc() * unit;
    ui.data_mut(|data| data.insert_temp(id, change - whole));
    match field.adjusted(value.clone(), whole, 1.0) {
        Setting::Number(number) if whole != 0.0 => {
            Setting::Number((((f64::from(number) / unit).round() * unit) as f32).clamp(field.min, field.max))
        }
        other => other,
    }
}

/// Its default and its range, on two lines.
pub(super) fn facts(field: &FieldInfo) -> String {
    let range = if field.is_number() { format!("\nRange: {}", field.range()) } else { String::new() };
    format!("{}{range}", format!("Default: {} {}", field.default, field.unit).trim_end())
}

/// Why it has no effect with these values, if it has none.
pub(super) fn why_unused(field: &FieldInfo, values: &Settings) -> Option<String> {
    let condition = field.unused_while?;
    let now = match values.get(condition.field)? {
        Setting::Choice(choice) => choice.clone(),
        other => other.to_string(),
    };
    let state = match now.as_str() {
        "true" => "on".to_owned(),
        "false" => "off".to_owned(),
        other => other.to_title_case(),
    };
    let holds = condition.values.iter().any(|value| crate::file::is_same_name(value, &now));
    holds.then(|| format!("It has no effect while {} is {state}.", condition.field.to_title_case()))
}

fn number_options<T>(field: &FieldInfo) -> NumberOptions<T> {
    let mut options = NumberOptions::default();
    options.suffix = if matches!(field.unit, "" | "°" | "°/s") {
        field.unit.to_owned()
    } else {
        format!(" {}", field.unit)
    };
    // A drag across the panel about doubles a value.
    let step = |default: f32| ops::powf(10.0, (ops::log10(default.abs()) - 1.7).floor()).max(0.002);
    options.speed = match *field.kind() {
        Setting::Number(default) if default != 0.0 => step(default),
        Setting::Double(default) if default != 0.0 => step(default as f32),
        Setting::Whole(_) => 0.1,
        _ => 0.01,
    };
    options
}

fn layers(ui: &mut egui::Ui, bits: &mut u32) {
    let summary = match *bits {
        0 => "None".to_owned(),
        u32::MAX => "All".to_owned(),
        some => format!("{} of 32", some.count_ones()),
    };
    let stays_open = egui::containers::menu::MenuConfig::new()
        .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
    egui::containers::menu::MenuButton::new(summary).config(stays_open).ui(ui, |ui| {
        ui.horizontal(|ui| {
            ui.selectable_value(bits, 0, "None");
            ui.selectable_value(bits, u32::MAX, "All");
        });
        egui::Grid::new("layers").min_col_width(22.0).show(ui, |ui| {
            for layer in 0..32 {
                if ui.selectable_label(*bits >> layer & 1 == 1, layer.to_string()).clicked() {
                    *bits ^= 1 << layer;
                }
                if layer % 8 == 7 {
                    ui.end_row();
                }
            }
        });
    });
}
