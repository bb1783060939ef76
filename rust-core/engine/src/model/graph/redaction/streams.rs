//! A job as streams, each with the ways in which its content follows from that of others.

use std::collections::HashMap;

use super::place::{Part, Place, Step, copied_by, keys, parts, read_by};
use crate::lang::expr::Relation;
use crate::model::graph::{Edge, Graph, InputId, Mappings, OperatorFile, OperatorId};

/// One output of one operator.
pub(super) struct Stream {
    pub(super) operator: OperatorId,
    pub(super) output: usize,
    pub(super) parts: Vec<Part>,
    pub(super) links: Vec<Link>,
    /// What the conditions of the operators that take it look at.
    pub(super) tested: Vec<Place>,
    /// Whether a mapping from one side says what an attribute is in every output.
    is_join: bool,
}

pub(super) struct Link {
    /// An earlier stream.
    pub(super) from: usize,
    pub(super) input: InputId,
    /// Whether tuples pass as they are.
    pub(super) is_identity: bool,
    pub(super) flows: Vec<Flow>,
}

pub(super) struct Flow {
    pub(super) target: Place,
    pub(super) reads: Vec<Place>,
    /// Whether the target is the one place that it reads, with all that is inside.
    pub(super) is_copy: bool,
    /// Whether nothing else goes into the target.
    is_complete: bool,
}

impl Stream {
    /// Whether all that goes into a place is known.
    pub(super) fn is_mapped(&self, place: &[Step]) -> bool {
        let maps = |link: &Link| {
            link.flows.iter().any(|flow| flow.is_complete && place.starts_with(&flow.target))
        };
        let side_maps =
            |link: &Link| self.links.iter().filter(|own| own.input == link.input).all(maps);
        if self.is_join { self.links.iter().any(side_maps) } else { self.links.iter().all(maps) }
    }
}

/// Upstream first. `graphs` are one job under different mappings, all of which count.
pub(super) fn streams(graphs: &[&Graph]) -> Vec<Stream> {
    let graph = graphs[0];
    let mut side_schemas = HashMap::new();
    for input in graph.inputs() {
        side_schemas.extend(input.edges.iter().map(|e| ((e.from, e.output), &input.schema)));
    }
    let mut order: Vec<OperatorId> = (0..graph.operators().len()).collect();
    order.sort_by_key(|id| graph.operators()[*id].inputs.first());
    let (mut all, mut numbers) = (Vec::<Stream>::new(), HashMap::new());
    for id in order {
        let operator = &graph.operators()[id];
        for (_, edge) in graph.edges_into(id) {
            let conditions = graphs.iter().filter_map(|g| g.operators()[id].condition.as_ref());
            let from: usize = numbers[&(edge.from, edge.output)];
            all[from].tested.extend(conditions.flat_map(read_by));
        }
        for output in 0..=operator.tags.len() {
            let schema = if output == 0 { &operator.output } else { side_schemas[&(id, output)] };
            let tag = output.checked_sub(1).map(|side| &operator.tags[side]);
            let is_late =
                |input: &InputId| tag.is_some() && graph.inputs()[*input].late_tag.as_ref() == tag;
            let is_for_late = operator.inputs.iter().any(is_late);
            let mut links = vec![];
            for &input in operator.inputs.iter().filter(|input| !is_for_late || is_late(input)) {
                let passes_on = operator.relations.keeps_attributes() || graph.details(id).selects;
                let is_identity = (is_for_late || passes_on && output == 0)
                    && graph.inputs()[input].schema == *schema;
                for (at, Edge { from, output: own, .. }) in
                    graph.inputs()[input].edges.iter().enumerate()
                {
                    let mappings =
                        graphs.iter().map(|graph| &graph.inputs()[input]).map(
                            |input| match output {
                                0 => &input.edges[at].mappings,
                                _ => &input.side_mappings[output - 1],
                            },
                        );
                    let flows = match is_identity {
                        true => passed_on(graph.details(id)),
                        false => mappings.flat_map(flows).collect(),
                    };
                    links.push(Link { from: numbers[&(*from, *own)], input, is_identity, flows });
                }
            }
            numbers.insert((id, output), all.len());
            let is_join = operator.relations.joins() && !is_for_late;
            all.push(Stream {
                operator: id,
                output,
                parts: parts(schema),
                links,
                tested: vec![],
                is_join,
            });
        }
    }
    all
}

/// An attribute that may be changed may also stay, or be filled from any other.
fn passed_on(operator: &OperatorFile) -> Vec<Flow> {
    let copy = |place: Place, is_complete| Flow {
        reads: vec![place.clone()],
        target: place,
        is_copy: true,
        is_complete,
    };
    let unchanged = operator.unchanged.iter().map(|name| copy(keys([name]), true));
    unchanged.chain([copy(vec![], !operator.changes_input)]).collect()
}

fn flows(mappings: &Mappings) -> impl Iterator<Item = Flow> {
    mappings.all.iter().map(|mapping| Flow {
        target: keys(&mapping.attribute),
        reads: read_by(&mapping.source),
        is_copy: copied_by(&mapping.source).is_some(),
        is_complete: mapping.relation != Relation::Contains,
    })
}

/// For each stream, the first of those that must have the same attributes as it has.
pub(super) fn families(streams: &[Stream]) -> Vec<usize> {
    fn first(heads: &mut [usize], mut at: usize) -> usize {
        while heads[at] != at {
            heads[at] = heads[heads[at]];
            at = heads[at];
        }
        at
    }
    let mut heads: Vec<usize> = (0..streams.len()).collect();
    for (at, stream) in streams.iter().enumerate() {
        let passed =
            stream.links.iter().filter(|link| link.is_identity).map(|link| (link.from, at));
        let unions = stream.links.windows(2).filter(|pair| pair[0].input == pair[1].input);
        for (a, b) in passed.chain(unions.map(|pair| (pair[0].from, pair[1].from))) {
            let (a, b) = (first(&mut heads, a), first(&mut heads, b));
            heads[a.max(b)] = a.min(b);
        }
    }
    (0..streams.len()).map(|at| first(&mut heads, at)).collect()
}
