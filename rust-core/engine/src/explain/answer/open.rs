//! What the operators on the way to the results still hold: windows, timers and calls.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::Finding;
use super::waiting::{QUIET_MILLIS, blocked, cut_off, still_for};
use crate::lang::time::END_OF_TIME;
use crate::model::graph::{InputId, OperatorId};
use crate::model::translate::{Role, Target, Translated};
use crate::record::channel::{Activity, Awaited, Holdings, ProbeState, Run, Snapshot, Vitals};

/// Something that an operator holds, and that could still give such a result.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Open {
    /// The operator's name.
    pub at: String,
    pub kind: OpenKind,
    /// When it is due, by the clock of its kind: the last window that fits, or the next timer.
    pub due: Option<i64>,
    #[serde(skip)]
    pub(super) input: InputId,
    /// One that holds it.
    #[serde(skip)]
    pub(super) subtask: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum OpenKind {
    /// An event-time window, or the tuples that an interval join keeps for their partners.
    Window,
    EventTimer,
    /// A timer or a window in processing time.
    ProcessingTimer,
    /// A window that its tuples fire, such as a count window.
    Trigger,
    /// An asynchronous call.
    Call,
    /// Rows of SQL that wait for their mini-batch to end.
    MiniBatch,
}

impl Open {
    /// The watermark that it waits for, if it waits for one.
    pub(super) fn awaits_watermark(&self) -> Option<i64> {
        let goes_by_event_time = matches!(self.kind, OpenKind::Window | OpenKind::EventTimer);
        goes_by_event_time.then_some(self.due.unwrap_or(END_OF_TIME))
    }
}

/// The part of a running or ended job that leads to the results which are asked about.
pub(super) struct Way<'a, F> {
    pub(super) run: &'a Run<F>,
    pub(super) snapshot: &'a Snapshot,
    pub(super) target: Target,
    pub(super) translated: &'a [Translated],
    pub(super) witnesses: Vec<&'a Finding>,
    /// By input, how its subtasks stood when they answered, if they all have.
    pub(super) answered: BTreeMap<InputId, Vec<&'a ProbeState>>,
    /// The operators that are known to have nothing open for the question's keys.
    pub(super) idle: &'a BTreeSet<OperatorId>,
}

impl<F> Way<'_, F> {
    /// The inputs at which a tuple could lead to such a result, upstream first.
    fn inputs(&self) -> impl Iterator<Item = InputId> {
        self.run.graph.true_inputs().filter(|input| {
            let Translated { role, predicate, .. } = &self.translated[*input];
            *role != Role::Elsewhere && !predicate.is_unsatisfiable()
        })
    }

    fn subtasks_at(&self, input: InputId) -> Vec<&Vitals> {
        self.snapshot.vitals_of(self.run.graph.inputs()[input].operator)
    }

    /// The lowest at the results.
    pub(super) fn watermark(&self) -> Option<i64> {
        self.witnesses.iter().map(|witness| witness.watermark).min().flatten()
    }

    /// Whether an operator on the way waits for watermarks.
    pub(super) fn needs_watermarks(&self) -> bool {
        self.inputs().any(|input| {
            let has_timer =
                |vitals: &&Vitals| vitals.holdings().is_some_and(|h| h.event_timer.is_some());
            self.run.graph.waits_for_watermarks(self.run.graph.inputs()[input].operator)
                || self.subtasks_at(input).iter().any(has_timer)
        })
    }

    /// Whether the last watermark reached the results a while ago, although their input goes on.
    pub(super) fn is_at_maximum(&self) -> bool {
        let has_it = |vitals: &&Vitals| {
            vitals.watermark == Some(END_OF_TIME) && still_for(vitals) >= QUIET_MILLIS
        };
        let subtasks = self.snapshot.vitals_of(self.target.operator(&self.run.graph));
        !subtasks.is_empty() && subtasks.iter().all(has_it) && self.needs_watermarks()
    }

    /// The first thing on the way that is still open. A busy operator always has some call open, so
    /// one that is not overdue comes last.
    pub(super) fn open(&self) -> Option<Open> {
        let is_at_maximum = self.is_at_maximum();
        let holding = || self.inputs().filter(|input| self.may_hold_back(*input));
        let call = |input, subtask| self.describe(input, OpenKind::Call, None, subtask);
        let lasting = holding().find_map(|input| {
            let overdue = self.overdue().find(|(at, ..)| *at == input);
            (overdue.map(|(_, subtask, _)| call(input, subtask)))
                .or_else(|| self.open_in_event_time(input).filter(|_| !is_at_maximum))
                .or_else(|| self.open_otherwise(input))
        });
        let has_calls = |vitals: &&Vitals| {
            !vitals.has_finished() && vitals.holdings().is_some_and(|holds| holds.has_calls)
        };
        lasting.or_else(|| {
            holding().find_map(|input| {
                Some(call(input, self.subtasks_at(input).into_iter().find(has_calls)?.subtask))
            })
        })
    }

    /// Each tuple whose answer is overdue, with its input and its subtask.
    pub(super) fn overdue(&self) -> impl Iterator<Item = (InputId, u32, &Awaited)> {
        let states = self.answered.values().flatten();
        states
            .filter_map(|state| Some((state.id.input, state.id.subtask, state.awaited.as_deref()?)))
    }

    /// A tuple that a window sends aside as late goes on at once, and a result has arrived.
    fn may_hold_back(&self, input: InputId) -> bool {
        let (graph, translated) = (&self.run.graph, &self.translated[input]);
        translated.role != Role::Witness
            && !self.idle.contains(&graph.inputs()[input].operator)
            && !translated.leads_only_by_late_tuples(graph, input)
    }

    fn describe(&self, input: InputId, kind: OpenKind, due: Option<i64>, subtask: u32) -> Open {
        Open { at: self.run.graph.operator_at(input).name.clone(), kind, due, input, subtask }
    }

    fn open_in_event_time(&self, input: InputId) -> Option<Open> {
        let graph = &self.run.graph;
        let operator = graph.inputs()[input].operator;
        let range = self.translated[input].predicate.time_range()?;
        let has_windows = graph.has_event_time_windows(operator);
        let window_until = |last: i64| {
            let due = graph.done_with(input, last);
            let is_open = self.watermark_past(input) < Some(due);
            is_open.then(|| self.describe(input, OpenKind::Window, Some(due), 0))
        };
        if has_windows && range.to().is_some() {
            return window_until(range.last);
        }
        // A restored operator holds tuples that its probes have not seen.
        let has_seen_all =
            |states: &&Vec<&ProbeState>| states.iter().all(|state| state.restored_from.is_none());
        if let Some(states) = self.answered.get(&input).filter(has_seen_all)
            && has_windows
            && graph.tells_when_done(input)
        {
            let newest = states.iter().filter_map(|state| state.progress.newest).max();
            return window_until(newest.filter(|newest| *newest >= range.first)?);
        }
        let kind = if has_windows { OpenKind::Window } else { OpenKind::EventTimer };
        let timers =
            self.subtasks_at(input).into_iter().filter_map(|vitals| match vitals.holdings() {
                _ if graph.details(operator).timeless || vitals.watermark == Some(END_OF_TIME) => {
                    None
                }
                Some(holds) => Some((Some(holds.event_timer?), vitals.subtask)),
                None if graph.waits_for_watermarks(operator) => Some((None, vitals.subtask)),
                None => None,
            });
        timers.min().map(|(due, subtask)| self.describe(input, kind, due, subtask))
    }

    /// A timer of the user's own on the way, which may give a result behind the watermark.
    pub(super) fn own_timer(&self) -> Option<Open> {
        self.inputs().filter(|input| self.may_hold_back(*input)).find_map(|input| {
            self.subtasks_at(input).into_iter().filter(|vitals| !vitals.ended).find_map(|vitals| {
                let due = vitals.holdings()?.own_timer?;
                Some(self.describe(input, OpenKind::ProcessingTimer, Some(due), vitals.subtask))
            })
        })
    }

    fn open_otherwise(&self, input: InputId) -> Option<Open> {
        let details = self.run.graph.details(self.run.graph.inputs()[input].operator);
        self.subtasks_at(input).into_iter().find_map(|vitals| {
            let (kind, due) = match vitals.holdings() {
                _ if vitals.has_finished() => return None,
                Some(Holdings { has_mini_batch: true, .. }) => (OpenKind::MiniBatch, None),
                Some(
                    Holdings { processing_timer: due @ Some(_), .. }
                    | Holdings { own_timer: due @ Some(_), .. },
                ) => (OpenKind::ProcessingTimer, due),
                _ if details.timeless && vitals.tuples_in > 0 => (OpenKind::Trigger, None),
                None if details.processing_time => (OpenKind::ProcessingTimer, None),
                _ => return None,
            };
            Some(self.describe(input, kind, due, vitals.subtask))
        })
    }

    /// The slowest witness if it gets the same watermarks as `input` does, or else `input`. A
    /// watermark follows what it has fired, so only there does it show that the results have come.
    pub(super) fn last_to_hear(&self, input: InputId) -> InputId {
        let graph = &self.run.graph;
        let origins = |input: InputId| graph.origins_of(graph.inputs()[input].operator);
        let slowest = self.witnesses.iter().min_by_key(|witness| witness.watermark);
        let slowest = slowest.map(|witness| witness.input);
        slowest.filter(|witness| origins(*witness) == origins(input)).unwrap_or(input)
    }

    /// The watermark up to which all that the operator at `input` gives is known to have come.
    fn watermark_past(&self, input: InputId) -> Option<i64> {
        match self.answered.get(&self.last_to_hear(input)) {
            Some(states) => states.iter().map(|state| state.progress.watermark).min(),
            None => self.subtasks_at(input).iter().map(|vitals| vitals.watermark).min(),
        }
        .flatten()
    }

    /// The subtask to blame, with its input, if a task on the way stands still in the middle of its
    /// work, or was stopped there.
    pub(super) fn hung_call(&self) -> Option<(InputId, &Vitals)> {
        let graph = &self.run.graph;
        self.inputs().find_map(|input| {
            let is_awaited = self.has_yet_to_receive(graph.inputs()[input].operator);
            let holder = self.subtasks_at(input).into_iter().find_map(|vitals| {
                // With no tuple in hand it is in a timer or a window, or else in a source's reader.
                let is_firing =
                    vitals.activity == Some(Activity::Busy) && !self.reads_a_source(vitals);
                let stuck = blocked(self.snapshot, vitals);
                let stuck = stuck.filter(|holder| is_awaited || is_firing || holder.is_at_work());
                stuck.or_else(|| cut_off(self.snapshot, vitals, is_firing))
            })?;
            Some((input, holder))
        })
    }

    /// Whether its task starts with a source.
    fn reads_a_source(&self, member: &Vitals) -> bool {
        let mut task = self.snapshot.vitals.values().filter(|other| other.chain == member.chain);
        task.any(|vitals| self.run.graph.edges_into(vitals.operator).next().is_none())
    }

    /// Whether a source on the way was stopped before the end of an input that has one.
    pub(super) fn has_left_input_unread(&self) -> bool {
        let graph = &self.run.graph;
        let feeders = self.inputs().flat_map(|input| &graph.inputs()[input].edges);
        let bounded = feeders.filter(|edge| graph.details(edge.from).bounded);
        let mut subtasks = bounded.flat_map(|edge| self.snapshot.vitals_of(edge.from));
        subtasks.any(|vitals| vitals.ended && !vitals.finished_before && !vitals.has_finished())
    }

    pub(super) fn is_in_flight(&self) -> bool {
        self.inputs().any(|input| self.has_yet_to_receive(self.run.graph.inputs()[input].operator))
    }

    /// Whether other tasks have given the operator more tuples than it has taken.
    fn has_yet_to_receive(&self, operator: OperatorId) -> bool {
        let graph = &self.run.graph;
        let own = self.snapshot.vitals_of(operator);
        // Flink counts an operator's side outputs together with its main one.
        let is_counted_alone = |id: OperatorId| graph.operators()[id].tags.is_empty();
        let feeders = graph.edges_into(operator).filter(|(_, edge)| is_counted_alone(edge.from));
        let feeders: Vec<_> = feeders.flat_map(|(_, e)| self.snapshot.vitals_of(e.from)).collect();
        let is_chained = |feeder: &&Vitals| own.iter().any(|vitals| vitals.chain == feeder.chain);
        !feeders.iter().all(is_chained)
            && feeders.iter().map(|feeder| feeder.tuples_out).sum::<u64>()
                > own.iter().map(|vitals| vitals.tuples_in).sum()
    }
}
