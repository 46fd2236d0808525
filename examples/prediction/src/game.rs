//! The game that the server and the clients all run: a course, and a character with stamina.

use avian3d::prelude::*;
use bevy::{prelude::*, state::app::StatesPlugin};
use bevy_character_modules::{PoseHistory, prelude::*, rules::*};
use lightyear::prelude::*;
use serde::{Deserialize, Serialize};

use crate::netcode;

pub const PLAYERS: usize = 2;

/// Which player a character is, from 0.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Player(pub usize);

#[derive(Resource)]
pub struct Platformer(pub Handle<Preset>);

#[derive(Component)]
struct Platform;

/// Bevy, avian and the characters. lightyear's plugins come next.
pub fn engine(app: &mut App) {
    let assets = AssetPlugin { watch_for_changes_override: Some(false), ..default() };
    app.add_plugins((MinimalPlugins, TransformPlugin, StatesPlugin, assets))
        .add_plugins((PhysicsPlugins::default(), CharacterModulesPlugin));
}

pub fn shared(app: &mut App) {
    app.add_plugins(netcode::protocol)
        .add_systems(Startup, spawn_level)
        .add_systems(FixedUpdate, move_platform);
    app.component::<Player>().replicate();
}

pub fn server(app: &mut App) {
    app.add_plugins(netcode::server).add_observer(spawn_player);
}

pub fn client(app: &mut App) {
    app.add_plugins(netcode::client).add_systems(Update, take_control);
}

fn character(preset: &Platformer) -> impl Bundle + use<> {
    let rules = Rulebook::default()
        .meter("stamina", Meter::new(100.0).refill(25.0, 0.5))
        .rule(name_of::<Sprint>(), Rule::default().drain("stamina", 60.0))
        .rule(name_of::<Ladder>(), Rule::default().drain("stamina", 5.0));
    // A client cannot foresee where the other players are, so they pass through each other.
    let layers = CollisionLayers::new(0b10, LayerMask::DEFAULT);
    (CharacterPreset(preset.0.clone()), Sprint::default(), rules, layers)
}

fn spawn_player(
    connected: On<Add, Connected>,
    peers: Query<&RemoteId, With<LinkOf>>,
    preset: Res<Platformer>,
    mut players: Local<usize>,
    mut commands: Commands,
) {
    let Some(peer) = peers.get(connected.entity).ok().filter(|_| *players < PLAYERS) else { return };
    commands.entity(connected.entity).insert(ReplicationSender);
    commands.spawn((
        Player(*players),
        character(&preset),
        Transform::from_xyz(*players as f32, 0.0, 2.0),
        netcode::owned_by(connected.entity, peer.0),
    ));
    *players += 1;
}

fn take_control(
    own: Query<Entity, (With<Player>, With<Predicted>, Without<CharacterMotor>)>,
    preset: Res<Platformer>,
    mut commands: Commands,
) {
    for own in &own {
        commands.entity(own).insert((character(&preset), netcode::predicted()));
    }
}

/// Along -Z: a ledge, a ladder up a tower, and a platform behind that. Each app spawns its own.
fn spawn_level(mut commands: Commands, assets: Res<AssetServer>) {
    let block = |size: [f32; 3], center: [f32; 3]| {
        (Collider::cuboid(size[0], size[1], size[2]), Transform::from_translation(center.into()))
    };
    commands.spawn((RigidBody::Static, block([200.0, 1.0, 200.0], [0.0, -0.5, 0.0])));
    commands.spawn((RigidBody::Static, block([6.0, 4.2, 6.0], [0.0, 2.1, -9.0])));
    commands.spawn((RigidBody::Static, block([6.0, 9.0, 6.0], [0.0, 4.5, -15.0])));
    commands.spawn((RigidBody::Static, block([1.6, 4.8, 0.1], [0.0, 6.6, -11.95]), LadderSurface));
    commands.spawn((
        RigidBody::Kinematic,
        block([8.0, 0.5, 9.0], [0.0, 7.0, -23.0]),
        Platform,
        SleepingDisabled,
    ));
    commands.insert_resource(Platformer(assets.load(presets::MODERN_PLATFORMER)));
}

/// Its place follows from the tick alone, so it needs no packets and no rollback.
fn move_platform(
    timeline: Res<LocalTimeline>,
    platform: Single<(&mut Position, &mut PoseHistory), With<Platform>>,
) {
    let place = |tick: Tick| {
        let angle = (tick.0 % 400) as f32 / 400.0 * std::f32::consts::TAU;
        Vec3::new(2.0 * ops::sin(angle), 7.0 + 0.5 * ops::cos(angle), -23.0)
    };
    let (mut position, mut history) = platform.into_inner();
    position.0 = place(timeline.tick());
    *history = PoseHistory::at(place(timeline.tick() - 1), Quat::IDENTITY);
}
