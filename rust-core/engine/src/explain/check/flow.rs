//! Where tuples lead nowhere, and where none can get through.

use std::collections::BTreeSet;

use super::finding::{Code, Finding, Severity, listed};
use super::proof::{Ground, Prover};
use crate::model::graph::{AttributeRelation, Graph, Losses};
use crate::model::translate::Target;

/// One for the end of each.
pub(super) fn dead_branches(graph: &Graph) -> Vec<Finding> {
    let mut told = graph.leading_to(graph.sinks());
    let read: BTreeSet<_> = graph.streams_read().into_iter().map(|(id, _)| id).collect();
    let ends = (0..graph.operators().len())
        .filter(|id| !read.contains(id) && !graph.relations_of(*id).is_sink);
    let finding = |end| {
        let (mut before, mut open) = (BTreeSet::new(), vec![end]);
        while let Some(next) = open.pop() {
            let feeders = graph.edges_into(next).map(|(_, edge)| edge.from);
            open.extend(feeders.filter(|from| told.insert(*from) && before.insert(*from)));
        }
        let mut message = format!("nothing reads the output of {}", graph.name_of(end));
        match before.is_empty() {
            true => message += ", so it reaches no sink",
            false => {
                message +=
                    &format!(", so no sink is reached from it or from {}", listed(graph, &before))
            }
        }
        let help = "add a sink or remove the branch; if it works by side effects, end it with a DiscardingSink";
        let mut finding = Finding::new(graph, Code::DeadBranch, end, message, help);
        // Table sinks and some connectors end in an operator of their own.
        if graph.relations_of(end).losses == Losses::Unknown {
            finding.severity = Severity::Warning;
            finding.message += ", unless it is a sink of a kind that Erebus does not know";
        }
        finding
    };
    ends.map(finding).collect()
}

/// One for each side output that is read from an operator which sends nothing to it.
pub(super) fn misplaced_side_outputs(graph: &Graph) -> Vec<Finding> {
    let finding = |(id, tag)| {
        let name = graph.name_of(id);
        let message =
            format!("the side output {tag} is read from {name}, which sends nothing to it");
        let help =
            "call getSideOutput on the stream of the operator whose function sends to that tag";
        Finding::new(graph, Code::MisplacedSideOutput, id, message, help)
    };
    graph.barren_side_outputs().map(finding).collect()
}

/// Each at the first operator that can give nothing; and whether the search met a limit.
pub(super) fn contradictions(graph: &Graph) -> (Vec<Finding>, bool) {
    let mut prover = Prover::new(graph);
    let findings = prover.barren_operators().into_iter().map(|id| {
        let (name, never) = (graph.name_of(id), prover.prove(Target::Output(id), None));
        let mut conflicts = never.iter().flat_map(|never| &never.conflicts);
        let (code, message, help) = match graph.relations_of(id).attributes {
            AttributeRelation::Joined if conflicts.any(|c| c.kind == Ground::Window && c.at.as_deref() == Some(name)) => (
                Code::JoinNeverMatches,
                format!("the timestamps on the two sides of {name} can never line up"),
                "give the windows upstream the same size and offset, or widen the join's window or interval",
            ),
            AttributeRelation::Joined => (
                Code::JoinNeverMatches,
                format!("the two sides of {name} can have no key in common"),
                "correct one of these conditions, or the key",
            ),
            _ => (
                Code::ContradictoryFilters,
                format!("no record can get through {name}"),
                "correct one of these conditions, or remove the branch",
            ),
        };
        Finding { never, ..Finding::new(graph, code, id, message, help) }
    });
    (findings.collect(), prover.gave_up)
}
