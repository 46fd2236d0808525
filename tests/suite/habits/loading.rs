//! Presets on a loading screen, given by hand, and mended on disk.

use avian3d::prelude::*;
use bevy_character_modules::loading::*;

use super::game::*;
use crate::harness::*;

impl Game {
    fn load(&mut self, path: &'static str) -> &mut Self {
        let preset = CharacterPreset(self.world().load_asset(path));
        self.player().insert(preset);
        self
    }

    fn until_status(&mut self, status: PresetStatus) -> &mut Self {
        self.until_loaded(|game| *game.get::<PresetStatus>() == status)
    }

    fn speed(&self) -> f32 {
        self.get::<GroundMove>().speed
    }
}

#[derive(Resource, Default)]
struct Observed(Vec<Entity>);

#[test]
fn a_preset_is_applied_on_a_paused_loading_screen_and_says_so() {
    at_each_frame_rate(|mut game| {
        game.app.init_resource::<Observed>();
        game.app.add_observer(|applied: On<PresetApplied>, mut observed: ResMut<Observed>| {
            observed.0.push(applied.entity)
        });
        game.world().resource_mut::<Time<Virtual>>().pause();
        for path in [presets::MODERN_PLATFORMER, presets::STEALTH] {
            assert_eq!(game.load(path).get::<PresetStatus>(), &PresetStatus::Loading);
            let preset = game.until_status(PresetStatus::Applied).get::<CharacterPreset>().0.clone();
            let assets = game.app.world().resource::<Assets<Preset>>();
            let wanted = assets.get(&preset).unwrap().module("GroundMove").unwrap().get("speed").unwrap();
            assert_eq!(wanted.to_string(), format!("{:?}", game.speed()));
            assert_eq!(game.world().resource_mut::<Messages<PresetApplied>>().drain().count(), 1);
        }
        assert_eq!(game.app.world().resource::<Observed>().0, [game.player; 2]);
    });
}

#[test]
fn a_preset_that_is_applied_by_hand_stays_until_the_handle_is_written_again() {
    let slow = simulator().parse_preset(r#"(modules: {"GroundMove": (speed: 1)})"#).unwrap();
    for has_loaded in [false, true] {
        at_each_frame_rate(|mut game| {
            game.load(presets::MODERN_PLATFORMER);
            if has_loaded {
                game.until_status(PresetStatus::Applied);
            }
            slow.apply_to(&mut game.player());
            game.until_loaded(|game| !game.world().resource::<Assets<Preset>>().is_empty());
            assert_eq!(game.play(0.3).speed(), 1.0);
            assert_eq!(game.load(presets::MODERN_PLATFORMER).play(0.1).speed(), 9.45);
        });
    }
}

fn in_folder(frame_rate: f32, files: &[(&str, &str)]) -> (Game, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let file_path = folder.path().display().to_string();
    let assets =
        AssetPlugin { file_path, watch_for_changes_override: Some(cfg!(feature = "editor")), ..default() };
    (
        Game::new(frame_rate, |app| {
            _ = app.add_plugins((assets, PhysicsPlugins::default(), CharacterModulesPlugin))
        }),
        folder,
    )
}

#[test]
fn a_file_extends_a_built_in_by_its_asset_path() {
    let text = format!(r#"(extends: {:?}, modules: {{"GroundMove": (speed: 1)}})"#, presets::STEALTH);
    for frame_rate in [30.0, 60.0, 144.0] {
        let (mut game, _folder) = in_folder(frame_rate, &[("hero.preset.ron", &text)]);
        assert_eq!(game.load("hero.preset.ron").until_status(PresetStatus::Applied).speed(), 1.0);
        assert!(game.get::<Crouch>().auto);
    }
    assert!(simulator().parse_preset(&text).unwrap().module("Crouch").is_some());
}

#[cfg(feature = "editor")]
#[test]
fn a_base_that_was_broken_or_missing_at_start_up_is_taken_up_once_it_is_mended() {
    let files = [
        ("hero.preset.ron", r#"(extends: "middle.preset.ron")"#),
        ("middle.preset.ron", r#"(extends: "base.preset.ron")"#),
    ];
    let bases = [Some("(modules: {"), Some(r#"(modules: {"GroundMove": (sped: 2)})"#), None];
    for (frame_rate, base) in [30.0, 60.0, 144.0].into_iter().zip(bases) {
        let files = Vec::from_iter(files.into_iter().chain(base.map(|text| ("base.preset.ron", text))));
        let (mut game, folder) = in_folder(frame_rate, &files);
        game.load("hero.preset.ron").until_status(PresetStatus::Failed).play(0.2);
        std::fs::write(folder.path().join("base.preset.ron"), r#"(modules: {"GroundMove": (speed: 2)})"#)
            .unwrap();
        assert_eq!(game.until_status(PresetStatus::Applied).speed(), 2.0);
    }
}
