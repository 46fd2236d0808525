//! A playable character in a level of two boxes: `cargo run --example minimal --features editor`.
//!
//! WASD moves and Space jumps. Jump at the wall to hang from it.

use avian3d::prelude::*;
use bevy::{core_pipeline::tonemapping::Tonemapping, prelude::*};
use bevy_character_modules::prelude::*;

fn main() {
    App::new().add_plugins((DefaultPlugins, game)).run();
}

pub(crate) fn game(app: &mut App) {
    app.add_plugins((
        PhysicsPlugins::default(),
        CharacterModulesPlugin,
        KeyboardPlugin,
        CharacterCameraPlugin,
        FigurePlugin,
    ))
    .add_systems(Startup, (spawn_player, spawn_level));
}

fn spawn_player(mut commands: Commands, assets: Res<AssetServer>) {
    let preset = CharacterPreset(assets.load(presets::MODERN_PLATFORMER));
    let player =
        commands.spawn((Name::new("Player"), preset, KeyboardControls::default(), Figure::default())).id();
    // The cursor is not captured here, so the mouse is left out.
    let camera = CharacterCamera { sensitivity: 0.0, ..CharacterCamera::third_person(player) };
    commands.spawn((Camera3d::default(), Tonemapping::AcesFitted, camera));
}

fn spawn_level(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn((
        DirectionalLight { illuminance: 4000.0, ..default() },
        Transform::default().looking_to(Vec3::new(-0.4, -1.0, -0.6), Vec3::Y),
    ));
    for (size, at, hue) in [
        (Vec3::new(60.0, 1.0, 60.0), Vec3::new(0.0, -0.5, 0.0), 120.0),
        (Vec3::new(6.0, 4.2, 4.0), Vec3::new(0.0, 2.1, -7.0), 220.0),
    ] {
        commands.spawn((
            RigidBody::Static,
            Collider::cuboid(size.x, size.y, size.z),
            Transform::from_translation(at),
            Mesh3d(meshes.add(Cuboid::from_size(size))),
            MeshMaterial3d(materials.add(Color::hsl(hue, 0.25, 0.55))),
        ));
    }
}
