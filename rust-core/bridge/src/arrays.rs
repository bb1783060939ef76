//! Copies out of and into Java's arrays. None is pinned, which would hold up the collector.

use erebus_engine::lang::batch::Arrays;
use erebus_engine::{Error, Result};
use jni::Env;
use jni::objects::{JByteArray, JCharArray, JObjectArray};

/// A batch, as `BatchWriter` hands it over.
pub(crate) struct JavaArrays<'a, 'l> {
    env: &'a mut Env<'l>,
    buffers: &'a JObjectArray<'l, JByteArray<'l>>,
    texts: &'a JObjectArray<'l, JCharArray<'l>>,
    next_buffer: usize,
    next_text: usize,
}

impl<'a, 'l> JavaArrays<'a, 'l> {
    pub(crate) fn new(
        env: &'a mut Env<'l>,
        buffers: &'a JObjectArray<'l, JByteArray<'l>>,
        texts: &'a JObjectArray<'l, JCharArray<'l>>,
    ) -> Self {
        JavaArrays { env, buffers, texts, next_buffer: 0, next_text: 0 }
    }
}

impl Arrays for JavaArrays<'_, '_> {
    fn skip_preset(&mut self) -> Result<bool> {
        let buffer =
            self.buffers.get_element(self.env, self.next_buffer).map_err(Error::internal)?;
        let is_preset = buffer.is_null();
        self.env.delete_local_ref(buffer);
        self.next_buffer += usize::from(is_preset);
        Ok(is_preset)
    }

    fn copy_bytes(&mut self, into: &mut [u8]) -> Result<()> {
        let buffer =
            self.buffers.get_element(self.env, self.next_buffer).map_err(Error::internal)?;
        self.next_buffer += 1;
        let copied = buffer.get_region(self.env, 0, bytemuck::cast_slice_mut(into));
        self.env.delete_local_ref(buffer);
        copied.map_err(Error::internal)
    }

    fn copy_text(&mut self, into: &mut [u16]) -> Result<()> {
        let text = self.texts.get_element(self.env, self.next_text).map_err(Error::internal)?;
        self.next_text += 1;
        let copied = text.get_region(self.env, 0, into);
        self.env.delete_local_ref(text);
        copied.map_err(Error::internal)
    }

    fn is_used_up(&self) -> bool {
        self.buffers.len(self.env).is_ok_and(|count| count == self.next_buffer)
            && self.texts.len(self.env).is_ok_and(|count| count == self.next_text)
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
