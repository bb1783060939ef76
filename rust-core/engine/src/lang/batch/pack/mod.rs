//! Packs a batch into a block, which is the form that history has in memory and in the channel.
//!
//! Packing is lossless, and each column can be unpacked without the others. `integers` and
//! `fractions` pack runs of numbers, and `column` takes a column of any type apart into such runs.
//! rust-core/engine/FORMATS.md gives the bytes.

mod column;
mod cursor;
mod fractions;
mod integers;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use arrow_buffer::{Buffer, ScalarBuffer};
use cursor::{Cursor, malformed};
pub(crate) use integers::Bounds;

use super::{Batch, Label};
use crate::error::Result;
use crate::lang::time::Span;
use crate::lang::types::Schema;

/// Far above the rows of any batch, and a bound on what a forged block can unpack to.
const MAX_ROWS: usize = 1 << 20;

/// A packed batch.
#[derive(Debug, Clone)]
pub struct Block {
    pub(crate) label: Label,
    pub(crate) rows: usize,
    /// Covers every tuple's timestamp.
    pub(crate) span: Span,
    pub(crate) schema: Schema,
    /// The timestamps, and then each attribute of the schema.
    pub(crate) columns: Vec<PackedColumn>,
}

/// One column of a block.
#[derive(Debug, Clone)]
pub(crate) struct PackedColumn {
    pub(crate) bytes: Buffer,
    /// Of a column of integers, none of them unknown.
    pub(crate) bounds: Option<Bounds>,
}

impl Batch {
    /// The same tuples in a fraction of the memory.
    pub fn pack(&self) -> Block {
        let mut out = Vec::with_capacity(self.bytes / 2);
        integers::pack(&self.rowtimes, &mut out);
        let mut ends = vec![(out.len(), None)];
        for column in &self.columns {
            let bounds = column::pack(column, &self.rowtimes, &mut out);
            ends.push((out.len(), bounds));
        }
        // A copy of the right size lets the allocator reuse the larger one while it is in the cache.
        let (all, mut start) = (Buffer::from_vec(out.as_slice().to_vec()), 0);
        let columns = ends.into_iter().map(|(end, bounds)| {
            let bytes = all.slice_with_length(start, end - start);
            start = end;
            PackedColumn { bytes, bounds }
        });
        Block {
            label: self.label,
            rows: self.rows(),
            span: self.span,
            schema: self.schema.clone(),
            columns: columns.collect(),
        }
    }
}

impl Block {
    /// The memory that it takes, which counts under the cap.
    pub fn bytes(&self) -> usize {
        /// The headers and reference counts of its allocations.
        const OVERHEAD: usize = 160;
        let columns = self.columns.iter().map(|it| it.bytes.len() + size_of::<PackedColumn>());
        size_of::<Block>() + OVERHEAD + columns.sum::<usize>()
    }

    /// Its tuples. It fails if the bytes do not fit the schema.
    pub fn unpack(&self) -> Result<Arc<Batch>> {
        let (times, attributes) = self.columns.split_first().ok_or_else(malformed)?;
        if !(1..=MAX_ROWS).contains(&self.rows) || attributes.len() != self.schema.fields().len() {
            return Err(malformed());
        }
        let rowtimes: ScalarBuffer<i64> =
            Cursor::read_whole(&times.bytes, |bytes| integers::unpack(bytes, self.rows))?.into();
        let columns = attributes.iter().zip(self.schema.fields()).map(|(packed, (_, ty))| {
            Cursor::read_whole(&packed.bytes, |bytes| column::unpack(bytes, ty, &rowtimes))
        });
        let columns = columns.collect::<Result<_>>()?;
        Ok(Arc::new(Batch::new(self.label, self.schema.clone(), rowtimes, columns)))
    }
}
