//! Climb Wall.

use avian3d::prelude::*;

use crate::harness::*;

fn wall() -> Piece {
    block([-4.0, 0.0, -4.0], [4.0, 6.0, -1.0])
}

fn scene() -> Scene {
    Scene::floor().and(wall().tagged("climbable")).modules(&["ClimbWall"]).at(0.0, 0.0, -0.5)
}

/// Mounts, climbs for a second and stops.
fn mount(run: &mut Run) {
    run.stick(AHEAD).tap(JUMP).until(0.1, is_in("ClimbWall"));
    run.seconds(1.0);
    run.stick(STILL).tick();
}

fn mounted(scene: Scene) -> Run {
    let mut run = scene.start();
    mount(&mut run);
    run
}

fn mounts(run: &mut Run, stick: Vec3) -> bool {
    run.stick(stick).tap(JUMP).tick().state == Some("ClimbWall")
}

#[test]
fn climbs_only_walls_marked_by_component_or_layer_and_they_stay_solid() {
    let plain = Scene::floor().and(wall()).module("ClimbWall", json!({"layers": 4})).at(0.0, 0.0, -0.5);
    assert!(!mounts(&mut plain.start(), AHEAD));
    let mut run = plain.start();
    run.piece(1).insert(CollisionLayers::new(4, LayerMask::ALL));
    assert!(mounts(&mut run, AHEAD));

    let mut run = scene().start();
    assert!(!run.stick(AHEAD).seconds(1.0).ever_in("ClimbWall"), "from the ground it takes a jump");
    near(run.feet().z, -1.0 + GIRTH, 1e-3);
}

#[test]
fn starts_within_its_reach_tilt_and_angle() {
    assert!(mounts(&mut scene().at(0.0, 0.0, -0.31).start(), AHEAD));
    assert!(!mounts(&mut scene().at(0.0, 0.0, -0.28).start(), AHEAD));
    assert!(mounts(&mut scene().start(), heading(55.0)));
    assert!(!mounts(&mut scene().start(), heading(65.0)));
    for (lean, is_climbed) in [(25.0_f32, true), (-25.0, true), (35.0, false)] {
        let leaning = wall()
            .tagged("climbable")
            .turned_about(vec3(0.0, 0.9, -1.0), Quat::from_rotation_x(-lean.to_radians()));
        let mut run = Scene::floor().and(leaning).modules(&["ClimbWall"]).at(0.0, 0.0, -0.33).start();
        assert_eq!(mounts(&mut run, AHEAD), is_climbed, "{lean}");
        if is_climbed {
            assert!(run.after(1.0).position.y > 1.5, "{lean}");
        }
    }
}

#[test]
fn starts_in_the_air_on_pushing_alone() {
    assert_eq!(scene().at(0.0, 3.0, -0.5).start().stick(AHEAD).tick().state, Some("ClimbWall"));
}

#[test]
fn toward_is_up_away_is_down_and_sideways_is_sideways_with_no_gravity() {
    scene().each(|run| {
        mount(run);
        near(run.feet().z, -0.65, 1e-3);
        assert!(run.seconds(1.0).wander() < 1e-3);
        for (stick, way) in [(AHEAD, Vec3::Y), (Vec3::X, Vec3::X), (BACK, Vec3::NEG_Y)] {
            near_point(run.stick(stick).after(0.5).velocity, way * 2.0, 0.01);
        }
    });
}

#[test]
fn may_read_the_stick_by_the_look() {
    let mut run = mounted(scene().module("ClimbWall", json!({"follows_look": true})));
    near_point(run.look(Vec3::X).stick(Vec3::X).after(0.3).velocity, Vec3::Y * 2.0, 0.01);
}

#[test]
fn follows_a_round_and_a_faceted_tower_five_centimetres_off() {
    let corners: Vec<_> =
        (0..32).map(|i| heading(22.5 * (i / 2) as f32) * 2.0 + Vec3::Y * (8 * (i % 2) - 4) as f32).collect();
    for (shape, tolerance) in [(json!({"Cylinder": [2, 8]}), 0.005), (json!({"Hull": corners}), 0.045)] {
        let center = vec3(0.0, 4.0, -2.5);
        let mut run = mounted(
            Scene::floor().and(Piece::shape(shape, center).tagged("climbable")).modules(&["ClimbWall"]),
        );
        let mut behind = false;
        for _ in 0..480 {
            let outward = (run.feet() - center).with_y(0.0);
            near(outward.length(), 2.35, tolerance);
            behind |= outward.z < -2.0;
            assert_eq!(run.stick(Vec3::Y.cross(outward.normalize())).tick().state, Some("ClimbWall"));
        }
        assert!(behind);
    }
}

#[test]
fn rests_at_the_end_of_the_marking_at_a_fin_and_under_a_plain_cap() {
    let around = [
        block([-9.0, 0.0, -4.0], [-4.0, 9.0, -1.0]),
        block([2.0, 0.0, -1.0], [2.2, 9.0, 1.0]),
        block([-4.0, 6.0, -4.0], [4.0, 9.0, -1.0]),
    ];
    scene().and_all(around).each(|run| {
        mount(run);
        for (stick, x) in [
            (Vec3::NEG_X, -4.0),
            (Vec3::X, 2.0 - GIRTH),
            (heading(-45.0), -4.0),
            (heading(45.0), 2.0 - GIRTH),
        ] {
            assert!(run.stick(stick).seconds(4.5).iter().all(is_in("ClimbWall")));
            assert!(run.seconds(0.5).wander() < 1e-3);
            near(run.feet().x, x, 0.08);
        }
        near(run.feet().y, 6.0 - 1.5, 0.08);
    });
}

#[test]
fn pulls_up_at_the_top_if_there_is_room_and_else_stops() {
    scene().each(|run| {
        mount(run);
        run.stick(AHEAD).until(3.0, |frame| frame.view.phase == "pull_up");
        near(run.feet().y, 6.0 - 1.5, 0.08);
        run.until(1.0, grounded);
        near(run.feet().y, 6.0, 1e-3);
    });
    let mut run = mounted(scene().and(block([-4.0, 7.0, -4.0], [4.0, 8.0, -1.0])));
    near(run.stick(AHEAD).after(4.0).position.y, 4.5, 0.04);
    assert_eq!(run.now().state, Some("ClimbWall"));
}

#[test]
fn climbing_down_onto_the_ground_ends_it() {
    let mut run = mounted(scene());
    let descent = run.stick(BACK).until(1.2, is_in("GroundMove"));
    assert!(!descent.ever_in("AirMove"));
    near(run.feet().y, 0.0, 1e-3);
}

#[test]
fn losing_the_wall_or_its_mark_drops_it() {
    let mut run = mounted(scene());
    run.piece(1).remove::<Climbable>();
    assert_eq!(run.tick().state, Some("AirMove"));
}

#[test]
fn crouch_lets_go_and_jump_leaps_off_with_a_pause_before_a_regrab() {
    let mut run = mounted(scene());
    near(run.stick(AHEAD).tap(CROUCH).tick().velocity.z, 1.0, 1e-3);
    near(run.time_until(is_in("ClimbWall")), 0.3, 0.02);
    let leap = run.stick(STILL).tap(JUMP).tick();
    near_point(leap.velocity, vec3(0.0, 3.0 - 20.0 * run.dt(), 4.0), 1e-3);
    assert!(leap.events.contains(&"jumped"));
}
