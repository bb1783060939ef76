//! What one expectation has found at one probe, and what it has yet to look at.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use super::Count;
use crate::batch::Batch;
use crate::channel::{Archived, ProbeReport, ProbeState, Progress};
use crate::search::Search;
use crate::time::Span;

/// A batch of history. The reference is weak so that a slow scan cannot hold memory past the cap.
struct Pending {
    span: Span,
    batch: Weak<Batch>,
    /// How far the subtask had come before it sealed the next one.
    then: Option<Progress>,
}

pub(super) struct Watch {
    pub(super) search: Arc<Search>,
    pub(super) count: Count,
    backlog: VecDeque<Pending>,
    /// Covers what left history before it was evaluated.
    missed: Option<Span>,
    /// What had gone to the archive before it began, and is left to the reader.
    pub(super) archived: Option<Archived>,
    /// All before this has been evaluated. `None` until the subtask has sealed its batch once.
    progress: Option<Progress>,
    /// Tuples found in the backlog during this step.
    pub(super) scanned: Vec<Arc<Batch>>,
    /// Tuples found by the task, which are charged to the memory cap until they are written.
    pub(super) unsent: Vec<Arc<Batch>>,
    pub(super) tuple_files: u64,
    pub(super) dropped: u64,
}

impl Watch {
    pub(super) fn new(search: Arc<Search>, limit: Option<u64>, evicted: Option<Span>) -> Watch {
        Watch {
            search,
            count: Count::new(limit),
            backlog: VecDeque::new(),
            missed: evicted,
            archived: None,
            progress: None,
            scanned: vec![],
            unsent: vec![],
            tuple_files: 0,
            dropped: 0,
        }
    }

    pub(super) fn has_backlog(&self) -> bool {
        !self.backlog.is_empty()
    }

    /// Leaves a batch for the channel's thread.
    pub(super) fn defer(&mut self, batch: &Arc<Batch>) {
        if self.search.concerns(batch) {
            self.backlog.push_back(Pending {
                span: batch.span(),
                batch: Arc::downgrade(batch),
                then: None,
            });
        }
    }

    pub(super) fn advance(&mut self, progress: Progress) {
        match self.backlog.back_mut() {
            Some(last) => last.then = Some(progress),
            None => self.progress = Some(progress),
        }
        // Even if the channel's thread hangs, the backlog stays no longer than history.
        self.skip_evicted();
    }

    fn skip_evicted(&mut self) {
        while let Some(gone) =
            self.backlog.front().filter(|pending| pending.batch.strong_count() == 0)
        {
            gone.span.add_to(&mut self.missed);
            self.done_with_next();
        }
    }

    /// It stays in the backlog until [`done_with_next`](Self::done_with_next).
    pub(super) fn next_pending(&mut self) -> Option<Arc<Batch>> {
        loop {
            self.skip_evicted();
            if let Some(batch) = self.backlog.front()?.batch.upgrade() {
                return Some(batch);
            }
        }
    }

    pub(super) fn done_with_next(&mut self) {
        self.progress = self.backlog.pop_front().and_then(|done| done.then).or(self.progress);
    }

    pub(super) fn report(&self, state: &ProbeState) -> ProbeReport {
        let ended = state.ended && !self.has_backlog();
        let progress = if ended { Some(state.progress) } else { self.progress };
        ProbeReport {
            state: ProbeState {
                evicted: self.missed,
                archived: self.archived.clone(),
                progress: progress.unwrap_or_default(),
                ended,
                ..state.clone()
            },
            caught_up: progress.is_some(),
            backlog: self.backlog.len(),
            unevaluated: None,
            tallies: self.count.tallies.clone(),
            paths: self.count.paths.clone(),
            tuple_files: self.tuple_files,
            dropped: self.dropped,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::tests::support::{batch, graph, schema, translated, tuple};

    #[test]
    fn a_watermark_waits_for_the_batches_before_it_and_an_evicted_one_is_a_gap() {
        let schema = schema(json!({}));
        let batch_at =
            |time: i64| Arc::new(batch(&schema, &[tuple(json!({"rowtime": time}), &schema)]));
        let at = |watermark| Progress { watermark: Some(watermark), ..Progress::default() };
        let graph = graph(json!([
{"name": "S", "kind": "source", "output": {}},
{"name": "F", "kind": "filter", "inputs": [{"from": "S"}]},
{"name": "K", "kind": "sink", "inputs": [{"from": "F"}]}]))
        .unwrap();
        let search = Search::new(&graph, 0, &translated(&graph, "TRUE", "F"));
        let mut watch = Watch::new(Arc::new(search), None, None);
        let (evicted, kept) = (batch_at(5), batch_at(15));
        for (batch, watermark) in [(&evicted, 10), (&kept, 20)] {
            watch.defer(batch);
            watch.advance(at(watermark));
        }
        assert_eq!(watch.progress, None);

        drop(evicted);
        assert!(Arc::ptr_eq(&watch.next_pending().unwrap(), &kept));
        assert_eq!((watch.progress, watch.missed), (Some(at(10)), Span::new(5, 5)));
        watch.done_with_next();
        assert_eq!(watch.progress, Some(at(20)));
    }
}
