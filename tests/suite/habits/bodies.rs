//! What a game does to a character's body, and to the entities around it.

use avian3d::prelude::*;
use bevy::ecs::{entity_disabling::Disabled, system::RunSystemOnce};
use bevy_character_modules::contacts::PassThrough;

use super::game::*;
use crate::harness::*;

#[test]
fn a_kill_plane_sends_it_back_however_its_observer_says_so() {
    const HOME: Vec3 = vec3(20.0, 0.0, 0.0);
    type Parts = (&'static mut Transform, &'static mut Position, &'static mut LinearVelocity);
    for way in 0..4 {
        at_each_frame_rate(|mut game| {
            let plane =
                game.spawn((Sensor, CollisionEventsEnabled, cuboid([9.0, 1.0, 9.0], [0.0, 3.0, 0.0])));
            let observer = move |start: On<CollisionStart>,
                                 mut bodies: Query<Parts>,
                                 mut commands: Commands| {
                let (mut transform, mut position, mut velocity) = bodies.get_mut(start.collider2).unwrap();
                match way {
                    0 => _ = commands.entity(start.collider2).queue(Teleport::to(HOME)),
                    1 => transform.translation = HOME,
                    2 => position.0 = HOME,
                    _ => velocity.0 = Vec3::Y * 20.0,
                }
            };
            game.world().entity_mut(plane).observe(observer);
            game.queue(Teleport::to(Vec3::Y * 6.0)).play(1.5);
            match way {
                3 => near(game.feet().y, 13.0, 0.6),
                _ => assert_eq!((game.feet(), game.drawn(game.player).translation()), (HOME, HOME)),
            }
        });
    }
}

#[test]
fn commands_keep_their_order_and_none_is_saved_up_while_it_is_suspended() {
    at_each_frame_rate(|mut game| {
        game.queue(Knock(Vec3::X * 9.0)).queue(Teleport::to(Vec3::Z));
        assert_eq!(game.play(0.5).feet(), Vec3::Z);
        game.queue(Teleport::to(Vec3::ZERO)).player().insert(LinearVelocity(Vec3::Y * 10.0));
        near(game.play(0.5).feet().y, 2.5, 0.02);

        game.play(1.0).player().insert(Suspended);
        game.watch(0.5, |game| _ = game.queue(Knock(Vec3::X * 3.0)));
        game.queue(Knock(Vec3::X * 3.0)).player().remove::<Suspended>();
        near_point(game.play(0.5).feet(), Vec3::ZERO, 1e-4);
    });
}

#[test]
fn every_ray_across_a_running_character_or_its_hitbox_hits() {
    for speed in [10.0, 20.0] {
        at_each_frame_rate(|mut game| {
            let head = game.spawn((
                Sensor,
                Collider::sphere(0.1),
                Transform::from_xyz(0.0, 2.2, 0.0),
                ChildOf(game.player),
            ));
            game.player().insert(GroundMove { speed, acceleration: 200.0, ..default() });
            game.stick(Vec3::X).play(0.3).watch(0.5, |game| {
                let (feet, player) = (game.feet(), game.player);
                let shoot = move |space: SpatialQuery| {
                    for (x, y, target) in
                        [(-0.29, 1.0, player), (0.0, 1.0, player), (0.29, 1.0, player), (0.09, 2.2, head)]
                    {
                        let hit = space.cast_ray(feet + vec3(x, y, 5.0), Dir3::NEG_Z, 9.0, true, &default());
                        assert_eq!(hit.map(|hit| hit.entity), Some(target), "at {x}, {y}");
                    }
                };
                game.world().run_system_once(shoot).unwrap();
            });
            near(game.view().speed, speed, 1e-3);
        });
    }
}

#[test]
fn with_avians_interpolation_for_all_it_walks_as_without_while_the_game_turns_it() {
    for frame_rate in [30.0, 60.0, 144.0] {
        let interpolations = [
            PhysicsInterpolationPlugin::default(),
            PhysicsInterpolationPlugin::interpolate_all(),
            PhysicsInterpolationPlugin::extrapolate_all(),
        ];
        let [plain, others @ ..] = interpolations.map(|interpolation| {
            let mut game = Game::new(frame_rate, |app| {
                app.add_plugins((PhysicsPlugins::default().set(interpolation), CharacterModulesPlugin));
                app.add_systems(Update, |mut body: Single<&mut Transform, With<Intent>>| body.rotate_y(0.02));
            });
            assert_eq!(game.stick(AHEAD).play(3.0).count("teleported"), 0);
            game.drawn(game.player).translation()
        });
        near(plain.z, -14.45, 0.1);
        assert_eq!(others, [plain; 2]);
    }
}

#[test]
fn it_becomes_a_ragdoll_with_its_speed_and_gets_up_again() {
    let ways: [(fn(&mut EntityWorldMut), fn(&mut EntityWorldMut)); 4] = [
        (|it| _ = it.insert((Suspended, RigidBody::Dynamic)), |it| _ = it.remove::<Suspended>()),
        (
            |it| _ = it.insert((Suspended, RigidBody::Dynamic)),
            |it| _ = it.insert(RigidBody::Kinematic).remove::<Suspended>(),
        ),
        (
            |it| _ = it.remove::<CharacterMotor>().insert(RigidBody::Dynamic),
            |it| _ = it.insert(CharacterMotor::default()),
        ),
        (
            |it| {
                _ = it
                    .remove::<CharacterMotor>()
                    .insert((RigidBody::Dynamic, Collider::capsule_endpoints(0.2, Vec3::Y * 0.25, Vec3::Y)))
            },
            |it| _ = it.insert(CharacterMotor::default()),
        ),
    ];
    for (fall, get_up) in ways {
        at_each_frame_rate(|mut game| {
            // The second time it has stood for long enough to sleep.
            for is_running in [true, false] {
                game.queue(Teleport::to(Vec3::ZERO)).stick(if is_running { AHEAD } else { STILL }).play(2.0);
                let start = game.feet();
                fall(game.player().insert(AngularVelocity(Vec3::NEG_X * 3.0)));
                let mut has_tipped = false;
                game.stick(STILL)
                    .watch(2.0, |game| has_tipped |= (game.get::<Rotation>().0 * Vec3::Y).y < 0.5);
                assert_eq!(game.get::<RigidBody>(), &RigidBody::Dynamic);
                assert!(game.feet().z < start.z - 1.0 || !is_running, "{}", game.feet());
                assert!(has_tipped && (0.1..1.0).contains(&game.feet().y), "{}", game.feet());

                get_up(&mut game.player());
                let stood = game.play(1.0).feet();
                near_point(game.drawn(game.player).up().into(), Vec3::Y, 1e-4);
                near_point(game.stick(Vec3::X).play(1.0).feet(), stood.with_y(0.0) + Vec3::X * 4.5, 0.1);
            }
            assert_eq!(game.complaints(), [""; 0]);
        });
    }
}

#[test]
fn a_pooled_character_and_floor_work_as_if_they_had_never_been_disabled() {
    at_each_frame_rate(|mut game| {
        let slab = || cuboid([40.0, 1.0, 40.0], [0.0, 0.0, 0.0]);
        let floors = [game.spawn((Disabled, slab())), game.spawn((Disabled, RigidBody::Static, slab()))];
        let root = game.spawn((Disabled, RigidBody::Kinematic, Transform::IDENTITY));
        let child = game.spawn((Disabled, slab(), ChildOf(root)));
        game.player = game.spawn((Disabled, walker()));
        for (tier, pooled) in [&floors[..1], &floors[1..], &[root, child]].into_iter().enumerate() {
            let top = 10.0 * (tier + 1) as f32;
            game.play(0.2).world().get_mut::<Transform>(pooled[0]).unwrap().translation.y = top - 0.5;
            game.player().get_mut::<Transform>().unwrap().translation = Vec3::Y * (top + 0.2);
            game.player().get_mut::<GroundMove>().unwrap().speed = 1.0 + tier as f32;
            game.play(0.2);
            for &entity in pooled.iter().chain(&[game.player]) {
                game.world().entity_mut(entity).remove::<Disabled>();
            }
            game.stick(AHEAD).play(1.0);
            near(game.feet().y, top, 1e-3);
            near(game.view().speed, 1.0 + tier as f32, 1e-3);
            game.player().insert(Disabled);
        }

        game.player()
            .remove::<Jump>()
            .insert((Position(Vec3::X * 50.0), CharacterMotor { height: 1.0, ..default() }));
        game.stick(STILL).play(0.2).player().remove::<Disabled>();
        game.intent().tap(JUMP);
        near_point(game.play(0.5).feet(), Vec3::X * 50.0, 1e-3);
        assert_eq!((game.view().height, game.count("jumped"), game.complaints()), (1.0, 0, vec![]));
    });
}

#[test]
fn a_hull_that_is_scaled_unevenly_is_wet_all_through() {
    at_each_frame_rate(|mut game| {
        let corners =
            [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].map(|corner| [corner, corner * 0.9 + Vec3::Y]);
        let pond = Collider::convex_hull(corners.concat()).unwrap();
        game.spawn((Water, Sensor, pond, Transform::from_scale(vec3(20.0, 3.0, 2.0))));
        game.play(0.1).player().insert(Swim::default());
        for (x, z, is_wet) in
            [(0.0, 0.0, true), (16.0, 0.1, true), (-9.0, -0.8, true), (12.0, 1.2, false), (0.0, 2.1, false)]
        {
            game.queue(Teleport::to(vec3(x, 0.0, z))).play(0.2);
            assert_eq!(game.view().state == Some("Swim"), is_wet, "at {x}, {z}");
        }
    });
}

#[test]
fn one_character_passes_a_wall_a_crate_and_a_friend_and_another_does_not() {
    at_each_frame_rate(|mut game| {
        let wall = game.spawn((RigidBody::Static, children![cuboid([20.0, 3.0, 0.2], [0.0, 1.5, -2.0])]));
        let loose = game.spawn((RigidBody::Dynamic, cuboid([1.0; 3], [0.1, 0.5, -4.0])));
        let friend = game.spawn((walker(), Transform::from_xyz(0.0, 0.0, -6.0)));
        let other = game.spawn((walker(), Transform::from_xyz(3.0, 0.0, 0.0), Intent::moving(AHEAD)));
        game.player().insert(PassThrough(vec![wall, loose, friend]));
        near_point(game.stick(AHEAD).play(2.0).feet(), AHEAD * 9.5, 0.1);
        near(game.drawn(other).translation().z, -1.9 + GIRTH, 1e-3);
        near_point(game.drawn(loose).translation(), vec3(0.1, 0.5, -4.0), 0.01);
        near_point(game.drawn(friend).translation(), AHEAD * 6.0, 1e-3);

        game.queue(Teleport::to(Vec3::ZERO)).player().remove::<PassThrough>();
        near(game.play(1.0).feet().z, -1.9 + GIRTH, 1e-3);
    });
}

#[test]
fn the_plugin_may_be_added_after_a_collider_and_a_character() {
    for frame_rate in [30.0, 60.0, 144.0] {
        let mut early = Entity::PLACEHOLDER;
        let mut game = Game::new(frame_rate, |app| {
            app.add_plugins(PhysicsPlugins::default());
            app.world_mut().spawn((RigidBody::Static, cuboid([20.0, 3.0, 0.2], [0.0, 1.5, -2.0])));
            early = app
                .world_mut()
                .spawn((walker(), Transform::from_xyz(3.0, 0.0, 0.0), Intent::moving(AHEAD)))
                .id();
            app.add_plugins(CharacterModulesPlugin);
        });
        near_point(game.stick(AHEAD).play(1.0).feet(), AHEAD * (1.9 - GIRTH), 1e-3);
        near_point(game.drawn(early).translation(), vec3(3.0, 0.0, -1.9 + GIRTH), 1e-3);
        assert_eq!(game.complaints(), [""; 0]);
    }
}

#[test]
fn a_clone_of_a_character_is_a_character_of_its_own() {
    at_each_frame_rate(|mut game| {
        let original = game.player;
        game.player = game.player().clone_and_spawn();
        game.queue(Teleport::to(Vec3::X * 3.0));
        near_point(game.stick(AHEAD).play(1.0).feet(), vec3(3.0, 0.0, -4.5), 0.1);
        near_point(game.drawn(original).translation(), Vec3::ZERO, 1e-3);
    });
}

#[test]
fn a_pooled_character_saves_up_no_knocks_or_presses_but_takes_those_that_come_with_its_return() {
    at_each_frame_rate(|mut game| {
        game.player().insert(Disabled);
        (0..5).for_each(|_| _ = game.queue(Knock(Vec3::Y * 6.0)).play(0.2));
        game.intent().tap(JUMP);
        game.play(0.2).player().remove::<Disabled>();
        game.watch(0.5, |game| assert!(game.view().grounded));

        game.player().insert(Disabled);
        game.queue(Knock(Vec3::Y * 6.0)).play(0.2).queue(Knock(Vec3::Y * 6.0)).player().remove::<Disabled>();
        near(game.play(0.3).feet().y, 0.9, 0.02);
    });
}

#[test]
fn the_blow_that_fells_it_throws_the_ragdoll_whichever_comes_first() {
    let blows: [fn(&mut Game); 2] = [
        |game| _ = game.queue(Knock(vec3(8.0, 5.0, 0.0))).player().insert((Suspended, RigidBody::Dynamic)),
        |game| {
            game.player().insert((Suspended, RigidBody::Dynamic));
            game.queue(Knock(vec3(8.0, 5.0, 0.0)));
        },
    ];
    for blow in blows {
        at_each_frame_rate(|mut game| {
            blow(&mut game);
            near(game.play(0.5).feet().x, 4.0, 0.2);
            assert!(!game.view().grounded);
        });
    }
}

#[test]
fn a_suspended_character_shows_no_motion() {
    at_each_frame_rate(|mut game| {
        game.stick(AHEAD).play(1.0).player().insert(Suspended);
        assert_eq!(game.play(0.1).view().speed, 0.0);
        game.player().remove::<Suspended>();
        assert_eq!(game.play(0.04).view().speed, 5.0);
    });
}

#[test]
fn it_passes_the_colliders_under_what_it_lists() {
    at_each_frame_rate(|mut game| {
        let door = game.spawn((Transform::IDENTITY, children![cuboid([4.0, 4.0, 0.2], [0.0, 0.0, -2.0])]));
        game.player().insert(bevy_character_modules::contacts::PassThrough(vec![door]));
        near(game.stick(AHEAD).play(1.0).feet().z, -4.5, 0.1);
    });
}
