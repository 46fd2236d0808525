//! The edge of a one-way platform. Its side stops no probe and no body, so it is found from its top.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use bevy_character_modules::{authoring::*, parts::degrees_between, platforming::OneWay};

use super::{
    grip,
    search::{KIND, may_hold},
};

/// A falling body drifts into the side, so an edge is caught up to this many girths behind its axis.
const BEHIND: f32 = 1.5;

/// A narrower gap between two platforms, in metres, is a joint and has no edges.
const JOINT: f32 = 0.04;

/// A side has at least this part of its normal level.
const UPRIGHT: f32 = 0.9;

/// A lip may be bevelled or rounded by this many girths.
const BEVEL: f32 = 0.35;

/// The edge that a body catches going in a direction. Its top is within `heights` over the feet, and within
/// `reach` of the body's side. With a `wall_height`, the platform's side has to reach down to that.
pub(super) fn edge(
    ctx: &Context,
    direction: Vec3,
    reach: f32,
    heights: RangeInclusive<f32>,
    max_slope: f32,
    wall_height: Option<f32>,
) -> Option<Hold> {
    let is_one_way = |solid: &Solid| ctx.surface::<OneWay>(solid).is_some();
    let (high, down) = (ctx.at_height(*heights.end()), ctx.up() * (heights.start() - heights.end()));
    let top_under = |from: Vec3| {
        let top = ctx.wide_ray_among(from, down, is_one_way)?;
        (top.distance > 0.0 && !top.solid.is_sensor && ctx.slope(top.normal) <= max_slope + 0.01)
            .then_some(top)
    };
    let ahead = ctx.motor().radius + reach;
    let top = top_under(high + direction * ahead).or_else(|| top_under(high))?;

    let behind = BEHIND * ctx.girth();
    let side_at = |depth: f32| {
        let from = ctx.at_height(ctx.height_of(top.point) - depth) - direction * behind;
        ctx.nearest(from, behind + ahead, is_one_way).filter(|side| side.distance > JOINT)
    };
    // Level with the top, the probe tells an edge from a joint. Lower down, it passes a bevel.
    let bevel = BEVEL * ctx.girth();
    let (side, outward) = side_at(0.0).and_then(|_| {
        [0.0, bevel].into_iter().filter_map(side_at).find_map(|side| {
            let outward = ctx.horizontal(side.normal);
            (outward.length() > UPRIGHT).then(|| (side, outward.normalize()))
        })
    })?;
    let over_side = high + ctx.horizontal(side.point - high);
    let top = [JOINT, JOINT + bevel].into_iter().find_map(|inset| top_under(over_side - outward * inset))?;
    let point = side.point + ctx.up() * (top.point - side.point).dot(ctx.up());

    let to_hang = ctx.horizontal(point - ctx.feet()) + outward * ctx.girth();
    let has_wall =
        |height| ctx.wide_ray_among(ctx.at_height(height) + to_hang, -outward * ahead, is_one_way).is_some();
    let is_caught = degrees_between(direction, -outward) <= grip::HEAD_ON
        && may_hold(ctx, &top.solid).is_ok()
        && wall_height.is_none_or(has_wall)
        && ctx.sweep(to_hang).is_none()
        && ctx.wide_ray(high + to_hang, -outward * ahead).is_none();
    is_caught.then(|| Hold::new(KIND, top.solid.collider, point, outward))
}
