//! Where a channel's files are kept. Paths are relative to the channel, and joined by `/`.

mod local;

use std::sync::Arc;
use std::time::Duration;

use erebus_engine::{Error, Result};

pub trait Store: Send + Sync {
    /// The channel's location as it is shown to people, with no secret in it.
    fn location(&self) -> &str;
    /// The names of the files and folders in a folder, and none if there is no such folder.
    fn list(&self, folder: &str) -> Result<Vec<String>>;
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>>;
    /// No reader ever sees a part of it.
    fn write(&self, path: &str, content: &[u8]) -> Result<()>;
    /// A file that is not there is no error.
    fn delete(&self, path: &str) -> Result<()>;
    fn delete_folder(&self, folder: &str) -> Result<()>;
    /// How long to wait before looking again for an answer.
    fn poll_period(&self) -> Duration;
}

pub fn open(location: &str) -> Result<Arc<dyn Store>> {
    if let Some(path) = location.strip_prefix("file:") {
        return Ok(Arc::new(local::Local::open(&format!("/{}", path.trim_start_matches('/')))?));
    }
    match location.split_once("://") {
        None => Ok(Arc::new(local::Local::open(location)?)),
        Some((scheme, _)) => {
            Err(Error::input(format!("this command cannot read a channel on {scheme}"))
                .help("give a local or mounted folder, or a file: URI"))
        }
    }
}
