//! The motor's state, and what it reports of one tick.

use std::num::NonZeroU16;

use bevy::{math::DVec3, prelude::*};

use super::components::{CharacterMotor, ColliderSize};
use crate::{
    geometry::{
        Bounds,
        tolerance::{LEAST_LIFT, MAX_SPEED},
    },
    scenery::Contact,
};

/// What a character stands on.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ground {
    /// The collider underfoot.
    pub collider: Entity,
    /// Where the body touches it.
    pub point: Vec3,
    /// The normal of the floor: on the edge of a step, that of its tread.
    pub normal: Vec3,
}

/// The ground, relative to the feet, so that it stays true when both are moved.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footing {
    pub collider: Entity,
    /// From the feet to the point that bears the body.
    pub offset: DVec3,
    /// The normal of the floor.
    pub surface: DVec3,
    /// The normal of the plane that the next stride starts along.
    pub plane: DVec3,
}

/// All that the motor carries from one tick to the next.
#[derive(Clone, Debug)]
pub(crate) struct Body {
    /// The motor's tunables, brought into range.
    pub motor: CharacterMotor,
    pub feet: DVec3,
    /// The body's own velocity. Horizontal while it is grounded.
    pub velocity: Vec3,
    /// Velocity that came from outside, which steering leaves alone and the ground wears off. It has a
    /// part along up only in the air, beside what moves that way.
    pub drift: Vec3,
    /// Velocity of the carrier this tick.
    pub carried: Vec3,
    pub facing: Vec3,
    pub up: Vec3,
    pub height: f32,
    pub radius: f32,
    pub skin: f32,
    pub footing: Option<Footing>,
    /// Whether the ground was found or lost by itself last tick. It then stays so for this one,
    /// which keeps a grazed corner from flickering every state that depends on it.
    pub settling: bool,
    pub crushed: bool,
    /// Solids that have crushed it past its centre. They are no obstacle until it is clear of them:
    /// a hollow one would otherwise shut it in.
    pub embedded_in: Box<[Entity]>,
    /// While it is in a mob: which way it leaves. It starts as its entity's index, and goes with it into a save.
    pub mob_lot: Option<NonZeroU16>,
    /// The bits of its `LockedAxes` that lock a translation.
    pub locked_axes: u8,
    /// Whether it has been put in the world yet.
    pub is_placed: bool,
    /// Whether the log has been told of an unusable velocity, and of an unusable intent.
    pub warned: bool,
    pub warned_of_intent: bool,
}

impl Default for Body {
    fn default() -> Self {
        let motor = CharacterMotor::default();
        Self {
            feet: DVec3::ZERO,
            velocity: Vec3::ZERO,
            drift: Vec3::ZERO,
            carried: Vec3::ZERO,
            facing: Vec3::NEG_Z,
            up: Vec3::Y,
            height: motor.height,
            radius: motor.radius,
            skin: motor.skin,
            footing: None,
            settling: false,
            crushed: false,
            embedded_in: default(),
            mob_lot: None,
            locked_axes: 0,
            is_placed: false,
            warned: false,
            warned_of_intent: false,
            motor,
        }
    }
}

impl Body {
    /// The radius that is swept: the body's and its skin.
    pub fn girth(&self) -> f32 {
        self.radius + self.skin
    }

    pub fn ground(&self) -> Option<Ground> {
        self.footing.map(|footing| Ground {
            collider: footing.collider,
            point: (self.feet + footing.offset).as_vec3(),
            normal: footing.surface.as_vec3(),
        })
    }

    /// The body's own velocity, along the slope that it is on.
    pub fn own_velocity(&self) -> Vec3 {
        let Some(ground) = self.ground() else { return self.velocity };
        let rise = -self.velocity.dot(ground.normal) / ground.normal.dot(self.up);
        (self.velocity + self.up * rise).normalize_or_zero() * self.velocity.length()
    }

    pub fn world_velocity(&self) -> Vec3 {
        self.own_velocity() + self.drift + self.carried
    }

    /// Its feet as the game sees them: on a grid of 60 nm, so that on a floor at 0 they are not at -1e-17.
    pub fn position(&self) -> Vec3 {
        /// Adding this and taking it off again rounds to 2⁻²⁴.
        const SNAP: f64 = (3 << 27) as f64;
        (self.feet + SNAP - SNAP).as_vec3()
    }

    pub fn rotation(&self) -> Quat {
        Quat::from_mat3(&Mat3::from_cols(self.facing.cross(self.up), self.up, -self.facing)).normalize()
    }

    pub fn collider_size(&self) -> ColliderSize {
        ColliderSize::new(self.height, self.radius, self.skin)
    }

    /// A box that holds the body, whichever way is up.
    pub fn bounds(&self) -> Bounds {
        let half = f64::from(self.height / 2.0);
        Bounds::around(self.feet + self.up.as_dvec3() * half, DVec3::splat(half + f64::from(self.girth())))
    }

    /// Adds to the body's own velocity from outside. A push upward takes it off the ground.
    pub fn add_velocity(&mut self, change: Vec3) {
        self.velocity = (self.velocity + change).clamp_length_max(MAX_SPEED);
        if change.dot(self.up) > LEAST_LIFT {
            self.footing = None;
        }
    }
}

/// A surface that took away some of the body's velocity.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Impact {
    pub collider: Entity,
    pub point: Vec3,
    pub normal: Vec3,
    /// The body's velocity just before, as the surface saw it.
    pub velocity: Vec3,
}

impl Impact {
    pub(super) fn new(contact: &Contact, velocity: Vec3) -> Self {
        Self {
            collider: contact.solid.collider,
            point: contact.point.as_vec3(),
            normal: contact.normal.as_vec3(),
            velocity,
        }
    }

    pub fn speed(&self) -> f32 {
        -self.velocity.dot(self.normal)
    }
}

/// A dynamic body that the character touches, or soon may.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch {
    pub body: Entity,
    pub point: Vec3,
    /// Toward the character.
    pub normal: Vec3,
    pub kind: TouchKind,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum TouchKind {
    StandsOn,
    Pushes { speed: f32 },
    Nears { gap: f32 },
}

/// What happened to the body in the last tick.
#[derive(Default)]
pub(crate) struct Report {
    pub teleported: bool,
    pub landed: Option<Impact>,
    /// The hardest hit on anything but ground.
    pub hit: Option<Impact>,
    pub crushed_by: Option<Entity>,
    /// Height gained on foot that the slope does not account for.
    pub stepped: f32,
    /// Distance that the body was moved by anything but its velocity and its steps.
    pub displaced: f32,
    /// Whether the ground was found or lost by itself.
    pub(super) footing_changed: bool,
    pub touches: Vec<Touch>,
}

impl Report {
    pub fn clear(&mut self) {
        let mut touches = std::mem::take(&mut self.touches);
        touches.clear();
        *self = Self { touches, ..default() };
    }
}
