//! From a source tuple on to wherever it, and all that was made of it, came to an end.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use serde::Serialize;

use super::Caveat;
use super::hop::{Hops, covers, having, looseness};
use super::lookup::{By, arrival};
use super::record::{Position, Record};
use super::records::{Found, Records, all, instant};
use crate::batch::Reason;
use crate::graph::{InputId, Kind, Links, OperatorId};
use crate::time::Span;

/// Of one tuple.
const MAX_ENDS: usize = 1_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Ending {
    Result,
    Filtered,
    Unmatched,
    NoOutput,
    Late,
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
}

#[derive(Clone, Default)]
pub(super) struct Ends {
    pub(super) ends: Vec<End>,
    pub(super) caveats: BTreeSet<Caveat>,
}

impl Ends {
    fn merged(parts: impl IntoIterator<Item = Ends>) -> Ends {
        let (mut whole, mut seen) = (Ends::default(), HashSet::new());
        for Ends { ends, caveats } in parts {
            whole.caveats.extend(caveats);
            whole.ends.extend(ends.into_iter().filter(|End { ending, at, record, .. }| {
                seen.insert((*ending, at.clone(), record.time(), record.fingerprint))
            }));
            if whole.ends.len() > MAX_ENDS {
                whole.ends.truncate(MAX_ENDS);
                whole
                    .caveats
                    .insert(Caveat::Gap(format!("only {MAX_ENDS} of its ends are listed")));
                break;
            }
        }
        whole
    }

    fn through(mut self, operator: OperatorId) -> Ends {
        self.ends.iter_mut().for_each(|end| end.via.push(operator));
        self
    }

    fn with(mut self, caveats: impl IntoIterator<Item = Caveat>) -> Ends {
        self.caveats.extend(caveats);
        self
    }
}

pub(super) struct Forward<'a> {
    hops: Hops<'a>,
    is_running: bool,
    /// By input, fingerprint and timestamp.
    of_arrivals: HashMap<(InputId, u64, Option<i64>), Ends>,
}

impl<'a> AsMut<Records<'a>> for Forward<'a> {
    fn as_mut(&mut self) -> &mut Records<'a> {
        &mut self.hops.records
    }
}

impl<'a> Forward<'a> {
    pub(super) fn new(records: Records<'a>, is_running: bool) -> Forward<'a> {
        Forward { hops: Hops::new(records), is_running, of_arrivals: HashMap::new() }
    }

    fn end(&self, ending: Ending, input: InputId, record: &Rc<Record>) -> Ends {
        let at = self.hops.records.graph.inputs()[input].name.clone();
        Ends {
            ends: vec![End { ending, at, record: record.clone(), via: vec![] }],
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
            let ends = vec![End { ending: Ending::Unread, at, record, via: vec![] }];
            return Some(Ends { ends, ..Ends::default() });
        }
        Some(Ends::merged(parts))
    }

    fn reaching(&mut self, input: InputId, record: &Rc<Record>, time: Option<i64>) -> Option<Ends> {
        let id = (input, record.fingerprint, time);
        if let Some(known) = self.of_arrivals.get(&id) {
            return Some(known.clone());
        }
        let ends = self.follow(input, record, time)?;
        self.of_arrivals.insert(id, ends.clone());
        Some(ends)
    }

    fn follow(&mut self, input: InputId, record: &Rc<Record>, time: Option<i64>) -> Option<Ends> {
        let graph = self.hops.records.graph;
        let (id, operator) = (graph.inputs()[input].operator, graph.operator_at(input));
        let unknown = |walk: &Self, gap| walk.end(Ending::Unknown, input, record).with([gap]);
        let unrecorded =
            || Caveat::Gap(format!("{} does not record what it takes and gives", operator.name));
        match operator.kind {
            Kind::Timestamps => return Some(self.leaving((id, 0), record, None)?.through(id)),
            Kind::Filter if !operator.watched => {
                return self.passing(id, record, time, Some(unrecorded()));
            }
            Kind::Filter | Kind::Sink => {}
            _ if graph.details(id).links.is_none() => return Some(unknown(self, unrecorded())),
            _ => {}
        }
        let span = self.hops.records.since(time);
        let found = self.hops.taken(input, By::Tuple, record.fingerprint, span)?;
        let copies: Vec<_> = having(&found, *arrival(graph, input)).collect();
        let times: HashSet<_> = copies.iter().map(|copy| copy.time()).collect();
        let blur = (times.len() > 1).then(|| {
            let at = &graph.inputs()[input].name;
            Caveat::Superset(format!("the tuples at {at} cannot all be told apart"))
        });
        let gap = found.standing.gap(span);
        let ends = match (operator.kind, copies.first()) {
            (Kind::Filter, None) => self.passing(id, record, time, gap)?,
            (Kind::Filter, Some(dropped)) => self.end(Ending::Filtered, input, dropped),
            (_, None) => match gap {
                Some(gap) => unknown(self, gap),
                None if self.is_running => self.end(Ending::InFlight, input, record),
                None => {
                    unknown(self, Caveat::Gap(format!("{} has no record of it", operator.name)))
                }
            },
            (Kind::Sink, Some(result)) => self.end(Ending::Result, input, result),
            _ => Ends::merged(all(copies.iter().map(|entry| self.entered(entry, &found)))?),
        };
        Some(ends.with(blur))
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
        let is_unseen = |end: &End| {
            matches!(end.ending, Ending::Unknown | Ending::InFlight | Ending::Unread)
                && Rc::ptr_eq(&end.record, record)
        };
        Some(match gap.filter(|_| onward.ends.iter().all(is_unseen)) {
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
        let is_late = |reason| having(arrivals, reason).any(|late| late.time() == entry.time());
        let is_late = is_late(Reason::Late) || is_late(Reason::PartlyLate);
        let called = match links == Links::Call || is_late {
            true => self.given_for(operator, entry),
            false => Some(Outputs::default()),
        };
        let outputs = match links {
            Links::Call => called?,
            Links::Earlier | Links::Rolling => self.given_since(operator, entry)?,
            _ => {
                let mut fired = self.fired_with(operator, entry)?;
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
        let fruitless = match (links, graph.operators()[operator].kind) {
            _ if has_gap => Ending::Unknown,
            (Links::Earlier, _) => Ending::Held,
            (_, Kind::Join) if !outputs.had_partner => Ending::Unmatched,
            _ => Ending::NoOutput,
        };
        let here = [
            is_late.then_some(Ending::Late),
            (outputs.is_open && !(is_late && onward.is_empty() && !has_partly(arrivals)))
                .then_some(Ending::Open),
            is_spent.then_some(fruitless),
        ];
        let here = here.into_iter().flatten().map(|ending| self.end(ending, entry.input, entry));
        Some(Ends::merged(here.chain(onward)).with(outputs.caveats))
    }

    fn given_for(&mut self, operator: OperatorId, entry: &Record) -> Option<Outputs> {
        let span = self.hops.records.since(entry.tuple.rowtime);
        let found = self.hops.given(operator, By::Order, entry.mark(By::Order), span)?;
        let given = having(&found, Reason::Made).filter(|made| made.position == entry.position);
        let gap = found.standing.gap(instant(entry.tuple.rowtime));
        let given: Vec<_> = given.cloned().collect();
        let gap = gap.filter(|_| given.is_empty() || entry.tuple.rowtime.is_some());
        Some(Outputs { given, caveats: gap.into_iter().collect(), ..Outputs::default() })
    }

    fn given_since(&mut self, operator: OperatorId, entry: &Record) -> Option<Outputs> {
        let graph = self.hops.records.graph;
        let found = match graph.inputs()[entry.input].is_broadcast {
            true => self.hops.given(operator, By::Time, 0, Span::ALL)?,
            false => self.hops.given(operator, By::Key, entry.key, Span::ALL)?,
        };
        let is_in_reach = |given: &Record| {
            self.hops.span_before(entry.input, given).contains(entry.time())
                && entry.precedes(given)
        };
        let given: Vec<_> =
            found.records.iter().filter(|given| is_in_reach(given)).cloned().collect();
        // What was given after a tuple that is still in history is newer, unless it was never recorded.
        let gap = found.standing.gap(Span { first: entry.time(), ..Span::ALL });
        let caveats = gap.into_iter().chain(looseness(graph, entry).filter(|_| !given.is_empty()));
        Some(Outputs { caveats: caveats.collect(), given, ..Outputs::default() })
    }

    fn fired_with(&mut self, operator: OperatorId, entry: &Rc<Record>) -> Option<Outputs> {
        let graph = self.hops.records.graph;
        let (details, time) = (graph.details(operator), entry.time());
        let done_at = graph.done_with(entry.input, time);
        let is_placed = details.links == Some(Links::Placed);
        let span = if is_placed { Span::ALL } else { Span { first: time, last: done_at } };
        let found = self.hops.given(operator, By::Key, entry.key, span);
        let stays = if is_placed { self.stays(operator, entry)? } else { vec![] };
        let found = found?;
        let may_hold = |fired: &&Rc<Record>| {
            let holds = |(window, until): &(Span, Option<Position>)| {
                covers(fired.bounds, *window) && until.is_none_or(|until| fired.position <= until)
            };
            entry.precedes(fired) && (!is_placed || stays.iter().any(holds))
        };
        let candidates: Vec<_> = having(&found, Reason::Fired).filter(may_hold).collect();
        let mut outputs = Outputs::default();
        for (fired, hop) in
            candidates.iter().zip(all(candidates.iter().map(|f| self.hops.behind(f)))?)
        {
            if hop.members.iter().any(|member| member.position == entry.position) {
                outputs.given.push((*fired).clone());
                outputs.caveats.extend(hop.caveats.into_iter().filter(|caveat| !caveat.is_gap()));
            }
        }
        outputs.caveats.extend(found.standing.gap(span));
        outputs.is_open = match is_placed {
            true => stays.iter().any(|(_, until)| until.is_none()),
            false => {
                let is_last_firing =
                    |fired: &Rc<Record>| details.interval.is_none() && fired.bounds.last == done_at;
                found.standing.watermark_of(entry) < Some(done_at)
                    && !outputs.given.iter().any(is_last_firing)
            }
        };
        // These functions may give nothing for a pair, and then no record tells the two apart.
        outputs.had_partner = !candidates.is_empty() && details.interval.is_none();
        Some(outputs)
    }

    /// The windows that a tuple was placed in, each with when it was next emptied.
    fn stays(
        &mut self,
        operator: OperatorId,
        entry: &Record,
    ) -> Option<Vec<(Span, Option<Position>)>> {
        let first = self.hops.records.graph.operators()[operator].inputs[0];
        let places = self.hops.taken(entry.input, By::Key, entry.key, Span::ALL);
        let clearings = self.hops.taken(first, By::Key, entry.key, Span::ALL)?;
        let places = places?;
        let own = having(&places, Reason::Placed).filter(|place| place.position == entry.position);
        let until = |window: Span| {
            let mut later = having(&clearings, Reason::Cleared).filter(|c| entry.precedes(c));
            later.find(|clearing| covers(clearing.bounds, window)).map(|clearing| clearing.position)
        };
        Some(own.map(|place| (place.bounds, until(place.bounds))).collect())
    }
}

fn has_partly(arrivals: &Found) -> bool {
    having(arrivals, Reason::PartlyLate).next().is_some()
}

/// What an operator gave that one tuple had a part in.
#[derive(Default)]
struct Outputs {
    given: Vec<Rc<Record>>,
    /// Whether more may come of it.
    is_open: bool,
    had_partner: bool,
    caveats: BTreeSet<Caveat>,
}
