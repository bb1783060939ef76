//! Proves that a stream can hold no tuple of some kind.
//!
//! The promise: whatever the sources give, every tuple satisfies what the model claims of its
//! stream, and the solver refutes only what nothing satisfies. Either may know too little, and
//! then there is no proof. Work is counted in steps, so an outcome is the same on every machine.

mod claim;
mod domain;
mod grid;
mod knowledge;
mod model;
mod premise;
mod range;
mod solver;

use std::collections::BTreeSet;
use std::rc::Rc;

use claim::Claim;
use knowledge::variable;
use model::Model;
pub use premise::{Conflict, Ground};
use premise::{Premise, conjuncts};
use serde::Serialize;

use super::streams::stream_of;
use crate::lang::expr::Expr;
use crate::lang::types::Type;
use crate::lang::value::Value;
use crate::model::graph::{Graph, InputId, OperatorId, Timekeeping};
use crate::model::question::Question;
use crate::model::translate::Target;

/// For one attempt at a proof, and for all those of one check.
const STEPS_EACH: usize = 200_000;
const STEPS_IN_ALL: usize = 4_000_000;

/// Conditions that cannot all hold.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Never {
    /// Upstream first.
    pub conflicts: Vec<Conflict>,
    /// Whether each was found to be needed. Only a very large proof is not.
    pub minimal: bool,
    /// Whether one is a mapping that a person declared, and that may be wrong.
    pub declared: bool,
    /// Whether state from an earlier run, which had conditions of its own, is left out of account.
    pub restored: bool,
}

/// Whether the job could give a result.
#[derive(Debug, Clone)]
pub struct Possibility {
    pub(crate) predicate: String,
    pub(crate) of: String,
    /// `None` if it is not ruled out.
    pub never: Option<Never>,
    /// Whether the search for a proof met a limit.
    pub(crate) gave_up: bool,
}

impl Possibility {
    /// Looks for a proof that the job can give no such result. `is_restored` says whether it has
    /// state from an earlier run.
    pub fn of(graph: &Graph, question: &Question, is_restored: bool) -> Possibility {
        let mut prover = Prover::new(graph);
        let never = prover.prove(question.target(), Some(question.condition()));
        Possibility {
            predicate: question.condition().to_string(),
            of: graph.name_of(question.target().operator(graph)).into(),
            gave_up: prover.gave_up && never.is_none(),
            never: never.map(|never| Never { restored: is_restored, ..never }),
        }
    }
}

pub(super) struct Prover<'a> {
    graph: &'a Graph,
    order: Vec<OperatorId>,
    steps: usize,
    pub(super) gave_up: bool,
}

impl<'a> Prover<'a> {
    pub(super) fn new(graph: &'a Graph) -> Self {
        Prover { graph, order: graph.in_order(), steps: STEPS_IN_ALL, gave_up: false }
    }

    /// The operators that can take tuples, as far as is known, but whose main output can hold none.
    pub(super) fn barren_operators(&mut self) -> Vec<OperatorId> {
        let (graph, mut model) = (self.graph, Model::new(self.graph, None));
        let (mut empty, mut barren, read) = (BTreeSet::new(), vec![], graph.streams_read());
        for id in graph.in_order() {
            model.add(id);
            let (operator, is_join) = (&graph.operators()[id], graph.makes_pairs(id));
            let is_empty = |input: &InputId| {
                graph.inputs()[*input].edges.iter().all(|edge| empty.contains(&stream_of(edge)))
            };
            let starves = !operator.inputs.is_empty()
                && (operator.inputs.iter().all(is_empty)
                    || is_join && operator.inputs.iter().any(is_empty));
            // A function that never gives anything is there for its side effects.
            let is_mute = operator.relations.computes()
                && operator.condition.as_ref().and_then(Expr::as_literal)
                    == Some(&Value::Boolean(false));
            if starves || is_mute && operator.tags.is_empty() {
                empty.extend((0..=operator.tags.len()).map(|output| (id, output)));
            } else if (is_join || operator.condition.is_some()) && read.contains(&(id, 0)) {
                let known = model.of((id, 0));
                self.gave_up |= known.has_forgotten;
                if self.refutes(&known.claims()) {
                    empty.insert((id, 0));
                    barren.push(id);
                }
            }
        }
        barren
    }

    fn refutes(&mut self, claims: &[Rc<Claim>]) -> bool {
        let granted = self.steps.min(STEPS_EACH);
        let mut left = granted;
        let is_refuted = granted > 0 && solver::refutes(claims, &mut left);
        self.steps -= granted - left;
        self.gave_up |= left == 0 && !is_refuted;
        is_refuted
    }

    /// The premises that it had, if they rule out such a tuple.
    fn attempt(
        &mut self,
        (target, asked): (Target, Option<&Expr>),
        upstream: &[OperatorId],
        allowed: Option<&BTreeSet<Premise>>,
    ) -> Option<BTreeSet<Premise>> {
        let mut model = Model::new(self.graph, allowed);
        for &id in upstream {
            model.add(id);
            // A join rewrites the claims of one side, where others only share them.
            let parts_per_step = if self.graph.makes_pairs(id) { 1 } else { 256 };
            self.steps = self.steps.saturating_sub(1 + model.of((id, 0)).size() / parts_per_step);
        }
        let mut known = match target {
            Target::Input(input) => model.arriving(input),
            Target::Output(operator) => model.of((operator, 0)).clone(),
        };
        self.gave_up |= known.has_forgotten;
        if self.graph.timekeeping() == Timekeeping::Arrival {
            known.time = variable("arrival", &Type::Long);
        }
        let mut claims = known.claims();
        for (part, conjunct) in asked.into_iter().flat_map(conjuncts).enumerate() {
            if model.uses(Premise::Asked(part)) {
                claims.push(Rc::new(Claim::that(&known.resolved(conjunct))));
            }
        }
        self.refutes(&claims).then_some(model.used)
    }

    /// With nothing `asked`, that the stream is empty.
    pub(super) fn prove(&mut self, target: Target, asked: Option<&Expr>) -> Option<Never> {
        let graph = self.graph;
        let leading = graph.leading_to([target.operator(graph)].into_iter());
        let upstream: Vec<_> =
            self.order.iter().copied().filter(|id| leading.contains(id)).collect();
        let mut needed = self.attempt((target, asked), &upstream, None)?;

        // Premises are left out by the group, and a group that is missed is halved. The declared
        // go first, so that a proof rests on one only if it has to.
        let is_declared = |premise: &Premise| {
            premise.describe(graph, asked).is_some_and(|own| own.kind == Ground::DeclaredMapping)
        };
        let (declared, others): (Vec<Premise>, Vec<Premise>) =
            needed.iter().partition(|p| is_declared(p));
        let mut groups = vec![&others[..], &declared[..]];
        while let Some(group) = groups.pop().filter(|_| self.steps > 0) {
            let fewer = &needed - &group.iter().copied().collect();
            if group.is_empty() || self.attempt((target, asked), &upstream, Some(&fewer)).is_some()
            {
                needed = fewer;
            } else if group.len() > 1 {
                let (first, second) = group.split_at(group.len() / 2);
                groups.extend([second, first]);
            }
        }

        let rank = graph.ranks();
        let mut needed: Vec<Premise> = needed.into_iter().collect();
        needed.sort_by_key(|premise| premise.operator(graph).map_or(usize::MAX, |id| rank[id]));
        let mut conflicts: Vec<_> = needed.iter().flat_map(|p| p.describe(graph, asked)).collect();
        conflicts.dedup();
        Some(Never {
            declared: conflicts.iter().any(|conflict| conflict.kind == Ground::DeclaredMapping),
            conflicts,
            minimal: self.steps > 0,
            restored: false,
        })
    }
}
