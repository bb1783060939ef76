//! Gathers the answer to one expectation. Each probe's part comes from its worker's report or, if
//! it ended before the question, from the history that it left in the channel: never from both.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::attempts::replayed_from;
use super::ends::{Intake, Pending};
use super::fix::{Examiner, MAX_EXAMINED};
use super::hints::hint;
use super::marker::{Standing, deadline};
use super::part::{Part, Parts, SAMPLES};
use super::row::shown_reason;
use super::waiting::{Cause, Waiting};
use super::{Answer, Finding, Lack, Marker, Row, Unwatched, Verdict};
use crate::batch::Batch;
use crate::channel::{
    Damage, EndRecord, Expectation, Files, ProbeId, ProbeReport, ProbeState, Run, RunState,
    Snapshot, layout,
};
use crate::error::{Error, Result};
use crate::graph::{InputId, OperatorId};
use crate::question::Question;
use crate::search::Search;
use crate::time::Span;
use crate::translate::{Role, Target, Translated};
use crate::worker::Count;

/// When only samples are wanted, this many of a probe's files are read and checked.
const FILES_TO_SAMPLE: u64 = 16;
/// A trickle of tuples makes many small files, and the fix needs more of those.
const FILES_TO_EXAMINE: u64 = 1000;

/// Takes an input's name, and one of its tuples.
type TupleReader<'a> = &'a mut dyn FnMut(&str, &Row) -> Result<()>;

pub struct Inquiry<'a, F> {
    run: &'a Run<F>,
    expectation: Expectation,
    question: Question,
    translated: Vec<Translated>,
    /// The inputs whose translation rests on a mapping that has since failed.
    misled: BTreeSet<InputId>,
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
            misled: BTreeSet::new(),
            damage: BTreeSet::new(),
            is_active: false,
            clock_lag: 0,
        })
    }

    pub fn run(&self) -> &'a Run<F> {
        self.run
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
        if self.snapshot.refuted.len() > self.expectation.refuted.len() {
            let corrected = self
                .question
                .clone()
                .without(self.snapshot.refuted.clone())
                .translate(&self.run.graph);
            self.misled = inputs
                .into_iter()
                .filter(|input| corrected[*input].predicate != self.translated[*input].predicate)
                .collect();
        }
        if self.snapshot.uses_arrival_time(&self.run.graph) {
            let reported = self.parts.values_mut().map(|part| &mut part.report.state);
            reported
                .chain(self.snapshot.probes.values_mut())
                .for_each(ProbeState::follow_arrival_time);
        }
        Ok(())
    }

    fn evaluate_history(
        &mut self,
        end: &EndRecord,
        listed: &BTreeMap<String, BTreeMap<u64, String>>,
    ) -> Result<Part> {
        let translated = &self.translated[end.state.id.input];
        let replayed = replayed_from(&end.state, &self.snapshot);
        let search = Search::new(&self.run.graph, end.state.id.input, translated);
        let mut count = Count::new(self.expectation.limit);
        let (mut unread, mut is_damaged) = (vec![], false);
        for number in (0..end.history_files).filter(|_| !translated.predicate.is_unsatisfiable()) {
            let batches = self
                .run
                .batches(layout::HISTORY, listed, end.state.id, number)
                .unwrap_or_else(|damage| {
                    is_damaged = true;
                    self.damage.insert(damage);
                    vec![]
                });
            for batch in batches.iter().filter(|batch| batch.label.epoch < replayed) {
                if let Some(matches) = search.matches(batch) {
                    unread.extend(count.add(&search, batch, &matches)?);
                }
            }
        }
        let report = ProbeReport {
            state: end.state.clone(),
            caught_up: true,
            backlog: 0,
            tallies: count.tallies,
            paths: count.paths,
            tuple_files: 0,
            dropped: 0,
        };
        Ok(Part { unread, is_damaged, is_from_history: true, ..Part::new(report) })
    }

    fn standings(&self, input: InputId, now: i64) -> Vec<Standing<'_>> {
        let subtasks = self.snapshot.subtasks(&self.run.graph, input);
        let is_staged = self.run.info.batch && self.state(now) == RunState::Running;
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
                None if probe.is_none() && is_staged => Standing::Scheduled,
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

        for (id, part) in &mut self.parts {
            let name = &self.run.graph.inputs()[id.input].name;
            let replayed = replayed_from(&part.report.state, &self.snapshot);
            let role = self.translated[id.input].role;
            let wants_more = |kept: &[Arc<Batch>]| {
                role == Role::Upstream
                    && kept.iter().map(|batch| batch.rows()).sum::<usize>() < MAX_EXAMINED
            };
            loop {
                for batch in part.unread.drain(..).filter(|batch| batch.label.epoch < replayed) {
                    let rows = || {
                        batch.tuples().map(|tuple| {
                            Row::new(&self.run.graph, id.input, role, batch.label, tuple)
                        })
                    };
                    let reason = shown_reason(role, batch.label.reason);
                    let wanted = SAMPLES
                        - part.samples.iter().filter(|(_, row)| row.reason == reason).count();
                    part.samples.extend(rows().take(wanted).map(|row| (batch.label.epoch, row)));
                    if let Some(each) = &mut each {
                        rows().try_for_each(|row| each(name, &row))?;
                    } else if wants_more(&part.kept) {
                        part.kept.push(batch.clone());
                    }
                }
                let most_files = match each {
                    Some(_) => u64::MAX,
                    None if wants_more(&part.kept) => FILES_TO_EXAMINE,
                    None => FILES_TO_SAMPLE,
                };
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
        let asked = Span::from_to(self.expectation.from, self.expectation.to).unwrap_or(Span::ALL);
        let mut answer = Answer {
            run: self.run.info.clone(),
            run_state,
            expectation: self.expectation.clone(),
            is_active: self.is_active && !is_over,
            findings: self.inputs().map(|input| self.finding(input, now)).collect(),
            unwatched: self.unwatched(),
            damage: self.damage.iter().chain(&self.snapshot.damage).cloned().collect(),
            is_unsatisfiable: self.question.time_range().is_none(),
            uses_arrival_time: self.snapshot.uses_arrival_time(graph),
            intakes: Intake::all(self.run, &self.snapshot, &self.translated, asked),
            waiting: None,
            hint: None,
            pending: None,
            refuted: self
                .snapshot
                .refuted
                .iter()
                .filter(|refuted| {
                    graph
                        .find_input(&refuted.at)
                        .is_ok_and(|at| self.translated[at].role == Role::Upstream)
                })
                .cloned()
                .collect(),
            absent_paths: self.absent_paths(),
        };
        let target = self.question.target();
        let running = answer.witnesses().filter(|witness| witness.marker == Marker::Running);
        let slowest = running
            .min_by_key(|witness| witness.watermark)
            .filter(|_| answer.verdict() == Verdict::Waiting);
        let explain = |witness: &Finding| {
            let deadline = deadline(graph, witness.input, asked.last);
            Waiting::at(self.run, &self.snapshot, witness.input, deadline)
        };
        // A probe in a hung task cannot answer, which leaves the verdict unknown.
        let is_hung = |witness: &&Finding| {
            answer.verdict() == Verdict::Unknown
                && run_state == RunState::Running
                && witness.lacks.iter().any(|lack| matches!(lack, Lack::Silent { .. }))
        };
        answer.waiting = slowest.and_then(explain).or_else(|| {
            let mut hung = answer.witnesses().filter(is_hung).filter_map(explain);
            hung.find(|waiting| waiting.cause == Cause::HeldUp)
        });
        let at_sink = answer.witnesses().find(|witness| target == Target::Input(witness.input));
        answer.pending = at_sink.and_then(|witness| Pending::at(self.run, run_state, witness));
        answer.hint = hint(graph, target, &answer);
        answer
    }

    /// Works out from the tuples that have been read what would have let them through.
    pub fn add_fixes(&self, answer: &mut Answer) {
        let reduced = self.run.graph.without(&self.snapshot.refuted);
        let examiner = Examiner::new(
            reduced.as_ref().unwrap_or(&self.run.graph),
            self.question.target(),
            &self.translated,
        );
        for finding in &mut answer.findings {
            let parts =
                self.parts.values().filter(|part| part.report.state.id.input == finding.input);
            let batches = parts.flat_map(|part| {
                let replayed = replayed_from(&part.report.state, &self.snapshot);
                part.kept.iter().filter(move |batch| batch.label.epoch < replayed)
            });
            finding.fix = examiner.examine(finding.input, batches.map(|batch| &**batch));
        }
    }

    fn absent_paths(&self) -> Vec<String> {
        let is_found = |path: &String| {
            self.parts.values().filter_map(|part| part.report.paths.get(path)).max()
        };
        self.question.open_paths().filter(|path| is_found(path) == Some(&false)).collect()
    }

    fn unwatched(&self) -> Vec<Unwatched> {
        let graph = &self.run.graph;
        let describe = |id: OperatorId, may_drop: &str| {
            let counts = self
                .snapshot
                .vitals_of(id)
                .into_iter()
                .map(|vitals| (vitals.tuples_in, vitals.tuples_out));
            Unwatched {
                name: graph.operators()[id].name.clone(),
                kind: graph.operators()[id].kind,
                may_drop: may_drop.into(),
                counts: counts.reduce(|a, b| (a.0 + b.0, a.1 + b.1)),
            }
        };
        let is_on_the_way = |id: &OperatorId| {
            let mut translated =
                graph.operators()[*id].inputs.iter().map(|input| &self.translated[*input]);
            translated.any(|t| {
                matches!(t.role, Role::Upstream | Role::Keyed) && !t.predicate.is_unsatisfiable()
            })
        };
        let on_the_way = (0..graph.operators().len()).filter(is_on_the_way);
        let hurdles = self.question.target().last_hurdles(graph).into_iter();
        (on_the_way.filter_map(|id| Some(describe(id, graph.unseen_at(id)?))))
            .chain(hurdles.map(|id| describe(id, "a result on its way to the sink")))
            .collect()
    }

    fn finding(&self, input: InputId, now: i64) -> Finding {
        let parts = Parts {
            run: self.run,
            snapshot: &self.snapshot,
            input,
            parts: self.parts.values().filter(|part| part.report.state.id.input == input).collect(),
            standings: self.standings(input, now),
            is_misled: self.misled.contains(&input),
        };
        let finding = parts.finding(&self.expectation, &self.translated[input]);
        match self.question.target().last_hurdles(&self.run.graph).is_empty() {
            true => finding,
            false => Finding { certain: 0, unsettled: 0, ..finding },
        }
    }
}
