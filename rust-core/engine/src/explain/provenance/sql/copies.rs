//! Back through a join, a Top-N or another operator whose results hold the very rows that it took.

use std::collections::BTreeSet;

use super::lives::{Life, Values, left_or_all};
use super::{pairing_of, plan_of};
use crate::explain::provenance::Caveat;
use crate::explain::provenance::backward::Backward;
use crate::explain::provenance::expression::NodeId;
use crate::explain::provenance::hop::{Hops, lost};
use crate::explain::provenance::record::Record;
use crate::explain::provenance::records::{Found, all};
use crate::lang::time::Span;
use crate::lang::types::{Schema, Type};
use crate::lang::value::{Tuple, Value};
use crate::model::graph::sql::{Carried, JoinType, Pairing, Ranking, Rule};
use crate::model::graph::{InputId, OperatorId, condition};

impl Hops<'_> {
    /// The rows of a join's other side that are partners of this one, or were.
    pub(super) fn partners(
        &mut self,
        rule: &Pairing,
        row: &Record,
        caveats: &mut BTreeSet<Caveat>,
    ) -> Option<Vec<Life>> {
        let graph = self.records.graph;
        let join = graph.operator_at(row.input);
        let side = usize::from(join.inputs[0] != row.input);
        let other = join.inputs[1 - side];
        let key =
            rule.keys.iter().map(|it| (&*it.columns[1 - side], row.column(&it.columns[side])));
        let key: Values = key.collect();
        if rule
            .keys
            .iter()
            .zip(&key)
            .any(|(it, (_, value))| *value == Value::Null && !it.matches_null)
        {
            return Some(vec![]);
        }
        let found = self.taken_with(other, &key, Span::ALL)?;
        caveats.extend(found.status.gap(Span::ALL).into_iter().chain(self.doubt_at(other)));
        let sides = ["l", "r"].into_iter().zip(&join.inputs);
        let schema: Schema = sides
            .map(|(name, it)| (name.into(), Type::Struct(graph.inputs()[*it].schema.clone())))
            .collect();
        let tests: Vec<_> =
            rule.conditions.iter().map(|it| condition(it.test.as_ref()?, &schema).ok()).collect();
        let plan = plan_of(graph, graph.inputs()[other].operator);
        let mut is_unsure = plan.is_some_and(|it| it.ttl.iter().any(Option::is_some))
            || found.records.iter().any(|it| it.reason.is_late());
        let mut lives = self.lives(other, &found);
        lives.retain(|life| {
            let [l, r] = if side == 0 { [row, life.row()] } else { [life.row(), row] };
            let pair = [
                ("l".into(), l.tuple.attributes.clone()),
                ("r".into(), r.tuple.attributes.clone()),
            ];
            let pair = Tuple { rowtime: None, attributes: Value::Struct(pair.into()) };
            let apart = rule.apart.zip(l.tuple.rowtime.zip(r.tuple.rowtime));
            apart
                .is_none_or(|((least, most), (l, r))| (least..=most).contains(&l.saturating_sub(r)))
                && tests.iter().all(|test| {
                    let outcome = test.as_ref().map_or(Value::Unknown, |it| it.evaluate(&pair));
                    is_unsure |= outcome == Value::Unknown;
                    matches!(outcome, Value::Boolean(true) | Value::Unknown)
                })
        });
        let doubt = format!("Erebus cannot tell which rows {} used as partners", join.name);
        caveats.extend(is_unsure.then_some(Caveat::Superset(doubt)));
        Some(lives)
    }
}

impl Backward<'_> {
    pub(super) fn of_copies(
        &mut self,
        operator: OperatorId,
        sides: &[Vec<Carried>],
        row: &Record,
        made: &Found,
    ) -> Option<NodeId> {
        let graph = self.hops.records.graph;
        let (inputs, pairing) = (&graph.operators()[operator].inputs, pairing_of(graph, operator));
        let found = all(sides.iter().zip(inputs).map(|(carried, input)| {
            self.hops.taken_with(*input, &row.before(carried), Span::ALL)
        }))?;
        let (mut caveats, mut own) = (BTreeSet::new(), vec![]);
        for (side, found) in found.iter().enumerate() {
            let life = self.hops.lives(inputs[side], found).pop();
            let is_padding = pairing.is_some_and(|rule| {
                rule.kind.pads(1 - side)
                    && row.before(&sides[side]).iter().all(|(_, value)| *value == Value::Null)
                    && (life.is_none() || rule.keys.iter().any(|it| !it.matches_null))
            });
            match life {
                _ if is_padding => {}
                Some(life) => own.push((side, life)),
                None => drop(
                    caveats.insert(found.status.gap(Span::ALL).unwrap_or(lost(graph, operator))),
                ),
            }
        }
        let parts = all(own.iter().map(|(_, life)| self.of_life(life)));
        let mut rivals = vec![];
        let (mut partner, mut is_displaced, mut is_placed) = (None, false, false);
        match (&own[..], pairing) {
            ([(_, life)], Some(rule)) if rule.kind == JoinType::Semi => {
                let mut doubts = BTreeSet::new();
                let partners = self.hops.partners(rule, life.row(), &mut doubts)?;
                doubts.extend(partners.is_empty().then(|| lost(graph, operator)));
                partner = Some(self.either(&left_or_all(partners), doubts)?);
            }
            (_, None) if sides.len() < inputs.len() => drop(caveats.insert(lost(graph, operator))),
            ([(_, life)], _) => {
                let rule = plan_of(graph, operator).and_then(|plan| plan.rule.as_ref());
                if let Some(Rule::Ranking(rule)) = rule.filter(|_| self.needs_context) {
                    rivals = self.of_partition(inputs[0], rule, life.row())?;
                    let has_number =
                        graph.operators()[operator].output.fields().len() > sides[0].len();
                    is_placed = rule.places.0 > 1 || has_number && rule.places.1 > 1;
                }
                is_displaced = self.was_pushed_out(life.row(), made)?;
            }
            _ => {}
        }
        let mut parts = parts?;
        // A row stays joined to the version that it met, whatever became of that.
        let meets_versions = pairing.is_none_or(|rule| rule.is_versioned);
        if let [_, version] = &mut parts[..]
            && meets_versions
        {
            *version = self.all_of(vec![*version], BTreeSet::new());
            self.tables.marks.displaced.remove(version);
            self.tables.marks.lasting.insert(*version);
        }
        if let Some(rule) = pairing.filter(|_| parts.len() == 2) {
            // Without its partner the row is given with NULLs, or meets an earlier version.
            let stays = |side: &usize| rule.kind.pads(*side) || rule.is_versioned && *side == 0;
            rivals.extend((0..2).filter(stays).map(|side| parts[side]));
        }
        let node = self.all_of(parts.into_iter().chain(partner).collect(), caveats);
        if is_placed {
            self.nodes[node].context = rivals.clone();
        }
        self.tables.marks.rivals.insert(node, rivals);
        self.tables.marks.displaced.extend(is_displaced.then_some(node));
        Some(node)
    }

    /// The rows that compete with this one.
    fn of_partition(
        &mut self,
        input: InputId,
        rule: &Ranking,
        row: &Record,
    ) -> Option<Vec<NodeId>> {
        let found = self.hops.taken_with(input, &row.own(&rule.partition), Span::ALL)?;
        let lives = self.hops.lives(input, &found);
        let mut rivals = all(lives.iter().filter(|it| it.is_left()).map(|it| self.of_life(it)))?;
        rivals.extend(found.status.gap(Span::ALL).map(|gap| self.any_of(vec![], [gap].into())));
        Some(rivals)
    }

    /// Whether a result went for the coming of another row, and not for the going of its own.
    fn was_pushed_out(&mut self, own: &Record, made: &Found) -> Option<bool> {
        let graph = self.hops.records.graph;
        let at = &graph.inputs()[own.input];
        let retraction = made.records.last().filter(|it| it.is_retraction);
        if at.changes.is_none() {
            return Some(retraction.is_some());
        }
        Some(match (self.hops.life(own.input, own)?.0.and_then(|life| life.end), retraction) {
            (None, _) => retraction.is_some(),
            _ if plan_of(graph, at.operator).is_some_and(|plan| plan.defers) => false,
            (Some(end), Some(retraction)) => retraction.position != end.position,
            (Some(end), None) => self.hops.given_during(&end)?.records.is_empty(),
        })
    }
}
