//! Models, textured levels and the camera.

#[path = "../../../examples/make_art/art/mod.rs"]
mod generated;
#[path = "../../../tests/suite/art/headless.rs"]
mod headless;

use std::{fs, path::PathBuf};

use bevy::camera::visibility::RenderLayers;
use generated::{Clip, Glb, Hero};

use super::*;
use crate::{
    appearance::{Model, Perspective},
    player::{
        CharacterCamera,
        model::{ModelRig, ModelStatus, PlayClip},
    },
};

impl Editor {
    fn with_art(preset: impl AsRef<Path>) -> Self {
        Self::with_plugins(headless::headless(workbench::assets()), Simulator::default(), preset, None)
    }

    fn drop_file(&mut self, path: PathBuf, glb: &Glb) -> &mut Self {
        fs::write(&path, glb.to_bytes()).unwrap();
        self.world()
            .write_message(FileDragAndDrop::DroppedFile { window: Entity::PLACEHOLDER, path_buf: path });
        self.settle()
    }

    fn has_clip(&mut self, name: &str) -> bool {
        let is_ready = self.get() == Some(ModelStatus::Ready);
        let world = self.world();
        is_ready && world.query::<&ModelRig>().iter(world).any(|rig| rig.clip(name).is_some())
    }

    fn camera(&mut self) -> CharacterCamera {
        let world = self.world();
        world.query::<&CharacterCamera>().single(world).unwrap().clone()
    }
}

#[test]
fn a_dropped_model_is_changed_on_its_card_saved_and_followed_on_disk() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::create_dir(path("presets")).unwrap();
    let mut editor = Editor::with_art("stealth");
    let clips = Hero { has_mesh: false, clips: vec![("mixamo.com", Clip::Run)], ..default() }.build();
    assert!(editor.drop_file(path("Sprint.glb"), &clips).shows("Open the model that they are for first"));
    editor
        .click("Close")
        .drop_file(path("hero.glb"), &Hero::default().build())
        .until_loaded(|it| it.has_clip("run"));
    assert!(editor.shows("1.80 m tall") && editor.shows("Bones (a humanoid)"));
    editor.drop_file(path("Sprint.glb"), &clips).until_loaded(|it| it.has_clip("sprint"));

    editor.click("Preview Walk");
    assert_eq!(editor.get(), Some(PlayClip::named("Walk")));
    editor.beside("Idle", Role::ComboBox).click();
    editor.settle().click("Wave").set("Scale", "0.5").until_loaded(|it| it.has_clip("idle"));
    editor.shortcut(Modifiers::COMMAND, Key::S).type_and_enter(path("presets/hero").to_str().unwrap());
    let saved = fs::read_to_string(path("presets/hero.preset.ron")).unwrap();
    assert!(saved.contains(r#"file: "../hero.glb""#) && !editor.is_unsaved(), "{saved}");

    let mut reopened = Editor::with_art(path("presets/hero.preset.ron"));
    let expected =
        Model::new(path("hero.glb").to_str().unwrap()).clip_file(path("Sprint.glb").to_str().unwrap());
    assert_eq!(reopened.get(), Some(Model { scale: Some(0.5), ..expected.clip("idle", "Wave") }));
    reopened.until_loaded(|it| it.has_clip("Wave")).ticks(64);
    fs::write(
        path("hero.glb"),
        Hero { clips: vec![("Dance", Clip::Wave)], fingers: 2, ..default() }.build().to_bytes(),
    )
    .unwrap();
    assert!(reopened.until_loaded(|it| it.has_clip("Dance")).shows("has no clip \"Wave\""));
    fs::remove_file(path("hero.glb")).unwrap();
    assert!(
        reopened
            .until_loaded(|it| it.get() == Some(ModelStatus::Failed))
            .shows("The stand-in takes its place")
    );
    fs::write(path("hero.glb"), Hero::default().build().to_bytes()).unwrap();
    reopened.until_loaded(|it| it.has_clip("Wave"));
    for name in ["Retro Platformer", "Modern Platformer"] {
        crate::editor::actions::open(reopened.world(), name.into());
        assert!(reopened.settle().preset().name() == name && reopened.has_clip("Wave"));
    }

    while editor.get::<Model>().is_some() {
        assert!(
            Edited::selected(editor.world())
                .unwrap()
                .document()
                .history
                .rank(crate::editor::history::Way::Back)
                .is_some()
        );
        editor.shortcut(Modifiers::COMMAND, Key::Z);
    }
    assert!(!editor.has_clip("run"));
}

#[test]
fn a_dropped_level_has_its_own_look_or_its_colliders_and_lists_its_markers() {
    let folder = tempfile::tempdir().unwrap();
    let mut editor = Editor::with_art("stealth");
    let drawn_colliders = |editor: &mut Editor| {
        let world = editor.world();
        let mut all = world.query_filtered::<Option<&RenderLayers>, (With<Collider>, With<Mesh3d>)>();
        all.iter(world).filter(|layers| layers.is_none_or(|layers| *layers == default())).count()
    };
    editor
        .drop_file(folder.path().join("town.glb"), &generated::town())
        .until_loaded(|it| drawn_colliders(it) == 0);
    assert!(editor.feet().distance(Vec3::Z * 4.0) < 0.01 && editor.shows("Tower: climbable, by a property"));
    assert_eq!(drawn_colliders(editor.click("Collision view")), 10);
    assert_eq!(drawn_colliders(editor.click("Collision view")), 0);

    let mut undrawable = generated::town();
    undrawable.json["extensionsRequired"] = serde_json::json!(["KHR_mesh_quantization"]);
    editor.drop_file(folder.path().join("packed.glb"), &undrawable);
    editor.until_loaded(|it| it.settle().shows("packed.glb is drawn as its colliders"));
    assert_eq!(drawn_colliders(&mut editor), 10);
}

#[test]
fn the_camera_card_sets_the_view_and_is_undone_like_any_edit() {
    let mut editor = Editor::open("stealth");
    editor.click("Camera").set("Distance", "60");
    editor.harness.get_by_value("Third Person").click();
    editor.settle().click("Top Down");
    let seen = |camera: CharacterCamera| (camera.perspective, camera.distance, camera.pitch);
    assert_eq!(seen(editor.camera()), (Perspective::TopDown, 60.0, -65.0));
    assert_eq!(editor.tap(KeyCode::KeyV).camera().perspective, Perspective::FirstPerson);
    assert_eq!(seen(editor.tap(KeyCode::KeyV).camera()), (Perspective::TopDown, 60.0, -65.0));
    editor.shortcut(Modifiers::COMMAND, Key::Z).shortcut(Modifiers::COMMAND, Key::Z);
    assert_eq!((seen(editor.camera()), editor.is_unsaved()), ((Perspective::ThirdPerson, 6.0, -15.0), false));
}
