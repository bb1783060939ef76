//! Packs integers as runs, as multiples, as differences or as they are, and then in frames of as few
//! bits as each frame needs.
//!
//! The way is chosen from the first values. A poor choice costs room, and never a value. The loops
//! are plain ones, since an iterator's `fold` is not compiled for the wider target.

use bitpacking::{BitPacker, BitPacker8x};
use multiversion::multiversion;

use super::cursor::{Cursor, malformed, put_count};
use crate::error::Result;

/// The least and the greatest of some integers.
pub(crate) type Bounds = (i64, i64);

const FRAME: usize = BitPacker8x::BLOCK_LEN;
/// How many values the way to pack is chosen from.
const SAMPLE: usize = 128;
/// Runs that are shorter than this on average take more room than their values.
const SHORTEST_RUN: usize = 6;

// The ways. One may hold only those of a lower number, which bounds the recursion.
const PLAIN: u8 = 0;
const DIFFERENCES: u8 = 1;
const MULTIPLES: u8 = 2;
const RUNS: u8 = 3;

pub(super) trait Integer: Copy + Eq + Into<i64> {}
impl Integer for i32 {}
impl Integer for i64 {}

pub(super) fn pack<T: Integer>(values: &[T], out: &mut Vec<u8>) -> Bounds {
    let Some((distinct, lengths)) = runs(values) else { return pack_unlike(values, out) };
    out.push(RUNS);
    put_count(distinct.len(), out);
    pack_frames(&lengths, out);
    pack_unlike(&distinct, out)
}

/// Times are often whole seconds or milliseconds in a finer unit.
fn pack_unlike<T: Integer>(values: &[T], out: &mut Vec<u8>) -> Bounds {
    let divided = (divided_by::<T, 1_000_000_000>(values))
        .or_else(|| divided_by::<T, 1_000_000>(values))
        .or_else(|| divided_by::<T, 1_000>(values));
    let Some((factor, quotients)) = divided else { return pack_narrowest(values, out) };
    out.push(MULTIPLES);
    out.extend(factor.to_le_bytes());
    let (least, greatest) = pack_narrowest(&quotients, out);
    (least * factor, greatest * factor)
}

fn divided_by<T: Integer, const FACTOR: i64>(values: &[T]) -> Option<(i64, Vec<i64>)> {
    let divides = values.len() >= 8 && values.iter().all(|&value| value.into() % FACTOR == 0);
    divides.then(|| (FACTOR, values.iter().map(|&value| value.into() / FACTOR).collect()))
}

fn pack_narrowest<T: Integer>(values: &[T], out: &mut Vec<u8>) -> Bounds {
    let sample = &values[..values.len().min(SAMPLE)];
    if sample.len() < 8 || width(bounds(&differences(sample))) >= width(bounds(sample)) {
        out.push(PLAIN);
        return pack_frames(values, out);
    }
    out.push(DIFFERENCES);
    let steps = differences(values);
    out.extend(values[0].into().wrapping_sub(steps[0]).to_le_bytes());
    pack_frames(&steps, out);
    bounds(values)
}

/// Of two values or more. The first is taken to be like the second, so that it widens no frame.
#[multiversion(targets("x86_64+avx2"))]
fn differences<T: Integer>(values: &[T]) -> Vec<i64> {
    let mut steps = vec![0; values.len()];
    for ((step, &before), &value) in steps[1..].iter_mut().zip(values).zip(&values[1..]) {
        *step = value.into().wrapping_sub(before.into());
    }
    steps[0] = steps[1];
    steps
}

/// The value and the length of each run, if the runs are long.
#[multiversion(targets("x86_64+avx2"))]
fn runs<T: Integer>(values: &[T]) -> Option<(Vec<T>, Vec<i64>)> {
    const STRIDE: usize = 8;
    let (mut distinct, mut lengths, mut start) = (vec![], vec![], 0);
    while let Some(&value) = values.get(start) {
        if distinct.len() * SHORTEST_RUN > start.max(SAMPLE.min(values.len()) / 2) {
            return None;
        }
        let mut end = start + 1;
        while values[end..].first_chunk() == Some(&[value; STRIDE]) {
            end += STRIDE;
        }
        while values.get(end) == Some(&value) {
            end += 1;
        }
        distinct.push(value);
        lengths.push((end - start) as i64);
        start = end;
    }
    (values.len() >= SHORTEST_RUN * distinct.len().max(2)).then_some((distinct, lengths))
}

#[multiversion(targets("x86_64+avx2"))]
pub(super) fn bounds<T: Integer>(values: &[T]) -> Bounds {
    let (mut least, mut greatest) = (i64::MAX, i64::MIN);
    for &value in values {
        least = least.min(value.into());
        greatest = greatest.max(value.into());
    }
    (least, greatest)
}

/// The bits that any value between them takes, once the least is subtracted.
fn width((least, greatest): Bounds) -> u8 {
    (u64::BITS - greatest.abs_diff(least).leading_zeros()) as u8
}

/// A short frame takes less room in whole bytes than padded to its full length.
fn is_in_bytes(count: usize, width: u8) -> bool {
    count * usize::from(width.div_ceil(8)) < BitPacker8x::compressed_block_size(width)
}

/// The shift and the bits of each part of a value, since the bit packer takes 32 bits at most.
#[inline(always)]
fn planes(width: u8) -> impl Iterator<Item = (u8, u8)> {
    (0..width).step_by(32).map(move |shift| (shift, (width - shift).min(32)))
}

#[multiversion(targets("x86_64+avx2"))]
fn pack_frames<T: Integer>(values: &[T], out: &mut Vec<u8>) -> Bounds {
    let (packer, mut plane) = (BitPacker8x::new(), [0_u32; FRAME]);
    let mut all = (i64::MAX, i64::MIN);
    for frame in values.chunks(FRAME) {
        let (least, greatest) = bounds(frame);
        all = (all.0.min(least), all.1.max(greatest));
        let width = width((least, greatest));
        out.extend(least.to_le_bytes());
        out.push(width);
        if is_in_bytes(frame.len(), width) {
            for &value in frame {
                let above = value.into().wrapping_sub(least).to_le_bytes();
                out.extend(&above[..width.div_ceil(8).into()]);
            }
            continue;
        }
        plane[frame.len()..].fill(0);
        for (shift, bits) in planes(width) {
            for (part, &value) in plane.iter_mut().zip(frame) {
                *part = (value.into().wrapping_sub(least) as u64 >> shift) as u32;
            }
            let start = out.len();
            out.resize(start + BitPacker8x::compressed_block_size(bits), 0);
            packer.compress(&plane, &mut out[start..], bits);
        }
    }
    all
}

pub(super) fn unpack(bytes: &mut Cursor, count: usize) -> Result<Vec<i64>> {
    unpack_up_to(RUNS, bytes, count)
}

fn unpack_up_to(highest_way: u8, bytes: &mut Cursor, count: usize) -> Result<Vec<i64>> {
    match Some(bytes.byte()?).filter(|way| *way <= highest_way) {
        Some(PLAIN) => unpack_frames(bytes, count),
        Some(DIFFERENCES) => {
            let (mut sum, mut values) = (bytes.long()?, unpack_frames(bytes, count)?);
            for value in &mut values {
                sum = sum.wrapping_add(*value);
                *value = sum;
            }
            Ok(values)
        }
        Some(MULTIPLES) => {
            let (factor, mut values) = (bytes.long()?, unpack_up_to(DIFFERENCES, bytes, count)?);
            values.iter_mut().for_each(|value| *value = value.wrapping_mul(factor));
            Ok(values)
        }
        Some(RUNS) => unpack_runs(bytes, count),
        _ => Err(malformed()),
    }
}

fn unpack_runs(bytes: &mut Cursor, count: usize) -> Result<Vec<i64>> {
    let runs = Some(bytes.count()?).filter(|runs| *runs <= count).ok_or_else(malformed)?;
    let lengths = unpack_frames(bytes, runs)?;
    let mut values = Vec::with_capacity(count);
    for (value, length) in unpack_up_to(MULTIPLES, bytes, runs)?.into_iter().zip(lengths) {
        let length = usize::try_from(length).ok().filter(|length| *length <= count - values.len());
        values.resize(values.len() + length.ok_or_else(malformed)?, value);
    }
    if values.len() == count { Ok(values) } else { Err(malformed()) }
}

#[multiversion(targets("x86_64+avx2"))]
fn unpack_frames(bytes: &mut Cursor<'_>, count: usize) -> Result<Vec<i64>> {
    let (packer, mut plane) = (BitPacker8x::new(), [0_u32; FRAME]);
    let mut values = Vec::with_capacity(count);
    while values.len() < count {
        let (start, least) = (values.len(), bytes.long()?);
        let width = Some(bytes.byte()?).filter(|width| *width <= 64).ok_or_else(malformed)?;
        values.resize(count.min(start + FRAME), least);
        let frame = &mut values[start..];
        if is_in_bytes(frame.len(), width) {
            for value in frame {
                let (taken, mut above) = (bytes.take(width.div_ceil(8).into())?, [0; 8]);
                above[..taken.len()].copy_from_slice(taken);
                *value = least.wrapping_add(i64::from_le_bytes(above));
            }
            continue;
        }
        for (shift, bits) in planes(width) {
            packer.decompress(
                bytes.take(BitPacker8x::compressed_block_size(bits))?,
                &mut plane,
                bits,
            );
            for (value, &part) in frame.iter_mut().zip(&plane) {
                *value = value.wrapping_add(i64::from(part) << shift);
            }
        }
    }
    Ok(values)
}
