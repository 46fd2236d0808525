//! What a character costs in allocations and bytes. Time is for `benches/peers`.

use allocation_counter::measure;
use avian3d::prelude::*;
use bevy::app::FixedMain;
use bevy_character_modules::{platforming::WindDrift, traversal::LipGrab};

use crate::harness::*;

#[test]
fn a_steady_tick_allocates_nothing() {
    let course = [block([-2.0, 0.0, -8.0], [2.0, 0.2, -3.0]), block([-9.0, 0.0, -40.0], [9.0, 4.4, -8.0])];
    let scene = Scene::floor().and_all(course).preset("modern_platformer").another_at(Vec3::X * 5.0);
    let ruled = (0..10)
        .fold(scene.clone(), |scene, index| {
            scene.modifier(
                &format!("m{index}"),
                json!({"starts_on": true, "seconds": 60, "scale": {"Dash.speed": 1.1}}),
            )
        })
        .and(block([-9.0, 0.0, -90.0], [9.0, 20.0, 9.0]).tagged("sensor").with("modifiers", json!(["m0"])))
        .meter("stamina", json!({"refill": 50}))
        .rule("LedgeGrab", json!({"drain": {"stamina": 5}}))
        .rule("Dash", json!({"when": ["mud"]}));
    for (scene, build) in [(&scene, Build::Boxes), (&scene, Build::Meshes), (&ruled, Build::Boxes)] {
        let mut run = scene.clone().varied(Variation { build, ..default() }).start();
        run.seconds(0.1);
        // avian allocates in every step. Its work is switched off, and the level does not need it.
        use PhysicsStepSystems::*;
        let app = run.simulation.app();
        app.configure_sets(
            PhysicsSchedule,
            (First, BroadPhase, NarrowPhase, Solver, Sleeping, Finalize, Last).run_if(|| false),
        );
        app.configure_sets(FixedPostUpdate, PhysicsSystems::Prepare.run_if(|| false));
        let character = run.simulation.characters()[0];

        // A step, a jump, a hang, a pull-up and a run. The first lap grows the buffers.
        let allocations = [(); 3].map(|()| {
            run.teleport(Vec3::ZERO).stick(AHEAD);
            let mut states = std::collections::BTreeSet::new();
            let counts = (0..220).map(|tick| {
                run.character().get_mut::<Intent>().unwrap().set(JUMP, (70..105).contains(&tick));
                let count = measure(|| run.world().run_schedule(FixedMain)).count_total;
                run.world().clear_trackers();
                run.world().resource_mut::<Messages<CharacterMessage>>().clear();
                states.extend(run.world().get::<CharacterView>(character).unwrap().state);
                count
            });
            let total: u64 = counts.sum();
            assert!(states.contains("LedgeGrab"), "{states:?}");
            total
        });
        assert!(allocations[0] > 0 && allocations[2] == 0, "{allocations:?}");
    }
}

#[test]
fn a_character_keeps_under_two_kibibytes_beside_its_tunables() {
    let mut run = Scene::floor().preset("modern_platformer").start();
    run.stick(AHEAD).press(JUMP).seconds(2.0);
    let character = run.simulation.characters()[0];
    let world = run.world();
    let plain = world.spawn((RigidBody::Kinematic, Collider::sphere(1.0), CustomPositionIntegration)).id();
    world.run_schedule(FixedMain);
    let bytes_of = |entity| {
        world.inspect_entity(entity).unwrap().map(|component| component.layout().size()).sum::<usize>()
    };
    let inline = bytes_of(character) - bytes_of(plain) + size_of::<bevy_character_modules::PoseHistory>();

    // A snapshot copies all that a character owns on the heap, and nothing that it shares.
    let mut snapshot = None;
    let heap = measure(|| snapshot = bevy_character_modules::CharacterSnapshot::take(world.entity(character)))
        .bytes_current as usize;
    let tunables = size_of::<(CharacterMotor, LipGrab, WindDrift)>()
        + size_of::<(GroundMove, AirMove, Jump, AirJump, Dash, Glide, WallSlide, WallJump, GroundPound)>()
        + size_of::<(Swim, Knockback, LedgeShimmy, Crouch, LedgeGrab, Mantle, ClimbWall, Ladder, PlatformRide)>(
        );
    let state = inline + heap - tunables;
    println!("{state} bytes of state, {heap} of them on the heap, and {tunables} of tunables");
    assert!(heap > 0 && state < 2048, "{state} bytes");
}

#[test]
fn a_crowd_on_one_spot_makes_pairs_in_proportion_to_its_size_and_spreads_out() {
    let [few, many] = [100, 400].map(|count| {
        let scene = (1..count).fold(Scene::floor(), |scene, _| scene.another_at(Vec3::ZERO));
        let mut simulation =
            simulator().start(&simulator().parse_scenario(&scene.to_json().to_string()).unwrap());
        let mut most_pairs = 0;
        let mut frames = Vec::new();
        for _ in 0..200 {
            frames = simulation.step();
            most_pairs = most_pairs.max(simulation.world().resource::<ContactGraph>().active_pairs().len());
        }
        let neighbours =
            |of: &Frame| frames.iter().filter(|other| other.position.distance(of.position) < 0.3).count();
        assert!(
            frames
                .iter()
                .all(|frame| frame.grounded && frame.velocity == Vec3::ZERO && neighbours(frame) < 8)
        );
        most_pairs / count
    });
    assert!(few < 40 && many < 60, "{few} and {many} pairs a character");
}

#[test]
fn pieces_that_travel_together_have_contacts_with_a_crate_and_none_with_each_other() {
    let slab =
        |x: f32| block([x, -1.0, -2.0], [x + 2.1, 0.0, 2.0]).with("motion", json!({"velocity": [1, 0, 0]}));
    let loose = block([0.5, 0.0, 0.0], [1.0, 0.5, 0.5]).with("mass", json!(10));
    let mut run = Scene::void().and_all([slab(0.0), slab(2.0), loose]).at(3.0, 0.0, 0.0).start();
    run.seconds(0.3);
    let [one, other, loose] = run.simulation.pieces()[..] else { panic!() };
    let contacts = run.world().resource::<avian3d::prelude::ContactGraph>();
    assert!(contacts.contains(one, loose) && !contacts.contains(one, other));
    assert_eq!(log::take(bevy::log::Level::WARN), [""; 0]);
}

#[test]
fn avian_makes_pairs_for_a_character_only_where_something_listens_or_is_loose() {
    let zone = block([-1.0, 0.0, -1.0], [1.0, 1.0, 1.0]).tagged("sensor");
    let loose = block([0.33, 0.0, -0.2], [0.7, 0.4, 0.2]).with("mass", json!(10));
    let post = block([-0.6, 0.0, -0.2], [-0.33, 2.0, 0.2]);
    let mut run = Scene::floor().and_all([zone, loose, post]).another_at(Vec3::Z * 0.65).start();
    run.seconds(1.0);
    let ([floor, zone, loose, post], [own, other]) =
        (run.simulation.pieces().try_into().unwrap(), run.simulation.characters().try_into().unwrap());
    let pairs = |run: &mut Run| {
        [floor, zone, loose, post, other].map(|it| run.world().resource::<ContactGraph>().contains(own, it))
    };
    assert_eq!(pairs(&mut run), [false, true, true, false, false]);

    // Each may start to listen while the character is at rest.
    run.world().entity_mut(post).insert(CollisionEventsEnabled);
    run.seconds(0.05);
    assert_eq!(pairs(&mut run), [false, true, true, true, false]);
    run.character().insert(CollidingEntities::default());
    run.seconds(0.05);
    assert_eq!(pairs(&mut run), [true; 5]);
}
