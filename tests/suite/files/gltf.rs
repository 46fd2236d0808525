//! glTF files as levels.

use std::fs;

use base64::Engine;
use serde_json::Value;

use crate::harness::*;

const SITE: &str = "tests/files/v1/site.gltf";

/// Nested, scaled, mirrored and turned nodes with no normals, marked by name and by extras.
fn assert_is_the_site(path: &str) {
    let mut run = Scene::level(path).modules(&["ClimbWall", "Ladder", "Swim"]).at(0.0, 1.0, 0.0).start();
    near_point(run.stick(AHEAD).after(1.0).position, vec3(0.0, 1.0, -3.0 + GIRTH), 1e-3);
    run.tap(JUMP).until(4.0, grounded);
    near(run.feet().y, 7.0, 1e-3);
    run.teleport(Vec3::Y).stick(Vec3::X).until(1.0, is_in("Ladder"));
    run.teleport(Vec3::Y).stick(Vec3::NEG_X).until(2.0, is_in("Swim"));
}

#[test]
fn embedded_external_and_binary_buffers_give_the_same_level() {
    assert_is_the_site(SITE);
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| {
        fs::write(folder.path().join(name), bytes).unwrap();
        folder.path().join(name).display().to_string()
    };
    let mut site: Value = serde_json::from_slice(&fs::read(SITE).unwrap()).unwrap();
    let buffer = base64::prelude::BASE64_STANDARD
        .decode(site["buffers"][0]["uri"].as_str().unwrap().split(',').nth(1).unwrap())
        .unwrap();
    write("the mesh.bin", &buffer);
    site["buffers"][0]["uri"] = json!("the%20mesh.bin");
    assert_is_the_site(&write("site.GLTF", site.to_string().as_bytes()));

    site["buffers"][0].as_object_mut().unwrap().remove("uri");
    let text = format!("{:4000}", site.to_string());
    let length = |bytes: usize| (bytes as u32).to_le_bytes();
    let chunks: [&[u8]; 9] = [
        b"glTF",
        &length(2),
        &length(28 + text.len() + buffer.len()),
        &length(text.len()),
        b"JSON",
        text.as_bytes(),
        &length(buffer.len()),
        b"BIN\0",
        &buffer,
    ];
    assert_is_the_site(&write("site.glb", &chunks.concat()));
}

#[test]
fn a_file_with_any_one_number_changed_is_read_or_refused_without_a_panic() {
    let (text, folder) = (fs::read_to_string(SITE).unwrap(), tempfile::tempdir().unwrap());
    let path = folder.path().join("site.gltf");
    let scenario = json!({"seconds": 0, "level": path, "characters": []}).to_string();
    let digits = text[..text.find("base64").unwrap()].match_indices(char::is_numeric);
    let outcomes = digits
        .flat_map(|(at, _)| {
            ["0", "3", "99999"].map(|number| format!("{}{number}{}", &text[..at], &text[at + 1..]))
        })
        .map(|changed| {
            fs::write(&path, changed).unwrap();
            simulator().parse_scenario(&scenario).is_ok()
        });
    let (read, refused): (Vec<_>, Vec<_>) = outcomes.partition(|is_read| *is_read);
    assert!(read.len() > 50 && refused.len() > 50);
}
