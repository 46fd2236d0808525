//! Platforms that are solid from one side. Each query decides that for itself, so nothing is remembered.

use bevy::{math::DVec3, prelude::*};

use super::{markers::Surface, solid::Solid};
use crate::geometry::{Nearest, tolerance::FLAT_COSINE};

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
    /// On foot, an edge that faces up by more than this cosine is a step, as at a joint between two.
    Steps(f64),
    /// While it hangs on one, all of them under a height along `up`.
    Under {
        up: DVec3,
        height: f64,
    },
}

impl OneWays {
    /// Whether a platform stops a body that meets it so, and has set out `gap` from it. `is_sheet` tells
    /// whether it has no thickness, and so no underside.
    pub(super) fn stop(
        self,
        solid: &Solid,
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
            Self::Steps(least) if is_edge => least.min(TOP),
            _ => TOP,
        };
        // A mesh is hollow, so its underside can be met from above.
        met.normal.dot(up) > least && (met.face.dot(up) > -TOP || is_sheet())
    }
}
