use insta::assert_snapshot;
use serde_json::json;

use super::support::{predicate, schema, tuple};
use crate::Outcome;
use crate::lang::expr::{self, Purpose};
use crate::lang::time::Zone;
use crate::lang::types::Schema;

fn attributes() -> Schema {
    schema(json!({
        "house": "int", "plugUsage": "long", "ratio": "float", "nan": "double", "none": "int", "name": "string",
        "doc": "string", "pos": {"lane": "int", "left": "int"}, "vids": ["long"], "tags": ["string", "string"],
        "ssn": "redacted", "end": "long", "interval": "int", "user": "string", "date": "string", "Id": "int", "ID": "int",
    }))
}

#[track_caller]
fn check(expected: Outcome, conditions: &[&str]) {
    let row = json!({
        "rowtime": 1377986400000i64, "house": 14, "plugUsage": -7, "ratio": 0.1, "nan": "NaN", "name": "O'Hara 😀",
        "doc": r#"{"user": {"id": 9007199254740993, "tags": ["x"]}}"#, "pos": {"lane": 4, "left": 1}, "vids": [2, 4],
        "tags": {"k": "v"}, "end": 5, "interval": 6, "user": "u", "date": "d", "Id": 1, "ID": 2,
    });
    let row = tuple(row, &attributes());
    for text in conditions {
        let parsed = predicate(text, &attributes()).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(parsed.test(&row), expected, "{text}");
        assert_eq!(
            predicate(&parsed.to_string(), &attributes()).unwrap().test(&row),
            expected,
            "{parsed}"
        );
    }
}

#[test]
fn arithmetic_is_javas() {
    check(
        Outcome::Certainly,
        &[
            "plugUsage / 2 = -3",
            "plugUsage % 3 = -1",
            "mod(house, 4) = 2",
            "round(-2.5) = -2",
            "round(2.5) = 3",
            "round(0.49999999999999994) = 0",
            "round(nan) = 0",
            "house * 2147483647 = -14",
            "house * 2147483647L > 0",
            "-0.0 = 0.0",
            "ratio = 0.1",
            "ratio IN (0.1, 0.2)",
            "CAST(-2.9 AS INT) = -2",
            "nan <> nan",
            "NOT nan < 1",
            "abs(-9223372036854775808) < 0",
            "round(house / 3.0, 2) = 4.67",
            "'😀' < '\u{ffff}'",
        ],
    );
    check(Outcome::No, &["nan >= 1", "nan = nan", "greatest(1, nan) = 1"]);
}

#[test]
fn null_is_a_value_with_three_valued_logic() {
    check(
        Outcome::No,
        &["none = 1", "NOT none = 1", "house NOT IN (1, NULL)", "none + 1 > 0", "tags['x'] = 'v'"],
    );
    check(
        Outcome::Certainly,
        &[
            "none IS NULL",
            "none = 1 OR house = 14",
            "NOT (none = 1 AND house = 0)",
            "coalesce(none, 3) = 3",
            "none IS DISTINCT FROM 1",
            "(none = 1) IS NOT TRUE",
            "nullif(house, 14) IS NULL",
            "vids[3] IS NULL",
        ],
    );
}

#[test]
fn what_cannot_be_known_is_possible_either_way() {
    check(
        Outcome::Possibly,
        &[
            "ssn = '1'",
            "NOT ssn = '1'",
            "ssn IS NULL",
            "ssn.area > 1",
            "house / 0 = 1",
            "name.first = 'x'",
            "doc.user.id = 'x'",
        ],
    );
    check(Outcome::Certainly, &["ssn = '1' OR house = 14"]);
    check(Outcome::No, &["ssn = '1' AND house = 15"]);
}

#[test]
fn strings_collections_and_paths() {
    check(
        Outcome::Certainly,
        &[
            "name LIKE 'O''H%a _'",
            "name ILIKE 'o%'",
            "'5%' LIKE '5!%' ESCAPE '!'",
            "name NOT LIKE '%x%'",
            "length(name) = 9",
            "substring(name, 3, 2) = 'Ha'",
            "substring(name FROM 8) = '😀'",
            "position('H' IN name) = 3",
            "trim(' a ') || 'b' = 'ab'",
            "starts_with(lower(name), 'o')",
            "replace(name, 'a', '') = 'O''Hr 😀'",
            "pos.lane IN (0, 4)",
            "tags['k'] = 'v'",
            "tags.k = 'v'",
            "vids[1] = 2",
            "contains(vids, 4)",
            "any_match(vids, a -> contains(vids, 2 * a) AND NOT contains(vids, a + 1))",
            "all_match(vids, v -> v % 2 = 0)",
            "cardinality(vids) = 2",
            "any_match(vids, a -> any_match(vids, b -> b = 2 * a))",
            "doc.user.id = 9007199254740993",
            "doc.user.id <> 9007199254740992",
            "doc.user.tags[1] = 'x'",
            "doc.absent IS NULL",
            "CASE house WHEN 14 THEN 'a' ELSE 'b' END = 'a'",
            "CAST(house AS STRING) = '14'",
        ],
    );
}

#[test]
fn conditions_are_read_as_people_type_them() {
    check(
        Outcome::Certainly,
        &[
            "HOUSE = 14 and PLUGUSAGE < 0",
            "house == 14",
            "house != 1",
            "WHERE house = 14;",
            "\u{feff}house = 14\r\n",
            "`house` = \"house\"",
            "end = 5 AND interval > 5 AND user = 'u' AND date = 'd' AND pos.left = 1",
            "CASE WHEN end > 1 THEN end ELSE 0 END = 5",
            "Id = 1 AND ID = 2",
            "house = 14 -- the broken one",
            "rowtime = '2013-08-31 22:00'",
            "rowtime >= TIMESTAMP '2013-08-31 23:00' - INTERVAL '1' HOUR",
            "rowtime BETWEEN '2013-08-31' AND '2013-09-01T00:00+02:00'",
        ],
    );
}

fn refusal(text: &str) -> String {
    predicate(
        text,
        &schema(
            json!({"house": "int", "plugUsage": "long", "name": "string", "pos": {"lane": "int"}}),
        ),
    )
    .unwrap_err()
    .to_string()
}

#[test]
fn an_error_has_its_position_and_what_would_be_accepted() {
    assert_snapshot!(refusal("house = 14 AND plugUsge < 30"), @"
    no field is named plugUsge (column 16)
        house = 14 AND plugUsge < 30
                       ^^^^^^^^
      help: did you mean plugUsage? The fields are house, plugUsage, name, pos
    ");
    assert_snapshot!(refusal("name = 'é' AND\n  pos.lame = 1"), @"
    no field is named lame (line 2, column 7)
          pos.lame = 1
              ^^^^
      help: did you mean lane? The fields are lane
    ");
    assert_snapshot!(refusal("house = '14'"), @"
    cannot compare house (int) with '14' (string) (column 1)
        house = '14'
        ^^^^^^^^^^^^
      help: numbers compare with numbers, as in x = 14, and strings with strings, as in s = '14'
    ");
    assert_snapshot!(refusal("1 < house < 5"), @"
    cannot compare 1 < house (boolean) with 5 (int) (column 1)
        1 < house < 5
        ^^^^^^^^^^^^^
      help: write a < b AND b < c, or use BETWEEN
    ");
    assert_snapshot!(refusal("name = \"Ann\""), @r#"
    no field is named Ann (column 8)
        name = "Ann"
               ^^^^^
      help: text takes single quotes: 'Ann'
    "#);
    assert_snapshot!(refusal("house + 1"), @"
    expected a condition, found house + 1 (int) (column 1)
        house + 1
        ^^^^^^^^^
      help: compare it with something, as in x > 0 or x = 'a'
    ");
    assert_snapshot!(refusal("house = NULL"), @"
    a comparison with NULL is never true (column 1)
        house = NULL
        ^^^^^^^^^^^^
      help: write IS NULL or IS NOT NULL
    ");
    assert_snapshot!(refusal("rond(house) = 1"), @"
    no function is named rond (column 1)
        rond(house) = 1
        ^^^^
      help: did you mean round? The functions are abs, sign, round, floor, ceil, ceiling, sqrt, exp, ln, log10, power, pow, least, greatest, coalesce, ifnull, nullif, lower, upper, trim, length, char_length, substring, concat, replace, locate, starts_with, ends_with, split_part, fold_case, cardinality, parse_json, has_key, mod, contains, any_match, all_match, count_match
    ");
    assert_snapshot!(refusal("abs(name) = 1"), @"
    abs takes one number, but was given name (string) (column 5)
        abs(name) = 1
            ^^^^
    ");
    assert_snapshot!(refusal("house = 1 && house = 2"), @"
    unexpected && (column 11)
        house = 1 && house = 2
                  ^^
      help: write AND
    ");
    assert_snapshot!(refusal("house = 14 AND"), @"
    expected an expression, found the end (column 15)
        house = 14 AND
                      ^
    ");
    assert_snapshot!(refusal("name = 'open"), @"
    unterminated string literal (column 8)
        name = 'open
               ^
    ");
    assert_snapshot!(refusal("rowtime > '31/08/2013'"), @"
    '31/08/2013' is not a date or time (column 11)
        rowtime > '31/08/2013'
                  ^^^^^^^^^^^^
      help: write 2013-08-31 22:00, 2013-08-31T22:00:00+02:00, 2013-08-31, or epoch milliseconds
    ");
    assert_snapshot!(refusal("name = '\u{1b}[2J' house"), @r"
    expected an operator or the end, found house (column 15)
        name = '\u{1b}[2J' house
                           ^^^^^
      help: join conditions with AND or OR, and put text and dates in single quotes
    ");
    assert_snapshot!(refusal(" "), @"
    the condition is empty
      help: write one such as house = 14, or TRUE for any result
    ");
    assert_snapshot!(refusal("rowtime < 2013-09-02"), @"
    this is a subtraction, not a date (column 11)
        rowtime < 2013-09-02
                  ^^^^^^^^^^
      help: put a date in quotes, as in '2013-08-31'
    ");
    assert_snapshot!(predicate("id = 1", &attributes()).unwrap_err(), @"
    id is ambiguous (column 1)
        id = 1
        ^^
      help: write Id or ID
    ");
}

#[test]
fn long_conditions_are_taken_and_endless_ones_refused() {
    let joined = |count: usize, part: &str, joint: &str| vec![part; count].join(joint);
    check(
        Outcome::Certainly,
        &[
            &joined(1500, "house = 14", " OR "),
            &format!("house IN ({}, 14)", joined(20_000, "1", ", ")),
        ],
    );
    for (text, limit) in [
        (joined(3000, "house = 14", " OR "), "4000 operators"),
        (joined(3000, "1", " + "), "nests too deeply"),
        (format!("{}house = 1{}", "(".repeat(5000), ")".repeat(5000)), "40 levels"),
        (" ".repeat(600_000), "512 KB"),
    ] {
        assert!(refusal(&text).contains(limit), "{}", refusal(&text));
    }
}

#[test]
fn many_time_conditions_stay_small_and_print_within_the_limits() {
    let each = |count: i64, part: fn(i64) -> String, joint: &str| {
        (0..count).map(part).collect::<Vec<_>>().join(joint)
    };
    for text in [
        format!(
            "({}) AND pos.lane = 4",
            each(900, |n| format!("rowtime > {n} AND house = {n}"), " OR ")
        ),
        each(400, |n| format!("(rowtime > {n} OR house = {n})"), " AND "),
        each(1100, |n| format!("rowtime BETWEEN {} AND {}", 3 * n, 3 * n + 1), " OR "),
        format!("rowtime IN ({}) AND house = 1", each(5000, |n| (2 * n).to_string(), ", ")),
    ] {
        let parse = |text: &str| {
            expr::parse(text, &attributes(), &Zone::default(), Purpose::Question).unwrap()
        };
        let sent = parse(&text).to_string();
        assert_eq!(parse(&sent).size(), parse(&text).size());
        assert!(predicate(&sent, &attributes()).unwrap().to_string().len() < 8 * text.len());
    }
}

#[test]
fn a_value_of_any_type_can_be_given_as_unknown() {
    let unknown = json!({"$unknown": true});
    let row = tuple(
        json!({"house": unknown, "pos": unknown, "tags": unknown, "vids": unknown}),
        &attributes(),
    );
    for text in ["house = 1", "pos.lane = 1", "tags['k'] = 'v'", "vids[1] = 1"] {
        assert_eq!(predicate(text, &attributes()).unwrap().test(&row), Outcome::Possibly, "{text}");
    }
}

#[test]
fn a_tuple_may_be_written_flat_and_in_another_case() {
    let schema = schema(json!({"house": "int", "pos": {"lane": "int", "seg": "int"}}));
    assert_eq!(
        tuple(json!({"House": 1, "pos.lane": 4, "POS.seg": 2}), &schema),
        tuple(json!({"house": 1, "pos": {"lane": 4, "seg": 2}}), &schema)
    );
}
