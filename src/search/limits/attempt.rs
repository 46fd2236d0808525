//! Playing a plan, or a tape, at an obstacle.

use std::ops::ControlFlow::{self, Break, Continue};

use bevy::prelude::*;

use super::{
    course::{Course, RUN_UP},
    plan::{Aim, Plan, Trigger},
};
use crate::{
    character::CharacterSnapshot,
    search::{tape::Input, yard::Subject},
};

/// One that gets no further for this long has failed: on the ground, and anywhere else. In seconds.
const PATIENCE: (f32, f32) = (0.25, 3.0);

/// A falling body catches nothing that is more than this many heights over its feet.
const HANDS: f32 = 1.5;

/// Whether it is endless is decided this often, in seconds.
pub(super) const ROUND: f32 = 30.0;
const MOST_ROUNDS: u32 = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum End {
    Over,
    Failed,
    /// It goes on as it did, and would for ever.
    Endless,
}

/// How far a plan has been followed.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    pub next: usize,
    /// The ticks that the next move has waited since its trigger.
    waited: Option<u32>,
    aim: Aim,
    has_flown: bool,
    /// Whether it has been off the wall since it last made a move there.
    has_left_wall: bool,
    is_repeating: bool,
}

/// An attempt between two ticks.
#[derive(Clone)]
pub(super) struct Attempt {
    pub body: CharacterSnapshot,
    pub cursor: Cursor,
    pub input: Input,
    pub tick: u32,
    /// The greatest X and Y so far.
    pub furthest: Vec2,
    travelled: f32,
    /// The ticks since it last got anywhere.
    idle: u32,
    /// Its height and its furthest at the end of the last round.
    round: (f32, Vec2),
}

impl Attempt {
    pub fn new(subject: &Subject, is_backward: bool) -> Self {
        Self {
            body: subject.at_rest[usize::from(is_backward)].clone(),
            cursor: Cursor {
                next: 0,
                waited: None,
                aim: Aim::Still,
                has_flown: false,
                has_left_wall: true,
                is_repeating: false,
            },
            input: default(),
            tick: 0,
            furthest: Vec2::ZERO,
            travelled: 0.0,
            idle: 0,
            round: default(),
        }
    }

    /// The ticks since the next move's trigger. `wall` is the X at which the body touches that.
    fn since_trigger(&self, plan: &Plan, wall: f32) -> Option<u32> {
        let (next, view) = (plan.moves.get(self.cursor.next)?, self.body.view());
        let is_triggered = match next.after {
            Trigger::Nothing => true,
            Trigger::Apex => !view.grounded && view.velocity.y <= 0.0,
            Trigger::Landing => view.grounded && self.cursor.has_flown,
            Trigger::Wall => self.cursor.has_left_wall && self.is_at(wall),
        };
        self.cursor.waited.or(is_triggered.then_some(0))
    }

    fn is_at(&self, wall: f32) -> bool {
        self.body.position().x >= wall || self.body.view().hold.is_some()
    }

    /// Whether its next tick is that of the take-off.
    pub fn is_taking_off(&self, plan: &Plan) -> bool {
        self.cursor.next == plan.take_off
            && self.since_trigger(plan, f32::MAX) >= Some(plan.moves[plan.take_off].delay)
    }

    /// Plays one tick of a plan. With no course, it is on open ground.
    pub fn follow(
        &mut self,
        plan: &Plan,
        subject: &mut Subject,
        course: Option<&Course>,
    ) -> ControlFlow<End> {
        let wall = course
            .map_or(f32::MAX, |course| course.corner().x - subject.motor.radius - subject.motor.skin - 0.01);
        self.cursor.has_flown |= !self.body.view().grounded;
        self.cursor.has_left_wall |= !self.is_at(wall);
        let (waited, mut hold, mut press) = (self.since_trigger(plan, wall), self.input.held, 0);
        let cursor = &mut self.cursor;
        cursor.waited = waited.map(|waited| waited + 1);
        if let Some(made) =
            waited.and_then(|waited| plan.moves.get(cursor.next).filter(|next| waited >= next.delay))
        {
            (hold, press, cursor.aim, cursor.waited) = (made.hold, made.press, made.aim, None);
            cursor.has_flown = !self.body.view().grounded;
            cursor.has_left_wall &= made.after != Trigger::Wall;
            cursor.next += 1;
            if let Some(again) = plan.repeat.filter(|_| cursor.next == plan.moves.len()) {
                (cursor.next, cursor.is_repeating) = (again, true);
            }
        }
        // A run-up is judged alike on open ground and at an obstacle, or a plan could be scored and not proven.
        let is_coming_down =
            cursor.next <= plan.take_off && !self.body.view().grounded && self.body.velocity().y < -1e-3;
        let is_waiting = (waited.is_some() && !cursor.is_repeating) || is_coming_down;
        let input = self.input.then(cursor.aim.stick(self.body.velocity()), hold, press);
        self.step(input, is_waiting, subject, course)?;
        let is_done = self.cursor.next == plan.moves.len();
        if is_done && course.is_some_and(|course| self.has_missed(course, subject)) {
            return Break(End::Failed);
        }
        Continue(())
    }

    /// Whether it is falling, with the far corner out of reach overhead. Only a press could save it.
    pub fn has_missed(&self, course: &Course, subject: &Subject) -> bool {
        let (feet, view, motor) = (self.body.position(), self.body.view(), &subject.motor);
        let is_falling = !view.grounded && view.hold.is_none() && view.velocity.y < 0.0;
        let is_past_its_apex = feet.y < self.furthest.y - motor.height / 2.0;
        is_falling && is_past_its_apex && feet.y < course.corner().y - HANDS * motor.height
    }

    /// Plays one tick. While it `is_waiting`, it need not get anywhere.
    pub fn step(
        &mut self,
        input: Input,
        is_waiting: bool,
        subject: &mut Subject,
        course: Option<&Course>,
    ) -> ControlFlow<End> {
        let (before, progress) = (self.body.position(), self.body.view().progress);
        subject.player.step(&mut self.body, input);
        let (feet, view, player) = (self.body.position(), self.body.view(), &subject.player);
        (self.input, self.tick) = (input, self.tick + 1);
        self.travelled += feet.xz().distance(before.xz());
        let is_getting_on = feet.xy().cmpgt(self.furthest + 1e-5).any()
            || (view.progress > progress && !self.cursor.is_repeating);
        self.idle = if is_getting_on || is_waiting { 0 } else { self.idle + 1 };
        self.furthest = self.furthest.max(feet.xy());

        let is_standing = view.grounded && view.hold.is_none();
        if course
            .is_some_and(|course| is_standing && feet.xy().cmpge(course.corner() - Vec2::Y * 0.001).all())
        {
            return Break(End::Over);
        }
        let is_running_up =
            view.grounded && feet.y.abs() < 0.01 && course.is_none_or(|course| feet.x < course.edge);
        let patience = player.ticks(if is_standing { PATIENCE.0 } else { PATIENCE.1 });
        let lowest = -course.map_or(1.0, |course| 2.0 * course.depth);
        if (is_running_up && self.travelled > RUN_UP)
            || self.idle > patience
            || feet.y < lowest
            || !feet.is_finite()
        {
            return Break(End::Failed);
        }
        let round = player.ticks(ROUND);
        if !self.tick.is_multiple_of(round) {
            return Continue(());
        }
        let (height, furthest) = std::mem::replace(&mut self.round, (feet.y, self.furthest));
        let goes_on = |course: &Course| {
            course.measure(furthest) > 0.0 && course.measure(self.furthest) > course.measure(furthest) + 1.0
        };
        match self.tick / round {
            2.. if course.is_some_and(goes_on) && feet.y > height - 0.5 => Break(End::Endless),
            MOST_ROUNDS.. => Break(End::Failed),
            _ => Continue(()),
        }
    }
}
