//! What a networking library sees of a character, and what the players see of its corrections.

use avian3d::prelude::*;
use bevy::{
    app::FixedMain,
    reflect::serde::{ReflectDeserializer, ReflectSerializer},
};
use bevy_character_modules::{
    commands::Nudge,
    networking::{Networked, ReplicatedView},
    saving::SavedCharacter,
};
use serde::de::DeserializeSeed;

use crate::{
    habits::game::{Game, at_each_frame_rate, cuboid},
    harness::*,
};

/// Plays a tick outside Bevy's fixed loop, as a rollback does.
fn replay(world: &mut World) {
    let time = *world.resource::<Time>();
    *world.resource_mut::<Time>() = world.resource::<Time<Fixed>>().as_generic();
    world.run_schedule(FixedMain);
    *world.resource_mut::<Time>() = time;
}

#[derive(Resource, Default)]
struct History(Vec<SavedCharacter>);

fn keep_history(game: &mut Game) {
    let keep = |saved: Single<&SavedCharacter>, mut history: ResMut<History>| history.0.push(saved.clone());
    game.app.init_resource::<History>().add_systems(FixedLast, keep);
    game.player().insert(Networked::default());
}

/// Goes back ten ticks, and plays them again after a nudge.
fn correct(game: &mut Game, nudge: Vec3) {
    let history = &game.app.world().resource::<History>().0;
    let saved = history[history.len() - 11].clone();
    game.player().insert(saved);
    replay(game.world());
    game.queue(Nudge(nudge));
    (0..9).for_each(|_| replay(game.world()));
}

#[test]
fn a_rollback_with_nothing_new_changes_nothing() {
    at_each_frame_rate(|mut game| {
        keep_history(&mut game);
        game.stick(Vec3::X).play(1.0);
        let (saved, drawn) = (game.get::<SavedCharacter>().clone(), game.drawn(game.player).translation());
        correct(&mut game, Vec3::ZERO);
        assert_eq!(game.get::<SavedCharacter>(), &saved);
        let stride = Vec3::X * 5.0 / game.frame_rate;
        let player = game.player;
        near_point(game.frame().drawn(player).translation(), drawn + stride, 1e-3);
    });
}

#[test]
fn a_correction_is_eased_out_of_the_drawn_pose_and_a_long_one_shows_at_once() {
    for stick in [STILL, Vec3::X] {
        at_each_frame_rate(|mut game| {
            keep_history(&mut game);
            game.stick(stick).play(1.0);
            correct(&mut game, Vec3::Z);
            near(game.feet().z, 1.0, 1e-4);
            let (mut last, longest) = (0.0, 13.0 / game.frame_rate);
            game.watch(1.0, |game| {
                let drawn = game.drawn(game.player).translation().z;
                assert!((-1e-6..longest).contains(&(drawn - last)), "from {last} to {drawn}");
                near(game.feet().z, 1.0, 1e-4);
                last = drawn;
            });
            near(last, 1.0, 1e-4);

            correct(&mut game, Vec3::Z * 6.0);
            let player = game.player;
            near(game.frame().drawn(player).translation().z, 7.0, 1e-4);
            assert_eq!((game.count("teleported"), game.complaints()), (0, vec![]));
        });
    }
}

#[test]
fn a_save_that_is_inserted_during_a_tick_is_not_written_over() {
    at_each_frame_rate(|mut game| {
        game.player().insert(Networked::default());
        let mut saved = Some(game.play(0.1).get::<SavedCharacter>().clone());
        game.stick(Vec3::X).play(1.0);
        let put_back =
            move |mut own: Single<&mut SavedCharacter>| saved.take().into_iter().for_each(|it| **own = it);
        game.app.add_systems(FixedUpdate, put_back);
        near_point(game.play(0.2).feet(), Vec3::ZERO, 1e-6);
    });
}

#[test]
fn one_that_becomes_networked_with_a_save_has_it_renewed() {
    at_each_frame_rate(|mut game| {
        let player = game.player;
        let saved = SavedCharacter::take(game.play(0.1).world(), player).unwrap();
        game.player().insert((Networked::default(), saved));
        // A save brings its intent too.
        game.play(0.1).stick(Vec3::X).play(1.0);
        assert!(game.feet().x > 4.0);
        near_point(game.get::<SavedCharacter>().position(), game.feet(), 1e-6);
    });
}

#[test]
fn another_players_character_is_shown_from_its_view_alone() {
    at_each_frame_rate(|mut game| {
        game.spawn((RigidBody::Static, cuboid([6.0, 2.6, 4.0], [0.0, 1.3, -3.0])));
        game.player().insert((Networked::default(), LedgeGrab::default()));
        let standing = game.play(0.1).get::<ReplicatedView>().clone();
        game.stick(AHEAD).intent().set(JUMP, true);
        while game.frame().view().hold.is_none() {}
        game.stick(STILL).play(0.5);
        let sent = postcard::to_extend(game.get::<ReplicatedView>(), Vec::new()).unwrap();
        let hanging: ReplicatedView = postcard::from_bytes(&sent).unwrap();

        let other = game.spawn(hanging.clone());
        let (feet, view) = (game.frame().feet(), game.view().clone());
        let shown = game.world().get::<CharacterView>(other).unwrap().clone();
        assert_eq!((shown.state, shown.phase, shown.height), (Some("LedgeGrab"), "hang", view.height));
        near_point(shown.hold.unwrap().point, view.hold.unwrap().point, 1e-5);
        near_point(game.drawn(other).translation(), feet, 1e-5);
        assert!(!game.world().entity(other).contains::<Collider>());

        game.world().entity_mut(other).insert(ReplicatedView::lerp(standing, hanging, 0.25));
        near_point(game.frame().drawn(other).translation(), feet * 0.25, 1e-5);
        assert_eq!(game.world().get::<CharacterView>(other).unwrap().state, Some("GroundMove"));
    });
}

#[test]
fn reflection_copies_and_writes_a_save() {
    let mut run = Scene::floor().start();
    run.stick(AHEAD).seconds(0.5);
    let saved = run.save();
    let registry = run.world().resource::<AppTypeRegistry>().read();
    let text = ron::to_string(&ReflectSerializer::new(&saved, &registry)).unwrap();
    let read =
        ReflectDeserializer::new(&registry).deserialize(&mut ron::Deserializer::from_str(&text).unwrap());
    assert_eq!(SavedCharacter::from_reflect(&*read.unwrap()), Some(saved));
}
