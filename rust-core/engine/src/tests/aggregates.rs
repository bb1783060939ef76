//! The mappings `at_most`, `at_least` and `contains`, against real minima, maxima and lists.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value as Json, json};

use super::support::{graph, predicate, seeded, translated, tuple};
use crate::Outcome;
use crate::model::graph::Graph;
use crate::model::translate::Precision;

fn aggregating(maps: Json) -> crate::Result<Graph> {
    graph(json!([
        {"name": "S", "kind": "source", "output": {"k": "int", "n": "int", "z": "double"}},
        {"name": "F", "kind": "filter", "inputs": [{"from": "S"}]},
        {"name": "A", "kind": "aggregate", "window": {"size": 10}, "inputs": [{"from": "F", "maps": maps}],
         "output": {"k": "int", "minN": "long", "maxN": "int", "minZ": "double", "maxZ": "double", "ns": ["long"]}},
        {"name": "K", "kind": "sink", "inputs": [{"from": "A"}]},
    ]))
}

fn job() -> Graph {
    let maps = json!({"k": "k", "minN": "at_most(n)", "maxN": "at_least(n)", "minZ": "at_most(z)", "maxZ": "at_least(z)", "ns": "contains(n)"});
    aggregating(maps).unwrap()
}

#[test]
fn only_what_follows_is_translated() {
    for (asked, at_filter) in [
        ("minZ > 1", "NOT (z <= 1) OR z IS NULL"),
        ("minZ < 1", "TRUE"),
        ("maxN BETWEEN 2 AND 50", "n <= 50 OR n IS NULL"),
        ("NOT maxN > k", "n <= k OR n IS NULL"),
        ("minZ > 0.25 * minZ", "TRUE"),
        ("maxZ - minZ < k", "NOT (z - z >= k) OR z IS NULL"),
        ("maxN + 1 < 5", "TRUE"),
        ("all_match(ns, v -> v % 2 = 0)", "CAST(n AS LONG) % 2 = 0"),
        ("NOT contains(ns, k)", "NOT (CAST(n AS LONG) = k)"),
        ("contains(ns, 3)", "TRUE"),
        ("cardinality(ns) = 0", "FALSE"),
        ("cardinality(ns) > 3", "TRUE"),
    ] {
        let found = translated(&job(), asked, "F");
        assert_eq!(found.predicate.to_string(), at_filter, "{asked}");
        assert!(at_filter != "TRUE" || !found.ignored.is_empty(), "{asked}");
    }
}

#[test]
fn a_relation_must_suit_its_attribute() {
    for (maps, complaint) in [
        (json!({"minZ": "contains(z)"}), "contains describes lists"),
        (json!({"ns": "at_most(n)"}), "describe numbers and strings"),
        (json!({"minZ": "1 + at_most(z)"}), "whole of a mapping"),
    ] {
        assert!(aggregating(maps).unwrap_err().to_string().contains(complaint));
    }
}

#[test]
fn an_equality_with_a_bound_is_only_half_checked() {
    for asked in ["minZ = 1", "minN IN (1, NULL)", "NOT minN <> 1"] {
        assert_eq!(translated(&job(), asked, "F").precision, Precision::Partial, "{asked}");
    }
    assert_eq!(translated(&job(), "minZ >= 1", "F").precision, Precision::Exact);
}

#[test]
fn nothing_follows_across_a_change_of_width() {
    let job = |maps: Json| {
        graph(json!([
            {"name": "S", "kind": "source", "output": {"l": "long", "xs": ["int"]}},
            {"name": "A", "kind": "aggregate", "window": {"size": 10},
             "inputs": [{"from": "S", "maps": maps}], "output": {"m": "int", "ll": [["long"]], "ls": ["long"]}},
            {"name": "K", "kind": "sink", "inputs": [{"from": "A"}]},
        ]))
    };
    assert!(job(json!({"m": "at_most(l)"})).unwrap_err().to_string().contains("may not fit"));
    let job = job(json!({"ll": "contains(xs)", "ls": "xs"})).unwrap();
    for asked in [
        "all_match(ll, v -> all_match(v, w -> w * 2000000000 > 0))",
        "all_match(ls, w -> w * 2000000000 > 0)",
    ] {
        assert_eq!(translated(&job, asked, "A").predicate.to_string(), "TRUE");
    }
}

fn conditions() -> impl Strategy<Value = String> {
    let term = || {
        select(
            &[
                "minN",
                "maxN",
                "minZ",
                "maxZ",
                "k",
                "0",
                "1",
                "-1.5",
                "-minZ",
                "maxZ - minZ",
                "-2 * maxZ",
                "minZ / 0.5 + maxN",
                "floor(minZ)",
                "abs(minZ)",
                "maxN * 2147483647",
                "cardinality(ns)",
            ][..],
        )
    };
    let comparison = || select(&["<", "<=", "=", "<>", ">=", ">"][..]);
    let leaf = prop_oneof![
        4 => (term(), comparison(), term()).prop_map(|(a, how, b)| format!("{a} {how} {b}")),
        1 => term().prop_map(|a| format!("{a} IN (0, 2)")),
        2 => (select(&["any_match", "all_match"][..]), comparison(), term())
            .prop_map(|(quantifier, how, b)| format!("{quantifier}(ns, v -> v {how} {b} OR v IS NULL)")),
    ];
    (select(&["", "NOT"][..]), leaf).prop_map(|(not, leaf)| format!("{not} ({leaf})"))
}

proptest! {
    #![proptest_config(seeded(2000))]

    /// Some aggregates skip a NaN, and some, like `Math.min`, are spoilt by it.
    #[test]
    fn every_member_of_a_matching_group_satisfies_the_translation(
        text in conditions(),
        group in prop::collection::vec((prop::option::weighted(0.9, -2..3), prop::option::weighted(0.9, select(&[-2.0, -0.5, 0.0, 1.0, 2.5, f64::NAN][..]))), 1..4),
        nan_spoils: bool,
    ) {
        let job = job();
        let real = |z: Option<f64>| z.map(|z| if z.is_nan() { json!("NaN") } else { json!(z) });
        let (ns, zs) = (|| group.iter().flat_map(|member| member.0), || group.iter().flat_map(|member| member.1));
        let extreme = |pick: fn(f64, f64) -> f64| real(zs().find(|z| nan_spoils && z.is_nan()).or(zs().reduce(pick)));
        let result = json!({
            "rowtime": 9, "k": 1, "minN": ns().min(), "maxN": ns().max(), "minZ": extreme(f64::min), "maxZ": extreme(f64::max),
            "ns": group.iter().map(|member| member.0).collect::<Vec<_>>(),
        });
        let output = &job.operators()[2].output;
        if predicate(&text, output).unwrap().test(&tuple(result, output)) == Outcome::Certainly {
            let at_filter = translated(&job, &text, "F").predicate;
            for &(n, z) in &group {
                let member = tuple(json!({"rowtime": 0, "k": 1, "n": n, "z": real(z)}), &job.operators()[0].output);
                prop_assert_ne!(at_filter.test(&member), Outcome::No, "{:?} {:?} with {}", n, z, at_filter);
            }
        }
    }
}
