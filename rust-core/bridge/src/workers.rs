//! The workers that Java holds handles to. A handle is a number, never a pointer, so using one
//! after it was closed is an error and not a crash.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use erebus_engine::worker::Worker;
use erebus_engine::{Error, Result};
use once_cell::sync::Lazy;

static WORKERS: Lazy<RwLock<BTreeMap<i64, Arc<Worker>>>> = Lazy::new(RwLock::default);
static OPENED: AtomicI64 = AtomicI64::new(0);

pub(crate) fn open(worker: Worker) -> i64 {
    let handle = OPENED.fetch_add(1, Ordering::Relaxed) + 1;
    WORKERS.write().unwrap_or_else(PoisonError::into_inner).insert(handle, Arc::new(worker));
    handle
}

pub(crate) fn get(handle: i64) -> Result<Arc<Worker>> {
    let workers = WORKERS.read().unwrap_or_else(PoisonError::into_inner);
    workers
        .get(&handle)
        .cloned()
        .ok_or_else(|| Error::internal("the worker was closed, or retired after a panic"))
}

/// Closing twice is harmless.
pub(crate) fn close(handle: i64) {
    let closed = WORKERS.write().unwrap_or_else(PoisonError::into_inner).remove(&handle);
    drop(closed);
}
