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
const UPRIGHT: f32 = 0.7;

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
    let side = ctx.nearest(
        ctx.at_height(ctx.height_of(top.point)) - direction * behind,
        behind + ahead,
        is_one_way,
    )?;
    let outward = Some(ctx.horizontal(side.normal))
        .filter(|it| it.length() > UPRIGHT && side.distance > JOINT)?
        .normalize();
    let top = top_under(high + ctx.horizontal(side.point - high) - outward * JOINT)?;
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
