//! Floors, slopes, rims, steps and stairs.

use crate::harness::*;

fn terrain() -> Piece {
    const SIDE: u32 = 49;
    let point = |i: u32| {
        let (x, z) = ((i % SIDE) as f32 * 0.5 - 12.0, (i / SIDE) as f32 * 0.5 - 12.0);
        vec3(x, 0.6 * (0.8 * x).sin() * (0.7 * z).cos() + 0.08 * (2.3 * z).sin(), z)
    };
    let cells = (0..SIDE * (SIDE - 1)).filter(|i| i % SIDE < SIDE - 1);
    let triangles: Vec<_> =
        cells.flat_map(|i| [[i, i + SIDE, i + 1], [i + 1, i + SIDE, i + SIDE + 1]]).collect();
    Piece::shape(
        json!({"Mesh": {"vertices": (0..SIDE * SIDE).map(point).collect::<Vec<_>>(), "triangles": triangles}}),
        Vec3::ZERO,
    )
}

/// The level speed between each two frames.
fn speeds(frames: &[Frame]) -> impl Iterator<Item = f32> {
    frames.windows(2).map(|pair| {
        (pair[1].position - pair[0].position).xz().length() / (pair[1].time - pair[0].time) as f32
    })
}

#[test]
fn rolling_terrain_is_walked_on_every_heading_without_a_stumble() {
    Scene::void().and(terrain()).at(0.0, 0.3, 0.0).each(|run| {
        for turn in 0..16 {
            run.teleport(Vec3::Y * 0.3).stick(heading(22.5 * turn as f32)).seconds(0.5);
            let frames = run.seconds(1.5);
            assert!(frames.always_grounded() && speeds(&frames).all(|speed| (3.5..5.01).contains(&speed)));
        }
    });
}

#[test]
fn flush_tiles_are_one_floor() {
    let tiles = (0..13 * 13)
        .map(|i| ((i % 13 - 6) as f32, (i / 13 - 6) as f32))
        .map(|(x, z)| block([x, -1.0, z], [x + 1.0, 0.0, z + 1.0]));
    Scene::void().and_all(tiles).each(|run| {
        assert!(run.seconds(1.0).wander() < 1e-3);
        for angle in [0.0, 1.0, 45.0, 90.0] {
            let frames = run.teleport(Vec3::ZERO).stick(heading(angle)).seconds(1.0);
            assert!(frames.always_grounded() && frames.iter().all(|frame| frame.position.y.abs() < 2e-3));
            near_point(run.feet(), heading(angle) * 4.5, 0.045);
        }
    });
}

#[test]
fn one_box_of_any_width_is_flat_for_ten_thousand_ticks() {
    for (half, variation) in
        [15.0, 1000.0].into_iter().cycle().zip(Variation::all().take(if is_soak() { 81 } else { 6 }))
    {
        let mut run = Scene::void()
            .and(block([-half, -1.0, -half], [half, 0.0, half]))
            .speed(9.0)
            .varied(variation)
            .at(0.0, 0.0, 4.0)
            .start();
        for leg in 0..(10_000.0 / variation.rate) as u32 {
            let frames = run.stick(if leg % 2 == 0 { AHEAD } else { BACK }).seconds(1.0);
            assert!(frames.always_grounded() && frames.iter().all(|frame| frame.position.y.abs() < 1e-3));
            assert!(speeds(&frames[frames.len() / 2..]).all(|speed| speed > 8.9));
        }
    }
}

fn on_ramp(degrees: f32) -> Scene {
    let (sin, cos) = degrees.to_radians().sin_cos();
    Scene::void().and(ramp(0.0, degrees, 30.0)).at(
        0.0,
        10.0 * sin + GIRTH * (1.0 / cos - 1.0) + 0.01,
        -10.0 * cos,
    )
}

#[test]
fn stands_still_on_a_slope_for_a_minute() {
    for (variation, degrees) in
        Variation::all().zip([1.0, 20.0, 44.0, 20.0, 44.0, 1.0, 44.0, 1.0, 20.0].into_iter().cycle())
    {
        let frames = on_ramp(degrees).varied(variation).start().seconds(60.0);
        assert!(frames.always_grounded() && frames.wander() < 1e-3);
    }
}

#[test]
fn only_a_slope_under_the_limit_is_climbed_on_foot_or_by_hopping() {
    Scene::floor()
        .and(ramp(-1.0, 44.0, 30.0))
        .each(|run| assert!(run.stick(AHEAD).after(2.0).position.y > 5.0));
    for degrees in [46.0, 60.0, 85.0] {
        Scene::floor().and(ramp(-1.0, degrees, 30.0)).each(|run| {
            assert!(run.stick(AHEAD).seconds(1.5).highest() < 0.05);
            for _ in 0..12 {
                assert!(run.press(JUMP).seconds(0.25).highest() < 1.21);
            }
        });
    }
}

#[test]
fn a_crest_is_crossed_on_the_ground_both_ways() {
    for (degrees, speed) in
        [15.0_f32, 30.0, 44.0].into_iter().flat_map(|degrees| [(degrees, 5.0), (degrees, 12.0)])
    {
        let (top, crest) = (4.0 * degrees.to_radians().sin(), -2.0 - 4.0 * degrees.to_radians().cos());
        let far_side = ramp(-2.0, degrees, 4.0)
            .turned_about(Vec3::Z * crest, Quat::from_rotation_y(std::f32::consts::PI));
        for beyond in [block([-15.0, 0.0, -40.0], [15.0, top, crest]), far_side] {
            Scene::floor().and_all([ramp(-2.0, degrees, 4.0), beyond]).speed(speed).each(|run| {
                let there = run.stick(AHEAD).until(4.0, |frame| frame.position.z < -11.0);
                assert!(there.always_grounded() && there.highest() > top - 0.15);
                assert!(run.stick(BACK).until(5.0, |frame| frame.position.z > 0.0).always_grounded());
            });
        }
    }
}

#[test]
fn a_falling_body_is_not_snapped_down_early() {
    Scene::floor()
        .at(0.0, 0.3, 0.0)
        .each(|run| near(run.time_until(grounded), (0.3_f32 / 10.0).sqrt(), run.dt()));
}

#[test]
fn a_jump_on_a_slope_rises_as_on_the_flat() {
    for angle in [0.0, 90.0, 180.0] {
        on_ramp(30.0).each(|run| {
            let take_off = run.stick(heading(angle)).after(0.5).position.y;
            near(
                run.press(JUMP).until(2.0, |frame| frame.grounded || frame.velocity.y < 0.0).highest()
                    - take_off,
                1.2,
                0.036,
            );
        });
    }
}

#[test]
fn a_rim_is_stood_on_or_left_once_with_no_added_downward_speed() {
    let cliff = || Scene::void().and(block([-5.0, -30.0, 0.0], [5.0, 0.0, 5.0]));
    let changes =
        |frames: &[Frame]| frames.windows(2).filter(|pair| pair[0].grounded != pair[1].grounded).count();
    for past in [0.0, 0.1, 0.2, 0.25, 0.29] {
        cliff().at(0.0, 0.0, -past).each(|run| {
            let frames = run.seconds(1.5);
            assert!(if run.now().grounded {
                frames.wander() < 1e-3
            } else {
                changes(&frames) <= 1 && run.feet().y < -1.0
            });
        });
    }
    for speed in [0.2, 5.0] {
        cliff().speed(speed).at(0.0, 0.0, speed / 4.0).each(|run| {
            let walked = run.stick(AHEAD).until(2.0, |frame| !frame.grounded);
            assert!(walked.iter().all(|frame| frame.position.y.abs() < 1e-3));
            for (tick, frame) in run.seconds(0.6).iter().enumerate() {
                assert!(
                    !frame.grounded
                        && frame.position.y > -10.0 * ((tick + 1) as f32 * run.dt()).powi(2) - 1e-3
                );
            }
        });
    }
}

#[test]
fn steps_are_climbed_up_to_the_step_height_and_never_above() {
    let variations: Vec<_> = Variation::all().chain([Variation::at_rate(360.0)]).collect();
    let mut case = 0;
    for height in [0.05, 0.2, 0.34, 0.4] {
        for (angle, speed, start) in [0.0, 45.0, 75.0].into_iter().flat_map(|angle| {
            [0.5, 5.0].into_iter().flat_map(move |speed| [(angle, speed, 0.5), (angle, speed, GIRTH)])
        }) {
            case += 1;
            for (_, variation) in
                variations.iter().enumerate().filter(|(index, _)| is_soak() || (index + case) % 5 == 0)
            {
                let mut run = Scene::floor()
                    .and(block([-40.0, 0.0, -40.0], [40.0, height, 0.0]))
                    .speed(speed)
                    .at(0.0, 0.0, start)
                    .varied(*variation)
                    .start();
                let frames = run.stick(heading(angle)).seconds(0.3 + 0.6 / (speed * -heading(angle).z));
                near(run.feet().y, if height < 0.35 { height } else { 0.0 }, 1e-3);
                assert!(frames.always_grounded() && speeds(&frames).all(|found| found < speed * 1.02 + 0.08));
                assert!(frames.iter().all(|frame| frame.velocity.length() < speed * 1.001));
                assert!(height != 0.2 || frames.count("stepped") > 0);
            }
        }
    }
}

#[test]
fn bevels_logs_and_rails_are_steps_but_a_narrow_sill_is_none() {
    let bevelled: Vec<_> = [-3.0, 3.0]
        .iter()
        .flat_map(|&x| [[x, 0.0, -1.0], [x, 0.3, -1.17], [x, 0.3, -2.0], [x, 0.0, -2.0]])
        .collect();
    let log = Piece::shape(json!({"Cylinder": [0.16, 6]}), vec3(0.0, 0.16, -1.0))
        .turned_about(vec3(0.0, 0.16, -1.0), Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
    for obstacle in [
        Piece::shape(json!({"Hull": bevelled}), Vec3::ZERO),
        log,
        block([-3.0, 0.0, -1.02], [3.0, 0.3, -1.0]),
    ] {
        Scene::floor()
            .and(obstacle)
            .speed(2.0)
            .each(|run| assert!(run.stick(AHEAD).after(2.0).position.z < -3.5));
    }
    let sills = (0..8).map(|i| block([-3.0, 0.0, -3.0], [3.0, 0.3 * (i + 1) as f32, -1.0 - 0.02 * i as f32]));
    Scene::floor().and_all(sills).each(|run| assert!(run.stick(AHEAD).seconds(1.5).highest() < 1e-3));
}

#[test]
fn stairs_are_taken_on_the_ground_at_full_speed_and_straight() {
    for (rise, tread) in [(0.18, 0.28), (0.3, 0.3)] {
        let steps = (0..15).map(|i| {
            block([-2.0, rise * i as f32, -12.0], [2.0, rise * (i + 1) as f32, -2.0 - tread * i as f32])
        });
        for speed in [1.0, 5.0, 10.8] {
            Scene::floor().and_all(steps.clone()).speed(speed).each(|run| {
                let x = run.tick().position.x;
                for (stick, end) in [(AHEAD, -9.0), (BACK, -1.0)] {
                    run.stick(stick).seconds(0.2 + if stick == BACK { 0.2 } else { 0.0 });
                    let frames = run.until(10.0, |frame| (frame.position.z - end) * stick.z > 0.0);
                    assert!(
                        frames.always_grounded()
                            && speeds(&frames).sum::<f32>() / (frames.len() - 1) as f32 > 0.95 * speed
                    );
                    near_point(
                        run.feet().with_z(0.0),
                        vec3(x, if stick == AHEAD { 15.0 * rise } else { 0.0 }, 0.0),
                        2e-3,
                    );
                }
            });
        }
    }
}

#[test]
fn stairs_along_a_wall_and_under_a_low_roof_are_climbed() {
    let steps = (0..6).map(|i| block([-2.0, 0.0, -12.0], [2.0, 0.2 * (i + 1) as f32, -1.0 - 0.3 * i as f32]));
    Scene::floor()
        .and_all(steps)
        .and_all([block([0.4, 0.0, -12.0], [1.0, 5.0, 2.0]), block([-2.0, 3.02, -12.0], [2.0, 4.0, 0.0])])
        .each(|run| {
            near(run.stick(heading(30.0)).after(1.3).position.y, 1.2, 1e-3);
        });
}

#[test]
fn a_step_that_finds_no_footing_is_not_taken() {
    // Beside the end of a ridge stands a blade, whose edge is within a step but beyond the stride.
    for seed in 0..60 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let mut at =
            |x: f32, y: f32, z: f32| vec3(x, y, z) + Vec3::from([(); 3].map(|()| rng.f32() - 0.5)) * 0.3;
        let (tip, shoulder) = (at(0.5, 0.0, -1.4), at(-0.15, 0.55, -1.15));
        let vertices = [tip, shoulder, at(-0.15, -0.2, 0.7), at(-0.15, 1.5, -2.7)];
        let ridge = Piece::shape(
            json!({"Mesh": {"vertices": vertices, "triangles": [[0, 1, 2], [0, 3, 1]]}}),
            Vec3::ZERO,
        );
        let frames = Scene::void().and(ridge).at(0.0, 0.3, 0.0).start().stick(heading(10.0)).seconds(1.0);
        for pair in frames.windows(2).filter(|pair| pair[0].grounded && !pair[1].grounded) {
            assert!(pair[1].position.y - pair[0].position.y < 0.12, "seed {seed}");
        }
    }
}
