//! Flattening and collecting, against really doing them.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value as Json, json};

use super::support::{graph, predicate, seeded, translated, tuple};
use crate::Outcome;
use crate::model::graph::Graph;

fn flattening() -> Graph {
    graph(json!([
        {"name": "S", "kind": "source", "output": {"k": "int", "rides": [{"to": "int", "starts": ["int"]}]}},
        {"name": "M", "kind": "map", "output": {"k": "int", "dest": "int", "start": "int"},
         "inputs": [{"from": "S", "maps": {"k": "k", "dest": "element_of(rides).\"to\"", "start": "element_of(element_of(rides).starts)"}}]},
        {"name": "K", "kind": "sink", "inputs": [{"from": "M"}]},
    ]))
    .unwrap()
}

fn collecting() -> Graph {
    graph(json!([
        {"name": "S", "kind": "source", "output": {"k": "int", "n": "int"}},
        {"name": "A", "kind": "aggregate", "window": {"size": 10}, "output": {"k": "int", "ns": ["int"]},
         "inputs": [{"from": "S", "maps": {"k": "k", "ns": "collect(n)"}}]},
        {"name": "K", "kind": "sink", "inputs": [{"from": "A"}]},
    ]))
    .unwrap()
}

#[test]
fn only_an_input_that_supplies_a_member_is_followed() {
    for (asked, upstream) in [
        ("k = 1 AND contains(ns, 7)", "k = 1 AND n = 7"),
        ("contains(ns, 7) AND contains(ns, 8)", "n = 7 OR n = 8"),
        ("count_match(ns, v -> v > 2) = 2", "n > 2"),
        ("k = 1 OR contains(ns, 7)", "n = 7 OR k = 1"),
        ("count_match(ns, v -> v > 2) < 2", "TRUE"),
        ("contains(ns, 7) AND cardinality(ns) = 3", "TRUE"),
    ] {
        let found = translated(&collecting(), asked, "A");
        assert_eq!(
            (found.predicate.to_string(), found.ignored.is_empty()),
            (upstream.into(), upstream != "TRUE"),
            "{asked}"
        );
    }
}

#[test]
fn conditions_that_were_bound_together_are_all_named_when_they_are_lost() {
    let mut operators = serde_json::to_value(&flattening().file().operators).unwrap();
    operators[0]["kind"] = json!("opaque");
    operators[0]["inputs"] = json!([{"from": "T"}]);
    operators.as_array_mut().unwrap().push(json!({"name": "T", "kind": "source", "output": {}}));
    let ignored = translated(&graph(operators).unwrap(), "dest = 1 AND start > 2", "S").ignored;
    assert_eq!(
        ignored.iter().map(|i| &*i.condition).collect::<Vec<_>>(),
        ["dest = 1", "start > 2"]
    );
}

fn conditions(leaves: &'static [&'static str]) -> impl Strategy<Value = String> {
    select(leaves).prop_map(String::from).prop_recursive(3, 8, 2, |inner| {
        (select(&["", "", "NOT"][..]), inner.clone(), select(&["AND", "OR"][..]), inner)
            .prop_map(|(not, a, joint, b)| format!("{not} ({a} {joint} {b})"))
    })
}

fn holds(graph: &Graph, text: &str, result: Json) -> bool {
    let output = &graph.operators()[1].output;
    predicate(text, output).unwrap().test(&tuple(result, output)) == Outcome::Certainly
}

fn is_followed(graph: &Graph, text: &str, input: Json) -> bool {
    let upstream = translated(graph, text, &graph.operators()[1].name).predicate;
    upstream.test(&tuple(input, &graph.operators()[0].output)) != Outcome::No
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_tuple_is_followed_just_when_one_of_its_outputs_would_match(
        text in conditions(&["k = 1", "dest = 1", "dest > k", "start = 2", "start < dest", "start IS NULL"]),
        k in 0..3,
        rides in prop::collection::vec((0..3, prop::collection::vec(prop::option::weighted(0.9, 0..3), 1..3)), 1..4),
    ) {
        let job = flattening();
        let mut outputs = rides.iter().flat_map(|(to, starts)| starts.iter().map(move |start| json!({"k": k, "dest": to, "start": start})));
        let input = json!({"k": k, "rides": rides.iter().map(|(to, starts)| json!({"to": to, "starts": starts})).collect::<Vec<_>>()});
        prop_assert_eq!(is_followed(&job, &text, input), outputs.any(|output| holds(&job, &text, output)));
    }

    /// Whatever was dropped from a group, restoring the followed ones among them is enough.
    #[test]
    fn the_followed_inputs_are_all_that_a_matching_list_needs(
        text in conditions(&["k = 1", "contains(ns, 1)", "contains(ns, 2)", "count_match(ns, v -> v < 2) = 2", "cardinality(ns) > 2", "all_match(ns, v -> v > 0)"]),
        k in 0..2,
        group in prop::collection::vec((0..4, any::<bool>()), 1..5),
    ) {
        let job = collecting();
        let matches = |ns: Vec<i32>| !ns.is_empty() && holds(&job, &text, json!({"k": k, "ns": ns}));
        if matches(group.iter().map(|(n, _)| *n).collect()) {
            let restored = group.iter().filter(|(n, is_kept)| *is_kept || is_followed(&job, &text, json!({"rowtime": 0, "k": k, "n": n})));
            prop_assert!(matches(restored.map(|(n, _)| *n).collect()));
        }
    }
}
