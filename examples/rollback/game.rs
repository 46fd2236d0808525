//! A headless game of two players that bevy_ggrs can roll back.

use std::time::Duration;

use avian3d::prelude::*;
use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_character_modules::{CharacterSnapshot, PackedIntent, PoseHistory, prelude::*, rules::*};
use bevy_ggrs::{LoadWorld, LocalInputs, LocalPlayers, RollbackFrameCount, SaveWorld, prelude::*};

pub type Config = GgrsConfig<PackedIntent>;

pub const TICK_RATE: usize = 64;

#[derive(Component)]
struct Player(usize);

#[derive(Component)]
struct Platform;

/// All that rollback takes.
fn rollback(app: &mut App) {
    app.add_plugins((
        GgrsPlugin::<Config>::default(),
        PhysicsPlugins::new(GgrsSchedule),
        CharacterModulesPlugin::in_schedule(GgrsSchedule),
    ))
    .insert_resource(RollbackFrameRate(TICK_RATE))
    // Characters.
    .add_systems(SaveWorld, CharacterSnapshot::save_all.before(SaveWorldSystems::Checksum))
    .add_systems(LoadWorld, CharacterSnapshot::restore_all.after(LoadWorldSystems::Mapping))
    .rollback_component_with_clone::<CharacterSnapshot>()
    .checksum_component(CharacterSnapshot::checksum)
    // Platforms.
    .rollback_component_with_copy::<Position>()
    .rollback_component_with_copy::<Rotation>()
    .rollback_component_with_copy::<Transform>()
    .rollback_component_with_copy::<PoseHistory>()
    // Pickups.
    .rollback_component_with_copy::<PickupState>()
    .add_systems(ReadInputs, read_local_inputs)
    .add_systems(GgrsSchedule, (apply_inputs, drive_platform).chain().before(PhysicsSystems::First));
}

fn read_local_inputs(mut commands: Commands, players: Res<LocalPlayers>, frame: Res<RollbackFrameCount>) {
    let inputs =
        players.0.iter().map(|&player| (player, PackedIntent::take(&mut script(player, frame.0), &[])));
    commands.insert_resource(LocalInputs::<Config>(inputs.collect()));
}

fn apply_inputs(inputs: Res<PlayerInputs<Config>>, mut players: Query<(&Player, &mut Intent)>) {
    for (player, mut intent) in &mut players {
        *intent = inputs[player.0].0.unpack(&[]);
    }
}

fn drive_platform(
    frame: Res<RollbackFrameCount>,
    platform: Single<(&mut LinearVelocity, &mut AngularVelocity), With<Platform>>,
) {
    let (mut velocity, mut spin) = platform.into_inner();
    let way = if frame.0 / 90 % 2 == 0 { 1.0 } else { -1.0 };
    (velocity.0, spin.0) = (Vec3::new(2.0, 0.5, 0.0) * way, Vec3::Y * 0.2 * way);
}

/// Stands in for a keyboard. The first player hangs from a ledge and pulls up. The second rides
/// the platform and climbs its wall. Then both run in circles.
fn script(player: usize, frame: i32) -> Intent {
    let (jumps_at, pushes) =
        [(40, (20..68).contains(&frame) || (130..190).contains(&frame)), (50, (30..260).contains(&frame))]
            [player];
    let mut intent = Intent::default();
    if frame >= 300 {
        intent.movement = Quat::from_rotation_y(frame as f32 * 0.1) * Vec3::Z * 0.7;
    } else if pushes {
        intent.movement = Vec3::NEG_Z;
    }
    intent.set(
        IntentButton::JUMP,
        (jumps_at..jumps_at + 30).contains(&frame) || (frame > 300 && frame % 50 < 20),
    );
    if frame != jumps_at && (frame <= 300 || frame % 50 != 0) {
        // Only the first frame of a hold is a press.
        PackedIntent::take(&mut intent, &[]);
    }
    intent
}

/// The game, with its preset loaded, ready for a `Session`. Each update is one tick.
pub fn app() -> App {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        TransformPlugin,
        AssetPlugin { watch_for_changes_override: Some(false), ..default() },
        rollback,
    ))
    .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / TICK_RATE as u32));
    app.finish();
    app.cleanup();
    // A preset that arrived during play would arrive in another tick on each peer.
    let preset: Handle<Preset> = app.world().resource::<AssetServer>().load(presets::MODERN_PLATFORMER);
    while !app.world().resource::<Assets<Preset>>().contains(&preset) {
        app.update();
    }

    let world = app.world_mut();
    world.spawn((
        RigidBody::Static,
        Collider::cuboid(200.0, 1.0, 200.0),
        Transform::from_xyz(0.0, -0.5, 0.0),
    ));
    world.spawn((RigidBody::Static, Collider::cuboid(6.0, 4.2, 8.0), Transform::from_xyz(0.0, 2.1, -6.0)));
    let wall = (Collider::cuboid(6.0, 5.0, 3.0), Climbable, Transform::from_xyz(0.0, 2.75, -3.0));
    let deck = (RigidBody::Kinematic, Collider::cuboid(10.0, 0.5, 10.0), SleepingDisabled);
    world.spawn((Platform, deck, Rollback, Transform::from_xyz(15.0, 0.25, 0.0), children![wall]));
    let star = Pickup::default().on("star").meter("stamina", -10.0).respawn(0.7);
    world.spawn((star, Collider::sphere(1.0), Sensor, Rollback, Transform::from_xyz(0.0, 3.5, -2.0)));
    let rulebook = Rulebook::default()
        .meter("stamina", Meter::new(100.0).refill(20.0, 0.5))
        .rule(name_of::<ClimbWall>(), Rule::default().drain("stamina", 10.0))
        .modifier("star", Modifier::default().seconds(0.5).scale(field_of::<GroundMove>("speed"), 1.2));
    for (player, at) in [Vec3::ZERO, Vec3::new(15.0, 0.5, 0.0)].into_iter().enumerate() {
        world.spawn((
            Player(player),
            CharacterPreset(preset.clone()),
            rulebook.clone(),
            Rollback,
            Transform::from_translation(at),
        ));
    }
    app
}
