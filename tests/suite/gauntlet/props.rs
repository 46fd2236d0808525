//! Dynamic bodies, and other characters.

use avian3d::prelude::*;

use crate::harness::*;

const MASSES: [f32; 3] = [1.0, 20.0, 500.0];

fn crate_of(mass: f32) -> Piece {
    block([-0.5, 0.0, -2.5], [0.5, 1.0, -1.5]).with("mass", mass)
}

/// Plays on, and holds that the crate is never fired off or sunk. Returns where it ends.
fn watch_crate(run: &mut Run, seconds: f32, fastest: f32) -> Vec3 {
    for _ in 0..(seconds / run.dt()) as u32 {
        run.tick();
        let piece = run.piece(1);
        let (speed, height) =
            (piece.get::<LinearVelocity>().unwrap().length(), piece.get::<Position>().unwrap().y);
        assert!(speed < fastest && (0.48..0.6).contains(&height), "the crate goes {speed} m/s at {height} m");
    }
    let at = run.piece(1).get::<Position>().unwrap().0;
    run.variation.place.rotation.inverse() * at
}

#[test]
fn crates_are_pushed_by_their_weight() {
    for variation in Variation::all() {
        let [light, middle, heavy] = MASSES.map(|mass| {
            let mut run = Scene::floor().and(crate_of(mass)).varied(variation).start();
            -2.0 - watch_crate(run.stick(AHEAD), 1.0, 5.5).z
        });
        assert!(light >= middle - 0.1 && middle > 1.0 && heavy < 0.05, "{light} {middle} {heavy}");
    }
}

#[test]
fn a_crate_pinned_to_a_wall_stays_between_them() {
    for mass in [1.0, 20.0] {
        Scene::floor().and_all([crate_of(mass), block([-5.0, 0.0, -4.0], [5.0, 3.0, -3.0])]).each(|run| {
            near(watch_crate(run.stick(AHEAD), 2.0, 5.5).z, -2.5, 0.02);
            near(run.feet().z, -2.0 + GIRTH, 0.03);
        });
    }
}

#[test]
fn a_crate_bears_the_body() {
    for mass in MASSES {
        Scene::floor().and(crate_of(mass)).modules(&["PlatformRide"]).at(0.2, 1.5, -2.0).each(|run| {
            near_point(watch_crate(run, 2.0, 0.5), vec3(0.0, 0.5, -2.0), 0.02);
            near(run.feet().y, 1.0, 0.01);
        });
    }
}

#[test]
fn its_weight_tips_a_seesaw() {
    let plank = block([-0.5, 0.5, -2.0], [0.5, 0.6, 2.0]).with("mass", 30);
    let mut run = Scene::floor()
        .and_all([plank, block([-1.0, 0.0, -0.15], [1.0, 0.5, 0.15])])
        .modules(&["PlatformRide"])
        .at(0.0, 0.6, 1.7)
        .start();
    assert!(run.after(2.0).position.y < 0.25 && run.now().grounded);
}

#[test]
fn a_crate_knocks_it_aside_by_its_weight() {
    for variation in Variation::all() {
        let [light, middle, heavy] = MASSES.map(|mass| {
            // Always boxes: avian trips a fast hull by itself, well before it gets to the character.
            let floor = Piece::shape(json!({"Box": [100, 1, 100]}), Vec3::NEG_Y * 0.5);
            let cube = Piece::shape(json!({"Box": [1, 1, 1]}), vec3(0.0, 0.5, -2.0)).with("mass", mass);
            let mut run = Scene::void().and_all([floor, cube]).varied(variation).start();
            run.piece(1).insert(LinearVelocity(variation.place.rotation * BACK * 6.0));
            assert!(watch_crate(&mut run, 2.0, 6.1).z < run.feet().z - 0.79);
            run.feet().z
        });
        assert!(light < 0.03 && light < middle && middle < 0.3 && heavy > 0.8, "{light} {middle} {heavy}");
    }
}

fn least_gap(frames: &[Frame]) -> f32 {
    frames
        .iter()
        .flat_map(|a| frames[..a.character].iter().map(|b| a.position.distance(b.position)))
        .fold(f32::MAX, f32::min)
}

#[test]
fn characters_spawned_on_one_spot_part_gently_and_keep_no_speed() {
    for (count, variation) in [2, 20].into_iter().cycle().zip(Variation::all().take(4)) {
        let mut run = (1..count)
            .fold(Scene::floor(), |scene, _| scene.another_at(Vec3::ZERO))
            .varied(variation)
            .start();
        run.tick();
        for _ in 0..(5.0 / run.dt()) as u32 {
            let before = run.frames.clone();
            run.tick();
            assert!(
                before
                    .iter()
                    .zip(&run.frames)
                    .all(|(a, b)| a.position.distance(b.position) < 1.51 * run.dt()
                        && b.position.y.abs() < 1e-3)
            );
        }
        assert!(least_gap(&run.frames) > 0.6 && run.frames.iter().all(|frame| frame.velocity == Vec3::ZERO));
    }
}

#[test]
fn two_head_on_never_overlap_or_swap_sides() {
    for (speed, variation) in [5.0, 20.0].into_iter().cycle().zip(Variation::all()) {
        let mut run = Scene::floor()
            .speed(speed)
            .another_at(AHEAD * 9.0)
            .varied(Variation { place: default(), ..variation })
            .start();
        run.stick(AHEAD).stick_of(1, BACK);
        for _ in 0..(2.0 / run.dt()) as u32 {
            run.tick();
            assert!(run.frames[0].position.z - run.frames[1].position.z > 0.599);
        }
        assert!(run.frames.iter().all(|frame| frame.velocity.length() < 0.01));
    }
}

#[test]
fn one_stands_on_another_and_comes_down_when_that_leaves() {
    Scene::floor().another_at(Vec3::Y * 3.0).each(|run| {
        run.seconds(1.5);
        near(run.frames[1].position.y, 1.8, 0.01);
        assert!(run.frames[1].grounded && run.feet().length() < 0.01);
        run.stick(AHEAD).seconds(1.5);
        assert!(run.frames[1].position.y < 1e-3 && run.frames[1].velocity.length() < 1e-3);
    });
}
