//! What modifiers may make of a tunable, worked out from the rulebook and the trace alone.

use bevy::prelude::*;
use bevy_character_modules::{metadata::Setting, rules::Rulebook, scenario::Frame};

/// A character between two frames.
pub struct Modified<'a> {
    pub character: EntityRef<'a>,
    pub frames: [&'a Frame; 2],
}

impl Modified<'_> {
    /// The most that a field can be with any of the modifiers that either frame has on.
    pub fn most(&self, field: &str, own: f32) -> f32 {
        self.most_with(field, own, false)
    }

    /// The same, for a length of the body.
    pub fn longest(&self, field: &str, own: f32) -> f32 {
        self.most_with(field, own, true)
    }

    fn most_with(&self, field: &str, own: f32, is_length: bool) -> f32 {
        let is_on =
            |name: &String| self.frames.iter().flat_map(|frame| &frame.modifiers).any(|on| on.contains(name));
        let modifiers = self.character.get::<Rulebook>().into_iter().flat_map(|book| &book.modifiers);
        let (mut value, mut add, mut scale) = (own, 0.0, 1.0);
        for (_, modifier) in modifiers.filter(|(name, _)| is_on(name)) {
            if let Some(Setting::Number(set)) = modifier.set.get(field) {
                value = value.max(*set);
            }
            add += modifier.add.get(field).map_or(0.0, |add| add.max(0.0));
            scale *= modifier.scale.get(field).map_or(1.0, |scale| scale.max(1.0));
            scale *= if is_length { modifier.size.max(1.0) } else { 1.0 };
        }
        (value + add) * scale
    }
}

/// The part by which the largest size that modifiers give in some frames is over the smallest.
pub fn growth<'a>(character: EntityRef, frames: impl Iterator<Item = &'a Frame>) -> f32 {
    let Some(book) = character.get::<Rulebook>() else { return 0.0 };
    let size = |frame: &Frame| -> f32 {
        let on = frame.modifiers.iter().flatten();
        on.filter_map(|name| book.modifiers.get(name)).map(|modifier| modifier.size).product()
    };
    let (least, most) =
        frames.map(size).fold((f32::MAX, 0.0), |(least, most), size| (size.min(least), size.max(most)));
    most / least - 1.0
}
