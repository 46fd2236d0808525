//! Ledges, ladders and climbing walls, on rough twins of their fixtures.

use Roughness::*;

use crate::harness::*;

const WALLS: [Roughness; 3] = [Lean, Bevel, Trim];

fn wall(top: f32) -> Piece {
    block([-6.0, -4.0, -5.0], [16.0, top, -1.0]).built(Role::Wall)
}

fn hanger(piece: Piece) -> Scene {
    Scene::floor().and(piece).modules(&["LedgeGrab", "LipGrab"]).at(0.0, 0.0, 0.5)
}

fn hang(run: &mut Run) {
    run.stick(AHEAD).seconds(0.15);
    run.press(JUMP).until(1.0, is_in("LedgeGrab"));
    run.stick(STILL).hold(&[]).seconds(0.5);
}

/// Plays until it stands on a top, and a little more.
fn top_out(run: &mut Run, top: f32) {
    run.until(6.0, |frame| frame.grounded && frame.position.y > top - 0.5);
    assert!(run.stick(STILL).seconds(0.3).always_grounded());
}

/// Whether its hands have come to this x of the clean wall.
fn is_at(x: f32, rough: &Rough) -> impl Fn(&Frame) -> bool {
    move |frame| {
        frame
            .view
            .hold
            .is_some_and(|hold| rough.place(vec3(x, hold.point.y, -1.0)).xz().distance(hold.point.xz()) < 0.6)
    }
}

/// Steers to its own right, as a player who watches it does.
fn traverse(run: &mut Run, is_there: impl Fn(&Frame) -> bool) {
    for _ in 0..(12.0 / run.dt()) as u32 {
        let right = run.now().facing.cross(Vec3::Y);
        if is_there(run.stick(right).seconds(0.0).last().unwrap()) {
            return;
        }
    }
    panic!("it is stuck at {}", run.feet());
}

#[test]
fn ledge_grab_catches_hangs_and_climbs() {
    hanger(wall(2.5)).course().also(&WALLS).also(&[Tilt]).hard(&[115]).play(|run, _| {
        hang(run);
        assert!(run.seconds(0.5).wander() < 0.005 && run.now().facing.z < -0.95);
        top_out(run.tap(JUMP), 2.5);
    });
}

#[test]
fn ledge_grab_catches_at_a_slant_and_lets_go() {
    hanger(wall(2.5)).at(-1.0, 0.0, 0.0).course().also(&WALLS).play(|run, _| {
        run.stick(heading(40.0)).seconds(0.2);
        run.press(JUMP).until(1.0, is_in("LedgeGrab"));
        assert!(run.stick(STILL).after(1.0).facing.z < -0.95);
        run.tap(CROUCH).until(1.0, is_in("GroundMove"));
        run.seconds(0.3);
    });
}

#[test]
fn lip_grab_catches_a_slab() {
    for thickness in [0.15, 0.5] {
        let slab = block([-6.0, 2.5 - thickness, -5.0], [16.0, 2.5, -1.0]).built(Role::Wall);
        hanger(slab).course().also(&[Lean, Bevel, Tilt]).play(|run, _| {
            run.stick(AHEAD).seconds(0.1);
            run.press(JUMP).until(1.0, is_in("LedgeGrab"));
            run.stick(STILL).seconds(1.0);
            top_out(run.tap(JUMP), 2.5);
        });
    }
}

#[test]
fn ledge_shimmy_goes_along_on_one_stick() {
    let course = hanger(wall(2.5)).modules(&["LedgeShimmy"]).course();
    course.also(&WALLS).also(&[Tilt]).cornered(1.5).hard(&[56, 85, 106]).play(|run, rough| {
        hang(run);
        run.stick(Vec3::X).until(12.0, is_at(9.5, rough));
        run.stick(STILL).seconds(0.3);
        top_out(run.tap(JUMP), 2.5);
    });
}

#[test]
fn mantle_pulls_up_from_the_ground_and_from_the_air() {
    let scene = |top| Scene::floor().and(wall(top)).modules(&["Mantle"]).at(0.0, 0.0, 0.5);
    scene(1.1).course().also(&WALLS).also(&[Tilt]).hard(&[23, 26, 43]).play(|run, _| {
        run.stick(AHEAD).seconds(0.6);
        top_out(run.tap(JUMP), 1.1);
    });
    scene(2.0).course().also(&WALLS).also(&[Tilt]).play(|run, _| {
        run.stick(AHEAD).seconds(0.6);
        top_out(run.press(JUMP), 2.0);
    });
}

fn ladder_scene() -> Scene {
    let ladder = block([-0.4, -0.5, -1.0], [0.4, 5.0, -0.88]).tagged("ladder").built(Role::Fitting);
    Scene::floor().and_all([wall(5.0), ladder]).modules(&["Ladder"]).at(0.1, 0.0, 1.0)
}

fn up_and_down(run: &mut Run, _: &Rough) {
    run.stick(AHEAD).until(6.0, |frame| frame.grounded && frame.position.y > 4.5);
    run.seconds(0.3);
    run.stick(BACK).until(6.0, |frame| frame.state == Some("GroundMove") && frame.position.y < 0.3);
    assert!(run.seconds(0.3).always_grounded());
}

#[test]
fn ladder_leads_onto_a_deck_and_back_down() {
    ladder_scene().course().also(&WALLS).play(up_and_down);
}

#[test]
fn ladder_leads_into_a_duct_and_back_out() {
    let roof = block([-6.0, 6.25, -5.0], [16.0, 9.0, -1.0]).built(Role::Fitting);
    ladder_scene().and(roof).modules(&["Crouch"]).course().also(&WALLS).play(up_and_down);
}

fn climber() -> Scene {
    Scene::floor().and(wall(6.0).tagged("climbable")).modules(&["ClimbWall"]).at(0.0, 0.0, 0.5)
}

fn mount(run: &mut Run) {
    run.stick(AHEAD).seconds(0.5);
    run.tap(JUMP).until(2.0, |frame| frame.state == Some("ClimbWall") && frame.position.y > 1.5);
}

#[test]
fn climb_wall_leads_to_the_top() {
    climber().course().also(&WALLS).also(&[Tilt]).hard(&[103]).play(|run, _| {
        mount(run);
        top_out(run, 6.0);
    });
}

#[test]
fn climb_wall_goes_round_a_corner_on_one_stick() {
    climber().course().cornered(2.0).play(|run, rough| {
        mount(run);
        let height = run.feet().y;
        run.stick(Vec3::X).until(12.0, is_at(9.5, rough));
        near(run.feet().y, height, 0.5);
    });
}

#[test]
fn climb_wall_leads_sideways_and_down() {
    climber().course().also(&WALLS).cornered(2.0).hard(&[50, 78]).play(|run, rough| {
        mount(run);
        traverse(run, is_at(9.5, rough));
        let away = -run.now().facing;
        run.stick(away).until(3.0, is_in("GroundMove"));
    });
}
