//! Keys and gamepads, and the panel that rebinds the keys.

use bevy::prelude::*;
use bevy_egui::egui;
use heck::ToTitleCase;

use super::{
    blockout::{Tool, pick_tool},
    free_camera::{self, FreeCamera},
    preferences::Preferences,
    recorder::Recorder,
    staging, timeline,
};
use crate::{
    appearance::{CameraSettings, Perspective},
    editor::{actions, catalogue::Catalogue, document::Edited, panels::about::KEYS, selection::Selection},
    module::{Intent, ModuleRegistry},
    player::{CharacterCamera, IsTyping, KeyboardControls, ViewDirection, enhanced_input::PAD},
};

/// The editor's own keys. One that is bound to the character goes to the character.
const HOTKEYS: [(KeyCode, &str, fn(&mut World)); 6] = [
    (KeyCode::KeyR, "back to the station", |world| staging::visit(world, None)),
    (KeyCode::KeyV, "into first person, and out", switch_perspective),
    (KeyCode::KeyP, "pause", timeline::toggle_pause),
    (KeyCode::KeyB, "back a second", |world| timeline::step(world, -64)),
    (KeyCode::Comma, "back a tick", |world| timeline::step(world, -1)),
    (KeyCode::Period, "on a tick", |world| timeline::step(world, 1)),
];

/// More of them. These yield to a game's buttons, which may have had them before.
const TOOL_KEYS: [(KeyCode, &str, fn(&mut World)); 7] = [
    (KeyCode::Backquote, "back to the last preset", actions::switch_back),
    (KeyCode::KeyM, "move pieces", |world| pick_tool(world, Tool::Move)),
    (KeyCode::KeyT, "turn pieces", |world| pick_tool(world, Tool::Turn)),
    (KeyCode::KeyZ, "size pieces", |world| pick_tool(world, Tool::Size)),
    (KeyCode::KeyL, "the ruler", |world| pick_tool(world, Tool::Ruler)),
    (KeyCode::KeyJ, "click to teleport", |world| pick_tool(world, Tool::Teleport)),
    (KeyCode::KeyX, "the free camera, and back", free_camera::toggle),
];

const DIGITS: [KeyCode; KEYS] = {
    use KeyCode::*;
    [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9, Digit0]
};

/// Degrees a second, for the arrow keys and the right stick.
const LOOK_RATE: f32 = 140.0;

/// The binding that waits for a key.
#[derive(Resource, Default)]
struct Rebinding(Option<usize>);

/// The keys in use: those of the preferences, and one for each other button that a module reads.
#[derive(Resource, Default)]
pub(super) struct Keys(KeyboardControls);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Rebinding>().init_resource::<Keys>().init_resource::<ButtonInput<KeyCode>>();
    app.add_systems(
        RunFixedMainLoop,
        (take_hotkeys, bind_buttons, play).chain().in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
    );
}

fn bind_buttons(world: &mut World) {
    let registry = world.resource::<ModuleRegistry>().clone();
    let mut buttons = registry.buttons();
    if let Some(preset) = Edited::selected(world).map(|edited| edited.preset()) {
        buttons.extend(preset.registered(&registry).flat_map(|(module, values)| module.buttons(values)));
    }
    let mut keys = world.resource::<Preferences>().keys.clone();
    let reserved: Vec<_> = HOTKEYS.iter().map(|(key, ..)| *key).chain(DIGITS).collect();
    keys.bind(&buttons, &registry, &reserved);
    world.insert_resource(Keys(keys));
}

fn bindings(controls: &mut KeyboardControls) -> Vec<(String, &mut KeyCode)> {
    let KeyboardControls { forward, back, left, right, buttons } = controls;
    let moves = [("Forward", forward), ("Back", back), ("Left", left), ("Right", right)]
        .map(|(name, key)| (name.to_owned(), key));
    moves
        .into_iter()
        .chain(buttons.iter_mut().map(|(button, key)| (button.name().to_title_case(), key)))
        .collect()
}

/// Whether keys are meant for a field or a shortcut, not for play.
fn is_busy(keys: &ButtonInput<KeyCode>, typing: &IsTyping, controls: &KeyboardControls) -> bool {
    let is_modifier = |key: &KeyCode| {
        controls.buttons.iter().all(|(_, bound)| bound != key)
            && (keys.pressed(*key) || keys.just_released(*key))
    };
    typing.0
        || [KeyCode::ControlLeft, KeyCode::ControlRight, KeyCode::SuperLeft, KeyCode::SuperRight]
            .iter()
            .any(is_modifier)
}

fn take_hotkeys(world: &mut World) {
    let keys = world.resource::<ButtonInput<KeyCode>>().clone();
    for &key in keys.get_just_pressed() {
        let mut controls = world.resource::<Keys>().0.clone();
        if let Some(index) = world.resource_mut::<Rebinding>().0.take() {
            let before = controls.buttons.clone();
            rebind(&mut controls, index, key);
            // Every game's editor shares the preferences, so they keep only keys that the user has chosen.
            let chosen = &mut world.resource_mut::<Preferences>().into_inner().keys;
            let given = &before[chosen.buttons.len().min(before.len())..];
            controls.buttons.retain(|binding| !given.contains(binding));
            *chosen = controls;
            world.resource_mut::<ButtonInput<KeyCode>>().reset(key);
        } else if !is_busy(&keys, world.resource(), &controls)
            && bindings(&mut controls).iter().all(|(_, bound)| **bound != key)
        {
            HOTKEYS
                .iter()
                .chain(&TOOL_KEYS)
                .filter(|(hotkey, ..)| *hotkey == key)
                .for_each(|(.., run)| run(world));
            let names = DIGITS.into_iter().zip(world.resource::<Catalogue>().names());
            names.filter(|(digit, _)| *digit == key).for_each(|(_, name)| actions::open(world, name));
        }
    }
}

/// A key that is taken swaps with this one, so that nothing is left without.
fn rebind(controls: &mut KeyboardControls, index: usize, key: KeyCode) {
    let mut bindings = bindings(controls);
    let Some(old) = bindings.get(index).map(|(_, old)| **old).filter(|_| key != KeyCode::Escape) else {
        return;
    };
    bindings.iter_mut().filter(|(_, bound)| **bound == key).for_each(|(_, bound)| **bound = old);
    *bindings[index].1 = key;
}

fn switch_perspective(world: &mut World) {
    let own = world.resource::<Selection>().character.and_then(|it| world.get::<CameraSettings>(it));
    let outside = own.filter(|own| own.view != Perspective::FirstPerson).cloned().unwrap_or_default();
    let inside = CameraSettings::new(Perspective::FirstPerson);
    for mut camera in world.query::<&mut CharacterCamera>().iter_mut(world) {
        let is_inside = camera.perspective == Perspective::FirstPerson;
        camera.take_view(if is_inside { &outside } else { &inside });
    }
}

fn play(
    (keys, pads, typing): (Res<ButtonInput<KeyCode>>, Query<&Gamepad>, Res<IsTyping>),
    (controls, selection, views): (Res<Keys>, Res<Selection>, Query<&ViewDirection>),
    (real_time, time): (Res<Time<Real>>, Res<Time<Virtual>>),
    mut camera: Single<&mut CharacterCamera>,
    (mut recorder, mut free): (ResMut<Recorder>, ResMut<FreeCamera>),
) {
    let none = ButtonInput::default();
    let keys = if is_busy(&keys, &typing, &controls.0) { &none } else { &keys };
    let tilt = |stick: fn(&Gamepad) -> Vec2| {
        pads.iter().map(stick).filter(|tilt| tilt.length() > 0.15).sum::<Vec2>()
    };
    let arrows = KeyboardControls {
        forward: KeyCode::ArrowUp,
        back: KeyCode::ArrowDown,
        left: KeyCode::ArrowLeft,
        right: KeyCode::ArrowRight,
        buttons: default(),
    };
    let look = tilt(Gamepad::right_stick)
        + if controls.0.forward == arrows.forward { Vec2::ZERO } else { arrows.stick(keys) };
    let turn = look * Vec2::new(1.0, -0.6) * LOOK_RATE * real_time.delta_secs();
    let is_down = |any: &[KeyCode]| keys.any_pressed(any.iter().copied());
    let rise = f32::from(is_down(&[KeyCode::KeyE, KeyCode::Space]))
        - f32::from(is_down(&[KeyCode::KeyQ, KeyCode::KeyC]));
    free.turn(turn);
    free.fly(controls.0.stick(keys), rise, is_down(&[KeyCode::ShiftLeft]), real_time.delta_secs());
    // The keys that fly the camera do not move the character too.
    let (keys, turn) = if free.0.is_some() { (&none, Vec2::ZERO) } else { (keys, turn) };
    camera.turn(turn);

    let view =
        selection.character.and_then(|character| views.get(character).ok()).copied().unwrap_or_default();
    let live: &mut Intent = &mut recorder.live;
    view.write((controls.0.stick(keys) + tilt(Gamepad::left_stick)).clamp_length_max(1.0), Dir3::Y, live);
    let on_pad = |button| {
        PAD.iter()
            .any(|(bound, pad_button, _)| *bound == button && pads.iter().any(|pad| pad.pressed(*pad_button)))
    };
    controls.0.write_buttons(keys, on_pad, live);
    if time.is_paused() {
        live.clear_presses();
    } else if (live.movement != Vec3::ZERO || !live.pressed().is_empty()) && recorder.is_rewound() {
        recorder.take_over();
    }
}

fn key_name(key: KeyCode) -> String {
    let name = format!("{key:?}");
    name.trim_start_matches("Key").trim_start_matches("Digit").replace("ShiftLeft", "Shift").to_title_case()
}

/// The keys, in two lines for the viewport.
pub(super) fn reminder(Keys(keys): &Keys, is_flying: bool) -> String {
    let moves = [keys.forward, keys.left, keys.back, keys.right].map(key_name).join(" ");
    if is_flying {
        return format!(
            "{moves} fly  ·  E up  ·  Q down  ·  Shift faster\nDrag look  ·  Wheel closer  ·  X back to the character"
        );
    }
    let buttons: String = keys
        .buttons
        .iter()
        .map(|(button, key)| format!("  ·  {} {}", key_name(*key), button.name()))
        .collect();
    format!(
        "{moves} move{buttons}\nDrag look  ·  Wheel zoom  ·  V view  ·  R respawn  ·  P pause  ·  Digits presets"
    )
}

pub(super) fn show(ui: &mut egui::Ui, world: &mut World) {
    let mut controls = world.resource::<Keys>().0.clone();
    let mut rebinding = world.resource_mut::<Rebinding>();
    ui.weak("Click a key to change it.");
    egui::Grid::new("keys").striped(true).show(ui, |ui| {
        let pad =
            ["left stick"; 4].into_iter().chain(PAD.map(|(.., name)| name)).chain(std::iter::repeat(""));
        for (index, ((name, key), on_pad)) in bindings(&mut controls).into_iter().zip(pad).enumerate() {
            ui.label(name);
            let label = if rebinding.0 == Some(index) { "Press a key".to_owned() } else { key_name(*key) };
            if ui
                .add_sized([72.0, 18.0], egui::Button::new(label).selected(rebinding.0 == Some(index)))
                .clicked()
            {
                rebinding.0 = Some(index);
            }
            ui.weak(on_pad);
            ui.end_row();
        }
    });
    if ui.button("Reset the keys").clicked() {
        world.resource_mut::<Preferences>().keys = default();
    }
    ui.separator();
    ui.label("Arrows or right stick: look");
    ui.label("1 to 9, and 0: the presets in the picker");
    for (key, meaning, _) in HOTKEYS.into_iter().chain(TOOL_KEYS) {
        ui.label(format!("{}: {meaning}", key_name(key)));
    }
    if cfg!(all(target_os = "linux", not(feature = "linux-gamepad"))) {
        ui.weak("On Linux, gamepads need a build with the feature linux-gamepad.");
    }
}
