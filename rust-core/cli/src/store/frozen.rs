//! A store that is asked for nothing twice, for a command that looks at every run once.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use erebus_engine::Result;

use super::Source;

type Ranges = Vec<Range<u64>>;

pub struct Frozen {
    source: Arc<dyn Source>,
    lists: Memo<String, Vec<String>>,
    files: Memo<String, Option<Vec<u8>>>,
    parts: Memo<(String, Ranges), Option<Vec<Vec<u8>>>>,
}

struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<Result<V>>>>>);

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    fn new() -> Self {
        Memo(Mutex::default())
    }

    /// Whoever asks while another fetches waits for that.
    fn get(&self, key: K, fetch: impl FnOnce() -> Result<V>) -> Result<V> {
        let slot =
            self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        slot.get_or_init(fetch).clone()
    }
}

impl Frozen {
    pub fn new(source: Arc<dyn Source>) -> Frozen {
        Frozen { source, lists: Memo::new(), files: Memo::new(), parts: Memo::new() }
    }
}

impl Source for Frozen {
    fn list(&self, folder: &str) -> Result<Vec<String>> {
        self.lists.get(folder.into(), || self.source.list(folder))
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.files.get(path.into(), || self.source.read(path))
    }

    fn read_ranges(&self, path: &str, ranges: &[Range<u64>]) -> Result<Option<Vec<Vec<u8>>>> {
        self.parts.get((path.into(), ranges.into()), || self.source.read_ranges(path, ranges))
    }
}
