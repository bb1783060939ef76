//! What follows for one input of an aggregate from a condition on its minimum, maximum or list.
//!
//! Such an output is not a function of the input, so a condition cannot be substituted into. From
//! `minZ > 1` it follows that `z > 1`; from `minZ < 1`, nothing, as another input may be the least.

use std::sync::Arc;

use crate::lang::eval::constant;
use crate::lang::expr::{Arithmetic, Comparison, Expr, Function, Op, Relation};
use crate::lang::predicate::{Formula, Leaf};
use crate::lang::types::Type;
use crate::lang::value::Value;
use crate::model::graph::Mappings;

/// Rewrites an expression whose attributes are all mapped exactly.
pub(super) type Exactly<'a> = &'a dyn Fn(&Expr) -> Option<Expr>;

/// A condition on the input that holds whenever `leaf` holds for the output.
pub(super) fn implied(leaf: &Leaf, mappings: &Mappings, exactly: Exactly) -> Option<Formula> {
    let inference = Inference { mappings, exactly, origins: &leaf.origins };
    match (leaf.expr.op(), leaf.expr.args(), leaf.wanted) {
        (Op::Compare(how), [a, b], true) => inference.comparison(*how, a, b),
        // A NaN among the other inputs would make the negation hold, whatever this input is.
        (Op::Compare(how), [a, b], false)
            if [a, b].iter().all(|side| side.ty().is_integer() || side.ty().is_exact()) =>
        {
            inference.comparison(how.opposite(), a, b)
        }
        (Op::In(items), [value], true) => {
            let each = items.iter().filter(|item| **item != Value::Null);
            let each = each.map(|item| {
                inference.comparison(Comparison::Equal, value, &Expr::literal(item.clone()))
            });
            each.collect::<Option<Vec<_>>>().map(Formula::or)
        }
        (Op::AllMatch, [list, test], true) | (Op::AnyMatch, [list, test], false) => {
            inference.for_member(list, test, leaf.wanted)
        }
        _ => None,
    }
}

/// If `leaf` cannot hold unless a collected list has some kind of member, the condition under which
/// an input supplies one.
pub(super) fn supplier(leaf: &Leaf, mappings: &Mappings, exactly: Exactly) -> Option<Formula> {
    let (sought, wanted) = match (leaf.expr.op(), leaf.wanted) {
        (Op::AnyMatch, true) | (Op::AllMatch, false) => (&leaf.expr, leaf.wanted),
        _ => {
            let count = leaf.expr.find(&mut |part| *part.op() == Op::CountMatch)?;
            let with_none = leaf.expr.replacing(count, 0, &|_| Expr::literal(Value::Int(0)));
            (constant(&with_none)? != Value::Boolean(leaf.wanted)).then_some((count, true))?
        }
    };
    let [list, test] = sought.args() else { return None };
    let Op::Attribute(path) = list.op() else { return None };
    mappings.related(path, Relation::Collects)?;
    Inference { mappings, exactly, origins: &leaf.origins }.for_member(list, test, wanted)
}

/// Whether [`implied`] checks only one side of it: `minZ = 1` bounds `z` from below alone.
pub(super) fn is_halved(leaf: &Leaf) -> bool {
    matches!(leaf.expr.op(), Op::Compare(Comparison::Equal | Comparison::NotEqual) | Op::In(_))
}

struct Inference<'a> {
    mappings: &'a Mappings,
    exactly: Exactly<'a>,
    origins: &'a Arc<[usize]>,
}

impl Inference<'_> {
    fn leaf(&self, op: Op, args: Vec<Expr>, wanted: bool) -> Formula {
        Formula::leaf(Leaf {
            expr: Expr::new(op, args, Type::Boolean),
            wanted,
            origins: self.origins.clone(),
        })
    }

    fn comparison(&self, how: Comparison, a: &Expr, b: &Expr) -> Option<Formula> {
        match how {
            Comparison::Less | Comparison::LessOrEqual => {
                self.ordered(how, a, b, Relation::AtLeast)
            }
            Comparison::Greater | Comparison::GreaterOrEqual => {
                self.ordered(how, a, b, Relation::AtMost)
            }
            Comparison::Equal => {
                let halves = [Comparison::GreaterOrEqual, Comparison::LessOrEqual]
                    .map(|how| self.comparison(how, a, b));
                halves.into_iter().flatten().reduce(|a, b| Formula::and([a, b]))
            }
            Comparison::NotEqual => None,
        }
    }

    /// An aggregate may well skip an input that is NULL or NaN, so such an input always qualifies.
    fn ordered(&self, how: Comparison, a: &Expr, b: &Expr, of_a: Relation) -> Option<Formula> {
        let mut sources = vec![];
        let args =
            vec![self.bound(a, of_a, &mut sources)?, self.bound(b, of_a.reversed(), &mut sources)?];
        let test = match args.iter().any(|arg| matches!(arg.ty(), Type::Float | Type::Double)) {
            true => self.leaf(Op::Compare(how.opposite()), args, false),
            false => self.leaf(Op::Compare(how), args, true),
        };
        let is_null = sources.into_iter().map(|source| self.leaf(Op::IsNull, vec![source], true));
        Some(Formula::or([test].into_iter().chain(is_null)))
    }

    /// What `expr` is at most, or at least, in terms of the input. Integer arithmetic wraps, and so
    /// keeps no order.
    fn bound(&self, expr: &Expr, relation: Relation, sources: &mut Vec<Expr>) -> Option<Expr> {
        if let Some(exact) = (self.exactly)(expr) {
            return Some(exact);
        }
        let is_real = matches!(expr.ty(), Type::Float | Type::Double);
        let keeps_order = is_real || expr.ty().is_exact();
        let scaled = |factor: &Expr| match constant(factor)?.as_double()? {
            factor if factor > 0.0 => Some(relation),
            factor if factor < 0.0 => Some(relation.reversed()),
            _ => None,
        };
        let relations = match (expr.op(), expr.args()) {
            (Op::Attribute(path), _) => {
                let source = self.mappings.related(path, relation)?;
                sources.push(source.clone());
                return Some(source.clone());
            }
            (Op::Call(Function::Cardinality), [list]) if relation == Relation::AtLeast => {
                return self.member(list).map(|_| Expr::literal(Value::Int(1)));
            }
            (Op::Call(Function::Floor | Function::Ceil), [_]) => vec![relation],
            (Op::Cast, [from])
                if from.ty().is_number()
                    && (keeps_order || *expr.ty() == Type::Long)
                    && from.ty().common(expr.ty()).as_ref() == Some(expr.ty()) =>
            {
                vec![relation]
            }
            (Op::Cast, [from]) if from.ty().is_exact() && *expr.ty() == Type::Long => {
                vec![relation]
            }
            (Op::Negate, _) if keeps_order => vec![relation.reversed()],
            (Op::Arithmetic(how), [a, b]) if keeps_order => match how {
                Arithmetic::Add => vec![relation, relation],
                Arithmetic::Subtract => vec![relation, relation.reversed()],
                Arithmetic::Multiply => vec![scaled(a).or(scaled(b))?; 2],
                Arithmetic::Divide if is_real => vec![scaled(b)?; 2],
                // A quotient that does not end is cut off where its operands' digits say.
                Arithmetic::Divide | Arithmetic::Remainder => return None,
            },
            _ => return None,
        };
        let args = expr
            .args()
            .iter()
            .zip(relations)
            .map(|(arg, relation)| self.bound(arg, relation, sources));
        Some(Expr::new(expr.op().clone(), args.collect::<Option<_>>()?, expr.ty().clone()))
    }

    fn member(&self, list: &Expr) -> Option<&Expr> {
        let Op::Attribute(path) = list.op() else { return None };
        self.mappings.related(path, Relation::Contains)
    }

    /// What holds for every element holds for this input's.
    fn for_member(&self, list: &Expr, test: &Expr, wanted: bool) -> Option<Formula> {
        let member = self.member(list)?;
        let mut is_whole = true;
        let formula = Formula::of(test, wanted, &mut vec![]).map_leaves(&mut |leaf| {
            let expr = (self.exactly)(&leaf.expr).and_then(|expr| with_variable(&expr, 0, member));
            is_whole &= expr.is_some();
            expr.map_or(Formula::TRUE, |expr| {
                Formula::leaf(Leaf { expr, wanted: leaf.wanted, origins: self.origins.clone() })
            })
        });
        is_whole.then_some(formula)
    }
}

/// Puts `value` for the parameter of the lambda that is `depth` lambdas further out.
fn with_variable(expr: &Expr, depth: usize, value: &Expr) -> Option<Expr> {
    let is_lambda = expr.op().has_lambda();
    let args = expr.args().iter().enumerate();
    let args =
        args.map(|(at, arg)| with_variable(arg, depth + usize::from(is_lambda && at == 1), value));
    let mut args: Vec<Expr> = args.collect::<Option<_>>()?;
    match expr.op() {
        Op::Variable(at) if *at == depth => (value.ty() == expr.ty()).then(|| value.clone()),
        Op::Field(name) => args.pop()?.field(name).ok().filter(|field| field.ty() == expr.ty()),
        op => Some(Expr::new(op.clone(), args, expr.ty().clone())),
    }
}
