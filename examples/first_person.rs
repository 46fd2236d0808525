//! From the eyes, with a head bob and a landing dip: `cargo run --example first_person --features editor`.

use bevy::prelude::*;
use bevy_character_modules::{enhanced_input::*, prelude::*};

mod common;

fn main() {
    let mut app = App::new();
    app.add_plugins((common::plugin, CharacterInputPlugin));
    app.add_systems(Startup, (spawn_player, common::spawn_course))
        .add_systems(Update, common::capture_cursor)
        .run();
}

fn spawn_player(mut commands: Commands, assets: Res<AssetServer>) {
    let input = InputBindings { mouse_sensitivity: 0.1, ..default() };
    let player = commands.spawn((CharacterPreset(assets.load(presets::FIRST_PERSON)), input.actions())).id();
    let camera =
        CharacterCamera { head_bob: 0.03, landing_dip: 0.15, ..CharacterCamera::first_person(player) };
    commands.spawn((
        common::lens(),
        camera,
        Projection::from(PerspectiveProjection { fov: 1.2, ..default() }),
    ));
}
