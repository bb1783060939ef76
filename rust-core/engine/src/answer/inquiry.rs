//! Gathers the answer to one expectation. Each probe's part comes from its worker's report or, if
//! it ended before the question, from the history that it left in the channel: never from both.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::attempts::{before_restore, replayed_from};
use super::marker::{Standing, mark};
use super::{Answer, Finding, Lack, Unwatched};
use crate::batch::{Batch, Reason};
use crate::channel::{
    Damage, EndRecord, Expectation, Files, ProbeId, ProbeReport, Run, RunState, Snapshot, layout,
};
use crate::error::{Error, Result};
use crate::eval::Evaluator;
use crate::graph::InputId;
use crate::question::Question;
use crate::translate::{Role, Translated};
use crate::value::Tuple;
use crate::worker::Count;

const SAMPLES: usize = 3;
/// When only samples are wanted, this many of a probe's files are read and checked.
const FILES_TO_SAMPLE: u64 = 16;

/// Takes an input's name, and one of its tuples.
type TupleReader<'a> = &'a mut dyn FnMut(&str, Reason, &Tuple) -> Result<()>;

struct Part {
    report: ProbeReport,
    /// Found in history and not yet handed on.
    unread: Vec<Arc<Batch>>,
    is_from_history: bool,
    files_read: u64,
    is_damaged: bool,
    samples: Vec<(u64, Tuple)>,
}

impl Part {
    fn new(report: ProbeReport) -> Part {
        Part {
            report,
            unread: vec![],
            is_from_history: false,
            files_read: 0,
            is_damaged: false,
            samples: vec![],
        }
    }
}

pub struct Inquiry<'a, F> {
    run: &'a Run<F>,
    expectation: Expectation,
    question: Question,
    translated: Vec<Translated>,
    snapshot: Snapshot,
    parts: BTreeMap<ProbeId, Part>,
    damage: BTreeSet<Damage>,
    is_active: bool,
    /// How far the job's wall clock is behind ours, once it has been seen to move.
    clock_lag: i64,
}

impl<'a, F: Files> Inquiry<'a, F> {
    pub fn new(run: &'a Run<F>, expectation: Expectation) -> Result<Self> {
        let question = Question::restore(&run.graph, &expectation)?;
        Ok(Inquiry {
            translated: question.translate(&run.graph),
            run,
            expectation,
            question,
            snapshot: Snapshot::default(),
            parts: BTreeMap::new(),
            damage: BTreeSet::new(),
            is_active: false,
            clock_lag: 0,
        })
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// Whether workers are meant to be evaluating it.
    pub fn is_active(&self) -> bool {
        self.is_active
    }

    pub fn state(&self, now: i64) -> RunState {
        self.snapshot.state(&self.run.graph, now - self.clock_lag)
    }

    pub fn note_withdrawn(&mut self) {
        self.is_active = false;
    }

    fn inputs(&self) -> impl Iterator<Item = InputId> + '_ {
        (0..self.translated.len())
            .filter(|input| self.translated[*input].is_answered_at(&self.run.graph, *input))
    }

    /// Reads what has been written since the last time.
    pub fn refresh(&mut self, now: i64) -> Result<()> {
        // End records first: a probe's last report is written before its end record.
        let heard_before = std::mem::replace(&mut self.snapshot, self.run.snapshot()?).heard_at;
        self.is_active = self.run.is_active(&self.expectation, now)?;
        let inputs: BTreeSet<InputId> = self.inputs().collect();
        for report in self.run.reports(&self.expectation.id, &mut self.snapshot.damage)? {
            if let Some(why) = report.refused {
                return Err(Error::input(format!("the job refused the question: {why}")));
            }
            for probe in report.probes {
                self.snapshot.note(&probe.state, report.written_at);
                if inputs.contains(&probe.state.id.input) {
                    let part = self
                        .parts
                        .entry(probe.state.id)
                        .or_insert_with(|| Part::new(probe.clone()));
                    if !part.is_from_history {
                        part.report = probe;
                    }
                }
            }
        }
        if heard_before != 0 && self.snapshot.heard_at > heard_before {
            self.clock_lag = now.saturating_sub(self.snapshot.heard_at).clamp(0, now);
        }
        let unanswered = |end: &&EndRecord| {
            inputs.contains(&end.state.id.input) && !self.parts.contains_key(&end.state.id)
        };
        let ends: Vec<EndRecord> =
            self.snapshot.ends.values().filter(unanswered).cloned().collect();
        if !ends.is_empty() {
            let listed = self.run.series(layout::HISTORY)?;
            for end in ends {
                let part = self.evaluate_history(&end, &listed)?;
                self.parts.insert(end.state.id, part);
            }
        }
        Ok(())
    }

    fn evaluate_history(
        &mut self,
        end: &EndRecord,
        listed: &BTreeMap<String, BTreeMap<u64, String>>,
    ) -> Result<Part> {
        let predicate = &self.translated[end.state.id.input].predicate;
        let replayed = replayed_from(&end.state, &self.snapshot);
        let evaluator = Evaluator::new(predicate);
        let mut count = Count::new(self.expectation.limit);
        let (mut unread, mut is_damaged) = (vec![], false);
        for number in (0..end.history_files).filter(|_| !predicate.is_unsatisfiable()) {
            let batches = self
                .run
                .batches(layout::HISTORY, listed, end.state.id, number)
                .unwrap_or_else(|damage| {
                    is_damaged = true;
                    self.damage.insert(damage);
                    vec![]
                });
            for batch in batches.iter().filter(|batch| batch.label.epoch < replayed) {
                if let Some(matches) = evaluator.evaluate(batch) {
                    unread.extend(count.add(batch, &matches)?);
                }
            }
        }
        let report = ProbeReport {
            state: end.state.clone(),
            caught_up: true,
            backlog: 0,
            tallies: count.tallies,
            tuple_files: 0,
            dropped: 0,
        };
        Ok(Part { unread, is_damaged, is_from_history: true, ..Part::new(report) })
    }

    fn standings(&self, input: InputId, now: i64) -> Vec<Standing<'_>> {
        let subtasks = self.snapshot.subtasks(&self.run.graph, input);
        let standings = subtasks.into_iter().map(|probe| {
            match probe.and_then(|probe| self.parts.get(&probe.id)) {
                Some(Part { report: ProbeReport { state, caught_up: true, .. }, .. }) => {
                    let cut_off = match state.ended {
                        true => Some(Lack::Stopped { watermark: state.progress.watermark }),
                        false if self.snapshot.ends.contains_key(&state.id) => {
                            Some(Lack::Withdrawn)
                        }
                        false => self
                            .snapshot
                            .is_gone(state.id, now - self.clock_lag)
                            .then_some(Lack::Silent { subtask: state.id.subtask }),
                    };
                    Standing::Answered { state, cut_off }
                }
                _ => Standing::Silent,
            }
        });
        standings.collect()
    }

    /// How many subtasks have yet to answer for the past.
    pub fn outstanding(&self) -> usize {
        let standings = self.inputs().flat_map(|input| self.standings(input, 0));
        standings.filter(|standing| matches!(standing, Standing::Silent)).count()
    }

    /// Batches that have yet to be evaluated before every subtask has answered for the past.
    pub fn backlog(&self) -> usize {
        let scanning = self.parts.values().filter(|part| !part.report.caught_up);
        scanning.map(|part| part.report.backlog).sum()
    }

    /// Hands each tuple that has not been read before to `each`, and keeps samples.
    pub fn read_tuples(&mut self, mut each: Option<TupleReader>) -> Result<()> {
        let folder = layout::tuples(&self.expectation.id);
        let listed = self.run.series(&folder)?;
        let most_files = if each.is_some() { u64::MAX } else { FILES_TO_SAMPLE };
        for (id, part) in &mut self.parts {
            let name = &self.run.graph.inputs()[id.input].name;
            let replayed = replayed_from(&part.report.state, &self.snapshot);
            let translated = &self.translated[id.input];
            loop {
                for batch in part.unread.drain(..).filter(|batch| batch.label.epoch < replayed) {
                    let wanted = SAMPLES - part.samples.len();
                    part.samples.extend(
                        batch.tuples().take(wanted).map(|tuple| (batch.label.epoch, tuple)),
                    );
                    if let Some(each) = &mut each {
                        let reason = shown_reason(translated, batch.label.reason);
                        batch.tuples().try_for_each(|tuple| each(name, reason, &tuple))?;
                    }
                }
                if part.files_read >= part.report.tuple_files.min(most_files) {
                    break;
                }
                match self.run.batches(&folder, &listed, *id, part.files_read) {
                    Ok(batches) => part.unread = batches,
                    Err(damage) => {
                        part.is_damaged = true;
                        self.damage.insert(damage);
                    }
                }
                part.files_read += 1;
            }
        }
        Ok(())
    }

    pub fn answer(&self, now: i64) -> Answer {
        let graph = &self.run.graph;
        let run_state = self.state(now);
        // Tasks that have just stopped may be about to restart.
        let is_over = run_state == RunState::Finished
            || self.snapshot.has_been_silent(0, now - self.clock_lag);
        let on_the_way = |inputs: &[InputId]| {
            let translated = inputs.iter().map(|input| &self.translated[*input]);
            translated
                .into_iter()
                .any(|t| t.role == Role::Upstream && !t.predicate.is_unsatisfiable())
        };
        let unwatched = graph.operators().iter().enumerate().filter(|(_, o)| on_the_way(&o.inputs));
        let unwatched = unwatched.filter_map(|(id, operator)| {
            Some(Unwatched {
                name: operator.name.clone(),
                kind: operator.kind,
                may_drop: graph.unseen_at(id)?.into(),
            })
        });
        let hurdles = self.question.target().last_hurdles(graph).into_iter().map(|id| {
            let operator = &graph.operators()[id];
            Unwatched {
                name: operator.name.clone(),
                kind: operator.kind,
                may_drop: "a result on its way to the sink".into(),
            }
        });
        Answer {
            run: self.run.info.clone(),
            run_state,
            expectation: self.expectation.clone(),
            is_active: self.is_active && !is_over,
            findings: self.inputs().map(|input| self.finding(input, now)).collect(),
            unwatched: unwatched.chain(hurdles).collect(),
            damage: self.damage.iter().chain(&self.snapshot.damage).cloned().collect(),
            is_unsatisfiable: self.question.time_range().is_none(),
        }
    }

    fn finding(&self, input: InputId, now: i64) -> Finding {
        let (graph, translated) = (&self.run.graph, &self.translated[input]);
        let parts: Vec<&Part> =
            self.parts.values().filter(|part| part.report.state.id.input == input).collect();
        let (mut reasons, mut certain, mut samples) = (BTreeMap::new(), 0, vec![]);
        for part in &parts {
            let replayed = replayed_from(&part.report.state, &self.snapshot);
            for tally in part.report.tallies.iter().filter(|tally| tally.epoch < replayed) {
                *reasons.entry(shown_reason(translated, tally.reason)).or_insert(0) +=
                    tally.possibly;
                certain += tally.certainly;
            }
            samples.extend(
                part.samples.iter().filter(|(epoch, _)| *epoch < replayed).map(|(_, t)| t.clone()),
            );
        }
        samples.sort_by_key(|tuple| tuple.rowtime);
        samples.truncate(SAMPLES);

        let is_short_of_sink = !self.question.target().last_hurdles(graph).is_empty();
        let count = reasons.values().sum();
        let holes = self.holes(&parts);
        let standings = self.standings(input, now);
        let (marker, lacks) = mark(graph, input, &translated.predicate, &standings, &holes, count);
        let watermarks = standings.iter().filter_map(|standing| match standing {
            Standing::Answered { state, .. } => Some(state.progress.watermark),
            Standing::Silent => None,
        });
        let at = graph.inputs()[input].name.clone();
        Finding {
            kind: graph.operator_at(input).kind,
            location: graph.details(graph.inputs()[input].operator).location.clone(),
            translated: translated.clone(),
            narrowed_by: self
                .expectation
                .narrowing
                .as_ref()
                .and_then(|narrowing| narrowing.at.get(&at))
                .cloned(),
            dropped: parts.iter().map(|part| part.report.dropped).sum(),
            subtasks: standings.len(),
            watermark: watermarks.min().flatten(),
            history_start: holes
                .iter()
                .filter_map(Lack::span)
                .map(|span| span.last.saturating_add(1))
                .max(),
            at,
            marker,
            lacks,
            count,
            certain: if is_short_of_sink { 0 } else { certain },
            reasons,
            samples,
        }
    }

    /// Everything known to be lacking from one input's parts, whatever the range.
    fn holes(&self, parts: &[&Part]) -> Vec<Lack> {
        let answered: Vec<_> =
            parts.iter().filter(|p| p.report.caught_up).map(|p| &p.report.state).collect();
        let mut holes = vec![];
        for &state in &answered {
            // All its work was done again, so what it lacks does not matter.
            if replayed_from(state, &self.snapshot) <= state.restored_from.unwrap_or(0) {
                continue;
            }
            holes.extend(state.evicted.map(Lack::Evicted));
            holes.extend(state.lost.iter().copied().map(Lack::Unrecorded));
            holes.extend(
                before_restore(state, &answered, self.run, &self.snapshot).map(Lack::BeforeRestore),
            );
        }
        // There is no telling whose a damaged status or report was.
        if parts.iter().any(|part| part.is_damaged) || !self.snapshot.damage.is_empty() {
            holes.push(Lack::Damaged);
        }
        holes
    }
}

/// Asked about an operator's output, a tuple that the next filter dropped is a result all the same.
fn shown_reason(translated: &Translated, recorded: Reason) -> Reason {
    if translated.role == Role::Witness { Reason::Result } else { recorded }
}
