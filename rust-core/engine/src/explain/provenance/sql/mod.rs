//! Provenance through Flink SQL, whose rows can be taken back.
//!
//! A row is known by its values. Each operator records the changes that it takes and gives, and its
//! descent says which of the one are behind one of the other. A row that is there rests on the
//! derivations that are left. One that has gone rests on those that it had, whose source rows tell
//! which deletions took them.

mod backward;
mod copies;
mod forward;
mod groups;
mod lives;
mod marks;

pub(super) use backward::Tables;
pub(super) use lives::Standing;
pub(super) use marks::Marks;

use std::collections::BTreeSet;

use crate::model::graph::sql::{Descent, Extent, JoinType, Pairing, Rule, Sql};
use crate::model::graph::{Graph, Lineage, OperatorId};

/// The plan of an operator that records its changes.
fn plan_of(graph: &Graph, operator: OperatorId) -> Option<&Sql> {
    let details = graph.details(operator);
    details.sql.as_ref().filter(|_| details.links == Some(Lineage::Rows))
}

fn descent_of(graph: &Graph, operator: OperatorId) -> Option<&Descent> {
    plan_of(graph, operator)?.descent.as_ref()
}

fn pairing_of(graph: &Graph, operator: OperatorId) -> Option<&Pairing> {
    match &plan_of(graph, operator)?.rule {
        Some(Rule::Pairing(pairing)) => Some(pairing),
        _ => None,
    }
}

fn is_a_table(graph: &Graph, operator: OperatorId) -> bool {
    graph.details(operator).sql.is_some() && graph.operators()[operator].relations.reads()
}

/// Whether what an operator gives is followed back here.
pub(super) fn gives_rows(graph: &Graph, operator: OperatorId) -> bool {
    plan_of(graph, operator).is_some() || is_a_table(graph, operator)
}

/// Whether what an operator takes is followed on here.
pub(super) fn takes_rows(graph: &Graph, operator: OperatorId) -> bool {
    plan_of(graph, operator).is_some()
        || graph.details(operator).sql.is_some() && graph.operators()[operator].relations.is_sink
}

/// Whether an operator keeps some rows from its output because of others.
fn holds_rows_back(graph: &Graph, operator: OperatorId) -> bool {
    match plan_of(graph, operator).and_then(|plan| plan.rule.as_ref()) {
        Some(Rule::Pairing(rule)) => !matches!(rule.kind, JoinType::Inner | JoinType::Semi),
        rule => matches!(rule, Some(Rule::Ranking(_))),
    }
}

/// Whether an operator may give, of fewer rows, one that it does not give now.
pub(super) fn may_give_other_rows(graph: &Graph, operator: OperatorId) -> bool {
    match descent_of(graph, operator) {
        Some(Descent::Group(group)) => {
            group.extent == Extent::Loose || group.extremes.as_ref().is_none_or(|it| !it.is_empty())
        }
        _ => holds_rows_back(graph, operator),
    }
}

/// What the fates of a job's results leave out.
pub(super) fn note_on_new_rows(graph: &Graph, on_the_way: &BTreeSet<OperatorId>) -> Option<String> {
    let operator = on_the_way.iter().copied().find(|id| holds_rows_back(graph, *id))?;
    let name = &graph.operators()[operator].name;
    Some(format!("{name} could also emit rows that it holds back now, which are not followed"))
}
