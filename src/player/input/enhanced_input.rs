//! Keyboard, mouse and gamepad through [`bevy_enhanced_input`].
//!
//! ```no_run
//! # use {bevy::prelude::*, bevy_character_modules::{enhanced_input::*, prelude::*}};
//! fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
//!     let preset = CharacterPreset(assets.load(presets::MODERN_PLATFORMER));
//!     commands.spawn((preset, InputBindings::default().actions()));
//! }
//! # App::new().add_plugins(CharacterInputPlugin).add_systems(Startup, spawn);
//! ```
//!
//! For bindings of your own, spawn the actions [`Steer`], [`Look`] and [`HoldButton`] in the
//! context [`CharacterInput`]. Several of a kind add up.

use bevy::{
    ecs::{spawn::SpawnWith, system::SystemParam},
    prelude::*,
};
use bevy_enhanced_input::prelude::*;

use super::{
    control::{Steered, hand_back},
    keyboard::{IsTyping, KeyboardControls, ViewDirection},
};
use crate::{
    field::IntentButton,
    module::Intent,
    motor::CharacterUp,
    player::camera::{CharacterCamera, TurnsItsCamera},
};

/// The gamepad button of each built-in button, with its name.
pub(crate) const PAD: [(IntentButton, GamepadButton, &str); 6] = [
    (IntentButton::JUMP, GamepadButton::South, "south button"),
    (IntentButton::CROUCH, GamepadButton::East, "east button"),
    (IntentButton::SPRINT, GamepadButton::LeftTrigger, "left bumper"),
    (IntentButton::DASH, GamepadButton::RightTrigger, "right bumper"),
    (IntentButton::ATTACK, GamepadButton::West, "west button"),
    (IntentButton::FLY, GamepadButton::North, "north button"),
];

/// Writes the [`Intent`] of every character that has [`CharacterInput`], and turns its camera.
///
/// It adds `EnhancedInputPlugin` if the app has none yet.
#[derive(Clone, Copy, Debug, Default)]
pub struct CharacterInputPlugin;

impl Plugin for CharacterInputPlugin {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<EnhancedInputPlugin>() {
            app.add_plugins(EnhancedInputPlugin);
        }
        app.add_input_context::<CharacterInput>()
            .register_type::<CharacterInput>()
            .register_type::<ViewDirection>()
            .add_observer(hand_back::<CharacterInput>)
            .add_observer(hand_back_when_inactive)
            .add_observer(|removal: On<Remove, CharacterInput>, mut commands: Commands| {
                commands.entity(removal.entity).try_remove::<TurnsItsCamera>();
            })
            .add_systems(PreUpdate, read_actions.after(EnhancedInputSystems::Apply));
    }
}

/// The input context of a played character.
///
/// Deactivate it or remove it, and the character's [`Intent`] is let go of and is then the game's.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
#[require(ViewDirection, TurnsItsCamera, Steered)]
pub struct CharacterInput;

/// Moves: x to the right of the view, and y along it.
#[derive(InputAction, Debug)]
#[action_output(Vec2)]
pub struct Steer;

/// Turns the character's camera right and down, in degrees for this frame.
#[derive(InputAction, Debug)]
#[action_output(Vec2)]
pub struct Look;

/// Holds the [`IntentButton`] that is on the same entity as this action.
#[derive(InputAction, Debug)]
#[action_output(bool)]
pub struct HoldButton;

/// The devices of one player. By default: the keys of [`KeyboardControls`], the mouse, and any gamepad.
///
/// On a gamepad the left stick moves and the right one looks. South jumps, east crouches, west
/// attacks, north flies, the left bumper sprints and the right one dashes.
#[derive(Clone, Debug)]
pub struct InputBindings {
    /// The keys, if this player has any.
    pub keys: Option<KeyboardControls>,
    /// Degrees for each count of the mouse. At 0 this player has no mouse.
    pub mouse_sensitivity: f32,
    /// The gamepad.
    pub gamepad: GamepadDevice,
    /// Degrees a second with the right stick fully tilted.
    pub stick_sensitivity: f32,
}

impl Default for InputBindings {
    fn default() -> Self {
        Self {
            keys: Some(default()),
            mouse_sensitivity: 0.15,
            gamepad: GamepadDevice::Any,
            stick_sensitivity: 180.0,
        }
    }
}

impl InputBindings {
    /// The context and its actions, to put on a character.
    pub fn actions(self) -> impl Bundle {
        let gamepad = self.gamepad;
        let spawn = move |actions: &mut ActionSpawner<CharacterInput>| {
            actions.spawn((
                Action::<Steer>::new(),
                DeadZone::default(),
                Bindings::spawn(Axial::left_stick()),
            ));
            let rate = Scale::new(Vec3::new(1.0, -1.0, 0.0) * self.stick_sensitivity);
            actions.spawn((
                Action::<Look>::new(),
                DeadZone::default(),
                rate,
                DeltaScale::default(),
                Bindings::spawn(Axial::right_stick()),
            ));
            actions.spawn((
                Action::<Look>::new(),
                Scale::splat(self.mouse_sensitivity),
                bindings![Binding::mouse_motion()],
            ));
            for (button, pad_button, _) in PAD {
                actions.spawn((Action::<HoldButton>::new(), button, bindings![pad_button]));
            }
            if let Some(keys) = self.keys {
                actions.spawn((
                    Action::<Steer>::new(),
                    Bindings::spawn(Cardinal::new(keys.forward, keys.left, keys.back, keys.right)),
                ));
                for (button, key) in keys.buttons {
                    actions.spawn((Action::<HoldButton>::new(), button, bindings![key]));
                }
            }
        };
        (CharacterInput, gamepad, Actions::<CharacterInput>::spawn(SpawnWith(spawn)))
    }
}

fn hand_back_when_inactive(
    change: On<Insert, ContextActivity<CharacterInput>>,
    mut characters: Query<(&ContextActivity<CharacterInput>, &mut Steered, &mut Intent)>,
) {
    if let Ok((activity, mut steered, mut intent)) = characters.get_mut(change.entity)
        && !**activity
    {
        steered.hand_back(&mut intent);
    }
}

type IsUnconditional =
    (Without<Hold>, Without<HoldAndRelease>, Without<Chord>, Without<BlockBy>, Without<Cooldown>);

/// The presses of this frame. bevy_enhanced_input reads only what is down at the end of it.
#[derive(SystemParam)]
struct Presses<'w, 's> {
    sources: Res<'w, ActionSources>,
    keys: Option<Res<'w, ButtonInput<KeyCode>>>,
    mouse: Option<Res<'w, ButtonInput<MouseButton>>>,
    pads: Query<'w, 's, (Entity, &'static Gamepad)>,
    actions: Query<
        'w,
        's,
        (&'static IntentButton, &'static Bindings),
        (With<Action<HoldButton>>, IsUnconditional),
    >,
    bindings: Query<'w, 's, &'static Binding, IsUnconditional>,
}

impl Presses<'_, '_> {
    /// Adds those that the actions have missed: down and up again, or up and down again.
    fn add_missed(&self, actions: &[Entity], device: GamepadDevice, intent: &mut Intent) {
        for (&button, bindings) in self.actions.iter_many(actions) {
            let is_missed = |is_new: bool, is_down: bool| is_new && (!is_down || intent.is_held(button));
            let is_tapped = |binding: &Binding| match *binding {
                _ if !binding.mod_keys().is_empty() => false,
                Binding::Keyboard { key, .. } if self.sources.keyboard => self
                    .keys
                    .as_ref()
                    .is_some_and(|keys| is_missed(keys.just_pressed(key), keys.pressed(key))),
                Binding::MouseButton { button, .. } if self.sources.mouse_buttons => self
                    .mouse
                    .as_ref()
                    .is_some_and(|mouse| is_missed(mouse.just_pressed(button), mouse.pressed(button))),
                Binding::GamepadButton(button) if self.sources.gamepad_button => {
                    self.pads.iter().any(|(entity, pad)| {
                        [GamepadDevice::Any, entity.into()].contains(&device)
                            && is_missed(pad.just_pressed(button), pad.pressed(button))
                    })
                }
                _ => false,
            };
            if self.bindings.iter_many(bindings).any(is_tapped) {
                intent.tap(button);
            }
        }
    }
}

fn read_actions(
    typing: Option<Res<IsTyping>>,
    mut characters: Query<
        (Entity, &Actions<CharacterInput>, &ViewDirection, &CharacterUp, &mut Intent, &mut Steered),
        With<CharacterInput>,
    >,
    contexts: Query<(&ContextActivity<CharacterInput>, Option<&GamepadDevice>)>,
    (sticks, looks): (Query<&Action<Steer>>, Query<&Action<Look>>),
    (buttons, presses): (Query<(&Action<HoldButton>, &IntentButton)>, Presses),
    mut cameras: Query<&mut CharacterCamera>,
) {
    for (character, actions, view, up, mut intent, mut steered) in &mut characters {
        let Some((_, device)) = contexts.get(character).ok().filter(|(activity, _)| ***activity) else {
            continue;
        };
        let actions = if typing.as_ref().is_some_and(|typing| typing.0) { &[][..] } else { &actions[..] };
        let stick: Vec2 = sticks.iter_many(actions).map(|stick| **stick).sum();
        view.write(stick.clamp_length_max(1.0), up.0, &mut intent);
        presses.add_missed(actions, device.copied().unwrap_or_default(), &mut intent);
        let held = buttons.iter_many(actions).filter(|(action, _)| ***action).map(|(_, button)| *button);
        intent.hold_only(&held.collect::<Vec<_>>());
        steered.note(&intent);
        let turn: Vec2 = looks.iter_many(actions).map(|look| **look).sum();
        for mut camera in cameras.iter_mut().filter(|camera| camera.target == character && turn != Vec2::ZERO)
        {
            camera.turn(turn);
        }
    }
}
