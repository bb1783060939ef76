//! A channel in a local or mounted folder.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::ops::Range;
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use erebus_engine::{Error, Result};
use walkdir::WalkDir;

use super::access::Access;
use super::{Source, Store};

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

    /// With the channel's own access. The channel itself is never created: that is for a job.
    fn create_file(&self, path: &Path, content: &[u8]) -> io::Result<()> {
        let access = Access::of(&self.root)?;
        path.parent().map_or(Ok(()), |folder| self.create_folders(folder, &access))?;
        let draft = draft_beside(path)?;
        let mut file = File::options().write(true).create_new(true).mode(0o600).open(&draft)?;
        let written = file.write_all(content).and_then(|()| access.give_to(&file));
        drop(file);
        written
            .and_then(|()| fs::rename(&draft, path))
            .inspect_err(|_| drop(fs::remove_file(&draft)))
    }

    /// Each is made under another name, so that no other user finds it before they may enter it.
    fn create_folders(&self, folder: &Path, access: &Access) -> io::Result<()> {
        let is_missing = folder != self.root && !folder.is_dir();
        let Some(parent) = folder.parent().filter(|_| is_missing) else { return Ok(()) };
        self.create_folders(parent, access)?;
        let draft = draft_beside(folder)?;
        DirBuilder::new().mode(0o700).create(&draft)?;
        let created = File::open(&draft)
            .and_then(|opened| access.give_to(&opened))
            .and_then(|()| fs::rename(&draft, folder))
            .inspect_err(|_| drop(fs::remove_dir(&draft)));
        // Another writer may have been first.
        if folder.is_dir() { Ok(()) } else { created }
    }
}

/// A name for a file or a folder until it is whole.
fn draft_beside(path: &Path) -> io::Result<PathBuf> {
    let random = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
    Ok(path.with_file_name(format!(".{random:016x}.tmp")))
}

fn is_draft(name: &str) -> bool {
    name.starts_with('.') && name.ends_with(".tmp")
}

impl Source for Local {
    fn list(&self, folder: &str) -> Result<Vec<String>> {
        let path = self.root.join(folder);
        let entries =
            if_present("list", &path, fs::read_dir(&path))?.into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        Ok(names.filter(|name| !is_draft(name)).collect())
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let path = self.root.join(path);
        if_present("read", &path, fs::read(&path))
    }

    fn read_ranges(&self, path: &str, ranges: &[Range<u64>]) -> Result<Option<Vec<Vec<u8>>>> {
        let path = self.root.join(path);
        let parts = File::open(&path).and_then(|file| {
            let size = file.metadata()?.len();
            let parts = ranges.iter().map(|range| {
                let mut part = vec![0; range.end.min(size).saturating_sub(range.start) as usize];
                file.read_exact_at(&mut part, range.start).map(|()| part)
            });
            parts.collect()
        });
        if_present("read", &path, parts)
    }
}

impl Store for Local {
    fn location(&self) -> &str {
        &self.location
    }

    fn size(&self, folder: &str) -> Result<u64> {
        let entries = WalkDir::new(self.root.join(folder)).follow_root_links(false).into_iter();
        let files = entries.flatten().flat_map(|entry| entry.metadata()).filter(|it| it.is_file());
        Ok(files.map(|file| file.len()).sum())
    }

    fn create_folder(&self, folder: &str) -> Result<()> {
        let path = self.root.join(folder);
        let created = Access::of(&self.root).and_then(|access| self.create_folders(&path, &access));
        created.map_err(|error| failed("create", &path, &error))
    }

    fn write(&self, path: &str, content: &[u8]) -> Result<()> {
        let path = self.root.join(path);
        self.create_file(&path, content).map_err(|error| failed("write", &path, &error))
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

#[cfg(test)]
mod tests {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};

    use super::*;

    #[test]
    fn what_is_written_is_as_open_as_the_channel() {
        let modes = [(0o700, 0o600), (0o750, 0o640), (0o2770, 0o640), (0o1777, 0o644)];
        for (of_channel, of_file) in modes {
            let root = tempfile::tempdir().unwrap();
            fs::set_permissions(&root, fs::Permissions::from_mode(of_channel)).unwrap();
            let store = Local::open(root.path().to_str().unwrap()).unwrap();
            store.write("run/asked/a.json", b"{}").unwrap();

            let mode = |path| root.path().join(path).metadata().unwrap().mode() & 0o7777;
            let written = ["run", "run/asked", "run/asked/a.json"].map(mode);
            assert_eq!(written, [of_channel, of_channel, of_file]);
        }
    }

    #[test]
    fn a_channel_that_was_deleted_is_not_made_again() {
        let root = tempfile::tempdir().unwrap().keep();
        let store = Local::open(root.to_str().unwrap()).unwrap();
        fs::remove_dir(&root).unwrap();
        assert!(store.write("run/asked/a.json", b"{}").is_err());
        assert!(!root.exists());
    }
}
