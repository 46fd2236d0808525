//! Keeping the body in a plane, or on a line. The plane is the one that it is in when a tick begins.
//!
//! Each move is confined, and each contact is felt as a flat world would have it, so nothing leads out.

use avian3d::prelude::LockedAxes;
use bevy::{math::DVec3, prelude::*};

use super::mover::Mover;
use crate::geometry::{Subspace, tolerance::TOUCH};

impl Mover<'_> {
    /// Allows no move along these directions, nor along the body's locked axes.
    pub fn lock(&mut self, normals: impl Iterator<Item = Vec3>) {
        let locks = LockedAxes::from_bits(self.body.locked_axes);
        let is_locked = [
            locks.is_translation_x_locked(),
            locks.is_translation_y_locked(),
            locks.is_translation_z_locked(),
        ];
        let axes =
            Vec3::AXES.into_iter().zip(is_locked).filter_map(|(axis, is_locked)| is_locked.then_some(axis));
        for normal in axes.chain(normals) {
            self.space.lock = Some(self.space.lock.unwrap_or(Subspace::ALL).without(normal.as_dvec3()));
        }
        self.confine_velocities();
    }

    /// The part of a vector that the body can follow.
    pub fn confine(&self, vector: Vec3) -> Vec3 {
        if self.space.lock.is_some() { self.space.confine(vector.as_dvec3()).as_vec3() } else { vector }
    }

    /// Takes out what has led off the plane all the same: rounding, and steps if up is locked too.
    pub(super) fn keep_locked(&mut self) {
        let moved = self.body.feet - self.origin;
        let strayed: DVec3 = moved - self.space.confine(moved);
        self.body.feet -= strayed;
        if strayed.length() > TOUCH {
            if !self.fits(self.body.feet, self.body.height) {
                self.body.feet = self.origin;
            } else if strayed.dot(self.up) < -TOUCH {
                self.lose_footing();
            }
            self.report.stepped = 0.0;
        }
        self.confine_velocities();
    }

    fn confine_velocities(&mut self) {
        self.body.velocity = self.confine(self.body.velocity);
        self.body.drift = self.confine(self.body.drift);
        self.body.carried = self.confine(self.body.carried);
    }
}
