//! What presets and levels have in common as files: being watched, and not being overwritten unasked.

use std::{
    path::{Path, PathBuf},
    time::SystemTime,
};

use crate::file;

/// When a file was last written, and its length. None if it is not there.
pub(super) type Stamp = Option<(SystemTime, u64)>;

pub(super) fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// Some files, as they were last seen.
#[derive(Clone, Default)]
pub(super) struct Watched(Vec<(PathBuf, Stamp)>);

impl Watched {
    /// They all count as changed.
    pub fn unseen(files: &[PathBuf]) -> Self {
        Self(files.iter().map(|path| (path.clone(), None)).collect())
    }

    /// Those that are new to it are taken as they are now.
    pub fn follow(&mut self, files: impl IntoIterator<Item = PathBuf>) {
        let seen = |path: PathBuf| {
            self.0
                .iter()
                .find(|(known, _)| *known == path)
                .cloned()
                .unwrap_or_else(|| (path.clone(), stamp(&path)))
        };
        self.0 = files.into_iter().map(seen).collect();
    }

    pub fn has_changed(&self) -> bool {
        self.0.iter().any(|(path, seen)| stamp(path) != *seen)
    }

    /// Call this before reading them, so that a write during the reading is not missed.
    pub fn take_changed(&mut self) -> Vec<PathBuf> {
        let changed = |(path, seen): &mut (PathBuf, Stamp)| {
            let now = stamp(path);
            (std::mem::replace(seen, now) != now).then(|| path.clone())
        };
        self.0.iter_mut().filter_map(changed).collect()
    }
}

/// The file that Save writes.
#[derive(Clone)]
pub(super) struct OwnFile {
    pub path: PathBuf,
    /// When it was last read or written.
    bytes: Vec<u8>,
}

impl OwnFile {
    /// Call this before parsing it: if it changes in between, Save asks instead of overwriting.
    pub fn read(path: &Path) -> Self {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        Self { bytes: file::read_bytes(&path).unwrap_or_default(), path }
    }
}

/// Then the editor has the last copy. The disk is asked only after a reload has failed.
pub(super) fn is_gone(own: Option<&OwnFile>, errors: &file::Problems) -> bool {
    errors.iter().next().is_some() && own.is_some_and(|own| !own.path.exists())
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// "My Hero" for `my_hero.preset.ron`.
pub(super) fn name_from(path: &Path) -> String {
    heck::ToTitleCase::to_title_case(file_name(path).split('.').next().unwrap_or_default())
}

/// Whether its name has a kind in it, as `hero.preset.ron` has "preset".
pub(super) fn is_named_as(path: &Path, kind: &str) -> bool {
    file::Format::of(path).is_ok() && file_name(path).to_lowercase().contains(&format!(".{kind}."))
}

/// What would be lost by saving there, as a question.
pub(super) fn overwrite_question(own: Option<&OwnFile>, path: &Path) -> Option<String> {
    let (on_disk, name) = (std::fs::read(path).ok()?, file_name(path));
    match own.filter(|own| own.path == path) {
        Some(own) if own.bytes != on_disk => {
            Some(format!("{name} has changed on disk since it was read. Replace it?"))
        }
        Some(_) => {
            let text = file::decode("", &on_disk).unwrap_or_default();
            has_comments(&text)
                .then(|| format!("{name} has comments, which saving would remove. Replace it?"))
        }
        None => Some(format!("{name} exists. Replace it?")),
    }
}

fn has_comments(text: &str) -> bool {
    let (mut in_text, mut chars) = (false, text.chars().peekable());
    while let Some(c) = chars.next() {
        match c {
            '"' => in_text = !in_text,
            '\\' if in_text => drop(chars.next()),
            '/' if !in_text && matches!(chars.peek(), Some('/' | '*')) => return true,
            _ => {}
        }
    }
    false
}
