//! Tells whether what an attempt did after its last checkpoint has been done again.
//!
//! Flink restores state, but only some sources go back with it: a socket or a poller does not. So
//! the matches of those last epochs stay in an answer until a later attempt is seen to repeat them.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::part::Part;
use super::stored::{Place, Places};
use super::{Lack, Replies};
use crate::error::Result;
use crate::lang::batch::Batch;
use crate::lang::batch::is_tap_column;
use crate::lang::time::{Span, TimeSet};
use crate::lang::value::Value;
use crate::model::translate::Role;
use crate::record::channel::{Files, ProbeId, ProbeState, layout};
use crate::record::matcher::Matcher;

/// No more of a probe's matches than this are compared.
const MAX_COMPARED: usize = 10_000;

/// What a match is known again by.
struct Print {
    epoch: u64,
    rowtime: Option<i64>,
    hash: u64,
}

/// One for each of a probe's matches.
#[derive(Default)]
pub(super) struct Prints {
    all: Vec<Print>,
    /// Found in history, and not hashed until they have to be compared.
    unhashed: Vec<Arc<Batch>>,
    unhashed_rows: usize,
    /// Where more lie in the archive, and how many have ever been noted there.
    places: Places,
    placed_rows: usize,
    files_read: u64,
}

impl Prints {
    pub(super) fn note(&mut self, batch: &Arc<Batch>) {
        if self.all.len() + self.unhashed_rows < MAX_COMPARED {
            self.unhashed_rows += batch.rows();
            self.unhashed.push(batch.clone());
        }
    }

    pub(super) fn note_place(&mut self, place: &Place) {
        if self.placed_rows < MAX_COMPARED {
            self.placed_rows += place.rows;
            self.places.push(place.clone());
        }
    }

    /// A tuple that is stamped as it arrives gets another time when it comes again.
    fn hash(&mut self, with_time: bool) {
        self.unhashed_rows = 0;
        for batch in self.unhashed.drain(..) {
            self.all.extend(batch.tuples().map(|tuple| {
                let mut hasher = DefaultHasher::new();
                if let Value::Struct(fields) = &tuple.attributes {
                    let own = fields.iter().filter(|(name, _)| !is_tap_column(name));
                    own.for_each(|(_, value)| value.hash(&mut hasher));
                }
                tuple.rowtime.filter(|_| with_time).hash(&mut hasher);
                Print { epoch: batch.label.epoch, rowtime: tuple.rowtime, hash: hasher.finish() }
            }));
        }
    }
}

/// What has become of an attempt's matches from the epochs that a restore went back over.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    /// They count where they came again, if at all.
    Undone,
    /// They have not come again, so they count here.
    Stand,
    /// Some have come again, or there are too many to tell.
    Unsure,
}

impl Part {
    pub(super) fn matches_from(&self, epoch: u64) -> u64 {
        let tallies = self.stored.tallies.iter().chain(&self.report.tallies);
        tallies.filter(|tally| tally.epoch >= epoch).map(|tally| tally.possibly).sum()
    }

    /// What a finding lacks because of a failover.
    pub(super) fn lack_of_replay(&self) -> Option<Lack> {
        self.is_replay_unsure.then_some(Lack::Failover)
    }
}

impl<F: Files> Replies<'_, F> {
    /// Sets the first epoch of each part that no longer counts.
    pub(super) fn settle_replays(&mut self) -> Result<()> {
        let attempts = self.attempts();
        let restored: BTreeMap<ProbeId, u64> = (self.parts.iter())
            .map(|(id, part)| (*id, attempts.replayed_from(&part.report.state)))
            .collect();
        for (id, epoch) in restored {
            let fate = self.fate(id, epoch)?;
            if let Some(part) = self.parts.get_mut(&id) {
                part.replayed = if fate == Fate::Stand { u64::MAX } else { epoch };
                part.is_replay_unsure = fate == Fate::Unsure;
            }
        }
        Ok(())
    }

    fn fate(&mut self, id: ProbeId, epoch: u64) -> Result<Fate> {
        let part = &self.parts[&id];
        let (state, undone) = (&part.report.state, part.matches_from(epoch));
        // A sink that commits has rolled them back, and a parent's belong to its own run.
        let is_rolled_back = self.translated[id.input].role == Role::Witness
            && self.run.graph.details(self.run.graph.inputs()[id.input].operator).commits;
        let is_parents = self.run.ancestry.left_at.is_some_and(|left_at| left_at <= epoch);
        // Provenance follows what went into state, and a restore has undone that.
        let is_link = self.translated[id.input].role == Role::Linked;
        if undone == 0 || is_rolled_back || is_parents || is_link || self.snapshot.is_outrun(id) {
            return Ok(Fate::Undone);
        }
        let later: Vec<ProbeId> = (self.parts.values().map(|other| &other.report.state))
            .filter(|other| is_of_a_later_start(other, state))
            .map(|other| other.id)
            .collect();
        let redone: u64 = later.iter().map(|id| self.parts[id].matches_from(0)).sum();
        match (redone, self.attempts().is_rewound_after(state)) {
            (0, _) => Ok(Fate::Stand),
            (_, true) => Ok(Fate::Undone),
            (_, false) => self.compare(id, epoch, &later, [undone, redone]),
        }
    }

    fn compare(
        &mut self,
        id: ProbeId,
        epoch: u64,
        later: &[ProbeId],
        [undone, redone]: [u64; 2],
    ) -> Result<Fate> {
        self.read_prints(later.iter().copied().chain([id]))?;
        let mut unclaimed: HashMap<u64, u64> = HashMap::new();
        for print in later.iter().flat_map(|id| &self.parts[id].prints.all) {
            *unclaimed.entry(print.hash).or_default() += 1;
        }
        let has_all_later = unclaimed.values().sum::<u64>() >= redone;
        // A later attempt owns up to these times, as a join does for the windows that it restored.
        let lost =
            TimeSet::of(later.iter().flat_map(|id| self.parts[id].report.state.lost.clone()));
        let (mut compared, mut repeated, mut in_gaps) = (0, 0, 0);
        for print in self.parts[&id].prints.all.iter().filter(|print| print.epoch >= epoch) {
            compared += 1;
            if let Some(left) = unclaimed.get_mut(&print.hash).filter(|left| **left > 0) {
                (*left, repeated) = (*left - 1, repeated + 1);
            } else if print.rowtime.is_some_and(|at| lost.overlaps(Span { first: at, last: at })) {
                in_gaps += 1;
            }
        }
        Ok(match repeated {
            0 if compared >= undone && has_all_later => Fate::Stand,
            _ if repeated + in_gaps >= undone => Fate::Undone,
            _ => Fate::Unsure,
        })
    }

    /// A file that cannot be read leaves its matches uncompared. It is reported with the tuples.
    fn read_prints(&mut self, probes: impl Iterator<Item = ProbeId>) -> Result<()> {
        let files = self.run.tuple_files(layout::tuples(&self.request.id))?;
        let with_time = !self.snapshot.uses_arrival_time(&self.run.graph);
        for id in probes {
            let Some(Part { prints, report, .. }) = self.parts.get_mut(&id) else { continue };
            let graph = &self.run.graph;
            let matcher = Matcher::new(graph, id.input, &self.translated[id.input]);
            while let wave @ [_, ..] = &prints.places.next_wave(|_| true)[..] {
                for fetched in
                    self.run.files.each(wave, |run, place| place.fetch(run, graph, &matcher))
                {
                    fetched?.iter().flatten().for_each(|batch| prints.note(batch));
                }
            }
            while prints.files_read < report.tuple_files
                && prints.all.len() + prints.unhashed_rows < MAX_COMPARED
                && let Ok(batches) = files.read(&self.run.files, id, prints.files_read)
            {
                batches.iter().for_each(|batch| prints.note(batch));
                prints.files_read += 1;
            }
            prints.hash(with_time);
        }
        Ok(())
    }
}

/// A tuple that is replayed may go to any subtask.
fn is_of_a_later_start(other: &ProbeState, earlier: &ProbeState) -> bool {
    let start = |probe: &ProbeState| (probe.deployment, probe.id.attempt);
    other.follows(earlier)
        || other.id.input == earlier.id.input
            && other.id.started_at > earlier.id.started_at
            && start(other) != start(earlier)
}
