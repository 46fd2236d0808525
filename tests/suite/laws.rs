//! Three laws that hold for every preset at every tick rate: no energy from nothing, no chatter, and
//! a tick rate that does not matter.

use std::{
    cell::RefCell,
    collections::{BTreeSet, HashMap},
};

use bevy_character_modules::metadata::{ModuleRegistry, Setting};
use fastrand::Rng;
use serde_json::Value;

use crate::{
    harness::*,
    soak::{PRESETS, between, somewhere},
};

const RATES: [f32; 3] = [30.0, 64.0, 240.0];
const CHARACTERS: usize = 12;

/// Plays every preset at every rate, on as many levels as are wanted, and on some hard ones.
fn each_preset_and_rate(hard: &[usize], play: impl Fn(&'static str, f32, &mut Rng, usize)) {
    each_seed_and(15 * if is_soak() { 30 } else { 1 }, hard, |seed| {
        play(PRESETS[seed % 5], RATES[seed % 3], &mut Rng::with_seed(seed as u64), seed);
    });
}

/// A walled yard of hilly ground, some of it slippery, with things strewn over it.
fn hills(rng: &mut Rng, has_water: bool) -> Scene {
    const SIDE: u32 = 12;
    let height = between(rng, 0.3, 2.5);
    let vertex = |index: u32| {
        vec3((index % SIDE) as f32 * 2.0 - 11.0, height * rng.f32(), (index / SIDE) as f32 * 2.0 - 11.0)
    };
    let vertices: Vec<_> = (0..SIDE * SIDE).map(vertex).collect();
    let cells = (0..SIDE * (SIDE - 1)).filter(|index| index % SIDE < SIDE - 1);
    let triangles: Vec<_> =
        cells.flat_map(|a| [[a, a + SIDE, a + 1], [a + 1, a + SIDE, a + SIDE + 1]]).collect();
    let ground = Piece::shape(json!({"Mesh": {"vertices": vertices, "triangles": triangles}}), Vec3::ZERO);
    let walls = (0..4).map(|side| {
        block([-11.0, -1.0, 10.0], [11.0, 12.0, 11.0])
            .turned_about(Vec3::ZERO, Quat::from_rotation_y(side as f32 * std::f32::consts::FRAC_PI_2))
    });
    let water =
        has_water.then(|| block([-11.0, -1.0, -11.0], [11.0, height * 0.6 + 1.2, 0.0]).tagged("water"));
    let scene = Scene::void()
        .and(if rng.bool() { ground.tagged("slippery") } else { ground })
        .and_all(walls)
        .and_all(water);
    scene.and_all((0..14).map(|_| {
        let at = vec3(between(rng, -9.0, 9.0), between(rng, 0.0, height + 2.0), between(rng, -9.0, 9.0));
        let size = [4.0, 2.5, 4.0].map(|most| between(rng, 0.1, most));
        let turn =
            Quat::from_rotation_y(between(rng, 0.0, 6.3)) * Quat::from_rotation_x(between(rng, -0.3, 0.3));
        let piece = Piece::shape(json!({"Box": size}), at).turned_about(at, turn);
        if rng.u8(..5) == 0 { piece.tagged(["climbable", "ladder"][rng.usize(..2)]) } else { piece }
    }))
}

/// Characters that ignore each other, each somewhere in the level.
fn scattered(scene: Scene, rng: &mut Rng, seed: usize) -> Run {
    let mut run = (1..CHARACTERS).fold(scene, |scene, _| scene.another_at(Vec3::ZERO)).start();
    run.label = format!("-{seed}");
    run.ignore_each_other();
    for character in 0..CHARACTERS {
        run.focus = character;
        let spot = std::iter::repeat_with(|| somewhere(&mut run, rng))
            .find(|spot| spot.xz().abs().max_element() < 9.5);
        run.teleport(spot.unwrap());
    }
    run
}

/// The gravity of a preset. A heavier fall and a soft apex declare energy of their own, and are left out.
fn with_even_gravity(preset: &str) -> (Value, f32) {
    let gravity = match preset {
        "retro_platformer" => 40.5,
        "modern_platformer" => 45.14,
        "arena_shooter" => return (json!(preset), 20.32),
        _ => 20.0,
    };
    (json!({"extends": preset, "modules": {"AirMove": {"fall_scale": 1, "soft_apex": 0}}}), gravity)
}

#[test]
fn left_alone_its_speed_and_height_together_never_grow() {
    each_preset_and_rate(&[290], |preset, rate, rng, seed| {
        let (preset, gravity) = with_even_gravity(preset);
        let mut run = scattered(hills(rng, false).preset(preset).rate(rate), rng, seed);
        let mut least = [f32::MAX; CHARACTERS];
        for _ in 0..(6.0 * rate) as u32 {
            run.tick();
            for frame in run.frames.clone() {
                let head = frame.position.y + frame.velocity.length_squared() / (2.0 * gravity);
                let least = &mut least[frame.character];
                // Ledge Grab declares that it lifts the body to its hang, and onto a low top.
                *least = if frame.view.hold.is_some() { head } else { least.min(head) };
                run.checks.suspect = Some(frame.character);
                assert!(head <= *least + 0.35, "it has gained {} m", head - *least);
            }
        }
    });
}

#[test]
fn with_the_stick_alone_it_climbs_no_steep_slope_further_than_its_speed_buys() {
    each_preset_and_rate(&[], |name, rate, rng, seed| {
        let (preset, gravity) = with_even_gravity(name);
        let slope = block([-200.0, -1.0, -60.0], [200.0, 0.0, 0.0])
            .turned_about(Vec3::ZERO, Quat::from_rotation_x(between(rng, 46.0, 85.0).to_radians()));
        let mut run = Scene::floor().and(slope).preset(preset).rate(rate).at(0.0, 0.0, 6.0).start();
        run.label = format!("-{seed}");
        let speed = run.stick(AHEAD).until(5.0, |frame| frame.position.z < 1.5).last().unwrap().view.speed;
        run.stick(heading(between(rng, -40.0, 40.0)));
        let jumps = rng.bool();
        let jump = if jumps { run.press(JUMP).tick().velocity.y + gravity / rate } else { 0.0 };
        let frames = run.seconds(5.0);
        // The air lets it gain a little speed on the way to the slope.
        let bought = ((speed + 1.0).powi(2) + jump.powi(2)) / (2.0 * gravity);
        assert!(
            frames.highest() <= if jumps { bought } else { 0.05 },
            "{name} climbed {} m",
            frames.highest()
        );
    });
}

#[test]
fn under_steady_input_nothing_repeats_more_than_four_times_a_second() {
    each_preset_and_rate(&[75, 147, 150, 225, 245, 404], |preset, rate, rng, seed| {
        let has_water = rng.bool();
        let mut run = scattered(hills(rng, has_water).preset(preset).rate(rate), rng, seed);
        for character in 0..CHARACTERS {
            run.focus = character;
            let way = heading(between(rng, 0.0, 360.0));
            let held = [&[][..], &[], &[JUMP], &[CROUCH], &[SPRINT]][rng.usize(..5)];
            run.stick(way * [1.0, 1.0, 0.3][rng.usize(..3)]).look(way).hold(held);
        }
        let mut seen: HashMap<_, Vec<(f64, Vec3)>> = HashMap::new();
        run.tick();
        for _ in 0..(8.0 * rate) as u32 {
            let before = run.frames.clone();
            run.tick();
            for (last, frame) in before.iter().zip(run.frames.clone()) {
                let entered = frame.active.iter().filter(|state| !last.active.contains(state));
                let events =
                    frame.events.iter().filter(|event| !["stepped", "state_changed"].contains(event));
                for &what in entered.chain(events) {
                    let times = seen.entry((frame.character, what)).or_default();
                    // Rough ground may be met that often in passing: a cycle comes back to where it was.
                    times.retain(|(time, at)| {
                        frame.time - time < 1.2
                            && at.distance(frame.position) < if what == "hit" { 0.2 } else { 1.0 }
                    });
                    times.push((frame.time, frame.position));
                    run.checks.suspect = Some(frame.character);
                    assert!(times.len() <= 5, "{what} repeats: {times:?}");
                }
            }
        }
    });
}

/// A preset whose speeds, accelerations and jumps are each from a quarter to four times the default.
fn retuned(preset: &str, rng: &mut Rng) -> Value {
    let mut run = Scene::void().preset(preset).start();
    let present = run.tick().verdicts.unwrap();
    let mut modules = json!({});
    for module in run
        .world()
        .resource::<ModuleRegistry>()
        .iter()
        .filter(|module| present.contains_key(module.info().name))
        // There is no wind here, and drawing its values would make each hard seed another case.
        .filter(|module| module.info().name != "WindDrift")
    {
        for field in module.schema().fields() {
            let is_scaled = ["m/s", "m/s²", "/s", "°/s"].contains(&field.unit)
                || (field.unit == "m" && module.info().family == "Jumps");
            if let (Setting::Number(value), true) = (&field.default, is_scaled) {
                let value = f64::from(*value);
                let value = if field.name == "acceleration" && rng.u8(..4) == 0 {
                    0.5
                } else {
                    value * 4_f64.powf(2.0 * rng.f64() - 1.0)
                };
                modules[module.info().name][field.name] = json!(value);
            }
        }
    }
    json!({"extends": preset, "modules": modules})
}

#[test]
fn a_turn_that_fits_in_one_tick_keeps_the_speed() {
    let values = json!({"steering": "facing", "turn_rate": 3200, "acceleration": 0.5, "start_speed": 0});
    for rate in [30.0, 240.0] {
        let mut run = Scene::floor().module("GroundMove", values.clone()).rate(rate).start();
        run.stick(AHEAD).seconds(1.0);
        near(run.stick(heading(100.0)).after(0.2).velocity.length(), 0.6, 0.02);
    }
}

#[test]
fn a_second_s_path_is_the_same_at_30_and_240_ticks_a_second() {
    // A landing or a catch falls on a slow tick, and what follows it begins late. Few paths show it.
    let (count, late) = (if is_soak() { 2000 } else { 100 }, RefCell::new(BTreeSet::new()));
    // These are picked as the worst, so they are held to the limit but are no part of the quick sample's share.
    let hard = [1124, 1732];
    each_seed_and(count, &hard, |seed| {
        let rng = &mut Rng::with_seed(seed as u64);
        let preset = retuned(PRESETS[seed % 5], rng);
        let scene = match rng.u8(..6) {
            0 => Scene::void()
                .and(block([-200.0, -30.0, -200.0], [200.0, 0.0, 200.0]).tagged("water"))
                .at(0.0, -3.0, 0.0),
            1 => Scene::floor().and(ramp(9.0, 20.0, 60.0).tagged("slippery")).at(0.0, 3.3, 0.0),
            2 => Scene::floor().at(0.0, 200.0, 0.0),
            3 => Scene::floor()
                .and(block([-9.0, 0.0, -1.0], [9.0, 60.0, -0.4]).tagged("ladder"))
                .at(0.0, 9.0, 0.0),
            _ => Scene::floor(),
        };
        let buttons = [&[][..], &[], &[JUMP], &[JUMP], &[CROUCH], &[SPRINT], &[IntentButton::DASH]];
        let cues = [(); 2].map(|()| {
            (
                heading(between(rng, -60.0, 60.0)) * [1.0, 1.0, 0.3, 0.0][rng.usize(..4)],
                buttons[rng.usize(..buttons.len())],
            )
        });
        let [slow, fast] = [30.0, 240.0].map(|rate| {
            let mut run = scene.clone().preset(preset.clone()).rate(rate).start();
            run.label = format!("-{seed}-{rate}");
            let path = cues.map(|(stick, held)| run.stick(stick).hold(held).seconds(0.5)).concat();
            (path, run)
        });
        let (slow, fast) = (&slow.0, &fast.0);
        let length: f32 = fast.windows(2).map(|pair| pair[0].position.distance(pair[1].position)).sum();
        // What happens between two slow ticks happens at the second, so a sudden change of velocity counts whole.
        let changes = fast.windows(2).map(|pair| pair[0].velocity.distance(pair[1].velocity));
        let slow_tick =
            fast.iter().map(|frame| frame.velocity.length()).chain(changes).fold(0.0, f32::max) / 30.0;
        for (slow, fast) in slow.iter().zip(fast.iter().skip(7).step_by(8)) {
            let apart = slow.position.distance(fast.position);
            let allowed = (0.05 * length).max(slow_tick) + 1e-3;
            assert!(apart <= 3.0 * allowed, "{apart} m apart after {} s of {length} m", slow.time);
            if apart > allowed && (is_soak() || !hard.contains(&seed)) {
                late.borrow_mut().insert(seed);
            }
        }
    });
    assert!(late.borrow().len() <= count / 100, "the seeds {:?} part", late.borrow());
}
