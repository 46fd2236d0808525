//! An empty world with two blocks, which each trial puts where it needs them.

use std::sync::Arc;

use avian3d::prelude::*;
use bevy::prelude::*;

use super::{
    player::{Player, with_any_layers},
    tape::{Input, Pad},
};
use crate::{
    character::CharacterSnapshot,
    field::Setting,
    motor::CharacterMotor,
    preset::Preset,
    scenario::{Actor, Scenario, Simulation, Simulator},
};

/// Far beyond any trial, in metres.
pub(super) const VAST: f32 = 4000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Block {
    pub center: Vec3,
    pub size: Vec3,
}

impl Block {
    pub const FLOOR: Self = Self { center: Vec3::new(0.0, -0.5, 0.0), size: Vec3::new(VAST, 1.0, VAST) };
    pub const AWAY: Self = Self { center: Vec3::new(0.0, -VAST, 0.0), size: Vec3::ONE };

    /// Between two corners in X and Y, and as wide as a run-up can stray.
    pub fn between(min: Vec2, max: Vec2) -> Self {
        Self { center: min.midpoint(max).extend(0.0), size: (max - min).extend(80.0) }
    }
}

/// One app serves for many presets, since making it takes longer than most trials.
pub(super) struct Yard<'a> {
    simulator: &'a Simulator,
    simulation: Simulation,
    blocks: [Entity; 2],
    tick_rate: f64,
}

/// A character in the yard. It runs along +X, so that distances are positive.
#[derive(Clone)]
pub(super) struct Subject {
    pub player: Player,
    pub preset: Arc<Preset>,
    pub motor: CharacterMotor,
    pub tick_rate: f64,
    /// At rest on the origin, facing +X and -X.
    pub at_rest: [CharacterSnapshot; 2],
    blocks: [Entity; 2],
    placed: [Block; 2],
}

/// With each direction among its values turned, as if the world had been.
fn turned(preset: &Preset, turn: Quat) -> Preset {
    let mut preset = preset.clone();
    for values in preset.modules.values_mut() {
        for (field, value) in values.clone().iter() {
            if let Setting::Vector(vector) = value {
                values.set(field, Setting::Vector((turn * *vector * 1e4).round() / 1e4));
            }
        }
    }
    preset
}

impl<'a> Yard<'a> {
    pub fn new(simulator: &'a Simulator, tick_rate: f64) -> Self {
        let mut simulation =
            simulator.start(&Scenario { tick_rate, seconds: 0.0, level: default(), actors: Vec::new() });
        let blocks = [Block::FLOOR, Block::AWAY].map(|Block { center, size }| {
            let block = (
                RigidBody::Static,
                Collider::cuboid(size.x, size.y, size.z),
                Transform::from_translation(center),
            );
            simulation.app().world_mut().spawn(block).id()
        });
        Self { simulator, simulation, blocks, tick_rate }
    }

    /// One that can only run along some other line, as a side-scroller, is turned to run along X.
    pub fn admit(&mut self, preset: &Preset) -> Subject {
        let subject = self.spawn(with_any_layers(preset));
        let [ahead, aside] = [Vec2::X, Vec2::Y].map(|stick| subject.way_with(stick));
        let line = if ahead == Vec2::ZERO { aside } else { ahead };
        match line.y.abs() > 0.01 && line.perp_dot(aside).abs() < 0.01 {
            true => self.spawn(turned(&subject.preset, Quat::from_rotation_y(line.to_angle()))),
            false => subject,
        }
    }

    fn spawn(&mut self, preset: Preset) -> Subject {
        let preset = Arc::new(preset);
        let [(player, ahead, motor), (_, back, _)] = [Dir3::X, Dir3::NEG_X].map(|facing| {
            let world = self.simulation.app().world_mut();
            let character = Actor::at_rest(preset.clone(), Vec3::ZERO, facing).spawn(world);
            world.flush();
            let (mut player, body) =
                Player::start(&mut self.simulation, character, Pad::of(&preset, self.simulator.modules()));
            let character = self.simulation.app().world_mut().entity_mut(character);
            let motor = character.get::<CharacterMotor>().cloned().unwrap_or_default();
            // Each is alone in its trials.
            player.stepper.remove(character.id());
            character.despawn();
            (player, body, motor)
        });
        let placed = [Block::FLOOR, Block::AWAY];
        Subject {
            player,
            preset,
            motor,
            tick_rate: self.tick_rate,
            at_rest: [ahead, back],
            blocks: self.blocks,
            placed,
        }
    }
}

impl Subject {
    /// The direction in which it sets off, or zero.
    fn way_with(&self, stick: Vec2) -> Vec2 {
        let (mut player, mut body) = (self.player.clone(), self.at_rest[0].clone());
        (0..player.ticks(0.5)).for_each(|_| player.step(&mut body, Input::default().then(stick, 0, 0)));
        let way = body.position().xz();
        if way.length() > 1e-3 { way.normalize() } else { Vec2::ZERO }
    }

    pub fn put(&mut self, blocks: [Block; 2]) {
        for ((entity, old), new) in
            self.blocks.into_iter().zip(std::mem::replace(&mut self.placed, blocks)).zip(blocks)
        {
            if old != new {
                self.player.stepper.put(entity, new.center, new.size);
            }
        }
    }
}
