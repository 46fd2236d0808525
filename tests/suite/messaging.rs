//! A module and its game: data, messages, state, markers near and far, and passive modules.

use avian3d::prelude::*;
use bevy::ecs::system::RunSystemOnce;
use bevy_character_modules::{
    Slot, authoring::*, declaring::*, messaging::*, parts::require, stepping::Stepper,
};

use crate::harness::*;

#[derive(Component, Clone)]
struct Ammo(u32);

#[derive(Component, Clone)]
struct Enemy;

#[derive(Component, Clone)]
struct Anchor(u8);

impl Surface for Enemy {}
impl Surface for Anchor {}

struct Order(u8);

/// What a lookout knew in one tick.
#[derive(Clone, Debug, Default, PartialEq)]
struct Report {
    ammo: Option<u32>,
    orders: Vec<u8>,
    enemy: Option<Entity>,
    anchors: Vec<u8>,
}

tunables!(Lookout, 0);

/// Keeps a report as its state, and emits it whenever it changes.
impl Module for Lookout {
    const INFO: ModuleInfo = ModuleInfo::passive("Lookout", "Reports.").restful();
    type State = Report;
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.reads::<Ammo>().finds::<Anchor>().emits::<Report>();
    }

    fn can_start(&self, _: &Report, _: &Context) -> Result<(), Reason> {
        Ok(())
    }

    fn tick(&self, last: &mut Report, ctx: &mut Context) -> Status {
        let ahead = ctx.ray(ctx.at_height(1.0), ctx.facing() * 4.0).map(|hit| hit.solid);
        let report = Report {
            ammo: ctx.get::<Ammo>().map(|ammo| ammo.0),
            orders: ctx.received::<Order>().map(|order| order.0).collect(),
            enemy: ahead.filter(|solid| ctx.surface::<Enemy>(solid).is_some()).map(|solid| solid.collider),
            anchors: ctx.markers::<Anchor>(30.0).map(|anchor| anchor.marker.0).collect(),
        };
        if std::mem::replace(last, report.clone()) != report {
            ctx.emit(report);
        }
        Status::Resting
    }
}

tunables!(Wind, 5, speed: f32 = 2.0);

impl Module for Wind {
    const INFO: ModuleInfo = ModuleInfo::passive("Wind", "Blows it along while it is in the air.");
    type State = ();
    type Found = ();

    fn can_start(&self, (): &(), ctx: &Context) -> Result<(), Reason> {
        require(!ctx.is_grounded(), "sheltered")
    }

    fn tick(&self, (): &mut (), ctx: &mut Context) -> Status {
        if ctx.is_grounded() {
            return Status::Done;
        }
        ctx.shift(Vec3::X * self.speed * ctx.dt());
        Status::Running
    }
}

/// Starts a scene with a lookout, and waits until it rests.
fn start(scene: Scene) -> Run {
    let game = game(|app| _ = app.add_module::<Lookout>().add_module::<Wind>());
    let mut run = scene.modules(&["Lookout"]).start_in(&game);
    run.seconds(1.0);
    run
}

/// The report of the next tick. It then waits until the character rests again.
fn report(run: &mut Run) -> Report {
    run.tick();
    let report = run.state::<Lookout>();
    run.seconds(1.0);
    report
}

#[test]
fn a_module_reads_its_characters_data_and_a_change_wakes_it() {
    let mut run = start(Scene::floor().another_at(Vec3::X * 5.0));
    run.character().insert(Ammo(6));
    assert_eq!(report(&mut run).ammo, Some(6));
    assert_eq!(report(run.tune(|ammo: &mut Ammo| ammo.0 -= 1)).ammo, Some(5));
    run.focus = 1;
    assert_eq!(report(&mut run).ammo, None, "another character's is not its own");
    run.focus = 0;
    run.character().remove::<Ammo>();
    assert_eq!(report(&mut run).ammo, None);
}

#[test]
fn messages_reach_a_module_in_order_for_one_tick_and_its_own_reach_the_game() {
    let mut run = start(Scene::floor().another_at(Vec3::X * 5.0));
    run.focus = 1;
    run.queue(Tell(Order(1))).queue(Tell(Order(9)).unless_teleported()).queue(Tell("for another module"));
    run.teleport(Vec3::X * 6.0).queue(Tell(Order(2))).tick();
    let heard = run.emitted::<Report>();
    assert_eq!((heard.len(), heard[0].character), (1, run.entity()));
    assert_eq!(heard[0].message.orders, [1, 2]);
    assert_eq!(report(&mut run).orders, [0; 0]);
}

#[test]
fn a_pickup_refills_a_dash_in_the_air() {
    let mut run = Scene::floor().modules(&["Dash"]).at(0.0, 50.0, 0.0).start();
    run.tap(IntentButton::DASH).seconds(1.0);
    assert_eq!(run.state::<Dash>().air_uses(), 1);
    assert_eq!(run.tap(IntentButton::DASH).tick().state, Some("AirMove"));
    run.change_state::<Dash>(|dash| dash.recharge());
    assert_eq!(run.tap(IntentButton::DASH).tick().state, Some("Dash"));
}

#[test]
fn a_write_to_its_state_wakes_a_module() {
    let mut run = start(Scene::floor());
    run.change_state::<Lookout>(|last| last.ammo = Some(1)).tick();
    assert_eq!(run.emitted::<Report>().len(), 1);
}

#[test]
fn a_marker_is_seen_on_another_character_and_on_any_ancestor_of_a_collider() {
    let mut run = start(Scene::floor().another_at(AHEAD * 3.0));
    assert_eq!(report(&mut run).enemy, None);
    let other = run.simulation.characters()[1];
    run.world().entity_mut(other).insert(Enemy);
    assert_eq!(report(&mut run).enemy, Some(other));

    let root = run.world().spawn((Enemy, Transform::from_xyz(0.0, 1.0, -1.5))).id();
    let limb = run.world().spawn((ChildOf(root), Transform::IDENTITY)).id();
    let collider = run.world().spawn((ChildOf(limb), Collider::sphere(0.3))).id();
    run.seconds(0.1);
    assert_eq!(report(&mut run).enemy, Some(collider));
    let plain = run.world().spawn(Transform::from_xyz(0.0, 1.0, -1.5)).id();
    run.world().entity_mut(limb).insert(ChildOf(plain));
    assert_eq!(report(&mut run).enemy, None);
}

#[test]
fn far_markers_come_nearest_first_with_no_collider_and_are_followed_as_they_move() {
    let mut run = start(Scene::floor());
    let places = [vec3(0.0, 29.0, 0.0), vec3(5.0, 0.0, 5.0), vec3(25.0, 0.0, 25.0), vec3(-20.0, 3.0, 0.0)];
    let anchors = [0, 1, 2, 3].map(|index| {
        run.world().spawn((Anchor(index), Transform::from_translation(places[index as usize]))).id()
    });
    run.tick();
    assert_eq!(report(&mut run).anchors, [1, 3, 0]);
    run.world().get_mut::<Transform>(anchors[2]).unwrap().translation = Vec3::Y;
    run.world().despawn(anchors[1]);
    run.tick();
    assert_eq!(report(&mut run).anchors, [2, 3, 0]);
}

/// Gathering triangles grows a buffer, so the bytes of a new stepper's first step count them.
#[test]
fn finding_an_anchor_gathers_no_more_over_a_large_terrain_than_over_a_small_one() {
    let [small, large] = [40, 200].map(|cells: usize| {
        let mut run = start(Scene::void());
        let heights = vec![vec![0.0; cells + 1]; cells + 1];
        let terrain = Collider::heightfield(heights, vec3(cells as f32, 2.0, cells as f32) / 2.0);
        run.world().spawn((RigidBody::Static, terrain));
        run.world().spawn((Anchor(7), Transform::from_xyz(20.0, 9.0, 0.0)));
        run.teleport(Vec3::ZERO).seconds(0.2);
        let mut ghost = run.snapshot();
        let step = move |mut stepper: Stepper| {
            let counts = allocation_counter::measure(|| stepper.advance(&mut ghost, &mut default()));
            assert!(ghost.view().grounded && ghost.state::<Lookout>().unwrap().anchors == [7]);
            counts.bytes_total
        };
        run.world().run_system_once(step).unwrap()
    });
    assert!(small > 0 && large <= 2 * small, "{small} and {large} bytes");
}

#[test]
fn a_detached_stepper_has_the_declared_data_and_keeps_what_is_emitted_to_itself() {
    let mut run = start(Scene::floor());
    run.world().spawn((Anchor(7), Transform::from_xyz(20.0, 9.0, 0.0)));
    run.character().insert(Ammo(3));
    run.seconds(0.2);
    let mut stepper = run.world().run_system_once(|stepper: Stepper| stepper.detach()).unwrap();
    stepper.step(run.snapshot().queue(Tell(Order(4))), &mut default());
    let expected = Report { ammo: Some(3), orders: vec![4], enemy: None, anchors: vec![7] };
    assert_eq!(Vec::from_iter(stepper.emitted::<Report>()), [&expected]);
    run.tick();
    assert!(run.emitted::<Report>().is_empty());
}

#[test]
fn every_eligible_passive_module_runs_beside_the_slots() {
    let mut run = start(Scene::floor().modules(&["Wind"]));
    assert_eq!(run.now().active, ["GroundMove", "Lookout"]);
    run.assert_says("Wind", "sheltered");
    let frames = run.press(JUMP).until(1.0, grounded);
    assert!(["AirMove", "Wind", "Lookout"].iter().all(|name| frames[9].active.contains(name)));
    near(frames.highest(), 1.2, 0.01);
    near(run.feet().x, 2.0 * (frames.len() - 1) as f32 * run.dt(), 1e-3);

    run.tick();
    let last = Vec::from_iter(run.world().resource_mut::<Messages<CharacterMessage>>().drain());
    let has_ended = |event| {
        matches!(
            event,
            CharacterEvent::StateChanged { slot: Slot::Passive, from: Some("Wind"), to: None, .. }
        )
    };
    assert!(last.iter().map(|message| message.event).any(has_ended));
}

#[test]
fn a_change_to_a_markers_value_wakes_a_resting_character() {
    #[derive(Component)]
    struct Heat(f32);
    impl Surface for Heat {}

    tunables!(Hop, 30);
    impl Module for Hop {
        const INFO: ModuleInfo = ModuleInfo::state("Hop", "Hops on hot ground.").restful();
        type State = ();
        type Found = ();

        fn can_start(&self, (): &(), ctx: &Context) -> Result<(), Reason> {
            let floor = ctx.ground().and_then(|ground| ctx.solid(ground.collider)).ok_or("in the air")?;
            require(ctx.surface::<Heat>(&floor).is_some_and(|heat| heat.0 > 50.0), "cool")
        }

        fn enter(&self, (): &mut (), (): (), ctx: &mut Context) {
            ctx.jump(Flight::new("hop"), 1.0, Vec3::ZERO);
        }
    }

    let mut run = Scene::floor().modules(&["Hop"]).start_in(&game(|app| _ = app.add_module::<Hop>()));
    run.piece(0).insert(Heat(20.0));
    assert!(run.seconds(2.0).always_grounded());
    run.piece(0).get_mut::<Heat>().unwrap().0 = 90.0;
    assert_eq!(run.tick().view.flight, Some("hop"));
}

#[test]
fn a_stepper_foresees_an_anchor_that_a_platform_brings_into_range() {
    let mut run = start(Scene::floor());
    let platform =
        (RigidBody::Kinematic, LinearVelocity(Vec3::NEG_X * 10.0), Transform::from_xyz(40.0, 0.0, 0.0));
    run.world().spawn((platform, children![(Anchor(1), Transform::from_xyz(0.1, 0.0, 0.0))]));
    run.seconds(0.1);
    let mut stepper = run.world().run_system_once(|stepper: Stepper| stepper.detach()).unwrap();
    let mut ghost = run.snapshot();
    for tick in 0..128 {
        stepper.advance(&mut ghost, &mut default());
        run.tick();
        assert_eq!(ghost.state::<Lookout>(), Some(&run.state::<Lookout>()), "tick {tick}");
    }
    assert_eq!(run.state::<Lookout>().anchors, [1]);
}

#[test]
fn a_passive_modules_speed_scale_multiplies_the_stances() {
    tunables!(Tired, 0);
    impl Module for Tired {
        const INFO: ModuleInfo = ModuleInfo::passive("Tired", "Slows it.");
        type State = ();
        type Found = ();

        fn can_start(&self, (): &(), _: &Context) -> Result<(), Reason> {
            Ok(())
        }

        fn tick(&self, (): &mut (), ctx: &mut Context) -> Status {
            ctx.set_speed_scale(0.2);
            Status::Running
        }
    }

    let scene = Scene::floor().modules(&["Tired", "Crouch", "Sprint"]);
    let mut run = scene.start_in(&game(|app| _ = app.add_module::<Tired>()));
    for (buttons, speed) in [(&[][..], 1.0), (&[CROUCH], 0.5), (&[SPRINT], 1.6)] {
        near(run.stick(AHEAD).hold(buttons).after(0.5).view.speed, speed, 1e-3);
    }
}
