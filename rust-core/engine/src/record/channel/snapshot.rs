//! How a run stands, by the last word of each of its workers and probes.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{
    Damage, Deployment, EndRecord, Failure, ProbeId, ProbeState, Progress, Size, Status, Vitals,
};
use crate::lang::time::END_OF_TIME;
use crate::model::graph::{Graph, InputId, OperatorId, Refutation, Timekeeping};
use crate::model::learning::Learnt;

/// How long a worker that has dozed may take to write its status, once it has noticed a question.
const WAKING_MILLIS: i64 = 8_000;
/// Far above what a worker does, and a bound on how long a forged status makes the command wait.
const MOST_DOZE_MILLIS: i64 = 60_000;

/// A worker whose statuses have that period is gone once it has written none for this long.
pub(crate) fn silence(period: i64) -> i64 {
    period.saturating_mul(4).max(10_000)
}

/// What the probes of a run last said of themselves.
#[derive(Debug, Default)]
pub struct Snapshot {
    /// The latest word of each probe.
    pub probes: BTreeMap<ProbeId, ProbeState>,
    /// The end record of each that has ended.
    pub ends: BTreeMap<ProbeId, EndRecord>,
    /// The wall clock of the last sign of life.
    pub heard_at: i64,
    /// What the workers held in memory at their last status.
    pub history: Size,
    /// One for each mapping that has failed.
    pub refuted: Vec<Refutation>,
    /// By operator and subtask, the latest attempt.
    pub(crate) vitals: BTreeMap<(OperatorId, u32), Vitals>,
    /// When the worker of each probe was last heard from.
    probe_heard_at: BTreeMap<ProbeId, i64>,
    /// The files that were skipped.
    pub damage: Vec<Damage>,
    /// As each probe's status or end record has it, which no report changes.
    pub(crate) stored: BTreeMap<ProbeId, ProbeState>,
    /// The earliest first.
    pub(crate) deployments: Vec<Deployment>,
    pub(crate) failures: Vec<Failure>,
    /// In BATCH mode, by input and subtask, the attempt that has read all its input.
    pub(super) finishers: BTreeMap<(InputId, u32), ProbeId>,
    sources_rewind: bool,
    /// The longest period of a worker's statuses.
    period: i64,
    /// The longest that a worker may take to notice a question, beyond the usual.
    pub doze: i64,
    /// Since when a question has been waiting, which every living worker would notice.
    pub(crate) asked_at: Option<i64>,
}

/// Whether a run goes on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum RunState {
    /// Its workers give signs of life.
    Running,
    /// Its input ended.
    Finished,
    /// It was cancelled, interrupted or failed, and wrote its history.
    Stopped,
    /// It has not been heard from, and wrote no end.
    Silent,
}

impl RunState {
    /// As the command prints it.
    pub fn name(self) -> &'static str {
        match self {
            RunState::Running => "running",
            RunState::Finished => "finished",
            RunState::Stopped => "stopped",
            RunState::Silent => "silent",
        }
    }

    /// Whether it has finished or stopped, and so has written its history.
    pub fn has_ended(self) -> bool {
        matches!(self, RunState::Finished | RunState::Stopped)
    }
}

impl Snapshot {
    pub(super) fn new(submitted_at: i64, statuses: Vec<Status>, ends: Vec<EndRecord>) -> Snapshot {
        let mut snapshot = Snapshot { heard_at: submitted_at, ..Snapshot::default() };
        snapshot.deployments.extend(statuses.iter().flat_map(|status| status.deployments.clone()));
        snapshot.deployments.sort_by_key(|deployment| deployment.started_at);
        for status in statuses {
            snapshot.history.tuples = snapshot.history.tuples.saturating_add(status.history.tuples);
            snapshot.history.bytes = snapshot.history.bytes.saturating_add(status.history.bytes);
            snapshot.heard_at = snapshot.heard_at.max(status.written_at);
            snapshot.period = snapshot.period.max(status.period);
            snapshot.doze = snapshot.doze.max(status.doze.clamp(0, MOST_DOZE_MILLIS));
            status.failures.into_iter().for_each(|failure| snapshot.note_failure(failure));
            for mut probe in status.probes {
                snapshot.note(&mut probe, status.written_at);
                snapshot.stored.insert(probe.id, probe);
            }
            for vitals in status.operators {
                let known = snapshot.vitals.entry((vitals.operator, vitals.subtask)).or_default();
                if vitals.replaces(known) {
                    *known = vitals;
                }
            }
        }
        ends.into_iter().for_each(|end| snapshot.note_end(end));
        snapshot
    }

    /// Works out what takes the job's graph to tell.
    pub(super) fn settle(&mut self, graph: &Graph, is_batch: bool) {
        self.end_unopened(graph);
        if is_batch {
            self.keep_finishers();
        }
        let mut operators = graph.file().operators.iter();
        self.sources_rewind = operators.all(|it| !it.inputs.is_empty() || it.rewinds);
    }

    pub(super) fn note_end(&mut self, mut end: EndRecord) {
        self.note(&mut end.state, end.written_at);
        self.stored.insert(end.state.id, end.state.clone());
        self.ends.insert(end.state.id, end);
    }

    /// Whether an exception has ended one of the job's tasks, whether or not it then restarted.
    pub fn has_failed(&self) -> bool {
        self.failures.iter().any(|failure| failure.is_fatal)
    }

    /// One worker may tell of a throw, and another that it ended the task.
    fn note_failure(&mut self, failure: Failure) {
        match self.failures.iter_mut().find(|known| known.is_same_throw(&failure)) {
            Some(known) => known.is_fatal |= failure.is_fatal,
            None => self.failures.push(failure),
        }
    }

    /// Whether every source is known to give again what came after a checkpoint, when restored.
    pub(crate) fn sources_rewind(&self) -> bool {
        self.sources_rewind
    }

    /// Whether such sources have been restored from a checkpoint since that time on the wall clock.
    pub(crate) fn has_rewound_since(&self, time: i64) -> bool {
        let mut later = self.deployments.iter().filter(|known| known.started_at > time);
        self.sources_rewind && later.any(|known| known.restored_from.is_some())
    }

    /// A failover after a savepoint may go back beyond it. What was then done again is not what the
    /// savepoint holds, so those attempts are left out.
    pub(super) fn end_at(&mut self, savepoint: u64) {
        let takers: Vec<_> = self.stored.values().filter(|p| p.took(savepoint)).cloned().collect();
        let is_before = |probe: &ProbeState| !takers.iter().any(|taker| probe.follows(taker));
        self.probes.retain(|_, probe| is_before(probe));
        self.stored.retain(|_, probe| is_before(probe));
    }

    /// The checkpoint that the tasks with state among these were restored from, if they agree.
    pub(crate) fn restored_from(&self, id: u64, attempt: u32, started_at: i64) -> Option<u64> {
        let fellows =
            self.deployments.iter().filter(|known| known.includes(id, attempt, started_at));
        let checkpoints: BTreeSet<u64> = fellows.filter_map(|known| known.restored_from).collect();
        checkpoints.first().copied().filter(|_| checkpoints.len() == 1)
    }

    /// Whether a worker that was last heard from then would have been heard from again, if it lived.
    /// One that dozes writes rarely, but no longer does so once it is asked.
    fn is_overdue(&self, heard_at: i64, now: i64) -> bool {
        let is_deaf =
            |asked_at: i64| now.saturating_sub(asked_at.max(heard_at)) >= self.doze + WAKING_MILLIS;
        now.saturating_sub(heard_at) >= silence(self.period)
            || self.doze > 0 && self.asked_at.is_some_and(is_deaf)
    }

    /// Of the subtasks that still run, how many are paused and how many record.
    pub fn paused_and_recording(&self, graph: &Graph) -> (usize, usize) {
        let subtasks = graph.watched_inputs().flat_map(|input| self.subtasks(graph, input));
        let running = subtasks.flatten().filter(|probe| !probe.ended);
        let (paused, recording): (Vec<_>, Vec<_>) = running.partition(|probe| probe.paused);
        (paused.len(), recording.len())
    }

    /// The latest attempt of each subtask of an input; `None` for one whose probe is not known.
    pub(crate) fn subtasks(&self, graph: &Graph, input: usize) -> Vec<Option<&ProbeState>> {
        let attempts = || self.probes.values().filter(|probe| probe.id.input == input);
        let declared = graph.details(graph.inputs()[input].operator).parallelism;
        let latest = attempts().max_by_key(|probe| probe.id.started_at);
        // Flink's own bound, which also keeps a forged file from asking for a huge vector.
        let parallelism =
            latest.map(|probe| probe.parallelism).or(declared).unwrap_or(1).clamp(1, 1 << 15);
        let mut subtasks = vec![None; parallelism as usize];
        for probe in attempts().filter(|probe| probe.parallelism == parallelism) {
            if let Some(slot) = subtasks.get_mut(probe.id.subtask as usize) {
                *slot = Some(probe).filter(|probe| !self.has_started_again(graph, probe));
            }
        }
        subtasks
    }

    /// Whether a later attempt of its subtask runs. That tells of its task before its probes open.
    fn has_started_again(&self, graph: &Graph, probe: &ProbeState) -> bool {
        let ProbeId { input, subtask, attempt, started_at } = probe.id;
        let vitals = self.vitals.get(&(graph.inputs()[input].operator, subtask));
        !probe.has_finished()
            && vitals.is_some_and(|later| {
                !later.ended && later.attempt != attempt && later.started_at > started_at
            })
    }

    /// The subtasks of an operator, at its latest parallelism, as far as they have been heard from.
    pub(crate) fn vitals_of(&self, operator: OperatorId) -> Vec<&Vitals> {
        let all =
            || self.vitals.range((operator, 0)..=(operator, u32::MAX)).map(|(_, vitals)| vitals);
        let parallelism =
            all().max_by_key(|vitals| vitals.started_at).map(|latest| latest.parallelism);
        all().filter(|vitals| Some(vitals.parallelism) == parallelism).collect()
    }

    /// The mappings that the samples at an input suggest.
    pub fn learnt_at(&self, input: InputId) -> BTreeSet<&Learnt> {
        self.stored_at(input).flat_map(|probe| &probe.learnt).collect()
    }

    /// The paths into JSON or a map that the results at an input were seen to have. `None` if there
    /// were results, and none had any.
    pub fn keys_at(&self, input: InputId) -> Option<Vec<String>> {
        let keys: BTreeSet<&String> = self.stored_at(input).flat_map(|probe| &probe.keys).collect();
        let may_have = !keys.is_empty() || self.stored_at(input).all(|probe| probe.recorded == 0);
        may_have.then(|| keys.into_iter().cloned().collect())
    }

    fn stored_at(&self, input: InputId) -> impl Iterator<Item = &ProbeState> {
        self.stored.values().filter(move |probe| probe.id.input == input)
    }

    /// Whether tuples are placed by when they were recorded, for want of event time.
    pub(crate) fn uses_arrival_time(&self, graph: &Graph) -> bool {
        let stamps = || self.vitals.values().filter_map(|vitals| vitals.timestamps.as_ref());
        match graph.timekeeping() {
            Timekeeping::Event => false,
            Timekeeping::Arrival => true,
            Timekeeping::Either => {
                // Vitals count from the latest restart, so the probes speak for earlier attempts.
                let has_stamped =
                    |probe: &ProbeState| probe.progress.clock.is_some() && probe.recorded > 0;
                // What was restored may be recorded before any tuple has come with its timestamp.
                let has_timestamps = |probe: &ProbeState| {
                    probe.progress.clock.is_none() && probe.progress.newest.is_some()
                };
                let probes = || self.probes.values();
                (stamps().any(|stamps| stamps.untimed > 0)
                    || probes().any(has_stamped) && !probes().any(has_timestamps))
                    && stamps().all(|stamps| stamps.span.is_none())
                    && self
                        .vitals
                        .values()
                        .all(|vitals| vitals.watermark.is_none_or(|at| at == END_OF_TIME))
            }
        }
    }

    /// Whether the run goes on. `now` is by the job's wall clock.
    pub fn state(&self, graph: &Graph, now: i64) -> RunState {
        let subtasks: Vec<_> =
            graph.watched_inputs().flat_map(|input| self.subtasks(graph, input)).collect();
        let all =
            |test: fn(&ProbeState) -> bool| subtasks.iter().all(|probe| probe.is_some_and(test));
        if all(ProbeState::has_finished) {
            RunState::Finished
        } else if all(|probe| probe.ended) {
            RunState::Stopped
        } else if !self.has_been_silent(0, now) {
            RunState::Running
        } else {
            RunState::Silent
        }
    }

    /// Whether no worker has given a sign of life for `millis`, and for longer than a living one would.
    pub(crate) fn has_been_silent(&self, millis: i64, now: i64) -> bool {
        now.saturating_sub(self.heard_at) >= millis && self.is_overdue(self.heard_at, now)
    }

    pub(crate) fn is_gone(&self, probe: ProbeId, now: i64) -> bool {
        self.probe_heard_at.get(&probe).is_none_or(|at| self.is_overdue(*at, now))
    }

    /// Takes a probe's word, unless a later one is known, and fills in what it was restored from.
    pub(crate) fn note(&mut self, state: &mut ProbeState, written_at: i64) {
        if self.is_outrun(state.id) {
            return;
        }
        let ProbeId { attempt, started_at, .. } = state.id;
        state.restored_from = state
            .restored_from
            .or_else(|| self.restored_from(state.deployment, attempt, started_at));
        self.heard_at = self.heard_at.max(written_at);
        let heard_at = self.probe_heard_at.entry(state.id).or_insert(written_at);
        *heard_at = written_at.max(*heard_at);
        for refutation in &state.refuted {
            if !self.refuted.iter().any(|known| known.is_of_the_same(refutation)) {
                self.refuted.push(refutation.clone());
            }
        }
        let progress = |s: &ProbeState| {
            let Progress { watermark, newest, epoch, clock, .. } = s.progress;
            (s.ended, watermark, newest, epoch, s.recorded, clock)
        };
        let known = self.probes.entry(state.id).or_insert_with(|| state.clone());
        if progress(state) > progress(known) {
            *known = state.clone();
        }
    }
}
