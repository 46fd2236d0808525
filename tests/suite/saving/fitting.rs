//! A save fits a game that has changed since: its level, its modules, its presets.

use avian3d::prelude::*;
use bevy::ecs::entity::{EntityHashMap, MapEntities};
use bevy_character_modules::{
    authoring::*,
    commands::Tell,
    declaring::Declarations,
    loading::PresetStatus,
    rules::SwitchModifier,
    saving::{SaveError, SavedCharacter},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    habits::game::{Game, cuboid, walker},
    harness::*,
};

const TOP: f32 = 2.6;

fn wall() -> Piece {
    block([-3.0, 0.0, -5.0], [3.0, TOP, -1.0])
}

fn climber(scene: Scene) -> Scene {
    scene.modules(&["LedgeGrab"])
}

fn saved_in_a_hang() -> SavedCharacter {
    let mut run = climber(Scene::floor().and(wall())).start();
    run.stick(AHEAD).press(JUMP).until(1.0, is_in("LedgeGrab"));
    run.stick(STILL).hold(&[]).seconds(0.6);
    run.save()
}

#[test]
fn a_hold_is_found_again_by_place_and_one_that_is_gone_lets_go() {
    let saved = saved_in_a_hang();
    let rebuilt = block([-9.0, -1.0, -3.0], [2.0, TOP + 0.01, -1.0]);
    for (wall, state) in
        [(wall(), "LedgeGrab"), (rebuilt, "LedgeGrab"), (wall().shifted(Vec3::X * 9.0), "GroundMove")]
    {
        let mut run =
            climber(Scene::void().and(wall).and(block([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]))).start();
        let wall = run.piece(0).id();
        let end = run.load(&saved).after(2.0);
        assert_eq!(end.state, Some(state));
        assert_eq!(end.view.hold.map(|hold| hold.collider), (state == "LedgeGrab").then_some(wall));
        near(end.position.y, if end.grounded { 0.0 } else { saved.position().y }, 0.02);
    }
}

#[test]
fn ground_that_is_gone_drops_the_character() {
    let mut run = Scene::floor().and(wall()).at(0.0, TOP, -3.0).start();
    run.seconds(1.0);
    let mut other = Scene::floor().start();
    assert!(!other.load(&run.save()).tick().grounded);
    near_point(other.after(1.0).position, vec3(0.0, 0.0, -3.0), 1e-3);
}

#[test]
fn a_mapped_entity_is_taken_over_its_twin() {
    let saved = saved_in_a_hang();
    for twin in [1, 2] {
        let mut run = climber(Scene::floor().and(wall()).and(wall())).start();
        let mut mapped = saved.clone();
        // The wall was the second piece there too.
        mapped.map_entities(&mut EntityHashMap::from_iter([(run.piece(1).id(), run.piece(twin).id())]));
        assert_eq!(mapped, saved);
        let expected = run.piece(twin).id();
        run.load(&mapped).piece(3 - twin).insert(NoGrab);
        assert_eq!(run.tick().view.hold.unwrap().collider, expected);
    }
}

#[test]
fn a_save_loads_with_a_module_more_or_less() {
    let saved = saved_in_a_hang();
    let mut without = Scene::floor().and(wall()).start();
    let end = without.load(&saved).after(2.0);
    assert!(end.grounded && end.view.hold.is_none() && end.position.y < 0.01);

    let mut with_more = climber(Scene::floor().and(wall())).modules(&["LedgeShimmy", "Dash"]).start();
    assert!(with_more.load(&saved).stick(Vec3::X).seconds(0.5).ever_in("LedgeShimmy"));
}

#[test]
fn meters_cooldowns_and_modifiers_go_by_name() {
    let scene = |scene: Scene| {
        let scene = scene.meter("stamina", json!({"max": 100, "refill": 0}));
        let scene = scene.rule("Jump", json!({"cost": {"stamina": 30}, "cooldown": 5}));
        scene.modifier("star", json!({"seconds": 3})).modifier("boots", json!({"starts_on": true}))
    };
    let mut run = scene(Scene::floor()).start();
    run.tick();
    run.queue(SwitchModifier::off("boots")).turn("star", true).press(JUMP).seconds(1.0);

    let grown = Scene::floor().meter("air", json!({"max": 7})).modifier("armour", json!({"starts_on": true}));
    let mut other = scene(grown).start();
    other.load(&run.save()).seconds(1.0);
    let snapshot = other.snapshot();
    assert_eq!((other.meter("stamina"), other.meter("air")), (70.0, 7.0));
    assert_eq!(Vec::from_iter(snapshot.ledger().modifiers()), ["armour", "star"]);
    near(snapshot.ledger().seconds_left("star").unwrap(), 1.0, 0.02);
    near(snapshot.ledger().cooldown("Jump"), 3.0, 0.04);
}

/// A module that throws the character with a flight and a phase that it does not declare, and counts its ticks.
macro_rules! thrower {
    ($state:ty, $declare:expr, $count:expr) => {
        tunables!(Thrower, 900);

        impl Module for Thrower {
            const INFO: ModuleInfo = ModuleInfo::state("Thrower", "Throws.");
            type State = $state;
            type Found = ();

            fn declare(declarations: &mut Declarations) {
                let declare: fn(&mut Declarations) -> &mut Declarations = $declare;
                declare(declarations);
            }

            fn can_start(&self, _: &$state, ctx: &Context) -> Result<(), Reason> {
                ctx.received::<Throw>().next().map(drop).ok_or("not told to")
            }

            fn enter(&self, _: &mut $state, (): (), ctx: &mut Context) {
                ctx.launch(Flight::new("thrown").gravity_scale(0.1), Vec3::Y * 3.0);
            }

            fn tick(&self, state: &mut $state, ctx: &mut Context) -> Status {
                let count: fn(&mut $state, &Context) = $count;
                count(state, ctx);
                ctx.set_phase("tumble", 0.5);
                ctx.fly(Vec3::ZERO);
                Status::Running
            }
        }
    };
}

#[derive(Clone, Serialize, Deserialize)]
struct Throw;

fn start_with<M: Module>() -> Run {
    let mut run = Scene::floor().modules(&["Thrower"]).start_in(&game(|app| _ = app.add_module::<M>()));
    run.tick();
    run
}

fn thrown<M: Module>() -> Run {
    let mut run = start_with::<M>();
    run.queue(Tell(Throw)).seconds(0.25);
    run
}

fn saves<S: Serialize + DeserializeOwned + Clone + Send + Sync + 'static>(
    it: &mut Declarations,
) -> &mut Declarations {
    it.saves::<S>()
}

fn try_save(run: &Run) -> Result<SavedCharacter, SaveError> {
    SavedCharacter::take(run.simulation.world(), run.entity())
}

#[test]
fn a_module_or_a_message_that_has_not_opted_in_is_named() {
    {
        thrower!(u32, |declarations| declarations, |count, _| *count += 1);
        let error = try_save(&start_with::<Thrower>()).unwrap_err().to_string();
        assert!(error.contains("Thrower") && error.contains("saves::<Self::State>()"), "{error}");
    }
    {
        thrower!(u32, saves::<u32>, |count, _| *count += 1);
        let error = try_save(start_with::<Thrower>().queue(Tell(Throw))).unwrap_err().to_string();
        assert!(error.contains("Throw ") && error.contains("saves_message"), "{error}");
    }
    {
        #[derive(Clone, Default, Serialize, Deserialize)]
        struct Sparse {
            #[serde(skip_serializing_if = "Option::is_none")]
            rare: Option<u32>,
        }
        thrower!(Sparse, saves::<Sparse>, |_, _| {});
        assert_eq!(try_save(&thrown::<Thrower>()), Err(SaveError::UnwritableState("Thrower")));
    }
    let mut run = Scene::floor().start();
    assert_eq!(try_save(&run), Err(SaveError::NotStarted));
    let floor = run.piece(0).id();
    assert_eq!(SavedCharacter::take(run.world(), floor), Err(SaveError::NotACharacter));
    assert_eq!(saved_in_a_hang().load(&mut run.piece(0)), Err(SaveError::NotACharacter));
}

#[test]
fn a_games_own_state_and_message_are_saved_with_one_line_each() {
    thrower!(u32, |it| it.saves::<u32>().saves_message::<Throw>("throw"), |count, _| *count += 1);
    let mut other = start_with::<Thrower>();
    other.load(&thrown::<Thrower>().save()).tick();
    assert_eq!(other.state::<Thrower>(), 17);

    let mut other = start_with::<Thrower>();
    assert_eq!(other.load(&start_with::<Thrower>().queue(Tell(Throw)).save()).tick().state, Some("Thrower"));
}

#[test]
fn a_phase_a_flight_and_a_module_that_nothing_registered_load_as_plain_ones() {
    thrower!(u32, saves::<u32>, |count, _| *count += 1);
    let saved = thrown::<Thrower>().save();
    let mut same = start_with::<Thrower>();
    let view = same.load(&saved).character().get::<CharacterView>().unwrap().clone();
    assert_eq!((view.state, view.phase, view.flight), (Some("Thrower"), "", Some("fall")));

    let mut without = Scene::floor().start();
    assert_eq!(without.load(&saved).tick().state, Some("AirMove"));
    assert!(without.after(1.0).grounded);
}

#[test]
fn a_state_may_gain_fields_and_one_that_has_changed_its_type_is_named() {
    let saved = {
        thrower!((u32, f32), saves::<(u32, f32)>, |(count, _), _| *count += 1);
        thrown::<Thrower>().save()
    };
    {
        thrower!((u32, f32, Option<Vec3>), saves::<(u32, f32, Option<Vec3>)>, |_, _| {});
        assert_eq!(start_with::<Thrower>().load(&saved).state::<Thrower>(), (16, 0.0, None));
    }
    thrower!(bool, saves::<bool>, |_, _| {});
    let mut run = start_with::<Thrower>();
    let before = run.save();
    assert_eq!(saved.load(&mut run.character()), Err(SaveError::ChangedState("Thrower")));
    assert_eq!(run.save(), before);
    let mut saved = saved;
    saved.remove_module("Thrower");
    assert_eq!(run.load(&saved).tick().state, Some("AirMove"));
}

#[test]
fn entities_in_a_state_are_mapped_and_left_out_of_the_checksum() {
    thrower!(Option<Entity>, |it| it.saves_mapped::<Option<Entity>>(), |own, ctx| *own =
        Some(ctx.character()));
    let run = thrown::<Thrower>();
    let scene = Scene::floor().and(block([9.0; 3], [10.0; 3])).modules(&["Thrower"]);
    let mut other = scene.start_in(&game(|app| _ = app.add_module::<Thrower>()));
    other.tick();
    other.queue(Tell(Throw)).seconds(0.25);
    assert_ne!(run.entity(), other.entity());
    assert_eq!(run.save().checksum(), other.save().checksum());

    let (mut saved, target) = (run.save(), other.piece(1).id());
    saved.map_entities(&mut (run.entity(), target));
    assert_eq!(other.load(&saved).state::<Thrower>(), Some(target));
}

fn with_assets(app: &mut App) {
    let assets = AssetPlugin { watch_for_changes_override: Some(false), ..default() };
    app.add_plugins((assets, PhysicsPlugins::default(), CharacterModulesPlugin));
}

#[test]
fn a_save_that_is_spawned_with_its_preset_waits_for_that() {
    let saved = saved_in_a_hang();
    let mut game = Game::new(60.0, with_assets);
    game.spawn((RigidBody::Static, cuboid([6.0, TOP, 4.0], [0.0, TOP / 2.0, -3.0])));
    let late = game.world().resource::<Assets<Preset>>().reserve_handle();
    game.player().despawn();
    game.player = game.spawn((CharacterPreset(late.clone()), AirMove::default(), saved.clone()));
    game.play(0.5);
    assert_eq!((*game.get::<PresetStatus>(), game.feet()), (PresetStatus::Loading, saved.position()));
    assert!(!game.player().contains::<SavedCharacter>());
    let player = game.player;
    assert_eq!(SavedCharacter::take(game.world(), player).unwrap(), saved);

    let preset = simulator().parse_preset(r#"(extends: "modern_platformer")"#).unwrap();
    game.world().resource_mut::<Assets<Preset>>().insert(&late, preset).unwrap();
    assert_eq!(game.play(1.0).view().state, Some("LedgeGrab"));
    near_point(game.drawn(player).translation(), saved.position(), 1e-3);
    assert_eq!((game.count("teleported"), game.complaints()), (0, vec![]));
}

#[test]
fn a_save_loads_before_an_apps_first_update() {
    let saved = saved_in_a_hang();
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, with_assets))
        .insert_resource(bevy::time::TimeUpdateStrategy::FixedTimesteps(1));
    app.finish();
    app.world_mut().spawn((RigidBody::Static, cuboid([6.0, TOP, 4.0], [0.0, TOP / 2.0, -3.0])));
    let mut player = app.world_mut().spawn((walker(), LedgeGrab::default()));
    saved.load(&mut player).unwrap();
    let player = player.id();
    (0..9).for_each(|_| app.update());
    assert_eq!(app.world().get::<CharacterView>(player).unwrap().state, Some("LedgeGrab"));
    near_point(app.world().get::<Position>(player).unwrap().0, saved.position(), 1e-4);
}

#[test]
fn commands_after_an_inserted_save_act_on_the_loaded_character() {
    let saved = saved_in_a_hang();
    let mut game = Game::new(60.0, with_assets);
    let player = game.player;
    game.world().commands().entity(player).insert(saved).queue(Teleport::to(Vec3::X * 7.0));
    game.world().flush();
    near_point(game.play(0.2).feet(), Vec3::X * 7.0, 1e-4);
}

#[test]
fn a_ragdoll_that_is_loaded_goes_on_from_the_save() {
    let saved = saved_in_a_hang();
    let mut game = Game::new(60.0, with_assets);
    game.spawn((RigidBody::Static, cuboid([6.0, TOP, 4.0], [0.0, TOP / 2.0, -3.0])));
    game.player().insert((LedgeGrab::default(), Suspended, RigidBody::Dynamic));
    game.play(0.5).player().remove::<Suspended>().insert(saved.clone());
    assert_eq!(game.play(0.5).view().state, Some("LedgeGrab"));
    near_point(game.feet(), saved.position(), 1e-3);
}

#[test]
fn a_rider_is_carried_in_the_first_tick_of_a_new_app_and_after_its_platform_is_put_back() {
    let deck = |at: Vec3| {
        let top = children![cuboid([6.0, 0.5, 6.0], [0.0; 3])];
        (RigidBody::Kinematic, LinearVelocity(Vec3::X * 3.0), Transform::from_translation(at), top)
    };
    let mut game = Game::new(64.0, with_assets);
    let platform = game.spawn(deck(Vec3::Y));
    game.queue(Teleport::to(Vec3::Y * 1.25)).play(1.0);
    let (player, place) = (game.player, game.world().get::<Position>(platform).unwrap().0);
    let saved = SavedCharacter::take(game.world(), player).unwrap();
    let expected = game.play(0.25).feet();

    game.world().get_mut::<Position>(platform).unwrap().0 = place;
    game.player().insert(saved.clone());
    assert_eq!(game.play(0.25).feet(), expected);

    let mut other = Game::new(64.0, with_assets);
    other.spawn(deck(place));
    other.player().insert(saved);
    assert_eq!(other.play(0.25).feet(), expected);
}
