//! What the results ask of one stream, merged over every path that leads from it to them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::Hash;

use super::{Ignored, Precision};
use crate::lang::predicate::{Formula, Leaf, MAX_QUOTED_CHARS, Predicate, Term, span_text};
use crate::lang::time::TimeSet;
use crate::text::shortened;

/// A condition of the question that had to be given up.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lost {
    /// By its origin.
    Condition(usize),
    Time,
}

/// Keeps the first reason that is given for each condition.
pub(super) fn lose(lost: &mut BTreeMap<Lost, String>, leaf: &Leaf, why: &str) {
    for origin in leaf.origins.iter() {
        lost.entry(Lost::Condition(*origin))
            .or_insert_with(|| shortened(why.into(), MAX_QUOTED_CHARS));
    }
}

#[derive(Debug, Clone)]
pub(super) struct Branch {
    pub(super) term: Term,
    /// With the reason for each.
    pub(super) lost: BTreeMap<Lost, String>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Demand {
    pub(super) branches: Vec<Branch>,
    pub(super) distance: usize,
}

/// The size that a demand may reach before it is widened.
#[derive(Debug, Clone, Copy)]
pub(super) struct Budget(usize);

impl Budget {
    pub(super) fn around(predicate: &Predicate) -> Budget {
        Budget(4_000 + 4 * predicate.size())
    }
}

impl Demand {
    pub(super) fn of(predicate: &Predicate) -> Demand {
        let branches =
            predicate.terms.iter().map(|term| Branch { term: term.clone(), lost: BTreeMap::new() });
        Demand { branches: branches.collect(), distance: 0 }
    }

    /// Adds the demand of another path.
    pub(super) fn add(slot: &mut Option<Demand>, more: Demand, budget: Budget) {
        let demand = slot.get_or_insert(Demand { branches: vec![], distance: more.distance });
        demand.distance = demand.distance.min(more.distance);
        let mut branches = std::mem::take(&mut demand.branches);
        branches.extend(more.branches);
        let branches = merge(
            branches,
            |term| (term.formula.clone(), term.time.has_symbolic_gaps().then(|| term.time.clone())),
            |terms| match terms[0].time.has_symbolic_gaps() {
                true => terms[0].clone(),
                false => Term {
                    time: TimeSet::of(
                        terms.iter().flat_map(|term| term.time.spans().iter().copied()),
                    ),
                    formula: terms[0].formula.clone(),
                },
            },
        );
        demand.branches = merge(
            branches,
            |term| term.time.clone(),
            |terms| Term {
                time: terms[0].time.clone(),
                formula: Formula::or(terms.iter().map(|term| term.formula.clone())),
            },
        );
        if demand.branches.iter().map(|branch| branch.term.size()).sum::<usize>() > budget.0 {
            demand.branches = vec![widened(&demand.branches, budget)];
        }
    }

    pub(super) fn predicate(&self) -> Predicate {
        Predicate::new(self.branches.iter().map(|branch| branch.term.clone()))
    }

    pub(super) fn precision(&self) -> Precision {
        let of_branch = |branch: &Branch| match branch.term.formula {
            _ if branch.lost.is_empty() => Precision::Exact,
            Formula::TRUE => Precision::None,
            _ => Precision::Partial,
        };
        self.branches.iter().map(of_branch).max().unwrap_or(Precision::Exact)
    }

    pub(super) fn ignored(&self, asked: &Predicate, conditions: &[String]) -> Vec<Ignored> {
        let lost: BTreeMap<&Lost, &String> =
            self.branches.iter().rev().flat_map(|branch| &branch.lost).collect();
        let range = asked.time_range().map(span_text).filter(|text| !text.is_empty());
        let mut seen = HashSet::new();
        let ignored = lost.into_iter().filter_map(|(lost, why)| {
            let condition = match lost {
                Lost::Condition(origin) => conditions[*origin].clone(),
                Lost::Time if asked.terms.iter().all(|term| term.time.is_all()) => {
                    "the time between windows".into()
                }
                Lost::Time => range.clone().unwrap_or_else(|| "rowtime".into()),
            };
            seen.insert(condition.clone()).then(|| Ignored { condition, why: why.clone() })
        });
        ignored.collect()
    }
}

/// Combines the branches that agree on `key`, keeping their order.
fn merge<K: Hash + Eq>(
    branches: Vec<Branch>,
    key: impl Fn(&Term) -> K,
    combine: impl Fn(&[Term]) -> Term,
) -> Vec<Branch> {
    let mut places = HashMap::new();
    let mut groups: Vec<(Vec<Term>, BTreeMap<Lost, String>)> = vec![];
    for Branch { term, lost } in branches {
        let at = *places.entry(key(&term)).or_insert(groups.len());
        if at == groups.len() {
            groups.push(Default::default());
        }
        groups[at].0.push(term);
        for (lost, why) in lost {
            groups[at].1.entry(lost).or_insert(why);
        }
    }
    groups.into_iter().map(|(terms, lost)| Branch { term: combine(&terms), lost }).collect()
}

/// One branch that covers them all: their whole time, and the conditions that all insist on.
fn widened(branches: &[Branch], budget: Budget) -> Branch {
    const WHY: &str = "its translation along every path would be too large";
    let whole = Formula::or(branches.iter().map(|branch| branch.term.formula.clone()));
    let mut room = budget.0 / 2;
    let kept: Vec<&Formula> = (necessary(&whole).into_iter())
        .filter(|part| {
            let size = part.leaves().iter().map(|leaf| leaf.expr.size()).sum();
            room.checked_sub(size).map(|left| room = left).is_some()
        })
        .collect();
    let formula = Formula::and(kept.into_iter().cloned());
    let time =
        TimeSet::of(branches.iter().filter_map(|b| b.term.time.hull()).reduce(|a, b| a.hull(b)));

    let mut lost: BTreeMap<Lost, String> =
        branches.iter().flat_map(|branch| branch.lost.clone()).collect();
    let kept: HashSet<_> = formula.leaves().into_iter().collect();
    for leaf in whole.leaves().into_iter().filter(|leaf| !kept.contains(leaf)) {
        lose(&mut lost, leaf, WHY);
    }
    if branches.iter().any(|branch| branch.term.time != time) {
        lost.entry(Lost::Time).or_insert_with(|| WHY.into());
    }
    Branch { term: Term { time, formula }, lost }
}

/// Parts of `formula` that hold whenever it does.
fn necessary(formula: &Formula) -> Vec<&Formula> {
    match formula {
        Formula::And(parts) => parts.iter().flat_map(necessary).collect(),
        Formula::Or(parts) => {
            let common = parts.iter().map(necessary).reduce(|mut common, next| {
                let next: HashSet<_> = next.into_iter().collect();
                common.retain(|part| next.contains(part));
                common
            });
            common.unwrap_or_default()
        }
        single => vec![single],
    }
}
