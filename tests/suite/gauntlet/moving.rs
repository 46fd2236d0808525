//! Lifts, turntables, sweepers and crushers.

use avian3d::prelude::*;

use crate::harness::*;

fn deck() -> Piece {
    block([-5.0, -0.5, -5.0], [5.0, 0.0, 5.0])
}

fn riding(platform: Piece) -> Scene {
    Scene::void().and(platform).modules(&["PlatformRide"])
}

/// Plays on, and holds the feet to their spot on the first piece.
fn assert_rides(run: &mut Run, seconds: f32, mut before_tick: impl FnMut(&mut Run, f32)) {
    let feet = run.tick().position;
    let spot = run.on_piece(0, feet);
    for tick in 0..(seconds / run.dt()) as u32 {
        before_tick(run, tick as f32 * run.dt());
        let frame = run.tick();
        assert!(frame.grounded && !frame.events.contains(&"landed") && frame.view.speed == 0.0);
        near_point(run.on_piece(0, frame.position), spot, 1e-3);
    }
}

#[test]
fn a_lift_or_a_shuttle_that_reverses_at_once_is_ridden_however_it_is_moved() {
    for velocity in [Vec3::Y * 0.5, Vec3::Y * 10.0, Vec3::X * 5.0] {
        riding(deck().with("motion", json!({"velocity": velocity, "reverse_every": 0.4})))
            .each(|run| assert_rides(run, 1.5, |_, _| {}));
        let step = |run: &Run, time: f32| velocity * run.dt() * if time % 0.8 < 0.4 { 1.0 } else { -1.0 };
        for (variation, has_parent) in Variation::all().zip([false, true].into_iter().cycle()) {
            let mut run = riding(deck()).varied(variation).start();
            let parent = run.world().spawn(Transform::default()).id();
            let moved = if has_parent {
                run.piece(0).insert((RigidBody::Kinematic, ChildOf(parent))).get::<ChildOf>().unwrap().0
            } else {
                run.piece(0).id()
            };
            assert_rides(&mut run, 1.5, |run, time| {
                let step = step(run, time);
                run.world().get_mut::<Transform>(moved).unwrap().translation += step;
            });
            assert!(run.feet().length() > 0.04);
        }
    }
}

#[test]
fn a_turntable_is_ridden_for_a_minute_and_turns_the_facing() {
    for (variation, spin) in
        Variation::all().zip([30.0, 57.3, 360.0, 360.0, 30.0, 57.3, 57.3, 360.0, 30.0].into_iter().cycle())
    {
        let table = if spin == 57.3 {
            Piece::shape(json!({"Cylinder": [5, 0.5]}), Vec3::NEG_Y * 0.25)
        } else {
            deck()
        };
        let mut run = riding(table.with("motion", json!({"spin": [0, spin, 0], "start": 0.1})))
            .at(0.0, 0.0, -4.0)
            .varied(variation)
            .start();
        assert_rides(&mut run, 60.0, |_, _| {});
        near_point(run.now().facing, run.feet() / 4.0, 0.01);
    }
}

#[test]
fn a_static_a_still_kinematic_and_a_bodiless_floor_are_alike() {
    let play = |change: fn(&mut EntityWorldMut)| {
        let mut run = riding(deck()).start();
        change(&mut run.piece(0));
        [run.stick(heading(30.0)).seconds(0.3), run.press(JUMP).seconds(0.4), run.stick(BACK).seconds(1.0)]
            .concat()
    };
    let plain = play(|_| {});
    for other in
        [play(|floor| _ = floor.insert(RigidBody::Kinematic)), play(|floor| _ = floor.remove::<RigidBody>())]
    {
        plain.iter().zip(other).for_each(|(plain, other)| near_point(other.position, plain.position, 1e-3));
    }
}

#[test]
fn a_sweeping_wall_keeps_an_idle_or_a_hanging_character_ahead_of_it() {
    for (speed, hangs) in [(2.0, false), (10.0, false), (2.0, true), (10.0, true)] {
        let sweeper = block([-1.1, 0.0, -0.99], [-1.0, 4.0, 3.0])
            .with("motion", json!({"velocity": [speed, 0, 0], "start": 1.5}));
        Scene::floor()
            .and_all([sweeper, block([-3.0, 0.0, -5.0], [30.0, 2.6, -1.0])])
            .modules(&["LedgeGrab", "PlatformRide"])
            .each(|run| {
                if hangs {
                    run.stick(AHEAD).press(JUMP).until(1.0, is_in("LedgeGrab"));
                }
                for frame in run.stick(STILL).until(3.0, |frame| frame.time > 2.8) {
                    assert!(
                        frame.position.x > -1.0 + speed * (frame.time as f32 - 1.5).max(0.0) + 0.299
                            && !frame.view.crushed
                    );
                }
            });
    }
}

#[test]
fn a_crush_is_told_once_never_goes_through_what_is_fixed_and_ends() {
    let to_and_fro = |piece: Piece, velocity: Vec3| {
        piece.with("motion", json!({"velocity": velocity, "reverse_every": 1.0}))
    };
    let wall = |x: f32| block([x, 0.0, -3.0], [x + x.signum(), 3.0, 3.0]);
    let cases = [
        vec![to_and_fro(block([-3.0, 2.5, -3.0], [3.0, 5.0, 3.0]), Vec3::NEG_Y * 1.5)],
        vec![wall(0.5), to_and_fro(wall(-1.0), Vec3::X * 1.2)],
        vec![to_and_fro(wall(1.0), Vec3::NEG_X * 0.85), to_and_fro(wall(-1.0), Vec3::X * 0.85)],
        vec![
            block([-3.0, 2.5, -3.0], [3.0, 2.6, 3.0]),
            to_and_fro(block([-3.0, -1.0, -3.0], [3.0, 0.0, 3.0]), Vec3::Y * 1.2),
        ],
    ];
    for pieces in cases {
        Scene::floor().and_all(pieces).modules(&["PlatformRide"]).each(|run| {
            let frames = run.seconds(2.0);
            assert_eq!(frames.count("crushed"), 1);
            assert!(
                frames
                    .iter()
                    .all(|frame| (-1e-3..0.701).contains(&frame.position.y) && frame.position.x < 0.201)
            );
            assert!(!run.now().view.crushed);
        });
    }
}

#[test]
fn a_platform_that_teleports_leaves_its_rider_behind_with_no_speed() {
    riding(deck().with("motion", json!({}))).each(|run| {
        run.seconds(0.2);
        run.piece(0).get_mut::<Position>().unwrap().x += 50.0;
        assert!(
            run.seconds(0.5)
                .iter()
                .all(|frame| frame.velocity.xz().length() < 0.01 && frame.position.xz().length() < 0.01)
        );
    });
}

#[test]
fn a_floor_that_is_despawned_drops_it_within_two_ticks() {
    riding(deck().with("remove_at", 0.5)).each(|run| {
        assert!(run.seconds(0.5).always_grounded());
        run.until(2.0 * run.dt(), |frame| frame.velocity.y < 0.0);
    });
}
