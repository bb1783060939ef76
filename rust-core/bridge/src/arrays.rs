//! Copies out of and into Java's arrays. None is pinned, which would hold up the collector.

use erebus_engine::lang::batch::Arrays;
use erebus_engine::{Error, Result};
use jni::Env;
use jni::objects::{JByteArray, JCharArray, JIntArray, JLongArray, JObjectArray};

/// The arrays of a batch, as the adapter's `Buffers` has them.
pub(crate) type Buffers<'a, 'l> = (
    &'a JObjectArray<'l, JByteArray<'l>>,
    &'a JObjectArray<'l, JIntArray<'l>>,
    &'a JObjectArray<'l, JLongArray<'l>>,
    &'a JObjectArray<'l, JCharArray<'l>>,
);

/// A batch that is being read.
pub(crate) struct JavaArrays<'a, 'l> {
    env: &'a mut Env<'l>,
    buffers: Buffers<'a, 'l>,
    /// How many of each kind have been taken.
    taken: (usize, usize, usize, usize),
}

impl<'a, 'l> JavaArrays<'a, 'l> {
    pub(crate) fn new(env: &'a mut Env<'l>, buffers: Buffers<'a, 'l>) -> Self {
        JavaArrays { env, buffers, taken: Default::default() }
    }
}

/// Copies the start of the next array of the kind that has this place among the [`Buffers`].
macro_rules! copy_next {
    ($arrays:ident, $kind:tt, $into:expr) => {{
        let array = $arrays.buffers.$kind.get_element($arrays.env, $arrays.taken.$kind);
        let array = array.map_err(Error::internal)?;
        $arrays.taken.$kind += 1;
        let copied = array.get_region($arrays.env, 0, $into);
        $arrays.env.delete_local_ref(array);
        copied.map_err(Error::internal)
    }};
}

impl Arrays for JavaArrays<'_, '_> {
    fn skip_preset(&mut self) -> Result<bool> {
        let bitmap = self.buffers.0.get_element(self.env, self.taken.0).map_err(Error::internal)?;
        let is_preset = bitmap.is_null();
        self.env.delete_local_ref(bitmap);
        self.taken.0 += usize::from(is_preset);
        Ok(is_preset)
    }

    fn copy_bits(&mut self, into: &mut [u8]) -> Result<()> {
        copy_next!(self, 0, bytemuck::cast_slice_mut(into))
    }

    fn copy_ints(&mut self, into: &mut [i32]) -> Result<()> {
        copy_next!(self, 1, into)
    }

    fn copy_longs(&mut self, into: &mut [i64]) -> Result<()> {
        copy_next!(self, 2, into)
    }

    fn copy_text(&mut self, into: &mut [u16]) -> Result<()> {
        copy_next!(self, 3, into)
    }

    fn is_used_up(&self) -> bool {
        let ((bitmaps, ints, longs, texts), env) = (self.buffers, &*self.env);
        let counts = [bitmaps.len(env), ints.len(env), longs.len(env), texts.len(env)];
        counts.map(|count| count.ok()) == <[usize; 4]>::from(self.taken).map(Some)
    }
}

/// Fills `chunk` from `offset` within the joined `parts`, and returns the length copied.
pub(crate) fn fill<'a>(
    env: &Env,
    chunk: &JByteArray,
    parts: impl Iterator<Item = &'a [u8]>,
    mut offset: usize,
) -> jni::errors::Result<usize> {
    let (capacity, mut filled) = (chunk.len(env)?, 0);
    for part in parts {
        let rest = part.get(offset..).unwrap_or_default();
        offset = offset.saturating_sub(part.len());
        let piece = &rest[..rest.len().min(capacity - filled)];
        if !piece.is_empty() {
            chunk.set_region(env, filled as i32, bytemuck::cast_slice(piece))?;
            filled += piece.len();
        }
    }
    Ok(filled)
}
