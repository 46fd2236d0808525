//! The kinematic capsule. It knows no module.
//!
//! Geometry is worked in `f64`, so that neither a 2 km floor nor a level far from the origin
//! adds noise to a contact.

mod air;
mod body;
mod cast;
mod easing;
mod flatten;
mod gather;
mod ground;
mod mover;
mod neighbours;
mod overlap;
mod place;
mod props;
mod publish;
mod setup;
mod shape;
mod solid;
mod surroundings;
mod survey;
mod tolerance;
mod walk;

use avian3d::prelude::*;
use bevy::prelude::*;

use crate::field::Field;

pub use body::Ground;
pub(crate) use body::{Body, Report, Touch};
pub(crate) use easing::{Easing, draw_between_ticks, end_tick, notice_transform_edits, start_tick};
pub(crate) use gather::{Scenery, skip_pair_search};
pub(crate) use mover::Mover;
pub(crate) use neighbours::Neighbours;
pub(crate) use props::Props;
pub use publish::Teleport;
pub(crate) use publish::{Published, present_to_solver, set_pose};
pub(crate) use setup::check_setup;
pub(crate) use shape::Capsule;
pub(crate) use solid::track_solids;
pub use solid::{PoseHistory, Solid, SolidKind};
pub(crate) use surroundings::{Contact, Nearby, Surroundings};
pub(crate) use survey::{Survey, survey_scenery};

/// The body of a character: a kinematic capsule with its origin at the feet.
///
/// It slides along walls, climbs steps, sticks to the ground and is drawn smoothly between ticks.
/// It brings its own rigid body and collider. What it does is up to the modules beside it: with
/// none, it stands still.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
#[require(Transform, Body, Easing, Neighbours, CharacterUp, CustomPositionIntegration)]
#[require(RigidBody::Kinematic, Collider = Body::default().collider())]
pub struct CharacterMotor {
    /// From the feet to the top of the head, standing. Never less than the body is wide.
    #[reflect(@Field::METRES.min(0.01).max(1000.0).group("Body"))]
    pub height: f32,
    /// Half the body's width.
    #[reflect(@Field::METRES.min(0.01).max(1000.0))]
    pub radius: f32,
    /// The highest step that is walked up, and the deepest that is walked down without a fall.
    #[reflect(@Field::METRES.max(1000.0).group("Ground"))]
    pub step_height: f32,
    /// The steepest slope that counts as ground.
    #[reflect(@Field::DEGREES)]
    pub max_slope: f32,
    /// The gap kept between the body and walls.
    #[reflect(@Field::METRES.max(10.0).group("Collision"))]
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
/// Presses made meanwhile are dropped. Left where it was, it goes on as it was; moved, it arrives
/// as from a teleport.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct Suspended;
