//! The input that gets over an obstacle, as a scenario.

use std::{path::Path, sync::Arc};

use bevy::prelude::*;
use serde_json::json;

use super::{
    course::{Course, Obstacle},
    plan::Plan,
};
use crate::{
    file::{self, Findings, Format, Node},
    level::Level,
    preset::Preset,
    scenario::{Actor, Scenario},
    search::{
        tape::{Input, Pad, Tape},
        yard::Subject,
    },
};

/// A proof goes on for this long once it is over, in seconds.
const AFTERWARD: f32 = 0.5;

#[derive(Clone, Debug, PartialEq)]
pub(in crate::search) struct Proof {
    course: Course,
    tape: Tape,
    ticks: u32,
    facing: Dir3,
    preset: Arc<Preset>,
    pad: Pad,
    tick_rate: f64,
}

impl Proof {
    pub(super) fn new(subject: &Subject, plan: &Plan, course: Course, tape: Tape) -> Self {
        let (preset, pad, tick_rate) =
            (subject.preset.clone(), subject.player.pad.clone(), subject.tick_rate);
        let facing = if plan.is_backward { Dir3::NEG_X } else { Dir3::X };
        Self { course, ticks: tape.len(), tape, facing, preset, pad, tick_rate }
    }

    pub(super) fn lasting(self, ticks: u32) -> Self {
        Self { ticks, ..self }
    }

    /// Has it last until the character stands. A press that is still buffered may make it jump once more.
    pub(super) fn until_rest(self, subject: &mut Subject) -> Self {
        /// In seconds.
        const LONGEST: f32 = 10.0;
        subject.put(self.course.blocks());
        let (mut body, player) =
            (subject.at_rest[usize::from(self.facing != Dir3::X)].clone(), &mut subject.player);
        let last = self.tape.iter().last().unwrap_or_default();
        let mut inputs = self.tape.iter().chain(std::iter::repeat(Input { pressed: 0, ..last }));
        let (least, mut ticks) = (self.ticks + player.ticks(AFTERWARD), 0);
        while ticks < least || (!body.view().grounded && ticks < least + player.ticks(LONGEST)) {
            player.step(&mut body, inputs.next().unwrap_or_default());
            ticks += 1;
        }
        drop(inputs);
        self.lasting(ticks)
    }

    pub(super) fn larger(self, other: Self) -> Self {
        if other.size() > self.size() { other } else { self }
    }

    pub fn size(&self) -> f32 {
        self.course.size
    }

    pub fn scenario(&self) -> Option<Scenario> {
        let [near, far] = self.course.blocks();
        let kind = if self.course.obstacle == Obstacle::Gap { "gap" } else { "ledge" };
        let level = json!({
            "name": format!("a {kind} of {:.2} m", self.size()),
            "spawn": [0, 0, 0],
            "pieces": [
                {"name": "run-up", "shape": {"Box": near.size}, "at": near.center},
                {"name": "landing", "shape": {"Box": far.size}, "at": far.center, "color": [0.45, 0.7, 0.45]},
            ],
        });
        let level = file::parse(kind, &level.to_string(), Format::Json).ok()?;
        let level = Level::read(&Node::root(&level, kind, &Findings::default()), Path::new(""), &[])?;
        let input = self.tape.entries(&self.pad, self.tick_rate);
        Some(Scenario {
            tick_rate: self.tick_rate,
            seconds: f64::from(self.ticks + 1) / self.tick_rate,
            level: Arc::new(level),
            actors: vec![Actor { input, ..Actor::at_rest(self.preset.clone(), Vec3::ZERO, self.facing) }],
        })
    }
}
