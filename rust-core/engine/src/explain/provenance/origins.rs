//! Between operators: the outputs that a tuple may have come from, past filters and unions.

use std::collections::{BTreeSet, HashSet};

use super::Caveat;
use super::hop::{Hops, blurred, having, treats_alike};
use super::record::Record;
use crate::lang::batch::Reason;
use crate::model::graph::{InputId, OperatorId};
use crate::model::lookup::By;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Origin {
    pub(super) operator: OperatorId,
    pub(super) output: usize,
    /// The tuple's timestamp there, unless it was given another on the way.
    pub(super) time: Option<i64>,
}

#[derive(Default)]
pub(super) struct Origins {
    pub(super) outputs: BTreeSet<Origin>,
    pub(super) caveats: BTreeSet<Caveat>,
    /// Holds if more than one of them gave such a tuple, as a filter may have dropped one unseen.
    pub(super) doubt: Option<Caveat>,
    /// The filters on the way.
    pub(super) filters: BTreeSet<OperatorId>,
}

impl Hops<'_> {
    pub(super) fn origins(&mut self, record: &Record) -> Option<Origins> {
        let every = self.origins_of(record, false)?;
        if every.outputs.len() > 1 { self.origins_of(record, true) } else { Some(every) }
    }

    /// With `heeds_filters`, those behind a filter that dropped such a tuple are left out.
    fn origins_of(&mut self, record: &Record, heeds_filters: bool) -> Option<Origins> {
        let graph = self.records.graph;
        let (mut origins, mut seen) = (Origins::default(), HashSet::new());
        let mut open = vec![(record.input, record.tuple.rowtime, false)];
        let change_by = |filter: OperatorId| {
            let name = &graph.operators()[filter].name;
            let changed =
                || Caveat::Gap(format!("{name} may change the records that it passes on"));
            graph.details(filter).changes_input.then(changed)
        };
        origins.caveats.extend(change_by(graph.inputs()[record.input].operator));
        while let Some((input, time, has_forked)) = open.pop() {
            let edges = &graph.inputs()[input].edges;
            let has_forked = has_forked || edges.len() > 1;
            for edge in edges.iter().filter(|edge| seen.insert((edge.from, edge.output, time))) {
                let (operator, feeder) = (edge.from, &graph.operators()[edge.from]);
                match feeder.relations {
                    relations if relations.assigns_time() => {
                        origins.caveats.extend(change_by(operator));
                        open.push((feeder.inputs[0], None, has_forked));
                    }
                    relations if relations.rejects() => {
                        let at = feeder.inputs[0];
                        let sign = match heeds_filters && has_forked {
                            true => self.sign_of_drop(at, record, time)?,
                            false => Sign::Passed,
                        };
                        match sign {
                            Sign::Dropped if treats_alike(graph, operator, record) => continue,
                            Sign::Dropped => origins.doubt = Some(blurred(graph, at)),
                            Sign::Unseen => origins.doubt = Some(unseen_drop(&feeder.name)),
                            Sign::Passed => {}
                        }
                        origins.caveats.extend(change_by(operator));
                        origins.filters.insert(operator);
                        open.push((at, time, has_forked));
                    }
                    _ => {
                        origins.outputs.insert(Origin { operator, output: edge.output, time });
                    }
                }
            }
        }
        Some(origins)
    }

    fn sign_of_drop(&mut self, at: InputId, record: &Record, time: Option<i64>) -> Option<Sign> {
        if !self.records.graph.operator_at(at).watched {
            return Some(Sign::Unseen);
        }
        let span = self.records.until(time);
        let found = self.taken(at, By::Tuple, record.fingerprint, span)?;
        Some(match having(&found, Reason::Filtered).next() {
            Some(_) => Sign::Dropped,
            None if found.status.gap(span).is_some() => Sign::Unseen,
            None => Sign::Passed,
        })
    }
}

/// What the records show that a filter did with tuples equal to one.
enum Sign {
    Passed,
    Dropped,
    Unseen,
}

fn unseen_drop(filter: &str) -> Caveat {
    Caveat::Superset(format!("{filter} may have dropped an equal record without recording it"))
}
