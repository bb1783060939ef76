//! Carries a demand backwards through one operator.

use super::bounds;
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
    let exactly = |expr: &Expr| {
        substituted(expr, &|expr: &Expr| match expr.op() {
            Op::Attribute(_) if kind.preserves_attributes() => Ok(expr.clone()),
            Op::Attribute(path) => {
                mappings.source_of(path, expr.ty()).ok_or_else(|| match mappings.has(path) {
                    true => format!("at {input}, other tuples may decide {}", path_text(path)),
                    false => format!("{input} has no mapping for {}", path_text(path)),
                })
            }
            _ if kind.preserves_time() => Ok(expr.clone()),
            _ => Err(time_changes()),
        })
    };
    let mut upstream = rewrite(
        demand,
        |time| match operator.window {
            Some(window) => Ok(time.before_window(window)),
            None if kind.preserves_time() => Ok(time.clone()),
            None => Err(time_changes()),
        },
        |leaf| match exactly(&leaf.expr) {
            Ok(expr) => (Formula::leaf(Leaf { expr, ..*leaf }), None),
            Err(why) => {
                let implied = bounds::implied(leaf, mappings, &|expr| exactly(expr).ok());
                let is_small = |formula: &Formula| {
                    formula.leaves().iter().all(|new| fits(&new.expr, &leaf.expr))
                };
                match implied.filter(|formula| *formula != Formula::TRUE && is_small(formula)) {
                    Some(formula) => (formula, bounds::is_halved(leaf).then_some(why)),
                    None => (Formula::TRUE, Some(why)),
                }
            }
        },
    );
    upstream.distance += 1;
    upstream
}

/// An operator's mappings and window describe its main output only.
pub(super) fn erased(demand: &Demand, operator: &str) -> Demand {
    let why = || format!("it passes through a side output of {operator}");
    rewrite(demand, |_| Err(why()), |_| (Formula::TRUE, Some(why())))
}

pub(super) fn recorded_only(demand: &Demand) -> Demand {
    rewrite(
        demand,
        |time| Ok(time.clone()),
        |leaf| match require_recorded(&leaf.expr) {
            Ok(()) => (Formula::Leaf(leaf.clone()), None),
            Err(why) => (Formula::TRUE, Some(why)),
        },
    )
}

/// `condition` gives what is left of a leaf and, if that is not all of it, why.
fn rewrite(
    demand: &Demand,
    time: impl Fn(&TimeSet) -> Result<TimeSet, Unknowable>,
    condition: impl Fn(&Leaf) -> (Formula, Option<Unknowable>),
) -> Demand {
    let branches = demand.branches.iter().filter_map(|Branch { term, lost }| {
        let mut lost = lost.clone();
        let time = time(&term.time).unwrap_or_else(|why| {
            if !term.time.is_all() {
                lost.entry(Lost::Time).or_insert(why);
            }
            TimeSet::all()
        });
        let formula = term.formula.map_leaves(&mut |leaf| {
            let (left, why) = condition(leaf);
            if let Some(why) = why {
                lost.entry(Lost::Condition(leaf.origin)).or_insert(why);
            }
            left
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
    if !fits(&upstream, expr) {
        return Err("its translation would be too large".into());
    }
    require_recorded(&upstream)?;
    Ok(upstream)
}

fn fits(upstream: &Expr, original: &Expr) -> bool {
    upstream.depth() <= Expr::MAX_DEPTH && upstream.size() <= original.size().max(MAX_LEAF_GROWTH)
}

fn require_recorded(expr: &Expr) -> Result<(), Unknowable> {
    match expr.find(&mut |part| part.ty().is_unrecorded()) {
        Some(part) if *part.ty() == Type::Redacted => Err(format!("{part} is redacted")),
        Some(part) => Err(format!("{part} has a type that cannot be read")),
        None => Ok(()),
    }
}
