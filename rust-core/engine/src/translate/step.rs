//! Carries a demand backwards through one operator.

use super::demand::{Branch, Demand, Lost};
use crate::expr::{Expr, Op, path_text};
use crate::graph::{Mappings, Operator};
use crate::predicate::{Formula, Leaf, Term};
use crate::time::TimeSet;
use crate::types::Type;

/// Nodes that substitution may add to a leaf. `a + a` through 30 maps would have 2^30.
const MAX_LEAF_GROWTH: usize = 500;

/// The reason why something cannot be known upstream.
type Unknowable = String;

pub(super) fn back_through(
    demand: &Demand,
    operator: &Operator,
    mappings: &Mappings,
    input: &str,
) -> Demand {
    let kind = operator.kind;
    let time_changes = || format!("{} sets new timestamps", operator.name);
    let mut upstream = rewrite(
        demand,
        |time| match operator.window {
            Some(window) => Ok(time.before_window(window)),
            None if kind.preserves_time() => Ok(time.clone()),
            None => Err(time_changes()),
        },
        |expr| match expr.op() {
            Op::Attribute(_) if kind.preserves_attributes() => Ok(expr.clone()),
            Op::Attribute(path) => mappings
                .source_of(path, expr.ty())
                .ok_or_else(|| format!("{input} has no mapping for {}", path_text(path))),
            _ if kind.preserves_time() => Ok(expr.clone()),
            _ => Err(time_changes()),
        },
    );
    upstream.distance += 1;
    upstream
}

/// An operator's mappings and window describe its main output only.
pub(super) fn erased(demand: &Demand, operator: &str) -> Demand {
    let why = || format!("it passes through a side output of {operator}");
    rewrite(demand, |_| Err(why()), |_| Err(why()))
}

pub(super) fn recorded_only(demand: &Demand) -> Demand {
    rewrite(demand, |time| Ok(time.clone()), |expr| Ok(expr.clone()))
}

fn rewrite(
    demand: &Demand,
    time: impl Fn(&TimeSet) -> Result<TimeSet, Unknowable>,
    attribute: impl Fn(&Expr) -> Result<Expr, Unknowable>,
) -> Demand {
    let branches = demand.branches.iter().filter_map(|Branch { term, lost }| {
        let mut lost = lost.clone();
        let time = time(&term.time).unwrap_or_else(|why| {
            if !term.time.is_all() {
                lost.entry(Lost::Time).or_insert(why);
            }
            TimeSet::all()
        });
        let formula =
            term.formula.map_leaves(&mut |leaf| match substituted(&leaf.expr, &attribute) {
                Ok(expr) => Formula::leaf(Leaf { expr, ..*leaf }),
                Err(why) => {
                    lost.entry(Lost::Condition(leaf.origin)).or_insert(why);
                    Formula::TRUE
                }
            });
        (!time.is_empty() && formula != Formula::FALSE)
            .then_some(Branch { term: Term { time, formula }, lost })
    });
    Demand { branches: branches.collect(), distance: demand.distance }
}

fn substituted(
    expr: &Expr,
    attribute: &impl Fn(&Expr) -> Result<Expr, Unknowable>,
) -> Result<Expr, Unknowable> {
    require_recorded(expr)?;
    let upstream = expr.substitute(&mut |expr| attribute(expr))?;
    if upstream.depth() > Expr::MAX_DEPTH || upstream.size() > expr.size().max(MAX_LEAF_GROWTH) {
        return Err("its translation would be too large".into());
    }
    require_recorded(&upstream)?;
    Ok(upstream)
}

fn require_recorded(expr: &Expr) -> Result<(), Unknowable> {
    match expr.find(&mut |part| part.ty().is_unrecorded()) {
        Some(part) if *part.ty() == Type::Redacted => Err(format!("{part} is redacted")),
        Some(part) => Err(format!("{part} has a type that cannot be read")),
        None => Ok(()),
    }
}
