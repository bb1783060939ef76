//! Checks a graph file, and works out each stream's attributes.

use std::collections::{BTreeSet, HashMap};

use super::mapping::{Mappings, share_across_key};
use super::{Edge, Graph, GraphFile, Input, InputFile, Kind, Operator, OperatorFile, OperatorId};
use crate::error::{Error, Result};
use crate::time::Window;
use crate::types::Schema;

const MAX_OPERATORS: usize = 10_000;

impl Graph {
    pub fn new(file: GraphFile) -> Result<Graph> {
        if !(1..=MAX_OPERATORS).contains(&file.operators.len()) {
            return Err(Error::input(format!("a graph has from 1 to {MAX_OPERATORS} operators")));
        }
        let feeders = feeders(&file.operators)?;
        let operators = file.operators.iter().map(|o| operator(o).map_err(|e| e.within(&o.name)));
        let mut graph =
            Graph { operators: operators.collect::<Result<_>>()?, inputs: vec![], file };
        for id in upstream_first(&graph.file.operators, &feeders)? {
            graph.connect(id, &feeders[id])?;
        }
        Ok(graph)
    }

    fn connect(&mut self, id: OperatorId, feeders: &[OperatorId]) -> Result<()> {
        let written = &self.file.operators[id];
        let mut inputs: Vec<Input> = vec![];
        let mut keys = vec![];
        for (input, &from) in written.inputs.iter().zip(feeders) {
            let name = match &input.side {
                Some(side) => format!("{}.{side}", written.name),
                None => written.name.clone(),
            };
            let schema = self.arriving(input, from).map_err(|error| error.within(&name))?;
            if written.kind.preserves_attributes() {
                self.operators[id].output = schema.clone();
            }
            let mappings =
                Mappings::parse(&input.maps, written.kind, &schema, &self.operators[id].output)
                    .map_err(|error| error.within(&name))?;
            let at =
                inputs.iter().position(|known| known.side == input.side).unwrap_or_else(|| {
                    keys.push(input.key.as_slice());
                    let (side, schema) = (input.side.clone(), schema.clone());
                    inputs.push(Input {
                        name,
                        operator: id,
                        side,
                        schema,
                        upstream_lateness: 0,
                        edges: vec![],
                    });
                    inputs.len() - 1
                });
            let joined = &mut inputs[at];
            if joined.schema != schema {
                return Err(Error::input(format!(
                    "{}: the streams of a union differ",
                    joined.name
                ))
                .help(format!("one has {}, and {} has {schema}", joined.schema, input.from)));
            }
            joined.upstream_lateness = joined.upstream_lateness.max(self.lateness_after(from));
            joined.edges.push(Edge { from, is_side_output: input.tag.is_some(), mappings });
        }
        if let (Kind::Join, [left, right], [left_key, right_key]) =
            (written.kind, &mut inputs[..], &keys[..])
        {
            share_across_key(left, left_key, right, right_key)
                .map_err(|e| e.within(&written.name))?;
        }
        self.operators[id].inputs = (self.inputs.len()..).take(inputs.len()).collect();
        self.inputs.extend(inputs);
        Ok(())
    }

    fn arriving(&self, input: &InputFile, from: OperatorId) -> Result<Schema> {
        match (&input.tag, &input.schema) {
            _ if self.operators[from].kind == Kind::Sink => {
                Err(Error::input(format!("{} is a sink, and has no output", input.from)))
            }
            (Some(_), Some(schema)) => Schema::from_json(schema),
            (Some(tag), None) => Err(Error::input(format!("the side output {tag} needs a schema"))),
            (None, _) => Ok(self.operators[from].output.clone()),
        }
    }

    /// A window drops what is later than it allows, so only its own lateness goes past it.
    fn lateness_after(&self, id: OperatorId) -> i64 {
        let operator = &self.operators[id];
        let inherited =
            operator.inputs.iter().map(|input| self.inputs[*input].upstream_lateness).max();
        operator
            .lateness
            .saturating_add(inherited.filter(|_| operator.window.is_none()).unwrap_or(0))
    }
}

fn operator(written: &OperatorFile) -> Result<Operator> {
    let kind = written.kind;
    check_sides(written)?;
    let window = match (kind, written.window) {
        (Kind::Aggregate | Kind::Join, Some(window)) => {
            let slide = window.slide.unwrap_or(window.size);
            if window.size < 1 || slide < 1 {
                return Err(Error::input("a window's size and slide are 1 millisecond or more"));
            }
            Some(Window { size: window.size, slide, offset: window.offset })
        }
        (Kind::Aggregate | Kind::Join, None) => {
            return Err(Error::input("its window is missing")
                .help(r#"add "window": {"size": 60000, "slide": 60000}, or use the kind opaque"#));
        }
        (_, Some(_)) => return Err(Error::input("only an aggregate or a join has a window")),
        (_, None) => None,
    };
    let output = match (&written.output, kind) {
        (Some(output), _) => Schema::from_json(output)?,
        (None, Kind::Source | Kind::Map | Kind::Aggregate | Kind::Join) => {
            return Err(
                Error::input("its output is missing").help(r#"add "output": {"house": "int"}"#)
            );
        }
        (None, _) => Schema::default(),
    };
    Ok(Operator {
        name: written.name.clone(),
        kind,
        window,
        lateness: written.lateness.unwrap_or(0).max(0),
        output,
        watched: written.watched.unwrap_or(matches!(kind, Kind::Filter | Kind::Join | Kind::Sink)),
        inputs: vec![],
    })
}

fn check_sides(written: &OperatorFile) -> Result<()> {
    let sides: BTreeSet<Option<&str>> =
        written.inputs.iter().map(|input| input.side.as_deref()).collect();
    let (fits, rule) = match written.kind {
        Kind::Source => (sides.is_empty(), "a source has no inputs"),
        Kind::Join => (
            sides == BTreeSet::from([Some("left"), Some("right")]),
            "a join has an input with the side left and one with the side right",
        ),
        Kind::Opaque => (!sides.is_empty(), "it needs an input"),
        _ => (sides == BTreeSet::from([None]), "it needs one or more inputs, with no side"),
    };
    if fits { Ok(()) } else { Err(Error::input(rule)) }
}

/// For each operator, the operator behind each of its inputs.
fn feeders(operators: &[OperatorFile]) -> Result<Vec<Vec<OperatorId>>> {
    let mut ids = HashMap::new();
    for (id, operator) in operators.iter().enumerate() {
        if ids.insert(operator.name.as_str(), id).is_some() {
            return Err(Error::input(format!("two operators are named {}", operator.name))
                .help("give each a name of its own"));
        }
    }
    let find = |operator: &OperatorFile, from: &str| {
        ids.get(from).copied().ok_or_else(|| {
            let names: Vec<&str> = operators.iter().map(|o| o.name.as_str()).collect();
            Error::input(format!(
                "{} reads from {from}, but no operator has that name",
                operator.name
            ))
            .among(from, "operators", &names)
        })
    };
    operators.iter().map(|o| o.inputs.iter().map(|input| find(o, &input.from)).collect()).collect()
}

fn upstream_first(
    operators: &[OperatorFile],
    feeders: &[Vec<OperatorId>],
) -> Result<Vec<OperatorId>> {
    let mut unmet: Vec<usize> = feeders.iter().map(Vec::len).collect();
    let mut readers = vec![vec![]; feeders.len()];
    for (id, own) in feeders.iter().enumerate() {
        own.iter().for_each(|from| readers[*from].push(id));
    }
    let mut ready: BTreeSet<OperatorId> = (0..feeders.len()).filter(|id| unmet[*id] == 0).collect();
    let mut order = vec![];
    while let Some(id) = ready.pop_first() {
        order.push(id);
        for &reader in &readers[id] {
            unmet[reader] -= 1;
            if unmet[reader] == 0 {
                ready.insert(reader);
            }
        }
    }
    // Every operator left over reads from another one, so walking upstream must come round.
    let mut walk = vec![];
    let mut next = unmet.iter().position(|count| *count > 0);
    while let Some(id) = next {
        if let Some(start) = walk.iter().position(|seen| *seen == id) {
            let cycle = walk[start..].iter().chain([&id]).rev();
            let names: Vec<&str> =
                cycle.map(|id: &OperatorId| operators[*id].name.as_str()).collect();
            return Err(Error::input(format!("the graph has a cycle: {}", names.join(" -> ")))
                .help("every path must lead from a source towards a sink"));
        }
        walk.push(id);
        next = feeders[id].iter().copied().find(|from| unmet[*from] > 0);
    }
    Ok(order)
}
