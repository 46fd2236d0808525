//! The plans that a search starts with: each module's demos, and the plainest use of each button.

use bevy::prelude::*;

use super::{
    attempt::Attempt,
    course::{Obstacle, RUN_UP},
    plan::{Aim, Move, Plan, Trigger},
    scoring::Scorer,
};
use crate::{
    field::IntentButton,
    module::{Demo, Stick, Until},
    search::{
        tape::Buttons,
        yard::{Block, Subject},
    },
};

/// It stands this long with its first buttons down, in seconds, so that the timing of those does not matter.
const PAUSE: f32 = 0.1;

const MOST_HOPS: usize = 20;

struct Sower<'a> {
    subject: &'a mut Subject,
    obstacle: Obstacle,
    plans: Vec<Plan>,
}

/// A run from rest, with some buttons held.
#[derive(Clone, Copy)]
struct Run {
    hold: Buttons,
    ticks: u32,
    speed: f32,
}

/// The first only walks.
pub(super) fn seeds(subject: &mut Subject, obstacle: Obstacle, demos: &[&Demo]) -> Vec<Plan> {
    let pad = subject.player.pad.clone();
    let mut sower = Sower { subject, obstacle, plans: Vec::new() };
    let plain = sower.run(0);
    let faster = Vec::from_iter(
        pad.each().map(|button| sower.run(button)).filter(|run| run.speed > 1.01 * plain.speed),
    );
    let jump = pad.bits(&[IntentButton::JUMP]);
    for run in std::iter::once(plain).chain(faster) {
        let running = Move::new(Trigger::Nothing, 0, Aim::AHEAD, run.hold);
        let leap = |button| running.then(Trigger::Nothing, run.ticks, button);
        sower.add(run, false, &[running, leap(0)], 1, None);
        demos.iter().for_each(|demo| sower.add_demo(demo, run));
        let quarter = sower.subject.player.ticks(0.25);
        for button in pad.each() {
            sower.add(run, false, &[running, leap(button)], 1, None);
            sower.add(
                run,
                false,
                &[running, leap(button), leap(button).then(Trigger::Nothing, 0, jump)],
                1,
                None,
            );
            for (after, delay) in [(Trigger::Apex, 0), (Trigger::Wall, 1), (Trigger::Nothing, quarter)] {
                let moves = [running, leap(jump), leap(jump).then(after, delay, button)];
                [None, Some(2)].into_iter().for_each(|repeat| sower.add(run, false, &moves, 1, repeat));
            }
        }
        // A dive or a dash may land faster than it ran, and a jump at once keeps that.
        let lunges = pad.each().flat_map(|button| {
            [
                vec![running, leap(button)],
                vec![running, leap(jump), leap(jump).then(Trigger::Apex, 0, button)],
            ]
        });
        let hop = running.then(Trigger::Landing, 0, jump);
        if let Some(moves) = sower.fastest(run, lunges.map(|lunge| [lunge, vec![hop]].concat())) {
            sower.add(run, false, &moves, moves.len() - 1, None);
            for (button, repeat) in pad.each().flat_map(|it| [(it, None), (it, Some(moves.len()))]) {
                let more = [&moves[..], &[hop.then(Trigger::Apex, 0, button)]].concat();
                sower.add(run, false, &more, moves.len() - 1, repeat);
            }
        }
        // A jump may leave faster than it came, so hops are tried for as long as they fit in the run-up.
        for hops in 1..MOST_HOPS {
            let moves = [&[running, leap(jump)][..], &vec![hop; hops]].concat();
            sower.add(run, false, &moves, moves.len() - 1, None);
            if sower.last_speed(&sower.plans).is_none_or(|speed| speed < 1.01 * run.speed) {
                break;
            }
        }
        // Where the stick adds speed across the velocity, hops gain it.
        for hops in 0..4 {
            let hop = |after, delay| Move { aim: Aim::Strafe(1.53), ..running.then(after, delay, jump) };
            let circle = Move { delay: run.ticks, aim: Aim::Strafe(0.75), ..running };
            let moves = [
                &[running, circle, hop(Trigger::Nothing, 2 * quarter)][..],
                &vec![hop(Trigger::Landing, 0); hops],
            ]
            .concat();
            sower.add(run, false, &moves, moves.len() - 1, None);
        }
    }
    sower.plans
}

impl Sower<'_> {
    /// Until it gets no faster, within half of the longest run-up.
    fn run(&mut self, hold: Buttons) -> Run {
        self.subject.put([Block::FLOOR, Block::AWAY]);
        let (mut attempt, mut run) = (Attempt::new(self.subject, false), Run { hold, ticks: 0, speed: 0.0 });
        while attempt.tick < run.ticks + self.subject.player.ticks(0.3) && attempt.furthest.x < RUN_UP / 2.0 {
            let input = attempt.input.then(Vec2::X, hold, 0);
            let is_over = attempt.step(input, true, self.subject, None).is_break();
            let view = attempt.body.view();
            if is_over || !view.grounded {
                return Run { speed: 0.0, ..run };
            } else if view.speed > 1.0001 * run.speed {
                (run.ticks, run.speed) = (attempt.tick, view.speed);
            }
        }
        // With some way to spare, so that it can take off past the edge.
        Run { ticks: attempt.tick, speed: attempt.body.view().speed, ..run }
    }

    /// That of the last plan at its take-off, if its run-up is not too long.
    fn last_speed(&self, plans: &[Plan]) -> Option<f32> {
        Some(Scorer::new(self.subject.clone(), self.obstacle).run_up(plans.last()?)?.speed)
    }

    /// Of some ways to the take-off, which is the last move of each, the fastest if it beats the run.
    fn fastest(&self, run: Run, ways: impl Iterator<Item = Vec<Move>>) -> Option<Vec<Move>> {
        let timed = ways.filter_map(|moves| {
            let speed = self.last_speed(&self.plans_of(run, false, &moves, moves.len() - 1, None))?;
            (speed > 1.01 * run.speed).then_some((speed, moves))
        });
        timed.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, moves)| moves)
    }

    fn add(&mut self, run: Run, is_backward: bool, moves: &[Move], take_off: usize, repeat: Option<usize>) {
        for plan in self.plans_of(run, is_backward, moves, take_off, repeat) {
            self.plans.extend((!self.plans.contains(&plan)).then_some(plan));
        }
    }

    /// A plan for each likely place to take off.
    fn plans_of(
        &self,
        run: Run,
        is_backward: bool,
        moves: &[Move],
        take_off: usize,
        repeat: Option<usize>,
    ) -> Vec<Plan> {
        let pause = self.subject.player.ticks(PAUSE);
        let mut moves = [&[Move::new(Trigger::Nothing, pause, Aim::Still, run.hold)], moves].concat();
        moves[1].delay += pause;
        let against = self.subject.motor.radius + self.subject.motor.skin;
        let distances: &[f32] = match self.obstacle {
            Obstacle::Gap => &[0.0, -0.6 * against - 0.05 * run.speed],
            Obstacle::Ledge => &[against + 0.05, against + 0.25 * run.speed, against + 0.5 * run.speed],
        };
        let plan = |&distance| Plan {
            is_backward,
            moves: moves.clone(),
            take_off: take_off + 1,
            distance,
            repeat: repeat.map(|it| it + 1),
        };
        distances.iter().map(plan).collect()
    }

    /// Both ways round, since a flip may go backward.
    fn add_demo(&mut self, demo: &Demo, run: Run) {
        for is_backward in [false, true] {
            let (mut moves, mut take_off, mut until) = (Vec::new(), 0, (Trigger::Nothing, 0));
            let mut is_flying = false;
            for cue in demo.cues {
                let aim = match (cue.stick, is_backward) {
                    (Stick::Still, _) => Aim::Still,
                    (Stick::Forward, false) | (Stick::Back, true) => Aim::AHEAD,
                    _ => Aim::BACK,
                };
                let [press, keep] =
                    [cue.press, cue.keep].map(|buttons| self.subject.player.pad.bits(buttons));
                take_off = if is_flying { take_off } else { moves.len() };
                moves.push(Move { press, ..Move::new(until.0, until.1, aim, run.hold | press | keep) });
                is_flying = matches!(cue.until, Until::Apex | Until::Wall);
                until = match cue.until {
                    Until::Seconds(seconds) => (Trigger::Nothing, self.subject.player.ticks(seconds) - 1),
                    Until::TopSpeed => (Trigger::Nothing, run.ticks),
                    Until::Apex => (Trigger::Apex, 0),
                    Until::Landed => (Trigger::Landing, 0),
                    Until::Wall => (Trigger::Wall, 1),
                };
            }
            if let Some(&last) = moves.last() {
                moves.extend(
                    (last.aim != Aim::AHEAD)
                        .then_some(Move { aim: Aim::AHEAD, ..last.then(Trigger::Nothing, 1, 0) }),
                );
                self.add(run, is_backward, &moves, take_off, None);
            }
        }
    }
}
