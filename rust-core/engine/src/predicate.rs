//! A condition in the form that translation needs: NOT only on leaves, and time kept apart.

use std::collections::{BTreeSet, HashSet};
use std::fmt;
use std::sync::Arc;

use crate::eval::constant;
use crate::expr::{Comparison, Expr, Op, Precedence};
use crate::text::shortened;
use crate::time::{Span, TimeSet, Zone};
use crate::types::Type;
use crate::value::Value;

const MAX_EXPANDED_LEAVES: usize = 20_000;
/// Of a condition that is named as ignored, which it may be at every input.
pub(crate) const MAX_QUOTED_CHARS: usize = 500;

/// Holds when `expr` comes out as `wanted`. The flag stays a flag because `NOT x < 1` is not
/// `x >= 1` for NaN.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Leaf {
    pub(crate) expr: Expr,
    pub(crate) wanted: bool,
    /// Which of the question's conditions this was translated from.
    pub(crate) origins: Arc<[usize]>,
}

impl Leaf {
    /// A condition that no question holds, so it is never reported as ignored.
    pub(crate) fn of_our_own(op: Op, args: Vec<Expr>) -> Formula {
        Formula::leaf(Leaf {
            expr: Expr::new(op, args, Type::Boolean),
            wanted: true,
            origins: [].into(),
        })
    }

    /// The timestamps that satisfy it, if it compares `rowtime` with a constant.
    fn time_set(&self) -> Option<TimeSet> {
        if let (Op::In(items), Op::Rowtime) = (self.expr.op(), self.expr.args().first()?.op()) {
            let instants =
                items.iter().map(|item| item.as_integer().and_then(|time| Span::new(time, time)));
            let listed = TimeSet::of(instants.collect::<Option<Vec<_>>>()?);
            return Some(if self.wanted { listed } else { listed.complement() });
        }
        let (Op::Compare(comparison), [a, b]) = (self.expr.op(), self.expr.args()) else {
            return None;
        };
        let (comparison, bound) = match (a.op(), b.op()) {
            (Op::Rowtime, _) => (*comparison, b),
            (_, Op::Rowtime) => (comparison.mirrored(), a),
            _ => return None,
        };
        let bound = constant(bound)?.as_integer()?;
        let parts = [
            Span::from_to(None, Some(bound)),
            Span::new(bound, bound),
            bound.checked_add(1).and_then(|after| Span::from_to(Some(after), None)),
        ];
        let holds = |part: &Span| Comparison::holds(comparison, part.first, bound) == self.wanted;
        Some(TimeSet::of(parts.into_iter().flatten().filter(holds)))
    }

    fn text_at(&self, context: Precedence) -> String {
        match self.wanted {
            true => self.expr.text_at(context),
            false => Expr::new(Op::Not, vec![self.expr.clone()], Type::Boolean).text_at(context),
        }
    }
}

/// It has no NOT node, so replacing any part by TRUE can only let more tuples through.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Formula {
    Constant(bool),
    Leaf(Leaf),
    And(Vec<Formula>),
    Or(Vec<Formula>),
}

impl Formula {
    pub(crate) const TRUE: Formula = Formula::Constant(true);
    pub(crate) const FALSE: Formula = Formula::Constant(false);

    /// Appends the text of each leaf to `conditions`, which its `origins` then index.
    pub(crate) fn of(expr: &Expr, wanted: bool, conditions: &mut Vec<String>) -> Formula {
        match expr.op() {
            Op::Not => Formula::of(&expr.args()[0], !wanted, conditions),
            op @ (Op::And | Op::Or) => {
                let parts = expr.args().iter().map(|arg| Formula::of(arg, wanted, conditions));
                if (*op == Op::And) == wanted { Formula::and(parts) } else { Formula::or(parts) }
            }
            _ => {
                let leaf = Leaf { expr: expr.clone(), wanted, origins: [conditions.len()].into() };
                conditions.push(shortened(leaf.text_at(Precedence::Or), MAX_QUOTED_CHARS));
                Formula::leaf(leaf)
            }
        }
    }

    pub(crate) fn leaf(leaf: Leaf) -> Formula {
        match constant(&leaf.expr) {
            Some(value) => Formula::Constant(value == Value::Boolean(leaf.wanted)),
            None => Formula::Leaf(leaf),
        }
    }

    pub(crate) fn and(parts: impl IntoIterator<Item = Formula>) -> Formula {
        Formula::joined(parts, true)
    }

    pub(crate) fn or(parts: impl IntoIterator<Item = Formula>) -> Formula {
        Formula::joined(parts, false)
    }

    /// Flattens and drops repeats. `neutral` is TRUE for AND, and FALSE for OR.
    fn joined(parts: impl IntoIterator<Item = Formula>, neutral: bool) -> Formula {
        let mut kept = vec![];
        let mut decided = false;
        for part in parts {
            match part {
                Formula::Constant(value) => decided |= value != neutral,
                Formula::And(inner) if neutral => kept.extend(inner),
                Formula::Or(inner) if !neutral => kept.extend(inner),
                other => kept.push(other),
            }
        }
        let mut seen = HashSet::new();
        kept.retain(|part| seen.insert(part.clone()));
        match kept.len() {
            _ if decided => Formula::Constant(!neutral),
            0 => Formula::Constant(neutral),
            1 => kept.remove(0),
            _ if neutral => Formula::And(kept),
            _ => Formula::Or(kept),
        }
    }

    pub(crate) fn map_leaves(&self, replace: &mut impl FnMut(&Leaf) -> Formula) -> Formula {
        match self {
            Formula::Constant(_) => self.clone(),
            Formula::Leaf(leaf) => replace(leaf),
            Formula::And(parts) => Formula::and(parts.iter().map(|p| p.map_leaves(replace))),
            Formula::Or(parts) => Formula::or(parts.iter().map(|p| p.map_leaves(replace))),
        }
    }

    /// The timestamps that satisfy it, if it only compares `rowtime` with constants.
    fn time_set(&self) -> Option<TimeSet> {
        let union = |sets: Vec<TimeSet>| {
            TimeSet::of(sets.iter().flat_map(|set| set.spans().iter().copied()))
        };
        let sets =
            |parts: &[Formula]| parts.iter().map(Formula::time_set).collect::<Option<Vec<_>>>();
        match self {
            Formula::Constant(holds) => Some(TimeSet::of(holds.then_some(Span::ALL))),
            Formula::Leaf(leaf) => leaf.time_set(),
            Formula::Or(parts) => sets(parts).map(union),
            Formula::And(parts) => {
                Some(union(sets(parts)?.iter().map(TimeSet::complement).collect()).complement())
            }
        }
    }

    /// An expression that is TRUE just when this holds.
    pub(crate) fn to_expr(&self) -> Expr {
        let joined = |op, parts: &[Formula]| {
            Expr::new(op, parts.iter().map(Formula::to_expr).collect(), Type::Boolean)
        };
        match self {
            Formula::Constant(holds) => Expr::literal(Value::Boolean(*holds)),
            Formula::Leaf(Leaf { expr, wanted: true, .. }) => expr.clone(),
            Formula::Leaf(Leaf { expr, .. }) => {
                Expr::new(Op::Not, vec![expr.clone()], Type::Boolean)
            }
            Formula::And(parts) => joined(Op::And, parts),
            Formula::Or(parts) => joined(Op::Or, parts),
        }
    }

    /// Its leaves, with those on time counted by their spans.
    fn extent(&self) -> usize {
        let spans = |leaf: &Leaf| leaf.time_set().map_or(1, |set| set.spans().len());
        self.leaves().into_iter().map(spans).sum()
    }

    pub(crate) fn leaves(&self) -> Vec<&Leaf> {
        match self {
            Formula::Constant(_) => vec![],
            Formula::Leaf(leaf) => vec![leaf],
            Formula::And(parts) | Formula::Or(parts) => {
                parts.iter().flat_map(Formula::leaves).collect()
            }
        }
    }

    pub(crate) fn text_at(&self, context: Precedence) -> String {
        let (parts, joint, own) = match self {
            Formula::Constant(true) => return "TRUE".into(),
            Formula::Constant(false) => return "FALSE".into(),
            Formula::Leaf(leaf) => return leaf.text_at(context),
            Formula::And(parts) => (parts, " AND ", Precedence::And),
            Formula::Or(parts) => (parts, " OR ", Precedence::Or),
        };
        let text = parts.iter().map(|p| p.text_at(Precedence::Not)).collect::<Vec<_>>().join(joint);
        if own < context { format!("({text})") } else { text }
    }
}

/// The paper's predicate: a time condition and attribute conditions, all of which must hold.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Term {
    pub(crate) time: TimeSet,
    pub(crate) formula: Formula,
}

/// A disjunction of terms, none of them empty.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Predicate {
    pub(crate) terms: Vec<Term>,
}

impl Predicate {
    pub(crate) fn new(terms: impl IntoIterator<Item = Term>) -> Predicate {
        let possible = |term: &Term| !term.time.is_empty() && term.formula != Formula::FALSE;
        Predicate { terms: terms.into_iter().filter(possible).collect() }
    }

    pub(crate) fn of(formula: &Formula) -> Predicate {
        Predicate::new(terms_of(formula))
    }

    pub(crate) fn where_true(condition: &Expr) -> Predicate {
        Predicate::of(&Formula::of(condition, true, &mut vec![]))
    }

    pub(crate) fn limited_to(&self, span: Span) -> Predicate {
        Predicate::new(
            self.terms.iter().map(|t| Term { time: t.time.limited_to(span), ..t.clone() }),
        )
    }

    pub(crate) fn and(&self, extra: &Formula) -> Predicate {
        Predicate::new(self.terms.iter().map(|term| Term {
            time: term.time.clone(),
            formula: Formula::and([term.formula.clone(), extra.clone()]),
        }))
    }

    pub(crate) fn size(&self) -> usize {
        self.terms.iter().map(Term::size).sum()
    }

    pub fn is_unsatisfiable(&self) -> bool {
        self.terms.is_empty()
    }

    /// From the first to the last timestamp that can satisfy it.
    pub fn time_range(&self) -> Option<Span> {
        self.terms.iter().filter_map(|term| term.time.hull()).reduce(Span::hull)
    }

    /// Covers every timestamp that can satisfy it.
    pub(crate) fn times(&self) -> impl Iterator<Item = Span> + '_ {
        self.terms.iter().flat_map(|term| term.time.spans().iter().copied())
    }

    pub(crate) fn overlaps(&self, span: Span) -> bool {
        self.terms.iter().any(|term| term.time.overlaps(span))
    }

    /// Whether it also skips the time between windows, which its text does not show.
    pub fn has_symbolic_gaps(&self) -> bool {
        self.terms.iter().any(|term| term.time.has_symbolic_gaps())
    }
}

fn terms_of(formula: &Formula) -> Vec<Term> {
    let is_timed = |leaf: &Leaf| leaf.time_set().is_some();
    let is_mixed = |part: &Formula| {
        part.leaves().into_iter().any(is_timed) && !part.leaves().into_iter().all(is_timed)
    };
    match formula {
        Formula::Or(parts) if is_mixed(formula) => parts.iter().flat_map(terms_of).collect(),
        // Repeating the other conditions beside each alternative is cheaper than cutting time.
        Formula::And(parts) if parts.iter().filter(|part| is_mixed(part)).count() == 1 => {
            let (mixed, plain): (Vec<Formula>, Vec<Formula>) =
                parts.iter().cloned().partition(is_mixed);
            let (alternatives, plain) = (terms_of(&mixed[0]), Formula::and(plain));
            if alternatives.len() * plain.extent() > MAX_EXPANDED_LEAVES {
                return cut_by_time(formula);
            }
            let common =
                cut_by_time(&plain).into_iter().filter(|term| term.formula != Formula::FALSE);
            let both = |a: &Term, b: &Term| Term {
                time: TimeSet::of(
                    a.time.spans().iter().flat_map(|span| b.time.spans_within(*span)),
                ),
                formula: Formula::and([a.formula.clone(), b.formula.clone()]),
            };
            common
                .flat_map(|common| alternatives.iter().map(move |own| both(own, &common)))
                .collect()
        }
        _ => cut_by_time(formula),
    }
}

/// Cuts time wherever a `rowtime` comparison changes its outcome. That is exact and, unlike a
/// normal form, not exponential. If it is still too large, the comparisons stay ordinary leaves,
/// which a window widens.
fn cut_by_time(formula: &Formula) -> Vec<Term> {
    let untouched = || vec![Term { time: TimeSet::all(), formula: formula.clone() }];
    if let Some(time) = formula.time_set() {
        return vec![Term { time, formula: Formula::TRUE }];
    }
    if let Formula::And(parts) = formula {
        let (times, rest): (Vec<Formula>, Vec<Formula>) =
            parts.iter().cloned().partition(|part| part.time_set().is_some());
        if let Some(time) = Formula::and(times).time_set()
            && rest.iter().flat_map(Formula::leaves).all(|leaf| leaf.time_set().is_none())
        {
            return vec![Term { time, formula: Formula::and(rest) }];
        }
    }
    let sets = formula.leaves().into_iter().filter_map(Leaf::time_set);
    let mut cuts = BTreeSet::from([i64::MIN]);
    for span in sets.flat_map(|set| set.spans().to_vec()) {
        cuts.extend([Some(span.first), span.to()].into_iter().flatten());
    }
    if cuts.len() * formula.extent() > MAX_EXPANDED_LEAVES {
        return untouched();
    }
    let ends = cuts.iter().skip(1).map(|cut| cut - 1).chain([i64::MAX]);
    let mut groups: Vec<(Formula, Vec<Span>)> = vec![];
    for (&first, last) in cuts.iter().zip(ends) {
        let rest = formula.map_leaves(&mut |leaf| match leaf.time_set() {
            Some(set) => Formula::Constant(set.contains(first)),
            None => Formula::Leaf(leaf.clone()),
        });
        match groups.iter_mut().find(|(formula, _)| *formula == rest) {
            Some((_, spans)) => spans.push(Span { first, last }),
            None => groups.push((rest, vec![Span { first, last }])),
        }
    }
    groups.into_iter().map(|(formula, spans)| Term { time: TimeSet::of(spans), formula }).collect()
}

/// The `rowtime` comparisons that select `span`; empty if it is open at both ends.
pub(crate) fn span_text(span: Span) -> String {
    let from = span.from().map(|from| format!("rowtime >= {}", Zone::literal(from)));
    let to = span.to().map(|to| format!("rowtime < {}", Zone::literal(to)));
    [from, to].into_iter().flatten().collect::<Vec<_>>().join(" AND ")
}

impl Term {
    pub(crate) fn size(&self) -> usize {
        self.time.spans().len()
            + self.formula.leaves().iter().map(|leaf| leaf.expr.size()).sum::<usize>()
    }

    fn text(&self) -> String {
        let spans: Vec<String> = self.time.spans().iter().map(|span| span_text(*span)).collect();
        let time =
            if spans.len() > 1 { format!("({})", spans.join(" OR ")) } else { spans.concat() };
        match &self.formula {
            formula if time.is_empty() => formula.text_at(Precedence::Or),
            Formula::Constant(true) => time,
            formula => format!("{time} AND {}", formula.text_at(Precedence::And)),
        }
    }
}

impl fmt::Display for Predicate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.terms.as_slice() {
            [] => f.write_str("FALSE"),
            [only] => f.write_str(&only.text()),
            terms => {
                let terms: Vec<_> = terms.iter().map(|term| format!("({})", term.text())).collect();
                f.write_str(&terms.join(" OR "))
            }
        }
    }
}
