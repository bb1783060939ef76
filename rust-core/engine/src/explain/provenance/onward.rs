//! Within one operator: what it gave that one tuple had a part in.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::Caveat;
use super::hop::{Hops, NO_PAIRS, covers, having, looseness};
use super::record::{Position, Record};
use super::records::{all, instant};
use crate::lang::batch::Reason;
use crate::lang::time::Span;
use crate::model::graph::{Lineage, OperatorId};
use crate::model::lookup::By;

/// Of one tuple, at one operator or in all.
pub(super) const MAX_ENDS: usize = 1_000;

pub(super) fn cut_short() -> Caveat {
    Caveat::Gap(format!("only {MAX_ENDS} of the places where it ended are followed"))
}

#[derive(Default)]
pub(super) struct Outputs {
    pub(super) given: Vec<Rc<Record>>,
    /// Whether more may come of it.
    pub(super) is_open: bool,
    pub(super) had_partner: bool,
    pub(super) caveats: BTreeSet<Caveat>,
}

impl Hops<'_> {
    pub(super) fn given_for(&mut self, operator: OperatorId, entry: &Record) -> Option<Outputs> {
        let span = self.records.since(entry.tuple.rowtime);
        let found = self.given(operator, By::Order, entry.mark(By::Order), span)?;
        let given = having(&found, Reason::Made).filter(|made| made.position == entry.position);
        let gap = found.status.gap(instant(entry.tuple.rowtime));
        let given: Vec<_> = given.cloned().collect();
        let gap = gap.filter(|_| given.is_empty() || entry.tuple.rowtime.is_some());
        Some(Outputs { given, caveats: gap.into_iter().collect(), ..Outputs::default() })
    }

    pub(super) fn given_since(&mut self, operator: OperatorId, entry: &Record) -> Option<Outputs> {
        let graph = self.records.graph;
        let found = match graph.inputs()[entry.input].is_broadcast {
            true => self.given(operator, By::Time, 0, Span::ALL)?,
            false => self.given(operator, By::Key, entry.key, Span::ALL)?,
        };
        let is_in_reach = |given: &Record| {
            self.span_before(entry.input, given).contains(entry.time()) && entry.precedes(given)
        };
        let later = &found.records
            [found.records.partition_point(|given| given.position < entry.position)..];
        let mut given: Vec<_> =
            later.iter().filter(|given| is_in_reach(given)).take(MAX_ENDS + 1).cloned().collect();
        let cut = (given.len() > MAX_ENDS).then(cut_short);
        self.records.spend(if cut.is_some() { MAX_ENDS } else { later.len() })?;
        given.truncate(MAX_ENDS);
        // What was given after a tuple that is still in history is newer, unless it was never recorded.
        let gap = found.status.gap(Span { first: entry.time(), ..Span::ALL });
        let caveats =
            gap.into_iter().chain(cut).chain(looseness(graph, entry).filter(|_| !given.is_empty()));
        Some(Outputs { caveats: caveats.collect(), given, ..Outputs::default() })
    }

    pub(super) fn fired_with(
        &mut self,
        operator: OperatorId,
        entry: &Rc<Record>,
    ) -> Option<Outputs> {
        let graph = self.records.graph;
        let (details, time) = (graph.details(operator), entry.time());
        let done_at = graph.done_with(entry.input, time);
        let is_placed = details.links.is_some_and(Lineage::notes_places);
        let span = if is_placed { Span::ALL } else { Span { first: time, last: done_at } };
        let found = self.given(operator, By::Key, entry.key, span);
        let stays = if is_placed { self.stays(operator, entry)? } else { vec![] };
        let found = found?;
        let may_hold = |fired: &&Rc<Record>| {
            let holds = |(window, until): &(Span, Option<Position>)| {
                covers(fired.bounds, *window) && until.is_none_or(|until| fired.position <= until)
            };
            entry.precedes(fired)
                && match details.links {
                    Some(Lineage::Window) => fired.bounds.contains(time),
                    Some(Lineage::Interval) => {
                        [fired.bounds.first, fired.bounds.last].contains(&time)
                    }
                    _ => stays.iter().any(holds),
                }
        };
        let mut outputs = Outputs::default();
        let candidates = all(having(&found, Reason::Fired).filter(may_hold).map(|fired| {
            Some(self.outlasts_restores(entry, fired, &mut outputs.caveats)?.then_some(fired))
        }))?;
        let candidates: Vec<_> = candidates.into_iter().flatten().collect();
        self.records.spend(found.records.len())?;
        let is_pair = |fired: &Record| fired.pair != NO_PAIRS;
        let pairs = candidates
            .iter()
            .map(|fired| if is_pair(fired) { self.behind(fired).map(Some) } else { Some(None) });
        for (fired, pair) in candidates.iter().zip(all(pairs)?) {
            match pair {
                None => outputs.caveats.extend(looseness(graph, fired)),
                Some(pair) if pair.members.iter().any(|one| one.position == entry.position) => {
                    outputs
                        .caveats
                        .extend(pair.caveats.into_iter().filter(|caveat| !caveat.is_gap()))
                }
                Some(_) => continue,
            }
            outputs.given.push((*fired).clone());
        }
        outputs.caveats.extend(found.status.gap(span));
        outputs.is_open = match is_placed {
            true => stays.iter().any(|(_, until)| until.is_none()),
            false => {
                let is_last_firing =
                    |fired: &Rc<Record>| details.interval.is_none() && fired.bounds.last == done_at;
                found.status.watermark_of(entry) < Some(done_at)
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
        let first = self.records.graph.operators()[operator].inputs[0];
        let places = self.taken(entry.input, By::Key, entry.key, Span::ALL);
        let clearings = self.taken(first, By::Key, entry.key, Span::ALL)?;
        let places = places?;
        self.records.spend(places.records.len())?;
        let own = having(&places, Reason::Placed).filter(|place| place.position == entry.position);
        let until = |window: Span| {
            let mut later = having(&clearings, Reason::Cleared).filter(|c| entry.precedes(c));
            later.find(|clearing| covers(clearing.bounds, window)).map(|clearing| clearing.position)
        };
        Some(own.map(|place| (place.bounds, until(place.bounds))).collect())
    }
}
