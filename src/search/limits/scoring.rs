//! The largest obstacle that a plan gets over.
//!
//! A plan is played once at an endless obstacle. Each size is then tried from the last moment at which it could
//! make no difference.

use std::{
    hash::{BuildHasher, Hash},
    ops::ControlFlow,
    sync::Arc,
};

use bevy::{platform::hash::FixedHasher, prelude::*};

use super::{
    attempt::{Attempt, End},
    course::{Course, ENDLESS, Obstacle},
    plan::Plan,
};
use crate::search::{
    tape::Tape,
    yard::{Block, Subject},
};

/// An attempt is kept every this many ticks.
const STILL_EVERY: u32 = 8;

/// The least size that counts, in metres.
pub(super) const LEAST: f32 = 0.01;

/// A size is found to within this, in metres.
pub(super) fn precision(size: f32) -> f32 {
    (size * 5e-4).max(0.002)
}

/// A plan on open ground, up to its take-off.
pub(super) struct RunUp {
    stills: Vec<Attempt>,
    /// Where it takes off, and how fast it goes there.
    pub x: f32,
    pub speed: f32,
}

/// A plan at an endless obstacle.
pub(super) struct Flown {
    pub run_up: Arc<RunUp>,
    course: Course,
    stills: Vec<Attempt>,
    /// Stands for its chain of flights.
    pub chain: u64,
    /// The tick in which each move from the take-off on was made, and then its last.
    pub times: Vec<u32>,
    pub end: End,
}

impl Flown {
    /// A size that it probably gets over: how far it came before it fell under the edge, or how high.
    pub fn likely_size(&self) -> f32 {
        let counts =
            |still: &&Attempt| self.course.obstacle == Obstacle::Ledge || still.body.position().y > 0.0;
        self.stills.iter().rfind(counts).map_or(LEAST, |still| self.course.measure(still.furthest).max(LEAST))
    }
}

pub(super) struct Scorer {
    pub subject: Subject,
    pub obstacle: Obstacle,
    /// The flights and the states that fail an attempt.
    pub banned: Vec<&'static str>,
}

impl Scorer {
    pub fn new(subject: Subject, obstacle: Obstacle) -> Self {
        Self { subject, obstacle, banned: Vec::new() }
    }

    pub fn steps(&self) -> u64 {
        self.subject.player.steps
    }

    pub fn course(&self, plan: &Plan, run_up: &RunUp, size: f32) -> Course {
        let motor = &self.subject.motor;
        let nearest = if self.obstacle == Obstacle::Ledge { motor.radius + motor.skin } else { 0.0 };
        let edge = (run_up.x + plan.distance).max(nearest);
        Course { obstacle: self.obstacle, edge, size, depth: 2.0 * motor.height }
    }

    pub fn run_up(&mut self, plan: &Plan) -> Option<Arc<RunUp>> {
        self.subject.put([Block::FLOOR, Block::AWAY]);
        let (mut attempt, mut stills) = (Attempt::new(&self.subject, plan.is_backward), Vec::new());
        while stills.is_empty() || !attempt.is_taking_off(plan) {
            stills.extend(attempt.tick.is_multiple_of(STILL_EVERY).then(|| attempt.clone()));
            attempt.follow(plan, &mut self.subject, None).continue_value()?;
        }
        Some(Arc::new(RunUp { stills, x: attempt.body.position().x, speed: attempt.body.view().speed }))
    }

    /// Plays to the end, and shows each tick.
    pub fn finish(
        &mut self,
        plan: &Plan,
        course: &Course,
        mut attempt: Attempt,
        mut look: impl FnMut(&Attempt),
    ) -> End {
        self.subject.put(course.blocks());
        loop {
            let flow = attempt.follow(plan, &mut self.subject, Some(course));
            look(&attempt);
            match flow {
                _ if self.is_banned(&attempt) => return End::Failed,
                ControlFlow::Break(end) => return end,
                ControlFlow::Continue(()) => {}
            }
        }
    }

    pub fn is_banned(&self, attempt: &Attempt) -> bool {
        let view = attempt.body.view();
        self.banned.iter().any(|name| [view.flight, view.state].contains(&Some(name)))
    }

    /// How near the body may come to an obstacle, ahead and above, before a module could notice that.
    fn margin(&self) -> Vec2 {
        let motor = &self.subject.motor;
        Vec2::new(motor.radius + motor.height, 2.0 * motor.height + motor.step_height)
    }

    pub fn fly(&mut self, plan: &Plan, run_up: Arc<RunUp>) -> Flown {
        let course = self.course(plan, &run_up, ENDLESS);
        let clear = run_up.stills.partition_point(|still| still.furthest.x < course.edge - self.margin().x);
        let start = &run_up.stills[clear.saturating_sub(1)];
        let (mut stills, mut times, mut flights) = (vec![start.clone()], Vec::new(), Vec::new());
        let (mut next, mut flight, mut last) = (start.cursor.next, None, 0);
        let end = self.finish(plan, &course, start.clone(), |attempt| {
            let view = attempt.body.view();
            // Long flights need fewer.
            stills.extend(
                attempt.tick.is_multiple_of(STILL_EVERY << (stills.len() / 64)).then(|| attempt.clone()),
            );
            let made = std::mem::replace(&mut next, attempt.cursor.next);
            times.extend((made != next && made == plan.take_off + times.len()).then_some(attempt.tick));
            let is_new =
                std::mem::replace(&mut flight, view.flight) != view.flight || view.flight_time == 0.0;
            flights.extend(view.flight.filter(|_| is_new && !times.is_empty() && flights.len() < 8));
            last = attempt.tick;
        });
        times.push(last);
        Flown { chain: hash((flights, plan.is_backward)), run_up, course, stills, times, end }
    }

    /// Whether an attempt has kept so far from the far corner that the size has made no difference yet.
    pub fn is_clear(&self, attempt: &Attempt, course: &Course) -> bool {
        let near = course.corner() - self.margin();
        attempt.furthest.x < near.x || (self.obstacle == Obstacle::Ledge && attempt.furthest.y < near.y)
    }

    fn clears(&mut self, plan: &Plan, flown: &Flown, size: f32) -> bool {
        let course = Course { size, ..flown.course };
        let is_clear = |still: &Attempt| self.is_clear(still, &course);
        let start = flown.stills[flown.stills.partition_point(is_clear).saturating_sub(1)].clone();
        self.finish(plan, &course, start, |_| {}) == End::Over
    }

    /// None if it does not get over `least`.
    pub fn score(&mut self, plan: &Plan, flown: &Flown, least: f32) -> Option<f32> {
        largest(least, |size| self.clears(plan, flown, size))
    }

    /// Plays it from rest, with no short cut. Returns its input, if it gets over.
    pub fn record(&mut self, plan: &Plan, course: &Course) -> Option<Tape> {
        let mut tape = Tape::default();
        let end = self.finish(plan, course, Attempt::new(&self.subject, plan.is_backward), |attempt| {
            tape.push(attempt.input)
        });
        (end == End::Over).then_some(tape)
    }

    /// Drops each press of a held button that starts nothing, if it gets over without them.
    pub fn without_idle_presses(&mut self, plan: &Plan, course: &Course, tape: Tape) -> Tape {
        self.subject.put(course.blocks());
        let (mut attempt, mut lean) = (Attempt::new(&self.subject, plan.is_backward), Tape::default());
        for input in tape.iter() {
            let (last, state) = (attempt.input, attempt.body.view().state);
            let _ = attempt.step(input, true, &mut self.subject, Some(course));
            let view = attempt.body.view();
            let has_acted = view.state != state || (view.flight.is_some() && view.flight_time == 0.0);
            lean.push(if has_acted { input } else { last.then(input.stick, input.held, 0) });
        }
        let mut attempt = Attempt::new(&self.subject, plan.is_backward);
        let end =
            lean.iter().try_for_each(|input| attempt.step(input, true, &mut self.subject, Some(course)));
        if end == ControlFlow::Break(End::Over) { lean } else { tape }
    }
}

fn hash(value: impl Hash) -> u64 {
    FixedHasher.hash_one(value)
}

/// The greatest size that passes, if `least` does.
pub(super) fn largest(least: f32, mut passes: impl FnMut(f32) -> bool) -> Option<f32> {
    /// Beyond this, in metres, positions are too coarse to tell.
    const MOST: f32 = 4000.0;
    let (mut passing, mut step) = (passes(least).then_some(least)?, 2.0 * precision(least));
    while passing + step < MOST && passes(passing + step) {
        (passing, step) = (passing + step, 4.0 * step);
    }
    while step > precision(passing) {
        step /= 2.0;
        passing += if passing + step < MOST && passes(passing + step) { step } else { 0.0 };
    }
    Some(passing)
}
