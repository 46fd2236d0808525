//! Asking a question or a path, and saying what went wrong.

mod path;

use std::{path::PathBuf, sync::Arc};

use bevy::prelude::*;
use bevy_egui::egui;

pub(super) use path::FileKind;

use super::files::RecentFiles;
use crate::file::Problems;
use path::PathDialog;

type Job = Box<dyn FnOnce(&mut World) + Send + Sync>;

enum Dialog {
    Question { text: String, answers: Vec<(&'static str, Job)> },
    Path(PathDialog, Arc<dyn Fn(&mut World, PathBuf) + Send + Sync>),
    Problems(Problems),
}

#[derive(Resource, Default)]
pub(super) struct Dialogs(Option<Dialog>);

impl Dialogs {
    pub fn is_open(&self) -> bool {
        self.0.is_some()
    }
}

pub(super) fn answer(
    label: &'static str,
    job: impl FnOnce(&mut World) + Send + Sync + 'static,
) -> (&'static str, Job) {
    (label, Box::new(job))
}

/// Asks, with Cancel as the last answer.
pub(super) fn ask(world: &mut World, text: String, answers: Vec<(&'static str, Job)>) {
    world.resource_mut::<Dialogs>().0 = Some(Dialog::Question { text, answers });
}

/// Asks for a file to open, or with a `name` to suggest, for one to save.
pub(super) fn ask_path(
    world: &mut World,
    title: &'static str,
    kind: FileKind,
    name: Option<&str>,
    then: impl Fn(&mut World, PathBuf) + Send + Sync + 'static,
) {
    let folder = world.resource::<RecentFiles>().folder.clone().or_else(|| std::env::current_dir().ok());
    let dialog = PathDialog::new(title, kind, &folder.unwrap_or_default(), name);
    world.resource_mut::<Dialogs>().0 = Some(Dialog::Path(dialog, Arc::new(then)));
}

/// Returns whether it went well.
pub(super) fn report(world: &mut World, result: Result<(), Problems>) -> bool {
    result.map_err(|problems| world.resource_mut::<Dialogs>().0 = Some(Dialog::Problems(problems))).is_ok()
}

pub(super) fn show(ctx: &egui::Context, world: &mut World) {
    let Some(mut dialog) = world.resource_mut::<Dialogs>().0.take() else { return };
    let shown = egui::Modal::new("dialog".into()).show(ctx, |ui| {
        ui.set_width(480.0_f32.min(ctx.content_rect().width() - 40.0));
        ui.spacing_mut().item_spacing.y = 10.0;
        dialog.show(ui)
    });
    let is_cancelled = shown.should_close();
    match shown.inner {
        Some(job) => job(world),
        None if is_cancelled => {}
        None => world.resource_mut::<Dialogs>().0 = Some(dialog),
    }
}

fn dismiss(ui: &mut egui::Ui, label: &str) -> Option<Job> {
    ui.button(label).clicked().then(|| Box::new(|_: &mut World| {}) as Job)
}

impl Dialog {
    /// Returns what to do once it is answered.
    fn show(&mut self, ui: &mut egui::Ui) -> Option<Job> {
        match self {
            Self::Question { text, answers } => {
                ui.label(text.as_str());
                let row = ui.horizontal(|ui| {
                    let clicked: Vec<_> =
                        answers.iter().map(|(label, _)| ui.button(*label).clicked()).collect();
                    let chosen = clicked
                        .into_iter()
                        .position(|is_clicked| is_clicked)
                        .map(|index| answers.swap_remove(index).1);
                    dismiss(ui, "Cancel").or(chosen)
                });
                row.inner
            }
            Self::Problems(problems) => {
                ui.heading("That did not work");
                egui::ScrollArea::vertical()
                    .max_height(300.0)
                    .show(ui, |ui| super::style::problems(ui, problems));
                dismiss(ui, "Close")
            }
            Self::Path(dialog, then) => {
                let (path, then) = (dialog.show(ui)?, then.clone());
                Some(Box::new(move |world| path.into_iter().for_each(|path| then(world, path))))
            }
        }
    }
}
