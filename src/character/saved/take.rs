//! Making a record of a character.

use std::{any::Any, sync::Arc};

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    error::SaveError,
    links::{Id, Link, Links},
    record::{self, Blob, Button, Record, SavedModule, Size, Version, When},
};
use crate::{
    character::{
        inbox::{Command, Inbox},
        snapshot::Parts,
        state::CharacterState,
    },
    module::{Flight, Intent, Landing, ModuleRegistry, StateCodec, WallHit},
    rulebook::Ledger,
    scenery::{Fingerprint, IsCharacter, PoseHistory, ShapeKey},
};

pub(super) fn take(world: &World, character: Entity) -> Result<Arc<Record>, SaveError> {
    let entity = world.get_entity(character).map_err(|_| SaveError::NotACharacter)?;
    let parts = entity.get_components::<Parts>().map_err(|_| SaveError::NotACharacter)?;
    let intent = entity.get::<Intent>().ok_or(SaveError::NotACharacter)?;
    let CharacterState { body, board, plan, inbox } = parts.state;
    if !body.is_placed {
        return Err(SaveError::NotStarted);
    }

    let when = |moment| When::of(moment, board.now);
    let hit = |hit: WallHit| record::WallHit { at: when(hit.at), normal: hit.normal, velocity: hit.velocity };
    let size = Size { height: body.height, radius: body.radius, skin: body.skin };
    let (position, rotation) = (body.position(), body.rotation());
    let last = parts.history.poses().map(|[_, last]| last);
    // One that has just been loaded may lack the modules yet, and has only what its save had.
    let matters = |moment| inbox.resumption().is_some() || !plan.has_forgotten(moment, board.now);
    let wall_hit = board.wall_hit.filter(|hit| matters(hit.at));
    let presses = board.presses.iter().filter(|(_, at)| matters(*at));
    let bumps = Some(board.bumps).filter(|bumps| bumps.until > board.now).unwrap_or_default();
    let mut module_entities = Vec::new();
    let state = record::State {
        feet: body.feet,
        facing: body.facing,
        velocity: body.velocity,
        drift: body.drift,
        carried: body.carried,
        up: Some(body.up).filter(|up| bits(*up) != bits(Vec3::Y)),
        wanted_up: Some(*parts.up.0).filter(|up| *up != body.up),
        size: Some(size).filter(|size| *size != Size::USUAL),
        is_settling: body.settling,
        is_crushed: body.crushed,
        ground: body.footing.map(|footing| record::Footing {
            offset: footing.offset,
            normal: footing.surface,
            plane: Some(footing.plane).filter(|plane| {
                plane.to_array().map(f64::to_bits) != footing.surface.to_array().map(f64::to_bits)
            }),
        }),
        last_stride: last.map_or(IVec3::ZERO, |last| bits(position).wrapping_sub(bits(last.position))),
        has_turned: last.is_some_and(|last| last.quat() != rotation),

        clock: board.now.0,
        modules: modules(parts.state, &mut module_entities)?,
        gravity: record::Gravity {
            rising: board.gravity.rising,
            falling: Some(board.gravity.falling).filter(|falling| *falling != board.gravity.rising),
            terminal_speed: board.gravity.terminal_speed,
            soft_speed: board.gravity.soft_speed,
        },
        grounded_at: when(board.grounded_at),
        flight_start: when(board.flight_start),
        flight: (board.flight != Flight::FALL).then(|| flight(&board.flight)),
        risen: board.risen,
        fallen: board.fallen,
        phase: board.last_phase.into(),
        progress: parts.view.progress,
        hold: board.hold.map(|hold| record::Hold {
            kind: hold.kind.into(),
            point: hold.point,
            normal: hold.normal,
        }),
        is_hold_offered: board.is_hold_offered,
        dropped_at: when(board.dropped_at),
        carried_angle: board.carried_angle,
        untold_step: board.untold_step,
        bumps_until: when(bumps.until),
        strayed: bumps.strayed,
        blocked_by: board.blocked_by.map(hit),
        wall_hit: wall_hit.map(hit),
        landing: Some(board.landing).filter(|landing| *landing != Landing::default()).map(|landing| {
            let Landing { at, flight, speed, time_left } = landing;
            record::Landing { at: when(at), flight: flight.into(), speed, time_left }
        }),

        intent: record::Intent {
            movement: intent.movement,
            look: intent.look,
            root_velocity: intent.root_velocity,
            held: intent.held().iter().copied().map(Button::of).collect(),
            pressed: intent.pressed().iter().copied().map(Button::of).collect(),
            packet: intent.packet(),
        },
        presses: presses.map(|&(button, at)| (Button::of(button), when(at))).collect(),
        last_packed: board.last_packed,
        commands: commands(&parts.inbox_with_edits(), world)?,
        ledger: plan.ledger().and_then(Ledger::save),
        scale: Some(plan.size()).filter(|scale| *scale != 1.0),
    };
    let links = match inbox.resumption() {
        Some(loaded) => loaded.links.clone(),
        None => links(parts.state, wall_hit, world),
    };
    let entities = Links { of_modules: module_entities.into_iter().map(Id).collect(), ..links };
    let record = Arc::new(Record { version: Version, state, entities });
    record.validate().and_then(|()| record.check_size()).map(|()| record)
}

pub(super) fn bits(vector: Vec3) -> IVec3 {
    IVec3::from(vector.to_array().map(|part| part.to_bits().cast_signed()))
}

fn flight(flight: &Flight) -> record::Flight {
    let Flight { name, gravity_scale, control, control_delay, free_speed, forbids, cut } = *flight;
    record::Flight {
        name: name.into(),
        gravity_scale,
        control,
        control_delay,
        free_speed,
        forbids: forbids.iter().map(|&kind| kind.into()).collect(),
        cut: cut.map(|(button, height)| (Button::of(button), height)),
    }
}

fn modules(
    CharacterState { board, plan, inbox, .. }: &CharacterState,
    entities: &mut Vec<Entity>,
) -> Result<SmallVec<[SavedModule; 2]>, SaveError> {
    let mut modules = SmallVec::<[_; 2]>::from_iter(board.all_running().map(|running| SavedModule {
        name: running.info.name.into(),
        since: When::of(running.since, board.now),
        state: Blob::default(),
    }));
    let mut states = SmallVec::<[(&'static str, &StateCodec, &dyn Any, Option<&dyn Any>); 8]>::new();
    for entry in plan.roster.entries.iter().filter(|entry| !entry.removed || board.runs(entry.info.name)) {
        if entry.has_state() {
            let codec = entry.codec.ok_or(SaveError::UnsavedModule(entry.info.name))?;
            let fresh = Some(entry.module.fresh_state());
            states
                .extend(plan.state_to_save(entry, board).map(|state| (entry.info.name, codec, state, fresh)));
        }
    }
    let waiting = inbox.resumption().into_iter().flat_map(|loaded| &loaded.waiting);
    states.extend(waiting.map(|waiting| (waiting.module, waiting.codec, &*waiting.state as &dyn Any, None)));
    states.sort_unstable_by_key(|(name, ..)| *name);

    for (name, codec, state, fresh) in states {
        let known = entities.len();
        let bytes = (codec.encode)(state, entities).map_err(|_| SaveError::UnwritableState(name))?;
        let is_fresh = |fresh| (codec.encode)(fresh, &mut Vec::new()).is_ok_and(|fresh| fresh == bytes);
        if entities.len() == known && fresh.is_some_and(is_fresh) {
            continue;
        }
        match modules.iter_mut().find(|module| module.name == name) {
            Some(running) => running.state = Blob(bytes),
            None => modules.push(SavedModule { name: name.into(), since: When::Never, state: Blob(bytes) }),
        }
    }
    Ok(modules)
}

fn commands(inbox: &Inbox, world: &World) -> Result<Vec<record::Command>, SaveError> {
    let mut saved = Vec::new();
    for command in inbox.iter() {
        saved.push(match *command {
            Command::Teleport { feet, velocity } => record::Command::Teleport { feet, velocity },
            Command::Face(facing) => record::Command::Face(facing),
            Command::WriteVelocity { velocity, change } => {
                record::Command::WriteVelocity { velocity, change }
            }
            Command::Nudge(motion) => record::Command::Nudge(motion),
            Command::Start(module) => record::Command::Start(module.into()),
            Command::LetGo => record::Command::LetGo,
            Command::Tell { ref letter, type_name, outlasts_teleport } => {
                let letter: &dyn Any = &**letter;
                let mut declared = world.resource::<ModuleRegistry>().messages.iter();
                let declared = declared.find(|(_, codec)| codec.type_id == letter.type_id());
                let &(name, codec) = declared.ok_or(SaveError::UnsavedMessage(type_name))?;
                let bytes =
                    (codec.encode)(letter, &mut Vec::new()).map_err(|_| SaveError::UnwritableState(name))?;
                record::Command::Tell { name: name.into(), message: Blob(bytes), outlasts_teleport }
            }
            // The record has these elsewhere.
            Command::TurnUp(_) | Command::Collect(_) | Command::Resume(_) => continue,
        });
    }
    Ok(saved)
}

fn links(
    CharacterState { body, board, inbox, .. }: &CharacterState,
    wall_hit: Option<WallHit>,
    world: &World,
) -> Links {
    let link = |entity| Link { id: Id(entity), fingerprint: fingerprint(entity, world).unwrap_or_default() };
    let pickups = inbox.iter().filter_map(|command| match *command {
        Command::Collect(pickup) => Some(link(pickup)),
        _ => None,
    });
    Links {
        ground: body.footing.map(|footing| link(footing.collider)),
        wall_hit: wall_hit.map(|hit| link(hit.collider)),
        blocked_by: board.blocked_by.map(|hit| link(hit.collider)),
        hold: board.hold.map(|hold| link(hold.collider)),
        afloat_in: board.afloat_in.map(link),
        embedded_in: body.embedded_in.iter().copied().map(link).collect(),
        pickups: pickups.collect(),
        of_modules: Vec::new(),
        mob_lot: body.mob_lot,
    }
}

/// That of a collider, or of the first one under a pickup that is none itself.
fn fingerprint(entity: Entity, world: &World) -> Option<Fingerprint> {
    let entity = world.get_entity(entity).ok()?;
    let Some(&shape) = entity.get::<ShapeKey>() else {
        return entity.get::<Children>()?.iter().find_map(|child| fingerprint(child, world));
    };
    let [_, pose] = entity.get::<PoseHistory>()?.poses()?;
    Some(Fingerprint::new(shape, pose, entity.contains::<IsCharacter>()))
}
