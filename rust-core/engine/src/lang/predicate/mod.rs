//! A condition in the form that translation needs: NOT only on leaves, and time kept apart.

mod formula;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

pub(crate) use formula::{Formula, Leaf, MAX_QUOTED_CHARS};

use crate::lang::expr::{Expr, Op, Precedence};
use crate::lang::time::{Span, TimeSet, Zone};

const MAX_EXPANDED_LEAVES: usize = 20_000;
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

    pub(crate) fn is_unsatisfiable(&self) -> bool {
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

impl Predicate {
    /// The top-level attributes that it reads.
    pub(crate) fn attributes(&self) -> BTreeSet<Arc<str>> {
        let mut names = BTreeSet::new();
        for leaf in self.terms.iter().flat_map(|term| term.formula.leaves()) {
            leaf.expr.any(|part| {
                if let Op::Attribute(path) = part.op() {
                    names.extend(path.first().cloned());
                }
                false
            });
        }
        names
    }

    /// By their text, the paths that go past what a schema can vouch for.
    pub(crate) fn open_paths(&self) -> BTreeMap<String, Expr> {
        let mut open: Vec<&Expr> = self
            .terms
            .iter()
            .flat_map(|term| term.formula.leaves())
            .map(|leaf| &leaf.expr)
            .collect();
        let mut paths = BTreeMap::new();
        while let Some(expr) = open.pop() {
            match expr.op() {
                Op::Field(_) | Op::Index if expr.path().is_some() && !expr.ty().is_unrecorded() => {
                    drop(paths.insert(expr.to_string(), expr.clone()))
                }
                _ => open.extend(expr.args()),
            }
        }
        paths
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
