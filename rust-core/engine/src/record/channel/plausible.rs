//! What a record must satisfy besides its checksum, so that answers can index by it and add it up.

use serde::de::DeserializeOwned;

use super::{EndFile, ProbeState, Report, Status};

/// All the counts of one record together. No job gets near it, and many of them still fit 64 bits.
const MAX_TOTAL: u64 = 1 << 52;

pub(super) trait Record: DeserializeOwned + Send {
    fn probes(&self) -> impl Iterator<Item = &ProbeState>;

    /// Other than its probes' own.
    fn counts(&self) -> impl Iterator<Item = u64>;

    /// Whether its parts agree with each other.
    fn is_consistent(&self) -> bool {
        true
    }

    /// `inputs` is how many the job's graph has.
    fn fits(&self, inputs: usize) -> bool {
        let counts = self.probes().map(|probe| probe.recorded).chain(self.counts());
        counts.fold(0, u64::saturating_add) <= MAX_TOTAL
            && self.is_consistent()
            && self.probes().all(|probe| probe.id.input < inputs)
    }
}

impl Record for Status {
    fn probes(&self) -> impl Iterator<Item = &ProbeState> {
        self.probes.iter()
    }

    fn counts(&self) -> impl Iterator<Item = u64> {
        let histograms = self.operators.iter().filter_map(|vitals| vitals.timestamps.as_ref());
        let stamped = histograms
            .flat_map(|each| each.buckets.iter().map(|(_, count)| *count).chain([each.untimed]));
        self.operators
            .iter()
            .flat_map(|vitals| {
                [vitals.tuples_in, vitals.tuples_out, vitals.records_read.unwrap_or(0)]
            })
            .chain(stamped)
    }
}

impl Record for EndFile {
    fn probes(&self) -> impl Iterator<Item = &ProbeState> {
        self.records().iter().map(|end| &end.state)
    }

    fn counts(&self) -> impl Iterator<Item = u64> {
        self.records().iter().map(|end| end.history_files)
    }
}

impl Record for Report {
    fn is_consistent(&self) -> bool {
        let mut tallies = self.probes.iter().flat_map(|probe| &probe.tallies);
        tallies.all(|tally| tally.times.as_ref().is_none_or(|times| times.is_of(tally.possibly)))
    }

    fn probes(&self) -> impl Iterator<Item = &ProbeState> {
        self.probes.iter().map(|probe| &probe.state)
    }

    fn counts(&self) -> impl Iterator<Item = u64> {
        self.probes.iter().flat_map(|probe| {
            let tallies = probe.tallies.iter().flat_map(|tally| [tally.possibly, tally.certainly]);
            tallies.chain([probe.backlog as u64, probe.tuple_files, probe.dropped])
        })
    }
}
