//! Seeded random play, held to the per-tick checks. `SOAK=1` makes it a million character-ticks a level.

use avian3d::prelude::*;
use fastrand::Rng;

use crate::harness::*;

pub const PRESETS: [&str; 5] =
    ["retro_platformer", "modern_platformer", "first_person", "stealth", "arena_shooter"];
pub const BUTTONS: [IntentButton; 5] = [JUMP, CROUCH, SPRINT, DASH, ATTACK];
const CHARACTERS: usize = 16;
const EPISODE_TICKS: usize = 1000;

pub fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low.lerp(high, rng.f32())
}

pub fn vector(rng: &mut Rng, size: f32) -> Vec3 {
    Vec3::from([(); 3].map(|()| between(rng, -size, size)))
}

/// A walled yard of shapes at all angles, some marked and some moving.
pub fn clutter(rng: &mut Rng) -> Scene {
    let piece = |rng: &mut Rng| {
        let (at, size) = (vector(rng, 9.0).with_y(between(rng, -0.5, 2.5)), vector(rng, 3.5).abs() + 0.05);
        let points = |rng: &mut Rng| [(); 6].map(|()| vector(rng, 1.8));
        let shape = match rng.u8(..10) {
            0 => json!({"Sphere": size.x / 2.0}),
            1 => json!({"Cylinder": [size.x / 2.0, size.y]}),
            2 => json!({"Hull": points(rng)}),
            3 => json!({"Mesh": {"vertices": points(rng), "triangles": [[0, 1, 2], [1, 2, 3], [3, 4, 5]]}}),
            _ => json!({"Box": size}),
        };
        let turn = if rng.bool() {
            Quat::from_rotation_y(between(rng, 0.0, 6.3))
        } else {
            Quat::from_scaled_axis(vector(rng, 2.0))
        };
        let piece = Piece::shape(shape, at).turned_about(at, turn);
        match rng.u8(..20) {
            0..3 => piece.tagged("climbable"),
            3 => piece.tagged("ladder"),
            4 => piece.tagged("water"),
            5 => piece.with("motion", json!({"velocity": vector(rng, 2.0), "spin": vector(rng, 40.0) * Vec3::Y, "reverse_every": 2})),
            _ => piece,
        }
    };
    let walls = (0..4).map(|side| {
        block([-11.0, 0.0, 10.0], [11.0, 9.0, 11.0])
            .turned_about(Vec3::ZERO, Quat::from_rotation_y(side as f32 * std::f32::consts::FRAC_PI_2))
    });
    Scene::void()
        .and(block([-11.0, -1.0, -11.0], [11.0, 0.0, 11.0]))
        .and_all(walls)
        .and_all((0..40).map(|_| piece(rng)))
}

/// Changes the input of the character in focus now and then, as a restless player would.
pub fn fidget(run: &mut Run, rng: &mut Rng) {
    let dt = run.dt();
    if rng.f32() < 1.2 * dt {
        let way = heading(if rng.bool() { 45.0 * rng.u8(..8) as f32 } else { between(rng, 0.0, 360.0) });
        run.stick(way * [1.0, 1.0, 1.0, 1.0, 0.3, 0.0][rng.usize(..6)])
            .look(way + Vec3::Y * between(rng, -1.0, 1.0));
    }
    if rng.f32() < 1.5 * dt {
        run.hold(
            &BUTTONS
                .into_iter()
                .filter(|&button| rng.f32() < if button == JUMP { 0.5 } else { 0.12 })
                .collect::<Vec<_>>(),
        );
    }
}

/// A spot on top of, or just beside, one of the level's colliders.
pub fn somewhere(run: &mut Run, rng: &mut Rng) -> Vec3 {
    let mut solids =
        run.world().query_filtered::<(&Collider, &Position, &Rotation), Without<CharacterMotor>>();
    let solids: Vec<_> = solids.iter(run.simulation.world()).collect();
    loop {
        let (collider, position, rotation) = solids[rng.usize(..solids.len())];
        let bounds = collider.aabb(position.0, *rotation).grow(Vec3::splat(1.5));
        let from = (bounds.center() + vector(rng, 0.5) * bounds.size()).with_y(bounds.max.y);
        let hits = solids.iter().filter_map(|(collider, position, rotation)| {
            collider.cast_ray(**position, **rotation, from, Vec3::NEG_Y, 500.0, true)
        });
        if let Some(distance) =
            hits.map(|(distance, _)| distance).reduce(f32::min).filter(|distance| *distance > 0.0)
        {
            return from + Vec3::NEG_Y * (distance - 0.3);
        }
    }
}

fn soak(hard: &[usize], level: impl Fn(&mut Rng) -> Scene) {
    let episodes = if is_soak() {
        1_000_000_usize.div_ceil(CHARACTERS * EPISODE_TICKS).next_multiple_of(PRESETS.len())
    } else {
        PRESETS.len()
    };
    each_seed_and(episodes, hard, |seed| episode(seed, &level));
}

fn episode(seed: usize, level: impl Fn(&mut Rng) -> Scene) {
    let rng = &mut Rng::with_seed(seed as u64);
    let scene = level(rng).preset(PRESETS[seed % PRESETS.len()]).rate([64.0, 30.0, 64.0, 240.0][seed % 4]);
    let mut run = (1..CHARACTERS).fold(scene, |scene, _| scene.another_at(Vec3::ZERO)).start();
    run.label = format!("-{seed}");
    run.ignore_each_other();
    for tick in 0..EPISODE_TICKS {
        for character in 0..CHARACTERS {
            run.focus = character;
            if tick == 0 || (!run.now().grounded && run.now().view.flight_time > 4.0) {
                let spot = somewhere(&mut run, rng);
                run.teleport(spot);
            }
            fidget(&mut run, rng);
        }
        run.tick();
    }
    run.assert_all_free();
}

#[test]
fn in_the_playground() {
    soak(&[], |_| Scene::level("playground"));
}

#[test]
fn in_generated_clutter() {
    soak(&[17], clutter);
}

/// The level and glTF files in the folder that `SOAK_LEVELS` names, or else the sample glTF level.
#[cfg(feature = "gltf")]
#[test]
fn in_other_levels() {
    let folder = std::env::var("SOAK_LEVELS").unwrap_or_else(|_| "tests/files/v1".to_owned());
    let paths = std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path().display().to_string());
    let levels: Vec<_> = paths
        .filter(|path| {
            [".glb", ".gltf", ".level.ron", ".level.json"].iter().any(|ending| path.ends_with(ending))
        })
        .collect();
    assert!(!levels.is_empty(), "{folder} holds no level");
    for level in levels {
        soak(&[], |_| Scene::level(&level));
    }
}
