//! Saving, reloading, and never losing work.

use std::fs;

use super::*;
use crate::prelude::*;

const SHIFTED: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

impl Editor {
    pub(super) fn save_as(&mut self, path: &Path) -> &mut Self {
        self.shortcut(SHIFTED, Key::S).type_and_enter(path.to_str().unwrap())
    }

    fn reach(&mut self) -> f32 {
        self.get::<LedgeGrab>().unwrap().reach
    }
}

#[test]
fn a_save_holds_only_the_differences_and_loads_back_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let mut editor = Editor::open("stealth");
    editor
        .click("Sprint menu")
        .click("Remove")
        .click("Ledge Grab")
        .set("Reach", "0.3")
        .add("fly")
        .save_as(&folder.path().join("my hero"));
    let path = folder.path().join("my hero.preset.ron");
    let expected = "(\n    version: 1,\n    name: \"My Hero\",\n    extends: \"stealth\",\n    modules: {\n        \"Fly\": (),\n        \"LedgeGrab\": (reach: 0.3),\n    },\n    remove: [\"Sprint\"],\n)\n";
    assert_eq!(fs::read_to_string(&path).unwrap(), expected);
    assert!(!editor.is_unsaved() && fs::read_dir(folder.path()).unwrap().count() == 1);
    assert_eq!(Editor::open(&path).preset(), editor.preset());
}

#[test]
fn an_outside_edit_reloads_keeping_unsaved_edits_and_a_broken_file_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hero.preset.ron");
    let write = |fields: &str| {
        fs::write(&path, format!("(\n extends: \"stealth\",\n modules: {{\"LedgeGrab\": ({fields})}})"))
            .unwrap()
    };
    write("reach: 0.2");
    let mut editor = Editor::open(&path);
    editor.click("Ledge Grab").set("Hang Depth", "1");
    write("reach: 0.45");
    editor.until(|editor| editor.reach() == 0.45);
    assert_eq!(editor.get::<LedgeGrab>().unwrap().hang_depth, 1.0);

    write("reach 0.6");
    editor.until(|editor| editor.settle().shows("hero.preset.ron:3:"));
    assert!(editor.reach() == 0.45 && editor.shows("last good values"));
    assert!(editor.shortcut(Modifiers::COMMAND, Key::S).shows("has changed on disk"));
    editor.click("Cancel");
    assert!(fs::read_to_string(&path).unwrap().contains("reach 0.6"));
    write("reach: 0.125");
    editor.until(|editor| editor.reach() == 0.125);
    assert!(!editor.settle().shows("hero.preset.ron:3:"));
}

#[test]
fn comments_are_asked_about_and_unknown_modules_and_bases_survive_a_save() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hero.preset.ron");
    fs::write(folder.path().join("base.preset.json"), r#"{"extends": "stealth", "name": "a // b"}"#).unwrap();
    fs::write(&path, r#"(extends: "base.preset.json", /* mine */ modules: {"Grapple": (range: 9.5, on: ["a\"b"], by: {"Left Hand": true})})"#).unwrap();
    let mut editor = Editor::open(&path);
    let foreign = editor.preset().foreign;
    assert!(
        editor.shows("Grapple is no module")
            && editor.add("fly").shortcut(Modifiers::COMMAND, Key::S).shows("has comments")
    );
    assert!(!editor.click("Replace").is_unsaved());

    fs::create_dir(folder.path().join("sub")).unwrap();
    let copy = folder.path().join("sub/copy.preset.json");
    editor.save_as(&copy);
    assert!(fs::read_to_string(&copy).unwrap().contains("\"../base.preset.json\""));
    assert!([&path, &copy].iter().all(|file| Editor::open(file).preset().foreign == foreign));
    assert!(editor.save_as(&path).shows("exists"));
    assert!(editor.click("Cancel").save_as(&folder.path().join("no/such/folder")).shows("cannot be written"));
}

#[test]
fn switching_keeps_unsaved_edits_and_a_dropped_file_opens() {
    let mut editor = Editor::open("stealth");
    assert!(editor.add("fly").tap(KeyCode::Digit1).get::<Fly>().is_none());
    assert!(editor.tap(KeyCode::Digit4).get::<Fly>().is_some());

    assert_eq!(
        editor.drop_on_window(Path::new("tests/files/v1/floaty.preset.ron")).preset().name(),
        "Floaty"
    );
    assert!(
        editor
            .shortcut(Modifiers::COMMAND, Key::O)
            .type_and_enter("gone.preset.ron")
            .shows("gone.preset.ron: cannot be read")
    );
    assert!(editor.click("Close").shortcut(Modifiers::COMMAND, Key::Z).get::<Fly>().is_some());
}

#[test]
fn a_crash_loses_no_work_and_the_layout_and_recent_files_are_remembered() {
    let folder = tempfile::tempdir().unwrap();
    let start = || Editor::with(Simulator::default(), "retro_platformer", Some(folder.path()));
    let mut editor = start();
    editor
        .shortcut(Modifiers::COMMAND, Key::O)
        .type_and_enter("tests/files/v1/floaty.preset.ron")
        .add("swim");
    editor.click("View").click("Timeline").ticks(140);
    let work = editor.preset();
    assert!(!start().shows("did not close properly"), "that editor is still running");
    drop(editor);

    let mut editor = start();
    assert!(editor.shows("floaty.preset.ron, last changed a minute ago"));
    assert!(editor.click("Recover").preset() == work && editor.is_unsaved() && !editor.shows("Pause"));
    assert!(editor.click("File").choose("Recent").shows("floaty.preset.ron"));
    editor.world().write_message(AppExit::Success);
    editor.ticks(1);
    drop(editor);
    assert!(!start().shows("did not close properly"));
}

#[test]
fn the_settings_and_the_recovery_file_of_the_first_release_open_whole() {
    let (folder, samples) = (tempfile::tempdir().unwrap(), Path::new("tests/files/released"));
    let left = folder.path().join("recovery");
    fs::create_dir(&left).unwrap();
    fs::copy(samples.join("editor.ron"), folder.path().join("editor.ron")).unwrap();
    fs::copy(samples.join("recovery.json"), left.join("crash.json")).unwrap();
    fs::write(left.join("crash.lock"), "").unwrap();

    let mut editor = Editor::with(Simulator::default(), "retro_platformer", Some(folder.path()));
    let work = editor.click("Recover").preset();
    let written = r#"(name: "Sneak", motor: (height: 1.7), modules: {"AirMove": (), "GroundMove": (speed: 2.5), "Swim": ()})"#;
    assert!(work == Simulator::default().parse_preset(written).unwrap() && editor.is_unsaved());
    assert!(editor.click("File").choose("Recent").shows("floaty.preset.ron"));
    editor.ticks(140);
    let saved = fs::read_to_string(folder.path().join("editor.ron")).unwrap();
    for kept in ["forward:KeyZ", "shows_trail:false", "fraction:0.7,", "Verdicts,Figures,Controls", "Reach"] {
        assert!(saved.contains(kept), "{kept} is not in {saved}");
    }
}
