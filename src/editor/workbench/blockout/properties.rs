//! The selected thing of the level, in the inspector.

use bevy::prelude::*;
use bevy_egui::egui;

use super::{
    edits::{delete, duplicate, rewrite},
    fields::{names, number_key, optional_key, row, text_key, vector, vector_key},
    gizmo::MOST_POINTS,
    markers,
};
use crate::{
    editor::{
        level_document::LevelDocument,
        panels::{about, rows},
        style,
    },
    file::{Problems, Value},
    level::draft::{Item, Keys, Kind, tidy},
    module::ModuleRegistry,
};

fn section(ui: &mut egui::Ui, title: &str, body: impl FnOnce(&mut egui::Ui)) {
    rows::frame(ui, false).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.strong(title);
        body(ui);
    });
}

/// Returns whether anything is selected.
pub(in crate::editor::workbench) fn show(ui: &mut egui::Ui, world: &mut World) -> bool {
    let selection = world.resource::<LevelDocument>().selection();
    let Some(item) = selection.last().cloned() else { return false };
    about::notices(ui, world);
    let (refusal, mut keys) = (egui::Id::new(("refusal", item.id)), item.keys.clone());
    ui.horizontal_wrapped(|ui| {
        if ui.button("⏴ Character").on_hover_text("Back to the character (Escape)").clicked() {
            world.resource_mut::<LevelDocument>().selected.clear();
        }
        for (label, run) in [("Duplicate", duplicate as fn(&mut World)), ("Delete", delete)] {
            if ui
                .add_enabled(item.kind() != Kind::Spawn || selection.len() > 1, egui::Button::new(label))
                .clicked()
            {
                run(world);
            }
        }
    });
    if selection.len() > 1 {
        ui.weak(format!("{} are selected. These rows are of the last.", selection.len()));
    }
    ui.data(|data| data.get_temp::<Problems>(refusal)).inspect(|problems| style::problems(ui, problems));
    egui::ScrollArea::vertical().id_salt(item.id).auto_shrink(false).show(ui, |ui| {
        section(ui, &item.noun(), |ui| place(ui, &item, &mut keys));
        match item.kind() {
            Kind::Piece => {
                if !item.points().is_empty() {
                    section(ui, "Points", |ui| points(ui, &item, &mut keys));
                }
                section(ui, "Body", |ui| body(ui, &mut keys));
                section(ui, "Markers", |ui| markers::show(ui, world, &item, &mut keys));
            }
            Kind::Goal => section(ui, "Expected", |ui| expected(ui, &mut keys, world.resource())),
            Kind::Spawn | Kind::Station => {}
        }
    });
    if keys != item.keys {
        let gesture = ui.ctx().dragged_id().or(ui.memory(|memory| memory.focused()));
        let problems = rewrite(world, vec![(item, keys)], gesture).err().unwrap_or_default();
        ui.data_mut(|data| data.insert_temp(refusal, problems));
    }
    true
}

fn place(ui: &mut egui::Ui, item: &Item, keys: &mut Keys) {
    let (kind, mut pose) = (item.kind(), item.pose());
    if kind != Kind::Spawn {
        text_key(ui, "Name", "What lists and reports call it.", keys, "name", kind != Kind::Piece);
    }
    if vector(ui, "Position", "In metres. For a piece, that of its middle.", &mut pose.translation, 0.02)
        .is_some()
    {
        *keys = item.placed(pose);
    }
    match kind {
        Kind::Piece => {
            vector_key(ui, "Turn", "In degrees about X, Y and Z.", keys, "turn", 0.5);
            let mut size = item.size();
            let tip = "In metres. Its foot stays where it is.";
            if let Some(axis) = item.has_size().then(|| vector(ui, "Size", tip, &mut size, 0.02)).flatten() {
                *keys = item.sized(axis, size[axis], Vec3::new(0.5, 0.0, 0.5));
            }
            color(ui, keys);
            item.file().inspect(|file| _ = row(ui, "File", file, |ui| ui.add(egui::Label::new(file).wrap())));
        }
        Kind::Goal => number_key(
            ui,
            "Radius",
            "It is reached when the body touches this sphere.",
            keys,
            "radius",
            0.5,
            " m",
        ),
        Kind::Spawn | Kind::Station => {
            let before = (pose.rotation.to_euler(EulerRot::YXZ).0.to_degrees() * 10.0).round() / 10.0 + 0.0;
            let mut yaw = before;
            row(ui, "Facing", "The turn to the left from -Z.", |ui| {
                rows::number(ui, &mut yaw, -180.0..=180.0, 0.5, "°")
            });
            if yaw != before {
                *keys = item.placed(pose.with_rotation(Quat::from_rotation_y(yaw.to_radians())));
            }
        }
    }
    if kind == Kind::Station {
        text_key(ui, "Hint", "Is shown in the viewport near it.", keys, "hint", false);
    }
}

fn points(ui: &mut egui::Ui, item: &Item, keys: &mut Keys) {
    /// A new point is this far past the last, in metres.
    const ONWARD: f32 = 2.0;
    let mut points = item.points();
    for (index, point) in points.iter_mut().enumerate().take(MOST_POINTS) {
        vector(
            ui,
            &format!("Point {}", index + 1),
            "In metres, from its Position. The Size tool drags it.",
            point,
            0.02,
        );
    }
    ui.horizontal_wrapped(|ui| {
        ui.add_space(8.0);
        if let [.., before, last] = points[..]
            && ui.button("Add a point").clicked()
        {
            points.push(last + (last - before).normalize_or(Vec3::X) * ONWARD);
        }
        if ui.add_enabled(points.len() > 2, egui::Button::new("Remove the last")).clicked() {
            points.pop();
        }
    });
    if points != item.points() {
        *keys = item.through(&points);
    }
}

fn color(ui: &mut egui::Ui, keys: &mut Keys) {
    let before = keys.vector("color").map(|color| color.to_array().map(|part| (part * 255.0).round() as u8));
    let mut color = before;
    row(ui, "Colour", "Without one, its markers give it its colour.", |ui| {
        let mut has_one = color.is_some();
        ui.checkbox(&mut has_one, "");
        color = has_one.then(|| color.unwrap_or([140, 166, 217]));
        color.iter_mut().for_each(|color| _ = ui.color_edit_button_srgb(color));
    });
    if color != before {
        keys.set(
            "color",
            color.map(|color| Value::List(color.map(|part| tidy(f32::from(part) / 255.0)).into())),
        );
    }
}

fn body(ui: &mut egui::Ui, keys: &mut Keys) {
    let lift = Keys::default().with("velocity", Vec3::Y * 2.0).with("reverse_every", 2.0).into();
    let kinds =
        [("Fixed", "", None), ("Moving", "motion", Some(lift)), ("Loose", "mass", Some(Value::from(20.0)))];
    let now = kinds.iter().rposition(|(_, key, _)| keys.get(key).is_some()).unwrap_or_default();
    ui.horizontal_wrapped(|ui| {
        ui.add_space(8.0);
        for (index, (label, key, value)) in kinds.into_iter().enumerate() {
            if ui.selectable_label(index == now, label).clicked() && index != now {
                ["motion", "mass"].into_iter().for_each(|key| keys.set(key, None));
                keys.set(key, value);
            }
        }
    });
    if keys.get("mass").is_some() {
        number_key(ui, "Mass", "It falls, and can be pushed.", keys, "mass", 20.0, " kg");
    }
    if keys.get("motion").is_some() {
        let mut motion = keys.group("motion");
        vector_key(ui, "Velocity", "In metres a second.", &mut motion, "velocity", 0.02);
        vector_key(ui, "Spin", "In degrees a second. It does not reverse.", &mut motion, "spin", 0.5);
        optional_key(
            ui,
            "Reverses",
            "It turns back after moving for this long.",
            &mut motion,
            "reverse_every",
            2.0,
        );
        match motion.get("reverse_every") {
            Some(_) => {
                optional_key(ui, "Waits", "It rests for this long at each end.", &mut motion, "wait", 1.0)
            }
            None => motion.set("wait", None),
        }
        optional_key(
            ui,
            "Starts At",
            "It stands still until the level has run for this long.",
            &mut motion,
            "start",
            1.0,
        );
        // An empty group would read as no motion at all.
        let is_empty = motion.iter().next().is_none();
        keys.set("motion", Value::from(if is_empty { motion.with("velocity", Vec3::ZERO) } else { motion }));
    }
    optional_key(
        ui,
        "Gone At",
        "It is removed when the level has run for this long.",
        keys,
        "remove_at",
        10.0,
    );
}

fn expected(ui: &mut egui::Ui, keys: &mut Keys, registry: &ModuleRegistry) {
    let is_never = crate::file::is_same_name(keys.text("expect"), "never");
    ui.horizontal_wrapped(|ui| {
        ui.add_space(8.0);
        for (label, means_never) in [("Reached", false), ("Never reached", true)] {
            if ui.selectable_label(is_never == means_never, label).clicked() && is_never != means_never {
                keys.set("expect", means_never.then(|| "never".into()));
                keys.set("needs", None);
            }
        }
    });
    if !is_never {
        let options = Vec::from_iter(registry.names().into_iter().map(str::to_owned));
        names(ui, "Needs", "It must not be reached without each of these.", keys, "needs", &options);
    }
}
