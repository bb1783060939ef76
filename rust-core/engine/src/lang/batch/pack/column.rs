//! Packs a column of any type, as its bitmaps, its runs of numbers and its text.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Float32Type, Float64Type, Int32Type, Int64Type};
use arrow_array::{
    Array, ArrayRef, BooleanArray, Decimal128Array, Float32Array, Float64Array, Int32Array,
    Int32DictionaryArray, Int64Array, ListArray, NullArray, StringArray, StructArray,
};
use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer, ScalarBuffer};
use arrow_schema::DataType;

use super::cursor::{Cursor, malformed, put_count};
use super::{Bounds, fractions, integers};
use crate::error::Result;
use crate::lang::batch::import::arrow_type;
use crate::lang::batch::{Column, MAX_ELEMENTS, longest_run};
use crate::lang::types::Type;

/// More elements, or strings, than any batch has at one level of one attribute.
const MAX_ITEMS: usize = 1 << 25;

pub(super) fn pack(column: &Column, rowtimes: &[i64], out: &mut Vec<u8>) -> Option<Bounds> {
    pack_bitmap(column.unknown.as_ref(), out);
    pack_array(&*column.values, rowtimes, out).filter(|_| column.unknown.is_none())
}

pub(super) fn unpack(
    bytes: &mut Cursor,
    ty: &Type,
    rowtimes: &ScalarBuffer<i64>,
) -> Result<Column> {
    let unknown = unpack_bitmap(bytes, rowtimes.len())?;
    let values = unpack_array(bytes, &arrow_type(ty), rowtimes.len(), rowtimes)?;
    if longest_run(&values) <= MAX_ELEMENTS {
        Ok(Column { values, unknown })
    } else {
        Err(malformed())
    }
}

fn pack_array(array: &dyn Array, rowtimes: &[i64], out: &mut Vec<u8>) -> Option<Bounds> {
    pack_bitmap(array.nulls().map(NullBuffer::inner), out);
    match array.data_type() {
        DataType::Int32 => {
            return Some(integers::pack(array.as_primitive::<Int32Type>().values(), out));
        }
        DataType::Int64 => {
            // Most tuples carry their own timestamp.
            let values = array.as_primitive::<Int64Type>().values();
            let is_rowtime = **values == *rowtimes;
            out.push(is_rowtime.into());
            return Some(if is_rowtime {
                integers::bounds(values)
            } else {
                integers::pack(values, out)
            });
        }
        DataType::Boolean => pack_bitmap(Some(array.as_boolean().values()), out),
        DataType::Float32 => fractions::pack(array.as_primitive::<Float32Type>().values(), out),
        DataType::Float64 => fractions::pack(array.as_primitive::<Float64Type>().values(), out),
        DataType::Decimal128(..) => {
            let values = array.as_primitive::<Decimal128Type>().values();
            for shift in [0, 64] {
                let half: Vec<_> = values.iter().map(|value| (value >> shift) as i64).collect();
                integers::pack(&half, out);
            }
        }
        DataType::Dictionary(..) => {
            let strings = array.as_dictionary::<Int32Type>();
            let entries = strings.values().as_string::<i32>();
            integers::pack(strings.keys().values(), out);
            put_count(entries.len(), out);
            let (start, length) = pack_lengths(entries.offsets(), out);
            out.extend(&entries.value_data()[start..][..length]);
        }
        DataType::List(_) => {
            let list = array.as_list::<i32>();
            let (start, length) = pack_lengths(list.offsets(), out);
            pack_array(&*list.values().slice(start, length), rowtimes, out);
        }
        DataType::Struct(_) => {
            for part in array.as_struct().columns() {
                pack_array(&**part, rowtimes, out);
            }
        }
        // What is not recorded has no values.
        _ => {}
    }
    None
}

fn unpack_array(
    bytes: &mut Cursor,
    ty: &DataType,
    count: usize,
    rowtimes: &ScalarBuffer<i64>,
) -> Result<ArrayRef> {
    let nulls = unpack_bitmap(bytes, count)?.map(NullBuffer::new);
    Ok(match ty {
        DataType::Int32 => Arc::new(unpack_ints(bytes, count, nulls)?),
        DataType::Int64 => {
            let values = match bytes.byte()? {
                0 => integers::unpack(bytes, count)?.into(),
                _ if count == rowtimes.len() => rowtimes.clone(),
                _ => return Err(malformed()),
            };
            Arc::new(Int64Array::try_new(values, nulls)?)
        }
        DataType::Boolean => {
            Arc::new(BooleanArray::new(unpack_bitmap(bytes, count)?.ok_or_else(malformed)?, nulls))
        }
        DataType::Float32 => {
            Arc::new(Float32Array::try_new(fractions::unpack(bytes, count)?.into(), nulls)?)
        }
        DataType::Float64 => {
            Arc::new(Float64Array::try_new(fractions::unpack(bytes, count)?.into(), nulls)?)
        }
        DataType::Decimal128(..) => {
            let halves =
                integers::unpack(bytes, count)?.into_iter().zip(integers::unpack(bytes, count)?);
            let values = halves.map(|(low, high)| i128::from(high) << 64 | i128::from(low as u64));
            Arc::new(Decimal128Array::try_new(values.collect(), nulls)?.with_data_type(ty.clone()))
        }
        DataType::Dictionary(..) => {
            let codes = unpack_ints(bytes, count, nulls)?;
            let entries = Some(bytes.count()?).filter(|count| *count <= MAX_ITEMS);
            let (offsets, length) = unpack_offsets(bytes, entries.ok_or_else(malformed)?)?;
            let entries = StringArray::try_new(offsets, bytes.share(length)?, None)?;
            Arc::new(Int32DictionaryArray::try_new(codes, Arc::new(entries))?)
        }
        DataType::List(item) => {
            let (offsets, length) = unpack_offsets(bytes, count)?;
            let length =
                Some(length).filter(|length| *length <= MAX_ITEMS).ok_or_else(malformed)?;
            let items = unpack_array(bytes, item.data_type(), length, rowtimes)?;
            Arc::new(ListArray::try_new(item.clone(), offsets, items, nulls)?)
        }
        DataType::Struct(fields) => {
            let parts =
                fields.iter().map(|it| unpack_array(bytes, it.data_type(), count, rowtimes));
            let parts = parts.collect::<Result<_>>()?;
            Arc::new(StructArray::try_new_with_length(fields.clone(), parts, nulls, count)?)
        }
        _ => Arc::new(NullArray::new(count)),
    })
}

fn unpack_ints(bytes: &mut Cursor, count: usize, nulls: Option<NullBuffer>) -> Result<Int32Array> {
    let values = integers::unpack(bytes, count)?;
    Ok(Int32Array::try_new(values.iter().map(|value| *value as i32).collect(), nulls)?)
}

fn pack_bitmap(bits: Option<&BooleanBuffer>, out: &mut Vec<u8>) {
    out.push(bits.is_some().into());
    if let Some(bits) = bits {
        out.extend(&bits.sliced()[..bits.len().div_ceil(8)]);
    }
}

fn unpack_bitmap(bytes: &mut Cursor, count: usize) -> Result<Option<BooleanBuffer>> {
    let is_there = bytes.byte()? != 0;
    is_there.then(|| Ok(BooleanBuffer::new(bytes.share(count.div_ceil(8))?, 0, count))).transpose()
}

/// Returns the first offset, and how many items follow it.
fn pack_lengths(offsets: &[i32], out: &mut Vec<u8>) -> (usize, usize) {
    let lengths: Vec<i32> = offsets.windows(2).map(|pair| pair[1] - pair[0]).collect();
    integers::pack(&lengths, out);
    (offsets[0] as usize, (offsets[lengths.len()] - offsets[0]) as usize)
}

/// The offsets, and the number of items that they span.
fn unpack_offsets(bytes: &mut Cursor, count: usize) -> Result<(OffsetBuffer<i32>, usize)> {
    let (mut offsets, mut end) = (Vec::with_capacity(count + 1), 0_i32);
    offsets.push(end);
    for length in integers::unpack(bytes, count)? {
        let length = u32::try_from(length).map_err(|_| malformed())?;
        end = end.checked_add_unsigned(length).ok_or_else(malformed)?;
        offsets.push(end);
    }
    Ok((OffsetBuffer::new(offsets.into()), end as usize))
}
