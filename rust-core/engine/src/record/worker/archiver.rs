//! Moves history from memory to the archive, and has the archive's retention applied.

use super::outbox::by_file;
use super::probe::cover;
use super::publish::{OpenProbes, Publisher};
use super::{Worker, lock};
use crate::error::Result;
use crate::model::run::ArchiveLimits;
use crate::record::archive::{Bundle, Entry, sweep};
use crate::record::channel::Files;

/// The most history in one bundle, before it is compressed.
const BUNDLE_BYTES: usize = 8 << 20;
/// The longest that a tuple waits in memory.
const PERIOD_MILLIS: i64 = 60_000;
/// However frequent checkpoints are, they add about this many bundles at most within the archive's age.
const CHECKPOINT_BUNDLES: i64 = 100_000;
/// How many of those may come in quick succession.
const BURST: i64 = 100;

pub(super) struct Archiver {
    limits: ArchiveLimits,
    /// The number of the next bundle.
    next: u64,
    written_at: Option<i64>,
    /// The time in its last name, which never goes back though the clock may.
    named_at: i64,
    /// When the bundles that checkpoints have caused will have been earned.
    earned_at: i64,
    swept_at: Option<i64>,
    bytes_since_sweep: u64,
    /// How many workers share the archive.
    writers: i64,
}

impl Archiver {
    pub(super) fn new(limits: ArchiveLimits) -> Archiver {
        Archiver {
            limits,
            next: 0,
            written_at: None,
            named_at: i64::MIN,
            earned_at: i64::MIN,
            swept_at: None,
            bytes_since_sweep: 0,
            writers: 1,
        }
    }

    fn affords_checkpoint(&mut self, now: i64) -> bool {
        let spacing = self.limits.age_millis / CHECKPOINT_BUNDLES * self.writers;
        let affords = self.earned_at <= now.saturating_add(BURST.saturating_mul(spacing));
        if affords {
            self.earned_at = self.earned_at.max(now).saturating_add(spacing);
        }
        affords
    }

    /// Whether one is due. If so, the next is not until a period later, even if this one fails.
    fn starts_sweep(&mut self, now: i64) -> bool {
        let period = (self.limits.age_millis / 100).clamp(1_000, 3_600_000);
        let is_due = self.swept_at.is_none_or(|at| (now - at).abs() >= period)
            || self.bytes_since_sweep > self.limits.bytes / 20;
        if is_due {
            (self.swept_at, self.bytes_since_sweep) = (Some(now), 0);
        }
        is_due
    }
}

impl Worker {
    /// History of this size makes a bundle due.
    pub(super) fn bundle_bytes(&self) -> usize {
        BUNDLE_BYTES.min(self.retention.memory_bytes / 4)
    }

    pub(super) fn is_bundle_due(
        &self,
        publisher: &mut Publisher,
        probes: &OpenProbes,
        now: i64,
    ) -> bool {
        let Some(archiver) = &mut publisher.archiver else { return false };
        let (mut bytes, mut has_ended, mut took_checkpoint) = (0, false, false);
        for (handle, probe) in probes {
            let state = &lock(probe).state;
            let held = lock(&self.history).bytes_at_rest(*handle);
            let archived = state.archived.as_ref().map_or(0, |archived| archived.progress.epoch);
            bytes += held;
            has_ended |= held > 0 && state.ended;
            took_checkpoint |= held > 0 && state.progress.epoch > archived;
        }
        let waited = (now - *archiver.written_at.get_or_insert(now)).abs();
        bytes > 0
            && (has_ended
                || bytes >= self.bundle_bytes()
                || waited >= PERIOD_MILLIS
                || took_checkpoint && archiver.affords_checkpoint(now))
    }

    /// The next status or end record commits it.
    pub(super) fn write_bundle(
        &self,
        publisher: &mut Publisher,
        probes: &OpenProbes,
        now: i64,
    ) -> Result<()> {
        let Some(archiver) = &mut publisher.archiver else { return Ok(()) };
        // The least full first, so that a busy probe cannot keep a quiet one waiting.
        let mut probes = probes.to_vec();
        probes.sort_by_cached_key(|(handle, _)| lock(&self.history).bytes_at_rest(*handle));
        let (mut entries, mut room) = (vec![], BUNDLE_BYTES);
        for (handle, probe) in &probes {
            let probe = &mut *lock(probe);
            let Some(archived) = &mut probe.state.archived else { continue };
            let mut history = lock(&self.history);
            let batches = history.take(*handle, room);
            let earlier = [archived.span, archived.links];
            // So that two outages do not merge into one gap.
            history
                .take_evicted(*handle)
                .into_iter()
                .for_each(|span| cover(&mut archived.gaps, span));
            for batch in &batches {
                room = room.saturating_sub(batch.bytes());
                archived.add(archiver.next, batch);
            }
            if history.bytes(*handle) == 0 {
                archived.progress = probe.state.progress;
            }
            entries.push(Entry { probe: probe.state.id, earlier, sections: by_file(batches) });
        }
        if entries.iter().all(|entry| entry.sections.is_empty()) {
            return Ok(());
        }
        // Bundles expire in the order of their times, so those must follow their numbers.
        archiver.named_at = archiver.named_at.max(now);
        let (name, content) =
            Bundle::encode(&self.name, archiver.next, archiver.named_at, &entries)?;
        archiver.next += 1;
        archiver.written_at = Some(now);
        archiver.bytes_since_sweep += name.bytes;
        publisher.outbox.write(&name.path(), vec![content.into()], 0);
        Ok(())
    }

    /// If it is time to, looks through the whole channel for what has outlived the retention.
    /// Returns the paths to delete, in order. That of a folder ends in `/`.
    pub fn sweep(&self, channel: &impl Files, now: i64) -> Result<Vec<String>> {
        let Publisher { archiver: Some(archiver), info, .. } = &mut *lock(&self.publisher) else {
            return Ok(vec![]);
        };
        if !archiver.starts_sweep(now) {
            return Ok(vec![]);
        }
        let swept = sweep(channel, info, archiver.limits, now)?;
        archiver.writers = swept.writers.max(1) as i64;
        Ok(swept.doomed)
    }
}
