//! One camera for every view of a character.

mod component;
#[cfg(feature = "figure")]
mod fading;
mod follow;
mod pursuit;
mod settings;

use bevy::{input::mouse::AccumulatedMouseMotion, prelude::*};

pub(super) use component::TurnsItsCamera;
pub use component::{CameraLayers, CharacterCamera};

use super::input::keyboard::ViewDirection;
use crate::character::{CharacterSystems, TickProgress};

/// Moves every entity that has a [`CharacterCamera`].
#[derive(Clone, Copy, Debug, Default)]
pub struct CharacterCameraPlugin;

impl Plugin for CharacterCameraPlugin {
    fn build(&self, app: &mut App) {
        app.register_type::<CharacterCamera>()
            .register_type::<CameraLayers>()
            .register_type::<ViewDirection>()
            .init_resource::<TickProgress>()
            .init_resource::<component::HasCameraPlugin>()
            .add_observer(follow::turn_with_teleport)
            .add_systems(Update, look_with_mouse)
            .add_systems(
                PostUpdate,
                (settings::follow_settings, follow::face_as_spawned, follow::follow)
                    .chain()
                    .after(CharacterSystems::Draw)
                    .before(TransformSystems::Propagate),
            );
        #[cfg(feature = "figure")]
        fading::plugin(app);
    }
}

fn look_with_mouse(
    mouse: Option<Res<AccumulatedMouseMotion>>,
    mut cameras: Query<&mut CharacterCamera>,
    self_turning: Query<(), With<TurnsItsCamera>>,
) {
    let Some(mouse) = mouse.filter(|mouse| mouse.delta != Vec2::ZERO) else { return };
    for mut camera in cameras.iter_mut().filter(|camera| !self_turning.contains(camera.target)) {
        let degrees = mouse.delta * camera.sensitivity;
        camera.turn(degrees);
    }
}
