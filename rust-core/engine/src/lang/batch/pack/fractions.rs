//! Packs floats and doubles. Those with few decimal digits, as prices and readings have, become
//! integers. Others are packed by their bits.

use multiversion::multiversion;

use super::cursor::{Cursor, malformed};
use super::integers;
use crate::error::Result;

/// By the number of decimal digits.
const SCALES: [f64; 8] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];
/// In place of a number of digits.
const BY_BITS: u8 = u8::MAX;
/// How many values the digits are first guessed from.
const SAMPLE: usize = 16;
/// Adding this rounds a double, and leaves the integer in the low bits of the sum. Unlike a cast,
/// that has a vector instruction.
const ROUNDER: f64 = (3_u64 << 51) as f64;

pub(super) trait Fraction: Copy + Into<f64> {
    fn nearest(value: f64) -> Self;
    fn bits(self) -> i64;
    fn with_bits(bits: i64) -> Self;
}

impl Fraction for f64 {
    fn nearest(value: f64) -> f64 {
        value
    }

    fn bits(self) -> i64 {
        self.to_bits() as i64
    }

    fn with_bits(bits: i64) -> f64 {
        f64::from_bits(bits as u64)
    }
}

impl Fraction for f32 {
    fn nearest(value: f64) -> f32 {
        value as f32
    }

    fn bits(self) -> i64 {
        self.to_bits().into()
    }

    fn with_bits(bits: i64) -> f32 {
        f32::from_bits(bits as u32)
    }
}

pub(super) fn pack<T: Fraction>(values: &[T], out: &mut Vec<u8>) {
    let sample = &values[..values.len().min(SAMPLE)];
    let decimal = (0..).zip(SCALES).find_map(|(digits, scale)| {
        scaled(sample, scale).and_then(|_| scaled(values, scale)).map(|whole| (digits, whole))
    });
    let (digits, whole) =
        decimal.unwrap_or_else(|| (BY_BITS, values.iter().map(|value| value.bits()).collect()));
    out.push(digits);
    integers::pack(&whole, out);
}

/// The values times `scale`, if every one of them comes back from that bit for bit.
#[multiversion(targets("x86_64+avx2"))]
fn scaled<T: Fraction>(values: &[T], scale: f64) -> Option<Vec<i64>> {
    let (mut whole, mut is_exact) = (vec![0; values.len()], true);
    for (whole, &value) in whole.iter_mut().zip(values) {
        let wide: f64 = value.into();
        *whole = (wide * scale + ROUNDER).bits().wrapping_sub(ROUNDER.bits());
        // What arithmetic makes of a NaN's bits differs between processors.
        is_exact &= (unscaled::<T>(*whole, scale).bits() == value.bits()) & !wide.is_nan();
    }
    is_exact.then_some(whole)
}

#[inline(always)]
fn unscaled<T: Fraction>(whole: i64, scale: f64) -> T {
    T::nearest((f64::with_bits(whole.wrapping_add(ROUNDER.bits())) - ROUNDER) / scale)
}

pub(super) fn unpack<T: Fraction>(bytes: &mut Cursor, count: usize) -> Result<Vec<T>> {
    let (digits, whole) = (bytes.byte()?, integers::unpack(bytes, count)?.into_iter());
    match SCALES.get(usize::from(digits)) {
        Some(&scale) => Ok(whole.map(|whole| unscaled(whole, scale)).collect()),
        None if digits == BY_BITS => Ok(whole.map(T::with_bits).collect()),
        None => Err(malformed()),
    }
}
