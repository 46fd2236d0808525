//! A game with a folder of generated art.

use std::{
    fs,
    ops::{Deref, DerefMut},
};

use bevy_character_modules::art::{Model, ModelRig, ModelStatus};
use tempfile::TempDir;

use super::{
    generated::{Glb, Hero},
    headless::headless,
};
use crate::{habits::game::Game, harness::*};

pub struct Studio {
    game: Game,
    pub folder: TempDir,
}

impl Deref for Studio {
    type Target = Game;

    fn deref(&self) -> &Game {
        &self.game
    }
}

impl DerefMut for Studio {
    fn deref_mut(&mut self) -> &mut Game {
        &mut self.game
    }
}

pub fn folder_of(files: &[(&str, &Glb)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, glb) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.with_file_name("")).unwrap();
        fs::write(path, glb.to_bytes()).unwrap();
    }
    folder
}

/// Rigs that differ in all that a file may: names, units, facing, the axes of bones, and root motion.
pub fn rigs() -> [Hero; 4] {
    use super::generated::Naming::*;
    let hero = |naming, unit, degrees: f32, travels| Hero {
        naming,
        unit,
        turn: Quat::from_rotation_y(degrees.to_radians()),
        is_twisted: naming != Blender,
        travels,
        ..default()
    };
    [
        Hero::default(),
        hero(Mixamo, 100.0, 0.0, true),
        hero(Unreal, 0.3, 90.0, false),
        hero(Numbers, 1.0, 180.0, true),
    ]
}

impl Studio {
    pub fn new(frame_rate: f32, files: &[(&str, &Glb)]) -> Self {
        Self::with(frame_rate, files, |_| {})
    }

    pub fn with(frame_rate: f32, files: &[(&str, &Glb)], setup: impl FnOnce(&mut App)) -> Self {
        let folder = folder_of(files);
        let file_path = folder.path().display().to_string();
        let game = Game::new(frame_rate, |app| {
            app.add_plugins(headless(AssetPlugin {
                file_path,
                watch_for_changes_override: Some(false),
                ..default()
            }));
            app.add_plugins((
                avian3d::PhysicsPlugins::default(),
                CharacterModulesPlugin,
                CharacterCameraPlugin,
            ));
            setup(app);
        });
        game.complaints();
        Self { game, folder }
    }

    /// With a walker that has that model.
    pub fn of(frame_rate: f32, hero: &Hero) -> Self {
        let mut studio = Self::new(frame_rate, &[("hero.glb", &hero.build())]);
        assert_eq!(studio.wear(Model::new("hero.glb")), ModelStatus::Ready);
        studio
    }

    pub fn wear(&mut self, model: Model) -> ModelStatus {
        self.player().insert(model).remove::<ModelStatus>();
        self.await_model()
    }

    pub fn await_model(&mut self) -> ModelStatus {
        self.until_loaded(|game| {
            game.player().get::<ModelStatus>().is_some_and(|it| *it != ModelStatus::Loading)
        });
        *self.play(0.5).get()
    }

    pub fn load<A: Asset>(&mut self, path: &'static str) -> Handle<A> {
        self.world().resource::<AssetServer>().load(path)
    }
}

/// Where a bone is drawn.
pub fn bone(game: &Game, key: &str) -> Vec3 {
    game.drawn(game.get::<ModelRig>().bone(key).unwrap()).translation()
}

/// The same, from the character's drawn feet.
pub fn on_body(game: &Game, key: &str) -> Vec3 {
    bone(game, key) - game.drawn(game.player).translation()
}

/// The meshes under the character.
pub fn meshes(game: &mut Game) -> Vec<Entity> {
    let (player, world) = (game.player, game.world());
    let is_under = |mesh: &Entity, world: &World| {
        std::iter::successors(Some(*mesh), |it| Some(world.get::<ChildOf>(*it)?.parent()))
            .any(|it| it == player)
    };
    world.query_filtered::<Entity, With<Mesh3d>>().iter(world).filter(|mesh| is_under(mesh, world)).collect()
}
