//! The workers that Java holds handles to.

use std::sync::Arc;

use erebus_engine::record::worker::Worker;
use erebus_engine::{Error, Result};
use once_cell::sync::Lazy;

use crate::handles::Table;

static WORKERS: Lazy<Table<Worker>> = Lazy::new(Table::new);

pub(crate) fn open(worker: Worker) -> i64 {
    WORKERS.open(worker)
}

pub(crate) fn get(handle: i64) -> Result<Arc<Worker>> {
    WORKERS
        .get(handle)
        .ok_or_else(|| Error::internal("the worker was closed, or retired after a panic"))
}

pub(crate) fn close(handle: i64) {
    WORKERS.close(handle);
}
