//! What holds of a variable once every tuple of a group has been folded into it, by induction. The
//! same reasoning serves an accumulator and a loop over a window.

use crate::jvm::value::Value;
use crate::machine::key::Key;
use crate::term::{Comparison, Draw, Identity, Op, Relation, Term, Ty};

pub(crate) struct Change {
    /// Its value before some tuple.
    pub(crate) variable: Term,
    /// Its value after the group's first tuple, or before it if the fold has not begun.
    pub(crate) first: Term,
    /// Its value after that tuple.
    pub(crate) step: Term,
    /// Where two accumulators can be merged: the second's variable, and the result.
    pub(crate) merged: Option<(Term, Term)>,
}

/// A new unknown value that either of the two may be.
pub(crate) fn general(a: &Value, b: &Value, why: &str) -> Value {
    use Value::*;
    let some_tuple = |value: &Value| match value {
        Input(term, shape) if matches!(term.op(), Op::Tuple { .. }) => {
            term.tuples().next().map(|(side, _)| (side, shape.clone()))
        }
        _ => None,
    };
    match (a, b) {
        (Primitive(a), Primitive(b)) if a.ty() == b.ty() => Primitive(Term::unknown(why, a.ty())),
        (Plain(class, term), Plain(other, _)) if class == other => {
            Plain(class.clone(), Term::unknown(why, term.ty()))
        }
        (Plain(class, term), Null) | (Null, Plain(class, term)) => {
            Plain(class.clone(), Term::unknown(why, term.ty()))
        }
        (Items { .. } | Members(_), Items { .. } | Members(_)) => {
            Members(Term::unknown(why, Ty::Other))
        }
        _ => {
            let present: Option<Vec<_>> = [a, b]
                .into_iter()
                .flat_map(alternatives)
                .filter(|value| **value != Null)
                .map(some_tuple)
                .collect();
            match present.as_deref() {
                Some([(side, shape), rest @ ..]) if rest.iter().all(|(other, _)| other == side) => {
                    let tuple =
                        Input(Term::tuple(*side, Draw::Some(Identity::default())), shape.clone());
                    Choice(Term::unknown(why, Ty::Boolean), [Null, tuple].into())
                }
                _ => Value::unknown(why, ""),
            }
        }
    }
}

fn alternatives(value: &Value) -> Vec<&Value> {
    if let Value::Choice(_, both) = value {
        both.iter().flat_map(alternatives).collect()
    } else {
        vec![value]
    }
}

/// Of two results of [`general`].
pub(crate) fn is_same_kind(a: &Value, b: &Value) -> bool {
    std::mem::discriminant(a) == std::mem::discriminant(b)
}

pub(crate) fn term_of(value: &Value) -> Term {
    match value {
        Value::Null => Term::null(Ty::Other),
        Value::Items { .. } => value.members(),
        _ => value.term().cloned().unwrap_or_else(|| Term::unknown(value.why(), Ty::Other)),
    }
}

/// For each change, what its variable comes to, if anything is known. `tuple` is the one that the
/// steps take in.
pub(crate) fn conclude(
    changes: &[Change],
    tuple: &Term,
    has_begun: bool,
    key: &Key,
) -> Vec<Option<Term>> {
    let constants = constants(changes, key);
    let facts = changes.iter().zip(constants).map(|(change, constant)| {
        let bound = |(relation, term): (Relation, Term)| {
            term.wrapped(Op::Bound(relation, Identity::default()), change.variable.ty())
        };
        constant.or_else(|| relation(change, tuple, has_begun).map(bound))
    });
    facts.collect()
}

/// The variables that keep their first value, because it depends on the key alone. All are taken to
/// at first, and then struck off until the rest bear one another out.
fn constants(changes: &[Change], key: &Key) -> Vec<Option<Term>> {
    let is_shared = |term: &Term| {
        term.obstacle().is_none() && term.tuples().all(|(_, draw)| *draw == Draw::Any)
    };
    let mut kept: Vec<Option<Term>> =
        changes.iter().map(|change| Some(key.shared(&change.first, 0)).filter(is_shared)).collect();
    loop {
        let is_variable = |change: &Change, part: &Term| {
            change.variable == *part
                || change.merged.as_ref().is_some_and(|(other, _)| other == part)
        };
        let given = |term: &Term| {
            let known = |part: &Term| {
                changes
                    .iter()
                    .position(|change| is_variable(change, part))
                    .and_then(|at| kept[at].clone())
            };
            key.shared(term, 0).replacing(&known)
        };
        let is_kept = |at: usize| {
            let mut later = [&changes[at].step]
                .into_iter()
                .chain(changes[at].merged.as_ref().map(|(_, merged)| merged));
            kept[at].as_ref().is_none_or(|value| later.all(|term| given(term) == *value))
        };
        match (0..changes.len()).find(|at| !is_kept(*at)) {
            Some(at) => kept[at] = None,
            None => return kept,
        }
    }
}

fn relation(change: &Change, tuple: &Term, has_begun: bool) -> Option<(Relation, Term)> {
    let Change { variable, first, step, merged } = change;
    let is_of_the_tuple = |term: &&Term| {
        let mut tuples =
            term.parts().filter(|part| matches!(part.op(), Op::Tuple { .. })).peekable();
        term.obstacle().is_none() && tuples.peek().is_some() && tuples.all(|own| own == tuple)
    };
    if let (Op::Append, [earlier, member]) = (step.op(), step.args()) {
        let empty = Term::new(Op::Empty, vec![], Ty::Other);
        let start = if has_begun {
            Term::new(Op::Append, vec![empty, member.redrawn(&Draw::First)], Ty::Other)
        } else {
            empty
        };
        let collects =
            earlier == variable && is_of_the_tuple(&member) && *first == start && merged.is_none();
        return collects.then(|| (Relation::Collects, member.clone()));
    }
    let candidates = step
        .parts()
        .filter(|part| part.ty() == variable.ty() && part.ty() != Ty::Boolean)
        .filter(is_of_the_tuple);
    let mut pairs = candidates.flat_map(|term| {
        [Relation::AtMost, Relation::AtLeast].map(|relation| (relation, term.clone()))
    });
    pairs.find(|(relation, term)| {
        let holds = |value: &Term, limit: &Term, is_new| {
            Order { relation: *relation, limit, is_new }.holds_for(value, &[])
        };
        holds(step, variable, false)
            && holds(step, term, true)
            && (!has_begun || holds(first, &term.redrawn(&Draw::First), true))
            && merged.as_ref().is_none_or(|(other, merged)| {
                holds(merged, variable, false) && holds(merged, other, false)
            })
    })
}

struct Order<'a> {
    relation: Relation,
    limit: &'a Term,
    /// Whether the limit is a tuple's own value, which bounds nothing if it is NaN. An earlier
    /// result that is NaN must stay so, or the tuples before it would be forgotten.
    is_new: bool,
}

impl Order<'_> {
    fn holds_for(&self, value: &Term, known: &[Term]) -> bool {
        let function = if self.relation == Relation::AtMost { "least" } else { "greatest" };
        match (value.op(), value.args()) {
            _ if value == self.limit || known.iter().any(|fact| self.follows_from(fact, value)) => {
                true
            }
            (Op::Call(name), args) if *name == function => {
                args.iter().any(|arg| self.holds_for(arg, known))
            }
            (Op::Choice, [condition, then, otherwise]) => {
                self.holds_for(then, &[known, condition.conjuncts()].concat())
                    && self.holds_for(otherwise, &[known, condition.not().conjuncts()].concat())
            }
            _ => false,
        }
    }

    fn follows_from(&self, fact: &Term, value: &Term) -> bool {
        let (fact, is_denied) =
            if *fact.op() == Op::Not { (&fact.args()[0], true) } else { (fact, false) };
        let (Op::Compare(how), [a, b]) = (fact.op(), fact.args()) else { return false };
        let how = match (a, b) {
            _ if is_denied && !self.is_new => return false,
            _ if (a, b) == (value, self.limit) => *how,
            _ if (b, a) == (value, self.limit) => how.mirrored(),
            _ => return false,
        };
        match if is_denied { how.opposite() } else { how } {
            Comparison::Less | Comparison::LessOrEqual => self.relation == Relation::AtMost,
            Comparison::Greater | Comparison::GreaterOrEqual => self.relation == Relation::AtLeast,
            _ => false,
        }
    }
}

/// What a term over two joined tuples is at most, or at least, in terms of one alone.
pub(crate) fn bound_within(
    term: &Term,
    is_own: &impl Fn(&Term) -> bool,
) -> Option<(Relation, Term)> {
    let own = term
        .parts()
        .filter(|part| part.ty() == term.ty() && part.tuples().next().is_some() && is_own(part));
    // The innermost comes last, and says most: `x` rather than `least(Infinity, x)`.
    let pairs = own
        .flat_map(|limit| [Relation::AtMost, Relation::AtLeast].map(|relation| (relation, limit)));
    let found = pairs
        .filter(|(relation, limit)| {
            Order { relation: *relation, limit, is_new: true }.holds_for(term, &[])
        })
        .last();
    found.map(|(relation, limit)| (relation, limit.clone()))
}
