//! The Build panel: what can be added to the level, and a list of all that is in it.

use std::path::PathBuf;

use bevy::prelude::*;
use bevy_egui::egui;
use egui_phosphor::regular as icon;
use heck::ToTitleCase;

use super::{
    edits::{add, free_name, select},
    guides,
    picking::{self, snapped},
    tools::Tools,
};
use crate::{
    editor::{
        dialog::{self, FileKind},
        level_document::LevelDocument,
        panels::{families::has_words, rows, sketch::Lens},
        style,
        workbench::{free_camera, stage::Stage},
    },
    file::{self, Format, Problems, Value},
    level::{
        Shape,
        draft::{Item, Keys, Kind},
    },
    module::ModuleRegistry,
};

/// Each with its icon, and as a level file has it.
const SHAPES: [(&str, &str, &str); 5] = [
    ("Box", icon::CUBE, r#"{"Box": [4, 1, 4]}"#),
    ("Ramp", icon::TRIANGLE, r#"{"Ramp": [3, 2, 4]}"#),
    ("Stairs", icon::STAIRS, r#"{"Stairs": [3, 2, 3]}"#),
    ("Cylinder", icon::CYLINDER, r#"{"Cylinder": [1, 2]}"#),
    ("Sphere", icon::SPHERE, r#"{"Sphere": 0.5}"#),
];

/// Has the next click put down something that is written so.
fn begin(world: &mut World, kind: Kind, keys: Result<Keys, Problems>) {
    let item = keys.and_then(|keys| Item::new(kind, keys, world.resource::<ModuleRegistry>().markers()));
    let result = item.map(|item| world.resource_mut::<Tools>().placing = Some(item));
    dialog::report(world, result);
}

fn parsed(text: &str) -> Result<Keys, Problems> {
    Ok(Keys::of(&file::parse("piece", text, Format::Ron)?))
}

pub(in crate::editor::workbench) fn place_file(world: &mut World, path: PathBuf) {
    let file = Keys::default().with("File", Value::Text(crate::appearance::absolute(&path)));
    begin(world, Kind::Piece, Ok(Keys::default().with("shape", file)));
}

/// Shows where the thing in hand would go, and puts it there on a click.
pub(super) fn put_down(world: &mut World, lens: &Lens, ray: Ray3d, step: f32, is_clicked: bool) {
    /// Over nothing, it goes on the ground's plane, if that is within this many metres.
    const FURTHEST: f32 = 300.0;
    let Some(item) = world.resource::<Tools>().placing.clone() else { return };
    let (size, hit) = (item.size(), picking::surface(world, ray, None));
    let plane = ray
        .intersect_plane(Vec3::ZERO, InfinitePlane3d::new(Vec3::Y))
        .filter(|distance| *distance < FURTHEST);
    let Some(point) = hit.map(|hit| hit.point).or(plane.map(|distance| ray.get_point(distance))) else {
        return;
    };
    // Its back goes against a wall, and its foot on the floor under that.
    let wall =
        hit.and_then(|hit| Dir3::new(hit.normal.with_y(0.0)).ok().filter(|_| hit.normal.y.abs() < 0.3));
    let mut pose =
        wall.map_or(Transform::IDENTITY, |outward| Transform::IDENTITY.looking_to(-outward, Vec3::Y));
    let middle = point + wall.map_or(Vec3::ZERO, |outward| outward * size.z / 2.0);
    let floor = wall
        .and_then(|_| picking::surface(world, Ray3d::new(middle, Dir3::NEG_Y), None))
        .filter(|floor| floor.distance < size.y);
    let half = if item.kind() == Kind::Piece { (pose.rotation * size / 2.0).abs() } else { Vec3::ZERO };
    let on_grid = (middle - half).map(|value| snapped(value, step)) + half;
    let is_free = wall.map_or(BVec3::TRUE, |outward| outward.abs().cmplt(Vec3::splat(1e-3)));
    // Beyond the edge of the floor, a piece's top is level with it.
    let bottom = match hit {
        None if item.kind() == Kind::Piece && item.file().is_none() => -size.y,
        _ if item.kind() == Kind::Goal => point.y + 0.5,
        _ => floor.map_or(point.y, |floor| floor.point.y),
    };
    let base = Vec3::from(item.bounds().min) + size * Vec3::new(0.5, 0.0, 0.5);
    pose.translation = Vec3::select(is_free, on_grid, middle).with_y(bottom) - pose.rotation * base;
    let is_path = item.piece().is_some_and(|piece| matches!(piece.shape, Shape::Path { .. }));
    // A path's points are on the grid if its origin is.
    if is_path && wall.is_none() {
        pose.translation = pose.translation.map(|value| snapped(value, step));
    }
    // One that is written as hanging over the ground is put down so.
    if is_path || item.piece().is_some_and(|piece| piece.pose.translation.y > 0.0) {
        pose.translation.y = floor.map_or(point.y, |floor| floor.point.y) + item.pose().translation.y;
    }
    let result = item.rewritten(item.placed(pose), world.resource::<ModuleRegistry>().markers());
    result.iter().for_each(|placed| guides::outline(lens, guides::corners(placed), style::ACCENT));
    if is_clicked {
        world.resource_mut::<Tools>().placing = None;
        let result = result.map(|placed| add(world, vec![placed]));
        dialog::report(world, result);
    }
}

pub(in crate::editor::workbench) fn show(ui: &mut egui::Ui, world: &mut World) {
    if world.resource::<Stage>().is_away {
        ui.weak("Go back to the level to build in it.");
        return;
    }
    egui::ScrollArea::vertical().auto_shrink(false).show_viewport(ui, |ui, _| {
        ui.horizontal_wrapped(|ui| buttons(ui, world));
        ui.separator();
        list(ui, world);
    });
}

fn buttons(ui: &mut egui::Ui, world: &mut World) {
    ui.spacing_mut().item_spacing = [3.0, 3.0].into();
    let button = |ui: &mut egui::Ui, icon: &str, name: &str| {
        rows::named(ui.button(format!("{icon} {name}")), &format!("Add: {name}")).clicked()
    };
    for (name, icon, shape) in SHAPES {
        if button(ui, icon, name) {
            begin(world, Kind::Piece, parsed(&format!("(shape: {shape})")));
        }
    }
    if button(ui, icon::FILE, "glTF file…") {
        dialog::ask_path(world, "Add a glTF file to the level", FileKind::Gltf, None, place_file);
    }
    let registry = world.resource::<ModuleRegistry>().clone();
    for (marker, piece) in registry.markers().iter().filter_map(|marker| Some((marker, marker.piece?))) {
        if button(ui, icon::TAG, &marker.name.to_title_case()) {
            begin(world, Kind::Piece, parsed(piece));
        }
    }
    for (title, piece) in registry.iter().flat_map(|module| module.pieces()) {
        if button(ui, icon::CUBE, title) {
            begin(world, Kind::Piece, parsed(piece));
        }
    }
    for (kind, icon, name) in [(Kind::Station, icon::MAP_PIN, "Station"), (Kind::Goal, icon::FLAG, "Goal")] {
        if button(ui, icon, name) {
            let name = free_name(world.resource(), kind, name);
            begin(world, kind, Ok(Keys::default().with("name", name.as_str()).with("at", Vec3::ZERO)));
        }
    }
    if button(ui, icon::PERSON, "Spawn") {
        let spawn =
            world.resource::<LevelDocument>().draft().of(Kind::Spawn).next().map(|spawn| (**spawn).clone());
        world.resource_mut::<Tools>().placing = spawn;
    }
}

/// Only the rows in view are made, since a level may have thousands.
fn list(ui: &mut egui::Ui, world: &mut World) {
    let mut name = world.resource::<LevelDocument>().draft().name.clone();
    let field = rows::labelled(ui, 48.0, "Name".into(), "The level's name.", |ui| {
        ui.add(egui::TextEdit::singleline(&mut name).desired_width(f32::INFINITY))
    });
    if field.changed() {
        world.resource_mut::<LevelDocument>().edit(Some(field.id), |draft| draft.name = name);
    }
    let hint = format!("{}  Find a piece", icon::MAGNIFYING_GLASS);
    ui.add(
        egui::TextEdit::singleline(&mut world.resource_mut::<Tools>().filter)
            .hint_text(hint)
            .desired_width(f32::INFINITY),
    );
    let (document, filter) = (world.resource::<LevelDocument>(), &world.resource::<Tools>().filter);
    let items = Vec::from_iter(
        document
            .draft()
            .items
            .iter()
            .filter(|item| filter.is_empty() || has_words(&item.title(), filter))
            .cloned(),
    );
    let (selected, height) = (document.selected.clone(), ui.spacing().interact_size.y);
    let (all, _) = ui.allocate_exact_size(
        [ui.available_width(), height * items.len() as f32].into(),
        egui::Sense::hover(),
    );
    let first = ((ui.clip_rect().top() - all.top()) / height).max(0.0) as usize;
    for (index, item) in
        items.iter().enumerate().skip(first).take((ui.clip_rect().height() / height) as usize + 2)
    {
        let place = egui::Rect::from_min_size(
            all.min + egui::vec2(0.0, height * index as f32),
            [all.width(), height].into(),
        );
        let at = item.pose().translation.map(|part| (part * 100.0).round() / 100.0);
        let row = egui::Button::selectable(selected.contains(&item.id), item.title()).right_text(
            egui::RichText::new(format!("{}, {}, {}", at.x + 0.0, at.y + 0.0, at.z + 0.0)).weak().size(11.0),
        );
        let row = ui
            .push_id(item.id, |ui| ui.place(place, row.truncate()))
            .inner
            .on_hover_text("Double-click to look at it");
        if row.double_clicked() {
            free_camera::look_at(
                world,
                guides::corners(item).into_iter().sum::<Vec3>() / 8.0,
                item.size().length(),
            );
        } else if row.clicked() {
            select(world, Some(item.id), ui.input(|input| input.modifiers.shift));
        }
    }
}
