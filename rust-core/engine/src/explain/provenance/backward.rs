//! From a tuple back to the source tuples behind it.
//!
//! Sources record nothing. A tuple that comes from one by way of filters alone is still the source's
//! tuple, and is recorded by whichever operator then takes or drops it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::expression::{Node, NodeId, Operation};
use super::hop::{
    Hop, Hops, Occasion, blurred, having, is_understood, looseness, lost, sides, unrecorded,
};
use super::matches::is_of_an_unrecorded_match;
use super::origins::{Origin, Origins};
use super::record::{Instance, Position, Record};
use super::records::{Records, Want, all, instant, settle};
use super::sql::{self, Standing, Tables};
use super::{Caveat, Removal, Why};
use crate::error::Result;
use crate::explain::answer::Fetch;
use crate::explain::answer::Row;
use crate::lang::batch::Reason;
use crate::lang::time::Span;
use crate::model::graph::{InputId, Lineage, OperatorId};
use crate::model::lookup::{By, Rows, arrival};
use crate::record::channel::Files;

/// Gives each row that holds a tuple its provenance, and with a `removal`, its fate.
pub fn explain<F: Files>(
    job: &impl Fetch<F>,
    rows: &mut [&mut Row],
    removal: Option<&Removal>,
) -> Result<()> {
    let mut rows: Vec<_> = rows.iter_mut().filter(|row| row.recorded_as.has_tuple()).collect();
    if rows.is_empty() {
        return Ok(());
    }
    let mut walk = Backward {
        hops: Hops::new(Records::new(job.run())?),
        nodes: vec![],
        of_seeds: HashMap::new(),
        of_entries: HashMap::new(),
        of_outputs: HashMap::new(),
        blocked: HashSet::new(),
        chains: HashMap::new(),
        needs_context: removal.is_some(),
        tables: Tables::default(),
    };
    let seeds: Vec<_> = rows.iter().map(|row| Rc::new(Record::of(row))).collect();
    let roots = settle(&mut walk, job, |walk| {
        walk.blocked.clear();
        walk.chains.values_mut().for_each(|chain| chain.tried = chain.nodes.len());
        walk.tables.begin_again();
        all(seeds.iter().zip(&rows).enumerate().map(|(number, (seed, row))| {
            Some(match walk.hops.standing(seed, row)? {
                // A row that is not there has no fate.
                Standing::Gone | Standing::Repeated if removal.is_some() => None,
                standing => Some((walk.seed(number, seed)?, standing)),
            })
        }))
    })?;
    let Backward { hops, nodes, tables, .. } = &walk;
    for (row, root) in rows.iter_mut().zip(roots) {
        row.why = root.map(|root| Why::new(&hops.records, (nodes, &tables.marks), root, removal));
    }
    Ok(())
}

pub(super) struct Backward<'a> {
    pub(super) hops: Hops<'a>,
    pub(super) nodes: Vec<Node>,
    of_seeds: HashMap<usize, NodeId>,
    of_entries: HashMap<(InputId, Position), NodeId>,
    /// By occasion and pair.
    of_outputs: HashMap<(Occasion, i64), NodeId>,
    /// Those that this run of the walk has found to lack rows.
    blocked: HashSet<(Occasion, i64)>,
    chains: HashMap<(Want, Instance), Chain>,
    pub(super) needs_context: bool,
    pub(super) tables: Tables,
}

/// The tuples of one key as they came, for outputs that each rest on all of them so far.
struct Chain {
    entries: Vec<Rc<Record>>,
    /// For each of the first entries, its aggregate with the node before.
    nodes: Vec<NodeId>,
    /// How many entries this run of the walk has been through.
    tried: usize,
}

impl<'a> AsMut<Records<'a>> for Backward<'a> {
    fn as_mut(&mut self) -> &mut Records<'a> {
        &mut self.hops.records
    }
}

impl Backward<'_> {
    pub(super) fn add(&mut self, operation: Operation, caveats: BTreeSet<Caveat>) -> NodeId {
        self.nodes.push(Node { operation, caveats, context: vec![] });
        self.nodes.len() - 1
    }

    fn seed(&mut self, number: usize, seed: &Rc<Record>) -> Option<NodeId> {
        if let Some(known) = self.of_seeds.get(&number) {
            return Some(*known);
        }
        let graph = self.hops.records.graph;
        let operator = graph.inputs()[seed.input].operator;
        let is_window = matches!(
            graph.details(operator).links,
            Some(Lineage::Window | Lineage::Placed | Lineage::Triggered)
        );
        let node = match seed.reason {
            Reason::Emitted => {
                let origin = Origin { operator, output: 0, time: seed.tuple.rowtime };
                self.made_at(Origins { outputs: [origin].into(), ..Origins::default() }, seed)?
            }
            Reason::NoOutput | Reason::Diverted | Reason::Superseded if is_window => {
                self.in_window(operator, seed)?
            }
            _ => self.arrived(seed)?,
        };
        self.of_seeds.insert(number, node);
        Some(node)
    }

    /// A window keeps no timestamps, so its tuples have that of its result. If it aggregates them
    /// as they come, the row stands for them all.
    fn in_window(&mut self, operator: OperatorId, seed: &Record) -> Option<NodeId> {
        let graph = self.hops.records.graph;
        let stamp = seed.tuple.rowtime.filter(|_| !self.hops.records.by_arrival);
        let span = match (graph.operators()[operator].window, stamp) {
            (Some(window), Some(last)) => {
                Span { first: last.saturating_sub(window.size - 1), last }
            }
            _ => Span::ALL,
        };
        let found = match seed.reason {
            Reason::Superseded => self.hops.taken(seed.input, By::Tuple, seed.fingerprint, span)?,
            _ => self.hops.taken(seed.input, By::Key, seed.key, span)?,
        };
        let whole: Vec<_> = having(&found, Reason::Entered).cloned().collect();
        let is_equal = |entry: &&Rc<Record>| entry.fingerprint == seed.fingerprint;
        let equal: Vec<_> = whole.iter().filter(is_equal).cloned().collect();
        let (is_one, name) = (!equal.is_empty(), &graph.operators()[operator].name);
        let members = if is_one { equal } else { whole };
        // A tuple that was late, or came before a restore, may not have been in the window.
        let held_all = !found.records.iter().any(|row| row.reason.is_late())
            && members.windows(2).all(|two| two[0].position.0 == two[1].position.0);
        let is_sure = members.len() == 1
            || !is_one
                && held_all
                && graph.details(operator).links == Some(Lineage::Window)
                && graph.operators()[operator].lateness == 0;
        let doubt =
            Caveat::Superset(format!("{name} does not record when it received this record"));
        let unknown_key = looseness(graph, seed).filter(|_| !is_one);
        let gap = found.status.gap(span).or(members.is_empty().then(|| lost(graph, operator)));
        let doubt = (!is_sure && !members.is_empty()).then_some(doubt);
        self.joined(Hop { members, ..Hop::default() }.with(gap).with(doubt).with(unknown_key))
    }

    pub(super) fn entered(&mut self, entry: &Rc<Record>) -> Option<NodeId> {
        let id = (entry.input, entry.position);
        if let Some(known) = self.of_entries.get(&id) {
            return Some(*known);
        }
        let node = self.arrived(entry)?;
        self.of_entries.insert(id, node);
        Some(node)
    }

    fn arrived(&mut self, record: &Rc<Record>) -> Option<NodeId> {
        let graph = self.hops.records.graph;
        let origins = self.hops.origins(record)?;
        // It has passed, whatever decided that. With other inputs it might not.
        let remembering = origins.filters.iter().filter(|filter| {
            self.needs_context
                && graph.details(**filter).keeps_state
                && !is_understood(graph, **filter)
        });
        let names = remembering.map(|filter| &graph.operators()[*filter].name);
        let needs: BTreeSet<_> = names
            .map(|name| Caveat::Gap(format!("{name} may decide based on earlier records")))
            .collect();
        let made = self.made_at(origins, record)?;
        Some(if needs.is_empty() { made } else { self.add(Operation::All(vec![made]), needs) })
    }

    pub(super) fn made_at(&mut self, origins: Origins, record: &Rc<Record>) -> Option<NodeId> {
        if origins.outputs.iter().any(|it| sql::gives_rows(self.hops.records.graph, it.operator)) {
            return self.of_rows(origins, record);
        }
        let Origins { outputs: origins, mut caveats, doubt, .. } = origins;
        let graph = self.hops.records.graph;
        let name = |operator: OperatorId| graph.operators()[operator].name.as_str();
        let (recorded, rest): (Vec<&Origin>, Vec<&Origin>) =
            origins.iter().partition(|origin| graph.details(origin.operator).links.is_some());
        let found = all(recorded.iter().map(|origin| {
            let time = origin.time.filter(|_| !graph.details(origin.operator).timeless);
            let span = self.hops.records.until(time);
            Some((self.hops.given(origin.operator, By::Tuple, record.fingerprint, span)?, time))
        }))?;
        let mut twins: Vec<&Rc<Record>> = vec![];
        for (origin, (found, _)) in recorded.iter().zip(&found) {
            twins.extend(found.records.iter().filter(|given| given.output == origin.output));
        }
        caveats.extend(found.iter().filter_map(|(found, time)| match twins.is_empty() {
            true => found.status.gap(self.hops.records.until(*time)),
            false => time.and_then(|time| found.status.gap(instant(Some(time)))),
        }));
        self.hops.records.spend(twins.len())?;
        let ways = all(twins.iter().map(|given| self.given(given)));
        // A twin that may have been dropped on the way need not account for a copy.
        let has_more = twins.is_empty()
            || !rest.is_empty() && (doubt.is_some() || self.copies(record)? > twins.len());
        let mut ways = ways?;
        ways.sort_unstable();
        ways.dedup();

        let (mut sources, unlinked): (Vec<OperatorId>, Vec<OperatorId>) = (rest.iter())
            .filter(|_| has_more)
            .map(|origin| origin.operator)
            .partition(|operator| graph.operators()[*operator].relations.reads());
        sources.dedup();
        caveats.extend(unlinked.iter().map(|operator| unrecorded(graph, *operator)));
        if ways.len() > 1 && self.hops.blurs(&twins, record)? {
            caveats.insert(blurred(graph, record.input));
        }
        if !sources.is_empty() {
            ways.push(self.add(Operation::Source(sources, record.clone()), BTreeSet::new()));
        }
        caveats.extend(doubt.filter(|_| ways.len() > 1));
        if ways.is_empty() && !caveats.iter().any(Caveat::is_gap) {
            let makers: Vec<_> = origins.iter().map(|origin| name(origin.operator)).collect();
            let at = &graph.inputs()[record.input].name;
            caveats.insert(Caveat::Gap(match makers.is_empty() {
                true => format!("Erebus cannot tell how the record came to {at}"),
                false => {
                    format!("the record at {at} differs from what {} emitted", makers.join(" or "))
                }
            }));
        }
        Some(match ways[..] {
            [only] if caveats.is_empty() => only,
            _ => self.add(Operation::Any(ways), caveats),
        })
    }

    /// How many tuples equal to it came to its input.
    fn copies(&mut self, record: &Record) -> Option<usize> {
        let span = self.hops.records.until(record.tuple.rowtime);
        let found = self.hops.taken(record.input, By::Tuple, record.fingerprint, span)?;
        Some(having(&found, *arrival(self.hops.records.graph, record.input)).count())
    }

    fn given(&mut self, given: &Record) -> Option<NodeId> {
        let id = (given.occasion(), given.pair);
        if let Some(known) = self.of_outputs.get(&id) {
            return Some(*known);
        }
        self.blocked.insert(id).then_some(())?;
        let graph = self.hops.records.graph;
        let operator = graph.inputs()[given.input].operator;
        let node = match graph.details(operator).links {
            Some(Lineage::Earlier | Lineage::Rolling) => self.of_all_so_far(operator, given)?,
            _ if is_of_an_unrecorded_match(graph, given) => self.of_all_so_far(operator, given)?,
            Some(Lineage::Triggered) if self.needs_context && given.reason == Reason::Fired => {
                let span = self.hops.span_of_window(operator, given.bounds);
                let context =
                    all(sides(graph, operator).map(|input| self.so_far(input, given, span)));
                let hop = self.hops.behind(given)?;
                let (held, context) = (self.joined(hop)?, context?);
                let node = self.add(Operation::All(vec![held]), BTreeSet::new());
                self.nodes[node].context =
                    context.into_iter().filter_map(|(node, _)| node).collect();
                node
            }
            _ => {
                let hop = self.hops.behind(given)?;
                self.joined(hop)?
            }
        };
        self.of_outputs.insert(id, node);
        Some(node)
    }

    fn of_all_so_far(&mut self, operator: OperatorId, given: &Record) -> Option<NodeId> {
        let graph = self.hops.records.graph;
        let sides = all(sides(graph, operator).map(|input| {
            let span = self.hops.span_before(input, given);
            self.so_far(input, given, span)
        }))?;
        let (parts, gaps): (Vec<_>, Vec<_>) = sides.into_iter().unzip();
        let parts: Vec<NodeId> = parts.into_iter().flatten().collect();
        let gap = gaps.into_iter().flatten().next();
        let gap = gap.or_else(|| parts.is_empty().then(|| lost(graph, operator)));
        Some(self.add(
            Operation::Aggregate(parts),
            gap.into_iter().chain(looseness(graph, given)).collect(),
        ))
    }

    /// All that had come to an input for the key of `given`, if anything had, and why some may be lacking.
    fn so_far(
        &mut self,
        input: InputId,
        given: &Record,
        span: Span,
    ) -> Option<(Option<NodeId>, Option<Caveat>)> {
        let is_broadcast = self.hops.records.graph.inputs()[input].is_broadcast;
        let (by, mark) = if is_broadcast { (By::Time, 0) } else { (By::Key, given.key) };
        let want = Want { input, rows: Rows::Taken, by, mark, span };
        let (found, instance) = (self.hops.records.get(want)?, given.position.0);
        let mut chain = self.chains.remove(&(want, instance)).unwrap_or_else(|| {
            let entries = having(&found, Reason::Entered)
                .filter(|entry| !entry.position.0.ran_beside(instance));
            Chain { entries: entries.cloned().collect(), nodes: vec![], tried: 0 }
        });
        let count = chain.entries.partition_point(|entry| entry.position <= given.position);
        for at in chain.tried..count {
            if let Some(node) = self.entered(&chain.entries[at]).filter(|_| chain.nodes.len() == at)
            {
                let parts = chain.nodes.last().copied().into_iter().chain([node]).collect();
                chain.nodes.push(self.add(Operation::Aggregate(parts), BTreeSet::new()));
            }
        }
        chain.tried = chain.tried.max(count);
        let node = count.checked_sub(1).map(|last| chain.nodes.get(last).copied());
        self.chains.insert((want, instance), chain);
        Some((node.map_or(Some(None), |built| built.map(Some))?, found.status.gap(span)))
    }

    fn joined(&mut self, Hop { members, needs_all, caveats }: Hop) -> Option<NodeId> {
        let parts = all(members.iter().map(|member| self.entered(member)))?;
        Some(match parts[..] {
            [only] if needs_all && caveats.is_empty() => only,
            _ if needs_all => self.add(Operation::All(parts), caveats),
            _ => self.add(Operation::Aggregate(parts), caveats),
        })
    }
}
