//! How a character asks to be seen.

use std::sync::LazyLock;

use bevy::prelude::*;

use crate::{
    field::{Field, Schema, Settings},
    file::{Node, Value, is_same_name},
};

/// From where a camera sees its character.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[type_path = "bevy_character_modules::player::camera"]
#[non_exhaustive]
pub enum Perspective {
    /// From behind, out of walls, and over the shoulder where it is tight.
    ThirdPerson,
    /// From its eyes.
    FirstPerson,
    /// From one side. The player cannot turn it, and walls do not push it in.
    Side,
    /// From above, and as fixed as `Side`.
    TopDown,
}

/// On a character: how each `CharacterCamera` that follows it is set. It is a preset's `camera`.
///
/// A camera takes a value when that changes, so a game can still zoom it. It gets its own values back
/// when this is removed.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct CameraSettings {
    /// From where the character is seen.
    pub view: Perspective,
    /// How far from the character it is, in every view but first person.
    #[reflect(@Field::METRES.max(1000.0).unused_while("view", &["FirstPerson"]))]
    pub distance: f32,
    /// The angle from the bottom of the picture to its top.
    #[reflect(@Field::DEGREES.min(1.0).max(170.0))]
    pub field_of_view: f32,
    /// How far it trails the character in time. More is smoother, and less is tighter.
    #[reflect(@Field::SECONDS.max(10.0).group("Following").unused_while("view", &["FirstPerson"]))]
    pub lag: f32,
    /// How far ahead of a running character it looks.
    #[reflect(@Field::METRES.max(100.0).unused_while("view", &["FirstPerson"]))]
    pub look_ahead: f32,
    /// In third person, the time that it takes to swing round behind a running character. At 0 it never does.
    #[reflect(@Field::SECONDS.max(100.0).unused_while("view", &["FirstPerson", "Side", "TopDown"]))]
    pub recentre: f32,
    /// From the side and from above, its turn to the left from -Z.
    #[reflect(@Field::DEGREES.min(-360.0).max(360.0).group("Angle").unused_while("view", &["ThirdPerson", "FirstPerson"]))]
    pub yaw: f32,
    /// Its tilt upward. If it is not set, each view has its own.
    #[reflect(@Field::DEGREES.min(-90.0))]
    pub pitch: Option<f32>,
}

impl Default for CameraSettings {
    fn default() -> Self {
        Self::new(Perspective::ThirdPerson)
    }
}

impl CameraSettings {
    /// A view, with the default values.
    pub fn new(view: Perspective) -> Self {
        Self {
            view,
            distance: 6.0,
            field_of_view: 58.0,
            lag: 0.0,
            look_ahead: 0.0,
            recentre: 0.0,
            yaw: 0.0,
            pitch: None,
        }
    }

    pub(crate) fn schema() -> &'static Schema {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(|| Schema::of(&CameraSettings::default()));
        &SCHEMA
    }

    /// Reads the values that a file sets. `recentre` may be written as a switch.
    pub(crate) fn read_file(node: &Node) -> Option<Settings> {
        /// In seconds.
        const USUAL_RECENTRE: f64 = 1.5;
        let mut value = node.value.clone();
        if let Value::Map(entries) = &mut value {
            for (_, value) in entries.iter_mut().filter(|(key, _)| is_same_name(key, "recentre")) {
                if let Value::Flag(is_on) = *value {
                    *value = Value::Number(if is_on { USUAL_RECENTRE } else { 0.0 });
                }
            }
        }
        Self::schema().read_file(&node.with_value(&value))
    }
}
