//! Moves history from memory to the channel: as the job runs if it has an archive, and otherwise as
//! its probes end.

use super::outbox::Series;
use super::probe::cover;
use super::publish::{OpenProbes, Publisher};
use super::{Worker, lock};
use crate::error::Result;
use crate::record::archive::{Listed, Page, Segment, Share};
use crate::record::channel::{Archived, layout};

/// The most history in one segment, before its text is compressed.
const SEGMENT_BYTES: usize = 8 << 20;
/// The longest that a tuple waits in memory.
const PERIOD_MILLIS: i64 = 60_000;
/// However frequent checkpoints are, they add about this many segments at most within the archive's age.
const CHECKPOINT_SEGMENTS: i64 = 100_000;
/// How many of those may come in quick succession.
const BURST: i64 = 100;

pub(super) struct Archiver {
    /// The number of the next segment.
    next: u64,
    /// The page of the manifest that is being filled.
    page: Page,
    series: Series,
    written_at: Option<i64>,
    /// The time that the last one is listed with, which never goes back though the clock may.
    listed_at: i64,
    /// When the segments that checkpoints have caused will have been earned.
    earned_at: i64,
}

impl Archiver {
    pub(super) fn new() -> Archiver {
        Archiver {
            next: 0,
            page: Page::new(),
            series: Series::default(),
            written_at: None,
            listed_at: i64::MIN,
            earned_at: i64::MIN,
        }
    }

    fn affords_checkpoint(&mut self, spacing: i64, now: i64) -> bool {
        let affords = self.earned_at <= now.saturating_add(BURST.saturating_mul(spacing));
        if affords {
            self.earned_at = self.earned_at.max(now).saturating_add(spacing);
        }
        affords
    }
}

impl Worker {
    /// History of this size makes a segment due.
    pub(super) fn segment_bytes(&self) -> usize {
        SEGMENT_BYTES.min(self.retention.memory_bytes / 4)
    }

    pub(super) fn is_segment_due(
        &self,
        publisher: &mut Publisher,
        probes: &OpenProbes,
        now: i64,
    ) -> bool {
        let (mut bytes, mut has_ended, mut took_checkpoint) = (0, false, false);
        for (handle, probe) in probes {
            let state = &lock(probe).state;
            let held = lock(&self.history).bytes_at_rest(*handle);
            let archived = state.archived.as_ref().map_or(0, |archived| archived.progress.epoch);
            bytes += held;
            has_ended |= held > 0 && state.ended;
            took_checkpoint |= held > 0 && state.progress.epoch > archived;
        }
        let Publisher { archiver, upkeep, .. } = publisher;
        let waited = (now - *archiver.written_at.get_or_insert(now)).abs();
        let spacing =
            self.retention.limits.age_millis / CHECKPOINT_SEGMENTS * upkeep.writers as i64;
        bytes > 0
            && (has_ended
                || bytes >= self.segment_bytes()
                || waited >= PERIOD_MILLIS
                || took_checkpoint && archiver.affords_checkpoint(spacing, now))
    }

    /// The next status or end record commits it.
    pub(super) fn write_segment(
        &self,
        publisher: &mut Publisher,
        probes: &OpenProbes,
        now: i64,
    ) -> Result<()> {
        let Publisher { archiver, outbox, upkeep, .. } = publisher;
        let shares = self.take_shares(probes, archiver.next);
        if shares.iter().all(|share| share.blocks.is_empty()) {
            return Ok(());
        }
        let segment = Segment::encode(&shares)?;
        // Segments expire in the order of their times, so those must follow their numbers.
        archiver.listed_at = now.max(archiver.listed_at.saturating_add(1));
        let listed = Listed::of(&segment, &self.name, archiver.next, archiver.listed_at);
        if archiver.page.is_full() {
            (archiver.page, archiver.series) = (Page::new(), Series::default());
        }
        archiver.page.segments.push(listed.clone());
        archiver.next += 1;
        archiver.written_at = Some(now);
        upkeep.note_written(listed.bytes);
        // The manifest goes first, so that a sweep finds every segment even after a kill.
        outbox.replace(layout::MANIFESTS, &listed.page(), &mut archiver.series, &archiver.page)?;
        outbox.write(&listed.path(), segment.content, 0);
        Ok(())
    }

    /// Takes from memory what goes into the segment of that number.
    fn take_shares(&self, probes: &OpenProbes, number: u64) -> Vec<Share> {
        // The least full first, so that a busy probe cannot keep a quiet one waiting.
        let mut probes = probes.to_vec();
        probes.sort_by_cached_key(|(handle, _)| lock(&self.history).bytes_at_rest(*handle));
        let (mut shares, mut room) = (vec![], SEGMENT_BYTES);
        for (handle, probe) in &probes {
            let state = &mut lock(probe).state;
            let archived = state.archived.get_or_insert_with(|| Archived::nothing(&self.name));
            let mut history = lock(&self.history);
            let blocks = history.take(*handle, room);
            let earlier = [archived.span, archived.links];
            // So that two outages do not merge into one gap.
            history
                .take_evicted(*handle)
                .into_iter()
                .for_each(|span| cover(&mut archived.gaps, span));
            for block in &blocks {
                room = room.saturating_sub(block.bytes());
                archived.add(number, block);
            }
            if history.bytes(*handle) == 0 {
                archived.progress = state.progress;
            }
            shares.push(Share { probe: state.id, earlier, blocks });
        }
        shares
    }
}
