//! Ziplines, rails, beams and poles.

use bevy::log::Level;
use bevy_character_modules::{commands::LetGo, traversal::*};

use crate::harness::*;

const MODULES: [&str; 4] = ["Zipline", "Grind", "Balance", "Pole"];

fn with(pieces: impl IntoIterator<Item = Piece>) -> Scene {
    Scene::floor()
        .and_all(pieces)
        .modules(&MODULES)
        .module("Zipline", json!({"drag": 0}))
        .module("Grind", json!({"friction": 0}))
}

fn zipline() -> Piece {
    path("zipline", &[[0.0, 12.0, 1.0], [0.0, 7.0, -19.0]])
}

/// Each module with a path of its own, and a place from which it drops onto that.
fn each_path(play: impl Fn(&'static str, Piece, &dyn Fn(Piece) -> Scene)) {
    let level = [[0.0, 6.0, 9.0], [0.0, 6.0, -30.0]];
    let paths = [(zipline(), 10.0), (path("rail", &level), 6.3), (path("beam", &level), 6.3)];
    let pole = (path("pole", &[[0.0, 0.0, -0.4], [0.0, 12.0, -0.4]]), 6.0);
    for (module, (piece, height)) in MODULES.into_iter().zip(paths.into_iter().chain([pole])) {
        play(module, piece, &|piece| with([piece]).at(0.0, height, 0.0));
    }
}

#[test]
fn a_zipline_gives_the_speed_of_the_height_that_it_drops() {
    with([zipline()]).at(0.0, 9.75, 0.0).each(|run| {
        let start = run.until(0.2, is_in("Zipline")).pop().unwrap();
        for frame in run.until(4.0, |frame| frame.position.z < -18.0) {
            assert_eq!(frame.state, Some("Zipline"));
            near(frame.position.y, 9.75 + frame.position.z / 4.0, 0.01);
            near(frame.velocity.length_squared() / 40.0, start.position.y - frame.position.y, 0.02);
        }
        let speed = run.now().velocity.z;
        run.until(0.3, is_in("AirMove"));
        near(run.now().velocity.z, speed, 0.6);
        run.until(2.0, grounded);
    });
}

#[test]
fn a_wall_across_a_zipline_or_a_rail_stops_the_rider_there() {
    for (tag, module, height) in [("zipline", "Zipline", 9.75), ("rail", "Grind", 11.8)] {
        for degrees in [0.0_f32, 50.0] {
            let wall = block([-9.0, 0.0, -15.05], [9.0, 20.0, -15.0])
                .turned_about(vec3(0.0, 0.0, -15.0), Quat::from_rotation_y(degrees.to_radians()));
            with([zipline().tagged(tag), wall]).at(0.0, height, 0.0).each(|run| {
                let frame = run.after(4.0);
                assert_eq!(frame.state, Some(module));
                near(frame.position.z, -15.0 + GIRTH / degrees.to_radians().cos(), 0.02);
                near(frame.position.x, 0.0, 0.01);
                assert!(run.seconds(0.5).wander() < 1e-3);
                run.tap(CROUCH).until(2.0, grounded);
            });
        }
    }
}

#[test]
fn a_zipline_is_taken_on_foot_from_its_platform_and_sets_the_rider_down_where_it_is_low() {
    let line = path("zipline", &[[0.0, 6.0, 0.0], [0.0, 0.5, -22.0]]);
    with([line, block([-2.0, 0.0, -1.5], [2.0, 4.0, 3.0])]).at(0.0, 4.0, 2.0).each(|run| {
        run.stick(AHEAD).until(1.0, is_in("Zipline"));
        assert!(!run.stick(STILL).until(4.0, grounded).ever_in("AirMove"));
        assert!(run.feet().z < -17.0 && run.seconds(1.0).always_grounded());
    });
}

#[test]
fn jump_leaps_off_each_and_crouch_and_the_game_let_go() {
    each_path(|module, piece, scene| {
        for exit in 0..3 {
            let mut run = scene(piece.clone()).start();
            run.until(0.5, is_in(module));
            let before = run.after(1.0);
            let after = match exit {
                0 => run.tap(JUMP),
                1 => run.tap(CROUCH),
                _ => run.queue(LetGo),
            }
            .tick();
            assert_eq!(
                (after.state, after.events.contains(&"jumped")),
                (Some("AirMove"), exit == 0),
                "{module}"
            );
            assert_eq!(after.velocity.y > before.velocity.y + 3.0, exit == 0, "{module}");
            // A leap straight up comes down on a rail or a beam again.
            let returns = exit == 0 && ["Grind", "Balance"].contains(&module);
            let frames = run.until(3.0, |frame| frame.state != Some("AirMove"));
            assert_eq!(frames.ever_in(module), returns, "{module} {exit}");
        }
    });
}

#[test]
fn a_path_that_moves_carries_its_rider_with_or_without_platform_ride_and_one_that_goes_drops_it() {
    each_path(|module, piece, scene| {
        let end = |velocity: Vec3, rides: bool| {
            let piece = piece
                .clone()
                .with("motion", json!({"velocity": velocity, "start": 0.5}))
                .with("remove_at", 1.5);
            let mut run = scene(piece).module("PlatformRide", json!({"enabled": rides})).start();
            let held = run.after(1.45);
            assert_eq!(held.state, Some(module));
            assert_eq!(run.after(0.1).state, Some("AirMove"));
            held.position - velocity * (held.time as f32 - 0.5)
        };
        for rides in [true, false] {
            near_point(end(vec3(9.0, 3.0, -5.0), rides), end(Vec3::ZERO, rides), 2e-3);
        }
    });
}

#[test]
fn a_rail_keeps_the_speed_round_a_loop_lap_after_lap() {
    let around = |index: u8| {
        (Quat::from_rotation_y(f32::from(index % 24) * 15_f32.to_radians()) * vec3(4.0, 2.0, 0.0)).into()
    };
    let ring = path("rail", &Vec::from_iter((0..=24).map(around)));
    with([ring, block([3.0, 0.0, 1.0], [6.0, 2.0, 6.0])]).at(4.0, 2.0, 4.0).each(|run| {
        run.stick(AHEAD).until(2.0, is_in("Grind"));
        let speed = run.stick(STILL).after(0.3).velocity.length();
        assert!(speed > 4.5);
        for frame in run.seconds(11.0) {
            near(frame.velocity.length(), speed, 1e-2);
            near(frame.position.xz().length(), 3.98, 0.03);
        }
        run.tap(CROUCH).until(2.0, grounded);
    });
}

#[test]
fn a_rail_that_climbs_turns_the_rider_back_at_the_height_of_its_speed() {
    let rail = path("rail", &[[0.0, 0.0, 0.0], [0.0, 0.0, -3.0], [0.0, 3.0, -9.0]]);
    with([rail]).at(0.0, 0.0, 3.0).each(|run| {
        run.stick(AHEAD).until(1.0, is_in("Grind"));
        near(run.stick(STILL).until(4.0, grounded).highest(), 25.0 / 40.0, 0.01);
        near(run.now().velocity.z, 5.0, 1.1);
    });
}

#[test]
fn the_end_of_one_path_leads_onto_the_next_and_the_stick_picks_a_fork() {
    for side in [-1.0, 1.0] {
        let forks =
            [-1.0, 1.0].map(|side| path("rail", &[[8.0 * side, 3.0, -14.0], [0.1 * side, 3.0, -6.2]]));
        let mut run =
            with(forks).and(path("rail", &[[0.0, 5.0, 1.0], [0.0, 3.0, -6.0]])).at(0.0, 4.8, 0.0).start();
        run.until(0.3, is_in("Grind"));
        let frames = run.stick(heading(45.0 * side)).until(4.0, |frame| frame.position.x * side > 7.0);
        assert!(!frames.ever_in("AirMove"));
    }
    // A pole, a zipline from its top, a rail under the end of that, and a beam.
    let chain = [
        path("pole", &[[0.0, 0.0, -1.0], [0.0, 8.0, -1.0]]),
        path("zipline", &[[0.0, 8.1, -0.8], [0.0, 6.0, -10.0]]),
        path("rail", &[[0.0, 3.9, -10.0], [0.0, 3.0, -20.0]]),
        path("beam", &[[0.0, 3.0, -20.0], [0.0, 3.0, -24.0]]),
    ];
    with(chain).each(|run| {
        run.stick(AHEAD).until(14.0, |frame| frame.position.z < -24.0 && frame.grounded);
        let states =
            Vec::from_iter(run.states.iter().map(|(_, state)| *state).filter(|it| MODULES.contains(it)));
        assert_eq!(states, ["Pole", "Zipline", "Grind", "Balance"]);
    });
}

#[test]
fn a_jump_just_after_the_end_of_a_rail_still_counts() {
    let mut run = with([path("rail", &[[0.0, 5.0, 1.0], [0.0, 3.0, -6.0]])]).at(0.0, 4.8, 0.0).start();
    run.until(0.3, is_in("Grind"));
    run.until(3.0, is_in("AirMove"));
    run.seconds(0.05);
    assert!(run.press(JUMP).tick().velocity.y > 6.0);
}

#[test]
fn a_beam_is_walked_slowly_and_left_to_the_side_only_where_there_is_ground() {
    let beam = path("beam", &[[0.0, 3.0, 1.0], [0.0, 3.0, -9.0]]);
    let ends = [block([-3.0, 0.0, -1.0], [3.0, 3.0, 4.0]), block([-3.0, 0.0, -12.0], [3.0, 3.2, -7.0])];
    for plank in [None, Some(block([-0.1, 2.8, -7.0], [0.1, 3.0, -1.0]))] {
        with(ends.clone()).and(beam.clone()).and_all(plank).at(-1.5, 3.0, 0.0).each(|run| {
            assert!(!run.stick(Vec3::X).until(1.0, |frame| frame.position.x > 1.0).ever_in("Balance"));
            run.teleport(vec3(0.2, 3.0, 2.0)).stick(AHEAD).until(3.0, |frame| frame.position.z < -3.0);
            near(run.now().velocity.length(), 1.6, 0.01);
            for side in [Vec3::X, Vec3::NEG_X] {
                near_point(run.stick(side).after(0.5).position.with_z(0.0), Vec3::Y * 3.0, 0.01);
            }
            run.stick(heading(40.0)).until(4.0, |frame| frame.position.z < -8.0);
            run.stick(Vec3::X).until(1.0, |frame| frame.grounded && frame.position.x > 1.0);
            near(run.feet().y, 3.2, 0.01);
        });
    }
}

#[test]
fn a_pole_is_climbed_to_its_top_gone_round_and_leapt_from() {
    let pole = path("pole", &[[0.0, 0.0, -2.0], [0.0, 6.0, -2.0]]);
    for solid in [None, Some(Piece::shape(json!({"Cylinder": [0.1, 6]}), vec3(0.0, 3.0, -2.0)))] {
        with([pole.clone()]).and_all(solid).each(|run| {
            run.stick(heading(5.0)).until(1.0, is_in("Pole"));
            near(run.after(1.0).velocity.y, 2.0, 0.01);
            near(run.after(2.0).position.y, 6.0 - 1.44, 0.01);
            let round = run.stick(Vec3::X).look(AHEAD).until(2.0, |frame| frame.facing.z > 0.98);
            assert!(
                round.iter().all(|frame| frame.position.x > -0.1 && (frame.position.y - 4.56).abs() < 0.01)
            );
            run.stick(STILL).tap(JUMP).until(2.0, grounded);
            assert!(run.feet().z < -5.0);
        });
    }
}

#[test]
fn a_pole_that_ends_over_the_ground_drops_its_climber() {
    let mut run = with([path("pole", &[[0.0, 4.0, -0.4], [0.0, 9.0, -0.4]])]).at(0.0, 5.0, 0.0).start();
    run.until(0.2, is_in("Pole"));
    run.look(AHEAD).stick(BACK).until(2.0, is_in("AirMove"));
    near(run.feet().y, 4.0 - 1.44, 0.15);
    run.until(1.0, grounded);
}

#[test]
fn a_path_from_code_follows_its_parent_and_one_that_is_wrong_is_named() {
    let mut run = with([]).at(0.0, 6.3, 0.0).start();
    let beam = (TraversalPath::new([vec3(0.0, 2.0, 4.0), vec3(0.0, 2.0, -4.0)]), BeamPath);
    let parent = run
        .world()
        .spawn((Transform::from_xyz(0.0, 2.0, 0.0).with_scale(Vec3::splat(2.0)), children![beam]))
        .id();
    run.until(0.5, is_in("Balance"));
    for _ in 0..64 {
        run.world().get_mut::<Transform>(parent).unwrap().translation.x += 0.05;
        run.tick();
    }
    near_point(run.after(0.3).position, vec3(3.2, 6.0, 0.0), 0.01);

    for (points, cause) in
        [(vec![Vec3::X], "has 1 point"), (vec![Vec3::ZERO, Vec3::X, Vec3::X], "numbers 2 and 3")]
    {
        run.world().spawn((TraversalPath::new(points), RailPath, Name::new("Handrail")));
        let errors = log::take(Level::ERROR);
        assert!(
            errors.len() == 1 && errors[0].contains("\"Handrail\"") && errors[0].contains(cause),
            "{errors:?}"
        );
    }
    run.world().spawn((avian3d::prelude::Collider::cylinder(0.1, 4.0), PolePath));
    run.seconds(0.1);
    assert!(log::warnings().iter().any(|line| line.contains("PolePath") && line.contains("TraversalPath")));
}

#[test]
fn a_miss_says_by_how_much() {
    let mut run = with([path("zipline", &[[0.0, 4.0, 3.0], [0.0, 4.0, -3.0]]).shifted(Vec3::X * 0.55)])
        .at(0.0, 2.2, 0.0)
        .start();
    run.tick();
    run.assert_refused("Zipline", "none is within Reach: it is 0.10 m too far");
}

#[test]
fn a_beam_that_bends_up_and_a_pole_that_bends_over_stop_the_rider_and_either_drops_it_as_it_turns() {
    let beam = [[0.0, 5.0, 1.0], [0.0, 5.0, -2.0], [0.0, 11.0, -2.2]];
    let pole = [[0.0, 0.0, -0.4], [0.0, 8.0, -0.4], [0.0, 8.2, -6.0]];
    for (module, piece, end) in
        [("Balance", path("beam", &beam), 5.0), ("Pole", path("pole", &pole), 8.0 - 1.44)]
    {
        let piece = piece.with("motion", json!({"spin": [-20, 0, 0], "start": 3}));
        let mut run = with([piece]).at(0.0, 5.2, 0.0).start();
        let stopped = run.stick(AHEAD).after(2.9);
        assert_eq!(stopped.state, Some(module));
        near(stopped.position.y, end, 0.05);
        run.stick(STILL).until(3.0, is_in("AirMove"));
    }
}

#[test]
fn crouch_keeps_it_off_a_path_on_the_floor_and_does_not_drop_it_off_the_start_of_a_beam() {
    for (tag, module) in [("beam", "Balance"), ("rail", "Grind")] {
        let mut run = with([path(tag, &[[0.0, 0.05, -2.0], [0.0, 0.05, -30.0]])]).start();
        run.stick(AHEAD).until(1.0, is_in(module));
        run.press(CROUCH).seconds(0.1);
        assert!(!run.seconds(1.5).ever_in(module));
    }
    let pieces =
        [path("beam", &[[0.0, 3.0, 0.0], [0.0, 3.0, -9.0]]), block([-3.0, 0.0, -1.0], [3.0, 3.0, 4.0])];
    let mut run = with(pieces).modules(&["Crouch"]).at(0.0, 3.0, 2.0).start();
    run.hold(&[CROUCH]).stick(AHEAD).until(3.0, is_in("Balance"));
}

#[test]
fn a_rider_that_a_long_deck_sets_down_just_before_its_edge_catches_the_zipline_again() {
    let pieces =
        [path("zipline", &[[0.0, 7.1, 2.0], [0.0, 4.0, -20.0]]), block([-2.0, 0.0, -4.0], [2.0, 5.0, 4.0])];
    let mut run = Scene::floor().and_all(pieces).preset("adventure").at(0.0, 5.0, 3.0).start();
    assert_eq!(
        run.stick(AHEAD).until(4.0, |frame| frame.position.z < -12.0).pop().unwrap().state,
        Some("Zipline")
    );
}
