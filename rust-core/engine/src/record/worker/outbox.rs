//! Files waiting for the adapter to write or delete them, in order.

use std::collections::VecDeque;
use std::sync::Arc;

use arrow_buffer::Buffer;
use serde::Serialize;

use crate::error::Result;
use crate::record::archive::{Segment, Share};
use crate::record::channel::layout;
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

    /// Writes the next of a probe's files of tuples, and returns its size.
    pub(super) fn write_tuples(
        &mut self,
        folder: &str,
        number: u64,
        share: Share,
        reserved: usize,
    ) -> Result<usize> {
        let series = layout::probe_series(share.probe);
        let segment = Segment::encode(&[share])?;
        let (bytes, content) = (segment.bytes(), segment.content);
        self.write(
            &layout::numbered(folder, &series, number, "segment", &content),
            content,
            reserved,
        );
        Ok(bytes)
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
