//! A place on a path, and moving along it: round its corners, and on to the next path.

use std::marker::PhantomData;

use bevy::prelude::*;
use bevy_character_modules::authoring::*;
use serde::{Deserialize, Serialize};

/// A path leads onto another that passes within this of its end, in metres.
const JOINT: f32 = 0.5;

/// The way that the next path goes is judged over this length, and it must go on for the second, in metres.
const LOOK_ON: f32 = 0.3;
const LEAST_GAIN: f32 = 0.05;

/// Of several next paths, one within this cosine of the stick is taken. None is that turns back by over 143°.
const STEERED: f32 = 0.7;
const TURNS_BACK: f32 = -0.8;

/// One move passes no more joints. Short paths may lead round and round.
const MOST_JOINTS: usize = 256;

/// Where on a path, and which way along it is forward.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Place {
    segment: u32,
    /// From 0 to 1 along that segment.
    part: f32,
    is_reversed: bool,
}

/// A place on a path that has the marker `S`, as the path lies in this tick.
#[derive(Debug)]
pub struct Track<S> {
    solid: Solid,
    pub(super) place: Place,
    /// Of its segment, in world space.
    ends: [Vec3; 2],
    marker: PhantomData<S>,
}

impl<S> Clone for Track<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Track<S> {}

/// Where a move along a path ends.
#[derive(Debug)]
#[non_exhaustive]
pub struct Moved<S> {
    /// The new place.
    pub track: Track<S>,
    /// The part of the distance that lies beyond the last path's end. It has the distance's sign.
    pub beyond: f32,
    /// The sum of the gaps that it has crossed from one path to the next.
    pub gaps: Vec3,
}

impl<S: Surface> Track<S> {
    /// Whether a collider may be such a path.
    pub fn is_on(solid: &Solid, ctx: &Context) -> bool {
        solid.is_sensor && ctx.surface::<S>(solid).is_some()
    }

    pub(super) fn at(solid: Solid, place: Place, ctx: &Context) -> Option<Self> {
        let ends = ctx.path(&solid)?.get(place.segment as usize..)?.first_chunk::<2>()?;
        let ends = ends.map(|end| solid.position() + solid.rotation() * end);
        Some(Self { solid, place, ends, marker: PhantomData })
    }

    /// The place on a path that is nearest to a point.
    pub fn nearest(solid: Solid, point: Vec3, ctx: &Context) -> Option<Self> {
        let point = solid.rotation().inverse() * (point - solid.position());
        let places = ctx.path(&solid)?.windows(2).zip(0..).map(|(ends, segment)| {
            let line = ends[1] - ends[0];
            let part = ((point - ends[0]).dot(line) / line.length_squared().max(1e-12)).clamp(0.0, 1.0);
            (point.distance_squared(ends[0] + line * part), Place { segment, part, is_reversed: false })
        });
        Self::at(solid, places.min_by(|a, b| a.0.total_cmp(&b.0))?.1, ctx)
    }

    /// The path's collider.
    pub fn solid(&self) -> &Solid {
        &self.solid
    }

    /// Where it is.
    pub fn point(&self) -> Vec3 {
        self.ends[0].lerp(self.ends[1], self.place.part)
    }

    /// The direction of forward.
    pub fn way(&self) -> Vec3 {
        (self.ends[1] - self.ends[0]).normalize_or_zero() * if self.place.is_reversed { -1.0 } else { 1.0 }
    }

    /// How steep it is here, in degrees from level.
    pub fn slope(&self, ctx: &Context) -> f32 {
        (90.0 - ctx.slope(self.way())).abs()
    }

    /// The same place, with forward the way that is nearer to a direction.
    pub fn toward(self, direction: Vec3) -> Self {
        self.reversed_if(self.way().dot(direction) < 0.0)
    }

    fn reversed_if(mut self, reverses: bool) -> Self {
        self.place.is_reversed ^= reverses;
        self
    }

    /// Goes some distance forward, or back if that is negative. The end of one path leads onto the next.
    pub fn moved(&self, distance: f32, ctx: &Context) -> Moved<S> {
        let (mut track, mut left) = self.reversed_if(distance < 0.0).along_own(distance.abs(), ctx);
        let mut gaps = Vec3::ZERO;
        for _ in 0..MOST_JOINTS {
            let Some(next) = (left > 0.0).then(|| track.next_path(ctx)).flatten() else { break };
            gaps += next.point() - track.point();
            (track, left) = next.along_own(left, ctx);
        }
        Moved { track: track.reversed_if(distance < 0.0), beyond: left.copysign(distance), gaps }
    }

    /// Goes forward as far as its own path does, and returns what is left of the distance too.
    fn along_own(mut self, mut left: f32, ctx: &Context) -> (Self, f32) {
        loop {
            let Place { segment, part, is_reversed } = self.place;
            let (length, end) = (self.ends[0].distance(self.ends[1]), f32::from(!is_reversed));
            let room = length * (end - part).abs();
            if left < room {
                self.place.part += (left / length).copysign(end - part);
                return (self, 0.0);
            }
            left -= room;
            self.place.part = end;
            let next = segment.checked_add_signed(if is_reversed { -1 } else { 1 });
            let place = next.map(|segment| Place { segment, part: 1.0 - end, is_reversed });
            match place.and_then(|place| Self::at(self.solid, place, ctx)) {
                Some(next) => self = next,
                None => return (self, left),
            }
        }
    }

    /// What goes on from this end: its own other end if it is a loop, or another path.
    fn next_path(&self, ctx: &Context) -> Option<Self> {
        let (end, wish) = (self.point(), ctx.stick_direction().unwrap_or(self.way()));
        let heading = |next: &Self| {
            let chord = next.along_own(LOOK_ON, ctx).0.point() - next.point();
            let way = (chord.length() > LEAST_GAIN).then(|| chord.normalize())?;
            (way.dot(self.way()) > TURNS_BACK).then_some(way.dot(wish))
        };
        let onward = |solid: &Solid| {
            let next = (solid.collider != self.solid.collider && Self::is_on(solid, ctx))
                .then(|| Self::nearest(*solid, end, ctx))??;
            let ways = [next, next.reversed_if(true)].into_iter().filter_map(|it| Some((it, heading(&it)?)));
            ways.max_by(|a, b| a.1.total_cmp(&b.1))
        };
        let other = |least: f32| {
            let hit = ctx.nearest(end, JOINT, |solid| onward(solid).is_some_and(|(_, fit)| fit >= least))?;
            onward(&hit.solid).map(|(next, _)| next)
        };
        self.other_end(ctx).or_else(|| other(STEERED)).or_else(|| other(f32::MIN))
    }

    fn other_end(&self, ctx: &Context) -> Option<Self> {
        let (points, is_reversed) = (ctx.path(&self.solid)?, self.place.is_reversed);
        let segment = if is_reversed { points.len() as u32 - 2 } else { 0 };
        let next = Self::at(self.solid, Place { segment, part: f32::from(is_reversed), is_reversed }, ctx)?;
        let is_loop =
            next.point().distance(self.point()) < JOINT && next.along_own(3.0 * JOINT, ctx).1 == 0.0;
        is_loop.then_some(next)
    }
}
