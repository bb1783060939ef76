//! At and past each limit of `rust-core/engine/LIMITS.md`.

use serde_json::{Value as Json, json};

use super::rig::Rig;
use super::support::{batch, graph, predicate, schema, translated, tuple};
use crate::lang::eval::{Evaluator, Fuel};
use crate::lang::time::Zone;
use crate::model::checked::Checked;
use crate::model::graph::Graph;
use crate::model::question::Question;
use crate::model::request::{MAX_ACTIVE, Request};
use crate::record::matcher::Matcher;
use crate::version::{parse, to_json};
use crate::{Outcome, Result};

/// A JVM's thread has 900 KB to spare, and without optimisation the parser's frames are five times
/// as large. For the real limit, run `STACK_KB=900 cargo test --release`.
fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    let kb: usize = std::env::var("STACK_KB").map_or(4_500, |kb| kb.parse().unwrap());
    std::thread::Builder::new().stack_size(kb << 10).spawn(test).unwrap().join().unwrap();
}

fn attributes() -> Json {
    json!({"id": "long", "s": "string", "b": "boolean", "list": ["int"]})
}

/// A source, filters F1 and so on, and a sink.
fn chain(operators: usize) -> Result<Graph> {
    let mut all = vec![json!({"name": "F0", "kind": "source", "output": attributes()})];
    all.extend((1..operators).map(|at| {
        let kind = if at + 1 == operators { "sink" } else { "filter" };
        json!({"name": format!("F{at}"), "kind": kind, "inputs": [{"from": format!("F{}", at - 1)}]})
    }));
    graph(all.into())
}

fn each(count: usize, part: impl Fn(usize) -> String, joint: &str) -> String {
    (0..count).map(part).collect::<Vec<_>>().join(joint)
}

fn nested(count: usize, before: &str, core: &str, after: &str) -> String {
    format!("{}{core}{}", before.repeat(count), after.repeat(count))
}

/// As an operator takes up a file, and evaluates it on one tuple: whether that possibly matches.
fn offered(changes: Json) -> std::result::Result<bool, String> {
    let graph = chain(3).unwrap();
    let mut file = json!({
        "version": 1, "id": "q", "asked_at": 0, "asked_as": "", "predicate": "TRUE", "of": "F2",
        "of_input": true, "zone": "UTC", "notes": [],
    });
    file.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    let question = parse::<Request>(file.to_string().as_bytes())
        .and_then(|request| Checked::new(&graph, &request.errand))
        .map_err(|error| error.to_string())?;
    let schema = schema(attributes());
    let one = tuple(json!({"rowtime": 5, "id": 7, "s": "a", "b": true, "list": [1]}), &schema);
    let search = Matcher::new(&graph, 0, &question.translate(&graph)[0]);
    Ok(search.matches(&batch(&schema, &[one])).is_some_and(|matches| matches.count() == 1))
}

fn asked(text: &str) -> std::result::Result<bool, String> {
    offered(json!({"predicate": text}))
}

fn assert_refused(outcome: std::result::Result<bool, String>, words: &str) {
    let refusal = outcome.expect_err(words);
    assert!(refusal.contains(words) && refusal.len() < 5_000, "{words}: {refusal:.300}");
}

#[test]
fn a_predicate_is_taken_at_each_limit_and_refused_just_past_it() {
    type Text = fn(usize) -> String;
    let cases: [(Text, usize, &str); 5] = [
        (|n| format!("s <> '{}'", "x".repeat(n - 7)), 512 * 1024, "512 KB"),
        (
            |n| format!("id IN (7,{})", each(n - 1, |at| format!("-{at}"), ",")),
            50_000,
            "50000 items",
        ),
        (|n| each(n + 1, |_| "b".into(), " OR "), 4_000, "4000 operators"),
        (|n| format!("id{} > 0", " + 1".repeat(n - 2)), 100, "100 operations deep"),
        (|n| nested(n, "(", "id = 7", ")"), 37, "40 levels"),
    ];
    on_small_stack(move || {
        for (text, limit, words) in cases {
            assert_eq!(asked(&text(limit)), Ok(true), "{words}");
            assert_refused(asked(&text(limit + 1)), words);
        }
    });
}

#[test]
fn what_people_bring_fits() {
    on_small_stack(|| {
        let uuid = |at| format!("'{at:08x}-0000-4000-8000-000000000000'");
        assert_eq!(asked(&format!("s IN ({}, 'a')", each(10_000, uuid, ", "))), Ok(true));
        let alternative = |at| format!("(id = {at} AND s LIKE 'a%' AND list[1] > 0)");
        assert_eq!(asked(&each(500, alternative, " OR ")), Ok(true));

        let long = chain(2_000).unwrap();
        let ids = format!("id IN ({})", each(10_000, |at| at.to_string(), ", "));
        assert_eq!(translated(&long, &ids, "F1").predicate.to_string(), ids);
        let ored = each(500, |at| format!("id = {at}"), " OR ");
        Question::new(&long, &ored, None, &Zone::default()).unwrap();
    });
}

#[test]
fn a_graph_and_a_question_about_it_have_limits() {
    on_small_stack(|| {
        let longest = chain(10_000).unwrap();
        assert_eq!(translated(&longest, "id = 7", "F1").distance, 9_998);
        assert!(chain(10_001).unwrap_err().message().contains("10000 operators"));

        let ask = |count| {
            let text = each(count, |at| format!("id = {at}"), " OR ");
            Question::new(&longest, &text, None, &Zone::default())
        };
        ask(166).unwrap();
        assert!(ask(167).unwrap_err().message().contains("too large for a job with 9999 inputs"));
    });
}

#[test]
fn no_shape_of_text_overflows_the_stack_or_grows_without_bound() {
    on_small_stack(|| {
        let around = [
            ("NOT ", ""),
            ("- ", ""),
            ("abs(", ")"),
            ("s.abs(", ")"),
            ("floor(", ")"),
            ("trim(", ")"),
            ("list[", "]"),
            ("CAST(", " AS INT)"),
            ("CASE WHEN ", " THEN b END"),
            ("CASE ", ""),
            ("position(", " IN s)"),
            ("substring(", " FROM 1)"),
            ("INTERVAL ", ""),
            ("b IN (", ")"),
            ("(select ", ")"),
            ("any_match(list, v -> ", ")"),
            ("v -> ", ""),
            ("[", "]"),
            ("CAST(b AS ARRAY<", ">)"),
            ("(", " IS DISTINCT FROM b)"),
            ("(", " BETWEEN b AND b)"),
            ("", "::INT"),
            ("", " IS NULL"),
            ("", " = b"),
            ("", ".b"),
            ("", "[1]"),
            ("", " || s"),
            ("", " IN (b)"),
        ];
        for (before, after) in around {
            for count in [12, 28, 95, 1_300, 1_990, 3_990] {
                let outcome = asked(&nested(count, before, "b", after));
                assert!(count < 1_000 || outcome.is_err(), "{before} {after}");
                assert!(asked(&nested(count, before, "?", after)).is_err());
            }
        }
        // The deepest calls, and within them the longest chain, which the parser drops on an error.
        let chain = each(3_900, |_| "b OR".into(), " ");
        assert_refused(asked(&nested(36, "abs(", &chain, ")")), "expected");
        assert_refused(asked(&format!("CAST(b AS DOUBLE{})", "[]".repeat(3_900))), "expected )");
        let long = "x".repeat(200_000);
        assert_refused(
            asked(&format!("'{long}' IN ({})", each(9_000, |_| "s".into(), ","))),
            "too large",
        );
        assert_refused(asked(&format!("{long} = 1")), "no field is named");
        let times = each(30_000, |at| (2 * at + 1).to_string(), ",");
        let mixed = each(300, |at| format!("id = {at} AND rowtime > -{at}"), " OR ");
        assert_eq!(asked(&format!("rowtime IN ({times}) AND ({mixed})")), Ok(true));
    });
}

#[test]
fn a_file_of_the_wrong_shape_is_refused_and_extreme_numbers_are_taken() {
    on_small_stack(|| {
        for (changes, words) in [
            (json!({"predicate": 7}), "expected a string"),
            (json!({"limit": -1}), "expected u64"),
            (json!({"from": 1e300}), "expected i64"),
            (json!({"to": i64::MIN}), "time range is empty"),
            (json!({"of": "../x".repeat(100_000)}), "no operator is named"),
            (json!({"key": "k".repeat(64 * 1024 + 1)}), "64 KB"),
            (json!({"where": {"text": "", "at": {"F1": "(".repeat(999)}}}), "levels"),
            (json!({"predicate": "id = 1e9223372036854775808"}), "out of range"),
        ] {
            assert_refused(offered(changes), words);
        }
        let deep = format!(
            r#"{{"version": 1, "extra": {}, "notes": {}"#,
            nested(100_000, "[", "", "]"),
            "[".repeat(100_000)
        );
        assert!(parse::<Request>(deep.as_bytes()).is_err());
        let extreme = json!({"from": i64::MIN, "to": i64::MAX, "limit": u64::MAX, "key": "k".repeat(64 * 1024),
            "predicate": "rowtime > -9223372036854775808 AND -9223372036854775808 / -1 < id"});
        assert_eq!(offered(extreme), Ok(true));
    });
}

#[test]
fn a_condition_that_takes_too_much_work_possibly_holds() {
    let schema = schema(attributes());
    let large =
        tuple(json!({"rowtime": 0, "s": "a".repeat(60_000), "list": vec![1; 10_000]}), &schema);
    for text in [
        format!("s LIKE '%{}b'", "a".repeat(30_000)),
        nested(8, "any_match(list, v -> ", "v = 2", ")"),
        format!("length(concat({})) = 0", each(20_000, |_| "s".into(), ",")),
    ] {
        assert_eq!(
            predicate(&text, &schema).unwrap().test(&large),
            Outcome::Possibly,
            "{text:.30}"
        );
    }
    for text in ["s LIKE '%a_b%'", "any_match(list, v -> v * 2 + 1 = 4 OR v IN (5, 6))"] {
        assert_eq!(predicate(text, &schema).unwrap().test(&large), Outcome::No, "{text}");
    }
}

#[test]
fn a_batch_that_takes_too_much_work_is_left_to_another_thread_and_then_cut_short() {
    let (graph, schema) = (chain(3).unwrap(), schema(attributes()));
    let row = |at: usize| {
        tuple(json!({"rowtime": 0, "s": format!("{at}{}", "a".repeat(2_000))}), &schema)
    };
    let batch = batch(&schema, &(0..20).map(row).collect::<Vec<_>>());
    let costly = format!("s LIKE '%{}b'", "a".repeat(1_000));
    let search = |text: &str| Matcher::new(&graph, 0, &translated(&graph, text, "F1"));

    assert_eq!(search("s LIKE '1%'").matches_if_cheap(&batch).unwrap().unwrap().count(), 11);
    assert!(search(&costly).matches_if_cheap(&batch).is_none());
    assert_eq!(search(&costly).matches(&batch).unwrap().count(), 0);
    for text in [costly.clone(), format!("NOT {costly}"), format!("upper(s) = s OR {costly}")] {
        let evaluator = Evaluator::new(&predicate(&text, &schema).unwrap());
        let matches = evaluator.evaluate_since(&batch, None, &Fuel::new(10_000)).unwrap();
        assert_eq!((matches.count(), matches.certainly().count_set_bits()), (20, 0));
    }
}

#[test]
fn a_worker_refuses_the_expectation_after_the_last_that_it_may_have() {
    let rig = Rig::new(json!({}));
    let first = rig.ask("n = 1", None);
    let content = |n: usize| to_json(&Request { id: n.to_string(), ..first.clone() }).unwrap();
    let refusals_after = |numbers: std::ops::Range<usize>| {
        rig.files.borrow_mut().extend(numbers.map(|n| (format!("active/{n}.json"), content(n))));
        (0..20).for_each(|_| rig.exchange());
        let files = rig.files.borrow();
        files
            .values()
            .filter(|file| String::from_utf8_lossy(file).contains("already evaluates 256"))
            .count()
    };
    assert_eq!(refusals_after(1..MAX_ACTIVE), 0);
    assert_eq!(refusals_after(MAX_ACTIVE..MAX_ACTIVE + 1), 1);
}

#[test]
fn a_file_of_tuples_cannot_claim_more_elements_than_a_job_records() {
    let schema = schema(json!({"list": ["unknown"]}));
    let decoded = |count: usize| {
        let one = tuple(json!({"rowtime": 0, "list": vec![0; count]}), &schema);
        super::support::through_a_file(&[&batch(&schema, &[one])], &schema).is_ok()
    };
    assert!(decoded(100_000) && !decoded(100_001));
}
