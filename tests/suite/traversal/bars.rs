//! Monkey bars.

use crate::harness::*;

fn under(bars: impl IntoIterator<Item = Piece>) -> Scene {
    Scene::floor().and_all(bars.into_iter().map(|piece| piece.tagged("bars"))).modules(&["MonkeyBars"])
}

#[test]
fn it_moves_any_way_under_a_slab_and_stops_at_its_edges() {
    under([block([-2.0, 3.0, -4.0], [2.0, 3.2, 1.0])]).each(|run| {
        run.press(JUMP).until(0.5, is_in("MonkeyBars"));
        near_point(run.stick(heading(30.0)).after(1.0).velocity, heading(30.0) * 2.0, 0.01);
        let corner = run.after(4.0);
        assert_eq!(corner.state, Some("MonkeyBars"));
        near_point(corner.position, vec3(2.0, 1.0, -4.0) + heading(30.0) * 0.27, 0.05);
        run.tap(JUMP).until(1.0, grounded);
        assert!(run.feet().z < -5.0);
    });
}

#[test]
fn it_crosses_single_rungs_and_a_slope_and_steps_off_onto_a_platform() {
    let rung =
        |index: u8| block([-0.5, 3.0, -0.03], [0.5, 3.05, 0.03]).shifted(AHEAD * 0.5 * f32::from(index));
    let slope = block([-1.0, 3.0, -9.0], [1.0, 3.2, -4.2])
        .turned_about(vec3(0.0, 3.0, -4.2), Quat::from_rotation_x(0.4));
    let top = block([-1.0, 4.87, -12.0], [1.0, 5.0, -8.6]);
    under((0..9).map(rung).chain([slope, top])).and(block([-2.0, 0.0, -14.0], [2.0, 3.0, -10.0])).each(
        |run| {
            run.press(JUMP).until(0.5, is_in("MonkeyBars"));
            assert!(!run.stick(AHEAD).until(6.0, grounded).ever_in("AirMove"));
            near(run.after(0.2).position.y, 3.0, 0.02);
        },
    );
}

#[test]
fn a_ladder_and_a_pole_lead_onto_bars_and_bars_onto_a_ladder() {
    let ladder = block([-0.4, 0.0, -1.1], [0.4, 6.0, -1.0]).tagged("ladder");
    for climbed in [ladder.clone(), path("pole", &[[0.0, 0.0, -1.0], [0.0, 6.0, -1.0]])] {
        let scene =
            under([block([-2.0, 6.0, -2.0], [2.0, 6.2, 6.0])]).and(climbed).modules(&["Ladder", "Pole"]);
        scene.each(|run| {
            assert!(!run.stick(AHEAD).until(4.0, is_in("MonkeyBars")).ever_in("AirMove"));
            assert!(!run.stick(BACK).until(4.0, |frame| frame.position.z > 4.0).ever_in("AirMove"));
            run.tap(CROUCH).until(2.0, grounded);
        });
    }
    let scene = under([block([-2.0, 3.0, -0.2], [2.0, 3.2, 4.0])]).and(ladder).modules(&["Ladder"]);
    let mut run = scene.at(0.0, 0.0, 2.0).start();
    run.press(JUMP).until(0.5, is_in("MonkeyBars"));
    assert!(!run.stick(AHEAD).until(2.0, is_in("Ladder")).ever_in("AirMove"));
}

#[test]
fn a_plain_ceiling_a_marked_wall_and_the_top_of_the_bars_are_not_held() {
    let wall = block([-2.0, 0.0, -1.0], [2.0, 9.0, -0.5]);
    let plain = under([]).and(block([-2.0, 3.0, -4.0], [2.0, 3.2, 1.0]));
    for scene in [plain, under([wall]), under([block([-9.0, 0.0, -9.0], [9.0, 1.0, 9.0])]).at(0.0, 1.0, 0.0)]
    {
        assert!(!scene.start().stick(AHEAD).press(JUMP).seconds(1.0).ever_in("MonkeyBars"));
    }
}

#[test]
fn a_body_that_is_taller_than_hang_depth_hangs_by_its_height() {
    let preset = json!({"extends": "adventure", "motor": {"height": 2.4}});
    let mut run = under([block([-2.0, 3.2, -4.0], [2.0, 3.4, 1.0])]).preset(preset).start();
    run.press(JUMP).until(0.5, is_in("MonkeyBars"));
    near(run.after(0.5).position.y, 3.2 - 2.44, 0.01);
}
