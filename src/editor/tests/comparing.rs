//! Variants, switching between presets, and the ghost.

use std::fs;

use super::*;
use crate::prelude::*;

fn hero(folder: &Path) -> Editor {
    let path = folder.join("hero.preset.ron");
    fs::write(&path, r#"(name: "Hero", extends: "first_person", modules: {"Jump": (height: 2)})"#).unwrap();
    Editor::open(path)
}

impl Editor {
    fn variant(&mut self, path: &Path) -> &mut Self {
        self.shortcut(Modifiers::COMMAND | Modifiers::SHIFT, Key::N)
            .type_and_enter(path.to_str().unwrap())
            .ticks(20);
        self.settle()
    }

    fn ghost(&mut self) -> Vec3 {
        self.world().resource::<workbench::Ghost>().state().unwrap().position()
    }
}

#[test]
fn a_variant_extends_the_open_preset_and_one_key_switches_with_the_edits_of_both_kept() {
    let folder = tempfile::tempdir().unwrap();
    let mut editor = hero(folder.path());
    editor.variant(&folder.path().join("heavy")).click("Air Move").set("Gravity", "40").tap(KeyCode::Digit7);
    assert!(editor.preset().name() == "Hero" && editor.get::<AirMove>().unwrap().gravity == 20.0);
    editor.set("Gravity", "10");
    for (key, gravity) in [
        (KeyCode::Backquote, 40.0),
        (KeyCode::Digit1, 40.5),
        (KeyCode::Digit7, 10.0),
        (KeyCode::Digit6, 40.0),
    ] {
        assert_eq!(editor.tap(key).get::<AirMove>().unwrap().gravity, gravity);
    }

    assert!(editor.click("File").click("Quit").shows("hero.preset.ron, heavy.preset.ron"));
    editor.find("Save").click();
    editor.harness.run_steps(2);
    assert_eq!(editor.harness.state().should_exit(), Some(AppExit::Success));
    let heavy = "(\n    version: 1,\n    name: \"Heavy\",\n    extends: \"hero.preset.ron\",\n    modules: {\n        \"AirMove\": (gravity: 40),\n    },\n)\n";
    assert_eq!(fs::read_to_string(folder.path().join("heavy.preset.ron")).unwrap(), heavy);
    assert!(fs::read_to_string(folder.path().join("hero.preset.ron")).unwrap().contains("gravity: 10"));
}

#[test]
fn the_name_and_the_base_are_edited_and_save_as_renames() {
    let folder = tempfile::tempdir().unwrap();
    let mut editor = hero(folder.path());
    editor.click("About").beside("Name", Role::TextInput).click();
    editor.settle().type_and_enter("Thief").beside("Base", Role::ComboBox).click();
    editor.settle().click("Stealth").shortcut(Modifiers::COMMAND, Key::S);
    let mut saved = Editor::open(folder.path().join("hero.preset.ron"));
    let (jump, speed) = (saved.get::<Jump>().unwrap().height, saved.get::<GroundMove>().unwrap().speed);
    assert_eq!((saved.preset().name(), jump, speed), ("Thief", 2.0, 1.8));
    assert_eq!(editor.save_as(&folder.path().join("rogue")).preset().name(), "Rogue");
}

#[test]
fn a_value_that_the_file_and_the_editor_have_both_changed_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let mut editor = hero(folder.path());
    editor.click("Jump").set("Height", "3").set("Min Height", "0.25");
    fs::write(
        folder.path().join("hero.preset.ron"),
        r#"(extends: "first_person", modules: {"Jump": (height: 2.5)})"#,
    )
    .unwrap();
    editor.until(|editor| editor.settle().shows("Jump: Height: 3 here, 2.5 in the file"));
    let jump = editor.click("Take the file's").get::<Jump>().unwrap();
    assert_eq!((jump.height, jump.min_height), (2.5, 0.25));
}

#[test]
fn a_ghost_goes_just_where_its_preset_would_and_is_rewound_too() {
    let run = |editor: &mut Editor| {
        editor.click("Shuttle").keys(&[KeyCode::KeyW]).ticks(25);
        editor.keys(&[KeyCode::KeyW, KeyCode::Space]).ticks(30);
        editor.keys(&[]).ticks(110);
    };
    let [mut alone, mut editor] = ["modern_platformer", "retro_platformer"].map(|preset| {
        let mut editor = Editor::open(preset);
        editor.bring_up(workbench::Tab::Compare);
        editor.beside("Ghost", Role::ComboBox).click();
        editor.settle().click(if preset == "retro_platformer" { "Modern Platformer" } else { "Stealth" });
        editor.click("Restart");
        editor
    });
    run(&mut alone);
    run(&mut editor);
    assert!(
        editor.ghost().distance(alone.feet()) < 0.01 && editor.ghost().distance(editor.feet()) > 0.5,
        "{} {}",
        editor.ghost(),
        alone.feet()
    );
    [&mut alone, &mut editor].into_iter().for_each(|editor| _ = editor.tap(KeyCode::KeyB).tap(KeyCode::KeyB));
    assert!(editor.ghost().distance(alone.feet()) < 0.01 && alone.feet().y > 1.0);
    editor.until_loaded(|editor| editor.settle().shows("9.45 m/s") && editor.shows("10.80 m/s"));
    assert!(editor.shows("Jump: Coyote Time") && !editor.shows("Ledge Grab: Reach"));
}
