//! Crouch.

use avian3d::prelude::*;
use serde_json::Value;

use crate::harness::*;

fn roof(height: f32) -> Piece {
    block([-3.0, height, -5.0], [3.0, 3.0, -2.0])
}

fn tunnel(values: Value) -> Scene {
    Scene::floor().and(roof(1.1)).module("Crouch", values)
}

#[test]
fn shrinks_the_real_collider_with_the_feet_planted_and_halves_the_speed() {
    let mut run = tunnel(json!({})).start();
    let frame = run.hold(&[CROUCH]).stick(Vec3::X).after(0.5);
    assert_eq!((frame.height, frame.position.y, frame.active), (1.0, 0.0, vec!["Crouch", "GroundMove"]));
    near(frame.velocity.x, 2.5, 1e-4);
    near(run.character().get::<Collider>().unwrap().aabb(Vec3::ZERO, Quat::IDENTITY).max.y, 1.0, 1e-5);
    assert_eq!(run.hold(&[]).tick().height, 1.8);
}

#[test]
fn stays_down_until_the_whole_body_is_clear_and_is_never_thrown() {
    tunnel(json!({})).each(|run| {
        run.hold(&[CROUCH]).stick(AHEAD).until(3.0, |frame| frame.position.z < -3.0);
        let inside = run.stick(STILL).hold(&[JUMP]).seconds(1.0);
        assert!(inside.iter().all(|frame| frame.height == 1.0) && inside.highest() < 0.101);

        run.stick(AHEAD * 0.1).until(12.0, |frame| frame.position.z < -5.24);
        let part_under = run.stick(STILL).seconds(0.5);
        assert!(part_under.iter().all(|frame| frame.height == 1.0) && part_under.wander() < 0.003);
        run.stick(AHEAD * 0.1).until(1.0, |frame| frame.position.z < -5.0 - GIRTH);
        run.until(0.2, |frame| frame.height == 1.8);
    });
}

#[test]
fn a_wall_alone_never_keeps_it_down() {
    Scene::floor().and(roof(0.0)).modules(&["Crouch"]).each(|run| {
        run.hold(&[CROUCH]).stick(AHEAD).seconds(1.5);
        assert_eq!(run.hold(&[]).tick().height, 1.8);
    });
}

#[test]
fn each_toggle_flips_the_wish_room_or_not() {
    for (presses_inside, height_outside) in [(0, 1.0), (1, 1.8), (2, 1.0)] {
        let mut run = tunnel(json!({"mode": "toggle"})).start();
        run.tap(CROUCH).stick(AHEAD).seconds(1.3);
        for _ in 0..presses_inside {
            assert_eq!(run.tap(CROUCH).tick().height, 1.0);
        }
        assert_eq!(run.after(1.5).height, height_outside);
    }
}

#[test]
fn ducks_by_itself_before_a_low_gap_only_and_rises_after_it() {
    let walk = |height, values| {
        Scene::floor().and(roof(height)).module("Crouch", values).start().stick(AHEAD).seconds(3.0)
    };
    let through = walk(1.3, json!({"auto": true}));
    assert!(through.ever_in("Crouch") && through.count("hit") == 0);
    assert!(through.last().is_some_and(|frame| frame.position.z < -6.0 && frame.height == 1.8));
    for height in [0.0, 0.8, 1.9] {
        assert!(!walk(height, json!({"auto": true})).ever_in("Crouch"), "{height}");
    }
    assert!(!walk(1.3, json!({})).ever_in("Crouch"));
    assert!(!walk(1.3, json!({"auto": true, "auto_layers": 2})).ever_in("Crouch"));
}

#[test]
fn publishes_eye_height_and_tightness() {
    let mut run = tunnel(json!({})).start();
    near(run.tick().view.eye_height, 1.656, 1e-3);
    let open = run.hold(&[CROUCH]).tick().view;
    near(open.eye_height, 0.856, 1e-3);
    assert_eq!(open.tightness, 0.0);
    assert!(run.stick(AHEAD).after(1.3).view.tightness > 0.9);
}
