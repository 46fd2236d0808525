//! Finding the dynamic bodies that the body stands on, or that may be about to hit it.

use super::{
    body::{Touch, TouchKind},
    mover::Mover,
};
use crate::scenery::{Solid, SolidKind};

/// A dynamic body is watched from this far, in metres. One that covers more in a tick is stopped
/// by the solver instead of sharing its momentum.
const WATCHED: f64 = 0.35;

impl Mover<'_> {
    /// Adds them to the report.
    pub fn note_props(&mut self) {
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
