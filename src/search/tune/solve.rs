//! Finding the least change that meets the targets.

use bevy::prelude::*;

use super::{
    gauge::{Figures, Gauge},
    request::TOLERANCE,
    tunable::Tunable,
};

/// The most full searches, each of a second or two.
const CHECKS: usize = 9;
/// Within this part of the targets, the change is only corrected.
const NEAR: f32 = 0.06;
/// The most times that slopes are taken between two of those.
const ROUNDS: usize = 10;
/// The most that a value changes in one round, as a part of what it is then.
const STRIDE: f32 = 0.5;
/// A change that is less than this part of the largest does nothing for anyone.
const TRIFLE: f32 = 0.06;

/// For each target, its slope by each tunable.
type Slopes = Vec<Vec<f32>>;

/// How far a figure is over its target, as a logarithm, in which most figures are nearly straight.
fn errors(gauge: &Gauge, figures: &Figures) -> Option<Vec<f32>> {
    figures
        .iter()
        .zip(gauge.targets)
        .map(|(found, target)| Some(ops::ln(found.filter(|it| *it > 0.0)? / target.value)))
        .collect()
}

fn worst(errors: &[f32]) -> f32 {
    errors.iter().fold(0.0, |worst, error| error.abs().max(worst))
}

fn dot(one: &[f32], other: &[f32]) -> f32 {
    one.iter().zip(other).map(|(a, b)| a * b).sum()
}

/// Returns the best point that was checked, and its figures.
pub(super) fn solve(gauge: &mut Gauge) -> (Vec<f32>, Figures) {
    let mut point = vec![0.0; gauge.tunables.len()];
    let mut figures = gauge.surely(&point);
    let (mut best, mut least) = ((point.clone(), figures.clone()), f32::MAX);
    let mut solver = Solver { is_free: vec![true; point.len()], slopes: Vec::new() };
    let (at_start, mut ray) = (errors(gauge, &figures).unwrap_or_default(), None::<Ray>);
    for check in 0..=CHECKS {
        let Some(found) = errors(gauge, &figures) else { break };
        if worst(&found) < least {
            (best, least) = ((point.clone(), figures.clone()), worst(&found));
        }
        // One that has the figures already is left alone.
        let is_met = least < TOLERANCE * if check == 0 || check > 2 { 0.99 } else { 0.6 };
        if is_met || check == CHECKS {
            break;
        }
        if let ([start], [error], None, 1..) = (&at_start[..], &found[..], &ray, check) {
            ray = (error.abs() < NEAR).then(|| Ray {
                through: point.clone(),
                tried: vec![(0.0, *start)],
                last: 1.0,
            });
        }
        let next = match &mut ray {
            Some(ray) => ray.next(found[0], &gauge.tunables),
            None => solver.advance(gauge, &point, found),
        };
        if next == point || gauge.cancel.is_cancelled() {
            break;
        }
        figures = gauge.surely(&next);
        point = next;
    }
    best
}

/// One change, made larger or smaller. A searched figure has small steps in it, which slopes know nothing of.
struct Ray {
    through: Vec<f32>,
    /// Each factor on the change, with its error.
    tried: Vec<(f32, f32)>,
    last: f32,
}

impl Ray {
    /// By the secant through the best try and the best on the other side of the target, or else no change at all.
    fn next(&mut self, error: f32, tunables: &[Tunable]) -> Vec<f32> {
        self.tried.push((self.last, error));
        let best = |is_over: bool| {
            let side = self.tried.iter().filter(|(_, error)| (*error > 0.0) == is_over);
            side.min_by(|a, b| (a.0 - self.last).abs().total_cmp(&(b.0 - self.last).abs()))
        };
        let (other, other_error) = *best(error <= 0.0).unwrap_or(&self.tried[0]);
        let factor = self.last + (other - self.last) * error / (error - other_error);
        self.last = if factor.is_finite() { factor.clamp(0.0, 2.0 * self.last) } else { self.last };
        let part = |(part, tunable): (&f32, &Tunable)| {
            let [least, most] = tunable.bounds();
            if tunable.is_whole() { *part } else { tunable.rounded((part * self.last).clamp(least, most)) }
        };
        self.through.iter().zip(tunables).map(part).collect()
    }
}

struct Solver {
    /// For each tunable, whether it may still change.
    is_free: Vec<bool>,
    slopes: Slopes,
}

impl Solver {
    /// The next point to check.
    fn advance(&mut self, gauge: &mut Gauge, point: &[f32], found: Vec<f32>) -> Vec<f32> {
        if worst(&found) < NEAR && !self.slopes.is_empty() {
            return self.correct(&gauge.tunables, point, &found);
        }
        let quick = gauge.quickly(point);
        let Some(quick) = errors(gauge, &quick) else { return point.to_vec() };
        let offsets = Vec::from_iter(found.iter().zip(quick).map(|(sure, quick)| sure - quick));
        self.descend(gauge, point.to_vec(), found, &offsets)
    }

    /// The least move that takes out a small error, by the slopes alone. The quick figures are too rough for that.
    fn correct(&self, tunables: &[Tunable], point: &[f32], errors: &[f32]) -> Vec<f32> {
        let may_move = |index: usize| {
            let [least, most] = tunables[index].bounds();
            point[index] != 0.0 && least < point[index] && point[index] < most && !tunables[index].is_whole()
        };
        let own = |row: &Vec<f32>| {
            Vec::from_iter(
                row.iter().enumerate().map(|(index, slope)| if may_move(index) { *slope } else { 0.0 }),
            )
        };
        let rows = Vec::from_iter(self.slopes.iter().map(own));
        let weights = solve_linear(&rows, errors.iter().map(|error| -error).collect());
        let part = |(index, tunable): (usize, &Tunable)| {
            let ([least, most], longest) = (tunable.bounds(), STRIDE / 2.0 * (1.0 + point[index]).max(0.05));
            let change: f32 = rows.iter().zip(&weights).map(|(row, weight)| row[index] * weight).sum();
            tunable.rounded((point[index] + change.clamp(-longest, longest)).clamp(least, most))
        };
        tunables.iter().enumerate().map(part).collect()
    }

    /// `offsets` is what the quick figures lack of the sure ones.
    fn descend(
        &mut self,
        gauge: &mut Gauge,
        mut point: Vec<f32>,
        mut found: Vec<f32>,
        offsets: &[f32],
    ) -> Vec<f32> {
        let (mut stride, mut is_stale) = (STRIDE, self.slopes.is_empty() || worst(&found) > 0.1);
        // Slopes of a searched figure are slow to take, and too rough to be worth taking again for a small move.
        let (rounds, lasts) = if gauge.has_search() { (ROUNDS, 0.2) } else { (4 * ROUNDS, 0.05) };
        let mut idle = None;
        for round in 0..rounds {
            if is_stale {
                self.take_slopes(gauge, &point, &mut idle);
            }
            let next = self.step(&gauge.tunables, &point, &found, stride);
            let quick = gauge.quickly(&next);
            let then = errors(gauge, &quick)
                .map(|quick| Vec::from_iter(quick.iter().zip(offsets).map(|(a, b)| a + b)));
            let moved = worst(&Vec::from_iter(
                next.iter().zip(&point).map(|(new, old)| (new - old) / (1.0 + old.max(-0.9))),
            ));
            match then.filter(|then| dot(then, then) < dot(&found, &found) || worst(then) < 0.3 * TOLERANCE) {
                Some(then) => (point, found, is_stale) = (next, then, moved > lasts),
                None => (stride, is_stale) = (stride.min(moved) / 2.0, false),
            }
            // A count that has had its say stays, so that the rest can settle.
            for (is_free, _) in
                self.is_free.iter_mut().zip(&gauge.tunables).filter(|(_, it)| it.is_whole() && round >= 3)
            {
                *is_free = false;
            }
            if (worst(&found) < 0.2 * TOLERANCE && !is_stale)
                || moved == 0.0
                || stride < 1e-3
                || gauge.cancel.is_cancelled()
            {
                break;
            }
        }
        point
    }

    /// `idle` has the tunables that make no difference to the known plans, once those have been found.
    fn take_slopes(&mut self, gauge: &mut Gauge, point: &[f32], idle: &mut Option<Vec<usize>>) {
        let probes = |gauge: &Gauge, index: usize| {
            let (tunable, [least, most]) = (&gauge.tunables[index], gauge.tunables[index].bounds());
            let step =
                tunable.probe() * if tunable.is_whole() { 1.0 } else { (1.0 + point[index]).max(0.05) };
            [-step, step].map(|step| {
                let mut probe = point.to_vec();
                probe[index] = tunable.rounded((point[index] + step).clamp(least, most));
                probe
            })
        };
        let mut free = Vec::from_iter((0..point.len()).filter(|index| self.is_free[*index]));
        if free.len() > 8 {
            // Most make no difference at all, which one play of the plans shows.
            let find_idle = || {
                let points = Vec::from_iter(free.iter().flat_map(|index| probes(gauge, *index)));
                let mut pairs = gauge.around(&points, false).into_iter();
                Vec::from_iter(free.iter().copied().filter(|_| pairs.next() == pairs.next()))
            };
            // A plain figure is quick to find, and one round may bring another tunable into play.
            let known = idle.take().unwrap_or_else(find_idle);
            free.retain(|index| !known.contains(index) || point[*index] != 0.0);
            *idle = gauge.has_search().then_some(known);
        }
        let points = Vec::from_iter(free.iter().flat_map(|index| probes(gauge, *index)));
        let figures = gauge.around(&points, true);
        self.slopes = vec![vec![0.0; point.len()]; gauge.targets.len()];
        for ((&index, points), figures) in free.iter().zip(points.chunks(2)).zip(figures.chunks(2)) {
            let width = points[1][index] - points[0][index];
            if let Some((less, more)) =
                errors(gauge, &figures[0]).zip(errors(gauge, &figures[1])).filter(|_| width > 0.0)
            {
                self.slopes
                    .iter_mut()
                    .zip(less.iter().zip(more))
                    .for_each(|(row, (less, more))| row[index] = (more - less) / width);
            }
        }
    }

    /// The nearest point to no change at which the slopes would leave no error, as far as `stride` allows.
    fn step(&self, tunables: &[Tunable], point: &[f32], errors: &[f32], stride: f32) -> Vec<f32> {
        let mut fixed = Vec::from_iter(
            point.iter().zip(&self.is_free).map(|(part, is_free)| (!is_free).then_some(*part)),
        );
        let goal = loop {
            let free = |row: &Vec<f32>| {
                Vec::from_iter(
                    row.iter().zip(&fixed).map(|(slope, fixed)| if fixed.is_some() { 0.0 } else { *slope }),
                )
            };
            let rows = Vec::from_iter(self.slopes.iter().map(free));
            let held = Vec::from_iter(fixed.iter().map(|fixed| fixed.unwrap_or_default()));
            let needed =
                self.slopes.iter().zip(errors).map(|(row, error)| dot(row, point) - dot(row, &held) - error);
            let weights = solve_linear(&rows, needed.collect());
            let part = |index: usize| {
                held[index] + rows.iter().zip(&weights).map(|(row, weight)| row[index] * weight).sum::<f32>()
            };
            let (goal, mut is_settled) = (Vec::from_iter((0..point.len()).map(part)), true);
            let largest = worst(&goal);
            for (index, tunable) in tunables.iter().enumerate() {
                let ([least, most], part) = (tunable.bounds(), goal[index]);
                let is_trifle = part != 0.0
                    && part.abs() < TRIFLE * largest
                    && tunables.len() > 8
                    && self.slopes.len() == 1;
                let must = if is_trifle {
                    Some(0.0)
                } else {
                    (!(least..=most).contains(&part)).then(|| part.clamp(least, most))
                };
                if fixed[index].is_none() && must.is_some() {
                    (fixed[index], is_settled) = (must, false);
                }
            }
            if is_settled {
                break goal;
            }
        };
        let is_gradual = |(_, tunable): &(_, &Tunable)| !tunable.is_whole();
        let lengths = goal
            .iter()
            .zip(point)
            .zip(tunables)
            .filter(is_gradual)
            .map(|((new, old), _)| (new - old) / (1.0 + old).max(0.05));
        let share = (stride / worst(&Vec::from_iter(lengths))).min(1.0);
        point
            .iter()
            .zip(goal)
            .zip(tunables)
            .map(|((old, new), tunable)| tunable.rounded(old.lerp(new, share)))
            .collect()
    }
}

/// The weights of some rows whose sum has these products with each of them, or as nearly as can be.
fn solve_linear(rows: &[Vec<f32>], products: Vec<f32>) -> Vec<f32> {
    /// Keeps targets that pull against each other from asking for endless change.
    const DAMPING: f64 = 1e-6;
    let equation = |(index, (row, product)): (usize, (&Vec<f32>, f32))| {
        let mut terms =
            Vec::from_iter(rows.iter().map(|other| f64::from(dot(row, other))).chain([product.into()]));
        terms[index] += DAMPING;
        terms
    };
    let mut equations = Vec::from_iter(rows.iter().zip(products).enumerate().map(equation));
    for index in 0..rows.len() {
        let pivot = equations[index].clone();
        for (_, equation) in equations.iter_mut().enumerate().filter(|(other, _)| *other != index) {
            let factor = equation[index] / pivot[index];
            equation.iter_mut().zip(&pivot).for_each(|(term, by)| *term -= factor * by);
        }
    }
    let weight = |(index, equation): (usize, &Vec<f64>)| (equation[rows.len()] / equation[index]) as f32;
    equations
        .iter()
        .enumerate()
        .map(weight)
        .map(|weight| if weight.is_finite() { weight } else { 0.0 })
        .collect()
}
