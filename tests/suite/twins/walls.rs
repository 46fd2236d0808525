//! Sliding down, kicking off and running along rough twins of a wall.

use Roughness::*;

use crate::harness::*;

fn wall() -> Piece {
    block([-6.0, -4.0, -5.0], [30.0, 12.0, -1.0]).built(Role::Wall)
}

#[test]
fn wall_slide_goes_down_to_the_floor() {
    let scene = Scene::floor().and(wall()).modules(&["WallSlide"]).module("Jump", json!({"height": 5.0}));
    scene.at(0.0, 0.0, 1.5).course().also(&[Lean, Trim]).hard(&[11, 19, 49]).play(|run, _| {
        run.stick(AHEAD).press(JUMP).until(1.5, is_in("WallSlide"));
        run.until(3.0, is_in("GroundMove"));
        assert!(run.feet().y < 0.25);
    });
}

#[test]
fn a_joint_in_a_wall_is_no_ledge() {
    let scene =
        Scene::floor().and(wall()).modules(&["LedgeGrab", "LipGrab"]).module("Jump", json!({"height": 5.0}));
    scene.at(0.0, 0.0, 1.5).course().also(&[Lean]).play(|run, _| {
        run.stick(AHEAD).press(JUMP).seconds(0.3);
        assert!(!run.until(3.0, is_in("GroundMove")).ever_in("LedgeGrab"));
    });
}

#[test]
fn wall_jump_kicks_off() {
    for values in [json!({}), json!({"min_speed": 3, "max_angle": 45, "mirrors": true})] {
        let scene = Scene::floor().and(wall()).module("WallJump", values).at(0.0, 0.0, 3.0);
        scene.course().also(&[Lean, Trim]).play(|run, _| {
            run.stick(AHEAD).until(1.0, |frame| frame.position.z < 0.7);
            run.press(JUMP).until(0.6, |frame| frame.events.contains(&"hit"));
            let kick = run.stick(STILL).press(JUMP).after(0.1);
            assert!(kick.view.flight == Some("wall_jump") && kick.velocity.z > 4.0, "{kick:?}");
            run.until(2.0, is_in("GroundMove"));
        });
    }
}

#[test]
fn wall_run_goes_its_whole_way() {
    let scene =
        Scene::floor().and(wall()).modules(&["WallRun"]).speed(7.0).module("Jump", json!({"height": 2.5}));
    scene.at(-5.0, 0.0, 0.5).course().also(&[Lean, Trim]).hard(&[11, 13, 82, 116]).play(|run, _| {
        run.stick(heading(65.0)).until(1.0, |frame| frame.position.z < 0.1);
        run.press(JUMP).until(0.7, is_in("WallRun"));
        let from = run.feet().x;
        run.stick(Vec3::X).until(1.6, is_in("AirMove"));
        assert!(run.feet().x - from > 0.85 * 1.5 * 6.3, "it ran {} m", run.feet().x - from);
    });
}
