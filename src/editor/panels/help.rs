//! The window of help: the first steps, and a reference page for the motor, the camera and each module.

use bevy::prelude::*;
use bevy_egui::egui::{self, RichText};
use heck::ToTitleCase;

use super::{families, value};
use crate::{
    appearance::CameraSettings,
    field::Schema,
    module::{ModuleRegistry, RegisteredModule},
};

const FIRST_STEPS: [(&str, &str); 7] = [
    (
        "Play",
        "Move with W A S D, and jump with Space. The number keys switch presets. Under Scene, a station takes you to a place to try something.",
    ),
    (
        "Tune",
        "Drag a value or its label in the inspector, and it acts at once. Add Module gives the character another ability.",
    ),
    (
        "Ask why not",
        "\"Why not?\" says why each module does not run. Click one to see its probes, and by how much it has missed.",
    ),
    ("Rewind", "Click the timeline to go back, and change a value. The same input is played again."),
    (
        "Build",
        "Under Build, pick a piece and click in the viewport. Move, turn and size it with the tools over the viewport.",
    ),
    (
        "Measure",
        "Figures has the widest gap and the highest ledge. Type the one that you want, and press Tune. Reach maps where the character can go.",
    ),
    (
        "Compare",
        "New Variant extends the open preset. Under Compare, another preset runs beside yours as a ghost.",
    ),
];

#[derive(Clone, Copy, PartialEq)]
pub(in crate::editor) enum Page {
    FirstSteps,
    Motor,
    Camera,
    Module(&'static str),
}

/// The page that is open.
#[derive(Resource, Default)]
pub(in crate::editor) struct Help(pub Option<Page>);

/// The entries of the Help menu.
pub(in crate::editor) fn menu(ui: &mut egui::Ui, world: &mut World) {
    let registry = world.resource::<ModuleRegistry>().clone();
    let mut entry = |ui: &mut egui::Ui, label: &str, page| {
        if ui.button(label).clicked() {
            world.insert_resource(Help(Some(page)));
        }
    };
    entry(ui, "First steps", Page::FirstSteps);
    ui.menu_button("Reference", |ui| {
        entry(ui, "Character Motor", Page::Motor);
        entry(ui, "Camera", Page::Camera);
        for group in
            families::grouped(registry.iter().map(|module| (module.info(), module.default_priority())))
        {
            ui.menu_button(families::family(group[0]), |ui| {
                group.iter().for_each(|info| entry(ui, &info.title(), Page::Module(info.name)));
            });
        }
    });
}

pub(in crate::editor) fn show(ctx: &egui::Context, world: &mut World) {
    let Some(page) = world.resource::<Help>().0 else { return };
    let (registry, screen, mut is_open) = (world.resource::<ModuleRegistry>(), ctx.content_rect(), true);
    let title = match page {
        Page::FirstSteps => "First steps".to_owned(),
        Page::Motor => "Reference: Character Motor".to_owned(),
        Page::Camera => "Reference: Camera".to_owned(),
        Page::Module(name) => format!("Reference: {}", name.to_title_case()),
    };
    let window =
        egui::Window::new(title).id("help".into()).open(&mut is_open).collapsible(false).vscroll(true);
    let size = egui::vec2(440.0, 0.7 * screen.height());
    window.default_size(size).default_pos(screen.center() - size / 2.0).show(ctx, |ui| match page {
        Page::FirstSteps => {
            for (heading, text) in FIRST_STEPS {
                ui.strong(heading);
                ui.label(text);
                ui.add_space(4.0);
            }
        }
        Page::Motor => reference(ui, registry.motor(), None),
        Page::Camera => reference(ui, CameraSettings::schema(), None),
        Page::Module(name) => {
            registry.get(name).into_iter().for_each(|it| reference(ui, it.schema(), Some(it)))
        }
    });
    if !is_open {
        world.insert_resource(Help(None));
    }
}

fn reference(ui: &mut egui::Ui, schema: &Schema, module: Option<&RegisteredModule>) {
    let plain = |text: &str| text.replace('\n', " ").replace(['`', '[', ']'], "");
    for paragraph in schema.doc().split("\n\n") {
        ui.label(plain(paragraph));
        ui.add_space(4.0);
    }
    if let Some(module) = module {
        let (info, defaults) = (module.info(), schema.defaults());
        let facts = [
            ("Kind", vec![format!("{}, priority {}", info.slot.kind(), module.default_priority())]),
            ("Needs", info.needs.iter().map(|need| need.to_title_case()).collect()),
            ("Buttons", module.buttons(&defaults).map(|button| button.name().to_owned()).collect()),
            ("Markers", module.markers().iter().map(|marker| marker.name.to_owned()).collect()),
            ("Also known as", module.other_names().iter().map(|name| (*name).to_owned()).collect()),
        ];
        for (label, items) in facts.into_iter().filter(|(_, items)| !items.is_empty()) {
            ui.horizontal_wrapped(|ui| {
                ui.weak(label);
                ui.label(items.join(", "));
            });
        }
    }
    let mut group = None;
    for field in schema.fields().iter().filter(|field| !field.is_common()) {
        if group.replace(field.group) != Some(field.group) {
            ui.separator();
            field.group.inspect(|group| _ = ui.label(RichText::new(*group).strong().size(15.0)));
        }
        ui.horizontal_wrapped(|ui| {
            ui.strong(&field.label);
            ui.weak(value::facts(field).replace('\n', ". "));
        });
        ui.label(plain(&field.doc));
        ui.add_space(3.0);
    }
}
