//! The Camera card.

use bevy_egui::egui;

use super::{
    card::{Card, Request},
    help::{Help, Page},
    value::Painter,
};
use crate::{
    appearance::{CameraSettings, Perspective},
    field::{Setting, Settings},
    preset::Preset,
};

/// How a preset with no camera is seen: from its eyes, if it faces the look.
pub(in crate::editor) fn usual_view(preset: &Preset) -> Perspective {
    let faces_look =
        |values: &Settings| matches!(values.get("facing"), Some(Setting::Choice(choice)) if choice == "Look");
    if preset.modules.values().any(faces_look) { Perspective::FirstPerson } else { Perspective::ThirdPerson }
}

/// A preset gains a camera with the first value that is changed. Returns the widget that changed one.
pub(super) fn show(
    ui: &mut egui::Ui,
    preset: &mut Preset,
    base: &Preset,
    painter: &Painter,
    help: &mut Help,
) -> Option<egui::Id> {
    let schema = CameraSettings::schema();
    let usual = schema.read(&CameraSettings::new(usual_view(preset)));
    let mut values = preset.camera.clone().unwrap_or_else(|| usual.clone());
    let copied = egui::Id::new("copied camera");
    let clipboard = ui.data(|data| data.get_temp::<Settings>(copied));
    let mut card = Card {
        icon: egui_phosphor::regular::VIDEO_CAMERA,
        title: "Camera".to_owned(),
        summary: "How the character is seen, here and by a CharacterCamera in a game.",
        schema,
        values: &mut values,
        modified: Settings::default(),
        has_rule: false,
        faults: &[],
        base: base.camera.clone().unwrap_or(usual),
        owner: None,
        warnings: Vec::new(),
        is_selected: false,
        is_summoned: false,
        is_running: false,
        can_paste: clipboard.is_some(),
        painter,
    };
    match card.show(ui, |_| {})? {
        Request::Edited(widget) => {
            preset.camera = Some(values);
            return Some(widget);
        }
        Request::Reset => preset.camera.clone_from(&base.camera),
        Request::Copy => ui.data_mut(|data| _ = data.insert_temp(copied, values)),
        Request::Paste => preset.camera = clipboard,
        Request::ShowHelp => help.0 = Some(Page::Camera),
        Request::Select | Request::Remove | Request::Provide(_) | Request::ShowMotor => {}
    }
    None
}
