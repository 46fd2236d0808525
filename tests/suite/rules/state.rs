//! Meters and modifiers are state: a snapshot holds them, and a stepper plays them on.

use bevy::ecs::system::RunSystemOnce;
use bevy_character_modules::{
    rules::{ChangeMeter, PickupState, SwitchModifier},
    stepping::Stepper,
};

use crate::harness::*;

fn scene() -> Scene {
    let rule = json!({"cost": {"stamina": 40}, "cooldown": 1});
    let scene =
        Scene::floor().modules(&["Dash"]).meter("stamina", json!({"refill": 10, "refill_delay": 0.7}));
    scene
        .rule("Dash", rule)
        .modifier("star", json!({"seconds": 1.5, "size": 0.5, "scale": {"GroundMove.speed": 2}}))
}

#[test]
fn a_restored_snapshot_plays_on_to_the_same_bits() {
    let play = |run: &mut Run| {
        let tick = |_| {
            let frame = run.tap(DASH).tick();
            (frame.position, frame.height, frame.meters, frame.modifiers, frame.events)
        };
        Vec::from_iter((0..200).map(tick))
    };
    for is_begun in [false, true] {
        let mut run = scene().start();
        run.stick(AHEAD).tick();
        if is_begun {
            run.turn("star", true).tap(DASH).seconds(0.5);
        }
        let (snapshot, first) = (run.snapshot(), play(&mut run));
        run.turn("star", !is_begun).seconds(0.1);
        snapshot.restore(&mut run.character());
        run.checks.forget();
        assert_eq!(play(&mut run), first);
    }
}

#[test]
fn the_checksum_tells_a_meter_and_a_modifier() {
    let mut run = scene().start();
    run.tick();
    let plain = run.snapshot();
    let (mut spent, mut starred) = (plain.clone(), plain.clone());
    spent.queue(ChangeMeter::add("stamina", -1.0));
    starred.queue(SwitchModifier::on("star"));
    assert!(spent.checksum() != plain.checksum() && starred.checksum() != plain.checksum());
    assert!(starred.ledger().is_on("star") && !run.is_on("star"));
}

#[test]
fn a_ghost_takes_a_pickup_once_and_leaves_it_in_the_world() {
    let star = block([-1.0, 0.0, -4.0], [1.0, 1.0, -1.0])
        .with("pickup", json!({"on": ["star"], "meters": {"stamina": -10}}));
    let mut run = scene().and(star).start();
    run.tick();
    let (mut stepper, mut ghost) =
        (run.world().run_system_once(|stepper: Stepper| stepper.detach()).unwrap(), run.snapshot());
    (0..48).for_each(|_| stepper.advance(&mut ghost, &mut Intent::moving(AHEAD)));
    assert!(ghost.ledger().is_on("star") && ghost.ledger().meter("stamina").unwrap().value == 90.0);
    assert!(!run.piece(1).get::<PickupState>().unwrap().is_gone());
    assert_eq!(run.stick(AHEAD).after(0.75).position, ghost.position());
}
