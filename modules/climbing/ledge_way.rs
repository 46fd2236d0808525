//! Following a ledge to one side: past joints and trim, and round corners.

use bevy::prelude::*;
use bevy_character_modules::{authoring::*, parts::degrees_between};

use super::{
    grip::ACROSS,
    ledge::{self, Search},
};

/// The ledge is looked for this far ahead of the hands, in metres, and then nearer, to creep up to its end.
const LOOK: f32 = 0.1;
const CREEP: [f32; 3] = [0.05, 0.02, 0.008];

/// Past trim it is looked for this many times as far: a ladder's width.
const FURTHEST_LOOK: usize = 10;

/// The next stretch may stand out by this much, and must be clear this far behind the lip, in metres.
const STANDS_OUT: f32 = 0.1;
const DEPTH: f32 = 0.12;

/// A ledge that turns by more, in degrees, has a corner, and the hands go round it at once.
const CORNER: f32 = 25.0;

/// Without corners it follows a turn of up to this, in degrees.
const BEND: f32 = 45.0;

/// Round an outer corner it looks at these turns, in degrees, this far past the corner, in metres.
const OUTER_TURNS: [f32; 3] = [45.0, 90.0, 135.0];
const PAST_CORNER: f32 = 0.12;

/// A body that is further round its hold than this, in degrees, swings about it.
const SWING: f32 = 20.0;

pub struct Way<'a, 'c> {
    pub ctx: &'a Context<'c>,
    /// 1 to the climber's right, -1 to its left.
    pub side: f32,
    /// How much higher or lower the next stretch may be.
    pub max_step: f32,
    pub turns_corners: bool,
}

impl Way<'_, '_> {
    /// The way along a wall that faces `outward`.
    pub fn along(&self, outward: Vec3) -> Vec3 {
        self.ctx.up().cross(outward) * self.side
    }

    fn outward(&self, hold: &Hold) -> Vec3 {
        self.ctx.horizontal(hold.normal).normalize_or(-self.ctx.facing())
    }

    /// How far the body has to go until it is in front of its hold. Negative if it is past it.
    pub fn lag(&self, hold: &Hold) -> f32 {
        let (outward, radial) = (self.outward(hold), self.ctx.horizontal(self.ctx.feet() - hold.point));
        let behind = -radial.dot(self.along(outward));
        if radial.dot(outward) > 0.0 { behind } else { radial.length().copysign(behind) }
    }

    /// The way out of the wall where the body is, and its move of up to `step` after the hands.
    pub fn stride(&self, hold: &Hold, step: f32) -> (Vec3, Vec3) {
        let (outward, radial) = (self.outward(hold), self.ctx.horizontal(self.ctx.feet() - hold.point));
        let lag = self.lag(hold);
        let swings = lag > 0.0 && degrees_between(radial, outward) > SWING;
        let outward = if swings { radial.normalize() } else { outward };
        (outward, self.along(outward) * lag.clamp(0.0, step))
    }

    /// The hold some way further along, unless the ledge ends.
    pub fn advance(&self, hold: &Hold, distance: f32) -> Option<Hold> {
        if distance == 0.0 {
            return Some(*hold);
        }
        let outward = self.outward(hold);
        let along = self.along(outward);
        let is_followed = |next: &Hold| self.turns_corners || degrees_between(next.normal, outward) <= BEND;
        let ahead = |distance: f32| self.look(hold.point + along * distance, outward).filter(is_followed);
        // An edge that runs away more steeply belongs to the wall round a corner.
        let creep = |distance: f32| {
            ahead(distance).filter(|next| (hold.point - next.point).dot(outward) <= 2.0 * distance + 0.005)
        };
        let goal = ahead(LOOK.max(distance))
            .or_else(|| self.past_trim(hold))
            .or_else(|| CREEP.into_iter().find_map(creep))
            .or_else(|| self.outer_corner(hold))
            .or_else(|| self.corner_past_trim(hold))
            .or_else(|| CREEP.into_iter().find_map(ahead))?;
        let is_corner = degrees_between(goal.normal, outward) > CORNER;
        let part = if is_corner {
            1.0
        } else {
            (distance / (goal.point - hold.point).dot(along).max(distance)).min(1.0)
        };
        Some(Hold::new(ledge::KIND, hold.collider, hold.point.lerp(goal.point, part), goal.normal))
    }

    /// The ledge whose lip is near a point.
    pub fn look(&self, point: Vec3, outward: Vec3) -> Option<Hold> {
        let ctx = self.ctx;
        let search = self.search(outward, ctx.girth() - STANDS_OUT, ctx.height_of(point));
        search.offset(ctx.horizontal(point - ctx.feet()) + outward * ctx.girth()).find(ctx).ok()
    }

    fn search(&self, outward: Vec3, distance: f32, top: f32) -> Search {
        let heights = top - self.max_step..=top + self.max_step + 0.01;
        Search::new(outward, distance, STANDS_OUT + DEPTH, heights, self.ctx.motor().max_slope)
    }

    /// The places ahead of a hold, a look apart, as far as there is a top under the hands and one more.
    fn places_ahead(&self, hold: &Hold) -> impl Iterator<Item = Vec3> {
        let (ctx, outward) = (self.ctx, self.outward(hold));
        let stride = self.along(outward) * LOOK;
        let further = move |point: &Vec3| {
            let top = ledge::top_at(ctx, &Hold::new(ledge::KIND, hold.collider, *point, outward))?;
            let rise = if ctx.is_floor(top.normal) {
                -stride.dot(top.normal) / top.normal.dot(ctx.up())
            } else {
                0.0
            };
            Some(*point + stride + ctx.up() * rise)
        };
        std::iter::successors(Some(hold.point + stride), further).take(FURTHEST_LOOK).skip(1)
    }

    /// The ledge beyond what hides its lip.
    fn past_trim(&self, hold: &Hold) -> Option<Hold> {
        let outward = self.outward(hold);
        self.places_ahead(hold)
            .find_map(|point| self.look(point, outward))
            .filter(|next| degrees_between(next.normal, outward) <= CORNER)
    }

    /// The ledge round a corner that trim hides.
    fn corner_past_trim(&self, hold: &Hold) -> Option<Hold> {
        let back = self.along(self.outward(hold)) * LOOK;
        self.places_ahead(hold).find_map(|point| {
            self.outer_corner(&Hold::new(ledge::KIND, hold.collider, point - back, hold.normal))
        })
    }

    fn outer_corner(&self, hold: &Hold) -> Option<Hold> {
        let (ctx, outward) = (self.ctx, self.outward(hold));
        let turns = OUTER_TURNS.into_iter().filter(|_| self.turns_corners);
        let mut next = turns.filter_map(|turn| {
            let turned = Quat::from_axis_angle(ctx.up(), self.side * turn.to_radians()) * outward;
            self.look(hold.point + self.along(turned) * PAST_CORNER, turned)
        });
        next.find(|next| next.normal.dot(self.along(outward)) > ACROSS && self.has_room(next))
    }

    /// Whether the body can hang from a hold: no wall is close behind it, and no floor close under it.
    fn has_room(&self, hold: &Hold) -> bool {
        let (ctx, outward) = (self.ctx, self.outward(hold));
        let from = hold.point + outward * STANDS_OUT;
        let over = hold.point + outward * (ctx.girth() + STANDS_OUT);
        let drop =
            ctx.sweep_from(over, ctx.height(), -ctx.up() * (ctx.height_of(over) - self.max_step).max(0.0));
        ctx.wide_ray(from - ctx.up() * STANDS_OUT, outward * (2.0 * ctx.girth() - STANDS_OUT)).is_none()
            && drop.is_none_or(|floor| !ctx.is_floor(floor.normal))
    }

    /// The ledge on a wall that is across the body's way.
    pub fn inner_corner(&self, hold: &Hold, step: f32) -> Option<Hold> {
        let (ctx, outward) = (self.ctx, self.outward(hold));
        let along = self.along(outward);
        if !self.turns_corners
            || self.stride(hold, step).0 != outward
            || ctx.clearance(outward, along * step).is_some()
        {
            return None;
        }
        let wall = ctx.wall_ahead(ctx.feet(), along * step)?;
        let top = ctx.height_of(hold.point);
        let search = |outward: Vec3| {
            let distance = (ctx.feet() - wall.hit.point).dot(outward) - STANDS_OUT;
            self.search(outward, distance, top)
        };
        let is_across = |next: &Hold| next.normal.dot(along) < -ACROSS;
        let leaning =
            search(wall.outward).leaning(ctx, wall.hit.point + wall.outward * STANDS_OUT, wall.hit.normal);
        // The side of a buttress may be narrower than the body.
        let narrow = search(-along).offset(-outward * ctx.girth() / 2.0);
        [leaning, narrow].into_iter().find_map(|search| search.find(ctx).ok().filter(is_across))
    }
}
