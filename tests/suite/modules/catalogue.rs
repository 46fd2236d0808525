//! The wider catalogue, each module at its defaults.

use bevy_character_modules::Knock;

use crate::harness::*;

fn with(modules: &[&str]) -> Scene {
    Scene::floor().modules(modules)
}

fn running(scene: Scene) -> Run {
    let mut run = scene.start();
    run.stick(AHEAD).seconds(0.5);
    run
}

fn wall_ahead() -> Piece {
    block([-9.0, 0.0, -2.0], [9.0, 40.0, -1.0])
}

#[test]
fn sprint_is_held_or_toggled_and_a_crouch_outranks_it() {
    let mut run = running(with(&["Sprint", "Crouch"]));
    near(run.hold(&[SPRINT]).after(0.5).view.speed, 8.0, 1e-3);
    near(run.hold(&[SPRINT, CROUCH]).after(0.5).view.speed, 2.5, 1e-3);
    run.assert_says("Sprint", "outranked by Crouch");

    let mut run = running(Scene::floor().module("Sprint", json!({"mode": "toggle"})));
    near(run.tap(SPRINT).after(0.5).view.speed, 8.0, 1e-3);
    run.stick(STILL).tick();
    near(run.stick(AHEAD).after(0.5).view.speed, 5.0, 1e-3);
}

#[test]
fn skid_brakes_on_a_reversed_stick_and_side_flip_leaves_it() {
    assert!(!running(with(&["Skid"])).stick(heading(95.0)).seconds(0.5).ever_in("Skid"));
    let mut run = running(with(&["Skid", "SideFlip"]));
    assert_eq!(run.stick(BACK).tick().state, Some("Skid"));
    near(run.time_until(is_in("GroundMove")), 0.25, 0.02);
    near_point(run.now().facing, BACK, 1e-3);

    run.seconds(0.5);
    run.stick(AHEAD).tick();
    near(run.tap(JUMP).seconds(0.6).highest(), 2.2, 0.01);
    assert!(run.now().view.flight == Some("side_flip") && run.now().velocity.z < -2.6);
}

#[test]
fn crouch_slide_runs_out_in_a_second_and_long_jump_leaves_it() {
    let modules = ["Crouch", "CrouchSlide", "LongJump"];
    let mut run = running(with(&modules));
    let from = run.feet().z;
    near(run.hold(&[CROUCH]).stick(STILL).time_until(is_in("GroundMove")), 1.0, 0.03);
    near(from - run.feet().z, 2.5, 0.01);
    assert!(!run.stick(AHEAD).seconds(1.0).ever_in("CrouchSlide"));

    let mut run = running(with(&modules));
    let sliding = run.hold(&[CROUCH]).after(0.1).view.speed;
    let flight = run.tap(JUMP).until(2.0, grounded);
    near(flight[0].view.speed, 1.5 * sliding, 0.01);
    near(flight.len() as f32 / 64.0, 2.0 * 0.18_f32.sqrt(), 0.02);
}

#[test]
fn slope_slide_slides_on_steep_ground_and_sooner_on_slippery() {
    for (degrees, is_slippery, slides) in
        [(36.0, false, false), (40.0, false, true), (20.0, true, true), (10.0, true, false)]
    {
        let slope =
            ramp(0.0, degrees, 9.0).with("tags", if is_slippery { json!(["slippery"]) } else { json!([]) });
        let mut run = with(&["SlopeSlide"]).and(slope).at(0.0, 4.0, -4.0).start();
        assert_eq!(run.seconds(3.5).ever_in("SlopeSlide"), slides);
        assert_eq!((run.feet().z > 0.0, run.now().state), (slides, Some("GroundMove")));
    }
}

#[test]
fn chain_jump_doubles_within_its_window_and_triples_at_speed() {
    let hop = |run: &mut Run, pause: f32| {
        run.seconds(pause);
        run.press(JUMP).until(2.0, grounded).highest()
    };
    let mut run = running(with(&["ChainJump"]));
    for (pause, height) in [(0.1, 1.2), (0.1, 1.8), (0.1, 2.8), (0.1, 1.2), (0.3, 1.2)] {
        near(hop(&mut run, pause), height, 0.01);
    }
    run.stick(STILL);
    for height in [1.8, 1.2] {
        near(hop(&mut run, 0.15), height, 0.01);
    }
}

#[test]
fn air_jump_has_a_count_that_the_ground_and_a_hold_refill() {
    let ladder = block([-1.0, 0.0, -1.1], [1.0, 30.0, -1.0]).tagged("ladder");
    let mut run = with(&["Ladder"]).and(ladder).module("AirJump", json!({"count": 2})).start();
    let jumps = |run: &mut Run| (0..5).map(|_| run.press(JUMP).seconds(0.15).count("jumped")).sum::<usize>();
    assert_eq!(jumps(&mut run), 3);
    run.until(2.0, grounded);
    run.seconds(0.2);
    assert_eq!(jumps(&mut run), 3);
    run.stick(AHEAD).until(1.0, is_in("Ladder"));
    assert_eq!(jumps(run.stick(STILL)), 3, "the leap and two more");
}

#[test]
fn backflip_needs_a_still_crouch() {
    let mut run = with(&["Crouch", "Backflip"]).start();
    run.hold(&[CROUCH]).tick();
    let flight = run.tap(JUMP).until(2.0, grounded);
    near(flight.highest(), 2.4, 0.01);
    assert!(run.feet().z > 0.9 && run.now().facing == AHEAD);
    run.stick(AHEAD).seconds(0.5);
    assert_eq!(run.tap(JUMP).tick().view.flight, Some("jump"));
}

#[test]
fn wall_slide_slows_a_fall_while_pushing_and_wall_jump_kicks_off() {
    let mut run = with(&["WallSlide", "WallJump"]).and(wall_ahead()).at(0.0, 30.0, -0.6).start();
    assert!(!run.seconds(0.6).ever_in("WallSlide"));
    near(run.stick(AHEAD).after(0.6).velocity.y, -2.5, 1e-3);
    let from = run.feet().y;
    let kick = run.press(JUMP).seconds(0.4);
    near(kick[0].velocity.z, 5.0, 1e-3);
    near(kick.highest() - from, 1.2, 0.01);
    run.press(JUMP).tick();
    run.assert_says("WallJump", "no wall within Reach");
}

#[test]
fn wall_run_carries_a_fast_flight_along_a_wall_once() {
    let beside = || with(&["WallRun"]).and(block([0.4, 0.0, -60.0], [1.0, 30.0, 5.0]));
    let flight = running(beside()).press(JUMP).until(3.0, grounded);
    assert!(
        flight.len() > 75 && flight[30].state == Some("WallRun") && flight[30].view.phase == "wall_on_right"
    );
    assert!(
        !running(beside().speed(3.0).module("AirMove", json!({"speed": 3})))
            .press(JUMP)
            .seconds(1.0)
            .ever_in("WallRun")
    );

    let mut run = beside().at(0.0, 25.0, 0.0).start();
    run.stick(AHEAD).until(1.0, is_in("WallRun"));
    near(run.time_until(is_in("AirMove")), 1.5, 0.02);
    run.seconds(0.2);
    run.assert_says("WallRun", "has run this wall already");
}

#[test]
fn glide_takes_a_jump_that_nothing_higher_does_while_it_is_held() {
    let mut run = with(&["Glide", "AirJump"]).at(0.0, 30.0, 0.0).start();
    assert!(!run.press(JUMP).seconds(1.0).ever_in("Glide"));
    near_point(run.press(JUMP).stick(AHEAD).after(1.0).velocity, vec3(0.0, -2.0, -6.0), 1e-3);
    assert_eq!(run.hold(&[]).tick().state, Some("AirMove"));
}

#[test]
fn ground_pound_winds_up_drops_and_is_committed() {
    let mut run = with(&["GroundPound", "Dash"]).at(0.0, 9.0, 0.0).start();
    let wind_up = run.stick(AHEAD).tap(CROUCH).seconds(0.25);
    assert_eq!(wind_up.wander(), 0.0);
    near_point(run.tap(DASH).tick().velocity, Vec3::NEG_Y * 16.9, 1e-4);
    run.assert_says("Dash", "blocked by Ground Pound");
    assert_eq!(run.until(1.0, is_in("GroundMove")).count("pounded"), 1);
}

#[test]
fn dive_needs_speed_and_ends_in_a_slide_that_jump_leaves() {
    let mut run = with(&["Dive"]).start();
    run.tap(ATTACK).tick();
    run.assert_says("Dive", "slower than Min Speed");
    run.stick(AHEAD).seconds(0.5);
    let flight = run.tap(ATTACK).until(1.0, grounded);
    near(flight[0].view.speed, 8.0, 1e-3);
    near(flight.highest(), 0.4, 0.01);
    assert_eq!(run.after(0.2).view.phase, "belly_slide");
    assert_eq!(run.press(JUMP).tick().view.flight, Some("jump"));
    assert_eq!(run.tap(ATTACK).tick().state, Some("Dive"), "in the air too");
}

#[test]
fn dash_covers_its_way_at_any_rate_with_a_count_and_a_cooldown() {
    for rate in [30.0, 64.0, 240.0] {
        let mut run =
            Scene::floor().module("Dash", json!({"exit_speed": 0})).at(0.0, 20.0, 0.0).rate(rate).start();
        run.tap(DASH).until(0.3, is_in("AirMove"));
        near_point(run.feet(), vec3(0.0, 20.0, -3.0), 0.02);
        run.tap(DASH).tick();
        run.assert_says("Dash", "within Cooldown");
        run.seconds(0.5);
        run.tap(DASH).tick();
        run.assert_says("Dash", "no air dashes left");
        run.until(2.0, grounded);
        assert!(
            run.tap(DASH).seconds(0.15).iter().all(|frame| frame.grounded && frame.state == Some("Dash"))
        );
    }
}

#[test]
fn swim_floats_dives_leaps_climbs_out_and_wades() {
    let pool = [
        block([-9.0, -1.0, -9.0], [9.0, 4.0, 9.0]).tagged("water"),
        block([-9.0, 0.0, -12.0], [9.0, 4.4, -4.0]),
    ];
    with(&["Swim"]).and_all(pool).at(0.0, 6.0, 0.0).each(|run| {
        near(run.after(4.0).position.y, 4.0 - 1.35, 0.01);
        assert_eq!(run.now().view.phase, "surface");
        near(run.hold(&[CROUCH]).after(0.7).velocity.y, -3.0, 1e-3);
        run.hold(&[]).seconds(3.5);
        near(run.tap(JUMP).seconds(1.0).highest(), 4.0 - 1.35 + 1.6, 0.02);
        run.seconds(2.0);
        run.stick(AHEAD).until(4.0, grounded);
        near(run.feet().y, 4.4, 0.1);
    });
    assert!(
        !running(with(&["Swim"]).and(block([-9.0, -1.0, -9.0], [9.0, 0.9, 9.0]).tagged("water")))
            .seconds(0.5)
            .ever_in("Swim")
    );
}

#[test]
fn ledge_shimmy_goes_along_round_both_corners_and_hands_back() {
    let shimmy = |pieces: Vec<Piece>, test: fn(&mut Run)| {
        with(&["LedgeGrab", "LedgeShimmy"])
            .and(block([-1.0, 0.0, -5.0], [1.0, 2.6, -1.0]))
            .and_all(pieces)
            .each(|run| {
                run.stick(AHEAD).press(JUMP).until(1.0, is_in("LedgeGrab"));
                run.stick(STILL).seconds(0.5);
                near_point(run.stick(heading(60.0)).after(0.2).velocity, Vec3::X * 1.5, 0.01);
                assert!(run.stick(Vec3::X).seconds(1.6).iter().all(is_in("LedgeShimmy")));
                test(run);
                assert_eq!(run.stick(STILL).tick().state, Some("LedgeGrab"));
                near(run.tap(JUMP).after(0.8).position.y, 2.6, 1e-3);
            });
    };
    shimmy(vec![], |run| {
        near_point(run.now().facing, Vec3::NEG_X, 1e-2);
        assert!((run.feet().x - 1.0 - GIRTH).abs() < 0.01 && run.feet().z < -1.5);
    });
    shimmy(vec![block([1.0, 0.0, -5.0], [4.0, 2.6, 5.0])], |run| {
        assert!(run.now().facing.x > 0.99 && run.feet().z > 0.5)
    });
    shimmy(vec![block([1.0, 0.0, -5.0], [4.0, 5.0, -1.0])], |run| {
        assert!(run.seconds(0.5).wander() < 1e-3 && run.feet().x > 0.9);
        // Beside the tall block there is no room to climb.
        run.stick(Vec3::NEG_X).seconds(0.5);
    });
}

#[test]
fn fly_is_toggled_and_goes_where_it_looks() {
    let mut run = with(&["Fly"]).start();
    let up_ahead = vec3(0.0, 0.6, -0.8);
    near_point(
        run.tap(IntentButton::FLY).look(up_ahead).stick(AHEAD).after(1.0).velocity,
        up_ahead * 8.0,
        1e-3,
    );
    run.stick(STILL).seconds(0.5);
    assert_eq!(run.seconds(0.5).wander(), 0.0);
    assert_eq!(run.tap(IntentButton::FLY).tick().state, Some("AirMove"));
}

#[test]
fn knockback_interrupts_a_hang_stuns_and_takes_launch_pads() {
    let mut run = with(&["LedgeGrab", "Knockback"]).and(block([-3.0, 0.0, -5.0], [3.0, 2.6, -1.0])).start();
    run.stick(AHEAD).press(JUMP).until(1.0, is_in("LedgeGrab"));
    Knock(vec3(0.0, 4.0, 6.0)).apply(run.character());
    let stunned = run.seconds(0.33);
    assert!(stunned.iter().all(|frame| frame.state == Some("Knockback") && frame.velocity.z == 6.0));
    assert_eq!(run.after(0.05).state, Some("AirMove"));

    for tags in [json!([]), json!(["sensor"])] {
        let pad =
            block([-1.0, 0.0, -3.0], [1.0, 0.1, -2.0]).with("launch", json!([0, 10, 0])).with("tags", tags);
        near(with(&["Knockback"]).and(pad).start().stick(AHEAD).seconds(1.2).highest(), 2.55, 0.06);
    }
}

#[test]
fn strafe_move_gains_speed_by_strafing_and_surfs() {
    let mut run = running(Scene::floor().preset("arena_shooter"));
    run.press(JUMP).seconds(0.3);
    near(run.now().view.speed, 8.13, 1e-3);
    for _ in 0..20 {
        let side = run.now().velocity.with_y(0.0).normalize().cross(Vec3::Y);
        run.stick(side).tick();
    }
    near(run.now().view.speed, (8.13_f32.powi(2) + 20.0 * 0.762_f32.powi(2)).sqrt(), 0.01);

    let bank = block([0.0, -1.0, -200.0], [30.0, 0.0, 9.0])
        .turned_about(Vec3::ZERO, Quat::from_rotation_z(55_f32.to_radians()));
    let mut run = Scene::void().and(bank).preset("arena_shooter").at(4.5, 7.5, 0.0).start();
    run.character().insert(avian3d::prelude::LinearVelocity(AHEAD * 15.0));
    let surf = run.stick(Vec3::X).seconds(3.0);
    assert!(!surf.iter().any(grounded) && run.feet().y > 6.0 && run.feet().z < -44.0);
}

#[test]
fn slope_slide_dies_down_in_a_valley_and_ends() {
    for (degrees, rate) in [(20.0, 64.0), (20.0, 30.0), (40.0, 30.0), (30.0, 240.0)] {
        let side = ramp(0.0, degrees, 20.0).tagged("slippery");
        let other = side.clone().turned_about(Vec3::ZERO, Quat::from_rotation_y(std::f32::consts::PI));
        let height = 3.0 * f32::tan(f32::to_radians(degrees)) + 0.2;
        let mut run = Scene::void()
            .and_all([side, other])
            .preset("retro_platformer")
            .at(0.0, height, 3.0)
            .rate(rate)
            .start();
        assert!(run.seconds(15.0).iter().all(|frame| frame.position.z.abs() < 3.01));
        assert!(run.feet().z.abs() < 0.3 && run.seconds(1.0).iter().all(is_in("GroundMove")));
    }
}

#[test]
fn wall_run_goes_on_past_a_window_and_does_not_start_on_landing() {
    let panels = [block([0.4, 0.0, -3.0], [1.0, 30.0, 5.0]), block([0.4, 0.0, -60.0], [1.0, 30.0, -4.5])];
    let mut run = with(&["WallRun"]).and_all(panels).at(0.0, 25.0, 0.0).start();
    run.stick(AHEAD).until(2.0, |frame| frame.position.z < -5.5);
    assert_eq!(run.now().state, Some("WallRun"));

    for start in 0..12 {
        let wall = block([0.4, 0.0, -60.0], [1.0, 30.0, -3.0 - 0.05 * start as f32]);
        let mut run = with(&["WallRun"]).and(wall).at(0.0, 0.0, 2.0).start();
        run.stick(AHEAD).seconds(0.48);
        let ticks =
            run.press(JUMP).seconds(1.5).iter().filter(|frame| frame.state == Some("WallRun")).count();
        assert!(ticks == 0 || ticks > 3, "{ticks}");
    }
}

#[test]
fn slope_slide_takes_no_notice_of_a_steep_facet_that_is_smaller_than_a_foot() {
    let facets = (0..10).map(|index| {
        block([-1.0, -0.03, -0.03], [1.0, 0.03, 0.03])
            .turned_about(Vec3::ZERO, Quat::from_rotation_x(0.7))
            .shifted(AHEAD * (1.0 + 0.43 * index as f32))
    });
    let mut run = with(&["SlopeSlide"]).and_all(facets).start();
    assert!(!run.stick(AHEAD * 0.3).seconds(4.0).ever_in("SlopeSlide") && run.feet().z < -5.0);
}
