//! The Figures panel, in which a figure can be set to what is wanted.

use bevy::prelude::*;
use bevy_egui::egui;
use heck::ToTitleCase;

use super::{figures::Figures, job::Job, staging};
use crate::{
    editor::{
        document::Edited,
        panels::rows,
        selection::Selection,
        style::{ACCENT, ERROR},
    },
    preset::Preset,
    scenario::{Measurements, Simulator},
    search::{JumpPart, Quantity, Tunable, TuneError, Tuned, Tuning, tunables},
};

#[derive(Resource, Default)]
pub(in crate::editor) struct Tuner {
    wanted: Vec<(Quantity, f32)>,
    /// Paths of fields, and names of modules.
    varied: Vec<String>,
    /// It sends the character and the preset that it began with too.
    job: Option<Job<(Entity, Preset, Result<Tuned, TuneError>)>>,
    outcome: Option<Result<String, String>>,
    /// The values that the outcome speaks of. With others, it is not shown.
    tuned: Option<Preset>,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Tuner>().add_systems(Update, finish);
}

fn finish(world: &mut World) {
    let Some((character, before, result)) = Job::poll(&mut world.resource_mut::<Tuner>().job).pop() else {
        return;
    };
    if let Some((mut edited, tuned)) = Edited::of(world, character).zip(result.as_ref().ok()) {
        // Whatever else was edited meanwhile stays.
        edited.edit(edited.preset().with_edits(&before, &tuned.preset), None);
        world.resource_mut::<Tuner>().wanted.clear();
        debug!("tuned");
    }
    world.resource_mut::<Tuner>().tuned = Edited::of(world, character).map(|edited| edited.preset());
    let changes = |tuned: Tuned| match Vec::from_iter(
        tuned.changes.iter().map(|it| format!("{} from {} to {}", title(&it.field), it.from, it.to)),
    ) {
        changes if changes.is_empty() => "It has that already.".to_owned(),
        changes => changes.join("\n"),
    };
    world.resource_mut::<Tuner>().outcome = Some(result.map(changes).map_err(|cause| cause.to_string()));
}

fn title(path: &str) -> String {
    Vec::from_iter(path.split('.').map(str::to_title_case)).join(": ")
}

pub(super) fn show(ui: &mut egui::Ui, world: &mut World) {
    world.resource_mut::<Figures>().own.is_seen = true;
    let mut proof = None;
    world.resource_scope(|world, mut tuner: Mut<Tuner>| {
        let figures = &world.resource::<Figures>().own;
        let Some(plain) = figures.plain.clone() else {
            ui.weak("Measuring…");
            return;
        };
        ui.weak(if figures.is_current { "Type what you want into any figure." } else { "Searching…" });
        egui::Grid::new("figures").striped(true).spacing([6.0, 3.0]).show(ui, |ui| {
            for (quantity, label) in Quantity::ROWS {
                let is_limit = Quantity::LIMITS.contains(&quantity);
                let measured = figures.of(quantity);
                ui.label(label).on_hover_text(meaning(quantity));
                ui.add_enabled_ui(figures.is_current || !is_limit, |ui| {
                    ui.horizontal(|ui| {
                        tuner.figure(ui, quantity, measured);
                        let button = |ui: &mut egui::Ui| {
                            rows::named(ui.small_button("Show me"), &format!("Show me: {label}"))
                        };
                        if is_limit
                            && measured.and_then(|it| it.get(quantity)).is_some()
                            && button(ui).clicked()
                        {
                            proof = measured.and_then(|measured| measured.proof(&quantity.to_string()));
                        }
                    })
                });
                ui.end_row();
                if let Some(moves) = measured.and_then(|measured| measured.endless(quantity)) {
                    ui.colored_label(ui.visuals().warn_fg_color, "   is unlimited");
                    ui.weak(if moves.is_empty() { String::new() } else { format!("with {moves}") });
                    ui.end_row();
                }
            }
        });
        tuner.controls(ui, world);
        ui.add_space(6.0);
        egui::Grid::new("jumps").striped(true).spacing([4.0, 2.0]).show(ui, |ui| {
            ["", "Apex", "Air", "Range"].into_iter().for_each(|heading| _ = ui.strong(heading));
            ui.end_row();
            for jump in &plain.jumps {
                ui.label(jump.name);
                JumpPart::ALL
                    .into_iter()
                    .for_each(|part| tuner.figure(ui, Quantity::Jump(jump.name, part), Some(&plain)));
                ui.end_row();
            }
        });
    });
    proof.inspect(|proof| staging::watch(world, proof));
}

fn meaning(quantity: Quantity) -> &'static str {
    match quantity {
        Quantity::WidestGap | Quantity::HighestLedge => {
            "The best over run-ups, timings and chains of moves. Make a barrier larger than this."
        }
        Quantity::EasyGap | Quantity::EasyLedge => {
            "It still succeeds with each press 0.05 s early or late. Make the main path smaller than this."
        }
        _ => "Found by simulation, with the values as they are now.",
    }
}

impl Tuner {
    /// Shows what is wanted of it, if anything is.
    fn figure(&mut self, ui: &mut egui::Ui, quantity: Quantity, measured: Option<&Measurements>) {
        let wanted = self.wanted.iter().position(|(it, _)| *it == quantity);
        let Some(before) =
            wanted.map(|index| self.wanted[index].1).or(measured.and_then(|it| it.get(quantity)))
        else {
            ui.label("-");
            return;
        };
        ui.scope(|ui| {
            ui.visuals_mut().override_text_color = wanted.map(|_| ACCENT);
            let mut value = before;
            let field =
                egui::DragValue::new(&mut value).fixed_decimals(2).speed(0.02).update_while_editing(false);
            ui.add(field.suffix(format!(" {}", quantity.unit())));
            if (value - before).abs() > 0.005 && value > 0.0 && value.is_finite() {
                wanted.map(|index| self.wanted.remove(index));
                self.wanted.push((quantity, value));
                self.outcome = None;
            }
        });
    }

    fn controls(&mut self, ui: &mut egui::Ui, world: &mut World) {
        let selected = world.resource::<Selection>().character;
        self.outcome.take_if(|_| selected.and_then(|it| Some(Edited::of(world, it)?.preset())) != self.tuned);
        match &self.outcome {
            Some(Ok(changes)) => _ = ui.colored_label(ACCENT, changes),
            Some(Err(cause)) => _ = ui.colored_label(ERROR, cause),
            None => {}
        }
        let character = world.resource::<Selection>().character.filter(|_| !self.wanted.is_empty());
        let Some((character, preset)) = character.and_then(|it| Some((it, Edited::of(world, it)?.preset())))
        else {
            return;
        };
        ui.horizontal_wrapped(|ui| {
            ui.label("May change:");
            if self.varied.is_empty() {
                ui.weak("any module's values");
            }
            let all = tunables(&preset, world.resource());
            let of_owner = |own: &[Tunable]| {
                Vec::from_iter(
                    own.iter().take(1).map(|it| it.owner.to_owned()).chain(own.iter().map(|it| it.path())),
                )
            };
            let options = Vec::from_iter(all.chunk_by(|a, b| a.owner == b.owner).flat_map(of_owner));
            self.varied.retain(|path| options.contains(path));
            rows::chips(ui, "Choose what may change", &mut self.varied, &options, |path| title(path));
        });
        ui.horizontal(|ui| {
            if self.job.is_some() {
                ui.spinner();
            } else if ui
                .button("Tune")
                .on_hover_text("Makes the least change that gives that, as one edit")
                .clicked()
            {
                let tuning = self
                    .wanted
                    .iter()
                    .fold(Tuning::default(), |tuning, (it, value)| tuning.want(it.to_string(), *value));
                let (tuning, simulator) =
                    (self.varied.iter().fold(tuning, Tuning::vary), world.resource::<Simulator>().clone());
                self.job = Some(Job::start(move |cancel, results| {
                    let result = simulator.tune_until(&preset, &tuning, cancel);
                    let _ = results.send((character, preset, result));
                }));
            }
            if ui.button("Cancel").clicked() {
                (self.job, self.wanted, self.outcome) = default();
            }
        });
    }
}
