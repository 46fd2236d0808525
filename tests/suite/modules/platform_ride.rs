//! Platform Ride. The ways that a platform may be moved are in the gauntlet.

use serde_json::Value;

use crate::harness::*;

fn deck() -> Piece {
    block([-3.0, -0.5, -3.0], [3.0, 0.0, 3.0])
}

fn on(platform: Piece, values: Value) -> Run {
    Scene::void().and(platform).module("PlatformRide", values).start()
}

#[test]
fn carries_in_travel_and_turn_with_no_parent() {
    for (turns, facing) in [(true, Vec3::NEG_X), (false, AHEAD)] {
        let platform =
            deck().with("motion", json!({"velocity": [1, 0, 0], "spin": [0, 90, 0], "start": 0.5}));
        let mut run = Scene::void()
            .and(platform)
            .module("PlatformRide", json!({"turn_facing": turns}))
            .at(2.0, 0.0, 0.0)
            .start();
        let frame = run.after(1.5);
        near_point(frame.position, vec3(1.0, 0.0, -2.0), 2e-3);
        near_point(frame.facing, facing, 2e-3);
        assert!(frame.view.speed == 0.0 && frame.view.turn_rate.abs() < 0.01);
        assert!(!run.character().contains::<ChildOf>());
    }
}

#[test]
fn without_it_or_off_its_layers_the_platform_slides_out_but_stays_solid() {
    for mut run in [
        Scene::void().and(deck().moving(vec3(2.0, 1.0, 0.0))).start(),
        on(deck().moving(vec3(2.0, 1.0, 0.0)), json!({"layers": 2})),
    ] {
        near_point(run.after(1.0).position, Vec3::Y, 2e-3);
        assert!(!run.after(1.5).grounded);
    }
}

#[test]
fn a_side_or_a_ceiling_never_attaches() {
    let passing =
        [block([-50.0, 0.1, -2.0], [50.0, 3.0, -GIRTH]), block([-50.0, 2.0, -GIRTH], [50.0, 3.0, 2.0])];
    let mut run = Scene::floor()
        .and_all(passing.map(|piece| piece.moving(Vec3::X * 3.0)))
        .modules(&["PlatformRide"])
        .start();
    assert!(!run.stick(AHEAD).press(JUMP).seconds(1.0).ever_in("PlatformRide"));
    near(run.feet().x, 0.0, 1e-3);
}

#[test]
fn leaving_detaches_at_once_and_keeps_all_the_rise_or_none_of_the_velocity() {
    let jump = (2.0_f32 * 20.0 * 1.2).sqrt() - 2.0 * 20.0 / 64.0;
    for (keep, kept) in [("all", vec3(3.0, 2.0, 0.0)), ("upward", Vec3::Y * 2.0), ("none", Vec3::ZERO)] {
        let mut run = on(deck().moving(vec3(3.0, 2.0, 0.0)), json!({"keep_velocity": keep}));
        run.seconds(0.5);
        run.press(JUMP).tick();
        let frame = run.tick();
        assert_eq!(frame.active, ["AirMove"]);
        near_point(frame.velocity, kept + Vec3::Y * jump, 0.01);
    }
}

#[test]
fn a_jump_on_a_moving_platform_lands_where_it_left() {
    let mut run = on(deck().moving(Vec3::X * 5.0), json!({}));
    let before = run.after(0.5).position;
    let before = run.on_piece(0, before);
    let after = run.press(JUMP).after(1.5).position;
    near_point(run.on_piece(0, after), before, 0.01);
}

#[test]
fn a_late_jump_still_gets_the_velocity() {
    for (late, is_boosted) in [(0.1, true), (0.25, false)] {
        let mut run = on(deck(), json!({}));
        for _ in 0..32 {
            run.piece(0).get_mut::<Transform>().unwrap().translation.y += 4.0 / 64.0;
            run.tick();
        }
        run.seconds(late);
        assert_eq!(run.press(JUMP).after(0.05).velocity.y > 9.0, is_boosted, "after the lift has stopped");
    }
    let mut run = on(deck().moving(Vec3::Y * 4.0), json!({}));
    run.stick(AHEAD).until(2.0, |frame| !frame.grounded);
    run.seconds(0.05);
    assert!(run.press(JUMP).after(0.05).velocity.y > 9.0, "after walking off it");
}

#[test]
fn a_conveyor_carries_without_moving() {
    let frame = on(deck().with("conveyor", json!([2, 0, 0])), json!({})).after(1.0);
    near_point(frame.position, Vec3::X * 2.0, 1e-3);
    assert_eq!(frame.view.speed, 0.0);
}

#[test]
fn a_dynamic_body_carries_too() {
    let mut run = Scene::floor()
        .and(block([-2.0, 0.0, -2.0], [2.0, 0.5, 2.0]).with("mass", 400))
        .modules(&["PlatformRide"])
        .at(0.0, 0.5, 0.0)
        .start();
    run.seconds(0.3);
    run.piece(1).insert(avian3d::prelude::LinearVelocity(Vec3::X * 4.0));
    let feet = run.after(1.5).position;
    assert!(feet.x > 1.0);
    near_point(run.on_piece(1, feet), Vec3::Y * 0.25, 0.005);
}

#[test]
fn another_character_carries_by_its_travel_and_not_by_its_turn() {
    let scene = Scene::floor().module("GroundMove", json!({"turn_rate": 20000})).modules(&["PlatformRide"]);
    let mut run = scene.at(0.2, 1.85, 0.0).another_at(Vec3::ZERO).start();
    run.seconds(0.5);
    let frames = run.stick_of(1, BACK * 0.1).press(JUMP).seconds(1.0);
    assert!(frames.iter().all(|frame| frame.position.xz().length() < 0.6) && frames[9].facing == AHEAD);
}

#[test]
fn off_a_rising_lift_a_glide_sinks_through_the_world_and_a_jump_on_a_sinking_one_lands_softly() {
    let ground = block([-50.0, -31.0, -50.0], [50.0, -30.0, 50.0]);
    let lift = |speed: f32| {
        Scene::void()
            .and_all([deck().moving(Vec3::Y * speed), ground.clone()])
            .modules(&["PlatformRide", "Glide"])
            .start()
    };
    let mut run = lift(8.0);
    run.stick(AHEAD).until(2.0, |frame| !frame.grounded);
    run.seconds(0.3);
    near(run.press(JUMP).after(1.0).velocity.y, -2.0, 1e-3);

    let mut run = lift(-0.5);
    run.seconds(0.3);
    run.press(JUMP).until(1.0, grounded);
    let messages = run.world().resource::<Messages<CharacterMessage>>();
    let speed = messages.iter_current_update_messages().find_map(|message| match message.event {
        CharacterEvent::Landed { speed, .. } => Some(speed),
        _ => None,
    });
    near(speed.unwrap(), 48_f32.sqrt() + 0.15, 0.2);
}

#[test]
fn water_carries_with_its_basin_and_not_without() {
    for (bed_speed, carried) in [(3.0, 3.0), (0.0, 0.0)] {
        let water = block([-30.0, -4.0, -30.0], [30.0, 0.0, 30.0]).tagged("water").moving(Vec3::X * 3.0);
        let bed = block([-30.0, -5.0, -30.0], [30.0, -4.0, 30.0]).moving(Vec3::X * bed_speed);
        let mut run = Scene::void()
            .and_all([water, bed])
            .modules(&["Swim", "PlatformRide"])
            .at(0.0, -1.35, 0.0)
            .start();
        near(run.after(1.0).position.x, carried, 0.06);
    }
}
