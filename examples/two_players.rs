//! Two local players on a split screen: `cargo run --example two_players --features editor`.
//!
//! One has WASD and Space, the other the arrows and Enter. Gamepads go to them as they connect.

use bevy::{camera::Viewport, prelude::*};
use bevy_character_modules::{enhanced_input::*, prelude::*};
use bevy_enhanced_input::prelude::GamepadDevice;

mod common;

fn main() {
    App::new()
        .add_plugins((common::plugin, CharacterInputPlugin))
        .add_systems(Startup, (common::spawn_course, spawn_players))
        .add_systems(Update, (split_screen, hand_out_gamepads))
        .run();
}

fn spawn_players(mut commands: Commands, assets: Res<AssetServer>) {
    let arrows = KeyboardControls {
        forward: KeyCode::ArrowUp,
        back: KeyCode::ArrowDown,
        left: KeyCode::ArrowLeft,
        right: KeyCode::ArrowRight,
        buttons: vec![(IntentButton::JUMP, KeyCode::Enter), (IntentButton::CROUCH, KeyCode::ShiftRight)],
    };
    let players =
        [(presets::MODERN_PLATFORMER, KeyboardControls::default()), (presets::RETRO_PLATFORMER, arrows)];
    for (order, (preset, keys)) in (0..).zip(players) {
        let input = InputBindings {
            keys: Some(keys),
            mouse_sensitivity: 0.0,
            gamepad: GamepadDevice::None,
            ..default()
        };
        let figure = Figure { color: Color::hsl(5.0 + 210.0 * order as f32, 0.75, 0.55) };
        let start = Transform::from_xyz(2.0 * order as f32 - 1.0, 0.0, 0.0);
        let player =
            commands.spawn((CharacterPreset(assets.load(preset)), input.actions(), figure, start)).id();
        commands.spawn((
            common::lens(),
            Camera { order, ..default() },
            CharacterCamera::third_person(player),
        ));
    }
}

fn split_screen(window: Single<&Window>, mut cameras: Query<&mut Camera>) {
    let half = (window.physical_size() / UVec2::new(2, 1)).max(UVec2::ONE);
    for mut camera in &mut cameras {
        let physical_position = UVec2::X * half.x * camera.order as u32;
        camera.viewport = Some(Viewport { physical_position, physical_size: half, ..default() });
    }
}

fn hand_out_gamepads(gamepads: Query<Entity, With<Gamepad>>, mut players: Query<&mut GamepadDevice>) {
    let mut gamepads = gamepads.iter();
    for mut device in &mut players {
        device.set_if_neq(gamepads.next().map_or(GamepadDevice::None, GamepadDevice::Single));
    }
}
