//! The window, the light and the level that the examples share.
#![allow(dead_code, reason = "each example uses a part")]

use avian3d::prelude::*;
use bevy::{
    core_pipeline::tonemapping::Tonemapping,
    ecs::system::SystemParam,
    prelude::*,
    window::{CursorGrabMode, CursorOptions},
};
use bevy_character_modules::prelude::*;

pub fn plugin(app: &mut App) {
    // The presets are embedded, so there is no folder of assets to watch.
    let defaults = DefaultPlugins.set(AssetPlugin { watch_for_changes_override: Some(false), ..default() });
    app.add_plugins((
        defaults,
        PhysicsPlugins::default(),
        CharacterModulesPlugin,
        CharacterCameraPlugin,
        FigurePlugin,
    ))
    .insert_resource(ClearColor(Color::hsl(205.0, 0.5, 0.75)))
    .insert_resource(GlobalAmbientLight { brightness: 400.0, ..default() });
    let sun = Transform::default().looking_to(Vec3::new(-0.4, -1.0, -0.6), Vec3::Y);
    app.world_mut().spawn((DirectionalLight { illuminance: 2500.0, ..default() }, sun));
}

/// Bevy's default tonemapper needs a feature that this crate leaves off.
pub fn lens() -> impl Bundle {
    (Camera3d::default(), Tonemapping::AcesFitted, Msaa::Off)
}

/// A click captures the cursor, and Escape frees it.
pub fn capture_cursor(
    mut cursor: Single<&mut CursorOptions>,
    mouse: Res<ButtonInput<MouseButton>>,
    keys: Res<ButtonInput<KeyCode>>,
) {
    if mouse.just_pressed(MouseButton::Left) {
        (cursor.grab_mode, cursor.visible) = (CursorGrabMode::Locked, false);
    } else if keys.just_pressed(KeyCode::Escape) {
        (cursor.grab_mode, cursor.visible) = (CursorGrabMode::None, true);
    }
}

#[derive(SystemParam)]
pub struct Builder<'w, 's> {
    pub commands: Commands<'w, 's>,
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
}

impl Builder<'_, '_> {
    pub fn look(&mut self, shape: impl Into<Mesh>, hue: f32) -> (Mesh3d, MeshMaterial3d<StandardMaterial>) {
        (Mesh3d(self.meshes.add(shape)), MeshMaterial3d(self.materials.add(Color::hsl(hue, 0.35, 0.55))))
    }

    /// A solid box that stands on `base`.
    pub fn block(&mut self, size: Vec3, base: Vec3, hue: f32) -> EntityCommands<'_> {
        let look = self.look(Cuboid::from_size(size), hue);
        let center = Transform::from_translation(base + Vec3::Y * size.y / 2.0);
        self.commands.spawn((RigidBody::Static, Collider::cuboid(size.x, size.y, size.z), center, look))
    }
}

/// A floor, stairs, a crate, a ledge and an amber wall to climb.
pub fn spawn_course(mut builder: Builder) {
    builder.block(Vec3::new(80.0, 1.0, 80.0), Vec3::NEG_Y, 110.0);
    builder.block(Vec3::new(6.0, 4.2, 4.0), Vec3::new(0.0, 0.0, -9.0), 220.0);
    builder.block(Vec3::new(2.0, 1.0, 2.0), Vec3::new(5.0, 0.0, -3.0), 220.0);
    builder.block(Vec3::new(6.0, 7.0, 2.0), Vec3::new(9.0, 0.0, -10.0), 38.0).insert(Climbable);
    for step in 1..9 {
        builder.block(
            Vec3::new(3.0, 0.2 * step as f32, 0.4),
            Vec3::new(-6.0, 0.0, -4.0 - 0.4 * step as f32),
            220.0,
        );
    }
}
