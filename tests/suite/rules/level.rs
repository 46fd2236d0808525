//! Modifiers on surfaces and in zones, and pickups.

use bevy_character_modules::rules::{PickupState, RuleEvent};
use serde_json::Value;

use crate::{harness::*, soak::PRESETS};

fn ground(modifiers: &[&str]) -> Scene {
    Scene::void().and(block([-200.0, -1.0, -200.0], [200.0, 0.0, 200.0]).with("modifiers", json!(modifiers)))
}

fn pickup(z: f32, values: Value) -> Piece {
    block([-0.5, 0.5, z - 0.05], [0.5, 1.0, z + 0.05]).with("pickup", values)
}

#[test]
fn every_preset_takes_five_times_as_far_to_stop_on_ice_and_walks_at_half_speed_in_mud() {
    for (preset, rate) in PRESETS.into_iter().flat_map(|preset| [(preset, 30.0), (preset, 64.0)]) {
        let [plain, ice, mud] = [&[][..], &["ice"], &["mud"]].map(|modifiers| {
            let mut run = ground(modifiers).preset(preset).rate(rate).at(0.0, 0.0, 150.0).start();
            let running = run.stick(AHEAD).after(6.0);
            run.stick(STILL).until(20.0, |frame| frame.view.speed == 0.0);
            (running.view.speed, running.position.distance(run.feet()))
        });
        assert!(ice.1 >= 5.0 * plain.1, "{preset}: {ice:?} on ice, {plain:?} off it");
        near(ice.0, plain.0, 0.02 * plain.0);
        near(mud.0, 0.5 * plain.0, 0.005 * plain.0);
    }
}

#[test]
fn a_preset_defines_mud_anew_and_a_star_stacks_with_it() {
    let speed = |scene: Scene| scene.start().stick(AHEAD).after(1.0).view.speed;
    near(speed(ground(&["mud"]).modifier("Mud", json!({"scale": {"GroundMove.speed": 0.2}}))), 1.0, 1e-4);
    let star = json!({"seconds": 10, "scale": {"GroundMove.speed": 1.5}});
    near(
        speed(ground(&["mud"]).and(pickup(-1.0, json!({"on": ["star"]}))).modifier("star", star)),
        3.75,
        1e-4,
    );
}

#[test]
fn it_is_on_while_the_body_stands_on_holds_or_is_in_the_piece() {
    let marked = |piece: Piece, name: &str| piece.with("modifiers", json!([name]));
    let pieces = [
        marked(block([-3.0, -1.0, -4.0], [3.0, 0.01, -2.0]), "stood"),
        marked(block([-3.0, 1.5, -8.0], [3.0, 3.0, -6.0]).tagged("sensor"), "zone"),
        marked(block([-3.0, 0.0, -14.0], [3.0, 9.0, -10.0]).tagged("climbable"), "held"),
    ];
    let scene = Scene::floor().and_all(pieces).modules(&["ClimbWall"]);
    ["stood", "zone", "held"].iter().fold(scene, |scene, name| scene.modifier(name, json!({}))).each(|run| {
        let walk = run.stick(AHEAD).seconds(2.6);
        for (z, expected) in [(-1.0, ""), (-3.0, "stood"), (-5.0, ""), (-7.0, "zone"), (-9.6, "")] {
            let frame = walk.iter().find(|frame| frame.position.z < z).unwrap();
            assert_eq!(frame.modifiers.as_ref().unwrap().join(" "), expected, "at {z}");
        }
        assert_eq!([walk.count("modifier_started"), walk.count("modifier_ended")], [2, 2]);
        run.tap(JUMP).seconds(0.5);
        assert!(run.is_on("held"));
    });
}

#[test]
fn one_with_seconds_lasts_that_long_after_and_a_resting_body_keeps_it() {
    let patch = block([-1.0, -1.0, -1.0], [1.0, 0.01, 1.0]).with("modifiers", json!(["wet"]));
    let mut run = Scene::floor().and(patch).modifier("wet", json!({"seconds": 1})).at(0.0, 0.01, 0.0).start();
    assert!(run.seconds(3.0).count("modifier_ended") == 0 && run.is_on("wet"));
    assert!(run.turn("wet", false).seconds(0.1).count("modifier_ended") == 0, "it stands in it");
    near(run.teleport(Vec3::X * 5.0).time_until(|frame| frame.events.contains(&"modifier_ended")), 1.0, 0.04);
}

#[test]
fn a_pickup_switches_fills_and_comes_back_after_its_time_or_never() {
    let values = json!({"on": ["boots"], "off": ["curse"], "meters": {"health": -15}});
    for respawn in [Some(2.0), None] {
        let mut values = values.clone();
        respawn.inspect(|seconds| values["respawn"] = json!(seconds));
        let scene = Scene::floor().and(pickup(-2.0, values)).meter("health", json!({"max": 100}));
        let mut run =
            scene.modifier("boots", json!({})).modifier("curse", json!({"starts_on": true})).start();
        run.stick(AHEAD).until(1.0, |frame| frame.events.contains(&"picked_up"));
        let pickup = run.simulation.pieces()[1];
        assert!(run.emitted::<RuleEvent>().iter().any(|told| told.message == RuleEvent::PickedUp(pickup)));
        assert!(run.is_on("boots") && !run.is_on("curse") && run.meter("health") == 85.0);
        assert!(run.piece(1).get::<PickupState>().unwrap().is_gone());

        run.stick(STILL).teleport(vec3(0.0, 0.0, -2.0));
        assert_eq!(run.seconds(1.9).count("picked_up"), 0);
        assert_eq!(run.seconds(0.2).count("picked_up"), usize::from(respawn.is_some()));
        run.piece(1).insert(PickupState::default());
        assert_eq!(run.seconds(0.1).count("picked_up"), 1, "the game has brought it back");
    }
}

#[test]
fn of_two_that_touch_a_pickup_in_one_tick_one_gets_it() {
    let wide = block([-3.0, 0.0, -2.2], [3.0, 1.0, -2.0]).with("pickup", json!({"on": ["boots"]}));
    let mut run = Scene::floor().and(wide).modifier("boots", json!({})).another_at(Vec3::X * 2.0).start();
    run.stick(AHEAD).stick_of(1, AHEAD).seconds(1.0);
    assert_eq!(run.frames.iter().flat_map(|frame| frame.modifiers.clone()).flatten().count(), 1);
}

#[test]
fn a_fast_body_misses_no_thin_pickup() {
    each_seed(8, |seed| {
        let scene = Scene::floor().and(pickup(-30.0 - 0.3 * seed as f32, json!({"on": ["boots"]})));
        let mut run = scene.speed(80.0).modifier("boots", json!({})).rate(30.0).start();
        assert_eq!(run.stick(AHEAD).seconds(0.9).count("picked_up"), 1);
    });
}
