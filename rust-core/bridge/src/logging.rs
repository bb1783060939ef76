//! Queues `log` records for Java to pass to SLF4J. A callback would have to hold one of our
//! classes, and that pins its class loader for good.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use log::{Level, LevelFilter, Log, Metadata, Record};

const CAPACITY: usize = 256;

struct Queue(Mutex<VecDeque<(Level, String)>>);

static QUEUE: Queue = Queue(Mutex::new(VecDeque::new()));

impl Queue {
    fn records(&self) -> MutexGuard<'_, VecDeque<(Level, String)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Log for Queue {
    /// The SQL parser narrates every token at debug level.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.level() <= Level::Warn || metadata.target().starts_with("erebus")
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            let message = record.args().to_string();
            let mut records = self.records();
            if records.len() == CAPACITY {
                records.pop_front();
            }
            records.push_back((record.level(), message));
        }
    }

    fn flush(&self) {}
}

/// `level` counts from 1 for errors to 5 for tracing.
pub(crate) fn start(level: i32) {
    if log::set_logger(&QUEUE).is_ok() {
        // The hook belongs to this copy of the library alone. By default it would write to stderr.
        std::panic::set_hook(Box::new(|panic| log::error!("Erebus {panic}")));
    }
    log::set_max_level(
        LevelFilter::iter().nth(level.try_into().unwrap_or(0)).unwrap_or(LevelFilter::Trace),
    );
}

/// Takes the records that are queued, oldest first.
pub(crate) fn drain() -> Vec<(Level, String)> {
    QUEUE.records().drain(..).collect()
}
