//! The list of the presets that are embedded in the crate.

/// A preset that ships with the crate.
pub(crate) struct BuiltIn {
    /// The stem of its file, by which `extends` and the command line know it.
    pub name: &'static str,
    pub asset_path: &'static str,
    pub text: &'static str,
}

macro_rules! built_in {
    ($($(#[$doc:meta])* $constant:ident = $name:literal;)*) => {
        $($(#[$doc])* pub const $constant: &str = concat!("embedded://bevy_character_modules/presets/", $name, ".preset.ron");)*

        pub(crate) const ALL: &[BuiltIn] = &[$(BuiltIn {
            name: $name,
            asset_path: $constant,
            text: include_str!(concat!("../../presets/", $name, ".preset.ron")),
        }),*];
    };
}

built_in! {
    /// Weighty and committed, with no coyote time or buffer.
    RETRO_PLATFORMER = "retro_platformer";
    /// Quick and forgiving.
    MODERN_PLATFORMER = "modern_platformer";
    /// Faces the look, at a person's pace.
    FIRST_PERSON = "first_person";
    /// Slow and low, with a toggled and automatic crouch.
    STEALTH = "stealth";
    /// Strafe jumping, surfing and wall running.
    ARENA_SHOOTER = "arena_shooter";
    /// Climbs, rides and swings on everything, with stamina.
    ADVENTURE = "adventure";
    /// Runs over, under and along things, in first person.
    PARKOUR = "parkour";
    /// Modern Platformer in a plane, seen from the side.
    SIDE_SCROLLER = "side_scroller";
}

pub(crate) fn names() -> Vec<&'static str> {
    ALL.iter().map(|preset| preset.name).collect()
}

/// By its name, in any spelling, or by its asset path.
pub(crate) fn find(written: &str) -> Option<&'static BuiltIn> {
    let name = crate::file::find_spelling(written, &names());
    ALL.iter().find(|preset| Some(preset.name) == name || preset.asset_path == written)
}
