//! Asking for a path: typed, picked from a list, or from the system's own dialog.

use std::{
    path::{MAIN_SEPARATOR, Path, PathBuf},
    time::{Duration, Instant},
};

use bevy::tasks::{IoTaskPool, Task, futures::check_ready};
use bevy_egui::egui::{self, Key, text::CCursor};
use egui_phosphor::regular as icon;

use crate::{
    editor::disk::{file_name, is_named_as},
    file::{Format, gltf::is_gltf},
};

/// A system dialog that ends sooner was never shown. It cannot be asked whether there is one.
const TOO_QUICK: Duration = Duration::from_millis(700);

#[derive(Clone, Copy, PartialEq)]
pub(in crate::editor) enum FileKind {
    Preset,
    Level,
    Recording,
    Gltf,
}

impl FileKind {
    /// The word in a file's name, and the format that it is saved in.
    fn ending(self) -> [&'static str; 2] {
        match self {
            Self::Preset => ["preset", "ron"],
            Self::Level => ["level", "ron"],
            Self::Recording => ["scenario", "json"],
            Self::Gltf => ["", "glb"],
        }
    }

    /// A file that is not named as any kind may be of this one.
    fn may_be(self, path: &Path) -> bool {
        let is_other = |kind: Self| kind != self && is_named_as(path, kind.ending()[0]);
        let is_text = Format::of(path).is_ok()
            && ![Self::Preset, Self::Level, Self::Recording].into_iter().any(is_other);
        (is_text && self != Self::Gltf) || (is_gltf(path) && matches!(self, Self::Level | Self::Gltf))
    }
}

pub(super) struct PathDialog {
    title: &'static str,
    kind: FileKind,
    is_saving: bool,
    text: String,
    /// The folder that it starts with.
    offered: String,
    wants_focus: bool,
    /// A folder, with its folders and then its files.
    listing: Option<(PathBuf, Vec<(bool, String)>)>,
    browser: Option<(Task<Option<PathBuf>>, Instant)>,
    has_no_browser: bool,
}

impl PathDialog {
    pub fn new(title: &'static str, kind: FileKind, folder: &Path, name: Option<&str>) -> Self {
        let suggested = name.map(|name| format!("{name}.{}", kind.ending().join("."))).unwrap_or_default();
        Self {
            title,
            kind,
            is_saving: name.is_some(),
            text: folder.join(suggested).display().to_string(),
            offered: folder.join("").display().to_string(),
            wants_focus: true,
            listing: None,
            browser: None,
            has_no_browser: false,
        }
    }

    /// Once it is answered, returns the path, or none if it was cancelled.
    pub fn show(&mut self, ui: &mut egui::Ui) -> Option<Option<PathBuf>> {
        let mut is_accepted = self.field(ui) | self.list(ui);
        if let Some((chosen, started)) =
            self.browser.as_mut().and_then(|(task, at)| Some((check_ready(task)?, *at)))
        {
            self.browser = None;
            self.has_no_browser = chosen.is_none() && started.elapsed() < TOO_QUICK;
            is_accepted |= chosen.inspect(|path| self.text = path.display().to_string()).is_some();
        }
        if self.has_no_browser {
            ui.colored_label(
                ui.visuals().warn_fg_color,
                "This system has no file dialog. Pick from the list, or type a path.",
            );
        }
        let row = ui.horizontal(|ui| {
            is_accepted |= ui.button(if self.is_saving { "Save" } else { "Open" }).clicked();
            if ui.add_enabled(self.browser.is_none(), egui::Button::new("Browse…")).clicked() {
                self.browser = Some((self.browse(), Instant::now()));
            }
            ui.button("Cancel").clicked()
        });
        if is_accepted && self.typed().is_dir() {
            (self.text, self.wants_focus) = (self.typed().join("").display().to_string(), true);
            return None;
        }
        (is_accepted || row.inner).then(|| is_accepted.then(|| self.completed()))
    }

    /// The name after the last separator.
    fn name(&self) -> &str {
        self.text.rsplit(std::path::is_separator).next().unwrap_or_default()
    }

    /// Returns whether Enter was pressed in it.
    fn field(&mut self, ui: &mut egui::Ui) -> bool {
        let heading = ui.heading(self.title);
        let mut field = egui::TextEdit::singleline(&mut self.text).desired_width(f32::INFINITY).show(ui);
        let response = field.response.response.clone().labelled_by(heading.id);
        if std::mem::take(&mut self.wants_focus) {
            // With the name selected, typing replaces it and keeps the folder.
            let end = self.text.chars().count();
            let [start, end] = [end - self.name().chars().count(), end].map(CCursor::new);
            field.state.cursor.set_char_range(Some(egui::text::CCursorRange::two(start, end)));
            field.state.store(ui.ctx(), response.id);
            response.request_focus();
        }
        response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
    }

    /// Returns whether a file was double-clicked.
    fn list(&mut self, ui: &mut egui::Ui) -> bool {
        let (typed, name, kind) = (self.typed(), self.name().to_owned(), self.kind);
        let folder = if name.is_empty() { typed } else { typed.with_file_name("") };
        let folder = PathBuf::from(crate::appearance::absolute(&folder.join(".")));
        self.listing.take_if(|(listed, _)| *listed != folder);
        let (_, entries) = self.listing.get_or_insert_with(|| {
            let paths = std::fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
            let shown = paths
                .filter(|path| !file_name(path).starts_with('.') && (path.is_dir() || kind.may_be(path)));
            let mut entries = Vec::from_iter(shown.map(|path| (!path.is_dir(), file_name(&path))));
            entries.sort_by_key(|(is_file, name)| (*is_file, name.to_lowercase()));
            entries.splice(..0, folder.parent().map(|_| (false, "..".to_owned())));
            (folder.clone(), entries)
        });
        let (mut picked, mut is_accepted) = (None, false);
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            let area =
                egui::ScrollArea::vertical().id_salt(&folder).max_height(170.0).min_scrolled_height(170.0);
            area.auto_shrink(false).show_rows(ui, ui.spacing().interact_size.y, entries.len(), |ui, rows| {
                for (is_file, own) in &entries[rows] {
                    let text = format!("{}  {own}", if *is_file { icon::FILE } else { icon::FOLDER });
                    let row = ui.add(egui::Button::selectable(*own == name, text).truncate());
                    picked = row.clicked().then(|| (*is_file, folder.join(own))).or(picked.take());
                    is_accepted |= *is_file && row.double_clicked();
                }
            });
        });
        if let Some((is_file, path)) = picked {
            let path = crate::appearance::absolute(&path);
            let kept = if self.is_saving { &name } else { "" };
            self.text =
                if is_file { path } else { format!("{}{MAIN_SEPARATOR}{kept}", path.trim_end_matches('/')) };
            self.wants_focus = true;
        }
        is_accepted
    }

    fn typed(&self) -> PathBuf {
        // A whole path may have been typed or pasted after the folder that was offered.
        let own = self
            .text
            .strip_prefix(&self.offered)
            .filter(|own| own.starts_with(['/', '~', '"']) || Path::new(own).is_absolute());
        let typed = own.unwrap_or(&self.text).trim().trim_matches('"');
        typed
            .strip_prefix("~/")
            .zip(dirs::home_dir())
            .map_or_else(|| typed.into(), |(rest, home)| home.join(rest))
    }

    /// A name to save under gets its ending, if it has none that is known.
    fn completed(&self) -> PathBuf {
        let path = self.typed();
        match Format::of(&path) {
            _ if !self.is_saving => path,
            Ok(_) => crate::appearance::absolute(&path).into(),
            Err(_) => {
                crate::appearance::absolute(&path.with_added_extension(self.kind.ending().join("."))).into()
            }
        }
    }

    fn browse(&self) -> Task<Option<PathBuf>> {
        let folder = self.listing.as_ref().map(|(folder, _)| folder.clone()).unwrap_or_default();
        let chooser = rfd::AsyncFileDialog::new().set_title(self.title).set_directory(folder);
        let chosen: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = match self.is_saving {
            true => Box::pin(chooser.set_file_name(self.name()).save_file()),
            false => Box::pin(chooser.pick_file()),
        };
        IoTaskPool::get().spawn(async { chosen.await.map(|file| file.path().to_owned()) })
    }
}
