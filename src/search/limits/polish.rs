//! Bettering a plan by small steps of each of its numbers.

use std::sync::Arc;

use super::{
    attempt::End,
    course::Obstacle,
    plan::{Aim, Plan},
    scoring::{LEAST, RunUp, Scorer, precision},
};
use crate::search::yard::Subject;

/// A plan, and the size that it gets over.
#[derive(Clone)]
pub(super) struct Scored {
    pub plan: Plan,
    pub size: f32,
    pub run_up: Arc<RunUp>,
    pub times: Vec<u32>,
}

impl Scorer {
    /// A parent's run-up is not played again, if it is the same.
    pub fn run_up_after(&mut self, plan: &Plan, parent: Option<&Scored>) -> Option<Arc<RunUp>> {
        let same = parent.filter(|parent| plan.has_run_up_of(&parent.plan));
        same.map(|parent| parent.run_up.clone()).or_else(|| self.run_up(plan))
    }

    /// None if it does not get over `least`, or has no limit.
    pub fn rate(&mut self, plan: Plan, parent: Option<&Scored>, least: f32) -> Option<Scored> {
        let run_up = self.run_up_after(&plan, parent)?;
        let flown = Some(self.fly(&plan, run_up)).filter(|flown| flown.end != End::Endless)?;
        // A small obstacle is the slowest to try, since the flight goes on over it.
        let likely = (least == LEAST).then(|| self.score(&plan, &flown, flown.likely_size())).flatten();
        Some(Scored {
            size: likely.or_else(|| self.score(&plan, &flown, least))?,
            plan,
            run_up: flown.run_up,
            times: flown.times,
        })
    }

    /// Stops when no step helps, or when it has taken `steps`.
    pub fn polish(&mut self, mut best: Scored, widest_step: i32, steps: u64) -> Scored {
        let (mut ticks, end) = (widest_step as f32, self.steps() + steps);
        while ticks > 0.1 && self.steps() < end {
            let before = best.size;
            for index in 0..neighbours(&best, ticks, self.subject.player.dt).len() {
                // It goes on the same way for as long as that helps.
                while let Some(plan) = neighbours(&best, ticks, self.subject.player.dt).into_iter().nth(index)
                    && self.steps() < end
                    && let Some(better) = self.rate(plan, Some(&best), best.size + precision(best.size))
                {
                    best = better;
                }
            }
            ticks /= if best.size > 1.005 * before { 1.0 } else { 2.0 };
        }
        best
    }

    /// Drops each move and each button that it does as well without.
    pub fn simplify(&mut self, mut best: Scored) -> Scored {
        let least = best.size - precision(best.size);
        let mut attempt = |best: &mut Scored, change: &dyn Fn(&mut Plan)| {
            let mut plan = best.plan.clone();
            change(&mut plan);
            if let Some(simpler) = (plan != best.plan).then(|| self.rate(plan, Some(best), least)).flatten() {
                *best = simpler;
            }
        };
        attempt(&mut best, &|plan| plan.repeat = None);
        for index in (1..best.plan.moves.len()).rev() {
            attempt(&mut best, &|plan| plan.remove(index));
        }
        for button in (0..16).map(|place| 1 << place) {
            attempt(&mut best, &|plan| {
                plan.moves
                    .iter_mut()
                    .for_each(|it| (it.hold, it.press) = (it.hold & !button, it.press & !button))
            });
        }
        for index in 0..best.plan.moves.len() {
            // A button that is held for nothing is pressed only when that is meant.
            attempt(&mut best, &|plan| plan.moves[index].hold &= plan.moves[index].press);
            attempt(&mut best, &|plan| {
                plan.moves[index].aim = if index == 0 { Aim::Still } else { Aim::AHEAD }
            });
        }
        best
    }
}

/// The plans that are some ticks away.
pub(super) fn neighbours(from: &Scored, ticks: f32, dt: f32) -> Vec<Plan> {
    let mut plans = Vec::new();
    let mut add = |change: &dyn Fn(&mut Plan)| {
        plans.push(from.plan.clone());
        plans.last_mut().map(change);
    };
    for ticks in [-ticks, ticks] {
        add(&|plan| plan.distance += ticks * dt * from.run_up.speed.max(1.0));
        for (index, own) in from.plan.moves.iter().enumerate().skip(2) {
            if ticks.abs() >= 1.0 {
                add(&|plan| plan.shift(index, ticks as i32, false));
            }
            if ticks.abs() >= 1.0 && index > from.plan.take_off && index + 1 < from.plan.moves.len() {
                add(&|plan| plan.shift(index, ticks as i32, true));
            }
            if let Aim::Strafe(angle) = own.aim {
                add(&|plan| plan.moves[index].aim = Aim::Strafe((angle + 0.01 * ticks).abs()));
            }
        }
    }
    plans
}

/// What the plans for one character come to for another that is much like it. They are left as they are best for that.
pub(in crate::search) fn follow(
    subject: Subject,
    obstacle: Obstacle,
    banned: &[&'static str],
    plans: &mut [Plan],
    steps: u64,
) -> Option<f32> {
    let mut scorer = Scorer { banned: banned.to_vec(), ..Scorer::new(subject, obstacle) };
    let mut sizes = Vec::new();
    for plan in plans {
        // With less speed or less coyote time, it may now take off too late.
        let earlier =
            [0.0, 0.05, 0.2, 0.8].map(|more| Plan { distance: plan.distance + more, ..plan.clone() });
        let best = earlier.into_iter().take(if steps > 0 { 4 } else { 1 }).fold(
            None,
            |best: Option<Scored>, plan| {
                let least = best.as_ref().map_or(LEAST, |best| best.size + precision(best.size));
                scorer.rate(plan, best.as_ref(), least).or(best)
            },
        );
        if let Some(start) = best {
            let polished = scorer.polish(start, 2, steps);
            *plan = polished.plan;
            sizes.push(polished.size);
        }
    }
    sizes.into_iter().reduce(f32::max)
}
