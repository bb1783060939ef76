//! Refutes a claim by narrowing the values that each of its terms can take until one has none.
//!
//! It is one-sided: a claim that it cannot refute may still be false.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::claim::Claim;
use super::domain::{Domain, Scale};
use super::range::is_strict;
use crate::lang::expr::{Comparison, Expr, Op};
use crate::lang::time::Span;
use crate::lang::types::Type;

/// `a < b AND b < a` narrows by one value a round, so rounds have to be cut short.
const MAX_ROUNDS: usize = 8;
const MAX_CASE_DEPTH: usize = 24;

/// Takes what it does from `steps`, and refutes nothing more once they have run out.
pub(super) fn refutes(claims: &[Rc<Claim>], steps: &mut usize) -> bool {
    let mut named = vec![];
    let mut note = |part: &Expr| {
        let values = match part.op() {
            Op::Literal(value) => std::slice::from_ref(value),
            Op::In(items) => items,
            _ => &[],
        };
        named.extend_from_slice(values);
        false
    };
    claims.iter().for_each(|claim| claim.each_expr(&mut |expr| _ = expr.any(&mut note)));
    let mut solver =
        Solver { scale: Scale::new(named), known: HashMap::new(), trail: vec![], steps };
    solver.search(claims.iter().map(|claim| &**claim).collect(), 0).is_none()
}

/// Its methods give `None` for a contradiction.
struct Solver<'a> {
    scale: Scale,
    known: HashMap<Expr, Domain>,
    /// What `known` held before each change.
    trail: Vec<(Expr, Option<Domain>)>,
    steps: &'a mut usize,
}

impl Solver<'_> {
    fn spend(&mut self, steps: usize) {
        *self.steps = self.steps.saturating_sub(steps);
    }

    fn search(&mut self, mut open: Vec<&Claim>, depth: usize) -> Option<()> {
        let mut claims = vec![];
        while let Some(claim) = open.pop() {
            match claim {
                Claim::All(parts) => open.extend(parts.iter().map(|part| &**part)),
                _ => claims.push(claim),
            }
        }
        claims.reverse();
        for _ in 0..MAX_ROUNDS {
            let changes = self.trail.len();
            claims.iter().try_for_each(|claim| self.assume(claim))?;
            if self.trail.len() == changes {
                break;
            }
            claims.reverse();
        }
        self.check_order(&claims)?;
        let choices = claims.iter().enumerate().filter_map(|(at, claim)| match claim {
            Claim::Any(cases) => Some((at, cases)),
            _ => None,
        });
        match choices.min_by_key(|(_, cases)| cases.len()) {
            Some((at, cases)) if depth < MAX_CASE_DEPTH => cases.iter().find_map(|case| {
                if *self.steps == 0 {
                    return Some(());
                }
                let (mut narrower, mark) = (claims.clone(), self.trail.len());
                narrower[at] = case;
                let outcome = self.search(narrower, depth + 1);
                self.undo(mark);
                outcome
            }),
            _ => Some(()),
        }
    }

    /// Returns what had been learnt since `mark`.
    fn undo(&mut self, mark: usize) -> HashMap<Expr, Domain> {
        let mut learnt = HashMap::new();
        for (term, before) in self.trail.drain(mark..).rev() {
            let after = match before {
                Some(before) => self.known.insert(term.clone(), before),
                None => self.known.remove(&term),
            };
            if let Some(after) = after {
                learnt.entry(term).or_insert(after);
            }
        }
        learnt
    }

    fn assume(&mut self, claim: &Claim) -> Option<()> {
        self.spend(1);
        match claim {
            _ if *self.steps == 0 => Some(()),
            Claim::All(parts) => parts.iter().try_for_each(|part| self.assume(part)),
            Claim::Any(cases) => self.assume_any(cases),
            Claim::Holds(test, wanted) => self.assume_test(test, *wanted),
            Claim::Same(a, b) if a.ty() != b.ty() => Some(()),
            Claim::Same(a, b) => {
                let both = self.range(a).and(&self.range(b));
                self.narrow(a, &both).and(self.narrow(b, &both))
            }
            Claim::OnGrid(time, grid) => {
                let stamps = Domain::of(self.range(time).spans().filter_map(|s| grid.within(s)));
                self.narrow(time, &stamps)
            }
            Claim::After(later, earlier, delay) => {
                let (min, max) = (delay.min.map(i128::from), delay.max.map(i128::from));
                let reached = shifted(&self.range(earlier), min, max);
                self.narrow(later, &reached)?;
                let reached = shifted(&self.range(later), max.map(|v| -v), min.map(|v| -v));
                self.narrow(earlier, &reached)
            }
        }
    }

    /// Keeps what holds in every case, so that a row of unions needs no search of its paths.
    fn assume_any(&mut self, cases: &[Rc<Claim>]) -> Option<()> {
        let mut possible = vec![];
        for case in cases {
            let mark = self.trail.len();
            let outcome = self.assume(case);
            let learnt = self.undo(mark);
            possible.extend(outcome.map(|()| learnt));
        }
        let mut terms: Vec<&Expr> = possible.first()?.keys().collect();
        // A map's order would let the outcome vary from run to run.
        terms.sort_by_cached_key(|term| (term.size(), term.to_string()));
        terms.into_iter().try_for_each(|term| {
            let each: Option<Vec<_>> = possible.iter().map(|own| own.get(term).cloned()).collect();
            each.map_or(Some(()), |each| self.narrow(term, &Domain::union(&each)))
        })
    }

    fn assume_test(&mut self, test: &Expr, wanted: bool) -> Option<()> {
        match (test.op(), test.args()) {
            (Op::Compare(how), [a, b]) => {
                for (own, how, other) in [(a, *how, b), (b, how.mirrored(), a)] {
                    let others = self.range(other);
                    let admitted =
                        self.scale.admitted(own.ty(), (how, wanted), (&others, other.ty()));
                    self.narrow(own, &admitted)?;
                }
            }
            (Op::In(items), [value]) => {
                self.narrow(value, &self.scale.listed(value.ty(), items, wanted))?
            }
            (Op::IsNull, [value]) if wanted => self.narrow(value, &Domain::null())?,
            (Op::IsNull, [value]) => self.require_value(value)?,
            _ => {}
        }
        self.narrow(test, &Domain::truth(wanted))
    }

    fn require_value(&mut self, term: &Expr) -> Option<()> {
        self.narrow(term, &Domain { null: false, ..Domain::any(term.ty()) })
    }

    fn narrow(&mut self, term: &Expr, allowed: &Domain) -> Option<()> {
        let narrowed = Some(self.range(term).and(allowed)).filter(|left| !left.is_empty())?;
        if term.as_literal().is_some() || self.known.get(term) == Some(&narrowed) {
            return Some(());
        }
        let needs_values = !narrowed.null && is_strict(term.op());
        self.trail.push((term.clone(), self.known.insert(term.clone(), narrowed)));
        term.args().iter().filter(|_| needs_values).try_for_each(|arg| self.require_value(arg))
    }

    fn range(&mut self, term: &Expr) -> Domain {
        // A lambda's body has no one value.
        let operands: Vec<Domain> = match term.op().has_lambda() {
            true => term.args().iter().map(|arg| Domain::any(arg.ty())).collect(),
            false => term.args().iter().map(|arg| self.range(arg)).collect(),
        };
        let computed = match *self.steps {
            0 => Domain::any(term.ty()),
            _ => self.scale.range(term, &operands),
        };
        let range = self.known.get(term).map_or(computed.clone(), |known| known.and(&computed));
        let listed = if let Op::In(items) = term.op() { items.len() } else { 0 };
        self.spend(1 + (range.keys.spans().len() + listed) / 4);
        range
    }

    /// Looks for a term that is less than itself, or that differs from one that it equals.
    fn check_order(&mut self, claims: &[&Claim]) -> Option<()> {
        let mut at_most: HashMap<&Expr, Vec<&Expr>> = HashMap::new();
        let (mut less, mut unequal) = (vec![], vec![]);
        for claim in claims {
            let Some((a, how, b)) = self.order_in(claim) else { continue };
            let (a, b) = match how {
                Comparison::Greater | Comparison::GreaterOrEqual => (b, a),
                _ => (a, b),
            };
            match how {
                Comparison::NotEqual => unequal.push((a, b)),
                Comparison::Equal => at_most.entry(b).or_default().push(a),
                Comparison::Less | Comparison::Greater => less.push((a, b)),
                _ => {}
            }
            if how != Comparison::NotEqual {
                at_most.entry(a).or_default().push(b);
            }
        }
        let mut leads = |from: &Expr, to: &Expr| {
            let (mut seen, mut open) = (HashSet::new(), vec![from]);
            while let Some(next) = open.pop().filter(|_| *self.steps > 0) {
                if next == to {
                    return true;
                }
                self.spend(1);
                open.extend(at_most.get(next).into_iter().flatten().filter(|n| seen.insert(**n)));
            }
            false
        };
        let is_absurd = less.iter().any(|(a, b)| leads(b, a))
            || unequal.iter().any(|(a, b)| leads(a, b) && leads(b, a));
        (!is_absurd).then_some(())
    }

    /// How two terms of one type stand, if the claim says. Rounding would break the chain.
    fn order_in<'c>(&mut self, claim: &'c Claim) -> Option<(&'c Expr, Comparison, &'c Expr)> {
        let (a, how, b, holds_for_nan) = match claim {
            Claim::Same(a, b) => (a, Comparison::Equal, b, false),
            Claim::Holds(test, wanted) => match (test.op(), test.args()) {
                (Op::Compare(how), [a, b]) => {
                    let holds_for_nan = (*how == Comparison::NotEqual) == *wanted;
                    (a, if *wanted { *how } else { how.opposite() }, b, holds_for_nan)
                }
                _ => return None,
            },
            _ => return None,
        };
        let is_exact = a.ty() == b.ty() && *a.ty() != Type::Dynamic
            || a.ty().is_integer() && b.ty().is_integer();
        let is_plain = is_exact && a.as_literal().or(b.as_literal()).is_none();
        (is_plain && !(holds_for_nan && (self.range(a).nan || self.range(b).nan)))
            .then_some((a, how, b))
    }
}

/// The times from `min` to `max` after these. An open bound stays open.
fn shifted(times: &Domain, min: Option<i128>, max: Option<i128>) -> Domain {
    let moved =
        |time: i64, by: i128| (by + i128::from(time)).clamp(i64::MIN.into(), i64::MAX.into());
    Domain::of(times.spans().map(|span| Span {
        first: min.map_or(i64::MIN, |by| moved(span.first, by) as i64),
        last: max.map_or(i64::MAX, |by| moved(span.last, by) as i64),
    }))
}
