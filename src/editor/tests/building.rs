//! Blocking out a level.

use std::fs;

use serde_json::json;

use super::*;
use crate::{editor::level_document::LevelDocument, level::LevelPiece};

impl Editor {
    /// In an empty level, seen from above.
    fn builder() -> Self {
        let mut editor = Self::open("first_person");
        editor.click("Level").click("New level").bring_up(workbench::Tab::Build);
        editor.look_from(vec3(0.0, 90.0, 60.0));
        editor
    }

    fn look_from(&mut self, eye: Vec3) -> &mut Self {
        let pose = Transform::from_translation(eye).looking_at(Vec3::ZERO, Vec3::Y);
        self.world().insert_resource(workbench::FreeCamera(Some(pose)));
        self.settle()
    }

    fn on_screen(&mut self, point: Vec3) -> egui::Pos2 {
        let painter = egui::Painter::new(
            self.harness.ctx.clone(),
            egui::LayerId::background(),
            self.find("The world").rect(),
        );
        workbench::lens(self.world(), painter).unwrap().project(point).unwrap()
    }

    fn press_at(&mut self, pos: egui::Pos2, pressed: bool) -> &mut Self {
        self.harness.event(egui::Event::PointerMoved(pos));
        self.harness.event(egui::Event::PointerButton {
            pos,
            button: egui::PointerButton::Primary,
            pressed,
            modifiers: default(),
        });
        self
    }

    fn click_on(&mut self, point: Vec3) -> &mut Self {
        let pos = self.on_screen(point);
        self.press_at(pos, true).press_at(pos, false).settle()
    }

    fn drag(&mut self, from: Vec3, to: Vec3) -> &mut Self {
        let [from, to] = [from, to].map(|point| self.on_screen(point));
        self.press_at(from, true).settle();
        for part in [0.5, 1.0] {
            self.harness.hover_at(from.lerp(to, part));
            self.settle();
        }
        self.press_at(to, false).settle()
    }

    pub(super) fn drop_on_window(&mut self, path: &Path) -> &mut Self {
        self.harness.state_mut().add_message::<FileDragAndDrop>();
        self.world().write_message(FileDragAndDrop::DroppedFile {
            window: Entity::PLACEHOLDER,
            path_buf: path.to_owned(),
        });
        self.settle()
    }

    fn level(&mut self) -> &LevelDocument {
        self.world().resource()
    }

    /// The corners of the last piece's collider, as avian has it.
    fn last_piece(&mut self) -> [Vec3; 2] {
        let world = self.world();
        let mut pieces = world.query::<(&LevelPiece, &Collider, &Position, &Rotation)>();
        let (_, collider, position, rotation) = pieces.iter(world).max_by_key(|(piece, ..)| piece.0).unwrap();
        let bounds = collider.aabb(position.0, *rotation);
        [bounds.min, bounds.max].map(|corner| (corner * 1e3).round() / 1e3)
    }

    fn type_into(&mut self, label: &'static str, text: &str) -> &mut Self {
        self.click(label).type_and_enter(text)
    }
}

#[test]
fn a_piece_is_put_down_moved_sized_turned_copied_and_deleted_on_the_grid_and_each_is_undone() {
    let mut editor = Editor::builder();
    editor.click("Add: Box").click_on(vec3(4.1, 0.0, -3.9));
    let mut steps = vec![editor.last_piece()];
    assert_eq!(steps[0], [vec3(2.0, 0.0, -6.0), vec3(6.0, 1.0, -2.0)]);
    steps.push(editor.drag(vec3(2.6, 1.0, -5.4), vec3(-0.3, 1.0, -4.5)).last_piece());
    assert_eq!(steps[1], [vec3(-1.0, 0.0, -5.0), vec3(3.0, 1.0, -1.0)]);
    steps.push(editor.click("Tool: Size").drag(vec3(3.2, 0.5, -3.0), vec3(5.3, 0.5, -3.0)).last_piece());
    assert_eq!(steps[2], [vec3(-1.0, 0.0, -5.0), vec3(5.0, 1.0, -1.0)]);

    let (middle, eye) = (vec3(2.0, 0.5, -3.0), vec3(0.0, 90.0, 60.0));
    let on_ring = |degrees: f32| {
        middle + Quat::from_rotation_y(degrees.to_radians()) * Vec3::X * 0.136 * middle.distance(eye)
    };
    steps.push(editor.tap(KeyCode::KeyT).drag(on_ring(-40.0), on_ring(47.0)).last_piece());
    assert_eq!(steps[3], [vec3(0.0, 0.0, -6.0), vec3(4.0, 1.0, 0.0)]);
    steps.push(editor.shortcut(Modifiers::COMMAND, Key::D).last_piece());
    assert_eq!(steps[4], steps[3].map(|corner| corner + Vec3::X * 4.0));
    assert_eq!(editor.shortcut(Modifiers::NONE, Key::Delete).last_piece(), steps[3]);

    editor.click("Jump").set("Height", "3");
    assert!(!editor.shortcut(Modifiers::COMMAND, Key::Z).is_unsaved(), "the last edit was the character's");
    while let Some(step) = steps.pop() {
        assert_eq!(editor.shortcut(Modifiers::COMMAND, Key::Z).last_piece(), step);
    }
    assert!(!editor.shortcut(Modifiers::COMMAND, Key::Z).level().is_unsaved());
}

#[test]
fn stairs_and_ramps_are_walked_up_and_a_click_teleports() {
    for shape in ["Add: Stairs", "Add: Ramp"] {
        let mut editor = Editor::builder();
        editor.click(shape).click_on(vec3(5.0, 0.0, -4.0)).type_into("Size Y", "3").type_into("Size Z", "6");
        assert_eq!(editor.last_piece(), [vec3(3.5, 0.0, -7.0), vec3(6.5, 3.0, -1.0)]);
        assert!(
            editor.tap(KeyCode::KeyJ).click_on(vec3(5.0, 0.0, 2.0)).feet().distance(vec3(5.0, 0.0, 2.0))
                < 0.05
        );
        editor.tap(KeyCode::KeyX).keys(&[KeyCode::KeyW]).until(|editor| editor.feet().y > 2.9);
    }
}

#[test]
fn a_lift_with_markers_is_made_in_the_inspector_saved_and_opened_again() {
    let (folder, mut editor) = (tempfile::tempdir().unwrap(), Editor::builder());
    editor.click("Add: Box").click_on(vec3(4.0, 0.0, -4.0)).click("Moving").click("Set Waits");
    editor
        .click("Add a marker")
        .scroll_and_click("Conveyor")
        .type_into("Value X", "1")
        .click("Add a marker")
        .scroll_and_click("Climbable");
    editor.click("Add to Modifiers").click("ice").click("Add: Goal").click_on(vec3(-4.0, 0.0, 0.0));
    editor.click("Add to Needs").scroll_and_click("Jump").click("Add: Spawn").click_on(vec3(0.0, 0.0, 5.0));
    editor
        .shortcut(Modifiers::COMMAND, Key::S)
        .type_and_enter(folder.path().join("lift.level.json").to_str().unwrap());
    let path = folder.path().join("lift.level.json");
    let saved: serde_json::Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    let lift = json!({
        "shape": {"Box": [4, 1, 4]}, "at": [4, 0.5, -4], "motion": {"velocity": [0, 2, 0], "reverse_every": 2, "wait": 1},
        "conveyor": [1, 0, -3], "tags": ["climbable"], "modifiers": ["ice"],
    });
    assert_eq!(
        [&saved["pieces"][1], &saved["spawn"], &saved["name"]],
        [&lift, &json!([0, 0, 5]), &json!("Lift")]
    );
    assert_eq!(saved["goals"], json!([{"name": "Goal", "at": [-4, 1, 0], "needs": ["Jump"]}]));

    let mut other = Editor::open("stealth");
    assert!(other.drop_on_window(&path).level().draft() == editor.level().draft() && other.feet().z == 5.0);
    let heights = Vec::from_iter((0..384).map(|_| (other.ticks(1), other.last_piece()[0].y).1));
    let rest = |height: f32| heights.iter().filter(|own| **own == height).count();
    assert!((64..=66).contains(&rest(4.0)) && (64..=66).contains(&rest(0.0)), "{heights:?}");
}

#[test]
fn an_outside_edit_of_a_level_is_merged_a_clash_is_named_and_a_crash_loses_nothing() {
    let (folder, settings) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let path = folder.path().join("yard.level.json");
    let write = |block: serde_json::Value| {
        fs::write(
            &path,
            json!({"pieces": [{"shape": {"Box": [9, 1, 9]}, "at": [0, -0.5, 0]}, block]}).to_string(),
        )
        .unwrap();
    };
    write(json!({"name": "block", "shape": {"Box": [1, 1, 1]}, "at": [3, 0.5, 0]}));
    let start = || Editor::with(Simulator::default(), "", Some(settings.path()));
    let mut editor = start();
    editor.drop_on_window(&path).bring_up(workbench::Tab::Build);
    editor.choose("block").type_into("Position X", "2");
    write(json!({"name": "block", "shape": {"Box": [1, 1, 3]}, "at": [3, 0.5, 0]}));
    editor.until(|editor| editor.last_piece() == [vec3(1.5, 0.0, -1.5), vec3(2.5, 1.0, 1.5)]);
    assert!(!editor.settle().shows("Yours is in use"));
    write(json!({"name": "block", "shape": {"Box": [1, 1, 3]}, "at": [3.25, 0.5, 0]}));
    editor.until(|editor| editor.settle().shows("block: at"));
    write(json!({"name": "block", "shape": {"Box": [1, 1]}}));
    editor.until(|editor| editor.settle().shows("pieces[1].shape.Box"));
    assert!(editor.shortcut(Modifiers::COMMAND, Key::S).shows("has changed on disk"));
    write(json!({"name": "block", "shape": {"Box": [1, 1, 1]}}));
    editor.click("Cancel").ticks(140);
    let work = editor.last_piece();
    drop(editor);

    let mut editor = start();
    assert!(
        editor.shows("yard.level.json, last changed a minute ago")
            && editor.level().title() == "yard.level.json"
    );
    assert!(editor.click("Recover").last_piece() == work && editor.level().is_unsaved());
    assert!(
        editor
            .click("Level")
            .click("Open the playground")
            .click("Save")
            .click("Level")
            .choose("Recent levels")
            .shows("yard.level.json")
    );
    assert!(
        editor.level().title() == "Playground" && fs::read_to_string(&path).unwrap().contains("[2, 0.5, 0]")
    );
}

#[test]
fn no_value_is_lost_to_a_clash_a_half_typed_field_a_change_after_a_crash_or_a_missing_file() {
    let (folder, settings) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let [level, preset] = ["yard.level.json", "hero.preset.json"].map(|name| folder.path().join(name));
    let write = |x: i32, floor: i32, speed: i32| {
        let block = json!({"name": "block", "shape": {"Box": [1, 1, 1]}, "at": [x, 0.5, 0]});
        let pieces = json!({"pieces": [{"shape": {"Box": [floor, 1, 9]}, "at": [0, -0.5, 0]}, block]});
        fs::write(&level, pieces.to_string()).unwrap();
        fs::write(&preset, json!({"modules": {"GroundMove": {"speed": speed}}}).to_string()).unwrap();
    };
    let on_disk = || serde_json::from_slice::<serde_json::Value>(&fs::read(&level).unwrap()).unwrap();
    write(3, 9, 6);
    let start = || Editor::with(Simulator::default(), &preset, Some(settings.path()));
    let mut editor = start();
    editor.add("air move").drop_on_window(&level).bring_up(workbench::Tab::Build);
    editor.choose("block").type_into("Position X", "2").type_into("Size Y", "4").ticks(140);
    drop(editor);

    write(4, 20, 7);
    let mut editor = start();
    assert!(editor.click("Recover").shows("block: at"));
    let recovered = editor.get::<crate::prelude::GroundMove>().unwrap();
    assert!(recovered.speed == 7.0 && editor.get::<crate::prelude::AirMove>().is_some());
    assert!(editor.shortcut(Modifiers::COMMAND, Key::S).shows("has other values"));
    editor.click("Cancel").click("Take the file's").bring_up(workbench::Tab::Build);
    editor.choose("block").click("Position Z").shortcut(Modifiers::COMMAND, Key::A);
    editor.harness.event(egui::Event::Text("-3".to_owned()));
    editor.settle().shortcut(Modifiers::COMMAND, Key::S);
    let pieces = &on_disk()["pieces"];
    assert_eq!(
        [&pieces[0]["shape"]["Box"], &pieces[1]["shape"]["Box"]],
        [&json!([20, 1, 9]), &json!([1, 4, 1])]
    );
    assert_eq!([&pieces[1]["at"][0], &pieces[1]["at"][2]], [&json!(4), &json!(-3)]);

    assert!(!editor.level().is_unsaved() && !editor.is_unsaved());
    [&level, &preset].into_iter().for_each(|path| fs::remove_file(path).unwrap());
    editor.until(|editor| editor.level().is_unsaved() && editor.is_unsaved());
}

#[test]
fn one_edit_of_five_thousand_pieces_spawns_one() {
    let (folder, mut editor) = (tempfile::tempdir().unwrap(), Editor::open("stealth"));
    let piece = |index: i32| json!({"name": format!("tile {index}."), "shape": {"Box": [1, 1, 1]}, "at": [index % 70, -0.5, index / 70]});
    let path = folder.path().join("tiles.level.json");
    fs::write(&path, json!({"pieces": Vec::from_iter((0..5000).map(piece))}).to_string()).unwrap();
    editor.drop_on_window(&path).bring_up(workbench::Tab::Build);
    let entities = |editor: &mut Editor| {
        let world = editor.world();
        std::collections::HashSet::<_>::from_iter(
            world.query_filtered::<Entity, With<LevelPiece>>().iter(world),
        )
    };
    let before = entities(&mut editor);
    let sized = entities(editor.choose("tile 3.").type_into("Size Y", "2"));
    assert_eq!((sized.len(), sized.difference(&before).count()), (5000, 1));
    let deleted = entities(editor.shortcut(Modifiers::NONE, Key::Delete));
    assert!(deleted.len() == 4999 && deleted.is_subset(&sized));
}

#[test]
fn the_playgrounds_slider_widens_its_gap_and_is_no_unsaved_work() {
    let mut editor = Editor::open("first_person");
    editor.click("Gap").harness.get_by_role_and_label(Role::SpinButton, "Gap").click();
    editor.settle().type_and_enter("1.5").keys(&[KeyCode::KeyW]).until(|editor| editor.feet().z > 66.8);
    editor.keys(&[KeyCode::KeyW, KeyCode::Space]).until(|editor| editor.feet().z > 72.0);
    assert!(editor.feet().y >= 0.0 && !editor.level().is_unsaved());
}

#[test]
fn a_crush_is_noticed_a_climb_has_a_speed_and_a_level_resets_the_pitch() {
    let mut editor = Editor::open("modern_platformer");
    editor
        .click("Ladders")
        .keys(&[KeyCode::KeyW])
        .until(|editor| editor.is_in("Ladder") && editor.feet().y > 1.0);
    assert!(editor.settle().shows("2.5 m/s"));
    editor.keys(&[]).click("Restart").ticks(150);
    let character = editor.world().resource::<Selection>().character.unwrap();
    crate::Teleport::to(vec3(0.0, 0.0, 19.0)).apply(editor.world().entity_mut(character));
    editor.until(|editor| editor.get::<CharacterView>().unwrap().crushed);
    assert!(editor.settle().shows("Crushed"));

    editor.keys(&[KeyCode::ArrowUp]).ticks(64);
    let world = editor.keys(&[]).click("Level").click("New level").world();
    assert_eq!(world.query::<&crate::CharacterCamera>().single(world).unwrap().pitch, -15.0);
}

#[test]
fn every_offered_piece_is_put_down_and_a_paths_points_are_dragged_typed_and_added() {
    let mut editor = Editor::builder();
    for (name, lowest) in [
        ("Add: Bars", 2.95),
        ("Add: Low Beam", 0.95),
        ("Add: Hurdle", 0.0),
        ("Add: Rope", 1.5),
        ("Add: Pole", 0.0),
    ] {
        editor.click(name).click_on(vec3(-6.0, 0.0, 6.0));
        assert_eq!(editor.last_piece()[0].y, lowest, "{name}");
        editor.shortcut(Modifiers::COMMAND, Key::Z);
    }
    editor.click("Add: Zipline").click_on(Vec3::ZERO).look_from(vec3(120.0, 10.0, 0.0));
    let [low, high] = editor.last_piece();
    assert_eq!([low, high], [vec3(0.0, 2.4, -6.0), vec3(0.0, 5.0, 6.0)]);

    let handle = high + Vec3::Y * 3.0;
    editor.click("Tool: Size").drag(handle, handle + Vec3::Y * 2.0);
    assert_eq!(editor.last_piece()[1].y, 7.0);
    editor.type_into("Point 2 Y", "3").click("Add a point");
    assert_eq!(editor.level().selection()[0].points().len(), 3);
    assert!(editor.last_piece()[0].y < 3.0);

    editor.click("Remove the last").type_into("Point 2 Y", "7").type_into("Point 2 Z", "6");
    assert_eq!(editor.level().selection()[0].points()[1], vec3(0.0, 7.0, -6.0));
    assert!(editor.shows("coincide"));
}
