//! Boxes, `Math`, and the time classes that are recorded as milliseconds.
//!
//! `exp`, `log`, `pow` and the like are left out: their last digit differs between libraries.

use crate::jvm::class::{Call, Dispatch};
use crate::jvm::value::{Value, primitive_of};
use crate::term::{Arithmetic, Op, Term, Ty};

const MILLIS: [(&str, i64); 5] = [
    ("Millis", 1),
    ("Seconds", 1_000),
    ("Minutes", 60_000),
    ("Hours", 3_600_000),
    ("Days", 86_400_000),
];

pub(super) fn model(call: &Call, arguments: &[Value]) -> Option<Value> {
    match (&*call.owner, call.dispatch, arguments) {
        ("java/lang/Math" | "java/lang/StrictMath", ..) => {
            math(&call.name, &arguments.iter().map(Value::term).collect::<Option<Vec<_>>>()?)
        }
        (owner, Dispatch::Static, _) if primitive_of(owner).is_some() => {
            of_box_class(call, arguments)
        }
        (_, Dispatch::Virtual, [own @ Value::Plain(class, term), rest @ ..])
            if primitive_of(class).is_some() =>
        {
            match (&*call.name, rest) {
                ("compareTo", [Value::Plain(other, b)]) if other == class => order(term, b),
                ("byteValue" | "shortValue", []) if call.returns() != primitive_of(class)?.0 => {
                    None
                }
                (name, []) if name.ends_with("Value") => Some(own.clone().adapted(call.returns())),
                _ => None,
            }
        }
        _ => time(call, arguments),
    }
}

/// Decimal numbers are left out, as their boxes order NaN and the zeros in a way of their own.
fn order(a: &Term, b: &Term) -> Option<Value> {
    matches!(a.ty(), Ty::Int | Ty::Long)
        .then(|| Value::Primitive(Term::new(Op::Order(0), vec![a.clone(), b.clone()], Ty::Int)))
}

fn of_box_class(call: &Call, arguments: &[Value]) -> Option<Value> {
    let (descriptor, ty) = primitive_of(&call.owner)?;
    let parsed = |text: &Value| {
        Some(Value::Primitive(
            text.as_text().filter(|_| ty != Ty::Text && ty != Ty::Boolean)?.cast(ty),
        ))
    };
    match (&*call.name, arguments) {
        ("valueOf", [own @ Value::Primitive(_)]) => Some(own.clone().boxed(descriptor)),
        ("valueOf", [text]) => Some(parsed(text)?.boxed(descriptor)),
        (name, [text]) if name.starts_with("parse") && !name.contains("Unsigned") => parsed(text),
        ("compare", [Value::Primitive(a), Value::Primitive(b)]) => order(a, b),
        ("isNaN", [Value::Primitive(own)]) => {
            Some(Value::flag(&Term::compare(crate::term::Comparison::NotEqual, own, own)))
        }
        ("sum", [Value::Primitive(a), Value::Primitive(b)]) => math("addExact", &[a, b]),
        ("min" | "max", [Value::Primitive(a), Value::Primitive(b)]) => math(&call.name, &[a, b]),
        _ => None,
    }
}

fn math(name: &str, arguments: &[&Term]) -> Option<Value> {
    let ty = arguments.first()?.ty();
    let unary = |function| Term::call(function, [arguments[0]], ty);
    Some(Value::Primitive(match (name, arguments) {
        ("abs", [_]) => unary("abs"),
        ("floor", [_]) => unary("floor"),
        ("ceil", [_]) => unary("ceil"),
        ("sqrt", [_]) => unary("sqrt"),
        ("signum", [_]) => unary("sign"),
        ("round", [own]) => {
            Term::call("round", [own], if ty == Ty::Float { Ty::Int } else { Ty::Long })
        }
        ("min", [a, b]) => Term::call("least", [a, b], ty),
        ("max", [a, b]) => Term::call("greatest", [a, b], ty),
        ("toIntExact", [own]) => own.cast(Ty::Int),
        ("addExact", [a, b]) => Term::arithmetic(Arithmetic::Add, a, b),
        ("subtractExact", [a, b]) => Term::arithmetic(Arithmetic::Subtract, a, b),
        ("multiplyExact", [a, b]) => Term::arithmetic(Arithmetic::Multiply, a, &b.cast(ty)),
        ("floorMod", [a, b]) => {
            let modulus = b.as_integer().filter(|modulus| (1..1 << 30).contains(modulus))?;
            let remainder = |of: &Term| Term::arithmetic(Arithmetic::Remainder, of, &b.cast(ty));
            remainder(&remainder(a).plus(modulus)).cast(b.ty())
        }
        _ => return None,
    }))
}

fn time(call: &Call, arguments: &[Value]) -> Option<Value> {
    let scaled = |amount: &Term, unit: &str| {
        let (_, millis) = MILLIS.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit))?;
        if *millis == 1 {
            Some(amount.clone())
        } else {
            amount.as_integer()?.checked_mul(*millis).map(|all| Term::integer(all, Ty::Long))
        }
    };
    match (&*call.owner, &*call.name, arguments) {
        ("java/time/Instant", "ofEpochMilli", [Value::Primitive(millis)]) => {
            Some(Value::Plain(call.owner.clone(), millis.clone()))
        }
        ("java/time/Duration", name, [Value::Primitive(amount)]) => {
            Some(Value::Plain(call.owner.clone(), scaled(amount, name.strip_prefix("of")?)?))
        }
        ("java/time/Instant", "toEpochMilli", [Value::Plain(_, millis)])
        | ("java/time/Duration", "toMillis", [Value::Plain(_, millis)]) => {
            // What is recorded has the nanoseconds too.
            let whole = millis.wrapped(Op::Cast, Ty::Long);
            Some(Value::Primitive(if millis.is_literal() { millis.clone() } else { whole }))
        }
        (
            "java/util/concurrent/TimeUnit",
            "toMillis",
            [Value::Plain(_, unit), Value::Primitive(amount)],
        ) => {
            scaled(amount, &unit.as_text()?.replace("MILLISECONDS", "Millis")).map(Value::Primitive)
        }
        _ => None,
    }
}
