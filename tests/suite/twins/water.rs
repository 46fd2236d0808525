//! Swimming in, and getting out of, rough twins of a pool.

use Roughness::*;

use crate::harness::*;

/// Afloat in water whose surface is at 0, over a bed at some depth.
fn pool(depth: f32) -> Scene {
    let pieces = [
        block([-20.0, -depth - 1.0, -20.0], [20.0, -depth, 20.0]),
        block([-20.0, -depth - 0.5, -20.0], [20.0, 0.0, 20.0]).tagged("water"),
    ];
    Scene::void().and_all(pieces).modules(&["Swim"]).at(0.0, -depth.min(1.35) + 0.04, 2.0)
}

fn swim_out(run: &mut Run, over: f32) {
    run.stick(AHEAD).until(6.0, |frame| frame.state == Some("GroundMove") && frame.position.y > over);
    assert!(run.stick(STILL).seconds(0.3).always_grounded());
}

#[test]
fn swim_dives_rises_and_leaps() {
    pool(4.0).course().hard(&[31]).play(|run, _| {
        run.stick(AHEAD).hold(&[CROUCH]).until(2.0, |frame| frame.position.y < -3.0);
        run.hold(&[]).until(3.0, |frame| frame.view.phase == "surface");
        assert!(run.seconds(1.0).iter().all(|frame| frame.view.phase == "surface"));
        run.stick(STILL).tap(JUMP).until(0.5, |frame| frame.position.y > 0.0);
        run.until(1.0, is_in("Swim"));
    });
}

#[test]
fn swim_climbs_a_bank_and_a_raft() {
    for (bottom, top) in [(-4.0, 0.5), (-0.15, 0.25), (-4.0, -0.6)] {
        let bank = block([-6.0, bottom, -9.0], [16.0, top, -1.0]).built(Role::Wall);
        pool(4.0)
            .and(bank)
            .course()
            .also(&[Lean, Bevel, Trim])
            .hard(&[52, 66, 117])
            .play(|run, _| swim_out(run, top - 0.15));
    }
}

#[test]
fn swim_walks_up_stairs_and_back_in() {
    for (rise, tread) in [(0.18, 0.28), (0.25, 0.4)] {
        let step = |index: u8| {
            block([-3.0, -4.0, -9.0], [3.0, -2.0 + rise * f32::from(index), 0.5 - tread * f32::from(index)])
        };
        pool(4.0).and_all((0..=(2.3 / rise) as u8).map(step)).course().hard(&[5, 41, 55]).play(|run, _| {
            swim_out(run, 0.1);
            run.stick(BACK).until(4.0, |frame| frame.position.z > 1.0);
            assert_eq!(run.now().state, Some("Swim"));
        });
    }
}

#[test]
fn swim_gets_out_over_a_beach_and_a_steep_bank() {
    let lowered = |piece: Piece, by: f32| piece.shifted(Vec3::NEG_Y * by);
    pool(2.0).and(lowered(ramp(1.0, 25.0, 9.0), 2.0)).course().play(|run, _| swim_out(run, 0.3));
    let steep = lowered(ramp(1.0, 55.0, 2.4 / 55_f32.to_radians().sin()), 2.0);
    let top = block([-15.0, -2.0, -9.0], [15.0, 0.4, 1.0 - 2.4 / 55_f32.to_radians().tan()]);
    pool(2.0)
        .and_all([steep, top])
        .at(0.0, -1.31, 3.0)
        .course()
        .hard(&[89])
        .play(|run, _| swim_out(run, 0.3));
}

#[test]
fn swim_passes_a_flooded_crawlway() {
    let roof = block([-6.0, 0.15, -5.0], [16.0, 3.0, -1.0]);
    pool(1.1).and(roof).modules(&["Crouch"]).course().play(|run, _| {
        run.stick(AHEAD).until(4.0, |frame| frame.position.z < -6.0);
        assert_eq!(run.now().height, 1.8);
    });
}
