//! The vectorised evaluator, the printer and the file format, each against the row evaluator.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use super::support::{batch, predicate, schema, seeded, through_a_file};
use crate::lang::batch::Batch;
use crate::lang::expr::{self, Purpose};
use crate::lang::time::Zone;
use crate::lang::types::{ExactType, Schema, Type};
use crate::lang::value::{Tuple, Value};
use crate::{Evaluator, Outcome};

fn attributes() -> Schema {
    schema(json!({
        "i": "int", "l": "long", "f": "float", "d": "double", "b": "boolean", "s": "string",
        "pos": {"lane": "int", "end": "string", "secret": "redacted"},
        "vids": ["long"], "tags": ["string", "double"], "hidden": "redacted",
        "m": "decimal", "big": "biginteger", "t": "instant", "day": "date",
    }))
}

fn value(ty: &Type) -> BoxedStrategy<Value> {
    let reals =
        || select(&[0.0, -0.0, 0.1, 0.5, -0.5, 2.5, -2.5, 3.0, 1e19, f64::NAN, f64::INFINITY][..]);
    let present = match ty {
        Type::Boolean => any::<bool>().prop_map(Value::Boolean).boxed(),
        Type::Int => prop_oneof![6 => -3..4, 1 => select(&[i32::MIN, i32::MAX][..])]
            .prop_map(Value::Int)
            .boxed(),
        Type::Long => {
            prop_oneof![6 => -3..4i64, 1 => select(&[i64::MIN, i64::MAX, 1 << 53 | 1][..])]
                .prop_map(Value::Long)
                .boxed()
        }
        Type::Float => reals().prop_map(|v| Value::Float(v as f32)).boxed(),
        Type::Double => reals().prop_map(Value::Double).boxed(),
        Type::String => {
            select(&["", "a", "ab", "it's", "\0", "\u{ffff}", "😀", "2", r#"{"k": 1}"#][..])
                .prop_map(Value::text)
                .boxed()
        }
        Type::Exact(exact) => {
            let texts: &[&str] = match exact {
                ExactType::Decimal => &["0", "0.10", "-2.5", "3", "1e-400", "9007199254740993.5"],
                ExactType::BigInteger => &["0", "-2", "3", "18446744073709551616"],
                ExactType::Date => &["1969-12-31", "2024-05-06"],
                _ => &["0", "-0.5", "0.1", "3", "5000000000.000001"],
            };
            let ty = ty.clone();
            select(texts).prop_map(move |text| Value::from_json(&json!(text), &ty).unwrap()).boxed()
        }
        Type::List(element) => {
            prop::collection::vec(value(element), 0..3).prop_map(|v| Value::List(v.into())).boxed()
        }
        Type::Map(k, v) => prop::collection::vec((value(k), value(v)), 0..3)
            .prop_map(|v| Value::Map(v.into()))
            .boxed(),
        Type::Struct(schema) => object(schema, value),
        _ => return Just(Value::Unknown).boxed(),
    };
    prop_oneof![7 => present, 1 => Just(Value::Null)].boxed()
}

fn object(schema: &Schema, value: fn(&Type) -> BoxedStrategy<Value>) -> BoxedStrategy<Value> {
    let fields: Vec<_> =
        schema.fields().iter().map(|(name, ty)| (Just(name.clone()), value(ty))).collect();
    fields.prop_map(|fields| Value::Struct(fields.into())).boxed()
}

fn tuples() -> impl Strategy<Value = Vec<Tuple>> {
    let attributes =
        object(&attributes(), |ty| prop_oneof![12 => value(ty), 1 => Just(Value::Unknown)].boxed());
    let tuple = (prop::option::weighted(0.99, 0..12i64), attributes);
    // Around 64 rows, where the kernels go from whole words to the remainder.
    prop::collection::vec(
        tuple.prop_map(|(rowtime, attributes)| Tuple { rowtime, attributes }),
        1..140,
    )
}

/// Fills each `{}` of a randomly chosen form with one of `parts`.
fn filled(
    forms: &'static [&'static str],
    parts: [BoxedStrategy<String>; 2],
) -> BoxedStrategy<String> {
    (select(forms), parts)
        .prop_map(|(form, [a, b])| form.replacen("{}", &a, 1).replacen("{}", &b, 1))
        .boxed()
}

fn conditions() -> BoxedStrategy<String> {
    let words = |words: &'static [&'static str]| select(words).prop_map(String::from).boxed();
    let number = words(&[
        "i",
        "l",
        "f",
        "d",
        "pos.lane",
        "rowtime",
        "0",
        "1",
        "-2",
        "3",
        "0.1",
        "-0.5",
        "2147483647",
        "5000000000",
        "vids[1]",
        "tags['a']",
        "cardinality(vids)",
        "length(s)",
        "hidden",
        "s.k",
        "m",
        "big",
        "t",
        "0.10000000000000000001",
    ]);
    let number = number.prop_recursive(2, 6, 2, |inner| {
        let forms = &[
            "({} + {})",
            "({} - {})",
            "({} * {})",
            "({} / {})",
            "({} % {})",
            "-({})",
            "abs({})",
            "sign({})",
            "round({})",
            "floor({})",
            "ceil({})",
            "CAST({} AS INT)",
            "CAST({} AS FLOAT)",
            "CAST({} AS LONG)",
            "coalesce({}, {})",
            "greatest({}, {})",
            "CASE WHEN b THEN {} ELSE {} END",
        ];
        filled(forms, [inner.clone(), inner])
    });
    let number = number.boxed();
    let text = words(&[
        "s",
        "s",
        "pos.end",
        "'a'",
        "'it''s'",
        "'😀'",
        "upper(s)",
        "s || 'b'",
        "pos.secret",
    ]);
    let leaf = prop_oneof![
        5 => filled(
            &["{} < {}", "{} <= {}", "{} = {}", "{} <> {}", "{} >= {}", "{} > {}", "{} IN (1, 3, -2)", "{} NOT IN (0.5, NULL)", "{} IN (0.1, 0, 2.5)",
              "{} BETWEEN {} AND 3", "{} IS NULL", "any_match(vids, v -> v > {})", "{} IS DISTINCT FROM {}"],
            [number.clone(), number]),
        2 => filled(&["{} < {}", "{} = {}", "{} >= {}", "{} IN ('a', '')", "{} LIKE 'a%'", "{} NOT LIKE '_'", "{} IS NOT NULL"], [text.clone(), text]),
        2 => words(&["b", "b = FALSE", "b IS NOT TRUE", "pos IS NULL", "rowtime >= 3", "rowtime < 9", "rowtime <> 5", "rowtime IN (1, 7)", "day < '2024-5-6'", "t >= 0.1"]),
    ];
    let combined = |inner: BoxedStrategy<String>| {
        filled(&["({} AND {})", "({} OR {})", "NOT ({})"], [inner.clone(), inner])
    };
    leaf.prop_recursive(3, 8, 2, combined).boxed()
}

fn comparisons_of_integers() -> BoxedStrategy<String> {
    let operand =
        select(&["i", "l", "i", "l", "2", "-1", "0.5", "3000000000", "CAST(l AS INT)"][..])
            .prop_map(String::from)
            .boxed();
    let forms = &[
        "{} < {}",
        "{} <= {}",
        "{} = {}",
        "{} <> {}",
        "{} > {}",
        "{} IN (1, 3)",
        "{} IN (2.0, 0.5)",
    ];
    filled(forms, [operand.clone(), operand])
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn vectorised_equals_row_by_row(text in conditions(), tuples in tuples()) {
        let predicate = predicate(&text, &attributes()).unwrap();
        let matches = Evaluator::new(&predicate).evaluate(&batch(&attributes(), &tuples));
        for (row, tuple) in tuples.iter().enumerate() {
            let bits = matches.as_ref().map_or((false, false), |m| (m.possibly.value(row), m.certainly().value(row)));
            let expected = predicate.test(tuple);
            prop_assert_eq!(bits, (expected >= Outcome::Possibly, expected == Outcome::Certainly), "{:?}", tuple);
        }
    }

    #[test]
    fn a_blocks_bounds_never_rule_out_a_match(
        texts in [conditions(), comparisons_of_integers(), comparisons_of_integers()],
        tuples in tuples(),
    ) {
        let schema = attributes();
        let [any, one, other] = texts;
        for text in [format!("{one} AND {any}"), format!("{one} OR NOT {other}"), any, one] {
            let predicate = predicate(&text, &schema).unwrap();
            for few in tuples.chunks(2) {
                let block = batch(&schema, few).pack();
                let bounds = |name: &str| block.columns[schema.position(name)? + 1].bounds;
                let is_allowed = predicate.terms.iter().any(|term| term.formula.allows(&bounds));
                prop_assert!(is_allowed || few.iter().all(|it| predicate.test(it) < Outcome::Possibly), "{}", text);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    /// Questions travel to the job as printed text.
    #[test]
    fn printed_text_means_the_same(text in conditions(), tuples in tuples()) {
        let parse = |text: &str| expr::parse(text, &attributes(), &Zone::default(), Purpose::Question).unwrap();
        let (original, printed) = (parse(&text), parse(&parse(&text).to_string()));
        for tuple in &tuples {
            prop_assert_eq!(original.evaluate(tuple), printed.evaluate(tuple), "{}", original);
        }
    }

    #[test]
    fn splitting_off_time_and_pushing_negation_change_nothing(text in conditions(), tuples in tuples()) {
        let expr = expr::parse(&text, &attributes(), &Zone::default(), Purpose::Question).unwrap();
        let predicate = predicate(&text, &attributes()).unwrap();
        for tuple in tuples.iter().filter(|tuple| tuple.rowtime.is_some()) {
            match (expr.evaluate(tuple), predicate.test(tuple)) {
                (Value::Unknown, outcome) => prop_assert_ne!(outcome, Outcome::Certainly),
                (value, outcome) => prop_assert_eq!(outcome, Outcome::from(value == Value::Boolean(true))),
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn tuples_survive_merging_and_the_channel(first in tuples(), second in tuples()) {
        let parts = [&first, &second].map(|tuples| Arc::new(batch(&attributes(), tuples)));
        let merged = Arc::new(Batch::concat(&parts).unwrap());
        let read = through_a_file(&[&merged, &parts[0]], &attributes()).unwrap();
        let read: Vec<_> = read.iter().flat_map(|batch| batch.tuples()).collect();
        prop_assert_eq!(read, [first.clone(), second, first].concat());
    }
}
