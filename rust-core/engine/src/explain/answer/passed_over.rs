//! Looks for the record among what a function passed over while it gave output for the rest, and
//! among the calls that have had no answer.

use super::decision::{Decision, Group, Wanted};
use super::step::SiteKind;
use super::{Answer, AnswerBuilder, Fetch, Finding, Row};
use crate::error::Result;
use crate::model::graph::InputId;
use crate::model::request::{DEFAULT_LIMIT, Errand};
use crate::model::search::{Manner, Search};
use crate::model::translate::{Precision, Role};
use crate::record::channel::Files;

/// The tuples of one input that a loop or an evictor left out, in whole or in part, or that a call holds.
#[derive(Debug, Clone)]
pub(crate) struct PassedOver {
    /// Its groups have the reasons.
    pub(crate) finding: Finding,
    /// Whether they have the question's value, and not only its time.
    pub(crate) is_the_record: bool,
}

impl<F: Files> AnswerBuilder<'_, F> {
    pub(super) fn look_for_parts(&self, job: &impl Fetch<F>, answer: &mut Answer) -> Result<()> {
        let graph = &self.replies.run.graph;
        let may_pass_over = |input: &InputId| {
            let id = graph.inputs()[*input].operator;
            self.replies.translated[*input].role == Role::Upstream
                && (graph.details(id).traced.is_some() && graph.unseen_at(id).is_some()
                    || graph.details(id).tells_calls && answer.outlook.is_open)
                && !graph.operators()[id].relations.is_recorded_by_key()
        };
        let by_value = answer.conditions.first().filter(|it| it.identifies() && it.is_equality());
        let clues = by_value.map(|condition| self.clues(condition));
        let clue_at = |input: InputId| {
            let is_needed =
                by_value.is_some_and(|it| it.is_ignored_by(&self.replies.translated[input]));
            (input, clues.iter().filter(|_| is_needed).map(|all| all[input].clone()).collect())
        };
        let clues: Vec<_> = graph.watched_inputs().filter(may_pass_over).map(clue_at).collect();
        if clues.is_empty() {
            return Ok(());
        }
        let values = by_value.map(|it| it.clue.values.clone()).unwrap_or_default();
        let search = Search { manner: Manner::Parts(answer.asked.clone()), clues };
        job.ask(vec![Errand::Search(search)], Some(DEFAULT_LIMIT), &mut |_, replies, now| {
            let mut rows = vec![];
            replies.read_tuples(Some(&mut |_, row| {
                rows.push(row);
                Ok(())
            }))?;
            answer.note_split_tuples(graph, &rows);
            for finding in replies.findings(now) {
                let translated = &self.replies.translated[finding.input];
                let wanted = Wanted::at(graph, finding.input, translated.leads);
                let own = rows.iter().filter(|row| row.input == finding.input);
                let all =
                    own.flat_map(|row| reasons(row, &wanted).into_iter().map(move |it| (it, row)));
                let has_value = |it: &Decision| {
                    let operands = it.element.iter().chain([&it.innermost().first]);
                    operands.filter_map(|it| it.spelt()).any(|own| values.contains(&own))
                };
                let (exact, others): (Vec<_>, Vec<_>) = all.partition(|(it, _)| has_value(it));
                // A window's row, or a call's, is the very tuple. Another is the tuple that it was a part of.
                let is_picked = !values.is_empty() || translated.precision != Precision::None;
                let is_whole = finding.relations.groups()
                    || graph.details(graph.inputs()[finding.input].operator).tells_calls;
                let is_the_record = !exact.is_empty() || is_picked && is_whole;
                let chosen = if exact.is_empty() { others } else { exact };
                let groups =
                    Group::all(chosen.into_iter().map(|(it, row)| (it, Some(row.clone()))));
                if !groups.is_empty() {
                    let finding = Finding { groups, ..finding };
                    answer.trail.passed_over.push(PassedOver { finding, is_the_record });
                }
            }
            Ok(())
        })
    }
}

fn reasons(row: &Row, wanted: &Wanted) -> Vec<Decision> {
    let in_loops: Vec<_> = Decision::in_loops(&row.steps, wanted).collect();
    let is_of_a_loop = row.steps.iter().any(|step| step.site.in_loop || step.is(SiteKind::LoopEnd));
    if is_of_a_loop { in_loops } else { Decision::of(&row.steps, wanted).into_iter().collect() }
}
