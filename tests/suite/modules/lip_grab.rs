//! Lip Grab.

use bevy_character_modules::authoring::{Context, Module, ModuleInfo, Reason};
use serde_json::Value;

use crate::harness::*;

const TOP: f32 = 2.6;

fn slab() -> Piece {
    block([-3.0, TOP - 0.5, -5.0], [3.0, TOP, -1.0])
}

fn scene(slab: Piece, grab: Value) -> Scene {
    Scene::floor().and(slab).module("LedgeGrab", grab).modules(&["LipGrab"]).at(0.0, 0.0, -0.66)
}

fn jump_at_it(run: &mut Run) -> bool {
    run.press(JUMP).seconds(0.2);
    let catches = run.stick(AHEAD).seconds(0.35).ever_in("LedgeGrab");
    run.stick(STILL).hold(&[]);
    catches
}

#[test]
fn a_floating_slab_is_caught_hung_from_and_climbed_as_a_ledge_is() {
    scene(slab(), json!({})).each(|run| {
        assert!(jump_at_it(run));
        near_point(run.after(1.0).position, vec3(0.0, TOP - 1.5, -1.0 + GIRTH), 0.006);
        near_point(run.tap(JUMP).after(1.0).position, vec3(0.0, TOP, -1.27), 0.006);
    });
}

#[test]
fn three_presets_have_it_and_retro_platformer_keeps_to_walls() {
    for (preset, has_it) in
        [("modern_platformer", true), ("first_person", true), ("stealth", true), ("retro_platformer", false)]
    {
        let mut run = Scene::floor().and(slab()).preset(preset).at(0.0, 1.3, -0.66).start();
        assert_eq!(run.stick(AHEAD).seconds(0.2).ever_in("LedgeGrab"), has_it, "{preset}");
    }
}

#[test]
fn it_goes_by_ledge_grab_s_values_and_markers() {
    assert!(!jump_at_it(&mut scene(slab(), json!({"high_probe": 1.3})).start()));
    assert!(!jump_at_it(&mut scene(slab().tagged("no_grab"), json!({})).start()));
    for (delay, catches_again) in [(0.5, false), (0.05, true)] {
        let mut run = scene(slab(), json!({"regrab_delay": delay, "let_go_speed": 0})).start();
        jump_at_it(&mut run);
        run.seconds(0.5);
        run.stick(AHEAD).tap(CROUCH).tick();
        assert_eq!(run.seconds(0.45).ever_in("LedgeGrab"), catches_again);
    }
}

#[test]
fn extra_reach_adds_to_ledge_grab_s() {
    for (extra, gap, is_caught) in [(0.0, 0.14, true), (0.0, 0.17, false), (0.2, 0.33, true)] {
        let scene = scene(slab(), json!({})).module("LipGrab", json!({"extra_reach": extra}));
        let mut run = scene.module("AirMove", json!({"acceleration": 0})).at(0.0, 1.4, -0.7 + gap).start();
        assert_eq!(run.stick(AHEAD).seconds(0.5).ever_in("LedgeGrab"), is_caught, "{extra} {gap}");
    }
}

#[test]
fn a_file_that_removes_ledge_grab_drops_it_in_silence() {
    log::warnings();
    let mut run = Scene::floor().preset(json!({"extends": "first_person", "remove": ["LedgeGrab"]})).start();
    run.tick();
    assert!(!run.character().contains::<bevy_character_modules::traversal::LipGrab>());
    assert_eq!(log::warnings(), [""; 0]);
}

tunables!(LipGrab, 1, stickiness: f32 = 1.0);

impl Module for LipGrab {
    const INFO: ModuleInfo = ModuleInfo::state("LipGrab", "The game's own.");
    type State = ();
    type Found = ();
    fn can_start(&self, (): &(), _: &Context) -> Result<(), Reason> {
        Err("never")
    }
}

#[test]
fn a_game_s_own_module_of_that_name_takes_its_place_and_the_presets_drop_it() {
    let simulator = game(|app| _ = app.add_module::<LipGrab>());
    let mut run = Scene::floor().and(slab()).preset("stealth").at(0.0, 1.3, -0.66).start_in(&simulator);
    assert!(!run.stick(AHEAD).seconds(0.2).ever_in("LedgeGrab"));
    assert!(!run.character().contains::<LipGrab>());
}
