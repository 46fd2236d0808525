//! Dynamic bodies: pushing them, weighing on them, and being knocked aside by them.
//!
//! To the solver a kinematic body has infinite mass, so these exchanges are made here, by mass,
//! before the solver would make them.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    body::{Body, Touch, TouchKind},
    mover::Mover,
    solid::{Solid, SolidKind},
};

/// A dynamic body is watched from this far, in metres. One that covers more in a tick is stopped
/// by the solver instead of sharing its momentum.
const WATCHED: f64 = 0.35;

/// A body bears at most this many times its own weight: the solver sinks one that bears more.
const MAX_LOAD: f32 = 5.0;

impl Mover<'_> {
    pub(super) fn note_props(&mut self) {
        let is_prop = |solid: &Solid| solid.kind == SolidKind::Dynamic && !solid.is_sensor;
        if !self.space.any_within(self.capsule(), 0.0, is_prop) {
            return;
        }
        let (capsule, ground) = (self.capsule(), self.body.ground());
        let floor = ground.and_then(|ground| self.space.solid(ground.collider)).filter(is_prop);
        let touches = &mut self.report.touches;
        if let Some((floor, ground)) = floor.zip(ground) {
            touches.retain(|touch| touch.body != floor.body);
            touches.push(Touch {
                body: floor.body,
                point: ground.point,
                normal: self.body.up,
                kind: TouchKind::StandsOn,
            });
        }
        let is_loose = |solid: &Solid| is_prop(solid) && floor.is_none_or(|floor| floor.body != solid.body);
        self.space.contacts(capsule, WATCHED, is_loose, |contact| {
            let (body, gap) = (contact.solid.body, contact.distance.max(0.0) as f32);
            let touch = Touch {
                body,
                point: contact.point.as_vec3(),
                normal: contact.normal.as_vec3(),
                kind: TouchKind::Nears { gap },
            };
            match touches
                .iter_mut()
                .find(|known| known.body == body && matches!(known.kind, TouchKind::Nears { .. }))
            {
                Some(known) if matches!(known.kind, TouchKind::Nears { gap: least } if least <= gap) => {}
                Some(known) => *known = touch,
                None => touches.push(touch),
            }
        });
    }
}

/// The dynamic bodies.
#[derive(SystemParam)]
pub(crate) struct Props<'w, 's> {
    time: Res<'w, Time<Physics>>,
    gravity: Res<'w, Gravity>,
    forces: Query<'w, 's, Forces, Without<Body>>,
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
        if normal.length() < 0.5 || mass.inverse() == 0.0 || dt == 0.0 {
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
