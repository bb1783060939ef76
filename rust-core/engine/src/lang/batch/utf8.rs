//! Turns a column of Java's strings into UTF-8.

use arrow_buffer::OffsetBuffer;

/// A lone surrogate becomes U+FFFD. `offsets` count units, and those returned count bytes.
pub(super) fn transcode(offsets: OffsetBuffer<i32>, units: &[u16]) -> (OffsetBuffer<i32>, Vec<u8>) {
    if let Some(bytes) = narrowed(units) {
        return (offsets, bytes);
    }
    let mut text = String::with_capacity(units.len() + units.len() / 2);
    let offsets = OffsetBuffer::from_lengths(offsets.windows(2).map(|pair| {
        let start = text.len();
        let decoded = char::decode_utf16(units[pair[0] as usize..pair[1] as usize].iter().copied());
        text.extend(decoded.map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER)));
        text.len() - start
    }));
    text.shrink_to_fit();
    (offsets, text.into_bytes())
}

/// `None` unless it is all ASCII.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn narrowed(units: &[u16]) -> Option<Vec<u8>> {
    let mut bytes = vec![0; units.len()];
    let mut all_bits = 0;
    for (byte, unit) in bytes.iter_mut().zip(units) {
        *byte = *unit as u8;
        all_bits |= unit;
    }
    (all_bits < 0x80).then_some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_of_a_pair_in_two_strings_stay_apart() {
        let units = [0x61, 0, 0xe9, 0xd83d, 0xde00, 0xd83d, 0xde00, 0x100];
        let (offsets, bytes) = transcode(OffsetBuffer::from_lengths([2, 0, 3, 1, 2]), &units);
        let text = String::from_utf8(bytes).unwrap();
        let strings: Vec<_> =
            offsets.windows(2).map(|pair| &text[pair[0] as usize..pair[1] as usize]).collect();
        assert_eq!(strings, ["a\0", "", "é😀", "\u{fffd}", "\u{fffd}Ā"]);
    }
}
