//! The timeline: the last half minute, with states as bands under speed, height and meters.

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32};
use egui_plot::{Line, Plot, Span, VLine};
use heck::ToTitleCase;

use super::{
    recorder::{Recorder, SECONDS},
    recordings, stage, staging,
};
use crate::{
    character::CharacterSnapshot,
    editor::style::{speed_of, state_color},
    module::ModuleRegistry,
};

const SPEED: Color32 = Color32::from_rgb(255, 235, 150);
const HEIGHT: Color32 = Color32::WHITE;

const METERS: [Color32; 3] =
    [Color32::from_rgb(255, 130, 220), Color32::from_rgb(110, 240, 255), Color32::from_rgb(200, 170, 255)];

/// The selected character's meters, each with its colour.
fn meters(world: &World) -> Vec<(String, Color32)> {
    let last = world.resource::<Recorder>().path(stage::selected_index(world)).last();
    let names =
        last.into_iter().flat_map(|(_, state)| state.ledger().meters()).map(|(name, _)| name.to_owned());
    names.zip(METERS.into_iter().cycle()).collect()
}

pub(super) fn toggle_pause(world: &mut World) {
    let mut time = world.resource_mut::<Time<Virtual>>();
    if time.is_paused() { time.unpause() } else { time.pause() }
}

/// Pauses, some ticks back or forward.
pub(super) fn step(world: &mut World, ticks: i64) {
    world.resource_mut::<Time<Virtual>>().pause();
    let mut recorder = world.resource_mut::<Recorder>();
    recorder.seek = Some(recorder.seek.unwrap_or(recorder.tick).saturating_add_signed(ticks));
}

pub(super) fn show(ui: &mut egui::Ui, world: &mut World) {
    let dt = world.resource::<Time<Fixed>>().timestep().as_secs_f64();
    ui.spacing_mut().item_spacing = [4.0, 2.0].into();
    ui.horizontal_wrapped(|ui| buttons(ui, world, dt));
    legend(ui, world);

    let (recorder, registry) = (world.resource::<Recorder>(), world.resource::<ModuleRegistry>());
    let path: Vec<_> =
        recorder.path(stage::selected_index(world)).map(|(tick, state)| (tick as f64 * dt, state)).collect();
    let (first, end) = (recorder.first() as f64 * dt, recorder.head as f64 * dt);
    let series = |value: fn(&CharacterSnapshot) -> f32| {
        path.iter().map(|(time, state)| [*time, value(state).into()]).collect::<Vec<_>>()
    };
    let (speed, height) = (series(|state| speed_of(state.view())), series(|state| state.position().y));
    let (low, high) = speed
        .iter()
        .chain(&height)
        .fold((0.0_f64, 4.0_f64), |(low, high), point| (low.min(point[1]), high.max(point[1])));

    let plot = Plot::new("timeline")
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false);
    let plot = plot
        .show_x(false)
        .show_y(false)
        .y_axis_min_width(18.0)
        .y_axis_label(egui::RichText::new("m/s, m").size(11.0))
        .x_grid_spacer(|input| time_marks(input.bounds))
        .y_grid_spacer(|input| height_marks(input.bounds))
        .x_axis_formatter(|mark, _| format!("{} s", mark.value))
        .height(ui.available_height().max(40.0));
    let shown = plot.show(ui, |plot| {
        plot.set_plot_bounds_x(first..=end.max(first + SECONDS / 6.0));
        plot.set_plot_bounds_y(low - 0.3..=high * 1.1);
        for band in path.chunk_by(|a, b| a.1.view().state == b.1.view().state) {
            let fill = state_color(band[0].1.view().state, registry).gamma_multiply(0.55);
            plot.span(Span::new("", band[0].0 - dt..=band[band.len() - 1].0).fill(fill).border_width(0.0));
        }
        plot.line(Line::new("", speed).color(SPEED).allow_hover(false));
        plot.line(Line::new("", height).color(HEIGHT).allow_hover(false));
        // A full meter reaches the top, whatever its unit.
        for (name, color) in meters(world) {
            let point = |(time, state): &(f64, &CharacterSnapshot)| {
                let gauge = state.ledger().meter(&name).filter(|gauge| gauge.max > 0.0)?;
                Some([*time, high * f64::from(gauge.value / gauge.max)])
            };
            plot.line(
                Line::new("", Vec::from_iter(path.iter().filter_map(point))).color(color).allow_hover(false),
            );
        }
        plot.vline(
            VLine::new("", recorder.tick as f64 * dt).color(Color32::from_rgb(255, 90, 90)).width(2.0),
        );
    });
    let tick_at = |pointer| {
        ((shown.transform.value_from_position(pointer).x / dt).round() as u64)
            .clamp(recorder.first(), recorder.head)
    };
    let hovered = shown
        .response
        .hover_pos()
        .and_then(|pointer| path.get((tick_at(pointer) - recorder.first()) as usize));
    let sought = shown.response.interact_pointer_pos().map(tick_at);
    shown.response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Slider, true, "Scrub"));
    if let Some((time, state)) = hovered {
        let name = state.view().state.unwrap_or("No state").to_title_case();
        let meters = state.ledger().meters().map(|(name, gauge)| format!(", {name} {:.1}", gauge.value));
        let ledger =
            String::from_iter(meters.chain(state.ledger().modifiers().map(|name| format!(", {name}"))));
        shown.response.on_hover_text_at_pointer(format!(
            "{time:.2} s: {name}, {:.1} m/s, {:.2} m up{ledger}",
            speed_of(state.view()),
            state.position().y
        ));
    }
    if sought.is_some() {
        world.resource_mut::<Time<Virtual>>().pause();
        world.resource_mut::<Recorder>().seek = sought;
    }
}

fn buttons(ui: &mut egui::Ui, world: &mut World, dt: f64) {
    let is_paused = world.resource::<Time<Virtual>>().is_paused();
    if ui
        .add(egui::Button::new(if is_paused { "▶ Play" } else { "⏸ Pause" }).min_size([62.0, 0.0].into()))
        .on_hover_text("P")
        .clicked()
    {
        toggle_pause(world);
    }
    for (label, tip, ticks) in [
        ("-1 s", "Back a second (B)", -(1.0 / dt).round() as i64),
        ("⏴", "Back a tick (comma)", -1),
        ("⏵", "On a tick (full stop)", 1),
    ] {
        if ui.button(label).on_hover_text(tip).clicked() {
            step(world, ticks);
        }
    }
    let mut time = world.resource_mut::<Time<Virtual>>();
    for (label, speed) in [("0.1x", 0.1), ("0.3x", 0.3), ("1x", 1.0)] {
        if ui.selectable_label(time.relative_speed() == speed, label).clicked() {
            time.set_relative_speed(speed);
        }
    }
    ui.separator();
    if ui.button("Restart").on_hover_text("Start the level and the recording again").clicked() {
        staging::restart(world);
    }
    let save = ui
        .button("Save…")
        .on_hover_text("Saves the recording as a scenario, which `character-modules simulate` plays again");
    if crate::editor::panels::rows::named(save, "Save recording").clicked() {
        recordings::choose_and_save(world);
    }
    let open = ui.button("Open…").on_hover_text("Plays a saved recording");
    if crate::editor::panels::rows::named(open, "Open recording").clicked() {
        recordings::choose_and_open(world);
    }
}

/// Each second, or each fifth once there are many. One at the very end would be cut off.
fn time_marks((start, end): (f64, f64)) -> Vec<egui_plot::GridMark> {
    let step = if end - start > 10.0 { 5.0 } else { 1.0 };
    let values = ((start / step).ceil() as u32..).map(|count| f64::from(count) * step);
    let inside = values.take_while(|value| *value < end - 0.03 * (end - start));
    inside.map(|value| egui_plot::GridMark { value, step_size: end - start }).collect()
}

/// Zero, and one round number near each end. A low plot would otherwise have none.
fn height_marks((low, high): (f64, f64)) -> Vec<egui_plot::GridMark> {
    let round = |end: f64| (0.8 * end).trunc();
    let mut values = vec![0.0, round(high)];
    values.extend(Some(round(low)).filter(|low| -low > 0.4 * high));
    values.into_iter().map(|value| egui_plot::GridMark { value, step_size: high - low }).collect()
}

/// The lines, and then the states that there are bands of, the latest first.
fn legend(ui: &mut egui::Ui, world: &World) {
    let mut states = Vec::new();
    let path = Vec::from_iter(world.resource::<Recorder>().path(stage::selected_index(world)));
    for state in path.iter().rev().map(|(_, state)| state.view().state) {
        states.extend((!states.contains(&state)).then_some(state));
    }
    let lines = [("speed".to_owned(), SPEED), ("height".to_owned(), HEIGHT)].into_iter().chain(meters(world));
    let bands = states
        .into_iter()
        .map(|state| (state.unwrap_or("No state").to_title_case(), state_color(state, world.resource())));
    ui.horizontal(|ui| {
        for ((name, color), height) in lines.map(|line| (line, 2.0)).chain(bands.map(|band| (band, 10.0))) {
            let text = ui.painter().layout_no_wrap(name.clone(), egui::FontId::proportional(11.0), color);
            if text.size().x + 20.0 > ui.available_width() {
                break;
            }
            ui.painter().clone().rect_filled(ui.allocate_space([10.0, height].into()).1, 1.0, color);
            ui.label(egui::RichText::new(name).size(11.0));
        }
    });
}
