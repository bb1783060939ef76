//! Prints an expression as text that parses back to the same meaning.

use std::fmt;
use std::sync::Arc;

use super::syntax::RESERVED;
use super::{Arithmetic, Comparison, Expr, Function, Op};
use crate::lang::time::Zone;
use crate::lang::types::{ExactType, Type};
use crate::lang::value::{Exact, Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precedence {
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Sign,
    Atom,
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text_at(Precedence::Or))
    }
}

impl Expr {
    /// In parentheses if it binds less tightly than `context`.
    pub(crate) fn text_at(&self, context: Precedence) -> String {
        Printer { root: self, variables: vec![] }.operand(self, context)
    }
}

pub(crate) fn path_text(path: &[Arc<str>]) -> String {
    path.iter().map(|name| identifier(name)).collect::<Vec<_>>().join(".")
}

/// A name as a condition spells it.
pub fn identifier(name: &str) -> String {
    let lower = name.to_lowercase();
    let is_plain = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        && lower != "rowtime"
        && !RESERVED.contains(&lower.as_str());
    if is_plain { name.to_owned() } else { format!("\"{}\"", name.replace('"', "\"\"")) }
}

fn literal(value: &Value) -> String {
    match value {
        Value::Boolean(true) => "TRUE".into(),
        Value::Boolean(false) => "FALSE".into(),
        Value::Int(v) => v.to_string(),
        // The suffix keeps arithmetic on it from wrapping at 32 bits.
        Value::Long(v) if i32::try_from(*v).is_ok() => format!("{v}L"),
        Value::Long(v) => v.to_string(),
        Value::Float(v) if v.is_finite() => format!("{v:?}"),
        Value::Double(v) if v.is_finite() => format!("{v:?}"),
        Value::Float(v) => format!("CAST('{}' AS FLOAT)", v.to_string().replace("inf", "Infinity")),
        Value::Double(v) => {
            format!("CAST('{}' AS DOUBLE)", v.to_string().replace("inf", "Infinity"))
        }
        Value::String(text) => format!("'{}'", text.replace('\'', "''")),
        Value::Exact(exact) => exact_literal(exact),
        _ => "NULL".into(),
    }
}

fn exact_literal(exact: &Exact) -> String {
    let digits = exact.digits();
    match (exact.ty, exact.date()) {
        (ExactType::Instant, Some(date)) => format!("TIMESTAMP '{date}'"),
        (_, Some(date)) => format!("'{date}'"),
        (ExactType::Decimal, _) if !digits.contains(['.', 'e']) => format!("{digits}.0"),
        (ExactType::Decimal | ExactType::BigInteger | ExactType::Duration, _) => digits,
        (ty, None) => format!("CAST(CAST('{digits}' AS DECIMAL) AS {})", ty.name().to_uppercase()),
    }
}

struct Printer<'a> {
    root: &'a Expr,
    variables: Vec<String>,
}

impl Printer<'_> {
    fn operand(&mut self, expr: &Expr, context: Precedence) -> String {
        match self.node(expr) {
            (text, own) if own < context => format!("({text})"),
            (text, _) => text,
        }
    }

    fn list(&mut self, args: &[Expr], context: Precedence, joint: &str) -> String {
        args.iter().map(|arg| self.operand(arg, context)).collect::<Vec<_>>().join(joint)
    }

    fn node(&mut self, expr: &Expr) -> (String, Precedence) {
        use Precedence::*;
        let args = expr.args();
        let atom = match expr.op() {
            Op::Literal(value) => {
                let text = literal(value);
                let own = if text.starts_with('-') { Sign } else { Atom };
                return (text, own);
            }
            Op::Or => return (self.list(args, And, " OR "), Or),
            Op::And => return self.conjunction(args),
            Op::Not => return self.negation(&args[0]),
            Op::IsNull | Op::In(_) | Op::Like { .. } => return (self.test(expr, ""), Comparison),
            Op::Compare(comparison) => return (self.comparison(*comparison, args), Comparison),
            Op::Negate => return (format!("-{}", self.operand(&args[0], Atom)), Sign),
            Op::Arithmetic(arithmetic) | Op::JsonArithmetic(arithmetic) => {
                return self.arithmetic(*arithmetic, args);
            }
            Op::Rowtime => "rowtime".into(),
            Op::Attribute(path) => path_text(path),
            Op::Variable(at) => self.variables.iter().rev().nth(*at).map_or("v", |v| v).into(),
            Op::Field(name) => format!("{}.{}", self.operand(&args[0], Atom), identifier(name)),
            Op::Index => {
                format!("{}[{}]", self.operand(&args[0], Atom), self.operand(&args[1], Or))
            }
            Op::Cast => {
                format!(
                    "CAST({} AS {})",
                    self.operand(&args[0], Or),
                    expr.ty().to_string().to_uppercase()
                )
            }
            Op::Case => self.case(args),
            Op::Call(Function::HasKey)
                if *args[0].op() == Op::Call(Function::ParseJson)
                    && *args[0].args()[0].ty() == Type::String =>
            {
                format!(
                    "has_key({}, {})",
                    self.operand(&args[0].args()[0], Or),
                    self.operand(&args[1], Or)
                )
            }
            Op::Call(function) => format!("{}({})", function.name(), self.list(args, Or, ", ")),
            Op::AnyMatch => self.quantified("any_match", args),
            Op::AllMatch => self.quantified("all_match", args),
            Op::CountMatch => self.quantified("count_match", args),
            Op::ElementOf => format!("element_of({})", self.operand(&args[0], Or)),
        };
        (atom, Atom)
    }

    /// BETWEEN goes back to its own form, or a question within the limits might print beyond them.
    fn conjunction(&mut self, args: &[Expr]) -> (String, Precedence) {
        match args {
            [low, high]
                if *low.op() == Op::Compare(Comparison::GreaterOrEqual)
                    && *high.op() == Op::Compare(Comparison::LessOrEqual)
                    && low.args()[0] == high.args()[0] =>
            {
                let [value, low, high] = [&low.args()[0], &low.args()[1], &high.args()[1]]
                    .map(|e| self.operand(e, Precedence::Sum));
                (format!("{value} BETWEEN {low} AND {high}"), Precedence::Comparison)
            }
            _ => (self.list(args, Precedence::Not, " AND "), Precedence::And),
        }
    }

    fn negation(&mut self, inner: &Expr) -> (String, Precedence) {
        match inner.op() {
            Op::IsNull | Op::In(_) | Op::Like { .. } => {
                (self.test(inner, "NOT "), Precedence::Comparison)
            }
            _ => (format!("NOT {}", self.operand(inner, Precedence::Sum)), Precedence::Not),
        }
    }

    fn test(&mut self, test: &Expr, not: &str) -> String {
        let subject = self.operand(&test.args()[0], Precedence::Sum);
        match test.op() {
            Op::In(values) => {
                format!(
                    "{subject} {not}IN ({})",
                    values.iter().map(literal).collect::<Vec<_>>().join(", ")
                )
            }
            Op::Like { escape } => {
                let escape =
                    escape.map(|c| format!(" ESCAPE {}", literal(&Value::text(c.to_string()))));
                let pattern = self.operand(&test.args()[1], Precedence::Sum);
                format!("{subject} {not}LIKE {pattern}{}", escape.unwrap_or_default())
            }
            _ => format!("{subject} IS {not}NULL"),
        }
    }

    fn comparison(&mut self, comparison: Comparison, args: &[Expr]) -> String {
        let symbol = comparison.symbol();
        let mut side = |own: &Expr, other: &Expr| match (own.as_literal(), other.op()) {
            (Some(Value::Long(millis)), op)
                if *op == Op::Rowtime || *other.ty() == Type::Exact(ExactType::Instant) =>
            {
                Zone::literal(*millis)
            }
            _ => self.operand(own, Precedence::Sum),
        };
        format!("{} {symbol} {}", side(&args[0], &args[1]), side(&args[1], &args[0]))
    }

    fn arithmetic(&mut self, arithmetic: Arithmetic, args: &[Expr]) -> (String, Precedence) {
        let (symbol, own, tighter) = match arithmetic {
            Arithmetic::Add => ("+", Precedence::Sum, Precedence::Product),
            Arithmetic::Subtract => ("-", Precedence::Sum, Precedence::Product),
            Arithmetic::Multiply => ("*", Precedence::Product, Precedence::Sign),
            Arithmetic::Divide => ("/", Precedence::Product, Precedence::Sign),
            Arithmetic::Remainder => ("%", Precedence::Product, Precedence::Sign),
        };
        (
            format!("{} {symbol} {}", self.operand(&args[0], own), self.operand(&args[1], tighter)),
            own,
        )
    }

    fn case(&mut self, args: &[Expr]) -> String {
        let mut text = String::from("CASE");
        for part in args.chunks(2) {
            text += if part.len() == 2 { " WHEN " } else { " ELSE " };
            text += &self.list(part, Precedence::Or, " THEN ");
        }
        text + " END"
    }

    fn quantified(&mut self, name: &str, args: &[Expr]) -> String {
        let list = self.operand(&args[0], Precedence::Or);
        let mut variable = String::from("v");
        let names_attribute = |variable: &str| {
            self.root
                .any(|e| matches!(e.op(), Op::Attribute(p) if p[0].eq_ignore_ascii_case(variable)))
        };
        while self.variables.contains(&variable) || names_attribute(&variable) {
            variable.push('v');
        }
        self.variables.push(variable.clone());
        let body = self.operand(&args[1], Precedence::Or);
        self.variables.pop();
        format!("{name}({list}, {variable} -> {body})")
    }
}
