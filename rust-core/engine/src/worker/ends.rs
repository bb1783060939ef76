//! Writes what probes leave behind: their history, and then their end records.

use std::sync::Mutex;

use super::outbox::{Series, by_file};
use super::probe::Probe;
use super::publish::{FILE_BYTES, OpenProbes, Publisher};
use super::{Handle, Worker, lock};
use crate::channel::{EndRecord, FORMAT_VERSION, ProbeState, layout};
use crate::error::Result;

/// More would keep a slow channel from its statuses for too long.
const FILES_PER_STEP: usize = 96;

impl Worker {
    /// Goes on with probes that have ended and have no backlog. Returns whether all are done.
    pub(super) fn write_ends(
        &self,
        publisher: &mut Publisher,
        finished: &OpenProbes,
        now: i64,
    ) -> Result<bool> {
        let most_files = publisher.outbox.queue.len() + FILES_PER_STEP;
        let (mut room, mut done) = (FILE_BYTES, 0);
        for (handle, probe) in finished {
            if room == 0 || publisher.outbox.queue.len() >= most_files {
                break;
            }
            room = room.saturating_sub(self.write_history(publisher, *handle, probe, room)?);
            if lock(&self.history).bytes(*handle) == 0 {
                let end = self.retire(publisher, *handle, probe, now);
                let series = layout::probe_series(end.state.id);
                publisher.outbox.replace(layout::ENDS, &series, &mut Series::default(), &end)?;
                done += 1;
            }
        }
        Ok(done == finished.len())
    }

    /// Writes about `bytes` of a probe's history, unless the archive takes it. Returns how many.
    fn write_history(
        &self,
        publisher: &mut Publisher,
        handle: Handle,
        probe: &Mutex<Probe>,
        bytes: usize,
    ) -> Result<usize> {
        let mut probe = lock(probe);
        if probe.state.archived.is_some() {
            return Ok(0);
        }
        let batches = lock(&self.history).take(handle, bytes);
        let taken = batches.iter().map(|batch| batch.bytes()).sum();
        let (files, first) = (by_file(batches), probe.history_files);
        publisher.outbox.write_tuples(layout::HISTORY, probe.state.id, first, &files, 0)?;
        probe.history_files += files.len() as u64;
        Ok(taken)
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
        for (id, watch) in &probe.watches {
            if let Some(standing) = publisher.expectations.get_mut(id) {
                standing.retired.push(watch.report(&probe.state));
            }
        }
        let mut history = lock(&self.history);
        probe.state.evicted_links = history.evicted_links(handle);
        EndRecord {
            version: FORMAT_VERSION,
            written_at: now,
            state: ProbeState { evicted: history.remove(handle), ..probe.state.clone() },
            history_files: probe.history_files,
        }
    }
}
