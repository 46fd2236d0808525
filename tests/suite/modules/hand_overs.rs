//! Where two abilities meet, the player gets where they steer, and the weaker never cancels the stronger.

use crate::harness::*;

fn wall(x: [f32; 2], y: [f32; 2]) -> Piece {
    block([x[0], y[0], -5.0], [x[1], y[1], -1.0])
}

fn ladder(x: f32, y: [f32; 2]) -> Piece {
    block([x - 0.3, y[0], -1.0], [x + 0.3, y[1], -0.92]).tagged("ladder")
}

fn climber(pieces: impl IntoIterator<Item = Piece>) -> Scene {
    Scene::floor().and_all(pieces).modules(&[
        "LedgeGrab",
        "LedgeShimmy",
        "Ladder",
        "ClimbWall",
        "Mantle",
        "Crouch",
    ])
}

fn states(run: &Run) -> Vec<&'static str> {
    run.states.iter().map(|(_, state)| *state).collect()
}

fn hang(run: &mut Run) {
    run.stick(AHEAD).press(JUMP).until(1.0, is_in("LedgeGrab"));
    run.stick(STILL).hold(&[]).seconds(0.5);
    run.states.clear();
}

fn is_on(top: f32) -> impl Fn(&Frame) -> bool {
    move |frame| frame.grounded && (frame.position.y - top).abs() < 0.01
}

#[test]
fn from_a_hang_onto_a_ladder_that_goes_on_up() {
    let higher_deck = block([1.0, 5.8, -5.0], [3.0, 6.0, -1.0]);
    climber([wall([-3.0, 9.0], [0.0, 2.6]), ladder(2.0, [1.0, 6.0]), higher_deck]).each(|run| {
        hang(run);
        run.stick(Vec3::X).until(2.0, |frame| frame.position.x > 1.9);
        run.stick(AHEAD).until(4.0, is_on(6.0));
        assert_eq!(states(run), ["LedgeShimmy", "Ladder", "GroundMove"]);
    });
}

#[test]
fn from_a_ladder_sideways_onto_a_ledge_and_onto_a_climbing_wall() {
    for (tags, state) in [(json!([]), "LedgeShimmy"), (json!(["climbable"]), "ClimbWall")] {
        let top = if state == "ClimbWall" { 9.0 } else { 4.0 };
        climber([wall([-3.0, 9.0], [0.0, top]).with("tags", tags), ladder(0.0, [0.0, 4.5])]).each(|run| {
            run.stick(AHEAD).until(3.0, |frame| frame.position.y > 2.5);
            run.stick(Vec3::X).until(3.0, |frame| frame.position.x > 2.0);
            assert_eq!(states(run), ["GroundMove", "Ladder", state]);
        });
    }
}

#[test]
fn from_a_ladder_onto_a_panel_that_begins_beside_it() {
    for start in [0.3, 0.5] {
        let panel = block([start, 0.0, -1.0], [9.0, 9.0, -0.95]).tagged("climbable");
        climber([wall([-3.0, 9.0], [0.0, 9.0]), panel, ladder(0.0, [0.0, 9.0])]).each(|run| {
            run.stick(AHEAD).until(3.0, |frame| frame.position.y > 2.5);
            run.stick(Vec3::X).until(2.0, |frame| frame.position.x > 2.0);
            assert_eq!(states(run), ["GroundMove", "Ladder", "ClimbWall"]);
        });
    }
}

#[test]
fn a_sprint_leads_up_a_ladder_and_a_new_one_slides_down() {
    climber([wall([-3.0, 3.0], [0.0, 9.0]), ladder(0.0, [0.0, 9.0])]).each(|run| {
        run.stick(AHEAD).hold(&[SPRINT]).until(3.0, |frame| frame.position.y > 4.0);
        run.hold(&[]).tick();
        run.hold(&[SPRINT]).until(0.7, is_on(0.0));
    });
}

#[test]
fn a_ladder_of_rungs_one_that_overtops_its_roof_and_one_on_a_thin_wall_lead_to_the_top() {
    let house = || wall([-3.0, 3.0], [0.0, 4.0]);
    let rungs = (1..=13).map(|rung| ladder(0.0, [0.3 * rung as f32, 0.3 * rung as f32 + 0.04]));
    for pieces in [
        rungs.chain([house()]).collect(),
        vec![house(), ladder(0.0, [0.0, 5.1])],
        vec![block([-3.0, 0.0, -1.15], [3.0, 4.0, -1.0]), ladder(0.0, [0.0, 4.0])],
    ] {
        climber(pieces).each(|run| {
            run.stick(AHEAD).until(4.0, is_on(4.0));
            assert_eq!(states(run), ["GroundMove", "Ladder", "GroundMove"]);
        });
    }
}

#[test]
fn a_lip_that_ends_a_dash_is_a_new_catch() {
    for rate in [30.0, 64.0, 240.0] {
        let scene = Scene::void().and(wall([-3.0, 3.0], [2.8, 3.0])).preset("modern_platformer");
        let mut run = scene.at(0.0, 1.7, -0.4).rate(rate).start();
        assert!(run.stick(AHEAD).tap(DASH).seconds(0.2).ever_in("LedgeGrab"));
        assert_eq!(run.stick(STILL).after(2.0).view.phase, "hang");
    }
}

#[test]
fn up_and_down_between_a_ladder_and_a_climbing_wall() {
    let ladder_first = [
        ladder(0.0, [0.0, 4.0]),
        wall([-3.0, 3.0], [0.0, 4.0]),
        wall([-3.0, 3.0], [4.0, 8.0]).tagged("climbable"),
    ];
    let wall_first = [
        ladder(0.0, [4.0, 8.0]),
        wall([-3.0, 3.0], [4.0, 8.0]),
        wall([-3.0, 3.0], [0.0, 4.0]).tagged("climbable"),
    ];
    for (pieces, [low, high]) in
        [(ladder_first, ["Ladder", "ClimbWall"]), (wall_first, ["ClimbWall", "Ladder"])]
    {
        climber(pieces).at(0.0, 0.0, -0.5).each(|run| {
            run.stick(AHEAD).tap(JUMP).until(5.0, |frame| frame.position.y > 5.5);
            run.stick(BACK).until(5.0, is_on(0.0));
            assert_eq!(states(run), [low, high, low, "GroundMove"]);
        });
    }
}

#[test]
fn to_and_fro_between_a_ledge_and_a_climbing_wall() {
    climber([wall([-3.0, 2.0], [0.0, 2.6]), wall([2.0, 9.0], [0.0, 9.0]).tagged("climbable")]).each(|run| {
        hang(run);
        run.stick(Vec3::X).until(3.0, |frame| frame.position.x > 3.0);
        run.stick(Vec3::NEG_X).until(3.0, |frame| frame.position.x < 0.0);
        assert_eq!(states(run), ["LedgeShimmy", "ClimbWall", "LedgeShimmy"]);
    });
}

#[test]
fn every_pull_up_ends_crouched_where_only_that_fits_and_without_crouch_is_not_made() {
    for (top, extra) in [
        (1.0, None),
        (2.6, None),
        (4.0, Some(ladder(0.0, [0.0, 4.0]))),
        (4.0, Some(wall([-1.0, 1.0], [0.0, 4.0]).tagged("climbable"))),
    ] {
        let duct = climber([wall([-3.0, 3.0], [0.0, top]), wall([-3.0, 3.0], [top + 1.1, 9.0])])
            .and_all(extra)
            .at(0.0, 0.0, -0.55);
        duct.each(|run| {
            run.stick(AHEAD).press(JUMP).until(4.0, is_on(top));
            let inside = run.after(1.0);
            assert!(inside.active == ["Crouch", "GroundMove"] && inside.position.z < -2.5, "{inside:?}");
        });
        let mut run = duct.module("Crouch", json!({"enabled": false})).start();
        assert!(!run.stick(AHEAD).press(JUMP).seconds(4.0).iter().any(is_on(top)));
    }
}

fn pool() -> Scene {
    Scene::void()
        .and_all([
            block([-30.0, -5.0, -30.0], [30.0, -4.0, 30.0]),
            block([-30.0, -4.0, -30.0], [30.0, 0.0, 30.0]).tagged("water"),
        ])
        .at(0.0, -1.35, 2.0)
}

#[test]
fn out_of_the_water_by_a_ladder_stairs_a_raft_or_a_sloping_bank_with_every_preset_that_swims() {
    let stairs =
        (0..12).map(|step| block([-3.0, -4.0, -30.0], [3.0, 0.2 * step as f32 - 2.0, -0.3 * step as f32]));
    let ways = [
        vec![block([-3.0, -4.0, -30.0], [3.0, 2.0, -1.0]), ladder(0.0, [-1.0, 2.0])],
        stairs.collect(),
        vec![block([-3.0, -0.1, -30.0], [3.0, 0.15, -1.0])],
        vec![block([-3.0, 0.5, -30.0], [3.0, 0.7, -1.0]), block([-3.0, -0.2, -30.0], [3.0, 0.5, -1.1])],
        vec![block([-3.0, 0.3, -30.0], [3.0, 0.4, -1.0])],
        vec![block([-3.0, 0.15, -30.0], [3.0, 0.2, -1.0])],
        vec![block([-3.0, -4.0, -30.0], [3.0, 0.8, -1.0])],
        vec![ramp(2.0, 30.0, 30.0).shifted(Vec3::NEG_Y * 2.0)],
    ];
    for (way, pieces) in ways.into_iter().enumerate() {
        for preset in ["retro_platformer", "modern_platformer", "first_person"] {
            for rate in [30.0, 64.0, 240.0] {
                let mut run = pool().and_all(pieces.clone()).preset(preset).rate(rate).start();
                run.label = format!("-{way}-{preset}");
                let frames = run.stick(AHEAD).until(5.0, |frame| frame.grounded && frame.position.y > 0.1);
                assert_eq!(frames.count("splashed"), 1);
            }
        }
    }
}

#[test]
fn a_swimmer_does_not_leap_at_a_bank_that_it_cannot_get_onto() {
    let jetty = block([-3.0, 0.5, -9.0], [3.0, 0.7, 0.5]);
    let mut run = pool().and_all([jetty, wall([-3.0, 3.0], [-4.0, 0.2])]).modules(&["Swim"]).start();
    assert!(run.stick(AHEAD).seconds(3.0).iter().all(is_in("Swim")));
}

#[test]
fn water_refills_air_moves() {
    let mut run = pool().preset("modern_platformer").at(0.0, 3.0, 0.0).start();
    for _ in 0..2 {
        assert_eq!(
            run.tap(DASH).seconds(0.3).count("dashed") + run.tap(JUMP).seconds(0.1).count("jumped"),
            2
        );
        run.until(4.0, |frame| frame.view.phase == "surface" && frame.velocity.length() < 0.5);
        run.tap(JUMP).seconds(0.3);
    }
}

fn pad(throw: Vec3) -> Scene {
    Scene::floor()
        .and(block([-2.0, -0.5, -2.0], [2.0, 0.02, 2.0]).with("launch", json!(throw)))
        .modules(&["Knockback"])
        .at(0.0, 2.02, 0.0)
}

#[test]
fn a_jump_at_any_moment_takes_nothing_from_a_launch() {
    for rate in [30.0, 64.0, 240.0] {
        // The fall to the pad takes 0.45 s.
        for moment in 0..30 {
            let mut run = pad(Vec3::Y * 25.0)
                .modules(&["AirJump", "ChainJump"])
                .module("AirJump", json!({"height": 0.2}))
                .rate(rate)
                .start();
            let pressed_at = 0.36 + 0.007 * moment as f32;
            run.seconds(pressed_at);
            let rise = run.tap(JUMP).seconds(2.2).highest();
            assert!((15.6..17.0).contains(&rise), "{rise} m at {rate} Hz, after {pressed_at} s");
        }
    }
}

#[test]
fn a_weak_pad_takes_nothing_from_a_jump() {
    let mut run = pad(Vec3::Y * 2.0).start();
    run.seconds(0.42);
    run.press(JUMP).seconds(0.1);
    near(run.seconds(0.6).highest(), 1.22, 0.02);
}

#[test]
fn a_dash_and_a_ladder_take_nothing_from_a_faster_launch() {
    let mut run = pad(vec3(0.0, 12.0, -25.0)).modules(&["Dash"]).start();
    run.stick(AHEAD).until(1.0, |frame| frame.events.contains(&"launched"));
    run.seconds(0.3);
    near(run.tap(DASH).after(0.3).view.speed, 25.0, 0.1);

    let mut run = pad(Vec3::Y * 25.0).modules(&["Dash"]).start();
    run.until(1.0, |frame| frame.events.contains(&"launched"));
    run.seconds(0.2);
    near(run.tap(DASH).seconds(1.5).highest(), 15.65, 0.1);
    assert!(run.feet().z < -3.0);

    let mut run = pad(Vec3::Y * 20.0).and(ladder(0.0, [3.0, 30.0])).modules(&["Ladder"]).start();
    run.until(1.0, |frame| frame.events.contains(&"launched"));
    run.stick(AHEAD).until(1.5, is_in("Ladder"));
    assert!(run.feet().y > 9.5);
}
