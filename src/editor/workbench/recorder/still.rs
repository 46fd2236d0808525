//! The world after a tick: keeping it, and putting it back.

use avian3d::prelude::*;
use bevy::prelude::*;

use super::{Recorder, SECONDS};
use crate::{
    arbiter::Verdicts,
    character::CharacterSnapshot,
    editor::workbench::{
        ghost::Ghost,
        level_art,
        stage::{Stage, place, selected_index},
    },
    level::LevelPiece,
    rulebook::PickupState,
    scenery::{LevelClock, Motion, PoseHistory},
};

/// The world after some ticks.
pub(super) struct Still {
    pub characters: Vec<(CharacterSnapshot, Verdicts)>,
    pub ghost: Option<CharacterSnapshot>,
    clock: LevelClock,
    bodies: Vec<(Entity, (Position, Rotation, LinearVelocity, AngularVelocity))>,
    poses: Vec<(Entity, PoseHistory)>,
    pickups: Vec<(Entity, PickupState)>,
}

pub(super) fn record(world: &mut World) {
    if world.resource::<Recorder>().is_peeking {
        return;
    }
    let mut pieces = world.query_filtered::<(Entity, &RigidBody, (&Position, &Rotation, &LinearVelocity, &AngularVelocity)), With<LevelPiece>>();
    let bodies: Vec<_> = pieces
        .iter(world)
        .filter(|(_, kind, _)| !kind.is_static())
        .map(|(body, _, (a, b, c, d))| (body, (*a, *b, *c, *d)))
        .collect();
    let pickups =
        world.query::<(Entity, &PickupState)>().iter(world).map(|(pickup, state)| (pickup, *state)).collect();
    let colliders = bodies
        .iter()
        .filter_map(|(body, _)| world.get::<RigidBodyColliders>(*body))
        .flat_map(|colliders| colliders.iter());
    let character = |character: &Entity| {
        Some((
            CharacterSnapshot::take(world.get_entity(*character).ok()?)?,
            world.get::<Verdicts>(*character)?.clone(),
        ))
    };
    let still = Still {
        characters: world.resource::<Stage>().characters.iter().filter_map(character).collect(),
        clock: *world.resource(),
        poses: colliders.filter_map(|collider| Some((collider, *world.get(collider)?))).collect(),
        ghost: world.resource::<Ghost>().state().cloned(),
        bodies,
        pickups,
    };
    let most = (SECONDS / world.resource::<Time<Fixed>>().timestep().as_secs_f64()) as usize;
    let recorder = world.resource_mut::<Recorder>().into_inner();
    recorder.tick += 1;
    recorder.fresh_until = recorder.tick;
    if recorder.tick > recorder.head {
        recorder.head = recorder.tick;
        recorder.history.push_back(still);
        recorder.history.drain(..recorder.history.len().saturating_sub(most));
    } else {
        let index = (recorder.tick - recorder.first()) as usize;
        recorder.history[index] = still;
    }
}

pub(super) fn restore(world: &mut World, tick: u64) {
    world.resource_scope(|world, mut recorder: Mut<Recorder>| {
        let Some(still) = recorder.at(tick) else { return };
        let (level, characters) =
            (world.resource::<Stage>().level.clone(), world.resource::<Stage>().characters.clone());
        for ((snapshot, verdicts), character) in still.characters.iter().zip(characters) {
            snapshot.restore(world.entity_mut(character).insert(verdicts.clone()));
        }
        let leader = still.characters.get(selected_index(world)).map(|(snapshot, _)| snapshot);
        world.resource_mut::<Ghost>().put_back(still.ghost.as_ref().or(leader));
        // A piece that has been edited since is another entity.
        let mut pieces = world.query_filtered::<(Entity, &LevelPiece), With<Motion>>();
        let is_new = |(body, _): &(Entity, &LevelPiece)| still.bodies.iter().all(|(known, _)| known != body);
        for (body, LevelPiece(index)) in
            Vec::from_iter(pieces.iter(world).filter(is_new).map(|(body, piece)| (body, *piece)))
        {
            place(&mut world.entity_mut(body), level.pieces[index].pose_at(still.clock.0));
        }
        for &(body, state) in &still.bodies {
            if let Ok(mut body) = world.get_entity_mut(body) {
                body.insert((state, Transform::from_translation(state.0.0).with_rotation(state.1.0)));
            }
        }
        for &(collider, pose) in &still.poses {
            world.get_mut(collider).into_iter().for_each(|mut known: Mut<PoseHistory>| *known = pose);
        }
        for &(pickup, state) in &still.pickups {
            world
                .get_mut(pickup)
                .into_iter()
                .for_each(|mut known: Mut<PickupState>| _ = known.set_if_neq(state));
        }
        for (index, _) in level
            .pieces
            .iter()
            .enumerate()
            .filter(|(_, piece)| piece.remove_at.is_some_and(|time| time >= still.clock.0))
        {
            if !world.query::<&LevelPiece>().iter(world).any(|piece| piece.0 == index) {
                level.spawn_piece(index, world, &mut level_art::add_look);
            }
        }
        world.insert_resource(still.clock);
        recorder.tick = tick;
    });
}
