//! The tools over the viewport, and a station's slider.

use bevy::prelude::*;
use bevy_egui::egui;
use egui_phosphor::regular as icon;

use super::{
    edits::rewrite,
    tools::{Tool, Tools, pick_tool},
};
use crate::{
    editor::{
        level_document::LevelDocument,
        panels::rows,
        style,
        workbench::{
            free_camera::{self, FreeCamera},
            preferences::Preferences,
            stage::Stage,
            staging,
        },
    },
    level::draft::Kind,
};

const TOOLS: [(Tool, &str, &str); 6] = [
    (Tool::Play, icon::GAME_CONTROLLER, "Escape"),
    (Tool::Move, icon::ARROWS_OUT_CARDINAL, "M"),
    (Tool::Turn, icon::ARROWS_CLOCKWISE, "T"),
    (Tool::Size, icon::RESIZE, "Z"),
    (Tool::Ruler, icon::RULER, "L"),
    (Tool::Teleport, icon::MAP_PIN, "J"),
];

/// In metres. At 0 there is no snapping.
const STEPS: [f32; 5] = [0.0, 0.1, 0.25, 0.5, 1.0];

pub(in crate::editor::workbench) fn show(ui: &mut egui::Ui, world: &mut World) {
    /// Under this width, in points, the tools have only their icons.
    const WIDE: f32 = 620.0;
    let is_wide = ui.available_width() > WIDE;
    let button = |ui: &mut egui::Ui, is_on, icon: &str, name: &str, key: &str| {
        let text = if is_wide { format!("{icon} {name}") } else { icon.to_owned() };
        let response = ui.add(egui::Button::selectable(is_on, text)).on_hover_text(format!("{name} ({key})"));
        rows::named(response, &format!("Tool: {name}")).clicked()
    };
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        if world.resource::<Stage>().is_away {
            if ui.button("Back to the level").clicked() {
                staging::go_home(world);
            }
        } else {
            for (tool, icon, key) in TOOLS {
                if button(ui, world.resource::<Tools>().tool == tool, icon, &format!("{tool:?}"), key) {
                    pick_tool(world, tool);
                }
            }
            ui.separator();
            let snap = &mut world.resource_mut::<Preferences>().into_inner().snap;
            let label = |step: f32| if step > 0.0 { format!("{step} m") } else { "off".to_owned() };
            let menu = ui.menu_button(format!("{} {}", icon::MAGNET, label(*snap)), |ui| {
                STEPS.into_iter().for_each(|step| _ = ui.selectable_value(snap, step, label(step)));
            });
            rows::named(menu.response, "Snapping").on_hover_text("Snapping");
        }
        ui.separator();
        if button(ui, world.resource::<FreeCamera>().0.is_some(), icon::VIDEO_CAMERA, "Free camera", "X") {
            free_camera::toggle(world);
        }
    });
    let registry = world.resource::<crate::module::ModuleRegistry>().clone();
    let document = world.resource_mut::<LevelDocument>().into_inner();
    style::reload_errors(ui, &document.errors);
    if !document.conflicts.is_empty() {
        match style::conflicts(ui, document.conflicts.iter().cloned(), "Take the file's") {
            Some(true) => document.take_values_of_file(registry.markers()),
            Some(false) => document.keep_own_values(),
            None => {}
        }
    }
}

/// The slider of a station, if that has one whose piece is there.
pub(in crate::editor::workbench) fn station_slider(
    ui: &mut egui::Ui,
    world: &mut World,
    station: usize,
) -> Option<()> {
    let stage = Some(world.resource::<Stage>()).filter(|stage| !stage.is_away)?;
    let station = stage.level.stations.get(station)?.clone();
    let (slider, draft) = (station.slider?, world.resource::<LevelDocument>().draft());
    let piece = draft.of(Kind::Piece).find(|item| item.keys.text("name") == slider.piece)?.clone();
    let ((way, length), pose) = ((slider.to - slider.from).normalize_and_length(), piece.pose());
    let before = (pose.translation - slider.from).dot(way);
    let mut value = before;
    let shown = egui::Frame::popup(ui.style()).inner_margin(4.0).show(ui, |ui| {
        let slider = egui::Slider::new(&mut value, 0.0..=length)
            .fixed_decimals(2)
            .clamping(egui::SliderClamping::Edits);
        ui.add(slider.suffix(" m").text(&station.name))
    });
    let keys = piece.placed(pose.with_translation(pose.translation + way * (value - before)));
    shown.inner.changed().then(|| rewrite(world, vec![(piece, keys)], Some(shown.inner.id)).ok())?
}
