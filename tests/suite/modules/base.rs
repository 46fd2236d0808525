//! Ground Move, Air Move and Jump at their defaults.

use crate::harness::*;

const RATES: [f32; 3] = [30.0, 64.0, 240.0];

#[test]
fn reaches_its_speed_within_a_quarter_second_and_brakes() {
    for rate in RATES {
        let mut run = Scene::floor().rate(rate).start();
        near(run.stick(Vec3::X).after(0.25).velocity.x, 5.0, 1e-4);
        near_point(run.now().facing, Vec3::X, 1e-4);
        let from = run.feet().x;
        near(run.stick(STILL).after(0.5).position.x - from, 25.0 / 60.0, 0.005);
        near(run.stick(Vec3::X * 0.4).after(0.5).velocity.x, 2.0, 1e-4);
    }
}

#[test]
fn may_face_the_look_and_strafe() {
    let mut run = Scene::floor().module("GroundMove", json!({"facing": "look"})).start();
    let frame = run.look(vec3(1.0, -0.5, 0.0)).stick(AHEAD).after(0.5);
    near_point(frame.facing, Vec3::X, 1e-4);
    near_point(frame.velocity, AHEAD * 5.0, 1e-4);
}

#[test]
fn jumps_its_height_when_held_and_its_least_when_tapped_at_any_rate() {
    for rate in RATES {
        let mut run = Scene::floor().rate(rate).start();
        let held = run.press(JUMP).seconds(1.0);
        near(held.highest(), 1.2, 0.004);
        assert_eq!((held.count("jumped"), held.count("landed")), (1, 1));
        assert_eq!(held[0].state, Some("AirMove"));
        near(run.hold(&[]).tap(JUMP).seconds(1.0).highest(), 0.5, 0.004);
    }
}

#[test]
fn falls_exactly_up_to_its_terminal_speed() {
    for rate in RATES {
        let mut run = Scene::void().rate(rate).start();
        near(run.after(1.0).position.y, -10.0, 1e-3);
        let frame = run.after(3.0);
        near(frame.position.y, -62.5 - 75.0, 0.01);
        near(frame.velocity.y, -50.0, 1e-4);
    }
}

#[test]
fn coyote_time_allows_a_late_jump_once() {
    for (late, jumps) in [(0.07, 1), (0.13, 0)] {
        let mut run = Scene::void().and(block([-2.0, -1.0, -1.0], [2.0, 0.0, 2.0])).start();
        run.stick(AHEAD).until(1.0, |frame| !frame.grounded);
        run.seconds(late);
        assert_eq!([run.press(JUMP).tick(), run.press(JUMP).tick()].count("jumped"), jumps);
    }
}

#[test]
fn the_buffer_keeps_an_early_press_for_one_jump() {
    // The fall from 2.5 m takes 0.5 s.
    for (early, jumps) in [(0.06, 1), (0.15, 0)] {
        let mut run = Scene::floor().at(0.0, 2.5, 0.0).start();
        run.seconds(0.5 - early);
        assert_eq!(run.press(JUMP).seconds(2.0).count("jumped"), jumps);
    }
}

#[test]
fn a_head_that_clips_a_corner_is_nudged_round_it() {
    for (nudge, overlap, apex) in [(0.25, 0.2, 1.2), (0.25, 0.4, 0.4), (0.0, 0.3, 0.4)] {
        let roof = block([GIRTH - overlap, 2.2, -2.0], [3.0, 4.0, 2.0]);
        let mut run = Scene::floor().and(roof).module("AirMove", json!({"corner_nudge": nudge})).start();
        near(run.press(JUMP).seconds(1.0).highest(), apex, 0.02);
    }
}

#[test]
fn a_gentle_acceleration_is_the_same_at_any_rate() {
    for rate in RATES {
        let mut run =
            Scene::floor().module("GroundMove", json!({"speed": 10, "acceleration": 2})).rate(rate).start();
        near(run.stick(AHEAD).after(5.0).position.z, -25.0, 0.01);
    }
}
