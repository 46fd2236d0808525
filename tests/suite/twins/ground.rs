//! The moves that start from the ground, on rough twins of a floor.

use crate::harness::*;

fn with(modules: &[&str]) -> Scene {
    Scene::floor().modules(modules).at(-2.0, 0.04, -3.0)
}

/// Plays a flight to its end, and checks its name and its height over the take-off.
fn flies(run: &mut Run, name: &str, height: f32) {
    let from = run.feet().y;
    let flight = run.until(3.0, grounded);
    assert_eq!(flight[0].view.flight, Some(name));
    near(flight.highest() - from, height, 0.03 * height);
    run.seconds(0.06);
}

#[test]
fn running_sprinting_and_crouching_through_a_tunnel() {
    let roof = block([7.0, 1.2, -6.0], [10.0, 3.0, 0.0]);
    with(&["Sprint", "Footsteps"])
        .module("Crouch", json!({"auto": true}))
        .and(roof)
        .course()
        .hard(&[13, 17])
        .play(|run, _| {
            run.stick(Vec3::X).hold(&[SPRINT]).until(5.0, |frame| frame.position.x > 12.0);
            assert_eq!(run.now().height, 1.8);
        });
}

#[test]
fn jumps_in_a_chain_and_in_the_air() {
    with(&["ChainJump", "AirJump"])
        .module("AirMove", json!({"fall_scale": 1.4, "soft_apex": 2}))
        .course()
        .play(|run, _| {
            run.stick(Vec3::X).seconds(0.3);
            for (name, height) in [("jump", 1.2), ("double_jump", 1.8), ("triple_jump", 2.8)] {
                flies(run.press(JUMP), name, height);
            }
            run.stick(STILL).seconds(0.4);
            run.press(JUMP).seconds(0.5);
            flies(run.press(JUMP), "air_jump", 1.0);
        });
}

#[test]
fn skids_slides_and_the_jumps_out_of_them() {
    with(&["Skid", "SideFlip", "Crouch", "CrouchSlide", "LongJump", "Backflip"]).course().play(|run, _| {
        run.stick(Vec3::X).seconds(0.5);
        run.hold(&[CROUCH]).seconds(0.2);
        flies(run.tap(JUMP), "long_jump", 0.9);
        run.hold(&[]).seconds(0.6);
        run.stick(Vec3::NEG_X).seconds(0.1);
        flies(run.tap(JUMP), "side_flip", 2.2);
        run.stick(STILL).seconds(0.5);
        run.hold(&[CROUCH]).seconds(0.1);
        flies(run.tap(JUMP), "backflip", 2.4);
    });
}

#[test]
fn dashes_and_dives() {
    with(&["Dash", "Dive"]).course().play(|run, _| {
        run.stick(Vec3::X).tap(DASH).seconds(0.7);
        flies(run.tap(ATTACK), "dive", 0.4);
        run.until(1.0, is_in("GroundMove"));
        near(run.feet().x, 9.2, 0.5);
    });
}

#[test]
fn glides_pounds_and_flies() {
    with(&["Glide", "GroundPound", "Dash", "Fly"]).module("Jump", json!({"height": 5})).course().play(
        |run, _| {
            run.press(JUMP).seconds(0.7);
            near(run.stick(Vec3::X).press(JUMP).after(1.0).velocity.y, -2.0, 0.02);
            run.hold(&[]).tap(DASH).seconds(0.3);
            let over = run.stick(STILL).tap(CROUCH).tick().position;
            run.until(1.0, is_in("GroundMove"));
            near_point(run.feet().with_y(0.0), over.with_y(0.0), 0.02);
            run.tap(IntentButton::FLY).hold(&[JUMP]).seconds(0.4);
            run.hold(&[]).seconds(0.4);
            assert!(run.seconds(0.5).wander() < 0.02);
            run.tap(IntentButton::FLY).until(1.0, is_in("GroundMove"));
        },
    );
}

#[test]
fn a_launch_pad_throws_and_a_belt_carries() {
    let pad = block([0.0, -0.5, -5.0], [4.0, 0.1, -1.0]).with("launch", json!([4, 12, 0]));
    let belt = block([4.0, -0.5, -5.0], [12.0, 0.1, -1.0]).with("conveyor", json!([3, 0, 0]));
    with(&["Knockback"]).and_all([pad, belt]).module("AirMove", json!({"drag": 0})).course().play(
        |run, _| {
            run.stick(Vec3::X).until(1.0, |frame| frame.events.contains(&"launched"));
            near(run.stick(STILL).until(2.0, grounded).highest(), 3.7, 0.15);
            run.until(3.0, |frame| frame.position.x > 11.0);
        },
    );
}

#[test]
fn slope_slide_goes_to_the_foot() {
    let slope = ramp(1.0, 25.0, 10.0).tagged("slippery");
    with(&["SlopeSlide"]).and(slope).at(0.0, 3.32, -6.0).course().hard(&[53, 55]).play(|run, _| {
        run.until(3.0, |frame| frame.state == Some("GroundMove") && frame.position.z > 1.0);
    });
}

#[test]
fn slope_slide_finds_no_rest_on_a_noisy_slope_that_is_nearly_a_wall() {
    const SIDE: u32 = 25;
    each_seed_and(if is_soak() { 120 } else { 9 }, &[15, 16, 57], |seed| {
        let rng = &mut fastrand::Rng::with_seed(seed as u64);
        let turn = Quat::from_rotation_x(44_f32.to_radians());
        let vertex = |index: u32| {
            turn * vec3(
                (index % SIDE) as f32 / 4.0 - 3.0,
                0.02 * rng.f32(),
                (index / SIDE) as f32 / 4.0 - 6.0,
            )
        };
        let vertices: Vec<_> = (0..SIDE * SIDE).map(vertex).collect();
        let cells = (0..SIDE * (SIDE - 1)).filter(|index| index % SIDE < SIDE - 1);
        let triangles: Vec<_> =
            cells.flat_map(|a| [[a, a + SIDE, a + 1], [a + 1, a + SIDE, a + SIDE + 1]]).collect();
        let slope = Piece::shape(json!({"Mesh": {"vertices": vertices, "triangles": triangles}}), Vec3::ZERO);
        let scene = with(&["SlopeSlide"]).and(slope).at(0.0, 3.7, -3.6).rate([30.0, 64.0, 240.0][seed % 3]);
        scene.start().until(3.0, |frame| frame.position.y < 0.05);
    });
}

#[test]
fn strafe_move_runs_and_hops() {
    Scene::floor()
        .preset(json!({"modules": {"StrafeMove": {}, "Jump": {}}}))
        .at(-2.0, 0.04, -3.0)
        .course()
        .play(|run, _| {
            run.stick(Vec3::X).seconds(0.5);
            flies(run.press(JUMP), "jump", 1.2);
            run.until(1.0, |frame| frame.position.x > 12.0);
        });
}

#[test]
fn root_motion_follows_its_animation() {
    with(&["RootMotion"]).facing(Vec3::X).course().play(|run, _| {
        run.tune(|intent: &mut Intent| intent.root_velocity = Some(AHEAD * 4.0));
        run.until(4.0, |frame| frame.position.x > 10.0);
    });
}

#[test]
fn a_jump_against_the_wall_of_a_carriage_lands_where_it_left() {
    let wall = block([-6.0, -1.0, -5.0], [6.0, 5.0, -1.0]).built(Role::Wall);
    Scene::floor().and(wall).at(0.0, 0.04, 0.0).course().also(&[Roughness::Trim]).play(|run, _| {
        run.stick(AHEAD).seconds(0.6);
        let from = run.stick(STILL).after(0.3).position;
        let flight = run.press(JUMP).until(1.0, grounded);
        near(flight.highest() - from.y, 1.2, 0.15);
        assert!(run.feet().distance(from) < 0.3, "{}", run.feet() - from);
    });
}

/// A module that is added has to be given a course.
#[test]
fn every_built_in_module_is_on_a_course() {
    let courses = [
        include_str!("ground.rs"),
        include_str!("climbing.rs"),
        include_str!("platforming.rs"),
        include_str!("traversal.rs"),
        include_str!("walls.rs"),
        include_str!("water.rs"),
    ]
    .concat();
    let mut run = Scene::void().start();
    let on_every_course = ["PlatformRide"];
    for module in run.world().resource::<bevy_character_modules::metadata::ModuleRegistry>().iter() {
        let name = module.info().name;
        assert!(on_every_course.contains(&name) || courses.contains(&format!("\"{name}\"")), "{name}");
    }
}
