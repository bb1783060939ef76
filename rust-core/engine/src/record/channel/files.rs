//! Reading a channel, wherever it is kept.

use std::ops::Range;

use crate::error::Result;

/// A channel, or a folder within one.
pub trait Files {
    /// The names in a folder, and none if there is no such folder.
    fn list(&self, folder: &str) -> Result<Vec<String>>;

    /// A file's content, or `None` if there is no such file.
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>>;

    /// Parts of a file's content. A part that reaches past its end is cut short.
    fn read_ranges(&self, path: &str, ranges: &[Range<u64>]) -> Result<Option<Vec<Vec<u8>>>> {
        Ok(self.read(path)?.map(|content| cut_out(&content, ranges)))
    }

    /// Does some work for each item, side by side where that is possible. The engine has no threads
    /// of its own.
    fn each<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&dyn Files, &T) -> R + Sync,
    ) -> Vec<R>
    where
        Self: Sized,
    {
        items.iter().map(|item| work(self, item)).collect()
    }

    /// Hears how many bytes of history a question has gone through, out of how many.
    fn note_progress(&self, _done: u64, _all: u64) {}
}

/// What [`Files::read_ranges`] gives, from the whole of a file.
pub fn cut_out(content: &[u8], ranges: &[Range<u64>]) -> Vec<Vec<u8>> {
    let within = |position: u64| position.min(content.len() as u64) as usize;
    ranges.iter().map(|range| content[within(range.start)..within(range.end)].to_vec()).collect()
}

pub(crate) struct Within<'a, F> {
    channel: &'a F,
    run: String,
}

impl<'a, F> Within<'a, F> {
    pub(crate) fn new(channel: &'a F, run: &str) -> Self {
        Within { channel, run: run.into() }
    }

    pub(crate) fn path(&self, within: &str) -> String {
        format!("{}/{within}", self.run)
    }
}

impl<F: Files> Files for Within<'_, F> {
    fn list(&self, folder: &str) -> Result<Vec<String>> {
        self.channel.list(&self.path(folder))
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.channel.read(&self.path(path))
    }
}
