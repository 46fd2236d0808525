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

use crate::field::{FieldInfo, IntentButton, Setting};

pub(super) struct Painter {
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
                if draw(ui, number, &number_options::<f32>(field)) {
                    *number = if number.is_finite() {
                        number.clamp(field.min, field.max)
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
