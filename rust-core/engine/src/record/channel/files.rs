//! Reading a channel, wherever it is kept.

use crate::error::Result;

/// A channel, or a folder within one.
pub trait Files {
    /// The names in a folder, and none if there is no such folder.
    fn list(&self, folder: &str) -> Result<Vec<String>>;
    /// A file's content, or `None` if there is no such file.
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>>;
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
