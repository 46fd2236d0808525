//! Ladder.

use crate::harness::*;

const DECK: f32 = 4.0;

fn deck() -> Piece {
    block([-3.0, 0.0, -8.0], [3.0, DECK, -2.0])
}

fn ladder(top: f32) -> Piece {
    block([-0.4, -0.5, -2.0], [0.4, top, -1.9]).tagged("ladder")
}

fn scene() -> Scene {
    Scene::floor().and(deck()).and(ladder(DECK)).modules(&["Ladder"])
}

fn mounted(scene: Scene) -> Run {
    let mut run = scene.start();
    run.stick(AHEAD).until(2.0, |frame| frame.position.y > 1.5);
    run.stick(STILL).tick();
    run
}

#[test]
fn goes_up_and_down_only_centred_and_sprint_slides_down() {
    let mut run = mounted(scene().at(0.35, 0.0, 0.0));
    near(run.feet().x, 0.0, 1e-3);
    assert!(run.stick(Vec3::X).seconds(0.5).wander() < 1e-3);
    near_point(run.stick(AHEAD).after(0.3).velocity, Vec3::Y * 2.5, 0.01);
    near_point(run.stick(BACK).after(0.1).velocity, Vec3::Y * -2.5, 0.01);
    near_point(run.stick(STILL).hold(&[SPRINT]).after(0.1).velocity, Vec3::Y * -7.0, 0.01);
    assert!(!run.until(1.0, is_in("GroundMove")).ever_in("AirMove"), "it steps off at the foot");
}

#[test]
fn gets_onto_the_deck_and_back_down_however_the_ladder_ends_and_leans() {
    for over in [-0.2, 0.0, 0.5] {
        for lean in [0.0_f32, 15.0] {
            let long = block([-0.4, -1.0, -2.0], [0.4, DECK + over / lean.to_radians().cos(), -1.9])
                .tagged("ladder");
            let leaning = long.turned_about(
                vec3(0.0, DECK + over.min(0.0), -2.0),
                Quat::from_rotation_x(-lean.to_radians()),
            );
            Scene::floor().and(deck()).and(leaning).modules(&["Ladder"]).at(0.0, 0.0, 1.0).each(|run| {
                let up = run
                    .stick(AHEAD)
                    .until(4.0, |frame| frame.state == Some("GroundMove") && frame.position.z < -2.6);
                near(run.feet().y, DECK, 1e-3);
                let down = run
                    .stick(BACK)
                    .until(4.0, |frame| frame.state == Some("GroundMove") && frame.position.y < 0.01);
                assert!(!up.ever_in("AirMove") && !down.ever_in("AirMove"), "{over} {lean}");
            });
        }
    }
}

#[test]
fn a_sensor_is_a_ladder_too() {
    let sensor = block([-0.4, 0.0, -2.0], [0.4, DECK, -1.7]).with("tags", json!(["ladder", "sensor"]));
    let mut run = mounted(Scene::floor().and(deck()).and(sensor).modules(&["Ladder"]));
    run.stick(AHEAD).until(2.0, grounded);
    near(run.feet().y, DECK, 1e-3);
}

#[test]
fn falling_into_its_front_mounts_it() {
    let mut run = scene().at(0.0, 3.0, -0.9).start();
    run.stick(AHEAD).seconds(0.2);
    run.stick(STILL).until(0.5, is_in("Ladder"));
    assert!(run.feet().y > 0.5);
}

#[test]
fn is_never_mounted_from_behind_or_through_a_wall() {
    let alone = Scene::floor().and(ladder(DECK)).modules(&["Ladder"]);
    assert!(!alone.clone().at(0.0, 0.0, -4.0).start().stick(BACK).seconds(1.5).ever_in("Ladder"));
    let mut run = alone.and(block([-3.0, 0.0, -1.86], [3.0, 5.0, -1.84])).start();
    assert!(!run.stick(AHEAD).seconds(1.5).ever_in("Ladder"));
    run.assert_says("Ladder", "a wall is in the way");
}

#[test]
fn never_changes_sides_of_a_thin_wall_or_gains_speed_from_mashing() {
    let far_side =
        ladder(30.0).turned_about(vec3(0.0, 0.0, -2.025), Quat::from_rotation_y(std::f32::consts::PI));
    let thin = block([-9.0, 0.0, -2.05], [9.0, 30.0, -2.0]);
    Scene::floor().and_all([thin, ladder(30.0), far_side]).modules(&["Ladder"]).each(|run| {
        run.stick(AHEAD);
        for _ in 0..(4.0 / run.dt()) as u32 {
            let frame = run.tap(JUMP).tick();
            assert!(frame.position.z > -2.0 && frame.velocity.y < 7.0 && frame.velocity.xz().length() < 5.1);
        }
    });
}

#[test]
fn lets_go_and_leaps_off_as_on_a_wall() {
    near(mounted(scene()).tap(CROUCH).tick().velocity.z, 1.0, 1e-3);
    near_point(mounted(scene()).tap(JUMP).tick().velocity, vec3(0.0, 3.0 - 20.0 / 64.0, 4.0), 1e-3);
    let mut run = mounted(scene().module("Ladder", json!({"let_go_speed": 0})));
    run.stick(AHEAD).tap(CROUCH).tick();
    near(run.time_until(is_in("Ladder")), 0.3, 0.02);
}

#[test]
fn one_press_does_not_both_mount_and_leap_off() {
    let mut run = scene().at(0.0, 0.0, -1.5).start();
    assert!(run.stick(AHEAD).press(JUMP).seconds(0.5).iter().all(is_in("Ladder")));
}
