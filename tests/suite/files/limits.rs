//! Files at and over the limits, read under a cap on memory.

use std::{fs, process::Command};

use crate::{files::cli::run_in, harness::*};

/// The exit code and the errors of `check`, with some MiB to allocate. It reads the first file.
fn check_within(mebibytes: u32, files: &[(&str, &str)]) -> (Option<i32>, String) {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let output = Command::new("sh")
        .args(["-c", &format!(r#"ulimit -d {}; exec "$0" check "$1""#, mebibytes << 10)])
        .args([env!("CARGO_BIN_EXE_character-modules"), files[0].0])
        .current_dir(folder.path())
        .output()
        .unwrap();
    (output.status.code(), String::from_utf8_lossy(&output.stderr).into_owned())
}

#[track_caller]
fn assert_refused(mebibytes: u32, files: &[(&str, &str)], words: &str) {
    let (code, errors) = check_within(mebibytes, files);
    assert!(code == Some(1) && errors.contains(words), "{}: {code:?} {errors:.300}", files[0].0);
}

fn list(item: &str, count: usize) -> String {
    format!("[{}{item}]", format!("{item},").repeat(count - 1))
}

#[test]
fn a_file_with_too_many_values_is_refused_in_little_more_than_its_own_size() {
    let zeros = format!(r#"{{"pieces": {}}}"#, list("0", 20 << 20));
    let mesh = format!(r#"(pieces: [(shape: {{"Mesh": (vertices: {})}})])"#, list("[0,0,0]", 5_000_001));
    for file in
        [("a.level.json", &*zeros), ("a.level.ron", &mesh), ("a.preset.json", &zeros), ("a.gltf", &zeros)]
    {
        assert_refused(120, &[file], "over the limit of 12000000 values");
    }
    let nodes = format!(r#"{{"asset": {{}}, "nodes": {}}}"#, list("{}", 3_000_000));
    assert_refused(120, &[("a.gltf", &nodes)], "over the limit of 2000000 objects");
}

#[test]
fn a_file_with_the_most_values_is_read_in_under_a_gibibyte() {
    for (item, count) in [("0", 11_999_000), ("[0]", 5_999_000), (r#"{"a":0}"#, 3_999_000)] {
        let level = format!(r#"{{"pieces": {}}}"#, list(item, count));
        assert_refused(1024, &[("a.level.json", &level)], "items, over the limit of 200000");
    }
}

#[test]
fn a_small_file_that_stands_for_too_much_is_refused() {
    let stairs = format!(r#"{{"pieces": {}}}"#, list(r#"{"shape": {"Stairs": [1, 100, 100]}}"#, 100_000));
    assert_refused(1024, &[("a.level.json", &stairs)], "over the limit of 10000000 triangles");

    let base = format!(r#"{{"description": "{}"}}"#, "word ".repeat(800_000));
    let characters = list(r#"{"preset": {"extends": "base.preset.json"}}"#, 50_000);
    let scenario = format!(r#"{{"seconds": 1, "level": {{}}, "characters": {characters}}}"#);
    let files = [("a.scenario.json", &*scenario), ("base.preset.json", &base)];
    assert_refused(1024, &files, "presets over the limit of 12000000 values");

    let (bytes, primitives) = ("\0".repeat(12 << 20), list(r#"{"attributes": {"POSITION": 0}}"#, 1000));
    let gltf = |buffers: usize| {
        format!(
            r#"{{"asset": {{}}, "scenes": [{{"nodes": [0]}}], "nodes": [{{"mesh": 0}}],
            "meshes": [{{"primitives": {primitives}}}], "buffers": {},
            "accessors": [{{"componentType": 5126, "type": "VEC3", "count": 999999}}]}}"#,
            list(r#"{"uri": "a.bin", "byteLength": 12582912}"#, buffers)
        )
    };
    assert_refused(120, &[("a.gltf", &gltf(1)), ("a.bin", &bytes)], "over the limit of 10000000 triangles");
    assert_refused(1024, &[("a.gltf", &gltf(500)), ("a.bin", &bytes)], "512 MiB of buffers");
}

#[test]
fn many_characters_share_a_preset_that_they_name() {
    let characters = list(r#"{"preset": "modern_platformer"}"#, 100_000);
    let scenario = format!(r#"{{"seconds": 1, "level": {{}}, "characters": {characters}}}"#);
    assert_eq!(
        check_within(200, &[("a.scenario.json", &scenario)]),
        (Some(0), "a.scenario.json: ok\n".to_owned())
    );
}

#[test]
fn ron_and_json_both_nest_128_deep() {
    for (open, close) in [(r#"{"a": "#, "}"), ("(a: ", ")")] {
        let errors = |depth: usize| {
            let text = format!("{}1{}", open.repeat(depth), close.repeat(depth));
            simulator().parse_preset(&text).unwrap_err().to_string()
        };
        assert!(errors(128).contains("unknown field"), "{}", errors(128));
        assert!(errors(129).contains("recursion limit of 128"), "{}", errors(129));
    }
}

#[test]
fn a_whole_number_is_held_to_its_range_exactly() {
    let read = |layers: u64| simulator().parse_preset(&format!("(motor: (solid_layers: {layers}))"));
    assert!(read(u32::MAX.into()).is_ok());
    for layers in [1 << 32, (1 << 32) + 100] {
        assert!(read(layers).unwrap_err().to_string().contains("it must be 4294967295 or less"));
    }
}

#[test]
fn a_name_stays_text_in_the_table_of_measure() {
    let folder = tempfile::tempdir().unwrap();
    let preset = json!({"name": "*A*\u{1b}[2J\r|[b](c) <i> snake_case _d_\\"});
    fs::write(folder.path().join("a.preset.json"), preset.to_string()).unwrap();
    let table = run_in(folder.path(), &["measure", "a.preset.json"]).out;
    let shown = r"| \*A\* \[2J \|\[b\](c) &lt;i> snake_case \_d\_\\ |";
    assert!(table.lines().next().unwrap().ends_with(shown), "{table}");
}

#[test]
fn a_very_long_name_costs_little_and_is_quoted_short() {
    let name = "m".repeat(2_000_000);
    let blocks = json!({"modifiers": {&name: {"block": vec!["jump"; 1000]}}}).to_string();
    assert_eq!(check_within(200, &[("a.preset.json", &blocks)]).0, Some(0));
    let (code, errors) = check_within(200, &[("a.preset.json", &json!({&name: 1}).to_string())]);
    assert!(code == Some(1) && errors.len() < 1000, "{errors:.300}");

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.preset.json"), json!({"name": &name[..70_000]}).to_string()).unwrap();
    assert_eq!(run_in(folder.path(), &["measure", "a.preset.json"]).code, 0);
}

#[test]
fn check_says_when_it_has_stopped_listing_problems() {
    let modules = serde_json::Map::from_iter((0..500).map(|index| (format!("Odd{index}"), json!({}))));
    assert_refused(200, &[("a.preset.json", &json!({"modules": modules}).to_string())], "only the first 200");
}

#[test]
fn a_body_that_is_shorter_than_it_is_wide_gets_a_warning() {
    let (code, errors) = check_within(200, &[("a.preset.ron", "(motor: (height: 0.3, radius: 0.5))")]);
    assert!(code == Some(0) && errors.contains("motor: height is 0.3"), "{errors}");
}

#[test]
fn a_gltf_level_stays_within_its_limit_and_its_names_stay_text() {
    let mut site: serde_json::Value = serde_json::from_str(include_str!("../../files/v1/site.gltf")).unwrap();
    let level = r#"(pieces: [(shape: {"File": (path: "a.gltf", scale: 10000)})])"#;
    for (name, x) in [("Far-spawn", 1e30), ("X\u{1b}[31m\nerror: fake-anchor", 900.0)] {
        let nodes = site["nodes"].as_array_mut().unwrap();
        nodes.push(json!({"name": name, "translation": [x, 0, 0]}));
        let index = nodes.len() - 1;
        site["scenes"][0]["nodes"].as_array_mut().unwrap().push(index.into());
    }
    let (code, errors) = check_within(400, &[("a.gltf", &site.to_string())]);
    assert!(code == Some(0) && errors.contains("the spawn is left out"), "{errors}");
    assert!(
        errors.contains("fake-anchor") && !errors.contains("\nerror") && !errors.contains('\u{1b}'),
        "{errors}"
    );
    assert_refused(400, &[("a.level.ron", level), ("a.gltf", &site.to_string())], "over 1,000 km");
}
