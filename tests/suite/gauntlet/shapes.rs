//! Every collider shape of avian's, as scenery.

use avian3d::prelude::*;

use crate::harness::*;

fn among(colliders: Vec<(Collider, Vec3)>, rate: f32) -> Run {
    let mut run = Scene::void().rate(rate).start();
    for (collider, at) in colliders {
        run.world().spawn((RigidBody::Static, collider, Transform::from_translation(at)));
    }
    run
}

fn floor() -> (Collider, Vec3) {
    (Collider::cuboid(40.0, 1.0, 40.0), Vec3::NEG_Y * 0.5)
}

/// Drops onto the origin and walks two headings.
fn tour(mut run: Run) -> Vec<Frame> {
    let dropped = run.teleport(Vec3::Y * 2.0).seconds(1.0);
    [dropped, run.stick(Vec3::X).seconds(0.8), run.stick(heading(-53.0)).seconds(1.5)].concat()
}

fn assert_same_path(ours: &[Frame], theirs: &[Frame], tolerance: f32) {
    assert!(ours.last().unwrap().grounded);
    ours.iter().zip(theirs).for_each(|(ours, theirs)| near_point(ours.position, theirs.position, tolerance));
}

#[test]
fn heightfield_chunks_are_walked_as_the_same_mesh_is() {
    let chunk = |x: f32| {
        let heights = (0..17)
            .map(|i| (0..17).map(|j| 0.4 * (x + (i - 8) as f32).sin() + 0.2 * (j as f32).cos()).collect())
            .collect();
        (Collider::heightfield(heights, vec3(16.0, 1.0, 16.0)), Vec3::X * x)
    };
    let chunks = vec![chunk(-8.0), chunk(8.0)];
    let as_mesh = |(field, at): &(Collider, Vec3)| {
        let (vertices, triangles) = field.shape().as_heightfield().unwrap().to_trimesh();
        (Collider::trimesh(vertices, triangles), *at)
    };
    for rate in [30.0, 64.0, 240.0] {
        assert_same_path(
            &tour(among(chunks.clone(), rate)),
            &tour(among(chunks.iter().map(as_mesh).collect(), rate)),
            0.01,
        );
    }
}

#[test]
fn voxels_and_a_half_space_are_floors_like_any_other() {
    let cells: Vec<_> = (0..24 * 24).map(|i| IVec3::new(i % 24 - 12, -1, i / 24 - 12)).collect();
    for rate in [30.0, 64.0, 240.0] {
        let plain = tour(among(vec![floor()], rate));
        for other in [Collider::voxels(Vec3::splat(0.5), &cells), Collider::half_space(Vec3::Y)] {
            assert_same_path(&tour(among(vec![(other, Vec3::ZERO)], rate)), &plain, 1e-3);
        }
    }
}

#[test]
fn every_shape_blocks_the_way_and_bears_the_body() {
    let (left, right, top) = (vec3(-1.0, -1.0, 0.0), vec3(1.0, -1.0, 0.0), Vec3::Y);
    let shapes = [
        Collider::sphere(1.0),
        Collider::round_cuboid(1.6, 1.6, 1.6, 0.2),
        Collider::cylinder(1.0, 2.0),
        Collider::cone(0.8, 2.0),
        Collider::capsule(0.5, 1.0),
        Collider::segment(Vec3::NEG_Y, top),
        Collider::triangle(left, right, top),
        Collider::polyline(vec![left, Vec3::ZERO, top], None),
        Collider::convex_hull(vec![left, right, top, vec3(0.0, -1.0, -1.0)]).unwrap(),
        Collider::compound(vec![
            (Vec3::Y * 0.5, Quat::IDENTITY, Collider::cuboid(1.0, 1.0, 1.0)),
            (Vec3::NEG_Y * 0.5, Quat::IDENTITY, Collider::sphere(0.5)),
        ]),
    ];
    for shape in shapes {
        let mut run = among(vec![floor(), (shape.clone(), vec3(0.0, 1.0, -3.0))], 64.0);
        assert!(run.stick(AHEAD).seconds(0.75).count("hit") > 0 && run.feet().z > -2.7, "{shape:?}");
        near(run.stick(STILL).teleport(vec3(0.0, 4.0, -3.0)).after(1.0).position.y, 2.0, 0.002);
    }
}

#[test]
fn children_scale_and_compounds_change_no_path() {
    let step = |i: u32| {
        (Vec3::new(2.0 + 0.3 * i as f32 + 3.0, 0.1 + 0.2 * i as f32, 0.0), Collider::cuboid(6.0, 0.2, 20.0))
    };
    let flat = tour(among(
        [floor()].into_iter().chain((0..5).map(step).map(|(at, shape)| (shape, at))).collect(),
        64.0,
    ));
    assert!(flat.highest() > 0.99);

    let stairs =
        Collider::compound((0..5).map(step).map(|(at, shape)| (at, Quat::IDENTITY, shape)).collect());
    let mut run = among(vec![(stairs, Vec3::ZERO)], 64.0);
    let deck = (
        Collider::cuboid(2.0, 1.0, 4.0),
        Transform::from_xyz(-1.5, -1.75, 0.0).with_scale(vec3(10.0, 0.5, 5.0)),
    );
    run.world().spawn((
        RigidBody::Kinematic,
        Transform::from_xyz(3.0, 3.0, 0.0).with_scale(Vec3::splat(2.0)),
        children![deck],
    ));
    run.character().with_child((Collider::cuboid(1.0, 0.5, 1.0), Transform::from_xyz(0.0, 0.1, -0.5)));
    assert_same_path(&tour(run), &flat, 2e-3);
}

#[test]
fn a_hull_of_very_many_points_is_solid_and_keeps_its_shape() {
    const COUNT: usize = 40_000;
    let on_ball = |index: usize| {
        let height = 1.0 - 2.0 * (index as f32 + 0.5) / COUNT as f32;
        let turn = (index as f64 * 137.507_764 % 360.0) as f32;
        3.0 * (heading(turn) * (1.0 - height * height).sqrt() + Vec3::Y * height)
    };
    let ball: Vec<_> = (0..COUNT).map(on_ball).collect();
    let cube = ball.iter().map(|point| *point * 3.0 / point.abs().max_element());
    let tent = cube.chain([vec3(1.0, 3.05, 0.0)]).collect();
    for (points, x, top) in [(ball, 0.0, 3.0), (tent, 1.0, 3.05)] {
        let piece = Piece::shape(json!({"Hull": points}), Vec3::ZERO);
        let mut run = Scene::floor().and(piece).at(x, 3.2, 0.0).start();
        near(run.after(0.5).position.y, top, 0.006);
        let stopped = run.teleport(Vec3::Z * 5.0).stick(AHEAD).after(0.7).position;
        assert!(stopped.with_y(0.0).length() > 3.28, "{stopped}");
    }
}

#[test]
fn a_gentle_mound_as_a_hull_is_walked_on_its_surface() {
    let height = |x: f32, z: f32| 1.0 - 0.004 * (x * x + z * z);
    let spots = (-10..=10).flat_map(|x| (-10..=10).map(move |z| (x as f32, z as f32)));
    let points = spots.flat_map(|(x, z)| [vec3(x, height(x, z), z), vec3(x, -4.0, z)]).collect();
    let mut run = among(vec![(Collider::convex_hull(points).unwrap(), Vec3::NEG_Y)], 64.0);
    for frame in run.stick(heading(20.0)).seconds(1.5).iter().skip(4) {
        assert!(frame.grounded);
        near(frame.position.y, height(frame.position.x, frame.position.z) - 1.0, 0.004);
    }
    assert!(run.feet().length() > 4.0);
}
