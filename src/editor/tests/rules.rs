//! Meters, rules and modifiers, made with no typed path and played at the playground's stations.

use std::fs;

use super::*;
use crate::{
    character::CharacterState,
    prelude::*,
    rulebook::{Ledger, Rulebook},
};

impl Editor {
    fn ledger(&mut self) -> Ledger {
        self.get::<CharacterState>().unwrap().ledger().cloned().unwrap_or_default()
    }

    fn rulebook(&mut self) -> Rulebook {
        self.preset().rulebook
    }

    /// The lowest of that name, as in a menu that has just opened under its button.
    fn pick(&mut self, label: &'static str) -> &mut Self {
        self.harness.get_all_by_label(label).last().unwrap().click();
        self.settle()
    }

    fn speed(&mut self) -> f32 {
        self.get::<CharacterView>().unwrap().speed
    }

    fn assert_reopens_the_same(&mut self) {
        let folder = tempfile::tempdir().unwrap();
        self.save_as(&folder.path().join("hero"));
        assert!(!self.is_unsaved());
        assert_eq!(Self::open(folder.path().join("hero.preset.ron")).preset(), self.preset());
    }
}

#[test]
fn a_drain_is_added_on_a_card_played_rewound_undone_and_saved() {
    let mut editor = Editor::open("modern_platformer");
    editor.click("Ledge Grab").click("Rules").click("Add a drain").pick("New meter");
    let made = editor.rulebook();
    assert_eq!(made.rules["LedgeGrab"].drain["stamina"], 25.0);
    editor.jump_at_the_ledge();
    let stamina = |editor: &mut Editor| editor.ledger().meter("stamina").unwrap().value;
    editor.until(|editor| stamina(editor) == 0.0);
    editor.until(|editor| editor.is_in("AirMove"));
    assert!(editor.settle().shows("out of stamina"));
    editor.click("-1 s");
    assert!(editor.is_in("LedgeGrab") && (15.0..25.0).contains(&stamina(&mut editor)));

    assert!(editor.shortcut(Modifiers::COMMAND, Key::Z).rulebook().is_empty());
    assert_eq!(editor.shortcut(Modifiers::COMMAND, Key::Y).rulebook(), made);
    editor.assert_reopens_the_same();
}

#[test]
fn a_star_that_the_level_names_is_made_tried_taken_and_stacks_with_mud() {
    let mut editor = Editor::open("stealth");
    editor.choose("➕ Modifier").choose("star, which the level uses").click("Set Lasts");
    editor.choose("Change a value").choose("Ground Move ⏵").pick("Speed");
    let star = &editor.rulebook().modifiers["star"];
    assert_eq!((star.seconds, star.scale["GroundMove.speed"]), (Some(10.0), 1.5));

    editor.click("Try star").click("Ground Move");
    assert!(editor.shows("⏵2.7") && editor.get::<GroundMove>().unwrap().speed == 1.8);
    assert!(!editor.click("Try star").shows("⏵2.7"));

    editor.click("Mud").keys(&[KeyCode::KeyW]).until(|editor| editor.ledger().is_on("mud"));
    editor.ticks(32);
    assert!((editor.speed() - 1.8 * 1.5 * 0.5).abs() < 1e-3, "{}", editor.speed());
    editor.keys(&[]).ticks(600);
    assert_eq!(Vec::from_iter(editor.ledger().modifiers()), ["mud"]);
    editor.assert_reopens_the_same();
}

#[test]
fn a_rename_is_followed_and_a_removal_leaves_no_mention() {
    let mut editor = Editor::open("modern_platformer");
    editor.choose("➕ Modifier").pick("New modifier");
    editor.click("Air Jump").click("Rules").click("Add a condition").pick("power-up");
    editor.beside("Name", Role::TextInput).click();
    editor.settle().type_and_enter("boots");
    assert_eq!(editor.rulebook().rules["AirJump"].when, ["boots"]);
    assert!(editor.shows("only with boots"));
    editor.click("Pickups").keys(&[KeyCode::KeyW]).until(|editor| editor.ledger().is_on("boots"));
    assert!(!editor.keys(&[]).settle().shows("Air Jump: only with boots"));

    editor.click("boots menu").click("Remove");
    assert!(
        editor.rulebook().modifiers.is_empty()
            && editor.rulebook().rules.values().all(|rule| rule.when.is_empty())
    );
}

#[test]
fn an_outside_edit_of_a_rulebook_keeps_unsaved_edits_and_what_is_on() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hero.preset.ron");
    let write = |factor: f32| {
        let rest = format!(r#"modifiers: {{"haste": (scale: {{"GroundMove.speed": {factor}}})}}"#);
        fs::write(&path, format!(r#"(extends: "stealth", {rest})"#)).unwrap();
    };
    write(2.0);
    let mut editor = Editor::open(&path);
    editor.click("Try haste").choose("➕ Meter").pick("New meter");
    write(3.0);
    editor.until(|editor| editor.rulebook().modifiers["haste"].scale["GroundMove.speed"] == 3.0);
    editor.keys(&[KeyCode::KeyS]).ticks(64);
    assert!((editor.speed() - 5.4).abs() < 1e-3 && editor.ledger().meter("stamina").is_some());
}
