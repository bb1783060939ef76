//! Back through an aggregate. Of a MIN or a MAX only the rows that win are followed.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::lives::{Life, fold, left_or_all};
use super::{descent_of, plan_of};
use crate::explain::provenance::Caveat;
use crate::explain::provenance::backward::Backward;
use crate::explain::provenance::expression::{NodeId, Operation};
use crate::explain::provenance::hop::{Hops, blurred, having, lost, unrecorded};
use crate::explain::provenance::record::{Record, is_known};
use crate::explain::provenance::records::{Found, all};
use crate::lang::batch::Reason;
use crate::lang::time::Span;
use crate::model::graph::sql::{Carried, Descent, Extent, Group};
use crate::model::graph::{Graph, InputId, OperatorId};

/// The rows that a result is of, or was last of.
#[derive(Default)]
struct Members {
    lives: Vec<Life>,
    /// Whether the result went for the coming of a row, or for a cause that is not known.
    is_displaced: bool,
    caveats: BTreeSet<Caveat>,
}

/// The input that has the rows of an aggregate's groups, and the key's columns there.
pub(super) fn rows_of(
    graph: &Graph,
    operator: OperatorId,
    group: &Group,
) -> Option<(InputId, Vec<Carried>)> {
    let input = graph.operators()[operator].inputs[0];
    if !group.is_second_phase {
        return Some((input, group.key.clone()));
    }
    let first = graph.sole_feeder(input)?;
    let Descent::Part(key) = descent_of(graph, first)? else { return None };
    let through = |[middle, to]: &Carried| {
        key.iter().find(|[_, own]| own == middle).map(|[from, _]| [from.clone(), to.clone()])
    };
    Some((
        graph.operators()[first].inputs[0],
        group.key.iter().map(through).collect::<Option<_>>()?,
    ))
}

/// Why a group may not have held all the rows that seem to be in it.
pub(super) fn looseness(
    graph: &Graph,
    operator: OperatorId,
    group: &Group,
    is_timed: bool,
) -> Option<Caveat> {
    let why = match group.extent {
        Extent::Key => {
            let expires = plan_of(graph, operator)?.ttl.iter().any(Option::is_some);
            expires.then_some("may have let earlier rows of the key expire")?
        }
        Extent::Window if is_timed => return None,
        _ => "does not record which of a key's rows it used",
    };
    Some(Caveat::Superset(format!("{} {why}", graph.operators()[operator].name)))
}

pub(super) fn maybe_late(graph: &Graph, operator: OperatorId) -> Caveat {
    Caveat::Superset(format!(
        "a row may have been late for this window of {}",
        graph.operators()[operator].name
    ))
}

/// Equal rows are followed together as they are `now`, and a group may have had others of them `then`.
fn other_copies(graph: &Graph, then: &[Life], now: &[Life], taken: &Found) -> Option<Caveat> {
    let now: HashMap<_, _> = now.iter().map(|life| (life.row().fingerprint, life)).collect();
    let mut added: HashMap<u64, usize> = HashMap::new();
    for row in having(taken, Reason::Entered).filter(|it| !it.is_retraction) {
        *added.entry(row.fingerprint).or_default() += 1;
    }
    let doubts = then.iter().filter_map(|life| {
        let (row, at) = (life.row(), &graph.inputs()[life.row().input].name);
        let is_same = |(a, b): (&Rc<Record>, &Rc<Record>)| a.position == b.position;
        let later = now.get(&row.fingerprint)?;
        let why = || format!("equal rows have come and gone at {at}");
        match later.is_left() {
            true if later.copies.len() == life.copies.len()
                && later.copies.iter().zip(&life.copies).all(is_same) =>
            {
                None
            }
            true => Some(Caveat::Gap(why())),
            false => (added[&row.fingerprint] > life.copies.len()).then(|| Caveat::Superset(why())),
        }
    });
    doubts.max()
}

impl Hops<'_> {
    /// Of a GROUP BY, whose result changes with each row of the key.
    fn members_by_key(
        &mut self,
        operator: OperatorId,
        group: &Group,
        (input, key): (InputId, &[Carried]),
        row: &Record,
    ) -> Option<Members> {
        let graph = self.records.graph;
        let given = self.given_with(operator, &row.own(key.iter().map(|[_, to]| to)));
        let taken = self.taken_with(input, &row.before(key), Span::ALL)?;
        let given = given?;
        let gaps = [&taken, &given].map(|found| found.status.gap(Span::ALL));
        let doubts = [looseness(graph, operator, group, true), self.doubt_at(input)];
        let caveats = gaps.into_iter().chain(doubts).flatten().collect();
        let mut members =
            Members { lives: self.lives(input, &taken), is_displaced: false, caveats };

        let is_it = |it: &Rc<Record>| it.fingerprint == row.fingerprint && !it.is_retraction;
        let Some(end) =
            given.records.iter().rposition(is_it).and_then(|at| given.records.get(at + 1))
        else {
            members.lives = left_or_all(members.lives);
            return Some(members);
        };
        let is_prompt =
            !group.is_second_phase && plan_of(graph, operator).is_some_and(|it| !it.defers);
        let cause =
            having(&taken, Reason::Entered).find(|it| is_prompt && it.position == end.position);
        let selects = group.extremes.is_some();
        members.is_displaced = cause.map_or(!selects, |it| !it.is_retraction);
        if cause.is_some() && !selects {
            let before = having(&taken, Reason::Entered).filter(|it| it.position < end.position);
            let then = left_or_all(fold(before, graph.inputs()[input].changes.as_ref()));
            members.caveats.extend(other_copies(graph, &then, &members.lives, &taken));
            members.lives = then;
        } else if !selects {
            let name = &graph.operators()[operator].name;
            let doubt =
                format!("{name} does not record which rows it had when it emitted this one");
            members.caveats.insert(Caveat::Superset(doubt));
        }
        Some(members)
    }

    /// Of a window, or of OVER. `made` has the changes that it gave of the result.
    fn members_in_time(
        &mut self,
        operator: OperatorId,
        group: &Group,
        (input, key): (InputId, &[Carried]),
        made: &Found,
    ) -> Option<Members> {
        let graph = self.records.graph;
        let mut members = Members::default();
        let (mut entries, mut seen) = (vec![], HashSet::new());
        let firings = made.records.iter().filter(|it| !it.is_retraction).map(|given| {
            let span = self.span_before(input, given);
            Some((given, span, self.taken_with(input, &given.before(key), span)?))
        });
        let firings = all(firings)?;
        for (given, span, found) in &firings {
            let is_timed = *span != Span::ALL && firings.len() == 1;
            let doubts = [found.status.gap(*span), looseness(graph, operator, group, is_timed)];
            members.caveats.extend(doubts.into_iter().flatten());
            let late: HashSet<_> = having(found, Reason::Late).map(|it| it.position).collect();
            // Only the second phase drops a late row, and one that came after the window fired has no part.
            let may_be_late = found.records.iter().any(|it| it.reason.is_late());
            members.caveats.extend(
                (may_be_late && group.is_second_phase).then(|| maybe_late(graph, operator)),
            );
            let is_in = |it: &&Rc<Record>| {
                group.is_second_phase || it.precedes(given) && !late.contains(&it.position)
            };
            let (own, others): (Vec<_>, Vec<_>) = having(found, Reason::Entered).partition(is_in);
            let others: HashSet<_> = others.iter().map(|it| it.fingerprint).collect();
            let has_twin = own.iter().any(|it| others.contains(&it.fingerprint));
            members.caveats.extend(has_twin.then(|| blurred(graph, input)));
            entries.extend(own.into_iter().filter(|it| seen.insert(it.position)).cloned());
        }
        members.lives = left_or_all(fold(&entries, graph.inputs()[input].changes.as_ref()));
        members.is_displaced = made.records.last().is_some_and(|it| it.is_retraction);
        Some(members)
    }
}

impl Backward<'_> {
    pub(super) fn of_group(
        &mut self,
        operator: OperatorId,
        group: &Group,
        row: &Record,
        made: &Found,
    ) -> Option<NodeId> {
        let graph = self.hops.records.graph;
        let Some((input, key)) = rows_of(graph, operator, group) else {
            let first = graph.sole_feeder(graph.operators()[operator].inputs[0]);
            return Some(
                self.any_of(vec![], [unrecorded(graph, first.unwrap_or(operator))].into()),
            );
        };
        let Members { lives, is_displaced, mut caveats } = match group.extent {
            Extent::Key => self.hops.members_by_key(operator, group, (input, &key), row)?,
            _ => self.hops.members_in_time(operator, group, (input, &key), made)?,
        };
        let is_legible =
            |it: &&Vec<Carried>| row.before(it).iter().all(|(_, value)| is_known(value));
        let whole = match group.extremes.as_ref().filter(is_legible) {
            Some(extremes) => self.of_winners(operator, extremes, row, &lives, &caveats)?,
            None => {
                let parts = all(lives.iter().map(|life| self.of_life(life)))?;
                let has_displaced = parts.iter().any(|it| self.tables.marks.displaced.contains(it));
                caveats.extend(parts.is_empty().then(|| lost(graph, operator)));
                let node = self.add(Operation::Aggregate(parts), caveats);
                self.tables.marks.displaced.extend(has_displaced.then_some(node));
                node
            }
        };
        let node = self.all_of(vec![whole], BTreeSet::new());
        self.tables.marks.displaced.extend(is_displaced.then_some(node));
        Some(node)
    }

    /// For each function any row that has its result, and with no function any row at all.
    fn of_winners(
        &mut self,
        operator: OperatorId,
        extremes: &[Carried],
        row: &Record,
        lives: &[Life],
        caveats: &BTreeSet<Caveat>,
    ) -> Option<NodeId> {
        let graph = self.hops.records.graph;
        let each = extremes.chunks(1).chain(extremes.is_empty().then_some(extremes));
        let parts = all(each.map(|extreme| {
            let best = row.before(extreme);
            let winners: Vec<_> = lives.iter().filter(|it| it.row().has(&best)).cloned().collect();
            let gap = winners.is_empty().then(|| lost(graph, operator));
            self.either(&left_or_all(winners), caveats.iter().cloned().chain(gap).collect())
        }));
        let has_rivals = self.needs_context && !extremes.is_empty();
        let others = lives.iter().filter(|it| has_rivals && it.is_left());
        let rivals = all(others.map(|life| self.of_life(life)))?;
        let node = self.all_of(parts?, BTreeSet::new());
        self.tables.marks.rivals.insert(node, rivals);
        Some(node)
    }
}
