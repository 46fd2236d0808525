//! Platforms that are solid from one side. Each query decides that for itself, so nothing is remembered.

use bevy::{math::DVec3, prelude::*};

use super::{markers::Surface, solid::Solid};
use crate::geometry::{Nearest, Piece, Shape, tolerance::FLAT_COSINE};

/// A body that is deeper in a platform, in metres, is on its way through.
const SUNK: f64 = 0.005;

/// The cosine of 60°. What is met within that of a platform's own up is its top.
const TOP: f64 = 0.5;

/// A collider that characters meet only from its local +Y side. From any other they pass through it.
///
/// It is no ceiling and no wall, but its edges can be caught. Other bodies meet it as usual.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct OneWay;

impl Surface for OneWay {}

/// How much of one-way platforms a body meets in this tick.
#[derive(Clone, Copy)]
pub(crate) enum OneWays {
    Open,
    Tops,
    /// While its foot is in one, the edges of the pieces around are no tops.
    Faces,
    /// On foot, an edge that faces up by more than this cosine is a step, as at a joint between two.
    Steps(f64),
    /// While it hangs on one, all of them under a height along `up`.
    Under {
        up: DVec3,
        height: f64,
    },
}

impl OneWays {
    /// Whether a contact with a platform is that of a foot which has sunk into its top.
    pub fn is_sunk(solid: &Solid, gap: f64, normal: DVec3) -> bool {
        gap < -SUNK && normal.dot(solid.current.rotation() * DVec3::Y) > TOP
    }

    /// Whether a piece of a platform stops a body that meets it so, and has set out `gap` from it.
    /// `is_sheet` tells whether the platform has no thickness, and so no underside.
    pub(super) fn stop(
        self,
        (solid, piece): (&Solid, &Piece),
        met: &Nearest,
        gap: f64,
        is_sheet: impl FnOnce() -> bool,
    ) -> bool {
        let up = solid.current.rotation() * DVec3::Y;
        let is_edge = met.normal.dot(met.face).abs() < FLAT_COSINE;
        let least = match self {
            _ if gap < -SUNK => return false,
            Self::Open => return false,
            Self::Under { up, height } if met.point.dot(up) <= height => return true,
            Self::Faces if is_edge => return false,
            Self::Steps(least) if is_edge => least.min(TOP),
            _ => TOP,
        };
        // A mesh is hollow, so the triangles of its sides and its underside can be met from above.
        let is_top = !matches!(piece.shape, Shape::Triangle { .. }) || met.face.dot(up) > TOP;
        met.normal.dot(up) > least && (is_top || is_sheet())
    }
}
