//! Sets of values. Those of each type are numbered in their order, so a set is spans of numbers.

use std::cmp::Ordering;
use std::sync::Arc;

use bigdecimal::BigDecimal;

use crate::lang::eval::compare;
use crate::lang::expr::Comparison;
use crate::lang::time::{Span, TimeSet};
use crate::lang::types::Type;
use crate::lang::value::{Exact, Value};

/// Of more spans, a comparison looks only at the first and the last value.
const MAX_SPANS_COMPARED: usize = 16;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Domain {
    pub(super) keys: TimeSet,
    pub(super) null: bool,
    pub(super) nan: bool,
}

impl Domain {
    pub(super) fn of(spans: impl IntoIterator<Item = Span>) -> Domain {
        Domain { keys: TimeSet::of(spans), null: false, nan: false }
    }

    pub(super) fn null() -> Domain {
        Domain { null: true, ..Domain::of([]) }
    }

    pub(super) fn truth(value: bool) -> Domain {
        Domain::of(Span::new(value.into(), value.into()))
    }

    pub(super) fn any(ty: &Type) -> Domain {
        let keys = TimeSet::of((*ty != Type::Null).then(|| extent(ty)));
        Domain { keys, null: true, nan: matches!(ty, Type::Float | Type::Double) }
    }

    pub(super) fn is_empty(&self) -> bool {
        !self.null && !self.has_values()
    }

    pub(super) fn has_values(&self) -> bool {
        self.nan || !self.keys.is_empty()
    }

    pub(super) fn spans(&self) -> impl Iterator<Item = Span> + '_ {
        self.keys.spans().iter().copied()
    }

    pub(super) fn and(&self, other: &Domain) -> Domain {
        let keys = TimeSet::of(self.spans().flat_map(|span| other.keys.spans_within(span)));
        Domain { keys, null: self.null && other.null, nan: self.nan && other.nan }
    }

    pub(super) fn union(all: &[Domain]) -> Domain {
        Domain {
            keys: TimeSet::of(all.iter().flat_map(Domain::spans)),
            null: all.iter().any(|domain| domain.null),
            nan: all.iter().any(|domain| domain.nan),
        }
    }
}

fn extent(ty: &Type) -> Span {
    let both_ways = |last: i64| Span { first: -last, last };
    match ty {
        Type::Boolean => Span { first: 0, last: 1 },
        Type::Int => Span { first: i32::MIN.into(), last: i32::MAX.into() },
        Type::Float => both_ways(f32::INFINITY.to_bits().into()),
        Type::Double => both_ways(f64::INFINITY.to_bits() as i64),
        _ => Span::ALL,
    }
}

/// The numbering. Both zeros are 0. The strings that a claim names have the odd numbers, and each
/// even number stands for all the strings between two of them. So it is with exact numbers too.
pub(super) struct Scale {
    texts: Vec<Arc<str>>,
    numbers: Vec<Arc<BigDecimal>>,
}

/// Whether the keys of the two types tell how their values compare.
pub(super) fn are_ordered(a: &Type, b: &Type) -> bool {
    matches!(a, Type::Boolean | Type::String | Type::Exact(_)) && a == b
        || a.is_primitive_number() && b.is_primitive_number()
}

/// The key for the outcome of a binary search among the named values.
fn key_among(found: Result<usize, usize>) -> i64 {
    found.map_or_else(|before| 2 * before, |at| 2 * at + 1) as i64
}

fn in_java_order(a: &str, b: &str) -> Ordering {
    a.encode_utf16().cmp(b.encode_utf16())
}

impl Scale {
    pub(super) fn new(named: Vec<Value>) -> Scale {
        let (mut texts, mut numbers) = (vec![], vec![]);
        for value in named {
            match value {
                Value::String(text) => texts.push(text),
                Value::Exact(exact) => numbers.push(exact.number),
                _ => {}
            }
        }
        numbers.sort();
        numbers.dedup();
        texts.sort_by(|a, b| in_java_order(a, b));
        texts.dedup();
        Scale { texts, numbers }
    }

    pub(super) fn key(&self, value: &Value) -> Option<i64> {
        let signed = |bits: i64, is_negative| if is_negative { -bits } else { bits };
        match value {
            Value::Boolean(v) => Some((*v).into()),
            Value::Float(v) if !v.is_nan() => Some(signed(v.abs().to_bits().into(), *v < 0.0)),
            Value::Double(v) if !v.is_nan() => Some(signed(v.abs().to_bits() as i64, *v < 0.0)),
            Value::String(text) => {
                Some(key_among(self.texts.binary_search_by(|known| in_java_order(known, text))))
            }
            Value::Exact(exact) => Some(key_among(self.numbers.binary_search(&exact.number))),
            _ => value.as_integer(),
        }
    }

    /// `None` if the key stands for more than one.
    pub(super) fn value(&self, key: i64, ty: &Type) -> Option<Value> {
        let (bits, sign) = (key.unsigned_abs(), if key < 0 { -1.0 } else { 1.0 });
        Some(match ty {
            Type::Boolean => Value::Boolean(key == 1),
            Type::Int => Value::Int(key as i32),
            Type::Long => Value::Long(key),
            Type::Float => Value::Float(f32::from_bits(bits as u32).copysign(sign as f32)),
            Type::Double => Value::Double(f64::from_bits(bits).copysign(sign)),
            Type::String if key % 2 == 1 => {
                Value::String(self.texts.get(key as usize / 2)?.clone())
            }
            Type::Exact(ty) if key % 2 == 1 => {
                Exact::new(*ty, BigDecimal::clone(self.numbers.get(key as usize / 2)?)).into()
            }
            _ => return None,
        })
    }

    /// As a value of `ty`. What is unknown, or of another type, could be any.
    pub(super) fn only(&self, value: &Value, ty: &Type) -> Domain {
        match self.key(value) {
            _ if *value == Value::Null => Domain::null(),
            _ if value.scalar_type() != *ty || ty.is_open() => Domain::any(ty),
            Some(key) => Domain::of(Span::new(key, key)),
            None => Domain { nan: true, ..Domain::of([]) },
        }
    }

    /// Every member, if there are about `most` or fewer.
    pub(super) fn members(&self, domain: &Domain, ty: &Type, most: usize) -> Option<Vec<Value>> {
        let mut members = vec![];
        for key in domain.spans().flat_map(|span| span.first..=span.last) {
            members.push(self.value(key, ty).filter(|_| members.len() < most)?);
        }
        let reals = [(domain.keys.contains(0), -0.0), (domain.nan, f64::NAN)];
        members.extend(reals.into_iter().filter(|(has, _)| *has).filter_map(
            |(_, real)| match ty {
                Type::Float => Some(Value::Float(real as f32)),
                Type::Double => Some(Value::Double(real)),
                _ => None,
            },
        ));
        members.extend(domain.null.then_some(Value::Null));
        Some(members)
    }

    /// The values of `ty` for which `value how other` can come out as `wanted`, with some `other`.
    pub(super) fn admitted(
        &self,
        ty: &Type,
        (how, wanted): (Comparison, bool),
        (others, other_ty): (&Domain, &Type),
    ) -> Domain {
        let all = Domain { null: false, ..Domain::any(ty) };
        let holds_for_nan = (how == Comparison::NotEqual) == wanted;
        if !others.has_values() {
            return Domain::of([]);
        } else if !are_ordered(ty, other_ty) || others.nan && holds_for_nan {
            return all;
        }
        let how = if wanted { how } else { how.opposite() };
        let spans = match others.keys.spans() {
            few if few.len() <= MAX_SPANS_COMPARED || ty == other_ty => few.to_vec(),
            _ => others.keys.hull().into_iter().collect(),
        };
        let keys = |how, key| self.compared(ty, how, key, other_ty);
        let admitted = spans.into_iter().flat_map(|Span { first, last }| match how {
            Comparison::Less | Comparison::LessOrEqual => [keys(how, last), None],
            Comparison::Greater | Comparison::GreaterOrEqual => [keys(how, first), None],
            Comparison::NotEqual => {
                [keys(Comparison::Less, last), keys(Comparison::Greater, first)]
            }
            Comparison::Equal => {
                let from = keys(Comparison::GreaterOrEqual, first);
                let until = keys(Comparison::LessOrEqual, last);
                [from.zip(until).and_then(|(from, until)| from.intersect(until)), None]
            }
        });
        Domain { nan: all.nan && holds_for_nan, ..Domain::of(admitted.flatten()) }
    }

    /// The keys of `ty` that stand in an order to one of `other_ty`.
    fn compared(&self, ty: &Type, how: Comparison, key: i64, other_ty: &Type) -> Option<Span> {
        let all = extent(ty);
        let is_below = matches!(how, Comparison::Less | Comparison::LessOrEqual);
        let is_strict = matches!(how, Comparison::Less | Comparison::Greater);
        let other = self.value(key, other_ty);
        if ty == other_ty || ty.is_integer() && other_ty.is_integer() {
            let step = i64::from(is_strict && other.is_some());
            return all.intersect(match is_below {
                true => Span::new(i64::MIN, key.checked_sub(step)?)?,
                false => Span::new(key.checked_add(step)?, i64::MAX)?,
            });
        }
        // Java rounds one side to the other's type, so the evaluator is asked where the bound lies.
        let other = other?;
        let (mut low, mut high) = (i128::from(all.first), i128::from(all.last) + 1);
        while low < high {
            let middle = (low + high).div_euclid(2);
            match compare(how, &self.value(middle as i64, ty)?, &other) == Value::Boolean(is_below)
            {
                true => low = middle + 1,
                false => high = middle,
            }
        }
        match is_below {
            true => Span::new(all.first, (low - 1).try_into().ok()?),
            false => Span::new(low.try_into().ok()?, all.last),
        }
    }
}
