//! Putting a record into a character. All that can fail is done before anything is changed.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    error::SaveError,
    links::{Link, Resumption, WaitingState},
    names::{intern, intern_all},
    record::{self, Record, Size, When},
    resume::take_up_waiting_states,
    take::bits,
};
use crate::{
    character::{
        inbox::{Command, Inbox},
        outcome::view_of_state,
        publish::Outside,
        snapshot::show_restored,
        state::CharacterState,
    },
    module::{
        AnyState, Board, Bumps, CharacterView, Flight, Gravity, Hold, Intent, Landing, ModuleRegistry,
        Moment, Running, Slot, WallHit,
    },
    motor::{Body, CharacterUp, Footing},
    rulebook::Ledger,
    scenery::PoseHistory,
};

/// Whether a character has been loaded since avian's last step.
#[derive(Resource, Default, PartialEq)]
pub(crate) struct HasLoaded(pub bool);

pub(super) fn load(record: &Record, character: &mut EntityWorldMut) -> Result<(), SaveError> {
    let saved = &record.state;
    let registry = character.get_resource::<ModuleRegistry>().ok_or(SaveError::NotACharacter)?;
    let mut board = board(record, registry)?;
    let resumption = modules(record, registry, &mut board)?;
    let inbox = inbox(saved, resumption, registry)?;

    let (mut state, mut outside) = character
        .get_components_mut::<(&mut CharacterState, Outside)>()
        .map_err(|_| SaveError::NotACharacter)?;
    let state = &mut *state;
    let size_before = state.body.collider_size();
    put_body(record, &mut state.body);
    state.board = board;
    state.inbox = inbox;
    let scale = saved.scale.unwrap_or(1.0);
    state.plan.load(&state.board, saved.ledger.as_ref().map(Ledger::load), scale, &mut state.body.motor);
    take_up_waiting_states(state);
    outside.show_loaded(state);

    let body = &state.body;
    let resized = Some(body.collider_size()).filter(|size| *size != size_before);
    let up = saved.wanted_up.unwrap_or(body.up);
    let view = CharacterView {
        progress: saved.progress,
        ..view_of_state(body, &state.board, body.motor.height * scale)
    };
    let last_position = bits(body.position()).wrapping_sub(saved.last_stride).to_array();
    let last_position = Vec3::from(last_position.map(|bits| f32::from_bits(bits.cast_unsigned())));
    // Others ask only whether it has turned. The opposite quaternion says so, and is the same rotation.
    let last_rotation = if saved.has_turned { -body.rotation() } else { body.rotation() };

    // One by one, since Bevy would check each pair of them for conflicts.
    if let Some(mut shown) = character.get_mut::<CharacterView>() {
        // The next tick tells the game how its contacts differ from those that it was last told of.
        *shown =
            CharacterView { ground: shown.ground, touching: std::mem::take(&mut shown.touching), ..view };
    }
    if let Some(mut intent) = character.get_mut::<Intent>() {
        put_intent(&saved.intent, &mut intent);
    }
    if let Some(mut wanted_up) = character.get_mut::<CharacterUp>() {
        wanted_up.0 =
            if up.is_normalized() { Dir3::new_unchecked(up) } else { Dir3::new(up).unwrap_or(Dir3::Y) };
    }
    if let Some(mut history) = character.get_mut::<PoseHistory>() {
        *history = PoseHistory::at(last_position, last_rotation);
    }
    show_restored(character, resized);
    if let Some(mut has_loaded) = character.get_resource_mut::<HasLoaded>() {
        has_loaded.0 = true;
    }
    Ok(())
}

/// It stands for its collider until the next step has looked for that.
fn entity(link: Option<Link>) -> Entity {
    link.unwrap_or_default().id.0
}

fn put_body(Record { state: saved, entities, .. }: &Record, body: &mut Body) {
    let Size { height, radius, skin } = saved.size.unwrap_or(Size::USUAL);
    *body = Body {
        feet: saved.feet,
        velocity: saved.velocity,
        drift: saved.drift,
        carried: saved.carried,
        facing: saved.facing,
        up: saved.up.unwrap_or(Vec3::Y),
        height,
        radius,
        skin,
        footing: saved.ground.map(|ground| Footing {
            collider: entity(entities.ground),
            offset: ground.offset,
            surface: ground.normal,
            plane: ground.plane.unwrap_or(ground.normal),
        }),
        settling: saved.is_settling,
        crushed: saved.is_crushed,
        embedded_in: default(),
        mob_lot: entities.mob_lot,
        is_placed: true,
        motor: body.motor.clone(),
        locked_axes: body.locked_axes,
        warned: body.warned,
        warned_of_intent: body.warned_of_intent,
    };
}

/// All of it but the running modules.
fn board(
    Record { state: saved, entities, .. }: &Record,
    registry: &ModuleRegistry,
) -> Result<Board, SaveError> {
    let now = Moment(saved.clock);
    let hit = |hit: Option<record::WallHit>, link| {
        hit.map(|record::WallHit { at, normal, velocity }| WallHit {
            at: at.moment(now),
            collider: entity(link),
            normal,
            velocity,
        })
    };
    let hold = |hold: &record::Hold| {
        let kind = intern(&hold.kind).ok_or(SaveError::Invalid("the kind of hold"))?;
        Ok(Hold::new(kind, entity(entities.hold), hold.point, hold.normal))
    };
    let record::Gravity { rising, falling, terminal_speed, soft_speed } = saved.gravity;
    Ok(Board {
        now,
        presses: saved.presses.iter().map(|(button, at)| (button.button(), at.moment(now))).collect(),
        running: [None; 3],
        passives: Vec::new(),
        gravity: Gravity { rising, falling: falling.unwrap_or(rising), terminal_speed, soft_speed },
        flight: saved.flight.as_ref().map_or(Ok(Flight::FALL), |saved| flight(saved, registry))?,
        flight_start: saved.flight_start.moment(now),
        risen: saved.risen,
        fallen: saved.fallen,
        carried_angle: saved.carried_angle,
        last_packed: saved.last_packed,
        grounded_at: saved.grounded_at.moment(now),
        landing: saved.landing.as_ref().map_or_else(Landing::default, |landing| Landing {
            at: landing.at.moment(now),
            flight: registry.flight(&landing.flight).unwrap_or(Flight::FALL.name),
            speed: landing.speed,
            time_left: landing.time_left,
        }),
        wall_hit: hit(saved.wall_hit, entities.wall_hit),
        blocked_by: hit(saved.blocked_by, entities.blocked_by),
        bumps: Bumps { until: saved.bumps_until.moment(now), strayed: saved.strayed },
        untold_step: saved.untold_step,
        hold: saved.hold.as_ref().map(hold).transpose()?,
        is_hold_offered: saved.is_hold_offered,
        afloat_in: None,
        dropped_at: saved.dropped_at.moment(now),
        last_phase: registry.phase(&saved.phase).unwrap_or_default(),
    })
}

fn flight(saved: &record::Flight, registry: &ModuleRegistry) -> Result<Flight, SaveError> {
    let Some(name) = registry.flight(&saved.name) else { return Ok(Flight::FALL) };
    Ok(Flight {
        name,
        gravity_scale: saved.gravity_scale,
        control: saved.control,
        control_delay: saved.control_delay,
        free_speed: saved.free_speed,
        forbids: intern_all(&saved.forbids).ok_or(SaveError::Invalid("what the flight forbids"))?,
        cut: saved.cut.map(|(button, height)| (button.button(), height)),
    })
}

/// Reads the states, and lists on the board the modules that run. Those that the app lacks are left out.
fn modules(record: &Record, registry: &ModuleRegistry, board: &mut Board) -> Result<Resumption, SaveError> {
    let entities = Vec::from_iter(record.entities.of_modules.iter().map(|id| id.0));
    let mut resumption =
        Resumption { links: record.entities.clone(), waiting: Vec::new(), has_lost_module: false };
    for (place, saved) in record.state.modules.iter().enumerate() {
        if record.state.modules[..place].iter().any(|earlier| earlier.name == saved.name) {
            return Err(SaveError::Invalid("modules, which lists one twice"));
        }
        let runs = !matches!(saved.since, When::Never);
        let Some(module) = registry.get(&saved.name) else {
            resumption.has_lost_module |= runs;
            continue;
        };
        let info = module.info();
        if !saved.state.0.is_empty() {
            let codec = module.codec().ok_or(SaveError::UnsavedModule(info.name))?;
            let state =
                (codec.decode)(&saved.state.0, &entities).map_err(|_| SaveError::ChangedState(info.name))?;
            resumption.waiting.push(WaitingState { module: info.name, codec, state });
        }
        let running = Running { info, since: saved.since.moment(board.now) };
        match info.slot {
            _ if !runs => {}
            Slot::Passive => board.passives.push(running),
            slot => _ = board.running[slot as usize].get_or_insert(running),
        }
    }
    Ok(resumption)
}

/// A command for a module or a message that the app lacks is left out.
fn inbox(
    saved: &record::State,
    resumption: Resumption,
    registry: &ModuleRegistry,
) -> Result<Inbox, SaveError> {
    let mut inbox = Inbox::default();
    inbox.post(Command::Resume(resumption.into()));
    for command in &saved.commands {
        inbox.post(match *command {
            record::Command::Teleport { feet, velocity } => Command::Teleport { feet, velocity },
            record::Command::Face(facing) => Command::Face(facing),
            record::Command::WriteVelocity { velocity, change } => {
                Command::WriteVelocity { velocity, change }
            }
            record::Command::Nudge(motion) => Command::Nudge(motion),
            record::Command::LetGo => Command::LetGo,
            record::Command::Start(ref name) => {
                let Some(module) = registry.get(name) else { continue };
                Command::Start(module.info().name)
            }
            record::Command::Tell { ref name, ref message, outlasts_teleport } => {
                let Some(&(name, codec)) = registry.messages.iter().find(|(known, _)| known == name) else {
                    continue;
                };
                let letter = (codec.decode)(&message.0, &[]).map_err(|_| SaveError::ChangedState(name))?;
                Command::Tell {
                    letter: Arc::<dyn AnyState>::from(letter),
                    type_name: name,
                    outlasts_teleport,
                }
            }
        });
    }
    Ok(inbox)
}

fn put_intent(saved: &record::Intent, intent: &mut Intent) {
    *intent = Intent::moving(saved.movement);
    intent.look = saved.look;
    intent.root_velocity = saved.root_velocity;
    saved.held.iter().for_each(|held| intent.set(held.button(), true));
    intent.clear_presses();
    saved.pressed.iter().for_each(|pressed| intent.tap(pressed.button()));
    intent.set_packet(saved.packet);
}
