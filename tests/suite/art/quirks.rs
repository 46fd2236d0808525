//! glTF levels as Blender and other tools really write them.

use serde_json::Value;

use super::{
    generated::{Glb, Triangles},
    studio::folder_of,
};
use crate::{
    files::cli::{Outcome, run_in},
    harness::*,
};

fn add(glb: &mut Glb, node: Value, min: [f32; 3], max: [f32; 3]) -> usize {
    glb.solid(None, node, Triangles::block(min, max), Color::WHITE)
}

fn floor() -> Glb {
    let mut glb = Glb::default();
    add(&mut glb, json!({"name": "Floor"}), [-20.0, -1.0, -20.0], [20.0, 0.0, 20.0]);
    glb
}

/// The floor, and a wall 2 m ahead.
fn walled(node: Value) -> Glb {
    let mut glb = floor();
    add(&mut glb, node, [-3.0, 0.0, -3.0], [3.0, 9.0, -2.0]);
    glb
}

fn play(glb: &Glb) -> Run {
    let folder = folder_of(&[("level.glb", glb)]);
    Scene::level(folder.path().join("level.glb").to_str().unwrap())
        .modules(&["ClimbWall", "Ladder", "Swim"])
        .start()
}

fn check(glb: &Glb) -> Outcome {
    run_in(folder_of(&[("level.glb", glb)]).path(), &["check", "level.glb"])
}

#[track_caller]
fn assert_stops_at(glb: &Glb, z: f32) {
    near(play(glb).stick(AHEAD).after(2.0).position.z, z + GIRTH, 2e-3);
}

#[test]
fn parts_of_a_file_that_a_level_has_no_use_for_do_not_stop_it() {
    let changes: [fn(&mut Value); 3] = [
        |json| {
            json["extensionsRequired"] = json!(["EXT_texture_webp"]);
            json["textures"] = json!([{"extensions": {"EXT_texture_webp": {"source": 0}}}]);
        },
        |json| json["scenes"].as_array_mut().unwrap().push(json!({"name": "Empty"})),
        |json| {
            let target = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/materials/0/alphaCutoff"}}});
            json["animations"] = json!([{"channels": [{"sampler": 0, "target": target}], "samplers": [{"input": 0, "output": 1}]}]);
        },
    ];
    for change in changes {
        let mut glb = walled(json!({}));
        change(&mut glb.json);
        assert_stops_at(&glb, -2.0);
    }
    let mut compressed = floor();
    compressed.json["extensionsRequired"] = json!(["EXT_meshopt_compression"]);
    assert!(
        check(&compressed).errors.contains(
            "meshopt compression (EXT_meshopt_compression), which cannot be read. Export it without"
        )
    );
}

#[test]
fn a_mesh_is_solid_where_the_specification_draws_it() {
    let mut instanced = walled(json!({}));
    let places = instanced.floats([[9.0, 0.0, 0.0], [0.0, 0.0, -3.0]]);
    instanced.json["nodes"][1]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}});
    assert_stops_at(&instanced, -5.0);

    let mut quantized = walled(json!({"scale": [0.01, 0.01, 0.01]}));
    let corners = Triangles::block([-300.0, 0.0, -500.0], [300.0, 900.0, -400.0]).0;
    let bytes = corners.iter().flat_map(|corner| corner.as_i16vec3().to_array()).flat_map(i16::to_le_bytes);
    let positions = quantized.accessor(bytes, json!({"componentType": 5122, "type": "VEC3", "count": 36}));
    quantized.json["meshes"][1]["primitives"][0]["attributes"]["POSITION"] = positions.into();
    quantized.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    assert_stops_at(&quantized, -4.0);

    let mut morphed = walled(json!({}));
    morphed.json["meshes"][1]["primitives"][0]["targets"] =
        json!([{"POSITION": morphed.floats([[0.0, 0.0, -2.0]; 36])}]);
    morphed.json["meshes"][1]["weights"] = json!([0.5]);
    assert_stops_at(&morphed, -3.0);
    morphed.json["nodes"][1]["weights"] = json!([1]);
    assert_stops_at(&morphed, -4.0);

    let mut skinned = walled(json!({"translation": [50, 0, 0], "skin": 0}));
    let bone = skinned.node(None, json!({"translation": [0, 0, -1.5]}));
    skinned.add("skins", json!({"joints": [bone]}));
    let joints = skinned.accessor([0; 144], json!({"componentType": 5121, "type": "VEC4", "count": 36}));
    let weights = skinned.floats([[1.0, 0.0, 0.0, 0.0]; 36]);
    let attributes = &mut skinned.json["meshes"][1]["primitives"][0]["attributes"];
    (attributes["JOINTS_0"], attributes["WEIGHTS_0"]) = (joints.into(), weights.into());
    assert_stops_at(&skinned, -3.5);
}

#[test]
fn names_and_properties_mark_a_wall_or_say_that_it_is_not_marked() {
    let climbs = |glb: &Glb| {
        let mut run = play(glb);
        run.stick(AHEAD).seconds(1.0);
        run.tap(JUMP).seconds(0.5).ever_in("ClimbWall")
    };
    for (node, is_climbable) in [
        (json!({"name": "Wall_Climbable.001"}), true),
        (json!({"extras": {"climbable": "true"}}), true),
        (json!({"extras": {"Climbable": 1}}), true),
        (json!({"name": "Wall_NotClimbable"}), false),
        (json!({"name": "non-climbable wall"}), false),
        (json!({"name": "Climbable", "extras": {"climbable": false}}), false),
    ] {
        assert_eq!(climbs(&walled(node.clone())), is_climbable, "{node}");
    }
    let mut on_the_mesh = walled(json!({}));
    on_the_mesh.json["meshes"][1]["extras"] = json!({"climbable": true});
    assert!(climbs(&on_the_mesh));

    assert!(play(&walled(json!({"extras": {"decoration": true}}))).stick(AHEAD).after(2.0).position.z < -8.0);
    assert!(
        check(&walled(json!({"name": "Water_Tower"}))).errors.contains("Water_Tower: water, by its name")
    );
    assert_stops_at(&walled(json!({"name": "Water_Tower", "extras": {"water": 0}})), -2.0);
}

#[test]
fn a_ladder_of_loose_parts_is_climbed_on_its_open_side_however_it_was_turned() {
    for degrees in [0.0_f32, 90.0, 180.0, 215.0] {
        let (mut glb, turn) = (floor(), Quat::from_rotation_y(degrees.to_radians()));
        let turned = |min: [f32; 3], max: [f32; 3]| Triangles::block(min, max).map(|corner| turn * corner);
        glb.solid(None, json!({}), turned([-2.0, 0.0, -9.0], [2.0, 4.0, -2.0]), Color::WHITE);
        let ladder = glb.node(None, json!({"name": "Ladder"}));
        let rails = [-0.4, 0.35].map(|x| turned([x, 0.0, -2.0], [x + 0.05, 4.0, -1.9]));
        let rungs = (1..13_u8)
            .map(|rung| 0.3 * f32::from(rung))
            .map(|y| turned([-0.35, y, -1.97], [0.35, y + 0.04, -1.93]));
        rails
            .into_iter()
            .chain(rungs)
            .for_each(|part| _ = glb.solid(Some(ladder), json!({}), part, Color::WHITE));
        play(&glb).stick(turn * AHEAD).until(5.0, |frame| frame.grounded && frame.position.y > 3.99);
    }
}

#[test]
fn a_wavy_surface_is_deep_water() {
    let mut glb = Glb::default();
    let corner = |x: i8, z: i8| vec3(x.into(), -2.0 + 0.05 * f32::from(x + z).sin(), z.into());
    let quad =
        |(x, z)| Triangles::quad([corner(x, z + 1), corner(x + 1, z + 1), corner(x + 1, z), corner(x, z)]);
    glb.solid(
        None,
        json!({"name": "Sea_Water"}),
        (-5..5).flat_map(|x| (-5..5).map(move |z| (x, z))).map(quad).collect(),
        Color::WHITE,
    );
    assert_eq!(play(&glb).teleport(Vec3::Y * -19.0).after(0.2).state, Some("Swim"));
}

#[test]
fn in_a_room_with_no_spawn_a_character_starts_on_the_floor() {
    let mut glb = floor();
    add(&mut glb, json!({"name": "Roof"}), [-20.0, 3.0, -20.0], [20.0, 3.3, 20.0]);
    let folder = folder_of(&[("room.glb", &glb)]);
    let scenario =
        json!({"seconds": 1, "level": folder.path().join("room.glb"), "characters": [{"preset": "stealth"}]});
    let mut simulation = simulator().start(&simulator().parse_scenario(&scenario.to_string()).unwrap());
    near_point(simulation.step()[0].position, Vec3::ZERO, 0.02);
}

#[test]
fn a_label_that_does_nothing_gets_a_note() {
    for (node, note) in [
        (json!({"name": "Wall-climable"}), "\"climable\" does nothing; did you mean \"climbable\"?"),
        (json!({"extras": {"tags": "no_grab, slipery"}}), "did you mean \"slippery\"?"),
        (json!({"extras": {"launch": "[0, 12, 0]"}}), "launch, by a property"),
        (json!({"name": "Pad-launch"}), "launch needs a value"),
        (json!({"name": "PlayerSpawn"}), "not spawn, unless its name ends in \"-spawn\""),
        (json!({"name": "Deck-one-way (2)"}), "one_way, by its name"),
    ] {
        let Outcome { code, errors, .. } = check(&walled(node));
        assert!(code == 0 && errors.contains(note), "{errors}");
    }
    assert!(!check(&walled(json!({"name": "Old-wall.002"}))).errors.contains("note"));
    let mut twice = walled(json!({"name": "Start-spawn"}));
    twice.node(None, json!({"name": "Enemy-spawn"}));
    assert!(check(&twice).errors.contains("Enemy-spawn: not used as the spawn"));
}
