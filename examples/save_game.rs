//! Saves a character in mid-hang, and goes on from that file in a new process.
//!
//! `cargo run --example save_game` does both, and checks that they end on the same state. With a file's
//! path it only resumes that.

use std::{fs, process::Command};

use avian3d::prelude::*;
use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_character_modules::{loading::PresetStatus, prelude::*, saving::SavedCharacter};

fn main() -> Result {
    if let Some(path) = std::env::args_os().nth(1) {
        let saved: SavedCharacter = ron::from_str(&fs::read_to_string(path)?)?;
        let mut game = Game::new(saved);
        println!("resumed {}", game.describe());
        println!("{}", game.pull_up()?);
        return Ok(());
    }

    let mut game = Game::new(Transform::default());
    game.play(30, Vec3::ZERO, &[]);
    game.play(45, Vec3::NEG_Z, &[IntentButton::JUMP]);
    game.play(30, Vec3::ZERO, &[]);
    let saved = SavedCharacter::take(game.app.world(), game.player)?;
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("player.ron");
    fs::write(&path, ron::ser::to_string_pretty(&saved, default())?)?;
    println!("saved {}", game.describe());
    let is_hanging = game.view().phase == LedgeGrab::HANG;
    let ending = game.pull_up()?;
    println!("{ending}");

    let resumed = Command::new(std::env::current_exe()?).arg(&path).output()?;
    let printed = String::from_utf8(resumed.stdout)?;
    print!("in a new process:\n{printed}{}", String::from_utf8(resumed.stderr)?);
    (is_hanging && printed.contains(&ending)).then_some(()).ok_or("the two have not ended alike".into())
}

/// A headless game in which each update is one tick.
struct Game {
    app: App,
    player: Entity,
}

impl Game {
    /// `start` is a `Transform` for a new game, or a `SavedCharacter`.
    fn new(start: impl Bundle) -> Self {
        let mut app = App::new();
        let assets = AssetPlugin { watch_for_changes_override: Some(false), ..default() };
        app.add_plugins((MinimalPlugins, TransformPlugin, assets))
            .add_plugins((PhysicsPlugins::default(), CharacterModulesPlugin))
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(0));
        app.finish();
        app.cleanup();

        let world = app.world_mut();
        world.spawn((
            RigidBody::Static,
            Collider::cuboid(40.0, 1.0, 40.0),
            Transform::from_xyz(0.0, -0.5, 0.0),
        ));
        world.spawn((
            RigidBody::Static,
            Collider::cuboid(6.0, 4.2, 8.0),
            Transform::from_xyz(0.0, 2.1, -6.0),
        ));
        let preset = CharacterPreset(world.resource::<AssetServer>().load(presets::MODERN_PLATFORMER));
        let player = world.spawn((preset, start)).id();
        while app.world().get(player) == Some(&PresetStatus::Loading) {
            app.update();
        }
        app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        Self { app, player }
    }

    fn play(&mut self, ticks: u32, stick: Vec3, held: &[IntentButton]) {
        if let Some(mut intent) = self.app.world_mut().get_mut::<Intent>(self.player) {
            intent.movement = stick;
            intent.hold_only(held);
        }
        (0..ticks).for_each(|_| self.app.update());
    }

    fn pull_up(&mut self) -> Result<String> {
        self.play(60, Vec3::NEG_Z, &[]);
        self.play(30, Vec3::ZERO, &[]);
        let checksum = SavedCharacter::take(self.app.world(), self.player)?.checksum();
        Ok(format!("ended {}, checksum {checksum:016x}", self.describe()))
    }

    fn view(&self) -> &CharacterView {
        self.app.world().get(self.player).expect("a character has a view")
    }

    fn describe(&self) -> String {
        let feet =
            self.app.world().get::<Position>(self.player).map(|position| position.0).unwrap_or_default();
        format!("in {} at {feet:.2}", self.view().state.unwrap_or("no state"))
    }
}
