//! Follows what is known of tuples from the sources down, one operator at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;
use std::rc::Rc;

use super::claim::{Claim, bounded_by};
use super::grid::{Grid, Meeting};
use super::knowledge::{Knowledge, variable};
use super::premise::{Premise, conjuncts};
use crate::explain::check::streams::{Passage, Stream, attributes, stream_of};
use crate::lang::expr::{Comparison, Expr, Op, Relation};
use crate::lang::time::Delay;
use crate::lang::types::Type;
use crate::model::graph::{
    Graph, InputId, Losses, Mapping, OperatorId, Timekeeping, attribute_path,
};

/// `a + a` through 30 maps would have 2^30 parts. A larger term is forgotten.
const MAX_TERM_SIZE: usize = 200;

pub(super) struct Model<'a> {
    graph: &'a Graph,
    /// The premises that it may use; `None` for all.
    allowed: Option<&'a BTreeSet<Premise>>,
    pub(super) used: BTreeSet<Premise>,
    streams: BTreeMap<Stream, Knowledge>,
}

impl<'a> Model<'a> {
    pub(super) fn new(graph: &'a Graph, allowed: Option<&'a BTreeSet<Premise>>) -> Self {
        Model { graph, allowed, used: BTreeSet::new(), streams: BTreeMap::new() }
    }

    pub(super) fn uses(&mut self, premise: Premise) -> bool {
        let is_allowed = self.allowed.is_none_or(|allowed| allowed.contains(&premise));
        self.used.extend(is_allowed.then_some(premise));
        is_allowed
    }

    pub(super) fn of(&self, stream: Stream) -> &Knowledge {
        &self.streams[&stream]
    }

    pub(super) fn arriving(&self, input: InputId) -> Knowledge {
        let at = &self.graph.inputs()[input];
        let ways = at.edges.iter().map(|edge| self.of(stream_of(edge)).clone());
        Knowledge::either(ways.collect(), &format!("in{input}"), &at.schema)
    }

    /// Those upstream must have been added.
    pub(super) fn add(&mut self, id: OperatorId) {
        for output in 0..=self.graph.operators()[id].tags.len() {
            let known = self.leaving((id, output)).trimmed();
            self.streams.insert((id, output), known);
        }
    }

    fn leaving(&mut self, stream: Stream) -> Knowledge {
        let (graph, (id, output)) = (self.graph, stream);
        let (name, schema) = (format!("{id}.{output}"), graph.schema_of(stream));
        let (mut sides, mut is_late) = (vec![], false);
        for &input in &graph.operators()[id].inputs {
            let edges = &graph.inputs()[input].edges;
            let passages: Vec<_> =
                edges.iter().flat_map(|e| graph.passage(input, e, output)).collect();
            let ways: Vec<(Knowledge, Passage, usize)> = match passages[..] {
                [] => continue,
                [Passage::Late, ..] => {
                    is_late = true;
                    sides.push((input, vec![(self.arriving(input), Passage::Late, 0)]));
                    continue;
                }
                // An operator that we do not know may give what it likes, with no input at all.
                _ if graph.relations_of(id).losses == Losses::Unknown
                    && passages.iter().any(tells_nothing) =>
                {
                    return Knowledge::nothing(&name);
                }
                [first, ..] if passages.iter().all(|other| are_alike(first, *other)) => {
                    vec![(self.arriving(input), first, 0)]
                }
                _ => (edges.iter().zip(passages).enumerate())
                    .map(|(at, (edge, way))| (self.of(stream_of(edge)).clone(), way, at))
                    .collect(),
            };
            sides.push((input, ways));
        }
        let is_pair = graph.makes_pairs(id) && !is_late;
        let mut given = vec![];
        for (side, (input, ways)) in sides.iter_mut().enumerate() {
            let each = ways.iter_mut().map(|(taken, passage, edge)| {
                if is_pair && side == 1 {
                    *taken = taken.of_another(&id.to_string());
                }
                self.through(taken, *passage, (*input, *edge), stream)
            });
            given.push(Knowledge::either(each.collect(), &format!("{name}/{side}"), schema));
        }
        match (&given[..], &sides[..]) {
            ([left, right], [(_, from_left), (_, from_right)]) if is_pair => {
                let mut pair = paired(left, right, stream, graph);
                self.match_up(id, [from_left, from_right], &mut pair);
                pair
            }
            _ => Knowledge::either(given, &format!("{name}/any"), schema),
        }
    }

    /// What the two tuples of a pair have in common: a key, and a window or an interval.
    fn match_up(
        &mut self,
        id: OperatorId,
        sides: [&[(Knowledge, Passage, usize)]; 2],
        pair: &mut Knowledge,
    ) {
        let (graph, details) = (self.graph, self.graph.details(id));
        let inputs = [0, 1].map(|side| &graph.inputs()[graph.operators()[id].inputs[side]]);
        if let [[(left, ..)], [(right, ..)]] = sides {
            let [left_key, right_key] =
                [(inputs[0], left), (inputs[1], right)].map(|(at, known)| {
                    let written = details.inputs.iter().find(|written| written.side == at.side);
                    let parts = written.into_iter().flat_map(|written| &written.key);
                    let parts = parts.flat_map(|part| attribute_path(part, &at.schema));
                    parts.map(|(path, ty)| known.attribute(&path, &ty)).collect::<Vec<_>>()
                });
            for (a, b) in left_key.into_iter().zip(right_key) {
                if a.ty() == b.ty() && self.uses(Premise::Key(id)) {
                    pair.add(Claim::Same(a, b));
                }
            }
        }
        let meeting = (details.interval.map(Meeting::Interval))
            .or(graph.operators()[id].window.map(Meeting::Window))
            .filter(|_| graph.can_find_late(id));
        let [mut left, mut right] = sides.map(|ways| {
            ways.iter().flat_map(|(taken, ..)| taken.grids.clone()).collect::<Vec<_>>()
        });
        if inputs[0].side.as_deref() == Some("right") {
            std::mem::swap(&mut left, &mut right);
        }
        let can_meet =
            |m: Meeting| left.iter().any(|l| right.iter().any(|r| m.is_possible(*l, *r)));
        if meeting.is_some_and(|meeting| !can_meet(meeting)) && self.uses(Premise::Time(id)) {
            pair.add(Claim::FALSE);
        }
    }

    fn through(
        &mut self,
        taken: &Knowledge,
        passage: Passage,
        (input, edge): (InputId, usize),
        (id, output): Stream,
    ) -> Knowledge {
        let name = format!("{id}.{output}");
        let mut given = match passage {
            Passage::Late if self.graph.details(id).changes_input => {
                return Knowledge::nothing(&name);
            }
            Passage::Late => return taken.clone(),
            Passage::Unchanged => taken.clone(),
            Passage::Mapped(_) => {
                let mut fresh = Knowledge::nothing(&name);
                fresh.add_all(taken);
                fresh
            }
        };
        let operator = &self.graph.operators()[id];
        let condition = operator.condition.iter().filter(|_| output == 0);
        for (part, conjunct) in condition.flat_map(conjuncts).enumerate() {
            if self.uses(Premise::Keeps { operator: id, part }) {
                given.add(Claim::that(&taken.resolved(conjunct)));
            }
        }
        (given.time, given.grids) = match operator.relations.keeps_time() {
            true => (taken.time.clone(), taken.grids.clone()),
            false => (variable(&name, &Type::Long), vec![Grid::ANY]),
        };
        if self.graph.can_find_late(id) && self.uses(Premise::Time(id)) {
            let within = operator.window.map(|w| Delay { min: Some(0), max: Some(w.size - 1) });
            if let Some(delay) = within.or(self.graph.inputs()[input].delay) {
                given.add(Claim::After(given.time.clone(), taken.time.clone(), delay));
            }
            if let Some(grid) = operator.window.map(Grid::of) {
                given.add(Claim::OnGrid(given.time.clone(), grid));
                given.grids = vec![grid];
            }
        }
        if let Passage::Mapped(mappings) = passage {
            for (at, mapping) in mappings.iter().enumerate() {
                if self.uses(Premise::Maps { input, edge, output, at }) {
                    self.apply(mapping, taken, &mut given, &format!("{name}[{input}]"), id);
                }
            }
        }
        given
    }

    fn apply(
        &self,
        by: &Mapping,
        taken: &Knowledge,
        given: &mut Knowledge,
        at: &str,
        id: OperatorId,
    ) {
        // Two operators that go through the same list each take an element of their own.
        let Ok(source) = taken.resolved(&by.source).rewrite::<Infallible>(&mut |part| {
            (*part.op() == Op::ElementOf).then(|| Ok(variable(&format!("{at}{part}"), part.ty())))
        });
        if source.size() > MAX_TERM_SIZE || source.depth() > Expr::MAX_DEPTH / 2 {
            given.has_forgotten = true;
            return;
        }
        let never = match by.relation {
            Relation::AtMost => Comparison::Greater,
            Relation::AtLeast => Comparison::Less,
            Relation::Contains | Relation::Collects => return,
            Relation::Stamp
                if !self.graph.can_find_late(id)
                    || self.graph.timekeeping() != Timekeeping::Event =>
            {
                return;
            }
            Relation::Stamp | Relation::Equals => {
                let term = if by.relation == Relation::Stamp {
                    given.resolved(&by.source)
                } else {
                    source
                };
                Rc::make_mut(&mut given.terms).insert(by.attribute.clone(), term);
                return;
            }
        };
        given.add(bounded_by(&given.attribute(&by.attribute, source.ty()), never, &source));
    }
}

fn tells_nothing(passage: &Passage) -> bool {
    matches!(passage, Passage::Mapped([]))
}

fn are_alike(a: Passage, b: Passage) -> bool {
    match (a, b) {
        (Passage::Mapped(a), Passage::Mapped(b)) => a == b,
        _ => true,
    }
}

/// Of a result that each side tells its part of.
fn paired(left: &Knowledge, right: &Knowledge, stream: Stream, graph: &Graph) -> Knowledge {
    let mut pair = left.clone();
    pair.add_all(right);
    for (path, ty) in attributes(graph.schema_of(stream)) {
        let is_told =
            |side: &Knowledge| (1..=path.len()).any(|n| side.terms.contains_key(&path[..n]));
        let (own, other) = (left.attribute(&path, &ty), right.attribute(&path, &ty));
        if !is_told(left) && is_told(right) {
            Rc::make_mut(&mut pair.terms).insert(path, other);
        } else if is_told(right) && own != other {
            pair.add(Claim::Same(own, other));
        }
    }
    pair
}
