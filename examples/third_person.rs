//! Keyboard, mouse and gamepad, from behind: `cargo run --example third_person --features editor`.

use bevy::prelude::*;
use bevy_character_modules::{enhanced_input::*, prelude::*};

mod common;

fn main() {
    App::new()
        .add_plugins((common::plugin, CharacterInputPlugin))
        .add_systems(Startup, (common::spawn_course, spawn_player))
        .add_systems(Update, common::capture_cursor)
        .run();
}

fn spawn_player(mut commands: Commands, assets: Res<AssetServer>) {
    let preset = CharacterPreset(assets.load(presets::MODERN_PLATFORMER));
    let player = commands.spawn((preset, InputBindings::default().actions(), Figure::default())).id();
    commands.spawn((common::lens(), CharacterCamera::third_person(player)));
}
