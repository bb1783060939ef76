//! The typed tree that predicates and mappings are lowered to.

mod beside;
mod classes;
mod comparison;
mod function;
mod lower;
mod lower_call;
mod print;
mod syntax;
mod typing;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

pub use comparison::Comparison;
pub(crate) use function::Function;
pub(crate) use lower::{Purpose, parse, parse_mapping};
pub use print::identifier;
pub(crate) use print::{Precedence, path_text};

use crate::lang::types::Type;
use crate::lang::value::Value;

/// An attribute, and the fields of nested objects beneath it.
pub(crate) type Path = Vec<Arc<str>>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// How an output attribute stands to a mapping's expression over each input that went into it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Relation {
    Equals,
    AtMost,
    AtLeast,
    Contains,
    /// As `Contains`, and the list holds nothing else.
    Collects,
    /// It is the result's own timestamp plus a constant, as the bounds of a window are.
    Stamp,
}

impl Relation {
    pub(crate) fn reversed(self) -> Relation {
        match self {
            Relation::AtMost => Relation::AtLeast,
            Relation::AtLeast => Relation::AtMost,
            other => other,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Literal(Value),
    Rowtime,
    Attribute(Path),
    /// The parameter of an enclosing lambda, 0 being the innermost. Counting outwards lets a
    /// mapping be substituted into a lambda without renaming.
    Variable(usize),
    /// A field of a computed object, or of a string read as JSON.
    Field(Arc<str>),
    Index,
    Not,
    And,
    Or,
    IsNull,
    Compare(Comparison),
    In(Arc<[Value]>),
    Like {
        escape: Option<char>,
    },
    Negate,
    Arithmetic(Arithmetic),
    /// In a question, on a value of JSON, whose fractions are decimals rather than doubles.
    JsonArithmetic(Arithmetic),
    /// To the node's own type.
    Cast,
    /// Conditions and results alternate; the last argument is the ELSE.
    Case,
    Call(Function),
    /// A list, and a lambda's body.
    AnyMatch,
    AllMatch,
    CountMatch,
    /// In a mapping, the element of a list that an output was made from. Translation binds it.
    ElementOf,
}

impl Op {
    fn bytes(&self) -> usize {
        const PLAIN: usize = 8;
        let of_value = |value: &Value| match value {
            Value::String(text) => text.len(),
            Value::Exact(exact) => exact.significant_digits() as usize,
            _ => 0,
        };
        PLAIN
            + match self {
                Op::Literal(value) => of_value(value),
                Op::In(items) => items.iter().map(|item| PLAIN + of_value(item)).sum(),
                Op::Attribute(path) => path.iter().map(|name| name.len()).sum(),
                Op::Field(name) => name.len(),
                _ => 0,
            }
    }

    /// Whether its second argument is a lambda's body.
    pub(crate) fn has_lambda(&self) -> bool {
        matches!(self, Op::AnyMatch | Op::AllMatch | Op::CountMatch)
    }
}

/// Cheap to clone: subtrees are shared.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Expr(Arc<Node>);

#[derive(Debug, PartialEq, Eq)]
struct Node {
    size: usize,
    bytes: usize,
    depth: usize,
    op: Op,
    ty: Type,
    args: Vec<Expr>,
}

/// Translation hashes each condition several times at every operator, so a long list or text gives
/// only its start.
impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        const ENOUGH: usize = 64;
        match &self.op {
            Op::In(items) => items[..items.len().min(ENOUGH)].hash(state),
            Op::Literal(Value::String(text)) => {
                text.as_bytes()[..text.len().min(ENOUGH)].hash(state)
            }
            op => op.hash(state),
        }
        (self.bytes, &self.args).hash(state);
    }
}

impl Expr {
    /// Deeper trees are refused, or widened in translation, so that recursion is always safe.
    pub(crate) const MAX_DEPTH: usize = 100;

    pub(crate) fn new(op: Op, args: Vec<Expr>, ty: Type) -> Expr {
        let size = args.iter().fold(1, |size: usize, arg| size.saturating_add(arg.size()));
        let depth = 1 + args.iter().map(Expr::depth).max().unwrap_or(0);
        let bytes = args.iter().fold(op.bytes(), |bytes, arg| bytes.saturating_add(arg.bytes()));
        Expr(Arc::new(Node { size, bytes, depth, op, ty, args }))
    }

    pub(crate) fn literal(value: Value) -> Expr {
        let ty = value.scalar_type();
        Expr::new(Op::Literal(value), vec![], ty)
    }

    pub(crate) fn attribute(path: Path, ty: Type) -> Expr {
        Expr::new(Op::Attribute(path), vec![], ty)
    }

    pub(crate) fn op(&self) -> &Op {
        &self.0.op
    }

    pub(crate) fn args(&self) -> &[Expr] {
        &self.0.args
    }

    pub(crate) fn ty(&self) -> &Type {
        &self.0.ty
    }

    /// Nodes, counting a shared subtree each time that it is used.
    pub(crate) fn size(&self) -> usize {
        self.0.size
    }

    /// Roughly the length of its text.
    pub(crate) fn bytes(&self) -> usize {
        self.0.bytes
    }

    pub(crate) fn depth(&self) -> usize {
        self.0.depth
    }

    pub(crate) fn as_literal(&self) -> Option<&Value> {
        match self.op() {
            Op::Literal(value) => Some(value),
            _ => None,
        }
    }

    pub(crate) fn find(&self, test: &mut impl FnMut(&Expr) -> bool) -> Option<&Expr> {
        if test(self) { Some(self) } else { self.args().iter().find_map(|arg| arg.find(test)) }
    }

    pub(crate) fn any(&self, mut test: impl FnMut(&Expr) -> bool) -> bool {
        self.find(&mut test).is_some()
    }

    pub(crate) fn is_constant(&self) -> bool {
        !self.any(|e| matches!(e.op(), Op::Rowtime | Op::Attribute(_) | Op::Variable(_)))
    }

    /// Replaces each occurrence of `part` by what `with` makes of the number of lambdas around it.
    pub(crate) fn replacing(
        &self,
        part: &Expr,
        depth: usize,
        with: &impl Fn(usize) -> Expr,
    ) -> Expr {
        if self == part {
            return with(depth);
        }
        let inner = |at| depth + usize::from(self.op().has_lambda() && at == 1);
        let args =
            self.args().iter().enumerate().map(|(at, arg)| arg.replacing(part, inner(at), with));
        Expr::new(self.op().clone(), args.collect(), self.ty().clone())
    }

    /// Replaces `rowtime` and every attribute, or gives the reason why one cannot be replaced.
    pub(crate) fn substitute<E>(
        &self,
        replace: &mut impl FnMut(&Expr) -> Result<Expr, E>,
    ) -> Result<Expr, E> {
        self.rewrite(&mut |part| {
            matches!(part.op(), Op::Rowtime | Op::Attribute(_)).then(|| replace(part))
        })
    }

    /// Replaces the outermost parts that `replace` has something for. What stays the same is shared,
    /// or a long job would hold a copy of the predicate for each operator.
    pub(crate) fn rewrite<E>(
        &self,
        replace: &mut impl FnMut(&Expr) -> Option<Result<Expr, E>>,
    ) -> Result<Expr, E> {
        if let Some(replaced) = replace(self) {
            return replaced.map(|new| if new == *self { self.clone() } else { new });
        }
        let args: Vec<Expr> =
            self.args().iter().map(|arg| arg.rewrite(replace)).collect::<Result<_, E>>()?;
        if args.iter().zip(self.args()).all(|(new, old)| Arc::ptr_eq(&new.0, &old.0)) {
            return Ok(self.clone());
        }
        Ok(Expr::new(self.op().clone(), args, self.ty().clone()))
    }

    /// An attribute's path, and then any keys of JSON or of maps that lead on from it.
    pub(crate) fn path(&self) -> Option<Path> {
        let below =
            |holder: &Expr, key: &Arc<str>| Some([holder.path()?, vec![key.clone()]].concat());
        match (self.op(), self.args()) {
            (Op::Attribute(path), _) => Some(path.clone()),
            (Op::Field(key), [holder]) => below(holder, key),
            (Op::Index, [holder, key]) => {
                if let Value::String(key) = key.as_literal()? {
                    below(holder, key)
                } else {
                    None
                }
            }
            _ => None,
        }
    }
}
