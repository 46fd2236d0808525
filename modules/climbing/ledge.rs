//! Hanging on the edge of a top.

use bevy::prelude::*;
use bevy_character_modules::{CharacterView, authoring::*, declaring::*};

use super::search::may_hold;
pub use super::search::{KIND, Search, declare};

/// How far a held ledge may move from under the hands, in metres.
const GRIP: f32 = 0.15;

/// The top is first felt for this far in from the edge, in metres.
const FINGERTIPS: f32 = 0.012;

/// From the hold to each hand, in metres.
const HAND_SPREAD: f32 = 0.12;

/// A top that is steeper at the edge, in degrees, may be a bevel with a flatter top behind it.
const BEVEL: f32 = 30.0;

/// The top behind a held edge, if there is still one under either hand. It may be on another collider.
pub(super) fn top_at(ctx: &Context, hold: &Hold) -> Option<Hit> {
    let outward = ctx.horizontal(hold.normal).normalize_or_zero();
    let side = ctx.up().cross(outward) * HAND_SPREAD;
    let top = |offset: Vec3| {
        let (from, down) = (hold.point + offset + ctx.up() * GRIP, -ctx.up() * 2.0 * GRIP);
        let among = |test: &dyn Fn(&Solid) -> bool| {
            ctx.wide_ray_among(from, down, test).filter(|top| top.distance > 0.0)
        };
        // What stands on the held top does not hide it.
        among(&|solid| solid.collider == hold.collider)
            .or_else(|| among(&|solid| !solid.is_sensor && may_hold(ctx, solid).is_ok()))
    };
    [Vec3::ZERO, side, -side].into_iter().find_map(|aside| {
        let near = top(aside - outward * FINGERTIPS);
        near.filter(|near| ctx.slope(near.normal) < BEVEL).or_else(|| top(aside - outward * GRIP)).or(near)
    })
}

/// The hold on a ledge, passed to the collider that is under the hands now. `None` if the ledge has gone.
pub fn regrip(ctx: &mut Context) -> Option<Hold> {
    let mut hold = ctx.hold()?;
    hold.collider = top_at(ctx, &hold)?.solid.collider;
    ctx.set_hold(hold);
    Some(hold)
}

/// Whether the body has been pushed out of reach of its hold, which it hangs some `depth` under.
pub fn is_torn_off(ctx: &Context, hold: &Hold, depth: f32, reach: f32) -> bool {
    /// It may slip this far down, in metres.
    const SLIP: f32 = 0.5;
    // At a corner, walls that lean hold the feet far out.
    let furthest = 2.0 * ctx.girth() + reach + Wall::MAX_LEAN * depth;
    ctx.horizontal(ctx.feet() - hold.point).length() > furthest || ctx.height_of(hold.point) > depth + SLIP
}

pub(super) const ONLY_A_JOINT: Reason = "the top is only a joint in the wall";

/// Whether the wall goes on within `depth` behind an edge, and leaves no room for fingers.
pub(super) fn is_joint(ctx: &Context, hold: &Hold, depth: f32) -> bool {
    /// In metres: how far they go round a pipe, and the room that they need over a top and on it.
    const FINGERS: Vec3 = Vec3::new(0.25, 0.08, 0.125);
    let is_blocked = |side: f32| {
        let over = hold.point + ctx.up() * FINGERS.y + ctx.up().cross(hold.normal) * side * FINGERS.x;
        ctx.wide_ray(over + hold.normal * ctx.girth(), -hold.normal * (ctx.girth() + FINGERS.z.min(depth)))
            .is_some()
    };
    is_blocked(0.0) && (is_blocked(1.0) || is_blocked(-1.0))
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
