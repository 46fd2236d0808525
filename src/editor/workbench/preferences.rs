//! What the editor remembers between runs: its layout, the keys, and the files that were open.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use bevy::{prelude::*, time::common_conditions::on_real_timer};
use egui_dock::DockState;
use serde::{Deserialize, Serialize};

use super::layout::{Tab, default_layout, introduce};
use crate::{
    editor::{document::Document, files::RecentFiles, level_document::LevelDocument, selection::Selection},
    file::write_atomically,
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
    /// The step of the tools, in metres. At 0 they do not snap.
    pub snap: f32,
    recent: Vec<PathBuf>,
    recent_levels: Vec<PathBuf>,
    pub open_preset: Option<PathBuf>,
    pub open_level: Option<PathBuf>,
    pub layout: DockState<Tab>,
    /// The later panels that the layout has had, so that one which was closed stays so.
    #[serde(default)]
    introduced: Vec<Tab>,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            keys: default(),
            shows_trail: true,
            shows_arc: true,
            shows_colliders: false,
            snap: 0.5,
            recent: default(),
            recent_levels: default(),
            open_preset: None,
            open_level: None,
            layout: default_layout(),
            introduced: Tab::LATER.into(),
        }
    }
}

const FILE: &str = "editor.ron";

pub(super) fn read(folder: Option<&Path>) -> Preferences {
    let text = folder.and_then(|folder| std::fs::read_to_string(folder.join(FILE)).ok());
    text.and_then(|text| ron::from_str(&text).ok()).unwrap_or_default()
}

pub(super) fn load(app: &mut App, folder: Option<PathBuf>) {
    let mut preferences = read(folder.as_deref());
    if preferences.layout.find_tab(&Tab::Viewport).is_none() {
        preferences.layout = default_layout();
    }
    let known = std::mem::replace(&mut preferences.introduced, Tab::LATER.into());
    for tab in Tab::LATER {
        if !known.contains(&tab) && preferences.layout.find_tab(&tab).is_none() {
            introduce(&mut preferences.layout, tab);
        }
    }
    let (presets, levels) = (preferences.recent.clone(), preferences.recent_levels.clone());
    let last_folder = presets.first().or(levels.first()).map(|path| path.with_file_name(""));
    app.insert_resource(RecentFiles { presets, levels, folder: last_folder }).insert_resource(preferences);

    let Some(path) = folder.map(|folder| folder.join(FILE)) else { return };
    let mut written = String::new();
    let save = move |mut preferences: ResMut<Preferences>,
                     (recent, level, selection): (Res<RecentFiles>, Res<LevelDocument>, Res<Selection>),
                     documents: Query<&Document>| {
        (preferences.recent, preferences.recent_levels) = (recent.presets.clone(), recent.levels.clone());
        let own =
            selection.character.and_then(|character| documents.get(character).ok()?.source.name.clone());
        preferences.open_preset = own.or(preferences.open_preset.take());
        preferences.open_level = level.name.clone().or(preferences.open_level.take());
        let Some(text) = ron::to_string(&*preferences).ok().filter(|text| *text != written) else { return };
        let _ = std::fs::create_dir_all(path.with_file_name(""));
        if let Err(problem) = write_atomically(&path, &text) {
            warn_once!("the editor's layout is not remembered: {problem}");
        }
        written = text;
    };
    app.add_systems(Last, save.run_if(on_real_timer(Duration::from_secs(2)).or_else(on_message::<AppExit>)));
}
