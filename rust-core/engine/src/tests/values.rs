//! Decimals, dates and times compare as they do in the job.

use serde_json::{Value as Json, json};

use super::support::{batch, graph, schema, translated, tuple};
use crate::explain::check::Possibility;
use crate::lang::expr::{self, Purpose};
use crate::lang::predicate::Predicate;
use crate::lang::time::Zone;
use crate::lang::types::Schema;
use crate::lang::value::Tuple;
use crate::lang::wording;
use crate::model::question::Question;
use crate::{Evaluator, Outcome};

fn types() -> Json {
    json!({
        "price": "decimal", "wide": "decimal", "tiny": "decimal", "vast": "decimal", "total": "decimal",
        "count": "biginteger", "n": "int", "f": "float", "d": "double", "nan": "double",
        "seen": "instant", "early": "instant", "took": "duration", "noon": "datetime", "gap": "datetime",
        "due": "date", "never": "date", "opens": "time", "doc": "string", "boxed": "json",
        "level": "enum(INFO,WARN,ERROR)", "before": {"level": "enum(INFO,WARN,ERROR)"}, "id": "uuid",
    })
}

fn attributes() -> Schema {
    schema(types())
}

fn row() -> Tuple {
    let row = json!({
        "rowtime": 1714996800000i64,
        "price": "19.990", "wide": "12345678901234567890.123456789", "tiny": "1E-400", "vast": "1E+999999999",
        "total": 59.97, "count": "18446744073709551615", "n": 3, "f": 0.1, "d": 0.1, "nan": "NaN",
        "seen": "2024-05-06T12:00:00.0005Z", "early": -0.5, "took": 1500.000001,
        "noon": "2024-05-06T12:00:00.000000001", "gap": "2024-03-31 02:30",
        "due": "2024-05-06", "never": "9999-12-31", "opens": "09:05:00.5",
        "level": "ERROR", "before": {"level": "WARN"}, "id": "0000000a-0000-0000-0000-00000000000b",
        "doc": r#"{"s": "a \"1e999", "p": 19.99, "u": 18446744073709551615, "x": 0.10000000000000001, "e": 1e400}"#,
        "boxed": {"m": {"$erebus.decimal": "0.10000000000000001"}, "at": {"$erebus.datetime": "1714996800000"},
                  "on": {"$erebus.date": "1714953600000"}, "i": {"$erebus.instant": "1714996800000.5"}},
    });
    tuple(row, &attributes())
}

fn parse(text: &str, zone: &str) -> crate::Result<expr::Expr> {
    expr::parse(text, &attributes(), &Zone::named(zone).unwrap(), Purpose::Question)
}

/// As it is asked, and as the job reads it from the channel and evaluates it on a batch.
#[track_caller]
fn check(expected: Outcome, zone: &str, conditions: &[&str]) {
    let recorded = batch(&attributes(), &[row()]);
    for text in conditions {
        let asked = parse(text, zone).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(Predicate::where_true(&asked).test(&row()), expected, "{text}");
        let sent = parse(&asked.to_string(), "UTC").unwrap_or_else(|error| panic!("{error}"));
        let matches = Evaluator::new(&Predicate::where_true(&sent)).evaluate(&recorded);
        let bits =
            matches.map_or((false, false), |m| (m.possibly.value(0), m.certainly().value(0)));
        assert_eq!(bits, (expected != Outcome::No, expected == Outcome::Certainly), "{asked}");
    }
}

#[test]
fn decimals_are_exact_at_any_size() {
    check(
        Outcome::Certainly,
        "UTC",
        &[
            "price * 100 = 1999",
            "price IN (1, 19.99)",
            "price = 19.89 + 0.1",
            "total = n * 19.99",
            "total / n = price",
            "price / 3 BETWEEN 6.66333333333333333333 AND 6.66333333333333333334",
            "price % 1 = 0.99 AND -price % 1 = -0.99",
            "round(price, 1) = 20 AND round(-price - 0.51) = -21 AND round(price, -1) = 20",
            "floor(-price) = -20 AND ceil(price) = 20 AND sign(-tiny) = -1 AND abs(-wide) = wide",
            "coalesce(price, 0.1) * 3 = 59.97",
            "wide = 12345678901234567890.1234567890",
            "wide > 12345678901234567890.123456788",
            "tiny > 0 AND tiny * 1e400 = 1",
            "vast > wide",
            "count = 18446744073709551615 AND count + 1 = 18446744073709551616",
            "count / 2 = 9223372036854775807 AND count % 10 = 5",
            "CAST(count AS STRING) = '18446744073709551615'",
            "CAST(price AS INT) = 19 AND CAST(price AS DOUBLE) = 19.99",
            "price - 19.89 = d AND price - 19.89 = f",
            "price <> nan AND NOT price < nan",
            "d = 0.10000000000000001 AND f = 0.10000000000000001",
            "CASE WHEN n > 5 THEN f ELSE 0.1 END = f",
        ],
    );
    check(
        Outcome::No,
        "UTC",
        &["count = 18446744073709551614", "tiny = 0", "price = 19.990000000000000001"],
    );
    check(Outcome::Possibly, "UTC", &["vast + 1 > 0", "price / 0 = 1", "CAST(count AS LONG) = -1"]);
}

#[test]
fn instants_and_durations_keep_their_nanoseconds() {
    check(
        Outcome::Certainly,
        "Europe/Berlin",
        &[
            "seen > '2024-05-06 14:00' AND seen < '2024-05-06 14:00:00.001'",
            "seen = '2024-05-06 14:00:00.0005' AND seen = '2024-05-06T12:00:00.000500Z'",
            "seen IN ('2024-05-06 14:00', TIMESTAMP '2024-05-06 14:00:00.0005')",
            "seen - rowtime = 0.5 AND seen > rowtime AND rowtime < '2024-05-06 14:00:00.0005'",
            "seen + INTERVAL '1' HOUR = '2024-05-06 15:00:00.0005'",
            "seen / 60000 * 60000 = '2024-05-06 14:00'",
            "CAST(seen AS LONG) = 1714996800000 AND CAST(early AS LONG) = -1",
            "early = '1969-12-31T23:59:59.9995Z'",
            "took > 1500 AND took / 1000 = 1 AND CAST(-took AS LONG) = -1500",
        ],
    );
    check(
        Outcome::No,
        "UTC",
        &["seen = '2024-05-06 12:00'", "rowtime >= '2024-05-06 12:00:00.0005'"],
    );
}

#[test]
fn what_has_no_zone_is_the_same_in_every_zone() {
    for zone in ["UTC", "Europe/Berlin", "-11:00"] {
        check(
            Outcome::Certainly,
            zone,
            &[
                "noon > '2024-05-06 12:00' AND noon = '2024-05-06T12:00:00.000000001'",
                "gap = '2024-03-31 02:30' AND gap = TIMESTAMP '2024-03-31 2:30'",
                "gap IN ('2024-03-31 02:30', '2024-04-01') AND coalesce(gap, '2020-01-01') = gap",
                "gap + INTERVAL '30' MINUTE = '2024-03-31 03:00'",
                "noon - TIMESTAMP '2024-05-06 11:00' > INTERVAL '1' HOUR",
                "due = '2024-5-6' AND due = DATE '2024-05-06' AND due = '2024-05-06 00:00'",
                "due < noon AND CAST(noon AS DATE) = due AND CAST(gap AS TIME) = '02:30'",
                "due LIKE '2024-05-%' AND substring(due, 1, 4) = '2024' AND starts_with(due, '20')",
                "never = '9999-12-31'",
                "opens = '9:05:00.500' AND opens > '09:05' AND opens < '10:00'",
                "boxed.at = '2024-05-06 12:00' AND boxed.on = '2024-05-06' AND boxed.on LIKE '%-06'",
            ],
        );
    }
    check(Outcome::Certainly, "UTC", &["noon > rowtime", "seen - noon < 1", "noon NOT IN (0, 1)"]);
}

#[test]
fn a_zone_is_not_made_up() {
    for (text, complaint) in [
        ("noon = seen", "noon has no time zone"),
        ("noon > rowtime", "noon has no time zone"),
        ("seen - noon > 0", "noon has no time zone"),
        ("noon = '2024-05-06 12:00+02:00'", "not a date or time with no zone"),
        ("opens = '25:00'", "not a time of day"),
        ("due = 5", "it has no time zone"),
        ("noon > 2024-05-06", "this is a subtraction"),
    ] {
        let error = parse(text, "Europe/Berlin").unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn numbers_in_json_keep_their_digits() {
    check(
        Outcome::Certainly,
        "UTC",
        &[
            "doc.p * 100 = 1999 AND doc.x * 3 > 0.2",
            "doc.u = 18446744073709551615 AND doc.u <> 18446744073709551614",
            "doc.s = 'a \"1e999' AND doc.e > 1e308",
            "doc.x = 0.10000000000000001 AND CAST(doc.x AS DOUBLE) = 0.1",
            "boxed.m > 0.1 AND boxed.i > rowtime AND boxed.i = '2024-05-06T12:00:00.0005Z'",
        ],
    );
    // The job may have read the first as a double, and no job knows the question's zone.
    check(
        Outcome::Possibly,
        "UTC",
        &[
            "doc.x = 0.1",
            "doc.x * 3 = 0.3",
            "-doc.x = -0.1",
            "doc.p = 19.990000000000000001",
            "boxed.i > '2024-05-06 12:00'",
            "boxed.at = rowtime",
        ],
    );
}

#[test]
fn enums_and_uuids_compare_as_their_classes_do() {
    check(
        Outcome::Certainly,
        "UTC",
        &[
            "level >= 'WARN' AND 'WARN' < level AND NOT level > 'ERROR'",
            "before.level BETWEEN 'INFO' AND 'ERROR' AND before.level < level",
            "level <> 'error' AND level LIKE 'E%'",
            "id = '0000000A-0000-0000-0000-00000000000B'",
            "id IN ('0000000A-0000-0000-0000-00000000000B')",
        ],
    );
    let error = parse("level > 'WARM'", "UTC").unwrap_err().to_string();
    assert!(error.contains("no constant WARM") && error.contains("did you mean WARN"), "{error}");
}

#[test]
fn values_are_shown_with_all_their_digits_and_read_back() {
    let json = row().attributes.to_json();
    let shown =
        ["price", "wide", "tiny", "count", "seen", "noon", "due", "opens"].map(|name| &json[name]);
    insta::assert_snapshot!(json!(shown), @r#"[19.99,"12345678901234567890.123456789","1e-400","18446744073709551615",1714996800000.5,"2024-05-06T12:00:00.000000001","2024-05-06","09:05:00.5"]"#);
    let again = tuple(json, &attributes());
    for (name, _) in attributes().fields().iter().filter(|(_, ty)| ty.is_exact()) {
        let own = |tuple: &Tuple| crate::lang::eval::field(tuple.attributes.clone(), name);
        assert_eq!(own(&again), own(&row()), "{name}");
    }
    let text = wording::attributes(&row().attributes);
    assert!(
        text.contains("price=19.990 ") && text.contains("seen='2024-05-06T12:00:00.0005Z'"),
        "{text}"
    );
}

#[test]
fn they_are_carried_upstream_through_casts_and_bounds() {
    let job = graph(json!([
        {"name": "S", "kind": "source", "output": {"ms": "long", "at": "instant", "price": "decimal", "text": "string"}},
        {"name": "F", "kind": "filter", "inputs": [{"from": "S"}]},
        {"name": "A", "kind": "aggregate", "window": {"size": 10},
         "inputs": [{"from": "F", "maps": {"at": "ms", "ms": "at", "least": "at_most(price)", "day": "text", "until": "rowtime + 1"}}],
         "output": {"at": "instant", "ms": "long", "least": "decimal", "day": "date", "until": "instant"}},
        {"name": "K", "kind": "sink", "inputs": [{"from": "A"}]},
    ]))
    .unwrap();
    for (asked, upstream) in [
        ("at = '2024-05-06 12:00'", "CAST(ms AS INSTANT) = '2024-05-06T12:00:00Z'"),
        ("ms = 5", "CAST(at AS LONG) = 5"),
        ("least * 100 > 1999", "price * 100 > 1999 OR price IS NULL"),
        ("day = '2024-5-6'", "CAST(text AS DATE) = '2024-05-06'"),
        ("until = 20", "rowtime >= 10 AND rowtime < 20"),
    ] {
        assert_eq!(translated(&job, asked, "F").predicate.to_string(), upstream);
    }
}

#[test]
fn never_is_said_only_where_no_value_lies_between() {
    let job = graph(json!([
        {"name": "S", "kind": "source", "output": types()},
        {"name": "K", "kind": "sink", "inputs": [{"from": "S"}]},
    ]))
    .unwrap();
    for (text, is_never) in [
        ("price > 19.99 AND price <= 19.990", true),
        ("price IN (1, 2.5) AND price NOT IN (1.0, 2.5)", true),
        ("due = '2024-05-06' AND due = '2024-05-07'", true),
        ("seen < '2024-05-06' AND seen > '2024-05-06'", true),
        ("price > 1 AND price < 1.0000000000000002", false),
        ("seen > 5 AND seen < 6", false),
        ("due = '2024-05-06' AND due = '2024-05-06 00:00'", false),
        ("n NOT IN (99999999999999999999)", false),
        ("boxed.at = '2024-05-06 12:00' AND boxed.at = '2024-05-06T12:00:00'", false),
    ] {
        let question = Question::new(&job, text, None, &Zone::default()).unwrap();
        assert_eq!(Possibility::of(&job, &question, false).never.is_some(), is_never, "{text}");
    }
}
