//! The trials that need no search: running, each module's demos, and the lowest roof.

use bevy::prelude::*;

use super::{
    figures::JumpFigures,
    yard::{Block, Subject, VAST},
};
use crate::{
    character::CharacterSnapshot,
    field::IntentButton,
    module::{Demo, Intent, Stick, Until},
};

/// No part of a trial lasts longer, in seconds.
const PATIENCE: f32 = 300.0;

/// The search for a roof stops at this width, in metres.
const PRECISION: f32 = 0.005;

const AHEAD: Vec3 = Vec3::X;

pub(super) struct Trials {
    subject: Subject,
    dt: f32,
    now: CharacterSnapshot,
}

pub(super) struct Run {
    pub top_speed: f32,
    pub time: Option<f32>,
    pub stopping_distance: Option<f32>,
}

/// The character before a tick of a demo, and after it.
struct Sample {
    before: Vec3,
    after: CharacterSnapshot,
}

impl Trials {
    pub fn new(subject: Subject) -> Self {
        Self { dt: subject.player.dt, now: subject.at_rest[0].clone(), subject }
    }

    /// Puts a block ahead and above a corner.
    fn put(&mut self, x: f32, y: f32) {
        self.subject.put([Block::FLOOR, Block::between(Vec2::new(x, y), Vec2::new(x, y) + VAST)]);
    }

    fn reset(&mut self) {
        self.subject.put([Block::FLOOR, Block::AWAY]);
        self.now = self.subject.at_rest[0].clone();
    }

    fn step(&mut self, intent: &Intent) -> &CharacterSnapshot {
        self.subject.player.stepper.advance(&mut self.now, &mut intent.clone());
        &self.now
    }

    fn ticks(&self, seconds: f32) -> usize {
        self.subject.player.ticks(seconds) as usize
    }

    pub fn run(&mut self, sprints: bool) -> Run {
        self.reset();
        let mut intent = input(AHEAD, if sprints { &[IntentButton::SPRINT] } else { &[] });
        let mut speeds = vec![0.0];
        while speeds.len() < self.ticks(PATIENCE) && !self.has_levelled(&speeds) {
            speeds.push(self.step(&intent).view().speed);
            intent.clear_presses();
        }
        let (top_speed, from) = (self.now.view().speed, self.now.position());
        // It reached top speed some way into a tick, at the rate of the tick before.
        let time =
            speeds.iter().position(|speed| *speed >= 0.9999 * top_speed).filter(|_| top_speed > 0.0).map(
                |tick| {
                    let part = if tick > 2 {
                        (top_speed - speeds[tick - 1]) / (speeds[tick - 1] - speeds[tick - 2])
                    } else {
                        1.0
                    };
                    (tick as f32 - 1.0 + part.clamp(0.0, 1.0)) * self.dt
                },
            );
        let stops =
            time.is_some() && (0..self.ticks(PATIENCE)).any(|_| self.step(&default()).view().speed < 1e-3);
        Run { top_speed, time, stopping_distance: stops.then(|| self.now.position().distance(from)) }
    }

    /// Whether the last tenth of a second has added no speed.
    fn has_levelled(&self, speeds: &[f32]) -> bool {
        speeds
            .iter()
            .rev()
            .nth(self.ticks(0.1))
            .zip(speeds.last())
            .is_some_and(|(before, now)| *now <= before * 1.0001)
    }

    pub fn play(&mut self, demo: &Demo) -> Option<JumpFigures> {
        self.reset();
        let (mut samples, mut intent) = (Vec::new(), Intent::default());
        for cue in demo.cues {
            intent = input(
                AHEAD * if cue.stick == Stick::Back { -1.0 } else { f32::from(cue.stick == Stick::Forward) },
                &[cue.press, cue.keep].concat(),
            );
            intent.clear_presses();
            cue.press.iter().for_each(|&button| intent.tap(button));
            if cue.until == Until::Wall {
                let wall =
                    self.now.position().x + self.now.view().radius + 0.05 + 0.25 * self.now.view().speed;
                self.put(wall, -1.0);
            }
            self.play_until(cue.until, &mut intent, &mut samples)?;
        }
        intent.hold_only(&[]);
        if !self.now.view().grounded {
            self.play_until(Until::Landed, &mut intent, &mut samples)?;
        }

        let is_its_flight = |sample: &Sample| {
            sample.after.view().flight == Some(demo.flight) && sample.after.view().flight_time == 0.0
        };
        let start = samples.iter().rposition(is_its_flight)?;
        Some(self.figures(demo.title, &samples[start..]))
    }

    fn play_until(&mut self, until: Until, intent: &mut Intent, samples: &mut Vec<Sample>) -> Option<()> {
        let mut speeds = vec![self.now.view().speed];
        for tick in 1..=self.ticks(PATIENCE / 5.0) {
            samples.push(Sample { before: self.now.position(), after: self.step(intent).clone() });
            intent.clear_presses();
            speeds.push(self.now.view().speed);
            let is_over = match until {
                Until::Seconds(seconds) => tick >= self.ticks(seconds),
                Until::TopSpeed => self.has_levelled(&speeds),
                Until::Apex => self.now.view().velocity.y <= 0.0,
                Until::Landed => self.now.view().grounded,
                Until::Wall => self.now.view().grounded || self.subject.player.has_hit(),
            };
            if is_over {
                return Some(());
            }
        }
        None
    }

    fn figures(&self, name: &'static str, flight: &[Sample]) -> JumpFigures {
        let origin = flight[0].before;
        let mut path = vec![Vec2::ZERO];
        let (mut air_time, mut falling) = (0.0, 0.0_f32);
        for Sample { after, .. } in flight {
            let (last, point) = (
                path[path.len() - 1],
                Vec2::new((after.position() - origin).xz().length(), after.position().y - origin.y),
            );
            // The last tick counts only until the body is down.
            let is_down = after.view().grounded || (point.y < 0.0 && last.y > 0.0);
            let fall = (last.y - point.y).max(falling * self.dt);
            let part = if is_down && fall > 0.0 { (last.y / fall).clamp(0.0, 1.0) } else { 1.0 };
            air_time += part * self.dt;
            falling = -after.velocity().y;
            path.push(if is_down { Vec2::new(last.x.lerp(point.x, part), 0.0) } else { point });
            if is_down {
                break;
            }
        }
        JumpFigures {
            name,
            apex: path.iter().map(|point| point.y).fold(0.0, f32::max),
            air_time,
            range: path[path.len() - 1].x,
            path,
        }
    }

    pub fn lowest_gap(&mut self) -> Option<f32> {
        let height = self.now.view().standing_height;
        let mut depth = search(0.0, height, |depth| self.gets_under(height + PRECISION - depth, None))?;
        // A roll, say, may be lower than a crouch.
        for tap in Vec::from_iter(self.subject.player.pad.read()) {
            let passes = |depth| self.gets_under(height + PRECISION - depth, Some(tap));
            depth = search(depth + 2.0 * PRECISION, height, passes).unwrap_or(depth);
        }
        Some(height + PRECISION - depth)
    }

    /// Whether it gets under a roof with crouch held, after a tap of some button.
    fn gets_under(&mut self, roof: f32, tap: Option<IntentButton>) -> bool {
        self.reset();
        let edge = self.now.view().radius + 0.1;
        self.put(edge, roof);
        let (mut intent, mut last) = (input(AHEAD, &[IntentButton::CROUCH]), f32::MIN);
        tap.inspect(|tap| intent.tap(*tap));
        // However slow it is, it goes on for as long as it gets further.
        while self.now.position().x > last + 1e-4 && self.now.position().x <= edge {
            last = self.now.position().x;
            for _ in 0..self.ticks(1.0) {
                self.step(&intent);
                intent.clear_presses();
            }
        }
        self.now.position().x > edge
    }
}

fn input(movement: Vec3, buttons: &[IntentButton]) -> Intent {
    let mut intent = Intent::default();
    intent.movement = movement;
    intent.look = AHEAD;
    intent.hold_only(buttons);
    intent
}

/// The greatest value that passes, if the least does.
fn search(mut passing: f32, mut failing: f32, mut passes: impl FnMut(f32) -> bool) -> Option<f32> {
    if passing >= failing || !passes(passing) {
        return None;
    }
    while failing - passing > PRECISION.max(passing * 1e-3) {
        let middle = passing.midpoint(failing);
        *(if passes(middle) { &mut passing } else { &mut failing }) = middle;
    }
    Some(passing)
}
