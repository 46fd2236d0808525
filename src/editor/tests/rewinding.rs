//! The timeline.

use super::*;
use crate::{level::LevelPiece, prelude::*};

impl Editor {
    fn recorder(&mut self) -> &workbench::Recorder {
        self.world().resource()
    }

    fn ends_in(&mut self) -> Option<&'static str> {
        self.recorder().path(0).last().unwrap().1.view().state
    }

    fn pieces(&mut self) -> Vec<Vec3> {
        let world = self.world();
        let mut pieces = world.query::<(&LevelPiece, &Position)>();
        let by_index: std::collections::BTreeMap<_, _> =
            pieces.iter(world).map(|(piece, position)| (piece.0, position.0)).collect();
        by_index.into_values().collect()
    }
}

#[test]
fn a_character_built_from_nothing_misses_a_ledge_is_told_why_and_catches_it_when_rewound() {
    let mut editor = Editor::open("retro_platformer");
    editor
        .shortcut(Modifiers::COMMAND, Key::N)
        .add("ground move")
        .add("jump")
        .click("Add Air Move")
        .set("Height", "2.4")
        .add("ledge g");
    editor.jump_at_the_ledge();
    assert!(editor.is_in("GroundMove") && editor.shows("before: high probe hits the wall: the top is 0.1"));

    editor.click("-1 s").click("-1 s");
    let tick = editor.recorder().tick;
    editor.set("High Probe", "2.1").until(|editor| editor.ends_in() == Some("LedgeGrab"));
    assert_eq!(editor.recorder().tick, tick, "it stays where it was rewound to");
    assert!(
        editor.recorder().old_path.as_ref().is_some_and(|(_, path)| path.last().unwrap().y == 0.0),
        "the old path is kept"
    );

    editor.shortcut(Modifiers::COMMAND, Key::Z).until(|editor| editor.ends_in() == Some("GroundMove"));
    editor.shortcut(Modifiers::COMMAND, Key::Y).click("▶ Play").ticks(150);
    assert!(editor.is_in("LedgeGrab") && !editor.recorder().is_rewound());
}

#[test]
fn platforms_and_crates_are_rewound_too_and_a_step_is_one_tick() {
    let mut editor = Editor::open("modern_platformer");
    editor.click("Crates").keys(&[KeyCode::KeyW]).ticks(20);
    let (then, feet) = (editor.pieces(), editor.feet());
    editor.ticks(64);
    let moved = then.iter().zip(editor.pieces()).filter(|(then, now)| then.distance(*now) > 0.5).count();
    assert_eq!(moved, 6, "three lifts, the shuttle's two parts and a crate");
    editor.keys(&[]).tap(KeyCode::KeyB);
    assert!(editor.pieces() == then && editor.feet() == feet);
    let tick = editor.recorder().tick;
    assert_eq!(editor.click("⏵").click("⏵").click("⏴").recorder().tick, tick + 1);

    editor.click("Scrub");
    assert_ne!(editor.recorder().tick, tick + 1);
    editor.click("▶ Play").keys(&[KeyCode::KeyS]).ticks(1);
    assert!(!editor.recorder().is_rewound(), "moving takes over");
}

#[test]
fn a_saved_recording_replays_to_the_same_end() {
    let folder = tempfile::tempdir().unwrap();
    let mut editor = Editor::open("retro_platformer");
    editor.jump_at_the_ledge();
    editor
        .tap(KeyCode::Space)
        .tap(KeyCode::Digit2)
        .click("Turntable")
        .keys(&[KeyCode::KeyW, KeyCode::ArrowLeft])
        .ticks(20);
    editor.keys(&[KeyCode::KeyW]).ticks(40);
    editor.keys(&[]).ticks(90);
    editor
        .tap(KeyCode::KeyB)
        .tap(KeyCode::KeyB)
        .click("Ground Move")
        .set("Speed", "7")
        .click("▶ Play")
        .ticks(140);
    assert_eq!(editor.click("⏸ Pause").get::<CharacterView>().unwrap().carrier, Some("PlatformRide"));
    editor.choose("Save recording").type_and_enter(folder.path().join("run").to_str().unwrap());

    let simulator = Simulator::default();
    let end = simulator
        .start(&simulator.open_scenario(folder.path().join("run.scenario.json")).unwrap())
        .last()
        .unwrap();
    assert_eq!((end[0].tick, end[0].position), (editor.recorder().head, editor.feet()));

    let mut other = Editor::open("stealth");
    other.drop_on_window(&folder.path().join("run.scenario.json")).ticks(end[0].tick as usize + 9);
    assert_eq!((other.recorder().head, other.feet()), (end[0].tick, end[0].position));
    assert!(!other.is_unsaved() && other.tap(KeyCode::KeyB).recorder().is_rewound());
}

#[test]
fn a_value_that_acted_before_the_playhead_is_played_again_from_there_with_its_verdicts() {
    let mut editor = Editor::open("retro_platformer");
    editor.keys(&[KeyCode::KeyW]).until(|editor| editor.feet().z < -4.6);
    editor.click("Jump").set("Height", "1").keys(&[KeyCode::KeyW, KeyCode::Space]).ticks(22);
    editor.keys(&[]).click("⏸ Pause").click("Ledge Grab");
    let (tick, height) = (editor.recorder().tick, editor.feet().y);
    assert!(editor.shows("the top is 1."));
    editor.set("Height", "2");
    assert!(
        editor.recorder().tick == tick
            && editor.feet().y > height + 0.9
            && editor.shows("where that value acted")
    );
    assert!(!editor.shows("the top is 1."));
    assert_eq!(editor.shortcut(Modifiers::COMMAND, Key::Z).feet().y, height);
}
