//! One-way platforms, wind and a plane lock, on rough twins of their fixtures.

use Roughness::*;

use crate::harness::*;

#[test]
fn a_one_way_platform_is_jumped_through_run_along_and_dropped_through() {
    let deck = block([-2.5, 0.7, -6.0], [12.0, 1.0, 0.0]).tagged("one_way");
    let scene = Scene::floor().and(deck).modules(&["DropThrough"]).module("Jump", json!({"height": 1.4}));
    scene.at(-1.0, 0.04, -3.0).course().play(|run, _| {
        run.press(JUMP).seconds(0.1);
        run.until(1.5, is_in("GroundMove"));
        let along = run.stick(Vec3::X).until(3.0, |frame| frame.position.x > 8.0);
        assert!(along.iter().all(|frame| frame.grounded && frame.position.y > 0.9));
        run.stick(STILL).seconds(0.3);
        run.hold(&[CROUCH])
            .tap(JUMP)
            .until(1.0, |frame| frame.state == Some("GroundMove") && frame.position.y < 0.1);
    });
}

#[test]
fn the_edge_of_a_one_way_platform_is_caught_and_climbed() {
    let slab = block([-6.0, 2.2, -5.0], [16.0, 2.5, -1.0]).tagged("one_way").built(Role::Wall);
    Scene::floor()
        .and(slab)
        .modules(&["LedgeGrab", "LipGrab"])
        .at(0.0, 0.04, 0.5)
        .course()
        .also(&[Bevel])
        .play(|run, _| {
            run.stick(AHEAD * 0.6).press(JUMP).until(1.0, is_in("LedgeGrab"));
            run.stick(STILL).hold(&[]).seconds(0.5);
            run.tap(JUMP).until(2.0, |frame| frame.grounded && frame.position.y > 2.3);
            assert!(run.seconds(0.3).always_grounded());
        });
}

#[test]
fn wind_blows_a_standing_body_over_the_floor() {
    let zone = Piece::shape(json!({"Box": [40, 8, 40]}), Vec3::ZERO).with("wind", json!([4, 0, 0]));
    Scene::floor().and(zone).modules(&["WindDrift"]).at(-2.0, 0.04, -3.0).course().hard(&[42, 70]).play(
        |run, _| {
            assert!(run.until(4.0, |frame| frame.position.x > 10.0).always_grounded());
        },
    );
}

#[test]
fn a_locked_body_runs_catches_and_climbs_in_its_plane() {
    let wall = block([-6.0, -4.0, -5.0], [16.0, 2.5, -1.0]).built(Role::Wall);
    let scene = Scene::floor()
        .and(wall)
        .modules(&["LedgeGrab", "LipGrab"])
        .module("PlaneLock", json!({"normal": [1, 0, 0]}));
    // A level that travels across the plane would leave the body behind, and a pipe in the plane has no way round.
    scene.at(0.0, 0.04, 2.5).course().without(Moving).also(&[Lean, Bevel]).play(|run, _| {
        run.stick(AHEAD).until(1.0, |frame| frame.position.z < 0.3);
        run.press(JUMP).until(1.0, is_in("LedgeGrab"));
        run.stick(STILL).hold(&[]).seconds(0.5);
        run.tap(JUMP).until(2.0, |frame| frame.grounded && frame.position.y > 2.0);
        assert_eq!(run.after(0.3).position.x, 0.0);
    });
}
