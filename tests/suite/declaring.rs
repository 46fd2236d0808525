//! What a module registers: tunables, buttons, markers, poses, its state's format, and its name.

use bevy::log::Level;
use bevy_character_modules::{CharacterView, authoring::*, declaring::*, scenario::Simulator};

use crate::{harness::*, soak::PRESETS};

/// A module that never starts, with what it declares.
macro_rules! idle {
    ($name:ident, $info:expr $(, $declare:expr)?) => {
        impl Module for $name {
            const INFO: ModuleInfo = $info;
            type State = u8;
            type Found = ();

            $(fn declare(declarations: &mut Declarations) {
                let declare: fn(&mut Declarations) -> &mut Declarations = $declare;
                declare(declarations);
            })?

            fn can_start(&self, _: &u8, _: &Context) -> Result<(), Reason> {
                Err("idle")
            }
        }
    };
}

const HOOK: IntentButton = IntentButton::new("hook");

#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
struct Anchor {
    strength: f32,
}

impl Surface for Anchor {}

tunables!(
    Grapple,
    3,
    button: IntentButton = HOOK,
    length: f64 = 0.1,
    links: usize = 4,
    spread: Vec2 = Vec2::ONE,
    limit: Option<f32> = None,
    shots: Option<u32> = Some(2),
);
idle!(Grapple, ModuleInfo::state("Grapple", "Hooks."), |it| it
    .button_on(HOOK, KeyCode::KeyH)
    .marker(Marker::new::<Anchor>("anchor"))
    .phase("swing", |_, _| Pose::tuck()));

fn with_grapple() -> Simulator {
    game(|app| _ = app.add_module::<Grapple>())
}

#[test]
fn a_preset_holds_every_type_of_tunable_in_ron_and_in_json() {
    let expected = Grapple {
        button: IntentButton::new("fire"),
        length: 0.123_456_789_012_345,
        links: 5_000_000_000,
        spread: Vec2::new(-1.0, 2.5),
        limit: Some(1.5),
        shots: None,
        ..default()
    };
    let common = r#"button: "Fire", length: 0.123456789012345, links: 5000000000"#;
    let texts = [
        format!(r#"(modules: {{"Grapple": ({common}, spread: (-1, 2.5), limit: Some(1.5), shots: None)}})"#),
        format!(r#"(modules: {{"Grapple": ({common}, spread: [-1, 2.5], limit: 1.5, shots: None)}})"#),
        json!({"modules": {"Grapple": {
            "button": "fire", "length": expected.length, "links": expected.links,
            "spread": [-1, 2.5], "limit": 1.5, "shots": null,
        }}})
        .to_string(),
    ];
    let game = with_grapple();
    for text in texts {
        let mut run = Scene::floor().start_in(&game);
        run.tick();
        game.parse_preset(&text).unwrap().apply_to(&mut run.character());
        assert_eq!(run.character().get::<Grapple>(), Some(&expected));
    }
    for (values, place) in [("links: -1", "links"), ("spread: [1, 2, 3]", "spread"), ("limit: true", "limit")]
    {
        let problems = game.parse_preset(&format!(r#"(modules: {{"Grapple": ({values})}})"#)).unwrap_err();
        assert!(problems.to_string().contains(&format!("Grapple.{place}")), "{problems}");
    }
}

#[test]
fn a_tunable_that_presets_cannot_hold_is_reported_at_registration() {
    tunables!(Patrol, 3, route: Vec<Vec3> = Vec::new());
    idle!(Patrol, ModuleInfo::state("Patrol", "Walks."));
    assert!(game(|app| _ = app.add_module::<Patrol>()).modules().get("Patrol").is_some());
    let warnings = log::warnings();
    assert!(warnings[0].contains("Patrol.route") && warnings[0].contains("Vec<Vec3>"), "{warnings:?}");
}

#[test]
fn an_unsigned_priority_runs_as_what_it_is() {
    #[derive(Component, Reflect, Clone, PartialEq)]
    struct Unsigned {
        priority: u32,
        enabled: bool,
    }

    impl Default for Unsigned {
        fn default() -> Self {
            Self { priority: 40, enabled: true }
        }
    }

    idle!(Unsigned, ModuleInfo::state("Unsigned", "Waits."));
    let mut run =
        Scene::floor().modules(&["Unsigned"]).start_in(&game(|app| _ = app.add_module::<Unsigned>()));
    run.tick();
    let verdicts = run.character().get::<bevy_character_modules::Verdicts>().unwrap().clone();
    let first = verdicts.iter().next().unwrap();
    assert_eq!((first.module.name, first.priority), ("Unsigned", 40));
}

#[test]
fn a_declared_button_gets_its_key_or_a_spare_one_if_that_is_taken() {
    let game = with_grapple();
    let key = |controls: KeyboardControls| controls.with_declared_buttons(game.modules()).buttons.pop();
    assert_eq!(key(default()), Some((HOOK, KeyCode::KeyH)));
    assert_eq!(key(KeyboardControls { left: KeyCode::KeyH, ..default() }), Some((HOOK, KeyCode::KeyQ)));
}

fn anchors(scene: Scene) -> Vec<(String, f32)> {
    let mut run = scene.start_in(&with_grapple());
    let mut anchors = run.world().query::<(&Name, &Anchor)>();
    let anchors = anchors.iter(run.simulation.world());
    let mut anchors: Vec<_> = anchors.map(|(name, anchor)| (name.to_string(), anchor.strength)).collect();
    anchors.sort_by(|a, b| a.0.cmp(&b.0));
    anchors
}

#[test]
fn a_level_places_a_games_marker_by_tag_or_with_values() {
    let piece = |name| block([0.0; 3], [1.0; 3]).with("name", name);
    let point = Piece::shape(json!("point"), Vec3::Y).with("name", "d").with("anchor", true);
    let pieces =
        [piece("a").tagged("Anchor"), piece("b").with("anchor", json!({"strength": 2})), piece("c"), point];
    assert_eq!(
        anchors(Scene::void().and_all(pieces)),
        [("a".into(), 0.0), ("b".into(), 2.0), ("d".into(), 0.0)]
    );

    let misspelt = Scene::void().and(piece("a").with("anchor", json!({"strenth": 2})));
    let problems = with_grapple().parse_scenario(&misspelt.to_json().to_string()).unwrap_err();
    assert!(problems.to_string().contains(r#"did you mean "strength""#), "{problems}");
}

#[cfg(feature = "gltf")]
#[test]
fn a_gltf_node_gets_it_from_a_suffix_or_a_property_and_never_from_a_word_of_its_name() {
    let mut site: serde_json::Value = serde_json::from_str(include_str!("../files/v1/site.gltf")).unwrap();
    site["nodes"] = json!([
        {"mesh": 0, "name": "Anchor"},
        {"mesh": 0, "name": "Old_Anchor.001"},
        {"mesh": 0, "name": "Hook-anchor.002"},
        {"mesh": 0, "name": "Ring", "extras": {"anchor": 1}},
        {"name": "Tip-anchor"},
        {"mesh": 0, "name": "Spike", "extras": {"Anchor": {"strength": 3}}},
    ]);
    site["scenes"] = json!([{"nodes": [0, 1, 2, 3, 4, 5]}]);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("site.gltf");
    std::fs::write(&path, site.to_string()).unwrap();
    assert_eq!(
        anchors(Scene::level(path.to_str().unwrap())),
        [
            ("Hook-anchor.002".into(), 0.0),
            ("Ring".into(), 0.0),
            ("Spike".into(), 3.0),
            ("Tip-anchor".into(), 0.0)
        ]
    );
}

#[test]
fn a_phase_has_the_pose_that_is_declared_for_it() {
    let game = with_grapple();
    let pose = |phase| {
        let mut view = CharacterView::default();
        view.phase = phase;
        game.modules().pose(&view, default())
    };
    assert_eq!(pose("swing"), Pose::tuck());
    assert_eq!(pose("unheard of"), pose(""));
    assert_ne!(pose(LedgeGrab::HANG), pose(""));
}

#[test]
fn in_play_the_built_ins_use_only_phases_flights_and_events_that_they_declare() {
    let listed = std::fs::read_to_string("docs/modules/phases_and_events.md").unwrap();
    // Both enums name their variants in match arms, and the stations raise only some.
    let enums = [include_str!("../../src/module/signals.rs"), include_str!("../../src/rulebook/ledger.rs")];
    for source in enums {
        let arms = source.split("/// Its name in a trace.").nth(1).unwrap().split("\n}").next().unwrap();
        for name in arms.split('"').skip(1).step_by(2) {
            assert!(listed.contains(&format!("| `{name}` |")), "{name}");
        }
    }
    let registry = simulator().modules();
    let stations = include_str!("../files/released/stations.scenario.json");
    for preset in PRESETS {
        let scenario = simulator().parse_scenario(&stations.replace("PRESET", preset)).unwrap();
        for frame in simulator().start(&scenario).flatten() {
            frame
                .events
                .iter()
                .for_each(|event| assert!(listed.contains(&format!("| `{event}` |")), "{event}"));
            let CharacterView { phase, flight, .. } = frame.view;
            let mut phases = registry.iter().flat_map(|module| module.phases());
            assert!(phase.is_empty() || phases.any(|known| known == phase), "{phase}");
            let flights = || registry.iter().flat_map(|module| module.flights()).chain([Flight::FALL.name]);
            assert!(flight.is_none_or(|flight| flights().any(|known| known == flight)), "{flight:?}");
        }
    }
}

#[test]
fn every_built_ins_state_can_be_written_and_read() {
    let registry = simulator().modules();
    let all = registry.iter().map(|module| (module.info().name.to_owned(), json!({"enabled": false})));
    let mut run = Scene::floor().preset(json!({"modules": serde_json::Map::from_iter(all)})).start();
    run.tick();
    for module in registry.iter() {
        let written = run.snapshot().write_state(module, serde_json::value::Serializer).unwrap();
        run.snapshot().read_state(module, written).unwrap();
    }
}

#[test]
fn a_state_that_is_written_and_read_goes_on_where_it_was() {
    let game = with_grapple();
    let [dash, grapple] = ["Dash", "Grapple"].map(|name| game.modules().get(name).unwrap());
    let scene = Scene::floor().modules(&["Dash", "Grapple"]).at(0.0, 50.0, 0.0);
    let [mut dashed, mut fresh] = [(); 2].map(|()| scene.start_in(&game));
    dashed.tap(IntentButton::DASH).seconds(1.0);
    fresh.seconds(1.0);
    let written = dashed.snapshot().write_state(dash, serde_json::value::Serializer).unwrap();
    let mut snapshot = fresh.snapshot();
    snapshot.read_state(dash, written).unwrap();
    assert!(snapshot.read_state(dash, json!("nonsense")).is_err());
    snapshot.restore(&mut fresh.character());
    fresh.tap(IntentButton::DASH).tick();
    fresh.assert_says("Dash", "no air dashes left");

    let refusal = snapshot.write_state(grapple, serde_json::value::Serializer).unwrap_err();
    assert!(refusal.to_string().contains("saves::<Self::State>()"), "{refusal}");
}

// A built-in of a later release, and a game's own module that had the name first.
tunables!(NewerSpin, 9, spin: f32 = 1.0);
idle!(NewerSpin, ModuleInfo::state("Spin", "Built in.").replaceable());
tunables!(OwnSpin, 9, distance: f32 = 1.0);
idle!(OwnSpin, ModuleInfo::state("Spin", "The game's."));

#[test]
fn a_games_own_module_replaces_a_newer_built_in_of_its_name_whichever_is_added_first() {
    let games = [
        game(|app| _ = app.add_module::<NewerSpin>().add_module::<OwnSpin>()),
        game(|app| _ = app.add_module::<OwnSpin>().add_module::<NewerSpin>()),
    ];
    for game in games {
        let mut run = Scene::floor().module("Spin", json!({"distance": 3})).start_in(&game);
        run.tick();
        run.assert_says("Spin", "idle");
        assert_eq!(run.character().get::<OwnSpin>().unwrap().distance, 3.0);
        assert!(!run.character().contains::<NewerSpin>() && log::warnings().is_empty());
    }
}

#[test]
fn a_games_own_marker_replaces_a_newer_built_in_of_its_name() {
    let game = game(|app| _ = app.declare(|it| _ = it.marker(Marker::new::<Anchor>("grabbable"))));
    let mut run = Scene::void().and(block([0.0; 3], [1.0; 3]).tagged("grabbable")).start_in(&game);
    assert!(run.piece(0).contains::<Anchor>() && !run.piece(0).contains::<Grabbable>());
}

#[test]
fn a_name_of_the_first_release_cannot_be_taken_and_every_later_one_can() {
    tunables!(OwnDash, 9);
    idle!(OwnDash, ModuleInfo::state("Dash", "The game's."));
    game(|app| _ = app.add_module::<OwnDash>());
    assert!(log::take(Level::ERROR)[0].contains("already named Dash"));

    let first = Vec::from_iter(include_str!("released/literals.rs").split(|c: char| !c.is_alphabetic()));
    for info in simulator().modules().iter().map(|module| module.info()) {
        assert_eq!(info.is_replaceable, !first.contains(&info.name), "{}", info.name);
    }
    let first = ["climbable", "ladder", "water", "sensor", "no_grab", "slippery", "conveyor", "launch"];
    for marker in simulator().modules().markers() {
        assert_eq!(marker.is_replaceable, !first.contains(&marker.name), "{}", marker.name);
        assert!(!(marker.is_replaceable && marker.is_named_by_word), "{}", marker.name);
    }
}

#[test]
fn a_declaration_that_cannot_be_meant_is_reported_at_registration() {
    #[derive(Component, Reflect, Clone, Default)]
    struct Path {
        points: Vec<Vec3>,
    }
    impl Surface for Path {}

    tunables!(Muddle, 9);
    idle!(Muddle, ModuleInfo::state("dash", "Muddles.").only_in_air().only_on_ground(), |it| it
        .button(IntentButton::new(""))
        .marker(Marker::new::<Path>("path")));
    game(|app| _ = app.add_module::<Muddle>());
    let warnings = log::warnings();
    let expected = ["dash and Dash", "says both", "a button with no name", "the field points"];
    assert_eq!(warnings.len(), expected.len(), "{warnings:?}");
    assert!(warnings.iter().zip(expected).all(|(warning, words)| warning.contains(words)), "{warnings:?}");
}
