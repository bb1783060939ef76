//! The nearest miss of a tuple that found no partner, which a question of its own looks for.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Answer, Fetch, Finding, Row};
use crate::error::Result;
use crate::lang::batch::Reason;
use crate::lang::batch::column::KEY;
use crate::lang::eval::Fuel;
use crate::lang::expr::{Comparison, Expr, Op, Precedence};
use crate::lang::likeness::{Sought, spelt, visit};
use crate::lang::predicate::{Formula, Leaf};
use crate::lang::time::Span;
use crate::lang::value::Value;
use crate::model::graph::{Graph, InputId, Interval};
use crate::model::request::{Asked, DEFAULT_LIMIT, Errand};
use crate::model::search::{Clue, Manner, Search, Shown};
use crate::model::translate::{Precision, Role};
use crate::record::channel::Files;

/// Searches cost a scan each, so only the samples of the sharpest findings get one.
const FINDINGS_TO_SEARCH: usize = 2;

/// From the most telling to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum MissKind {
    /// A partner came in time, and the function gave nothing for the pair.
    NoOutput,
    /// It came in time with a key that looks the same, and that Java does not find equal.
    UnequalKey,
    /// It would have been a partner, had it not been late.
    Late,
    /// An operator upstream dropped a tuple that agrees on all that both sides map.
    Dropped,
    /// It has the key, but lies outside the window or the interval.
    OtherTime,
    /// Its key differs in case, in blanks or in type.
    OtherKey,
    /// The row's own key is NULL, which equals nothing.
    NullKey,
    /// It has the key, and the rest of the join's condition does not hold of the two.
    Condition,
    /// It has the key, and one of the two had expired from the join's state when the other came.
    Expired,
    /// It has the key, and was taken back.
    Retracted,
}

#[derive(Debug, Clone)]
pub struct Miss {
    pub kind: MissKind,
    pub at: String,
    pub row: Row,
    /// The column that was NULL, or the condition that failed.
    pub detail: String,
}

/// An unmatched sample, and where its partner would have had to be.
struct Lone {
    /// The input that it is at, and its position among the samples there.
    place: (InputId, usize),
    row: Row,
    other: InputId,
    span: Span,
}

/// Gives each unmatched sample of the sharpest findings its nearest miss. If it has none with its
/// key near its time, and the job `can_search`, every time and every spelling of the key is tried.
pub(super) fn add_nearest_misses<F: Files>(
    job: &impl Fetch<F>,
    answer: &mut Answer,
    can_search: bool,
) -> Result<()> {
    let graph = &job.run().graph;
    let is_unmatched = |row: &Row| row.reason == Reason::Unmatched;
    let findings = answer
        .ranked()
        .into_iter()
        .filter(|it| it.sql.is_none() && it.samples.iter().any(is_unmatched));
    let lone = findings.take(FINDINGS_TO_SEARCH).flat_map(|finding| {
        let samples = finding
            .samples
            .iter()
            .enumerate()
            .filter(|(_, row)| is_unmatched(row) && row.key.is_some());
        samples.filter_map(|(at, row)| {
            let other = other_side(graph, row)?;
            let span = partner_time(graph, row.input, row.tuple.rowtime?)?;
            Some(Lone { place: (row.input, at), row: row.clone(), other, span })
        })
    });
    let mut lone: Vec<Lone> = lone.collect();
    let nearby = lone.iter().map(|it| it.nearby(graph, &answer.asked)).collect();
    search(job, &mut lone.iter_mut().collect::<Vec<_>>(), nearby)?;
    let open = lone.iter_mut().filter(|it| can_search && it.row.nearest_miss.is_none());
    let (mut open, anywhere): (Vec<_>, _) =
        open.filter_map(|it| it.anywhere().map(|errand| (it, errand))).unzip();
    search(job, &mut open, anywhere)?;

    for Lone { place: (input, at), row, .. } in lone {
        let likely = answer.trail.drops.iter_mut().map(|it| &mut it.finding);
        if let Some(finding) = likely.chain(&mut answer.findings).find(|it| it.input == input) {
            finding.samples[at] = row;
        }
    }
    Ok(())
}

/// The inputs of joins whose unmatched tuples are only a symptom: the search for the record has found
/// where each one's partner was lost.
pub(super) fn bereft(graph: &Graph, answer: &Answer) -> BTreeSet<InputId> {
    let dropped = answer.trail.drops.iter().flat_map(|it| &it.finding.samples);
    let kept = answer.trail.stories.iter().filter(|story| story.has_lost_the_record());
    let lost: Vec<&Row> = dropped.chain(kept.flat_map(|story| &story.rows)).collect();
    let has_lost_its_partner = |lone: &Row| {
        let key = Clue::of_value(&spelt(lone.key.as_ref()?)?).prepare().ok()?;
        let (own, other) = (graph.feeding(lone.input), graph.feeding(other_side(graph, lone)?));
        let span = partner_time(graph, lone.input, lone.tuple.rowtime?)?;
        // Where one stream feeds both sides, the filter of each side drops the other's tuples.
        let is_of_the_other_side = |row: &Row| {
            other.contains(&graph.inputs()[row.input].operator)
                && graph.feeding(row.input).is_disjoint(&own)
        };
        Some(lost.iter().any(|row| {
            is_of_the_other_side(row)
                && row.tuple.rowtime.is_none_or(|at| span.contains(at))
                && key.shown_by(&row.tuple.attributes, &Fuel::new(Fuel::TUPLE)) >= Shown::ByValue
        }))
    };
    let is_a_symptom = |row: &Row| {
        row.reason == Reason::Unmatched
            && row.nearest_miss.is_none()
            && has_lost_its_partner(row) == Some(true)
    };
    let findings = answer.suspects().into_iter().map(|suspect| suspect.finding);
    let findings = findings.filter(|it| it.sql.is_none() && !it.samples.is_empty());
    findings.filter(|it| it.samples.iter().all(is_a_symptom)).map(|it| it.input).collect()
}

fn other_side(graph: &Graph, row: &Row) -> Option<InputId> {
    graph.operator_at(row.input).inputs.iter().copied().find(|it| *it != row.input)
}

fn search<F: Files>(
    job: &impl Fetch<F>,
    lone: &mut [&mut Lone],
    errands: Vec<Errand>,
) -> Result<()> {
    job.ask(errands, Some(DEFAULT_LIMIT), &mut |at, replies, now| {
        let (lone, found, mut misses) = (&mut *lone[at], replies.findings(now), vec![]);
        replies.read_tuples(Some(&mut |at, row| {
            let finding = found.iter().find(|finding| finding.input == row.input);
            let kind = finding.and_then(|finding| lone.kind_of(finding, &row));
            // In a self-join, the other side's filter drops the tuple itself.
            let kind = kind.filter(|_| row.tuple != lone.row.tuple);
            misses.extend(kind.map(|kind| Miss {
                kind,
                at: at.into(),
                row,
                detail: String::new(),
            }));
            Ok(())
        }))?;
        let apart =
            |row: &Row| row.tuple.rowtime.zip(lone.row.tuple.rowtime).map(|(a, b)| a.abs_diff(b));
        let nearest = misses.into_iter().min_by_key(|miss| (miss.kind, apart(&miss.row)));
        lone.row.nearest_miss = nearest.map(Box::new);
        Ok(())
    })
}

impl Lone {
    /// For its key around its time, and for a partner that was dropped on the way.
    fn nearby(&self, graph: &Graph, asked: &Asked) -> Errand {
        let asked = Asked {
            predicate: agreeing_with(graph, self.row.input, self.other, &self.row)
                .text_at(Precedence::Or),
            of: graph.inputs()[self.other].name.clone(),
            of_input: true,
            from: self.span.from(),
            to: self.span.to(),
            narrowing: None,
            ..asked.clone()
        };
        let key = self.row.key.as_ref().unwrap_or(&Value::Null).to_json().to_string();
        Errand::ByKey { key, asked }
    }

    /// For a key that is alike, at any time. `None` if the key has no part to look for.
    fn anywhere(&self) -> Option<Errand> {
        let mut parts = vec![];
        visit(self.row.key.as_ref()?, &mut |part| parts.extend(spelt(part.value)));
        let clue = Clue {
            names: vec![KEY.name.into()],
            ..Clue::of_value(parts.iter().max_by_key(|it| it.len())?)
        };
        clue.prepare().ok()?;
        Some(Errand::Search(Search {
            manner: Manner::Partner,
            clues: vec![(self.other, vec![clue])],
        }))
    }

    fn kind_of(&self, finding: &Finding, row: &Row) -> Option<MissKind> {
        if !matches!(finding.translated.role, Role::Keyed | Role::Sought) {
            return (finding.translated.precision == Precision::Exact).then_some(MissKind::Dropped);
        }
        let is_in_time = row.tuple.rowtime.is_some_and(|time| self.span.contains(time));
        let is_told_apart = finding.key_lacks_equals || !finding.is_interval_join;
        Some(match row.reason {
            _ if row.key != self.row.key => are_alike(self.row.key.as_ref()?, row.key.as_ref()?)
                .then_some(MissKind::OtherKey)?,
            Reason::Late if is_in_time => MissKind::Late,
            Reason::Unmatched if is_in_time && is_told_apart => MissKind::UnequalKey,
            Reason::Unmatched | Reason::Paired if is_in_time && finding.is_interval_join => {
                MissKind::NoOutput
            }
            _ => MissKind::OtherTime,
        })
    }
}

/// Whether each part of one key differs from the other's only in case, blanks, zeros or type.
pub(super) fn are_alike(a: &Value, b: &Value) -> bool {
    let [a, b] = [a, b].map(|key| {
        let mut parts = vec![];
        visit(key, &mut |part| parts.push(spelt(part.value).map(|text| Sought::new(&text).folded)));
        parts
    });
    a == b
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
