//! Writes what probes leave behind: their history, and then their end records.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use super::outbox::{Outbox, Series, by_file};
use super::probe::Probe;
use super::publish::{FILE_BYTES, OpenProbes, Publisher};
use super::{Handle, Worker, lock};
use crate::error::Result;
use crate::lang::batch::Batch;
use crate::record::archive::{Bundle, Entry};
use crate::record::channel::{EndFile, EndRecord, ProbeState, layout};
use crate::version::FORMAT_VERSION;

/// If more probes than this end at once they share files, since each file takes its time.
const MOST_WITH_OWN_FILES: usize = 8;
/// A probe with more history than this has files of its own even then.
const MOST_BUNDLED_BYTES: usize = 256 << 10;

impl Worker {
    /// Goes on with probes that have ended and have no backlog. Returns whether all are done.
    pub(super) fn write_ends(
        &self,
        publisher: &mut Publisher,
        finished: &OpenProbes,
        now: i64,
    ) -> Result<bool> {
        let shares_files = finished.len() > MOST_WITH_OWN_FILES;
        let (mut room, mut ends, mut bundled) = (FILE_BYTES, vec![], vec![]);
        for (handle, probe) in finished {
            if room == 0 {
                break;
            }
            let held = lock(&self.history).bytes(*handle);
            let (id, has_archive) = {
                let state = &lock(probe).state;
                (state.id, state.archived.is_some())
            };
            // The reader takes a probe's bundle before its own files, so it must have none yet.
            let is_bundled =
                shares_files && held <= MOST_BUNDLED_BYTES && lock(probe).history_files == 0;
            if held > 0 && !has_archive {
                let batches =
                    lock(&self.history).take(*handle, if is_bundled { held } else { room });
                room = room.saturating_sub(batches.iter().map(|batch| batch.bytes()).sum());
                let sections = by_file(batches);
                if is_bundled {
                    bundled.push(Entry { probe: id, earlier: [None; 2], sections });
                } else {
                    write_history(&mut publisher.outbox, &mut lock(probe), &sections)?;
                }
            }
            if lock(&self.history).bytes(*handle) == 0 {
                ends.push(self.retire(publisher, *handle, probe, now));
            }
        }
        let is_done = ends.len() == finished.len();
        if !bundled.is_empty() {
            let (name, content) = Bundle::encode(&self.name, 0, now, &bundled)?;
            publisher.outbox.write(&format!("{}/{name}", layout::HISTORY), vec![content.into()], 0);
            let probes: BTreeSet<_> = bundled.iter().map(|entry| entry.probe).collect();
            for end in ends.iter_mut().filter(|end| probes.contains(&end.state.id)) {
                end.history_bundle = Some(name.to_string());
            }
        }
        write_records(&mut publisher.outbox, ends, shares_files)?;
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
        EndRecord {
            version: FORMAT_VERSION,
            written_at: now,
            state: ProbeState { evicted: history.remove(handle), ..probe.state.clone() },
            history_files: probe.history_files,
            history_bundle: None,
        }
    }
}

fn write_history(outbox: &mut Outbox, probe: &mut Probe, files: &[Vec<Arc<Batch>>]) -> Result<()> {
    outbox.write_tuples(layout::HISTORY, probe.state.id, probe.history_files, files, 0)?;
    probe.history_files += files.len() as u64;
    Ok(())
}

/// A file is named after its first probe.
fn write_records(outbox: &mut Outbox, ends: Vec<EndRecord>, in_one_file: bool) -> Result<()> {
    let files = if in_one_file {
        vec![EndFile::Many { version: FORMAT_VERSION, ends }]
    } else {
        ends.into_iter().map(|end| EndFile::One(end.into())).collect()
    };
    for file in &files {
        if let Some(first) = file.records().first() {
            let series = layout::probe_series(first.state.id);
            outbox.replace(layout::ENDS, &series, &mut Series::default(), file)?;
        }
    }
    Ok(())
}
