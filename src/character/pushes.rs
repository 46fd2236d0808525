//! Dynamic bodies: pushing them, weighing on them, and being knocked aside by them.
//!
//! To the solver a kinematic body has infinite mass, so these exchanges are made here, by mass,
//! before the solver would make them.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};

use super::state::CharacterState;
use crate::motor::{Body, Touch, TouchKind};

/// A body bears at most this many times its own weight: the solver sinks one that bears more.
const MAX_LOAD: f32 = 5.0;

/// A contact whose normal has a smaller horizontal part is overhead or underfoot, and pushes nothing.
const LEAST_SIDEWAYS: f32 = 0.5;

/// The dynamic bodies.
#[derive(SystemParam)]
pub(super) struct Props<'w, 's> {
    time: Res<'w, Time<Physics>>,
    gravity: Res<'w, Gravity>,
    forces: Query<'w, 's, Forces, Without<CharacterState>>,
    masses: Query<
        'w,
        's,
        (&'static ComputedMass, &'static ComputedAngularInertia, &'static ComputedCenterOfMass),
    >,
}

impl Props<'_, '_> {
    /// Applies what a character's touch does to a prop, and the prop to it.
    pub fn exchange(&mut self, character: &mut Body, touch: Touch) {
        let dt = self.time.delta_secs();
        let (Ok(mut prop), Ok((mass, inertia, center))) =
            (self.forces.get_mut(touch.body), self.masses.get(touch.body))
        else {
            return;
        };
        let (up, own_mass) = (character.up, character.motor.mass);
        if let TouchKind::StandsOn = touch.kind {
            let load = own_mass.min(mass.value() * MAX_LOAD);
            prop.apply_force_at_point(-up * load * self.gravity.0.length(), touch.point);
            return;
        }
        let normal = touch.normal.reject_from_normalized(up);
        if normal.length() < LEAST_SIDEWAYS || mass.inverse() == 0.0 || dt == 0.0 {
            return;
        }
        let normal = normal.normalize();
        // At the height of its centre, a crate slides and turns but does not tip.
        let rotation = prop.rotation().0;
        let center = prop.position().0 + rotation * center.0;
        let arm = (touch.point - center).reject_from_normalized(up);
        let twist = rotation.inverse() * arm.cross(normal);
        let yielding = mass.inverse() + twist.dot(inertia.inverse() * twist);
        let closing =
            (prop.velocity_at_point(center + arm) - character.carried - character.drift).dot(normal);
        let impulse = match touch.kind {
            TouchKind::Pushes { speed } => {
                ((speed + closing) / yielding).min(character.motor.push_force * dt)
            }
            TouchKind::Nears { gap } => {
                let fleeing = character.velocity.dot(normal).max(0.0);
                let impulse = (closing - fleeing - gap / dt).max(0.0) / (yielding + 1.0 / own_mass);
                character.drift += normal * impulse / own_mass;
                impulse
            }
            TouchKind::StandsOn => 0.0,
        };
        if impulse > 0.0 {
            prop.apply_linear_impulse_at_point(-normal * impulse, center + arm);
        }
    }
}
