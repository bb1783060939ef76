//! Writes the end records of probes, once their history is in the channel.

use std::sync::Mutex;

use super::outbox::Series;
use super::probe::Probe;
use super::publish::{OpenProbes, Publisher};
use super::{Handle, Worker, lock};
use crate::error::Result;
use crate::record::channel::{EndFile, EndRecord, ProbeState, layout};
use crate::version::FORMAT_VERSION;

/// If more probes than this end at once they share a file, since each file takes its time.
const MOST_WITH_OWN_FILES: usize = 8;

impl Worker {
    /// Goes on with probes that have ended and have no backlog. Returns whether all are done.
    pub(super) fn write_ends(
        &self,
        publisher: &mut Publisher,
        finished: &OpenProbes,
        now: i64,
    ) -> Result<bool> {
        let emptied = finished.iter().filter(|(handle, _)| lock(&self.history).bytes(*handle) == 0);
        let ends: Vec<_> =
            emptied.map(|(handle, probe)| self.retire(publisher, *handle, probe, now)).collect();
        let is_done = ends.len() == finished.len();
        let files = if ends.len() > MOST_WITH_OWN_FILES {
            vec![EndFile::Many { version: FORMAT_VERSION, ends }]
        } else {
            ends.into_iter().map(|end| EndFile::One(end.into())).collect()
        };
        for file in &files {
            // A file is named after its first probe.
            let series = layout::probe_series(file.records()[0].state.id);
            publisher.outbox.replace(layout::ENDS, &series, &mut Series::default(), file)?;
        }
        Ok(is_done)
    }

    /// Forgets a probe whose history has all been written, but for its last reports.
    fn retire(
        &self,
        publisher: &mut Publisher,
        handle: Handle,
        probe: &Mutex<Probe>,
        now: i64,
    ) -> EndRecord {
        lock(&self.probes).open.remove(&handle);
        let mut probe = lock(probe);
        for (id, matching) in &probe.matchings {
            if let Some(active) = publisher.requests.get_mut(id) {
                active.retired.push(matching.report(&probe.state));
            }
        }
        let mut history = lock(&self.history);
        probe.state.evicted_links = history.evicted_links(handle);
        EndRecord::new(ProbeState { evicted: history.remove(handle), ..probe.state.clone() }, now)
    }
}
