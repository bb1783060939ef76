//! Constructors that check their operands' types. The caller adds the position to an error.

use super::{Arithmetic, Comparison, Expr, Function, Op};
use crate::error::{Error, Result};
use crate::lang::types::{ExactType, Type};

fn described(expr: &Expr) -> String {
    let mut text = expr.to_string();
    if let Some((cut, _)) = text.char_indices().nth(60) {
        text.replace_range(cut.., "...");
    }
    format!("{text} ({})", expr.ty())
}

fn require(expr: &Expr, what: &str, fits: impl Fn(&Type) -> bool) -> Result<()> {
    if expr.ty().is_open() || fits(expr.ty()) {
        return Ok(());
    }
    Err(Error::input(format!("expected {what}, found {}", described(expr))))
}

impl Expr {
    pub(crate) fn condition(self) -> Result<Expr> {
        require(&self, "a condition", |ty| *ty == Type::Boolean)
            .map_err(|error| error.help("compare it with something, as in x > 0 or x = 'a'"))?;
        Ok(self)
    }

    pub(super) fn logical(op: Op, args: Vec<Expr>) -> Expr {
        Expr::new(op, args, Type::Boolean)
    }

    pub(super) fn negated_if(self, negated: bool) -> Expr {
        if negated { Expr::logical(Op::Not, vec![self]) } else { self }
    }

    pub(super) fn compare(comparison: Comparison, a: Expr, b: Expr) -> Result<Expr> {
        if a.ty().is_scalar() && b.ty().is_scalar() && a.ty().common(b.ty()).is_some() {
            return Ok(Expr::logical(Op::Compare(comparison), vec![a, b]));
        }
        let help = match (a.ty(), b.ty()) {
            _ if matches!(a.op(), Op::Compare(_)) => "write a < b AND b < c, or use BETWEEN",
            (Type::List(_), _) | (_, Type::List(_)) => "use any_match(list, v -> v = 1)",
            (Type::Map(..), _) | (_, Type::Map(..)) => "pick an entry, as in tags['k'] = 1",
            (Type::Struct(_), _) | (_, Type::Struct(_)) => "compare its fields, as in pos.lane = 1",
            (Type::Boolean, _) | (_, Type::Boolean) => "a boolean compares with TRUE or FALSE",
            (Type::Exact(ty), _) | (_, Type::Exact(ty)) if ty.is_zoneless() => {
                "it has no time zone, and compares with values of its own type or with text, as in '2013-08-31' or '22:00'"
            }
            _ => {
                "numbers compare with numbers, as in x = 14, and strings with strings, as in s = '14'"
            }
        };
        Err(Error::input(format!("cannot compare {} with {}", described(&a), described(&b)))
            .help(help))
    }

    pub(super) fn arithmetic(arithmetic: Arithmetic, a: Expr, b: Expr) -> Result<Expr> {
        for operand in [&a, &b] {
            require(operand, "a number", Type::is_number).map_err(|error| {
                error.help("arithmetic takes numbers; strings are joined by ||")
            })?;
        }
        let ty = match a.ty().as_exact().zip(b.ty().as_exact()) {
            Some((left, right)) if a.ty().is_exact() || b.ty().is_exact() => {
                ExactType::of_arithmetic(arithmetic, left, right).map(Type::Exact)
            }
            _ => a.ty().common(b.ty()),
        };
        Ok(Expr::new(Op::Arithmetic(arithmetic), vec![a, b], ty.unwrap_or(Type::Dynamic)))
    }

    pub(super) fn negate(self) -> Result<Expr> {
        require(&self, "a number", Type::is_number)?;
        let ty = self.ty().common(&Type::Null).unwrap_or(Type::Dynamic);
        Ok(Expr::new(Op::Negate, vec![self], ty))
    }

    pub(super) fn like(text: Expr, pattern: Expr, escape: Option<char>) -> Result<Expr> {
        for operand in [&text, &pattern] {
            require(operand, "a string", Type::is_text)
                .map_err(|error| error.help("LIKE matches strings, as in name LIKE 'A%'"))?;
        }
        Ok(Expr::logical(Op::Like { escape }, vec![text, pattern]))
    }

    pub(crate) fn cast(self, to: &Type) -> Result<Expr> {
        let from = self.ty();
        if from == to {
            return Ok(self);
        }
        let possible = from.is_open()
            || *from == Type::String
            || (from.is_number() && to.is_number())
            || (*from == Type::Exact(ExactType::DateTime) && to.is_text())
            || (from.is_number() && *to == Type::Exact(ExactType::Date))
            || (*from == Type::Exact(ExactType::Date) && *to == Type::Exact(ExactType::DateTime))
            || (*to == Type::String
                && from.is_scalar()
                && from.as_exact() != Some(ExactType::Decimal));
        if !possible || !to.is_scalar() {
            return Err(Error::input(format!("cannot cast {} to {to}", described(&self))).help(
                "casts go between numbers, from strings, and from integers, times or booleans to strings",
            ));
        }
        Ok(Expr::new(Op::Cast, vec![self], to.clone()))
    }

    pub(super) fn case(args: Vec<Expr>) -> Result<Expr> {
        let mut results = args.iter().skip(1).step_by(2).chain(args.last());
        let ty = results.try_fold(Type::Null, |ty, result| {
            ty.common(result.ty()).filter(Type::is_scalar).ok_or_else(|| {
                Error::input(format!("this CASE cannot give {}", described(result)))
                    .help("its results must all be numbers, all strings or all booleans")
            })
        })?;
        Ok(Expr::new(Op::Case, args, ty))
    }

    pub(super) fn call(function: Function, mut args: Vec<Expr>) -> Result<Expr> {
        if let (Function::HasKey, Some(text)) =
            (function, args.first_mut().filter(|first| *first.ty() == Type::String))
        {
            *text = Expr::call(Function::ParseJson, vec![text.clone()])?;
        }
        let types: Vec<&Type> = args.iter().map(Expr::ty).collect();
        let ty = function.result(&types).map_err(|takes| {
            let given: Vec<_> = args.iter().map(described).collect();
            let given = if given.is_empty() { "nothing".into() } else { given.join(", ") };
            Error::input(format!("{} takes {takes}, but was given {given}", function.name()))
        })?;
        Ok(Expr::new(Op::Call(function), args, ty))
    }

    pub(crate) fn field(self, name: &str) -> Result<Expr> {
        let (name, ty) = match self.ty() {
            Type::Struct(schema) => schema.resolve(name)?.clone(),
            Type::Map(key, _) if **key == Type::String => {
                return self.index(Expr::literal(crate::lang::value::Value::text(name)));
            }
            Type::String | Type::Dynamic => {
                return Ok(Expr::new(Op::Field(name.into()), vec![self], Type::Dynamic));
            }
            ty if ty.is_unrecorded() => (name.into(), ty.clone()),
            ty => {
                let error = Error::input(format!("{} has no field {name}", described(&self)));
                return Err(match ty {
                    Type::List(_) => {
                        error.help(format!("use any_match({self}, v -> v.{name} = 1)"))
                    }
                    _ => error,
                });
            }
        };
        Ok(match self.op() {
            Op::Attribute(path) => Expr::attribute([path.as_slice(), &[name]].concat(), ty),
            _ => Expr::new(Op::Field(name), vec![self], ty),
        })
    }

    pub(super) fn index(self, key: Expr) -> Result<Expr> {
        let ty = match self.ty() {
            Type::List(element) => {
                require(&key, "a position, counted from 1", Type::is_integer)?;
                Type::clone(element)
            }
            Type::Map(key_type, value) => {
                let fits = |ty: &Type| ty.common(key_type).is_some_and(|ty| ty.is_scalar());
                require(&key, &format!("a key of type {key_type}"), fits)?;
                Type::clone(value)
            }
            Type::String | Type::Dynamic => Type::Dynamic,
            ty if ty.is_unrecorded() => ty.clone(),
            _ => return Err(Error::input(format!("{} is not a list or a map", described(&self)))),
        };
        Ok(Expr::new(Op::Index, vec![self, key], ty))
    }

    pub(super) fn element_type(&self) -> Result<Type> {
        match self.ty() {
            Type::List(element) => Ok(Type::clone(element)),
            ty if ty.is_open() => Ok(ty.clone()),
            _ => Err(Error::input(format!("expected a list, found {}", described(self)))),
        }
    }
}
