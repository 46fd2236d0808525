//! The editor as a program: a window, a level to play in, and the panels around it.

mod controls;
mod dock;
mod figures;
mod gauges;
mod layout;
mod level_art;
mod preferences;
mod recorder;
mod recovery;
mod scene;
mod stage;
mod staging;
mod timeline;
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
};
use bevy_egui::{EguiGlobalSettings, EguiPlugin, EguiPrimaryContextPass};

use super::{document::Source, host, models};
use crate::{
    file::{Problems, gltf::Gltf},
    level::{self, Level},
    player::{CharacterCameraPlugin, FigurePlugin},
    plugin::CharacterModulesPlugin,
    scenario::Simulator,
};

#[cfg(test)]
pub(super) use {dock::show, layout::Tab, preferences::Preferences, recorder::Recorder, staging::open_level};

/// Why the editor did not open.
pub(crate) enum Refusal {
    Input(Problems),
    NoWindow(&'static str),
}

/// The files that the editor is asked to start with.
pub(crate) struct Opening {
    pub preset: Option<PathBuf>,
    pub level: Option<PathBuf>,
    pub model: Option<PathBuf>,
}

/// Runs the editor until its window is closed.
pub(crate) fn open(simulator: Simulator, Opening { preset, level, model }: Opening) -> Result<(), Refusal> {
    model.as_deref().map(Gltf::read).transpose().map_err(|problem| Refusal::Input(problem.into()))?;
    let level = staging::open_level(level.as_deref().unwrap_or(Path::new("playground")), simulator.modules())
        .map_err(Refusal::Input)?;
    let preset = preset.unwrap_or_else(|| "retro_platformer".into());
    let (source, _) = Source::open(&preset, simulator.modules(), &mut Vec::new()).map_err(Refusal::Input)?;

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
    app.add_plugins(viewport::plugin).add_systems(EguiPrimaryContextPass, |world: &mut World| {
        if let Some(ctx) = host::egui_context(world) {
            let everywhere = bevy_egui::egui::UiBuilder::new()
                .layer_id(bevy_egui::egui::LayerId::background())
                .max_rect(ctx.viewport_rect());
            dock::show(&mut bevy_egui::egui::Ui::new(ctx, "editor".into(), everywhere), world);
        }
    });
    let folder = dirs::config_dir().map(|folder| folder.join("bevy_character_modules"));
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
    level: Level,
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
        staging::plugin,
        level_art::plugin,
        models::watch_files,
    ));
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
