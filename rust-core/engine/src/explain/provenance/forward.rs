//! From a source tuple on to wherever it, and all that was made of it, came to an end.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use serde::Serialize;

use super::Caveat;
use super::hop::{Hops, blurred, having, treats_alike, unrecorded};
use super::onward::{MAX_ENDS, Outputs, cut_short};
use super::record::Record;
use super::records::{Found, Records, all};
use crate::lang::batch::Reason;
use crate::model::graph::{AttributeRelation, InputId, Lineage, OperatorId};
use crate::model::lookup::{By, arrival};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Ending {
    Result,
    Filtered,
    Unmatched,
    NoOutput,
    TimedOut,
    Late,
    /// A row of SQL that lost to another, at a Top-N, a MIN or a MAX.
    Superseded,
    /// An anti join has a partner for it.
    Excluded,
    /// A row of SQL that was deleted or replaced.
    Retracted,
    /// In a window that may yet fire, or waiting for a partner.
    Open,
    /// A function took it, and has given nothing since that it may have had a part in.
    Held,
    /// It went to an output that nothing reads.
    Unread,
    /// Between two operators.
    InFlight,
    Unknown,
}

#[derive(Clone)]
pub(super) struct End {
    pub(super) ending: Ending,
    pub(super) at: String,
    /// What it had become by then.
    pub(super) record: Rc<Record>,
    /// The operators that it passed, the last first.
    pub(super) via: Vec<OperatorId>,
    /// Whether one of those, or this one, has a record of taking it.
    pub(super) was_taken: bool,
}

impl End {
    /// Whether no record shows that the tuple came there.
    fn is_unseen(&self) -> bool {
        matches!(self.ending, Ending::Unknown | Ending::InFlight | Ending::Unread)
            && !self.was_taken
    }
}

#[derive(Clone, Default)]
pub(super) struct Ends {
    pub(super) ends: Vec<End>,
    pub(super) caveats: BTreeSet<Caveat>,
}

impl Ends {
    pub(super) fn merged(parts: impl IntoIterator<Item = Ends>) -> Ends {
        let (mut whole, mut seen) = (Ends::default(), HashSet::new());
        for Ends { ends, caveats } in parts {
            whole.caveats.extend(caveats);
            whole.ends.extend(ends.into_iter().filter(|End { ending, at, record, .. }| {
                // Each reader of a table sees the same deletion.
                let place = (*ending != Ending::Retracted).then(|| (at.clone(), record.time()));
                seen.insert((*ending, place, record.fingerprint))
            }));
            if whole.ends.len() > MAX_ENDS {
                whole.ends.truncate(MAX_ENDS);
                whole.caveats.insert(cut_short());
                break;
            }
        }
        whole
    }

    pub(super) fn through(mut self, operator: OperatorId) -> Ends {
        self.ends.iter_mut().for_each(|end| end.via.push(operator));
        self
    }

    pub(super) fn with(mut self, caveats: impl IntoIterator<Item = Caveat>) -> Ends {
        self.caveats.extend(caveats);
        self
    }
}

pub(super) struct Forward<'a> {
    pub(super) hops: Hops<'a>,
    pub(super) is_running: bool,
    /// By input, fingerprint and timestamp.
    of_arrivals: HashMap<(InputId, u64, Option<i64>), Ends>,
    /// Those that this run of the walk has found to lack rows.
    blocked: HashSet<(InputId, u64, Option<i64>)>,
}

impl<'a> AsMut<Records<'a>> for Forward<'a> {
    fn as_mut(&mut self) -> &mut Records<'a> {
        &mut self.hops.records
    }
}

impl<'a> Forward<'a> {
    pub(super) fn new(records: Records<'a>, is_running: bool) -> Forward<'a> {
        Forward {
            hops: Hops::new(records),
            is_running,
            of_arrivals: HashMap::new(),
            blocked: HashSet::new(),
        }
    }

    pub(super) fn begin_again(&mut self) {
        self.blocked.clear();
    }

    pub(super) fn end(&self, ending: Ending, input: InputId, record: &Rc<Record>) -> Ends {
        let at = self.hops.records.graph.inputs()[input].name.clone();
        Ends {
            ends: vec![End { ending, at, record: record.clone(), via: vec![], was_taken: false }],
            ..Ends::default()
        }
    }

    /// `time` is the tuple's timestamp at that output, if that is known.
    pub(super) fn leaving(
        &mut self,
        (operator, output): (OperatorId, usize),
        record: &Rc<Record>,
        time: Option<i64>,
    ) -> Option<Ends> {
        let graph = self.hops.records.graph;
        let readers = graph.readers(operator, output);
        let parts = all(readers.map(|input| self.reaching(input, record, time)))?;
        if parts.is_empty() {
            let (at, record) = (graph.operators()[operator].name.clone(), record.clone());
            let ends =
                vec![End { ending: Ending::Unread, at, record, via: vec![], was_taken: false }];
            return Some(Ends { ends, ..Ends::default() });
        }
        Some(Ends::merged(parts))
    }

    fn reaching(&mut self, input: InputId, record: &Rc<Record>, time: Option<i64>) -> Option<Ends> {
        let id = (input, record.fingerprint, time);
        if let Some(known) = self.of_arrivals.get(&id) {
            self.hops.records.spend(known.ends.len())?;
            return Some(known.clone());
        }
        self.blocked.insert(id).then_some(())?;
        let ends = self.follow(input, record, time)?;
        self.of_arrivals.insert(id, ends.clone());
        Some(ends)
    }

    fn follow(&mut self, input: InputId, record: &Rc<Record>, time: Option<i64>) -> Option<Ends> {
        let graph = self.hops.records.graph;
        let (id, operator) = (graph.inputs()[input].operator, graph.operator_at(input));
        let unknown = |walk: &Self, gap| walk.end(Ending::Unknown, input, record).with([gap]);
        let relations = operator.relations;
        if super::sql::takes_rows(graph, id) {
            return self.through_rows(input, record);
        }
        if relations.assigns_time() {
            return Some(self.leaving((id, 0), record, None)?.through(id));
        }
        if relations.rejects() && !operator.watched {
            return self.passing(id, record, time, Some(unrecorded(graph, id)));
        }
        if !relations.keeps_attributes() && graph.details(id).links.is_none() {
            return Some(unknown(self, unrecorded(graph, id)));
        }
        let span = self.hops.records.since(time);
        let found = self.hops.taken(input, By::Tuple, record.fingerprint, span)?;
        let copies: Vec<_> = having(&found, *arrival(graph, input)).collect();
        let is_blurred = copies.len() > 1 && self.hops.blurs(&copies, copies[0])?;
        let gap = found.status.gap(span);
        let ends = match copies.first() {
            None if relations.rejects() => self.passing(id, record, time, gap)?,
            Some(dropped) if relations.rejects() => self.dropped(input, dropped, time)?,
            None => match gap {
                Some(gap) => unknown(self, gap),
                None if self.is_running => self.end(Ending::InFlight, input, record),
                None => unknown(self, Caveat::Gap(format!("{} did not record it", operator.name))),
            },
            Some(result) if relations.is_sink => self.end(Ending::Result, input, result),
            _ => Ends::merged(all(copies.iter().map(|entry| self.entered(entry, &found)))?),
        };
        Some(ends.with(is_blurred.then(|| blurred(graph, input))))
    }

    /// A filter with state, or one that reads what is not recorded, may have passed an equal tuple.
    fn dropped(&mut self, input: InputId, record: &Rc<Record>, time: Option<i64>) -> Option<Ends> {
        let graph = self.hops.records.graph;
        let (filter, here) =
            (graph.inputs()[input].operator, self.end(Ending::Filtered, input, record));
        if treats_alike(graph, filter, record) {
            return Some(here);
        }
        let onward = self.leaving((filter, 0), record, time)?;
        Some(match onward.ends.iter().all(End::is_unseen) {
            true => here,
            false => Ends::merged([here, onward.through(filter)]).with([blurred(graph, input)]),
        })
    }

    /// A filter has no record of the tuple. With a `gap`, it may have dropped it all the same.
    fn passing(
        &mut self,
        filter: OperatorId,
        record: &Rc<Record>,
        time: Option<i64>,
        gap: Option<Caveat>,
    ) -> Option<Ends> {
        let onward = self.leaving((filter, 0), record, time)?;
        Some(match gap.filter(|_| onward.ends.iter().all(End::is_unseen)) {
            Some(gap) => {
                let input = self.hops.records.graph.operators()[filter].inputs[0];
                self.end(Ending::Unknown, input, record).with([gap])
            }
            None => onward.through(filter),
        })
    }

    /// `arrivals` are the rows of tuples equal to it at its input.
    fn entered(&mut self, entry: &Rc<Record>, arrivals: &Found) -> Option<Ends> {
        let graph = self.hops.records.graph;
        let operator = graph.inputs()[entry.input].operator;
        let links = graph.details(operator).links?;
        let is_recorded = |reason| having(arrivals, reason).any(|row| row.time() == entry.time());
        let is_partly_late = is_recorded(Reason::PartlyLate);
        let is_late = is_partly_late || is_recorded(Reason::Late);
        // Where any later output may come of it, only the operator's own record tells of a drop.
        let dropped = [(Reason::NoOutput, Ending::NoOutput), (Reason::TimedOut, Ending::TimedOut)]
            .into_iter()
            .find(|(reason, _)| links == Lineage::Earlier && is_recorded(*reason))
            .map(|(_, ending)| ending);
        let called = match links == Lineage::Call || is_late {
            true => self.hops.given_for(operator, entry),
            false => Some(Outputs::default()),
        };
        let outputs = match links {
            Lineage::Call => called?,
            Lineage::Earlier | Lineage::Rolling => self.hops.given_since(operator, entry)?,
            Lineage::Match if is_late => called?,
            Lineage::Match => self.hops.matches_with(operator, entry)?,
            _ => {
                let mut fired = self.hops.fired_with(operator, entry)?;
                fired.given.extend(called?.given);
                fired
            }
        };
        let onward = all(outputs.given.iter().map(|given| {
            let time = given.tuple.rowtime.filter(|_| !graph.details(operator).timeless);
            Some(self.leaving((operator, given.output), given, time)?.through(operator))
        }))?;
        let has_gap = outputs.caveats.iter().any(Caveat::is_gap);
        let is_spent = onward.is_empty() && !is_late && !outputs.is_open;
        let fruitless = match (links, graph.operators()[operator].relations.attributes) {
            _ if has_gap => Ending::Unknown,
            (Lineage::Earlier, _) => Ending::Held,
            (_, AttributeRelation::Joined)
                if !outputs.had_partner && graph.details(operator).pairs != Some(false) =>
            {
                Ending::Unmatched
            }
            _ => Ending::NoOutput,
        };
        let here = [
            is_late.then_some(Ending::Late),
            (outputs.is_open && !(is_late && onward.is_empty() && !is_partly_late))
                .then_some(Ending::Open),
            dropped.or(is_spent.then_some(fruitless)),
        ];
        let here = here.into_iter().flatten().map(|ending| self.end(ending, entry.input, entry));
        let mut ends = Ends::merged(here.chain(onward)).with(outputs.caveats);
        ends.ends.iter_mut().for_each(|end| end.was_taken = true);
        Some(ends)
    }
}
