//! The rest of avian's components, on a character and near one.

use avian3d::prelude::*;

use super::game::*;
use crate::harness::*;

/// Where a walker is after a second from rest.
const WALKED: Vec3 = vec3(0.0, 0.0, -4.5);

#[test]
fn a_body_that_it_carries_as_a_child_is_no_obstacle_until_it_is_put_down() {
    for kind in [RigidBody::Kinematic, RigidBody::Static] {
        at_each_frame_rate(|mut game| {
            let hand = game.spawn((Transform::from_xyz(0.0, 1.0, 0.0), ChildOf(game.player)));
            let shield = game.spawn((kind, cuboid([1.0, 1.0, 0.1], [0.0, 0.0, -0.3]), ChildOf(hand)));
            near_point(game.play(0.5).feet(), Vec3::ZERO, 1e-4);
            near_point(game.stick(AHEAD).play(1.0).feet(), WALKED, 0.1);

            let put_down = Transform::from_xyz(0.0, 1.0, -7.0);
            game.world().entity_mut(shield).remove::<ChildOf>().insert(put_down);
            near(game.play(1.0).feet().z, -6.95 + GIRTH, 1e-3);
        });
    }
}

#[test]
fn a_crate_that_a_joint_ties_to_it_is_no_obstacle() {
    at_each_frame_rate(|mut game| {
        let held = game.spawn((RigidBody::Dynamic, Mass(5000.0), cuboid([1.0; 3], [0.0, 0.5, -1.0])));
        let joint = game
            .spawn((DistanceJoint::new(game.player, held).with_limits(0.0, 20.0), JointCollisionDisabled));
        near_point(game.play(0.5).stick(AHEAD).play(1.0).feet(), WALKED, 0.1);

        game.world().despawn(joint);
        near(game.stick(BACK).play(2.0).feet().z, -1.5 - GIRTH, 0.02);
    });
}

#[test]
fn components_that_other_controllers_ask_for_change_nothing() {
    let habits: [fn(&mut EntityWorldMut); 8] = [
        |it| _ = it.insert(LockedAxes::ROTATION_LOCKED),
        |it| _ = it.insert((Friction::ZERO, Restitution::ZERO)),
        |it| _ = it.insert(TransformInterpolation),
        |it| _ = it.insert((SweptCcd::default(), SpeculativeMargin(0.0))),
        |it| _ = it.insert((SleepingDisabled, Dominance(5))),
        |it| _ = it.insert((Mass(80.0), ColliderDensity(2.0))),
        |it| _ = it.insert(ShapeCaster::new(Collider::sphere(0.2), Vec3::Y, Quat::IDENTITY, Dir3::NEG_Y)),
        |it| _ = it.insert(Sensor),
    ];
    for frame_rate in [30.0, 60.0, 144.0] {
        let play = |habit: fn(&mut EntityWorldMut)| {
            let mut game = Game::new(frame_rate, |app| {
                app.add_plugins((PhysicsPlugins::default(), CharacterModulesPlugin));
            });
            habit(&mut game.player());
            game.stick(Vec3::X).play(0.5).intent().set(JUMP, true);
            game.play(0.3);
            let drawn = game.drawn(game.player);
            (drawn, game.count("teleported"), game.complaints())
        };
        let plain = play(|_| {});
        assert!(plain.0.translation().y > 1.0);
        for (index, habit) in habits.into_iter().enumerate() {
            assert_eq!(play(habit), plain, "habit {index}");
        }
    }
}

#[test]
fn a_sensor_lists_it_while_it_stands_inside_however_long() {
    at_each_frame_rate(|mut game| {
        let zone = game.spawn((Sensor, CollidingEntities::default(), cuboid([2.0; 3], [0.0, 1.5, -4.5])));
        let is_inside =
            |game: &Game| game.app.world().get::<CollidingEntities>(zone).unwrap().contains(&game.player);
        assert!(!is_inside(game.play(0.1)));
        assert!(is_inside(game.stick(AHEAD).play(1.0).stick(STILL).play(4.0)));
        assert!(!is_inside(game.stick(AHEAD).play(1.0)));
    });
}

#[test]
fn a_floor_that_is_mirrored_scaled_or_switched_off_is_met_as_avian_has_it() {
    at_each_frame_rate(|mut game| {
        let corners = vec![vec3(0.0, 0.0, -1.0), vec3(0.0, 0.0, 1.0), vec3(1.0, 0.0, 0.0)];
        // avian takes no sign from a scale.
        let mirrored = Transform::from_xyz(-2.0, 3.0, 0.0).with_scale(vec3(-8.0, 1.0, 8.0));
        let floor = game.spawn((RigidBody::Static, Collider::trimesh(corners, vec![[0, 1, 2]]), mirrored));
        near(game.play(0.1).queue(Teleport::to(Vec3::Y * 4.0)).play(2.0).feet().y, 3.0, 1e-3);

        game.world().entity_mut(floor).insert(RigidBodyDisabled);
        near(game.play(1.0).feet().y, 3.0, 1e-3);
        game.world().entity_mut(floor).insert(ColliderDisabled);
        near(game.play(1.0).feet().y, 0.0, 1e-3);
    });
}

#[test]
fn a_look_at_something_low_turns_it_and_leaves_it_upright() {
    let look_down =
        |mut body: Single<&mut Transform, With<Intent>>| body.look_at(vec3(50.0, -50.0, 0.0), Vec3::Y);
    at_each_frame_rate_with(
        |app| _ = app.add_systems(Update, look_down),
        |mut game| {
            near_point(game.stick(Vec3::X).play(1.0).feet(), Vec3::X * 4.5, 0.1);
            near_point(game.get::<Rotation>().0 * Vec3::Y, Vec3::Y, 1e-4);
            assert_eq!(game.count("teleported"), 0);
        },
    );
}

#[test]
fn the_tick_rate_and_the_substeps_may_change_in_mid_jump() {
    at_each_frame_rate(|mut game| {
        game.intent().set(JUMP, true);
        game.play(0.1).world().resource_mut::<Time<Fixed>>().set_timestep_hz(25.0);
        game.world().insert_resource(SubstepCount(20));
        let mut highest = 0.0_f32;
        game.watch(1.0, |game| highest = highest.max(game.feet().y));
        near(highest, 1.2, 0.01);
    });
}
