//! The plane or the line that a locked body stays in.

use bevy::math::{DMat3, DVec3};

use super::shape::Nearest;

/// A direction that has less than this square left in a subspace is locked already.
const LOCKED: f64 = 1e-9;

/// The directions in which a body may move, as the projection onto them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Subspace(DMat3);

impl Subspace {
    pub const ALL: Self = Self(DMat3::IDENTITY);

    /// The part of it that is at right angles to a normal.
    pub fn without(self, normal: DVec3) -> Self {
        let free = self.project(normal.normalize_or_zero());
        if free.length_squared() < LOCKED {
            return self;
        }
        let unit = free.normalize();
        Self(self.0 - DMat3::from_cols(unit * unit.x, unit * unit.y, unit * unit.z))
    }

    pub fn project(&self, vector: DVec3) -> DVec3 {
        self.0 * vector
    }

    /// A contact as a body that cannot leave the subspace feels it: a round pillar is then a flat wall.
    /// One with less than `least` of its normal in the subspace is left as it is.
    pub fn flatten(&self, nearest: Nearest, least: f64) -> Nearest {
        let (normal, part) = self.project(nearest.normal).normalize_and_length();
        if part < least {
            return nearest;
        }
        let face = self.project(nearest.face);
        Nearest {
            distance: nearest.distance.min(nearest.distance / part),
            normal,
            face: if face.length() < least { DVec3::ZERO } else { face.normalize() },
            ..nearest
        }
    }
}
