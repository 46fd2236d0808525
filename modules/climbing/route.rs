//! The one swept pull-up: a way over an edge, checked before it starts and on every tick.

use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*};
use serde::{Deserialize, Serialize};

use super::{grip, ledge};

/// The body clears an edge by this much, in metres.
const CLEARANCE: f32 = 0.01;

/// A body that is held back from its way by more than this, in metres, gives up.
const STRAY: f32 = 0.06;

/// A way over an edge, for a pull-up. It is swept before it starts and on every tick.
///
/// Its points are in the frame of the hold, so that a carrier moves them with it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Route {
    /// Along the edge, up, and out of the wall.
    points: [Vec3; 6],
    /// How much of its time has passed, from 0 to 1.
    progress: f32,
    is_blocked: bool,
}

/// How a tick on a route went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Leg {
    /// It has used the tick, and gone on.
    Moved,
    /// It was at the end already, and has not used the tick.
    Arrived,
    /// It has used the tick, and was held back.
    Blocked,
    /// It was held back before, and has not used the tick.
    Abandoned,
}

fn frame(ctx: &Context, hold: &Hold) -> Mat3 {
    let outward = ctx.horizontal(hold.normal).normalize_or(-ctx.facing());
    Mat3::from_cols(ctx.up().cross(outward), ctx.up(), outward)
}

impl Route {
    /// The phase of a pull-up.
    pub const PULL_UP: &str = "pull_up";

    /// Declares the phase of a pull-up, and the flight after one that is given up.
    pub fn declare(declarations: &mut Declarations) {
        declarations.phase(Self::PULL_UP, |view, _| Self::pull_up_pose(view.progress));
        declarations.flight(grip::DROP, Pose::fall);
    }

    /// The pose at a part of the way through a pull-up, from 0 to 1.
    pub fn pull_up_pose(progress: f32) -> Pose {
        let tuck = ops::sin(progress * std::f32::consts::PI);
        let arm = Limb::new(150.0 * (1.0 - progress).powi(2) + 15.0, 18.0, 60.0 * tuck);
        let legs = [Limb::new(100.0 * tuck, 6.0, 120.0 * tuck), Limb::new(25.0 * tuck, 6.0, 60.0 * tuck)];
        Pose::new([arm; 2], legs).sink(0.3 * tuck + 0.2 * (1.0 - progress)).bend(45.0 * tuck)
    }

    /// Onto the top behind a ledge, to stand `inset` in from its edge.
    pub fn onto_ledge(ctx: &Context, hold: &Hold, inset: f32) -> Result<Self, Reason> {
        let top = ledge::top_at(ctx, hold).ok_or("no top past the wall")?;
        let upright = top.normal.dot(ctx.up()).max(0.3);
        let rise =
            (inset * top.normal.dot(hold.normal)).max(0.0) / upright + ctx.girth() * (1.0 / upright - 1.0);
        Self::over(ctx, hold, inset, [rise, rise + 0.15], inset + ctx.motor().step_height)
    }

    /// Over the hold at the lowest of `heights` that is clear, and down to a floor at most `drop` lower.
    pub fn over(
        ctx: &Context,
        hold: &Hold,
        inset: f32,
        heights: impl IntoIterator<Item = f32>,
        drop: f32,
    ) -> Result<Self, Reason> {
        let frame = frame(ctx, hold);
        let start = frame.transpose() * (ctx.feet() - hold.point);
        let (out, round) = (start.z.max(ctx.girth() + CLEARANCE), ctx.girth() / 2.0);
        let mut reason = "no room to stand on top";
        for height in heights {
            let peak = (height + CLEARANCE).max(start.y);
            let mut points = [
                start,
                start.with_z(out),
                Vec3::new(0.0, (peak - round).max(start.y), out),
                Vec3::new(0.0, peak, out - round),
                Vec3::new(0.0, peak, -inset),
                Vec3::ZERO,
            ];
            // A body that is part of the way over already need not back out.
            if start.y > height - round {
                points[1..4].copy_from_slice(&[start, start, start.with_y(peak)]);
            }
            if !is_clear(ctx, hold, &points[..5]) {
                continue;
            }
            let floor = ctx.sweep_from(
                hold.point + frame * points[4],
                ctx.motor().height,
                -ctx.up() * (drop + peak.max(0.0)),
            );
            match floor.filter(|floor| ctx.is_floor(floor.normal) && floor.solid.kind != SolidKind::Character)
            {
                Some(floor) => {
                    points[5] = points[4] - Vec3::Y * floor.distance;
                    return Ok(Self { points, ..default() });
                }
                None => reason = "nothing to stand on, on top",
            }
        }
        Err(reason)
    }

    /// From a top, out over the hold and down to `end`.
    pub fn down_to(ctx: &Context, hold: &Hold, end: Vec3) -> Result<Self, Reason> {
        let local = |point: Vec3| frame(ctx, hold).transpose() * (point - hold.point);
        let (start, end) = (local(ctx.feet()), local(end));
        let routes = [start.y, start.y.max(0.0) + CLEARANCE, start.y.max(0.0) + 0.1]
            .map(|peak| [start, start.with_y(peak), end.with_y(peak), end, end, end]);
        let points = routes.into_iter().find(|points| is_clear(ctx, hold, points));
        Ok(Self { points: points.ok_or("no clear way down")?, ..default() })
    }

    /// How much of its time has passed, from 0 to 1.
    pub fn progress(&self) -> f32 {
        self.progress
    }

    /// Goes on for one tick of a route that takes `duration` in all.
    pub fn follow(&mut self, ctx: &mut Context, hold: &Hold, duration: f32) -> Leg {
        if self.is_blocked {
            return Leg::Abandoned;
        }
        if self.progress >= 1.0 {
            ctx.set_velocity(Vec3::ZERO);
            return Leg::Arrived;
        }
        let total: f32 = self.points.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
        let gone = |progress: f32| total * EaseFunction::SmoothStep.sample_clamped(progress);
        let from = gone(self.progress);
        self.progress += ctx.dt() / duration.max(1e-3) + 1e-6;
        let to = gone(self.progress);

        // Through each corner that this tick passes: a straight line would cut into the edge.
        let frame = frame(ctx, hold);
        let mut along = 0.0;
        let mut last = ctx.feet();
        let stops = self.points.windows(2).filter_map(|leg| {
            let (begins, length) = (along, leg[0].distance(leg[1]));
            along += length;
            (along > from && begins < to).then(|| {
                last = hold.point + frame * leg[0].move_towards(leg[1], to - begins);
                last
            })
        });
        ctx.move_through(stops);
        self.is_blocked = ctx.feet().distance(last) > STRAY;
        if self.is_blocked { Leg::Blocked } else { Leg::Moved }
    }

    /// Follows a route that ends on a top. On arrival the character stands there.
    pub fn pull_up(&mut self, ctx: &mut Context, hold: &Hold, duration: f32) -> Leg {
        let leg = self.follow(ctx, hold, duration);
        if leg == Leg::Arrived {
            ctx.stand(2.0 * STRAY);
        } else {
            ctx.set_phase(Self::PULL_UP, self.progress);
            ctx.turn_toward(-hold.normal, grip::TURN_RATE);
        }
        leg
    }

    /// A pull-up as the last thing that a state does. If the hold or the way is lost, the
    /// character drops, and `dropped_at` says when.
    pub fn finish(
        &mut self,
        ctx: &mut Context,
        hold: Option<Hold>,
        duration: f32,
        dropped_at: &mut Moment,
    ) -> Status {
        match hold.map(|hold| self.pull_up(ctx, &hold, duration)) {
            Some(Leg::Moved | Leg::Blocked) => return Status::Running,
            Some(Leg::Arrived) => {}
            Some(Leg::Abandoned) | None => {
                *dropped_at = ctx.now();
                grip::let_go(ctx, 0.0);
            }
        }
        Status::Done
    }

    /// Draws it for the editor, with a label at its end.
    pub fn draw(&self, ctx: &Context, hold: &Hold, label: &'static str) {
        let place = |point: Vec3| hold.point + frame(ctx, hold) * point;
        for (index, leg) in self.points.windows(2).enumerate() {
            ctx.draw(place(leg[0]), place(leg[1]), if index == 4 { label } else { "" });
        }
    }
}

fn is_clear(ctx: &Context, hold: &Hold, points: &[Vec3]) -> bool {
    let frame = frame(ctx, hold);
    points.windows(2).all(|leg| {
        ctx.sweep_from(hold.point + frame * leg[0], ctx.motor().height, frame * (leg[1] - leg[0])).is_none()
    })
}
