//! Attempts that did none of a job's work: those that never opened, and those that lost a race.

use std::collections::BTreeMap;

use super::{EndRecord, ProbeId, ProbeState, Progress, Snapshot, Vitals};
use crate::lang::time::END_OF_TIME;
use crate::model::graph::Graph;

impl ProbeState {
    pub(crate) fn has_finished(&self) -> bool {
        self.ended && self.progress.watermark == Some(END_OF_TIME)
    }
}

impl Vitals {
    /// Whether it is the one to go by, of two attempts of a subtask. The later is, unless it ran
    /// beside one that finished.
    pub(crate) fn replaces(&self, known: &Vitals) -> bool {
        let outran = |one: &Vitals, other: &Vitals| {
            one.watermark == Some(END_OF_TIME)
                && other.watermark != Some(END_OF_TIME)
                && one.attempt != other.attempt
                && (one.started_at..=one.sampled_at).contains(&other.started_at)
        };
        outran(self, known) || self.started_at >= known.started_at && !outran(known, self)
    }
}

impl Snapshot {
    /// Ends, with no tuples, the probes that Flink never opened: those of a task that had finished
    /// before a restore, or that failed or was cancelled as it started.
    pub(super) fn end_unopened(&mut self, graph: &Graph) {
        let mut ends = vec![];
        for vitals in self.vitals.values_mut().filter(|vitals| vitals.finished_before) {
            vitals.watermark = Some(END_OF_TIME);
        }
        for input in graph.watched_inputs() {
            for vitals in self.vitals_of(graph.inputs()[input].operator) {
                let Vitals { subtask, attempt, started_at, .. } = *vitals;
                let id = ProbeId { input, subtask, started_at, attempt };
                let last = ProbeId { started_at: i64::MAX, ..id };
                let was_opened = self.probes.range(id..=last).next().is_some();
                // If tuples came, the probe is silent through a fault of ours.
                if !was_opened && (vitals.finished_before || vitals.ended && vitals.tuples_in == 0)
                {
                    ends.push(self.empty_end(id, vitals));
                }
            }
        }
        ends.into_iter().for_each(|end| self.note_end(end));
    }

    fn empty_end(&self, id: ProbeId, vitals: &Vitals) -> EndRecord {
        let mut deployments = self.deployments.iter().rev();
        let deployment =
            deployments.find(|known| known.includes(known.id, id.attempt, id.started_at));
        let state = ProbeState {
            id,
            parallelism: vitals.parallelism,
            deployment: deployment.map_or(0, |known| known.id),
            progress: Progress {
                watermark: vitals.finished_before.then_some(END_OF_TIME),
                ..Progress::default()
            },
            watermark_moved_at: vitals.started_at,
            ended: true,
            ..ProbeState::default()
        };
        EndRecord::new(state, vitals.sampled_at)
    }

    /// In BATCH mode Flink may run several attempts of a slow subtask at once, and each reads all
    /// its input. Once one has finished, the others are left out.
    pub(super) fn keep_finishers(&mut self) {
        let finished = self.stored.values().filter(|probe| probe.has_finished());
        let finishers: BTreeMap<_, _> =
            finished.map(|probe| ((probe.id.input, probe.id.subtask), probe.id)).collect();
        self.finishers = finishers;
        let outrun: Vec<ProbeId> =
            self.probes.keys().copied().filter(|id| self.is_outrun(*id)).collect();
        for id in outrun {
            self.probes.remove(&id);
            self.stored.remove(&id);
        }
    }

    pub(crate) fn is_outrun(&self, id: ProbeId) -> bool {
        self.finishers.get(&(id.input, id.subtask)).is_some_and(|finisher| *finisher != id)
    }
}
