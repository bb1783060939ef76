//! Tight loops over slices. Each is compiled for AVX2 as well, and chosen at run time.
//!
//! Arrow's own kernels will not do: they order floats totally and report overflow, unlike Java.

use arrow_buffer::{BooleanBuffer, Buffer, ScalarBuffer};
use multiversion::multiversion;

use super::number::Number;
use crate::lang::expr::{Arithmetic, Comparison};

/// A column of numbers, or one number that stands for all rows.
#[derive(Clone)]
pub(super) enum Operand<T: Number> {
    Column(ScalarBuffer<T>),
    Constant(T),
}

impl<T: Number> Operand<T> {
    pub(super) fn map<U: Number>(&self, apply: impl Fn(T) -> U) -> Operand<U> {
        match self {
            Operand::Column(values) => Operand::Column(map(values, apply).into()),
            Operand::Constant(value) => Operand::Constant(apply(*value)),
        }
    }

    pub(super) fn test(&self, rows: usize, holds: impl Fn(T) -> bool) -> BooleanBuffer {
        match self {
            Operand::Column(values) => test_pairs(values, values, |value, _| holds(value)),
            Operand::Constant(value) => uniform(rows, holds(*value)),
        }
    }
}

pub(super) fn uniform(rows: usize, value: bool) -> BooleanBuffer {
    if value { BooleanBuffer::new_set(rows) } else { BooleanBuffer::new_unset(rows) }
}

#[multiversion(targets("x86_64+avx2"))]
fn map<T: Copy, U, F: Fn(T) -> U>(values: &[T], apply: F) -> Vec<U> {
    values.iter().map(|value| apply(*value)).collect()
}

#[multiversion(targets("x86_64+avx2"))]
fn map_pairs<T: Copy, F: Fn(T, T) -> T>(a: &[T], b: &[T], apply: F) -> Vec<T> {
    a.iter().zip(b).map(|(a, b)| apply(*a, *b)).collect()
}

#[multiversion(targets("x86_64+avx2"))]
fn test_pairs<T: Copy, F: Fn(T, T) -> bool>(a: &[T], b: &[T], holds: F) -> BooleanBuffer {
    let ((a_words, a_rest), (b_words, b_rest)) = (a.as_chunks::<64>(), b.as_chunks::<64>());
    let mut words: Vec<u64> = Vec::with_capacity(a_words.len() + 1);
    for (a, b) in a_words.iter().zip(b_words) {
        let mut word = 0;
        for bit in 0..64 {
            word |= u64::from(holds(a[bit], b[bit])) << bit;
        }
        words.push(word.to_le());
    }
    let rest = a_rest.iter().zip(b_rest).enumerate();
    words.push(rest.fold(0, |word, (bit, (a, b))| word | u64::from(holds(*a, *b)) << bit).to_le());
    BooleanBuffer::new(Buffer::from_vec(words), 0, a.len())
}

/// Repeats `$body` per variant with `$known` a constant, so that no loop branches on it.
macro_rules! specialised {
    ($value:expr, $kind:ident { $($variant:ident),* }, $known:ident => $body:expr) => {
        match $value {
            $($kind::$variant => {
                const $known: $kind = $kind::$variant;
                $body
            })*
        }
    };
}

pub(super) fn compare<T: Number>(
    how: Comparison,
    a: &Operand<T>,
    b: &Operand<T>,
    rows: usize,
) -> BooleanBuffer {
    if let (Operand::Constant(_), Operand::Column(_)) = (a, b) {
        return compare(how.mirrored(), b, a, rows);
    }
    specialised!(how, Comparison { Less, LessOrEqual, Equal, NotEqual, GreaterOrEqual, Greater }, HOW => {
        match (a, b) {
            (Operand::Column(a), Operand::Column(b)) => test_pairs(a, b, |a, b| HOW.holds(a, b)),
            (_, &Operand::Constant(b)) => a.test(rows, move |a| HOW.holds(a, b)),
            (Operand::Constant(_), Operand::Column(_)) => unreachable!("mirrored above"),
        }
    })
}

pub(super) fn arithmetic<T: Number>(how: Arithmetic, a: &Operand<T>, b: &Operand<T>) -> Operand<T> {
    specialised!(how, Arithmetic { Add, Subtract, Multiply, Divide, Remainder }, HOW => match (a, b) {
        (Operand::Column(a), Operand::Column(b)) => {
            Operand::Column(map_pairs(a, b, |a, b| a.apply(HOW, b)).into())
        }
        (_, &Operand::Constant(b)) => a.map(move |a| a.apply(HOW, b)),
        (&Operand::Constant(a), _) => b.map(move |b| a.apply(HOW, b)),
    })
}
