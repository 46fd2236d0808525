//! The shipped presets against their target figures, at three tick rates.

use bevy_character_modules::scenario::Measurements;

use crate::harness::*;

const RATES: [f32; 3] = [30.0, 64.0, 240.0];

#[track_caller]
fn within_3_percent(found: f32, target: f32) {
    near(found, target, 0.03 * target);
}

#[track_caller]
fn on_time(found: f32, target: f32, rate: f32) {
    near(found, target, (0.03 * target).max(1.001 / rate));
}

fn measured(name: &str, rate: f32) -> Measurements {
    simulator()
        .measure_at(&simulator().parse_preset(&json!({"extends": name}).to_string()).unwrap(), rate.into())
}

/// Apex and air time.
fn jump(measured: &Measurements, name: &str) -> (f32, f32) {
    measured
        .jumps
        .iter()
        .find(|jump| jump.name == name)
        .map(|jump| (jump.apex, jump.air_time))
        .unwrap_or_else(|| panic!("no {name}"))
}

fn at_full_speed(name: &str, rate: f32) -> Run {
    let mut run = Scene::floor().preset(name).rate(rate).at(0.0, 0.0, 90.0).start();
    run.stick(AHEAD).seconds(1.6);
    run
}

fn retro() -> Scene {
    Scene::floor().preset("retro_platformer")
}

#[test]
fn retro_runs_and_jumps_to_its_figures() {
    let table = [
        ("Jump, standing", 2.72, 0.73),
        ("Jump, running", 3.8, 0.87),
        ("Double, standing", 4.1, 0.9),
        ("Double, running", 5.4, 1.03),
        ("Triple", 7.09, 1.18),
        ("Backflip", 5.76, 1.07),
        ("Side flip", 5.76, 1.07),
        ("Wall jump", 5.76, 1.07),
        ("Long jump", 2.7, 1.03),
        ("Dive", 0.68, 0.37),
    ];
    for rate in RATES {
        let measured = measured("retro_platformer", rate);
        within_3_percent(measured.top_speed, 10.8);
        on_time(measured.time_to_top_speed.unwrap(), 1.37, rate);
        within_3_percent(jump(&measured, "Jump, tapped").0, 0.7);
        for (name, apex, air_time) in table {
            within_3_percent(jump(&measured, name).0, apex);
            on_time(jump(&measured, name).1, air_time, rate);
        }
    }
}

#[test]
fn retro_steers_brakes_and_falls_to_its_figures() {
    for rate in RATES {
        let start = || retro().rate(rate).start();
        let full = || at_full_speed("retro_platformer", rate);
        near(start().stick(AHEAD).tick().view.speed, 2.7 + 9.26 / rate, 0.01);
        within_3_percent(-full().stick(Vec3::X).tick().view.turn_rate, 337.5);
        within_3_percent(
            (10.8 - full().stick(heading(105.0)).after(0.125).view.speed) / ((0.125 * rate).round() / rate),
            40.5,
        );
        within_3_percent(start().hold(&[CROUCH]).stick(AHEAD).after(1.0).view.speed, 1.08);
        within_3_percent(full().press(JUMP).tick().view.speed - 11.7 / rate, 0.8 * 10.8);
        within_3_percent(full().tap(IntentButton::ATTACK).tick().view.speed, 15.8);

        let mut run = full();
        run.hold(&[CROUCH]).tick();
        let sliding = run.now().view.speed;
        within_3_percent(run.tap(JUMP).tick().view.speed, 1.5 * sliding);
        let mut run = start();
        run.hold(&[CROUCH]).tick();
        within_3_percent(run.tap(JUMP).tick().velocity.z, 5.4);

        let mut run = retro().at(0.0, 90.0, 0.0).rate(rate).start();
        within_3_percent(run.stick(AHEAD).after(0.5).view.speed, 0.5 * (15.2 - 3.5));
        let fast = run.after(0.5).view.speed;
        within_3_percent(run.after(0.5).view.speed - fast, 0.5 * (15.2 - 3.5 - 10.1));
        let frame = run.stick(Vec3::X).after(0.5);
        within_3_percent(frame.velocity.x, 3.4);
        within_3_percent(-frame.velocity.y, 25.3);
        assert_eq!(frame.facing, AHEAD);
        on_time(run.tap(CROUCH).time_until(|frame| frame.velocity.y < 0.0), 0.5, 0.999 * rate);
        within_3_percent(-run.now().velocity.y, 16.9);

        let mut run =
            retro().and(block([-50.0, 0.0, -50.0], [50.0, 5.0, 50.0]).tagged("water")).rate(rate).start();
        within_3_percent(run.stick(AHEAD).after(1.0).view.speed, 4.0);
        within_3_percent(run.hold(&[SPRINT]).after(1.0).view.speed, 9.45);
    }
}

#[test]
fn a_retro_wall_kick_needs_speed_squareness_and_timing_and_is_mirrored() {
    for (run_up, angle, late, kicks) in [
        (12.0, 30.0, 0.15, true),
        (12.0, 30.0, 0.2, false),
        (12.0, 50.0, 0.05, false),
        (0.5, 0.0, 0.05, false),
    ] {
        let mut run = retro()
            .and(block([-60.0, 0.0, -9.0], [60.0, 30.0, 0.0]))
            .at(0.0, 0.0, run_up)
            .facing(heading(angle))
            .start();
        run.stick(heading(angle)).until(3.0, |frame| frame.position.z < 2.0);
        run.press(JUMP).until(1.0, |frame| frame.events.contains(&"hit"));
        run.stick(STILL).seconds(late - 1.0 / 64.0);
        let frame = run.press(JUMP).tick();
        assert_eq!(frame.view.flight == Some("wall_jump"), kicks, "{run_up} {angle} {late}");
        if kicks {
            near_point(frame.velocity.with_y(0.0), heading(180.0 - angle) * 8.1, 0.1);
        }
    }
}

#[test]
fn each_retro_jump_hangs_and_is_cut_as_its_table_says() {
    fn bound(run: &mut Run) {
        run.press(JUMP).until(2.0, grounded);
    }
    let flights: [(&str, fn(&mut Run), bool, bool); 9] = [
        ("jump", |_| {}, true, true),
        ("double_jump", bound, true, true),
        ("triple_jump", |run| (0..2).for_each(|_| bound(run)), false, false),
        ("backflip", |run| _ = run.stick(STILL).hold(&[CROUCH]).seconds(1.2), false, false),
        ("side_flip", |run| _ = run.stick(BACK).tick(), true, false),
        ("long_jump", |run| _ = run.hold(&[CROUCH]).tick(), true, false),
        (
            "wall_jump",
            |run| {
                let at = run.feet() + AHEAD * 2.5;
                run.world().spawn((
                    avian3d::prelude::Collider::cuboid(9.0, 30.0, 1.0),
                    Transform::from_translation(at),
                ));
                run.press(JUMP).until(1.0, |frame| frame.events.contains(&"hit"));
            },
            true,
            true,
        ),
        ("dive", |run| _ = run.tap(IntentButton::ATTACK), false, false),
        ("ground_pound", |run| _ = [run.press(JUMP).after(0.4), run.tap(CROUCH).tick()], false, false),
    ];
    for (name, lead_up, hangs, is_cut) in flights {
        let fly = |is_held: bool| {
            let mut run = at_full_speed("retro_platformer", 64.0);
            lead_up(&mut run);
            let stance = run.now().view.stance.map(|_| CROUCH);
            if !matches!(name, "dive" | "ground_pound") {
                run.hold(&stance.into_iter().chain(is_held.then_some(JUMP)).collect::<Vec<_>>()).tap(JUMP);
            }
            assert_eq!(run.tick().view.flight, Some(name));
            run.until(2.0, |frame| frame.velocity.y < 0.0);
            run
        };
        let mut run = fly(true);
        assert_eq!(fly(false).feet().y < run.feet().y - 0.5, is_cut, "{name}");

        // A ledge appears just where it would be caught.
        let (feet, way) = (run.feet(), run.now().velocity.with_y(0.0).normalize_or(AHEAD));
        run.world().spawn((
            avian3d::prelude::Collider::cuboid(9.0, 20.0, 1.0),
            Transform::from_translation(feet + way * 0.85 + Vec3::Y * (1.3 - 10.0)),
        ));
        assert_eq!(run.stick(way).seconds(0.1).ever_in("LedgeGrab"), hangs, "{name}");
    }
}

#[test]
fn modern_meets_its_figures() {
    for rate in RATES {
        let measured = measured("modern_platformer", rate);
        within_3_percent(measured.top_speed, 9.45);
        on_time(measured.time_to_top_speed.unwrap(), 0.25, rate);
        within_3_percent(jump(&measured, "Jump, standing").0, 2.9);
        within_3_percent(jump(&measured, "Jump, tapped").0, 1.2);

        let mut run = at_full_speed("modern_platformer", rate);
        on_time(run.stick(STILL).time_until(|frame| frame.view.speed == 0.0), 0.17, rate);
        let rise = run.press(JUMP).until(1.0, |frame| frame.velocity.y <= 0.0);
        on_time(rise.len() as f32 / rate, 0.4, rate);
        let fall = run.seconds(0.2);
        let pull = |frames: &[Frame], at: usize| frames[at].velocity.y - frames[at + 1].velocity.y;
        within_3_percent(pull(&fall, fall.len() - 2) / pull(&rise, 0), 1.4);
        let dash = run.tap(IntentButton::DASH).until(1.0, is_in("AirMove"));
        within_3_percent(dash[0].view.speed, 21.0);
        on_time((dash.len() - 1) as f32 / rate, 0.2, rate);
    }
}

#[test]
fn the_other_three_meet_their_figures() {
    for rate in RATES {
        for (name, speed, sprint, height) in [
            ("first_person", 3.8, 8.1, 1.2),
            ("stealth", 1.8, 3.8, 0.55),
            ("arena_shooter", 8.13, 8.13, 1.16),
        ] {
            let mut run = at_full_speed(name, rate);
            within_3_percent(run.now().view.speed, speed);
            within_3_percent(run.hold(&[SPRINT]).after(0.5).view.speed, sprint);
            within_3_percent(run.press(JUMP).seconds(1.0).highest(), height);
            assert_eq!(run.look(Vec3::X).after(0.2).facing == Vec3::X, name != "stealth");
        }
        within_3_percent(at_full_speed("stealth", rate).tap(CROUCH).after(0.5).view.speed, 1.0);

        let mut run = at_full_speed("arena_shooter", rate);
        within_3_percent((8.13 - run.stick(STILL).tick().view.speed) * rate, 4.0 * 8.13);
        run.until(1.0, |frame| frame.view.speed < 2.0);
        within_3_percent((run.now().view.speed - run.tick().view.speed) * rate, 4.0 * 2.54);
        run.seconds(0.5);
        on_time(run.press(JUMP).stick(AHEAD).time_until(grounded), 2.0 * (2.32_f32 / 20.32).sqrt(), rate);
        within_3_percent(run.now().view.speed, 0.762);
        let step = Scene::floor()
            .and(block([-3.0, 0.0, -9.0], [3.0, 0.45, -1.0]))
            .preset("arena_shooter")
            .rate(rate);
        near(step.start().stick(AHEAD).after(0.6).position.y, 0.45, 1e-3);
    }
}
