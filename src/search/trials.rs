//! The trials behind each figure, played on a stepper.

use std::sync::Arc;

use avian3d::prelude::*;
use bevy::{ecs::system::RunSystemOnce, prelude::*};

use super::figures::JumpFigures;
use crate::{
    character::{CharacterSnapshot, DetachedStepper, Stepper},
    field::IntentButton,
    module::{CharacterEvent, Demo, Intent, Stick, Until},
    preset::Preset,
    scenario::{Actor, Scenario, Simulator},
};

/// No part of a trial lasts longer, in seconds.
const PATIENCE: f32 = 30.0;

/// The half size of every block, in metres.
const VAST: f32 = 2000.0;

/// Searches stop at this width, in metres.
const PRECISION: f32 = 0.005;

/// Characters run along +X, so that distances are positive.
const AHEAD: Vec3 = Vec3::X;

/// A floor, one more block that each trial puts where it needs it, and the character.
pub(super) struct Trials {
    stepper: DetachedStepper,
    dt: f32,
    floor: Entity,
    block: Entity,
    at_rest: CharacterSnapshot,
    now: CharacterSnapshot,
}

pub(super) struct Run {
    pub top_speed: f32,
    pub time: Option<f32>,
    pub stopping_distance: Option<f32>,
}

/// A demo, and its last leg from the ground, to play again at other obstacles.
pub(super) struct Played {
    pub figures: JumpFigures,
    take_off: CharacterSnapshot,
    /// From the take-off to the landing.
    inputs: Vec<Intent>,
    /// The highest point and the landing, from the take-off.
    peak: Vec3,
    landing: Vec3,
    needs_wall: bool,
}

/// One tick of a demo: the character before it, with its input, and after it.
struct Sample {
    before: CharacterSnapshot,
    intent: Intent,
    after: CharacterSnapshot,
}

impl Trials {
    pub fn new(simulator: &Simulator, preset: &Preset, tick_rate: f64) -> Self {
        let actor = Actor {
            preset: Arc::new(preset.clone()),
            at: Vec3::ZERO,
            facing: Dir3::X,
            up: Dir3::Y,
            input: Vec::new(),
        };
        let mut simulation =
            simulator.start(&Scenario { tick_rate, seconds: 0.0, level: default(), actors: vec![actor] });
        let mut spawn = |y| {
            simulation
                .app()
                .world_mut()
                .spawn((
                    Collider::cuboid(2.0 * VAST, 2.0 * VAST, 2.0 * VAST),
                    Transform::from_xyz(0.0, y, 0.0),
                ))
                .id()
        };
        let (floor, block) = (spawn(-VAST), spawn(-4.0 * VAST));
        simulation.step();
        let character = simulation.characters()[0];
        let detach = move |stepper: Stepper| Some((stepper.detach(), stepper.snapshot(character)?));
        let detached = simulation.app().world_mut().run_system_once(detach);
        let (stepper, now) = detached.ok().flatten().expect("the character has just been spawned");
        Self { stepper, dt: 1.0 / tick_rate as f32, floor, block, at_rest: now.clone(), now }
    }

    /// Puts a block's centre somewhere, as if it had always been there.
    fn put(&mut self, block: Entity, center: Vec3) {
        self.stepper.put(block, center);
    }

    fn reset(&mut self, to: Option<&CharacterSnapshot>) {
        self.put(self.floor, Vec3::NEG_Y * VAST);
        self.put(self.block, Vec3::NEG_Y * 4.0 * VAST);
        self.now = to.unwrap_or(&self.at_rest).clone();
    }

    fn step(&mut self, intent: &Intent) -> &CharacterSnapshot {
        self.stepper.advance(&mut self.now, &mut intent.clone());
        &self.now
    }

    fn has_hit(&self) -> bool {
        self.stepper.events().iter().any(|event| matches!(event, CharacterEvent::Hit { .. }))
    }

    fn ticks(&self, seconds: f32) -> usize {
        ((seconds / self.dt).round() as usize).max(1)
    }

    pub fn run(&mut self, sprints: bool) -> Run {
        self.reset(None);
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

    pub fn play(&mut self, demo: &Demo) -> Option<Played> {
        self.reset(None);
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
                self.put(self.block, Vec3::X * (wall + VAST));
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
        let leg = &samples[samples[..=start].iter().rposition(|sample| sample.before.view().grounded)?..];
        let origin = leg[0].before.position();
        let peak = leg.iter().map(|sample| sample.after.position()).max_by(|a, b| a.y.total_cmp(&b.y))?;
        Some(Played {
            figures: self.figures(demo.title, &samples[start..]),
            take_off: leg[0].before.clone(),
            inputs: leg.iter().map(|sample| sample.intent.clone()).collect(),
            peak: peak - origin,
            landing: self.now.position() - origin,
            needs_wall: demo.cues.iter().any(|cue| cue.until == Until::Wall),
        })
    }

    fn play_until(&mut self, until: Until, intent: &mut Intent, samples: &mut Vec<Sample>) -> Option<()> {
        let mut speeds = vec![self.now.view().speed];
        for tick in 1..=self.ticks(PATIENCE) {
            samples.push(Sample {
                before: self.now.clone(),
                intent: intent.clone(),
                after: self.step(intent).clone(),
            });
            intent.clear_presses();
            speeds.push(self.now.view().speed);
            let is_over = match until {
                Until::Seconds(seconds) => tick >= self.ticks(seconds),
                Until::TopSpeed => self.has_levelled(&speeds),
                Until::Apex => self.now.view().velocity.y <= 0.0,
                Until::Landed => self.now.view().grounded,
                Until::Wall => self.now.view().grounded || self.has_hit(),
            };
            if is_over {
                return Some(());
            }
        }
        None
    }

    fn figures(&self, name: &'static str, flight: &[Sample]) -> JumpFigures {
        let origin = flight[0].before.position();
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

    /// Plays a leg again, then pushes on, and says whether it ends on the block.
    fn gets_onto_block(&mut self, played: &Played, way: f32, face: f32, top: f32) -> bool {
        let origin = played.take_off.position();
        self.put(self.block, Vec3::new(origin.x + way * (face + VAST), top - VAST, 0.0));
        let onward = input(AHEAD * way, &[]);
        let is_beyond = |frame: &CharacterSnapshot| {
            way * (frame.position().x - origin.x) > face && frame.position().y > top - 0.01
        };
        for tick in 0..played.inputs.len() + self.ticks(3.0) {
            let scripted = played.inputs.get(tick).filter(|_| self.now.view().hold.is_none());
            // A jump on the spot leans toward the block once it is under way.
            let mut intent = scripted.unwrap_or(&onward).clone();
            intent.movement =
                if intent.movement == Vec3::ZERO && tick > 0 { onward.movement } else { intent.movement };
            let frame = self.step(&intent);
            let is_down = frame.view().grounded
                && frame.view().hold.is_none()
                && frame.position().y < top - 0.2
                && tick > 0;
            if (frame.view().grounded && is_beyond(frame)) || is_down || frame.position().y < -5.0 {
                return is_beyond(frame);
            }
        }
        false
    }

    pub fn widest_gap(&mut self, played: &[Played]) -> Option<f32> {
        let radius = self.now.view().radius;
        let tries = best(played, |played| played.landing.x.abs()).map(|played| {
            let (way, range) = (played.landing.x.signum(), played.landing.x.abs());
            search(0.8 * range, 1.5 * range + 6.0 * radius, |gap| {
                self.reset(Some(&played.take_off));
                self.put(self.floor, Vec3::new(played.take_off.position().x - way * VAST, -VAST, 0.0));
                self.gets_onto_block(played, way, gap, 0.0)
            })
        });
        tries.flatten().reduce(f32::max)
    }

    pub fn highest_ledge(&mut self, played: &[Played]) -> Option<f32> {
        let (radius, height) = (self.now.view().radius, self.now.view().standing_height);
        let mut highest = search(0.0, height, |top| {
            self.reset(None);
            self.put(self.block, Vec3::new(radius + 0.1 + VAST, top - VAST, 0.0));
            (0..self.ticks(2.0)).any(|_| self.step(&input(AHEAD, &[])).position().x > radius + 0.1)
        });
        // A lower jump that may hang can beat a higher one that may not.
        for played in
            best(played, |played| played.peak.y).chain(played.iter().filter(|played| !played.needs_wall))
        {
            let (way, least) =
                (if played.peak.x < 0.0 { -1.0 } else { 1.0 }, highest.unwrap_or_default() + PRECISION);
            let found = search(least, played.peak.y + 1.5 * height, |top| {
                self.reset(Some(&played.take_off));
                self.gets_onto_block(played, way, played.peak.x.abs() + radius + 0.03, top)
            });
            highest = found.or(highest);
        }
        highest
    }

    pub fn lowest_gap(&mut self) -> Option<f32> {
        let (radius, height) = (self.now.view().radius, self.now.view().standing_height);
        let depth = search(0.0, height, |depth| {
            self.reset(None);
            self.put(self.block, Vec3::new(radius + 0.1 + VAST, height + PRECISION - depth + VAST, 0.0));
            let mut intent = input(AHEAD, &[IntentButton::CROUCH]);
            (0..self.ticks(3.0)).any(|_| {
                let is_under = self.step(&intent).position().x > radius + 0.1;
                intent.clear_presses();
                is_under
            })
        });
        depth.map(|depth| height + PRECISION - depth)
    }
}

fn input(movement: Vec3, buttons: &[IntentButton]) -> Intent {
    let mut intent = Intent::default();
    intent.movement = movement;
    intent.look = AHEAD;
    intent.hold_only(buttons);
    intent
}

/// The two jumps from open ground that score highest.
fn best(played: &[Played], score: impl Fn(&Played) -> f32) -> impl Iterator<Item = &Played> {
    let mut open: Vec<_> = played.iter().filter(|played| !played.needs_wall && score(played) > 0.1).collect();
    open.sort_by(|a, b| score(b).total_cmp(&score(a)));
    open.into_iter().take(2)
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
