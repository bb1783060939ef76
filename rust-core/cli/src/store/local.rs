//! A channel in a local or mounted folder.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use erebus_engine::{Error, Result};

use super::Store;

pub struct Local {
    root: PathBuf,
    location: String,
}

fn failed(action: &str, path: &Path, error: &io::Error) -> Error {
    Error::input(format!("cannot {action} {}: {error}", path.display()))
}

/// `None` if there is no such file.
fn if_present<T>(action: &str, path: &Path, result: io::Result<T>) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) => Err(failed(action, path, &error)),
    }
}

impl Local {
    pub fn open(path: &str) -> Result<Local> {
        let root = std::path::absolute(path).unwrap_or_else(|_| path.into());
        let location = root.display().to_string();
        if !root.is_dir() {
            let fault = if root.exists() { "is not a folder" } else { "does not exist" };
            let error = Error::input(format!("the channel {location} {fault}")).help(
                "give --channel, or set EREBUS_CHANNEL, to the folder that the job names when it starts",
            );
            return Err(if root.exists() { error } else { error.until_a_job_starts() });
        }
        Ok(Local { root, location })
    }
}

impl Store for Local {
    fn location(&self) -> &str {
        &self.location
    }

    fn list(&self, folder: &str) -> Result<Vec<String>> {
        let path = self.root.join(folder);
        let entries =
            if_present("list", &path, fs::read_dir(&path))?.into_iter().flatten().flatten();
        Ok(entries.filter_map(|entry| entry.file_name().into_string().ok()).collect())
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let path = self.root.join(path);
        if_present("read", &path, fs::read(&path))
    }

    fn write(&self, path: &str, content: &[u8]) -> Result<()> {
        let path = self.root.join(path);
        let temporary = path.with_file_name(format!(".{}.tmp", std::process::id()));
        let written = (path.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| fs::write(&temporary, content))
            .and_then(|()| fs::rename(&temporary, &path));
        written.map_err(|error| failed("write", &path, &error))
    }

    fn delete(&self, path: &str) -> Result<()> {
        let path = self.root.join(path);
        // A read-only file system refuses to delete even what is not there.
        let deleted = if path.exists() { fs::remove_file(&path) } else { Ok(()) };
        if_present("delete", &path, deleted).map(drop)
    }

    fn delete_folder(&self, folder: &str) -> Result<()> {
        let path = self.root.join(folder);
        if_present("delete", &path, fs::remove_dir_all(&path)).map(drop)
    }

    fn poll_period(&self) -> Duration {
        Duration::from_millis(20)
    }
}
