//! The command line, run as a user runs it.

use std::{
    fs,
    path::Path,
    process::{Command, Stdio},
};

use serde_json::Value;
use tempfile::TempDir;

use crate::harness::*;

pub struct Outcome {
    pub code: i32,
    pub out: String,
    pub errors: String,
}

fn tool() -> Command {
    Command::new(env!("CARGO_BIN_EXE_character-modules"))
}

pub fn run_in(folder: &Path, arguments: &[&str]) -> Outcome {
    let output = tool().current_dir(folder).env_remove("DISPLAY").args(arguments).output().unwrap();
    Outcome {
        code: output.status.code().unwrap(),
        out: String::from_utf8(output.stdout).unwrap(),
        errors: String::from_utf8(output.stderr).unwrap(),
    }
}

fn run(arguments: &[&str]) -> Outcome {
    run_in(Path::new("tests/files/v1"), arguments)
}

fn check(name: &str, bytes: impl AsRef<[u8]>) -> Outcome {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    run_in(folder.path(), &["check", "--print", name])
}

fn json_of(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn the_frozen_samples_of_version_1_open_whole() {
    let checked = run(&[
        "check",
        "--print",
        "floaty.preset.ron",
        "yard.level.ron",
        "hang.scenario.json",
        "site.gltf",
        "playground",
    ]);
    assert_eq!((checked.code, checked.errors.matches(": ok").count()), (0, 5), "{}", checked.errors);
    let preset = json_of(&checked.out);
    let values = [
        "/name",
        "/motor/radius",
        "/motor/height",
        "/motor/solid_layers",
        "/modules/Jump/height",
        "/modules/Jump/priority",
        "/modules/LedgeGrab/priority",
        "/modules/LedgeGrab/hang_depth",
        "/modules/Crouch/mode",
        "/modules/Ladder/enabled",
        "/modules/Mantle",
    ];
    assert_eq!(
        json!(values.map(|path| preset.pointer(path))),
        json!(["Floaty", 0.35, 1.7, 3, 1.5, 15, 25, 1.5, "toggle", false, null])
    );

    let trace: Vec<_> =
        run(&["simulate", "hang.scenario.json", "--verdicts"]).out.lines().map(json_of).collect();
    assert_eq!(trace.len(), 192);
    let mut first = trace[0].clone();
    assert_eq!(first.as_object_mut().unwrap().remove("verdicts").unwrap()["Ladder"], "disabled");
    let expected = json!({"tick": 1, "time": 0.015625, "character": 0, "position": [0.0, 0.0, 1.0], "velocity": [0.0, 0.0, 0.0], "facing": [0.0, 0.0, -1.0],
        "height": 1.7, "grounded": true, "state": "GroundMove", "active": ["GroundMove"], "events": ["state_changed"]});
    assert_eq!(first, expected);
    assert_eq!((&trace[12]["velocity"][2], &trace[16]["events"][0]), (&json!(0.0), &json!("jumped")));
    assert!(trace[13]["velocity"][2].as_f64().unwrap() < 0.0, "the first tick that starts at or after 0.2 s");
    assert_eq!(
        json!([
            trace[90]["state"],
            trace[90]["position"][1],
            trace[150]["position"][1],
            trace[191]["position"]
        ]),
        json!(["LedgeGrab", 1.4000001, 2.9, [10.0, 0.0, 10.0]])
    );
}

#[test]
fn a_file_as_people_write_it_gives_the_same_result() {
    let clean = check(
        "a.preset.ron",
        r#"(modules: {"AirMove": (), "LedgeGrab": (hang_depth: 1.0), "GroundMove": (facing: "look")})"#,
    )
    .out;
    assert_eq!(json_of(&clean)["modules"]["LedgeGrab"]["hang_depth"], 1);
    let ron = "\u{feff}(Modules: {\r\n\"air-move\": (), \"Ledge Grab\": (HangDepth: 1), // deep\r\n\"ground_move\": (facing: \"LOOK\"),},)";
    let json = r#"{"modules": {"AIRMOVE": null, "ledge grab": {"Hang Depth": 1e0}, "GroundMove": {"facing": "Look"}}}"#;
    assert_eq!(check("Mon héros.PRESET.RON", ron).out, clean);
    assert_eq!(check("a.json", json).out, clean);
    assert_eq!(
        check("a.preset.ron", ron.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).out,
        clean
    );
    assert_eq!(
        check("a.preset.json", json.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>()).out,
        clean
    );
    assert_eq!(check("a.level.ron", r#"(spawn: (0, 1, 0), pieces: [(shape: {"box": (1, 2, 3)})])"#).code, 0);
}

#[test]
fn each_fault_is_named_with_its_file_its_place_and_its_mend() {
    let module =
        |fields: &str| ("a.preset.ron", format!(r#"(modules: {{"AirMove": (), "LedgeGrab": ({fields})}})"#));
    let piece = |fields: &str| ("a.level.json", format!(r#"{{"pieces": [{{{fields}}}]}}"#));
    let whole = |name, text: &str| (name, text.to_owned());
    let faults = [
        (module("raech: 1"), r#"a.preset.ron: LedgeGrab.raech: unknown field; did you mean "reach"?"#),
        (module("reach: true"), "LedgeGrab.reach: expected a number, found true"),
        (module("reach: 0,3"), "a decimal comma? Write 0.3"),
        (module("reach: \"0,3\""), "write 0.3, with no quotes and no decimal comma"),
        (module("max_ledge_slope: 91"), "91 is out of range: it must be 90 or less"),
        (module("fast_climb_time: 0"), "it must be 0.01 or more"),
        (module("reach: NaN"), "LedgeGrab.reach: is NaN"),
        (module("reach: inf"), "must be a finite number"),
        (module("reach: 1, Reach: 2"), "is given twice"),
        (module("priority: 1.5"), "expected a whole number"),
        (module("\n  reach 1"), "a.preset.ron:2:"),
        (
            whole("a.preset.ron", r#"(modules: {"Crouch": (mode: Toggle)})"#),
            r#"Crouch.mode: expected one of ["hold", "toggle"], in double quotes"#,
        ),
        (
            whole("a.preset.ron", r#"(modules: {"LegdeGrab": ()})"#),
            r#"unknown module "LegdeGrab"; did you mean "LedgeGrab"?"#,
        ),
        (whole("a.preset.ron", r#"(extends: "modern_platfromer")"#), r#"did you mean "modern_platformer"?"#),
        (whole("a.preset.ron", r#"(extends: "b.preset.ron")"#), "a.preset.ron: extends: the base is missing"),
        (whole("a.preset.ron", r#"(extends: "./a.preset.ron")"#), "cycle"),
        (whole("a.preset.ron", "(version: 2, wings: 4)"), "version 2 is newer"),
        (whole("a.preset.ron", ""), "the file is empty"),
        (whole("a.preset.json", &"[".repeat(100_000)), "recursion limit"),
        (whole("a.preset.ron", &"[".repeat(100_000)), "recursion limit"),
        (piece(r#""shape": {"Box": [1, 0, 1]}"#), "pieces[0].shape.Box: 0 is out of range"),
        (piece(r#""shape": {"Hull": [[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 1]]}"#), "not all in one plane"),
        (
            piece(r#""shape": {"Mesh": {"vertices": [[0, 0, 0]], "triangles": [[0, 0, 7]]}}"#),
            "triangles[0]: 7 is out of range",
        ),
        (piece(r#""shape": {"Sphere": 1}, "tags": ["climable"]"#), r#"did you mean "climbable"?"#),
        (piece(r#""at": [0, 0,5, 0]"#), "a decimal comma?"),
        (piece(r#""name": "a // b", "mass": NaN"#), "a number must be finite"),
        (piece("// the floor\n"), "JSON has no comments"),
        (whole("a.preset.json", "```json\n{}\n```"), "remove the Markdown fence"),
        (
            whole("a.scenario.json", r#"{"seconds": 1e12, "level": {}, "characters": []}"#),
            "seconds: is over the limit",
        ),
        (whole("a.glb", "glTF\u{2}\0\0\0\u{7f}\0\0\0"), "a.glb: is cut short"),
    ];
    for ((name, text), words) in faults {
        let outcome = check(name, &text);
        assert!(
            outcome.code == 1 && outcome.errors.contains(words) && outcome.out.is_empty(),
            "{text:.80}: {}",
            outcome.errors
        );
    }
    let (name, text) = module("reach: -1, hang: 1, low_probe: \"x\"");
    assert_eq!(check(name, text).errors.lines().count(), 3, "every problem at once");
}

#[test]
fn what_works_but_is_unlikely_to_be_meant_is_a_warning() {
    let outcome =
        check("a.preset.ron", r#"(modules: {"LedgeGrab": (low_probe: 2), "Jump": (priority: 26)})"#);
    assert_eq!(outcome.code, 0);
    for words in [
        "Jump: needs Air Move",
        "LedgeGrab: has the same priority (26) as Jump",
        "Low Probe is not under High Probe",
    ] {
        assert!(
            outcome
                .errors
                .lines()
                .any(|line| line.starts_with("warning: a.preset.ron") && line.contains(words)),
            "{}",
            outcome.errors
        );
    }
    let built_in = run(&[&["check"], &crate::soak::PRESETS[..]].concat());
    assert!(built_in.code == 0 && !built_in.errors.contains("warning"), "{}", built_in.errors);
}

#[test]
fn bad_usage_no_display_and_a_closed_pipe_each_end_as_they_should() {
    assert_eq!((run(&["simulate"]).code, run(&["simulate", "gone.scenario.json"]).code), (2, 1));
    if cfg!(target_os = "linux") {
        let editor = run(&[]);
        assert!(
            editor.code == 1 && editor.errors.lines().count() == 1 && editor.errors.contains("`simulate`"),
            "{}",
            editor.errors
        );
        assert!(editor.errors.contains(if cfg!(feature = "editor") {
            "display"
        } else {
            "--features editor"
        }));
    }
    let mut child = tool()
        .args(["simulate", "tests/files/v1/hang.scenario.json"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn modules_lists_ledge_grab_with_its_groups_labels_and_defaults() {
    let modules = json_of(&run(&["modules", "--json"]).out);
    let grab = modules.as_array().unwrap().iter().find(|module| module["name"] == "LedgeGrab").unwrap();
    assert_eq!(
        json!([grab["slot"], grab["priority"], grab["needs"], grab["family"]]),
        json!(["Movement", 26, ["AirMove"], "Climbing"])
    );
    let fields: Vec<_> = grab["fields"]
        .as_array()
        .unwrap()
        .iter()
        .map(|field| format!("{}/{}={}", field["group"], field["label"], field["default"]).replace('"', ""))
        .collect();
    let expected = "Finding a ledge/Low Probe=0.34 Finding a ledge/High Probe=1.69 Finding a ledge/Min Ledge Height=1.125 Finding a ledge/Reach=0.15 \
        Finding a ledge/Max Ledge Slope=25.0 Hanging/Hang Depth=1.5 Hanging/Stick Delay=0.333 Hanging/Auto Climb Drop=1.125 Hanging/Let Go Speed=2.7 \
        Hanging/Regrab Delay=0.5 Climbing/Fast Climb Time=0.533 Climbing/Slow Climb Time=1.133 Climbing/Slow Climb Cancel=0.933 Climbing/Climb Inset=0.27";
    assert_eq!(fields.join(" "), expected);
    assert!(run(&["modules"]).out.contains("LedgeGrab (Movement, priority 26, needs AirMove)"));
}

#[test]
fn the_reference_pages_are_current() {
    let fresh = TempDir::new().unwrap();
    assert_eq!(run_in(fresh.path(), &["modules", "--docs", "."]).code, 0);
    let pages = |folder: &Path| -> std::collections::BTreeMap<_, _> {
        fs::read_dir(folder)
            .unwrap()
            .map(Result::unwrap)
            .map(|page| (page.file_name(), fs::read_to_string(page.path()).unwrap().replace('\r', "")))
            .collect()
    };
    assert!(
        pages(fresh.path()) == pages(Path::new("docs/modules")),
        "run: cargo run --features editor -- modules --docs docs/modules"
    );
    assert_eq!(
        run_in(Path::new("."), &["modules", "--docs", "."]).code,
        1,
        "it leaves a README that it did not write"
    );
}

#[test]
fn a_plot_has_a_legend_and_keeps_a_name_as_text() {
    let folder = TempDir::new().unwrap();
    let scenario = json!({"seconds": 1, "level": "playground", "characters": [{"preset": "retro_platformer", "input": [{"at": 0.1, "move": [0, 0, -1], "hold": ["jump"]}]}]});
    fs::write(folder.path().join("a&b.scenario.json"), scenario.to_string()).unwrap();
    assert_eq!(run_in(folder.path(), &["simulate", "a&b.scenario.json", "--plot", "path.svg"]).code, 0);
    let svg = fs::read_to_string(folder.path().join("path.svg")).unwrap();
    assert!(
        ["a&amp;b", "Ground Move", "Air Move", "<polyline"].iter().all(|words| svg.contains(words)),
        "{svg:.400}"
    );
}

#[test]
fn measures_a_preset_that_it_has_never_seen() {
    let measured = json_of(&run(&["measure", "floaty.preset.ron", "--json"]).out);
    let figure = |path: &str| measured[0].pointer(path).unwrap().as_f64().unwrap() as f32;
    let air_time = 2.0 * (2.0_f32 * 1.5 / 20.0).sqrt();
    let figures = [
        ("/top_speed", 6.0),
        ("/time_to_top_speed", 6.0 / 25.0),
        ("/stopping_distance", 0.6),
        ("/jumps/0/apex", 1.5),
        ("/jumps/0/air_time", air_time),
    ];
    for (path, expected) in figures.into_iter().chain([
        ("/jumps/1/range", 6.0 * air_time),
        ("/highest_ledge", 1.5 + 1.69),
        ("/lowest_gap", 1.0),
    ]) {
        near(figure(path), expected, 0.01 * expected);
    }
    // It catches the far edge with its feet up to 1.69 m under it, from up to 0.65 m away.
    // It runs a radius past the near edge, and falls 0.06 m in five ticks of coyote time before it jumps.
    let late = 0.35 + 6.0 * 5.0 / 64.0;
    near(figure("/widest_gap"), late + 6.0 * (air_time / 2.0 + (3.13_f32 / 10.0).sqrt()) + 0.65, 0.1);
}

#[test]
fn check_warns_of_a_module_that_can_never_win_its_slot() {
    let warning = |base: &str, modules: &str| {
        let checked = check("a.preset.ron", format!(r#"(extends: "{base}", modules: {{{modules}}})"#));
        assert_eq!(checked.code, 0, "{}", checked.errors);
        checked.errors.lines().find(|line| line.contains("can never win")).map(str::to_owned)
    };
    let air_jump = warning("arena_shooter", r#""AirJump": ()"#).unwrap();
    assert!(air_jump.contains("AirJump") && air_jump.contains("Strafe Move"), "{air_jump}");
    assert_eq!(warning("arena_shooter", r#""AirJump": (priority: 11)"#), None);
    assert!(warning("modern_platformer", r#""Skid": (priority: 9)"#).unwrap().contains("Ground Move"));
    assert!(warning("modern_platformer", r#""Dash": (priority: -1)"#).unwrap().contains(" or "));
    for preset in crate::soak::PRESETS {
        assert_eq!(warning(preset, ""), None);
    }
}

#[test]
fn a_rule_that_can_never_hold_is_a_warning() {
    let warned = |rules: &str| {
        let text = format!(
            r#"(extends: "modern_platformer", meters: {{"stamina": (max: 50)}}, modifiers: {{"boots": ()}}, rules: {{{rules}}})"#
        );
        let outcome = check("a.preset.ron", text);
        assert_eq!(outcome.code, 0, "{}", outcome.errors);
        outcome.errors
    };
    for (rules, words) in [
        (r#""Dash": (cost: {"stamina": 60})"#, "it costs 60 stamina, which holds 50 at most"),
        (r#""Dash": (when: ["boots"], unless: ["boots"])"#, "boots is in both"),
        (r#""Dash": (when: ["Dash"])"#, "would have to run before it starts"),
        (r#""Dash": (when: ["Sprint"])"#, "the character has no working Sprint"),
        (r#""Crouch": (when: ["Swim", "Glide"])"#, "never run together"),
        (r#""AirJump": (when: ["grounded"])"#, "starts only in the air"),
        (r#""Dash": (buttons: {"dsah": "attack"})"#, r#"did you mean "dash"?"#),
        (r#""Dash": (buttons: {"dash": "atack"})"#, r#"did you mean "attack"?"#),
        (r#""Dash": (when: ["Crouch"]), "Crouch": (when: ["Dash"])"#, "each wait for the other"),
        (r#""WallRun": (cooldown: 1)"#, "the character has no Wall Run"),
    ] {
        assert!(warned(rules).contains(words), "{rules}: {}", warned(rules));
    }
    assert!(!warned(r#""Dash": (cost: {"stamina": 50}, when: ["boots"])"#).contains("warning"));
}

#[test]
fn print_has_the_rulebook_only_if_there_is_one_and_reads_back_the_same() {
    let printed = run(&["check", "--print", "powers.preset.ron"]).out;
    assert_eq!(json_of(&printed)["modifiers"]["star"]["scale"], json!({"GroundMove.speed": 1.5}));
    assert_eq!(check("a.preset.json", &printed).out, printed);
    let plain = json_of(&run(&["check", "--print", "floaty.preset.ron"]).out);
    assert!(["meters", "rules", "modifiers"].iter().all(|key| plain.get(key).is_none()));
}
