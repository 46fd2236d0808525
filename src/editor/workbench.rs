//! The editor as a program: a window, a level to play in, and the panels around it.

mod blockout;
mod compare;
mod controls;
mod dock;
mod figures;
mod free_camera;
mod gauges;
mod ghost;
mod job;
mod layout;
mod level_art;
mod levels;
mod overlay;
mod paths;
mod preferences;
mod reach;
mod reach_map;
mod recorder;
mod recordings;
mod recovery;
mod scene;
mod stage;
mod staging;
mod timeline;
mod tuning;
mod viewport;

use std::{
    panic::{self, AssertUnwindSafe},
    path::{Path, PathBuf},
};

use avian3d::prelude::*;
use bevy::{
    asset::{AssetMetaCheck, UnapprovedPathMode},
    log::LogPlugin,
    prelude::*,
    time::common_conditions::on_real_timer,
};
use bevy_egui::{EguiGlobalSettings, EguiPlugin, EguiPrimaryContextPass};

use super::{files::WATCH_EVERY, host, level_document::LevelDocument, models, source::Source};
use crate::{
    file::{Problems, gltf::Gltf},
    level,
    player::{CharacterCameraPlugin, FigurePlugin},
    plugin::CharacterModulesPlugin,
    scenario::Simulator,
};

#[cfg(test)]
pub(super) use {
    dock::show, figures::Figures, free_camera::FreeCamera, ghost::Ghost, layout::Tab,
    preferences::Preferences, recorder::Recorder, stage::Stage, viewport::lens,
};

/// Why the editor did not open.
pub(crate) enum Refusal {
    Input(Problems),
    NoWindow(&'static str),
}

/// The files that the editor is asked to start with.
#[derive(Default)]
pub(crate) struct Opening {
    pub preset: Option<PathBuf>,
    pub level: Option<PathBuf>,
    pub model: Option<PathBuf>,
}

impl Opening {
    /// With no preset and no level, they are those that were last open, as far as those can still be read.
    pub(super) fn read(
        &self,
        simulator: &Simulator,
        folder: Option<&Path>,
    ) -> Result<(LevelDocument, Source), Problems> {
        let level = |name: &Path| LevelDocument::open(name, simulator.modules().markers());
        let preset = |name: &Path| Source::open(name, simulator.modules(), &mut Vec::new());
        let last = preferences::read(folder.filter(|_| self.preset.is_none() && self.level.is_none()));
        let usual_level = || level(self.level.as_deref().unwrap_or(Path::new("playground")));
        let usual_preset = || preset(self.preset.as_deref().unwrap_or(Path::new("retro_platformer")));
        Ok((
            last.open_level.and_then(|name| level(&name).ok()).map_or_else(usual_level, Ok)?,
            last.open_preset.and_then(|name| preset(&name).ok()).map_or_else(usual_preset, Ok)?,
        ))
    }
}

/// Runs the editor until its window is closed.
pub(crate) fn open(simulator: Simulator, opening: Opening) -> Result<(), Refusal> {
    let (model, folder) =
        (opening.model.clone(), dirs::config_dir().map(|folder| folder.join("bevy_character_modules")));
    model.as_deref().map(Gltf::read).transpose().map_err(|problem| Refusal::Input(problem.into()))?;
    let (level, source) = opening.read(&simulator, folder.as_deref()).map_err(Refusal::Input)?;

    let mut app = windowed_app().map_err(Refusal::NoWindow)?;
    app.add_plugins((
        LogPlugin {
            filter: format!("{},bevy_render=warn,bevy_winit=warn", bevy::log::DEFAULT_FILTER),
            ..default()
        },
        EguiPlugin::default(),
        FigurePlugin,
    ));
    #[cfg(not(any(target_os = "linux", feature = "linux-gamepad")))]
    app.add_plugins(bevy_gilrs::GilrsPlugin);
    app.world_mut().resource_mut::<EguiGlobalSettings>().auto_create_primary_context = false;
    app.add_systems(Update, fit_monitor);
    app.add_plugins((viewport::plugin, paths::plugin, reach_map::plugin)).add_systems(
        EguiPrimaryContextPass,
        |world: &mut World| {
            if let Some(ctx) = host::egui_context(world) {
                let everywhere = bevy_egui::egui::UiBuilder::new()
                    .layer_id(bevy_egui::egui::LayerId::background())
                    .max_rect(ctx.viewport_rect());
                dock::show(&mut bevy_egui::egui::Ui::new(ctx, "editor".into(), everywhere), world);
            }
        },
    );
    add_workbench(&mut app, simulator, level, source, folder);
    if let Some(model) = model {
        app.add_systems(PostStartup, move |world: &mut World| models::wear(world, model.clone()));
    }
    app.run();
    Ok(())
}

/// All of the editor that needs no window. It keeps its settings in `folder`.
pub(super) fn add_workbench(
    app: &mut App,
    simulator: Simulator,
    level: LevelDocument,
    source: Source,
    folder: Option<PathBuf>,
) {
    app.add_plugins((
        PhysicsPlugins::default().with_collision_hooks::<level::PiecePairs>(),
        CharacterModulesPlugin,
        CharacterCameraPlugin,
        level::plugin,
        host::plugin,
    ));
    simulator.set_up(app);
    app.insert_resource(simulator).add_plugins((
        recorder::plugin,
        controls::plugin,
        figures::plugin,
        free_camera::plugin,
        ghost::plugin,
        overlay::plugin,
        tuning::plugin,
        reach::plugin,
        staging::plugin,
        level_art::plugin,
        models::watch_files,
    ));
    app.add_plugins(blockout::plugin).add_systems(Update, levels::watch.run_if(on_real_timer(WATCH_EVERY)));
    preferences::load(app, folder.clone());
    recovery::start(app, folder);
    let mut start = Some((level, source));
    app.add_systems(Startup, move |world: &mut World| {
        if let Some((level, source)) = start.take() {
            staging::begin(world, level, source);
            recovery::offer(world);
        }
    });
}

/// At a scale of 2, the usual window is larger than many monitors. It is cut down once, as it opens.
fn fit_monitor(
    mut window: Single<&mut Window>,
    monitors: Query<&bevy::window::Monitor>,
    mut is_done: Local<bool>,
) {
    let largest = monitors.iter().map(|monitor| monitor.physical_size()).reduce(UVec2::max);
    if let Some(room) = largest.filter(|room| !*is_done && window.physical_size().cmpgt(*room).any()) {
        let size = window.physical_size().min(room).max(UVec2::new(640, 360));
        window.resolution.set_physical_resolution(size.x, size.y);
    }
    *is_done |= largest.is_some();
}

/// Bevy panics without a display or an adapter, and has no way to ask first.
fn windowed_app() -> Result<App, &'static str> {
    let window =
        Window { title: "Character Modules".to_owned(), resolution: (1280, 720).into(), ..default() };
    let plugins = DefaultPlugins
        .build()
        .disable::<LogPlugin>()
        .set(WindowPlugin { primary_window: Some(window), close_when_requested: false, ..default() })
        .set(assets());
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let mut app = App::new();
    let built = panic::catch_unwind(AssertUnwindSafe(|| _ = app.add_plugins(plugins)));
    panic::set_hook(hook);
    match built {
        Ok(()) => Ok(app),
        Err(_) if app.is_plugin_added::<bevy::render::RenderPlugin>() => Err("no graphics adapter was found"),
        Err(_) if cfg!(target_os = "linux") => {
            Err("no X11 display can be reached (it needs DISPLAY and libxkbcommon-x11)")
        }
        Err(_) => Err("no display was found"),
    }
}

/// The editor has no folder of assets. It opens whatever files its user names.
pub(super) fn assets() -> AssetPlugin {
    AssetPlugin {
        watch_for_changes_override: Some(false),
        unapproved_path_mode: UnapprovedPathMode::Allow,
        meta_check: AssetMetaCheck::Never,
        ..default()
    }
}
