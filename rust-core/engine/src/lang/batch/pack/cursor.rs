//! Reads packed bytes from the front, and fails where they run out.

use arrow_buffer::Buffer;

use crate::error::{Error, Result};

pub(super) fn malformed() -> Error {
    Error::input("its records do not fit the job's graph")
}

pub(super) struct Cursor<'a> {
    all: &'a Buffer,
    position: usize,
}

impl<'a> Cursor<'a> {
    /// It fails unless `read` takes every byte.
    pub(super) fn read_whole<T>(
        all: &'a Buffer,
        read: impl FnOnce(&mut Cursor<'a>) -> Result<T>,
    ) -> Result<T> {
        let mut cursor = Cursor { all, position: 0 };
        let value = read(&mut cursor)?;
        if cursor.position == all.len() { Ok(value) } else { Err(malformed()) }
    }

    pub(super) fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        let taken = self.all[self.position..].get(..count).ok_or_else(malformed)?;
        self.position += count;
        Ok(taken)
    }

    /// As `take`, but the bytes outlive the cursor, without being copied.
    pub(super) fn share(&mut self, count: usize) -> Result<Buffer> {
        self.take(count)?;
        Ok(self.all.slice_with_length(self.position - count, count))
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.take(N)?.try_into().map_err(|_| malformed())
    }

    pub(super) fn byte(&mut self) -> Result<u8> {
        Ok(self.take(1)?[0])
    }

    pub(super) fn long(&mut self) -> Result<i64> {
        self.array().map(i64::from_le_bytes)
    }

    pub(super) fn count(&mut self) -> Result<usize> {
        Ok(u32::from_le_bytes(self.array()?) as usize)
    }
}

/// Writes what [`Cursor::count`] reads.
pub(super) fn put_count(count: usize, out: &mut Vec<u8>) {
    out.extend((count as u32).to_le_bytes());
}
