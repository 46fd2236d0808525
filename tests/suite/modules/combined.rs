//! The named abilities, together.

use crate::harness::*;

const ALL: [&str; 6] = ["LedgeGrab", "ClimbWall", "Ladder", "Mantle", "Crouch", "PlatformRide"];

#[test]
fn crouches_on_a_lift() {
    let mut run = Scene::void()
        .and(block([-2.0, -0.5, -2.0], [2.0, 0.0, 2.0]).moving(Vec3::Y * 3.0))
        .modules(&ALL)
        .start();
    let frame = run.hold(&[CROUCH]).after(2.0);
    assert_eq!((frame.active, frame.height), (vec!["PlatformRide", "Crouch", "GroundMove"], 1.0));
    near(frame.position.y, 6.0, 1e-3);
}

/// A ledge, a wall and a ladder, each with how it is taken and held.
fn holds(motion: &serde_json::Value) -> [(Scene, &'static str); 3] {
    [(2.6, "LedgeGrab", &[][..]), (9.0, "ClimbWall", &["climbable"]), (9.0, "Ladder", &["ladder"])].map(
        |(top, state, tags)| {
            let piece = block([-0.5, 0.0, -3.0], [0.5, top, -1.0])
                .with("tags", json!(tags))
                .with("motion", motion.clone());
            (Scene::floor().and(piece).modules(&ALL), state)
        },
    )
}

fn take_hold(run: &mut Run, state: &'static str) {
    run.stick(AHEAD).press(JUMP).until(1.0, is_in(state));
    run.seconds(0.2);
    run.stick(STILL).until(2.0, |frame| frame.time >= 1.49);
}

#[test]
fn hangs_and_climbs_on_what_travels_and_turns() {
    for (scene, state) in holds(&json!({"velocity": [2, 1, 0], "spin": [0, 60, 0], "start": 1.5})) {
        scene.each(|run| {
            take_hold(run, state);
            let spot = run.on_piece(1, run.feet());
            assert!(run.seconds(3.0).iter().all(|frame| frame.active == ["PlatformRide", state]));
            near_point(run.on_piece(1, run.feet()), spot, 2e-3);
            near_point(run.now().facing, BACK, 0.03);
            for _ in 0..(1.05 / run.dt()) as u32 {
                let facing = run.now().facing;
                run.stick(facing).tick();
            }
            assert!(run.on_piece(1, run.feet()).y > spot.y + 1.4, "{state} climbs on it");
        });
    }
}

#[test]
fn without_platform_ride_a_hold_that_leaves_is_let_go() {
    for (scene, state) in holds(&json!({"velocity": [0, 0, -1], "start": 1.5})) {
        let mut run = scene.module("PlatformRide", json!({"enabled": false})).start();
        take_hold(&mut run, state);
        let z = run.feet().z;
        run.until(0.6, is_in("AirMove"));
        near(run.feet().z, z, 2e-3);
    }
}

#[test]
fn a_hold_that_is_despawned_drops_it_within_two_ticks_also_mid_climb() {
    for climbs in [false, true] {
        for (scene, state) in holds(&json!(null)) {
            let mut run = scene.start();
            take_hold(&mut run, state);
            run.stick(if climbs { AHEAD } else { STILL }).seconds(0.4);
            run.piece(1).despawn();
            run.until(2.0 / 64.0, is_in("AirMove"));
        }
    }
}

#[test]
fn leaps_from_a_ladder_into_a_ledge_grab() {
    let pieces = [
        block([-0.4, 0.0, -1.1], [0.4, 8.0, -1.0]).tagged("ladder"),
        block([-2.0, 0.0, 1.2], [2.0, 4.0, 4.0]),
    ];
    let mut run = Scene::floor().and_all(pieces).modules(&ALL).start();
    run.stick(AHEAD).until(3.0, |frame| frame.position.y > 2.45);
    run.stick(BACK).press(JUMP).until(1.0, is_in("LedgeGrab"));
    run.until(2.0, grounded);
    near(run.feet().y, 4.0, 1e-3);
}

#[test]
fn a_waist_high_climbable_block_is_mantled() {
    let mut run = Scene::floor()
        .and(block([-2.0, 0.0, -4.0], [2.0, 1.1, -0.4]).tagged("climbable"))
        .modules(&ALL)
        .start();
    assert_eq!(run.stick(AHEAD).tap(JUMP).tick().state, Some("Mantle"));
    run.assert_says("ClimbWall", "outranked by Mantle");
    run.until(1.0, grounded);
    near(run.feet().y, 1.1, 1e-3);
}

#[test]
fn a_crouch_ends_when_a_climb_starts() {
    for mode in ["hold", "toggle"] {
        let wall = block([-2.0, 0.0, -4.0], [2.0, 9.0, -0.4]).tagged("climbable");
        let mut run = Scene::floor().and(wall).modules(&ALL).module("Crouch", json!({"mode": mode})).start();
        assert_eq!(run.hold(&[CROUCH]).after(0.2).height, 1.0);
        assert_eq!(run.stick(AHEAD).tap(JUMP).tick().active, ["ClimbWall"]);
        run.assert_says("Crouch", "blocked by Climb Wall");
        let frame = run.after(0.5);
        assert_eq!((frame.height, frame.active), (1.8, vec!["ClimbWall"]));
    }
}
