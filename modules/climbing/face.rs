//! Following a marked wall: over joints and trim, and round corners.

use avian3d::prelude::LayerMask;
use bevy::prelude::*;
use bevy_character_modules::authoring::*;

use super::grip::ACROSS;

/// The kind of a hold on a marked wall.
pub const HOLD: &str = "wall";

/// The top is where there is no wall this far over the body's centre, in metres.
const TOP_PROBE: f32 = 0.6;

/// Trim is climbed over if the marking shows this far to both sides of it, in metres.
const WIDEST_TRIM: f32 = 0.9;

/// Normals with a greater cosine, within 26°, are of the same wall.
const SAME_WALL: f32 = 0.9;

/// From another hold, the marking is felt for this many girths off.
pub const STRETCHES: [f32; 3] = [0.0, 1.0, 2.0];

/// A wall that Climb Wall may climb.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct Climbable;

impl Surface for Climbable {}

/// The centre of the body when it stands.
pub fn center(ctx: &Context) -> Vec3 {
    ctx.at_height(ctx.motor().height / 2.0)
}

/// From the nearer end of the body to the plane of the wall.
pub fn gap_to(hold: &Hold, ctx: &Context) -> f32 {
    let lean = (ctx.motor().height / 2.0 - ctx.girth()).max(0.0) * hold.normal.dot(ctx.up()).abs();
    (center(ctx) - hold.point).dot(hold.normal) - lean - ctx.motor().radius
}

/// The tunables of Climb Wall that say which wall can be climbed.
pub struct Face {
    pub layers: LayerMask,
    pub gap: f32,
    pub reach: f32,
    pub max_tilt: f32,
}

impl Face {
    pub fn is_marked(&self, solid: &Solid, ctx: &Context) -> bool {
        let is_wall = !solid.is_sensor && solid.kind != SolidKind::Character;
        is_wall && (solid.layers.0 & self.layers.0 != 0 || ctx.surface::<Climbable>(solid).is_some())
    }

    pub fn hold_on(&self, hit: Hit, ctx: &Context) -> Option<Hold> {
        let tilt = (ctx.slope(hit.normal) - 90.0).abs();
        (tilt <= self.max_tilt.min(80.0) + 0.01)
            .then(|| Hold::new(HOLD, hit.solid.collider, hit.point, hit.normal))
    }

    fn probe_length(&self, ctx: &Context) -> f32 {
        ctx.motor().radius
            + self.reach.max(self.gap)
            + 0.3 * ctx.motor().height * ops::sin(self.max_tilt.to_radians())
    }

    /// The nearest point turns smoothly round a faceted tower, where a ray would jump from facet
    /// to facet. Asking from nearer to the wall keeps it from changing walls in a corner.
    pub fn find_again(&self, hold: &Hold, ctx: &Context) -> Option<(Hold, Solid)> {
        let is_marked = |solid: &Solid| self.is_marked(solid, ctx);
        let near = center(ctx)
            - hold.normal
                * (ctx.girth() / 2.0 + (gap_to(hold, ctx) - self.gap).clamp(0.0, ctx.bump_height()));
        let mut hit = ctx.nearest(near, self.probe_length(ctx), is_marked)?;
        hit.normal = ctx.wall_normal(&hit, center(ctx), -hold.normal);
        let is_beside_marking = || {
            let ahead = ctx.wide_ray(center(ctx), -hold.normal * self.probe_length(ctx));
            ahead.is_some_and(|ahead| !is_marked(&ahead.solid))
        };
        if !hit.is_flat() && self.hold_on(hit, ctx).is_none() && hit.normal.dot(hold.normal) > SAME_WALL {
            // Where two leaning walls meet in a sharp corner, its edge leans more than they do.
            let tilt = hold.normal.project_onto_normalized(ctx.up());
            hit.normal =
                ctx.horizontal(hit.normal).normalize_or_zero() * (hold.normal - tilt).length() + tilt;
        }
        if !hit.is_flat() && (self.hold_on(hit, ctx).is_none() || is_beside_marking()) {
            // The edge of a joint, of trim or of a panel says nothing of how the wall faces.
            hit.normal = hold.normal;
        }
        let found = self
            .hold_on(hit, ctx)
            .or_else(|| self.hold_on(self.marked_at(center(ctx), hold.normal, ctx)?, ctx))?;
        (gap_to(&found, ctx) <= self.reach.max(self.gap) + 0.01).then_some((found, hit.solid))
    }

    /// As much of a move as the marking and the room allow: sideways, and up or down.
    pub fn stride(&self, hold: &Hold, wanted: Vec2, ctx: &Context) -> (Vec3, Vec3) {
        let right = ctx.up().cross(hold.normal).normalize_or_zero();
        let upward = hold.normal.cross(right);
        let goes_on = |offset: Vec3| self.goes_on(center(ctx) + offset, hold.normal, ctx);
        let most_lift = self.gap + ctx.bump_height() - gap_to(hold, ctx);
        let open_part = |motion: Vec3| match ctx.clearance(hold.normal, motion) {
            Some(lift) if lift <= most_lift.max(0.0) => motion,
            _ => ctx.sweep(motion).map_or(motion, |hit| motion.clamp_length_max(hit.distance)),
        };
        let goes_across = wanted.x != 0.0
            && (goes_on(right * (wanted.x + 0.01_f32.copysign(wanted.x)))
                || self.goes_round(hold, wanted.x.signum(), ctx)
                || self.lies_beside(hold, right * wanted.x.signum(), ctx));
        let across = if goes_across { open_part(right * wanted.x) } else { Vec3::ZERO };
        let ahead = upward * if wanted.y > 0.0 { TOP_PROBE * ctx.motor().height / 1.8 } else { 0.0 };
        // At an outer corner the body is beside the wall, and the hold is on its edge.
        let to_edge = (hold.point - center(ctx)).dot(right) * right;
        let goes_up = wanted.y != 0.0
            && [across, to_edge].iter().any(|aside| goes_on(*aside + ahead + upward * wanted.y));
        (across, if goes_up { open_part(upward * wanted.y) } else { Vec3::ZERO })
    }

    pub fn marked_at(&self, from: Vec3, outward: Vec3, ctx: &Context) -> Option<Hit> {
        let along = -outward * self.probe_length(ctx);
        ctx.wide_ray_among(from, along, |solid| self.is_marked(solid, ctx)).filter(|hit| hit.distance > 0.0)
    }

    /// Whether marked wall is in front of a point: bare, or behind trim that it shows beside.
    pub fn goes_on(&self, from: Vec3, outward: Vec3, ctx: &Context) -> bool {
        let cover = |from: Vec3| {
            let marked = self.marked_at(from, outward, ctx)?;
            let is_steep = self.hold_on(marked, ctx).is_some();
            let first = ctx.wide_ray(from, -outward * marked.distance).filter(|first| first.distance > 0.0);
            Some((first.map_or(0.0, |first| marked.distance - first.distance), is_steep))
        };
        // The mark counts where it is flush with a plain wall that runs on behind it.
        let is_bare =
            |found: Option<(f32, bool)>| found.is_some_and(|(depth, is_steep)| depth < 0.01 && is_steep);
        let here = cover(from);
        let right = ctx.up().cross(outward).normalize_or_zero() * WIDEST_TRIM;
        let upward = outward.cross(right);
        is_bare(here)
            || (here.is_some_and(|(depth, _)| depth <= ctx.bump_height())
                && [right, upward, right + upward, right - upward]
                    .iter()
                    .any(|aside| is_bare(cover(from + *aside)) && is_bare(cover(from - *aside))))
    }

    /// Whether the body is not yet in front of the marking, as after a ladder, and stretches to it this way.
    fn lies_beside(&self, hold: &Hold, way: Vec3, ctx: &Context) -> bool {
        let is_marked =
            |girths: &f32| self.goes_on(center(ctx) + way * *girths * ctx.girth(), hold.normal, ctx);
        self.marked_at(center(ctx), hold.normal, ctx).is_none() && STRETCHES[1..].iter().any(is_marked)
    }

    /// Whether the marking goes on round an outer corner, on the climber's right for a `side` of 1.
    fn goes_round(&self, hold: &Hold, side: f32, ctx: &Context) -> bool {
        let beside = |outward: Vec3| hold.point + (outward + ctx.up().cross(outward) * side) * ctx.girth();
        let is_open = |from: Vec3, to: Vec3| ctx.wide_ray(from, to - from).is_none();
        let corner = beside(hold.normal);
        is_open(center(ctx), corner)
            && [45.0_f32, 90.0, 135.0].into_iter().any(|turn| {
                let outward = Quat::from_axis_angle(ctx.up(), side * turn.to_radians()) * hold.normal;
                is_open(corner, beside(outward)) && self.goes_on(beside(outward), outward, ctx)
            })
    }

    /// A marked wall across the way, if the stick points at it more than at this one.
    pub fn inner_corner(&self, hold: &Hold, wanted: Vec2, ctx: &Context) -> Option<Hold> {
        let across = ctx.up().cross(hold.normal).normalize_or_zero() * wanted.x.signum();
        let wall = (wanted.x.abs() > wanted.y.abs())
            .then(|| ctx.wall_ahead(ctx.feet(), across * self.gap.max(0.01)))??;
        let bare = || {
            let hit = self.marked_at(center(ctx), wall.hit.normal, ctx)?;
            (hit.normal.dot(wall.hit.normal) > SAME_WALL).then_some((hit, wall.outward))
        };
        let behind_pipe = || {
            let hit = self.marked_at(center(ctx), -across, ctx)?;
            let is_next = hit.normal.dot(across) < -ACROSS && self.goes_on(center(ctx), hit.normal, ctx);
            is_next.then(|| (hit, ctx.horizontal(hit.normal).normalize_or_zero()))
        };
        let (hit, outward) = if self.is_marked(&wall.hit.solid, ctx) { bare() } else { behind_pipe() }?;
        let stick = across * wanted.x.abs() - ctx.horizontal(hold.normal).normalize_or_zero() * wanted.y;
        let is_preferred = -stick.dot(outward) > wanted.y.max(0.0) + 0.3 * wanted.length();
        self.hold_on(hit, ctx).filter(|_| is_preferred)
    }
}
