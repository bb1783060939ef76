//! What Java holds handles to. A handle is a number, never a pointer, so using one after it was
//! closed is an error and not a crash.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

/// Shared by all tables, so that no handle means two things.
static OPENED: AtomicI64 = AtomicI64::new(0);

pub(crate) struct Table<T>(RwLock<BTreeMap<i64, Arc<T>>>);

impl<T> Table<T> {
    pub(crate) fn new() -> Table<T> {
        Table(RwLock::new(BTreeMap::new()))
    }

    pub(crate) fn open(&self, value: T) -> i64 {
        let handle = OPENED.fetch_add(1, Ordering::Relaxed) + 1;
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert(handle, Arc::new(value));
        handle
    }

    pub(crate) fn get(&self, handle: i64) -> Option<Arc<T>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(&handle).cloned()
    }

    /// Closing twice is harmless.
    pub(crate) fn close(&self, handle: i64) {
        let closed = self.0.write().unwrap_or_else(PoisonError::into_inner).remove(&handle);
        // Freeing can take a while, so it happens outside the lock.
        drop(closed);
    }
}
