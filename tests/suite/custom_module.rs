//! The example's jetpack, as a game would use it.

use bevy_character_modules::scenario::Simulator;

use crate::harness::*;

#[path = "../../examples/custom_module/jetpack.rs"]
mod jetpack;

#[test]
fn loads_from_a_preset_and_flies_until_its_tank_is_empty() {
    simulator();
    let simulator = Simulator::new(|app| _ = app.add_module::<jetpack::Jetpack>());
    let mut run = Scene::floor().preset("examples/custom_module/jetpack.preset.ron").start_in(&simulator);
    run.press(JUMP).seconds(0.4);
    near(run.press(JUMP).after(1.0).velocity.y, 5.0, 1e-3);
    near(run.time_until(is_in("AirMove")), 1.0, 0.02);
    run.press(JUMP).tick();
    run.assert_says("Jetpack", "the tank is empty");
}

#[test]
fn the_manual_shows_the_whole_file() {
    let page = include_str!("../../docs/write-a-module.md");
    assert!(page.contains(include_str!("../../examples/custom_module/jetpack.rs")));
}
