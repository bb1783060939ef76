//! What the scalar functions compute.

use super::exact;
use super::number::{Number, round_half_up, with_number};
use super::scalar::{absent, cast, compare, connect, opened, promoted};
use crate::lang::expr::{Comparison, Function};
use crate::lang::types::Type;
use crate::lang::value::Value;

/// A longer result of `replace` is unknown: nested calls would otherwise grow without bound.
const MAX_TEXT_BYTES: usize = 1 << 20;

pub(super) fn call(function: Function, args: &[Value], result: &Type) -> Value {
    match (function, args) {
        (Function::Coalesce, _) => cast(
            args.iter().find(|arg| **arg != Value::Null).cloned().unwrap_or(Value::Null),
            result,
        ),
        (Function::NullIf, [a, b]) => match compare(Comparison::Equal, a, b) {
            Value::Boolean(true) => Value::Null,
            Value::Unknown => Value::Unknown,
            _ => a.clone(),
        },
        _ => absent(args).or_else(|| strict(function, args)).unwrap_or(Value::Unknown),
    }
}

fn strict(function: Function, args: &[Value]) -> Option<Value> {
    use Function::*;
    let real = |compute: fn(f64) -> f64| Some(Value::Double(compute(args.first()?.as_double()?)));
    let count = |count: usize| count.try_into().ok().map(Value::Int);
    match (function, args) {
        (Abs | Sign | Floor | Ceil | Round, [Value::Exact(v)]) => exact::unary(function, v, 0),
        (Round, [Value::Exact(v), digits]) => exact::unary(function, v, digits.as_integer()?),
        (Abs | Sign | Floor | Ceil, [v]) => {
            with_number!(v.scalar_type(), T => T::from_value(v).map(|v| v.unary(function).into_value()), else None)
        }
        (Round, [Value::Double(v)]) => Some(Value::Long(round_half_up(*v) as i64)),
        (Round, [Value::Float(v)]) => Some(Value::Int(round_half_up((*v).into()) as i32)),
        (Round, [v]) => v.as_integer().map(|_| v.clone()),
        (Round, [v, digits]) => {
            let scale = 10f64.powi(digits.as_integer()?.clamp(-300, 300) as i32);
            Some(Value::Double(round_half_up(v.as_double()? * scale) / scale))
        }
        (Sqrt, _) => real(f64::sqrt),
        (Exp, _) => real(f64::exp),
        (Ln, _) => real(f64::ln),
        (Log10, _) => real(f64::log10),
        (Power, [base, exponent]) => {
            Some(Value::Double(base.as_double()?.powf(exponent.as_double()?)))
        }
        (Least, _) => extreme(Comparison::Less, args),
        (Greatest, _) => extreme(Comparison::Greater, args),
        (Cardinality, [Value::List(items)]) => count(items.len()),
        (Cardinality, [Value::Map(entries)]) => count(entries.len()),
        (Cardinality, [Value::Struct(fields)]) => count(fields.len()),
        (ParseJson, [text]) => Some(opened(text.clone())),
        (HasKey, [Value::Struct(fields), Value::String(key)]) => {
            Some(Value::Boolean(fields.iter().any(|(own, _)| own == key)))
        }
        (HasKey, [Value::Map(entries), key]) => {
            let keys = entries.iter().filter(|(own, _)| *own != Value::Null);
            Some(connect(true, keys.map(|(own, _)| compare(Comparison::Equal, own, key))))
        }
        (SplitPart, [text, Value::String(separator), at]) if !separator.is_empty() => {
            let text = text.as_text()?;
            let at = usize::try_from(at.as_integer()?).ok()?.checked_sub(1)?;
            Some(Value::text(text.split(&**separator).nth(at).unwrap_or_default()))
        }
        (Substring, [text, from, length @ ..]) => {
            let text = text.as_text()?;
            let from = from.as_integer()?;
            let length = length.first().map_or(Some(i64::MAX), Value::as_integer)?;
            let end = from.saturating_add(length);
            let units = text.encode_utf16().zip(1..).filter(|(_, at)| (from..end).contains(at));
            String::from_utf16(&units.map(|(unit, _)| unit).collect::<Vec<_>>())
                .ok()
                .map(Value::text)
        }
        _ => {
            let texts: Vec<_> = args.iter().map(Value::as_text).collect::<Option<_>>()?;
            on_text(function, &texts.iter().map(|text| &**text).collect::<Vec<_>>())
        }
    }
}

fn on_text(function: Function, args: &[&str]) -> Option<Value> {
    use Function::*;
    let length = |text: &str| text.encode_utf16().count() as i32;
    Some(match (function, args) {
        (Lower, [text]) => Value::text(text.to_lowercase()),
        (Upper, [text]) => Value::text(text.to_uppercase()),
        (FoldCase, [text]) => Value::text(text.chars().map(folded).collect::<String>()),
        (Trim, [text]) => Value::text(text.trim_matches(|c| c <= ' ')),
        (Length, [text]) => Value::Int(length(text)),
        (Concat, parts) => Value::text(parts.concat()),
        (Replace, [text, old, new]) if text.matches(old).count() * new.len() < MAX_TEXT_BYTES => {
            Value::text(text.replace(old, new))
        }
        (Locate, [part, text]) => {
            Value::Int(text.find(part).map_or(0, |at| length(&text[..at]) + 1))
        }
        (StartsWith, [text, part]) => Value::Boolean(text.starts_with(part)),
        (EndsWith, [text, part]) => Value::Boolean(text.ends_with(part)),
        _ => return None,
    })
}

/// As `equalsIgnoreCase`, which changes the case of one character at a time.
fn folded(letter: char) -> char {
    let mut upper = letter.to_uppercase();
    let upper = if upper.len() == 1 { upper.next() } else { None };
    upper.unwrap_or(letter).to_lowercase().next().unwrap_or(letter)
}

/// As `Math.min` and `Math.max`, a NaN wins.
fn extreme(better: Comparison, args: &[Value]) -> Option<Value> {
    let (first, rest) = args.split_first()?;
    rest.iter().try_fold(first.clone(), |best, next| {
        let Value::Boolean(is_better) = compare(better, next, &best) else { return None };
        let ty = promoted(&best, next);
        let takes_over = is_better || next.as_double().is_some_and(f64::is_nan);
        Some(cast(if takes_over { next.clone() } else { best }, &ty))
    })
}
