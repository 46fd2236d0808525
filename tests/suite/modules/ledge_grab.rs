//! Each of Ledge Grab's values, and each of its rules.

use serde_json::Value;

use crate::harness::*;

const TOP: f32 = 2.6;
const HANG: Vec3 = vec3(0.0, TOP - 1.5, -1.0 + GIRTH);

fn wall(top: f32) -> Piece {
    block([-3.0, -5.0, -5.0], [3.0, top, -1.0])
}

fn scene(values: Value) -> Scene {
    Scene::floor().and(wall(TOP)).module("LedgeGrab", values)
}

/// Whether a jump at the wall ends in a hang.
fn catches(scene: Scene) -> bool {
    scene.start().stick(AHEAD).press(JUMP).seconds(1.0).ever_in("LedgeGrab")
}

/// Catches the ledge, and lets go of the stick and the button.
fn hang(run: &mut Run) {
    run.stick(AHEAD).press(JUMP).until(1.0, is_in("LedgeGrab"));
    run.stick(STILL).hold(&[]);
}

fn hanging(scene: Scene) -> Run {
    let mut run = scene.start();
    hang(&mut run);
    run.seconds(0.6);
    run
}

#[test]
fn a_jump_that_falls_short_hangs_against_the_wall_facing_it() {
    scene(json!({})).each(|run| {
        hang(run);
        let eased = run.seconds(2.0);
        assert!(eased.windows(2).all(|pair| pair[0].position.distance(pair[1].position) < 5.1 * run.dt()));
        near_point(run.feet(), HANG, 0.006);
        near_point(run.now().facing, AHEAD, 1e-3);
        assert_eq!((run.now().view.phase, run.now().grounded), ("hang", false));
        near(run.now().view.hold.unwrap().point.y, TOP, 1e-3);
    });
}

#[test]
fn low_probe_has_to_meet_a_wall() {
    let slab =
        |values| Scene::floor().and(block([-3.0, 2.2, -5.0], [3.0, TOP, -1.0])).module("LedgeGrab", values);
    assert!(!catches(slab(json!({}))));
    assert!(catches(slab(json!({"low_probe": 1.2}))));
}

#[test]
fn a_crack_in_the_top_right_under_the_probes_is_reached_across() {
    let part = |[top, foot]: [f32; 2], end: f32| {
        let corners = [-1.0, -5.0].map(|z| [[top, TOP, z], [foot, 0.0, z], [end, TOP, z], [end, 0.0, z]]);
        Piece::shape(json!({"Hull": corners.concat()}), Vec3::ZERO)
    };
    for slant in [0.0, 0.9] {
        let parts = [part([-0.005, slant - 0.005], -3.0), part([0.025, slant + 0.025], 3.0)];
        let mut run = hanging(Scene::floor().and_all(parts).modules(&["LedgeGrab"]));
        near(run.now().view.hold.unwrap().point.y, TOP, 1e-3);
        run.tap(JUMP).until(2.0, |frame| frame.grounded && frame.position.y > TOP - 0.01);
    }
}

#[test]
fn high_probe_has_to_meet_nothing() {
    let mut run = scene(json!({"high_probe": 1.3})).start();
    run.stick(AHEAD).press(JUMP).seconds(0.45);
    run.assert_says("LedgeGrab", "high probe hits the wall");
    assert!(catches(Scene::floor().and(wall(3.1)).module("LedgeGrab", json!({"high_probe": 2.0}))));
    assert!(!catches(Scene::floor().and(wall(3.1)).modules(&["LedgeGrab"])));
}

#[test]
fn min_ledge_height_is_the_lowest_top_that_is_caught() {
    for least in [1.125, 0.6] {
        let mut run = Scene::floor()
            .and(wall(1.75))
            .module("LedgeGrab", json!({"min_ledge_height": least}))
            .rate(240.0)
            .start();
        run.stick(AHEAD).press(JUMP).until(1.0, is_in("LedgeGrab"));
        near(1.75 - run.feet().y, least, 0.04);
    }
}

#[test]
fn reach_is_measured_from_the_side_of_the_body() {
    for (reach, gap, is_caught) in [(0.15, 0.14, true), (0.15, 0.17, false), (0.4, 0.38, true)] {
        let scene = scene(json!({"reach": reach})).module("AirMove", json!({"acceleration": 0})).at(
            0.0,
            1.4,
            -0.7 + gap,
        );
        assert_eq!(scene.start().stick(AHEAD).seconds(0.5).ever_in("LedgeGrab"), is_caught, "{reach} {gap}");
    }
}

#[test]
fn max_ledge_slope_is_the_steepest_top_that_is_held() {
    for (limit, slope, is_caught) in [(25, 22.0_f32, true), (25, 30.0, false), (35, 30.0, true)] {
        let far = TOP + 3.0 * slope.to_radians().tan();
        let corners: Vec<_> = [-3.0, 3.0]
            .iter()
            .flat_map(|&x| [[x, 0.0, -1.0], [x, TOP, -1.0], [x, 0.0, -4.0], [x, far, -4.0]])
            .collect();
        let scene = Scene::floor()
            .and(Piece::shape(json!({"Hull": corners}), Vec3::ZERO))
            .module("LedgeGrab", json!({"max_ledge_slope": limit}));
        let frames = scene.start().stick(AHEAD).press(JUMP).seconds(2.2);
        assert_eq!(frames.iter().any(|frame| frame.grounded && frame.position.y > TOP), is_caught);
    }
}

#[test]
fn hang_depth_moves_a_hang_that_is_under_way_and_stops_at_the_ground() {
    let mut run = hanging(scene(json!({})));
    run.tune(|grab: &mut LedgeGrab| grab.hang_depth = 1.9);
    assert!(run.tick().position.y < HANG.y - 0.01, "an edit acts on the next tick");
    near(run.after(0.6).position.y, TOP - 1.9, 1e-3);
    near(run.tune(|grab: &mut LedgeGrab| grab.hang_depth = 3.0).after(1.0).position.y, 0.0, 1e-3);
    assert_eq!(run.now().state, Some("LedgeGrab"));
}

#[test]
fn stick_delay_is_the_time_before_the_stick_counts() {
    for delay in [0.333, 0.8] {
        let mut run = scene(json!({"stick_delay": delay})).start();
        hang(&mut run);
        near(run.stick(BACK).time_until(is_in("AirMove")), delay, 0.02);
    }
}

#[test]
fn auto_climb_drop_climbs_unasked_over_near_ground() {
    for (drop, ends_on_top) in [(1.125, false), (2.0, true)] {
        let mut run =
            Scene::floor().and(wall(1.8)).module("LedgeGrab", json!({"auto_climb_drop": drop})).start();
        hang(&mut run);
        assert_eq!(run.after(1.5).position.y > 1.79, ends_on_top);
    }
}

#[test]
fn let_go_speed_is_the_speed_away_on_crouch_or_a_stick_away() {
    near(hanging(scene(json!({}))).tap(CROUCH).tick().velocity.z, 2.7, 1e-3);
    near(hanging(scene(json!({"let_go_speed": 1}))).stick(heading(100.0)).tick().velocity.z, 1.0, 1e-3);
}

#[test]
fn regrab_delay_keeps_it_from_catching_again() {
    for (delay, catches_again) in [(0.5, false), (0.05, true)] {
        let mut run = hanging(scene(json!({"regrab_delay": delay, "let_go_speed": 0})));
        run.stick(AHEAD).tap(CROUCH).tick();
        assert_eq!(run.seconds(0.45).ever_in("LedgeGrab"), catches_again);
    }
}

#[test]
fn fast_climb_time_is_the_length_of_the_climb_on_a_new_press_with_no_delay() {
    for time in [0.533, 0.2] {
        let mut run = scene(json!({"fast_climb_time": time})).start();
        run.stick(AHEAD).press(JUMP).until(1.0, is_in("LedgeGrab"));
        assert_eq!(run.stick(STILL).after(0.1).view.phase, "hang", "the held button is no new press");
        let climb = run.press(JUMP).until(1.0, grounded);
        near(climb.len() as f32 * run.dt(), time, 0.03);
        assert_eq!(climb.count("jumped") + run.seconds(0.3).count("jumped"), 0);
    }
}

#[test]
fn slow_climb_time_is_the_length_of_the_climb_that_the_stick_starts() {
    for time in [1.133, 1.6] {
        let mut run = hanging(scene(json!({"slow_climb_time": time})));
        run.stick(heading(85.0)).tick();
        near(run.stick(STILL).time_until(is_in("GroundMove")), time, 0.03);
    }
}

#[test]
fn slow_climb_cancel_lets_the_stick_or_jump_complete_it_with_no_pop() {
    for cancel in [0.933, 0.5] {
        let mut run = hanging(scene(json!({"slow_climb_cancel": cancel})));
        let climb = run.stick(AHEAD).until(2.0, is_in("GroundMove"));
        near(climb.len() as f32 * run.dt(), cancel, 0.035);
        assert!(climb[climb.len() - 2..].wander() < 0.01);
    }
    let mut run = hanging(scene(json!({})));
    run.stick(AHEAD).tick();
    assert_eq!(run.stick(STILL).after(1.0).view.phase, "recover");
    assert_eq!(run.tap(JUMP).tick().state, Some("GroundMove"));
}

#[test]
fn climb_inset_is_where_the_feet_end() {
    for inset in [0.27, 0.7] {
        scene(json!({"climb_inset": inset})).each(|run| {
            hang(run);
            near_point(run.tap(JUMP).after(1.0).position, vec3(0.0, TOP, -1.0 - inset), 0.006);
        });
    }
}

#[test]
fn catches_within_sixty_degrees_of_head_on_and_not_while_rising() {
    for (angle, is_caught) in [(55.0, true), (65.0, false)] {
        let frames =
            scene(json!({})).at(-2.0, 0.0, HANG.z).start().stick(heading(angle)).press(JUMP).seconds(0.7);
        assert_eq!(frames.ever_in("LedgeGrab"), is_caught);
        assert!(!frames[..21].ever_in("LedgeGrab"));
    }
    assert!(!scene(json!({})).at(0.0, 0.0, HANG.z).start().press(JUMP).seconds(1.0).ever_in("LedgeGrab"));
}

#[test]
fn catches_at_terminal_speed_and_thirty_hertz() {
    for extra in 0..12 {
        let mut run = scene(json!({}))
            .at(0.0, 80.0 + extra as f32 * 0.14, HANG.z + 0.05)
            .module("AirMove", json!({"acceleration": 0}))
            .rate(30.0)
            .start();
        run.stick(AHEAD).until(4.0, is_in("LedgeGrab"));
        near_point(run.stick(STILL).after(1.0).position, HANG, 0.01);
    }
}

#[test]
fn never_catches_a_no_grab_a_character_or_an_unmarked_loose_body() {
    let with = |piece| Scene::floor().and(piece).modules(&["LedgeGrab"]);
    assert!(!catches(with(wall(TOP).tagged("no_grab"))));
    assert!(!catches(Scene::floor().modules(&["LedgeGrab"]).motor(json!({"height": 2.6})).another_at(AHEAD)));
    let loose = with(block([-3.0, 0.0, -5.0], [3.0, TOP, -1.0]).with("mass", 5000));
    assert!(!catches(loose.clone()));
    let mut run = loose.start();
    run.piece(1).insert(Grabbable);
    hang(&mut run);
}

#[test]
fn keeps_hanging_without_room_on_top() {
    scene(json!({})).and(block([-3.0, TOP + 1.2, -5.0], [3.0, TOP + 1.5, -1.0])).each(|run| {
        hang(run);
        run.seconds(0.6);
        assert!(run.stick(AHEAD).tap(JUMP).seconds(2.0).iter().all(|frame| frame.view.phase == "hang"));
    });
}

#[test]
fn a_box_that_arrives_on_the_landing_spot_ends_the_climb_in_the_hang() {
    let arriving = block([-9.0, TOP, -3.0], [-1.0, TOP + 1.0, -1.0])
        .with("motion", json!({"velocity": [2, 0, 0], "start": 1.0}));
    scene(json!({"slow_climb_cancel": 1.1})).and(arriving).each(|run| {
        hang(run);
        run.until(2.0, |frame| frame.time >= 1.0);
        assert_eq!(run.stick(AHEAD).after(0.1).view.phase, "pull_up");
        near_point(run.after(2.0).position, HANG, 0.05);
        assert_eq!(run.now().view.phase, "hang");
    });
}
