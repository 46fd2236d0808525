//! The same input gives the same bits: after a rollback, and on any number of threads.

use std::collections::BTreeSet;

use bevy_character_modules::CharacterSnapshot;
use bevy_ggrs::{LoadWorld, RollbackFrameCount, prelude::*};

use crate::harness::*;

#[path = "../../examples/rollback/game.rs"]
mod game;

#[derive(Resource, Default)]
struct Mismatches(usize);

/// Plays the example's game, rolling back 4 frames in every frame. Returns the mismatches, and
/// each state that was seen with its phase and whether it was carried.
fn sync_test(
    frames: i32,
    sabotage: impl FnOnce(&mut App),
) -> (usize, BTreeSet<(&'static str, &'static str, bool)>) {
    log::start();
    let mut app = game::app();
    sabotage(&mut app);
    let session =
        SessionBuilder::<game::Config>::new().with_check_distance(4).start_synctest_session().unwrap();
    app.insert_resource(Session::SyncTest(session)).init_resource::<Mismatches>();
    app.add_observer(|_: On<SyncTestMismatch>, mut mismatches: ResMut<Mismatches>| mismatches.0 += 1);
    let mut seen = BTreeSet::new();
    while app.world().resource::<RollbackFrameCount>().0 < frames
        && app.world().resource::<Mismatches>().0 == 0
    {
        app.update();
        let world = app.world_mut();
        seen.extend(
            world
                .query::<&CharacterView>()
                .iter(world)
                .filter_map(|view| Some((view.state?, view.phase, view.carrier.is_some()))),
        );
    }
    (app.world().resource::<Mismatches>().0, seen)
}

#[test]
fn rolling_back_every_frame_through_hangs_climbs_and_rides_gives_no_mismatch() {
    let (mismatches, seen) = sync_test(420, |_| {});
    assert_eq!(mismatches, 0, "{seen:?}");
    for state in [
        ("LedgeGrab", "hang", false),
        ("LedgeGrab", "pull_up", false),
        ("GroundMove", "", true),
        ("ClimbWall", "climb", true),
        ("ClimbWall", "pull_up", true),
    ] {
        assert!(seen.contains(&state), "{state:?} is not among {seen:?}");
    }
}

#[test]
fn the_sync_test_notices_a_platform_whose_history_is_lost() {
    let forget = |mut poses: Query<&mut bevy_character_modules::PoseHistory>| {
        poses.iter_mut().for_each(|mut pose| *pose = default())
    };
    let (mismatches, _) =
        sync_test(30, |app| _ = app.add_systems(LoadWorld, forget.after(CharacterSnapshot::restore_all)));
    assert!(mismatches > 0);
}

/// Forty characters that collide, among moving clutter, crates and pickups.
#[cfg(feature = "cli")]
fn checksum_of_a_crowd() -> u64 {
    let rng = &mut fastrand::Rng::with_seed(7);
    let crates =
        (0..4).map(|x| block([x as f32 * 2.0, 6.0, 0.0], [x as f32 * 2.0 + 1.0, 7.0, 1.0]).with("mass", 20));
    let preset = crate::compositions::with_rulebook(json!("modern_platformer"), rng);
    let scene = crate::compositions::clutter_with_rules(rng).and_all(crates).preset(preset).at(0.0, 8.0, 0.0);
    let mut run =
        (1..40).fold(scene, |scene, i| scene.another_at(vec3((i % 7) as f32, 8.0, (i / 7) as f32))).start();
    let mut checksum = 0_u64;
    for _ in 0..300 {
        for character in 0..40 {
            run.focus = character;
            crate::soak::fidget(&mut run, rng);
        }
        run.simulation.step();
        for &character in run.simulation.characters() {
            checksum = checksum.rotate_left(7)
                ^ CharacterSnapshot::take(run.simulation.world().entity(character)).unwrap().checksum();
        }
    }
    checksum
}

/// A process has one compute pool, so this test runs itself again with a pool of two.
#[cfg(feature = "cli")]
#[test]
fn one_thread_and_two_give_the_same_bits() {
    let checksum = checksum_of_a_crowd();
    let threads = bevy::tasks::ComputeTaskPool::get().thread_num();
    if threads == 2 {
        return println!("on two threads: {checksum:x}");
    }
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    again.args(["one_thread_and_two_give_the_same_bits", "--nocapture"]).env("COMPUTE_THREADS", "2");
    let printed = String::from_utf8(again.output().unwrap().stdout).unwrap();
    assert!(
        threads == 1 && printed.contains(&format!("on two threads: {checksum:x}")),
        "{checksum:x}, but {printed}"
    );
}

#[test]
fn the_sync_test_notices_a_pickup_whose_state_is_lost() {
    let forget = |mut pickups: Query<&mut bevy_character_modules::rules::PickupState>| {
        pickups.iter_mut().for_each(|mut pickup| *pickup = default())
    };
    let (mismatches, _) =
        sync_test(120, |app| _ = app.add_systems(LoadWorld, forget.after(CharacterSnapshot::restore_all)));
    assert!(mismatches > 0);
}
