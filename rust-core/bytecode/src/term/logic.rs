//! Conditions, with NOT on their leaves.
//!
//! Java never evaluates a comparison with a null operand, and SQL's AND and OR ignore a NULL just
//! where Java's short circuit skips it. So a condition is TRUE or FALSE wherever Java computed it.

use erebus_engine::Comparison::{self, *};

use super::{Op, Term, Ty};

impl Term {
    pub(crate) fn boolean(holds: bool) -> Term {
        Term::new(Op::Boolean(holds), vec![], Ty::Boolean)
    }

    pub(crate) fn is(&self, holds: bool) -> bool {
        *self.op() == Op::Boolean(holds)
    }

    /// A condition as the JVM holds it.
    pub(crate) fn flag(&self) -> Term {
        Term::choice(self, Term::int(1), Term::int(0))
    }

    /// The reverse of [`Term::flag`].
    pub(crate) fn truth(&self) -> Term {
        Term::compare(NotEqual, self, &Term::int(0))
    }

    pub(crate) fn not(&self) -> Term {
        let each = || self.args().iter().map(Term::not).collect();
        match self.op() {
            Op::Boolean(holds) => Term::boolean(!holds),
            Op::Not => self.args()[0].clone(),
            Op::And => Term::new(Op::Or, each(), Ty::Boolean),
            Op::Or => Term::new(Op::And, each(), Ty::Boolean),
            Op::Compare(how)
                if matches!(how, Equal | NotEqual) || !self.args()[0].ty().is_real() =>
            {
                Term::new(Op::Compare(how.opposite()), self.args().to_vec(), Ty::Boolean)
            }
            _ => self.wrapped(Op::Not, Ty::Boolean),
        }
    }

    pub(crate) fn and(parts: impl IntoIterator<Item = Term>) -> Term {
        let mut kept: Vec<Term> = vec![];
        for part in parts {
            for part in part.assuming(&kept).conjuncts() {
                if part.is(false) {
                    return part.clone();
                }
                kept.retain(|earlier| earlier.decided_by(part) != Some(true));
                kept.push(part.clone());
            }
        }
        match kept.len() {
            0 => Term::boolean(true),
            1 => kept.remove(0),
            _ => Term::new(Op::And, kept, Ty::Boolean),
        }
    }

    pub(crate) fn or(parts: impl IntoIterator<Item = Term>) -> Term {
        Term::and(parts.into_iter().map(|part| part.not())).not()
    }

    pub(crate) fn conjuncts(&self) -> &[Term] {
        match self.op() {
            Op::And => self.args(),
            Op::Boolean(true) => &[],
            _ => std::slice::from_ref(self),
        }
    }

    pub(crate) fn either(condition: &Term, then: Term, otherwise: Term) -> Term {
        match (then.op(), otherwise.op()) {
            _ if then == otherwise => then,
            (Op::Boolean(true), _) => Term::or([condition.clone(), otherwise]),
            (_, Op::Boolean(true)) => Term::or([condition.not(), then]),
            _ => Term::or([
                Term::and([condition.clone(), then]),
                Term::and([condition.not(), otherwise]),
            ]),
        }
    }

    /// What is left of it where all the facts hold.
    pub(crate) fn assuming(&self, facts: &[Term]) -> Term {
        if let Some(holds) = facts.iter().find_map(|fact| self.decided_by(fact)) {
            return Term::boolean(holds);
        }
        if !matches!(self.op(), Op::And | Op::Or) || facts.is_empty() {
            return self.clone();
        }
        let parts: Vec<Term> = self.args().iter().map(|part| part.assuming(facts)).collect();
        match self.op() {
            _ if parts == self.args() => self.clone(),
            Op::And => Term::and(parts),
            _ => Term::or(parts),
        }
    }

    fn decided_by(&self, fact: &Term) -> Option<bool> {
        match (self.op(), self.args(), fact.op(), fact.args()) {
            _ if self == fact => Some(true),
            (
                Op::Compare(how @ (Equal | NotEqual)),
                [own, asked],
                Op::Compare(Equal),
                [subject, known],
            ) if asked.is_literal()
                && known.is_literal()
                && own == subject
                && !own.ty().is_real() =>
            {
                Some((asked == known) == (*how == Equal))
            }
            _ => self.contradicts(fact).then_some(false),
        }
    }

    /// Whether one is the other's negation.
    pub(crate) fn contradicts(&self, other: &Term) -> bool {
        match (self.op(), other.op()) {
            (Op::Not, _) => self.args()[0] == *other,
            (_, Op::Not) => other.args()[0] == *self,
            (Op::And, Op::Or) | (Op::Or, Op::And) => {
                let has_opposite =
                    |own: &Term| other.args().iter().any(|part| own.contradicts(part));
                self.args().len() == other.args().len() && self.args().iter().all(has_opposite)
            }
            (Op::Compare(_), Op::Compare(_)) => self.args() == other.args() && self.not() == *other,
            _ => false,
        }
    }

    pub(crate) fn is_null(&self) -> Term {
        match (self.op(), self.args()) {
            (Op::Null, _) => Term::boolean(true),
            (Op::Choice, [condition, then, otherwise]) => {
                Term::either(condition, then.is_null(), otherwise.is_null())
            }
            (Op::Cast, [json]) if json.ty() == Ty::Other => json.is_null(),
            (Op::Field(_) | Op::Index | Op::Element(_) | Op::Unknown(..) | Op::Bound(..), _) => {
                self.wrapped(Op::IsNull, Ty::Boolean)
            }
            // Flink stamps a tuple that has no timestamp with null, and the engine with unknown.
            (Op::Rowtime, _) => self.wrapped(Op::IsNull, Ty::Boolean),
            _ => Term::boolean(false),
        }
    }

    /// As `Objects.equals`.
    pub(crate) fn same(a: &Term, b: &Term) -> Term {
        let equal = match a.ty().is_real() {
            true => Term::new(Op::SameBits, vec![a.clone(), b.clone()], Ty::Boolean),
            false => Term::compare(Equal, a, b),
        };
        Term::either(&a.is_null(), b.is_null(), Term::and([b.is_null().not(), equal]))
    }

    /// Of two terms of one type.
    pub(crate) fn compare(how: Comparison, a: &Term, b: &Term) -> Term {
        let holds = match (a.op(), b.op()) {
            (Op::Null, _) | (_, Op::Null) => false,
            (Op::Boolean(a), Op::Boolean(b)) => how.holds(a, b),
            (Op::Integer(a), Op::Integer(b)) => how.holds(a, b),
            (Op::Real(a), Op::Real(b)) => how.holds(f64::from_bits(*a), f64::from_bits(*b)),
            (Op::Text(a), Op::Text(b)) => {
                how.holds(a.encode_utf16().cmp(b.encode_utf16()), std::cmp::Ordering::Equal)
            }
            _ if a.is_literal() && b.is_literal() => {
                return Term::unknown("a comparison of values of different types", Ty::Boolean);
            }
            _ if a.is_literal() => return Term::compare(how.mirrored(), b, a),
            _ => {
                let simpler = b.is_literal().then(|| a.compared_with_literal(how, b)).flatten();
                return simpler.unwrap_or_else(|| {
                    Term::new(Op::Compare(how), vec![a.clone(), b.clone()], Ty::Boolean)
                });
            }
        };
        Term::boolean(holds)
    }

    fn compared_with_literal(&self, how: Comparison, literal: &Term) -> Option<Term> {
        Some(match (self.op(), self.args(), literal.op()) {
            (Op::Choice, [condition, then, otherwise], _)
                if then.is_literal() || otherwise.is_literal() || self.is_finite() =>
            {
                Term::either(
                    condition,
                    Term::compare(how, then, literal),
                    Term::compare(how, otherwise, literal),
                )
            }
            (Op::Order(if_nan), [a, b], Op::Integer(0)) => match how.holds(*if_nan, 0) {
                true => Term::compare(how.opposite(), a, b).not(),
                false => Term::compare(how, a, b),
            },
            (Op::Code, [text], Op::Integer(code)) => {
                Term::compare(how, text, &Term::character(*code)?)
            }
            (_, _, Op::Boolean(value)) if matches!(how, Equal | NotEqual) => {
                if *value == (how == Equal) { self.clone() } else { self.not() }
            }
            _ => return None,
        })
    }

    pub(crate) fn character(code: i64) -> Option<Term> {
        let unit = u16::try_from(code).ok()?;
        Some(Term::text(&char::from_u32(unit.into())?.to_string()))
    }

    /// Whether it is a literal, or a choice among literals.
    pub(crate) fn is_finite(&self) -> bool {
        self.is_literal()
            || (*self.op() == Op::Choice && self.args()[1..].iter().all(Term::is_finite))
    }

    /// Applies `change` to each value that a choice may come to.
    pub(crate) fn in_each_case(&self, change: &impl Fn(&Term) -> Term) -> Term {
        match (self.op(), self.args()) {
            (Op::Choice, [condition, then, otherwise]) => {
                Term::choice(condition, then.in_each_case(change), otherwise.in_each_case(change))
            }
            _ => change(self),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::Draw;
    use super::*;

    /// Every formula of a few shapes, over three conditions that may also be NULL.
    #[test]
    fn simplifying_keeps_every_outcome_that_a_short_circuit_reaches() {
        type Row = [Option<bool>; 3];
        fn evaluate(term: &Term, row: Row) -> Option<bool> {
            let parts = || term.args().iter().map(|part| evaluate(part, row));
            let junction = |decides| match parts().any(|part| part == Some(decides)) {
                true => Some(decides),
                false => parts().all(|part| part.is_some()).then_some(!decides),
            };
            match term.op() {
                Op::Boolean(holds) => Some(*holds),
                Op::Field(name) => row[name.parse::<usize>().unwrap()],
                Op::Not => parts().next().unwrap().map(|holds| !holds),
                op => junction(*op == Op::Or),
            }
        }
        let leaves =
            ["0", "1", "2"].map(|name| Term::tuple(0, Draw::First).field(name, Ty::Boolean));
        let [a, b, c] = leaves.clone();
        let mut terms = vec![
            Term::boolean(true),
            Term::and([a.clone(), b.clone()]),
            Term::or([b.not(), c]),
            Term::or([a, b]),
        ];
        terms.extend(leaves);
        terms.extend(terms.clone().iter().map(Term::not));

        let rows = (0..27)
            .map(|n| [n % 3, n / 3 % 3, n / 9].map(|digit| [None, Some(false), Some(true)][digit]));
        for (condition, then) in terms.iter().flat_map(|a| terms.iter().map(move |b| (a, b))) {
            for otherwise in &terms {
                let simplified = Term::either(condition, then.clone(), otherwise.clone());
                for row in rows.clone() {
                    let in_java = evaluate(condition, row)
                        .and_then(|holds| evaluate(if holds { then } else { otherwise }, row));
                    assert!(
                        in_java.is_none() || evaluate(&simplified, row) == in_java,
                        "{simplified:?} at {row:?}"
                    );
                }
            }
        }
    }
}
