//! Figures, tuning and the reach map.

use serde_json::json;

use super::*;
use crate::modules::Jump;

fn hero(folder: &Path) -> Editor {
    let path = folder.join("hero.preset.ron");
    std::fs::write(&path, r#"(modules: {"GroundMove": (), "AirMove": (), "Jump": ()})"#).unwrap();
    Editor::open(path)
}

#[test]
fn a_figure_is_typed_in_tuned_to_as_one_edit_and_shown() {
    let folder = tempfile::tempdir().unwrap();
    let mut editor = hero(folder.path());
    let is_current =
        |editor: &mut Editor| editor.settle().world().resource::<workbench::Figures>().own.is_current;
    editor.bring_up(workbench::Tab::Figures);
    editor.until_loaded(is_current);
    editor.beside_on_left("Widest gap crossed").click();
    editor
        .settle()
        .type_and_enter("6")
        .click("Choose what may change")
        .scroll_and_click("Jump: Height")
        .click("Tune");
    editor.until_loaded(Editor::is_unsaved).until_loaded(is_current);
    assert!(editor.shows("Jump: Height from 1.2 to") && editor.get::<Jump>().unwrap().height > 2.0);

    editor
        .click("Show me: Widest gap crossed")
        .until(|it| !it.world().resource::<workbench::Recorder>().is_scripted());
    let name = editor.world().resource::<workbench::Stage>().level.name.clone();
    assert!(
        (name.contains("gap of 5.9") || name.contains("gap of 6.0"))
            && editor.feet().x > 6.0
            && editor.feet().y > -0.01,
        "{name}"
    );
    editor.click("Back to the level").shortcut(Modifiers::COMMAND, Key::Z);
    assert!(!editor.is_unsaved() && editor.shows("Stations of Playground"));
    assert!(!editor.settle().shows("Jump: Height from"));
}

#[test]
fn the_map_follows_edits_and_a_route_is_watched_to_its_goal() {
    let folder = tempfile::tempdir().unwrap();
    let (mut editor, path_buf) = (hero(folder.path()), folder.path().join("step.level.json"));
    let pieces = json!([{"shape": {"Box": [8, 1, 8]}, "at": [0, -0.5, 0]}, {"shape": {"Box": [2, 2.5, 2]}, "at": [3, 1.25, 3]}]);
    std::fs::write(
        &path_buf,
        json!({"pieces": pieces, "goals": [{"name": "flag", "at": [3.5, 4.2, 3.5], "radius": 0.1}]})
            .to_string(),
    )
    .unwrap();
    editor.drop_on_window(&path_buf);
    editor.bring_up(workbench::Tab::Reach);
    editor.click("Map where it can go").until_loaded(|it| it.settle().shows("flag: not found"));
    editor.click("Jump").set("Height", "2.8");
    assert!(!editor.shows("flag: "));
    editor.until_loaded(|it| it.settle().shows("flag: ")).click("Watch flag");
    editor.until(|it| !it.world().resource::<workbench::Recorder>().is_scripted());
    assert!(
        editor.feet().xz().distance(Vec2::splat(3.5)) < 0.6 && editor.feet().y > 2.3,
        "{}",
        editor.feet()
    );
}

impl Editor {
    /// The number in the row of a label, in a panel on the left.
    fn beside_on_left(&self, label: &'static str) -> egui_kittest::Node<'_> {
        let row = self.find(label).rect().right_center();
        self.harness
            .get_all_by_role(Role::SpinButton)
            .min_by_key(|node| node.rect().left_center().distance(row) as i32)
            .unwrap()
    }
}
