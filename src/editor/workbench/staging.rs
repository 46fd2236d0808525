//! Setting the stage: building the level, adding characters, and taking them to stations.

use std::{path::Path, sync::Arc};

use avian3d::prelude::*;
use bevy::prelude::*;

use super::{
    level_art,
    recorder::Recorder,
    stage::{Stage, selected_index},
};
use crate::{
    appearance::{CameraSettings, Perspective},
    arbiter::Verdicts,
    editor::{
        document::{Document, Edited, Source},
        panels::{
            camera::usual_view,
            rulebook::{LevelNames, Trials},
        },
        selection::Selection,
    },
    file::{Findings, Problems, Severity},
    level::{Level, LevelPiece},
    module::{CharacterEvent, CharacterMessage, CharacterView, Emitted, ModuleRegistry, Slot},
    player::{CharacterCamera, Figure, ViewDirection},
    preset::Preset,
    rulebook::RuleEvent,
    scenario::Actor,
    scenery::LevelClock,
};

/// A character that is this far under the lowest piece has fallen off the world, in metres.
const ABYSS: f32 = 15.0;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, (respawn_fallen, follow_with_camera, log_states, log_rule_events))
        // After a camera has got its own values back from settings that are gone.
        .add_systems(Last, take_usual_view);
}

/// A character, apart from its entity.
struct Cast {
    document: Document,
    preset: Preset,
    at: Vec3,
    facing: Dir3,
}

pub(in crate::editor) fn open_level(path: &Path, registry: &ModuleRegistry) -> Result<Level, Problems> {
    let findings = Findings::default();
    let level = Level::open(path, registry.markers(), &findings);
    Ok(findings.conclude(level, Severity::Warning)?.0)
}

pub(super) fn begin(world: &mut World, level: Level, source: Source) {
    world.spawn(CharacterCamera { sensitivity: 0.0, ..default() });
    let start = level.start();
    let cast = Cast {
        preset: source.saved.clone(),
        document: Document::new(source),
        at: start.translation,
        facing: start.forward(),
    };
    build(world, Arc::new(level), vec![cast], 0);
    look_along(world, start.forward());
}

/// Starts the level and the recording again, with the characters where they are.
pub(super) fn restart(world: &mut World) {
    rebuild(world, |_, _, _| {});
}

pub(super) fn change_level(world: &mut World, level: Level) {
    world.resource_mut::<Stage>().station = None;
    level_art::read_again(&level, world);
    let start = level.start();
    rebuild(world, |old, cast, _| {
        for (index, one) in cast.iter_mut().enumerate() {
            (one.at, one.facing) = (start * (Vec3::X * index as f32), start.forward());
        }
        *old = Arc::new(level);
    });
    look_along(world, start.forward());
}

/// Adds a character beside the selected one, and selects it.
pub(super) fn add_character(world: &mut World, source: Source) {
    rebuild(world, |_, cast, selected| {
        let (at, facing) = cast
            .get(*selected)
            .map_or((Vec3::ZERO, Dir3::NEG_Z), |one| (one.at + one.facing.cross(Vec3::Y), one.facing));
        *selected = cast.len();
        cast.push(Cast { preset: source.saved.clone(), document: Document::new(source), at, facing });
    });
}

pub(super) fn remove_selected(world: &mut World) {
    rebuild(world, |_, cast, selected| {
        if cast.len() > 1 {
            cast.remove(*selected);
            *selected = selected.saturating_sub(1);
        }
    });
}

/// A scenario's characters are all there from its first tick, so any change of them starts a new recording.
fn rebuild(world: &mut World, change: impl FnOnce(&mut Arc<Level>, &mut Vec<Cast>, &mut usize)) {
    let (mut level, characters) =
        (world.resource::<Stage>().level.clone(), world.resource::<Stage>().characters.clone());
    let mut selected = selected_index(world);
    let retire = |character| {
        let preset = Edited::of(world, character)?.preset();
        let mut entity = world.entity_mut(character);
        let facing = Dir3::new(entity.get::<CharacterView>()?.facing).unwrap_or(Dir3::NEG_Z);
        let cast = Cast { preset, at: entity.get::<Position>()?.0, facing, document: entity.take()? };
        entity.despawn();
        Some(cast)
    };
    let mut cast = characters.into_iter().filter_map(retire).collect();
    for piece in world.query_filtered::<Entity, With<LevelPiece>>().iter(world).collect::<Vec<_>>() {
        world.despawn(piece);
    }
    change(&mut level, &mut cast, &mut selected);
    build(world, level, cast, selected);
}

fn build(world: &mut World, level: Arc<Level>, cast: Vec<Cast>, selected: usize) {
    for index in 0..level.pieces.len() {
        level.spawn_piece(index, world, &mut level_art::add_look);
    }
    let (mut actors, mut characters) = (Vec::new(), Vec::new());
    for (index, Cast { document, preset, at, facing }) in cast.into_iter().enumerate() {
        let actor = Actor { preset: Arc::new(preset), at, facing, up: Dir3::Y, input: Vec::new() };
        let character = actor.spawn(world);
        let figure = Figure { color: Color::hsl((5.0 + 137.5 * index as f32) % 360.0, 0.75, 0.55) };
        world.entity_mut(character).insert((
            document,
            figure,
            Name::new(format!("Character {}", index + 1)),
            Verdicts::default(),
            ViewDirection::default(),
        ));
        actors.push(actor);
        characters.push(character);
    }
    world.flush();
    let start = level.start();
    let lowest = level
        .colliders()
        .map(|(collider, pose)| collider.aabb(pose.translation, pose.rotation).min.y)
        .fold(start.translation.y, f32::min);
    world.resource_mut::<Selection>().character = characters.get(selected).copied();
    let names = level.names();
    let [meters, modifiers] =
        [names.meters, names.modifiers].map(|names| names.into_iter().map(str::to_owned).collect());
    world.insert_resource(LevelNames { meters, modifiers });
    world.insert_resource(Trials::default());
    world.insert_resource(LevelClock::default());
    world.insert_resource(Recorder::new(actors));
    world.resource_mut::<Time<Virtual>>().unpause();
    let station = world.get_resource::<Stage>().and_then(|stage| stage.station);
    world.insert_resource(Stage { level, characters, station, start, abyss: lowest - ABYSS });
}

/// Takes the selected character to a station, or back to the last one.
pub(super) fn visit(world: &mut World, station: Option<usize>) {
    let mut stage = world.resource_mut::<Stage>();
    stage.station = station.or(stage.station);
    let (home, index) = (stage.home(), selected_index(world));
    world.resource_mut::<Recorder>().teleport(index, home);
    world.resource_mut::<Time<Virtual>>().unpause();
    look_along(world, home.1);
}

fn look_along(world: &mut World, way: Dir3) {
    for mut camera in world.query::<&mut CharacterCamera>().iter_mut(world).filter(|it| !it.is_fixed()) {
        camera.yaw = ops::atan2(-way.x, -way.z).to_degrees();
    }
}

fn respawn_fallen(stage: Res<Stage>, mut recorder: ResMut<Recorder>, positions: Query<&Position>) {
    for (index, character) in stage.characters.iter().enumerate() {
        if !recorder.is_rewound() && positions.get(*character).is_ok_and(|feet| feet.y < stage.abyss) {
            recorder.teleport(index, stage.home());
        }
    }
}

fn follow_with_camera(selection: Res<Selection>, mut camera: Single<&mut CharacterCamera>) {
    camera.target = selection.character.unwrap_or(camera.target);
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
