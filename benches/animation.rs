//! What 100 running models cost a frame, beside Bevy's plain playback of one clip on the same rig.
//!
//! `cargo bench --profile dev --features editor --bench animation [-- MODEL.glb CLIP_INDEX]`

#[path = "../examples/make_art/art/mod.rs"]
mod generated;
#[path = "../tests/suite/art/headless.rs"]
mod headless;

use std::time::{Duration, Instant};

use avian3d::prelude::*;
use bevy::{ecs::schedule::SingleThreadedExecutor, prelude::*, time::TimeUpdateStrategy};
use bevy_character_modules::{
    art::{Model, ModelRig, Shadow},
    prelude::*,
};

const MODELS: usize = 100;
const ROUNDS: usize = 21;
const FRAMES: u32 = 32;

#[derive(Clone, Copy, PartialEq)]
enum Animation {
    /// The same scenes, at rest.
    None,
    Plain,
    Ours,
}

/// The time in `PostUpdate`, where animation, poses, IK and transforms are.
#[derive(Resource, Default)]
struct Spent(Duration);

fn crowd(animation: Animation, folder: &std::path::Path, clip: usize, slope: f32) -> App {
    let assets = AssetPlugin {
        file_path: folder.display().to_string(),
        watch_for_changes_override: Some(false),
        ..default()
    };
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins.set(TaskPoolPlugin { task_pool_options: TaskPoolOptions::with_num_threads(1) }),
        TransformPlugin,
    ));
    app.add_plugins((headless::headless(assets), PhysicsPlugins::default(), CharacterModulesPlugin));
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1)).init_resource::<Spent>().finish();
    let world = app.world_mut();
    world
        .resource_mut::<Schedules>()
        .iter_mut()
        .for_each(|(_, it)| _ = it.set_executor(SingleThreadedExecutor::new()));
    world.spawn((
        RigidBody::Static,
        Collider::cuboid(4e3, 0.01, 4e3),
        Transform::from_rotation(Quat::from_rotation_z(slope)),
    ));
    let scene = WorldAssetRoot(world.load_asset("model.glb#Scene0"));
    let run: Handle<AnimationClip> =
        world.load_asset(GltfAssetLabel::Animation(clip).from_asset("model.glb"));
    for index in 0..MODELS {
        let mut intent = Intent::default();
        // From a walk to a run, so that most blend two gaits.
        intent.movement = Vec3::NEG_Z * (0.3 + 0.7 * index as f32 / MODELS as f32);
        let modules = (CharacterMotor::default(), GroundMove::default(), AirMove::default(), Shadow::Off);
        let at = Quat::from_rotation_z(slope) * Vec3::new(2.0 * index as f32, 0.1, 0.0);
        let mut character = world.spawn((modules, intent, Transform::from_translation(at)));
        if animation == Animation::Ours {
            character.insert(Model::new("model.glb"))
        } else {
            character.with_child(scene.clone())
        };
    }
    let is_ready = |world: &mut World| match animation {
        Animation::Ours => world.query::<&ModelRig>().iter(world).count() == MODELS,
        _ => world.query::<&AnimationPlayer>().iter(world).count() >= MODELS,
    };
    let started = Instant::now();
    while !is_ready(app.world_mut()) {
        assert!(started.elapsed().as_secs() < 60, "the model does not load, or has no clips");
        app.update();
    }
    if animation == Animation::Plain {
        let (world, (graph, node)) = (app.world_mut(), AnimationGraph::from_clip(run));
        let graph = AnimationGraphHandle(world.add_asset(graph));
        for entity in Vec::from_iter(world.query_filtered::<Entity, With<AnimationPlayer>>().iter(world)) {
            let mut player = AnimationPlayer::default();
            player.play(node).repeat();
            world.entity_mut(entity).insert((graph.clone(), player));
        }
    }
    (0..64).for_each(|_| app.update());
    let mut order = app.world_mut().resource_mut::<bevy::app::MainScheduleOrder>();
    order.labels.retain(|label| *label != bevy::ecs::schedule::ScheduleLabel::intern(&PostUpdate));
    app.add_systems(Last, |world: &mut World| {
        let started = Instant::now();
        world.run_schedule(PostUpdate);
        world.resource_mut::<Spent>().0 += started.elapsed();
    });
    app
}

/// In milliseconds a frame.
fn round(app: &mut App) -> f64 {
    (0..FRAMES).for_each(|_| app.update());
    std::mem::take(&mut app.world_mut().resource_mut::<Spent>().0).as_secs_f64() * 1e3 / f64::from(FRAMES)
}

fn main() -> Result {
    let arguments = Vec::from_iter(std::env::args().skip(1).filter(|argument| argument != "--bench"));
    // 53 bones, as many as a game's humanoid with fingers.
    let hero = |keys_all| generated::Hero { fingers: 18, keys_all, ..default() }.build().to_bytes();
    let (usual, clip) = match &arguments[..] {
        [file, clip] => (std::fs::read(file)?, clip.parse()?),
        _ => (hero(true), 2),
    };
    let mut rows = vec![("level ground", usual.clone(), 0.0), ("a slope", usual, 0.3)];
    rows.extend(arguments.is_empty().then(|| ("clips of rotations alone", hero(false), 0.0)));
    let folder = tempfile::tempdir()?;
    println!(
        "| Milliseconds a frame | No animation | Plain playback | Ours | Ours / plain, less no animation |"
    );
    println!("|---|--:|--:|--:|--:|");
    for (name, bytes, slope) in rows {
        std::fs::write(folder.path().join("model.glb"), bytes)?;
        let mut apps = [Animation::None, Animation::Plain, Animation::Ours]
            .map(|it| crowd(it, folder.path(), clip, slope));
        let rounds = Vec::from_iter((0..ROUNDS).map(|_| apps.each_mut().map(round)));
        let [still, plain, ours] = [0, 1, 2].map(|column| {
            let mut times = Vec::from_iter(rounds.iter().map(|round| round[column]));
            times.sort_by(f64::total_cmp);
            times[ROUNDS / 2]
        });
        println!(
            "| {name} | {still:.2} | {plain:.2} | {ours:.2} | {:.2} |",
            (ours - still) / (plain - still)
        );
    }
    Ok(())
}
