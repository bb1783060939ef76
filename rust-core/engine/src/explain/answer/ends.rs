//! The two ends of a job: what its sources gave, and whether its sink has committed.

use serde::Serialize;

use super::Finding;
use crate::lang::time::{Span, TimeSet};
use crate::model::graph::{Endpoint, InputId};
use crate::model::translate::{Role, Translated};
use crate::record::channel::{Activity, Run, RunState, Snapshot, Vitals};

/// A source on the way to the results, or an operator that assigns timestamps.
#[derive(Debug, Clone)]
pub struct Intake {
    pub at: String,
    /// What the graph file calls its kind.
    pub kind_name: &'static str,
    /// Whether it is a source, rather than an assigner of timestamps.
    pub is_source: bool,
    pub total: u64,
    /// The least and the most that it gave in the time that could matter, if that time is known.
    pub in_range: Option<(u64, u64)>,
    /// That time, as far as it is known.
    pub(super) range: Option<Span>,
    pub seen: Option<Span>,
    /// The longest stretch of that time in which it gave nothing, if that stands out.
    pub hole: Option<Span>,
    /// What a source reads.
    pub(crate) endpoint: Option<Endpoint>,
    /// The line that added a source.
    pub location: Option<String>,
    /// Whether a subtask is unheard of, or counts only from a restart.
    pub is_partial: bool,
    /// At a source, how many records it read before decoding them, if all its subtasks tell.
    pub read: Option<u64>,
    /// The least that its decoder can have given nothing for.
    pub skipped: u64,
    /// Whether it is a source that was stopped before its input ended.
    pub(crate) was_stopped: bool,
    /// Whether it is a source that has more to read, and is not waiting for input.
    pub(crate) is_behind: bool,
}

impl Vitals {
    /// A subtask that has given nothing has no count to tell from that of a source which keeps none.
    fn read(&self) -> Option<u64> {
        self.records_read.or((self.tuples_out == 0).then_some(0))
    }

    /// A source that is at work may have one record in hand.
    fn skipped(&self) -> u64 {
        let in_hand = !self.ended && self.activity != Some(Activity::Idle);
        self.records_read.unwrap_or(0).saturating_sub(self.tuples_out + u64::from(in_hand))
    }
}

impl Intake {
    /// Whether it is known to have passed on a tuple for each record that it took.
    pub(crate) fn gave_all_it_read(&self) -> bool {
        !self.is_source || !self.is_partial && self.read == Some(self.total) && self.skipped == 0
    }

    pub(super) fn all<F>(
        run: &Run<F>,
        snapshot: &Snapshot,
        translated: &[Translated],
        asked: Span,
    ) -> Vec<Intake> {
        let graph = &run.graph;
        let origins = (0..graph.operators().len()).filter(|id| graph.is_origin(*id));
        let intakes = origins.filter_map(|id| {
            let reads_it =
                |input: &InputId| graph.inputs()[*input].edges.iter().any(|edge| edge.from == id);
            let readers = graph.true_inputs().filter(reads_it).map(|input| &translated[input]);
            let readers: Vec<_> = readers.filter(|reader| reader.role != Role::Elsewhere).collect();
            let time = TimeSet::of(readers.iter().flat_map(|reader| reader.predicate.times()));
            let is_known =
                (!time.is_all() || asked == Span::ALL) && !snapshot.uses_arrival_time(graph);
            let subtasks = snapshot.vitals_of(id);
            let histograms = || subtasks.iter().filter_map(|vitals| vitals.timestamps.as_ref());
            let counts = histograms().map(|timestamps| timestamps.count_within(&time));
            let is_source = graph.operators()[id].relations.reads();
            let any_source =
                |test: fn(&Vitals) -> bool| is_source && subtasks.iter().copied().any(test);
            let probes = graph.operators()[id]
                .messages
                .into_iter()
                .flat_map(|it| snapshot.subtasks(graph, it));
            let recorded = probes.flatten().map(|probe| probe.recorded);
            (!readers.is_empty()).then(|| Intake {
                at: graph.operators()[id].name.clone(),
                kind_name: graph.operators()[id].kind_name,
                is_source,
                total: subtasks.iter().map(|vitals| vitals.tuples_out).sum(),
                in_range: counts.reduce(|a, b| (a.0 + b.0, a.1 + b.1)).filter(|_| is_known),
                range: time.hull().filter(|_| is_known),
                seen: histograms().filter_map(|timestamps| timestamps.span).reduce(Span::hull),
                hole: hole(
                    histograms().flat_map(|it| it.counts()).map(|(span, _)| span).collect(),
                    &time,
                )
                .filter(|_| is_known),
                endpoint: graph.details(id).endpoint.clone(),
                location: graph.details(id).location.clone(),
                is_partial: subtasks
                    .first()
                    .is_none_or(|first| first.parallelism as usize != subtasks.len())
                    || subtasks.iter().any(|vitals| vitals.attempt > 0)
                    || run.was_restored(snapshot),
                read: (subtasks.iter().map(|vitals| vitals.read()).sum::<Option<u64>>())
                    .filter(|_| subtasks.iter().any(|vitals| vitals.records_read.is_some())),
                skipped: recorded
                    .sum::<u64>()
                    .max(subtasks.iter().map(|vitals| vitals.skipped()).sum()),
                was_stopped: any_source(|own| {
                    own.ended && !own.finished_before && !own.has_finished()
                }),
                is_behind: any_source(|own| {
                    !own.ended && own.activity.is_some_and(|it| it != Activity::Idle)
                }),
            })
        });
        intakes.collect()
    }
}

/// The longest gap among `buckets` of timestamps that reaches into `time`, if it dwarfs the usual one.
fn hole(mut buckets: Vec<Span>, time: &TimeSet) -> Option<Span> {
    const TIMES_THE_USUAL: i64 = 5;
    const LEAST_BUCKETS: usize = 6;
    buckets.sort_unstable();
    let (mut reached, mut gaps, mut steps) = (*buckets.first()?, vec![], vec![]);
    for next in &buckets[1..] {
        gaps.extend(Span::new(reached.last.saturating_add(1), next.first.saturating_sub(1)));
        steps.extend(Some(next.first.saturating_sub(reached.first)).filter(|step| *step > 0));
        reached = Span { first: next.first, last: next.last.max(reached.last) };
    }
    steps.sort_unstable();
    let usual = steps.get(steps.len() / 2).filter(|_| steps.len() + 1 >= LEAST_BUCKETS)?;
    let length = |gap: &Span| gap.last.saturating_sub(gap.first);
    let longest = gaps.into_iter().filter(|gap| time.overlaps(*gap)).max_by_key(length)?;
    (length(&longest) >= usual.saturating_mul(TIMES_THE_USUAL).max(1000)).then_some(longest)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Uncommitted {
    CheckpointingOff,
    NoCheckpointSince,
    /// The job has finished, and was told to take no checkpoint after that.
    NoFinalCheckpoint,
    /// BATCH mode has no checkpoints, and the sink commits on nothing else.
    Batch,
    /// In BATCH mode the sink commits when its input ends, which it has not.
    NotEnded,
    /// The job has finished, and the sink never closes the file that it was writing.
    OpenFile,
    /// The sink does not commit, but may buffer, and Flink has never told it to flush.
    NeverFlushed,
}

/// Results that have reached a sink, and that no reader of its output can see.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Pending {
    pub at: String,
    pub count: u64,
    pub cause: Uncommitted,
}

impl Pending {
    pub(super) fn at<F>(
        run: &Run<F>,
        snapshot: &Snapshot,
        state: RunState,
        results: &Finding,
    ) -> Option<Pending> {
        let (graph, info, witness) = (&run.graph, &run.info, results.input);
        let is_fed = |sink: &InputId| {
            *sink == witness
                || graph.before_serialising(*sink).is_some_and(|(input, _)| input == witness)
        };
        let details = |sink: InputId| graph.details(graph.inputs()[sink].operator);
        let has_finished = state == RunState::Finished;
        let Some(sink) = graph.sink_inputs().filter(is_fed).map(details).find(|sink| sink.commits)
        else {
            // Flink flushes a sink at each checkpoint, and when its input ends.
            let is_unflushed = |sink: &InputId| {
                let mut probes = snapshot.probes.values().filter(|probe| probe.id.input == *sink);
                snapshot.vitals_of(graph.inputs()[*sink].operator).iter().any(|it| it.flushes)
                    && probes.all(|probe| probe.progress.epoch == 0 && !probe.has_finished())
            };
            let at = details(graph.sink_inputs().filter(is_fed).find(is_unflushed)?).name.clone();
            let pending = Pending { at, count: results.certain, cause: Uncommitted::NeverFlushed };
            return (results.certain > 0).then_some(pending);
        };
        let cause = if info.batch || !info.checkpointing {
            match (info.batch, sink.commits_at_end) {
                (_, true) if has_finished => return None,
                (true, true) => Uncommitted::NotEnded,
                (true, false) => Uncommitted::Batch,
                (false, _) => Uncommitted::CheckpointingOff,
            }
        } else if !has_finished {
            Uncommitted::NoCheckpointSince
        } else if sink.leaves_files_open {
            Uncommitted::OpenFile
        } else if !info.final_checkpoint {
            Uncommitted::NoFinalCheckpoint
        } else {
            return None;
        };
        // An open file may also hold results from before the last checkpoint.
        let count =
            if cause == Uncommitted::OpenFile { results.certain } else { results.unsettled };
        (count > 0).then(|| Pending { at: sink.name.clone(), count, cause })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_gap_that_dwarfs_the_others_is_a_hole() {
        let hole_in = |seconds: &[i64], time: &TimeSet| {
            hole(
                seconds.iter().map(|it| Span { first: it * 1000, last: it * 1000 }).collect(),
                time,
            )
        };
        let (broken, all) = ([0, 1, 2, 3, 40, 41, 42], TimeSet::all());
        assert_eq!(hole_in(&broken, &all), Span::new(3_001, 39_999));
        assert_eq!(hole_in(&broken, &TimeSet::of(Span::new(0, 2_000))), None);
        assert_eq!(hole_in(&[0, 10, 20, 30, 60, 70, 80], &all), None);
        assert_eq!(hole_in(&[0, 1, 40], &all), None);
    }
}
