//! Text as people's editors and shells save it.

/// The text of a file in UTF-8 or, as Windows' redirection writes it, in UTF-16.
/// Its lines then end in `\n`, or a `--` comment would run on past a lone `\r`.
pub fn decode(bytes: &[u8]) -> Result<String, &'static str> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed || text.contains('\0') {
        return Err(
            "it is not text in UTF-8, or in UTF-16 with a byte-order mark; save it as UTF-8",
        );
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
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
