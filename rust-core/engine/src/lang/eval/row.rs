//! The definition of what a predicate means, one tuple at a time.

use super::fuel::{Fuel, STEP, breadth, bulk};
use super::{exact, function, scalar};
use crate::lang::expr::{Comparison, Expr, Op};
use crate::lang::predicate::{Formula, Leaf, Predicate};
use crate::lang::value::{Tuple, Value};

/// Whether a tuple satisfies a condition. AND is the minimum, and OR the maximum.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// It does not match.
    No,
    /// It depends on a value that is unknown.
    Possibly,
    /// It matches, whatever its unknown values are.
    Certainly,
}

impl From<bool> for Outcome {
    fn from(holds: bool) -> Outcome {
        if holds { Outcome::Certainly } else { Outcome::No }
    }
}

pub(crate) trait Row {
    fn rowtime(&self) -> Option<i64>;
    fn attribute(&self, name: &str) -> Value;
}

impl Row for Tuple {
    fn rowtime(&self) -> Option<i64> {
        self.rowtime
    }

    fn attribute(&self, name: &str) -> Value {
        scalar::field(self.attributes.clone(), name)
    }
}

impl Predicate {
    /// Evaluates it on one tuple. This is the definition that [`crate::Evaluator`] is tested
    /// against.
    pub fn test(&self, tuple: &Tuple) -> Outcome {
        let outcomes = self.terms.iter().map(|term| {
            let in_time = match tuple.rowtime {
                Some(time) => term.time.contains(time).into(),
                None if term.time.is_all() => Outcome::Certainly,
                None => Outcome::Possibly,
            };
            in_time.min(term.formula.test(tuple))
        });
        outcomes.max().unwrap_or(Outcome::No)
    }
}

impl Formula {
    pub(crate) fn test(&self, row: &dyn Row) -> Outcome {
        match self {
            Formula::Constant(value) => (*value).into(),
            Formula::Leaf(leaf) => leaf.test(row, &Fuel::new(Fuel::TUPLE)),
            Formula::And(parts) => parts.iter().fold(Outcome::Certainly, |o, p| o.min(p.test(row))),
            Formula::Or(parts) => parts.iter().fold(Outcome::No, |o, p| o.max(p.test(row))),
        }
    }
}

impl Leaf {
    pub(super) fn test(&self, row: &dyn Row, fuel: &Fuel) -> Outcome {
        match self.expr.evaluate_with(row, fuel) {
            Value::Boolean(value) => (value == self.wanted).into(),
            Value::Null => Outcome::No,
            _ => Outcome::Possibly,
        }
    }
}

/// The value of an expression that names no attribute, if it has one. It cannot be much longer than
/// the expression, as it may be kept.
pub(crate) fn constant(expr: &Expr) -> Option<Value> {
    let nothing = Tuple { rowtime: None, attributes: Value::Unknown };
    let fuel = Fuel::new(expr.bytes().saturating_mul(STEP));
    expr.is_constant()
        .then(|| expr.evaluate_with(&nothing, &fuel))
        .filter(|value| *value != Value::Unknown)
}

impl Expr {
    pub(crate) fn evaluate(&self, row: &dyn Row) -> Value {
        self.evaluate_with(row, &Fuel::new(Fuel::TUPLE))
    }

    pub(crate) fn evaluate_with(&self, row: &dyn Row, fuel: &Fuel) -> Value {
        fuel.share(Fuel::TUPLE, |fuel| Evaluation { row, variables: vec![], fuel }.value(self))
    }
}

struct Evaluation<'a> {
    row: &'a dyn Row,
    variables: Vec<Value>,
    fuel: &'a Fuel,
}

impl Evaluation<'_> {
    /// Each value is paid for before anything is done with it.
    fn value(&mut self, expr: &Expr) -> Value {
        if !self.fuel.burn(STEP) {
            return Value::Unknown;
        }
        let value = self.computed(expr);
        let work =
            if let Value::Exact(exact) = &value { exact::work(exact) } else { breadth(&value) };
        if self.fuel.burn(work) { value } else { Value::Unknown }
    }

    fn computed(&mut self, expr: &Expr) -> Value {
        let args = expr.args();
        match expr.op() {
            Op::Literal(value) => value.clone(),
            Op::Rowtime => self.row.rowtime().map_or(Value::Unknown, Value::Long),
            Op::Attribute(_) if expr.ty().is_unrecorded() => Value::Unknown,
            Op::Attribute(path) => {
                let whole = self.row.attribute(&path[0]);
                if !matches!(whole, Value::String(_)) {
                    self.fuel.burn(bulk(&whole));
                }
                path[1..].iter().fold(whole, |v, name| scalar::field(v, name))
            }
            Op::Variable(at) => {
                self.variables.iter().rev().nth(*at).cloned().unwrap_or(Value::Unknown)
            }
            Op::Field(name) => scalar::field(self.value(&args[0]), name),
            Op::Index => scalar::index(self.value(&args[0]), &self.value(&args[1])),
            Op::Not => scalar::not(&self.value(&args[0])),
            Op::And => scalar::connect(false, args.iter().map(|arg| self.value(arg))),
            Op::Or => scalar::connect(true, args.iter().map(|arg| self.value(arg))),
            Op::IsNull => match self.value(&args[0]) {
                Value::Unknown => Value::Unknown,
                value => Value::Boolean(value == Value::Null),
            },
            Op::Compare(how) => scalar::compare(*how, &self.value(&args[0]), &self.value(&args[1])),
            Op::In(items) => {
                let value = self.value(&args[0]);
                let each =
                    if let Value::Exact(exact) = &value { exact::work(exact) } else { STEP / 4 };
                if !self.fuel.burn(items.len() * each) {
                    return Value::Unknown;
                }
                scalar::connect(
                    true,
                    items.iter().map(|i| scalar::compare(Comparison::Equal, &value, i)),
                )
            }
            Op::Like { escape } => {
                let (text, pattern) = (self.value(&args[0]), self.value(&args[1]));
                let Some((text, pattern)) = text.as_text().zip(pattern.as_text()) else {
                    return scalar::absent([&text, &pattern]).unwrap_or(Value::Unknown);
                };
                let pattern = scalar::LikePattern::new(&pattern, *escape);
                pattern.matches(&text, self.fuel).map_or(Value::Unknown, Value::Boolean)
            }
            Op::Negate => scalar::negate(&self.value(&args[0])),
            Op::Arithmetic(how) => {
                scalar::arithmetic(*how, &self.value(&args[0]), &self.value(&args[1]))
            }
            Op::JsonArithmetic(how) => {
                scalar::json_arithmetic(*how, &self.value(&args[0]), &self.value(&args[1]))
            }
            Op::Cast => scalar::cast(self.value(&args[0]), expr.ty()),
            Op::Case => scalar::cast(self.case(args), expr.ty()),
            Op::Call(name) => {
                let args: Vec<Value> = args.iter().map(|arg| self.value(arg)).collect();
                function::call(*name, &args, expr.ty())
            }
            Op::AnyMatch => self.over_items(args, |outcomes| scalar::connect(true, outcomes)),
            Op::AllMatch => self.over_items(args, |outcomes| scalar::connect(false, outcomes)),
            Op::CountMatch => self.over_items(args, count),
            Op::ElementOf => Value::Unknown,
        }
    }

    fn case(&mut self, args: &[Expr]) -> Value {
        for part in args.chunks(2) {
            match (self.value(&part[0]), part.get(1)) {
                (otherwise, None) => return otherwise,
                (Value::Boolean(true), Some(result)) => return self.value(result),
                (Value::Boolean(false) | Value::Null, _) => {}
                _ => break,
            }
        }
        Value::Unknown
    }

    /// `args` are a list and a lambda's body.
    fn over_items(
        &mut self,
        args: &[Expr],
        combine: fn(&mut dyn Iterator<Item = Value>) -> Value,
    ) -> Value {
        match self.value(&args[0]) {
            Value::List(items) => combine(&mut items.iter().map(|item| {
                self.variables.push(item.clone());
                let outcome = self.value(&args[1]);
                self.variables.pop();
                outcome
            })),
            Value::Null => Value::Null,
            _ => Value::Unknown,
        }
    }
}

fn count(outcomes: &mut dyn Iterator<Item = Value>) -> Value {
    let mut count = 0;
    for outcome in outcomes {
        match outcome {
            Value::Boolean(holds) => count += i32::from(holds),
            Value::Null => {}
            _ => return Value::Unknown,
        }
    }
    Value::Int(count)
}
