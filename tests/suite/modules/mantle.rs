//! Mantle.

use crate::harness::*;

fn scene(top: f32) -> Scene {
    Scene::floor().and(block([-3.0, 0.0, -5.0], [3.0, top, -1.0])).modules(&["Mantle"]).at(0.0, 0.0, -0.6)
}

#[test]
fn jump_while_pushing_pulls_up_onto_a_top_half_a_metre_to_chest_high() {
    for top in [0.5, 1.0, 1.4] {
        scene(top).each(|run| {
            assert!(!run.stick(AHEAD).seconds(0.3).ever_in("Mantle"));
            assert_eq!(run.tap(JUMP).tick().state, Some("Mantle"));
            near(run.stick(STILL).time_until(grounded), 0.4, 0.04);
            near_point(run.feet(), vec3(0.0, top, -1.2), 0.006);
        });
    }
    for top in [0.42, 1.5] {
        assert_eq!(scene(top).start().stick(AHEAD).tap(JUMP).tick().state, Some("AirMove"));
    }
    assert_eq!(scene(1.0).start().tap(JUMP).tick().state, Some("AirMove"), "not without pushing");
}

#[test]
fn in_the_air_it_takes_a_top_that_the_arc_will_not_clear() {
    let flight = |top| {
        let mut run = scene(top).start();
        run.press(JUMP).tick();
        run.stick(AHEAD).seconds(1.1)
    };
    let short = flight(2.2);
    assert!(short.ever_in("Mantle"));
    near(short.last().unwrap().position.y, 2.2, 1e-3);
    assert!(!flight(1.0).ever_in("Mantle"), "the jump clears it");
    assert!(!flight(2.4).ever_in("Mantle"), "it is over 1.125 m up at the apex");
}

#[test]
fn takes_a_table_but_needs_room_on_top() {
    let table = Scene::floor()
        .and(block([-3.0, 0.95, -5.0], [3.0, 1.0, -1.0]))
        .modules(&["Mantle"])
        .at(0.0, 0.0, -0.6);
    assert_eq!(table.start().stick(AHEAD).tap(JUMP).tick().state, Some("Mantle"));
    let mut run = table.and(block([-3.0, 2.5, -5.0], [3.0, 3.0, -1.0])).start();
    assert!(!run.stick(AHEAD).tap(JUMP).seconds(1.0).ever_in("Mantle"));
}

#[test]
fn is_given_up_when_something_comes_in_the_way() {
    let mut run = scene(1.2).start();
    run.stick(AHEAD).tap(JUMP).seconds(0.1);
    run.world()
        .spawn((avian3d::prelude::Collider::cuboid(3.0, 1.0, 1.0), Transform::from_xyz(0.0, 1.7, -1.5)));
    assert!(run.stick(STILL).until(1.5, grounded).ever_in("AirMove"));
    near(run.feet().y, 0.0, 1e-3);
}
