//! What is written over the viewport: the state, notices, hints and signs.

use std::time::Duration;

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, Rect};
use heck::ToTitleCase;

use super::{blockout, controls, free_camera::FreeCamera, gauges, recorder::Recorder, stage::Stage};
use crate::{
    character::CharacterState,
    editor::{
        panels::sketch::Lens,
        selection::Selection,
        style::{ERROR, speed_of, state_color},
    },
    module::{CharacterEvent, CharacterMessage, CharacterView},
    player::model::ModelStatus,
};

/// When the selected character was last crushed. A crush may be over too soon to be seen.
#[derive(Resource, Default)]
struct Crushed(Option<Duration>);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Crushed>().add_systems(FixedLast, note_crushes);
}

fn note_crushes(
    mut messages: MessageReader<CharacterMessage>,
    (selection, time): (Res<Selection>, Res<Time<Real>>),
    mut crushed: ResMut<Crushed>,
) {
    for message in messages.read().filter(|message| Some(message.character) == selection.character) {
        if matches!(message.event, CharacterEvent::Crushed { .. }) {
            crushed.0 = Some(time.elapsed());
        }
    }
}

pub(super) fn show(ui: &mut egui::Ui, lens: &Lens, world: &mut World) -> Option<()> {
    let (rect, taken) = (lens.painter.clip_rect().shrink(6.0), &mut Vec::new());
    let character = world.get_entity(world.resource::<Selection>().character?).ok()?;
    let (view, feet) = (character.get::<CharacterView>()?, character.get::<Transform>()?.translation);
    let states = [
        view.state.or(Some("No state")),
        Some(view.phase).filter(|phase| !phase.is_empty()),
        view.stance,
        view.carrier,
    ];
    let mut states = Vec::from_iter(states.into_iter().flatten().map(str::to_title_case));
    states.dedup();
    let states = states.join("  ·  ");
    let color = state_color(view.state, world.resource()).lerp_to_gamma(Color32::WHITE, 0.75);
    let text = format!("{states}\n{:.1} m/s  ·  {:.2} m up", speed_of(view), feet.y);
    lens.tag(rect.left_top(), Align2::LEFT_TOP, &text, color, taken);
    ui.place(Rect::from_min_size(rect.min, [1.0; 2].into()), |ui: &mut egui::Ui| spoken(ui, &text));
    if let Some((ledger, corner)) =
        character.get().and_then(CharacterState::ledger).zip(taken.last().map(Rect::left_bottom))
    {
        gauges::show(lens, corner, ledger, taken);
    }
    let reminder = controls::reminder(world.resource(), world.resource::<FreeCamera>().0.is_some());
    lens.tag(rect.left_bottom(), Align2::LEFT_BOTTOM, &reminder, Color32::from_gray(225), taken);
    let floor = taken.last().map_or(rect.bottom(), Rect::top);

    /// The character is at a station within this many metres.
    const AT_STATION: f32 = 7.0;
    let stage = world.resource::<Stage>();
    let near =
        stage.level.stations.iter().enumerate().filter(|(_, station)| station.at.distance(feet) < AT_STATION);
    let nearest = near.min_by(|a, b| a.1.at.distance(feet).total_cmp(&b.1.at.distance(feet)));
    let hint = nearest.map(|(_, station)| station.hint.clone()).filter(|hint| !hint.is_empty());
    let notes = [
        (trouble(world, character), ERROR),
        (blockout::hint(world), Color32::WHITE),
        (playback(world).or(hint), Color32::WHITE),
    ];
    for (note, color) in notes.into_iter().filter_map(|(note, color)| Some((note?, color))) {
        // Each goes at the first place from the top that is free.
        let count = taken.len();
        for row in 0..8_u8 {
            if taken.len() == count {
                lens.tag(
                    rect.right_top() + egui::vec2(0.0, 20.0 * f32::from(row)),
                    Align2::RIGHT_TOP,
                    &note,
                    color,
                    taken,
                );
            }
        }
        ui.place(Rect::from_min_size(rect.min, [1.0; 2].into()), |ui: &mut egui::Ui| spoken(ui, &note));
    }
    let station = nearest.map(|(index, _)| index).or(stage.station);
    signs(lens, stage, feet, taken);
    lens.draw_sketch(world);
    let place = Rect::from_min_max(egui::pos2(rect.left(), floor - 32.0), egui::pos2(rect.right(), floor));
    blockout::station_slider(&mut ui.new_child(egui::UiBuilder::new().max_rect(place)), world, station?)
}

/// What is only painted is not read out by a screen reader.
fn spoken(ui: &mut egui::Ui, text: &str) -> egui::Response {
    let response = ui.allocate_response(egui::Vec2::ZERO, egui::Sense::hover());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Label, true, text));
    response
}

fn trouble(world: &World, character: EntityRef) -> Option<String> {
    const SHOWN_FOR: Duration = Duration::from_secs(4);
    let is_recent = |at: Duration| world.resource::<Time<Real>>().elapsed() < at + SHOWN_FOR;
    if character.get::<CharacterView>()?.crushed || world.resource::<Crushed>().0.is_some_and(is_recent) {
        return Some("Crushed. A game is sent a message of that. R respawns.".to_owned());
    }
    (character.get() == Some(&ModelStatus::Failed))
        .then(|| "The model cannot be shown. Its card in the inspector says why.".to_owned())
}

fn playback(world: &World) -> Option<String> {
    let (recorder, dt) =
        (world.resource::<Recorder>(), world.resource::<Time<Fixed>>().timestep().as_secs_f64());
    let text = match (recorder.is_rewound(), world.resource::<Time<Virtual>>().is_paused()) {
        (_, true) if let Some(earlier) = recorder.earlier() => {
            return Some(format!(
                "Played again from {:.1} s, where that value acted.",
                earlier.from as f64 * dt
            ));
        }
        (true, true) => "Rewound. Change a value, and the same input is played again.",
        (true, false) => "Playing the recording. Move to take over.",
        (false, true) => "Paused",
        (false, false) if recorder.is_scripted() => "Playing by itself. Move to take over.",
        (false, false) => return None,
    };
    Some(text.to_owned())
}

/// The names of the stations and the goals that are near.
fn signs(lens: &Lens, stage: &Stage, feet: Vec3, taken: &mut Vec<Rect>) {
    let stations = stage
        .level
        .stations
        .iter()
        .map(|station| (station.at + *station.facing * 3.0 + Vec3::Y * 4.4, &station.name));
    let goals = stage.level.goals.iter().map(|goal| (goal.at + Vec3::Y * (goal.radius + 0.3), &goal.name));
    let (mut signs, eye) = (Vec::from_iter(stations.chain(goals)), lens.eye.translation);
    signs.sort_by_key(|(sign, _)| sign.distance(eye) as u32);
    // One that is right overhead would cover a climber.
    for (sign, name) in
        signs.into_iter().filter(|(sign, _)| sign.distance(eye) < 32.0 && sign.distance(feet) > 3.5)
    {
        lens.project(sign).inspect(|at| {
            lens.tag(*at, Align2::CENTER_CENTER, name, Color32::from_rgb(255, 225, 150), taken)
        });
    }
}
