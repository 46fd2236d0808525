//! The attribute that gives a tunable its unit, range and group.

use bevy::prelude::*;

/// Beyond this no tunable means anything, and products of two stop being finite.
pub(crate) const LARGEST: f32 = 1e9;

/// The unit, range and group of a tunable, written as a reflect attribute.
///
/// It drives validation, the inspector and the reference pages. A number is 0 or more unless
/// its range says otherwise.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_character_modules::authoring::Field;
/// #[derive(Reflect)]
/// struct Jetpack {
///     /// How long a full tank lasts.
///     #[reflect(@Field::SECONDS.min(0.1).group("Fuel"))]
///     burn_time: f32,
/// }
/// ```
#[derive(Reflect, Clone, Copy, Debug)]
pub struct Field {
    pub(super) unit: &'static str,
    pub(super) min: f32,
    pub(super) max: f32,
    pub(super) group: Option<&'static str>,
    pub(super) is_body_length: bool,
    #[reflect(ignore)]
    pub(super) unused_while: Option<Condition>,
}

/// That another field has one of some values.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "editor"), expect(dead_code, reason = "only the inspector greys fields"))]
pub(crate) struct Condition {
    pub field: &'static str,
    pub values: &'static [&'static str],
}

impl Field {
    /// A count or a factor.
    pub const PLAIN: Self = Self::unit("");
    /// A length.
    pub const METRES: Self = Self::unit("m");
    /// A length of the body, such as its reach, which a modifier's `size` scales.
    pub const BODY_LENGTH: Self = Self { is_body_length: true, ..Self::METRES };
    /// A duration.
    pub const SECONDS: Self = Self::unit("s");
    /// Metres a second.
    pub const SPEED: Self = Self::unit("m/s");
    /// Metres a second, each second.
    pub const ACCELERATION: Self = Self::unit("m/s²");
    /// An angle from 0 to 90 degrees.
    pub const DEGREES: Self = Self::unit("°").max(90.0);
    /// Degrees a second.
    pub const TURN_RATE: Self = Self::unit("°/s");

    /// A number in a unit of your own.
    pub const fn unit(unit: &'static str) -> Self {
        Self { unit, min: 0.0, max: LARGEST, group: None, is_body_length: false, unused_while: None }
    }

    /// Sets the smallest value allowed.
    pub const fn min(self, min: f32) -> Self {
        Self { min, ..self }
    }

    /// Sets the largest value allowed.
    pub const fn max(self, max: f32) -> Self {
        Self { max, ..self }
    }

    /// It has no effect while another field has one of these values, so the inspector greys it:
    /// `unused_while("facing", &["Look"])`, or `unused_while("auto", &["false"])`.
    pub const fn unused_while(self, field: &'static str, values: &'static [&'static str]) -> Self {
        Self { unused_while: Some(Condition { field, values }), ..self }
    }

    /// Starts a group, which runs until the next field that starts one.
    pub const fn group(self, group: &'static str) -> Self {
        Self { group: Some(group), ..self }
    }
}
