//! The widest gap and the highest ledge: that each is reached in the real app, and that chance does no better.

use std::sync::LazyLock;

use bevy::ecs::system::RunSystemOnce;
use bevy_character_modules::{
    scenario::{Measurements, Scenario},
    stepping::Stepper,
};
use fastrand::Rng;
use serde_json::Value;

use crate::harness::*;

const SHIPPED: [&str; 5] =
    ["retro_platformer", "modern_platformer", "first_person", "stealth", "arena_shooter"];

/// Runs at 5 m/s and jumps 1.2 m, under a gravity of 20.
pub fn plain(more: Value) -> Value {
    let mut preset = json!({"modules": {"GroundMove": {}, "AirMove": {}, "Jump": {}}});
    more.as_object().unwrap().iter().for_each(|(name, values)| preset["modules"][name] = values.clone());
    preset
}

pub fn measure(preset: &Value) -> Measurements {
    simulator().measure(&simulator().parse_preset(&preset.to_string()).unwrap())
}

pub fn shipped(name: &str) -> &'static Measurements {
    static ALL: LazyLock<[Measurements; 5]> =
        LazyLock::new(|| SHIPPED.map(|name| measure(&json!({"extends": name}))));
    &ALL[SHIPPED.iter().position(|known| *known == name).unwrap()]
}

/// The size of its obstacle, if it ends beyond that.
fn cleared(proof: &Scenario) -> Option<f32> {
    let mut simulation = simulator().start(proof);
    let end = simulation.by_ref().last()?.pop()?;
    let [near, far] = [0, 1].map(|index| {
        *simulation.world().get::<avian3d::prelude::ColliderAabb>(simulation.pieces()[index]).unwrap()
    });
    let is_over = end.view.ground.is_some_and(|ground| ground.collider == simulation.pieces()[1])
        && end.position.x > far.min.x;
    is_over.then_some((far.min.x - near.max.x).max(far.max.y - near.max.y))
}

fn assert_proven(measured: &Measurements) {
    let figures = [measured.widest_gap, measured.easy_gap, measured.highest_ledge, measured.easy_ledge];
    for (key, figure) in ["widest_gap", "easy_gap", "highest_ledge", "easy_ledge"].into_iter().zip(figures) {
        println!("{} {key} {figure:?}", measured.name);
        let proven = measured.proof(key).map(|proof| cleared(&proof).expect("the proof ends short"));
        assert_eq!(proven.is_some(), figure.is_some());
        near(proven.unwrap_or_default(), figure.unwrap_or_default(), 0.03);
    }
    assert!(figures.iter().all(Option::is_some), "{figures:?}");
    assert!(figures[1] <= figures[0] && figures[3] <= figures[2]);
}

/// How many of some random timings get over an obstacle that is 15 m ahead.
fn successes(preset: &Value, is_gap: bool, size: f32, tries: usize, rng: &mut Rng) -> usize {
    let corner = if is_gap { vec3(size, 0.0, 0.0) } else { vec3(0.0, size, 0.0) };
    let scene = Scene::void()
        .and(block([-30.0, -3.6, -40.0], [0.0, 0.0, 40.0]))
        .and(block([corner.x, -3.6, -40.0], [150.0, corner.y, 40.0]));
    let mut run = scene.preset(preset.clone()).at(-15.0, 0.0, 0.0).facing(Vec3::X).start();
    run.tick();
    let character = run.character().id();
    let detach = move |stepper: Stepper| (stepper.detach(), stepper.snapshot(character).unwrap());
    let (mut stepper, start) = run.world().run_system_once(detach).unwrap();
    let run_ups = [&[][..], &[SPRINT]].map(|held| {
        let (mut intent, mut ghost) = (Intent::moving(Vec3::X), start.clone());
        intent.hold_only(held);
        let ticks = std::iter::repeat_with(|| {
            (stepper.advance(&mut ghost, &mut intent), (ghost.clone(), intent.clone())).1
        });
        let all =
            Vec::from_iter(ticks.take(3000).take_while(|(ghost, _)| {
                ghost.position().y > -0.3 && (is_gap || ghost.position().x < -0.33)
            }));
        all[all.len().saturating_sub(90)..].to_vec()
    });
    let mut attempt = |_: &usize| {
        let run_up = &run_ups[rng.usize(..2)];
        let (mut ghost, mut intent) =
            run_up[run_up.len() - 1 - (rng.f32().powi(3) * run_up.len() as f32) as usize].clone();
        let mut next = 0;
        (0..600).any(|tick| {
            if tick == next {
                let button = [JUMP, JUMP, JUMP, JUMP, CROUCH, DASH, ATTACK][rng.usize(..7)];
                intent.set(button, rng.u8(..8) > 0);
                intent.tap(button);
                next += 1 + (rng.f32().powi(2) * 70.0) as u32;
            }
            stepper.advance(&mut ghost, &mut intent);
            ghost.view().grounded && ghost.position().cmpge(corner - vec3(0.0, 0.01, 50.0)).all()
        })
    };
    (0..tries).filter(|index| attempt(index)).count()
}

fn assert_unbeaten(preset: &Value, measured: &Measurements, rng: &mut Rng) {
    let tries = if is_soak() { 3000 } else { 250 };
    for (key, size) in [("widest_gap", measured.widest_gap), ("highest_ledge", measured.highest_ledge)] {
        if let Some(size) = size.filter(|_| !measured.unlimited.iter().any(|it| it == key)) {
            assert_eq!(
                successes(preset, key == "widest_gap", 1.02 * size, tries, rng),
                0,
                "{key} {size} of {preset}"
            );
            assert!(
                successes(preset, key == "widest_gap", 0.4 * size, 100, rng) > 0,
                "chance never gets anywhere with {preset}"
            );
        }
    }
}

#[test]
fn the_shipped_presets_reach_their_figures_and_no_random_timing_beats_them() {
    for name in SHIPPED {
        assert_proven(shipped(name));
        assert_unbeaten(&json!({"extends": name}), shipped(name), &mut Rng::with_seed(0));
    }
    assert!(shipped("first_person").widest_gap > Some(7.46));
    assert!(shipped("arena_shooter").easy_gap > Some(5.0), "a plain running jump bears a slip");
}

#[test]
fn so_do_random_compositions() {
    const MODULES: [&str; 14] = [
        "AirJump",
        "Dash",
        "Glide",
        "Dive",
        "LedgeGrab",
        "LipGrab",
        "Mantle",
        "Sprint",
        "Crouch",
        "CrouchSlide",
        "LongJump",
        "ChainJump",
        "Backflip",
        "WallJump",
    ];
    // Seed 3 goes furthest by a jump out of a dive.
    each_seed(if is_soak() { 30 } else { 4 }, |seed| {
        let rng = &mut Rng::with_seed(seed as u64);
        let speed = 3.0 + 7.0 * rng.f32();
        let mut preset = plain(json!({
            "GroundMove": {"speed": speed},
            "AirMove": {"speed": speed, "gravity": 15.0 + 30.0 * rng.f32()},
            "Jump": {"height": 0.8 + 2.0 * rng.f32(), "coyote_time": 0.2 * rng.f32()},
        }));
        MODULES.into_iter().filter(|_| rng.u8(..3) == 0).for_each(|name| preset["modules"][name] = json!({}));
        let measured = measure(&preset);
        assert_proven(&measured);
        assert_unbeaten(&preset, &measured, rng);
    });
}

#[test]
fn a_double_jump_crosses_what_its_two_arcs_add_up_to() {
    let measured = measure(&plain(json!({"Jump": {"coyote_time": 0}, "AirJump": {"height": 1.2}})));
    // Best is to jump again when it has fallen as far as makes the two arcs meet at the same slope.
    let rise = (2.4_f32 / 20.0).sqrt();
    assert!(
        (5.0 * 4.0 * rise..5.0 * 4.0 * rise + 1.3).contains(&measured.widest_gap.unwrap()),
        "{measured:?}"
    );
    near(measured.highest_ledge.unwrap(), 2.4 + 0.15, 0.2);
    near(measured.widest_gap.unwrap() - measured.easy_gap.unwrap(), 0.9, 0.6);
    assert!(measured.unlimited.is_empty());
}

#[test]
fn what_has_no_limit_says_so() {
    let flier = measure(&plain(json!({"Fly": {}})));
    assert_eq!(flier.unlimited, ["widest_gap", "highest_ledge", "easy_gap", "easy_ledge"]);
    assert!(
        flier
            .rows()
            .iter()
            .any(|(_, value)| value.starts_with("unlimited (") && value.ends_with("m without fly)"))
    );
    near(flier.highest_ledge.unwrap(), measure(&plain(json!({}))).highest_ledge.unwrap(), 0.02);

    assert_eq!(measure(&plain(json!({"AirJump": {"count": 1000}}))).unlimited, flier.unlimited);

    let kicker = |speed: f32| {
        measure(&plain(
            json!({"AirMove": {"acceleration": 25}, "WallJump": {"speed": speed, "control_delay": 0}}),
        ))
    };
    assert!(kicker(2.0).unlimited.contains(&"highest_ledge".to_owned()));
    assert!(kicker(14.0).unlimited.is_empty());
}

#[test]
fn layers_slow_moves_and_high_steps_hit_no_hidden_limit() {
    let with = |motor: Value, modules: Value| {
        let mut preset = plain(modules);
        preset["motor"] = motor;
        let measured = measure(&preset);
        assert_proven(&measured);
        measured
    };
    let usual = with(json!({}), json!({"LedgeGrab": {}}));
    assert_eq!(with(json!({"solid_layers": 2}), json!({"LedgeGrab": {}})).rows(), usual.rows());
    near(
        with(json!({}), json!({"LedgeGrab": {"fast_climb_time": 4, "slow_climb_time": 4}}))
            .highest_ledge
            .unwrap(),
        usual.highest_ledge.unwrap(),
        0.02,
    );
    assert!(with(json!({"step_height": 5}), json!({})).highest_ledge > Some(4.99));
    let slow = with(json!({}), json!({"GroundMove": {"speed": 0.2}, "Crouch": {}}));
    near(slow.lowest_gap.unwrap(), 1.0, 0.01);
    assert!(slow.highest_ledge > Some(1.19));
}

#[test]
fn a_games_own_module_and_its_button_are_searched_too() {
    let simulator = game(|app| _ = app.add_module::<crate::custom_module::jetpack::Jetpack>());
    let ledge = |preset: Value| {
        simulator.measure(&simulator.parse_preset(&preset.to_string()).unwrap()).highest_ledge.unwrap()
    };
    assert!(ledge(plain(json!({"Jetpack": {}}))) > 2.0 * ledge(plain(json!({}))));
}

#[test]
fn hops_that_gain_speed_are_chained_and_a_side_scroller_is_measured_in_its_plane() {
    let hopper = measure(&plain(json!({"Jump": {"speed_kept": 1.17}})));
    assert_proven(&hopper);
    assert!(hopper.widest_gap > Some(8.5), "{:?}", hopper.widest_gap);

    let [free, locked] =
        [json!({}), json!({"PlaneLock": {"normal": [1, 0, 0]}})].map(|more| measure(&plain(more)));
    assert_proven(&locked);
    near(locked.easy_ledge.unwrap(), free.easy_ledge.unwrap(), 0.05);
    near(locked.top_speed, 5.0, 0.01);
}
