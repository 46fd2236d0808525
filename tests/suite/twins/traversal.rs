//! The traversal modules, on rough twins of their fixtures.

use Roughness::*;

use crate::harness::*;

fn lands(run: &mut Run) {
    run.until(3.0, is_in("GroundMove"));
    assert!(run.stick(STILL).seconds(0.2).always_grounded());
}

/// The last tick on a path passes its end, and the first in the air follows.
fn flies_on_from(run: &Run, end: Vec3) {
    near_point(run.feet(), end, 0.2 + 2.0 * run.now().velocity.length() * run.dt());
}

#[test]
fn a_zipline_is_caught_and_ridden_to_its_end() {
    let line = path("zipline", &[[-2.0, 7.0, 0.0], [12.0, 3.0, 0.0]]);
    let scene =
        Scene::floor().and(line).and(block([-3.0, 0.0, -1.5], [-1.2, 4.0, 1.5])).modules(&["Zipline"]);
    scene.at(-1.5, 4.04, 0.0).course().also(&[Corner]).play(|run, rough| {
        run.press(JUMP).until(0.5, is_in("Zipline"));
        run.until(4.0, is_in("AirMove"));
        flies_on_from(run, rough.place(vec3(12.0, 1.0, 0.0)));
        lands(run);
    });
}

#[test]
fn a_rail_is_run_onto_and_ridden_to_its_end() {
    let rail = path("rail", &[[-1.0, 2.0, 0.0], [12.0, 1.0, 0.0]]);
    let scene = Scene::floor().and(rail).and(block([-4.0, 0.0, -1.5], [-0.5, 2.0, 1.5])).modules(&["Grind"]);
    scene.at(-3.0, 2.04, 0.0).course().also(&[Corner, Lean]).play(|run, rough| {
        run.stick(rough.place(vec3(-1.0, 2.0, 0.0)) - vec3(-3.0, 2.0, 0.0)).until(1.0, is_in("Grind"));
        run.stick(STILL).until(4.0, is_in("AirMove"));
        flies_on_from(run, rough.place(vec3(12.0, 1.0, 0.0)));
        lands(run);
    });
}

#[test]
fn a_beam_is_walked_to_its_end() {
    let beam = path("beam", &[[-1.0, 2.0, 0.0], [9.0, 2.0, 0.0]]);
    let scene =
        Scene::floor().and(beam).and(block([-4.0, 0.0, -1.5], [-0.5, 2.0, 1.5])).modules(&["Balance"]);
    scene.at(-2.0, 2.04, 0.0).course().also(&[Corner]).play(|run, rough| {
        run.stick(Vec3::X).until(1.0, is_in("Balance"));
        // The player steers for a place a little further on.
        let mut ahead = 0.0;
        for _ in 0..(9.0 / run.dt()) as u32 {
            let way = (rough.place(vec3(ahead, 2.0, 0.0)) - run.feet()).with_y(0.0);
            // The line through a mesh cuts a sharp corner, so its tip may be out of reach.
            let is_stopped = way.length() < 0.5 && run.now().view.speed < 0.1;
            ahead += if way.length() < 0.25 || is_stopped { 0.1 } else { 0.0 };
            if run.stick(way.normalize()).tick().state != Some("Balance") {
                break;
            }
        }
        near_point(run.feet(), rough.place(vec3(9.0, 2.0, 0.0)), 0.3);
        lands(run);
    });
}

#[test]
fn a_pole_is_climbed_gone_round_and_slid_down() {
    let scene = Scene::floor().and(path("pole", &[[0.0, 0.0, 0.0], [0.0, 7.0, 0.0]])).modules(&["Pole"]);
    scene.at(0.0, 0.04, 2.0).course().also(&[Lean]).play(|run, _| {
        run.stick(AHEAD).until(1.0, is_in("Pole"));
        run.until(4.0, |frame| frame.position.y > 5.3);
        run.stick(Vec3::X).until(1.5, |frame| frame.facing.z > 0.9);
        run.stick(STILL).hold(&[SPRINT]);
        lands(run);
    });
}

#[test]
fn bars_are_crossed_and_let_go_of() {
    let bars = block([-2.0, 3.0, -1.5], [7.0, 3.3, 1.5]).tagged("bars").built(Role::Fitting);
    let scene = Scene::floor().and(bars).modules(&["MonkeyBars"]);
    scene.at(0.0, 0.04, 0.0).course().also(&[Lean]).play(|run, _| {
        run.press(JUMP).until(0.5, is_in("MonkeyBars"));
        run.stick(Vec3::X).until(4.5, |frame| frame.position.x > 6.9);
        assert!(run.after(0.5).position.x < 7.35);
        lands(run.stick(STILL).tap(CROUCH));
    });
}

#[test]
fn a_rope_and_an_anchor_each_swing_it_across() {
    let rope = path("rope", &[[0.0, 9.0, 0.0], [0.0, 3.0, 0.0]]);
    let anchor = Piece::shape(json!("Point"), vec3(2.5, 10.0, 0.0)).tagged("anchor");
    for (piece, button) in [(rope, JUMP), (anchor, ATTACK)] {
        let scene =
            Scene::floor().and(piece).and(block([-6.0, 0.0, -1.5], [-2.0, 3.0, 1.5])).modules(&["Swing"]);
        scene.at(-4.0, 3.04, 0.0).course().hard(&[94]).play(|run, _| {
            run.stick(Vec3::X).look(Vec3::X).until(1.0, |frame| frame.position.x > -2.2);
            run.press(JUMP).seconds(0.3);
            run.tap(button).until(1.0, is_in("Swing"));
            run.until(2.0, |frame| frame.velocity.y > 1.0 && frame.position.x > 1.0);
            run.tap(JUMP);
            lands(run);
            assert!(run.feet().x > 4.0);
        });
    }
}

#[test]
fn a_fence_is_vaulted_at_a_sprint_and_from_rest() {
    let fence = block([-6.0, -1.0, -1.4], [16.0, 1.0, -1.0]).built(Role::Wall);
    let scene = Scene::floor().and(fence).modules(&["Vault", "Sprint"]).at(0.0, 0.04, 3.0);
    let course = scene.course().also(&[Lean, Bevel, Trim]).hard(&[85, 112]);
    course.play(|run, _| {
        let frames =
            run.stick(AHEAD).hold(&[SPRINT]).until(2.0, |frame| frame.position.z < -7.0 && frame.grounded);
        assert!(frames.ever_in("Vault"));
    });
    course.play(|run, _| {
        run.stick(AHEAD).seconds(1.5);
        run.tap(JUMP).until(0.1, is_in("Vault"));
        run.until(1.5, |frame| frame.position.z < -4.0 && frame.grounded);
    });
}

#[test]
fn a_roll_passes_under_a_low_beam() {
    let beam = block([-6.0, 1.05, -2.0], [16.0, 2.0, -1.0]);
    Scene::floor().and(beam).modules(&["Roll"]).at(0.0, 0.04, 0.0).course().play(|run, _| {
        let frames =
            run.tap(DASH).until(1.0, |frame| frame.state == Some("GroundMove") && frame.height > 1.7);
        assert!(frames.always_grounded() && run.feet().z < -3.5);
    });
}
