//! The one way onto a path, along it and off it.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};
use serde::{Deserialize, Serialize};

use super::{
    dismount,
    track::{Moved, Place, Track},
};

/// A rider that is held further from its place, in parts of its height, is torn off.
const TORN: f32 = 0.45;

/// A path that it has run off is not caught again for this long, in seconds: two ticks at the slowest rate.
const RUN_OFF_DELAY: f32 = 0.07;

/// A path is caught only if it goes on for this many metres, and for two ticks.
const LEAST_RIDE: f32 = 0.2;

/// A joint that leads up by more, in metres, takes the speed that the rest of its height costs.
const FREE_STEP: f32 = 0.1;

/// Ground that is within this of the feet, in metres, bears a rider that gets off.
const UNDERFOOT: f32 = 0.1;

/// The state of a module that follows a path.
///
/// [`find`](Self::find) a path in `can_start`, and [`mount`](Self::mount) it in `enter`. In `tick`, take the
/// [`track`](Self::track) and [`ride`](Self::ride) it. Call [`end`](Self::end) in `exit`.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rider {
    /// Along the path, in its own frame. It is negative while the rider goes backward.
    pub speed: f32,
    place: Place,
    left_at: Moment,
    has_run_off: bool,
    is_torn_off: bool,
}

impl Rider {
    /// Why [`find`](Self::find) has found nothing, if no path is near enough.
    pub const NONE_NEAR: Reason = "none is within Reach";

    /// Declares the buttons and the flights of getting off.
    pub fn declare(declarations: &mut Declarations) {
        dismount::declare(declarations);
    }

    /// Whether it may still keep a path from being caught.
    pub fn is_recent(&self, regrab_delay: f32, now: Moment) -> bool {
        self.left_at.is_recent(regrab_delay, now)
    }

    /// A path that passes between some `heights` over the feet, within `reach` of the body's axis, or has
    /// done so in the last tick.
    pub fn find<S: Surface>(
        &self,
        ctx: &Context,
        heights: RangeInclusive<f32>,
        reach: f32,
        regrab_delay: f32,
    ) -> Result<Track<S>, Reason> {
        const NONE: Reason = Rider::NONE_NEAR;
        require(ctx.level_has::<S>(), NONE)?;
        let (is_path, rise) = (|solid: &Solid| Track::<S>::is_on(solid, ctx), ctx.upward_speed() * ctx.dt());
        let [low, high] = [heights.start() - rise.abs(), heights.end() + (-rise).max(0.0)];
        // On foot, it looks only as far as costs no search.
        let most = if ctx.is_grounded() { Prompt::REACH } else { f32::MAX };
        let (low, high, reach) =
            (low.max(-most), high.min(ctx.height() + most), reach.min(ctx.motor().radius + most));
        let around = (reach - ctx.girth()).max(high - ctx.height()).max(-low);
        require(ctx.is_near(around.min(most), is_path), NONE)?;

        // The second probe is level with what the first has found.
        let probe = |height: f32, reach: f32| ctx.nearest(ctx.at_height(height), reach, is_path).ok_or(NONE);
        let first = probe(low.midpoint(high), (high - low) / 2.0 + reach + ctx.girth())?;
        let hit = probe(ctx.height_of(first.point).max(low).min(high), first.distance + ctx.girth())?;
        ctx.label_probe("Reach");
        let (aside, height) = (ctx.horizontal(hit.point - ctx.feet()).length(), ctx.height_of(hit.point));
        let miss = || match height {
            _ if height > high => Miss::by(height - high, "it is {} m too high"),
            _ if height < low => Miss::by(low - height, "it is {} m too low"),
            _ => Miss::by(aside - reach, "it is {} m too far"),
        };
        require(aside <= reach && (low..=high).contains(&height), NONE).map_err(|it| ctx.miss(it, miss))?;
        let delay = if self.has_run_off { RUN_OFF_DELAY } else { regrab_delay };
        dismount::may_catch(ctx, delay, self.left_at)?;
        Track::nearest(hit.solid, hit.point, ctx).ok_or("its collider is no TraversalPath")
    }

    /// As [`find`](Self::find), for a path to stand on: one that it walks at, or comes down on.
    pub fn find_underfoot<S: Surface>(
        &self,
        ctx: &Context,
        reach: f32,
        regrab_delay: f32,
    ) -> Result<Track<S>, Reason> {
        /// In metres a second.
        const RISING: f32 = 0.5;
        let lowest = if ctx.is_grounded() { -ctx.motor().step_height } else { -UNDERFOOT / 2.0 };
        let track = self.find::<S>(ctx, lowest..=ctx.motor().step_height, reach, regrab_delay)?;
        let across = ctx.velocity_relative_to(track.solid()).reject_from_normalized(track.way());
        require(ctx.is_grounded() || across.dot(ctx.up()) < RISING, "rising past it").map(|()| track)
    }

    /// Refuses a path that ends too soon, going forward at a speed.
    pub fn has_room<S: Surface>(ctx: &Context, track: &Track<S>, speed: f32) -> Result<(), Reason> {
        require(track.moved(LEAST_RIDE + 2.0 * speed.abs() * ctx.dt(), ctx).beyond == 0.0, "it ends here")
    }

    /// Takes a hold of some kind on a path, with the speed that the body has along it.
    pub fn mount<S: Surface>(&mut self, ctx: &mut Context, kind: &'static str, track: Track<S>) {
        let speed = ctx.velocity_relative_to(track.solid()).dot(track.way());
        *self = Self { speed, place: track.place, ..default() };
        ctx.consume(IntentButton::JUMP);
        ctx.set_hold(Hold::new(kind, track.solid().collider, track.point(), -ctx.facing()));
    }

    /// Its place. If the path has ended or gone, the rider has got off, and the state is done.
    pub fn track<S: Surface>(&mut self, ctx: &mut Context) -> Option<Track<S>> {
        let solid = ctx.solid(ctx.hold()?.collider).filter(|solid| ctx.surface::<S>(solid).is_some());
        let track = solid.and_then(|solid| Track::at(solid, self.place, ctx));
        if self.has_run_off && track.is_some() {
            dismount::run_off(ctx, UNDERFOOT);
        } else if (self.is_torn_off && !ctx.just_started()) || track.is_none() {
            dismount::let_go(ctx);
        }
        track.filter(|_| ctx.hold().is_some())
    }

    /// Leaps off on jump, some height up and at a speed to the stick's side, and lets go on crouch. It
    /// keeps its speed. Returns whether it did either.
    pub fn gets_off<S: Surface>(&self, ctx: &mut Context, track: &Track<S>, height: f32, speed: f32) -> bool {
        let way = ctx.horizontal(track.way()).normalize_or_zero();
        let up = ctx.up() * ctx.gravity().speed_to_rise(height);
        dismount::on_press(ctx, ctx.velocity() + up + ctx.stick().reject_from_normalized(way) * speed)
    }

    /// Gets off onto ground that the feet are on. Returns whether there is any.
    pub fn step_off(&mut self, ctx: &mut Context) -> bool {
        let stands = !ctx.just_started() && dismount::step_off(ctx, UNDERFOOT);
        // One that is set down at speed may be off the edge of that ground a moment later.
        self.has_run_off |= stands && self.speed != 0.0;
        stands
    }

    /// Stops short of a part of the path that does not `suit` it. If it is on such a part, as when the path has
    /// turned, it lets go. Returns whether it has.
    pub fn keep_to<S: Surface>(
        &mut self,
        ctx: &mut Context,
        track: &Track<S>,
        suits: impl Fn(&Track<S>, &Context) -> bool,
    ) -> bool {
        if !suits(track, ctx) {
            dismount::let_go(ctx);
        } else if !suits(&track.moved(self.speed * ctx.dt(), ctx).track, ctx) {
            self.speed = 0.0;
            ctx.offer_hold();
        }
        ctx.hold().is_none()
    }

    /// Takes this tick to go along the path at its speed. `seat` is from the path to the feet. Whatever
    /// is in the way stops it, and at the end it runs off.
    pub fn ride<S: Surface>(&mut self, ctx: &mut Context, track: &Track<S>, seat: Vec3) {
        let distance = self.speed * ctx.dt();
        self.go(ctx, track, distance, &track.moved(distance, ctx), seat);
    }

    /// As [`ride`](Self::ride), and slopes speed it up and slow it down under some gravity.
    pub fn coast<S: Surface>(&mut self, ctx: &mut Context, track: &Track<S>, seat: Vec3, gravity: f32) {
        let gain = -gravity * track.way().dot(ctx.up()) * ctx.dt();
        let distance = (self.speed + gain / 2.0) * ctx.dt();
        let moved = track.moved(distance, ctx);
        // The speed comes from the height, so that no corner adds energy.
        let travel = moved.track.point() + moved.track.way() * moved.beyond - moved.gaps - track.point();
        let step = (moved.gaps.dot(ctx.up()) - FREE_STEP).max(0.0);
        let squared = self.speed * self.speed - 2.0 * gravity * (travel.dot(ctx.up()) + step);
        let is_straight = moved.track.way() == track.way() && step == 0.0;
        if squared < 0.0 && !is_straight {
            self.speed = 0.0;
            return self.ride(ctx, track, seat);
        }
        self.speed = if is_straight { self.speed + gain } else { squared.sqrt().copysign(self.speed + gain) };
        self.go(ctx, track, distance, &moved, seat);
    }

    /// Notes that the state has ended.
    pub fn end(&mut self, ctx: &Context) {
        self.left_at = ctx.now();
    }

    fn go<S: Surface>(
        &mut self,
        ctx: &mut Context,
        from: &Track<S>,
        distance: f32,
        to: &Moved<S>,
        seat: Vec3,
    ) {
        let Some(hold) = ctx.hold() else { return };
        // A carrier moves the body and the hold alike, so this is the same with or without one.
        let slack = ctx.feet() - hold.point - seat - to.gaps;
        let settled = slack - grip::ease(ctx, ctx.confine(slack), grip::SETTLE_SPEED);
        let (mut track, way) = (to.track, to.track.way() * distance.signum());
        let goal = track.point() + track.way() * to.beyond + seat + settled;
        if dismount::move_to(ctx, goal, if distance == 0.0 { Vec3::ZERO } else { way }) {
            self.has_run_off = to.beyond != 0.0;
        } else {
            let gone = (distance.abs() - (goal - ctx.feet()).dot(way)).clamp(0.0, distance.abs());
            track = from.moved(gone.copysign(distance), ctx).track;
            self.speed = 0.0;
            ctx.offer_hold();
        }
        let stray = (ctx.feet() - track.point() - seat).length();
        self.is_torn_off =
            !self.has_run_off && stray > (TORN * ctx.motor().height).max(slack.length() - 1e-3);
        self.place = track.place;
        ctx.set_velocity(track.way() * self.speed);
        ctx.set_hold(Hold::new(hold.kind, track.solid().collider, track.point(), -ctx.facing()));
    }
}
