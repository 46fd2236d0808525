//! Why a character cannot be saved or loaded.

/// Why a character cannot be saved or loaded. It is then as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    /// The entity is gone, or has no motor.
    #[error("the entity is no character: it needs a CharacterMotor or a CharacterPreset")]
    NotACharacter,
    /// The character has no state yet.
    #[error("the character cannot be saved before its first tick")]
    NotStarted,
    /// The module of this name has a state, and has not opted in.
    #[error("the state of {0} cannot be saved or loaded until its `declare` says `saves::<Self::State>()`")]
    UnsavedModule(&'static str),
    /// A message of this type waits for the next tick, and has not opted in.
    #[error(
        "a {0} waits for the next tick, and cannot be saved until a `declare` says `saves_message` of it"
    )]
    UnsavedMessage(&'static str),
    /// The state of this module, or this message, needs a format that has names.
    #[error(
        "the state of {0} does not read back as it was written: saves hold fields by their order, so serde's \
         `flatten`, `untagged`, `tag` and `skip_serializing_if` cannot be used in it"
    )]
    UnwritableState(&'static str),
    /// The type of this module's state, or of this message, has changed since it was saved.
    #[error("the saved state of {0} does not fit its type; `SavedCharacter::remove_module` leaves it out")]
    ChangedState(&'static str),
    /// It has this version, which this release does not know.
    #[error(
        "the save has version {0}, and this release reads version 1: it is newer, or is no saved character"
    )]
    UnknownVersion(u32),
    /// It is larger than any character's.
    #[error("the save is too large: a character has at most 64 KiB, and 1024 of anything")]
    TooLarge,
    /// Its bytes have been cut short or changed.
    #[error("the save is damaged: its bytes have been cut short or changed")]
    Damaged,
    /// This part of it has a value that no character can have.
    #[error("the save has an impossible value for {0}")]
    Invalid(&'static str),
}
