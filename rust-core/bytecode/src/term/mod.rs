//! Values in terms of the input tuples. Constructors simplify as they go.

mod logic;
mod number;
mod print;
#[cfg(test)]
mod tests;

use std::rc::Rc;

pub(crate) use erebus_engine::Comparison;
pub(crate) use number::Arithmetic;

use crate::Name;

/// A larger term is unknown, which also bounds every recursion over one.
const MAX_SIZE: usize = 2_000;
const MAX_DEPTH: usize = 60;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ty {
    Boolean,
    Int,
    Long,
    Float,
    Double,
    Text,
    /// An object, a collection, or JSON.
    Other,
}

/// Equal only to its own clones.
#[derive(Debug, Clone, Default)]
pub(crate) struct Identity(Rc<()>);

impl PartialEq for Identity {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

/// Which tuple of a group.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Draw {
    /// The first, or where there is no group, the one at hand.
    First,
    /// It makes no difference which.
    Any,
    Some(Identity),
}

/// How a value stands to a term over each tuple of a group.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Relation {
    AtMost,
    AtLeast,
    Collects,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Op {
    Null,
    Boolean(bool),
    Integer(i64),
    /// The bits of a double.
    Real(u64),
    Text(Name),
    Tuple {
        side: usize,
        draw: Draw,
    },
    Rowtime,
    Field(Name),
    Index,
    Element(Identity),
    Not,
    And,
    Or,
    IsNull,
    Compare(Comparison),
    /// A condition, and the values if it holds and if not.
    Choice,
    Arithmetic(Arithmetic),
    Negate,
    Cast,
    /// One of the engine's functions.
    Call(&'static str),
    /// The sign of a difference, or this for a NaN.
    Order(i64),
    /// The number of a character, which is recorded as text.
    Code,
    Hash,
    /// Equality of doubles as their boxes have it.
    SameBits,
    /// The members of a collection: those of the first argument, and the rest.
    Append,
    Empty,
    /// JSON text with these keys.
    Document(Rc<[Name]>),
    Bound(Relation, Identity),
    /// Some function of its arguments, and what to call it in a reason.
    Unknown(Name, Identity),
}

#[derive(Debug, Clone)]
pub(crate) struct Term(Rc<Node>);

#[derive(Debug, PartialEq)]
struct Node {
    size: usize,
    depth: usize,
    ty: Ty,
    op: Op,
    args: Vec<Term>,
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl Term {
    pub(crate) fn new(op: Op, args: Vec<Term>, ty: Ty) -> Term {
        let size = 1 + args.iter().map(|arg| arg.0.size).sum::<usize>();
        let depth = 1 + args.iter().map(|arg| arg.0.depth).max().unwrap_or(0);
        if size > MAX_SIZE || depth > MAX_DEPTH {
            return Term::unknown("an expression that is too large", ty);
        }
        Term(Rc::new(Node { size, depth, ty, op, args }))
    }

    pub(crate) fn unknown(why: impl Into<Name>, ty: Ty) -> Term {
        Term::new(Op::Unknown(why.into(), Identity::default()), vec![], ty)
    }

    pub(crate) fn null(ty: Ty) -> Term {
        Term::new(Op::Null, vec![], ty)
    }

    pub(crate) fn text(text: &str) -> Term {
        Term::new(Op::Text(text.into()), vec![], Ty::Text)
    }

    pub(crate) fn tuple(side: usize, draw: Draw) -> Term {
        Term::new(Op::Tuple { side, draw }, vec![], Ty::Other)
    }

    pub(crate) fn call<const N: usize>(function: &'static str, args: [&Term; N], ty: Ty) -> Term {
        Term::new(Op::Call(function), args.into_iter().cloned().collect(), ty)
    }

    pub(crate) fn field(&self, name: &str, ty: Ty) -> Term {
        self.wrapped(Op::Field(name.into()), ty)
    }

    /// An optional is recorded as its content.
    pub(crate) fn retyped(&self, ty: Ty) -> Term {
        Term::new(self.op().clone(), self.args().to_vec(), ty)
    }

    pub(crate) fn wrapped(&self, op: Op, ty: Ty) -> Term {
        Term::new(op, vec![self.clone()], ty)
    }

    /// For values, which may be NULL; [`Term::either`] is for conditions.
    pub(crate) fn choice(condition: &Term, then: Term, otherwise: Term) -> Term {
        let ty = if *then.op() == Op::Null { otherwise.ty() } else { then.ty() };
        match condition.op() {
            Op::Boolean(false) => otherwise,
            Op::Boolean(true) => then,
            _ if then == otherwise => then,
            Op::Not => Term::choice(&condition.args()[0], otherwise, then),
            _ => Term::new(Op::Choice, vec![condition.clone(), then, otherwise], ty),
        }
    }

    pub(crate) fn op(&self) -> &Op {
        &self.0.op
    }

    pub(crate) fn args(&self) -> &[Term] {
        &self.0.args
    }

    pub(crate) fn ty(&self) -> Ty {
        self.0.ty
    }

    pub(crate) fn is_literal(&self) -> bool {
        matches!(self.op(), Op::Null | Op::Boolean(_) | Op::Integer(_) | Op::Real(_) | Op::Text(_))
    }

    pub(crate) fn as_text(&self) -> Option<&str> {
        if let Op::Text(text) = self.op() { Some(text) } else { None }
    }

    /// Itself and all within it, outermost first.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Term> {
        let mut open = vec![self];
        std::iter::from_fn(move || open.pop().inspect(|part| open.extend(part.args().iter().rev())))
    }

    /// The side and draw of each tuple that it mentions.
    pub(crate) fn tuples(&self) -> impl Iterator<Item = (usize, &Draw)> {
        self.parts().filter_map(|part| {
            if let Op::Tuple { side, draw } = part.op() { Some((*side, draw)) } else { None }
        })
    }

    /// Replaces the outermost parts that `with` has something for, and simplifies what is left.
    pub(crate) fn replacing(&self, with: &impl Fn(&Term) -> Option<Term>) -> Term {
        if let Some(replacement) = with(self) {
            return replacement;
        }
        let args: Vec<Term> = self.args().iter().map(|arg| arg.replacing(with)).collect();
        match (self.op(), &args[..]) {
            _ if args == self.args() => self.clone(),
            (Op::Choice, [condition, then, otherwise]) => {
                Term::choice(condition, then.clone(), otherwise.clone())
            }
            (Op::And, _) => Term::and(args),
            (Op::Or, _) => Term::or(args),
            (Op::Not, [inner]) => inner.not(),
            (Op::IsNull, [inner]) => inner.is_null(),
            (Op::Compare(how), [a, b]) => Term::compare(*how, a, b),
            (op, _) => Term::new(op.clone(), args, self.ty()),
        }
    }

    pub(crate) fn redrawn(&self, draw: &Draw) -> Term {
        self.replacing(&|part| match part.op() {
            Op::Tuple { side, .. } => Some(Term::tuple(*side, draw.clone())),
            _ => None,
        })
    }

    /// What it depends on that the engine's language cannot say, if anything.
    pub(crate) fn obstacle(&self) -> Option<Name> {
        self.parts().find_map(|part| match part.op() {
            Op::Unknown(why, _) => Some(why.clone()),
            Op::Order(_) => Some("the value of a comparison".into()),
            Op::Code => Some("a character's number".into()),
            Op::Hash => Some("a hash code".into()),
            Op::SameBits => Some("equals between decimal numbers".into()),
            Op::Append | Op::Empty => Some("a collection that it builds".into()),
            Op::Document(_) => Some("JSON that it writes".into()),
            Op::Bound(..) => {
                Some("a minimum, a maximum or a list of the values of several records".into())
            }
            _ => None,
        })
    }
}
