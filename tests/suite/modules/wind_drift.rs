//! Wind Drift.

use crate::{harness::*, soak::PRESETS};

fn wind(velocity: Vec3, top: f32) -> Piece {
    block([-30.0, -1.0, -30.0], [30.0, top, 30.0]).with("wind", json!(velocity))
}

fn windy(velocity: Vec3) -> Scene {
    Scene::floor().and(wind(velocity, 50.0)).modules(&["WindDrift"])
}

#[test]
fn every_preset_is_blown_along_standing_running_and_jumping_as_in_still_air() {
    for (preset, rate) in PRESETS.into_iter().zip([30.0, 64.0, 240.0].into_iter().cycle()) {
        let [still, blown] = [STILL, vec3(3.0, 0.0, 1.0)].map(|velocity| {
            let mut run = windy(velocity).preset(preset).rate(rate).start();
            [run.seconds(0.5), run.stick(AHEAD).seconds(0.5), run.press(JUMP).seconds(1.5)].concat()
        });
        for (still, blown) in still.iter().zip(&blown) {
            near_point(blown.position - still.position, vec3(3.0, 0.0, 1.0) * still.time as f32, 0.01);
        }
        near_point(blown[10].velocity, vec3(3.0, 0.0, 1.0), 1e-3);
    }
}

#[test]
fn winds_add_up_end_with_their_zones_and_blow_nobody_through_a_wall() {
    let gust = block([-1.0, 0.0, -30.0], [4.0, 3.0, 30.0]).with("wind", json!([4, 0, 0]));
    let wall = block([-30.0, 0.0, -3.1], [30.0, 5.0, -3.0]);
    windy(AHEAD * 6.0).and_all([gust, wall]).each(|run| {
        near_point(run.after(0.2).velocity, vec3(4.0, 0.0, -6.0), 0.01);
        near_point(run.after(2.0).position, vec3(4.0, 0.0, -3.0 + GIRTH), 0.16);
        assert!(run.seconds(0.5).wander() < 1e-3);
    });
}

#[test]
fn it_blows_up_a_slope_and_down_one_with_the_feet_on_the_ground() {
    for way in [AHEAD, BACK] {
        let mut run = windy(way * 4.0).and(ramp(20.0, 20.0, 45.0)).at(0.0, 7.4, 0.0).start();
        let from = run.until(1.0, grounded).pop().unwrap().position;
        assert!(run.seconds(2.0).always_grounded());
        near((run.feet() - from).dot(way), 7.6, 0.6);
    }
}

#[test]
fn an_updraft_lifts_a_glider_and_a_breeze_lifts_nobody() {
    assert!(windy(Vec3::Y * 2.0).start().seconds(1.0).always_grounded());
    let mut run = Scene::floor().and(wind(Vec3::Y * 12.0, 9.0)).modules(&["WindDrift", "Glide"]).start();
    run.until(1.0, |frame| frame.position.y > 2.0);
    run.press(JUMP).until(4.0, |frame| frame.position.y > 9.0);
    assert!(run.seconds(3.0).iter().all(|frame| frame.position.y > 7.0), "it rides the top of the wind");
}

#[test]
fn its_scales_count_a_climber_feels_none_and_neither_does_one_without_the_module() {
    let mut run =
        windy(Vec3::X * 4.0).module("WindDrift", json!({"ground_scale": 0.25, "air_scale": 0.5})).start();
    near(run.after(0.2).velocity.x, 1.0, 1e-3);
    near(run.press(JUMP).after(0.3).velocity.x, 2.0, 1e-3);

    let wall = block([-9.0, 0.0, -4.0], [9.0, 9.0, -0.4]).tagged("climbable");
    let mut run = windy(Vec3::X).and(wall).modules(&["ClimbWall"]).start();
    run.stick(AHEAD).tap(JUMP).seconds(0.5);
    run.stick(STILL).seconds(0.1);
    assert!(run.seconds(1.0).wander() < 1e-3);
    run.assert_says("WindDrift", "holding on");
    assert_eq!(Scene::floor().and(wind(Vec3::X, 5.0)).start().seconds(1.0).wander(), 0.0);
}

#[test]
fn zones_that_abut_are_one_wind() {
    let zones = (-1..5).map(|x| {
        block([2.0 * x as f32, 0.0, -3.0], [2.0 * x as f32 + 2.0, 3.0, 3.0]).with("wind", json!([2, 0, 0]))
    });
    Scene::floor()
        .and_all(zones)
        .modules(&["WindDrift"])
        .each(|run| near(run.after(3.0).position.x, 6.0, 0.07));
    assert_eq!(log::warnings(), [""; 0], "a mesh will do");
}

#[test]
fn one_that_has_come_down_in_an_updraft_stays_down_until_it_jumps() {
    let mut run = windy(Vec3::Y * 5.0).start();
    assert_eq!(run.seconds(4.0).count("landed"), 1);
    assert!(run.press(JUMP).seconds(2.0).highest() > 3.0);
}
