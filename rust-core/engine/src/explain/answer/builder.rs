//! The answer to one question, as it is put together from the replies.

use std::collections::BTreeSet;

use super::because::Misplaced;
use super::ends::{Intake, Pending};
use super::failure::{Failed, losers};
use super::fix::Examiner;
use super::hints::hint;
use super::marker::SubtaskStatus;
use super::open::Way;
use super::outlook::Outlook;
use super::{Answer, Finding, Lack, Replies, Trail, Verdict};
use crate::error::{Error, Result};
use crate::explain::check::Possibility;
use crate::lang::time::Span;
use crate::model::graph::{AttributeRelation, Endpoint, OperatorId};
use crate::model::question::Question;
use crate::model::request::{Asked, Request};
use crate::model::translate::{Role, Target};
use crate::record::channel::{Files, Run, RunState};

/// Makes the answer to one question from the replies to its request.
pub struct AnswerBuilder<'a, F> {
    /// What has been read so far.
    pub replies: Replies<'a, F>,
    asked: Asked,
    pub(super) question: Question,
}

impl<'a, F: Files> AnswerBuilder<'a, F> {
    /// Starts with nothing read. It fails if the request is no question that fits the run's graph.
    pub fn new(run: &'a Run<F>, request: Request) -> Result<Self> {
        let replies = Replies::new(run, request)?;
        let both = replies.request.errand.asked().cloned().zip(replies.checked.question().cloned());
        let (asked, question) = both.ok_or_else(|| Error::input("it is not a question"))?;
        Ok(AnswerBuilder { replies, asked, question })
    }

    /// The answer from all that has been read so far.
    pub fn answer(&self, now: i64) -> Answer {
        let graph = &self.replies.run.graph;
        let run_state = self.replies.state(now);
        // Tasks that have just stopped may be about to restart.
        let is_over = run_state == RunState::Finished
            || self.replies.snapshot.has_been_silent(0, self.replies.job_time(now));
        let asked = self.asked.range();
        let (misplaced, is_cut_off) = self.misplaced();
        let mut answer = Answer {
            run: self.replies.run.info.clone(),
            run_state,
            request: self.replies.request.clone(),
            asked: self.asked.clone(),
            is_active: self.replies.is_active && !is_over,
            findings: self.replies.findings(now),
            unwatched: [
                self.replies.unwatched(),
                losers(graph, &self.replies.snapshot, &self.replies.translated),
            ]
            .concat(),
            refusals: self.refusals(),
            computing: self.computing(),
            text_sink: self.text_sink(),
            failures: Failed::all(graph, &self.replies.snapshot, &self.replies.translated),
            damage: (self.replies.generations())
                .flat_map(|each| each.damage.iter().chain(&each.snapshot.damage))
                .cloned()
                .collect(),
            is_unsatisfiable: self.question.time_range().is_none(),
            never: None,
            uses_arrival_time: self.replies.snapshot.uses_arrival_time(graph),
            intakes: Intake::all(
                self.replies.run,
                &self.replies.snapshot,
                &self.replies.translated,
                asked,
            ),
            outlook: Outlook::default(),
            waiting: None,
            hint: None,
            pending: None,
            refuted: self
                .replies
                .snapshot
                .refuted
                .iter()
                .filter(|refuted| {
                    graph
                        .find_input(&refuted.at)
                        .is_ok_and(|at| self.replies.translated[at].role == Role::Upstream)
                })
                .cloned()
                .collect(),
            absent_paths: self.absent_paths(),
            is_paused: !is_over && self.replies.snapshot.paused_and_recording(graph).0 > 0,
            earlier_run: None,
            conditions: self.question.conditions(),
            misplaced,
            is_cut_off,
            trail: Trail::default(),
        };
        let target = self.question.target();
        self.look_ahead(&mut answer, now, &BTreeSet::new());
        let at_sink = answer.witnesses().find(|witness| target == Target::Input(witness.input));
        answer.pending = at_sink.and_then(|witness| {
            Pending::at(self.replies.run, &self.replies.snapshot, run_state, witness)
        });
        answer.hint = hint(graph, target, &answer);
        answer.earlier_run = self.earlier_run(&answer, asked);
        answer
    }

    /// Works out whether a result may still come, and what holds it back. The `idle` operators hold
    /// nothing that could give one.
    pub(super) fn look_ahead(&self, answer: &mut Answer, now: i64, idle: &BTreeSet<OperatorId>) {
        let answered = self.replies.inputs().filter_map(|input| {
            let states = self.replies.statuses(input, now).into_iter().map(|status| match status {
                SubtaskStatus::Answered { state, .. } => Some(state),
                SubtaskStatus::Silent | SubtaskStatus::Scanning | SubtaskStatus::Scheduled => None,
            });
            Some((input, states.collect::<Option<_>>()?))
        });
        let way = Way {
            run: self.replies.run,
            snapshot: &self.replies.snapshot,
            target: self.question.target(),
            translated: &self.replies.translated,
            witnesses: answer.witnesses().collect(),
            answered: answered.collect(),
            idle,
        };
        let (outlook, waiting) = match answer.is_down() {
            true => (Outlook { is_open: true, ..Outlook::default() }, None),
            false => way.outlook(self.asked.range(), answer.request.stands(), answer.run_state),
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
        let eldest = self.replies.generations().last()?;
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
        let reduced =
            self.question.own_graph(&self.replies.run.graph, &self.replies.snapshot.refuted);
        let graph = reduced.as_ref().unwrap_or(&self.replies.run.graph);
        // A result outweighs a proof, as a declared mapping may be wrong.
        if answer.verdict() != Verdict::Met {
            let is_restored = self.replies.run.was_restored(&self.replies.snapshot);
            answer.never = Possibility::of(graph, &self.question, is_restored).never;
        }
        let examiner = Examiner::new(graph, self.question.target(), &self.replies.translated);
        for finding in &mut answer.findings {
            finding.fix = self.replies.examine(&examiner, finding.input);
            finding.groups = self.replies.groups(finding.input, finding.translated.leads);
        }
    }

    /// A side output on the way that can get no tuple, and whether no other way is left.
    fn misplaced(&self) -> (Option<Misplaced>, bool) {
        let (graph, snapshot) = (&self.replies.run.graph, &self.replies.snapshot);
        let sender = |tag: &str| {
            let mut subtasks = snapshot.vitals.values();
            subtasks.find(|it| it.unread_tags.iter().any(|own| own == tag)).map(|it| it.operator)
        };
        let barren: Vec<_> = graph.barren_side_outputs().collect();
        let (mut found, mut is_cut_off) = (None, true);
        let (mut open, mut seen) = (vec![self.question.target().operator(graph)], BTreeSet::new());
        while let Some(next) = open.pop() {
            is_cut_off &= !graph.operators()[next].relations.reads();
            for (_, edge) in graph.edges_into(next) {
                let tag =
                    edge.output.checked_sub(1).map(|at| &*graph.operators()[edge.from].tags[at]);
                match tag.filter(|tag| barren.contains(&(edge.from, tag))) {
                    Some(tag) => found = found.or(Some((edge.from, tag))),
                    None => open.extend(seen.insert(edge.from).then_some(edge.from)),
                }
            }
        }
        let misplaced = found.map(|(from, tag)| Misplaced {
            tag: tag.into(),
            read_from: graph.operators()[from].name.clone(),
            location: graph.details(from).location.clone(),
            sent_by: sender(tag).and_then(|id| graph.operators().get(id)).map(|it| it.name.clone()),
        });
        (misplaced, is_cut_off)
    }

    fn absent_paths(&self) -> Vec<String> {
        let is_found = |path: &String| {
            let parts = self.replies.generations().flat_map(|each| each.parts.values());
            parts
                .filter_map(|part| part.report.paths.get(path).max(part.stored.paths.get(path)))
                .max()
        };
        self.question.open_paths().filter(|path| is_found(path) == Some(&false)).collect()
    }

    fn refusals(&self) -> Vec<(String, String)> {
        let graph = &self.replies.run.graph;
        let each = graph.operators().iter().enumerate().filter(|(id, operator)| {
            let is_on_the_way =
                |input: &usize| self.replies.translated[*input].role == Role::Upstream;
            operator.inputs.iter().any(is_on_the_way) && graph.unseen_at(*id).is_none()
        });
        let refusals = each.filter_map(|(id, operator)| {
            let mut subtasks = self.replies.snapshot.vitals_of(id).into_iter();
            Some((
                operator.name.clone(),
                subtasks.find_map(|it| it.tracing.as_ref()?.refusal.clone())?,
            ))
        });
        refusals.collect()
    }

    fn text_sink(&self) -> Option<(String, Option<Endpoint>)> {
        let graph = &self.replies.run.graph;
        let is_witness = |input: usize| self.replies.translated[input].role == Role::Witness;
        let mut fed = graph.operators().iter().enumerate().filter(|(_, it)| {
            it.relations.is_sink && graph.structured_before(it.inputs[0]).is_some_and(is_witness)
        });
        let (id, sink) = fed.next().filter(|_| fed.next().is_none())?;
        Some((sink.name.clone(), graph.details(id).endpoint.clone()))
    }

    fn computing(&self) -> Vec<String> {
        let inputs = self.replies.run.graph.true_inputs();
        let computing = inputs.filter(|input| {
            let attributes = self.replies.run.graph.operator_at(*input).relations.attributes;
            matches!(
                (self.replies.translated[*input].role, attributes),
                (Role::Upstream, AttributeRelation::Folded)
                    | (Role::Witness, AttributeRelation::Computed)
            )
        });
        computing.map(|input| self.replies.run.graph.operator_at(input).name.clone()).collect()
    }
}
