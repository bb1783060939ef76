//! Reads a tape: the form in which the adapter's `Tape` records a value whose type is not known
//! beforehand. rust-core/engine/FORMATS.md describes it.

use super::{Value, read_json};

/// No JSON starts with this.
const START: char = '\u{1}';
/// Twice as deep as the adapter goes.
const MAX_DEPTH: usize = 32;

impl Value {
    /// A recorded `json` attribute, which is a tape or else JSON. It is unknown if it is neither.
    pub(crate) fn from_recorded(text: &str) -> Value {
        match text.strip_prefix(START) {
            Some(tape) => Tape(tape).value(0).unwrap_or(Value::Unknown),
            None => from_json(text),
        }
    }
}

/// Whether a recorded `json` attribute is a tape.
pub(crate) fn is_one(text: &str) -> bool {
    text.starts_with(START)
}

/// A whole number as it stands on a tape.
pub(crate) fn of_long(value: i64) -> String {
    tagged('i', (value << 1 ^ value >> 63) as u64)
}

/// The same for a double.
pub(crate) fn of_double(value: f64) -> String {
    tagged('d', value.to_bits().swap_bytes())
}

fn tagged(tag: char, mut number: u64) -> String {
    let mut text = String::from(tag);
    while number >= 64 {
        text.push(char::from(number as u8 & 63 | 64));
        number >>= 6;
    }
    text.push(char::from(number as u8));
    text
}

fn from_json(text: &str) -> Value {
    read_json(text).map_or(Value::Unknown, |json| Value::from_untyped_json(&json))
}

/// What is left to read.
struct Tape<'a>(&'a str);

impl<'a> Tape<'a> {
    fn value(&mut self, depth: usize) -> Option<Value> {
        Some(match self.next()? {
            b'n' => Value::Null,
            b't' => Value::Boolean(true),
            b'f' => Value::Boolean(false),
            b'i' => self.number().map(|it| Value::Long((it >> 1) as i64 ^ -(it as i64 & 1)))?,
            b'd' => Value::Double(f64::from_bits(self.number()?.swap_bytes())),
            b's' => Value::text(self.text()?),
            b'j' => from_json(self.text()?),
            b'[' if depth < MAX_DEPTH => {
                let mut items = vec![];
                while !self.takes(']') {
                    items.push(self.value(depth + 1)?);
                }
                Value::List(items.into())
            }
            b'{' if depth < MAX_DEPTH => {
                let mut fields = vec![];
                while self.takes('s') {
                    fields.push((self.text()?.into(), self.value(depth + 1)?));
                }
                self.takes('}').then(|| Value::Struct(fields.into()))?
            }
            _ => return None,
        })
    }

    fn takes(&mut self, tag: char) -> bool {
        self.0.strip_prefix(tag).map(|rest| self.0 = rest).is_some()
    }

    fn next(&mut self) -> Option<u8> {
        let (first, rest) = self.0.split_at_checked(1)?;
        self.0 = rest;
        first.bytes().next()
    }

    fn number(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(6) {
            let part = self.next()?;
            number |= u64::from(part & 63) << shift;
            if part < 64 {
                return Some(number);
            }
        }
        None
    }

    /// Its length is as Java counts.
    fn text(&mut self) -> Option<&'a str> {
        let (mut units, mut chars) = (self.number()?, self.0.chars());
        while units > 0 {
            units = units.checked_sub(chars.next()?.len_utf16() as u64)?;
        }
        let (text, rest) = self.0.split_at(self.0.len() - chars.as_str().len());
        self.0 = rest;
        Some(text)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const TAPE: &str = "\u{1}{s\u{1}a[i\u{3}iA\u{1}d\u{7f}\u{60}\u{f}tn]s\u{3}é😀j\u{7}{\"x\":1}}";

    #[test]
    fn a_tape_has_the_value_that_its_json_would() {
        let json = json!({"a": [-2, -33, 1.5, true, null], "é😀": {"x": 1}});
        assert_eq!(Value::from_recorded(TAPE), Value::from_recorded(&json.to_string()));
    }

    #[test]
    fn a_number_can_be_looked_for_on_a_tape() {
        assert!([of_long(-2), of_long(-33), of_double(1.5)].iter().all(|it| TAPE.contains(it)));
    }

    #[test]
    fn a_tape_that_is_cut_short_or_too_deep_is_unknown() {
        for (end, _) in TAPE.char_indices() {
            assert_eq!(Value::from_recorded(&TAPE[..end]), Value::Unknown);
        }
        assert_eq!(Value::from_recorded(&format!("\u{1}{}", "[".repeat(100_000))), Value::Unknown);
    }
}
