//! One-way platforms, and Drop Through.

use fastrand::Rng;

use crate::{harness::*, soak::*};

fn slab(top: f32) -> Piece {
    block([-3.0, top - 0.2, -3.0], [3.0, top, 3.0]).tagged("one_way")
}

fn lands(run: &mut Run) -> f32 {
    run.seconds(0.1);
    run.until(4.0, grounded);
    run.hold(&[]).after(0.1).position.y
}

#[test]
fn a_jump_goes_up_through_it_to_its_full_height_and_lands_on_it() {
    Scene::floor().and_all([slab(1.0), slab(2.4)]).each(|run| {
        run.tick();
        let flight = run.press(JUMP).seconds(1.0);
        near(flight.highest(), 1.2, 0.01);
        assert_eq!((flight.count("hit"), flight.count("landed")), (0, 1));
        near(run.feet().y, 1.0, 1e-3);
        near(lands(run.press(JUMP)), 1.0, 1e-3);
    });
}

#[test]
fn a_jump_that_falls_just_short_stands_on_no_joint_and_no_triangle() {
    let halves = [-3.0, 0.0].map(|x| block([x, 0.9, -3.0], [x + 3.0, 1.25, 3.0]).tagged("one_way"));
    for x in [0.05, 0.2, 1.5] {
        Scene::floor().and_all(halves.clone()).at(x, 0.0, 0.2).each(|run| {
            run.tick();
            near(lands(run.press(JUMP)), 0.0, 1e-3);
        });
    }
}

#[test]
fn a_body_that_is_put_on_one_stands_on_it() {
    let slope = slab(5.0).turned_about(Vec3::Y * 5.0, Quat::from_rotation_x(0.6));
    for (piece, top) in [(slope, 5.07), (slab(5.05), 5.05), (slab(5.0).moving(Vec3::Y * 2.0), 6.0)] {
        Scene::floor().and(piece).modules(&["PlatformRide"]).at(0.0, 5.0, 0.0).each(|run| {
            assert!(run.seconds(0.5).always_grounded());
            near(run.feet().y, top, 0.01);
        });
    }
}

#[test]
fn it_is_no_wall_and_no_ceiling_to_a_crouch() {
    let beam = block([-3.0, 1.2, -5.0], [3.0, 1.5, -2.0]).tagged("one_way");
    Scene::floor().and(beam).module("Crouch", json!({"auto": true})).each(|run| {
        let walk = run.stick(AHEAD).seconds(1.5);
        assert!(
            walk.iter().all(|frame| frame.height == 1.8 && frame.position.y < 1e-3) && run.feet().z < -6.0
        );
        run.teleport(vec3(0.0, 0.0, -3.0)).stick(STILL).hold(&[CROUCH]).seconds(0.5);
        assert_eq!(run.hold(&[]).after(0.5).height, 1.8);
    });
}

#[test]
fn it_stops_the_fastest_fall_however_thin_it_is() {
    let sheet = json!({"Mesh": {"vertices": [[-9, 0, -9], [9, 0, -9], [0, 0, 9]], "triangles": [[0, 1, 2]]}});
    for piece in [slab(5.0), Piece::shape(sheet, Vec3::Y * 5.0).tagged("one_way")] {
        let scene =
            Scene::floor().and(piece).module("AirMove", json!({"gravity": 400, "terminal_speed": 300}));
        near(lands(&mut scene.rate(30.0).at(0.0, 150.0, 0.0).start()), 5.0, 1e-3);
    }
}

#[test]
fn each_character_meets_it_for_itself() {
    let mut run = Scene::floor()
        .and(slab(1.0))
        .modules(&["DropThrough"])
        .at(-2.0, 1.0, 0.0)
        .another_at(Vec3::X * 2.0)
        .start();
    run.focus = 1;
    run.seconds(0.1);
    for (buttons, height) in [(&[JUMP][..], 1.0), (&[CROUCH], 0.0)] {
        run.hold(buttons).tap(JUMP);
        assert!((0..80).all(|_| run.tick().character == 1 && run.frames[0].grounded));
        near(run.feet().y, height, 1e-3);
    }
}

#[test]
fn drop_through_goes_down_one_platform_at_a_time() {
    let scene = Scene::floor().and_all([slab(2.0), slab(2.5), slab(5.0)]).modules(&["Crouch", "DropThrough"]);
    scene.clone().at(0.0, 5.0, 0.0).each(|run| {
        run.seconds(0.1);
        for height in [2.5, 2.0, 0.0] {
            near(lands(run.hold(&[CROUCH]).tap(JUMP)), height, 1e-3);
        }
        assert_eq!(run.hold(&[CROUCH]).tap(JUMP).tick().view.flight, Some("jump"), "the floor is solid");
    });
    let mut run = scene.module("DropThrough", json!({"needs_jump": false})).at(0.0, 5.0, 0.0).start();
    run.seconds(0.1);
    near(lands(run.tap(CROUCH)), 2.5, 1e-3);
}

#[test]
fn a_moving_one_picks_up_carries_and_never_crushes() {
    let lift = |top: f32, speed: f32| slab(top).moving(vec3(0.5, speed, 0.0));
    let scene = Scene::floor().modules(&["PlatformRide", "DropThrough"]);
    for speed in [1.0, 8.0] {
        scene.clone().and(lift(-0.5, speed)).each(|run| {
            near(run.after(1.0).position.y, speed - 0.5, 0.01);
            assert!(run.seconds(0.3).always_grounded());
            near(lands(run.hold(&[CROUCH]).tap(JUMP)), 0.0, 1e-3);
        });
        scene.clone().and(lift(2.5, -speed)).each(|run| {
            let passing = run.seconds(3.0 / speed);
            assert!(passing.count("crushed") == 0 && passing.highest() < 0.35 && run.feet().y < 1e-3);
        });
    }
}

#[test]
fn a_ramp_is_walked_up_from_its_foot_and_through_from_behind() {
    let slope = block([-3.0, -0.1, -7.0], [3.0, 0.0, -1.0]).tagged("one_way");
    Scene::floor().and(slope.turned_about(AHEAD, Quat::from_rotation_x(0.5))).each(|run| {
        assert!(run.stick(AHEAD).seconds(1.2).always_grounded() && run.feet().y > 1.5);
        let back = run.teleport(AHEAD * 7.0).stick(BACK).seconds(2.0);
        assert!(back.highest() < 0.35 && run.feet().z > 1.0);
    });
}

#[test]
fn its_edge_is_caught_and_climbed() {
    for (bottom, module) in [(2.4, "LipGrab"), (0.0, "Crouch")] {
        let platform = block([-3.0, bottom, -9.0], [3.0, 2.6, -1.5]).tagged("one_way");
        Scene::floor().and(platform).modules(&["LedgeGrab", module, "LedgeShimmy"]).each(|run| {
            run.stick(AHEAD * 0.6).press(JUMP).until(1.0, is_in("LedgeGrab"));
            near_point(run.stick(STILL).hold(&[]).after(0.6).position, vec3(0.0, 1.1, -1.5 + GIRTH), 0.01);
            assert!(run.stick(Vec3::X).after(0.5).position.x > 0.3);
            run.stick(STILL).seconds(0.2);
            near(lands(run.tap(JUMP)), 2.6, 1e-3);
        });
    }
}

#[test]
fn a_ladder_leads_up_through_it() {
    let ladder = block([-0.4, 0.0, -2.0], [0.4, 4.0, -1.9]).tagged("ladder");
    let deck = block([-3.0, 3.8, -9.0], [3.0, 4.0, 3.0]).tagged("one_way");
    Scene::floor().and_all([ladder, deck]).modules(&["Ladder"]).each(|run| {
        run.stick(AHEAD).until(4.0, |frame| frame.state == Some("GroundMove") && frame.position.y > 3.9);
    });
}

#[test]
fn nobody_sinks_through_one_unasked() {
    each_seed(if is_soak() { 400 } else { 15 }, |seed| {
        let rng = &mut Rng::with_seed(seed as u64);
        let tops = [1.0, 2.5, 4.0].map(|top| top + between(rng, -0.5, 0.5));
        let decks = tops.map(|top| {
            block([-99.0, top - between(rng, 0.02, 0.4), -99.0], [99.0, top, 99.0]).tagged("one_way")
        });
        let variation = Variation {
            build: [Build::Boxes, Build::Hulls, Build::Meshes][seed % 3],
            ..Variation::at_rate([30.0, 64.0][seed % 2])
        };
        let mut run = Scene::floor().and_all(decks).preset(PRESETS[seed % 5]).varied(variation).start();
        let mut floor = 0.0_f32;
        for _ in 0..300 {
            (0..2).for_each(|_| fidget(&mut run, rng));
            let feet = run.tick().position.y;
            assert!(feet > floor - 2e-3, "at {feet}, under {floor}");
            floor = tops.into_iter().filter(|top| *top <= feet).fold(floor, f32::max);
        }
    });
}
