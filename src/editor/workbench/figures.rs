//! The Figures panel: what `measure` finds for the selected character, kept up to date off the main thread.

use std::thread::JoinHandle;

use bevy::prelude::*;
use bevy_egui::egui;

use crate::{
    editor::document::Edited,
    preset::Preset,
    scenario::{Measurements, Simulator},
};

#[derive(Resource, Default)]
pub(super) struct Figures {
    /// The latest that are known.
    pub measured: Option<Measurements>,
    /// The preset that was last sent off.
    asked: Option<Preset>,
    job: Option<JoinHandle<Measurements>>,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Figures>().add_systems(Update, follow_edits);
}

fn follow_edits(world: &mut World) {
    let (preset, simulator) =
        (Edited::selected(world).map(|edited| edited.preset()), world.resource::<Simulator>().clone());
    let figures = world.resource_mut::<Figures>().into_inner();
    if let Some(job) = figures.job.take_if(|job| job.is_finished()) {
        figures.measured = job.join().ok();
        debug!("measured");
    }
    if figures.job.is_none() && figures.asked != preset {
        figures.asked.clone_from(&preset);
        // A thread of its own: in one of Bevy's pools, it would hold up the frame or the loading of assets.
        figures.job = preset.map(|preset| std::thread::spawn(move || simulator.measure(&preset)));
    }
}

pub(super) fn show(ui: &mut egui::Ui, world: &mut World) {
    let figures = world.resource::<Figures>();
    ui.weak(if figures.job.is_some() {
        "Measuring…"
    } else {
        "Found by simulation, with the values as they are now."
    });
    let Some(measured) = &figures.measured else { return };
    egui::Grid::new("figures").striped(true).show(ui, |ui| {
        for (label, value) in measured.rows() {
            ui.label(label);
            ui.label(value);
            ui.end_row();
        }
    });
    ui.add_space(6.0);
    egui::Grid::new("jumps").striped(true).spacing([8.0, 2.0]).show(ui, |ui| {
        for heading in ["", "Apex", "Air", "Range"] {
            ui.strong(heading);
        }
        ui.end_row();
        for jump in &measured.jumps {
            ui.label(jump.name);
            for (value, unit) in [(jump.apex, "m"), (jump.air_time, "s"), (jump.range, "m")] {
                ui.label(format!("{value:.2} {unit}"));
            }
            ui.end_row();
        }
    });
}
