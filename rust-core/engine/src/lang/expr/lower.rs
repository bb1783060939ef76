//! Lowers `sqlparser`'s tree to ours, resolving names and checking types on the way.

use sqlparser::ast::{self, BinaryOperator, UnaryOperator};
use sqlparser::tokenizer::Span;

use super::lower_call::relation_of;
use super::syntax::Source;
use super::{Arithmetic, Comparison, Expr, Function, Op, Relation};
use crate::error::{Error, Result};
use crate::lang::eval::constant;
use crate::lang::time::Zone;
use crate::lang::types::{ExactType, Schema, Type};
use crate::lang::value::{Exact, Value};

const MAX_SIZE: usize = 50_000;
/// BETWEEN, IN and CASE repeat their operand, so a short text can stand for a huge one.
const MAX_EXPANDED_BYTES: usize = 4 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// A condition on results.
    Question,
    /// The same, where each result is one JSON object or map, whose keys pass for attributes.
    Document,
    /// A condition for many streams: an attribute that this one lacks has the type `Unknown`.
    Narrowing,
    /// A value computed by Java code, so a decimal literal is always a double.
    Mapping,
}

pub(crate) fn parse(text: &str, schema: &Schema, zone: &Zone, purpose: Purpose) -> Result<Expr> {
    let (mut lowering, tree) = Lowering::start(text, schema, zone, purpose)?;
    match purpose {
        Purpose::Mapping => lowering.lower(&tree),
        Purpose::Question | Purpose::Document | Purpose::Narrowing => lowering.condition(&tree),
    }
    .map(|lowered| lowered.expr)
}

/// An expression, perhaps inside `at_most`, `at_least`, `contains` or `collect`.
pub(crate) fn parse_mapping(text: &str, schema: &Schema) -> Result<(Relation, Expr)> {
    let zone = Zone::default();
    let (mut lowering, tree) = Lowering::start(text, schema, &zone, Purpose::Mapping)?;
    let (relation, tree) = relation_of(&tree).unwrap_or((Relation::Equals, &tree));
    Ok((relation, lowering.lower(tree)?.expr))
}

/// An expression, and where its text stands.
#[derive(Clone)]
pub(super) struct Lowered {
    pub(super) expr: Expr,
    pub(super) span: Span,
    /// The text of a `TIMESTAMP` or `DATE` literal, which is an instant unless what it stands beside
    /// has no zone.
    pub(super) date: Option<String>,
}

impl Lowered {
    pub(super) fn new(expr: Expr, span: Span) -> Lowered {
        Lowered { expr, span, date: None }
    }
}

pub(super) struct Lowering<'a> {
    pub(super) source: Source<'a>,
    pub(super) schema: &'a Schema,
    pub(super) zone: &'a Zone,
    pub(super) purpose: Purpose,
    pub(super) variables: Vec<(String, Type)>,
    depth: usize,
}

impl<'a> Lowering<'a> {
    fn start(
        text: &'a str,
        schema: &'a Schema,
        zone: &'a Zone,
        purpose: Purpose,
    ) -> Result<(Self, ast::Expr)> {
        let source = Source::new(text)?;
        let tree =
            source.parse(|name| purpose == Purpose::Document || schema.resolve(name).is_ok())?;
        Ok((Lowering { source, schema, zone, purpose, variables: vec![], depth: 0 }, tree))
    }

    pub(super) fn lower(&mut self, tree: &ast::Expr) -> Result<Lowered> {
        let too_large = || {
            Error::input("this condition is too large or nests too deeply").help(format!(
                "a condition may have {MAX_SIZE} parts, in terms {} operations deep at most",
                Expr::MAX_DEPTH
            ))
        };
        if self.depth >= Expr::MAX_DEPTH {
            return Err(too_large());
        }
        self.depth += 1;
        let lowered = self.node(tree)?;
        self.depth -= 1;
        if lowered.expr.size() > MAX_SIZE
            || lowered.expr.bytes() > MAX_EXPANDED_BYTES
            || lowered.expr.depth() > Expr::MAX_DEPTH
        {
            return Err(too_large());
        }
        Ok(lowered)
    }

    pub(super) fn placed(&self, expr: Result<Expr>, span: Span) -> Result<Lowered> {
        expr.map(|expr| Lowered::new(expr, span)).map_err(|error| self.source.point(error, span))
    }

    pub(super) fn condition(&mut self, tree: &ast::Expr) -> Result<Lowered> {
        self.unary(tree, Expr::condition)
    }

    pub(super) fn unary(
        &mut self,
        tree: &ast::Expr,
        build: impl FnOnce(Expr) -> Result<Expr>,
    ) -> Result<Lowered> {
        let operand = self.lower(tree)?;
        self.placed(build(operand.expr), operand.span)
    }

    fn node(&mut self, tree: &ast::Expr) -> Result<Lowered> {
        use ast::Expr as Sql;
        match tree {
            Sql::Nested(inner) => self.lower(inner),
            Sql::Value(value) => self.placed(literal(&value.value, "", self.purpose), value.span),
            Sql::Identifier(name) => self.name(name),
            Sql::CompoundIdentifier(names) if !names.is_empty() => {
                let root = self.name(&names[0])?;
                names[1..].iter().try_fold(root, |base, name| self.field(base, name))
            }
            Sql::CompoundFieldAccess { root, access_chain } => {
                let root = self.lower(root)?;
                access_chain.iter().try_fold(root, |base, access| self.access(base, access))
            }
            Sql::UnaryOp { op, expr } => self.prefixed(*op, expr),
            Sql::BinaryOp { op: op @ (BinaryOperator::And | BinaryOperator::Or), .. } => {
                self.chain(op, tree)
            }
            Sql::BinaryOp { left, op, right } => {
                let (left, right) = (self.lower(left)?, self.lower(right)?);
                self.binary(op, left, right)
            }
            Sql::IsNull(inner) | Sql::IsNotNull(inner) => self.unary(inner, |inner| {
                Ok(is_null(inner).negated_if(matches!(tree, Sql::IsNotNull(_))))
            }),
            Sql::IsTrue(inner) => self.truth_test(inner, true, false),
            Sql::IsNotTrue(inner) => self.truth_test(inner, true, true),
            Sql::IsFalse(inner) => self.truth_test(inner, false, false),
            Sql::IsNotFalse(inner) => self.truth_test(inner, false, true),
            Sql::IsDistinctFrom(a, b) => self.distinct(a, b, false),
            Sql::IsNotDistinctFrom(a, b) => self.distinct(a, b, true),
            Sql::Between { expr, negated, low, high } => self.between(expr, low, high, *negated),
            Sql::In { expr, target: ast::InTarget::List(items), negated, .. } => {
                self.in_list(expr, items, *negated)
            }
            Sql::Case { operand, conditions, else_result, .. } => {
                self.case(operand.as_deref(), conditions, else_result.as_deref())
            }
            _ => self.call_like(tree),
        }
    }

    pub(super) fn unsupported(&self, what: &str) -> Error {
        let error = Error::input(format!("{what} is not supported")).help(
            "conditions use comparisons, arithmetic, AND, OR, NOT, IN, BETWEEN, LIKE, IS NULL, \
             CASE, CAST and scalar functions",
        );
        self.source.point(error, self.source.whole())
    }

    fn name(&self, name: &ast::Ident) -> Result<Lowered> {
        let mut variables = self.variables.iter().rev().enumerate();
        if let Some((at, (_, ty))) = variables.find(|(_, v)| v.0.eq_ignore_ascii_case(&name.value))
        {
            return self.placed(Ok(Expr::new(Op::Variable(at), vec![], ty.clone())), name.span);
        }
        let found = self.schema.resolve(&name.value);
        // An attribute that is itself called rowtime is reached by quoting it.
        let is_rowtime = name.value.eq_ignore_ascii_case("rowtime")
            && (name.quote_style.is_none() || found.is_err());
        let expr = match found {
            _ if is_rowtime => Ok(Expr::new(Op::Rowtime, vec![], Type::Long)),
            Ok((name, ty)) => Ok(Expr::attribute(vec![name.clone()], ty.clone())),
            Err(_) if self.purpose == Purpose::Document => {
                self.schema.resolve("value").and_then(|(own, ty)| {
                    Expr::attribute(vec![own.clone()], ty.clone()).field(&name.value)
                })
            }
            Err(_) if self.purpose == Purpose::Narrowing => {
                Ok(Expr::attribute(vec![name.value.as_str().into()], Type::Unknown))
            }
            Err(error) if name.quote_style == Some('"') => {
                Err(error.help(format!("text takes single quotes: '{}'", name.value)))
            }
            Err(error) if matches!(self.schema.fields(), [(own, Type::String)] if &**own == "value") => {
                Err(error.help(format!(
                    "the one field is the string value; if that is JSON, write value.{}",
                    name.value
                )))
            }
            Err(error) => Err(match self.schema.nested_like(&name.value).as_slice() {
                [] => error,
                paths => {
                    let paths: Vec<_> = paths.iter().map(|path| super::path_text(path)).collect();
                    error.help(format!("did you mean {}?", paths.join(" or ")))
                }
            }),
        };
        self.placed(expr, name.span)
    }

    fn field(&self, base: Lowered, name: &ast::Ident) -> Result<Lowered> {
        if base.expr.depth() >= Expr::MAX_DEPTH {
            return Err(self.unsupported("a path this long"));
        }
        let field = self.placed(base.expr.field(&name.value), name.span)?;
        Ok(Lowered { span: base.span.union(&name.span), ..field })
    }

    fn access(&mut self, base: Lowered, access: &ast::AccessExpr) -> Result<Lowered> {
        match access {
            ast::AccessExpr::Dot(ast::Expr::Identifier(name)) => self.field(base, name),
            ast::AccessExpr::Subscript(ast::Subscript::Index { index })
                if base.expr.depth() < Expr::MAX_DEPTH =>
            {
                let mut key = self.lower(index)?;
                if let Type::Map(keys, _) = base.expr.ty() {
                    let any_key = Expr::new(Op::Variable(0), vec![], Type::clone(keys));
                    key.expr = self.beside(&key, &any_key)?;
                }
                self.placed(base.expr.index(key.expr), base.span.union(&key.span))
            }
            _ => Err(self.unsupported("this kind of path")),
        }
    }

    fn prefixed(&mut self, op: UnaryOperator, operand: &ast::Expr) -> Result<Lowered> {
        match (op, operand) {
            (UnaryOperator::Minus, ast::Expr::Value(v))
                if matches!(v.value, ast::Value::Number(..)) =>
            {
                self.placed(literal(&v.value, "-", self.purpose), v.span)
            }
            (UnaryOperator::Minus, _) => self.unary(operand, Expr::negate),
            (UnaryOperator::Plus, _) => self.unary(operand, |e| e.clone().negate().map(|_| e)),
            (UnaryOperator::Not, _) => self.unary(operand, |e| Ok(e.condition()?.negated_if(true))),
            _ => Err(self.unsupported(&format!("the operator {op}"))),
        }
    }

    /// Walks `a AND b AND c` in a loop, because it is as deep as it is long.
    fn chain(&mut self, joint: &BinaryOperator, mut tree: &ast::Expr) -> Result<Lowered> {
        let mut operands = vec![];
        while let ast::Expr::BinaryOp { left, op, right } = tree
            && op == joint
        {
            operands.push(&**right);
            tree = left;
        }
        operands.push(tree);
        let parts: Vec<_> =
            operands.iter().rev().map(|o| self.condition(o)).collect::<Result<_>>()?;
        let op = if *joint == BinaryOperator::And { Op::And } else { Op::Or };
        self.combined(parts, |args| Ok(Expr::logical(op, args)))
    }

    pub(super) fn combined(
        &self,
        parts: Vec<Lowered>,
        build: impl FnOnce(Vec<Expr>) -> Result<Expr>,
    ) -> Result<Lowered> {
        let span = Span::union_iter(parts.iter().map(|part| part.span));
        self.placed(build(parts.into_iter().map(|part| part.expr).collect()), span)
    }

    pub(super) fn binary(&self, op: &BinaryOperator, a: Lowered, b: Lowered) -> Result<Lowered> {
        let arithmetic = match op {
            BinaryOperator::Lt => return self.compare(Comparison::Less, a, b),
            BinaryOperator::LtEq => return self.compare(Comparison::LessOrEqual, a, b),
            BinaryOperator::Eq => return self.compare(Comparison::Equal, a, b),
            BinaryOperator::NotEq => return self.compare(Comparison::NotEqual, a, b),
            BinaryOperator::GtEq => return self.compare(Comparison::GreaterOrEqual, a, b),
            BinaryOperator::Gt => return self.compare(Comparison::Greater, a, b),
            BinaryOperator::StringConcat => {
                return self.combined(vec![a, b], |args| Expr::call(Function::Concat, args));
            }
            BinaryOperator::Plus => Arithmetic::Add,
            BinaryOperator::Minus => Arithmetic::Subtract,
            BinaryOperator::Multiply => Arithmetic::Multiply,
            BinaryOperator::Divide => Arithmetic::Divide,
            BinaryOperator::Modulo => Arithmetic::Remainder,
            _ => return Err(self.unsupported(&format!("the operator {op}"))),
        };
        let (left, right) = (self.beside(&a, &b.expr)?, self.beside(&b, &a.expr)?);
        self.placed(self.arithmetic(arithmetic, left, right), a.span.union(&b.span))
    }

    fn arithmetic(&self, how: Arithmetic, mut a: Expr, mut b: Expr) -> Result<Expr> {
        if [&a, &b].iter().any(|side| *side.ty() == Type::Exact(ExactType::Instant)) {
            (a, b) = (self.as_instant(&a)?, self.as_instant(&b)?);
        }
        let expr = Expr::arithmetic(how, a, b)?;
        Ok(match *expr.ty() == Type::Dynamic && self.purpose != Purpose::Mapping {
            true => Expr::new(Op::JsonArithmetic(how), expr.args().to_vec(), Type::Dynamic),
            false => expr,
        })
    }

    fn compare(&self, comparison: Comparison, a: Lowered, b: Lowered) -> Result<Lowered> {
        let expr = if [&a, &b].iter().any(|side| side.expr.as_literal() == Some(&Value::Null)) {
            Err(Error::input("a comparison with NULL is never true")
                .help("write IS NULL or IS NOT NULL"))
        } else {
            let (left, right) = self.compared(&a, &b)?;
            self.comparison(comparison, left, right)
        };
        self.placed(expr, a.span.union(&b.span))
    }

    fn truth_test(&mut self, tree: &ast::Expr, wanted: bool, negated: bool) -> Result<Lowered> {
        self.unary(tree, |operand| {
            let args = vec![
                operand.condition()?.negated_if(!wanted),
                Expr::literal(Value::Boolean(false)),
            ];
            Ok(Expr::call(Function::Coalesce, args)?.negated_if(negated))
        })
    }

    fn distinct(&mut self, a: &ast::Expr, b: &ast::Expr, negated: bool) -> Result<Lowered> {
        let (a, b) = (self.lower(a)?, self.lower(b)?);
        let (left, right) = self.compared(&a, &b)?;
        let build = || {
            let one_is_null =
                Expr::compare(Comparison::NotEqual, is_null(left.clone()), is_null(right.clone()))?;
            if [&left, &right].iter().any(|side| *side.ty() == Type::Null) {
                return Ok(one_is_null);
            }
            let differ = Expr::compare(Comparison::NotEqual, left, right)?;
            Expr::call(Function::Coalesce, vec![differ, one_is_null])
        };
        self.placed(build().map(|expr| expr.negated_if(negated)), a.span.union(&b.span))
    }

    fn between(
        &mut self,
        tree: &ast::Expr,
        low: &ast::Expr,
        high: &ast::Expr,
        negated: bool,
    ) -> Result<Lowered> {
        let (value, low, high) = (self.lower(tree)?, self.lower(low)?, self.lower(high)?);
        let bounds = vec![
            self.compare(Comparison::GreaterOrEqual, value.clone(), low)?,
            self.compare(Comparison::LessOrEqual, value, high)?,
        ];
        self.combined(bounds, |args| Ok(Expr::logical(Op::And, args).negated_if(negated)))
    }

    fn in_list(&mut self, tree: &ast::Expr, items: &[ast::Expr], negated: bool) -> Result<Lowered> {
        let value = self.lower(tree)?;
        let mut tests = vec![];
        for item in items {
            let item = self.lower(item)?;
            let (left, right) = self.compared(&value, &item)?;
            let test = Expr::compare(Comparison::Equal, left, right);
            tests.push(self.placed(test, value.span.union(&item.span))?);
        }
        self.combined(tests, |tests| {
            let item =
                |test: &Expr| constant(&test.args()[1]).filter(|_| test.args()[0] == value.expr);
            let fixed: Option<_> = tests.iter().map(item).collect();
            let test = match fixed {
                Some(values) => Expr::logical(Op::In(values), vec![value.expr]),
                None => Expr::logical(Op::Or, tests),
            };
            Ok(test.negated_if(negated))
        })
    }

    fn case(
        &mut self,
        operand: Option<&ast::Expr>,
        branches: &[ast::CaseWhen],
        otherwise: Option<&ast::Expr>,
    ) -> Result<Lowered> {
        let operand = operand.map(|operand| self.lower(operand)).transpose()?;
        let mut parts = vec![];
        for branch in branches {
            parts.push(match &operand {
                Some(operand) => {
                    let value = self.lower(&branch.condition)?;
                    self.compare(Comparison::Equal, operand.clone(), value)?
                }
                None => self.condition(&branch.condition)?,
            });
            parts.push(self.lower(&branch.result)?);
        }
        parts.push(match otherwise {
            Some(otherwise) => self.lower(otherwise)?,
            None => Lowered::new(Expr::literal(Value::Null), Span::empty()),
        });
        let last = parts.len() - 1;
        let results = parts.iter_mut().enumerate().filter(|(at, _)| at % 2 == 1 || *at == last);
        self.alike(results.map(|(_, result)| result))?;
        self.combined(parts, Expr::case)
    }
}

fn is_null(expr: Expr) -> Expr {
    Expr::logical(Op::IsNull, vec![expr])
}

fn literal(value: &ast::Value, sign: &str, purpose: Purpose) -> Result<Expr> {
    Ok(Expr::literal(match value {
        ast::Value::Null => Value::Null,
        ast::Value::Boolean(v) => Value::Boolean(*v),
        ast::Value::SingleQuotedString(text) => Value::text(text),
        ast::Value::Number(digits, is_long) => {
            number(&format!("{sign}{digits}"), *is_long, purpose)?
        }
        other => {
            return Err(Error::input(format!("{other} is not supported"))
                .help("literals are numbers, 'text', TRUE, FALSE and NULL"));
        }
    }))
}

/// Of the first type that holds all its digits.
fn number(text: &str, is_long: bool, purpose: Purpose) -> Result<Value> {
    let value = if text.contains(['.', 'e', 'E']) {
        let exact = Exact::from_digits(ExactType::Decimal, text);
        let suffices =
            purpose == Purpose::Mapping || exact.as_ref().is_some_and(Exact::fits_a_double);
        let double = text.parse().ok().filter(|v: &f64| v.is_finite() && suffices);
        double.map(Value::Double).or(exact.map(Value::Exact))
    } else {
        (text.parse().ok().filter(|_| !is_long).map(Value::Int))
            .or(text.parse().ok().map(Value::Long))
            .or_else(|| Exact::from_digits(ExactType::BigInteger, text).map(Value::Exact))
    };
    value.ok_or_else(|| {
        Error::input("this number is out of range").help(format!(
            "a number may have {} digits, and an exponent that is an int",
            Exact::MAX_DIGITS
        ))
    })
}
