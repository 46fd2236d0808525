//! The stepper takes the very step that the tick takes, live or on a copy of the scenery.

use allocation_counter::measure;
use avian3d::prelude::*;
use bevy::ecs::system::RunSystemOnce;
use bevy_character_modules::{
    CharacterSnapshot,
    commands::{LetGo, Nudge},
    stepping::{DetachedStepper, Stepper},
};
use fastrand::Rng;

use crate::{
    compositions::{clutter_with_rules, with_rulebook},
    harness::*,
    soak::*,
};

fn with_stepper<T: 'static>(run: &mut Run, job: impl FnMut(Stepper) -> T + Send + Sync + 'static) -> T {
    run.world().run_system_once(job).unwrap()
}

fn detach(run: &mut Run) -> DetachedStepper {
    with_stepper(run, |stepper| stepper.detach())
}

fn intent(run: &Run) -> Intent {
    run.simulation.world().get::<Intent>(run.entity()).unwrap().clone()
}

/// All that can be seen of a snapshot. The checksum has the exact pose and velocity.
fn bits(snapshot: &CharacterSnapshot) -> (u64, Vec3, Vec3, CharacterView) {
    (snapshot.checksum(), snapshot.position(), snapshot.velocity(), snapshot.view().clone())
}

fn start_in_clutter(seed: usize, rng: &mut Rng) -> Run {
    let preset = json!(PRESETS[seed % PRESETS.len()]);
    let has_rules = seed % 2 == 1;
    let scene = match has_rules {
        true => clutter_with_rules(rng).preset(with_rulebook(preset, rng)),
        false => clutter(rng).preset(preset),
    };
    let mut run = scene.rate([64.0, 30.0, 240.0][seed % 3]).start();
    run.checks.allows_flicker = has_rules;
    // One that has just been taken is gone for the stepper too, so it could not take the same step.
    for piece in run.simulation.pieces().to_vec() {
        run.world().entity_mut(piece).remove::<bevy_character_modules::rules::Pickup>();
    }
    let spot = somewhere(&mut run, rng);
    run.teleport(spot).tick();
    run
}

/// Now and then, does one of the things that a game does to a character.
fn meddle(run: &mut Run, rng: &mut Rng) {
    let way = heading(between(rng, 0.0, 360.0));
    match rng.u16(..400) {
        0 => _ = run.queue(Knock(way * 4.0 + Vec3::Y)),
        1 => _ = run.queue(Nudge(way * 0.3)),
        2 => _ = run.queue(LetGo),
        3 => run.character().get_mut::<LinearVelocity>().unwrap().0 = way * 3.0,
        4 | 5 => {
            let spot = somewhere(run, rng);
            run.queue(Teleport::to(spot).velocity(way));
        }
        _ => {}
    }
}

#[test]
fn each_tick_among_platforms_is_the_live_steppers_step_and_the_detached_ones() {
    // In seed 18, the probes for the verdicts gather a triangle that rules out a stride's short cut.
    each_seed_and(if is_soak() { 60 } else { 10 }, &[18], |seed| {
        let rng = &mut Rng::with_seed(seed as u64);
        follow_each_tick(&mut start_in_clutter(seed, rng), rng);
    });
}

/// Plays at random, and has both steppers take each tick too.
pub fn follow_each_tick(run: &mut Run, rng: &mut Rng) {
    for _ in 0..600 {
        fidget(run, rng);
        meddle(run, rng);
        let (before, input) = (run.snapshot(), intent(run));
        let events = run.tick().events;
        let expected = bits(&run.snapshot());

        let mut detached = detach(run);
        assert_eq!(bits(&detached.step(&before, &mut input.clone())), expected);
        let ruled = detached.emitted().map(bevy_character_modules::rules::RuleEvent::name);
        assert_eq!(Vec::from_iter(detached.events().iter().map(CharacterEvent::name).chain(ruled)), events);
        let live = with_stepper(run, move |mut stepper| stepper.step(&before, &mut input.clone()));
        assert_eq!(bits(&live), expected);
        assert_eq!(bits(&run.snapshot()), expected, "the character is untouched");
    }
}

#[test]
fn on_another_thread_it_foresees_ten_seconds_of_a_fixed_level_bit_for_bit() {
    each_seed(if is_soak() { 60 } else { 10 }, |seed| {
        let rng = &mut Rng::with_seed(seed as u64);
        let mut run = start_in_clutter(seed, rng);
        for piece in run.simulation.pieces().to_vec() {
            if run.world().get(piece) == Some(&RigidBody::Kinematic) {
                run.world().despawn(piece);
            }
        }
        run.seconds(0.1);
        let (mut stepper, mut ghost) = (detach(&mut run), run.snapshot());
        let play = |tick| {
            // It stands still for a while, so that the real one rests.
            match tick {
                300 => _ = run.stick(STILL).hold(&[]),
                301..450 => {}
                _ => fidget(&mut run, rng),
            }
            let input = intent(&run);
            run.tick();
            (input, bits(&run.snapshot()))
        };
        let played: Vec<_> = (0..640).map(play).collect();
        drop(run);
        let replay = move || {
            for (mut input, expected) in played {
                stepper.advance(&mut ghost, &mut input);
                assert_eq!(bits(&ghost), expected);
            }
        };
        std::thread::spawn(replay).join().unwrap();
    });
}

/// A lift 3 m ahead whose top goes from the floor to 4 m and back, every 4 s.
fn beside_a_lift() -> Run {
    let lift = block([-2.0, -0.5, -5.0], [2.0, 0.0, -1.0]);
    let lift = lift.with("motion", json!({"velocity": [0, 2, 0], "spin": [0, 20, 0], "reverse_every": 2}));
    Scene::floor().and(lift).modules(&["PlatformRide"]).start()
}

#[test]
fn it_foresees_a_ride_on_a_lift_that_turns_and_reverses() {
    let mut run = beside_a_lift();
    run.teleport(vec3(1.0, 0.1, -3.0)).seconds(0.5);
    let mut ghost = run.snapshot();
    let live = with_stepper(&mut run, move |mut stepper| {
        (0..192).for_each(|_| stepper.advance(&mut ghost, &mut Intent::default()));
        ghost.position()
    });
    near_point(live, run.after(3.0).position, 2e-3);
    near(live.y, 1.0, 0.05);
}

#[test]
fn a_detached_stepper_meets_a_lift_at_any_time() {
    let mut run = beside_a_lift();
    run.seconds(0.25);
    let mut stepper = detach(&mut run);
    near(stepper.time(&run.snapshot()) as f32, 0.25, 1e-6);
    for (time, height) in [(1.0, 2.0), (0.5, 1.0), (403.0, 2.0), (2.0, 4.0)] {
        let mut ghost = run.snapshot();
        ghost.queue(Teleport::to(vec3(0.0, height + 0.05, -3.0)));
        stepper.set_time(&ghost, time);
        (0..4).for_each(|_| stepper.advance(&mut ghost, &mut Intent::default()));
        near(stepper.time(&ghost) as f32, time as f32 + 4.0 / 64.0, 1e-4);
        near(ghost.position().y, height, 0.15);
    }
    let mut ghost = run.snapshot();
    ghost.queue(Teleport::to(vec3(0.0, 4.05, -3.0)));
    stepper.set_time(&ghost, 3.9);
    (0..16).for_each(|_| stepper.advance(&mut ghost, &mut Intent::default()));
    assert!(!ghost.view().grounded && ghost.position().y < 3.5, "the lift is at the bottom then");
}

#[test]
fn a_ghost_pushes_nothing_tells_the_game_nothing_and_allocates_nothing() {
    let crate_ = block([-0.4, 0.0, -2.8], [0.4, 0.8, -2.0]).with("mass", 5);
    let mut run = Scene::floor().and(crate_).preset("modern_platformer").start();
    let rested = run.after(2.0).position;
    let place = run.piece(1).get::<Position>().unwrap().0;
    let start = run.snapshot();
    let allocations = with_stepper(&mut run, move |mut stepper| {
        [(); 2].map(|()| {
            let (mut ghost, mut input) = (start.clone(), Intent::moving(AHEAD));
            let count = measure(|| (0..64).for_each(|_| stepper.advance(&mut ghost, &mut input))).count_total;
            near(ghost.position().z, -2.0 + GIRTH, 0.01);
            count
        })
    });
    assert!(allocations[0] > 0 && allocations[1] == 0, "{allocations:?}");
    let frame = run.tick();
    assert!(frame.position == rested && frame.events.is_empty());
    assert_eq!(run.piece(1).get::<Position>().unwrap().0, place);
}
