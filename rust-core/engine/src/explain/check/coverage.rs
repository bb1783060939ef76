//! What a run's tuples reached, by the counts that Flink keeps of each operator.

use std::collections::BTreeSet;

use serde::Serialize;

use super::finding::{Code, Finding};
use super::paths::{Paths, Step};
use super::streams::{Stream, stream_of};
use crate::lang::wording::counted;
use crate::model::graph::{Graph, OperatorId, Relations};
use crate::record::channel::{Run, RunState, Snapshot};

#[derive(Debug, Serialize)]
pub(crate) struct Coverage {
    pub(crate) job: String,
    pub(crate) run: String,
    pub(crate) state: RunState,
    /// Whether the counts leave out what came before a restart or a restore.
    pub(super) partial: bool,
    pub(crate) operators: Vec<Traffic>,
    /// From a source to a sink.
    pub(crate) paths: u64,
    pub(crate) unreached_paths: Paths<Step>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Traffic {
    pub(crate) at: String,
    #[serde(rename = "kind")]
    pub(crate) kind_name: &'static str,
    #[serde(skip)]
    pub(crate) relations: Relations,
    /// These are `None` unless every subtask has been heard from.
    #[serde(rename = "in")]
    pub(crate) taken: Option<u64>,
    #[serde(rename = "out")]
    pub(crate) given: Option<u64>,
}

impl Traffic {
    fn of(graph: &Graph, snapshot: &Snapshot, id: OperatorId) -> Traffic {
        let subtasks = snapshot.vitals_of(id);
        let is_whole =
            subtasks.first().is_some_and(|one| one.parallelism as usize == subtasks.len());
        let counts = subtasks.iter().map(|vitals| (vitals.tuples_in, vitals.tuples_out));
        let sums = counts.reduce(|a, b| (a.0.saturating_add(b.0), a.1.saturating_add(b.1)));
        let (taken, given) = sums.filter(|_| is_whole).unzip();
        Traffic {
            at: graph.name_of(id).into(),
            kind_name: graph.operators()[id].kind_name,
            relations: graph.relations_of(id),
            taken,
            given,
        }
    }

    pub(crate) fn is_reached(&self) -> Option<bool> {
        if self.relations.reads() { self.given } else { self.taken }.map(|count| count > 0)
    }
}

impl Coverage {
    pub(super) fn of<F>(
        run: &Run<F>,
        snapshot: &Snapshot,
        now: i64,
        limit: usize,
    ) -> (Coverage, Vec<Finding>) {
        let graph = &run.graph;
        let operators: Vec<_> =
            (0..graph.operators().len()).map(|id| Traffic::of(graph, snapshot, id)).collect();
        let empty = empty_streams(graph, &operators);
        let (paths, unreached_paths) = paths(graph, &empty, limit);
        let coverage = Coverage {
            job: run.info.job.clone(),
            run: run.info.run.clone(),
            state: snapshot.state(graph, now),
            partial: run.was_restored(snapshot) || snapshot.vitals.values().any(|v| v.attempt > 0),
            operators,
            paths,
            unreached_paths,
        };
        let findings = coverage.findings(graph, &empty);
        (coverage, findings)
    }

    /// What the counts leave out, as the end of a sentence.
    pub(crate) fn caveat(&self) -> &'static str {
        match (self.partial, self.state.has_ended()) {
            (true, _) => " since it last started",
            (false, false) => " so far",
            (false, true) => "",
        }
    }

    fn findings(&self, graph: &Graph, empty: &BTreeSet<Stream>) -> Vec<Finding> {
        let (mut findings, read, when) = (vec![], graph.streams_read(), self.caveat());
        for id in graph.in_order() {
            let traffic @ Traffic { at, relations, taken, given, .. } = &self.operators[id];
            let mut add =
                |code, message, help| findings.push(Finding::new(graph, code, id, message, help));
            if traffic.is_reached() == Some(false) {
                let (message, help) = if relations.reads() {
                    (format!("{at} emitted no record{when}"), "check its input")
                } else {
                    (format!("no record reached {at}{when}"), "add input that takes this path")
                };
                add(Code::UnreachedOperator, message, help);
                continue;
            }
            let unused: BTreeSet<_> =
                graph.edges_into(id).map(|(_, edge)| stream_of(edge)).collect();
            for stream in unused.intersection(empty) {
                let message =
                    format!("no record came to {at} from {}{when}", graph.step(*stream, None));
                add(Code::UnreachedPath, message, "add input that takes this path");
            }
            // Flink does not count what nothing reads.
            let is_counted = relations.rejects() && read.contains(&(id, 0));
            match taken.zip(*given).filter(|_| is_counted) {
                Some((taken, 0)) => add(
                    Code::FilterPassedNothing,
                    format!(
                        "{at} dropped everything that it received{when}: {}",
                        counted(taken, "record")
                    ),
                    "erebus ask shows what it dropped, and why",
                ),
                Some((taken, given)) if given >= taken => add(
                    Code::FilterPassedEverything,
                    format!(
                        "{at} passed on everything that it received{when}: {}",
                        counted(taken, "record")
                    ),
                    "add input that it should drop, or remove it",
                ),
                _ => {}
            }
        }
        findings
    }
}

/// Those known to have carried nothing. Flink has no count of a side output, so that is known by
/// its readers alone.
fn empty_streams(graph: &Graph, counts: &[Traffic]) -> BTreeSet<Stream> {
    let mut empty = BTreeSet::new();
    for id in 0..counts.len() {
        let edges = || graph.edges_into(id).map(|(_, edge)| edge);
        let is_plain = |from: OperatorId| graph.operators()[from].tags.is_empty();
        // It is reached by those alone, if they gave all that it took.
        let plain = edges().filter(|edge| is_plain(edge.from)).map(|edge| counts[edge.from].given);
        let by_plain = plain.reduce(|a, b| Some(a?.saturating_add(b?))).unwrap_or(Some(0));
        let has_no_more = counts[id].taken.is_some() && counts[id].taken == by_plain;
        let is_empty = |&(from, output): &Stream| {
            output == 0 && counts[from].given == Some(0)
                || counts[id].taken == Some(0)
                || has_no_more && !is_plain(from)
        };
        empty.extend(edges().map(stream_of).filter(is_empty));
    }
    empty
}

/// How many there are, and those with an empty stream on them.
fn paths(graph: &Graph, empty: &BTreeSet<Stream>, limit: usize) -> (u64, Paths<Step>) {
    let ranks = graph.ranks();
    let feeders = |stream| graph.ways_to(stream).map(|(_, edge, _)| stream_of(edge));
    let mut after_empty = empty.clone();
    for id in graph.in_order() {
        for stream in (0..=graph.operators()[id].tags.len()).map(|output| (id, output)) {
            if feeders(stream).any(|from| after_empty.contains(&from)) {
                after_empty.insert(stream);
            }
        }
    }
    // The flag says that the path has yet to meet an empty stream, going upstream.
    let node = |stream: Stream, needs_one: bool| {
        let node = (ranks[stream.0], stream, needs_one && !empty.contains(&stream));
        (!needs_one || after_empty.contains(&stream)).then_some(node)
    };
    let paths = |needs_one, limit| {
        let ends: Vec<_> = graph.sinks().filter_map(|sink| node((sink, 0), needs_one)).collect();
        Paths::to(
            &ends,
            |(_, stream, needs_one)| feeders(*stream).filter_map(|s| node(s, *needs_one)).collect(),
            limit,
            |(_, stream, _)| graph.step(*stream, None),
        )
    };
    (paths(false, 0).count, paths(true, limit))
}
