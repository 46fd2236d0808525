//! How much a file may hold. Each limit is checked before the memory for it is asked for.

/// The largest file that is read, in MiB.
pub(crate) const LARGEST_FILE: u64 = 256;

/// The most numbers, texts, keys, lists and groups in one file. A mesh of a million vertices fits.
pub(crate) const MOST_VALUES: usize = 12_000_000;

/// How deep lists and groups nest.
pub(super) const DEEPEST: usize = 128;

/// The most triangles in a glTF file, and in a level.
pub(crate) const MOST_TRIANGLES: usize = 10_000_000;

/// Refuses RON or JSON that has too many values, without parsing it. Each value but the first follows one
/// of these marks.
pub(crate) fn check_count(text: &[u8]) -> Result<(), String> {
    let marks = text.iter().filter(|byte| matches!(byte, b',' | b':' | b'[' | b'{' | b'(')).count();
    if marks > MOST_VALUES { Err(format!("is over the limit of {MOST_VALUES} values")) } else { Ok(()) }
}
