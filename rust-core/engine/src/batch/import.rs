//! Copies a batch out of the adapter's buffers, checking every length and offset.
//!
//! The order is in docs/architecture.md, and the adapter's `BatchWriter` is the other side.

use std::sync::Arc;

use arrow_array::types::{ArrowPrimitiveType, Float32Type, Float64Type, Int32Type, Int64Type};
use arrow_array::{
    Array, ArrayRef, BooleanArray, ListArray, NullArray, PrimitiveArray, StringArray, StructArray,
};
use arrow_buffer::{
    ArrowNativeType, BooleanBuffer, Buffer, NullBuffer, OffsetBuffer, ScalarBuffer,
};
use arrow_schema::{DataType, Field, FieldRef, Fields};

use super::{Batch, Column, Label};
use crate::error::{Error, Result};
use crate::types::{Schema, Type};

impl Batch {
    pub fn import(schema: &Schema, label: Label, rows: usize, buffers: &[&[u8]]) -> Result<Batch> {
        if rows == 0 {
            return Err(Error::internal("a batch has no rows"));
        }
        let mut buffers = Buffers(buffers.iter());
        let rowtimes = buffers.values(rows)?;
        let columns = schema.fields().iter().map(|(_, ty)| {
            let unknown =
                if ty.is_unrecorded() { None } else { buffers.bits_unless_all(false, rows)? };
            Ok(Column { values: buffers.array(ty, rows)?, unknown })
        });
        let columns = columns.collect::<Result<_>>()?;
        match buffers.0.len() {
            0 => Ok(Batch::new(label, schema.clone(), rowtimes, columns)),
            extra => Err(Error::internal(format!("a batch has {extra} buffers too many"))),
        }
    }
}

/// A map is a list of entries, because Arrow's own maps cannot have NULL keys.
pub(super) fn arrow_type(ty: &Type) -> DataType {
    match ty {
        Type::Boolean => DataType::Boolean,
        Type::Int => DataType::Int32,
        Type::Long => DataType::Int64,
        Type::Float => DataType::Float32,
        Type::Double => DataType::Float64,
        Type::String => DataType::Utf8,
        Type::List(element) => DataType::List(item(arrow_type(element))),
        Type::Map(key, value) => DataType::List(item(DataType::Struct(entry_fields(key, value)))),
        Type::Struct(schema) => DataType::Struct(struct_fields(schema)),
        Type::Null | Type::Dynamic | Type::Unknown | Type::Redacted => DataType::Null,
    }
}

fn item(ty: DataType) -> FieldRef {
    Arc::new(Field::new_list_field(ty, true))
}

fn entry_fields(key: &Type, value: &Type) -> Fields {
    [("key", key), ("value", value)]
        .iter()
        .map(|(name, ty)| Field::new(*name, arrow_type(ty), true))
        .collect()
}

fn struct_fields(schema: &Schema) -> Fields {
    schema.fields().iter().map(|(name, ty)| Field::new(&**name, arrow_type(ty), true)).collect()
}

/// Aligned for any of our types, but not to a cache line as Arrow's own allocations are: glibc
/// cannot reuse an evicted batch's block for such a request, and its heap fragments.
fn copied(bytes: &[u8]) -> Buffer {
    let (whole, rest) = bytes.as_chunks();
    let mut words = Vec::with_capacity(bytes.len().div_ceil(8));
    words.extend(whole.iter().map(|word| u64::from_ne_bytes(*word)));
    if !rest.is_empty() {
        words
            .push(u64::from_ne_bytes(std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0))));
    }
    Buffer::from_vec(words).slice_with_length(0, bytes.len())
}

struct Buffers<'a>(std::slice::Iter<'a, &'a [u8]>);

impl<'a> Buffers<'a> {
    fn take(&mut self, bytes: usize) -> Result<&'a [u8]> {
        let buffer = self.0.next().and_then(|buffer| buffer.get(..bytes));
        buffer.ok_or_else(|| Error::internal("a batch's buffers are too few or too short"))
    }

    fn values<T: ArrowNativeType>(&mut self, count: usize) -> Result<ScalarBuffer<T>> {
        Ok(ScalarBuffer::new(copied(self.take(count * size_of::<T>())?), 0, count))
    }

    fn bits(&mut self, count: usize) -> Result<BooleanBuffer> {
        Ok(BooleanBuffer::new(copied(self.take(count.div_ceil(8))?), 0, count))
    }

    /// Most bitmaps are as the adapter preset them, and are not worth keeping.
    fn bits_unless_all(&mut self, preset: bool, count: usize) -> Result<Option<BooleanBuffer>> {
        let bytes = self.take(count.div_ceil(8))?;
        let untouched = if preset { u8::MAX } else { 0 };
        let touched = bytes.iter().fold(0, |touched, byte| touched | (byte ^ untouched));
        Ok((touched != 0).then(|| BooleanBuffer::new(copied(bytes), 0, count)))
    }

    /// The offsets, and the number of items that they span.
    fn offsets(&mut self, count: usize) -> Result<(OffsetBuffer<i32>, usize)> {
        let offsets = self.values::<i32>(count + 1)?;
        if offsets[0] != 0 || !offsets.is_sorted() {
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

    fn array(&mut self, ty: &Type, count: usize) -> Result<ArrayRef> {
        if ty.is_open() {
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
            Type::String => {
                let (offsets, bytes) = self.offsets(count)?;
                Arc::new(StringArray::try_new(offsets, copied(self.take(bytes)?), nulls)?)
            }
            Type::List(element) => {
                let (offsets, items) = self.offsets(count)?;
                Arc::new(list(offsets, self.array(element, items)?, nulls)?)
            }
            Type::Map(key, value) => {
                let (offsets, items) = self.offsets(count)?;
                let parts = vec![self.array(key, items)?, self.array(value, items)?];
                let entries = StructArray::try_new(entry_fields(key, value), parts, None)?;
                Arc::new(list(offsets, Arc::new(entries), nulls)?)
            }
            Type::Struct(schema) => {
                let parts = schema.fields().iter().map(|(_, ty)| self.array(ty, count));
                let parts = parts.collect::<Result<_>>()?;
                Arc::new(StructArray::try_new_with_length(
                    struct_fields(schema),
                    parts,
                    nulls,
                    count,
                )?)
            }
            _ => Arc::new(BooleanArray::new(self.bits(count)?, nulls)),
        })
    }
}
