//! Text as people's editors and shells save it.

/// UTF-8 or, as Windows' redirection writes it, UTF-16; with or without a byte-order mark.
/// Its lines then end in `\n`, or a `--` comment would run on past a lone `\r`.
pub fn decode(bytes: &[u8]) -> Result<String, &'static str> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>()).ok()
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8(rest.to_vec()).ok(),
    };
    match text {
        None => Err("it is not text in UTF-8 or UTF-16; save it as UTF-8"),
        Some(text) if text.contains('\0') => Err(
            "it has NUL bytes, as a binary file or UTF-16 with no byte-order mark does; save it as UTF-8",
        ),
        Some(text) => Ok(text.replace("\r\n", "\n").replace('\r', "\n")),
    }
}

/// Those that are not blank, trimmed and numbered from 1.
pub fn lines(text: &str) -> impl Iterator<Item = (&str, usize)> {
    text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty())
}

/// For a message that quotes what may be huge.
pub(crate) fn shortened(mut text: String, chars: usize) -> String {
    if let Some((cut, _)) = text.char_indices().nth(chars) {
        text.replace_range(cut.., "...");
        text.shrink_to_fit();
    }
    text
}
