//! A bar on the terminal, while a question takes long to go through the archive.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A reading that takes less than this shows no bar.
const PATIENCE: Duration = Duration::from_secs(1);
const TEMPLATE: &str =
    "Reading the archive {wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left";

#[derive(Default)]
pub struct Progress(Mutex<Option<Reading>>);

struct Reading {
    started: Instant,
    bar: Option<ProgressBar>,
}

impl Progress {
    /// The bar goes once all is done. It draws nothing unless standard error is a terminal.
    pub fn note(&self, done: u64, all: u64) {
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if done == all {
            *slot = None;
            return;
        }
        let reading = slot.get_or_insert_with(|| Reading { started: Instant::now(), bar: None });
        if reading.started.elapsed() >= PATIENCE {
            reading.bar.get_or_insert_with(|| bar(all, done)).set_position(done);
        }
    }
}

fn bar(all: u64, done: u64) -> ProgressBar {
    let style = ProgressStyle::with_template(TEMPLATE).expect("the template is well formed");
    let bar = ProgressBar::new(all).with_style(style).with_finish(ProgressFinish::AndClear);
    bar.set_position(done);
    bar.reset_eta();
    bar
}
