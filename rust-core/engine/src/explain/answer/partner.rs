//! The nearest miss of a tuple that found no partner, which a question of its own looks for.

use serde::Serialize;

use super::{Answer, Finding, Replies, Row};
use crate::error::Result;
use crate::lang::batch::Reason;
use crate::lang::expr::{Comparison, Expr, Op, Precedence};
use crate::lang::predicate::{Formula, Leaf};
use crate::lang::time::Span;
use crate::lang::value::Value;
use crate::model::graph::{Graph, InputId, Interval};
use crate::model::request::{Asked, DEFAULT_LIMIT, Errand, Request};
use crate::model::translate::{Precision, Role};
use crate::record::channel::Files;

/// Searches cost a scan each, so only the samples of the sharpest findings get one.
const FINDINGS_TO_SEARCH: usize = 2;

/// From the most telling to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MissKind {
    /// A partner came in time, and the function gave nothing for the pair.
    NoOutput,
    /// It would have been a partner, had it not been late.
    Late,
    /// An operator upstream dropped a tuple that agrees on all that both sides map.
    Dropped,
    /// It has the key, but lies outside the window or the interval.
    OtherTime,
}

#[derive(Debug, Clone)]
pub struct Miss {
    pub kind: MissKind,
    pub at: String,
    pub row: Row,
}

/// A further request, which looks for the nearest miss of one tuple that found no partner.
pub struct PartnerSearch {
    /// It needs an id of its own.
    pub request: Request,
    finding: usize,
    sample: usize,
    /// When a partner would have had to be.
    span: Span,
}

impl PartnerSearch {
    /// One for each unmatched sample of the answer's sharpest findings.
    pub fn all(graph: &Graph, answer: &Answer) -> Vec<PartnerSearch> {
        let is_unmatched = |row: &Row| row.reason == Reason::Unmatched;
        let mut findings: Vec<_> = answer.findings.iter().enumerate().collect();
        findings.retain(|(_, finding)| finding.samples.iter().any(is_unmatched));
        findings.sort_by_key(|(_, finding)| finding.rank());
        let searches = findings.into_iter().take(FINDINGS_TO_SEARCH).flat_map(|(at, finding)| {
            let samples = finding.samples.iter().enumerate().filter(|(_, row)| is_unmatched(row));
            samples.filter_map(move |(sample, row)| {
                let (request, span) = search_for(graph, answer, finding, row)?;
                Some(PartnerSearch { request, finding: at, sample, span })
            })
        });
        searches.collect()
    }

    /// `replies` are those to this search's request.
    pub fn conclude<F: Files>(
        &self,
        replies: &mut Replies<F>,
        answer: &mut Answer,
        now: i64,
    ) -> Result<()> {
        let sample = &mut answer.findings[self.finding].samples[self.sample];
        let found = replies.findings(now);
        let mut misses = vec![];
        replies.read_tuples(Some(&mut |at, row| {
            let finding = found.iter().find(|finding| finding.at == at);
            let kind = finding.and_then(|finding| self.kind_of(finding, &row));
            // In a self-join, the other side's filter drops the tuple itself.
            let kind = kind.filter(|_| row.tuple != sample.tuple);
            misses.extend(kind.map(|kind| Miss { kind, at: at.into(), row: row.clone() }));
            Ok(())
        }))?;
        let apart =
            |row: &Row| row.tuple.rowtime.zip(sample.tuple.rowtime).map(|(a, b)| a.abs_diff(b));
        let nearest = misses.into_iter().min_by_key(|miss| (miss.kind, apart(&miss.row)));
        sample.nearest_miss = nearest.map(Box::new);
        Ok(())
    }

    fn kind_of(&self, finding: &Finding, row: &Row) -> Option<MissKind> {
        let is_in_time = row.tuple.rowtime.is_some_and(|time| self.span.contains(time));
        match (finding.translated.role, row.reason) {
            (Role::Keyed, Reason::Late) if is_in_time => Some(MissKind::Late),
            (Role::Keyed, Reason::Unmatched | Reason::Paired)
                if is_in_time && finding.is_interval_join =>
            {
                Some(MissKind::NoOutput)
            }
            (Role::Keyed, _) => Some(MissKind::OtherTime),
            _ => (finding.translated.precision == Precision::Exact).then_some(MissKind::Dropped),
        }
    }
}

fn search_for(
    graph: &Graph,
    answer: &Answer,
    finding: &Finding,
    row: &Row,
) -> Option<(Request, Span)> {
    let own = finding.input;
    let other = *graph.operator_at(own).inputs.iter().find(|input| **input != own)?;
    let span = partner_time(graph, own, row.tuple.rowtime?)?;
    let asked = Asked {
        predicate: agreeing_with(graph, own, other, row).text_at(Precedence::Or),
        of: graph.inputs()[other].name.clone(),
        of_input: true,
        from: span.from(),
        to: span.to(),
        narrowing: None,
        ..answer.asked.clone()
    };
    let errand = Errand::ByKey { key: row.key.as_ref()?.to_json().to_string(), asked };
    Some((Request { errand, limit: Some(DEFAULT_LIMIT), ..answer.request.clone() }, span))
}

fn partner_time(graph: &Graph, input: InputId, time: i64) -> Option<Span> {
    let is_left = graph.inputs()[input].side.as_deref() == Some("left");
    match (graph.operator_at(input).window, graph.details(graph.inputs()[input].operator).interval)
    {
        (Some(window), _) => Span::new(
            window.start_of_last_until(window.next_stamp(time)),
            window.last_stamp_holding(time),
        ),
        (_, Some(Interval { lower, upper })) if is_left => {
            Span::new(time.saturating_add(lower), time.saturating_add(upper))
        }
        (_, Some(Interval { lower, upper })) => {
            Span::new(time.saturating_sub(upper), time.saturating_sub(lower))
        }
        (None, None) => None,
    }
}

/// A key selector cannot be followed upstream, but the mappings that both sides have can. With
/// none of those, no tuple upstream is called a partner.
fn agreeing_with(graph: &Graph, own: InputId, other: InputId, row: &Row) -> Formula {
    let mappings = |input: InputId| &graph.inputs()[input].edges[0].mappings;
    let equalities = mappings(own).shared_with(mappings(other)).filter_map(|(own, other)| {
        let value = own.evaluate(&row.tuple);
        let is_usable = !matches!(value, Value::Null | Value::Unknown)
            && other.ty().is_scalar()
            && !other.is_constant()
            && !other.any(|part| *part.op() == Op::ElementOf);
        is_usable.then(|| {
            Leaf::of_our_own(
                Op::Compare(Comparison::Equal),
                vec![other.clone(), Expr::literal(value)],
            )
        })
    });
    let equalities: Vec<Formula> = equalities.collect();
    if equalities.is_empty() { Formula::FALSE } else { Formula::and(equalities) }
}
