//! Files waiting for the adapter to write or delete them, in order.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use arrow_buffer::Buffer;
use serde::Serialize;

use crate::error::Result;
use crate::lang::batch::{self, Batch};
use crate::record::channel::{ProbeId, layout};
use crate::version::to_json;

/// A path within the channel, and its content in parts. With no content it is to be deleted.
#[derive(Debug)]
pub struct Delivery {
    /// From the root of the channel.
    pub path: String,
    /// The parts, in order.
    pub content: Option<Vec<Buffer>>,
    /// Memory charged for it, to be released once it is written.
    pub(super) reserved: usize,
}

/// It takes paths within the run's folder.
pub(super) struct Outbox {
    run: String,
    pub(super) queue: VecDeque<Arc<Delivery>>,
}

/// Files that each replace the one before.
#[derive(Default)]
pub(super) struct Series {
    written: u64,
    /// The one before the newest stays, so that a reader listing the folder always finds one.
    kept: VecDeque<String>,
}

/// A file has one schema, and that differs by reason and by output.
pub(super) fn by_file(batches: impl IntoIterator<Item = Arc<Batch>>) -> Vec<Vec<Arc<Batch>>> {
    let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for batch in batches {
        files.entry((batch.label.reason, batch.label.output())).or_default().push(batch);
    }
    files.into_values().collect()
}

impl Outbox {
    pub(super) fn new(run: &str) -> Outbox {
        Outbox { run: run.into(), queue: VecDeque::new() }
    }

    pub(super) fn write(&mut self, path: &str, content: Vec<Buffer>, reserved: usize) {
        let path = format!("{}/{path}", self.run);
        self.queue.push_back(Arc::new(Delivery { path, content: Some(content), reserved }));
    }

    pub(super) fn delete(&mut self, path: &str) {
        let path = format!("{}/{path}", self.run);
        self.queue.push_back(Arc::new(Delivery { path, content: None, reserved: 0 }));
    }

    /// Writes a file for each reason, numbered on from `first`. `reserved` goes with the last.
    pub(super) fn write_tuples(
        &mut self,
        folder: &str,
        probe: ProbeId,
        first: u64,
        files: &[Vec<Arc<Batch>>],
        reserved: usize,
    ) -> Result<()> {
        for (at, batches) in files.iter().enumerate() {
            let content = batch::encode(batches)?;
            let path = layout::numbered(
                folder,
                &layout::probe_series(probe),
                first + at as u64,
                "arrows",
                &content,
            );
            self.write(&path, content, if at + 1 == files.len() { reserved } else { 0 });
        }
        Ok(())
    }

    pub(super) fn replace(
        &mut self,
        folder: &str,
        name: &str,
        series: &mut Series,
        message: &impl Serialize,
    ) -> Result<()> {
        let content = vec![Buffer::from_vec(to_json(message)?)];
        let path = layout::numbered(folder, name, series.written, "json", &content);
        self.write(&path, content, 0);
        series.written += 1;
        series.kept.push_back(path);
        if series.kept.len() > 2
            && let Some(outdated) = series.kept.pop_front()
        {
            self.delete(&outdated);
        }
        Ok(())
    }
}
