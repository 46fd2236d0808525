//! Platforms and parents that a game moves in each frame, as a tween or an animation does.

use avian3d::prelude::*;

use super::game::*;
use crate::harness::*;

/// Where it is at each time.
#[derive(Component)]
struct Tween(fn(f32) -> Transform);

fn move_tweens(time: Res<Time<Virtual>>, mut tweens: Query<(&Tween, &mut Transform)>) {
    tweens.iter_mut().for_each(|(tween, mut transform)| *transform = tween.0(time.elapsed_secs()));
}

fn tween(app: &mut App) {
    app.add_systems(Update, move_tweens);
}

const DECK: Tween = Tween(|time| Transform::from_xyz(3.0 * time, 5.0, 0.0));
const LIFT: Tween = Tween(|time| Transform::from_xyz(0.0, 5.0 + 3.0 * time, 0.0));
const TURNTABLE: Tween =
    Tween(|time| Transform::from_xyz(0.0, 5.0, 0.0).with_rotation(Quat::from_rotation_y(time)));
const SWING: Tween =
    Tween(|time| Transform::from_xyz(2.0 * (1.5 * time).sin(), 5.0 + (2.0 * time).cos(), 0.0));

fn slab() -> (Collider, Transform) {
    (Collider::cuboid(30.0, 0.2, 30.0), Transform::IDENTITY)
}

/// The ways to put a platform together. Each returns the collider.
const BUILDS: [fn(&mut World, Tween) -> Entity; 6] = [
    |world, tween| world.spawn((slab(), tween)).id(),
    |world, tween| world.spawn((slab(), RigidBody::Static, tween)).id(),
    |world, tween| world.spawn((slab(), RigidBody::Kinematic, tween)).id(),
    |world, tween| world.spawn((slab(), RigidBody::Kinematic, TransformInterpolation, tween)).id(),
    |world, tween| {
        let body = world.spawn((RigidBody::Kinematic, tween)).id();
        world.spawn((slab(), ChildOf(body))).id()
    },
    |world, tween| {
        let level = world.spawn(RigidBody::Static).id();
        let node = world.spawn((Transform::IDENTITY, tween, ChildOf(level))).id();
        world.spawn((slab(), ChildOf(node))).id()
    },
];

/// Puts the player on a new platform, 2 m from its middle.
fn board(game: &mut Game, build: fn(&mut World, Tween) -> Entity, tween: Tween) -> Entity {
    let deck = build(game.world(), tween);
    let above = game.play(0.3).drawn(deck).transform_point(vec3(2.0, 0.6, 0.0));
    assert!(game.queue(Teleport::to(above)).play(1.0).view().grounded);
    deck
}

/// Where the player is drawn, in the frame of the deck as that is drawn, from its top.
fn on_deck(game: &Game, deck: Entity) -> Vec3 {
    game.drawn(game.player).reparented_to(&game.drawn(deck)).translation - Vec3::Y * 0.1
}

#[test]
fn a_standing_hop_rises_and_lands_as_on_the_ground_whenever_a_long_frame_comes() {
    for (index, build) in BUILDS.into_iter().enumerate() {
        for tween in [DECK, LIFT] {
            at_each_frame_rate_with(self::tween, |mut game| {
                let deck = board(&mut game, build, Tween(tween.0));
                // The seconds from the press to a frame of 0.1 s.
                for hitch in [9.0, -0.01, 0.0, 0.3, 0.6] {
                    let start = on_deck(&game, deck);
                    if hitch < 0.0 {
                        game.frame_of(0.1);
                    }
                    game.intent().set(JUMP, true);
                    let mut highest = 0.0_f32;
                    for frame in 0..game.frame_rate as i32 {
                        let is_long = hitch >= 0.0 && frame == (hitch * game.frame_rate) as i32;
                        if is_long {
                            game.frame_of(0.1)
                        } else {
                            game.frame()
                        };
                        highest = highest.max(on_deck(&game, deck).y);
                    }
                    game.intent().set(JUMP, false);
                    let end = on_deck(game.play(0.3), deck);
                    let is_right = end.distance(start) < 0.1 && (highest - 1.2).abs() < 0.1;
                    assert!(is_right, "build {index}, hitch {hitch}: rose {highest}, from {start} to {end}");
                }
                assert_eq!(game.complaints(), [""; 0]);
            });
        }
    }
}

#[test]
fn a_rider_is_drawn_still_on_the_deck() {
    for (index, build) in BUILDS.into_iter().enumerate() {
        for tween in [DECK, LIFT, TURNTABLE, SWING] {
            at_each_frame_rate_with(self::tween, |mut game| {
                let deck = board(&mut game, build, Tween(tween.0));
                let spot = on_deck(&game, deck).with_y(0.0);
                for frame in 0..2 * game.frame_rate as u32 {
                    let found = on_deck(if frame == 20 { game.frame_of(0.1) } else { game.frame() }, deck);
                    assert!(
                        found.distance(spot) < 0.002,
                        "build {index}, frame {frame}: at {found}, not {spot}"
                    );
                }
                assert_eq!(game.count("teleported"), 1);
            });
        }
    }
}

#[cfg(feature = "editor")]
#[test]
fn a_deck_that_an_animation_player_moves_is_ridden_and_hopped_on() {
    use bevy::animation::{AnimatedBy, AnimationTargetId, animated_field};

    at_each_frame_rate_with(
        |app| _ = app.add_plugins(AnimationPlugin),
        |mut game| {
            let target = AnimationTargetId::from_name(&Name::new("Deck"));
            let way = EasingCurve::new(Vec3::Y * 5.0, vec3(30.0, 5.0, 0.0), EaseFunction::Linear);
            let way = way.reparametrize_linear(interval(0.0, 10.0).unwrap()).unwrap();
            let mut clip = AnimationClip::default();
            clip.add_curve_to_target(
                target,
                AnimatableCurve::new(animated_field!(Transform::translation), way),
            );
            let (graph, node) = AnimationGraph::from_clip(game.world().add_asset(clip));
            let graph = AnimationGraphHandle(game.world().add_asset(graph));
            let mut player = AnimationPlayer::default();
            player.play(node);
            let deck = game.spawn((slab(), RigidBody::Kinematic, target, graph, player));
            game.world().entity_mut(deck).insert(AnimatedBy(deck));

            game.play(0.3).queue(Teleport::to(Vec3::Y * 5.2)).play(1.0);
            let spot = on_deck(&game, deck).with_y(0.0);
            game.watch(0.5, |game| near_point(on_deck(game, deck), spot, 0.002));
            game.intent().set(JUMP, true);
            near_point(on_deck(game.frame_of(0.1).play(1.0), deck), spot, 0.1);
            assert!(game.count("jumped") == 1 && game.feet().x > 4.0);
        },
    );
}

#[test]
fn a_platform_that_is_put_somewhere_once_or_stops_throws_nobody() {
    let shifted = Tween(|time| Transform::from_xyz(if time < 2.0 { 0.0 } else { 0.5 }, 5.0, 0.0));
    let stopped = Tween(|time| Transform::from_xyz(3.0 * time.min(1.7), 5.0, 0.0));
    for tween in [shifted, stopped] {
        at_each_frame_rate_with(self::tween, |mut game| {
            let deck = board(&mut game, BUILDS[2], Tween(tween.0));
            let spot = on_deck(&game, deck);
            game.play(0.57).intent().set(JUMP, true);
            near_point(on_deck(game.play(1.5), deck), spot, 0.01);
        });
    }
}

#[test]
fn a_parent_that_moves_teleports_nobody_and_is_not_seen_to_move_its_child() {
    for tween in [DECK, TURNTABLE] {
        at_each_frame_rate_with(self::tween, |mut game| {
            let parent = game.spawn((Transform::IDENTITY, Tween(tween.0)));
            game.queue(Teleport::to(Vec3::X * 4.0)).play(0.2).player().set_parent_in_place(parent);
            let player = game.player;
            game.watch(1.5, |game| near_point(game.drawn(player).translation(), Vec3::X * 4.0, 0.11));
            game.watch(0.5, |game| near_point(game.drawn(player).translation(), Vec3::X * 4.0, 1e-3));
            near_point(game.stick(AHEAD).play(1.0).feet(), vec3(4.0, 0.0, -4.5), 0.1);
            game.player().remove_parent_in_place();
            near_point(game.play(1.0).feet(), vec3(4.0, 0.0, -9.5), 0.15);
            assert_eq!((game.count("teleported"), game.complaints()), (1, vec![]));
        });
    }
}

#[test]
fn a_child_of_its_deck_rides_it_once_and_a_suspended_one_goes_with_its_parent() {
    at_each_frame_rate_with(tween, |mut game| {
        let deck = board(&mut game, BUILDS[2], DECK);
        let spot = on_deck(&game, deck);
        game.player().set_parent_in_place(deck);
        game.watch(1.0, |game| near_point(on_deck(game, deck), spot, 0.002));
        assert_eq!(game.count("teleported"), 1);

        game.player().insert((Suspended, Transform::from_xyz(0.0, 2.1, 0.0)));
        game.watch(1.0, |game| near_point(on_deck(game, deck), Vec3::Y * 2.0, 0.11));
        game.player().remove::<(Suspended, ChildOf)>();
        let left_at = game.drawn(game.player).translation();
        near_point(game.play(0.1).feet(), left_at, 0.3);
    });
}

#[test]
fn it_does_not_matter_in_which_schedule_of_the_frame_a_deck_is_moved() {
    let schedules: [fn(&mut App); 5] = [
        |app| _ = app.add_systems(First, move_tweens.after(bevy::time::TimeSystems)),
        |app| _ = app.add_systems(PreUpdate, move_tweens),
        |app| {
            _ = app.add_systems(
                RunFixedMainLoop,
                move_tweens.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
            )
        },
        |app| _ = app.add_systems(PostUpdate, move_tweens.after(TransformSystems::Propagate)),
        |app| _ = app.add_systems(Last, move_tweens),
    ];
    for (index, schedule) in schedules.into_iter().enumerate() {
        for (build, tween) in [(0, DECK), (2, LIFT), (4, DECK), (5, LIFT)] {
            at_each_frame_rate_with(schedule, |mut game| {
                println!("schedule {index}, build {build}");
                let deck = board(&mut game, BUILDS[build], Tween(tween.0));
                let spot = on_deck(&game, deck).with_y(0.0);
                game.watch(0.5, |game| near_point(on_deck(game, deck), spot, 0.005));
                game.intent().set(JUMP, true);
                let mut highest = 0.0_f32;
                game.frame_of(0.1).watch(1.0, |game| highest = highest.max(on_deck(game, deck).y));
                near(highest, 1.2, 0.15);
                near_point(on_deck(&game, deck), spot, 0.15);
            });
        }
    }
}

#[test]
fn a_rider_is_drawn_on_a_lift_from_its_first_frame() {
    at_each_frame_rate_with(tween, |mut game| {
        let lift = Tween(|time| Transform::from_xyz(0.0, 5.0 + 5.0 * (time - 2.5).max(0.0), 0.0));
        let deck = board(&mut game, BUILDS[0], lift);
        game.watch(2.0, |game| near(on_deck(game, deck).y, 0.0, 0.005));
    });
}

#[test]
fn a_deck_that_is_moved_twenty_times_a_second_gives_a_hop_its_velocity() {
    let in_steps = |time: Res<Time>, mut last: Local<f32>, mut tweens: Query<(&Tween, &mut Transform)>| {
        if time.elapsed_secs() - *last > 0.049 {
            *last = time.elapsed_secs();
            tweens.iter_mut().for_each(|(tween, mut transform)| *transform = tween.0(*last));
        }
    };
    at_each_frame_rate_with(
        |app| _ = app.add_systems(Update, in_steps),
        |mut game| {
            let deck = board(&mut game, BUILDS[2], DECK);
            let spot = on_deck(&game, deck);
            game.intent().set(JUMP, true);
            near_point(on_deck(game.play(1.5), deck), spot, 0.15);
        },
    );
}

#[test]
fn a_suspended_child_sits_in_a_car_that_physics_moves() {
    for kind in [RigidBody::Kinematic, RigidBody::Dynamic] {
        at_each_frame_rate(|mut game| {
            let body =
                (kind, GravityScale(0.0), TransformInterpolation, cuboid([4.0, 1.0, 2.0], [0.0, 3.0, 0.0]));
            let car = game.spawn((body, LinearVelocity(Vec3::X * 5.0)));
            game.play(0.1).player().insert((Suspended, ChildOf(car), Transform::from_xyz(0.0, 0.2, 0.0)));
            game.watch(2.0, |game| near_point(on_deck(game, car), Vec3::Y * 0.1, 1e-3));
            near_point(game.feet(), vec3(10.5, 3.2, 0.0), 0.15);
        });
    }
}
