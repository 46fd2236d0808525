//! What must hold on every tick. The geometry here is parry's, and shares nothing with the motor's.

use std::collections::VecDeque;

use avian3d::{
    parry::{query::Ray, shape::SharedShape},
    prelude::*,
};
use bevy::{ecs::entity::EntityHashMap, log::Level, prelude::*};
use bevy_character_modules::{
    platforming::OneWay,
    prelude::*,
    scenario::{Frame, Simulation},
};

use super::{
    log,
    modified::{self, Modified},
    travel::{self, Around},
};

pub const MAX_OVERLAP: f32 = 1e-3;

/// Input is steady once it is older than any buffer, in seconds.
const STEADY_AFTER: f32 = 0.16;

#[derive(Default)]
pub struct Checks {
    /// Flicker is no fault where a test asks for values that make it.
    pub allows_flicker: bool,
    /// Where a game's systems or modules move the body, only the view can say how far.
    pub trusts_displacement: bool,
    /// The same, for the next tick.
    pub is_handled: bool,
    /// What the geometry shows around each character in this tick.
    around: Vec<Around>,
    /// The speeds that each has had from outside in the last quarter of a second.
    inherited: Vec<VecDeque<f32>>,
    /// The radius and skin that each began with, or `None` once they have changed.
    first_girths: Vec<Option<Vec2>>,
    /// The character that is being checked, and so the one that has failed.
    pub suspect: Option<usize>,
    /// The last two frames of each character, and the seconds that its input has been steady.
    history: Vec<(Vec<Frame>, f32)>,
    poses: EntityHashMap<Isometry3d>,
    solids: Option<
        QueryState<
            (
                Entity,
                &'static Collider,
                &'static CollisionLayers,
                Option<(&'static ColliderOf, &'static ColliderTransform)>,
            ),
            Without<ColliderDisabled>,
        >,
    >,
}

impl Checks {
    pub fn note_input(&mut self, character: usize) {
        if let Some((_, steady)) = self.history.get_mut(character) {
            *steady = 0.0;
        }
    }

    /// The next tick does not follow from the last.
    pub fn forget(&mut self) {
        self.history.clear();
    }

    pub fn hold(&mut self, simulation: &mut Simulation, frames: &[Frame], dt: f32) {
        assert_eq!(log::take(Level::ERROR), [""; 0]);
        self.history.resize_with(simulation.characters().len(), default);
        self.inherited.resize_with(simulation.characters().len(), default);
        self.around.clear();
        self.around.resize_with(simulation.characters().len(), default);
        self.note_girths(simulation, frames);
        self.hold_clear_of_solids(simulation, frames, dt);
        let is_handled = std::mem::take(&mut self.is_handled);
        for frame in frames {
            self.suspect = Some(frame.character);
            let Frame { position, velocity, facing, view, tick, .. } = frame;
            let numbers = [frame.height, view.turn_rate, view.progress, view.stepped, view.displaced];
            assert!(
                [position, velocity, facing].iter().all(|vector| vector.is_finite())
                    && numbers.iter().all(|number| number.is_finite()),
                "{frame:?}"
            );

            let (earlier, steady) = &mut self.history[frame.character];
            if frame.events.contains(&"teleported") {
                earlier.clear();
            }
            if let Some(last) = earlier.last() {
                // Platform Ride remembers a carrier's velocity for a late jump.
                let speeds = &mut self.inherited[frame.character];
                speeds.push_front((last.velocity - last.view.velocity).length());
                speeds.truncate((0.25 / dt) as usize + 2);
                let around = &mut self.around[frame.character];
                around.inherited = speeds.iter().copied().fold(0.0, f32::max);
                let character = simulation.world().entity(simulation.characters()[frame.character]);
                around.growth = modified::growth(character, earlier.iter().chain([frame]));
                let is_trusted = is_handled || self.trusts_displacement;
                travel::hold(last, frame, around, simulation, is_trusted, dt);
            }
            if let [a, b] = &earlier[..]
                && *steady > STEADY_AFTER + 2.0 * dt
                && !self.allows_flicker
            {
                assert!(
                    a.state != frame.state || a.state == b.state,
                    "tick {tick}: {:?} flickered to {:?}",
                    a.state,
                    b.state
                );
                assert!(
                    a.grounded != frame.grounded || a.grounded == b.grounded,
                    "tick {tick}: grounded flickered to {} in {:?}",
                    b.grounded,
                    b.state
                );
            }
            *steady += dt;
            earlier.drain(..earlier.len().saturating_sub(1));
            earlier.push(frame.clone());
        }
        self.suspect = None;
    }

    fn note_girths(&mut self, simulation: &Simulation, frames: &[Frame]) {
        for (index, character) in simulation.characters().iter().enumerate() {
            let motor = simulation.world().get::<CharacterMotor>(*character);
            let modifiers = simulation.world().get::<bevy_character_modules::rules::Rulebook>(*character);
            let is_modified = modifiers.is_some()
                && frames
                    .iter()
                    .any(|frame| frame.character == index && frame.modifiers.iter().any(|on| !on.is_empty()));
            let girth = motor.filter(|_| !is_modified).map(|motor| vec2(motor.radius, motor.skin));
            match self.first_girths.get_mut(index) {
                Some(first) => *first = first.filter(|_| *first == girth),
                None => self.first_girths.push(girth),
            }
            self.around[index].was_resized = self.first_girths[index].is_none();
        }
    }

    fn hold_clear_of_solids(&mut self, simulation: &mut Simulation, frames: &[Frame], dt: f32) {
        let solids = self.solids.get_or_insert_with(|| simulation.app().world_mut().query_filtered());
        let world = simulation.world();
        solids.update_archetypes(world);
        let pose_of = |entity| {
            Some(Isometry3d::new(world.get::<Position>(entity)?.0, world.get::<Rotation>(entity)?.0))
        };
        for (entity, collider, layers, attached) in solids.iter_manual(world) {
            // A sensor counts only as what carries a character that holds it.
            let is_sensor = world.entity(entity).contains::<Sensor>();
            let body = attached.map_or(entity, |(of, _)| of.body);
            let offset = attached.filter(|_| body != entity).map_or(Isometry3d::IDENTITY, |(_, offset)| {
                Isometry3d::new(offset.translation, offset.rotation.0)
            });
            let Some(pose) = pose_of(body)
                .map(|pose| pose * offset)
                .filter(|pose| pose.translation.is_finite() && pose.rotation.is_finite())
            else {
                continue;
            };
            // One that is new or has teleported has crossed nothing.
            let before = self
                .poses
                .insert(entity, pose)
                .filter(|before| before.translation.distance(pose.translation) < 3.0);
            let (shape, bounds) = (collider.shape_scaled(), collider.shape_scaled().compute_local_aabb());
            let is_character = world.entity(body).contains::<CharacterMotor>();
            let is_one_way = is_sensor || world.entity(entity).contains::<OneWay>();
            let belt = world.get::<Conveyor>(entity).map_or(0.0, |belt| belt.0.length());
            let (inverse, origin) = (pose.rotation.inverse(), Vec3::from(pose.translation));
            let last_of = |frame: &Frame| self.history[frame.character].0.last();
            let size_of = |frame: &Frame| last_of(frame).map_or(0.0, |last| last.height).max(frame.height);
            let is_held = |frame: &Frame| {
                last_of(frame).and_then(|last| last.view.hold).is_some_and(|hold| hold.collider == entity)
            };
            let is_near = |frame: &&Frame| {
                let feet = inverse * (frame.position - origin);
                is_held(frame)
                    || !is_sensor
                        && feet.distance(feet.clamp(bounds.mins, bounds.maxs))
                            < size_of(frame) + frame.view.attempted_speed * dt + 4.0
            };
            for frame in
                frames.iter().filter(is_near).filter(|frame| simulation.characters()[frame.character] != body)
            {
                self.suspect = Some(frame.character);
                let character = world.entity(simulation.characters()[frame.character]);
                let CharacterMotor { solid_layers: mask, skin, .. } = *character.get().unwrap();
                let is_solid = if mask == LayerMask::NONE {
                    character.get::<CollisionLayers>().unwrap().interacts_with(*layers)
                } else {
                    mask.0 & layers.memberships.0 != 0
                };
                if !is_solid || character.contains::<Suspended>() {
                    continue;
                }
                let (last, is_held) = (last_of(frame), is_held(frame));
                let neighbour = travel::Neighbour {
                    shape,
                    bounds,
                    pose,
                    before,
                    belt,
                    is_character,
                    is_one_way,
                    is_held,
                };
                let skin = Modified { character, frames: [last.unwrap_or(frame), frame] }
                    .longest("motor.skin", skin);
                self.around[frame.character].note(&neighbour, last.unwrap_or(frame), frame, skin, dt);
                if is_character || is_one_way || frame.view.crushed {
                    continue;
                }
                let (radius, up) = (frame.view.radius, pose.rotation.inverse() * frame.view.up);
                let feet = local(pose, frame.position);
                let (mut height, top) = (radius, (frame.height - radius).max(radius));
                let least = radius - MAX_OVERLAP - float_step(frame.position);
                while feet.distance(feet.clamp(bounds.mins, bounds.maxs)) < top + radius {
                    let distance = distance_to(shape, feet + up * height);
                    assert!(
                        distance >= least,
                        "tick {}: {} m deep in {entity} at {}",
                        frame.tick,
                        radius - distance,
                        frame.position
                    );
                    if height >= top {
                        break;
                    }
                    height = (height + (distance - least).max(0.03)).min(top);
                }

                // A body takes its new size before it moves.
                let middle = (frame.height / 2.0).max(radius);
                let center = |frame: &Frame| frame.position + frame.view.up * middle;
                let last = last.filter(|last| !last.view.crushed && !frame.events.contains(&"teleported"));
                if let Some((last, before)) = last.zip(before) {
                    let from = local(before, center(last));
                    let line = local(pose, center(frame)) - from;
                    let is_near = from.distance(from.clamp(bounds.mins, bounds.maxs)) <= line.length();
                    let crosses = is_near
                        && line.length() > 1e-4
                        && shape.intersects_local_ray(&Ray::new(from, line.normalize()), line.length());
                    assert!(!crosses, "tick {}: passed through {entity} at {}", frame.tick, frame.position);
                }
            }
        }
    }
}

/// A mesh has no inside. Asked for one, parry finds every point to be within a sliver of a triangle.
pub fn distance_to(shape: &SharedShape, point: Vec3) -> f32 {
    shape.distance_to_local_point(point, shape.as_trimesh().is_none())
}

pub fn local(pose: Isometry3d, point: Vec3) -> Vec3 {
    (pose.rotation.as_dquat().normalize().inverse() * (point.as_dvec3() - pose.translation.as_dvec3()))
        .as_vec3()
}

/// How far apart the positions are that an `f32` can hold there.
pub fn float_step(position: Vec3) -> f32 {
    position.length() * f32::EPSILON
}
