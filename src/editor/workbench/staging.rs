//! Setting the stage: building the level, adding characters, and taking them to stations.

use std::sync::Arc;

use avian3d::prelude::*;
use bevy::{platform::collections::HashMap, prelude::*};

use super::{
    free_camera::FreeCamera,
    level_art,
    recorder::{Recorder, Replaying},
    stage::{Stage, place, selected_index},
};
use crate::{
    appearance::{CameraSettings, Perspective},
    arbiter::Verdicts,
    editor::{
        document::{Document, Edited, Revision},
        level_document::LevelDocument,
        panels::{
            camera::usual_view,
            inspector::Inspector,
            rulebook::{LevelNames, Trials},
        },
        selection::Selection,
        source::Source,
    },
    level::{Level, LevelPiece, draft::Kind},
    module::{CharacterEvent, CharacterMessage, CharacterView, Emitted, ModuleRegistry, Slot},
    player::{CharacterCamera, Figure, ViewDirection},
    rulebook::RuleEvent,
    scenario::{Actor, Scenario},
    scenery::LevelClock,
};

/// A character that is this far under the lowest piece has fallen off the world, in metres.
const ABYSS: f32 = 15.0;

/// The tick that the editor has of its own. A recording may bring another.
#[derive(Resource)]
struct OwnTick(std::time::Duration);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Stage>()
        .add_systems(
            Update,
            (follow_edits.before(Replaying), respawn_fallen, follow_with_camera, log_states, log_rule_events),
        )
        // After a camera has got its own values back from settings that are gone.
        .add_systems(Last, take_usual_view);
}

/// A character, apart from its entity.
struct Cast {
    document: Document,
    actor: Actor,
}

impl Cast {
    fn new(source: Source, at: Vec3, facing: Dir3) -> Self {
        Self {
            actor: Actor::at_rest(source.saved.clone().into(), at, facing),
            document: Document::new(source),
        }
    }

    fn put(&mut self, at: Vec3, facing: Dir3) {
        (self.actor.at, self.actor.facing) = (at, facing);
    }
}

/// All that a recording starts from.
struct Setup {
    level: Arc<Level>,
    cast: Vec<Cast>,
    selected: usize,
}

pub(super) fn begin(world: &mut World, document: LevelDocument, source: Source) {
    world.spawn(CharacterCamera { sensitivity: 0.0, ..default() });
    world.insert_resource(OwnTick(world.resource::<Time<Fixed>>().timestep()));
    let level = document.level().clone();
    let start = level.start();
    world.insert_resource(document);
    build(
        world,
        Setup { level, cast: vec![Cast::new(source, start.translation, start.forward())], selected: 0 },
    );
    look_along(world, start.forward());
    show_card(world, 0);
}

/// Opens the card of the module that a station is for.
fn show_card(world: &mut World, station: usize) {
    let name =
        world.resource::<Stage>().level.stations.get(station).and_then(|station| station.module.as_ref());
    let module =
        name.and_then(|name| world.resource::<ModuleRegistry>().find(name)).map(|module| module.info().name);
    world.resource_mut::<Inspector>().wanted = module;
}

/// Starts the level and the recording again, with the characters where they are.
pub(super) fn restart(world: &mut World) {
    rebuild(world, |_| {});
}

pub(super) fn change_level(world: &mut World, document: LevelDocument) {
    level_art::read_again(document.level(), world);
    world.insert_resource(document);
    go_home(world);
}

/// To the spawn of the user's own level.
pub(super) fn go_home(world: &mut World) {
    let (level, tick) = (world.resource::<LevelDocument>().level().clone(), world.resource::<OwnTick>().0);
    let start = level.start();
    world.resource_mut::<Stage>().station = None;
    world.resource_mut::<Time<Fixed>>().set_timestep(tick);
    rebuild(world, |setup| {
        for (index, one) in setup.cast.iter_mut().enumerate() {
            one.put(start * (Vec3::X * index as f32), start.forward());
        }
        setup.level = level;
    });
    look_along(world, start.forward());
}

/// Has the selected character play a scenario of one character, in its level.
pub(super) fn watch(world: &mut World, scenario: &Scenario) {
    let Some(actor) = scenario.actors.first() else { return };
    let selected = selected_index(world);
    play(world, scenario, &[selected], false);
    let way = actor.input.iter().find_map(|entry| Dir3::new(entry.movement?).ok());
    // A proof is seen best from its side.
    let is_proof = world.resource::<Stage>().is_away;
    look_along(
        world,
        if is_proof { Dir3::new_unchecked(Vec3::new(0.6, 0.0, -0.8)) } else { way.unwrap_or(actor.facing) },
    );
    debug!("watching");
}

/// Plays a saved recording, with its own presets. The user's are kept, as by any switch.
pub(super) fn replay(world: &mut World, mut scenario: Scenario) {
    let own = world.resource::<LevelDocument>();
    if scenario.level.source == Some(own.in_a_scenario()) {
        scenario.level = own.level().clone();
    }
    for (index, actor) in scenario.actors.iter().enumerate() {
        let source = Source::unnamed((*actor.preset).clone(), world.resource());
        match world
            .resource::<Stage>()
            .characters
            .get(index)
            .copied()
            .and_then(|character| Edited::of(world, character))
        {
            Some(mut edited) => edited.switch_to(Revision::as_saved(source)),
            None => add_character(world, source),
        }
    }
    world.resource_mut::<Selection>().character = world.resource::<Stage>().characters.first().copied();
    play(world, &scenario, &Vec::from_iter(0..scenario.actors.len()), true);
    look_along(world, scenario.actors[0].facing);
    debug!("replaying");
}

/// `players` are the characters that take the scenario's parts.
fn play(world: &mut World, scenario: &Scenario, players: &[usize], pauses_after: bool) {
    world.resource_mut::<Stage>().station = None;
    world.resource_mut::<Time<Fixed>>().set_timestep_hz(scenario.tick_rate);
    let parts = || players.iter().copied().zip(&scenario.actors);
    rebuild(world, |setup| {
        setup.level = scenario.level.clone();
        setup.cast.iter_mut().for_each(|one| one.put(scenario.actors[0].at, scenario.actors[0].facing));
        for (index, actor) in parts() {
            setup.cast[index].put(actor.at, actor.facing);
            setup.cast[index].actor.up = actor.up;
        }
    });
    // The others would be in their way.
    let characters = world.resource::<Stage>().characters.clone();
    for (_, other) in characters.into_iter().enumerate().filter(|(index, _)| !players.contains(index)) {
        world.entity_mut(other).insert(Sensor);
    }
    let inputs = parts().map(|(index, actor)| (index, actor.input.clone()));
    world.resource_mut::<Recorder>().play(inputs, scenario.ticks(), pauses_after);
}

/// Adds a character beside the selected one, and selects it.
pub(super) fn add_character(world: &mut World, source: Source) {
    rebuild(world, |Setup { cast, selected, .. }| {
        let beside = cast
            .get(*selected)
            .map(|Cast { actor, .. }| (actor.at + actor.facing.cross(Vec3::Y), actor.facing));
        let (at, facing) = beside.unwrap_or((Vec3::ZERO, Dir3::NEG_Z));
        *selected = cast.len();
        cast.push(Cast::new(source, at, facing));
    });
}

pub(super) fn remove_selected(world: &mut World) {
    rebuild(world, |Setup { cast, selected, .. }| {
        if cast.len() > 1 {
            cast.remove(*selected);
            *selected = selected.saturating_sub(1);
        }
    });
}

/// A scenario's characters are all there from its first tick, so any change of them starts a new recording.
fn rebuild(world: &mut World, change: impl FnOnce(&mut Setup)) {
    let (stage, selected) = (world.resource::<Stage>(), selected_index(world));
    let level = if stage.is_away { &stage.level } else { world.resource::<LevelDocument>().level() }.clone();
    let characters = stage.characters.clone();
    let retire = |character| {
        let preset = Edited::of(world, character)?.preset();
        let mut entity = world.entity_mut(character);
        let facing = Dir3::new(entity.get::<CharacterView>()?.facing).unwrap_or(Dir3::NEG_Z);
        let cast = Cast {
            actor: Actor::at_rest(preset.into(), entity.get::<Position>()?.0, facing),
            document: entity.take()?,
        };
        entity.despawn();
        Some(cast)
    };
    let mut setup = Setup { level, cast: characters.into_iter().filter_map(retire).collect(), selected };
    for piece in world.query_filtered::<Entity, With<LevelPiece>>().iter(world).collect::<Vec<_>>() {
        world.despawn(piece);
    }
    change(&mut setup);
    build(world, setup);
}

fn build(world: &mut World, Setup { level, cast, selected }: Setup) {
    for index in 0..level.pieces.len() {
        level.spawn_piece(index, world, &mut level_art::add_look);
    }
    let (mut actors, mut characters) = (Vec::new(), Vec::new());
    for (index, Cast { document, actor }) in cast.into_iter().enumerate() {
        let character = actor.spawn(world);
        let figure = Figure { color: Color::hsl((5.0 + 137.5 * index as f32) % 360.0, 0.75, 0.55) };
        let name = Name::new(format!("Character {}", index + 1));
        world.entity_mut(character).insert((
            document,
            figure,
            name,
            Verdicts::default(),
            ViewDirection::default(),
        ));
        actors.push(actor);
        characters.push(character);
    }
    world.flush();
    world.resource_mut::<Selection>().character = characters.get(selected).copied();
    world.resource_mut::<Stage>().characters = characters;
    take_level(world, level);
    world.insert_resource(Trials::default());
    world.insert_resource(LevelClock::default());
    world.insert_resource(Recorder::new(actors));
    world.resource_mut::<Time<Virtual>>().unpause();
}

/// Notes what follows from the level whose pieces have been spawned.
fn take_level(world: &mut World, level: Arc<Level>) {
    let names = level.names();
    let [meters, modifiers] =
        [names.meters, names.modifiers].map(|names| names.into_iter().map(str::to_owned).collect());
    world.insert_resource(LevelNames { meters, modifiers });
    let (document, start) = (world.resource::<LevelDocument>(), level.start());
    let bottoms =
        level.colliders().map(|(collider, pose)| collider.aabb(pose.translation, pose.rotation).min.y);
    let abyss = bottoms.fold(start.translation.y, f32::min) - ABYSS;
    let (is_away, built) =
        (!Arc::ptr_eq(&level, document.level()), document.draft().of(Kind::Piece).cloned().collect());
    if is_away {
        // What is not on the screen is not edited.
        world.resource_mut::<LevelDocument>().selected.clear();
    }
    let stage = world.resource_mut::<Stage>().into_inner();
    *stage = Stage { level, is_away, built, start, abyss, ..std::mem::take(stage) };
}

/// Spawns again the pieces that have been edited, and no others.
fn follow_edits(world: &mut World) {
    let (stage, document) = (world.resource::<Stage>(), world.resource::<LevelDocument>());
    if stage.is_away || Arc::ptr_eq(&stage.level, document.level()) {
        return;
    }
    let (level, built, time) =
        (document.level().clone(), stage.built.clone(), world.resource::<LevelClock>().0);
    let mut wanted = HashMap::<_, _>::from_iter(
        document.draft().of(Kind::Piece).enumerate().map(|(index, item)| (item.id, (index, item.clone()))),
    );
    let mut has_changed = false;
    for (entity, LevelPiece(old_index)) in
        Vec::from_iter(world.query::<(Entity, &LevelPiece)>().iter(world).map(|(it, piece)| (it, *piece)))
    {
        let old = &built[old_index];
        // A glTF scene would flicker if it were spawned for each frame of a drag.
        let is_moved_scene = |item: &crate::level::draft::Item| {
            item.file().is_some()
                && item.pose() != old.pose()
                && old.placed(item.pose()) == item.keys
                && item.keys.get("motion").is_none()
        };
        match wanted.get(&old.id).filter(|(_, item)| Arc::ptr_eq(item, old) || is_moved_scene(item)).cloned()
        {
            Some((index, item)) => {
                wanted.remove(&old.id);
                world
                    .get_mut(entity)
                    .into_iter()
                    .for_each(|mut known: Mut<LevelPiece>| known.bypass_change_detection().0 = index);
                if !Arc::ptr_eq(&item, old) {
                    place(&mut world.entity_mut(entity), item.pose());
                    has_changed = true;
                }
            }
            None => has_changed |= world.despawn(entity),
        }
    }
    let mut missing = Vec::from_iter(wanted.into_values().map(|(index, _)| index));
    missing.retain(|index| level.pieces[*index].remove_at.is_none_or(|end| end > time));
    missing.sort_unstable();
    for &index in &missing {
        let entity = level.spawn_piece(index, world, &mut level_art::add_look);
        place(&mut world.entity_mut(entity), level.pieces[index].pose_at(time));
    }
    world.flush();
    take_level(world, level);
    if has_changed || !missing.is_empty() {
        world.resource_mut::<Recorder>().level_edits += 1;
        debug!("rebuilt {} pieces", missing.len());
    }
}

/// Takes the selected character to a station, or back to the last one.
pub(super) fn visit(world: &mut World, station: Option<usize>) {
    let mut stage = world.resource_mut::<Stage>();
    stage.station = station.or(stage.station);
    let (feet, facing) = stage.home();
    teleport(world, feet, Some(facing));
    look_along(world, facing);
    station.inspect(|station| show_card(world, *station));
}

pub(super) fn teleport(world: &mut World, feet: Vec3, facing: Option<Dir3>) {
    let index = selected_index(world);
    world.resource_mut::<Recorder>().teleport(index, feet, facing);
    world.resource_mut::<Time<Virtual>>().unpause();
}

/// From behind the character, at the usual pitch.
fn look_along(world: &mut World, way: Dir3) {
    world.insert_resource(FreeCamera(None));
    let own = world.resource::<Selection>().character.and_then(|it| world.get::<CameraSettings>(it)).cloned();
    for mut camera in world.query::<&mut CharacterCamera>().iter_mut(world).filter(|it| !it.is_fixed()) {
        let usual = if camera.perspective == Perspective::FirstPerson {
            0.0
        } else {
            CharacterCamera::default().pitch
        };
        camera.pitch = own.as_ref().and_then(|own| own.pitch).unwrap_or(usual);
        camera.yaw = ops::atan2(-way.x, -way.z).to_degrees();
    }
}

fn respawn_fallen(stage: Res<Stage>, mut recorder: ResMut<Recorder>, positions: Query<&Position>) {
    for (index, character) in stage.characters.iter().enumerate() {
        if !recorder.is_rewound()
            && !recorder.is_scripted()
            && positions.get(*character).is_ok_and(|feet| feet.y < stage.abyss)
        {
            let (feet, facing) = stage.home();
            recorder.teleport(index, feet, Some(facing));
        }
    }
}

fn follow_with_camera(
    selection: Res<Selection>,
    free: Res<FreeCamera>,
    mut camera: Single<&mut CharacterCamera>,
) {
    camera.target = selection.character.filter(|_| free.0.is_none()).unwrap_or(Entity::PLACEHOLDER);
}

/// A preset with no camera of its own starts in the view that suits it, until the user says otherwise.
fn take_usual_view(
    documents: Query<(&Document, Has<CameraSettings>)>,
    mut camera: Single<&mut CharacterCamera>,
    mut last: Local<Option<Perspective>>,
) {
    let Ok((document, has_settings)) = documents.get(camera.target) else { return };
    let usual = (!has_settings).then(|| usual_view(&document.source.saved));
    if let Some(view) = usual.filter(|_| *last != usual) {
        camera.take_view(&CameraSettings::new(view));
    }
    *last = usual;
}

/// With `RUST_LOG=bevy_character_modules=debug`, says what the characters do.
fn log_states(mut messages: MessageReader<CharacterMessage>, positions: Query<&Position>) {
    for message in messages.read() {
        let feet = positions.get(message.character).map(|feet| feet.0).unwrap_or_default();
        match message.event {
            CharacterEvent::StateChanged { slot: Slot::Movement, to, .. } => {
                debug!("state {} near {feet:.2}", to.unwrap_or("none"));
            }
            CharacterEvent::Hit { .. } => debug!("hit a wall near {feet:.2}"),
            _ => {}
        }
    }
}

fn log_rule_events(mut messages: MessageReader<Emitted<RuleEvent>>) {
    messages.read().for_each(|emitted| debug!("{:?}", emitted.message));
}
