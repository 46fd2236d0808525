//! The three laws, random compositions, saves and the stepper, in a yard that is full of paths.

use std::collections::{BTreeSet, HashMap};

use bevy_character_modules::Verdicts;
use fastrand::Rng;

use crate::{
    compositions::{MODIFIERS, is_traversal, preset, values, with_rulebook},
    harness::*,
    saving::exact::play_twice,
    soak::{between, clutter, fidget, somewhere, vector},
};

const RATES: [f32; 3] = [30.0, 64.0, 240.0];
const PRESETS: [&str; 3] = ["adventure", "parkour", "side_scroller"];
const ALL: [&str; 8] = ["Balance", "Grind", "MonkeyBars", "Pole", "Roll", "Swing", "Vault", "Zipline"];

fn count(quick: usize) -> usize {
    if is_soak() { 20 * quick } else { quick }
}

/// Paths of every kind, bars, anchors and fences, at random and through each other. Some move, if any `may_move`.
fn strewn(rng: &mut Rng, may_move: bool) -> Vec<Piece> {
    let piece = |index: usize| {
        let at = vector(rng, 8.0).with_y(0.0);
        let mut line = |tag, height: f32, step: Vec3| {
            let mut point = at + Vec3::Y * height;
            path(
                tag,
                &[(); 4].map(|()| {
                    point += (vector(rng, 1.0) + 0.05) * step + Vec3::Y * (step.y - step.x).max(0.0) * 1.5;
                    point.into()
                }),
            )
        };
        let piece = match index % 8 {
            0 => line("zipline", 3.2, vec3(6.0, 1.0, 6.0)),
            1 => line("rail", 0.7, vec3(5.0, 0.5, 5.0)),
            2 => line("beam", 0.5, vec3(4.0, 0.2, 4.0)),
            3 => line("pole", -2.0, vec3(0.2, 1.4, 0.2)),
            4 => line("rope", -1.0, vec3(0.1, 1.4, 0.1)),
            5 => Piece::shape(json!("Point"), at + Vec3::Y * between(rng, 3.0, 9.0)).tagged("anchor"),
            6 => Piece::shape(json!({"Box": [4, 0.2, 3]}), at + Vec3::Y * between(rng, 2.2, 3.2))
                .tagged("bars"),
            _ => Piece::shape(json!({"Box": [4, between(rng, 1.0, 2.6), 0.2]}), at),
        };
        let motion = json!({"velocity": vector(rng, 2.0), "spin": [0, 20, 0], "reverse_every": 2});
        if may_move && rng.u8(..5) == 0 { piece.with("motion", motion) } else { piece }
    };
    (0..32).map(piece).collect()
}

fn yard(rng: &mut Rng) -> Scene {
    let walls = (0..4).map(|side| {
        let turn = Quat::from_rotation_y(side as f32 * std::f32::consts::FRAC_PI_2);
        block([-11.0, 0.0, 10.0], [11.0, 14.0, 11.0]).turned_about(Vec3::ZERO, turn)
    });
    Scene::floor().and_all(walls).and_all(strewn(rng, false))
}

fn crowd(scene: Scene, seed: usize, rng: &mut Rng) -> Run {
    let mut spot = || vector(rng, 8.0).with_y(between(rng, 3.5, 7.0));
    let first = spot();
    let scene = (1..16).fold(scene.at(first.x, first.y, first.z), |scene, _| scene.another_at(spot()));
    let mut run = scene.rate(RATES[seed % 3]).start();
    run.label = format!("-{seed}");
    run.ignore_each_other();
    run.tick();
    run
}

#[test]
fn left_alone_a_rider_gains_no_energy() {
    let seen = std::sync::Mutex::new(BTreeSet::new());
    each_seed_and(count(6), &[31, 72], |seed| {
        let rng = &mut Rng::with_seed(seed as u64);
        let mut run = crowd(yard(rng).preset("adventure"), seed, rng);
        for character in 0..16 {
            run.focus = character;
            run.look(heading(between(rng, 0.0, 360.0))).hold(if character < 4 { &[ATTACK] } else { &[] });
        }
        let mut least = [(f32::MAX, None, 0.0); 16];
        for _ in 0..(6.0 / run.dt()) as u32 {
            run.tick();
            for frame in run.frames.clone() {
                let head = frame.position.y + frame.velocity.length_squared() / 44.0;
                let (least, state, since) = &mut least[frame.character];
                if std::mem::replace(state, frame.state) != frame.state {
                    *since = frame.time;
                }
                // A catch declares that it lifts the body to its place.
                let is_caught = frame.view.hold.is_some() && frame.time - *since < 0.5;
                let is_climb = frame.view.hold.is_some_and(|hold| hold.kind == "ledge");
                *least = if is_caught || is_climb { head } else { least.min(head) };
                run.checks.suspect = Some(frame.character);
                assert!(head <= *least + 0.35, "it has gained {} m in {:?}", head - *least, frame.state);
                seen.lock().unwrap().extend(frame.state);
            }
        }
    });
    let seen = seen.into_inner().unwrap();
    assert!(["Zipline", "Grind", "Swing"].iter().all(|state| seen.contains(state)), "{seen:?}");
}

#[test]
fn under_steady_input_no_state_comes_round_more_than_four_times_a_second() {
    each_seed_and(count(9), &[66], |seed| {
        let rng = &mut Rng::with_seed(seed as u64);
        let mut run = crowd(yard(rng).preset(PRESETS[[0, 0, 1, 0, 2][seed % 5]]), seed, rng);
        for character in 0..16 {
            run.focus = character;
            let way = heading(between(rng, 0.0, 360.0));
            let held = [&[][..], &[], &[JUMP], &[CROUCH], &[SPRINT], &[ATTACK]][rng.usize(..6)];
            run.stick(way * [1.0, 1.0, 0.3][rng.usize(..3)]).look(way).hold(held);
        }
        let mut entered: HashMap<_, Vec<(f64, Vec3)>> = HashMap::new();
        for _ in 0..(7.0 / run.dt()) as u32 {
            let before = run.frames.clone();
            run.tick();
            for (_, frame) in
                before.iter().zip(run.frames.clone()).filter(|(last, now)| last.state != now.state)
            {
                let times = entered.entry((frame.character, frame.state)).or_default();
                times.retain(|(time, at)| frame.time - time < 1.2 && at.distance(frame.position) < 1.0);
                times.push((frame.time, frame.position));
                run.checks.suspect = Some(frame.character);
                assert!(times.len() <= 5, "{:?} repeats: {times:?}", frame.state);
            }
        }
    });
}

#[test]
fn a_seconds_ride_is_the_same_at_30_and_240_ticks_a_second() {
    each_seed_and(count(40), &[214, 638, 686], |seed| {
        let rng = &mut Rng::with_seed(seed as u64);
        let module = ALL[seed % 8];
        let slope = [[0.0, 9.0, 20.0], [0.0, 5.0, 0.0], [1.0, 4.0, -2.0], [0.0, 2.5, -60.0]];
        let (piece, height, button) = match module {
            "Balance" => (path("beam", &slope), 5.0, None),
            "Grind" => (path("rail", &slope), 5.0, None),
            "Zipline" => (path("zipline", &slope), 3.0, None),
            "MonkeyBars" => (block([-20.0, 6.0, -20.0], [20.0, 7.0, 20.0]).tagged("bars"), 4.0, None),
            "Pole" => (path("pole", &[[0.0, 0.0, -0.3], [0.0, 30.0, -0.3]]), 9.0, None),
            "Swing" => {
                (Piece::shape(json!("Point"), vec3(0.0, 14.0, -4.0)).tagged("anchor"), 9.0, Some(ATTACK))
            }
            "Roll" => (block([9.0; 3], [10.0; 3]), 0.0, Some(DASH)),
            _ => (block([-20.0, 0.0, -0.8], [20.0, 1.0, -0.6]), 0.0, Some(JUMP)),
        };
        let mut tuned = json!({});
        for field in simulator().modules().get(module).unwrap().schema().fields() {
            if let bevy_character_modules::metadata::Setting::Number(value) = field.default
                && ["m/s", "m/s²", "/s", "°/s"].contains(&field.unit)
            {
                tuned[field.name] = json!(value * 4_f32.powf(between(rng, -1.0, 1.0)));
            }
        }
        let sticks = [heading(between(rng, -25.0, 25.0)), heading(between(rng, 0.0, 360.0))];
        let [slow, fast] = [30.0, 240.0].map(|rate| {
            let scene = Scene::floor().and(piece.clone()).module(module, tuned.clone());
            let mut run = scene.at(0.0, height, 0.0).rate(rate).start();
            run.look(AHEAD).hold(button.as_slice());
            let frames = sticks.map(|stick| run.stick(stick).seconds(0.5)).concat();
            assert!(frames.ever_in(module), "{module}");
            frames
        });
        let length: f32 = fast.windows(2).map(|pair| pair[0].position.distance(pair[1].position)).sum();
        let slow_tick = fast.iter().map(|frame| frame.velocity.length()).fold(0.0, f32::max) / 30.0;
        for (slow, fast) in slow.iter().zip(fast.iter().skip(7).step_by(8)) {
            let apart = slow.position.distance(fast.position);
            assert!(
                apart <= (0.05 * length).max(slow_tick) + 1e-3,
                "{module}: {apart} m apart after {} s",
                slow.time
            );
        }
    });
}

#[test]
fn random_play_in_clutter_keeps_the_motors_promises_and_never_sticks() {
    let seen = std::sync::Mutex::new(BTreeSet::new());
    each_seed_and(count(4), &[12, 30, 40], |seed| {
        let rng = &mut Rng::with_seed(seed as u64);
        let scene = if seed % 2 == 0 { clutter(rng) } else { Scene::floor() };
        let mut run =
            crowd(scene.and_all(strewn(rng, true)).preset(PRESETS[[0, 0, 1, 0][seed % 4]]), seed, rng);
        for _ in 0..700 {
            for character in 0..16 {
                run.focus = character;
                if run.feet().length() > 16.0 {
                    let spot = somewhere(&mut run, rng);
                    run.teleport(spot.clamp_length_max(12.0));
                }
                fidget(&mut run, rng);
            }
            run.tick();
            seen.lock().unwrap().extend(run.frames.iter().filter_map(|frame| frame.state));
        }
        run.assert_all_free();
    });
    let seen = seen.into_inner().unwrap();
    assert!(ALL.iter().all(|state| seen.contains(state)), "{seen:?}");
}

/// Any composition, with rules, and with any values in the traversal modules.
fn composition(rng: &mut Rng) -> serde_json::Value {
    let base = if rng.bool() { json!("adventure") } else { preset(rng) };
    let mut preset = with_rulebook(base, rng);
    preset["rules"] = if rng.bool() { json!({}) } else { preset["rules"].take() };
    for module in simulator().modules().iter().filter(|module| is_traversal(module)) {
        preset["modules"][module.info().name] =
            if rng.bool() { values(module.schema(), rng) } else { json!({}) };
    }
    preset
}

#[test]
fn any_values_stay_finite_and_outside_solids() {
    each_seed_and(count(16), &[290], |seed| {
        let rng = &mut Rng::with_seed(seed as u64);
        let scene = clutter(rng).and_all(strewn(rng, true)).preset(composition(rng));
        let mut run = scene.at(0.0, 5.0, 0.0).rate(RATES[seed % 2]).start();
        run.label = format!("-{seed}");
        run.checks.allows_flicker = true;
        for _ in 0..500 {
            match rng.u16(..300) {
                0 => _ = run.switch(composition(rng)),
                1..4 => _ = run.teleport(vector(rng, 8.0).with_y(3.0)),
                4..8 => _ = run.turn(MODIFIERS[rng.usize(..5)], rng.bool()),
                _ => (0..3).for_each(|_| fidget(&mut run, rng)),
            }
            run.tick();
        }
    });
}

#[test]
fn each_goes_on_bit_for_bit_from_a_save() {
    let seen = std::sync::Mutex::new(BTreeSet::new());
    each_seed_and(count(4), &[25], |seed| {
        let rng = &mut Rng::with_seed(seed as u64);
        let scene =
            Scene::void().and(block([-14.0, -1.0, -14.0], [14.0, 0.0, 14.0])).and_all(strewn(rng, true));
        let states = play_twice(scene.preset("adventure"), false, 900, rng);
        seen.lock().unwrap().extend(states.into_iter().map(|(state, _)| state));
    });
    let seen = seen.into_inner().unwrap();
    assert!(ALL.iter().all(|state| seen.contains(state)), "{seen:?}");
}

#[test]
fn the_steppers_take_each_tick_among_paths_that_move() {
    let seen = std::sync::Mutex::new(BTreeSet::new());
    each_seed(count(4), |seed| {
        let rng = &mut Rng::with_seed(seed as u64);
        let scene = Scene::floor().and_all(strewn(rng, true)).preset("adventure");
        let mut run = scene.at(0.0, 5.0, 0.0).rate(RATES[seed % 2]).start();
        run.tick();
        crate::stepper::follow_each_tick(&mut run, rng);
        seen.lock().unwrap().extend(run.states.iter().map(|(_, state)| *state));
    });
    let seen = seen.into_inner().unwrap();
    assert!(ALL.iter().filter(|state| seen.contains(*state)).count() >= 5, "{seen:?}");
}

/// Without verdicts, the arbiter skips the states that say that they need a prompt.
#[test]
fn every_module_starts_in_the_same_tick_with_and_without_verdicts() {
    each_seed_and(count(3), &[14, 28, 55, 56], |seed| {
        let rng = &mut Rng::with_seed(seed as u64);
        let preset = json!({"extends": "adventure", "modules": {"Dash": {"priority": 30 + 2 * (seed % 2)}, "Sprint": {"mode": "toggle"}}});
        let scene = clutter(rng).and_all(strewn(rng, true)).preset(preset);
        let mut runs = [(); 2].map(|()| crowd(scene.clone(), 0, &mut Rng::with_seed(seed as u64)));
        runs[0].label = format!("-{seed}-asked");
        for character in runs[0].simulation.characters().to_vec() {
            runs[0].world().entity_mut(character).insert(Verdicts::default());
        }
        for character in runs[1].simulation.characters().to_vec() {
            runs[1].world().entity_mut(character).remove::<Verdicts>();
        }
        for _ in 0..400 {
            let moves = rng.u64(..);
            let [asked, skipped] = runs.each_mut().map(|run| {
                let rng = &mut Rng::with_seed(moves);
                for character in 0..16 {
                    run.focus = character;
                    fidget(run, rng);
                }
                run.tick();
                Vec::from_iter(run.frames.iter().map(|frame| (frame.position, frame.active.clone())))
            });
            assert_eq!(asked, skipped);
        }
    });
}
