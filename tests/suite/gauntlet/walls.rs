//! Walls, corners, wedges and ceilings.

use avian3d::prelude::*;

use crate::harness::*;

fn turn(degrees: f32) -> Quat {
    Quat::from_rotation_y(degrees.to_radians())
}

#[test]
fn a_thin_wall_whole_or_in_panels_is_slid_along_at_the_cosine() {
    let whole = vec![block([GIRTH, 0.0, -16.0], [GIRTH + 0.1, 3.0, 2.0])];
    let panels =
        (0..18).map(|i| block([GIRTH, 0.0, 1.0 - i as f32], [GIRTH + 0.1, 3.0, 2.0 - i as f32])).collect();
    for wall in [whole, panels] {
        Scene::floor().and_all(wall).each(|run| {
            for angle in [0.5_f32, 5.0, 30.0, 60.0] {
                run.teleport(Vec3::ZERO).stick(heading(angle)).seconds(0.4);
                for pair in run.seconds(1.5).windows(2) {
                    near(
                        (pair[0].position.z - pair[1].position.z) / run.dt() / angle.to_radians().cos(),
                        5.0,
                        0.1,
                    );
                }
            }
        });
    }
}

#[test]
fn a_corner_of_any_angle_brings_it_to_rest_and_lets_it_go() {
    for angle in [10.0, 45.0, 90.0, 135.0, 170.0] {
        let tip = vec3(0.0, 0.0, -5.0);
        let sides = [1.0, -1.0].map(|side| {
            block([0.0, 0.0, -5.5], [side * 0.5, 3.0, 5.0]).turned_about(tip, turn(side * angle / 2.0))
        });
        Scene::floor().and_all(sides).at(0.05, 0.0, 0.0).each(|run| {
            run.stick(AHEAD).seconds(3.0);
            let pressed = run.seconds(2.0);
            assert!(
                pressed.wander() < 1e-3 && pressed.iter().all(|frame| frame.velocity.length() < 1e-3),
                "{angle}"
            );
            assert!([run.stick(BACK).tick(), run.tick()][1].velocity.z > 0.05);
        });
    }
}

#[test]
fn a_v_and_a_pit_hold_it_still_and_can_be_walked_and_jumped_out_of() {
    let faces = |count: u32| {
        (0..count).map(move |i| {
            ramp(0.0, 60.0, 1.5).turned_about(Vec3::ZERO, turn(90.0 + (360 * i / count) as f32))
        })
    };
    for count in [2, 3] {
        Scene::void().and_all(faces(count)).at(0.1, 3.0, 0.05).each(|run| {
            run.seconds(1.5);
            let resting = run.seconds(1.0);
            assert!(
                resting.always_grounded() && resting.wander() < 1e-3 && run.now().velocity.length() < 1e-3
            );
            if count == 2 {
                assert!(run.stick(AHEAD).seconds(1.0).always_grounded());
                near(run.feet().z - resting[0].position.z, -4.5, 0.1);
            }
            assert!(run.stick(Vec3::NEG_X).press(JUMP).after(1.2).position.x < -1.0);
        });
    }
}

#[test]
fn nothing_gets_through_two_centimetres_at_any_speed() {
    let sheets = [
        block([-900.0, -0.02, -900.0], [900.0, 0.0, 900.0]),
        block([-900.0, 0.0, -8.02], [900.0, 900.0, -8.0]),
    ];
    Scene::void().and_all(sheets).module("AirMove", json!({"terminal_speed": 1000})).each(|run| {
        for (speed, direction) in [10.0, 100.0, 600.0]
            .into_iter()
            .flat_map(|speed| [AHEAD, Vec3::NEG_Y, vec3(0.3, -0.6, -0.7)].map(|way| (speed, way)))
        {
            run.teleport(vec3(0.0, 2.0, -6.0)).tick();
            let velocity = run.variation.place.rotation * direction * speed;
            run.character().insert(LinearVelocity(velocity));
            let frames = run.seconds(0.3);
            assert!(frames.count("hit") + frames.count("landed") > 0);
            assert!(frames.iter().all(|frame| frame.position.y > -1e-3 && frame.position.z > -7.7));
        }
        run.teleport(Vec3::ZERO).tick();
    });
}

#[test]
fn a_ceiling_ends_or_turns_a_jump_at_once_and_adds_no_speed() {
    for tilt in [0.0_f32, 25.0] {
        let roof = block([-5.0, 2.2, -5.0], [5.0, 3.0, 5.0])
            .turned_about(Vec3::Y * 2.2, Quat::from_rotation_z(tilt.to_radians()));
        Scene::floor().and(roof).each(|run| {
            let rising = run.press(JUMP).until(0.3, |frame| frame.events.contains(&"hit"));
            assert!(run.now().velocity.length() < rising[0].velocity.length() && run.now().velocity.y < 1.2);
            run.until(0.3, grounded);
        });
    }
}

#[test]
fn a_spawn_inside_something_comes_out_by_the_nearest_way_at_rest() {
    let slab =
        |degrees: f32| block([-3.0, 0.0, -0.1], [3.0, 3.0, 0.1]).turned_about(Vec3::ZERO, turn(degrees));
    let cases = [
        (vec![block([-0.1, 0.0, -3.0], [3.0, 3.0, 3.0])], Vec3::ZERO, 0.1 + GIRTH),
        (vec![block([0.0, 0.0, -3.0], [3.0, 3.0, 3.0])], Vec3::ZERO, GIRTH),
        (vec![block([-3.0, 0.0, -3.0], [3.0, 0.9, 3.0])], Vec3::ZERO, 0.9),
        (vec![slab(0.0), slab(90.0)], Vec3::ZERO, (0.1 + GIRTH) * 2.0_f32.sqrt()),
        (vec![], Vec3::NEG_Y * 0.95, 0.95),
    ];
    for (pieces, start, way_out) in cases {
        Scene::void()
            .and(block([-9.0, -0.1, -9.0], [9.0, 0.0, 9.0]))
            .and_all(pieces)
            .at(start.x, start.y, start.z)
            .each(|run| {
                let frames = run.seconds(0.5);
                near(run.feet().distance(start), way_out, 0.05 * way_out + 0.01);
                assert!(
                    run.feet().y > -1e-3
                        && frames.wander() < 1e-3
                        && frames.iter().all(|frame| frame.velocity == Vec3::ZERO)
                );
            });
    }
}

#[test]
fn a_half_pipe_barely_wider_than_the_body_does_not_stick() {
    let rim = |i: u32| Vec2::from_angle(-std::f32::consts::PI * (i / 2) as f32 / 768.0) * 0.35;
    let vertices: Vec<_> =
        (0..2 * 769).map(|i| rim(i).extend(if i % 2 == 0 { 2.0 } else { -20.0 })).collect();
    let triangles: Vec<_> =
        (0..768).flat_map(|i| [[2 * i, 2 * i + 1, 2 * i + 2], [2 * i + 1, 2 * i + 3, 2 * i + 2]]).collect();
    let pipe = Piece::shape(json!({"Mesh": {"vertices": vertices, "triangles": triangles}}), Vec3::Y * 0.35);
    for variation in Variation::all().step_by(if is_soak() { 1 } else { 4 }) {
        let mut run =
            Scene::void().and(pipe.clone()).motor(json!({"step_height": 0.1})).varied(variation).start();
        for angle in [0.0_f32, 20.0] {
            let from = run.stick(heading(angle)).after(0.3).position.z;
            assert!(run.seconds(0.3).always_grounded());
            assert!(from - run.feet().z > 0.9 * 1.5 * angle.to_radians().cos());
        }
    }
}
