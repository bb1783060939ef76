//! Statuses, reports, end records and asked questions never change, and are read at every poll.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use erebus_engine::Result;
use erebus_engine::record::channel::layout;

/// By folder and name.
#[derive(Default)]
pub struct Remembered(Mutex<BTreeMap<String, BTreeMap<String, Vec<u8>>>>);

impl Remembered {
    fn by_folder(&self) -> MutexGuard<'_, BTreeMap<String, BTreeMap<String, Vec<u8>>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Forgets the files of a folder that are not among `names`.
    pub fn keep_only(&self, folder: &str, names: &[String]) {
        if let Some(files) = self.by_folder().get_mut(folder) {
            *files = names.iter().filter_map(|name| files.remove_entry(name)).collect();
        }
    }

    pub fn or_read(
        &self,
        path: &str,
        read: impl FnOnce() -> Result<Option<Vec<u8>>>,
    ) -> Result<Option<Vec<u8>>> {
        let Some((folder, name)) = path
            .rsplit_once('/')
            .filter(|(folder, name)| layout::is_record(name) || *folder == layout::ASKED)
        else {
            return read();
        };
        if let Some(content) = self.by_folder().get(folder).and_then(|files| files.get(name)) {
            return Ok(Some(content.clone()));
        }
        let content = read()?;
        if let Some(content) = &content {
            self.by_folder().entry(folder.into()).or_default().insert(name.into(), content.clone());
        }
        Ok(content)
    }
}
