//! Meters, and the rules that spend them or ask for something.

use bevy_character_modules::{
    authoring::*,
    rules::{ChangeMeter, Ledgers, Meter, Rule, RuleEvent, Rulebook, name_of},
};

use crate::harness::*;

const RATES: [f32; 3] = [30.0, 64.0, 240.0];

fn climber() -> Scene {
    let wall = block([-4.0, 0.0, -4.0], [4.0, 40.0, -1.0]).tagged("climbable");
    let stamina = json!({"max": 100, "refill": 50, "refill_delay": 0.5, "refill_when": ["grounded"]});
    let scene = Scene::floor().and(wall).modules(&["ClimbWall"]).at(0.0, 0.0, -0.5);
    scene.meter("stamina", stamina).rule("ClimbWall", json!({"drain": {"stamina": 50}}))
}

fn dasher(rule: serde_json::Value) -> Scene {
    let dash = json!({"cooldown": 0});
    Scene::floor().module("Dash", dash).meter("stamina", json!({"max": 100})).rule("Dash", rule)
}

fn dashes(run: &mut Run, button: IntentButton) -> bool {
    run.tap(button).tick().state == Some("Dash")
}

fn has_ended(frame: &Frame) -> bool {
    frame.state == Some("GroundMove")
}

#[test]
fn a_climb_drains_its_meter_lets_go_when_it_is_empty_and_refills_on_the_ground() {
    for rate in RATES {
        let mut run = climber().rate(rate).start();
        run.stick(AHEAD).tap(JUMP).until(0.1, is_in("ClimbWall"));
        near(run.after(1.0).meters["stamina"], 50.0, 2.0 * 50.0 / rate);
        let rest = run.until(1.2, is_in("AirMove"));
        near(rest.len() as f32 / rate, 1.0, 2.0 / rate);
        assert_eq!((rest.count("meter_emptied"), run.meter("stamina")), (1, 0.0));
        let fall = run.until(3.0, grounded);
        assert!(
            !fall.ever_in("ClimbWall") && fall[..fall.len() - 1].iter().all(|it| it.meters["stamina"] == 0.0)
        );
        run.assert_refused("ClimbWall", "out of stamina until 25, has 0");

        run.seconds(0.2);
        assert!(!run.tap(JUMP).until(2.0, grounded).ever_in("ClimbWall"), "it has not recovered");
        run.until(2.0, |frame| frame.meters["stamina"] >= 25.0);
        near(run.stick(STILL).time_until(|frame| frame.meters["stamina"] == 100.0), 1.5, 2.0 / rate);
        run.stick(AHEAD).tap(JUMP).until(0.1, is_in("ClimbWall"));
        assert_eq!(log::warnings(), [""; 0], "a refusal is not logged");
    }
}

#[test]
fn a_refill_waits_from_the_last_spending_and_goes_on_while_the_character_rests() {
    for rate in RATES {
        let mut run = climber().rate(rate).start();
        run.seconds(1.0);
        run.queue(ChangeMeter::add("Stamina", -60.0));
        near(run.time_until(|frame| frame.meters["stamina"] > 40.0), 0.5, 2.01 / rate);
        near(run.time_until(|frame| frame.meters["stamina"] == 100.0), 1.2, 1.01 / rate);
    }
}

#[test]
fn a_cost_is_taken_once_at_the_start_and_must_be_there() {
    let mut run = dasher(json!({"cost": {"stamina": 44}})).start();
    for left in [56.0, 12.0] {
        assert!(dashes(&mut run, DASH));
        assert!(run.until(1.0, has_ended).iter().all(|frame| frame.meters["stamina"] == left));
        run.seconds(0.2);
    }
    assert!(!dashes(&mut run, DASH));
    run.assert_says("Dash", "cannot pay its cost");
    run.assert_refused("Dash", "needs 44 stamina, has 12");
    assert!(dashes(run.queue(ChangeMeter::set("stamina", 44.0)), DASH), "exactly enough will do");
    assert_eq!(run.now().events.iter().filter(|event| **event == "meter_emptied").count(), 1);
}

#[test]
fn a_module_that_finishes_at_once_pays_and_one_that_is_outranked_does_not() {
    let jumps = || Scene::floor().meter("hops", json!({"max": 3})).rule("Jump", json!({"cost": {"hops": 1}}));
    let mut run = jumps().start();
    let count: usize = (0..5).map(|_| run.tap(JUMP).seconds(1.0).count("jumped")).sum();
    assert_eq!((count, run.meter("hops")), (3, 0.0));

    let step = block([-3.0, 0.0, -5.0], [3.0, 1.0, -1.0]);
    let mut run = jumps().and(step).modules(&["Mantle"]).at(0.0, 0.0, -0.6).start();
    assert!(run.stick(AHEAD).tap(JUMP).seconds(0.6).ever_in("Mantle") && run.meter("hops") == 3.0);
}

#[test]
fn a_cooldown_counts_from_the_end() {
    for rate in RATES {
        let mut run = dasher(json!({"cooldown": 1})).rate(rate).start();
        assert!(dashes(&mut run, DASH));
        run.until(1.0, has_ended);
        run.seconds(0.6);
        run.assert_refused("Dash", "cooling down, 0.4 s");
        let waited = (1..400).find(|_| dashes(&mut run, DASH)).unwrap() as f32 / rate;
        near(waited, 0.4, 2.01 / rate);
    }
}

#[test]
fn a_rule_gives_one_module_another_button() {
    let mut run = dasher(json!({"buttons": {"dash": "attack"}})).start();
    assert!(!dashes(&mut run, DASH));
    run.seconds(0.3);
    assert!(dashes(&mut run, ATTACK));

    let scene = Scene::floor().modules(&["AirJump"]).rule("AirJump", json!({"buttons": {"jump": "sprint"}}));
    let mut run = scene.start();
    assert_eq!(run.press(JUMP).seconds(0.3).count("jumped"), 1, "Jump keeps its button");
    assert_eq!(run.press(JUMP).seconds(0.1).count("jumped"), 0);
    assert_eq!(run.press(SPRINT).tick().view.flight, Some("air_jump"));
}

#[test]
fn conditions_hold_to_start_and_to_go_on() {
    let glider = |rule| {
        let scene =
            Scene::floor().modules(&["Glide", "Sprint"]).modifier("cape", json!({})).at(0.0, 40.0, 0.0);
        let mut run = scene.rule("Glide", rule).start();
        run.seconds(0.3);
        run
    };
    let glides = |run: &mut Run| run.press(JUMP).after(0.3).state == Some("Glide");
    let mut run = glider(json!({"when": ["cape"]}));
    assert!(!glides(&mut run));
    run.assert_refused("Glide", "only with cape");
    assert!(glides(run.turn("cape", true)));
    assert_eq!(run.turn("cape", false).tick().state, Some("AirMove"));

    let mut run = glider(json!({"unless": ["cape"]}));
    assert!(glides(&mut run));
    assert_eq!(run.turn("cape", true).after(0.1).state, Some("AirMove"));
    run.assert_refused("Glide", "not with cape");

    let mut run = dasher(json!({"when": ["grounded", "Crouch"]})).modules(&["Crouch"]).start();
    run.seconds(0.1);
    assert!(!dashes(&mut run, DASH));
    run.assert_refused("Dash", "only during Crouch");
    run.tap(JUMP).seconds(0.1);
    assert!(!dashes(&mut run, DASH));
    run.assert_refused("Dash", "only on the ground");
}

#[test]
fn a_condition_that_its_own_start_ends_is_asked_only_for_the_start() {
    let [plain, ruled] = [json!({}), json!({"when": ["GroundMove"]})].map(|rule| {
        let mut run = dasher(rule).start();
        run.seconds(0.1);
        let dash = run.tap(DASH).after(1.0).position;
        run.tap(JUMP).seconds(0.2);
        (dash, dashes(&mut run, DASH))
    });
    assert_eq!((plain.0, plain.1, ruled.1), (ruled.0, true, false));
}

#[test]
fn a_body_whose_base_move_is_refused_still_falls() {
    for (preset, module) in [("modern_platformer", "AirMove"), ("arena_shooter", "StrafeMove")] {
        let scene = Scene::floor()
            .preset(preset)
            .modifier("stunned", json!({}))
            .rule(module, json!({"unless": ["stunned"]}));
        let mut run = scene.at(0.0, 4.0, 0.0).start();
        run.turn("stunned", true).stick(AHEAD).until(1.0, grounded);
        assert_eq!(run.feet(), Vec3::ZERO);
    }
}

#[test]
fn a_stance_drains_and_ends_but_never_stands_up_into_a_roof() {
    let sprinter = Scene::floor().modules(&["Sprint"]).meter("wind", json!({"max": 1, "refill": 0.25}));
    let mut run = sprinter.rule("Sprint", json!({"drain": {"wind": 1}})).start();
    let fast = run.stick(AHEAD).hold(&[SPRINT]).after(0.9).view.speed;
    assert!(fast > 6.0 && run.after(0.9).view.speed < 5.01, "{fast}");
    assert!(run.seconds(0.4).ever_in("Sprint"), "it has recovered");

    let roof = block([-3.0, 1.2, -9.0], [3.0, 3.0, -1.0]);
    let scene = Scene::floor().and(roof).modules(&["Crouch"]).meter("knees", json!({"max": 1.5}));
    let mut run = scene.rule("Crouch", json!({"drain": {"knees": 1}})).start();
    assert!(run.stick(AHEAD).hold(&[CROUCH]).after(2.0).height <= 1.2 && run.meter("knees") == 0.0);
    assert!(run.now().view.stance == Some("Crouch") && run.now().view.speed < 3.0);
    run.until(6.0, |frame| frame.height == 1.8 && frame.position.z < -9.0);
}

#[test]
fn a_hang_is_paid_for_once_and_drains_through_its_shimmy() {
    let wall = block([-9.0, 0.0, -5.0], [9.0, 2.6, -1.0]);
    let scene =
        Scene::floor().and(wall).modules(&["LedgeGrab", "LedgeShimmy"]).meter("grip", json!({"max": 30}));
    let scene = scene.meter("breath", json!({"refill": 10, "refill_when": ["LedgeGrab"]}));
    let mut run = scene.rule("LedgeGrab", json!({"cost": {"grip": 10}, "drain": {"grip": 10}})).start();
    run.stick(AHEAD).press(JUMP).until(1.0, is_in("LedgeGrab"));
    run.queue(ChangeMeter::set("breath", 0.0));
    let held = [STILL, Vec3::X, STILL].map(|stick| run.stick(stick).hold(&[]).seconds(0.5)).concat();
    assert!(held.ever_in("LedgeShimmy"));
    near(run.meter("grip"), 5.0, 0.4);
    near(run.meter("breath"), 15.0, 0.4);
    run.stick(Vec3::X).until(0.6, is_in("AirMove"));
}

tunables!(Hover, 30);

impl Module for Hover {
    const INFO: ModuleInfo = ModuleInfo::state("Hover", "Rises while sprint is held.");
    type State = ();
    type Found = ();

    fn can_start(&self, (): &(), ctx: &Context) -> Result<(), Reason> {
        ctx.held(SPRINT).then_some(()).ok_or("sprint is not held")
    }

    fn enter(&self, (): &mut (), (): (), ctx: &mut Context) {
        ctx.launch(Flight::FALL, Vec3::Y);
    }

    fn tick(&self, (): &mut (), ctx: &mut Context) -> Status {
        if !ctx.held(SPRINT) {
            return Status::Done;
        }
        ctx.float(Vec3::Y);
        Status::Running
    }
}

#[test]
fn a_games_own_module_takes_a_rule_from_code_and_the_game_reads_and_hears_of_it() {
    use bevy::ecs::system::RunSystemOnce;

    let simulator = game(|app| _ = app.add_module::<Hover>());
    let mut run = Scene::floor().modules(&["Hover"]).start_in(&simulator);
    let rule = Rule::default().cost("fuel", 1.0).drain("fuel", 2.0).button(SPRINT, ATTACK);
    run.character().insert(Rulebook::default().meter("fuel", Meter::new(4.0)).rule(name_of::<Hover>(), rule));
    assert!(!run.hold(&[SPRINT]).seconds(0.2).ever_in("Hover"));
    run.hold(&[ATTACK]).seconds(0.5);
    let character = run.entity();
    let read = move |ledgers: Ledgers| ledgers.get(character).meter("Fuel").unwrap();
    let gauge = run.world().run_system_once(read).unwrap();
    assert_eq!((gauge.value, gauge.max, gauge.is_exhausted), (2.0, 4.0, false));
    run.until(1.1, |frame| frame.events.contains(&"meter_emptied"));
    let [told] = &run.emitted::<RuleEvent>()[..] else { panic!() };
    assert_eq!((told.character, &told.message), (character, &RuleEvent::MeterEmptied("fuel".into())));
    near(run.feet().y, 1.5, 0.03);
    assert!(!run.until(2.0, grounded).ever_in("Hover"));
}

#[test]
fn a_wrong_name_or_number_from_code_gets_one_warning() {
    let mut run = dasher(json!({"cost": {"stamina": 10}})).start();
    for _ in 0..3 {
        run.queue(ChangeMeter::add("stamnia", 1.0)).tick();
    }
    let warnings = log::warnings();
    assert!(matches!(&warnings[..], [only] if only.contains(r#"did you mean "stamina"?"#)), "{warnings:?}");
    run.queue(ChangeMeter::set("stamina", f32::NAN)).tick();
    assert!(run.meter("stamina") == 100.0 && log::warnings().len() == 1);

    run.tune(|book: &mut Rulebook| *book = book.clone().rule("Dsah", Rule::default().cooldown(1.0)))
        .seconds(0.2);
    let warnings = log::warnings();
    assert!(matches!(&warnings[..], [only] if only.contains(r#"did you mean "Dash"?"#)), "{warnings:?}");
}
