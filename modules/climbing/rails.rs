//! The shape of a ladder, which may be made of sections.

use bevy::prelude::*;
use bevy_character_modules::authoring::*;

/// The kind of a hold on a ladder.
pub const HOLD: &str = "ladder";

/// The hands are at this part of the standing height.
pub const HANDS: f32 = 0.75;

/// Sections whose ends are this near, in metres, and whose fronts are within 45°, are one ladder.
const JOINT: f32 = 0.35;
const SAME_SIDE: f32 = 0.7;

/// A section goes on from another if it ends this much further along, in metres.
const LEAST_GAIN: f32 = 0.05;

/// It follows no more sections in one tick: a body's height of single rungs.
const MOST_SECTIONS: usize = 12;

/// A ladder, solid or a sensor. Its rungs run up its local Y, and it is climbed on its local +Z face.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct LadderSurface;

impl Surface for LadderSurface {}

pub fn is_ladder(solid: &Solid, ctx: &Context) -> bool {
    ctx.surface::<LadderSurface>(solid).is_some()
}

/// The front face of one section of a ladder, in world space.
#[derive(Clone, Copy)]
pub struct Rails {
    pub collider: Entity,
    /// The middle of the face's lower end.
    pub foot: Vec3,
    pub along: Vec3,
    pub front: Vec3,
    pub length: f32,
    pub width: f32,
    pub depth: f32,
}

impl Rails {
    pub fn of(solid: &Solid, ctx: &Context) -> Option<Self> {
        let (min, max) = ctx.local_bounds(solid)?;
        let (axis, size) = (solid.rotation() * Vec3::Y, max - min);
        let upright = axis.dot(ctx.up());
        let foot = solid.position()
            + solid.rotation()
                * Vec3::new(min.x.midpoint(max.x), if upright > 0.0 { min.y } else { max.y }, max.z);
        let (along, front) = (axis * upright.signum(), solid.rotation() * Vec3::Z);
        (upright.abs() > 0.5).then_some(Self {
            collider: solid.collider,
            foot,
            along,
            front,
            length: size.y,
            width: size.x,
            depth: size.z,
        })
    }

    /// A point as across, along and out of the face.
    pub fn locate(&self, point: Vec3) -> Vec3 {
        Mat3::from_cols(self.along.cross(self.front), self.along, self.front).transpose()
            * (point - self.foot)
    }

    /// How far up the ladder the feet are.
    pub fn reached(&self, ctx: &Context) -> f32 {
        self.locate(ctx.at_height(ctx.girth())).y - ctx.girth()
    }

    /// From the face to the centre of the body's lower end. Under a ladder that overhangs, the
    /// head is nearer than the feet.
    pub fn stand_off(&self, ctx: &Context) -> f32 {
        ctx.girth() + 0.02 + (ctx.motor().height - 2.0 * ctx.girth()) * (-self.front.dot(ctx.up())).max(0.0)
    }

    pub fn feet_at(&self, reached: f32, ctx: &Context) -> Vec3 {
        self.foot + self.along * (reached + ctx.girth()) + self.front * self.stand_off(ctx)
            - ctx.up() * ctx.girth()
    }

    /// The feet go no higher than this: the hands are at the head.
    pub fn highest(&self, ctx: &Context) -> f32 {
        self.length - 0.6 * ctx.motor().height
    }

    pub fn hold_at(&self, reached: f32, ctx: &Context) -> Hold {
        let hands = (reached + HANDS * ctx.motor().height).clamp(0.0, self.length);
        Hold::new(HOLD, self.collider, self.foot + self.along * hands, self.front)
    }

    /// The section that the hands are on, with the feet some way further along the ladder.
    pub fn at_hands(self, further: f32, ctx: &Context) -> Self {
        let hands = |rails: &Self| rails.reached(ctx) + further + HANDS * ctx.motor().height;
        let sign = hands(&self).signum();
        let next = |rails: &Self| {
            let is_past = if sign > 0.0 { hands(rails) > rails.length } else { hands(rails) < 0.0 };
            is_past.then(|| rails.neighbour(sign, ctx))?
        };
        std::iter::successors(Some(self), next).take(MOST_SECTIONS).last().unwrap_or(self)
    }

    /// The section that goes on from its head, for a `sign` of 1, or from its foot, for -1.
    pub fn neighbour(&self, sign: f32, ctx: &Context) -> Option<Self> {
        let end = self.foot + self.along * self.length * sign.max(0.0);
        let goes_on = |solid: &Solid| {
            let next = is_ladder(solid, ctx).then(|| Self::of(solid, ctx)).flatten();
            next.is_some_and(|next| {
                let far_end = next.foot + next.along * next.length * sign.max(0.0);
                (far_end - end).dot(self.along) * sign > LEAST_GAIN && next.front.dot(self.front) > SAME_SIDE
            })
        };
        Self::of(&ctx.nearest(end, JOINT, goes_on)?.solid, ctx)
    }
}
