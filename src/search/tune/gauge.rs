//! The figures of a preset with some changes: surely, or quickly.

use bevy::prelude::*;

use super::{request::Target, tunable::Tunable};
use crate::{
    preset::Preset,
    scenario::Simulator,
    search::{
        limits::{self, Limit, Obstacle},
        measure::TICK_RATE,
        threads::{self, Cancel},
        yard::{Subject, Yard},
    },
};

/// The steps that a plan gets to fit itself to changed values.
const POLISH: u64 = 12_000;

/// For each target.
pub(super) type Figures = Vec<Option<f32>>;

pub(super) struct Gauge<'a> {
    simulator: &'a Simulator,
    yard: Yard<'a>,
    preset: &'a Preset,
    pub targets: &'a [Target],
    pub tunables: Vec<Tunable>,
    pub cancel: &'a Cancel,
    /// Those of the last search, with their plans as they have been followed since.
    limits: [Limit; 2],
    /// For each target that had no limit in the last search, the moves that make it so.
    pub endless: Vec<Option<String>>,
}

impl<'a> Gauge<'a> {
    pub fn new(
        simulator: &'a Simulator,
        preset: &'a Preset,
        targets: &'a [Target],
        tunables: Vec<Tunable>,
        cancel: &'a Cancel,
    ) -> Self {
        Self {
            simulator,
            yard: Yard::new(simulator, TICK_RATE),
            preset,
            targets,
            tunables,
            cancel,
            limits: default(),
            endless: vec![None; targets.len()],
        }
    }

    /// `point` has the change of each tunable.
    pub fn preset_at(&self, point: &[f32]) -> Preset {
        let mut preset = self.preset.clone();
        self.tunables.iter().zip(point).for_each(|(tunable, part)| tunable.apply(*part, &mut preset));
        preset
    }

    /// Whether `surely` takes much longer than `quickly`.
    pub fn has_search(&self) -> bool {
        self.targets.iter().any(|target| target.quantity.obstacle().is_some())
    }

    /// As `measure` gives them.
    pub fn surely(&mut self, point: &[f32]) -> Figures {
        let subject = self.yard.admit(&self.preset_at(point));
        let wanted = Vec::from_iter(self.targets.iter().map(|target| target.quantity));
        let mut measured = self.simulator.measure_plainly(&subject, |it| wanted.contains(&it));
        self.simulator.search_limits(&subject, &wanted, &mut measured, self.cancel);
        self.limits.clone_from(&measured.limits);
        self.endless = wanted.iter().map(|quantity| measured.endless(*quantity)).collect();
        wanted.into_iter().map(|quantity| measured.get(quantity)).collect()
    }

    /// By the plans that are known, which are then kept as they suit this point. An easy figure is the best one here.
    pub fn quickly(&mut self, point: &[f32]) -> Figures {
        let subject = self.yard.admit(&self.preset_at(point));
        estimate(self.simulator, self.targets, &subject, &mut self.limits, POLISH)
    }

    /// As `quickly`, for many points. With no `polish`, the plans are played as they are.
    pub fn around(&mut self, points: &[Vec<f32>], polish: bool) -> Vec<Figures> {
        let subjects = Vec::from_iter(points.iter().map(|point| self.yard.admit(&self.preset_at(point))));
        let (simulator, targets, limits) = (self.simulator, self.targets, &self.limits);
        threads::share(&mut vec![(); threads::cores()], &subjects, |(), subject| {
            let mut limits = limits.clone();
            limits.iter_mut().for_each(|limit| limit.plans.truncate(1));
            estimate(simulator, targets, subject, &mut limits, if polish { POLISH / 2 } else { 0 })
        })
    }
}

fn estimate(
    simulator: &Simulator,
    targets: &[Target],
    subject: &Subject,
    limits: &mut [Limit; 2],
    polish: u64,
) -> Figures {
    let needs = |obstacle| targets.iter().any(|target| target.quantity.obstacle() == obstacle);
    let is_wanted = |quantity| targets.iter().any(|target| target.quantity == quantity);
    let plain = needs(None).then(|| simulator.measure_plainly(subject, is_wanted));
    let sizes = [Obstacle::Gap, Obstacle::Ledge].map(|obstacle| {
        let Limit { plans, endless, .. } = &mut limits[obstacle as usize];
        needs(Some(obstacle)).then(|| limits::follow(subject.clone(), obstacle, endless, plans, polish))?
    });
    let figure = |Target { quantity, .. }: &Target| {
        quantity.obstacle().map_or_else(|| plain.as_ref()?.get(*quantity), |it| sizes[it as usize])
    };
    targets.iter().map(figure).collect()
}
