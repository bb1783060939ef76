//! Reads JSON text without losing a digit.
//!
//! A value that JSON has no form for is an object with one key, which names its type:
//! `{"$erebus.decimal": "19.99"}`. The adapter writes those. A number that is too long for
//! `serde_json` is turned into one before it is parsed.

use std::borrow::Cow;

use serde_json::Value as Json;

use super::Exact;
use crate::lang::types::ExactType;

const TAG_PREFIX: &str = "$erebus.";
/// The tag of a number that was written with more digits than a double has.
const NUMERAL: &str = "numeral";
/// Any number of this many digits survives as a double.
const DOUBLE_DIGITS: usize = 15;

/// As `serde_json::from_str`, for a value that [`Value`](super::Value) is to be read from.
pub fn read_json(text: &str) -> serde_json::Result<Json> {
    serde_json::from_str(&with_long_numbers_tagged(text))
}

pub(super) fn tagged(json: &Json) -> Option<Exact> {
    let (tag, digits) = json.as_object().filter(|fields| fields.len() == 1)?.iter().next()?;
    let (name, digits) = (tag.strip_prefix(TAG_PREFIX)?, digits.as_str()?);
    match name {
        NUMERAL => Exact::from_digits(ExactType::Decimal, digits).map(Exact::perhaps_rounded),
        _ => Exact::from_digits(ExactType::named(name)?, digits),
    }
}

fn with_long_numbers_tagged(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let (mut tagged, mut copied, mut at) = (String::new(), 0, 0);
    while let Some(byte) = bytes.get(at) {
        let start = at;
        at += 1;
        if *byte == b'"' {
            while let Some(inner) = bytes.get(at).filter(|inner| **inner != b'"') {
                at += if *inner == b'\\' { 2 } else { 1 };
            }
            at += 1;
        } else if *byte == b'-' || byte.is_ascii_digit() {
            let is_part = |byte: &&u8| byte.is_ascii_digit() || b"+-.eE".contains(byte);
            at += bytes[at..].iter().take_while(is_part).count();
            let numeral = &text[start..at];
            if let Some(tag) = tag_for(numeral) {
                tagged += &text[copied..start];
                tagged += &format!(r#"{{"{TAG_PREFIX}{tag}":"{numeral}"}}"#);
                copied = at;
            }
        }
    }
    if copied == 0 { text.into() } else { (tagged + &text[copied..]).into() }
}

/// `None` if a long or a double holds it.
fn tag_for(numeral: &str) -> Option<&'static str> {
    if !numeral.contains(['.', 'e', 'E']) {
        let is_too_long = numeral.len() > DOUBLE_DIGITS && numeral.parse::<i64>().is_err();
        return is_too_long.then_some(ExactType::BigInteger.name());
    }
    if numeral.len() <= DOUBLE_DIGITS && !numeral.contains(['e', 'E']) {
        return None;
    }
    (!Exact::from_digits(ExactType::Decimal, numeral)?.fits_a_double()).then_some(NUMERAL)
}
