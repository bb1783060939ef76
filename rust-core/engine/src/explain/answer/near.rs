//! The tuples that came nearest to a result which is not there.

use super::story::Story;
use super::{Answer, AnswerBuilder, Finding, Row};
use crate::lang::batch::{Class, Reason};
use crate::lang::eval::{Fuel, Outcome};
use crate::lang::likeness::{Likeness, Sought, is_same_name, visit};
use crate::lang::value::Value;
use crate::model::graph::InputId;
use crate::model::question::Condition;
use crate::model::search::{Clue, Shown};
use crate::model::translate::Role;
use crate::record::channel::Files;

/// For each input and subtask.
pub(super) const ROWS_WEIGHED: u64 = 200;
const ROWS_SHOWN: usize = 3;

/// Where the nearest tuples were, from the least telling to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fate {
    /// At a sink that the question is not about.
    Elsewhere,
    Dropped,
    /// Among the results.
    Produced,
}

/// Tuples of one input that have the question's first value or one alike, and do not satisfy it.
#[derive(Debug, Clone)]
pub(crate) struct Near {
    pub(crate) fate: Fate,
    /// With the nearest as its samples.
    pub(crate) finding: Finding,
    /// The conditions that they satisfy.
    pub(crate) shared: Vec<String>,
    /// For each of the others, its attribute's name and what the samples have there.
    pub(crate) differences: Vec<(String, Vec<Value>)>,
    /// Whether the first value is only alike.
    pub(crate) is_misspelt: bool,
    /// Whether each is the result of a session.
    pub(crate) is_of_sessions: bool,
    /// Whether its operator has given nothing at all.
    pub(crate) gave_nothing: bool,
    /// The operators that lead to their input, by name. There are none for a sink elsewhere.
    pub(crate) has_passed: Vec<String>,
}

/// What a row has under the name of a condition's attribute, as near to what is wanted as any.
fn value_for(condition: &Condition, names: &[String], row: &Row) -> Option<Value> {
    let wanted: Vec<Sought> = condition.clue.values.iter().map(|text| Sought::new(text)).collect();
    let mut found: Vec<(Option<Likeness>, Value)> = vec![];
    visit(&row.tuple.attributes, &mut |part| {
        if names.iter().any(|name| is_same_name(name, part.name())) {
            found.push((
                wanted.iter().filter_map(|it| it.likeness(part.value)).max(),
                part.value.clone(),
            ));
        }
    });
    found.into_iter().rev().max_by_key(|(likeness, _)| *likeness).map(|(_, value)| value)
}

impl Near {
    /// Whether they are results that may differ by what a keyed operator did. They do not if it
    /// passed the record on as it came.
    pub(super) fn may_be_the_work_of(&self, story: &Story) -> bool {
        let rows = |reason| {
            let own = story.rows.iter().filter(move |row| row.recorded_as == reason);
            own.map(|row| &row.tuple.attributes)
        };
        self.fate == Fate::Produced && !rows(Reason::Seen).eq(rows(Reason::Emitted))
    }

    /// `clues` are those of the first condition, by input, and `findings` count the `rows`.
    pub(super) fn among<F: Files>(
        builder: &AnswerBuilder<F>,
        answer: &Answer,
        clues: &[Clue],
        rows: Vec<Row>,
        findings: &[Finding],
    ) -> Option<Near> {
        let (graph, conditions) = (&builder.replies.run.graph, &answer.conditions);
        let fate = |row: &Row| match builder.replies.translated[row.input].role {
            Role::Witness => Some(Fate::Produced),
            Role::Upstream => (row.recorded_as.class() == Class::Drop).then_some(Fate::Dropped),
            Role::Elsewhere => Some(Fate::Elsewhere),
            _ => None,
        };
        let clue_at =
            |at: usize, input: InputId| if at == 0 { &clues[input] } else { &conditions[at].clue };
        let shown = |at: usize, row: &Row| {
            let clue = clue_at(at, row.input).prepare().ok()?;
            let shown = match clue.shown_by(&row.tuple.attributes, &Fuel::new(Fuel::TUPLE)) {
                _ if fate(row) == Some(Fate::Produced)
                    && conditions[at].formula.test(&row.tuple) == Outcome::Certainly =>
                {
                    Shown::ByName
                }
                // The question itself has not taken it for the same, as with '42' for 42.
                Shown::ByName if fate(row) == Some(Fate::Produced) => Shown::Alike,
                Shown::ByValue if !clue.is_distinctive() => Shown::Absent,
                other => other,
            };
            Some(shown).filter(|shown| *shown >= Shown::Alike)
        };
        let mut weighed: Vec<_> = (rows.into_iter())
            .filter_map(|row| {
                let (fate, first) = (fate(&row)?, shown(0, &row)?);
                let others = (1..conditions.len()).filter(|at| shown(*at, &row).is_some()).count();
                let distance = builder.replies.translated[row.input].distance;
                let rank = (
                    fate != Fate::Elsewhere,
                    others,
                    first != Shown::Alike,
                    fate,
                    std::cmp::Reverse(distance),
                    row.input,
                );
                Some((rank, row))
            })
            .collect();
        weighed.sort_by_key(|(rank, row)| (std::cmp::Reverse(*rank), row.tuple.rowtime));
        let best @ (_, _, is_spelt_so, fate, _, input) = weighed.first()?.0;
        let nearest = weighed.into_iter().take_while(|(rank, _)| *rank == best).take(ROWS_SHOWN);
        let samples: Vec<Row> = nearest.map(|(_, row)| row).collect();

        let (mut shared, mut differences) = (vec![], vec![]);
        for (at, condition) in conditions.iter().enumerate() {
            let names = &clue_at(at, input).names;
            let values: Vec<Value> =
                samples.iter().filter_map(|row| value_for(condition, names, row)).collect();
            if samples.iter().all(|row| shown(at, row) > Some(Shown::Alike)) {
                shared.push(condition.text.clone());
            } else if !values.is_empty() {
                differences.push((condition.name.clone(), values));
            }
        }
        let is_a_session = |input: InputId| {
            builder.replies.translated[input].role == Role::Upstream
                && graph.delay_once_fired(input).is_some()
        };
        let subtasks = builder.replies.snapshot.vitals_of(graph.inputs()[input].operator);
        Some(Near {
            fate,
            finding: Finding { samples, ..findings.iter().find(|it| it.input == input)?.clone() },
            shared,
            differences,
            is_misspelt: !is_spelt_so,
            is_of_sessions: fate == Fate::Produced && graph.true_inputs().any(is_a_session),
            has_passed: (graph.feeding(input).into_iter())
                .filter(|_| fate != Fate::Elsewhere)
                .map(|id| graph.operators()[id].name.clone())
                .collect(),
            gave_nothing: !subtasks.is_empty()
                && subtasks.iter().all(|it| it.tuples_out == 0 && it.attempt == 0),
        })
    }
}
