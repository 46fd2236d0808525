//! How a swimmer gets out of the water over a bank, a raft or a pier.

use bevy::prelude::*;
use bevy_character_modules::{
    authoring::*,
    parts::{ledge::Search, *},
};

/// In metres: how near a bank is, how deep its top, and how far the leap clears it.
const REACH: f32 = 0.08;
const DEPTH: f32 = 0.1;
const CLEARANCE: f32 = 0.25;

/// The body leaps from at least this far outside a lip that overhangs, in metres.
const OUTSIDE: f32 = 0.03;

/// It backs out from under one at this speed, in metres a second.
const BACK_OFF_SPEED: f32 = 1.0;

/// The next move on the way out.
#[derive(Clone, Copy)]
pub enum Exit {
    /// The bank is just ahead, and not to be ducked under.
    SwimOn,
    /// The head is under the lip.
    BackOff {
        velocity: Vec3,
    },
    Leap {
        height: f32,
        velocity: Vec3,
    },
}

impl Exit {
    /// Onto a top that the stick pushes at, no higher over the feet than `highest`.
    pub fn over_bank(ctx: &Context, highest: f32) -> Option<Self> {
        let direction = ctx.stick_direction().filter(|_| !ctx.held(IntentButton::CROUCH))?;
        let coming = ctx.horizontal_velocity().dot(direction).max(0.0) * ctx.dt();
        // The round of the head meets a thin deck only once it is under it.
        let wall = ctx.wall_ahead(ctx.feet(), direction * (REACH + coming + ctx.girth()))?;
        let overhangs = ctx.height_of(wall.hit.point) > ctx.height() - ctx.girth() + OUTSIDE;
        let is_step = || {
            let past_step = direction * (wall.hit.distance + ctx.girth() / 2.0);
            let lift = ctx.up() * ctx.motor().step_height;
            // Behind an edge on a steep bank there is no tread. One probe may fall into a joint.
            let has_tread = |offset: Vec3| {
                let tread = ctx.wide_ray(wall.hit.point + offset * ctx.girth() + lift, -2.0 * lift);
                tread.is_none_or(|tread| tread.distance > 0.0 && ctx.is_floor(tread.normal))
            };
            // What has just stopped the body is no step, however it looks.
            ctx.blocked_by().is_none()
                && !wall.hit.is_flat()
                && ctx.sweep_from(ctx.feet() + lift, ctx.height(), past_step).is_none()
                && [0.5 * direction, 0.65 * direction + 0.3 * direction.cross(ctx.up())]
                    .into_iter()
                    .any(has_tread)
        };
        if degrees_between(direction, -wall.outward) > grip::HEAD_ON || is_step() {
            return None;
        }
        let heights = ctx.motor().step_height..=highest + ctx.motor().skin / 2.0;
        let search = Search::new(wall.outward, wall.distance, DEPTH, heights, ctx.motor().max_slope);
        let has_room = |top| Route::onto_ledge(ctx, &top, ctx.girth() / 2.0).map(|_| top);
        let top = search.leaning(ctx, wall.hit.point, wall.hit.normal).find_and(ctx, has_room).ok()?;

        let height = ctx.height_of(top.point) + CLEARANCE;
        let outside = (ctx.feet() - top.point).dot(wall.outward) - ctx.girth();
        let velocity = ctx.horizontal_velocity();
        Some(match overhangs {
            true if outside > REACH + coming && wall.hit.distance > REACH => Self::SwimOn,
            true if outside < OUTSIDE => Self::BackOff { velocity: wall.outward * BACK_OFF_SPEED },
            true => Self::Leap { height, velocity: velocity.reject_from_normalized(wall.outward) },
            false if wall.hit.distance > REACH => Self::SwimOn,
            false if outside <= REACH => Self::Leap { height, velocity },
            false => {
                // A bank that slopes has its top some way off.
                let rise_time = 2.0 * height / ctx.gravity().speed_to_rise(height);
                let lacking = (outside - REACH) / rise_time + velocity.dot(wall.outward);
                Self::Leap { height, velocity: velocity - wall.outward * lacking.max(0.0) }
            }
        })
    }
}
