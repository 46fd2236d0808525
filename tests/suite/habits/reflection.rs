//! Scenes, Skein and the world inspector, which know a component only by reflection.

use bevy::{
    ecs::{entity::EntityHashMap, relationship::RelationshipHookMode},
    reflect::serde::{ReflectDeserializer, ReflectSerializer},
};
use bevy_character_modules::contacts::{Footsteps, PassThrough};
use serde::de::DeserializeSeed;

use super::game::*;
use crate::harness::*;

/// Writes this crate's components of an entity as text and reads them onto another, as a scene
/// does. Returns their names.
fn copy_by_text(world: &mut World, from: Entity, map: &mut EntityHashMap<Entity>) -> Vec<&'static str> {
    let types = world.resource::<AppTypeRegistry>().clone();
    let types = types.read();
    let ours = types
        .iter_with_data::<ReflectComponent>()
        .filter(|(known, _)| known.type_info().type_path().starts_with("bevy_character_modules"));
    let copy = |(known, component): (&bevy::reflect::TypeRegistration, &ReflectComponent)| {
        let value = component.reflect(world.entity(from))?.as_partial_reflect();
        let text = ron::to_string(&ReflectSerializer::new(value, &types)).unwrap();
        let read = ReflectDeserializer::new(&types)
            .deserialize(&mut ron::Deserializer::from_str(&text).unwrap())
            .unwrap();
        let to = &mut world.entity_mut(map[&from]);
        component.apply_or_insert_mapped(to, &*read, &types, map, RelationshipHookMode::Run);
        Some(known.type_info().type_path_table().short_path())
    };
    ours.filter_map(copy).collect()
}

#[test]
fn a_character_and_its_markers_come_out_of_a_scene_and_play() {
    at_each_frame_rate_with(
        |app| _ = app.add_plugins(KeyboardPlugin),
        |mut game| {
            let markers = (
                Climbable,
                LadderSurface,
                Water,
                NoGrab,
                Grabbable,
                Slippery,
                Conveyor(Vec3::X),
                LaunchPad(Vec3::Y),
            );
            let marked = game.spawn(markers);
            let keys = KeyboardControls { forward: KeyCode::KeyI, ..default() };
            game.player().insert((keys, PassThrough(vec![marked]), Footsteps::default(), Suspended));
            let saved = [game.play(0.1).player, marked];
            let loaded = [game.spawn(Transform::from_xyz(3.0, 0.0, 0.0)), game.spawn(())];
            let map = &mut EntityHashMap::from_iter(saved.into_iter().zip(loaded));

            assert_eq!(copy_by_text(game.world(), marked, map).len(), 8);
            assert_eq!(game.world().get::<Conveyor>(loaded[1]).unwrap().0, Vec3::X);
            let names = copy_by_text(game.world(), saved[0], map);
            for name in [
                "CharacterMotor",
                "CharacterUp",
                "Intent",
                "CharacterView",
                "ViewDirection",
                "Jump",
                "Footsteps",
            ] {
                assert!(names.contains(&name), "{name} is not among {names:?}");
            }
            game.player = loaded[0];
            assert_eq!(game.get::<PassThrough>().0, [loaded[1]]);
            game.player().remove::<Suspended>();
            game.keys().press(KeyCode::KeyI);
            near_point(game.play(1.0).feet(), vec3(3.0, 0.0, -4.5), 0.1);
            assert_eq!(game.complaints(), [""; 0]);
        },
    );
}

#[cfg(feature = "camera")]
#[test]
fn a_camera_out_of_a_scene_follows_that_scenes_character() {
    at_each_frame_rate_with(
        |app| _ = app.add_plugins(CharacterCameraPlugin),
        |mut game| {
            let saved = [game.player, game.spawn(CharacterCamera::first_person(game.player))];
            let loaded = [game.spawn((walker(), Transform::from_xyz(30.0, 0.0, 0.0))), game.spawn(())];
            copy_by_text(game.world(), saved[1], &mut saved.into_iter().zip(loaded).collect());
            near(game.play(0.2).drawn(loaded[1]).translation().x, 30.0, 1e-3);
        },
    );
}
