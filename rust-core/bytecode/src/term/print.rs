//! Terms in the engine's language. The engine reads the text, and prints it without the
//! parentheses that it does not need.

use std::fmt;

use erebus_engine::identifier;

use super::{Arithmetic, Comparison, Op, Term, Ty};

/// It must have no [`Term::obstacle`].
impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |parts: &[Term], joint| {
            parts.iter().map(Term::to_string).collect::<Vec<_>>().join(joint)
        };
        match (self.op(), self.args()) {
            (Op::Boolean(holds), _) => write!(f, "{holds}"),
            (Op::Integer(value), _) => {
                write!(f, "{value}{}", if self.ty() == Ty::Long { "L" } else { "" })
            }
            (Op::Real(bits), _) => real(f, f64::from_bits(*bits), self.ty()),
            (Op::Text(text), _) => write!(f, "'{}'", text.replace('\'', "''")),
            (Op::Rowtime, _) => f.write_str("rowtime"),
            (Op::Field(name), [holder]) => match (holder.op(), holder.args()) {
                (Op::Tuple { .. }, _) => f.write_str(&identifier(name)),
                (Op::Call("parse_json"), [text]) if matches!(text.op(), Op::Field(_)) => {
                    write!(f, "{text}.{}", identifier(name))
                }
                _ => write!(f, "{holder}.{}", identifier(name)),
            },
            (Op::Index, [collection, key]) => write!(f, "{collection}[{key}]"),
            (Op::Element(_), [list]) => write!(f, "element_of({list})"),
            (Op::Not, [inner]) => write!(f, "(NOT {inner})"),
            (Op::And, parts) => write!(
                f,
                "({})",
                membership(parts, Comparison::NotEqual).unwrap_or_else(|| list(parts, " AND "))
            ),
            (Op::Or, parts) => write!(
                f,
                "({})",
                membership(parts, Comparison::Equal).unwrap_or_else(|| list(parts, " OR "))
            ),
            (Op::IsNull, [inner]) => write!(f, "({inner} IS NULL)"),
            (Op::Compare(how), [a, b]) => binary(f, a, how.symbol(), b),
            (Op::Arithmetic(how), [a, b]) => binary(f, a, arithmetic(*how), b),
            (Op::Negate, [inner]) => write!(f, "(- {inner})"),
            (Op::Cast, [inner]) => write!(f, "CAST({inner} AS {})", type_name(self.ty())),
            (Op::Call(function), args) => write!(f, "{function}({})", list(args, ", ")),
            (Op::Choice, _) => {
                f.write_str("CASE")?;
                let mut rest = self;
                while let (Op::Choice, [condition, then, otherwise]) = (rest.op(), rest.args()) {
                    write!(f, " WHEN {condition} THEN {then}")?;
                    rest = otherwise;
                }
                write!(f, " ELSE {rest} END")
            }
            (Op::Null, _) => f.write_str("NULL"),
            // The engine refuses this, so a slip here cannot become a mapping.
            _ => f.write_str("?"),
        }
    }
}

fn real(f: &mut fmt::Formatter<'_>, value: f64, ty: Ty) -> fmt::Result {
    let short = format!("{:?}", value as f32);
    match ty {
        _ if !value.is_finite() => write!(
            f,
            "CAST('{}' AS {})",
            value.to_string().replace("inf", "Infinity"),
            type_name(ty)
        ),
        Ty::Double => write!(f, "{value:?}"),
        _ if short.parse().is_ok_and(|read: f64| read as f32 == value as f32) => {
            write!(f, "CAST({short} AS FLOAT)")
        }
        _ => write!(f, "CAST({value:?} AS FLOAT)"),
    }
}

/// The engine promotes as Java does, so one operand may do without its conversion. A float keeps
/// its own, since in a question a decimal literal beside it would be read as a float.
fn binary(f: &mut fmt::Formatter<'_>, a: &Term, symbol: &str, b: &Term) -> fmt::Result {
    let promoted = |own: &Term| match (own.op(), own.args()) {
        (Op::Integer(value), _) => Some(value.to_string()),
        (Op::Cast, [inner]) if inner.widens_to(own.ty()) && !inner.ty().is_real() => {
            Some(inner.to_string())
        }
        _ => None,
    };
    match (promoted(a), promoted(b)) {
        (_, Some(b)) => write!(f, "({a} {symbol} {b})"),
        (Some(a), None) => write!(f, "({a} {symbol} {b})"),
        (None, None) => write!(f, "({a} {symbol} {b})"),
    }
}

fn membership(parts: &[Term], how: Comparison) -> Option<String> {
    let subject = parts[0].args().first()?;
    let items = parts.iter().map(|part| match part.args() {
        [own, item] if *part.op() == Op::Compare(how) && own == subject && item.is_literal() => {
            Some(item.to_string())
        }
        _ => None,
    });
    let items = items.collect::<Option<Vec<_>>>()?.join(", ");
    Some(format!("{subject} {}IN ({items})", if how == Comparison::Equal { "" } else { "NOT " }))
}

fn arithmetic(how: Arithmetic) -> &'static str {
    match how {
        Arithmetic::Add => "+",
        Arithmetic::Subtract => "-",
        Arithmetic::Multiply => "*",
        Arithmetic::Divide => "/",
        Arithmetic::Remainder => "%",
        _ => "?",
    }
}

fn type_name(ty: Ty) -> String {
    if ty == Ty::Text { "STRING".into() } else { format!("{ty:?}").to_uppercase() }
}
