//! Reads a run's folder. A file that cannot be trusted is noted and skipped.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::layout::{self, NumberedName};
use super::{
    EndRecord, Expectation, ProbeId, ProbeState, Progress, Report, RunInfo, STARTUP_ID, Size,
    Status, Vitals, parse,
};
use crate::batch::{self, Batch};
use crate::error::{Error, Result};
use crate::graph::{Graph, OperatorId, Refutation, Timekeeping};
use crate::time::END_OF_TIME;

/// A worker writes its status every second; one that has not for this long is taken to be gone.
const SILENCE_MILLIS: i64 = 10_000;

/// A run's folder, wherever it is kept.
pub trait Files {
    /// The names in a folder, and none if there is no such folder.
    fn list(&self, folder: &str) -> Result<Vec<String>>;
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>>;
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Damage {
    pub file: String,
    pub problem: String,
}

pub struct Run<F> {
    pub files: F,
    pub info: RunInfo,
    pub graph: Graph,
    /// By input, the newest timestamp that earlier runs of the job saw.
    pub(crate) inherited: BTreeMap<usize, i64>,
}

/// What the probes of a run last said of themselves.
#[derive(Debug, Default)]
pub struct Snapshot {
    pub probes: BTreeMap<ProbeId, ProbeState>,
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
    pub damage: Vec<Damage>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RunState {
    Running,
    /// Its input ended.
    Finished,
    /// It was cancelled, interrupted or failed, and wrote its history.
    Stopped,
    /// It has not been heard from, and wrote no end.
    Silent,
}

impl RunState {
    pub fn name(self) -> &'static str {
        match self {
            RunState::Running => "running",
            RunState::Finished => "finished",
            RunState::Stopped => "stopped",
            RunState::Silent => "silent",
        }
    }

    pub fn has_ended(self) -> bool {
        matches!(self, RunState::Finished | RunState::Stopped)
    }
}

impl Snapshot {
    /// The latest attempt of each subtask of an input; `None` for one never heard from.
    pub fn subtasks(&self, graph: &Graph, input: usize) -> Vec<Option<&ProbeState>> {
        let attempts = || self.probes.values().filter(|probe| probe.id.input == input);
        let declared = graph.details(graph.inputs()[input].operator).parallelism;
        let latest = attempts().max_by_key(|probe| probe.id.started_at);
        // Flink's own bound, which also keeps a forged file from asking for a huge vector.
        let parallelism =
            latest.map(|probe| probe.parallelism).or(declared).unwrap_or(1).clamp(1, 1 << 15);
        let mut subtasks = vec![None; parallelism as usize];
        for probe in attempts().filter(|probe| probe.parallelism == parallelism) {
            if let Some(slot) = subtasks.get_mut(probe.id.subtask as usize) {
                *slot = Some(probe);
            }
        }
        subtasks
    }

    /// The subtasks of an operator, at its latest parallelism, as far as they have been heard from.
    pub(crate) fn vitals_of(&self, operator: OperatorId) -> Vec<&Vitals> {
        let all =
            || self.vitals.range((operator, 0)..=(operator, u32::MAX)).map(|(_, vitals)| vitals);
        let parallelism =
            all().max_by_key(|vitals| vitals.started_at).map(|latest| latest.parallelism);
        all().filter(|vitals| Some(vitals.parallelism) == parallelism).collect()
    }

    /// Whether tuples are placed by when they were recorded, for want of event time.
    pub fn uses_arrival_time(&self, graph: &Graph) -> bool {
        let stamps = || self.vitals.values().filter_map(|vitals| vitals.timestamps.as_ref());
        match graph.timekeeping() {
            Timekeeping::Event => false,
            Timekeeping::Arrival => true,
            Timekeeping::Either => {
                stamps().any(|stamps| stamps.untimed > 0)
                    && stamps().all(|stamps| stamps.span.is_none())
                    && self
                        .vitals
                        .values()
                        .all(|vitals| vitals.watermark.is_none_or(|at| at == END_OF_TIME))
            }
        }
    }

    pub fn state(&self, graph: &Graph, now: i64) -> RunState {
        let subtasks: Vec<_> =
            graph.watched_inputs().flat_map(|input| self.subtasks(graph, input)).collect();
        let all =
            |test: fn(&ProbeState) -> bool| subtasks.iter().all(|probe| probe.is_some_and(test));
        if all(|probe| probe.ended && probe.progress.watermark == Some(END_OF_TIME)) {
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
    pub fn has_been_silent(&self, millis: i64, now: i64) -> bool {
        now.saturating_sub(self.heard_at) >= millis.max(SILENCE_MILLIS)
    }

    pub(crate) fn is_gone(&self, probe: ProbeId, now: i64) -> bool {
        self.probe_heard_at.get(&probe).is_none_or(|at| now.saturating_sub(*at) >= SILENCE_MILLIS)
    }

    /// Takes a probe's word, unless a later one is known.
    pub(crate) fn note(&mut self, state: &ProbeState, written_at: i64) {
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

impl<F: Files> Run<F> {
    pub fn open(files: F) -> Result<Run<F>> {
        let read = |path: &str| files.read(path)?.ok_or_else(|| Error::input("it is missing"));
        let damaged =
            |path: &'static str| move |error: Error| error.within(format!("cannot use {path}"));
        let info: RunInfo =
            read(layout::RUN).and_then(|json| parse(&json)).map_err(damaged(layout::RUN))?;
        let graph = read(layout::GRAPH).and_then(|json| {
            verify(&json, Some(info.graph_checksum))?;
            Graph::from_json(&String::from_utf8_lossy(&json))
        });
        Ok(Run {
            info,
            graph: graph.map_err(damaged(layout::GRAPH))?,
            files,
            inherited: BTreeMap::new(),
        })
    }

    pub fn snapshot(&self) -> Result<Snapshot> {
        let mut snapshot = Snapshot { heard_at: self.info.submitted_at, ..Snapshot::default() };
        for status in self.latest::<Status>(layout::STATUS, &mut snapshot.damage)? {
            snapshot.history.tuples += status.history.tuples;
            snapshot.history.bytes += status.history.bytes;
            snapshot.heard_at = snapshot.heard_at.max(status.written_at);
            status.probes.iter().for_each(|probe| snapshot.note(probe, status.written_at));
            for vitals in status.operators {
                let known = snapshot.vitals.entry((vitals.operator, vitals.subtask)).or_default();
                if vitals.started_at >= known.started_at {
                    *known = vitals;
                }
            }
        }
        for end in self.latest::<EndRecord>(layout::ENDS, &mut snapshot.damage)? {
            snapshot.note(&end.state, end.written_at);
            snapshot.ends.insert(end.state.id, end);
        }
        Ok(snapshot)
    }

    /// Those in [`layout::ASKED`] or [`layout::ACTIVE`], oldest first.
    pub fn expectations(&self, folder: &str, damage: &mut Vec<Damage>) -> Result<Vec<Expectation>> {
        let mut found = vec![];
        for id in self.files.list(folder)?.iter().filter_map(|name| layout::expectation_id(name)) {
            let file = layout::expectation(folder, id);
            match self.files.read(&file)?.map(|json| parse::<Expectation>(&json)) {
                Some(Ok(expectation)) if expectation.id == id => found.push(expectation),
                Some(Ok(_)) => damage.push(Damage { file, problem: "it holds another id".into() }),
                Some(Err(error)) => damage.push(Damage { file, problem: error.message().into() }),
                None => {}
            }
        }
        if folder == layout::ASKED {
            found.extend(self.info.startup.clone());
        }
        found.sort_by_key(|expectation| expectation.asked_at);
        Ok(found)
    }

    /// Whether workers should be evaluating it.
    pub fn is_active(&self, expectation: &Expectation, now: i64) -> Result<bool> {
        let names = self.files.list(layout::ACTIVE)?;
        let listed = match expectation.id.as_str() {
            STARTUP_ID => !names.iter().any(|name| name == layout::STARTUP_WITHDRAWN),
            id => names.iter().any(|name| layout::expectation_id(name) == Some(id)),
        };
        Ok(listed && expectation.expires_at.is_none_or(|at| now < at))
    }

    pub(crate) fn reports(&self, id: &str, damage: &mut Vec<Damage>) -> Result<Vec<Report>> {
        self.latest(&layout::reports(id), damage)
    }

    /// The newest file of each series in a folder.
    fn latest<T: DeserializeOwned>(
        &self,
        folder: &str,
        damage: &mut Vec<Damage>,
    ) -> Result<Vec<T>> {
        const ATTEMPTS: usize = 5;
        let mut found = BTreeMap::new();
        for _ in 0..ATTEMPTS {
            let mut superseded = false;
            for (series, mut files) in self.series(folder)? {
                let Some((_, name)) = files.pop_last().filter(|_| !found.contains_key(&series))
                else {
                    continue;
                };
                match self.read_checked(folder, &name, parse::<T>) {
                    Some(read) => {
                        drop(found.insert(series, read.map_err(|found| damage.push(found)).ok()))
                    }
                    None => superseded = true,
                }
            }
            if !superseded {
                break;
            }
        }
        Ok(found.into_values().flatten().collect())
    }

    /// File names by series and number.
    pub(crate) fn series(&self, folder: &str) -> Result<BTreeMap<String, BTreeMap<u64, String>>> {
        let mut series: BTreeMap<String, BTreeMap<u64, String>> = BTreeMap::new();
        for name in self.files.list(folder)? {
            if let Some(parsed) = NumberedName::parse(&name) {
                series.entry(parsed.series.into()).or_default().insert(parsed.number, name.clone());
            }
        }
        Ok(series)
    }

    /// One of a probe's Arrow files. `listed` is what [`Self::series`] gave for `folder`.
    pub(crate) fn batches(
        &self,
        folder: &str,
        listed: &BTreeMap<String, BTreeMap<u64, String>>,
        probe: ProbeId,
        number: u64,
    ) -> std::result::Result<Vec<Arc<Batch>>, Damage> {
        let series = layout::probe_series(probe);
        let schema = |reason| self.graph.recorded_schema(probe.input, reason);
        let name = listed.get(&series).and_then(|files| files.get(&number));
        name.and_then(|name| self.read_checked(folder, name, |bytes| batch::decode(bytes, schema)))
            .unwrap_or_else(|| {
                Err(Damage {
                    file: format!("{folder}/{series}.{number}.*"),
                    problem: "it is missing".into(),
                })
            })
    }

    /// `None` if the file has gone since it was listed.
    fn read_checked<T>(
        &self,
        folder: &str,
        name: &str,
        decode: impl FnOnce(&[u8]) -> Result<T>,
    ) -> Option<std::result::Result<T, Damage>> {
        let file = format!("{folder}/{name}");
        let decoded = self.files.read(&file).transpose()?.and_then(|bytes| {
            verify(&bytes, NumberedName::parse(name).map(|name| name.checksum))?;
            decode(&bytes)
        });
        Some(decoded.map_err(|error| Damage { file, problem: error.message().into() }))
    }
}

fn verify(content: &[u8], checksum: Option<u32>) -> Result<()> {
    match checksum == Some(crc32fast::hash(content)) {
        true => Ok(()),
        false => Err(Error::input("its content does not match its checksum")),
    }
}
