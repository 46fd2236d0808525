//! The playground's traversal course and its parkour lane, played and searched.

use bevy_character_modules::analysis::ReachOptions;

use crate::harness::*;

fn past(x: f32) -> impl Fn(&Frame) -> bool {
    move |frame| frame.position.x > x
}

fn stands_over(height: f32) -> impl Fn(&Frame) -> bool {
    move |frame| frame.state == Some("GroundMove") && frame.position.y > height
}

#[test]
fn adventure_chains_them_all() {
    for rate in [30.0, 64.0, 240.0] {
        let run = &mut Scene::level("playground").preset("adventure").rate(rate).at(64.0, 0.0, -10.0).start();
        run.stick(Vec3::X)
            .look(Vec3::X)
            .hold(&[SPRINT])
            .until(4.0, |frame| frame.position.x > 81.0 && frame.grounded);
        run.hold(&[]).until(1.0, past(84.3));
        run.tap(DASH).until(8.0, |frame| frame.position.y > 10.7);
        run.tap(JUMP).until(9.0, past(106.0));
        run.stick(heading(60.0)).until(3.0, stands_over(9.9));
        run.stick(Vec3::X).until(1.0, past(110.0));
        run.press(JUMP).until(8.0, past(122.6));
        run.tap(CROUCH).until(2.0, past(125.6));
        run.press(JUMP).until(3.0, |frame| frame.position.x > 131.8);
        run.tap(JUMP).until(4.0, |frame| frame.position.x > 139.6 && frame.grounded);
        run.press(JUMP).seconds(0.3);
        run.tap(ATTACK).until(3.0, past(150.0));
        run.tap(JUMP).until(3.0, |frame| frame.position.x > 155.0 && frame.grounded);
        run.tap(JUMP).until(6.0, is_in("Grind"));
        run.stick(STILL).until(6.0, stands_over(4.4));
        assert!(run.feet().z > 4.0);
        let used = std::collections::BTreeSet::from_iter(run.states.iter().map(|(_, state)| *state));
        for state in ["Vault", "Roll", "Pole", "Balance", "MonkeyBars", "Swing", "Zipline", "Grind"] {
            assert!(used.contains(state), "{state} is not among {used:?}");
        }
    }
}

#[test]
fn parkour_vaults_slides_runs_on_the_wall_and_zips_down() {
    for rate in [30.0, 64.0, 240.0] {
        let run = &mut Scene::level("playground").preset("parkour").rate(rate).at(64.0, 0.0, 4.0).start();
        assert!(run.stick(Vec3::X).look(Vec3::X).hold(&[SPRINT]).until(3.0, past(80.0)).ever_in("Vault"));
        assert!(run.hold(&[CROUCH]).until(1.0, past(83.0)).ever_in("CrouchSlide"));
        run.hold(&[SPRINT]).until(4.0, past(101.0));
        run.stick(heading(70.0)).until(1.0, past(104.6));
        assert!(run.hold(&[SPRINT, JUMP]).until(3.0, stands_over(3.4)).ever_in("WallRun"));
        run.hold(&[]).stick(heading(115.0)).until(2.0, |frame| frame.position.z > 3.8);
        run.stick(Vec3::X).until(1.0, past(120.0));
        assert!(run.tap(JUMP).until(5.0, past(140.0)).ever_in("Zipline"));
    }
}

#[test]
fn side_scroller_stays_in_its_plane_and_drops_through_a_platform() {
    let run = &mut Scene::level("playground").preset("side_scroller").at(20.0, 0.0, 62.0).start();
    run.press(JUMP).seconds(0.1);
    run.until(2.0, stands_over(2.1));
    assert_eq!(run.stick(heading(45.0)).after(0.1).position.z, 62.0);
    run.stick(STILL).hold(&[CROUCH]).tap(JUMP).until(1.0, |frame| frame.grounded && frame.position.y < 0.1);
}

#[test]
fn reach_finds_its_way_through_the_course() {
    let playground = std::fs::read_to_string("src/level/playground.level.ron").unwrap();
    let [from, to] =
        ["// The traversal course", "// The parkour lane"].map(|mark| playground.find(mark).unwrap());
    let pieces =
        playground[from..to].replace("[140, 6, 38]}, at: [130, -3, -3]", "[10, 6, 6]}, at: [88, -3, -10]");
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("course.level.ron");
    std::fs::write(
        &file,
        format!(
            "(spawn: [84, 0, -10], pieces: [{pieces}], goals: [(name: \"end\", at: [194, 5, 10], radius: 2)])"
        ),
    )
    .unwrap();
    let adventure = simulator().open_preset("adventure").unwrap();
    let reach = simulator().reach(file, &adventure, &ReachOptions::default()).unwrap();
    let route = reach.goals[0].route.as_ref().expect("the end is reached");
    let frames = Vec::from_iter(simulator().start(&route.scenario).flatten());
    for state in ["Pole", "Balance", "MonkeyBars", "Swing", "Zipline", "Grind"] {
        assert!(frames.ever_in(state), "{state}");
    }
}

#[test]
fn measure_finds_that_a_roll_is_lower_than_a_crouch() {
    let preset = json!({"modules": {"GroundMove": {}, "AirMove": {}, "Crouch": {}, "Roll": {"height": 0.7}}});
    let figures = simulator().measure(&simulator().parse_preset(&preset.to_string()).unwrap());
    near(figures.lowest_gap.unwrap(), 0.7, 0.01);
}

#[test]
fn reach_sees_no_trap_at_the_far_end_of_bars_or_of_a_beam() {
    let platform = |x: f32| json!({"shape": {"Box": [4, 1, 4]}, "at": [x, -0.5, 0]});
    let bars = json!({"shape": {"Box": [12, 0.1, 1]}, "at": [-8, 3, 0], "tags": ["bars"]});
    let beam = json!({"shape": {"Path": [[1, 0, 0], [8, 0, 2], [15, 0, 0]]}, "tags": ["beam"]});
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("crossings.level.json");
    std::fs::write(
        &file,
        json!({"pieces": [platform(-16.0), platform(0.0), platform(16.0), bars, beam]}).to_string(),
    )
    .unwrap();
    let adventure = simulator().open_preset("adventure").unwrap();
    let reach = simulator().reach(file, &adventure, &ReachOptions::default()).unwrap();
    assert!([-15.0, 15.0].iter().all(|x| reach.cells.iter().any(|place| (place.x - x).abs() < 1.0)));
    assert!(reach.traps.is_empty(), "{:?}", reach.traps);
}
