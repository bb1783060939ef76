//! Counts what a worker writes to the channel, and has the channel swept when that is due.

use std::collections::BTreeMap;

use super::{Worker, lock};
use crate::error::Result;
use crate::model::run::Limits;
use crate::record::archive::Swept;
use crate::record::channel::{Files, Written};

/// A status tells of this many answers, the largest.
const LARGEST_ANSWERS: usize = 64;
/// An answer of up to this size is written even if the others have filled their share.
const SMALL_ANSWER_BYTES: u64 = 1 << 20;
/// How soon a worker looks again whether answers have room.
const FULL_PERIOD_MILLIS: i64 = 10_000;

pub(super) struct Upkeep {
    limits: Limits,
    swept_at: Option<i64>,
    bytes_since_sweep: u64,
    /// How many workers share the archive.
    pub(super) writers: u64,
    are_answers_full: bool,
    /// By the id of its request.
    pub(super) answers: BTreeMap<String, Written>,
}

impl Upkeep {
    pub(super) fn new(limits: Limits) -> Upkeep {
        Upkeep {
            limits,
            swept_at: None,
            bytes_since_sweep: 0,
            writers: 1,
            are_answers_full: false,
            answers: BTreeMap::new(),
        }
    }

    pub(super) fn note_written(&mut self, bytes: u64) {
        self.bytes_since_sweep += bytes;
    }

    pub(super) fn has_room_for_answer(&self, id: &str) -> bool {
        let written = self.answers.get(id).map_or(0, |written| written.bytes);
        written < SMALL_ANSWER_BYTES || !self.are_answers_full && written < self.limits.bytes / 2
    }

    /// `is_active` tells of any request whether more may be written for it.
    pub(super) fn note_answered(
        &mut self,
        id: &str,
        bytes: u64,
        is_active: impl Fn(&str) -> bool,
        now: i64,
    ) {
        self.note_written(bytes);
        let written = self.answers.entry(id.into()).or_default();
        *written = Written { bytes: written.bytes + bytes, at: now };
        let past = || self.answers.iter().filter(|(id, _)| !is_active(id));
        let smallest = past().min_by_key(|(_, written)| written.bytes).map(|(id, _)| id.clone());
        if let Some(smallest) = smallest.filter(|_| past().count() > LARGEST_ANSWERS) {
            self.answers.remove(&smallest);
        }
    }
}

impl Worker {
    /// If it is time to, looks through the whole channel for what has outlived its limits. `free`
    /// is the free space of the channel's disk, if it has one. Returns the paths to delete, in
    /// order. That of a folder ends in `/`.
    pub fn sweep(&self, channel: &impl Files, free: Option<u64>, now: i64) -> Result<Vec<String>> {
        let sweeper = &mut *lock(&self.sweeper);
        if !self.starts_sweep(sweeper.margin(free), now) {
            return Ok(vec![]);
        }
        // Reading may take long. The publisher stays free, so `channel` may step the worker meanwhile.
        let Swept { doomed, writers, are_answers_full } = sweeper.sweep(channel, free, now)?;
        let upkeep = &mut lock(&self.publisher).upkeep;
        (upkeep.writers, upkeep.are_answers_full) = (writers.max(1) as u64, are_answers_full);
        Ok(doomed)
    }

    /// Whether one is due. If so, the next is not until a period later, even if this one fails.
    fn starts_sweep(&self, margin: u64, now: i64) -> bool {
        let upkeep = &mut lock(&self.publisher).upkeep;
        let age = upkeep.limits.age_millis;
        upkeep.answers.retain(|_, written| now.saturating_sub(written.at) <= age);
        // One worker sweeps for all. The others do only if they write much more than it does.
        let is_first =
            self.open_probes().iter().any(|(_, probe)| lock(probe).state.id.subtask == 0);
        let has_waited = |millis: i64| upkeep.swept_at.is_none_or(|at| (now - at).abs() >= millis);
        let written = upkeep.bytes_since_sweep * if is_first { upkeep.writers } else { 1 };
        let is_due = is_first && has_waited((age / 100).clamp(1_000, 3_600_000))
            || upkeep.are_answers_full && has_waited(FULL_PERIOD_MILLIS)
            || written > margin;
        if is_due {
            (upkeep.swept_at, upkeep.bytes_since_sweep) = (Some(now), 0);
        }
        is_due
    }
}
