//! Small binary forms: postcard's bytes, less their runs of zeros.

/// A run's header counts its plain bytes in four bits, and the zeros after them in the other four.
const LONGEST_RUN: usize = 15;

/// Runs are found and copied this many bytes at a time, which takes no branch for each byte.
const WINDOW: usize = size_of::<u128>();

/// The first bytes as one number, with zeros past the end.
fn window(bytes: &[u8]) -> u128 {
    let padded = || bytes.iter().rfold(0, |window, byte| window << 8 | u128::from(*byte));
    bytes.first_chunk().map_or_else(padded, |first| u128::from_le_bytes(*first))
}

fn zero_bytes_at_start(window: u128) -> usize {
    (window.trailing_zeros() as usize / 8).min(LONGEST_RUN)
}

/// Appends bytes as runs. Most of a character's state is zero, and so are the low bytes of a round number.
pub(crate) fn pack(mut bytes: &[u8], packed: &mut Vec<u8>) {
    const ONES: u128 = u128::MAX / 255;
    while !bytes.is_empty() {
        let first = window(bytes);
        // The first zero is the first byte that borrows when one is taken from each.
        let plain = zero_bytes_at_start(first.wrapping_sub(ONES) & !first & ONES << 7);
        let zeros = zero_bytes_at_start(window(&bytes[plain..])).min(bytes.len() - plain);
        packed.extend_from_slice(&(first << 8 | (plain << 4 | zeros) as u128).to_le_bytes());
        packed.truncate(packed.len() - LONGEST_RUN + plain);
        bytes = &bytes[plain + zeros..];
    }
}

/// What [`pack`] was given, or `None` if the last run is cut short.
pub(crate) fn unpack(mut packed: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(3 * packed.len() + 2 * WINDOW);
    while let Some((&header, rest)) = packed.split_first() {
        let (plain, zeros) = (usize::from(header >> 4), usize::from(header) & LONGEST_RUN);
        let end = bytes.len() + plain + zeros;
        bytes.extend_from_slice(&(window(rest) & !(u128::MAX << (8 * plain))).to_le_bytes());
        bytes.extend_from_slice(&[0; WINDOW]);
        bytes.truncate(end);
        packed = rest.get(plain..)?;
    }
    Some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_come_back_and_grow_by_a_header_in_fifteen_at_worst() {
        let rng = &mut fastrand::Rng::with_seed(0);
        for case in 0..2000 {
            let zeros_in_eight = case % 9;
            let mut byte = || if rng.usize(..8) < zeros_in_eight { 0 } else { [1, 128, 255][rng.usize(..3)] };
            let bytes = Vec::from_iter((0..case % 101).map(|_| byte()));
            let mut packed = Vec::new();
            pack(&bytes, &mut packed);
            assert!(packed.len() <= bytes.len() + bytes.len().div_ceil(LONGEST_RUN));
            assert_eq!(unpack(&packed), Some(bytes));
        }
    }
}
