//! The answer to one request, as it is put together from its parts.

use std::collections::{BTreeMap, BTreeSet};

use super::attempts::Attempts;
use super::ends::{Intake, Pending};
use super::failure::{Failed, losers};
use super::fix::Examiner;
use super::hints::hint;
use super::marker::SubtaskStatus;
use super::open::Way;
use super::outlook::Outlook;
use super::part::{Part, Parts};
use super::{Answer, Finding, Lack, Unwatched, Verdict};
use crate::error::Result;
use crate::explain::check::Possibility;
use crate::lang::time::Span;
use crate::model::graph::{AttributeRelation, InputId, OperatorId};
use crate::model::question::Question;
use crate::model::request::Request;
use crate::model::translate::{Role, Target, Translated};
use crate::record::channel::{Damage, Files, ProbeId, ProbeReport, Run, RunState, Snapshot};

/// For this long, "so far" means up to when a question was asked.
const FRESH_MILLIS: i64 = 10_000;

/// Gathers the workers' reports and the stored history for one request, and makes the answer from
/// them.
pub struct AnswerBuilder<'a, F> {
    pub(crate) run: &'a Run<F>,
    pub(super) request: Request,
    pub(super) question: Question,
    pub(super) translated: Vec<Translated>,
    /// The same, of the run that this one was restored from.
    pub(crate) parent: Option<Box<AnswerBuilder<'a, F>>>,
    /// The inputs whose translation rests on a mapping that has since failed.
    pub(super) misled: BTreeSet<InputId>,
    pub(super) snapshot: Snapshot,
    pub(super) parts: BTreeMap<ProbeId, Part>,
    pub(super) damage: BTreeSet<Damage>,
    pub(super) is_active: bool,
    /// How far the job's wall clock is behind ours, once it has been seen to move.
    pub(super) clock_lag: i64,
    pub(super) refreshed_at: i64,
}

impl<'a, F: Files> AnswerBuilder<'a, F> {
    /// Starts with nothing read. It fails if the request does not fit the run's graph.
    pub fn new(run: &'a Run<F>, request: Request) -> Result<Self> {
        let question = Question::restore(&run.graph, &request)?;
        let mut builder = AnswerBuilder {
            parent: None,
            translated: question.translate(&run.graph),
            run,
            request,
            question,
            snapshot: Snapshot::default(),
            parts: BTreeMap::new(),
            misled: BTreeSet::new(),
            damage: BTreeSet::new(),
            is_active: false,
            clock_lag: 0,
            refreshed_at: 0,
        };
        let parent = run.ancestry.parent.as_deref();
        let parent = parent.and_then(|run| AnswerBuilder::new(run, builder.request.clone()).ok());
        builder.parent = parent.filter(|parent| parent.means_the_same(&builder)).map(Box::new);
        Ok(builder)
    }

    /// A job may have been changed between runs, and then their counts must not be added up.
    fn means_the_same(&self, other: &AnswerBuilder<F>) -> bool {
        let same_at = |(own, theirs): (&Translated, &Translated)| {
            (own.role, own.predicate.to_string()) == (theirs.role, theirs.predicate.to_string())
        };
        let unseen = |builder: &AnswerBuilder<F>| -> Vec<_> {
            builder
                .unwatched()
                .into_iter()
                .map(|operator| (operator.name, operator.may_drop))
                .collect()
        };
        self.inputs().eq(other.inputs())
            && self.translated.iter().zip(&other.translated).all(same_at)
            && unseen(self) == unseen(other)
    }

    /// This one, and then those of the runs that it descends from.
    fn generations(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |builder| builder.parent.as_deref())
    }

    pub(super) fn attempts(&self) -> Attempts<'_, F> {
        Attempts { run: self.run, snapshot: &self.snapshot }
    }

    fn parts_at(&self, input: InputId) -> impl Iterator<Item = &Part> {
        self.parts.values().filter(move |part| part.report.state.id.input == input)
    }

    /// The run that is asked.
    pub fn run(&self) -> &'a Run<F> {
        self.run
    }

    /// How the run stood at the last refresh.
    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// Whether workers are meant to be evaluating it.
    pub fn is_active(&self) -> bool {
        self.is_active
    }

    /// The job's wall clock, but no later than when we looked: reading an archive may take so long
    /// that the job would seem to have been silent.
    pub(super) fn job_time(&self, now: i64) -> i64 {
        now.min(self.refreshed_at) - self.clock_lag
    }

    /// Whether the run goes on, as of the last refresh.
    pub fn state(&self, now: i64) -> RunState {
        self.snapshot.state(&self.run.graph, self.job_time(now))
    }

    /// Notes that the asker has taken the request back, so that no more is waited for.
    pub fn note_withdrawn(&mut self) {
        self.is_active = false;
    }

    pub(crate) fn inputs(&self) -> impl Iterator<Item = InputId> + '_ {
        (0..self.translated.len())
            .filter(|input| self.translated[*input].is_answered_at(&self.run.graph, *input))
    }

    fn statuses(&self, input: InputId, now: i64) -> Vec<SubtaskStatus<'_>> {
        let subtasks = self.snapshot.subtasks(&self.run.graph, input);
        let is_staged = self.run.info.batch && self.state(now) == RunState::Running;
        let statuses = subtasks.into_iter().map(|probe| {
            match probe.and_then(|probe| self.parts.get(&probe.id)) {
                Some(Part { report: ProbeReport { state, caught_up: true, .. }, .. }) => {
                    let cut_off = match state.ended {
                        true => Some(Lack::Stopped { watermark: state.progress.watermark }),
                        false if self.snapshot.ends.contains_key(&state.id) => {
                            Some(Lack::Withdrawn)
                        }
                        false => self
                            .snapshot
                            .is_gone(state.id, self.job_time(now))
                            .then_some(Lack::Silent { subtask: state.id.subtask }),
                    };
                    SubtaskStatus::Answered { state, cut_off }
                }
                Some(Part { report, .. })
                    if report.backlog > 0
                        && !self.snapshot.is_gone(report.state.id, self.job_time(now)) =>
                {
                    SubtaskStatus::Scanning
                }
                None if probe.is_none() && is_staged => SubtaskStatus::Scheduled,
                _ => SubtaskStatus::Silent,
            }
        });
        statuses.collect()
    }

    /// How many subtasks have yet to answer for the past.
    pub fn outstanding(&self) -> usize {
        let statuses = self.inputs().flat_map(|input| self.statuses(input, 0));
        statuses
            .filter(|status| matches!(status, SubtaskStatus::Silent | SubtaskStatus::Scanning))
            .count()
    }

    /// Batches that have yet to be evaluated before every subtask has answered for the past.
    pub fn backlog(&self) -> usize {
        let scanning = self.parts.values().filter(|part| !part.report.caught_up);
        scanning.map(|part| part.report.backlog).sum()
    }

    /// The answer from all that has been read so far.
    pub fn answer(&self, now: i64) -> Answer {
        let graph = &self.run.graph;
        let run_state = self.state(now);
        // Tasks that have just stopped may be about to restart.
        let is_over =
            run_state == RunState::Finished || self.snapshot.has_been_silent(0, self.job_time(now));
        let asked = Span::from_to(self.request.from, self.request.to).unwrap_or(Span::ALL);
        let mut answer = Answer {
            run: self.run.info.clone(),
            run_state,
            request: self.request.clone(),
            is_active: self.is_active && !is_over,
            findings: self.inputs().map(|input| self.finding(input, now)).collect(),
            unwatched: [self.unwatched(), losers(graph, &self.snapshot, &self.translated)].concat(),
            computing: self.computing(),
            failures: Failed::all(graph, &self.snapshot, &self.translated),
            damage: (self.generations())
                .flat_map(|each| each.damage.iter().chain(&each.snapshot.damage))
                .cloned()
                .collect(),
            is_unsatisfiable: self.question.time_range().is_none(),
            never: None,
            uses_arrival_time: self.snapshot.uses_arrival_time(graph),
            intakes: Intake::all(self.run, &self.snapshot, &self.translated, asked),
            outlook: Outlook::default(),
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
            is_paused: !is_over && self.snapshot.paused_and_recording(graph).0 > 0,
            earlier_run: None,
        };
        let target = self.question.target();
        self.look_ahead(&mut answer, now);
        let at_sink = answer.witnesses().find(|witness| target == Target::Input(witness.input));
        answer.pending = at_sink.and_then(|witness| Pending::at(self.run, run_state, witness));
        answer.hint = hint(graph, target, &answer);
        answer.earlier_run = self.earlier_run(&answer, asked);
        answer
    }

    /// Works out whether a result may still come, and what holds it back.
    fn look_ahead(&self, answer: &mut Answer, now: i64) {
        let answered = self.inputs().filter_map(|input| {
            let states = self.statuses(input, now).into_iter().map(|status| match status {
                SubtaskStatus::Answered { state, .. } => Some(state),
                SubtaskStatus::Silent | SubtaskStatus::Scanning | SubtaskStatus::Scheduled => None,
            });
            Some((input, states.collect::<Option<_>>()?))
        });
        let way = Way {
            run: self.run,
            snapshot: &self.snapshot,
            target: self.question.target(),
            translated: &self.translated,
            witnesses: answer.witnesses().collect(),
            answered: answered.collect(),
        };
        let (outlook, waiting) = match answer.is_down() {
            true => (Outlook { is_open: true, ..Outlook::default() }, None),
            false => way.outlook(&self.request, answer.run_state),
        };
        if outlook.is_past {
            answer.findings.iter_mut().for_each(Finding::disregard_stop);
        }
        answer.outlook = outlook;
        answer.waiting =
            waiting.filter(|_| answer.verdict() != Verdict::Met && !answer.is_unsatisfiable);
    }

    /// The earliest that reaches into the range, if the range starts before these runs' records do.
    fn earlier_run(&self, answer: &Answer, asked: Span) -> Option<String> {
        let eldest = self.generations().last()?;
        let is_cut =
            |lack: &Lack| matches!(lack, Lack::BeforeRestore(span) if span.from().is_none());
        let stamps =
            eldest.snapshot.vitals.values().filter_map(|vitals| vitals.timestamps.as_ref()?.span);
        let first_seen = stamps.map(|span| span.first).min().unwrap_or(i64::MAX);
        let starts_before = answer.findings.iter().flat_map(|finding| &finding.lacks).any(is_cut)
            || asked.from().is_some() && asked.last < first_seen;
        let mut earlier = eldest.run.ancestry.earlier.iter();
        let (run, _) = match asked.from() {
            Some(from) => earlier.rfind(|(_, newest)| *newest >= from),
            None => earlier.next(),
        }?;
        (starts_before && answer.verdict() != Verdict::Met).then(|| run.clone())
    }

    /// Works out from the tuples that have been read what would have let them through, and from
    /// the graph whether any ever could have come through.
    pub fn add_fixes(&self, answer: &mut Answer) {
        let reduced = self.run.graph.without(&self.snapshot.refuted);
        let graph = reduced.as_ref().unwrap_or(&self.run.graph);
        // A result outweighs a proof, as a declared mapping may be wrong.
        if answer.verdict() != Verdict::Met {
            let is_restored = self.run.was_restored(&self.snapshot);
            answer.never = Possibility::of(graph, &self.question, is_restored).never;
        }
        let examiner = Examiner::new(graph, self.question.target(), &self.translated);
        for finding in &mut answer.findings {
            let input = finding.input;
            let rule = |run: &'a Run<F>| {
                let at = &run.graph.inputs()[input];
                (&at.schema, &run.graph.details(at.operator).condition)
            };
            // What an earlier version of a filter dropped says nothing of this one.
            let alike = self.generations().filter(|each| rule(each.run) == rule(self.run));
            let batches = alike.flat_map(|each| each.parts_at(input)).flat_map(|part| {
                part.kept.iter().filter(move |batch| batch.label.epoch < part.replayed)
            });
            finding.fix = examiner.examine(finding.input, batches.map(|batch| &**batch));
        }
    }

    fn absent_paths(&self) -> Vec<String> {
        let is_found = |path: &String| {
            let parts = self.generations().flat_map(|each| each.parts.values());
            parts
                .filter_map(|part| part.report.paths.get(path).max(part.stored.paths.get(path)))
                .max()
        };
        self.question.open_paths().filter(|path| is_found(path) == Some(&false)).collect()
    }

    fn computing(&self) -> Vec<String> {
        let inputs = self.run.graph.true_inputs();
        let computing = inputs.filter(|input| {
            let attributes = self.run.graph.operator_at(*input).relations.attributes;
            matches!(
                (self.translated[*input].role, attributes),
                (Role::Upstream, AttributeRelation::Folded)
                    | (Role::Witness, AttributeRelation::Computed)
            )
        });
        computing.map(|input| self.run.graph.operator_at(input).name.clone()).collect()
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
                kind_name: graph.operators()[id].kind_name,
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
        // The last watermark does not get past an input that is marked idle.
        let has_finished = self.state(self.refreshed_at) == RunState::Finished;
        let unfired = |id: OperatorId| {
            let mut holdings = self
                .snapshot
                .vitals_of(id)
                .into_iter()
                .filter(|own| own.ended)
                .filter_map(|own| own.holds);
            let is_such = has_finished && holdings.any(|holds| holds.event_timer.is_some());
            is_such.then_some("what still waited for a watermark when its input ended")
        };
        let on_the_way = (0..graph.operators().len()).filter(is_on_the_way);
        let hurdles = self.question.target().last_hurdles(graph).into_iter();
        (on_the_way
            .filter_map(|id| Some(describe(id, graph.unseen_at(id).or_else(|| unfired(id))?))))
        .chain(hurdles.map(|id| describe(id, "a result on its way to the sink")))
        .collect()
    }

    /// What a probe gave up evaluating, and for a plain question that is looked at later, what it has
    /// fallen behind on. One that stands is still waiting for that.
    fn unevaluated(&self, report: &ProbeReport) -> Vec<Span> {
        let age = self.snapshot.heard_at.saturating_sub(self.request.asked_at);
        let is_behind = report.backlog > 0 && !self.request.stands() && age > FRESH_MILLIS;
        let ahead =
            Span::from_to(report.state.progress.watermark.map(|at| at.saturating_add(1)), None);
        report.unevaluated.into_iter().chain(ahead.filter(|_| is_behind)).collect()
    }

    fn holes(&self, input: InputId) -> Vec<Lack> {
        let answered =
            |builder| Self::parts_at(builder, input).filter(|part| part.report.caught_up);
        let states = |builder| answered(builder).map(|part| &part.report.state).collect::<Vec<_>>();
        let (own, inherited) =
            (states(self), self.parent.as_deref().map(states).unwrap_or_default());
        let mut holes: Vec<Lack> = answered(self)
            .flat_map(|part| {
                self.attempts().holes(&part.report.state, part.expired, [&own, &inherited])
            })
            .collect();
        holes.extend(self.parts_at(input).filter_map(Part::lack_of_replay));
        holes.extend(
            answered(self).flat_map(|part| self.unevaluated(&part.report)).map(Lack::Costly),
        );
        if self.translated[input].role == Role::Linked {
            let kept = answered(self).filter(|part| part.replayed > 0);
            holes
                .extend(kept.filter_map(|part| part.report.state.evicted_links).map(Lack::Evicted));
        }
        // There is no telling whose a damaged status or report was.
        if self.parts_at(input).any(|part| part.is_damaged) || !self.snapshot.damage.is_empty() {
            holes.push(Lack::Damaged);
        }
        holes
    }

    fn finding(&self, input: InputId, now: i64) -> Finding {
        let parts = Parts {
            run: self.run,
            snapshot: &self.snapshot,
            input,
            parts: self.generations().flat_map(|each| each.parts_at(input)).collect(),
            holes: self.generations().flat_map(|each| each.holes(input)).collect(),
            statuses: self.statuses(input, now),
            is_misled: self.generations().any(|each| each.misled.contains(&input)),
        };
        let finding = parts.finding(&self.request, &self.translated[input]);
        match self.question.target().last_hurdles(&self.run.graph).is_empty() {
            true => finding,
            false => Finding { certain: 0, unsettled: 0, ..finding },
        }
    }
}
