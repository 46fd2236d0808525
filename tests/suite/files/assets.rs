//! Presets through the asset server, as a game uses them.

use std::{fs, time::Duration};

use avian3d::prelude::*;
use bevy::{asset::AssetLoadFailedEvent, time::TimeUpdateStrategy};
use tempfile::TempDir;

use crate::harness::*;

struct Game {
    app: App,
    folder: TempDir,
    player: Entity,
}

impl Game {
    fn new(files: &[(&str, &[u8])]) -> Self {
        log::start();
        let folder = TempDir::new().unwrap();
        files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
        let assets = AssetPlugin {
            file_path: folder.path().display().to_string(),
            watch_for_changes_override: Some(cfg!(feature = "editor")),
            ..default()
        };
        let mut app = App::new();
        app.add_plugins((
            MinimalPlugins,
            TransformPlugin,
            assets,
            PhysicsPlugins::default(),
            CharacterModulesPlugin,
        ));
        app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1)).finish();
        app.world_mut().spawn((Collider::cuboid(1e4, 1.0, 1e4), Transform::from_xyz(0.0, -0.5, 0.0)));
        let player = app.world_mut().spawn(Transform::default()).id();
        Self { app, folder, player }
    }

    fn player(&mut self) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(self.player)
    }

    fn load(&self, path: &'static str) -> Handle<Preset> {
        self.app.world().resource::<AssetServer>().load(path)
    }

    fn play(&mut self, path: &'static str) {
        let preset = self.load(path);
        self.player().insert(CharacterPreset(preset));
    }

    #[track_caller]
    fn until(&mut self, mut is_so: impl FnMut(&mut Self) -> bool) {
        let happens = (0..600).any(|_| {
            self.app.update();
            std::thread::sleep(Duration::from_millis(5));
            is_so(self)
        });
        let preset = self.player().get::<CharacterPreset>().unwrap().0.clone();
        assert!(happens, "{:?}", self.app.world().resource::<AssetServer>().load_state(&preset));
    }

    fn until_speed(&mut self, speed: f32) {
        self.until(|game| game.player().get::<GroundMove>().is_some_and(|ground| ground.speed == speed));
    }

    fn until_error(&mut self, words: &str) {
        self.until(|game| {
            game.app
                .world_mut()
                .resource_mut::<Messages<AssetLoadFailedEvent<Preset>>>()
                .drain()
                .any(|failure| failure.error.to_string().contains(words))
        });
        log::take(bevy::log::Level::ERROR);
    }

    /// Without a file watcher, it asks for the reload as a game would.
    fn edit(&self, name: &str, text: &str) {
        fs::write(self.folder.path().join(name), text).unwrap();
        if !cfg!(feature = "editor") {
            self.app.world().resource::<AssetServer>().reload("hero.preset.ron");
        }
    }
}

#[test]
fn switching_built_ins_in_mid_air_keeps_position_velocity_and_hand_added_modules() {
    let mut game = Game::new(&[]);
    let retro = game.load(presets::RETRO_PLATFORMER);
    game.play(presets::MODERN_PLATFORMER);
    game.until_speed(9.45);
    game.until(|game| game.app.world().resource::<Assets<Preset>>().contains(&retro));
    game.player().remove::<Mantle>();
    game.play(presets::RETRO_PLATFORMER);
    game.until_speed(10.8);
    game.player().insert(Mantle { time: 0.9, ..default() }).get_mut::<Intent>().unwrap().set(JUMP, true);
    game.until(|game| game.player().get::<Position>().unwrap().y > 1.0);

    let modern = game.load(presets::MODERN_PLATFORMER);
    let motion = |game: &mut Game| {
        (game.player().get::<Position>().unwrap().y, game.player().get::<LinearVelocity>().unwrap().y)
    };
    game.app.insert_resource(TimeUpdateStrategy::FixedTimesteps(0));
    game.until(|game| game.app.world().resource::<Assets<Preset>>().contains(&modern));
    let (height, speed) = motion(&mut game);
    game.player().insert(CharacterPreset(modern));
    game.app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1)).update();
    near(motion(&mut game).1, speed - 45.14 / 64.0, 1e-3);
    near(motion(&mut game).0, height + (speed - 45.14 / 128.0) / 64.0, 1e-3);
    assert_eq!(
        game.player().get::<Mantle>().unwrap().time,
        0.4,
        "a preset that lists a module sets its values"
    );

    game.player().insert(CharacterPreset(retro));
    game.until_speed(10.8);
    assert!(game.player().contains::<Mantle>(), "the game added it");
}

#[test]
fn a_reload_follows_the_file_and_its_base_keeps_edits_and_survives_a_broken_file() {
    let hero = br#"(extends: "base.preset.json", modules: {"LedgeGrab": (), "Crouch": ()})"#;
    let mut game = Game::new(&[
        ("hero.preset.ron", hero),
        ("base.preset.json", br#"{"modules": {"GroundMove": {"speed": 3}, "AirMove": {}}}"#),
    ]);
    game.play("hero.preset.ron");
    game.until_speed(3.0);
    game.player().get_mut::<LedgeGrab>().unwrap().hang_depth = 1.0;

    game.edit("base.preset.json", r#"{"modules": {"GroundMove": {"speed": 4}, "AirMove": {}}}"#);
    game.until_speed(4.0);
    game.edit(
        "hero.preset.ron",
        r#"(extends: "base.preset.json", modules: {"LedgeGrab": (reach: 0.4), "GroundMove": (speed: 6)})"#,
    );
    game.until_speed(6.0);
    assert_eq!(
        game.player().get::<LedgeGrab>(),
        Some(&LedgeGrab { reach: 0.4, hang_depth: 1.0, ..default() })
    );
    assert!(!game.player().contains::<Crouch>());

    let faults = [
        ("(\n  modules: {\"GroundMove\": (speed: 7", "hero.preset.ron:2:"),
        (
            r#"(modules: {"GroundMove": (speed: -1)})"#,
            "hero.preset.ron: GroundMove.speed: -1 is out of range",
        ),
        (r#"(modules: {"GroundMove": (sped: 1)})"#, "did you mean"),
        (r#"(modules: {"GroundMove": (speed: "fast")})"#, "GroundMove.speed"),
        (r#"(modules: {"GroundMove": (speed: 1,5)})"#, "comma"),
        (r#"(modules: {"GroundMove": (speed: NaN)})"#, "NaN"),
        (r#"(modules: {"GroundMove": (speed: 1, Speed: 2)})"#, "twice"),
        ("(version: 2)", "version"),
        (r#"(extends: "hero.preset.ron")"#, "cycle"),
        (r#"(extends: "gone.preset.ron")"#, "the base gone.preset.ron is missing"),
    ];
    for (text, words) in faults {
        game.edit("hero.preset.ron", text);
        game.until_error(words);
        assert_eq!(game.player().get::<GroundMove>().unwrap().speed, 6.0);
    }
    game.edit("hero.preset.ron", r#"(modules: {"GroundMove": (speed: 8)})"#);
    game.until_speed(8.0);
}

#[test]
fn a_file_as_windows_saves_it_loads_and_an_unknown_module_is_only_left_out() {
    let text = "\u{feff}(modules: {\r\n\"ground move\": (Speed: 2), \"Grapple\": (range: 9)})";
    let mut game = Game::new(&[(
        "Héros 2.PRESET.RON",
        &text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    )]);
    game.play("Héros 2.PRESET.RON");
    game.until_speed(2.0);
}
