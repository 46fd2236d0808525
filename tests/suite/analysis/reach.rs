//! Where a character can go in a level.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use bevy_character_modules::analysis::{Reach, ReachOptions};
use serde_json::Value;

use super::limits::plain;
use crate::harness::*;

pub fn slab(min: [f32; 3], max: [f32; 3]) -> Value {
    let (min, max) = (Vec3::from(min), Vec3::from(max));
    json!({"shape": {"Box": max - min}, "at": min.midpoint(max)})
}

fn with(mut piece: Value, more: Value) -> Value {
    more.as_object().unwrap().iter().for_each(|(key, value)| piece[key] = value.clone());
    piece
}

/// Two islands 6 m apart, and a pillar that is too high for anyone.
pub fn islands() -> Value {
    json!({
        "pieces": [slab([-5.0, -1.0, -5.0], [5.0, 0.0, 5.0]), slab([11.0, -1.0, -5.0], [21.0, 0.0, 5.0]), slab([-5.0, 0.0, -5.0], [-3.0, 9.0, -3.0])],
        "goals": [{"name": "key", "at": [16, 1, 0], "needs": ["air jump"]}, {"name": "top", "at": [-4, 10, -4], "expect": "never"}],
    })
}

fn explore(level: &Value, preset: &Value, options: ReachOptions) -> Reach {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.level.json");
    std::fs::write(&path, level.to_string()).unwrap();
    let reach =
        simulator().reach(path, &simulator().parse_preset(&preset.to_string()).unwrap(), &options).unwrap();
    for (goal, route) in reach.goals.iter().filter_map(|goal| Some((goal, goal.route.as_ref()?))) {
        let end = simulator().start(&route.scenario).last().unwrap().pop().unwrap();
        assert!((end.position + Vec3::Y * 0.9).distance(goal.at) < 1.41, "{goal}");
    }
    reach
}

fn quickly() -> ReachOptions {
    ReachOptions::default().effort(0.15)
}

#[test]
fn a_gate_is_passed_only_with_its_module_by_a_route_that_a_person_can_watch() {
    let hero = plain(json!({"AirJump": {"height": 1.2}}));
    let reach = explore(&islands(), &hero, quickly());
    assert!(reach.is_as_expected() && reach.traps.is_empty() && reach.is_complete, "{:?}", reach.traps);
    let route = reach.goals[0].route.as_ref().unwrap();
    assert!(route.seconds < 4.5 && route.modules.contains(&"AirJump"), "{route}");
    let inland = |place: &&Vec3| {
        place.y > -0.005
            && place.z.abs() < 5.0
            && !(5.0..11.0).contains(&place.x)
            && (-5.0..21.0).contains(&place.x)
    };
    assert_eq!(reach.cells.iter().filter(inland).count(), 2 * 100 - 4, "all but those under the pillar");
    assert_eq!(reach.not_found.iter().filter(|place| place.y > 8.0).count(), 4);
    assert!(!reach.escapes.is_empty());

    let gated = explore(&islands(), &hero, quickly().without("AirJump"));
    let opened = gated.opened.as_ref().unwrap();
    assert!(
        gated.is_as_expected() && gated.cells.iter().all(|place| place.x < 6.0) && opened.goals == ["key"]
    );
    assert!(opened.cells.len() >= 100 && opened.cells.iter().all(|place| place.x > 10.0));

    let cheat = explore(&islands(), &plain(json!({"AirJump": {}, "Glide": {}})), quickly());
    assert!(
        !cheat.is_as_expected()
            && cheat.goals[0].to_string().contains("should need AirJump, and is reached without that")
    );
}

#[test]
fn a_seed_gives_the_same_on_any_number_of_threads_and_shows_its_progress() {
    let seen = Arc::new(AtomicUsize::new(0));
    let run = |threads, seed| {
        let seen = seen.clone();
        let count = move |progress: bevy_character_modules::analysis::Progress| {
            _ = seen.fetch_add(progress.found.len(), Ordering::Relaxed)
        };
        let reach = explore(
            &islands(),
            &json!({"extends": "modern_platformer"}),
            quickly().effort(0.03).threads(threads).seed(seed).on_progress(count),
        );
        (reach.cells, reach.escapes, reach.goals[0].route.clone().unwrap().path)
    };
    let alone = run(1, 7);
    assert_eq!(seen.load(Ordering::Relaxed), alone.0.len());
    assert!(run(3, 7) == alone && run(3, 8) != alone);
}

#[test]
fn a_walled_yard_has_a_trap_where_its_pit_is_and_a_way_out_where_its_hole_is() {
    let walls =
        [[-9.0, -9.0, 9.0, -8.0], [-9.0, 8.0, 9.0, 9.0], [-9.0, -8.0, -8.0, 8.0], [8.0, -8.0, 9.0, 8.0]];
    let mut pieces = Vec::from(walls.map(|[x, z, far_x, far_z]| slab([x, -4.0, z], [far_x, 4.0, far_z])));
    pieces.extend([
        slab([-4.0, -4.0, -8.0], [5.0, 0.0, 8.0]),
        slab([-8.0, -4.0, -8.0], [-4.0, -3.0, 8.0]),
        slab([5.0, -4.0, -8.0], [8.0, 0.0, 5.0]),
    ]);
    let reach = explore(&json!({"pieces": pieces}), &plain(json!({})), quickly());
    assert_eq!(reach.traps.len(), 1);
    near_point(reach.traps[0], vec3(-6.0, -3.0, 0.0), 1.5);
    assert!(reach.trapped.len() == 64 && !reach.escapes.is_empty());
    reach.escapes.iter().for_each(|exit| near_point(*exit, vec3(6.5, -4.0, 6.5), 2.5));

    pieces.push(with(slab([-4.1, -3.0, -0.5], [-4.0, 0.0, 0.5]), json!({"tags": ["climbable"]})));
    assert_eq!(explore(&json!({"pieces": pieces}), &plain(json!({"ClimbWall": {}})), quickly()).traps, []);
}

#[test]
fn routes_ride_platforms_wait_for_doors_and_fetch_pickups() {
    let floor = slab([-6.0, -1.0, -3.0], [6.0, 0.0, 3.0]);
    let ferry = with(
        slab([6.0, -0.5, -1.5], [9.0, 0.0, 1.5]),
        json!({"motion": {"velocity": [3, 0, 0], "reverse_every": 5}}),
    );
    let door = with(slab([3.0, 0.0, -9.0], [4.0, 9.0, 9.0]), json!({"remove_at": 6}));
    let boots = with(
        slab([-6.0, 0.0, 2.0], [-5.0, 1.0, 3.0]),
        json!({"tags": ["sensor"], "pickup": {"on": ["boots"]}}),
    );
    let mut hero = plain(json!({"PlatformRide": {}, "AirJump": {"height": 2}}));
    (hero["modifiers"], hero["rules"]) = (json!({"boots": {}}), json!({"AirJump": {"when": ["boots"]}}));
    for (pieces, goal, least_seconds) in [
        (json!([floor, ferry, slab([24.0, -1.0, -3.0], [30.0, 0.0, 3.0])]), [28.0, 1.0, 0.0], 5.0),
        (json!([floor, door]), [5.5, 1.0, 0.0], 6.0),
        (json!([floor, boots, slab([3.0, 0.0, -3.0], [6.0, 2.8, 3.0])]), [5.5, 4.0, 0.0], 3.0),
    ] {
        let reach =
            explore(&json!({"pieces": pieces, "goals": [{"name": "end", "at": goal}]}), &hero, quickly());
        let seconds = reach.goals[0].route.as_ref().map(|route| route.seconds);
        assert!(seconds > Some(least_seconds) && seconds < Some(18.0), "{seconds:?} for {pieces}");
    }
}

#[test]
fn a_ferry_that_comes_back_is_no_trap() {
    let ferry = with(
        slab([-1.5, -0.5, -8.5], [1.5, 0.0, -5.5]),
        json!({"motion": {"velocity": [0, 0, -3], "reverse_every": 6, "wait": 1}}),
    );
    let level = json!({"pieces": [slab([-5.0, -1.0, -5.0], [5.0, 0.0, 5.0]), ferry]});
    for seed in 0..4 {
        let reach = explore(&level, &plain(json!({"PlatformRide": {}})), quickly().seed(seed));
        assert!(
            reach.cells.iter().any(|cell| cell.z < -24.0) && reach.traps.is_empty(),
            "{seed}: {:?}",
            reach.traps
        );
    }
}

#[test]
fn a_spawn_with_no_footing_is_an_error_and_no_pass() {
    let (folder, mut level) = (tempfile::tempdir().unwrap(), islands());
    level["spawn"] = json!([0, 0, 40]);
    let path = folder.path().join("void.level.json");
    std::fs::write(&path, level.to_string()).unwrap();
    let hero = simulator().parse_preset(&plain(json!({})).to_string()).unwrap();
    let error = simulator().reach(path, &hero, &quickly()).err().unwrap().to_string();
    assert!(error.contains("spawn") && error.contains("no footing"), "{error}");
}
