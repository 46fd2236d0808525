//! A body of another size does all that it did, on a level of that size.

use crate::harness::*;

const SIZES: [f32; 4] = [0.25, 0.5, 2.0, 3.0];

/// A box of a level that is `size` times as large.
fn scaled(size: f32, min: [f32; 3], max: [f32; 3]) -> Piece {
    block(min.map(|it| it * size), max.map(|it| it * size))
}

/// Its jump is in proportion too.
fn sized(size: f32, modules: &[&str]) -> Scene {
    let modifier = json!({"size": size, "starts_on": true, "scale": {"Jump.height": size}});
    Scene::floor().modules(modules).modifier("sized", modifier)
}

fn tops_out(run: &mut Run, top: f32) {
    run.until(12.0, |frame| frame.grounded && frame.position.y > 0.9 * top);
    near(run.stick(STILL).after(0.3).position.y, top, 2e-3);
}

#[test]
fn it_hangs_by_its_hands_shimmies_and_climbs_up() {
    for size in SIZES {
        for bottom in [0.0, 2.3] {
            let wall = scaled(size, [-40.0, bottom, -5.0], [40.0, 2.6, -0.6]);
            let mut run = sized(size, &["LedgeGrab", "LipGrab", "LedgeShimmy"]).and(wall).start();
            run.press(JUMP).seconds(0.1);
            run.stick(AHEAD).until(2.0, is_in("LedgeGrab"));
            let hang = run.stick(STILL).hold(&[]).after(1.0);
            near(hang.height, 1.8 * size, 1e-4);
            near_point(hang.position, vec3(0.0, 2.6 - 1.5, -0.6 + GIRTH) * size, 0.01);
            assert!(run.stick(Vec3::X).after(0.5).position.x > 0.3);
            run.stick(STILL).seconds(0.3);
            tops_out(run.tap(JUMP), 2.6 * size);
        }
    }
}

#[test]
fn it_mantles_and_climbs_walls_and_ladders() {
    for size in SIZES {
        let wall = |top| scaled(size, [-9.0, 0.0, -20.0], [9.0, top, -1.0]);
        let mut run = sized(size, &["Mantle"]).and(wall(1.35)).start();
        run.stick(AHEAD).seconds(1.0);
        assert_eq!(run.tap(JUMP).tick().state, Some("Mantle"), "at {size}");
        tops_out(run.stick(STILL), 1.35 * size);

        let mut run = sized(size, &["ClimbWall"]).and(wall(4.0).tagged("climbable")).start();
        run.stick(AHEAD).seconds(1.0);
        tops_out(run.tap(JUMP), 4.0 * size);

        let ladder = scaled(size, [-0.4, 0.0, -1.0], [0.4, 4.0, -0.9]).tagged("ladder");
        tops_out(sized(size, &["Ladder"]).and_all([wall(4.0), ladder]).start().stick(AHEAD), 4.0 * size);
    }
}

#[test]
fn it_steps_crouches_and_swims_in_proportion_and_keeps_its_speed_and_its_jump() {
    for size in SIZES {
        let level = [
            scaled(size, [-9.0, 0.0, -20.0], [9.0, 0.25, -1.0]),
            scaled(size, [-9.0, 1.35, -4.0], [9.0, 5.0, -3.0]),
            scaled(size, [-9.0, 0.0, -20.0], [9.0, 0.85, -6.0]),
        ];
        let mut run = sized(size, &["Crouch"]).and_all(level).start();
        near(run.stick(AHEAD).after(2.5).position.z, (GIRTH - 3.0) * size, 0.01);
        near_point(run.hold(&[CROUCH]).after(5.0).position, vec3(0.0, 0.25, GIRTH - 6.0) * size, 0.02 * size);

        let pool = [
            scaled(size, [-9.0, 0.0, -9.0], [9.0, 3.0, 9.0]).tagged("water"),
            scaled(size, [-9.0, 0.0, -20.0], [9.0, 3.5, -2.0]),
        ];
        let mut run = sized(size, &["Swim"]).and_all(pool).at(0.0, 1.5 * size, 0.0).start();
        let head = run.after(4.0).position.y / size + 1.8;
        assert!(run.now().view.phase == "surface" && (3.2..3.7).contains(&head), "at {size}: {head}");
        tops_out(run.stick(AHEAD), 3.5 * size);

        let mut run = Scene::floor().modifier("sized", json!({"size": size, "starts_on": true})).start();
        near(run.stick(AHEAD).after(1.0).view.speed, 5.0, 1e-4);
        near(run.press(JUMP).seconds(1.0).highest(), 1.2, 0.01);
    }
}

#[test]
fn a_hanger_that_shrinks_or_grows_keeps_its_hold() {
    for size in [0.5, 1.5] {
        let wall = block([-9.0, 0.0, -5.0], [9.0, 2.6, -1.0]);
        let scene = Scene::void().and(wall).modules(&["LedgeGrab"]).modifier("sized", json!({"size": size}));
        let mut run = scene.at(0.0, 1.3, -0.6).start();
        run.stick(AHEAD).until(1.0, is_in("LedgeGrab"));
        run.stick(STILL).seconds(0.5);
        for (is_on, size) in [(true, size), (false, 1.0)] {
            assert!(run.turn("sized", is_on).seconds(1.0).iter().all(is_in("LedgeGrab")));
            near_point(run.feet(), vec3(0.0, 2.6 - 1.5 * size, -1.0 + GIRTH * size), 0.01);
        }
    }
}

#[test]
fn it_grows_back_only_where_there_is_room() {
    let burrow = [
        block([-3.0, 1.0, -6.0], [3.0, 3.0, -1.0]),
        block([-3.0, 0.0, -6.0], [-0.2, 3.0, -1.0]),
        block([0.2, 0.0, -6.0], [3.0, 3.0, -1.0]),
    ];
    let mut run = Scene::floor().and_all(burrow).modifier("tiny", json!({"size": 0.5})).start();
    run.turn("tiny", true).stick(AHEAD).until(2.0, |frame| frame.position.z < -2.0);
    let inside = run.stick(STILL).turn("tiny", false).seconds(1.0);
    assert!(inside.count("crushed") == 0 && run.now().height <= 1.0 && run.feet().y == 0.0);
    let outside = run.stick(AHEAD).after(2.5);
    assert!(outside.position.z < -7.0 && outside.height == 1.8 && outside.view.radius == 0.3, "{outside:?}");
}
