//! Saves of version 1, as they were first written. The files never change.

use bevy_character_modules::saving::SavedCharacter;

use crate::harness::*;

fn scene() -> Scene {
    let wall = block([-3.0, 0.0, -9.0], [3.0, 4.2, -2.0]);
    let scene = Scene::floor()
        .and(wall)
        .preset("modern_platformer")
        .meter("stamina", json!({"max": 100, "refill": 0}));
    scene
        .rule("Jump", json!({"cost": {"stamina": 30}, "cooldown": 5}))
        .modifier("star", json!({"seconds": 9}))
}

/// The same save from both of its files.
fn open(name: &str) -> SavedCharacter {
    let read = |ending| std::fs::read(format!("tests/files/v1/{name}.character.{ending}")).unwrap();
    let saved = SavedCharacter::from_bytes(&read("bin")).unwrap();
    assert_eq!(ron::de::from_bytes::<SavedCharacter>(&read("ron")).unwrap(), saved);
    saved
}

#[test]
fn one_in_a_pull_up_ends_on_the_top_with_its_ledger() {
    let mut run = scene().start();
    let first = run.load(&open("pull_up")).tick();
    assert_eq!((first.state, first.view.phase), (Some("LedgeGrab"), "pull_up"));
    near(run.until(1.0, grounded).last().unwrap().position.y, 4.2, 1e-3);
    assert!(
        run.meter("stamina") == 70.0 && run.is_on("star") && run.snapshot().ledger().cooldown("Jump") > 2.0
    );
}

#[test]
fn one_in_a_jump_takes_the_knock_that_waited() {
    let mut run = scene().start();
    let view = run.load(&open("knocked")).character().get::<CharacterView>().unwrap().clone();
    assert_eq!(view.flight, Some("jump"));
    assert!(run.tick().events.contains(&"knocked"));
    near(run.now().velocity.x, 7.0, 0.01);
}

#[test]
fn a_walker_walks_on() {
    let saved = open("walker");
    let end = scene().start().load(&saved).after(1.0);
    near_point(end.position, saved.position() + heading(120.0) * 9.45, 0.01);
}
