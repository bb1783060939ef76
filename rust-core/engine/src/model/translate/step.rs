//! Carries a demand backwards through one operator.

use std::collections::BTreeMap;

use super::demand::{Branch, Demand, Lost, lose};
use super::{bounds, elements};
use crate::lang::eval::constant;
use crate::lang::expr::{Expr, Op, Path, path_text};
use crate::lang::predicate::{Formula, Leaf, Predicate, Term};
use crate::lang::time::{Delay, TimeSet};
use crate::lang::types::Type;
use crate::lang::value::Value;
use crate::model::graph::{Graph, InputId, Mappings, Timekeeping};

/// Nodes that substitution may add to a leaf. `a + a` through 30 maps would have 2^30.
const MAX_LEAF_GROWTH: usize = 500;
const TOO_LARGE: &str = "its translation would be too large";

/// The reason why something cannot be known upstream.
type Unknowable = String;

type Losses = BTreeMap<Lost, String>;

/// What becomes of one condition.
enum Carried {
    Exact(Formula),
    /// What follows from it and, unless that is all it asks of one input, why it does not.
    Implied(Formula, Option<Unknowable>),
    /// It asks for a member of a collected list, which an input that satisfies this supplies.
    Member(Formula, Unknowable),
}

/// The way from one of an operator's outputs back to one of its inputs.
pub(super) struct Step<'a> {
    pub(super) graph: &'a Graph,
    pub(super) input: InputId,
    /// `None` where each attribute is kept.
    pub(super) mappings: Option<&'a Mappings>,
    /// Takes the place of the operator's own bounds on time.
    pub(super) delay: Option<Delay>,
}

impl Step<'_> {
    pub(super) fn carry(&self, demand: &Demand) -> Demand {
        let time = |time: &TimeSet| match self.delay {
            Some(delay) => Ok(time.before_delay(delay)),
            None => self.graph.time_before(self.input, time).ok_or_else(|| self.time_changes()),
        };
        let mut upstream = rewrite(&self.with_stamps_as_time(demand), time, |formula, lost| {
            self.formula(formula, lost)
        });
        upstream.distance += 1;
        upstream
    }

    /// A condition on a window's bound is one on its result's timestamp.
    fn with_stamps_as_time(&self, demand: &Demand) -> Demand {
        let details = self.graph.details(self.graph.inputs()[self.input].operator);
        let is_in_event_time = self.graph.timekeeping() == Timekeeping::Event
            && !details.processing_time
            && !details.timeless;
        let branches = demand.branches.iter().flat_map(|branch| {
            let formula = branch.term.formula.map_leaves(&mut |leaf| {
                let timed = self
                    .mappings
                    .filter(|_| is_in_event_time)
                    .and_then(|mappings| stamp_as_time(&leaf.expr, mappings));
                Formula::Leaf(Leaf {
                    expr: timed.unwrap_or_else(|| leaf.expr.clone()),
                    ..leaf.clone()
                })
            });
            if formula == branch.term.formula {
                return vec![branch.clone()];
            }
            let parts = Predicate::of(&formula).terms.into_iter().flat_map(|term| {
                let times: Vec<_> = term
                    .time
                    .spans()
                    .iter()
                    .map(|span| branch.term.time.limited_to(*span))
                    .collect();
                times.into_iter().map(move |time| Branch {
                    term: Term { time, formula: term.formula.clone() },
                    lost: branch.lost.clone(),
                })
            });
            parts.collect()
        });
        Demand { branches: branches.collect(), distance: demand.distance }
    }

    fn time_changes(&self) -> Unknowable {
        format!("{} sets new timestamps", self.graph.operator_at(self.input).name)
    }

    fn formula(&self, formula: &Formula, lost: &mut Losses) -> Formula {
        let leaves = formula.leaves();
        let carried: Vec<Carried> = leaves.iter().map(|leaf| self.leaf(leaf)).collect();
        // Where any other condition rests on the whole group, an input that supplies no member may
        // still be what the result lacks.
        let members_suffice =
            !carried.iter().any(|carried| matches!(carried, Carried::Implied(..)));
        let mut suppliers = vec![];
        for (leaf, carried) in leaves.iter().zip(&carried) {
            match carried {
                Carried::Member(supplier, _) if members_suffice => suppliers.push(supplier.clone()),
                Carried::Member(_, why) | Carried::Implied(_, Some(why)) => lose(lost, leaf, why),
                _ => {}
            }
        }
        let given = |has_members| {
            let mut carried = carried.iter();
            formula.map_leaves(&mut |_| match carried.next() {
                Some(Carried::Exact(own) | Carried::Implied(own, _)) => own.clone(),
                _ => Formula::Constant(has_members),
            })
        };
        let mut upstream = given(true);
        if !suppliers.is_empty() {
            upstream =
                Formula::and([upstream, Formula::or(suppliers.into_iter().chain([given(false)]))]);
        }
        elements::bound(upstream).map_leaves(&mut |leaf| match leaf.expr.depth() <= Expr::MAX_DEPTH
        {
            true => Formula::Leaf(leaf.clone()),
            false => {
                lose(lost, leaf, TOO_LARGE);
                Formula::TRUE
            }
        })
    }

    fn leaf(&self, leaf: &Leaf) -> Carried {
        let (why, mappings) = match (self.exactly(&leaf.expr), self.mappings) {
            (Ok(expr), _) => return Carried::Exact(Formula::leaf(Leaf { expr, ..leaf.clone() })),
            (Err(why), None) => return Carried::Implied(Formula::TRUE, Some(why)),
            (Err(why), Some(mappings)) => (why, mappings),
        };
        let exactly = |expr: &Expr| self.exactly(expr).ok();
        let is_small =
            |formula: &Formula| formula.leaves().iter().all(|new| fits(&new.expr, &leaf.expr));
        if let Some(supplier) = bounds::supplier(leaf, mappings, &exactly).filter(is_small) {
            return Carried::Member(supplier, why);
        }
        match bounds::implied(leaf, mappings, &exactly)
            .filter(|f| *f != Formula::TRUE && is_small(f))
        {
            Some(formula) => Carried::Implied(formula, bounds::is_halved(leaf).then_some(why)),
            None => Carried::Implied(Formula::TRUE, Some(why)),
        }
    }

    fn exactly(&self, expr: &Expr) -> Result<Expr, Unknowable> {
        let input = &self.graph.inputs()[self.input].name;
        let unmapped = |mappings: &Mappings, path: &Path| match (
            mappings.has(path),
            mappings.why_unmapped(path),
        ) {
            (true, _) => format!("at {input}, other records may decide {}", path_text(path)),
            (false, None) => format!("{input} has no mapping for {}", path_text(path)),
            (false, Some(why)) => format!("{input} has no mapping for {}: {why}", path_text(path)),
        };
        let details = self.graph.details(self.graph.inputs()[self.input].operator);
        substituted(expr, &|expr: &Expr| {
            Some(match (expr.op(), self.mappings) {
                (Op::Attribute(path), None) if details.changes(&path[0]) => {
                    Err(may_be_changed(&path[0], input))
                }
                (Op::Attribute(_), None) => Ok(expr.clone()),
                (Op::Attribute(path), Some(mappings)) => {
                    mappings.source_of(path, expr.ty()).ok_or_else(|| unmapped(mappings, path))
                }
                (Op::Rowtime, _) if self.graph.operator_at(self.input).relations.keeps_time() => {
                    Ok(expr.clone())
                }
                (Op::Rowtime, _) => Err(self.time_changes()),
                (_, mappings) => Ok(mappings?.source_in_document(expr)?),
            })
        })
    }
}

/// `end > 60000`, where `end` is `rowtime + 1`, as `rowtime > 59999`.
fn stamp_as_time(test: &Expr, mappings: &Mappings) -> Option<Expr> {
    let (how, bound, other) = match (test.op(), test.args()) {
        (Op::Compare(how), [a, b]) if b.is_constant() => (*how, a, b),
        (Op::Compare(how), [a, b]) => (how.mirrored(), b, a),
        _ => return None,
    };
    // A bound that has no zone counts from when its own calendar showed 1970.
    let millis = match constant(other)? {
        Value::Exact(exact) => exact.as_integer()?,
        plain => plain.as_integer()?,
    };
    let time = millis.checked_sub(mappings.stamp_offset(&bound.path()?)?)?;
    let args = vec![Expr::new(Op::Rowtime, vec![], Type::Long), Expr::literal(Value::Long(time))];
    Some(Expr::new(Op::Compare(how), args, Type::Boolean))
}

fn may_be_changed(attribute: &str, input: &str) -> Unknowable {
    format!("{attribute} may be changed at {input}, or on its way from there")
}

/// For a stream that is passed on as it is.
pub(super) fn recorded_only(demand: &Demand) -> Demand {
    keeping(demand, require_recorded)
}

/// For the late tuples of an input, which are sent aside with the timestamps that they came with.
pub(super) fn sent_aside(graph: &Graph, input: InputId, demand: &Demand) -> Demand {
    let input = &graph.inputs()[input];
    let is_changed = |path: &Path| graph.details(input.operator).changes(&path[0]);
    keeping(demand, |expr| {
        let changed =
            expr.find(&mut |part| matches!(part.op(), Op::Attribute(own) if is_changed(own)));
        match changed.and_then(Expr::path) {
            Some(path) => Err(may_be_changed(&path[0], &input.name)),
            None => require_recorded(expr),
        }
    })
}

/// Leaves out the conditions that fail the test.
fn keeping(demand: &Demand, test: impl Fn(&Expr) -> Result<(), Unknowable>) -> Demand {
    let formula = |formula: &Formula, lost: &mut Losses| {
        formula.map_leaves(&mut |leaf| match test(&leaf.expr) {
            Ok(()) => Formula::Leaf(leaf.clone()),
            Err(why) => {
                lose(lost, leaf, &why);
                Formula::TRUE
            }
        })
    };
    rewrite(demand, |time| Ok(time.clone()), formula)
}

fn rewrite(
    demand: &Demand,
    time: impl Fn(&TimeSet) -> Result<TimeSet, Unknowable>,
    formula: impl Fn(&Formula, &mut Losses) -> Formula,
) -> Demand {
    let branches = demand.branches.iter().filter_map(|Branch { term, lost }| {
        let mut lost = lost.clone();
        let time = time(&term.time).unwrap_or_else(|why| {
            if !term.time.is_all() {
                lost.entry(Lost::Time).or_insert(why);
            }
            TimeSet::all()
        });
        let formula = formula(&term.formula, &mut lost);
        (!time.is_empty() && formula != Formula::FALSE)
            .then_some(Branch { term: Term { time, formula }, lost })
    });
    Demand { branches: branches.collect(), distance: demand.distance }
}

fn substituted(
    expr: &Expr,
    attribute: &impl Fn(&Expr) -> Option<Result<Expr, Unknowable>>,
) -> Result<Expr, Unknowable> {
    require_recorded(expr)?;
    let upstream = expr.rewrite(&mut |expr| attribute(expr))?;
    if !fits(&upstream, expr) {
        return Err(TOO_LARGE.into());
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
