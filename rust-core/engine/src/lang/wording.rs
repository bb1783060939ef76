//! Numbers and tuples as every text for people shows them.

use crate::lang::time::Zone;
use crate::lang::value::{Tuple, Value};

pub(crate) const MAX_VALUE_CHARS: usize = 60;
/// For a tuple that has no other attribute to leave room for.
pub(crate) const MAX_LONE_VALUE_CHARS: usize = 160;
const MAX_SAMPLE_ATTRIBUTES: usize = 16;

pub(crate) fn grouped(count: u64) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A clause made to start a sentence. It must not begin with a name or with code.
pub(crate) fn capitalised(clause: &str) -> String {
    let mut letters = clause.chars();
    letters.next().map(|first| first.to_uppercase().chain(letters).collect()).unwrap_or_default()
}

/// A word as a shell takes it.
pub fn quoted(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_/.:@%+=,-".contains(c);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => word.into(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

pub(crate) fn timed(tuple: &Tuple, zone: &Zone) -> String {
    let time = tuple.rowtime.map_or("(no timestamp)".into(), |time| zone.format(time));
    format!("{time}  {}", attributes(&tuple.attributes))
}

pub(crate) fn attributes(attributes: &Value) -> String {
    let Value::Struct(fields) = attributes else { return brief(attributes) };
    let most = if fields.len() == 1 { MAX_LONE_VALUE_CHARS } else { MAX_VALUE_CHARS };
    let shown = fields
        .iter()
        .take(MAX_SAMPLE_ATTRIBUTES)
        .map(|(name, value)| format!("{name}={}", cut_to(most, value)));
    let more = (fields.len() > MAX_SAMPLE_ATTRIBUTES).then(|| "...".into());
    shown.chain(more).collect::<Vec<_>>().join(" ")
}

pub(crate) fn in_full(value: &Value) -> String {
    match value {
        Value::Null => "NULL".into(),
        Value::Unknown => "?".into(),
        Value::String(text) => format!("'{text}'"),
        Value::Exact(exact) => exact.date().map_or_else(|| exact.digits(), |at| format!("'{at}'")),
        other => other.to_json().to_string(),
    }
}

pub(crate) fn brief(value: &Value) -> String {
    cut_to(MAX_VALUE_CHARS, value)
}

fn cut_to(chars: usize, value: &Value) -> String {
    let mut text = in_full(value);
    if let Some((cut, _)) = text.char_indices().nth(chars) {
        text.replace_range(cut.., "...");
    }
    text
}
