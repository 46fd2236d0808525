//! Bevy's default plugins, with no window and no graphics adapter.

use bevy::{
    app::{PluginGroupBuilder, TerminalCtrlCHandlerPlugin},
    diagnostic::FrameCountPlugin,
    log::LogPlugin,
    prelude::*,
    render::{RenderPlugin, settings::WgpuSettings, sync_world::SyncWorldPlugin},
    time::TimePlugin,
    window::ExitCondition,
    winit::WinitPlugin,
};

/// To go beside `MinimalPlugins` and `TransformPlugin`.
pub fn headless(assets: AssetPlugin) -> PluginGroupBuilder {
    DefaultPlugins
        .set(assets)
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin {
            render_creation: WgpuSettings { backends: None, ..default() }.into(),
            ..default()
        })
        // With no adapter Bevy leaves this out, and then panics when a camera or a light is despawned.
        .add(SyncWorldPlugin)
        .disable::<WinitPlugin>()
        .disable::<LogPlugin>()
        .disable::<TerminalCtrlCHandlerPlugin>()
        .disable::<TaskPoolPlugin>()
        .disable::<FrameCountPlugin>()
        .disable::<TimePlugin>()
        .disable::<TransformPlugin>()
}
