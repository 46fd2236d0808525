//! The one swept pull-up: a way over an edge, checked before it starts and on every tick.

use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*};
use serde::{Deserialize, Serialize};

use super::{grip, ledge};

/// The body clears an edge by this much, in metres.
const CLEARANCE: f32 = 0.01;

/// A body that is held back from its way by more than this, in metres, gives up.
const STRAY: f32 = 0.06;

/// It tries these further distances from the wall and the top, in metres, where they are rough.
const LIFTS: [f32; 4] = [0.0, 0.03, 0.08, 0.15];

/// It tries going this far to the side of a pipe, in girths.
const SIDESTEPS: [f32; 7] = [0.0, 0.5, -0.5, 1.0, -1.0, 1.5, -1.5];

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
    /// The body's height on top, if it cannot stand there.
    ducks_to: Option<f32>,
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

/// A body that is locked in a plane goes over an edge along it, if this much of the edge's normal is in it.
const IN_PLANE: f32 = 0.3;

/// The frame of a hold. For a locked body it is flattened into the plane, and so is every way.
#[derive(Clone, Copy)]
struct Frame {
    origin: Vec3,
    axes: Mat3,
}

impl Frame {
    fn new(ctx: &Context, hold: &Hold) -> Self {
        let (normal, reach) = (ctx.horizontal(hold.normal), hold.point - ctx.feet());
        let outward = Some(ctx.confine(normal)).filter(|it| it.length() > IN_PLANE).unwrap_or(normal);
        let outward = outward.normalize_or(-ctx.facing());
        let [along, up, out] = [ctx.up().cross(outward), ctx.up(), outward].map(|axis| ctx.confine(axis));
        Self { origin: hold.point - (reach - ctx.confine(reach)), axes: Mat3::from_cols(along, up, out) }
    }

    fn place(&self, point: Vec3) -> Vec3 {
        self.origin + self.axes * point
    }
}

impl Route {
    /// The phase of a pull-up.
    pub const PULL_UP: &str = "pull_up";

    /// Declares the phase of a pull-up, and the flight after one that is given up.
    pub fn declare(declarations: &mut Declarations) {
        declarations.phase(Self::PULL_UP, |view, _| Self::pull_up_pose(view.progress));
        declarations.clip(
            Self::PULL_UP,
            &[
                "pull_up",
                "ledge_climb",
                "ledge_climb_up",
                "mantle",
                "hang_to_crouch",
                "braced_hang_to_crouch",
            ],
        );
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
        Self::over(ctx, hold, inset, &LIFTS.map(|lift| rise + lift), inset + ctx.motor().step_height)
    }

    /// Over the hold at the lowest of `heights` that is clear, and down to a floor at most `drop` lower.
    /// It goes round a pipe, and ducks if only a lower stance fits.
    pub fn over(ctx: &Context, hold: &Hold, inset: f32, heights: &[f32], drop: f32) -> Result<Self, Reason> {
        let mut reason = "no room to stand on top";
        for body_height in ctx.heights() {
            let trial = Trial::new(ctx, hold, body_height);
            for side in SIDESTEPS {
                let mut is_trim_in_the_way = false;
                for &height in heights {
                    match trial.cross(height + CLEARANCE, side * ctx.girth(), inset) {
                        Ok(points) => match trial.set_down(points, drop) {
                            Some(route) => return Ok(route),
                            None => reason = "nothing to stand on, on top",
                        },
                        Err(blocker) => is_trim_in_the_way = trial.is_trim(&blocker),
                    }
                }
                if side == 0.0 && !is_trim_in_the_way {
                    break;
                }
            }
        }
        Err(reason)
    }

    /// From a top, out over the hold and down to `end`.
    pub fn down_to(ctx: &Context, hold: &Hold, end: Vec3) -> Result<Self, Reason> {
        let route = ctx.heights().find_map(|body_height| {
            let trial = Trial::new(ctx, hold, body_height);
            let (start, end) = (trial.locate(ctx.feet()), trial.locate(end));
            let peaks = [start.y, start.y.max(0.0) + CLEARANCE, start.y.max(0.0) + 0.1];
            let mut ways = LIFTS.iter().flat_map(|lift| {
                let end = end + Vec3::Z * lift;
                peaks.map(|peak| [start, start.with_y(peak), end.with_y(peak), end, end, end])
            });
            ways.find(|points| trial.blocker(points).is_none()).map(|points| trial.route(points))
        });
        route.ok_or("no clear way down")
    }

    /// Along a direction and over an obstacle, which ends at a `depth` behind the hold and rises to `top` over it.
    /// It ends in the air, just clear of the far side.
    pub fn across(ctx: &Context, hold: &Hold, direction: Vec3, depth: f32, top: f32) -> Result<Self, Reason> {
        let route = ctx.heights().find_map(|body_height| {
            let trial = Trial::new(ctx, hold, body_height);
            let (start, way) = (trial.locate(ctx.feet()), trial.frame.axes.transpose() * direction);
            let over = |side: f32, lift: f32| {
                let at = |z: f32| {
                    let x = start.x + side + way.x * (start.z - z) / (-way.z).max(IN_PLANE);
                    Vec3::new(x, (top + CLEARANCE + lift).max(start.y), z)
                };
                let out = ctx.girth() + CLEARANCE + lift;
                // From close by it backs out upward, since a rough floor may rise behind the feet, and then rises plumb.
                let backs_out = lift > 0.0 && start.z < out + ctx.girth();
                let clear_of_wall = start + Vec3::new(0.0, lift, lift) * f32::from(backs_out);
                let near = at(if backs_out { clear_of_wall.z } else { out.min(start.z) });
                let far = at(-depth - ctx.girth());
                [start, clear_of_wall, near, near, near, far]
            };
            let mut ways = SIDESTEPS.iter().flat_map(|side| LIFTS.map(|lift| over(side * ctx.girth(), lift)));
            ways.find(|points| trial.blocker(points).is_none()).map(|points| trial.route(points))
        });
        route.ok_or("no room to go over it")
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
            self.duck(ctx, hold, ctx.feet());
            ctx.set_velocity(Vec3::ZERO);
            return Leg::Arrived;
        }
        let total: f32 = self.points.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
        let gone = |progress: f32| total * EaseFunction::SmoothStep.sample_clamped(progress);
        let from = gone(self.progress);
        self.progress += ctx.dt() / duration.max(1e-3) + 1e-6;
        let to = gone(self.progress);

        // Through each corner that this tick passes: a straight line would cut into the edge.
        let frame = Frame::new(ctx, hold);
        let mut along = 0.0;
        let stops: [_; 5] = std::array::from_fn(|leg| {
            let (start, end) = (self.points[leg], self.points[leg + 1]);
            let begins = along;
            along += start.distance(end);
            (along > from && begins < to).then(|| frame.place(start.move_towards(end, to - begins)))
        });
        self.go_through(ctx, hold, stops)
    }

    /// Goes on for one tick at a level `speed`, or more slowly where it would rise faster than `rise_speed`. It takes
    /// two ticks at least, ends on the tick that is nearest to its end, and leaves the body with that speed.
    pub fn run(&mut self, ctx: &mut Context, hold: &Hold, speed: f32, rise_speed: f32) -> Leg {
        let frame = Frame::new(ctx, hold);
        let times: [_; 5] = std::array::from_fn(|leg| {
            let line = self.points[leg + 1] - self.points[leg];
            (line.xz().length() / speed).max(line.y.abs() / rise_speed)
        });
        let total = times.iter().sum::<f32>().max(1e-3);
        let is_at_end = (1.0 - self.progress) * total <= (ctx.dt() / 2.0).min(ctx.girth() / speed);
        if is_at_end && !ctx.just_started() {
            let way = frame.axes * (self.points[5] - self.points[4]);
            ctx.set_velocity(way.normalize_or_zero() * speed.min(ctx.horizontal_velocity().length()));
            return Leg::Arrived;
        }
        if self.is_blocked {
            return if ctx.just_started() { Leg::Blocked } else { Leg::Abandoned };
        }
        let from = self.progress * total;
        self.progress += ctx.dt() / total;
        let mut ends = 0.0;
        let stops: [_; 5] = std::array::from_fn(|leg| {
            let begins = ends;
            ends += times[leg];
            let part = (from + ctx.dt() - begins) / times[leg];
            let stop =
                self.points[leg].lerp(self.points[leg + 1], if leg == 4 { part } else { part.min(1.0) });
            ((ends > from || leg == 4) && times[leg] > 0.0 && part > 0.0).then(|| frame.place(stop))
        });
        self.go_through(ctx, hold, stops)
    }

    fn go_through(&mut self, ctx: &mut Context, hold: &Hold, stops: [Option<Vec3>; 5]) -> Leg {
        let last = stops.into_iter().flatten().next_back().unwrap_or(ctx.feet());
        self.duck(ctx, hold, if ctx.height_of(last) > 0.0 { last } else { ctx.feet() });
        ctx.move_through(stops.into_iter().flatten());
        self.is_blocked = ctx.feet().distance(last) > STRAY;
        if self.is_blocked { Leg::Blocked } else { Leg::Moved }
    }

    /// Folds the body as its feet come up, so that its head stays under the roof.
    fn duck(&self, ctx: &mut Context, hold: &Hold, feet: Vec3) {
        if let Some(height) = self.ducks_to {
            let to_rise = self.points[2].y - (feet - hold.point).dot(ctx.up());
            ctx.duck_to(height + to_rise.max(0.0));
        }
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
        let place = |point: Vec3| Frame::new(ctx, hold).place(point);
        for (index, leg) in self.points.windows(2).enumerate() {
            ctx.draw(place(leg[0]), place(leg[1]), if index == 4 { label } else { "" });
        }
    }
}

/// Tries ways over one hold for a body of one height. Its points are in the frame of the hold.
struct Trial<'a, 'c> {
    ctx: &'a Context<'c>,
    frame: Frame,
    body_height: f32,
}

impl<'a, 'c> Trial<'a, 'c> {
    fn new(ctx: &'a Context<'c>, hold: &Hold, body_height: f32) -> Self {
        Self { ctx, frame: Frame::new(ctx, hold), body_height }
    }

    fn locate(&self, point: Vec3) -> Vec3 {
        self.frame.axes.transpose() * (point - self.frame.origin)
    }

    fn sweep(&self, from: Vec3, along: Vec3) -> Option<Hit> {
        self.ctx.sweep_from(self.frame.place(from), self.body_height, self.frame.axes * along)
    }

    fn blocker(&self, points: &[Vec3]) -> Option<Hit> {
        points.windows(2).find_map(|leg| self.sweep(leg[0], leg[1] - leg[0]))
    }

    /// Whether it stands out of the wall, as a pipe that runs up past the edge does. Behind the lip of a
    /// cornice, such a pipe is told by its width.
    fn is_trim(&self, hit: &Hit) -> bool {
        let (ctx, out) = (self.ctx, self.locate(hit.point).z);
        let is_open = |side: f32| {
            let from = hit.point + self.frame.axes * Vec3::new(side, 0.0, 0.5) * ctx.girth();
            ctx.wide_ray(from, self.frame.axes * Vec3::NEG_Z * 1.5 * ctx.girth()).is_none()
        };
        let is_narrow = || out > -ctx.bump_height() / 2.0 && is_open(0.5) && is_open(-0.5);
        !ctx.is_floor(-hit.normal) && (out > CLEARANCE / 2.0 || is_narrow())
    }

    /// Up the wall, as near to it as is clear, and across at a height, some way to the side.
    fn cross(&self, height: f32, side: f32, inset: f32) -> Result<[Vec3; 5], Hit> {
        let start = self.locate(self.ctx.feet());
        let (peak, round) = (height.max(start.y), self.ctx.girth() / 2.0);
        let rise = |lift: f32, slope: f32| {
            let out = start.z.max(self.ctx.girth() + CLEARANCE) + lift;
            let clear_of_wall = Vec3::new(start.x, start.y + slope * (out - start.z), out);
            [
                start,
                clear_of_wall,
                Vec3::new(side, (peak - round).max(clear_of_wall.y), out),
                Vec3::new(side, peak, out - round),
            ]
        };
        // It backs out on the level, or else upward, since a rough floor may rise behind the feet.
        let mut ways = [0.0, 1.0].into_iter().flat_map(|slope| LIFTS.map(|lift| rise(lift, slope)));
        // A body that is part of the way over already need not back out.
        let [a, b, c, d] = match start.y > height - CLEARANCE - round && side == 0.0 {
            true => [start, start, start, start.with_y(peak)],
            false => ways.find(|points| self.blocker(points).is_none()).unwrap_or(rise(0.0, 0.0)),
        };
        let points = [a, b, c, d, Vec3::new(side, peak, -inset)];
        self.blocker(&points).map_or(Ok(points), Err)
    }

    /// Ends a way on the floor under it, or a little further in if that is the edge of a joint.
    fn set_down(&self, [a, b, c, d, e]: [Vec3; 5], drop: f32) -> Option<Route> {
        [e, e - Vec3::Z * self.ctx.girth() / 2.0].into_iter().find_map(|over| {
            let floor = self.sweep(over, Vec3::NEG_Y * (drop + e.y.max(0.0)))?;
            let bears = self.ctx.is_floor(floor.normal) && floor.solid.kind != SolidKind::Character;
            (bears && self.sweep(e, over - e).is_none())
                .then(|| self.route([a, b, c, d, over, over - Vec3::Y * floor.distance]))
        })
    }

    fn route(&self, points: [Vec3; 6]) -> Route {
        Route {
            points,
            ducks_to: (self.body_height < self.ctx.motor().height).then_some(self.body_height),
            ..default()
        }
    }
}
