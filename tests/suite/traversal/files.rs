//! Paths from level files and glTF files.

use bevy_character_modules::traversal::TraversalPath;
use serde_json::Value;

use crate::harness::*;

/// The points of each path in the world, or the problems.
fn paths(level: Value) -> Result<Vec<Vec<Vec3>>, String> {
    let scenario = json!({"seconds": 0, "level": level, "characters": []}).to_string();
    let mut simulation =
        simulator().start(&simulator().parse_scenario(&scenario).map_err(|it| it.to_string())?);
    simulation.step();
    let world = simulation.app().world_mut();
    let mut paths = world.query::<(&TraversalPath, &GlobalTransform)>();
    let placed =
        |(path, at): (&TraversalPath, &GlobalTransform)| path.points().iter().map(|it| *at * *it).collect();
    Ok(paths.iter(world).map(placed).collect())
}

fn of_shape(shape: Value, tag: &str) -> Result<Vec<Vec3>, String> {
    Ok(paths(json!({"pieces": [{"name": "Old wire", "shape": shape, "tags": [tag]}]}))?.remove(0))
}

fn distance(point: Vec3, line: &[Vec3]) -> f32 {
    line.windows(2)
        .map(|it| Segment3d::new(it[0], it[1]).closest_point(point).distance(point))
        .fold(f32::MAX, f32::min)
}

#[track_caller]
fn assert_same_line(found: &[Vec3], expected: &[Vec3], tolerance: f32) {
    for (one, other) in [(found, expected), (expected, found)] {
        assert!(
            one.iter().all(|point| distance(*point, other) <= tolerance),
            "found {found:?}, expected {expected:?}"
        );
    }
}

fn arc(degrees: u16) -> Vec<Vec3> {
    (0..=degrees / 15)
        .map(|step| Quat::from_rotation_y(f32::from(step * 15 % 360).to_radians()) * Vec3::X * 4.0)
        .collect()
}

#[test]
fn a_path_with_too_few_points_or_points_that_coincide_is_an_error_that_names_it() {
    for (shape, cause) in [
        (json!({"Path": []}), "has 0 points"),
        (json!({"Path": [[0, 1, 2]]}), "has 1 point"),
        (
            json!({"Path": [[0, 0, 0], [0, 1, 2], [0, 1, 2], [4, 4, 4]]}),
            "numbers 2 and 3 are both at [0, 1, 2]",
        ),
        (json!("Point"), "is only a point"),
        (json!({"Box": [2, 2, 2]}), "is not long and thin"),
        (json!({"Box": [1, 0.1, 20]}), "reaches 0.50 m from its path"),
    ] {
        let error = of_shape(shape, "zipline").unwrap_err();
        assert!(
            error.contains("pieces[0]") && error.contains("\"Old wire\"") && error.contains(cause),
            "{error}"
        );
    }
}

#[test]
fn a_long_thin_shape_is_a_path_through_its_middle_or_along_its_top() {
    let line = |shape, tag| of_shape(shape, tag).unwrap();
    assert_same_line(&line(json!({"Cylinder": [0.1, 6]}), "pole"), &[Vec3::Y * 3.0, Vec3::Y * -3.0], 2e-3);
    assert_same_line(
        &line(json!({"Box": [0.3, 0.2, 4]}), "beam"),
        &[vec3(0.0, 0.1, 2.0), vec3(0.0, 0.1, -2.0)],
        2e-3,
    );
    let helix = arc(330)
        .into_iter()
        .zip(0_u8..)
        .map(|(point, step)| point + Vec3::Y * 0.3 * f32::from(step))
        .collect();
    for points in [arc(180), helix, arc(360), vec![Vec3::ZERO, Vec3::X * 5.0, vec3(5.0, 0.0, 5.0)]] {
        let (vertices, triangles) = tube(&points, 0.05);
        let found = line(json!({"Mesh": {"vertices": vertices, "triangles": triangles}}), "zipline");
        assert_same_line(&found, &points, 0.06);
        assert!(found.len() < 4 * points.len(), "{} points", found.len());
    }
}

#[cfg(feature = "editor")]
#[test]
fn a_gltf_line_mesh_or_thin_mesh_is_a_path_by_its_suffix_and_never_by_a_word() {
    use crate::art::generated::{Glb, Triangles};

    let folder = tempfile::tempdir().unwrap();
    let read = |name: &str, mode: u8, points: &[Vec3]| {
        let mut glb = Glb::default();
        glb.solid(
            None,
            json!({"name": "Lamp_Pole"}),
            Triangles::block([0.0; 3], [0.1, 4.0, 0.1]),
            Color::WHITE,
        );
        let primitive =
            json!({"mode": mode, "attributes": {"POSITION": glb.floats(points.iter().map(Vec3::to_array))}});
        let mesh = glb.add("meshes", json!({"primitives": [primitive]}));
        glb.node(None, json!({"name": name, "mesh": mesh, "translation": [0, 5, 0], "scale": [2, 2, 2]}));
        let file = folder.path().join("level.glb");
        std::fs::write(&file, glb.to_bytes()).unwrap();
        paths(json!(file))
    };
    let (curve, ring) = (arc(90), arc(360));
    let mut edges = Vec::from_iter(curve.windows(2).map(|ends| [ends[1], ends[0]]));
    fastrand::Rng::with_seed(1).shuffle(&mut edges);
    let (vertices, triangles) = tube(&curve, 0.03);
    let corners = Vec::from_iter(triangles.as_flattened().iter().map(|corner| vertices[*corner]));
    for (mode, points, line) in [
        (1, edges.as_flattened(), &curve),
        (3, &curve[..], &curve),
        (2, &ring[1..], &ring),
        (4, &corners[..], &curve),
    ] {
        let [found] = &read("Wire-zipline.001", mode, points).unwrap()[..] else { panic!("mode {mode}") };
        assert_same_line(found, &Vec::from_iter(line.iter().map(|it| it * 2.0 + Vec3::Y * 5.0)), 0.05);
    }
    for (points, cause) in [(&curve[..1], "two points"), (&[Vec3::X, Vec3::X], "coincide")] {
        let error = read("Wire-rail", 3, points).unwrap_err();
        assert!(error.contains("Wire-rail") && error.contains(cause), "{error}");
    }
    assert_eq!(read("Crate-rail", 4, &Triangles::block([0.0; 3], [1.0; 3]).0), Ok(Vec::new()));
}
