//! A level with a character at its spawn, ready to be played on any thread.

use std::{hash::BuildHasher, sync::Arc};

use avian3d::prelude::SimpleCollider;
use bevy::{
    math::bounding::{Aabb3d, BoundingVolume},
    platform::hash::FixedHasher,
    prelude::*,
};

use super::trail::Trail;
use crate::{
    character::CharacterSnapshot,
    level::Level,
    preset::Preset,
    scenario::{Actor, Scenario, Simulator},
    search::{
        measure::TICK_RATE,
        player::{Player, with_any_layers},
        tape::{Input, Pad, Tape},
    },
};

/// The most times at which pieces go that are told apart. Later ones go with the last of these.
const MOST_ERAS: usize = 16;

/// The 1 m cube of the world's grid that feet are in.
pub(super) fn cell(feet: Vec3) -> IVec3 {
    // Floors are often at whole metres, and feet a hair's breadth under them.
    (feet + Vec3::Y * 0.005).floor().as_ivec3()
}

/// A character at some moment of play.
#[derive(Clone)]
pub(super) struct State {
    pub body: CharacterSnapshot,
    pub input: Input,
    pub trail: Trail,
}

/// What a character is borne by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Support {
    Ground,
    Hold,
    /// Water, or wings.
    Other,
}

/// What tells two states apart in an archive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key {
    place: IVec3,
    support: Support,
    /// Stands for the modifiers that are on, and the pieces that have gone.
    rules: u64,
}

/// A part of the level that changes with time, and so may be worth waiting for.
pub(super) struct Clockwork {
    pub bounds: Aabb3d,
    /// In seconds.
    pub period: f32,
}

pub(super) struct Site {
    pub level: Arc<Level>,
    pub preset: Arc<Preset>,
    pub start: State,
    spawn: Transform,
    /// Of all that is solid, wherever it moves.
    pub bounds: Aabb3d,
    pub clockwork: Vec<Clockwork>,
    /// Each with the tick from which the level is as that player has it.
    eras: Vec<(u32, Player)>,
}

/// What one thread plays with.
pub(super) struct Hands {
    eras: Vec<(u32, Player)>,
}

impl Hands {
    pub fn player(&self) -> &Player {
        &self.eras[0].1
    }

    pub fn era(&self, tick: u32) -> usize {
        self.eras.partition_point(|(from, _)| *from <= tick).max(1) - 1
    }

    /// `tick` is counted from the spawn. Returns whether it met a wall.
    pub fn step(&mut self, body: &mut CharacterSnapshot, input: Input, tick: u32) -> bool {
        let era = self.era(tick);
        self.eras[era].1.step(body, input);
        self.eras[era].1.has_hit()
    }

    pub fn steps(&self) -> u64 {
        self.eras.iter().map(|(_, player)| player.steps).sum()
    }

    /// None while it is in the middle of a leap, from where there are few choices.
    pub fn key(&self, body: &CharacterSnapshot, tick: u32, grain: f32) -> Option<Key> {
        /// A flight that has lasted this long, in seconds, and is not falling, is borne by something.
        const LONG_FLIGHT: f32 = 2.5;
        let view = body.view();
        let support = match view.flight {
            _ if view.crushed => return None,
            _ if view.hold.is_some() => Support::Hold,
            _ if view.grounded => Support::Ground,
            Some(_) if view.flight_time < LONG_FLIGHT || view.velocity.y < -0.1 => return None,
            _ => Support::Other,
        };
        // Open water and air are much the same everywhere.
        let size = if support == Support::Other {
            Vec3::new(2.0, 2.0, 2.0) * grain
        } else {
            Vec3::new(grain, 1.0, grain)
        };
        let rules = body
            .ledger()
            .modifiers()
            .fold(self.era(tick) as u64, |hash, name| hash ^ FixedHasher.hash_one(name));
        Some(Key { place: cell(body.position() / size), support, rules })
    }
}

impl Site {
    pub fn new(simulator: &Simulator, level: &Arc<Level>, preset: &Preset) -> Self {
        let (preset, spawn) = (Arc::new(with_any_layers(preset)), level.start());
        let actor = Actor::at_rest(preset.clone(), spawn.translation, spawn.forward());
        let mut simulation = simulator.start(&Scenario {
            tick_rate: TICK_RATE,
            seconds: 0.0,
            level: level.clone(),
            actors: vec![actor],
        });
        let character = simulation.characters()[0];
        let (mut player, body) =
            Player::start(&mut simulation, character, Pad::of(&preset, simulator.modules()));
        player.stepper.remove(character);

        let gone = level
            .pieces
            .iter()
            .zip(simulation.pieces())
            .filter_map(|(piece, entity)| Some((piece.remove_at?, *entity)));
        let mut gone = Vec::from_iter(
            gone.map(|(time, entity)| (((time - 1e-6) * TICK_RATE).ceil().max(1.0) as u32 - 1, entity)),
        );
        gone.sort_by_key(|(tick, _)| *tick);
        let mut eras = vec![(0, player)];
        for (tick, piece) in gone {
            let last = eras.last().filter(|(from, _)| *from < tick && eras.len() < MOST_ERAS);
            eras.extend(last.map(|(_, player)| (tick, player.clone())));
            eras.last_mut().into_iter().for_each(|(_, player)| player.stepper.remove(piece));
        }

        let (mut bounds, mut clockwork) = (Aabb3d::new(spawn.translation, Vec3::ZERO), Vec::new());
        for piece in &level.pieces {
            let boxes =
                piece.colliders().map(|(collider, pose)| collider.aabb(pose.translation, pose.rotation));
            let Some(mut own) =
                boxes.map(|it| Aabb3d { min: it.min.into(), max: it.max.into() }).reduce(|a, b| a.merge(&b))
            else {
                continue;
            };
            if let Some(motion) = piece.motion {
                /// One that never turns back is followed for this long, in seconds.
                const LONG: f64 = 120.0;
                let radius = own.half_size().length() + own.center().distance(piece.pose.translation.into());
                own = if motion.spin == Vec3::ZERO {
                    own
                } else {
                    Aabb3d::new(piece.pose.translation, Vec3::splat(radius))
                };
                own = own
                    .merge(&own.translated_by(motion.velocity * motion.reverse_every.unwrap_or(LONG) as f32));
                let lap = (std::f32::consts::TAU / motion.spin.length()).min(10.0);
                clockwork.push(Clockwork {
                    bounds: own,
                    period: motion.reverse_every.map_or(lap, |leg| 2.0 * (leg + motion.wait) as f32)
                        + motion.start as f32,
                });
            }
            clockwork
                .extend(piece.remove_at.map(|time| Clockwork { bounds: own, period: 1.5 * time as f32 }));
            bounds = bounds.merge(&own);
        }
        Self {
            level: level.clone(),
            preset,
            start: State { body, input: default(), trail: default() },
            spawn,
            bounds,
            clockwork,
            eras,
        }
    }

    pub fn hands(&self) -> Hands {
        Hands { eras: self.eras.clone() }
    }

    /// The scenario that plays some input from the spawn, and then lets go.
    pub fn scenario(&self, tape: &Tape) -> Scenario {
        let input = Tape::from_iter(tape.iter().chain([default()])).entries(&self.eras[0].1.pad, TICK_RATE);
        Scenario {
            tick_rate: TICK_RATE,
            seconds: f64::from(tape.len() + 1) / TICK_RATE,
            level: self.level.clone(),
            actors: vec![Actor {
                input,
                ..Actor::at_rest(self.preset.clone(), self.spawn.translation, self.spawn.forward())
            }],
        }
    }
}
