//! Actions that may need a question or a path first.

use std::path::{Path, PathBuf};

use bevy::{
    prelude::*,
    tasks::{IoTaskPool, Task, futures::check_ready},
};
use bevy_egui::egui::{self, Key};

use super::{
    document::{Edited, Source},
    files::{self, RecentFiles},
};
use crate::{
    file::{Format, Problems},
    preset::{Preset, built_in},
};

type Job = Box<dyn FnOnce(&mut World) + Send + Sync>;

/// A request for a path, and what to do with it.
pub(super) struct PathRequest {
    pub title: &'static str,
    /// The name of the button.
    pub verb: &'static str,
    /// Added to a name that has no known ending, when saving.
    pub ending: Option<&'static str>,
    pub then: fn(&mut World, PathBuf),
}

enum Dialog {
    Question { text: String, answers: Vec<(&'static str, Job)> },
    Path { request: PathRequest, text: String, browser: Option<Task<Option<PathBuf>>>, is_new: bool },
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

pub(super) fn ask_path(world: &mut World, request: PathRequest, name: &str) {
    let last = world.resource::<RecentFiles>().0.first().map(|path| path.with_file_name(""));
    let text =
        last.or_else(|| std::env::current_dir().ok()).unwrap_or_default().join(name).display().to_string();
    world.resource_mut::<Dialogs>().0 = Some(Dialog::Path { request, text, browser: None, is_new: true });
}

pub(super) fn report(world: &mut World, result: Result<(), Problems>) {
    if let Err(problems) = result {
        world.resource_mut::<Dialogs>().0 = Some(Dialog::Problems(problems));
    }
}

/// Does something that drops the selected character's values, after asking if they are unsaved.
pub(super) fn discarding(world: &mut World, job: impl FnOnce(&mut World) + Send + Sync + 'static) {
    match Edited::selected(world).filter(Edited::is_unsaved).map(|edited| edited.document().title()) {
        Some(title) => ask(
            world,
            format!("{title} has unsaved changes."),
            vec![answer("Save", save), answer("Discard", job)],
        ),
        None => job(world),
    }
}

pub(super) fn start_empty(world: &mut World) {
    discarding(world, |world| {
        if let Some(mut edited) = Edited::selected(world) {
            edited.switch(Source::empty(&edited.registry()));
        }
    });
}

/// A built-in preset is tried with the character's own model.
pub(super) fn open(world: &mut World, name: PathBuf) {
    let is_built_in = name.to_str().and_then(built_in::find).is_some();
    let edited = Edited::selected(world).filter(|_| is_built_in);
    let model = edited.as_ref().and_then(|edited| edited.preset().model);
    let loses_nothing = edited.is_some_and(|it| {
        it.preset() == Preset { model: model.clone(), ..it.document().source.saved.clone() }
    });
    let open = move |world: &mut World| {
        let result = files::open(world, &name, model);
        report(world, result);
    };
    if loses_nothing { open(world) } else { discarding(world, open) }
}

pub(super) fn choose_and_open(world: &mut World) {
    ask_path(world, PathRequest { title: "Open a preset", verb: "Open", ending: None, then: open }, "");
}

pub(super) fn save(world: &mut World) {
    match Edited::selected(world).and_then(|edited| edited.document().source.file.clone()) {
        Some((path, _)) => save_to(world, path),
        None => choose_and_save(world),
    }
}

pub(super) fn choose_and_save(world: &mut World) {
    let request =
        PathRequest { title: "Save the preset as", verb: "Save", ending: Some("preset.ron"), then: save_to };
    ask_path(world, request, "my_character.preset.ron");
}

fn save_to(world: &mut World, path: PathBuf) {
    let question = Edited::selected(world).and_then(|edited| files::overwrite_question(&edited, &path));
    let write = move |world: &mut World| {
        let result = files::save(world, &path);
        report(world, result);
    };
    match question {
        Some(text) => ask(world, text, vec![answer("Replace", write), answer("Save As…", choose_and_save)]),
        None => write(world),
    }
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

impl Dialog {
    /// Returns what to do once it is answered.
    fn show(&mut self, ui: &mut egui::Ui) -> Option<Job> {
        let dismiss = |ui: &mut egui::Ui, label| {
            ui.button(label).clicked().then(|| Box::new(|_: &mut World| {}) as Job)
        };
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
            Self::Path { request, text, browser, is_new } => {
                let heading = ui.heading(request.title);
                let mut field = egui::TextEdit::singleline(text).desired_width(f32::INFINITY).show(ui);
                let response = field.response.response.clone().labelled_by(heading.id);
                if std::mem::take(is_new) {
                    // With the name selected, typing replaces it and keeps the folder.
                    let end = text.chars().count();
                    let start =
                        end - text.rsplit(std::path::is_separator).next().unwrap_or_default().chars().count();
                    field.state.cursor.set_char_range(Some(egui::text::CCursorRange::two(
                        egui::text::CCursor::new(start),
                        egui::text::CCursor::new(end),
                    )));
                    field.state.store(ui.ctx(), response.id);
                    response.request_focus();
                }
                let mut is_accepted =
                    response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
                if let Some(chosen) = browser.as_mut().and_then(check_ready) {
                    *browser = None;
                    is_accepted |= chosen.inspect(|path| *text = path.display().to_string()).is_some();
                }
                let row = ui.horizontal(|ui| {
                    is_accepted |= ui.button(request.verb).clicked();
                    if ui.add_enabled(browser.is_none(), egui::Button::new("Browse…")).clicked() {
                        *browser = Some(request.browse(Path::new(text)));
                    }
                    dismiss(ui, "Cancel")
                });
                let (then, path) = (request.then, request.complete(text));
                row.inner.or_else(|| {
                    is_accepted.then(|| Box::new(move |world: &mut World| then(world, path)) as Job)
                })
            }
        }
    }
}

impl PathRequest {
    fn complete(&self, typed: &str) -> PathBuf {
        let typed = typed.trim().trim_matches('"');
        let home = typed.strip_prefix("~/").zip(dirs::home_dir());
        let path = home.map_or_else(|| typed.into(), |(rest, home)| home.join(rest));
        match self.ending {
            Some(ending) => {
                let path = if Format::of(&path).is_ok() { path } else { path.with_added_extension(ending) };
                std::path::absolute(&path).unwrap_or(path)
            }
            None => path,
        }
    }

    /// The system's own file chooser.
    fn browse(&self, start: &Path) -> Task<Option<PathBuf>> {
        let chooser =
            rfd::AsyncFileDialog::new().set_title(self.title).set_directory(start.with_file_name(""));
        let chosen: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = match self.ending {
            Some(_) => Box::pin(
                chooser.set_file_name(start.file_name().unwrap_or_default().to_string_lossy()).save_file(),
            ),
            None => Box::pin(chooser.pick_file()),
        };
        IoTaskPool::get().spawn(async { chosen.await.map(|file| file.path().to_owned()) })
    }
}
