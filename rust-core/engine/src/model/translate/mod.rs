//! Translates a predicate on results into one for each input upstream.
//!
//! The promise (Theorem 4.1 of the paper): a tuple that could lead to a result that satisfies the
//! predicate satisfies the translation. The converse holds too, unless a condition is listed as
//! ignored. Operators are visited once each, from the results backwards, so paths are never
//! enumerated.

mod bounds;
mod demand;
mod elements;
mod step;

use std::collections::{BTreeSet, VecDeque};

use demand::{Budget, Demand};
use std::sync::Arc;

use serde::Serialize;
use step::Step;

use crate::lang::predicate::{Formula, Predicate};
use crate::lang::time::Delay;
use crate::lang::types::Schema;
use crate::model::graph::{Edge, Graph, InputId, Losses, OperatorId};
use crate::model::lookup::Sieve;
use crate::model::search::Seeker;

/// The stream that a predicate describes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Target {
    /// What arrives at a sink, or at the map that serialises for one.
    Input(InputId),
    /// What an operator gives.
    Output(OperatorId),
}

impl Target {
    /// The attributes of that stream.
    pub fn schema(self, graph: &Graph) -> &Schema {
        match self {
            Target::Input(input) => &graph.inputs()[input].schema,
            Target::Output(operator) => &graph.operators()[operator].output,
        }
    }

    pub(crate) fn operator(self, graph: &Graph) -> OperatorId {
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

/// A stream is recorded by the keyed operator that gives it, by a sink that reads it, or by a filter
/// together with what that passes.
fn witnesses_of(graph: &Graph, operator: OperatorId) -> Vec<InputId> {
    if let Some(own) =
        graph.operators()[operator].inputs.last().filter(|last| graph.inputs()[**last].is_output)
    {
        return vec![*own];
    }
    let mut open = VecDeque::from([(operator, vec![])]);
    while let Some((feeder, filters)) = open.pop_front() {
        for input in
            graph.watched_inputs().filter(|input| graph.sole_feeder(*input) == Some(feeder))
        {
            let witnesses = [filters.as_slice(), &[input]].concat();
            let reader = graph.inputs()[input].operator;
            let (relations, details) = (graph.operators()[reader].relations, graph.details(reader));
            if relations.is_sink || details.serialises {
                return witnesses;
            }
            if relations.rejects() && !details.changes_input {
                open.push_back((reader, witnesses));
            }
        }
    }
    vec![]
}

/// What an input has to do with a question.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Its recorded tuples belong to the stream that was asked about.
    Witness,
    /// What it drops could have led to such a result.
    Upstream,
    /// Its tuples are looked up by key, whatever became of them.
    Keyed,
    /// Its rows are looked up for provenance.
    Linked,
    /// Its rows are searched for a record, by what that contains.
    Sought,
    /// Nothing that arrives here can reach that stream.
    Elsewhere,
}

/// How much of a question's conditions holds at an input.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Precision {
    /// All of them were carried here.
    Exact,
    /// Some were.
    Partial,
    /// No attribute condition survived.
    None,
}

/// A condition that could not be carried to an input.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ignored {
    /// The condition, as it was asked.
    pub condition: String,
    /// Which operator it could not pass, and why.
    pub why: String,
}

/// A question as it applies at one input.
#[derive(Debug, Clone)]
pub struct Translated {
    /// What the input has to do with the question.
    pub role: Role,
    /// What every tuple here satisfies that could lead to such a result.
    pub predicate: Predicate,
    /// How much of the question that covers.
    pub precision: Precision,
    /// The conditions that it leaves out.
    pub ignored: Vec<Ignored>,
    /// How many operators lie between it and the results, by the shortest path.
    pub distance: usize,
    /// A bit for each of its operator's outputs that leads to them.
    pub(crate) leads: u32,
    /// What more is asked of the tuples of a session that has fired, since its end is then known.
    pub(crate) once_fired: Option<Predicate>,
    /// With the role `Linked`, these choose its rows.
    pub(crate) sieves: Vec<Arc<Sieve>>,
    /// With the role `Sought`, this chooses among the rows that satisfy the predicate.
    pub(crate) seeker: Option<Arc<Seeker>>,
}

impl Translated {
    /// For an input at which nothing is looked for.
    pub(crate) fn elsewhere() -> Translated {
        Translated {
            role: Role::Elsewhere,
            predicate: Predicate::default(),
            precision: Precision::Exact,
            ignored: vec![],
            distance: 0,
            leads: 0,
            once_fired: None,
            sieves: vec![],
            seeker: None,
        }
    }

    /// Whether the results can come only of the side output that gets the input's late tuples.
    pub(crate) fn leads_only_by_late_tuples(&self, graph: &Graph, input: InputId) -> bool {
        let late_tag = graph.inputs()[input].late_tag.as_ref();
        let late_output =
            graph.operator_at(input).tags.iter().position(|tag| Some(tag) == late_tag);
        late_output.is_some_and(|at| Some(self.leads) == 2_u32.checked_shl(at as u32))
    }

    /// Whether the input has a line in the answer: its probe records something that is asked for.
    pub(crate) fn is_answered_at(&self, graph: &Graph, input: InputId) -> bool {
        let operator = graph.operator_at(input);
        let records_ends = match operator.relations.losses {
            Losses::None | Losses::UnknownByKey => operator.relations.is_sink,
            Losses::Rejections | Losses::Drops | Losses::Unknown => true,
        };
        matches!(self.role, Role::Linked | Role::Sought)
            || operator.watched
                && (records_ends || matches!(self.role, Role::Witness | Role::Keyed))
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
    let mut at_outputs: Vec<Vec<Option<Demand>>> =
        graph.operators().iter().map(|operator| vec![None; 1 + operator.tags.len()]).collect();
    let mut at_inputs: Vec<Option<Demand>> = vec![None; graph.inputs().len()];
    let mut once_fired = at_inputs.clone();
    let mut leads = vec![0; graph.inputs().len()];
    if let Target::Output(operator) = target {
        at_outputs[operator][0] = Some(asked.clone());
    }
    for (id, input) in graph.inputs().iter().enumerate().rev() {
        for edge in &input.edges {
            let mut demands = vec![];
            if target == Target::Input(id) {
                demands.push(step::recorded_only(&asked));
            }
            for (output, demand) in at_outputs[input.operator].iter().enumerate() {
                let carried = |delay| carry(graph, id, edge, output, demand.as_ref()?, delay);
                if let Some(demand) = graph.delay_once_fired(id).and_then(|d| carried(Some(d))) {
                    Demand::add(&mut once_fired[id], demand, budget);
                }
                if let Some(demand) = carried(None) {
                    leads[id] |= 1_u32.checked_shl(output as u32).unwrap_or(0);
                    demands.push(demand);
                }
            }
            for demand in demands {
                Demand::add(&mut at_outputs[edge.from][edge.output], demand.clone(), budget);
                Demand::add(&mut at_inputs[id], demand, budget);
            }
        }
    }
    let witnesses = target.witnesses(graph);
    let describe = |demand: &Demand, role| Translated {
        role,
        predicate: demand.predicate(),
        precision: demand.precision(),
        ignored: demand.ignored(predicate, conditions),
        distance: demand.distance,
        leads: 0,
        once_fired: None,
        sieves: vec![],
        seeker: None,
    };
    let translated = at_inputs.iter().enumerate().map(|(id, demand)| match demand {
        // Not widened: `met` needs to tell a certain match from a possible one.
        _ if witnesses.contains(&id) => Translated {
            predicate: predicate.clone(),
            ..describe(&step::recorded_only(&asked), Role::Witness)
        },
        Some(demand) => Translated {
            leads: leads[id],
            once_fired: once_fired[id].as_ref().map(Demand::predicate),
            ..describe(demand, Role::Upstream)
        },
        None => describe(&Demand::default(), Role::Elsewhere),
    });
    translated.collect()
}

/// From one of an operator's outputs back to an edge into it; `None` if no tuple goes that way.
fn carry(
    graph: &Graph,
    id: InputId,
    edge: &Edge,
    output: usize,
    demand: &Demand,
    delay: Option<Delay>,
) -> Option<Demand> {
    let (input, operator) = (&graph.inputs()[id], graph.operator_at(id));
    let mappings = match output.checked_sub(1) {
        None if operator.relations.keeps_attributes() || graph.details(input.operator).selects => {
            None
        }
        None => Some(&edge.mappings),
        Some(side) => {
            let is_late_of = |input: &InputId| {
                graph.inputs()[*input].late_tag.as_ref() == Some(&operator.tags[side])
            };
            if operator.inputs.iter().any(is_late_of) {
                return is_late_of(&id).then(|| step::sent_aside(graph, id, demand));
            }
            Some(&input.side_mappings[side])
        }
    };
    Some(Step { graph, input: id, mappings, delay }.carry(demand))
}

/// The part of `formula` that names only recorded attributes.
pub(crate) fn without_unrecorded(formula: &Formula) -> Formula {
    formula.map_leaves(&mut |leaf| match leaf.expr.any(|e| e.ty().is_unrecorded()) {
        true => Formula::TRUE,
        false => Formula::Leaf(leaf.clone()),
    })
}
