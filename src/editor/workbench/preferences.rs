//! What the editor remembers between runs: its layout, the keys and the recent files.

use std::{path::PathBuf, time::Duration};

use bevy::{prelude::*, time::common_conditions::on_real_timer};
use egui_dock::DockState;
use serde::{Deserialize, Serialize};

use super::layout::{Tab, default_layout};
use crate::{
    editor::files::{RecentFiles, write_atomically},
    player::KeyboardControls,
};

#[derive(Resource, Serialize, Deserialize)]
#[serde(default)]
pub(in crate::editor) struct Preferences {
    pub keys: KeyboardControls,
    pub shows_trail: bool,
    pub shows_arc: bool,
    /// A glTF level is drawn as its colliders.
    pub shows_colliders: bool,
    recent: Vec<PathBuf>,
    pub layout: DockState<Tab>,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            keys: default(),
            shows_trail: true,
            shows_arc: true,
            shows_colliders: false,
            recent: default(),
            layout: default_layout(),
        }
    }
}

pub(super) fn load(app: &mut App, folder: Option<PathBuf>) {
    let path = folder.map(|folder| folder.join("editor.ron"));
    let mut written = path.as_ref().and_then(|path| std::fs::read_to_string(path).ok()).unwrap_or_default();
    let mut preferences: Preferences = ron::from_str(&written).unwrap_or_default();
    if preferences.layout.find_tab(&Tab::Viewport).is_none() {
        preferences.layout = default_layout();
    }
    app.insert_resource(RecentFiles(preferences.recent.clone())).insert_resource(preferences);

    let Some(path) = path else { return };
    let save = move |mut preferences: ResMut<Preferences>, recent: Res<RecentFiles>| {
        preferences.recent.clone_from(&recent.0);
        let Some(text) = ron::to_string(&*preferences).ok().filter(|text| *text != written) else { return };
        let _ = std::fs::create_dir_all(path.with_file_name(""));
        if let Err(problem) = write_atomically(&path, &text) {
            warn_once!("the editor's layout is not remembered: {problem}");
        }
        written = text;
    };
    app.add_systems(Last, save.run_if(on_real_timer(Duration::from_secs(2)).or_else(on_message::<AppExit>)));
}
