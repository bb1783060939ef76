//! A job's operators, checked and typed.

mod build;
mod check;
mod file;
mod inferred;
mod mapping;
mod operator;
pub(crate) mod pattern;
mod recorded;
mod redaction;
mod reference;
mod relations;
pub(crate) mod sql;
mod timing;

pub(crate) use check::Refutation;
pub(super) use file::Kind;
pub(crate) use file::Sight;
pub use file::likely_misspellings;
pub(crate) use file::{
    Endpoint, GraphFile, InputFile, Interval, Lineage, Medium, OperatorFile, Route, WindowFile,
};
pub(crate) use inferred::condition;
pub use inferred::{Derivation, Inferred, Kept, has_plain_case};
pub(crate) use mapping::{Mapping, Mappings, attribute_path};
pub use redaction::{Redacted, Redaction, SECRET_WORDS, names_a_secret, without_credentials};
pub use relations::{AttributeRelation, Losses, Relations, TimeRelation};
pub use timing::Timekeeping;

use std::collections::BTreeSet;

use crate::error::{Error, Result};
use crate::lang::time::{Delay, Window};
use crate::lang::types::{Schema, Type};

/// An index into [`Graph::operators`], which is in the file's order.
pub type OperatorId = usize;
/// An index into [`Graph::inputs`], where upstream comes before downstream.
pub type InputId = usize;

/// A job's operators and streams, checked and typed.
#[derive(Debug)]
pub struct Graph {
    file: GraphFile,
    operators: Vec<Operator>,
    inputs: Vec<Input>,
    timekeeping: Timekeeping,
}

/// One operator, as translation needs it.
#[derive(Debug)]
pub struct Operator {
    /// Its name, which no other has.
    pub name: String,
    /// What the graph file calls its kind, for people to read.
    pub kind_name: &'static str,
    /// What it does to tuples.
    pub relations: Relations,
    /// `None` also for windows on a clock that the job's timestamps do not follow.
    pub window: Option<Window>,
    /// How far behind the watermark it still takes a tuple.
    pub lateness: i64,
    /// The attributes of its main output.
    pub output: Schema,
    /// Whether its inputs have probes.
    pub watched: bool,
    /// Its sides, and then the probe of its output if it has one.
    pub inputs: Vec<InputId>,
    /// At a source, the probe of the messages that it could not decode, if it has one.
    pub(crate) messages: Option<InputId>,
    pub(crate) key_type: Option<Type>,
    pub(crate) condition: Option<crate::lang::expr::Expr>,
    /// The side outputs that something reads, sorted. The main output is number 0, and these follow.
    pub(crate) tags: Vec<String>,
}

/// One side of an operator. Several streams that arrive here are a union.
#[derive(Debug, Default)]
pub struct Input {
    /// `F3`, or `J1.left`.
    pub name: String,
    /// The operator whose input it is.
    pub operator: OperatorId,
    /// `left` or `right`, for one of two.
    pub side: Option<String>,
    /// The attributes of the tuples that arrive here.
    pub schema: Schema,
    /// How far behind the watermark a window upstream may still send a result here; `i64::MAX` if
    /// the timestamps here have nothing to do with the watermark.
    pub upstream_lateness: i64,
    /// Whether this is `NAME.out`, which has no edges and stands for the probe that records what a
    /// keyed operator gives.
    pub is_output: bool,
    pub(crate) is_broadcast: bool,
    pub(crate) changes: Option<sql::Changes>,
    pub(crate) delay: Option<Delay>,
    pub(crate) late_tag: Option<String>,
    /// One for each of the operator's `tags`.
    pub(crate) side_mappings: Vec<Mappings>,
    pub(crate) edges: Vec<Edge>,
}

#[derive(Debug)]
pub(crate) struct Edge {
    pub(crate) from: OperatorId,
    /// The number of the output of `from`.
    pub(crate) output: usize,
    pub(crate) is_forward: bool,
    pub(crate) mappings: Mappings,
}

impl Graph {
    /// Reads and checks a graph file. An error points at the fault in the text.
    pub fn from_json(text: &str) -> Result<Graph> {
        let json = crate::version::versioned(text.as_bytes())?;
        Graph::new(serde_json::from_slice(json).map_err(|error| {
            let (text, whole) = (text.trim_start_matches('\u{feff}'), error.to_string());
            let cause = whole.rsplit_once(" at line ").map_or(&*whole, |(cause, _)| cause);
            match text.trim() {
                "" => Error::input("not a graph: it is empty"),
                _ => Error::input(format!("not a graph: {cause}")).at_json(text, &error),
            }
            .help(r#"a graph is {"version": 1, "operators": [{"name": ..., "kind": ...}, ...]}, with keys in lower case"#)
        })?)
    }

    /// The file that it was made from.
    pub fn file(&self) -> &GraphFile {
        &self.file
    }

    /// All its operators, by id.
    pub fn operators(&self) -> &[Operator] {
        &self.operators
    }

    /// All its inputs, by id.
    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// What the file says of an operator beyond what translation needs.
    pub fn details(&self, operator: OperatorId) -> &OperatorFile {
        &self.file.operators[operator]
    }

    /// The name of the SQL table that the sink of this name writes to.
    pub fn table_written_by(&self, sink: &str) -> Option<&str> {
        let details = self.file.operators.iter().find(|it| it.name == sink && it.sql.is_some())?;
        details.names_of(Medium::Table).first().map(String::as_str)
    }

    pub(crate) fn operator_at(&self, input: InputId) -> &Operator {
        &self.operators[self.inputs[input].operator]
    }

    pub(crate) fn watched_inputs(&self) -> impl Iterator<Item = InputId> + '_ {
        (0..self.inputs.len()).filter(|input| self.operator_at(*input).watched)
    }

    /// What an operator may drop with no probe seeing it, if anything.
    pub fn unseen_at(&self, operator: OperatorId) -> Option<&str> {
        let (Operator { watched, window, .. }, written) =
            (&self.operators[operator], self.details(operator));
        written.unseen.as_deref().or(match written.kind {
            Kind::Filter | Kind::Join | Kind::Opaque if !watched => Some("anything"),
            Kind::Keyed if *watched && written.pattern.is_some() => None,
            Kind::Keyed => Some("anything"),
            Kind::Map if !watched && written.flat => Some("records for which it emits nothing"),
            Kind::Map if self.flattens(operator) => {
                Some("elements of a list, when it emits output for the other elements")
            }
            Kind::Map if written.gives_many => {
                Some("parts of a record, when it emits output for the other parts")
            }
            Kind::Aggregate if !watched && window.is_some() => Some("late records"),
            _ => None,
        })
    }

    /// Whether an output of the operator is made from one element of a list.
    fn flattens(&self, operator: OperatorId) -> bool {
        self.edges_into(operator).any(|(input, edge)| {
            edge.mappings.take_elements()
                || self.inputs[input].side_mappings.iter().any(Mappings::take_elements)
        })
    }

    /// The one operator whose main output is all that arrives at `input`.
    pub(crate) fn sole_feeder(&self, input: InputId) -> Option<OperatorId> {
        match self.inputs[input].edges.as_slice() {
            [edge] if edge.output == 0 => Some(edge.from),
            _ => None,
        }
    }

    /// The input of the map that turns structured tuples into the text or bytes at `input`, and
    /// the operators from that map on that may drop one.
    pub(crate) fn before_serialising(
        &self,
        mut input: InputId,
    ) -> Option<(InputId, Vec<OperatorId>)> {
        let mut may_drop = vec![];
        while self.inputs[input].schema.is_serialised() {
            let feeder = self.sole_feeder(input)?;
            let relations = self.operators[feeder].relations;
            // One with side outputs sorts tuples, whatever form it gives them.
            let sorts = !self.operators[feeder].tags.is_empty();
            if !relations.keeps_time() || sorts || self.details(feeder).sql.is_some() {
                return None;
            }
            if relations.losses != Losses::None || self.unseen_at(feeder).is_some() {
                may_drop.push(feeder);
            }
            input = self.operators[feeder].inputs[0];
        }
        let schema = &self.inputs[input].schema;
        let is_bare =
            matches!(schema.fields(), [(name, _)] if &**name == "value") && !schema.is_document();
        (self.operator_at(input).relations.computes() && !is_bare).then_some((input, may_drop))
    }

    /// The input that counts as a sink's results, since it is recorded before it is serialised.
    pub(crate) fn structured_before(&self, sink: InputId) -> Option<InputId> {
        let (input, _) = self.before_serialising(sink)?;
        self.details(self.inputs[input].operator).serialises.then_some(input)
    }

    /// Whether an operator's output is known to be the text of a JSON object.
    pub(crate) fn gives_json(&self, mut operator: OperatorId) -> bool {
        while self.operators[operator].relations.keeps_attributes()
            && let Some(feeder) = self.sole_feeder(self.operators[operator].inputs[0])
        {
            operator = feeder;
        }
        self.details(operator).gives_json
    }

    /// Those that tuples arrive at, without the stand-ins for outputs and for a source's messages.
    pub fn true_inputs(&self) -> impl Iterator<Item = InputId> + '_ {
        (0..self.inputs.len()).filter(|input| !self.inputs[*input].edges.is_empty())
    }

    /// For each stream and each operator that reads it: the reader, the operator that gives the
    /// stream, and its tag if it is a side output.
    pub fn connections(&self) -> impl Iterator<Item = (OperatorId, OperatorId, Option<&str>)> {
        self.inputs.iter().flat_map(move |input| {
            input.edges.iter().map(move |edge| {
                let tag = edge.output.checked_sub(1).map(|at| &*self.operators[edge.from].tags[at]);
                (input.operator, edge.from, tag)
            })
        })
    }

    /// The probe at which a subtask's adapter records under that number.
    pub(crate) fn probe_at(&self, operator: OperatorId, side: usize) -> Option<InputId> {
        let operator = self.operators.get(operator)?;
        operator.inputs.get(side).copied().or(operator.messages)
    }

    /// Whether an input stands for the probe of a source's messages.
    pub(crate) fn is_of_messages(&self, input: InputId) -> bool {
        self.operator_at(input).messages == Some(input)
    }

    /// Each side output that is read from an operator which sends nothing to it.
    pub(crate) fn barren_side_outputs(&self) -> impl Iterator<Item = (OperatorId, &str)> {
        let barren = (0..self.operators.len()).filter(|id| self.details(*id).sends_nothing_aside);
        let tags =
            barren.flat_map(|id| self.operators[id].tags.iter().map(move |tag| (id, &**tag)));
        tags.filter(|(id, tag)| !self.details(*id).is_for_late_tuples(tag))
    }

    /// These operators, and all that lead to them.
    pub(crate) fn leading_to(
        &self,
        ends: impl Iterator<Item = OperatorId>,
    ) -> BTreeSet<OperatorId> {
        let (mut found, mut open) = (BTreeSet::new(), ends.collect::<Vec<_>>());
        while let Some(next) = open.pop() {
            if found.insert(next) {
                open.extend(self.edges_into(next).map(|(_, edge)| edge.from));
            }
        }
        found
    }

    /// The operators that tuples pass on their way to this input.
    pub(crate) fn feeding(&self, input: InputId) -> BTreeSet<OperatorId> {
        self.leading_to(self.inputs[input].edges.iter().map(|edge| edge.from))
    }

    /// Whether Flink may run the two in one task, where a tuple is handed over with no serialising.
    pub fn may_be_chained(&self, from: OperatorId, reader: OperatorId) -> bool {
        self.edges_into(reader).any(|(_, edge)| edge.from == from && edge.is_forward)
    }

    /// Every edge into an operator, with the input that it arrives at.
    pub(crate) fn edges_into(
        &self,
        operator: OperatorId,
    ) -> impl Iterator<Item = (InputId, &Edge)> {
        let inputs = self.operators[operator].inputs.iter();
        inputs.flat_map(|input| self.inputs[*input].edges.iter().map(move |edge| (*input, edge)))
    }

    pub(crate) fn sink_inputs(&self) -> impl Iterator<Item = InputId> + '_ {
        (0..self.inputs.len()).filter(|input| self.operator_at(*input).relations.is_sink)
    }
}
