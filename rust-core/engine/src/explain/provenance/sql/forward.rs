//! From a row on to the rows that it has a part in now.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::groups::{looseness, maybe_late, rows_of};
use super::lives::{Life, fold};
use super::{descent_of, pairing_of, plan_of};
use crate::explain::provenance::Caveat;
use crate::explain::provenance::forward::{Ending, Ends, Forward};
use crate::explain::provenance::hop::{Hops, blurred, having, unrecorded};
use crate::explain::provenance::onward::{MAX_ENDS, cut_short};
use crate::explain::provenance::record::{Record, is_known};
use crate::explain::provenance::records::{Found, all};
use crate::lang::batch::Reason;
use crate::lang::time::Span;
use crate::model::graph::sql::{Carried, Descent, Extent, Group, JoinType, Rule};
use crate::model::graph::{InputId, OperatorId};

/// What an operator has made of a row.
struct Made {
    /// The operator that gave it, which for an aggregate of two phases is the second.
    by: OperatorId,
    rows: Vec<Rc<Record>>,
    /// Where the row ends if none of those is left.
    otherwise: Ending,
    caveats: BTreeSet<Caveat>,
}

impl Made {
    fn of(by: OperatorId, found: &Found, otherwise: Ending) -> Made {
        let left = fold(found.records.iter(), None).into_iter().filter(Life::is_left);
        let caveats = found.status.gap(Span::ALL).into_iter().collect();
        Made { by, rows: left.map(|life| life.row().clone()).collect(), otherwise, caveats }
    }

    fn nothing(by: OperatorId, otherwise: Ending) -> Made {
        Made { by, rows: vec![], otherwise, caveats: BTreeSet::new() }
    }
}

impl Hops<'_> {
    /// `arrivals` has all that its input recorded of the row.
    fn made_of(&mut self, row: &Rc<Record>, arrivals: &Found) -> Option<Made> {
        let graph = self.records.graph;
        let operator = graph.inputs()[row.input].operator;
        let was = |reason| having(arrivals, reason).any(|it| it.fingerprint == row.fingerprint);
        let mut made = match descent_of(graph, operator) {
            Some(Descent::Copies(sides)) => self.copied(operator, sides, row)?,
            Some(Descent::Group(group)) => self.grouped(operator, group, row, arrivals)?,
            Some(Descent::Part(_)) => {
                let second =
                    graph.readers(operator, 0).map(|it| graph.inputs()[it].operator).next();
                match second.and_then(|it| Some((it, descent_of(graph, it)?))) {
                    Some((second, Descent::Group(group))) => {
                        self.grouped(second, group, row, arrivals)?
                    }
                    _ => {
                        let caveats = [unrecorded(graph, second.unwrap_or(operator))].into();
                        Made { caveats, ..Made::nothing(operator, Ending::Unknown) }
                    }
                }
            }
            descent => {
                let given = self.given_during(row)?;
                let otherwise = match descent {
                    Some(Descent::Lookup) => Ending::Unmatched,
                    _ if was(Reason::Filtered) => Ending::Filtered,
                    _ => Ending::NoOutput,
                };
                let gap = self.gap_about(row, &given).filter(|_| otherwise != Ending::Filtered);
                Made { caveats: gap.into_iter().collect(), ..Made::of(operator, &given, otherwise) }
            }
        };
        made.otherwise = if was(Reason::Late) { Ending::Late } else { made.otherwise };
        Some(made)
    }

    fn copied(
        &mut self,
        operator: OperatorId,
        sides: &[Vec<Carried>],
        row: &Record,
    ) -> Option<Made> {
        let graph = self.records.graph;
        let side = usize::from(graph.operators()[operator].inputs[0] != row.input);
        let pairing = pairing_of(graph, operator);
        let otherwise = match plan_of(graph, operator).and_then(|plan| plan.rule.as_ref()) {
            Some(Rule::Pairing(rule)) if rule.kind == JoinType::Anti => Ending::Excluded,
            Some(Rule::Testing) => Ending::Filtered,
            _ if graph.operators()[operator].relations.joins() => Ending::Unmatched,
            Some(Rule::Ranking(_)) => Ending::Superseded,
            _ => Ending::NoOutput,
        };
        if let Some(carried) = sides.get(side) {
            return Some(Made::of(
                operator,
                &self.given_with(operator, &row.after(carried))?,
                otherwise,
            ));
        }
        let mut made = Made::nothing(operator, otherwise);
        match pairing {
            Some(rule) if rule.kind == JoinType::Semi => {
                let partners = self.partners(rule, row, &mut made.caveats)?;
                let left = partners.iter().filter(|it| it.is_left());
                for found in
                    all(left.map(|it| self.given_with(operator, &it.row().after(&sides[0]))))?
                {
                    let own = Made::of(operator, &found, otherwise);
                    made.rows.extend(own.rows);
                    made.caveats.extend(own.caveats);
                }
            }
            Some(_) => made.otherwise = Ending::NoOutput,
            None => drop(made.caveats.insert(unrecorded(graph, operator))),
        }
        Some(made)
    }

    fn grouped(
        &mut self,
        operator: OperatorId,
        group: &Group,
        row: &Record,
        arrivals: &Found,
    ) -> Option<Made> {
        let graph = self.records.graph;
        let Some((_, key)) = rows_of(graph, operator, group) else {
            let caveats = [unrecorded(graph, operator)].into();
            return Some(Made { caveats, ..Made::nothing(operator, Ending::Unknown) });
        };
        let given = self.given_with(operator, &row.after(&key))?;
        let mut made = Made::of(operator, &given, Ending::NoOutput);
        let mut is_timed = true;
        if group.extent == Extent::Key {
            made.rows =
                given.records.last().filter(|it| !it.is_retraction).cloned().into_iter().collect();
        } else {
            let is_late = arrivals.records.iter().any(|it| it.reason.is_late());
            let missed_all = having(arrivals, Reason::Late).any(|it| it.position == row.position);
            made.rows.retain(|it| {
                let span = self.span_before(row.input, it);
                is_timed &= span != Span::ALL;
                span.contains(row.time())
                    && (group.is_second_phase || !missed_all && row.precedes(it))
            });
            let is_unsure = is_late && group.is_second_phase && !made.rows.is_empty();
            made.caveats.extend(is_unsure.then(|| maybe_late(graph, operator)));
        }
        if !made.rows.is_empty() {
            made.caveats.extend(looseness(graph, operator, group, is_timed));
        }
        if let Some(extremes) =
            group.extremes.as_ref().filter(|it| !it.is_empty() && !made.rows.is_empty())
        {
            made.rows.retain(|it| extremes.chunks(1).any(|extreme| it.has(&row.after(extreme))));
            made.otherwise = Ending::Superseded;
        }
        Some(made)
    }
}

impl Forward<'_> {
    pub(in crate::explain::provenance) fn through_rows(
        &mut self,
        input: InputId,
        record: &Rc<Record>,
    ) -> Option<Ends> {
        let graph = self.hops.records.graph;
        let (id, operator) = (graph.inputs()[input].operator, graph.operator_at(input));
        let (life, arrivals) = self.hops.life(input, record)?;
        let Some(life) = life else {
            let unseen = || Caveat::Gap(format!("{} did not record it", operator.name));
            let gap = arrivals.status.gap(Span::ALL).or((!self.is_running).then(unseen));
            let ending = if gap.is_some() { Ending::Unknown } else { Ending::InFlight };
            return Some(self.end(ending, input, record).with(gap));
        };
        let row = life.row();
        let is_blurred = !is_known(&row.tuple.attributes);
        let doubts = [
            self.hops.gap_about(row, &arrivals),
            self.hops.doubt_at(input),
            is_blurred.then(|| blurred(graph, input)),
        ];
        let mut ends = match life.is_left() {
            false => self.end(Ending::Retracted, input, row),
            true if operator.relations.is_sink => self.end(Ending::Result, input, row),
            true => {
                let made = self.hops.made_of(row, &arrivals)?;
                self.onward(id, row, made, &arrivals)?
            }
        };
        ends.ends.iter_mut().for_each(|end| end.was_taken = true);
        Some(ends.with(doubts.into_iter().flatten()))
    }

    fn onward(
        &mut self,
        operator: OperatorId,
        row: &Rc<Record>,
        made: Made,
        arrivals: &Found,
    ) -> Option<Ends> {
        let graph = self.hops.records.graph;
        let Made { by, mut rows, otherwise, mut caveats } = made;
        caveats.extend((rows.len() > MAX_ENDS).then(cut_short));
        rows.truncate(MAX_ENDS);
        let onward = all(rows.iter().map(|given| {
            let mut ends = self.leaving((by, 0), given, None)?;
            // An upsert has replaced what it gave.
            ends.ends.retain(|end| end.ending != Ending::Retracted);
            let ends = ends.through(by);
            Some(if by == operator { ends } else { ends.through(operator) })
        }))?;
        let onward = Ends::merged(onward);
        let has_gap = caveats.iter().any(Caveat::is_gap);
        let plan = graph.details(by);
        let waits = plan.lateness.is_some() || plan.event_timers || plan.processing_time;
        let is_due =
            arrivals.status.watermark_of(row) >= Some(graph.done_with(row.input, row.time()));
        let is_open =
            waits && !is_due && (self.is_running || arrivals.status.watermark_of(row).is_some());
        let is_buffered = self.is_running && plan.sql.as_ref().is_some_and(|it| it.defers);
        let here = match otherwise {
            Ending::Late => Some(Ending::Late),
            _ if is_open => Some(Ending::Open),
            _ if !onward.ends.is_empty() => None,
            _ if has_gap => Some(Ending::Unknown),
            Ending::NoOutput if !rows.is_empty() => Some(Ending::Superseded),
            Ending::NoOutput if is_buffered => Some(Ending::InFlight),
            ending => Some(ending),
        };
        let here = here.map(|ending| self.end(ending, row.input, row));
        Some(Ends::merged(here.into_iter().chain([onward])).with(caveats))
    }
}
