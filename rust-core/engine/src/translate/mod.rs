//! Translates a predicate on results into one for each input upstream.
//!
//! The promise (Theorem 4.1 of the paper): a tuple that could lead to a result that satisfies the
//! predicate satisfies the translation. The converse holds too, unless a condition is listed as
//! ignored. Operators are visited once each, from the results backwards, so paths are never
//! enumerated.

mod bounds;
mod demand;
mod step;

use std::collections::{BTreeSet, VecDeque};

use demand::{Budget, Demand};
use serde::Serialize;

use crate::graph::{Graph, InputId, Kind, OperatorId};
use crate::predicate::{Formula, Predicate};
use crate::types::Schema;

/// The stream that a predicate describes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Target {
    /// What arrives at a sink, or at the map that serialises for one.
    Input(InputId),
    Output(OperatorId),
}

impl Target {
    pub fn schema(self, graph: &Graph) -> &Schema {
        match self {
            Target::Input(input) => &graph.inputs()[input].schema,
            Target::Output(operator) => &graph.operators()[operator].output,
        }
    }

    pub fn operator(self, graph: &Graph) -> OperatorId {
        match self {
            Target::Input(input) => graph.inputs()[input].operator,
            Target::Output(operator) => operator,
        }
    }

    /// The operators that may still drop a result between where it is recorded and its sink.
    pub(crate) fn last_hurdles(self, graph: &Graph) -> BTreeSet<OperatorId> {
        let serialisers = graph.sink_inputs().filter_map(|sink| graph.before_serialising(sink));
        serialisers
            .filter(|(input, _)| self == Target::Input(*input))
            .flat_map(|(_, may_drop)| may_drop)
            .collect()
    }

    /// Inputs whose probes, between them, record the whole stream; none if it is not recorded.
    pub fn witnesses(self, graph: &Graph) -> Vec<InputId> {
        match self {
            Target::Input(input) => vec![input],
            Target::Output(operator) => witnesses_of(graph, operator),
        }
    }
}

/// A stream is recorded by a sink that reads it, or by a filter together with what that passes.
fn witnesses_of(graph: &Graph, operator: OperatorId) -> Vec<InputId> {
    let mut open = VecDeque::from([(operator, vec![])]);
    while let Some((feeder, filters)) = open.pop_front() {
        for input in
            graph.watched_inputs().filter(|input| graph.sole_feeder(*input) == Some(feeder))
        {
            let witnesses = [filters.as_slice(), &[input]].concat();
            match graph.operator_at(input).kind {
                Kind::Sink | Kind::Map => return witnesses,
                Kind::Filter => open.push_back((graph.inputs()[input].operator, witnesses)),
                _ => {}
            }
        }
    }
    vec![]
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Its recorded tuples belong to the stream that was asked about.
    Witness,
    Upstream,
    /// Nothing that arrives here can reach that stream.
    Elsewhere,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Precision {
    Exact,
    Partial,
    /// No attribute condition survived.
    None,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ignored {
    pub condition: String,
    pub why: String,
}

#[derive(Debug, Clone)]
pub struct Translated {
    pub role: Role,
    pub predicate: Predicate,
    pub precision: Precision,
    pub ignored: Vec<Ignored>,
    /// How many operators lie between it and the results, by the shortest path.
    pub distance: usize,
}

impl Translated {
    /// Whether the input has a line in the answer. A map's probe records results, not pruned
    /// tuples, so it has one only as a witness.
    pub fn is_answered_at(&self, graph: &Graph, input: InputId) -> bool {
        let operator = graph.operator_at(input);
        operator.watched && (operator.kind != Kind::Map || self.role == Role::Witness)
    }
}

/// One translation per input of the graph. `conditions` are the texts that leaves' origins index.
pub(crate) fn translate(
    graph: &Graph,
    target: Target,
    predicate: &Predicate,
    conditions: &[String],
) -> Vec<Translated> {
    let budget = Budget::around(predicate);
    let asked = Demand::of(predicate);
    let mut at_outputs: Vec<Option<Demand>> = vec![None; graph.operators().len()];
    let mut at_inputs: Vec<Option<Demand>> = vec![None; graph.inputs().len()];
    if let Target::Output(operator) = target {
        at_outputs[operator] = Some(asked.clone());
    }
    for (id, input) in graph.inputs().iter().enumerate().rev() {
        let operator = graph.operator_at(id);
        for edge in &input.edges {
            let demand = match &at_outputs[input.operator] {
                _ if target == Target::Input(id) => step::recorded_only(&asked),
                Some(demand) => step::back_through(demand, operator, &edge.mappings, &input.name),
                None => continue,
            };
            let feeder = &graph.operators()[edge.from].name;
            let passed_on =
                if edge.is_side_output { step::erased(&demand, feeder) } else { demand.clone() };
            Demand::add(&mut at_outputs[edge.from], passed_on, budget);
            Demand::add(&mut at_inputs[id], demand, budget);
        }
    }

    let witnesses = target.witnesses(graph);
    let describe = |demand: &Demand, role| Translated {
        role,
        predicate: demand.predicate(),
        precision: demand.precision(),
        ignored: demand.ignored(predicate, conditions),
        distance: demand.distance,
    };
    let translated = at_inputs.iter().enumerate().map(|(id, demand)| match demand {
        // Not widened: `met` needs to tell a certain match from a possible one.
        _ if witnesses.contains(&id) => Translated {
            predicate: predicate.clone(),
            ..describe(&step::recorded_only(&asked), Role::Witness)
        },
        Some(demand) => describe(demand, Role::Upstream),
        None => describe(&Demand::default(), Role::Elsewhere),
    });
    translated.collect()
}

/// The part of `formula` that names only recorded attributes.
pub(crate) fn without_unrecorded(formula: &Formula) -> Formula {
    formula.map_leaves(&mut |leaf| match leaf.expr.any(|e| e.ty().is_unrecorded()) {
        true => Formula::TRUE,
        false => Formula::Leaf(leaf.clone()),
    })
}
