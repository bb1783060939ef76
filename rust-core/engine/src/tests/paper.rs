//! The worked examples of the paper, on its Figure 1.

use serde_json::json;

use super::support::{graph, translated, tuple};
use crate::Outcome;
use crate::lang::time::Span;
use crate::model::graph::Graph;
use crate::model::translate::Precision;

/// `second` is a second's length: the paper's Figure 3 counts in seconds.
fn smart_grid(second: i64) -> Graph {
    let minute = json!({"size": 60 * second});
    graph(json!([
        {"name": "S", "kind": "source", "output": {"house": "int", "household": "int", "plug": "int", "usage": "double"}},
        {"name": "F1", "kind": "filter", "inputs": [{"from": "S"}]},
        {"name": "AG1", "kind": "aggregate", "window": minute,
         "inputs": [{"from": "F1", "maps": {"house": "house", "household": "household"}}],
         "output": {"house": "int", "household": "int", "usage": "double"}},
        {"name": "F2", "kind": "filter", "inputs": [{"from": "F1"}]},
        {"name": "AG2", "kind": "aggregate", "window": minute,
         "inputs": [{"from": "F2", "maps": {"house": "house", "household": "household", "plug": "plug"}}],
         "output": {"house": "int", "household": "int", "plug": "int", "usage": "double"}},
        {"name": "F3", "kind": "filter", "inputs": [{"from": "AG2"}]},
        {"name": "J1", "kind": "join", "window": {"size": 15 * second},
         "inputs": [
            {"from": "AG1", "side": "left", "key": ["house", "household"], "maps": {"house": "house", "household": "household"}},
            {"from": "F3", "side": "right", "key": ["house", "household"], "maps": {"plug": "plug", "plugUsage": "round(usage)"}}],
         "output": {"house": "int", "household": "int", "plug": "int", "plugUsage": "long", "diff": "double"}},
        {"name": "F4", "kind": "filter", "inputs": [{"from": "J1"}]},
        {"name": "K", "kind": "sink", "inputs": [{"from": "F4"}]},
    ]))
    .unwrap()
}

const EXPECTED: &str = "rowtime >= '2013-08-31 22:00' AND rowtime < '2013-09-01 00:20:01' AND diff > 4 AND plugUsage < 30";

#[test]
fn part_3_finds_one_of_two_pruned_tuples_compatible() {
    let graph = smart_grid(1000);
    let at_f3 = translated(&graph, EXPECTED, "F3").predicate;
    let pruned = |time: &str, usage: f64| {
        let json = json!({"rowtime": time, "house": 14, "household": 5, "plug": 7, "usage": usage});
        at_f3.test(&tuple(json, &graph.operators()[0].output))
    };
    assert_eq!(pruned("2013-08-31 23:50", 0.4), Outcome::Certainly);
    assert_eq!(pruned("2013-08-31 18:59", 0.3), Outcome::No);
}

#[test]
fn part_4_translates_the_predicate_for_f3() {
    let at_f3 = translated(&smart_grid(1000), EXPECTED, "F3");
    assert_eq!(
        at_f3.predicate.to_string(),
        "rowtime >= '2013-08-31T22:00:00Z' AND rowtime < '2013-09-01T00:20:00Z' AND round(usage) < 30"
    );
    assert_eq!(at_f3.precision, Precision::Partial);
    assert_eq!(
        at_f3.ignored.iter().map(|i| i.condition.as_str()).collect::<Vec<_>>(),
        ["diff > 4"]
    );
}

#[test]
fn figure_3_narrows_the_range_to_one_window() {
    let at_f2 = translated(&smart_grid(1), "rowtime >= 125 AND rowtime < 230", "F2");
    assert_eq!(at_f2.predicate.to_string(), "rowtime >= 120 AND rowtime < 180");
    assert_eq!(at_f2.precision, Precision::Exact);

    let in_millis = translated(&smart_grid(1000), "rowtime >= 125000 AND rowtime < 230000", "F2");
    assert_eq!(in_millis.predicate.time_range(), Span::from_to(Some(120_000), Some(180_000)));
}

#[test]
fn a_range_between_two_results_is_unsatisfiable_upstream() {
    assert!(
        translated(&smart_grid(1), "rowtime >= 125 AND rowtime < 170", "F2")
            .predicate
            .is_unsatisfiable()
    );
}

#[test]
fn equal_join_keys_carry_a_mapping_to_both_sides() {
    assert_eq!(
        translated(&smart_grid(1), "house = 14 AND plug = 7", "F3").predicate.to_string(),
        "house = 14 AND plug = 7"
    );
    assert_eq!(
        translated(&smart_grid(1), "house = 14 AND plug = 7", "J1.left").predicate.to_string(),
        "house = 14"
    );
}
