//! A store, with the threads that read it side by side.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::store::{Source, Store};

/// How many requests to a server may be under way. A disk gets one for each processor.
const SERVER_THREADS: usize = 64;
/// As the main thread has, since a deep predicate is evaluated by recursion.
const STACK_BYTES: usize = 8 << 20;

pub struct Connection {
    pub store: Arc<dyn Store>,
    /// What is read: the store, or a frozen view of it.
    pub source: Arc<dyn Source>,
    /// Started once there is work to share. `None` if that failed.
    threads: OnceLock<Option<ThreadPool>>,
}

impl Connection {
    pub fn new(store: Arc<dyn Store>, source: Arc<dyn Source>) -> Arc<Connection> {
        Arc::new(Connection { store, source, threads: OnceLock::new() })
    }

    pub fn is_to_a_server(&self) -> bool {
        self.store.location().contains("://")
    }

    /// The results are in the order of the items.
    pub fn each<T: Sync, R: Send>(&self, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        let start = || {
            let count = if self.is_to_a_server() { SERVER_THREADS } else { 0 };
            ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_BYTES).build().ok()
        };
        match (items.len() > 1).then(|| self.threads.get_or_init(start)) {
            Some(Some(threads)) => {
                threads.install(|| items.par_iter().with_max_len(1).map(&work).collect())
            }
            _ => items.iter().map(work).collect(),
        }
    }
}
