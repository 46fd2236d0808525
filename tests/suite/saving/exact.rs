//! A character that is saved at any tick goes on bit for bit in another app.

use std::collections::BTreeSet;

use avian3d::prelude::*;
use bevy_character_modules::{
    commands::{LetGo, Nudge, StartModule},
    rules::{ChangeMeter, SwitchModifier},
    saving::SavedCharacter,
    scenario::Simulation,
};
use fastrand::Rng;

use crate::{
    compositions::{MODIFIERS, clutter_with_rules, preset, with_rulebook},
    harness::*,
    soak::{BUTTONS, PRESETS, between, clutter, somewhere, vector},
};

const CHARACTERS: usize = 6;

/// What a player and a game do to a character between two ticks. Each has a home of its own, since only their
/// entities can part two that come back to one point in one tick.
fn meddle(mut character: EntityWorldMut, home: Vec3, spots: &[Vec3], rng: &mut Rng) {
    let way = heading(if rng.bool() { 45.0 * rng.u8(..8) as f32 } else { between(rng, 0.0, 360.0) });
    let is_lost = character.get::<Position>().is_some_and(|feet| feet.y < -20.0);
    let mut intent = character.get_mut::<Intent>().unwrap();
    match rng.u16(..1000) {
        _ if is_lost => Teleport::to(home).apply(character),
        0..18 => intent.movement = way * [1.0, 1.0, 1.0, 0.3, 0.0][rng.usize(..5)],
        18..22 => intent.look = way + Vec3::Y * between(rng, -1.0, 1.0),
        22..50 => {
            let chance = |button| if button == JUMP { 0.5 } else { 0.12 };
            intent
                .hold_only(&Vec::from_iter(BUTTONS.into_iter().filter(|&button| rng.f32() < chance(button))));
        }
        50 => intent.tap(IntentButton::new("wave")),
        51 => Knock(way * 9.0 + Vec3::Y * 5.0).apply(character),
        // Each lands a hair aside: between two on the very same point, only their entities can decide.
        52 | 53 => Teleport::to(spots[rng.usize(..spots.len())] + home * 1e-5).apply(character),
        54 => Nudge(vector(rng, 0.3)).apply(character),
        55 => LetGo.apply(character),
        56 => StartModule::of::<Jump>().apply(character),
        57 => character.get_mut::<LinearVelocity>().unwrap().0 += vector(rng, 6.0),
        58 => character.get_mut::<Transform>().unwrap().translation.y += 0.7,
        59..62 => SwitchModifier::on(MODIFIERS[rng.usize(..5)]).apply(character),
        62..66 => SwitchModifier::off(MODIFIERS[rng.usize(..5)]).apply(character),
        66 => ChangeMeter::add("m", between(rng, -80.0, 40.0)).apply(character),
        _ => {}
    }
}

/// Through bytes or through RON.
fn travelled(saved: &SavedCharacter, rng: &mut Rng) -> SavedCharacter {
    let read: SavedCharacter = match rng.u8(..3) {
        0 => SavedCharacter::from_bytes(&saved.to_bytes()).unwrap(),
        1 => postcard::from_bytes(&postcard::to_extend(saved, Vec::new()).unwrap()).unwrap(),
        _ => ron::from_str(&ron::to_string(saved).unwrap()).unwrap(),
    };
    assert_eq!((&read, read.checksum()), (saved, saved.checksum()));
    read
}

fn save(simulation: &Simulation, character: Entity) -> SavedCharacter {
    SavedCharacter::take(simulation.world(), character).unwrap()
}

/// Plays two apps alike. Now and then the second has all its characters replaced by saves from the first: on new
/// entities, or each on another's. Returns the states and phases that were saved in.
pub fn play_twice(
    scene: Scene,
    collide: bool,
    ticks: usize,
    rng: &mut Rng,
) -> BTreeSet<(&'static str, &'static str)> {
    let scene =
        (1..CHARACTERS).fold(scene.at(0.0, 9.0, 0.0), |scene, i| scene.another_at(vec3(i as f32, 9.0, 0.0)));
    let tuning = simulator().parse_preset(&scene.to_json()["characters"][0]["preset"].to_string()).unwrap();
    let layers = if collide { CollisionLayers::default() } else { CollisionLayers::new(2, 1) };
    let mut runs = [scene.start(), scene.shuffled(rng).start()];
    for run in &mut runs {
        for character in run.simulation.characters().to_vec() {
            run.world().entity_mut(character).insert(layers);
        }
        run.simulation.step();
    }
    let spots = Vec::from_iter((0..40).map(|_| somewhere(&mut runs[0], rng)));
    let [first, second] = runs.each_mut().map(|run| &mut run.simulation);
    let (originals, mut copies) = (first.characters().to_vec(), second.characters().to_vec());
    let mut seen = BTreeSet::new();
    for tick in 0..ticks {
        for (place, (&original, &copy)) in originals.iter().zip(&copies).enumerate() {
            let seed = rng.u64(..);
            for (simulation, character) in [(&mut *first, original), (&mut *second, copy)] {
                let character = simulation.app().world_mut().entity_mut(character);
                match tick {
                    0 => Teleport::to(spots[place]).apply(character),
                    _ => meddle(character, spots[place], &spots, &mut Rng::with_seed(seed)),
                }
            }
        }
        if rng.u8(..4) == 0 {
            let world = second.app().world_mut();
            copies.rotate_left(1);
            if rng.u8(..3) == 0 {
                for copy in &mut copies {
                    world.despawn(*copy);
                    let mut fresh = world.spawn(layers);
                    tuning.apply_to(&mut fresh);
                    *copy = fresh.id();
                }
            }
            for (&original, &copy) in originals.iter().zip(&copies) {
                let saved = travelled(&save(first, original), rng);
                saved.load(&mut world.entity_mut(copy)).unwrap();
                let view = first.world().get::<CharacterView>(original).unwrap();
                seen.extend(
                    [view.carrier, view.stance, view.state].into_iter().flatten().map(|it| (it, view.phase)),
                );
            }
        }
        first.app().update();
        second.app().update();
        for (place, (&original, &copy)) in originals.iter().zip(&copies).enumerate() {
            let (expected, found) = (save(first, original), save(second, copy));
            if found != expected {
                let [found, expected] = [found, expected].map(|saved| format!("{saved:#?}"));
                let lines = Vec::from_iter(found.lines().zip(expected.lines()));
                let at = lines.iter().position(|(found, expected)| found != expected).unwrap_or_default();
                let view = first.world().get::<CharacterView>(original).unwrap();
                let near = &lines[at.saturating_sub(4)..lines.len().min(at + 4)];
                let places = Vec::from_iter(originals.iter().map(|&it| save(first, it).position()));
                panic!(
                    "character {place} differs after tick {tick}: {near:#?}\n{view:?}\nall are at {places:?}"
                );
            }
            let shown = |simulation: &Simulation, it| simulation.world().get::<Position>(it).copied();
            assert_eq!(shown(second, copy), shown(first, original));
        }
    }
    seen
}

fn seeds(quick: usize) -> usize {
    if is_soak() { 30 * quick } else { quick }
}

#[test]
fn the_presets_go_on_bit_for_bit_in_the_playground() {
    let seen = std::sync::Mutex::new(BTreeSet::new());
    each_seed(seeds(5), |seed| {
        let scene = Scene::level("playground").preset(PRESETS[seed % 5]).rate([64.0, 60.0][seed % 2]);
        let states = play_twice(scene, false, 900, &mut Rng::with_seed(seed as u64));
        seen.lock().unwrap().extend(states.into_iter().map(|(state, _)| state));
    });
    let seen = seen.into_inner().unwrap();
    for state in ["GroundMove", "AirMove", "LedgeGrab", "Crouch", "Knockback", "PlatformRide"] {
        assert!(seen.contains(state), "{state} is not among {seen:?}");
    }
}

#[test]
fn any_modules_and_rules_go_on_bit_for_bit_in_clutter_that_is_spawned_in_another_order() {
    // In these, two characters reach a pickup in one tick.
    each_seed_and(seeds(16), &[126, 314], |seed| {
        let rng = &mut Rng::with_seed(seed as u64);
        let tuning = if seed % 4 == 0 { json!("modern_platformer") } else { preset(rng) };
        let scene = match seed % 2 {
            0 => clutter_with_rules(rng).preset(with_rulebook(tuning, rng)),
            _ => clutter(rng).preset(tuning),
        };
        play_twice(scene.rate([64.0, 30.0, 50.0][seed % 3]), false, 400, rng);
    });
}

#[test]
fn characters_that_collide_go_on_bit_for_bit() {
    each_seed(seeds(3), |seed| {
        let walls = (0..4).map(|side| {
            let turn = Quat::from_rotation_y(side as f32 * std::f32::consts::FRAC_PI_2);
            block([-8.0, 0.0, 2.0], [8.0, 4.2, 8.0]).turned_about(Vec3::ZERO, turn)
        });
        let pit = Scene::void().and(block([-2.0, -1.0, -2.0], [2.0, 0.0, 2.0])).and_all(walls);
        play_twice(pit.preset(PRESETS[seed % 5]), true, 600, &mut Rng::with_seed(seed as u64));
    });
}

#[test]
fn two_on_one_spot_at_different_heights_part_alike_whichever_was_spawned_first() {
    let ends = [[0.0, 0.3], [0.3, 0.0]].map(|[first, second]| {
        let scene = Scene::floor().preset("first_person").at(0.0, first, 0.0).another_at(Vec3::Y * second);
        let mut run = scene.start();
        run.seconds(1.0);
        let feet = |&character| run.simulation.world().get::<Position>(character).unwrap().0;
        Vec::from_iter(run.simulation.characters().iter().map(feet))
    });
    assert!(ends[0][0].distance(ends[0][1]) > 0.6, "{ends:?}");
    assert_eq!(ends[0], [ends[1][1], ends[1][0]]);
}

/// Tiles, stacked blocks and overlapping twins, all on a grid and some marked, so that exact ties are everywhere.
#[test]
fn ties_between_colliders_go_by_geometry() {
    each_seed(seeds(4), |seed| {
        let rng = &mut Rng::with_seed(seed as u64);
        let mut scene = Scene::void().preset("modern_platformer");
        for (x, z) in (-4..4).flat_map(|x| (-4..4).map(move |z| (2.0 * x as f32, 2.0 * z as f32))) {
            let tile = block([x, -1.0, z], [x + 2.0, 0.0, z + 2.0]);
            scene = scene.and(if rng.u8(..6) == 0 { tile.with("conveyor", json!([1, 0, 0])) } else { tile });
            if rng.u8(..4) == 0 {
                let tower = |top: f32| block([x, 0.0, z], [x + 2.0, top, z + 2.0]);
                scene =
                    scene.and(tower(4.0).tagged(["climbable", "no_grab"][rng.usize(..2)])).and(tower(2.0));
            }
        }
        play_twice(scene, false, 600, rng);
    });
}

#[test]
fn a_walker_is_at_most_200_bytes() {
    for (preset, rate) in PRESETS.into_iter().flat_map(|preset| [(preset, 64.0), (preset, 60.0)]) {
        let mut run = Scene::floor().preset(preset).at(3.3, 1.0, 7.7).rate(rate).start();
        run.stick(heading(37.0)).look(heading(40.0)).seconds(1.0);
        run.press(JUMP).seconds(1.5);
        run.hold(&[]).stick(heading(-71.0)).seconds(2.0);
        let size = run.save().to_bytes().len();
        println!("{preset} at {rate} Hz: {size} bytes");
        assert!(run.now().grounded && size <= 200, "{preset}: {size} bytes");
    }
}

#[test]
fn a_walker_stays_that_small_after_a_bump_and_presses_unless_a_window_is_open() {
    for preset in PRESETS {
        let mut run = Scene::floor().and(block([-9.0, 0.0, -4.0], [9.0, 9.0, -3.0])).preset(preset).start();
        run.stick(heading(20.0)).seconds(1.0);
        for button in [JUMP, CROUCH, SPRINT, ATTACK] {
            run.stick(heading(160.0)).tap(button).seconds(0.8);
        }
        run.seconds(4.0);
        let size = run.save().to_bytes().len();
        assert!(run.now().grounded && size <= 200, "{preset}: {size} bytes");
    }
    let scene = Scene::floor().module("Jump", json!({"buffer_time": 9})).at(0.0, 90.0, 0.0);
    let mut run = scene.start();
    run.tap(JUMP).seconds(2.8);
    let mut other = scene.start();
    // The checks have not seen the press that takes it off the ground again at once.
    other.load(&run.save()).checks.allows_flicker = true;
    assert_eq!(other.seconds(1.0).count("jumped"), 1);
}

#[test]
fn the_checksum_covers_the_state_of_a_module_and_no_entity() {
    let scene = Scene::floor().and(block([5.0, 0.0, 5.0], [6.0, 1.0, 6.0])).modules(&["Dash"]);
    let mut runs =
        [scene.start(), scene.shuffled(&mut Rng::with_seed(1)).and(block([9.0; 3], [10.0; 3])).start()];
    for run in &mut runs {
        run.press(JUMP).seconds(0.2);
        run.press(DASH).seconds(0.3);
    }
    assert_eq!(runs[0].save().checksum(), runs[1].save().checksum());
    runs[1].change_state::<Dash>(|dash| dash.recharge());
    assert_ne!(runs[0].save().checksum(), runs[1].save().checksum());
    assert_ne!(runs[0].save(), runs[1].save());
}
