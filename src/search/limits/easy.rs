//! The largest obstacle that is still got over with each press early or late.

use std::ops::ControlFlow;

use bevy::prelude::*;
use fastrand::Rng;

use super::{
    attempt::{Attempt, End},
    course::Course,
    plan::{Plan, Trigger},
    polish::{Scored, neighbours},
    proof::Proof,
    scoring::{LEAST, Scorer},
};
use crate::search::{
    tape::{Buttons, Input, Tape},
    threads::Cancel,
};

/// How early or late a press may be, in seconds.
const SLACK: f32 = 0.05;

/// What is done again and again is done no more often than this, in seconds.
const FASTEST_TAPS: f32 = 0.125;

/// Every mix of early and late is tried for up to this many changes of the buttons. With more, a sample is.
const FEW: usize = 4;

/// A trial is kept every this many ticks.
const STILL_EVERY: u32 = 32;

/// How many of the best plans are put through every trial.
const FINALISTS: usize = 4;

/// A change of the buttons, as an entry of a scenario has it.
#[derive(Clone, Copy)]
struct Change {
    tick: i32,
    hold: Option<Buttons>,
    press: Buttons,
}

fn changes(tape: &Tape) -> Vec<Change> {
    let pairs = (0..).zip(std::iter::once(Input::default()).chain(tape.iter()).zip(tape.iter()));
    let change = |(tick, (last, now)): (i32, (Input, Input))| Change {
        tick,
        hold: (now.held != last.held).then_some(now.held),
        press: now.pressed & (last.held | !now.held),
    };
    pairs.map(change).filter(|change| change.hold.is_some() || change.press != 0).collect()
}

/// The ticks by which each change is moved, in each trial. Those before `first` stay.
fn slips(count: usize, first: usize, dt: f32, is_thorough: bool) -> Vec<Vec<i32>> {
    // An entry acts in the first tick that starts at its time or later.
    let (early, late) = (-((SLACK / dt + 1e-3) as i32), (SLACK / dt - 1e-3).ceil() as i32);
    let slipped = |slip: &mut dyn FnMut(usize) -> i32| {
        Vec::from_iter((0..count).map(|it| if it < first { 0 } else { slip(it - first) }))
    };
    let (free, rng) = (count - first, &mut Rng::with_seed(0));
    let mut all = vec![slipped(&mut |_| late), slipped(&mut |_| early)];
    for mix in 1..(1_usize << free.min(FEW)) - 1 {
        all.push(slipped(&mut |it| if mix >> (it % FEW) & 1 == 1 { late } else { early }));
    }
    if is_thorough {
        let alone = (0..free).filter(|one| *one < 2 * FEW || one + FEW >= free);
        for (one, by) in alone.flat_map(|one| [(one, early), (one, late)]) {
            all.push(slipped(&mut |it| if it == one { by } else { 0 }));
        }
        all.extend((0..8).map(|_| slipped(&mut |_| [early, late][rng.usize(..2)])));
        all.extend((0..16).map(|_| slipped(&mut |_| rng.i32(early..=late))));
    }
    all.dedup();
    all
}

/// A tape with each change of its buttons moved by some ticks.
fn slipped(tape: &Tape, slip: &[i32]) -> Vec<Input> {
    let moved = changes(tape)
        .into_iter()
        .zip(slip)
        .map(|(change, by)| Change { tick: (change.tick + by).max(0), ..change });
    let mut moved = Vec::from_iter(moved);
    moved.sort_by_key(|change| change.tick);
    let (mut changes, mut sticks) = (moved.into_iter().peekable(), tape.iter().map(|input| input.stick));
    let (mut inputs, mut input) = (Vec::new(), Input::default());
    loop {
        let stick = sticks.next();
        if stick.is_none() && changes.peek().is_none() {
            return inputs;
        }
        input = input.then(stick.unwrap_or(input.stick), input.held, 0);
        while let Some(change) = changes.next_if(|change| change.tick <= inputs.len() as i32) {
            input = input.then(input.stick, change.hold.unwrap_or(input.held), input.pressed | change.press);
        }
        inputs.push(input);
    }
}

/// One mix of slips, as it was last played at some size of one obstacle.
#[derive(Clone, Default)]
struct Trial {
    inputs: Vec<Input>,
    /// From before the size made a difference.
    stills: Vec<Attempt>,
}

impl Trial {
    /// Returns the ticks that it takes, if it gets over. What it has in common with its last play is not played again.
    fn play(&mut self, scorer: &mut Scorer, plan: &Plan, course: &Course, inputs: Vec<Input>) -> Option<u32> {
        let common = inputs.iter().zip(&self.inputs).take_while(|(new, old)| new == old).count();
        self.stills.retain(|still| still.tick as usize <= common && scorer.is_clear(still, course));
        self.inputs = inputs;
        let mut attempt =
            self.stills.last().cloned().unwrap_or_else(|| Attempt::new(&scorer.subject, plan.is_backward));
        let last_change =
            self.inputs.windows(2).rposition(|it| it[1] != it[0].then(it[1].stick, it[0].held, 0));
        scorer.subject.put(course.blocks());
        loop {
            let given = self.inputs.get(attempt.tick as usize).copied();
            let input = given.unwrap_or(attempt.input.then(attempt.input.stick, attempt.input.held, 0));
            if let ControlFlow::Break(end) =
                attempt.step(input, given.is_some(), &mut scorer.subject, Some(course))
            {
                return (end == End::Over).then_some(attempt.tick);
            }
            let is_done = last_change.is_none_or(|last| attempt.tick as usize > last + 1);
            if is_done && attempt.has_missed(course, &scorer.subject) {
                return None;
            }
            if attempt.tick.is_multiple_of(STILL_EVERY) && scorer.is_clear(&attempt, course) {
                self.stills.push(attempt.clone());
            }
        }
    }
}

/// The trials of one plan, at one size after another.
#[derive(Clone, Default)]
struct Trials {
    played: Vec<Trial>,
    /// The one that failed last, which goes first.
    hardest: usize,
}

fn passes(
    scorer: &mut Scorer,
    plan: &Plan,
    course: &Course,
    is_thorough: bool,
    trials: &mut Trials,
) -> Option<Proof> {
    let tape = scorer.record(plan, course)?;
    let changes = changes(&tape);
    let sets_off = tape.iter().position(|input| input.stick != Vec2::ZERO).unwrap_or_default();
    let first = usize::from(
        !is_thorough
            && changes.first().is_some_and(|it| (it.tick as usize) < sets_off)
            && plan.moves[0].hold != 0,
    );
    let slips = slips(changes.len(), first, scorer.subject.player.dt, is_thorough);
    trials.played.resize_with(slips.len(), default);
    let (mut longest, hardest) = (tape.len(), trials.hardest);
    for index in (0..slips.len()).map(|index| (index + hardest) % slips.len()) {
        let Some(ticks) = trials.played[index].play(scorer, plan, course, slipped(&tape, &slips[index]))
        else {
            trials.hardest = index;
            return None;
        };
        longest = longest.max(ticks);
    }
    Some(Proof::new(&scorer.subject, plan, *course, tape).lasting(longest))
}

pub(super) fn prove(scorer: &mut Scorer, plan: &Plan, course: &Course) -> Option<Proof> {
    passes(scorer, plan, course, true, &mut default())
}

/// Whether a plan with no limit still has none with any one move early or late. One that goes on kicking off a
/// wall is left to `prove`, since a kick can be too early.
pub(super) fn is_endless(scorer: &mut Scorer, plan: &Plan) -> bool {
    let slack = scorer.subject.player.ticks(SLACK) as i32 + 1;
    let mut holds = |(index, ticks): (usize, i32)| {
        let mut slipped = plan.clone();
        slipped.shift(index, ticks, true);
        scorer.run_up(&slipped).is_some_and(|run_up| scorer.fly(&slipped, run_up).end == End::Endless)
    };
    plan.repeat.is_none_or(|again| plan.moves[again..].iter().all(|it| it.after != Trigger::Wall))
        && (plan.take_off..plan.moves.len())
            .flat_map(|index| [(index, -slack), (index, slack)])
            .all(&mut holds)
}

struct Search<'a> {
    scorer: &'a mut Scorer,
    /// No figure is larger than this.
    cap: f32,
    hardest: usize,
    /// Each that was the best when it was found.
    found: Vec<Scored>,
}

impl Search<'_> {
    fn size(&self) -> f32 {
        self.found.last().map_or(0.0, |best| best.size)
    }

    /// Returns whether it is the best so far.
    fn offer(&mut self, plan: Plan, parent: &Scored) -> bool {
        if plan.repeats_within(self.scorer.subject.player.ticks(FASTEST_TAPS)) {
            return false;
        }
        let precision = (0.003 * self.cap).max(0.004);
        // One slip costs a run from rest, so what fails with none is dropped first.
        let least =
            if self.found.is_empty() { (0.3 * parent.size).max(LEAST) } else { self.size() + precision };
        let Some(mut scored) = self.scorer.rate(plan, Some(parent), least).filter(|_| least <= self.cap)
        else {
            return false;
        };
        let (mut passing, mut failing) = (least, scored.size.min(self.cap) + precision);
        let mut trials = Trials { hardest: self.hardest, ..default() };
        let mut clears = |size| {
            let course = self.scorer.course(&scored.plan, &scored.run_up, size);
            let is_passed = passes(self.scorer, &scored.plan, &course, false, &mut trials).is_some();
            self.hardest = trials.hardest;
            is_passed
        };
        if !clears(passing) {
            return false;
        }
        // A failure takes one run to see, and a success takes them all, so it comes down from above.
        while failing - passing > 1.5 * precision {
            let size = (failing - (0.3 * (failing - passing)).max(precision)).max(passing);
            *(if clears(size) { &mut passing } else { &mut failing }) = size;
        }
        scored.size = passing;
        self.found.push(scored);
        true
    }
}

/// Starts from the plans that are best with no slips.
pub(super) fn search(
    scorer: &mut Scorer,
    plans: &[Scored],
    cap: f32,
    steps: u64,
    cancel: &Cancel,
) -> Option<Proof> {
    let (start, dt, slack) =
        (scorer.steps(), scorer.subject.player.dt, scorer.subject.player.ticks(SLACK) as i32 + 1);
    let mut search = Search { scorer, cap, hardest: 0, found: Vec::new() };
    let has_time = |search: &Search, steps| {
        !cancel.is_cancelled() && (search.found.is_empty() || search.scorer.steps() < start + steps)
    };
    for parent in plans {
        // Away from the edge by the slack, and with its presses at least that far apart.
        for (ticks, is_spread) in [(slack, false), (slack, true), (0, false), (3 * slack, true)] {
            let mut plan = parent.plan.clone();
            plan.distance += ticks as f32 * dt * parent.run_up.speed;
            plan.moves
                .iter_mut()
                .skip(2)
                .filter(|it| is_spread && it.press != 0)
                .for_each(|it| it.delay = it.delay.max(2 * slack as u32));
            // What was tapped as fast as can be may do without.
            if plan.repeats_within(search.scorer.subject.player.ticks(FASTEST_TAPS)) {
                plan.repeat = None;
            }
            if parent.size > search.size() && has_time(&search, steps / 2) {
                search.offer(plan, parent);
            }
        }
    }
    let mut ticks = slack as f32;
    while let Some(best) = search.found.last().cloned().filter(|_| ticks > 0.3 && has_time(&search, steps)) {
        let mut plans = neighbours(&best, ticks, dt).into_iter();
        let is_better = plans.any(|plan| has_time(&search, steps) && search.offer(plan, &best));
        ticks /= if is_better { 1.0 } else { 2.0 };
    }
    let Search { scorer, found, hardest, .. } = search;
    // The last few are the best, and the first is the plainest.
    let kept = || (0..found.len()).filter(|index| *index == 0 || index + FINALISTS >= found.len());
    let sizes = [1.0, 0.99, 0.97, 0.93, 0.85, 0.7, 0.5]
        .into_iter()
        .flat_map(|part| kept().map(move |index| (part, index)))
        .map(|(part, index)| (part * found[index].size, index));
    let (mut sizes, mut trials) = (Vec::from_iter(sizes), vec![Trials { hardest, ..default() }; found.len()]);
    sizes.sort_by(|a, b| b.0.total_cmp(&a.0));
    sizes.into_iter().find_map(|(size, index)| {
        let Scored { plan, run_up, .. } = &found[index];
        let course = scorer.course(plan, run_up, size);
        passes(scorer, plan, &course, true, &mut trials[index])
    })
}
