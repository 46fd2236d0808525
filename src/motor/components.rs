//! The components that make an entity a character's body.

use avian3d::prelude::*;
use bevy::prelude::*;

use crate::field::Field;

/// The body of a character: a kinematic capsule with its origin at the feet.
///
/// It slides along walls, climbs steps, sticks to the ground and is drawn smoothly between ticks.
/// It brings its own rigid body and collider. What it does is up to the modules beside it: with
/// none, it stands still.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
#[require(Transform, CharacterUp, CustomPositionIntegration, NoTransformEasing)]
#[require(RigidBody::Kinematic, Collider = ColliderSize::default().collider())]
pub struct CharacterMotor {
    /// From the feet to the top of the head, standing. Never less than the body is wide.
    #[reflect(@Field::BODY_LENGTH.min(0.01).max(1000.0).group("Body"))]
    pub height: f32,
    /// Half the body's width.
    #[reflect(@Field::BODY_LENGTH.min(0.01).max(1000.0))]
    pub radius: f32,
    /// The highest step that is walked up, and the deepest that is walked down without a fall.
    #[reflect(@Field::BODY_LENGTH.max(1000.0).group("Ground"))]
    pub step_height: f32,
    /// The steepest slope that counts as ground.
    #[reflect(@Field::DEGREES)]
    pub max_slope: f32,
    /// The gap kept between the body and walls.
    #[reflect(@Field::BODY_LENGTH.max(10.0).group("Collision"))]
    pub skin: f32,
    /// The collision layers that block the body. With none, its own `CollisionLayers` decide.
    pub solid_layers: LayerMask,
    /// How much it weighs on what it stands on, and how hard it is to knock aside.
    #[reflect(@Field::unit("kg").min(0.01).group("Loose objects"))]
    pub mass: f32,
    /// How hard it pushes a dynamic body that it walks into.
    #[reflect(@Field::unit("N"))]
    pub push_force: f32,
}

impl Default for CharacterMotor {
    fn default() -> Self {
        Self {
            height: 1.8,
            radius: 0.3,
            step_height: 0.35,
            max_slope: 45.0,
            skin: 0.02,
            solid_layers: LayerMask::NONE,
            mass: 80.0,
            push_force: 600.0,
        }
    }
}

/// Which way is up for one character. Gravity pulls the other way. It may change every tick.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct CharacterUp(pub Dir3);

impl Default for CharacterUp {
    fn default() -> Self {
        Self(Dir3::Y)
    }
}

/// While this is on a character, nothing moves it and its `Transform` is the game's: for cutscenes.
///
/// Presses, knocks and other commands meanwhile are dropped, but for a teleport. Left where it was, it
/// goes on as it was; moved, it arrives as from a teleport.
///
/// With `RigidBody::Dynamic` too it is a ragdoll, until this is removed.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct Suspended;

/// A capsule's radius, and the ends of its axis as heights over the feet.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ColliderSize {
    pub radius: f32,
    pub low: f32,
    pub high: f32,
}

impl Default for ColliderSize {
    fn default() -> Self {
        let CharacterMotor { height, radius, skin, .. } = default();
        Self::new(height, radius, skin)
    }
}

impl ColliderSize {
    /// The collider starts a skin up, so that the solver never holds down what the character stands on.
    pub fn new(height: f32, radius: f32, skin: f32) -> Self {
        let low = radius + skin;
        Self { radius, low, high: (height - radius).max(low) }
    }

    pub fn collider(self) -> Collider {
        Collider::capsule_endpoints(self.radius, Vec3::Y * self.low, Vec3::Y * self.high)
    }
}
