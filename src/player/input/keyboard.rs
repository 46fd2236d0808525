//! From keys to `Intent`.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::control::{Steered, hand_back};
use crate::{
    field::IntentButton,
    module::{Intent, ModuleRegistry},
    motor::CharacterUp,
};

/// Steers every character that has [`KeyboardControls`].
#[derive(Clone, Copy, Debug, Default)]
pub struct KeyboardPlugin;

impl Plugin for KeyboardPlugin {
    fn build(&self, app: &mut App) {
        app.register_type::<KeyboardControls>()
            .register_type::<ViewDirection>()
            .add_observer(hand_back::<KeyboardControls>);
        app.add_systems(RunFixedMainLoop, read_keys.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop));
    }
}

/// Writes this character's [`Intent`] from the keyboard. It needs [`KeyboardPlugin`].
///
/// By default: WASD moves, Space jumps, C crouches, left Shift sprints, E dashes, F attacks and G flies.
#[derive(Component, Reflect, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[serde(default)]
#[require(ViewDirection, Steered)]
pub struct KeyboardControls {
    /// Moves along the [`ViewDirection`].
    pub forward: KeyCode,
    /// Moves against it.
    pub back: KeyCode,
    /// Moves to its left.
    pub left: KeyCode,
    /// Moves to its right.
    pub right: KeyCode,
    /// The key of each button. A game adds its own.
    pub buttons: Vec<(IntentButton, KeyCode)>,
}

impl Default for KeyboardControls {
    fn default() -> Self {
        Self {
            forward: KeyCode::KeyW,
            back: KeyCode::KeyS,
            left: KeyCode::KeyA,
            right: KeyCode::KeyD,
            buttons: vec![
                (IntentButton::JUMP, KeyCode::Space),
                (IntentButton::CROUCH, KeyCode::KeyC),
                (IntentButton::SPRINT, KeyCode::ShiftLeft),
                (IntentButton::DASH, KeyCode::KeyE),
                (IntentButton::ATTACK, KeyCode::KeyF),
                (IntentButton::FLY, KeyCode::KeyG),
            ],
        }
    }
}

/// The keys that a button gets if it has none of its own, in this order.
const SPARE_KEYS: [KeyCode; 12] = {
    use KeyCode::*;
    [KeyQ, KeyX, KeyZ, KeyT, KeyH, KeyY, KeyJ, KeyU, KeyK, KeyI, KeyL, KeyO]
};

impl KeyboardControls {
    /// Adds a key for each button that the app's modules declare: the one that is asked for if that
    /// is free, or else a spare letter.
    pub fn with_declared_buttons(mut self, registry: &ModuleRegistry) -> Self {
        self.bind(&registry.buttons(), registry, &[]);
        self
    }

    /// Gives each of these buttons a key, if it has none. It takes none that is `reserved`.
    pub(crate) fn bind(&mut self, buttons: &[IntentButton], registry: &ModuleRegistry, reserved: &[KeyCode]) {
        // Those that ask for a key come first, so that another does not take it as a spare.
        let asked = buttons.iter().filter_map(|&button| Some((button, registry.preferred_key(button)?)));
        let spare = buttons.iter().flat_map(|&button| SPARE_KEYS.map(|key| (button, key)));
        for (button, key) in asked.chain(spare) {
            let is_taken =
                [self.forward, self.back, self.left, self.right].contains(&key) || reserved.contains(&key);
            if !is_taken && self.buttons.iter().all(|bound| bound.0 != button && bound.1 != key) {
                self.buttons.push((button, key));
            }
        }
    }

    /// The movement keys as a stick: x is right and y is forward.
    pub(crate) fn stick(&self, keys: &ButtonInput<KeyCode>) -> Vec2 {
        let axis = |plus, minus| f32::from(keys.pressed(plus)) - f32::from(keys.pressed(minus));
        Vec2::new(axis(self.right, self.left), axis(self.forward, self.back)).normalize_or_zero()
    }

    pub(crate) fn write_buttons(
        &self,
        keys: &ButtonInput<KeyCode>,
        also_held: impl Fn(IntentButton) -> bool,
        intent: &mut Intent,
    ) {
        for &(button, key) in &self.buttons {
            // A key may go down and up within one frame.
            if keys.just_pressed(key) {
                intent.tap(button);
            }
            intent.set(
                button,
                also_held(button)
                    || self.buttons.iter().any(|&(same, key)| same == button && keys.pressed(key)),
            );
        }
    }
}

/// Where the player of this character looks, which is forward to its controls. It is -Z until
/// a camera writes it, as a `CharacterCamera` does.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct ViewDirection(pub Dir3);

impl Default for ViewDirection {
    fn default() -> Self {
        Self(Dir3::NEG_Z)
    }
}

impl ViewDirection {
    /// Writes a stick, with x to the right and y forward, as movement in the world.
    pub(crate) fn write(&self, stick: Vec2, up: Dir3, intent: &mut Intent) {
        let forward = self.0.reject_from_normalized(*up).normalize_or(up.any_orthonormal_vector());
        intent.movement = forward * stick.y + forward.cross(*up) * stick.x;
        intent.look = *self.0;
    }
}

/// While a text field has the keyboard, no key is down.
#[derive(Resource, Default, PartialEq)]
pub(crate) struct IsTyping(pub bool);

fn read_keys(
    keys: Option<Res<ButtonInput<KeyCode>>>,
    typing: Option<Res<IsTyping>>,
    mut characters: Query<(&KeyboardControls, &ViewDirection, &CharacterUp, &mut Intent, &mut Steered)>,
) {
    let none = ButtonInput::default();
    let keys = keys.as_deref().filter(|_| typing.is_none_or(|typing| !typing.0)).unwrap_or(&none);
    for (controls, view, up, mut intent, mut steered) in &mut characters {
        view.write(controls.stick(keys), up.0, &mut intent);
        controls.write_buttons(keys, |_| false, &mut intent);
        steered.note(&intent);
    }
}
