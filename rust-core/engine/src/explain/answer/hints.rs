//! Slips about time that make a question miss: the wrong unit, the wrong day, the wrong side of a
//! window's end.

use serde::Serialize;

use super::waiting::Cause;
use super::{Answer, Verdict};
use crate::lang::time::{LIKELY_SECONDS, Span, Window};
use crate::model::graph::{Graph, InputId, OperatorId};
use crate::model::translate::Target;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Slip {
    TimestampsInSeconds,
    RangeInSeconds,
    OutsideSeen,
    /// The window that ends just outside the range is stamped `stamp`.
    WindowEnd {
        stamp: i64,
    },
}

#[derive(Debug, Clone)]
pub struct Hint {
    pub slip: Slip,
    /// The timestamps that the job has seen.
    pub seen: Span,
}

pub(super) fn hint(graph: &Graph, target: Target, answer: &Answer) -> Option<Hint> {
    // A source's own timestamps do not count where others replace them.
    let origins = graph.origins_of_output(target.operator(graph));
    let intakes = || {
        answer
            .intakes
            .iter()
            .filter(|intake| origins.iter().any(|id| graph.operators()[*id].name == intake.at))
    };
    let seen = intakes().filter_map(|intake| intake.seen).reduce(Span::hull)?;
    if answer.verdict() == Verdict::Met || answer.is_unsatisfiable || answer.uses_arrival_time {
        return None;
    }
    let asked = answer.range();
    let is_seconds = |time: Option<i64>| time.is_some_and(|time| LIKELY_SECONDS.contains(&time));
    let is_outside = intakes()
        .filter_map(|intake| Some((intake.range, intake.seen?)))
        .all(|(range, seen)| range.unwrap_or(asked).intersect(seen).is_none());
    let is_time_known = intakes().all(|intake| intake.in_range.is_some() && !intake.is_partial);
    let is_yet_to_come = answer.waiting.as_ref().is_some_and(|waiting| match waiting.cause {
        Cause::InProgress | Cause::StillOpen => asked.first > seen.last,
        cause => cause == Cause::Batch,
    });
    let slip = if is_seconds(Some(seen.first)) && is_seconds(Some(seen.last)) {
        Slip::TimestampsInSeconds
    } else if is_seconds(asked.to().or(asked.from())) && seen.first >= LIKELY_SECONDS.end {
        Slip::RangeInSeconds
    } else if let Some(stamp) = just_missed(graph, target, answer, seen) {
        Slip::WindowEnd { stamp }
    } else if is_outside && is_time_known && asked.intersect(seen).is_none() && !is_yet_to_come {
        Slip::OutsideSeen
    } else {
        return None;
    };
    Some(Hint { slip, seen })
}

/// Every aligned range starts just after a stamp, so that counts only if nothing else was found.
fn just_missed(graph: &Graph, target: Target, answer: &Answer, seen: Span) -> Option<i64> {
    let (window, asked) = (last_window(graph, target)?, answer.range());
    let is_stamp = |time: &i64| window.next_stamp(*time) == *time;
    let beside =
        [asked.to(), asked.from().map(|from| from - 1)].into_iter().flatten().find(is_stamp);
    let stamp = match window.next_stamp(asked.first) {
        next if asked.from().is_some() && next > asked.last => beside.unwrap_or(next),
        _ => beside.filter(|_| answer.found_nothing() && answer.verdict() == Verdict::Missing)?,
    };
    Span { first: window.start_of_last_until(stamp), last: stamp }.intersect(seen).map(|_| stamp)
}

/// The window that stamps the results, if one does.
fn last_window(graph: &Graph, target: Target) -> Option<Window> {
    let feeder = |input: InputId| graph.sole_feeder(input);
    let mut operator: OperatorId = target.operator(graph);
    while graph.operators()[operator].relations.keeps_time() {
        operator = feeder(graph.operators()[operator].inputs[0])?;
    }
    graph.operators()[operator].window
}
