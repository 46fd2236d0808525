//! Plane Lock, and avian's `LockedAxes`.

use avian3d::prelude::LockedAxes;
use fastrand::Rng;

use crate::{harness::*, soak::*};

fn locked() -> Scene {
    Scene::floor().modules(&["PlaneLock", "PlatformRide", "Knockback"])
}

#[track_caller]
fn assert_in_plane(frames: &[Frame], z: f32) {
    assert!(
        frames.iter().all(|frame| frame.position.z == z && frame.velocity.z == 0.0),
        "{:?}",
        frames.last()
    );
}

#[test]
fn a_round_pillar_is_a_wall_and_a_side_slope_is_level() {
    let pillar = Piece::shape(json!({"Cylinder": [1, 6]}), vec3(5.0, 3.0, 0.8));
    let mut run = locked().and(pillar).start();
    assert_in_plane(&run.stick(vec3(1.0, 0.0, -1.0).normalize()).seconds(3.0), 0.0);
    near(run.feet().x, 5.0 - ((1.0 + GIRTH).powi(2) - 0.64).sqrt(), 0.02);
    assert!(run.seconds(0.5).wander() < 1e-3);

    let mut run = locked().and(ramp(3.0, 30.0, 9.0)).at(0.0, 2.0, 0.0).start();
    run.until(1.0, grounded);
    let walk = run.stick(Vec3::X).seconds(1.0);
    assert_in_plane(&walk, 0.0);
    assert!(walk.always_grounded());
    near(run.now().view.speed, 5.0, 1e-3);
}

#[test]
fn knocks_wind_and_platforms_act_only_along_the_plane() {
    let mut run = locked().start();
    run.tick();
    assert_in_plane(&run.queue(Knock(vec3(4.0, 5.0, 9.0))).seconds(2.0), 0.0);
    assert!(run.feet().x > 1.0);

    let deck = block([-9.0, 0.0, -9.0], [9.0, 1.0, 9.0]).moving(vec3(1.0, 0.0, 2.0));
    let wind = block([-9.0, 0.0, -9.0], [9.0, 5.0, 9.0]).with("wind", json!([0.5, 0, 7]));
    let mut run = locked().modules(&["WindDrift"]).and_all([deck, wind]).at(0.0, 1.0, 0.0).start();
    assert_in_plane(&run.seconds(2.0), 0.0);
    near(run.feet().x, 3.0, 0.05);
}

#[test]
fn a_teleport_moves_the_plane_and_the_body_turns_along_it() {
    let mut run = locked().start();
    near(run.after(0.5).facing.x.abs(), 1.0, 1e-4);
    assert_in_plane(&run.teleport(vec3(0.0, 0.0, 7.5)).stick(heading(-50.0)).seconds(1.0), 7.5);
    near_point(run.now().facing, Vec3::NEG_X, 1e-4);
    run.tune(|lock: &mut bevy_character_modules::platforming::PlaneLock| lock.enabled = false);
    assert!(run.after(0.5).position.z < 7.0);
}

#[test]
fn ledges_and_a_ladder_on_the_wall_behind_are_climbed_in_the_plane() {
    for turn in [0.0, 0.2, -0.6] {
        let ledge =
            block([1.0, 0.0, -3.0], [6.0, 2.6, 3.0]).turned_about(Vec3::X, Quat::from_rotation_y(turn));
        let mut run = locked().and(ledge).modules(&["LedgeGrab", "LedgeShimmy"]).start();
        let caught = run.stick(Vec3::X).press(JUMP).until(1.0, is_in("LedgeGrab"));
        run.stick(STILL).seconds(0.4);
        let climbed = run.tap(JUMP).until(1.0, |frame| frame.grounded && frame.position.y > 2.5);
        assert_in_plane(&[caught, climbed].concat(), 0.0);
    }

    let ladder = block([-0.4, 0.0, -0.5], [0.4, 4.0, -0.4]).tagged("ladder");
    let deck = block([-3.0, 3.8, -0.4], [3.0, 4.0, 1.0]).tagged("one_way");
    let mut run = locked().and_all([ladder, deck]).modules(&["Ladder"]).start();
    assert_in_plane(&run.stick(AHEAD).until(4.0, |frame| frame.grounded && frame.position.y > 3.9), 0.0);
}

#[test]
fn nothing_in_random_play_leads_out_of_a_plane() {
    each_seed_and(if is_soak() { 600 } else { 20 }, &[397], |seed| {
        let rng = &mut Rng::with_seed(seed as u64);
        let normal = if seed % 4 < 2 { Vec3::Z } else { heading(between(rng, 0.0, 360.0)) };
        let scene =
            clutter(rng).preset(PRESETS[seed % 5]).rate([30.0, 64.0, 64.0][seed % 3]).at(0.0, 6.0, 0.0);
        let by_axes = seed % 4 == 0;
        let mut run =
            if by_axes { scene } else { scene.module("PlaneLock", json!({"normal": normal})) }.start();
        run.label = format!("-{seed}");
        if by_axes {
            run.character().insert(LockedAxes::new().lock_translation_z());
        }
        let plane = run.tick().position.dot(normal);
        for _ in 0..500 {
            (0..3).for_each(|_| fidget(&mut run, rng));
            if rng.u8(..100) == 0 {
                run.queue(Knock(heading(between(rng, 0.0, 360.0)) * 12.0 + Vec3::Y * 5.0));
            }
            near(run.tick().position.dot(normal), plane, if normal == Vec3::Z { 0.0 } else { 1e-5 });
        }
        assert!(log::warnings().iter().all(|warning| !warning.contains("LockedAxes")));
    });
}
