//! The camera's own components.

use avian3d::prelude::LayerMask;
use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::pursuit::Pursuit;
use crate::appearance::Perspective;

#[derive(Resource, Default)]
pub(super) struct HasCameraPlugin;

fn warn_without_plugin(world: DeferredWorld, added: HookContext) {
    if !world.contains_resource::<HasCameraPlugin>() {
        warn!("the CharacterCamera on {} does nothing: add CharacterCameraPlugin", added.entity);
    }
}

/// Makes a camera follow a character. It needs [`CharacterCameraPlugin`](crate::CharacterCameraPlugin).
///
/// It writes its own `Transform`, and the character's [`ViewDirection`](crate::ViewDirection). A character's
/// [`CameraSettings`](crate::art::CameraSettings) set its values.
#[derive(Component, Reflect, Clone, Debug)]
#[type_path = "bevy_character_modules::player::camera"]
#[reflect(Component, Default)]
#[require(Transform, Rig)]
#[component(on_add = warn_without_plugin)]
pub struct CharacterCamera {
    /// The character.
    #[entities]
    pub target: Entity,
    /// From where it is seen.
    pub perspective: Perspective,
    /// The turn to the left from -Z, in degrees.
    pub yaw: f32,
    /// The tilt upward, in degrees.
    pub pitch: f32,
    /// How far from the character it is, in metres, in every view but first person.
    pub distance: f32,
    /// Degrees for each count of the mouse. At 0 the game turns it. A character with
    /// `CharacterInput` turns its camera by its own bindings instead.
    pub sensitivity: f32,
    /// How long steps and crouching take to ease, in seconds.
    pub ease_time: f32,
    /// In first person, how far the head bobs with each stride, in metres.
    pub head_bob: f32,
    /// In first person, how far the head dips for each 10 m/s of a landing, in metres.
    pub landing_dip: f32,
}

impl Default for CharacterCamera {
    fn default() -> Self {
        Self {
            target: Entity::PLACEHOLDER,
            perspective: Perspective::ThirdPerson,
            yaw: 0.0,
            pitch: -15.0,
            distance: 6.0,
            sensitivity: 0.15,
            ease_time: 0.1,
            head_bob: 0.0,
            landing_dip: 0.0,
        }
    }
}

impl CharacterCamera {
    /// Behind a character.
    pub fn third_person(target: Entity) -> Self {
        Self { target, ..default() }
    }

    /// In its eyes.
    pub fn first_person(target: Entity) -> Self {
        Self { target, perspective: Perspective::FirstPerson, pitch: 0.0, ..default() }
    }

    /// Turns right and down, in degrees. A view from the side or from above stays as it is.
    pub fn turn(&mut self, degrees: Vec2) {
        if self.is_fixed() {
            return;
        }
        self.yaw = (self.yaw - degrees.x) % 360.0;
        self.pitch = (self.pitch - degrees.y).clamp(-85.0, 85.0);
    }

    pub(crate) fn is_fixed(&self) -> bool {
        matches!(self.perspective, Perspective::Side | Perspective::TopDown)
    }
}

/// Beside a [`CharacterCamera`]: the collision layers that it stays out of.
///
/// Without this, it stays out of whatever blocks its character.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_character_modules::player::camera"]
#[reflect(Component)]
pub struct CameraLayers(pub LayerMask);

/// Is on a character whose own input turns its camera.
#[derive(Component, Default)]
pub(in crate::player) struct TurnsItsCamera;

/// What the camera eases from frame to frame.
#[derive(Component, Default)]
pub(super) struct Rig {
    /// Turns Y to the character's up. It follows in small turns, so that a planet has no pole.
    pub upright: Quat,
    /// None until the first frame, and after a teleport.
    pub eye_height: Option<f32>,
    /// Steps that the camera has yet to follow.
    pub step_lag: f32,
    pub tightness: f32,
    /// Eases to 1 while the character hangs from something overhead.
    pub hanging: f32,
    pub boom: f32,
    pub stride: f32,
    pub bob: f32,
    pub dip: f32,
    pub dip_to_come: f32,
    /// How far carriers had turned the character by the last frame, in degrees, and which character.
    pub carried_angle: Option<(Entity, f32)>,
    pub pursuit: Pursuit,
}
