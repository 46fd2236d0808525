//! Saving a recording, and opening one again.

use std::path::{Path, PathBuf};

use bevy::prelude::*;

use super::{recorder::Recorder, staging};
use crate::{
    editor::{
        actions,
        dialog::{self, FileKind},
    },
    file::{Format, Problem, Problems, write_atomically},
    scenario::Simulator,
};

/// The editor has a panel for each.
const MOST_CHARACTERS: usize = 16;

pub(super) fn choose_and_save(world: &mut World) {
    let ask = |world: &mut World| {
        let then = |world: &mut World, path| actions::replacing(world, path, save);
        dialog::ask_path(world, "Save the recording as", FileKind::Recording, Some("recording"), then);
    };
    if world.resource::<Recorder>().level_edits > 0 {
        let text = "The level was edited during this recording, so it may not play the same. Restart begins a new one.";
        dialog::ask(world, text.to_owned(), vec![dialog::answer("Save it anyway", ask)]);
    } else {
        ask(world);
    }
}

fn save(world: &mut World, path: &Path) -> Result<(), Problems> {
    let text = world.resource::<Recorder>().scenario(world).to_text(Format::of(path)?, world.resource());
    Ok(write_atomically(path, &text)?)
}

pub(super) fn choose_and_open(world: &mut World) {
    dialog::ask_path(world, "Open a recording", FileKind::Recording, None, open);
}

pub(super) fn open(world: &mut World, path: PathBuf) {
    let result = world.resource::<Simulator>().open_scenario(&path).and_then(|scenario| {
        let count = scenario.actors.len();
        if !(1..=MOST_CHARACTERS).contains(&count) {
            let cause = format!("has {count} characters, and the editor plays from 1 to {MOST_CHARACTERS}");
            return Err(Problem::error(path.display(), cause).into());
        }
        staging::replay(world, scenario);
        Ok(())
    });
    dialog::report(world, result);
}
