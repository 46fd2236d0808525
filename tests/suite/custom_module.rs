//! The example's jetpack, as a game would use it.

use crate::harness::*;

#[path = "../../examples/custom_module/jetpack.rs"]
pub mod jetpack;
#[path = "../../examples/custom_module/pickups.rs"]
mod pickups;

use jetpack::{BOOST, FuelCan, Jetpack};

fn start_at_the_tower(z: f32) -> Run {
    let scene = Scene::level("examples/custom_module/tower.level.ron").at(0.0, 0.0, z);
    let game = game(|app| _ = app.add_module::<Jetpack>().add_plugins(pickups::plugin));
    let mut run = scene.preset("examples/custom_module/jetpack.preset.ron").start_in(&game);
    run.seconds(0.1);
    run
}

#[test]
fn loads_from_a_preset_and_flies_until_its_tank_is_empty() {
    let mut run = start_at_the_tower(5.0);
    near(run.hold(&[BOOST]).after(1.0).velocity.y, 5.0, 1e-3);
    near(run.state::<Jetpack>(), 1.0, 1e-3);
    near(run.time_until(is_in("AirMove")), 1.0, 0.02);
    run.tick();
    run.assert_says("Jetpack", "the tank is empty");
}

#[test]
fn the_cans_of_its_level_take_it_to_the_top_and_come_back() {
    let cans = |run: &mut Run| run.world().query::<&FuelCan>().iter(run.simulation.world()).count();
    let mut run = start_at_the_tower(-3.2);
    assert_eq!(cans(&mut run), 3);
    run.hold(&[BOOST]).until(3.5, |frame| frame.position.y > 15.0);
    assert_eq!(cans(&mut run), 0);
    run.until(2.0, |frame| frame.position.y > 20.0);
    run.stick(AHEAD).seconds(0.4);
    near(run.hold(&[]).stick(STILL).after(4.0).position.y, 20.0, 1e-3);
    assert_eq!(cans(&mut run), 3);
}

#[test]
fn the_manual_shows_the_whole_file() {
    let page = include_str!("../../docs/write-a-module.md");
    assert!(page.contains(include_str!("../../examples/custom_module/jetpack.rs")));
}
