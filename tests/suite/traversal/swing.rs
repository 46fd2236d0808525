//! Ropes and anchors.

use crate::harness::*;

const PIVOT: Vec3 = vec3(0.0, 12.0, -5.0);

fn anchor(at: Vec3) -> Piece {
    Piece::shape(json!("Point"), at).tagged("anchor")
}

fn with(pieces: impl IntoIterator<Item = Piece>) -> Scene {
    Scene::floor().and_all(pieces).module("Swing", json!({"drag": 0})).at(0.0, 6.0, 0.0)
}

fn length(frame: &Frame, pivot: Vec3) -> f32 {
    (frame.position + Vec3::Y * 2.0).distance(pivot)
}

fn head(frame: &Frame) -> f32 {
    frame.position.y + frame.velocity.length_squared() / 40.0
}

fn hooked(run: &mut Run) -> Frame {
    let frame = run.look(AHEAD).tap(ATTACK).tick();
    assert_eq!(frame.state, Some("Swing"));
    frame
}

#[test]
fn it_keeps_its_length_within_a_millimetre_and_its_energy_for_half_a_minute() {
    with([anchor(PIVOT)]).at(1.0, 6.0, 0.0).each(|run| {
        let start = hooked(run);
        for frame in run.seconds(30.0) {
            near(length(&frame, PIVOT), length(&start, PIVOT), 1e-3);
            assert!(
                (-0.02..1e-4).contains(&(head(&frame) - head(&start))),
                "{} m",
                head(&frame) - head(&start)
            );
        }
        run.tap(CROUCH).until(2.0, grounded);
    });
}

#[test]
fn a_wall_in_its_way_takes_speed_and_changes_no_length() {
    for degrees in [0.0_f32, 40.0, 75.0] {
        let wall = block([-20.0, 0.0, -6.5], [20.0, 20.0, -6.0])
            .turned_about(vec3(0.0, 0.0, -7.0), Quat::from_rotation_y(degrees.to_radians()))
            .shifted(Vec3::NEG_X * degrees / 50.0);
        with([anchor(PIVOT), wall]).each(|run| {
            let start = hooked(run);
            let frames = run.seconds(6.0);
            for frame in &frames {
                near(length(frame, PIVOT), length(&start, PIVOT), 1e-3);
                assert!(head(frame) < head(&start) + 1e-3);
            }
            assert!(head(run.now()) < head(&start) - 0.01);
            run.tap(CROUCH).until(2.0, grounded);
        });
    }
}

#[test]
fn pumping_builds_it_up_to_max_angle_and_a_release_keeps_the_speed() {
    for (rate, button) in [(30.0, JUMP), (64.0, CROUCH), (240.0, ATTACK)] {
        let mut run =
            with([path("rope", &[[0.0, 4.0, 0.0], [0.0, 10.0, 0.0]])]).at(0.0, 3.0, 0.0).rate(rate).start();
        run.until(0.2, is_in("Swing"));
        let mut highest = 0.0_f32;
        for _ in 0..(20.0 * rate) as u32 {
            let way = if run.now().velocity.z > 0.0 { BACK } else { AHEAD };
            highest = highest.max(run.stick(way).tick().position.y);
        }
        near(highest, 8.0 - 5.0 * 70_f32.to_radians().cos(), 0.15);
        run.stick(STILL).until(4.0, |frame| frame.velocity.z < -5.0 && frame.velocity.y > 1.0);
        let before = run.now().velocity;
        let after = run.tap(button).tick();
        assert_eq!(after.state, Some("AirMove"));
        near(after.velocity.z, before.z, 0.15);
        assert!(after.velocity.y > before.y - 0.7);
    }
}

#[test]
fn it_climbs_to_the_top_and_down_to_the_end_of_its_rope() {
    let mut run = with([path("rope", &[[0.0, 10.0, 0.0], [0.0, 4.0, 0.0]])]).at(0.0, 3.0, 0.0).start();
    run.until(0.2, is_in("Swing"));
    near(run.look(AHEAD).hold(&[SPRINT]).stick(AHEAD).after(1.0).position.y, 5.0, 0.05);
    near(run.after(2.0).position.y, 7.8, 1e-3);
    near(run.hold(&[]).stick(Vec3::NEG_Y).after(4.0).position.y, 2.0, 1e-3);
    assert_eq!(run.now().view.tether, Some(Vec3::Y * 10.0));
}

#[test]
fn attack_takes_the_anchor_that_is_aimed_at_and_says_why_it_takes_none() {
    let others = [anchor(vec3(4.0, 10.0, -4.0)), anchor(vec3(0.0, 9.0, 2.0))];
    let mut run = with(others).and(anchor(PIVOT)).start();
    assert_eq!(hooked(&mut run).view.tether, Some(PIVOT));
    assert_eq!(run.look(heading(50.0)).tap(ATTACK).tick().view.tether, Some(vec3(4.0, 10.0, -4.0)));

    for (pieces, reason) in [
        (vec![anchor(PIVOT * 3.0)], "no anchor within Range"),
        (vec![anchor(PIVOT.with_z(5.0))], "not aiming at the anchor"),
        (vec![anchor(PIVOT.with_y(5.0))], "the anchor is below the hands"),
        (vec![anchor(PIVOT), block([-3.0, 0.0, -3.0], [3.0, 20.0, -2.0])], "the anchor is out of sight"),
    ] {
        let mut run = with(pieces).start();
        run.look(AHEAD).tap(ATTACK).tick();
        run.assert_says("Swing", reason);
    }
}

#[test]
fn it_outranks_a_dive_only_where_there_is_an_anchor() {
    for (pieces, state) in [(vec![anchor(PIVOT.with_z(-10.0))], "Swing"), (vec![], "Dive")] {
        let mut run = with(pieces).modules(&["Dive"]).start();
        run.stick(AHEAD).look(AHEAD).seconds(0.4);
        assert_eq!(run.tap(ATTACK).tick().state, Some(state));
    }
}

#[test]
fn from_the_ground_it_runs_on_to_the_edge_and_swings_from_there() {
    let ledge = block([-3.0, 0.0, -1.0], [3.0, 6.0, 6.0]);
    with([anchor(PIVOT), ledge]).at(0.0, 6.0, 3.0).each(|run| {
        run.stick(AHEAD).seconds(0.3);
        hooked(run);
        assert!(!run.until(3.0, |frame| frame.position.z < -8.0).ever_in("AirMove"));
        run.tap(JUMP).until(2.0, grounded);
    });
}

#[test]
fn an_anchor_or_a_rope_that_moves_carries_it_and_one_that_goes_drops_it() {
    for (piece, z) in [(anchor(PIVOT), 0.0), (path("rope", &[PIVOT.into(), [0.0, 5.0, -5.0]]), -4.6)] {
        let end = |velocity: Vec3, rides: bool| {
            let piece = piece
                .clone()
                .with("motion", json!({"velocity": velocity, "start": 0.5}))
                .with("remove_at", 2.5);
            let mut run =
                with([piece]).module("PlatformRide", json!({"enabled": rides})).at(0.0, 6.0, z).start();
            hooked(&mut run);
            let held = run.after(2.4);
            assert_eq!((held.state, run.after(0.15).state), (Some("Swing"), Some("AirMove")));
            held.position - velocity * (held.time as f32 - 0.5)
        };
        for rides in [true, false] {
            near_point(end(vec3(9.0, 3.0, -5.0), rides), end(Vec3::ZERO, rides), 5e-3);
        }
    }
}

#[test]
fn its_velocity_is_true_from_the_catch_to_the_release_however_the_upper_end_moves() {
    let carried = anchor(PIVOT).with("motion", json!({"velocity": [8, 0, 0]}));
    let rope = Piece::shape(json!({"Path": [[0, 0, 0], [0, -7, 0]]}), PIVOT).tagged("rope");
    for (piece, z) in [(carried, 0.0), (rope.with("motion", json!({"spin": [0, 0, 30]})), -4.7)] {
        let mut run = with([piece])
            .modules(&["PlatformRide"])
            .module("AirMove", json!({"drag": 0}))
            .at(0.0, 6.0, z)
            .start();
        run.tick();
        // The rope is caught by touch.
        let caught = if z == 0.0 { hooked(&mut run) } else { run.now().clone() };
        near(caught.position.x, 0.0, 0.02);
        assert_eq!(run.tick().state, Some("Swing"));
        for pair in run.seconds(1.0).windows(2) {
            near_point((pair[1].position - pair[0].position) / run.dt(), pair[1].velocity, 0.6);
        }
        let before = run.now().velocity;
        near_point(run.tap(CROUCH).after(0.04).velocity.with_y(0.0), before.with_y(0.0), 0.1);
    }
}

#[test]
fn a_wall_that_holds_it_back_from_a_moving_anchor_makes_it_let_go() {
    let crane = anchor(vec3(0.0, 13.0, -1.0)).with("motion", json!({"velocity": [0, 0, -3]}));
    for rate in [30.0, 64.0, 240.0] {
        let mut run = with([crane.clone(), block([-9.0, 0.0, -5.1], [9.0, 12.5, -5.0])]).rate(rate).start();
        hooked(&mut run);
        let frames = run.until(4.0, is_in("AirMove"));
        assert!(frames.windows(2).all(|pair| pair[0].position.distance(pair[1].position) * rate < 7.0));
    }
}

#[test]
fn a_leap_from_the_top_of_a_rope_reaches_the_cliff_that_it_is_tied_to() {
    let pieces =
        [path("rope", &[[0.0, 6.0, -2.0], [0.0, 1.0, -2.0]]), block([-2.0, 0.0, -9.0], [2.0, 6.0, -2.4])];
    let mut run = Scene::floor().and_all(pieces).preset("adventure").start();
    run.stick(AHEAD).look(AHEAD).until(1.0, is_in("Swing"));
    run.hold(&[SPRINT]).seconds(3.0);
    run.hold(&[JUMP]).until(3.0, |frame| frame.grounded && frame.position.y > 5.9);
}
