//! Small binary forms: postcard's bytes, less their runs of zeros.

/// A run's header counts its plain bytes in four bits, and the zeros after them in the other four.
const LONGEST_RUN: usize = 15;

/// Appends bytes as runs. Most of a character's state is zero, and so are the low bytes of a round number.
pub(crate) fn pack(mut bytes: &[u8], packed: &mut Vec<u8>) {
    while !bytes.is_empty() {
        let plain = bytes.iter().take(LONGEST_RUN).take_while(|byte| **byte != 0).count();
        let zeros = bytes[plain..].iter().take(LONGEST_RUN).take_while(|byte| **byte == 0).count();
        packed.push((plain << 4 | zeros) as u8);
        packed.extend_from_slice(&bytes[..plain]);
        bytes = &bytes[plain + zeros..];
    }
}

/// What [`pack`] was given, or `None` if the last run is cut short.
pub(crate) fn unpack(mut packed: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(3 * packed.len());
    while let Some((&header, rest)) = packed.split_first() {
        let (plain, rest) = rest.split_at_checked(usize::from(header >> 4))?;
        bytes.extend_from_slice(plain);
        bytes.resize(bytes.len() + (usize::from(header) & LONGEST_RUN), 0);
        packed = rest;
    }
    Some(bytes)
}
