//! A camera that flies, to build with.

use bevy::prelude::*;

use crate::player::CharacterCamera;

/// In metres a second, and how many times that with Shift.
const SPEED: (f32, f32) = (10.0, 3.5);

/// Where the camera is, while it is free. The keys then fly it, and the character stands.
#[derive(Resource, Default)]
pub(in crate::editor) struct FreeCamera(pub Option<Transform>);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<FreeCamera>().add_systems(Update, follow);
}

fn follow(free: Res<FreeCamera>, mut camera: Single<&mut Transform, With<CharacterCamera>>) {
    free.0.inspect(|pose| _ = camera.set_if_neq(*pose));
}

fn eye(world: &mut World) -> Option<Transform> {
    world.query_filtered::<&Transform, With<CharacterCamera>>().single(world).ok().copied()
}

pub(super) fn toggle(world: &mut World) {
    let eye = eye(world);
    let mut free = world.resource_mut::<FreeCamera>();
    free.0 = free.0.xor(eye).filter(|_| free.0.is_none());
}

/// Frees the camera, and has it show all of something.
pub(super) fn look_at(world: &mut World, middle: Vec3, size: f32) {
    let Some(eye) = eye(world) else { return };
    let way = (eye.forward().with_y(0.0).normalize_or(Vec3::NEG_Z) + Vec3::NEG_Y * 0.6).normalize();
    world.insert_resource(FreeCamera(Some(
        Transform::from_translation(middle - way * (size + 4.0)).looking_to(way, Vec3::Y),
    )));
}

impl FreeCamera {
    /// Right and down, in degrees.
    pub(super) fn turn(&mut self, degrees: Vec2) {
        if let Some(pose) = self.0.as_mut().filter(|_| degrees != Vec2::ZERO) {
            let (yaw, pitch, _) = pose.rotation.to_euler(EulerRot::YXZ);
            let pitch = (pitch.to_degrees() - degrees.y).clamp(-89.0, 89.0).to_radians();
            pose.rotation = Quat::from_euler(EulerRot::YXZ, yaw - degrees.x.to_radians(), pitch, 0.0);
        }
    }

    /// By some metres in its own frame.
    pub(super) fn shift(&mut self, way: Vec3) {
        self.0.iter_mut().for_each(|pose| pose.translation += pose.rotation * way);
    }

    /// For some seconds. It keeps its height but for `rise`, from -1 to 1.
    pub(super) fn fly(&mut self, stick: Vec2, rise: f32, is_fast: bool, seconds: f32) {
        if let Some(pose) = &mut self.0 {
            let way = pose.right() * stick.x + Vec3::Y.cross(*pose.right()) * stick.y + Vec3::Y * rise;
            pose.translation += way * SPEED.0 * seconds * if is_fast { SPEED.1 } else { 1.0 };
        }
    }
}
