//! A thousand Modern Platformers: `cargo run --release --example crowd --features editor`.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_character_modules::prelude::*;

mod common;

const COUNT: u32 = 1000;
const CHARACTERS: LayerMask = LayerMask(2);

/// Sets each character apart from the others.
#[derive(Component)]
struct Phase(f32);

fn main() {
    App::new()
        .add_plugins(common::plugin)
        .add_systems(Startup, (common::spawn_course, spawn))
        .add_systems(FixedUpdate, (keep_the_level_solid, wander))
        .run();
}

fn spawn(mut builder: common::Builder, assets: Res<AssetServer>) {
    let preset = CharacterPreset(assets.load(presets::MODERN_PLATFORMER));
    let body =
        Capsule3d::new(0.3, 1.2).mesh().longitudes(8).latitudes(4).build().translated_by(Vec3::Y * 0.9);
    let looks = [0.0, 30.0, 190.0, 290.0].map(|hue| builder.look(body.clone(), hue));
    for (index, look) in (0..COUNT).zip(looks.iter().cycle()) {
        let phase = index as f32 * 2.4;
        let at = Vec2::from_angle(phase) * (index as f32).sqrt() * 0.8;
        // No contact filters: avian makes no pairs for them, and a ray cast still hits them.
        let layers = CollisionLayers::new(CHARACTERS, LayerMask::NONE);
        builder.commands.spawn((
            preset.clone(),
            layers,
            Phase(phase),
            look.clone(),
            Transform::from_xyz(at.x, 8.0, at.y),
        ));
    }
    builder
        .commands
        .spawn((common::lens(), Transform::from_xyz(0.0, 22.0, 48.0).looking_at(Vec3::Z * 4.0, Vec3::Y)));
}

/// A preset file may say this too: `motor: (solid_layers: 1)`.
fn keep_the_level_solid(mut motors: Query<&mut CharacterMotor, Changed<CharacterMotor>>) {
    for mut motor in &mut motors {
        motor.solid_layers = LayerMask::DEFAULT;
    }
}

fn wander(time: Res<Time>, mut characters: Query<(&Phase, &Position, &mut Intent)>) {
    for (phase, position, mut intent) in &mut characters {
        let curve = Vec2::from_angle(phase.0 + 0.7 * time.elapsed_secs()) * 0.6 - position.xz() / 50.0;
        intent.movement = Vec3::new(curve.x, 0.0, curve.y);
        intent.set(IntentButton::JUMP, (phase.0 + time.elapsed_secs()) % 7.0 < 0.4);
    }
}
