//! Over a fence, and under a beam.

use crate::harness::*;

fn fence(height: f32, depth: f32) -> Piece {
    block([-30.0, 0.0, -6.0 - depth], [30.0, height, -6.0])
}

fn before(pieces: impl IntoIterator<Item = Piece>) -> Scene {
    Scene::floor().and_all(pieces).modules(&["Vault", "Sprint", "Mantle", "Crouch"])
}

#[test]
fn a_sprint_goes_over_a_thin_obstacle_and_keeps_its_speed_and_its_heading() {
    for (height, depth, degrees) in [(0.5, 0.8, 0.0), (1.0, 0.02, 35.0), (1.3, 0.3, 0.0)] {
        before([fence(height, depth)]).each(|run| {
            run.stick(heading(degrees)).hold(&[SPRINT]).until(2.0, |frame| frame.position.z < -3.0);
            let velocity = run.now().velocity;
            let frames = run.until(2.0, |frame| frame.position.z < -7.0 && frame.grounded);
            assert_eq!(frames.count("vaulted"), 1);
            frames.iter().for_each(|frame| near_point(frame.velocity.with_y(0.0), velocity, 0.3));
            near(frames.highest(), height, 0.05);
        });
    }
}

#[test]
fn a_walker_vaults_on_jump_alone_and_a_thick_or_a_high_one_is_not_vaulted() {
    let jumped = |piece: Piece| {
        let mut run = before([piece]).start();
        assert!(!run.stick(AHEAD).seconds(2.0).ever_in("Vault"));
        let state = run.press(JUMP).tick().state.unwrap();
        (state, run.verdict("Vault").to_string())
    };
    assert_eq!(jumped(fence(1.0, 0.3)).0, "Vault");
    assert_eq!(jumped(fence(1.0, 1.0)), ("Mantle", "it is thicker than Max Depth".to_owned()));
    assert_eq!(jumped(fence(1.38, 0.3)), ("Mantle", "high probe hits the wall".to_owned()));
    assert_eq!(jumped(fence(0.45, 0.3)), ("AirMove", "the jump will clear it".to_owned()));
    assert_eq!(jumped(fence(1.0, 0.3).tagged("no_grab")).0, "AirMove");
}

#[test]
fn it_ducks_through_a_window_and_refuses_a_slit_and_a_wall_behind() {
    let lintel = |height: f32| block([-30.0, height, -6.3], [30.0, 5.0, -6.0]);
    for (other, passes) in
        [(lintel(2.1), true), (lintel(1.6), false), (block([-30.0, 0.0, -7.5], [30.0, 5.0, -6.7]), false)]
    {
        before([fence(0.9, 0.3), other]).each(|run| {
            let frames = run.stick(AHEAD).hold(&[SPRINT]).seconds(2.0);
            assert_eq!((frames.ever_in("Vault"), run.feet().z < -7.0), (passes, passes));
        });
    }
}

#[test]
fn a_sprint_stops_at_a_railing_over_a_drop_and_a_jump_goes_over_it() {
    let balcony = [block([-9.0, 0.0, -6.1], [9.0, 8.0, 2.0]), fence(1.0, 0.1).shifted(Vec3::Y * 8.0)];
    let mut run = before(balcony).at(0.0, 8.0, 0.0).start();
    assert!(run.stick(AHEAD).hold(&[SPRINT]).seconds(2.0).always_grounded());
    run.assert_says("Vault", "the drop behind it is over Max Drop");
    assert!(run.tap(JUMP).until(2.0, grounded).ever_in("Vault") && run.feet().y < 0.1);
}

#[test]
fn a_jump_that_falls_short_of_a_fence_vaults_it() {
    let mut run = before([fence(1.3, 0.3)]).start();
    run.stick(AHEAD).until(2.0, |frame| frame.position.z < -2.9);
    assert!(run.press(JUMP).until(2.0, |frame| frame.position.z < -7.0).ever_in("Vault"));
}

#[test]
fn a_roll_is_low_goes_speed_times_time_and_takes_no_steering_and_no_jump() {
    Scene::floor().modules(&["Roll", "Dash"]).each(|run| {
        let start = run.tick().position;
        assert_eq!(run.stick(Vec3::X).tap(DASH).tick().state, Some("Roll"));
        run.stick(AHEAD).tap(JUMP);
        let mut frames = run.until(1.0, |frame| frame.state != Some("Roll"));
        frames.pop();
        assert!(frames.always_grounded() && frames.iter().all(|frame| frame.height == 0.9));
        near_point(frames.pop().unwrap().position - start, Vec3::X * 7.0 * 0.55, 0.1);
        assert_eq!(run.stick(STILL).after(0.5).height, 1.8);
        run.press(JUMP).seconds(0.2);
        assert_eq!(run.tap(DASH).tick().state, Some("Dash"));
    });
}

#[test]
fn a_roll_that_ends_under_a_roof_leaves_it_crouched() {
    let mut run =
        Scene::floor().and(block([-3.0, 1.1, -9.0], [3.0, 2.0, -1.0])).modules(&["Roll", "Crouch"]).start();
    run.tick();
    let frame = run.tap(DASH).after(1.0);
    assert!(frame.height <= 1.1 && frame.position.z < -3.0);
    assert_eq!(run.stick(AHEAD).after(4.0).height, 1.8);
}

#[test]
fn crouch_rolls_out_of_a_hard_landing_only_and_the_game_is_told_of_no_impact() {
    for (height, lead, rolls) in [(6.0, 0.1, true), (6.0, 0.5, false), (1.0, 0.1, false)] {
        let mut run = Scene::floor().modules(&["Roll"]).at(0.0, height, 0.0).start();
        run.seconds((height / 10.0).sqrt() - lead);
        run.tap(CROUCH).until(1.0, grounded);
        let mut messages = run.world().resource_mut::<Messages<CharacterMessage>>();
        let speed = messages.drain().find_map(|message| match message.event {
            CharacterEvent::Landed { speed, .. } => Some(speed),
            _ => None,
        });
        assert_eq!(speed.unwrap() == 0.0, rolls);
        assert_eq!(run.seconds(2.0).count("rolled"), usize::from(rolls));
    }
}

#[test]
fn a_sheet_a_ridge_and_a_fence_that_leans_are_vaulted() {
    let section = [[0.0, -0.15], [0.0, 0.15], [0.8, -0.15], [0.8, 0.15], [1.0, 0.0]];
    let ridge = Vec::from_iter([-5.0, 5.0].iter().flat_map(|x| section.map(|[y, z]| vec3(*x, y, z))));
    let sheet = json!({"vertices": [[-5, 0, 0], [5, 0, 0], [5, 1, 0], [-5, 1, 0]], "triangles": [[0, 1, 2], [0, 2, 3]]});
    let shapes =
        [json!({"Hull": ridge}), json!({"Mesh": sheet})].map(|shape| Piece::shape(shape, AHEAD * 6.0));
    let leaning =
        [-0.44, 0.44].map(|angle| fence(1.1, 0.1).turned_about(AHEAD * 6.0, Quat::from_rotation_x(angle)));
    for (index, piece) in shapes.into_iter().chain(leaning).chain([fence(1.0, 0.01)]).enumerate() {
        let mut run = before([piece]).start();
        run.stick(AHEAD).hold(&[SPRINT]);
        assert!(run.seconds(2.0).count("vaulted") == 1 && run.feet().z < -9.0, "{index}");
    }
}
