//! Finding the edge of a top, and hanging on it.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use bevy_character_modules::{CharacterView, authoring::*, declaring::*};

/// The kind of a hold on the edge of a top.
pub const KIND: &str = "ledge";

/// How far a held ledge may move from under the hands, in metres.
const GRIP: f32 = 0.15;

/// Its edges are never caught or mantled.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct NoGrab;

impl Surface for NoGrab {}

/// A dynamic body whose edges may be caught and mantled. Others are not.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct Grabbable;

impl Surface for Grabbable {}

/// Declares the markers that a [`Search`] reads.
pub fn declare(declarations: &mut Declarations) {
    declarations
        .marker(Marker::new::<NoGrab>("no_grab").named_by_word().color([0.7, 0.3, 0.3, 1.0]))
        .marker(Marker::new::<Grabbable>("grabbable").replaceable());
}

/// Where to look for a top, past the face of a wall.
#[derive(Clone, Debug)]
pub struct Search {
    /// From where the body is to where it is imagined to be.
    offset: Vec3,
    /// The horizontal direction out of the wall.
    outward: Vec3,
    /// From the body's axis to the wall.
    distance: f32,
    /// From the body's axis to the end of the high probe.
    reach: f32,
    /// The tops that count, over the feet. The high probe, at the end of them, has to meet nothing.
    heights: RangeInclusive<f32>,
    /// The steepest top that counts, in degrees.
    max_slope: f32,
}

impl Search {
    /// Past a wall that faces `outward`, at a `distance` from the body's axis.
    ///
    /// A probe at the highest of `heights` over the feet has to meet nothing within `reach` of the
    /// axis. A top counts if it is within `heights`, and no steeper than `max_slope` degrees.
    pub fn new(
        outward: Vec3,
        distance: f32,
        reach: f32,
        heights: RangeInclusive<f32>,
        max_slope: f32,
    ) -> Self {
        Self { offset: Vec3::ZERO, outward, distance, reach, heights, max_slope }
    }

    /// As [`new`](Self::new), past a wall that a probe has found.
    pub fn past(wall: &Wall, reach: f32, heights: RangeInclusive<f32>, max_slope: f32) -> Self {
        Self::new(wall.outward, wall.distance, reach, heights, max_slope)
    }

    /// Looks as if the body were moved by an offset.
    pub fn offset(self, offset: Vec3) -> Self {
        Self { offset, ..self }
    }

    /// The edge of the top, or why there is none to hold.
    pub fn find(&self, ctx: &Context) -> Result<Hold, Reason> {
        let (lowest, highest) = (*self.heights.start(), *self.heights.end());
        let high = ctx.at_height(highest) + self.offset;
        let reach = self.reach.max(self.distance + 0.015);
        let is_blocked = ctx.ray(high, -self.outward * reach).is_some();
        ctx.label_probe("High Probe");
        if is_blocked {
            return Err("high probe hits the wall");
        }

        // Further in only if the first probe meets a bevel, or a wall that leans back.
        let down = -ctx.up() * (highest - lowest.min(0.3)).max(0.0);
        let mut top = Err("no top past the wall");
        for inward in [self.distance + 0.01, self.distance.midpoint(reach), reach - 0.005] {
            let Some(hit) = ctx.ray(high - self.outward * inward, down) else { continue };
            top =
                (ctx.slope(hit.normal) <= self.max_slope + 0.01).then_some(hit).ok_or("the top is too steep");
            if top.is_ok() {
                break;
            }
        }
        let top = top?;
        if ctx.height_of(top.point) < lowest {
            return Err("the ledge is too low");
        }
        match top.solid.kind {
            SolidKind::Character => return Err("another character is no ledge"),
            SolidKind::Dynamic if ctx.surface::<Grabbable>(&top.solid).is_none() => {
                return Err("the ledge is on a loose body");
            }
            _ if ctx.surface::<NoGrab>(&top.solid).is_some() => return Err("the ledge is marked NoGrab"),
            _ => {}
        }

        let under_lip = ctx.at_height(ctx.height_of(top.point) - 0.02) + self.offset;
        let lip = ctx.ray(under_lip, -self.outward * reach).filter(|lip| lip.distance > 0.0);
        let point = lip.map_or(top.point, |lip| lip.point + ctx.up() * (top.point - lip.point).dot(ctx.up()));
        let outward =
            lip.map(|lip| ctx.horizontal(lip.normal)).filter(|outward| outward.dot(self.outward) > 0.7);
        Ok(Hold::new(KIND, top.solid.collider, point, outward.map_or(self.outward, Vec3::normalize)))
    }
}

/// The top behind a held edge, if it is still there.
pub fn top_at(ctx: &Context, hold: &Hold) -> Option<Hit> {
    [0.012, GRIP].into_iter().find_map(|inward| {
        let from = hold.point - ctx.horizontal(hold.normal) * inward + ctx.up() * GRIP;
        let is_held = |solid: &Solid| solid.collider == hold.collider;
        ctx.ray_among(from, -ctx.up() * 2.0 * GRIP, is_held).filter(|top| top.distance > 0.0)
    })
}

/// Where the feet are when the body hangs against the wall, some way under the top.
pub fn hang_spot(ctx: &Context, hold: &Hold, depth: f32) -> Vec3 {
    hold.point + ctx.horizontal(hold.normal).normalize_or_zero() * ctx.girth() - ctx.up() * depth
}

/// Hangs by the hands, which shuffle as it moves.
pub fn hang_pose(view: &CharacterView, gait: Gait) -> Pose {
    let shuffle = view.speed.min(1.0);
    let arms = gait.pair(|sin, _| Limb::new(165.0, 10.0 + 14.0 * shuffle * sin, 5.0));
    Pose::new(arms, [Limb::new(14.0, 4.0, 45.0), Limb::new(4.0, 4.0, 25.0)]).sink(0.42).ahead(0.14)
}
