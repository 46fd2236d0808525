//! The one ledge finder: the edge of a top, past the face of a wall.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::Miss};

/// The kind of a hold on the edge of a top.
pub const KIND: &str = "ledge";

const BLOCKED: Reason = "high probe hits the wall";
const NO_TOP: Reason = "no top past the wall";
const TOO_STEEP: Reason = "the top is too steep";

/// The probes for a top start this far past the face, and end this far short of the high probe's end, in
/// metres. The high probe goes at least the sum of them past the face.
const FIRST_PROBE: f32 = 0.01;
const LAST_PROBE: f32 = 0.005;

/// They are at most this far apart, in metres, and there are at most this many.
const PROBE_SPACING: f32 = 0.07;
const MOST_PROBES: usize = 12;

/// They reach down to this height over the feet, in metres, to tell a low top from none.
const LOWEST_PROBE: f32 = 0.3;

/// If they find none, they go this much further in, in metres: past a bevel, or the trim that the
/// wall was found on.
const SECOND_LOOK: f32 = 0.12;

/// A top is only a shelf or a bevel if the one behind it is higher by more than this, in metres.
const SHELF: f32 = 0.03;

/// The face is felt for this far under the top, in metres, until it is this steep, in degrees.
const UNDER_LIP: [f32; 3] = [0.02, 0.08, 0.15];
const FACE: f32 = 60.0;

/// The way that the face looks is felt this far under the top, in metres.
const UNDER_BEVEL: f32 = 0.2;

/// The lip may be turned from the wall under it by up to this cosine, about 63°.
const SAME_SIDE: f32 = 0.45;

/// A pipe in the way of the high probe is reached round, this far to each side, in metres.
const ROUND_PIPE: f32 = 0.25;

/// A crack in the top that runs along the probes is reached across, this far to each side, in metres.
const ACROSS_CRACK: f32 = 0.06;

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

/// Whether a solid's top may be held.
pub(super) fn may_hold(ctx: &Context, solid: &Solid) -> Result<(), Reason> {
    match solid.kind {
        SolidKind::Character => Err("another character is no ledge"),
        SolidKind::Dynamic if ctx.surface::<Grabbable>(solid).is_none() => {
            Err("the ledge is on a loose body")
        }
        _ if ctx.surface::<NoGrab>(solid).is_some() => Err("the ledge is marked NoGrab"),
        _ => Ok(()),
    }
}

/// Where to look for a top, past the face of a wall.
#[derive(Clone, Debug)]
pub struct Search {
    /// From where the body is to where it is imagined to be.
    offset: Vec3,
    /// The horizontal direction out of the wall.
    outward: Vec3,
    /// From the body's axis to the wall, at the lowest and at the highest of the heights.
    distances: [f32; 2],
    /// From the wall to the end of the high probe.
    depth: f32,
    /// The tops that count, over the feet. The high probe, at the end of them, has to meet nothing.
    heights: RangeInclusive<f32>,
    /// The steepest top that counts, in degrees.
    max_slope: f32,
}

impl Search {
    /// Past an upright wall that faces `outward`, at a `distance` from the body's axis.
    ///
    /// A probe at the highest of `heights` over the feet has to meet nothing until `depth` past the
    /// wall. A top counts if it is within `heights`, and no steeper than `max_slope` degrees.
    pub fn new(
        outward: Vec3,
        distance: f32,
        depth: f32,
        heights: RangeInclusive<f32>,
        max_slope: f32,
    ) -> Self {
        let depth = depth.max(FIRST_PROBE + LAST_PROBE);
        Self { offset: Vec3::ZERO, outward, distances: [distance; 2], depth, heights, max_slope }
    }

    /// As [`new`](Self::new), past a wall that a probe has found, which may be out of plumb.
    pub fn past(
        ctx: &Context,
        wall: &Wall,
        depth: f32,
        heights: RangeInclusive<f32>,
        max_slope: f32,
    ) -> Self {
        let search = Self::new(wall.outward, wall.distance, depth, heights, max_slope);
        let is_upright = wall.hit.normal.dot(ctx.up()).abs() <= Wall::MAX_LEAN;
        if is_upright { search.leaning(ctx, wall.hit.point, wall.hit.normal) } else { search }
    }

    /// Follows a wall that leans back, however far, from a point on it and its normal.
    pub fn leaning(self, ctx: &Context, point: Vec3, normal: Vec3) -> Self {
        let setback = normal.dot(ctx.up()).max(0.0) / normal.dot(self.outward).max(f32::EPSILON);
        let at =
            |height: &f32| (ctx.feet() - point).dot(self.outward) + setback * (height - ctx.height_of(point));
        Self { distances: [self.heights.start(), self.heights.end()].map(at), ..self }
    }

    /// Looks as if the body were moved by an offset.
    pub fn offset(self, offset: Vec3) -> Self {
        Self { offset, ..self }
    }

    /// The edge of the top, or why there is none to hold.
    pub fn find(&self, ctx: &Context) -> Result<Hold, Reason> {
        self.find_from(ctx, self.offset).or_else(|reason| {
            let spread = match reason {
                BLOCKED => ROUND_PIPE,
                NO_TOP | TOO_STEEP => ACROSS_CRACK,
                _ => return Err(reason),
            };
            let side = ctx.up().cross(self.outward) * spread;
            let hand = |side: Vec3| self.find_from(ctx, self.offset + side).ok();
            let left = hand(side).ok_or(reason)?;
            let right = hand(-side).ok_or(reason)?;
            let normal = (left.normal + right.normal).normalize_or(self.outward);
            Ok(Hold::new(KIND, left.collider, left.point.midpoint(right.point), normal))
        })
    }

    /// What `take` makes of the edge of the top. If it refuses a shelf on the wall, such as trim or a joint,
    /// it is given the top behind that.
    pub fn find_and<T>(&self, ctx: &Context, take: impl Fn(Hold) -> Result<T, Reason>) -> Result<T, Reason> {
        let first = self.find(ctx)?;
        take(first).or_else(|reason| {
            let behind = Self { depth: self.depth + SECOND_LOOK, ..self.clone() }.find(ctx).ok();
            let higher = behind.filter(|behind| (behind.point - first.point).dot(ctx.up()) > SHELF);
            higher.and_then(|higher| take(higher).ok()).ok_or(reason)
        })
    }

    /// The highest point of something that has no top to speak of: a sheet, a ridge, or a fence that leans.
    pub fn find_crest(&self, ctx: &Context) -> Result<Hold, Reason> {
        let (lowest, highest) = (*self.heights.start(), *self.heights.end());
        // A ball cannot miss what is thinner than the gap between two rays.
        let ball = |girths: f32| {
            let inward = -self.outward * (self.distances[0] + girths * ctx.girth());
            let from = ctx.at_height(highest) + self.offset + inward;
            ctx.sweep_from(from, 2.0 * ctx.motor().radius, -ctx.up() * highest)
        };
        let height = |hit: &Hit| ctx.height_of(hit.point);
        let hits = [0.0, 0.75, 1.5].into_iter().filter_map(ball);
        let crest = hits.reduce(|best, hit| if height(&hit) > height(&best) + SHELF { hit } else { best });
        let crest = crest.filter(|crest| (lowest..=highest).contains(&height(crest))).ok_or(NO_TOP)?;
        may_hold(ctx, &crest.solid)?;
        Ok(Hold::new(KIND, crest.solid.collider, crest.point, self.outward))
    }

    fn find_from(&self, ctx: &Context, offset: Vec3) -> Result<Hold, Reason> {
        let high = ctx.at_height(*self.heights.end()) + offset;
        let is_clear = |reach: f32| ctx.wide_ray(high, -self.outward * reach).is_none();
        let reach = self.distances[1] + self.depth;
        let is_blocked = !is_clear(reach);
        ctx.label_probe("High Probe");
        if is_blocked {
            return Err(ctx.miss(BLOCKED, || self.too_high(ctx, high)));
        }
        let top = self.top_between(ctx, high, self.distances[0], reach).or_else(|reason| {
            let further = is_clear(reach + SECOND_LOOK)
                .then(|| self.top_between(ctx, high, reach, reach + SECOND_LOOK));
            further.and_then(Result::ok).ok_or(reason)
        })?;
        may_hold(ctx, &top.solid)?;
        Ok(self.lip_of(ctx, &top, offset))
    }

    /// How far the top is over the high probe, at `high`. The probe is raised until it is clear.
    fn too_high(&self, ctx: &Context, high: Vec3) -> Option<Miss> {
        /// In metres.
        const RUNG: f32 = 0.25;
        const RUNGS: u8 = 20;
        let mut reach = self.distances[1] + self.depth;
        for rung in 1..=RUNGS {
            let (rise, inward) = (RUNG * f32::from(rung), -self.outward);
            let from = high + ctx.up() * rise;
            match ctx.ray(from, inward * (reach + RUNG * Wall::MAX_LEAN)) {
                Some(wall) => reach = wall.distance + self.depth,
                None => {
                    let top = ctx.ray(from + inward * (reach - LAST_PROBE), -ctx.up() * rise)?;
                    return Miss::by(rise - top.distance, "the top is {} m too high");
                }
            }
        }
        None
    }

    /// The outermost top, from `near` to `far` in from the axis, that has no higher one behind it.
    fn top_between(&self, ctx: &Context, high: Vec3, near: f32, far: f32) -> Result<Hit, Reason> {
        let (lowest, highest) = (*self.heights.start(), *self.heights.end());
        let down = -ctx.up() * (highest - lowest.min(LOWEST_PROBE)).max(0.0);
        let (near, far) = (near.max(0.0) + FIRST_PROBE, far - LAST_PROBE);
        let gaps = (((far - near) / PROBE_SPACING).ceil() as usize).clamp(1, MOST_PROBES - 1);
        let mut found: Result<Hit, Reason> = Err(NO_TOP);
        for index in 0..=gaps {
            let from = high - self.outward * near.lerp(far, index as f32 / gaps as f32);
            let Some(hit) = ctx.wide_ray(from, down).filter(|hit| hit.distance > 0.0) else { continue };
            let top = match ctx.slope(hit.normal) <= self.max_slope + 0.01 {
                true if ctx.height_of(hit.point) >= lowest => Ok(hit),
                true => Err(ctx
                    .miss("the ledge is too low", || Miss::by(lowest - ctx.height_of(hit.point), "by {} m"))),
                false => {
                    Err(ctx.miss(TOO_STEEP, || Miss::by(ctx.slope(hit.normal) - self.max_slope, "by {}°")))
                }
            };
            let is_behind_shelf =
                |outer: Hit| top.is_ok() && (hit.point - outer.point).dot(hit.normal) > SHELF;
            if found.is_err() || found.is_ok_and(is_behind_shelf) {
                found = top;
            }
        }
        found
    }

    /// The hold where the plane of a top meets the face under it.
    fn lip_of(&self, ctx: &Context, top: &Hit, offset: Vec3) -> Hold {
        let mut lip = None;
        for under in UNDER_LIP {
            let from = ctx.at_height(ctx.height_of(top.point) - under) + offset;
            let reach = (from - top.point).dot(self.outward) + FIRST_PROBE;
            let Some(hit) = ctx.wide_ray(from, -self.outward * reach).filter(|hit| hit.distance > 0.0) else {
                break;
            };
            lip = Some((hit, from));
            if ctx.slope(hit.normal) >= FACE {
                break;
            }
        }
        let Some((hit, from)) = lip else {
            return Hold::new(KIND, top.solid.collider, top.point, self.outward);
        };
        let point = hit.point
            + ctx.up() * (top.point - hit.point).dot(top.normal) / top.normal.dot(ctx.up()).max(0.5);
        // A worn lip faces any way, so the wall under it is asked, if there is one.
        let low = from + ctx.up() * (top.point - from).dot(ctx.up()) - ctx.up() * UNDER_BEVEL;
        let face = ctx.wide_ray(low, -self.outward * (hit.distance + SECOND_LOOK));
        let face = face.filter(|face| {
            face.distance > 0.0 && ctx.slope(face.normal) >= FACE && ctx.slope(-face.normal) >= FACE
        });
        let (hit, from) = face.map_or((hit, from), |face| (face, low));
        let outward = ctx.horizontal(ctx.wall_normal(&hit, from, -self.outward)).try_normalize();
        let outward = outward.filter(|outward| outward.dot(self.outward) > SAME_SIDE).unwrap_or(self.outward);
        Hold::new(KIND, top.solid.collider, point, outward)
    }
}
