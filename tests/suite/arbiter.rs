//! Priorities, needs, commitment and verdicts, with a game's own modules beside the built-in ones.

use bevy_character_modules::{CharacterSnapshot, authoring::*, scenario::Simulator};

use crate::harness::*;

/// A module that rises while its button is held, and announces its exit.
macro_rules! riser {
    ($name:ident, $priority:expr, $info:expr) => {
        #[derive(Component, Reflect, PartialEq, Clone)]
        struct $name {
            priority: i32,
            enabled: bool,
            speed: f32,
        }

        impl Default for $name {
            fn default() -> Self {
                Self { priority: $priority, enabled: true, speed: 1.0 }
            }
        }

        impl Module for $name {
            const INFO: ModuleInfo = $info;
            type State = u32;
            type Found = ();

            fn can_start(&self, _: &u32, ctx: &Context) -> Result<(), Reason> {
                ctx.held(RISE).then_some(()).ok_or("rise is not held")
            }

            fn tick(&self, ticks: &mut u32, ctx: &mut Context) -> Status {
                if !ctx.held(RISE) {
                    return Status::Done;
                }
                *ticks += 1;
                ctx.float(ctx.up() * self.speed * (1.0 + *ticks as f32 / 100.0));
                Status::Running
            }

            fn exit(&self, _: &mut u32, ctx: &mut Context) {
                ctx.announce("exited");
            }
        }
    };
}

const RISE: IntentButton = IntentButton::new("rise");

riser!(Zeppelin, 60, ModuleInfo::state("Zeppelin", "Rises.").needs(&["Jump"]));
riser!(Balloon, 60, ModuleInfo::state("Balloon", "Rises.").provides(&["AirMove"]));
riser!(Rocket, 70, ModuleInfo::state("Rocket", "Rises.").interrupt());

fn start(scene: Scene) -> Run {
    simulator();
    scene.start_in(&Simulator::new(|app| {
        app.add_module::<Zeppelin>().add_module::<Balloon>().add_module::<Rocket>();
    }))
}

fn ledge() -> Scene {
    Scene::floor().and(block([-3.0, 0.0, -5.0], [3.0, 2.6, -1.0])).modules(&["LedgeGrab"])
}

fn hang(run: &mut Run) {
    run.stick(AHEAD).press(JUMP).until(1.0, is_in("LedgeGrab"));
    run.stick(STILL).seconds(0.5);
}

#[test]
fn the_highest_priority_runs_ties_go_by_name_and_an_edit_acts_on_the_next_tick() {
    let mut run = start(Scene::floor().modules(&["Zeppelin", "Balloon"]));
    assert_eq!(run.tick().state, Some("GroundMove"));
    run.assert_says("Balloon", "rise is not held");
    assert_eq!(run.hold(&[RISE]).tick().state, Some("Balloon"));
    run.assert_says("Zeppelin", "outranked by Balloon");

    let frame = run.tune(|zeppelin: &mut Zeppelin| zeppelin.priority = 61).tick();
    assert_eq!((frame.state, frame.events), (Some("Zeppelin"), vec!["exited", "state_changed"]));
    assert_eq!(run.tune(|zeppelin: &mut Zeppelin| zeppelin.enabled = false).tick().state, Some("Balloon"));
    run.assert_says("Zeppelin", "disabled");
}

#[test]
fn an_unmet_need_switches_off_transitively_and_warns_once_until_it_is_met() {
    let mut run = start(Scene::floor().modules(&["Zeppelin"]));
    run.tick();
    run.character().remove::<AirMove>();
    assert!(run.hold(&[RISE, JUMP]).seconds(0.5).iter().all(is_in("GroundMove")));
    run.assert_says("Jump", "needs Air Move");
    run.assert_says("Zeppelin", "needs Jump");
    let warnings = log::warnings();
    assert!(
        warnings.len() == 2
            && warnings[1].contains("Jump is switched off")
            && warnings[1].contains("needs Air Move"),
        "{warnings:?}"
    );
    assert!(!run.character().contains::<AirMove>(), "it adds nothing");

    run.character().insert(Balloon { priority: 1, ..default() });
    assert_eq!(run.tick().state, Some("Zeppelin"), "a game's own module stands in for Air Move");
}

#[test]
fn a_committed_state_yields_only_to_an_interrupt() {
    let mut run = start(ledge().modules(&["Balloon"]));
    hang(&mut run);
    assert_eq!(run.hold(&[RISE]).tick().state, Some("LedgeGrab"));
    run.assert_says("Balloon", "blocked by Ledge Grab");
    run.character().insert(Rocket::default());
    let frame = run.tick();
    assert_eq!((frame.state, frame.view.hold), (Some("Rocket"), None));
}

#[test]
fn exit_runs_on_removal_and_on_a_teleport() {
    let mut run = start(Scene::floor().modules(&["Balloon"]));
    run.hold(&[RISE]).seconds(0.2);
    assert_eq!(run.teleport(Vec3::X).seconds(0.1).count("exited"), 1);
    run.character().remove::<Balloon>();
    let frame = run.tick();
    assert!(frame.events.contains(&"exited") && frame.state == Some("AirMove"));
}

#[test]
fn a_jump_fires_and_the_slot_is_decided_again_in_the_same_tick() {
    let mut run = Scene::floor().start();
    let frame = run.press(JUMP).tick();
    assert!(frame.state == Some("AirMove") && frame.position.y > 0.1 && !frame.grounded);
    run.assert_says("Jump", "fired");
}

#[test]
fn with_no_eligible_state_it_stands_still() {
    let frames = Scene::floor().preset(json!({})).at(0.0, 2.0, 0.0).start().stick(AHEAD).seconds(0.5);
    assert!(frames.wander() == 0.0 && frames.iter().all(|frame| frame.state.is_none()));
}

#[test]
fn a_transition_never_adds_or_removes_a_component() {
    let mut run = ledge().start();
    run.seconds(0.1);
    let archetype = run.character().archetype().id();
    hang(&mut run);
    assert_eq!(run.character().archetype().id(), archetype);
}

#[test]
fn a_restored_snapshot_goes_on_bit_for_bit_with_a_games_own_state() {
    let mut run = start(ledge().modules(&["Balloon"]));
    run.hold(&[RISE]).seconds(0.3);
    let snapshot = CharacterSnapshot::take(run.character().as_readonly()).unwrap();
    let play = |run: &mut Run| {
        let frames = [run.seconds(0.8), run.hold(&[]).stick(AHEAD).seconds(2.5)].concat();
        assert!(frames.ever_in("LedgeGrab"));
        frames
            .into_iter()
            .map(|frame| (frame.position, frame.velocity, frame.view, frame.events))
            .collect::<Vec<_>>()
    };
    let first = play(&mut run);
    snapshot.restore(&mut run.character());
    run.checks = default();
    assert!(first == play(&mut run));
}

#[test]
fn a_module_without_its_common_fields_is_refused_with_an_error() {
    #[derive(Component, Reflect, Clone, Default, PartialEq)]
    struct Bare {
        enabled: bool,
    }

    impl Module for Bare {
        const INFO: ModuleInfo = ModuleInfo::state("Bare", "Has no priority.");
        type State = ();
        type Found = ();

        fn can_start(&self, (): &(), _: &Context) -> Result<(), Reason> {
            Ok(())
        }
    }

    simulator();
    let simulator = Simulator::new(|app| {
        app.add_module::<Bare>();
    });
    assert!(simulator.modules().get("Bare").is_none());
    assert!(log::take(bevy::log::Level::ERROR)[0].contains("`priority: i32`"));
}

#[test]
fn the_air_module_that_runs_sets_the_gravity() {
    for (priority, gravity) in [(0, 2.0), (11, 20.0)] {
        let modules = json!({"StrafeMove": {"gravity": 2}, "AirMove": {"priority": priority}, "Jump": {}});
        let mut run = Scene::floor().preset(json!({"modules": modules})).start();
        run.seconds(0.1);
        near(run.press(JUMP).until(3.0, grounded).highest(), 1.2, 0.01);
        near(run.teleport(Vec3::Y * 50.0).after(1.0).velocity.y, -gravity, 1e-3);
    }
}

#[test]
fn a_module_that_calls_anothers_default_observe_keeps_its_own_state() {
    tunables!(Counter, 1);
    impl Module for Counter {
        const INFO: ModuleInfo = ModuleInfo::state("Counter", "Counts ticks.");
        type State = u32;
        type Found = ();

        fn observe(&self, ticks: &mut u32, ctx: &mut Context) {
            Jump::default().observe(&mut (), ctx);
            *ticks += 1;
        }

        fn can_start(&self, _: &u32, _: &Context) -> Result<(), Reason> {
            Err("it only counts")
        }
    }

    let mut run = Scene::floor().modules(&["Counter"]).start_in(&game(|app| _ = app.add_module::<Counter>()));
    run.seconds(1.0);
    assert_eq!(run.state::<Counter>(), 64);
}

#[test]
fn a_carrier_that_allows_no_stance_ends_a_crouch() {
    tunables!(Saddle, 1);
    impl Module for Saddle {
        const INFO: ModuleInfo = ModuleInfo::carrier("Saddle", "Carries.").without_stances();
        type State = ();
        type Found = ();

        fn can_start(&self, (): &(), ctx: &Context) -> Result<(), Reason> {
            ctx.held(RISE).then_some(()).ok_or("not mounted")
        }

        fn tick(&self, (): &mut (), ctx: &mut Context) -> Status {
            if ctx.held(RISE) { Status::Running } else { Status::Done }
        }
    }

    let scene = Scene::floor().modules(&["Saddle", "Crouch"]);
    let mut run = scene.start_in(&game(|app| _ = app.add_module::<Saddle>()));
    assert_eq!(run.hold(&[CROUCH]).after(0.5).height, 1.0);
    let frame = run.hold(&[CROUCH, RISE]).tick();
    assert_eq!((frame.active, frame.height), (vec!["Saddle", "GroundMove"], 1.8));
    run.assert_says("Crouch", "blocked by Saddle");
    assert_eq!(run.hold(&[CROUCH]).tick().active, ["Crouch", "GroundMove"]);
}
