//! An enum or a UUID is recorded as a string, but a question compares it as its class does.

use std::sync::Arc;

use super::lower::{Lowering, Purpose};
use super::{Comparison, Expr, Op};
use crate::error::{Error, Result};
use crate::lang::types::{TextClass, Type};
use crate::lang::value::Value;

impl Lowering<'_> {
    /// The class of an attribute, if it is a string only as it is recorded. A mapping is about the
    /// string, since the code that it describes has called `name` or `toString`.
    pub(super) fn class_of(&self, expr: &Expr) -> Option<&TextClass> {
        match expr.op() {
            Op::Attribute(path) if self.purpose != Purpose::Mapping => self.schema.class_at(path),
            _ => None,
        }
    }

    /// A comparison, which orders an enum's constants as they are declared.
    pub(super) fn comparison(&self, how: Comparison, a: Expr, b: Expr) -> Result<Expr> {
        let constants = [&a, &b].into_iter().find_map(|side| match self.class_of(side) {
            Some(TextClass::Enum(constants)) => Some(constants),
            _ => None,
        });
        let is_order = !matches!(how, Comparison::Equal | Comparison::NotEqual);
        let Some(constants) = constants.filter(|_| is_order) else {
            return Expr::compare(how, a, b);
        };
        match (a.as_literal(), b.as_literal()) {
            (_, Some(Value::String(bound))) => among(a, how, bound, constants),
            (Some(Value::String(bound)), _) => among(b, how.mirrored(), bound, constants),
            _ if self.class_of(&a) == self.class_of(&b) => {
                Expr::compare(how, ordinal(&a, constants)?, ordinal(&b, constants)?)
            }
            _ => Expr::compare(how, a, b),
        }
    }
}

/// `value how bound`, as the list of the constants for which that holds.
fn among(value: Expr, how: Comparison, bound: &str, constants: &[Arc<str>]) -> Result<Expr> {
    let names: Vec<&str> = constants.iter().map(|name| &**name).collect();
    let bound = names.iter().position(|name| *name == bound).ok_or_else(|| {
        Error::input(format!("{value} is an enum with no constant {bound}")).among(
            bound,
            "constants",
            &names,
        )
    })?;
    let chosen = names.iter().enumerate().filter(|(at, _)| how.holds(*at, bound));
    let chosen: Arc<[Value]> = chosen.map(|(_, name)| Value::text(name)).collect();
    match chosen.is_empty() {
        // False, but NULL where the value is.
        true => Expr::compare(Comparison::NotEqual, value.clone(), value),
        false => Ok(Expr::logical(Op::In(chosen), vec![value])),
    }
}

fn ordinal(value: &Expr, constants: &[Arc<str>]) -> Result<Expr> {
    let branches = constants.iter().zip(0..).flat_map(|(name, at)| {
        let args = vec![value.clone(), Expr::literal(Value::text(name))];
        [
            Expr::new(Op::Compare(Comparison::Equal), args, Type::Boolean),
            Expr::literal(Value::Int(at)),
        ]
    });
    Expr::case(branches.chain([Expr::literal(Value::Null)]).collect())
}
