//! Within one operator: the tuples that it took to give one that it gave.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::Caveat;
use super::record::{Position, Record, is_known};
use super::records::{Found, Records, Want, all, instant};
use super::restores::Closings;
use crate::lang::batch::Reason;
use crate::lang::time::{Span, TimeSet};
use crate::model::graph::{Graph, InputId, Lineage, OperatorId};
use crate::model::lookup::{By, Rows};

/// In place of a pair's number, where the function takes the whole window.
pub(super) const NO_PAIRS: i64 = -1;

#[derive(Clone, Default)]
pub(super) struct Hop {
    pub(super) members: Vec<Rc<Record>>,
    /// Whether the output needs each member, as a pair does, rather than being their aggregate.
    pub(super) needs_all: bool,
    pub(super) caveats: BTreeSet<Caveat>,
}

/// Outputs that agree in this come of the same window, or the same call.
pub(super) type Occasion = (InputId, Reason, Position, u64, Span, i64);

impl Record {
    pub(super) fn occasion(&self) -> Occasion {
        let time = if self.reason == Reason::Made { self.time() } else { 0 };
        (self.input, self.reason, self.position, self.key, self.bounds, time)
    }
}

pub(super) struct Hops<'a> {
    pub(super) records: Records<'a>,
    /// By side, since each pair of a join needs them again.
    windows: HashMap<Occasion, Rc<Vec<Hop>>>,
    /// By a window operator's first input, and the watermark that closes a window.
    pub(super) closings: HashMap<(InputId, i64), Closings>,
}

pub(super) fn sides(graph: &Graph, operator: OperatorId) -> impl Iterator<Item = InputId> + '_ {
    let inputs = graph.operators()[operator].inputs.iter().copied();
    inputs.filter(|input| !graph.inputs()[*input].is_output)
}

pub(super) fn having(found: &Found, reason: Reason) -> impl Iterator<Item = &Rc<Record>> {
    found.records.iter().filter(move |record| record.reason == reason)
}

pub(super) fn covers(outer: Span, inner: Span) -> bool {
    outer.first <= inner.first && inner.last <= outer.last
}

impl Hop {
    fn merged(sides: &[Hop]) -> Hop {
        Hop {
            members: sides.iter().flat_map(|side| side.members.iter().cloned()).collect(),
            needs_all: false,
            caveats: sides.iter().flat_map(|side| side.caveats.iter().cloned()).collect(),
        }
    }

    fn of_each(members: Vec<Rc<Record>>) -> Hop {
        Hop { members, needs_all: true, caveats: BTreeSet::new() }
    }

    pub(super) fn with(mut self, caveat: impl IntoIterator<Item = Caveat>) -> Hop {
        self.caveats.extend(caveat);
        self
    }
}

impl<'a> Hops<'a> {
    pub(super) fn new(records: Records<'a>) -> Hops<'a> {
        Hops { records, windows: HashMap::new(), closings: HashMap::new() }
    }

    pub(super) fn taken(&mut self, input: InputId, by: By, mark: u64, span: Span) -> Option<Found> {
        self.records.get(Want { input, rows: Rows::Taken, by, mark, span })
    }

    pub(super) fn given(&mut self, of: OperatorId, by: By, mark: u64, span: Span) -> Option<Found> {
        let input = self.records.graph.operators()[of].inputs[0];
        self.records.get(Want { input, rows: Rows::Given, by, mark, span })
    }

    /// Of a call, a window or a pair.
    pub(super) fn behind(&mut self, given: &Record) -> Option<Hop> {
        let graph = self.records.graph;
        let operator = graph.inputs()[given.input].operator;
        let hop = match (graph.details(operator).links, given.reason) {
            (Some(Lineage::Interval), Reason::Fired) => self.interval_pair(operator, given)?,
            (Some(Lineage::Match), Reason::Fired) => self.events_of_match(operator, given)?,
            (_, Reason::Fired) => self.of_window(operator, given)?,
            _ => self.called_with(operator, given)?,
        };
        self.records.spend(hop.members.len())?;
        let is_unexplained = hop.members.is_empty() && !hop.caveats.iter().any(Caveat::is_gap);
        Some(hop.with(is_unexplained.then(|| lost(graph, operator))))
    }

    fn called_with(&mut self, operator: OperatorId, given: &Record) -> Option<Hop> {
        let (order, span) = (given.mark(By::Order), self.records.until(given.tuple.rowtime));
        let sides = sides(self.records.graph, operator);
        let found = all(sides.map(|input| self.taken(input, By::Order, order, span)))?;
        let mut entries = found.iter().flat_map(|found| having(found, Reason::Entered));
        Some(match entries.find(|entry| entry.position == given.position) {
            Some(entry) => Hop::of_each(vec![entry.clone()]),
            None => Hop::default().with(found.iter().find_map(|found| found.status.gap(span))),
        })
    }

    /// Whether `equals`, which all look like `entry`, may be different tuples or have fared differently.
    pub(super) fn blurs(&mut self, equals: &[&Rc<Record>], entry: &Record) -> Option<bool> {
        let has_one_time = equals.windows(2).all(|two| two[0].time() == two[1].time());
        Some(!has_one_time || !is_known(&entry.tuple.attributes) || self.parts_equals(entry)?)
    }

    /// Whether the operator may have put tuples that are equal to `entry` into different outputs.
    fn parts_equals(&mut self, entry: &Record) -> Option<bool> {
        let graph = self.records.graph;
        match graph.details(graph.inputs()[entry.input].operator).links {
            None | Some(Lineage::Call) => Some(false),
            Some(links) if links.goes_by_order() => Some(true),
            Some(_) => {
                let span = instant(entry.tuple.rowtime);
                let equal = self.taken(entry.input, By::Tuple, entry.fingerprint, span)?;
                let late = equal.records.iter().filter(|row| row.reason.is_late()).count();
                // With allowed lateness, a window fires again for each that comes after its end.
                let fires_again =
                    graph.details(graph.inputs()[entry.input].operator).lateness > Some(0);
                Some(fires_again || late > 0 && late < having(&equal, Reason::Entered).count())
            }
        }
    }

    /// The timestamps at `input` that the graph allows to have had a part in an output.
    pub(super) fn span_before(&self, input: InputId, given: &Record) -> Span {
        let graph = self.records.graph;
        let time = given.tuple.rowtime.filter(|_| !self.records.by_arrival);
        let before = graph.time_before(input, &TimeSet::of([instant(time)]));
        // A map with state may use tuples of any time, though its output has its input's.
        let keeps_state = graph.details(graph.inputs()[input].operator).keeps_state;
        before.and_then(|times| times.hull()).filter(|_| !keeps_state).unwrap_or(Span::ALL)
    }

    /// The tuple that has just come, and the one in that place among those waiting.
    fn interval_pair(&mut self, operator: OperatorId, given: &Record) -> Option<Hop> {
        let graph = self.records.graph;
        let times = [given.bounds.first, given.bounds.last];
        let sides = all(sides(graph, operator).zip(times).map(|(input, time)| {
            let span = instant(Some(time));
            let found = self.taken(input, By::Key, given.key, span)?;
            let clearings = having(&found, Reason::Cleared).filter(|c| c.position < given.position);
            let emptied_at = clearings.last().map(|clearing| clearing.position);
            let members = having(&found, Reason::Entered)
                .filter(|entry| entry.precedes(given) && Some(entry.position) > emptied_at);
            let mut members: Vec<_> = members.cloned().collect();
            if let Some(arriving) = members.pop_if(|last| last.position == given.position) {
                return Some(Hop::of_each(vec![arriving]));
            }
            let (gap, place) = (found.status.gap(span), given.pair as usize);
            Some(match members.get(place).filter(|_| gap.is_none() && given.is_key_known) {
                Some(waiting) => Hop::of_each(vec![waiting.clone()]),
                None if members.is_empty() => {
                    Hop::default().with(gap.or(Some(lost(graph, operator))))
                }
                None => {
                    Hop { members, ..Hop::default() }.with(gap).with([any_pair(graph, operator)])
                }
            })
        }))?;
        let needs_all = sides.iter().all(|side| side.needs_all || side.members.is_empty());
        Some(Hop { needs_all, ..Hop::merged(&sides) })
    }

    fn of_window(&mut self, operator: OperatorId, given: &Record) -> Option<Hop> {
        let graph = self.records.graph;
        let sides = match self.windows.get(&given.occasion()) {
            Some(known) => known.clone(),
            None => {
                let sides = Rc::new(self.contents(operator, given)?);
                self.windows.insert(given.occasion(), sides.clone());
                sides
            }
        };
        let ([left, right], false) = (&sides[..], given.pair == NO_PAIRS) else {
            return Some(Hop::merged(&sides).with(looseness(graph, given)));
        };
        // Flink's own count shows that none is lacking, whatever gaps there may be.
        let held = (left.members.len() + right.members.len()) as i64;
        let pair = usize::try_from(given.pair).ok().filter(|_| held == given.size);
        let pair = pair.and_then(|pair| {
            let one = left.members.get(pair.checked_div(right.members.len())?)?;
            Some(vec![one.clone(), right.members[pair % right.members.len()].clone()])
        });
        Some(pair.map_or_else(
            || {
                let whole = Hop::merged(&sides).with([any_pair(graph, operator)]);
                let is_short = held < given.size && !whole.caveats.iter().any(Caveat::is_gap);
                whole.with(is_short.then(|| lost(graph, operator)))
            },
            Hop::of_each,
        ))
    }

    fn contents(&mut self, operator: OperatorId, fired: &Record) -> Option<Vec<Hop>> {
        let graph = self.records.graph;
        let span = self.span_of_window(operator, fired.bounds);
        let found =
            all(sides(graph, operator).map(|input| self.taken(input, By::Key, fired.key, span)))?;
        self.records.spend(found.iter().map(|side| side.records.len()).sum())?;
        let mut emptied: HashMap<Span, Position> = HashMap::new();
        for clearing in having(&found[0], Reason::Cleared) {
            if clearing.precedes(fired) && clearing.position != fired.position {
                emptied.insert(clearing.bounds, clearing.position);
            }
        }
        let is_held = |place: &&Rc<Record>| {
            covers(fired.bounds, place.bounds)
                && !emptied
                    .iter()
                    .any(|(window, at)| covers(*window, place.bounds) && place.position <= *at)
        };
        let is_placed = graph.details(operator).links.is_some_and(Lineage::notes_places);
        let mut sides = vec![];
        for found in &found {
            let places: BTreeSet<Position> =
                having(found, Reason::Placed).filter(is_held).map(|place| place.position).collect();
            let mut side = Hop::default().with(found.status.gap(span));
            for entry in having(found, Reason::Entered) {
                if entry.precedes(fired)
                    && (!is_placed || places.contains(&entry.position))
                    && self.outlasts_restores(entry, fired, &mut side.caveats)?
                {
                    side.members.push(entry.clone());
                }
            }
            sides.push(side);
        }
        Some(sides)
    }

    /// The times at which what concerns a window was recorded.
    pub(super) fn span_of_window(&self, operator: OperatorId, bounds: Span) -> Span {
        let details = self.records.graph.details(operator);
        let ends_after_its_tuples = details.window.is_some()
            || details.inputs.iter().all(|input| input.delay.is_some_and(|d| d.min.is_some()));
        match ends_after_its_tuples && details.processing_time == self.records.by_arrival {
            true => self.records.around(bounds),
            false => Span::ALL,
        }
    }
}

/// Whether a filter does the same with all tuples that are equal to this one, as recorded.
pub(super) fn treats_alike(graph: &Graph, filter: OperatorId, record: &Record) -> bool {
    is_understood(graph, filter) && is_known(&record.tuple.attributes)
}

/// Whether a filter is known to go by the tuple alone.
pub(super) fn is_understood(graph: &Graph, filter: OperatorId) -> bool {
    let details = graph.details(filter);
    details.condition.is_some() && details.condition_lacks.is_none()
}

pub(super) fn blurred(graph: &Graph, input: InputId) -> Caveat {
    Caveat::Superset(format!(
        "the records at {} cannot all be told apart",
        graph.inputs()[input].name
    ))
}

pub(super) fn unrecorded(graph: &Graph, operator: OperatorId) -> Caveat {
    let name = &graph.operators()[operator].name;
    Caveat::Gap(format!("{name} does not record what it receives and emits"))
}

pub(super) fn lost(graph: &Graph, operator: OperatorId) -> Caveat {
    Caveat::Gap(format!("{} did not record what it received", graph.operators()[operator].name))
}

fn any_pair(graph: &Graph, operator: OperatorId) -> Caveat {
    let name = &graph.operators()[operator].name;
    Caveat::Superset(format!("Erebus cannot tell which pair {name} emitted it for"))
}

/// Why not all that an operator took for the record's key need have had a part.
pub(super) fn looseness(graph: &Graph, record: &Record) -> Option<Caveat> {
    let (operator, id) = (graph.operator_at(record.input), graph.inputs()[record.input].operator);
    let why = match (&operator.key_type, graph.details(id).links) {
        (Some(_), _) if !record.is_key_known => "has keys that are not recorded",
        (Some(_), Some(Lineage::Earlier | Lineage::Match)) => {
            "may use any record that it has received for the key"
        }
        (None, Some(Lineage::Earlier | Lineage::Match)) => {
            "may use any record that it has received"
        }
        _ => return None,
    };
    Some(Caveat::Superset(format!("{} {why}", operator.name)))
}
