//! Hashes that are stored and sent. The standard library's may differ between platforms and releases.

const START: u64 = 0xcbf2_9ce4_8422_2325;

fn mix(hash: u64, value: u64) -> u64 {
    (hash ^ value).wrapping_mul(0x100_0000_01b3)
}

/// FNV-1a.
pub(crate) fn hash_bytes(bytes: impl IntoIterator<Item = u8>) -> u64 {
    bytes.into_iter().fold(START, |hash, byte| mix(hash, byte.into()))
}

/// A hash of some numbers, in so many bits.
pub(crate) fn hash_floats(floats: impl IntoIterator<Item = f32>, bits: u32) -> u32 {
    /// Spreads every bit into the top ones.
    const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
    // Adding zero makes -0 the same as 0.
    let words = floats.into_iter().map(|float| u64::from((float + 0.0).to_bits()));
    let hash = words.fold(START, |hash, word| mix(hash.rotate_left(23), word));
    ((hash ^ hash >> 32).wrapping_mul(GOLDEN) >> (64 - bits)) as u32
}
