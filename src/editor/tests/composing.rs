//! The inspector, "Why not?" and the controls.

use super::*;
use crate::{authoring::*, prelude::*};

#[test]
fn a_hang_moves_when_hang_depth_is_typed_and_the_value_is_marked_and_reset() {
    let mut editor = Editor::open("retro_platformer");
    editor.jump_at_the_ledge();
    assert!(editor.is_in("LedgeGrab") && (editor.feet().y - 2.7).abs() < 1e-3);
    editor.click("Ledge Grab");
    assert!(
        ["Character 1", "Finding a ledge", "Hanging", "Climb Inset"].iter().all(|words| editor.shows(words))
            && !editor.shows("Reset Hang Depth")
    );
    editor.set("Hang Depth", "2").ticks(30);
    assert!((editor.feet().y - 2.2).abs() < 1e-3 && editor.is_unsaved());
    assert!(
        editor
            .get::<crate::module::Sketch>()
            .unwrap()
            .strokes()
            .iter()
            .any(|stroke| stroke.label == "Hang Depth")
    );

    editor.set("Max Ledge Slope", "500");
    assert_eq!(editor.get::<LedgeGrab>().unwrap().max_ledge_slope, 90.0);
    editor.click("Reset Hang Depth");
    assert_eq!(editor.get(), Some(LedgeGrab { max_ledge_slope: 90.0, ..default() }));
    editor.click("Ledge Grab menu").click("Reset");
    assert!(!editor.is_unsaved());
}

#[test]
fn removing_air_move_warns_on_the_cards_that_need_it_with_a_button_that_adds_it() {
    let mut editor = Editor::open("stealth");
    editor.click("Air Move menu").click("Remove");
    assert!(
        editor.get::<AirMove>().is_none()
            && editor.shows("⚠ needs Air Move")
            && editor.shows("⚠ needs Ledge Grab")
    );
    assert!(editor.harness.query_all_by_label("needs Air Move").count() >= 4, "in \"Why not?\" too");
    editor.click("Add Ledge Grab");
    assert!(!editor.shows("needs Air Move") && !editor.is_unsaved());

    editor.beside("Ground Move", Role::CheckBox).click();
    assert!(editor.settle().shows("disabled") && !editor.is_in("GroundMove"));
}

#[test]
fn switching_presets_in_mid_air_keeps_the_arc_and_can_be_undone() {
    let mut editor = Editor::open("retro_platformer");
    editor.keys(&[KeyCode::Space]).ticks(6);
    editor.keys(&[KeyCode::Space, KeyCode::Digit2]).ticks(1);
    let (height, speed) = (editor.feet().y, editor.get::<LinearVelocity>().unwrap().y);
    assert!(height > 1.0 && speed > 9.0);
    editor.ticks(1);
    assert!((editor.feet().y - height - (speed - 45.14 / 128.0) / 64.0).abs() < 1e-3);
    assert!(editor.get::<Glide>().is_some() && editor.get::<Backflip>().is_none());
    editor.keys(&[]).settle().shortcut(Modifiers::COMMAND, Key::Z);
    assert_eq!(editor.preset().name(), "Retro Platformer");
    editor.beside("Preset", Role::ComboBox).click();
    assert_eq!(editor.settle().click("Stealth").preset().name(), "Stealth");
}

#[test]
fn a_drag_is_one_step_of_undo() {
    let mut editor = Editor::open("first_person");
    editor.click("Jump");
    let start = editor.beside("Height", Role::SpinButton).rect().center();
    editor.harness.hover_at(start);
    editor.harness.drag_at(start);
    for step in 1..5 {
        editor.settle().harness.hover_at(start + egui::vec2(15.0 * step as f32, 0.0));
    }
    editor.harness.drop_at(start + egui::vec2(60.0, 0.0));
    let dragged = editor.settle().get::<Jump>().unwrap().height;
    assert!(dragged > 1.5);
    assert!(!editor.shortcut(Modifiers::COMMAND, Key::Z).is_unsaved());
    assert_eq!(
        editor.shortcut(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z).get::<Jump>().unwrap().height,
        dragged
    );
}

#[test]
fn several_characters_have_their_own_presets_and_values_are_pasted_between_them() {
    let mut editor = Editor::open("retro_platformer");
    editor
        .click("Jump menu")
        .click("Copy values")
        .click("Add")
        .tap(KeyCode::Digit4)
        .click("Jump menu")
        .click("Paste values");
    assert_eq!((editor.preset().name(), editor.get::<Jump>().unwrap().height), ("Stealth", 2.72));
    editor.keys(&[KeyCode::KeyS]).ticks(64);
    assert!(editor.feet().z > 1.5);
    editor.keys(&[]).click(" 1 ");
    assert!(editor.preset().name() == "Retro Platformer" && editor.feet() == Vec3::ZERO);
}

#[test]
fn typing_never_moves_the_character_and_keys_are_rebound() {
    let mut editor = Editor::open("retro_platformer");
    editor.choose("Add Module").keys(&[KeyCode::KeyW, KeyCode::Space, KeyCode::Digit2]).ticks(20);
    assert!(
        editor.shows("Stances")
            && editor.feet() == Vec3::ZERO
            && editor.preset().name() == "Retro Platformer"
    );
    editor.keys(&[]).shortcut(Modifiers::NONE, Key::Escape);

    editor.bring_up(workbench::Tab::Controls);
    editor.settle().click("Space").tap(KeyCode::KeyJ).tap(KeyCode::Space);
    assert!(editor.is_in("GroundMove"));
    assert!(editor.tap(KeyCode::KeyJ).is_in("AirMove"));
}

#[test]
fn a_gamepad_plays() {
    let mut editor = Editor::open("modern_platformer");
    let mut pad = Gamepad::default();
    pad.analog_mut().set(GamepadAxis::LeftStickX, 0.5);
    pad.digital_mut().press(GamepadButton::South);
    editor.world().spawn(pad);
    editor.ticks(20);
    assert!(editor.feet().y > 2.0 && (editor.get::<LinearVelocity>().unwrap().x - 0.5 * 9.45).abs() < 0.01);
}

#[test]
fn a_station_teleports_and_a_fall_off_the_world_respawns_there() {
    let mut editor = Editor::open("modern_platformer");
    assert_eq!(editor.click("Tunnel").feet(), Vec3::new(-42.0, 0.0, -1.0));
    editor.keys(&[KeyCode::KeyA]).until(|editor| editor.feet().y < -10.0);
    editor.keys(&[]).until(|editor| editor.feet() == Vec3::new(-42.0, 0.0, -1.0));
}

#[test]
fn the_figures_follow_edits() {
    let mut editor = Editor::open("arena_shooter");
    editor.bring_up(workbench::Tab::Figures);
    editor.click("Strafe Move").set("Speed", "7.77");
    editor.until_loaded(|editor| editor.settle().harness.query_all_by_value("7.77 m/s").count() == 2);
}

#[test]
fn in_a_game_the_panels_show_its_own_module_and_edit_its_character() {
    /// Waves.
    #[derive(Component, Reflect, Clone, Default, PartialEq)]
    struct Wave {
        priority: i32,
        enabled: bool,
        #[reflect(@Field::SECONDS)]
        wave_time: f32,
    }

    impl Module for Wave {
        const INFO: ModuleInfo = ModuleInfo::state("Wave", "Waves.");
        type State = ();
        type Found = ();

        fn can_start(&self, (): &(), _: &Context) -> Result<(), Reason> {
            Err("nobody to wave to")
        }
    }

    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        TransformPlugin,
        PhysicsPlugins::default(),
        CharacterModulesPlugin,
        crate::editor::host::plugin,
    ))
    .add_module::<Wave>();
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .init_resource::<ButtonInput<KeyCode>>()
        .finish();
    app.world_mut().spawn((CharacterMotor::default(), GroundMove::default()));
    let harness = Harness::builder()
        .with_size([1280.0, 720.0])
        .build_ui_state(|ui, app: &mut App| crate::editor::show_windows(ui.ctx(), app.world_mut()), app);
    let mut editor = Editor { harness };
    editor.settle().settle().add("wav").set("Wave Time", "3");
    assert!(editor.get::<Wave>().unwrap().wave_time == 3.0 && editor.shows("nobody to wave to"));
}

/// A passive module that notes whether its button is down.
#[derive(Component, Reflect, Clone, PartialEq)]
struct Whistle {
    priority: i32,
    enabled: bool,
    button: IntentButton,
    pitch: f64,
    echo: Option<f32>,
}

impl Default for Whistle {
    fn default() -> Self {
        Self { priority: 0, enabled: true, button: IntentButton::new("call_dog"), pitch: 1.0, echo: None }
    }
}

impl Module for Whistle {
    const INFO: ModuleInfo = ModuleInfo::passive("Whistle", "Whistles.");
    type State = ();
    type Found = ();

    fn declare(declarations: &mut crate::declaring::Declarations) {
        declarations.other_names(&["fetch"]);
    }

    fn can_start(&self, (): &(), ctx: &Context) -> Result<(), Reason> {
        ctx.held(self.button).then_some(()).ok_or("silent")
    }
}

#[test]
fn a_games_module_is_found_by_another_name_and_its_button_is_listed_played_and_rebound() {
    let simulator = Simulator::new(|app| _ = app.add_module::<Whistle>());
    let mut editor = Editor::with(simulator, "retro_platformer", None);
    editor.add("fetch").set("Pitch", "2.5").click("Set Echo").set("Echo", "0.5");
    assert!(editor.get() == Some(Whistle { pitch: 2.5, echo: Some(0.5), ..default() }));
    assert!(editor.shows("Passives") && editor.shows("silent"));

    let fires_on = |editor: &mut Editor, key| {
        editor.keys(&[key]).ticks(2);
        let verdict = editor.get::<crate::Verdicts>().unwrap().get("Whistle");
        editor.keys(&[]).settle();
        verdict == Some(crate::Verdict::Fired)
    };
    editor.bring_up(workbench::Tab::Controls);
    assert!(editor.shows("Call Dog") && fires_on(&mut editor, KeyCode::KeyQ));
    assert_eq!(editor.world().resource::<workbench::Preferences>().keys, default());
    editor.click("Q").tap(KeyCode::KeyM);
    assert!(fires_on(&mut editor, KeyCode::KeyM) && !fires_on(&mut editor, KeyCode::KeyQ));
}

#[test]
fn a_search_for_double_jump_adds_air_jump() {
    assert!(Editor::open("stealth").add("Double jump").get::<AirJump>().is_some());
}

#[test]
fn cards_are_in_the_order_of_the_verdicts_filtered_dragged_by_their_labels_and_explained() {
    let mut editor = Editor::open("modern_platformer");
    assert!(editor.shows("Finding a ledge") && !editor.shows("Coyote Time"));
    let order = |editor: &Editor, side: fn(f32, f32) -> bool| {
        let mut names = ["Jump", "Ladder", "Crouch", "Air Move", "Swim", "Mantle", "Dash", "Platform Ride"];
        let top = |name: &'static str| {
            editor
                .harness
                .get_all_by(move |node| node.label().is_some_and(|label| label.trim() == name))
                .find(|node| side(node.rect().left(), 640.0))
                .unwrap()
                .rect()
                .top()
        };
        names.sort_by_key(|name| top(name) as i32);
        names
    };
    assert_eq!(order(&editor, |x, middle| x < middle), order(&editor, |x, middle| x > middle));

    let start = editor.find("Reach").rect().center();
    editor.harness.hover_at(start);
    editor.harness.drag_at(start);
    editor.settle().harness.hover_at(start + egui::vec2(50.0, 0.0));
    editor.settle().harness.drop_at(start + egui::vec2(50.0, 0.0));
    assert_eq!(editor.settle().get::<LedgeGrab>().unwrap().reach, 0.25);
    assert!(editor.click("Character 1").shows("Step Height"));
    assert!(editor.click("Ledge Grab help").shows("It catches while the character falls"));
    editor.click("Filter").type_and_enter("moving platforms");
    assert!(editor.shows("Platform Ride menu") && !editor.shows("Jump menu"));
}
