//! Colliders as a character sees them: what they are, and how they moved this tick.

use avian3d::prelude::*;
use bevy::{
    math::{DQuat, DVec3},
    prelude::*,
};

use crate::geometry::tolerance::TELEPORT_SPEED;

/// Is on every character. Marking it as changed wakes one that rests.
#[derive(Component, Default)]
pub(crate) struct IsCharacter;

/// Is on every collider: a number that its shape alone decides. A character's is zero.
#[derive(Component, Clone, Copy, Debug, Default)]
pub(crate) struct ShapeKey(pub(super) u32);

/// A position and a rotation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Isometry {
    pub position: Vec3,
    /// Not a `Quat`, whose alignment would pad every collider's history by half.
    rotation: [f32; 4],
}

impl Isometry {
    pub fn new(position: Vec3, rotation: Quat) -> Self {
        Self { position, rotation: rotation.to_array() }
    }

    /// The pose of a transform, without its scale.
    pub fn of(transform: &Transform) -> Self {
        Self::new(transform.translation, transform.rotation)
    }

    /// A point in this one's frame.
    pub fn locate(&self, point: Vec3) -> Vec3 {
        self.quat().inverse() * (point - self.position)
    }

    pub fn quat(&self) -> Quat {
        Quat::from_array(self.rotation)
    }

    /// The pose of what is at `offset` in this one's frame.
    pub fn place(self, offset: Self) -> Self {
        Self::new(self.position + self.quat() * offset.position, self.quat() * offset.quat())
    }

    pub fn position(&self) -> DVec3 {
        self.position.as_dvec3()
    }

    pub fn rotation(&self) -> DQuat {
        self.quat().as_dquat().normalize()
    }
}

/// What moves a collider.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SolidKind {
    /// A static body, or a collider with no body. The game may still move it.
    Fixed,
    /// A kinematic body.
    Kinematic,
    /// A dynamic body.
    Dynamic,
    /// Another character.
    Character,
}

/// A collider near the character.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Solid {
    /// The entity with the `Collider`.
    pub collider: Entity,
    /// Its rigid body, or the collider itself if it has none.
    pub body: Entity,
    /// What moves it.
    pub kind: SolidKind,
    /// The collision layers that it is a member of.
    pub layers: LayerMask,
    /// Whether it is a sensor, which blocks nothing.
    pub is_sensor: bool,
    /// Whether it is a `OneWay`. To a query that it lets through, it is then a sensor.
    pub(crate) is_one_way: bool,
    pub(super) shape: ShapeKey,
    pub(crate) current: Isometry,
    pub(super) previous: Isometry,
}

impl Solid {
    /// One that jumps faster than this, in metres a second, has teleported, and takes nothing along.
    pub const TELEPORT_SPEED: f32 = TELEPORT_SPEED as f32;

    /// Where its origin is.
    pub fn position(&self) -> Vec3 {
        self.current.position
    }

    /// How it is turned.
    pub fn rotation(&self) -> Quat {
        self.current.quat()
    }

    /// Whether it moved or turned this tick.
    pub fn has_moved(&self) -> bool {
        self.current != self.previous
    }

    /// Whether it stops a character and is not one itself.
    pub(crate) fn is_hard(&self) -> bool {
        !self.is_sensor && self.kind != SolidKind::Character
    }

    /// How it turned this tick. A character faces about at once, and what is on it stays where it is.
    pub(crate) fn turn(&self) -> DQuat {
        if self.kind == SolidKind::Character {
            return DQuat::IDENTITY;
        }
        self.current.rotation() * self.previous.rotation().inverse()
    }

    /// Whether it went the way of a `motion` in this tick. It is then no obstacle to a body that is carried
    /// so: it has only got ahead of it, and depenetration replays the tick in its frame.
    pub(crate) fn goes_along(&self, point: DVec3, motion: DVec3, dt: f64) -> bool {
        self.travel(point, dt).is_some_and(|travel| travel.dot(motion) > 0.0)
    }

    /// How far the part that was at `point` went this tick, or `None` if that was a teleport.
    pub(crate) fn travel(&self, point: DVec3, dt: f64) -> Option<DVec3> {
        if !self.has_moved() {
            return Some(DVec3::ZERO);
        }
        let travel = self.current.position() + self.turn() * (point - self.previous.position()) - point;
        (travel.length() <= TELEPORT_SPEED * dt).then_some(travel)
    }
}
