//! Copies a batch out of the adapter's buffers, checking every length and offset.
//!
//! The order is in ARCHITECTURE.md, and the adapter's `BatchWriter` is the other side.

use std::sync::Arc;

use arrow_array::types::{ArrowPrimitiveType, Float32Type, Float64Type, Int32Type, Int64Type};
use arrow_array::{
    Array, ArrayRef, BooleanArray, Decimal128Array, Int32Array, Int32DictionaryArray, ListArray,
    NullArray, PrimitiveArray, StringArray, StructArray,
};
use arrow_buffer::{
    ArrowNativeType, BooleanBuffer, Buffer, NullBuffer, OffsetBuffer, ScalarBuffer,
};
use arrow_schema::{DECIMAL128_MAX_PRECISION, DataType, Field, FieldRef, Fields};

use super::{Batch, Column, Label, utf8};
use crate::error::{Error, Result};
use crate::lang::types::{Schema, Type};
use crate::lang::value::Exact;

/// Milliseconds, to the nanosecond.
const TIME: DataType = DataType::Decimal128(DECIMAL128_MAX_PRECISION, Exact::NANO_DIGITS);

/// The adapter's arrays for one batch. Each call takes the next of its kind, and fails if that is
/// too short.
pub trait Arrays {
    /// Whether the next bitmap was left out, since all its bits are as preset.
    /// If so, it is taken.
    fn skip_preset(&mut self) -> Result<bool>;
    /// Fills `into` from the start of the next bitmap.
    fn copy_bits(&mut self, into: &mut [u8]) -> Result<()>;
    /// Fills `into` from the start of the next ints, which may be the bits of floats.
    fn copy_ints(&mut self, into: &mut [i32]) -> Result<()>;
    /// Fills `into` from the start of the next longs, which may be the bits of doubles.
    fn copy_longs(&mut self, into: &mut [i64]) -> Result<()>;
    /// Fills `into` from the start of the next text.
    fn copy_text(&mut self, into: &mut [u16]) -> Result<()>;
    /// Whether every buffer and text has been taken.
    fn is_used_up(&self) -> bool;
}

/// Buffers and texts that are already in our memory.
impl Arrays for (std::slice::Iter<'_, Vec<u8>>, std::slice::Iter<'_, Vec<u16>>) {
    fn skip_preset(&mut self) -> Result<bool> {
        Ok(false)
    }

    fn copy_bits(&mut self, into: &mut [u8]) -> Result<()> {
        copy_start(self.0.next(), into)
    }

    fn copy_ints(&mut self, into: &mut [i32]) -> Result<()> {
        self.copy_bits(bytemuck::cast_slice_mut(into))
    }

    fn copy_longs(&mut self, into: &mut [i64]) -> Result<()> {
        self.copy_bits(bytemuck::cast_slice_mut(into))
    }

    fn copy_text(&mut self, into: &mut [u16]) -> Result<()> {
        copy_start(self.1.next(), into)
    }

    fn is_used_up(&self) -> bool {
        self.0.len() + self.1.len() == 0
    }
}

fn copy_start<T: Copy>(array: Option<&Vec<T>>, into: &mut [T]) -> Result<()> {
    let start = array.and_then(|array| array.get(..into.len()));
    into.copy_from_slice(start.ok_or_else(|| Error::internal("a batch's arrays are too short"))?);
    Ok(())
}

impl Batch {
    /// Copies the adapter's arrays. It fails if their lengths or offsets do not fit the schema.
    pub fn import(
        schema: &Schema,
        label: Label,
        rows: usize,
        arrays: &mut dyn Arrays,
    ) -> Result<Batch> {
        if rows == 0 {
            return Err(Error::internal("a batch has no rows"));
        }
        let mut buffers = Buffers(arrays);
        let rowtimes = buffers.values(rows)?;
        let columns = schema.fields().iter().map(|(_, ty)| {
            let unknown =
                if ty.is_unrecorded() { None } else { buffers.bits_unless_all(false, rows)? };
            Ok(Column { values: buffers.array(ty, rows)?, unknown })
        });
        let columns = columns.collect::<Result<_>>()?;
        match buffers.0.is_used_up() {
            true => Ok(Batch::new(label, schema.clone(), rowtimes, columns)),
            false => Err(Error::internal("a batch has too many buffers")),
        }
    }
}

/// A map is a list of entries, because Arrow's own maps cannot have NULL keys.
pub(super) fn arrow_type(ty: &Type) -> DataType {
    arrow_type_with(Type::is_taped, ty)
}

/// `is_taped` tells which maps are text.
pub(super) fn arrow_type_with(is_taped: fn(&Type) -> bool, ty: &Type) -> DataType {
    let field = |name: &str, ty: &Type| Field::new(name, arrow_type_with(is_taped, ty), true);
    let text = || DataType::Dictionary(DataType::Int32.into(), DataType::Utf8.into());
    match ty {
        Type::Boolean => DataType::Boolean,
        Type::Int => DataType::Int32,
        Type::Long => DataType::Int64,
        Type::Float => DataType::Float32,
        Type::Double => DataType::Float64,
        Type::Exact(ty) if ty.is_time() => TIME,
        Type::String | Type::Dynamic | Type::Exact(_) => text(),
        Type::Map(..) if is_taped(ty) => text(),
        Type::List(element) => DataType::List(item(arrow_type_with(is_taped, element))),
        Type::Map(key, value) => DataType::List(item(DataType::Struct(
            vec![field("key", key), field("value", value)].into(),
        ))),
        Type::Struct(schema) => {
            DataType::Struct(schema.fields().iter().map(|(name, ty)| field(name, ty)).collect())
        }
        Type::Null | Type::Unknown | Type::Redacted => DataType::Null,
    }
}

fn item(ty: DataType) -> FieldRef {
    Arc::new(Field::new_list_field(ty, true))
}

fn fields_of<'a>(names: impl Iterator<Item = &'a str>, parts: &[ArrayRef]) -> Fields {
    names.zip(parts).map(|(name, part)| Field::new(name, part.data_type().clone(), true)).collect()
}

struct Buffers<'a>(&'a mut dyn Arrays);

impl Buffers<'_> {
    /// Of 4 or of 8 bytes each.
    fn values<T: ArrowNativeType>(&mut self, count: usize) -> Result<ScalarBuffer<T>> {
        let buffer = if size_of::<T>() == size_of::<i64>() {
            let mut longs = vec![0; count];
            self.0.copy_longs(&mut longs).map(|()| Buffer::from_vec(longs))
        } else {
            let mut ints = vec![0; count];
            self.0.copy_ints(&mut ints).map(|()| Buffer::from_vec(ints))
        };
        Ok(ScalarBuffer::new(buffer?, 0, count))
    }

    fn bits(&mut self, count: usize) -> Result<BooleanBuffer> {
        let mut bytes = vec![0; count.div_ceil(8)];
        self.0.copy_bits(&mut bytes)?;
        Ok(BooleanBuffer::new(bytes.into(), 0, count))
    }

    fn bits_unless_all(&mut self, preset: bool, count: usize) -> Result<Option<BooleanBuffer>> {
        if self.0.skip_preset()? {
            return Ok(None);
        }
        let set_if_untouched = if preset { count } else { 0 };
        Ok(Some(self.bits(count)?).filter(|bits| bits.count_set_bits() != set_if_untouched))
    }

    /// The offsets, and the number of items that they span.
    fn offsets(&mut self, count: usize) -> Result<(OffsetBuffer<i32>, usize)> {
        let offsets = self.values::<i32>(count + 1)?;
        // With no early exit, the loop is vectorised.
        let pairs = offsets.iter().zip(&offsets[1..]);
        if pairs.fold(offsets[0] != 0, |is_faulty, (start, end)| is_faulty | (start > end)) {
            return Err(Error::internal("a batch's offsets are out of order"));
        }
        let items = offsets[count] as usize;
        Ok((OffsetBuffer::new(offsets), items))
    }

    fn primitive<T: ArrowPrimitiveType>(
        &mut self,
        count: usize,
        nulls: Option<NullBuffer>,
    ) -> Result<ArrayRef> {
        Ok(Arc::new(PrimitiveArray::<T>::try_new(self.values(count)?, nulls)?))
    }

    fn strings(&mut self, count: usize, nulls: Option<NullBuffer>) -> Result<ArrayRef> {
        let codes = self.values::<i32>(count)?;
        let highest = codes.iter().fold(0, |highest, code| highest.max(*code));
        let (offsets, length) = self.offsets(highest as usize + 1)?;
        let mut units = vec![0; length];
        self.0.copy_text(&mut units)?;
        let (offsets, bytes) = utf8::transcode(offsets, &units);
        let entries = Arc::new(StringArray::try_new(offsets, Buffer::from_vec(bytes), None)?);
        Ok(Arc::new(Int32DictionaryArray::try_new(Int32Array::try_new(codes, nulls)?, entries)?))
    }

    fn array(&mut self, ty: &Type, count: usize) -> Result<ArrayRef> {
        if ty.is_unrecorded() {
            return Ok(Arc::new(NullArray::new(count)));
        }
        let nulls = self.bits_unless_all(true, count)?.map(NullBuffer::new);
        let list = |offsets, items: ArrayRef, nulls| {
            ListArray::try_new(item(items.data_type().clone()), offsets, items, nulls)
        };
        Ok(match ty {
            Type::Int => self.primitive::<Int32Type>(count, nulls)?,
            Type::Long => self.primitive::<Int64Type>(count, nulls)?,
            Type::Float => self.primitive::<Float32Type>(count, nulls)?,
            Type::Double => self.primitive::<Float64Type>(count, nulls)?,
            Type::Exact(ty) if ty.is_time() => {
                let seconds = self.values::<i64>(count)?;
                // The nanoseconds are a node of their own, and are NULL where the seconds are.
                self.bits_unless_all(true, count)?;
                let nanos = self.values::<i32>(count)?;
                let times = seconds.iter().zip(&nanos).map(|(seconds, nanos)| {
                    i128::from(*seconds) * 1_000_000_000 + i128::from(*nanos)
                });
                Arc::new(Decimal128Array::try_new(times.collect(), nulls)?.with_data_type(TIME))
            }
            Type::Map(..) if ty.is_taped() => self.strings(count, nulls)?,
            Type::String | Type::Dynamic | Type::Exact(_) => self.strings(count, nulls)?,
            Type::List(element) => {
                let (offsets, items) = self.offsets(count)?;
                Arc::new(list(offsets, self.array(element, items)?, nulls)?)
            }
            Type::Map(key, value) => {
                let (offsets, items) = self.offsets(count)?;
                let parts = vec![self.array(key, items)?, self.array(value, items)?];
                let entries = StructArray::try_new(
                    fields_of(["key", "value"].into_iter(), &parts),
                    parts,
                    None,
                )?;
                Arc::new(list(offsets, Arc::new(entries), nulls)?)
            }
            Type::Struct(schema) => {
                let parts = schema.fields().iter().map(|(_, ty)| self.array(ty, count));
                let parts: Vec<_> = parts.collect::<Result<_>>()?;
                Arc::new(StructArray::try_new_with_length(
                    fields_of(schema.fields().iter().map(|(name, _)| &**name), &parts),
                    parts,
                    nulls,
                    count,
                )?)
            }
            _ => Arc::new(BooleanArray::new(self.bits(count)?, nulls)),
        })
    }
}
