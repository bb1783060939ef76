//! From a row back to the operator that gave it, or to its table.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::lives::{Life, Moment, NEVER, fold, left_or_all};
use super::{Marks, descent_of, is_a_table, plan_of};
use crate::explain::provenance::Caveat;
use crate::explain::provenance::backward::Backward;
use crate::explain::provenance::expression::{NodeId, Operation};
use crate::explain::provenance::hop::{blurred, having, lost, unrecorded};
use crate::explain::provenance::origins::{Origin, Origins};
use crate::explain::provenance::record::{Record, is_known};
use crate::explain::provenance::records::{Found, all};
use crate::lang::batch::Reason;
use crate::lang::time::Span;
use crate::model::graph::sql::Descent;
use crate::model::graph::{Graph, InputId, OperatorId};
use crate::model::lookup::{By, arrival};

/// What a walk back has found of SQL's rows.
#[derive(Default)]
pub(in crate::explain::provenance) struct Tables {
    pub(in crate::explain::provenance) marks: Marks,
    /// By input and fingerprint.
    of_rows: HashMap<(InputId, u64), NodeId>,
    /// By the tables that may have given it, and its fingerprint.
    of_sources: HashMap<(Vec<OperatorId>, u64), NodeId>,
    /// The rows that this run of the walk has found to lack records.
    blocked: HashSet<(InputId, u64)>,
}

impl Tables {
    pub(in crate::explain::provenance) fn begin_again(&mut self) {
        self.blocked.clear();
    }
}

/// Where a row may have come from.
enum Way {
    /// With the changes that it gave of that row.
    Operator(OperatorId, Found),
    Tables(Vec<OperatorId>, Life),
}

/// The first input that records all of a table's changes and no others. Each of the table's readers
/// takes them at its own pace, so they are put in order by this one.
fn first_reader(graph: &Graph, table: OperatorId) -> Option<InputId> {
    let mut own = graph.readers(table, 0).filter(|it| graph.sole_feeder(*it) == Some(table));
    own.find_map(|input| match graph.inputs()[input].operator {
        reader if graph.operators()[reader].relations.assigns_time() => first_reader(graph, reader),
        reader => plan_of(graph, reader).map(|_| input),
    })
}

/// How many of these changes add a row, and how many rows they leave.
fn counts<'a>(changes: impl Iterator<Item = &'a Rc<Record>>) -> (i64, i64) {
    changes.fold((0, 0), |(added, left), it| match it.is_retraction {
        true => (added, left - 1),
        false => (added + 1, left + 1),
    })
}

impl Backward<'_> {
    pub(in crate::explain::provenance) fn of_rows(
        &mut self,
        origins: Origins,
        row: &Rc<Record>,
    ) -> Option<NodeId> {
        let id = (row.input, row.fingerprint);
        if let Some(known) = self.tables.of_rows.get(&id) {
            return Some(*known);
        }
        self.tables.blocked.insert(id).then_some(())?;
        let graph = self.hops.records.graph;
        let Origins { outputs, mut caveats, .. } = origins;
        let (mut ways, unexplained) = self.ways(&outputs, row, &mut caveats)?;
        if ways.iter().any(|(_, end)| *end == NEVER) {
            ways.retain(|(_, end)| *end == NEVER);
        }
        let found = all(ways.into_iter().map(|(way, end)| match way {
            Way::Operator(operator, made) => Some((self.made_by(operator, row, &made)?, end)),
            Way::Tables(among, life) => Some((self.in_tables(among, &life), end)),
        }));
        let is_foreign = |it: &&Origin| !super::gives_rows(graph, it.operator);
        let others = outputs.iter().filter(is_foreign).map(|it| Origin { time: None, ..*it });
        let others = Origins { outputs: others.collect(), ..Origins::default() };
        let foreign = match unexplained && !others.outputs.is_empty() {
            true => Some((self.made_at(others, row)?, NEVER)),
            false => None,
        };
        let found: Vec<_> = found?.into_iter().chain(foreign).collect();
        if found.is_empty() && !caveats.iter().any(Caveat::is_gap) {
            let at = &graph.inputs()[row.input].name;
            caveats.insert(Caveat::Gap(format!("what sent the row to {at} was not recorded")));
        }
        caveats.extend((!is_known(&row.tuple.attributes)).then(|| blurred(graph, row.input)));
        let node = self.any_of(found, caveats);
        self.tables.of_rows.insert(id, node);
        Some(node)
    }

    /// Each with when it last had the row, and whether more copies came than operators of SQL gave.
    fn ways(
        &mut self,
        origins: &BTreeSet<Origin>,
        row: &Rc<Record>,
        caveats: &mut BTreeSet<Caveat>,
    ) -> Option<(Vec<(Way, Moment)>, bool)> {
        let graph = self.hops.records.graph;
        let feeders: BTreeSet<OperatorId> = origins.iter().map(|it| it.operator).collect();
        let operators = feeders.iter().filter(|it| plan_of(graph, **it).is_some());
        let tables: Vec<_> = feeders.iter().copied().filter(|it| is_a_table(graph, *it)).collect();
        let is_united = feeders.len() > 1;
        let made = all(operators.map(|it| Some((*it, self.hops.given_as(*it, row)?))));
        let read = all(tables.iter().map(|table| match first_reader(graph, *table) {
            Some(input) => Some(Some(self.hops.life(input, row)?)),
            None => Some(None),
        }));
        let (here, taken) = match is_united || !tables.is_empty() {
            true => self.hops.life(row.input, row).map(|(life, found)| (life, Some(found)))?,
            false => (None, None),
        };
        let arrivals = taken.iter().flat_map(|it| having(it, *arrival(graph, row.input)));
        let (mut added, mut left) = counts(arrivals.filter(|it| it.fingerprint == row.fingerprint));

        let mut ways = vec![];
        for (operator, made) in made? {
            caveats.extend(self.hops.gap_about(row, &made));
            let (own_added, own_left) = counts(made.records.iter());
            (added, left) = (added - own_added, left - own_left);
            let end = fold(made.records.iter(), None).first().map(Life::ends_at);
            ways.extend(end.map(|end| (Way::Operator(operator, made), end)));
        }
        let mut unread = vec![];
        for (table, read) in tables.into_iter().zip(read?) {
            match read {
                Some((Some(life), found)) => {
                    caveats.extend(self.hops.gap_about(row, &found));
                    let equal = having(&found, Reason::Entered);
                    let own = counts(equal.filter(|it| it.fingerprint == row.fingerprint));
                    (added, left) = (added - own.0, left - own.1);
                    ways.push((Way::Tables(vec![table], life.clone()), life.ends_at()));
                }
                Some((None, found)) if is_united => caveats.extend(found.status.gap(Span::ALL)),
                _ => unread.push(table),
            }
        }
        let unexplained = added > 0 || ways.is_empty();
        if unexplained && !unread.is_empty() {
            caveats.extend(taken.iter().flat_map(|found| self.hops.gap_about(row, found)));
            let mut life = here.unwrap_or(Life { copies: vec![row.clone()], end: None });
            if is_united && added > 0 {
                life.copies.truncate(left.max(1) as usize);
                let mut changes = taken.iter().flat_map(|it| it.records.iter());
                let last = changes.rfind(|it| it.is_retraction).filter(|_| left <= 0);
                life.end = life.end.or(last.cloned());
            }
            let has_others = feeders.iter().any(|it| !super::gives_rows(graph, *it));
            caveats.extend(has_others.then(|| blurred(graph, row.input)));
            ways.push((Way::Tables(unread, life.clone()), life.ends_at()));
        }
        caveats.extend(self.hops.doubt_at(row.input).filter(|_| ways.len() > 1));
        Some((ways, unexplained))
    }

    fn in_tables(&mut self, among: Vec<OperatorId>, life: &Life) -> NodeId {
        let id = (among, life.row().fingerprint);
        if let Some(known) = self.tables.of_sources.get(&id) {
            return *known;
        }
        let copies = life.copies.iter().map(|copy| {
            (self.add(Operation::Source(id.0.clone(), copy.clone()), BTreeSet::new()), NEVER)
        });
        let copies = copies.collect();
        let node = self.any_of(copies, BTreeSet::new());
        self.tables.marks.deleted.extend((!life.is_left()).then_some((node, life.ends_at())));
        self.tables.of_sources.insert(id, node);
        node
    }

    /// `made` has the changes that the operator gave of the row.
    fn made_by(&mut self, operator: OperatorId, row: &Record, made: &Found) -> Option<NodeId> {
        let graph = self.hops.records.graph;
        match descent_of(graph, operator) {
            Some(Descent::Call) => self.of_calls(operator, made),
            Some(Descent::Lookup) => {
                let name = &graph.operators()[operator].name;
                let gap = format!("{name} does not record the rows that it looks up");
                let called = self.of_calls(operator, made)?;
                Some(self.all_of(vec![called], [Caveat::Gap(gap)].into()))
            }
            Some(Descent::Copies(sides)) => self.of_copies(operator, sides, row, made),
            Some(Descent::Group(group)) => self.of_group(operator, group, row, made),
            _ => Some(self.any_of(vec![], [unrecorded(graph, operator)].into())),
        }
    }

    fn of_calls(&mut self, operator: OperatorId, made: &Found) -> Option<NodeId> {
        let graph = self.hops.records.graph;
        let input = graph.operators()[operator].inputs[0];
        self.hops.records.spend(made.records.len())?;
        let calls = all(made.records.iter().filter(|it| !it.is_retraction).map(|given| {
            let found = self.hops.taken(input, By::Order, given.mark(By::Order), Span::ALL)?;
            let entry = having(&found, Reason::Entered).find(|it| it.position == given.position);
            let gap = || found.status.gap(Span::ALL).unwrap_or(lost(graph, operator));
            Some(entry.cloned().ok_or_else(gap))
        }))?;
        let mut caveats: BTreeSet<_> = calls.iter().filter_map(|it| it.clone().err()).collect();
        let mut lives = fold(calls.iter().flatten(), None);
        let feeder = graph.sole_feeder(input).filter(|it| graph.details(*it).sql.is_some());
        // The only row that can have given it tells by its own sources whether it has gone.
        if lives.len() > 1 || feeder.is_none() {
            lives = all(lives.into_iter().map(|life| {
                let (now, found) = self.hops.life(input, life.row())?;
                caveats.extend(self.hops.gap_about(life.row(), &found));
                Some(match now {
                    Some(now) if !now.is_left() => now,
                    _ => life,
                })
            }))?;
            caveats.extend(self.hops.doubt_at(input).filter(|_| lives.len() > 1));
        }
        self.either(&left_or_all(lives), caveats)
    }

    /// A row at an input. Equal tuples of a DataStream may each have other sources.
    pub(super) fn of_life(&mut self, life: &Life) -> Option<NodeId> {
        let copies = all(life.copies.iter().map(|copy| Some((self.entered(copy)?, NEVER))))?;
        let node = self.any_of(copies, BTreeSet::new());
        if !life.is_left() && matches!(self.nodes[node].operation, Operation::Source(..)) {
            let is_of_a_stream =
                self.hops.records.graph.inputs()[life.row().input].changes.is_none();
            self.tables.marks.deleted.extend(is_of_a_stream.then_some((node, life.ends_at())));
        }
        Some(node)
    }

    /// Any one of these rows.
    pub(super) fn either(&mut self, lives: &[Life], caveats: BTreeSet<Caveat>) -> Option<NodeId> {
        let ways = all(lives.iter().map(|life| Some((self.of_life(life)?, life.ends_at()))))?;
        Some(self.any_of(ways, caveats))
    }

    /// Each way comes with when it ended. The last to end decides whether the row was pushed out.
    pub(super) fn any_of(
        &mut self,
        mut ways: Vec<(NodeId, Moment)>,
        caveats: BTreeSet<Caveat>,
    ) -> NodeId {
        let displaced = &self.tables.marks.displaced;
        let last = ways.iter().max_by_key(|(_, end)| *end);
        let is_displaced = last.is_some_and(|(node, _)| displaced.contains(node));
        ways.retain(|(node, end)| is_displaced || *end == NEVER || !displaced.contains(node));
        let parts = Vec::from_iter(BTreeSet::from_iter(ways.into_iter().map(|(node, _)| node)));
        let node = match parts[..] {
            [only] if caveats.is_empty() => only,
            _ => self.add(Operation::Any(parts), caveats),
        };
        self.tables.marks.displaced.extend(is_displaced.then_some(node));
        node
    }

    /// Always a new node, so that it can be marked.
    pub(super) fn all_of(&mut self, parts: Vec<NodeId>, caveats: BTreeSet<Caveat>) -> NodeId {
        let is_displaced = parts.iter().any(|it| self.tables.marks.displaced.contains(it));
        let node = self.add(Operation::All(parts), caveats);
        self.tables.marks.displaced.extend(is_displaced.then_some(node));
        node
    }
}
