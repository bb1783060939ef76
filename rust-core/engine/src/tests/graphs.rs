use insta::assert_snapshot;
use serde_json::{Value as Json, json};

use super::support::{graph, translated};
use crate::lang::time::Zone;
use crate::model::graph::Graph;
use crate::model::question::Question;
use crate::model::translate::Precision;

fn source() -> Json {
    json!({"name": "S", "kind": "source", "output": {"a": "long", "b": "long", "secret": "redacted"}})
}

fn node(name: &str, kind: &str, from: &str) -> Json {
    json!({"name": name, "kind": kind, "inputs": [{"from": from}]})
}

fn map(name: &str, from: &str, maps: Json) -> Json {
    json!({"name": name, "kind": "map", "inputs": [{"from": from, "maps": maps}], "output": {"a": "long", "b": "long"}})
}

fn refusal(operators: Json) -> String {
    graph(operators).unwrap_err().to_string()
}

#[test]
fn kinds_and_sides_are_read_in_any_case() {
    let sides = json!([{"from": "F", "side": "Left"}, {"from": "S", "side": "RIGHT"}]);
    let join = json!({"name": "J", "kind": "JOIN", "inputs": sides, "window": {"size": 10}, "output": {"a": "long"}});
    let read = graph(json!([source(), node("F", "Filter", "S"), join])).unwrap();
    let name = |reference| &read.inputs()[read.find_input(reference).unwrap()].name;
    assert_eq!([name("J.left"), name("j.Right")], ["J.left", "J.right"]);
}

#[test]
fn a_faulty_graph_is_refused_with_its_cause() {
    assert_snapshot!(refusal(json!([source(), node("A", "filter", "B"), node("B", "filter", "A"), node("K", "sink", "B")])), @"
    the graph has a cycle: A -> B -> A
      help: every path must lead from a source towards a sink
    ");
    assert_snapshot!(refusal(json!([source(), node("Filter", "filter", "S"), node("K", "sink", "Fitler")])), @"
    K reads from Fitler, but no operator has that name
      help: did you mean Filter? The operators are S, Filter, K
    ");
    assert_snapshot!(refusal(json!([source(), source()])), @"
    two operators are named S
      help: give each a name of its own
    ");
    assert_snapshot!(refusal(json!([source(), map("M", "S", json!({"a": "c + 1"}))])), @"
    M: the mapping of a: no field is named c (column 1)
        c + 1
        ^
      help: the fields are a, b, secret
    ");
    assert_snapshot!(refusal(json!([source(), map("M", "S", json!({"c": "a"}))])), @"
    M: the mapping of c: in the output: no field is named c (column 1)
        c
        ^
      help: the fields are a, b
    ");
    assert_snapshot!(refusal(json!([source(), map("M", "S", json!({"a": "b * 0.5"}))])), @"
    M: the mapping of a: a is of type long, but b * 0.5 is of type double
      help: convert it as the function does, with round or CAST
    ");
    assert_snapshot!(refusal(json!([source(), node("J", "join", "S")])), @"J: a join has an input with the side left and one with the side right");
    assert_snapshot!(refusal(json!([source(), node("A", "aggregate", "S")])), @r#"
    A: its window is missing
      help: add "window": {"size": 60000, "slide": 60000}, or use the kind opaque
    "#);
    assert_snapshot!(refusal(json!([{"name": "S", "kind": "source", "output": {"a": "money"}}])), @r#"
    S: a: "money" is not a type
      help: types are boolean, int, long, float, double, string, decimal, biginteger, instant, duration, datetime, date, time, json, an object of fields, [element] for a list and [key, value] for a map
    "#);
    assert_snapshot!(Graph::from_json(r#"{"version": 2, "operators": 7}"#).unwrap_err(), @"
    it has format version 2, and this Erebus reads 1
      help: use the release that wrote it, or a later one
    ");
}

#[test]
fn thirty_diamonds_are_translated_without_listing_their_paths() {
    let mut operators = vec![source(), node("U0", "filter", "S")];
    for n in 0..30 {
        let from = format!("U{n}");
        operators.push(map(&format!("L{n}"), &from, json!({"a": "a * 3", "b": "b"})));
        operators.push(map(&format!("R{n}"), &from, json!({"a": "a + 1", "b": "b"})));
        let inputs = [format!("L{n}"), format!("R{n}")].map(|from| json!({"from": from}));
        operators.push(json!({"name": format!("U{}", n + 1), "kind": "filter", "inputs": inputs}));
    }
    operators.push(node("K", "sink", "U30"));
    let graph = graph(operators.into()).unwrap();

    assert_eq!(translated(&graph, "b = 7", "U0").precision, Precision::Exact);
    let widened = translated(&graph, "a = 5 AND b = 7", "U0");
    assert_eq!(widened.predicate.to_string(), "b = 7");
    assert_eq!(widened.ignored[0].condition, "a = 5");
}

#[test]
fn a_mapping_that_doubles_at_every_step_is_given_up() {
    let mut operators = vec![source(), node("M0", "filter", "S")];
    operators.extend(
        (1..=40).map(|n| map(&format!("M{n}"), &format!("M{}", n - 1), json!({"a": "a + a"}))),
    );
    operators.push(node("K", "sink", "M40"));
    let widened = translated(&graph(operators.into()).unwrap(), "a > 0", "M0");
    assert_eq!(
        (widened.predicate.to_string().as_str(), widened.precision),
        ("TRUE", Precision::None)
    );
}

#[test]
fn what_an_operator_may_change_is_not_assumed_to_stay() {
    let at_filter = |middle: Json, last: Json| {
        let operators = json!([source(), node("F", "filter", "S"), middle, {"name": "K", "kind": "sink", "inputs": [last]}]);
        translated(&graph(operators).unwrap(), "rowtime < 9 AND NOT a = 1", "F")
            .predicate
            .to_string()
    };
    let main = || json!({"from": "M"});
    assert_eq!(at_filter(map("M", "F", json!({"a": "b"})), main()), "rowtime < 9 AND NOT (b = 1)");
    assert_eq!(at_filter(map("M", "F", json!({})), main()), "rowtime < 9");
    assert_eq!(at_filter(map("M", "F", json!({"a": "secret"})), main()), "rowtime < 9");
    assert_eq!(at_filter(node("M", "timestamps", "F"), main()), "NOT (a = 1)");
    let side_output = json!({"from": "M", "tag": "other", "schema": {"a": "long"}});
    assert_eq!(at_filter(map("M", "F", json!({"a": "b"})), side_output), "rowtime < 9");
}

#[test]
fn an_operator_is_found_by_name_uid_class_or_line_unless_that_is_ambiguous() {
    let filter = |name: &str, uid: &str, line: u32| {
        json!({"name": name, "kind": "filter", "inputs": [{"from": "S"}], "uid": uid,
               "function": "org.example.Job$IsLoad", "location": format!("Job.java:{line}")})
    };
    let graph =
        graph(json!([source(), filter("F", "first", 8), filter("F#2", "second", 9)])).unwrap();
    for (reference, operator) in [("F", 1), ("f#2", 2), ("second", 2), ("Job.java:8", 1)] {
        assert_eq!(graph.find_operator(reference).unwrap(), operator);
    }
    assert_snapshot!(graph.find_operator("IsLoad").unwrap_err(), @"
    IsLoad could mean several operators
      help: use one of their names: F, F#2
    ");
}

#[test]
fn narrowing_applies_as_far_as_its_attributes_exist() {
    let renamed = json!({"name": "M", "kind": "map", "inputs": [{"from": "F"}], "output": {"a": "long", "c": "long"}});
    let graph = graph(json!([source(), node("F", "filter", "S"), renamed, node("K", "sink", "M")]))
        .unwrap();
    let mut question = Question::new(&graph, "TRUE", None, &Zone::default()).unwrap();
    assert_snapshot!(question.narrow(&graph, "bb = 1", &Zone::default()).unwrap_err(), @"
    no watched input has a field named bb
      help: did you mean b? The fields are a, b, c, secret
    ");

    question.narrow(&graph, "a = 1 AND b = 2 AND c = 3", &Zone::default()).unwrap();
    let sent = question.errand(&graph, &Zone::default());
    let received =
        Question::restore(&graph, sent.asked().unwrap(), None).unwrap().translate(&graph);
    let at = |input| received[graph.find_input(input).unwrap()].predicate.to_string();
    assert_eq!([at("F"), at("K")], ["a = 1 AND b = 2", "a = 1 AND c = 3"]);
}
