//! Works out from recorded rows what became of them in Flink SQL.
//!
//! Probes count a changelog's rows, and record all that a stateful operator takes. Which rows are
//! left after retractions, which had no partner and which lost to another is found here, by asking
//! for the rows that fit the question and then for the others of their keys.

mod changelog;
mod pairing;
mod partners;
mod ranking;
mod results;
mod slicing;

pub(super) use changelog::still_there;
pub(super) use partners::add_missed_partners;
pub(crate) use results::TakenBack;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use self::changelog::Recorded;
use super::fix::Examiner;
use super::likely::telling;
use super::part::earliest_of_each_reason;
use super::{Answer, AnswerBuilder, Bound, Fetch, Finding, Row, Verdict};
use crate::error::Result;
use crate::lang::batch::{Class, Reason};
use crate::lang::eval::Outcome;
use crate::lang::value::Value;
use crate::model::graph::sql::{Rule, Sql};
use crate::model::graph::{Graph, InputId, OperatorId};
use crate::model::question::Condition;
use crate::model::translate::{Precision, Role};
use crate::record::channel::{Files, Histogram, RunState};

/// The rows that an operator lost, of those that fit a question at one of its inputs.
#[derive(Default)]
struct Lost {
    rows: Vec<Row>,
    /// Whether the fate of some other row could not be told.
    is_in_doubt: bool,
    /// Whether some of these may not have been lost.
    may_be_fewer: bool,
}

fn plan_of(graph: &Graph, input: InputId) -> Option<&Sql> {
    graph.details(graph.inputs()[input].operator).sql.as_ref()
}

/// Whether an input's finding is made here, and not of its probes' counts.
pub(super) fn is_settled_by_rows(graph: &Graph, input: InputId) -> bool {
    graph.inputs()[input].changes.is_some()
        || plan_of(graph, input).is_some_and(|sql| sql.rule.is_some())
}

/// What an operator loses that only a closer look finds, in words that follow "may drop".
pub(super) fn yet_to_be_found(graph: &Graph, operator: OperatorId) -> Option<&'static str> {
    match graph.details(operator).sql.as_ref()?.rule.as_ref()? {
        Rule::Pairing(_) => Some("rows because they have no partner, or because they have one"),
        Rule::Ranking(_) => Some("rows that lose to others"),
        Rule::Testing => Some("rows that fail its condition"),
        Rule::Slicing(_) => None,
    }
}

impl<F: Files> AnswerBuilder<'_, F> {
    /// Nets the counts of a SQL job, and finds the losses that only its rows show.
    pub fn settle_rows(&self, job: &impl Fetch<F>, answer: &mut Answer) -> Result<()> {
        if answer.run_state == RunState::Silent {
            return Ok(());
        }
        answer.trail.has_fetched_rows = true;
        self.settle_results(job, answer)?;
        self.settle_losses(job, answer)
    }

    /// Replaces the counts of the SQL operators on the way by what their rows show.
    fn settle_losses(&self, job: &impl Fetch<F>, answer: &mut Answer) -> Result<()> {
        let graph = &self.replies.run.graph;
        let is_due = |it: &&Finding| {
            it.translated.role == Role::Upstream
                && !it.translated.predicate.is_unsatisfiable()
                && is_settled_by_rows(graph, it.input)
        };
        let due: Vec<Finding> = answer.findings.iter().filter(is_due).cloned().collect();
        let mut in_doubt = vec![];
        for finding in &due {
            let mut lost = self.lost_at(job, answer, finding)?;
            lost.rows.retain(|row| row.reason.class() == Class::Drop);
            in_doubt.extend(lost.is_in_doubt.then_some(&finding.operator));
            self.replace(answer, finding, &lost);
            answer.trail.derived.extend(lost.rows.into_iter().filter(Row::is_derived));
        }
        answer.unwatched.retain(|it| {
            let words =
                graph.find_operator(&it.name).ok().and_then(|id| yet_to_be_found(graph, id));
            words != Some(&it.may_drop) || in_doubt.contains(&&it.name)
        });
        Ok(())
    }

    /// Whether a condition is about the other side of a join that an input's rows lead to. A column of
    /// the same name on this side then has nothing to do with it.
    pub(super) fn is_of_another_side(&self, input: InputId, condition: &Condition) -> bool {
        let graph = &self.replies.run.graph;
        let leads_to = |side: InputId| {
            side == input || graph.feeding(side).contains(&graph.inputs()[input].operator)
        };
        self.join_sides(condition).any(|(own, other)| leads_to(own) && !leads_to(other))
    }

    /// The names of the inputs and operators that a row with the question's value never passes,
    /// since it comes to a join from the other side.
    pub(in crate::explain::answer) fn off_its_way(&self, answer: &Answer) -> BTreeSet<String> {
        let graph = &self.replies.run.graph;
        let sought = answer.conditions.first().filter(|it| it.is_equality());
        let sides = sought.into_iter().flat_map(|it| {
            self.join_sides(it).filter(|(own, _)| it.is_ignored_by(&self.replies.translated[*own]))
        });
        let names = sides.flat_map(|(own, other)| {
            let operators = &graph.feeding(own) - &graph.feeding(other);
            let operators = operators.into_iter().map(|id| &graph.operators()[id]);
            let each = operators.flat_map(|it| {
                it.inputs.iter().map(|input| &graph.inputs()[*input].name).chain([&it.name])
            });
            each.chain([&graph.inputs()[own].name]).cloned()
        });
        names.collect()
    }

    /// Each side of a join, with its other side, where the condition applies to that other.
    fn join_sides(&self, condition: &Condition) -> impl Iterator<Item = (InputId, InputId)> {
        let (graph, translated) = (&self.replies.run.graph, &self.replies.translated);
        let joins = (graph.operators().iter().enumerate())
            .filter(|(id, it)| it.relations.joins() && graph.details(*id).sql.is_some());
        let sides =
            joins.flat_map(|(_, it)| [(it.inputs[0], it.inputs[1]), (it.inputs[1], it.inputs[0])]);
        sides.filter(|(_, other)| {
            translated[*other].role == Role::Upstream
                && !condition.is_ignored_by(&translated[*other])
        })
    }

    fn lost_at(&self, job: &impl Fetch<F>, answer: &mut Answer, finding: &Finding) -> Result<Lost> {
        let plan = finding.sql.clone().unwrap_or_default();
        let has_only_drops = !plan.records_rows || finding.changes.is_none();
        if finding.recorded == 0
            && has_only_drops
            && matches!(plan.rule, None | Some(Rule::Slicing(_)))
        {
            return Ok(Lost::default());
        }
        let own = Recorded::fitting(job, &answer.asked, finding)?;
        let (taken, mut dropped): (Vec<Row>, Vec<Row>) =
            own.left.iter().cloned().partition(|row| row.reason == Reason::Seen);
        let graph = &self.replies.run.graph;
        let is_first = |id| {
            graph
                .leading_to([id].into_iter())
                .iter()
                .all(|it| *it == id || !graph.details(*it).records_rows())
        };
        if own.is_whole
            && own.left.is_empty()
            && finding.translated.ignored.is_empty()
            && is_first(graph.inputs()[finding.input].operator)
        {
            answer.trail.deleted =
                results::taken_back(job, finding, &own.all)?.or(answer.trail.deleted.take());
        }
        let mut lost = match &plan.rule {
            Some(Rule::Pairing(rule)) => pairing::lost(job, answer, finding, rule, taken)?,
            Some(Rule::Ranking(rule)) => ranking::lost(job, finding, rule, taken, &mut dropped)?,
            Some(Rule::Slicing(slice)) if own.is_whole => {
                return slicing::confirmed(job, answer, finding, *slice, dropped);
            }
            Some(Rule::Testing) => self.failing(finding, taken, &own.all),
            Some(Rule::Slicing(_)) | None => Lost::default(),
        };
        lost.rows.extend(dropped);
        lost.is_in_doubt |= !own.is_whole && (plan.rule.is_some() || finding.recorded > 0);
        Ok(lost)
    }

    /// The rows that do not satisfy their operator's condition.
    fn failing(&self, at: &Finding, taken: Vec<Row>, all: &[Row]) -> Lost {
        let condition = &self.replies.run.graph.operator_at(at.input).condition;
        let has_untested = at.sql.as_ref().is_some_and(|sql| !sql.untested.is_empty());
        // A row that only repeats the last gives nothing, so any equal one that passed will do.
        let passed = all.iter().filter(|it| it.change.is_some_and(|change| change.gave_output));
        let passed: HashSet<&Value> = passed.map(|it| &it.tuple.attributes).collect();
        let mut lost = Lost::default();
        for row in taken {
            let has_passed = passed.contains(&row.tuple.attributes);
            match condition.as_ref().map_or(Value::Boolean(true), |it| it.evaluate(&row.tuple)) {
                Value::Boolean(true) if has_passed || !has_untested => {}
                Value::Unknown if has_passed => {}
                Value::Boolean(true) | Value::Unknown
                    if at.lacks.iter().any(|it| !it.is_a_stop())
                        || at.sql.as_ref().is_some_and(|sql| sql.defers) =>
                {
                    lost.is_in_doubt = true;
                }
                _ => lost.rows.push(Row { reason: Reason::Filtered, ..row }),
            }
        }
        lost
    }

    /// Puts these rows in the place of a finding's own, and looks among them for the record.
    fn replace(&self, answer: &mut Answer, finding: &Finding, lost: &Lost) {
        let graph = &self.replies.run.graph;
        let examiner = Examiner::new(graph, self.question.target(), &self.replies.translated);
        let made_of = |rows: &[Row]| Finding {
            fix: examiner
                .examine(finding.input, rows.iter().map(|it| (it.reason, it.tuple.clone()))),
            bound: match (lost.may_be_fewer, lost.is_in_doubt) {
                _ if rows.is_empty() => None,
                (true, _) => Some(Bound::AtMost),
                (false, is_in_doubt) => is_in_doubt.then_some(Bound::AtLeast),
            },
            ..finding.made_of(rows)
        };
        let mut settled = made_of(&lost.rows);
        // Where the record is told by the other side's values alone, any row of this one would fit.
        let mut equalities = answer.conditions.iter().filter(|it| it.is_equality()).peekable();
        if equalities.peek().is_some()
            && equalities.all(|it| {
                it.is_ignored_by(&finding.translated) && self.is_of_another_side(finding.input, it)
            })
        {
            settled.translated.precision = Precision::None;
        }
        // The probes' own count is exact however many rows there are.
        if lost.is_in_doubt && settled.count < finding.count {
            let Finding { samples, fix, .. } = settled;
            settled = Finding { samples, fix, ..finding.clone() };
        }
        if let Some(own) = answer.findings.iter_mut().find(|it| it.input == finding.input) {
            *own = settled;
        }

        let conditions = &answer.conditions;
        let is_open = |at: &usize| {
            conditions[*at].is_ignored_by(&finding.translated)
                && !self.is_of_another_side(finding.input, &conditions[*at])
        };
        let open = (0..conditions.len()).filter(is_open);
        let first =
            telling(conditions, open.collect(), finding.translated.precision == Precision::None)
                .first()
                .map(|at| conditions[*at].clone());
        if let Some(condition) = first.filter(|_| answer.verdict() != Verdict::Met) {
            let mut here = condition.clone();
            here.clue = self.clues(&condition).swap_remove(finding.input);
            let shows_it = |row: &&Row| here.is_shown_by(&row.tuple.attributes);
            let showing: Vec<Row> = lost.rows.iter().filter(shows_it).cloned().collect();
            if !showing.is_empty() || !lost.is_in_doubt {
                answer.weigh(made_of(&showing), condition);
            }
        }
    }
}

impl Answer {
    /// The rows that SQL's operators lost, and that are not among the tuples which probes send.
    pub fn derived_rows(&self) -> &[Row] {
        &self.trail.derived
    }
}

impl Finding {
    /// Whether more of its rows may have been lost than could be worked out.
    pub fn may_be_short(&self) -> bool {
        self.bound == Some(Bound::AtLeast)
    }

    /// The same finding, with these rows as all that it counts.
    fn made_of(&self, rows: &[Row]) -> Finding {
        let mut reasons = BTreeMap::new();
        rows.iter().for_each(|row| *reasons.entry(row.reason).or_insert(0) += 1);
        let is_certain =
            |row: &&Row| self.translated.predicate.test(&row.tuple) == Outcome::Certainly;
        let certain = rows.iter().filter(is_certain).count() as u64;
        let late = self.late.clone().filter(|_| reasons.contains_key(&Reason::Late)).map(|late| {
            let partly = rows.iter().filter(|row| row.is_partly_late).count() as u64;
            let would_lose = |row: &&Row| row.reason == Reason::Late && row.winner.is_some();
            let outranked = rows.iter().filter(would_lose).count() as u64;
            super::Late { wholly: reasons[&Reason::Late] - partly, partly, outranked, ..late }
        });
        Finding {
            count: rows.len() as u64,
            certain,
            unsettled: self.unsettled.min(certain),
            reasons,
            late,
            bound: None,
            times: Histogram::of(rows.iter().map(|row| row.tuple.rowtime)),
            samples: earliest_of_each_reason(rows.to_vec()),
            ..self.clone()
        }
    }
}
