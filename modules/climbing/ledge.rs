//! The one ledge finder.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use bevy_character_modules::{Grabbable, NoGrab, authoring::*};

/// The kind of a hold on the edge of a top.
pub const KIND: &str = "ledge";

/// How far a held ledge may move from under the hands, in metres.
const GRIP: f32 = 0.15;

/// Where to look for a top, past the face of a wall.
pub struct Search {
    /// From where the body is to where it is imagined to be.
    pub offset: Vec3,
    /// The level direction out of the wall.
    pub outward: Vec3,
    /// From the body's axis to the wall.
    pub distance: f32,
    /// From the body's axis to the end of the high probe.
    pub reach: f32,
    /// The tops that count, over the feet. The high probe, at the end of them, has to meet nothing.
    pub heights: RangeInclusive<f32>,
    /// In degrees.
    pub max_slope: f32,
}

impl Search {
    pub fn past(wall: &Wall, reach: f32, heights: RangeInclusive<f32>, max_slope: f32) -> Self {
        Self { offset: Vec3::ZERO, outward: wall.outward, distance: wall.distance, reach, heights, max_slope }
    }

    /// The edge of the top.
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
        let outward = lip.map(|lip| ctx.level(lip.normal)).filter(|outward| outward.dot(self.outward) > 0.7);
        Ok(Hold::new(KIND, top.solid.collider, point, outward.map_or(self.outward, Vec3::normalize)))
    }
}

/// The top behind a held edge, if it is still there.
pub fn top_at(ctx: &Context, hold: &Hold) -> Option<Hit> {
    [0.012, GRIP].into_iter().find_map(|inward| {
        let from = hold.point - ctx.level(hold.normal) * inward + ctx.up() * GRIP;
        let is_held = |solid: &Solid| solid.collider == hold.collider;
        ctx.ray_among(from, -ctx.up() * 2.0 * GRIP, is_held).filter(|top| top.distance > 0.0)
    })
}

/// Where the feet are when the body hangs against the wall, some way under the top.
pub fn hang_spot(ctx: &Context, hold: &Hold, depth: f32) -> Vec3 {
    hold.point + ctx.level(hold.normal).normalize_or_zero() * ctx.girth() - ctx.up() * depth
}
