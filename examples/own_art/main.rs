//! A small game of a glTF level, a model and a preset: `cargo run --example own_art --features editor`.
//!
//! WASD moves and Space jumps. There are four coins to find.

use avian3d::prelude::*;
use bevy::{core_pipeline::tonemapping::Tonemapping, prelude::*};
use bevy_character_modules::{art::*, authoring::Surface, declaring::*, prelude::*};

/// It is put on each node whose name ends in `-coin`.
#[derive(Component, Reflect, Clone, Default)]
pub(crate) struct Coin;

impl Surface for Coin {}

fn main() {
    let assets = AssetPlugin { file_path: "examples/own_art/assets".into(), ..default() };
    App::new().add_plugins((DefaultPlugins.set(assets), game)).run();
}

pub(crate) fn game(app: &mut App) {
    app.add_plugins((
        PhysicsPlugins::default(),
        CharacterModulesPlugin,
        KeyboardPlugin,
        CharacterCameraPlugin,
    ))
    .declare(|names| _ = names.marker(Marker::new::<Coin>("coin").volume()))
    .insert_resource(ClearColor(Color::hsl(205.0, 0.5, 0.75)))
    .add_systems(Startup, spawn)
    .add_systems(Update, collect_coins);
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
    let player =
        commands.spawn((CharacterPreset(assets.load("hero.preset.ron")), KeyboardControls::default())).id();
    commands.spawn((WorldAssetRoot(assets.load("town.glb#Scene0")), GltfLevel::default())).observe(
        move |level: On<LevelReady>, mut commands: Commands| {
            _ = commands.entity(player).queue(level.teleport())
        },
    );
    let camera = CharacterCamera { sensitivity: 0.0, ..CharacterCamera::third_person(player) };
    commands.spawn((Camera3d::default(), Tonemapping::AcesFitted, camera));
    let sun = Transform::default().looking_to(Vec3::new(-0.4, -1.0, -0.6), Vec3::Y);
    commands.spawn((DirectionalLight { illuminance: 4000.0, ..default() }, sun));
}

fn collect_coins(
    mut commands: Commands,
    coins: Query<(Entity, &GlobalTransform), With<Coin>>,
    player: Single<(Entity, &Position), With<KeyboardControls>>,
) {
    let (player, feet) = *player;
    for (coin, _) in coins.iter().filter(|(_, at)| at.translation().distance(feet.0 + Vec3::Y) < 1.0) {
        commands.entity(coin).despawn();
        commands.entity(player).insert(PlayClip::named("Wave").upper_body());
        info!("{} coins to go", coins.count() - 1);
    }
}
