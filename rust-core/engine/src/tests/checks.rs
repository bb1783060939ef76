//! `erebus check` on graphs that are written out.

use insta::assert_snapshot;
use serde_json::{Value as Json, json};

use super::support::{graph, translated};
use crate::explain::check::{Impact, Origins, Possibility, Report, Severity, Subject};
use crate::lang::time::Zone;
use crate::model::graph::{Graph, Refutation};
use crate::model::question::Question;

fn types() -> Json {
    json!({"x": "int", "y": "int", "n": "long", "f": "float", "d": "double", "s": "string", "v": "json"})
}

fn source(name: &str) -> Json {
    json!({"name": name, "kind": "source", "output": types()})
}

fn reading(from: &str) -> Json {
    from.split(' ').map(|from| json!({"from": from})).collect()
}

fn filter(name: &str, from: &str, condition: &str) -> Json {
    json!({"name": name, "kind": "filter", "inputs": reading(from), "condition": condition})
}

fn map(name: &str, from: &str, maps: Json) -> Json {
    json!({"name": name, "kind": "map", "inputs": [{"from": from, "maps": maps}], "output": types()})
}

fn window(name: &str, from: &str, size: i64) -> Json {
    json!({"name": name, "kind": "aggregate", "inputs": reading(from), "window": {"size": size}, "output": types()})
}

/// On `x`. The result has `y` from the left, and `d` from the right.
fn join(left: &str, right: &str) -> Json {
    json!({"name": "J", "kind": "join", "window": {"size": 1000}, "output": types(), "inputs": [
        {"from": left, "side": "left", "maps": {"x": "x", "y": "y"}, "inferred": ["x", "y"]},
        {"from": right, "side": "right", "maps": {"x": "x", "d": "d"}, "inferred": ["x", "d"]}]})
}

fn sink(from: &str) -> Json {
    json!({"name": "K", "kind": "sink", "inputs": reading(from)})
}

fn with(mut operator: Json, field: &str, value: Json) -> Json {
    operator[field] = value;
    operator
}

fn job(operators: &[Json]) -> Graph {
    graph(json!(operators)).unwrap()
}

fn possibility(graph: &Graph, text: &str) -> Possibility {
    Possibility::of(graph, &Question::new(graph, text, None, &Zone::default()).unwrap(), false)
}

fn is_never(operators: &[Json], text: &str) -> bool {
    possibility(&job(operators), text).never.is_some()
}

/// Each as its severity, code and operator.
fn findings(operators: &[Json]) -> Vec<String> {
    let report = Report::of(&job(operators), Severity::Error).to_json();
    let words = |finding: &Json| {
        ["severity", "code", "at"].map(|key| finding[key].as_str().unwrap()).join(" ")
    };
    report["findings"].as_array().unwrap().iter().map(words).collect()
}

fn errors(operators: &[Json]) -> Vec<String> {
    findings(operators).iter().filter_map(|own| Some(own.strip_prefix("error ")?.into())).collect()
}

#[test]
fn never_is_said_of_what_java_cannot_give() {
    let cases = [
        ("x > 5", "x < 6", true),
        ("d > 5", "d < 6", false),
        ("d > 5", "d <= 5", true),
        ("x > 5", "x = 6.5", true),
        ("x > 5", "x IS NULL", true),
        ("x > 5 OR x IS NULL", "x IS NULL", false),
        ("NOT (x < 5)", "NOT (x >= 5)", true),
        ("NOT (d < 5)", "NOT (d >= 5)", false),
        ("x > 0", "x + 1 < 0", false),
        ("x > 0 AND x < 100", "x + 1 < 0", true),
        ("TRUE", "abs(x) < 0", false),
        ("TRUE", "abs(d) < 0", true),
        ("n > 9007199254740992", "n <= 9007199254740992.0", false),
        ("x > 16777216 AND x = f", "f <= 16777216", false),
        ("d = 0", "1 / d < 0", false),
        ("d > 0.5", "round(d) < 1", true),
        ("d > 0.4", "round(d) < 1", false),
        ("x % 2 = 0", "x IN (1, 3, 5)", true),
        ("x % 2 <> 0", "x % 2 <> 1", false),
        ("x > y", "y >= x", true),
        ("x > y AND y > n", "n > x", true),
        ("x = y", "x <> y", true),
        ("s = 'a'", "s LIKE 'b%'", true),
        ("s IN ('a', 'b')", "s > 'b'", true),
        ("s > 'a'", "s < 'b'", false),
        ("s <> 'a'", "lower(s) = 'a'", false),
        ("v.age >= 18", "v.age = 17", true),
        ("v.age > 17", "v.age < 18", false),
        ("(x = 1 AND y = 1) OR (x = 2 AND y = 2)", "x = 1 AND y = 2", true),
        ("x > 5", "CASE WHEN x > 3 THEN 'high' ELSE 'low' END = 'low'", true),
    ];
    for (kept, asked, never) in cases {
        let job = [source("S"), filter("F", "S", kept), sink("F")];
        assert_eq!(is_never(&job, asked), never, "{asked} after {kept}");
    }
}

#[test]
fn a_proof_names_just_the_conditions_that_it_needs() {
    let graph = job(&[
        source("S"),
        with(filter("F1", "S", "d > 0.5 AND x < 40"), "location", json!("Job.java:7")),
        map("M", "F1", json!({"n": "round(d)", "x": "x", "y": "x"})),
        filter("F2", "M", "y > 3 AND s = 'a'"),
        sink("F2"),
    ]);
    assert_snapshot!(possibility(&graph, "x = 14 AND n < 1").lines().join("\n"), @"
    NEVER     no result at K can have x = 14 AND n < 1; these conflict:
              F1, Job.java:7  keeps d > 0.5
              M               sets n = round(d) (declared)
              your condition  needs n < 1
              This rests on a declared mapping, and holds only if that mapping is right.
    ");
    assert_snapshot!(possibility(&graph, "y = 2").lines().join("\n"), @"
    NEVER     no result at K can have y = 2; these conflict:
              F2              keeps y > 3
              your condition  needs y = 2
    ");

    let [at, attribute, mapping, expected, found] =
        ["M", "n", "round(d)", "1", "0"].map(String::from);
    let refutation = Refutation { at, tag: None, attribute, mapping, expected, found };
    let refuted = graph.without(&[refutation]).unwrap();
    assert!(possibility(&refuted, "n < 1").never.is_none());
}

#[test]
fn a_proof_stops_where_knowledge_does() {
    let after = |next: Json| [source("S"), filter("F", "S", "x > 5"), next, sink("N")];
    let plain = filter("N", "F", "TRUE");
    assert!(is_never(&after(plain.clone()), "x = 1"));
    assert!(is_never(&after(with(plain.clone(), "condition_lacks", json!("a call"))), "x = 1"));
    assert!(!is_never(&after(with(plain, "changes_input", json!(true))), "x = 1"));
    assert!(!is_never(&after(map("N", "F", json!({"y": "x"}))), "x = 1"));
    assert!(!is_never(&after(filter("N", "F S", "TRUE")), "x = 1"));
    assert!(is_never(&after(with(window("N", "F", 10), "selects", json!(true))), "x = 1"));

    let least = json!([{"from": "F", "maps": {"x": "at_most(x)", "y": "at_least(x)"}}]);
    let extremes = after(with(window("N", "F", 10), "inputs", least));
    assert!(is_never(&extremes, "y < 5") && !is_never(&extremes, "x < 5"));
    assert!(is_never(&extremes, "rowtime = 10") && !is_never(&extremes, "rowtime = 9"));
}

#[test]
fn a_side_output_is_a_stream_of_its_own() {
    let split = with(map("P", "F", json!({"x": "x"})), "condition", json!("x > 100"));
    let late = json!([{"from": "F", "late_tag": "aside"}]);
    let aside = with(sink(""), "inputs", json!([{"from": "P", "tag": "aside", "schema": types()}]));
    let through = |p: Json| [source("S"), filter("F", "S", "x > 5"), p, aside.clone()];
    assert!(!is_never(&through(split.clone()), "x = 1"));
    let mapped = through(with(split, "side_maps", json!({"aside": {"x": "x"}})));
    assert!(is_never(&mapped, "x = 1") && !is_never(&mapped, "x = 6"));
    let late = through(with(window("P", "F", 10), "inputs", late));
    assert!(is_never(&late, "x = 1") && !is_never(&late, "rowtime = 10"));
}

#[test]
fn two_elements_of_one_list_may_differ() {
    let types = json!({"all": ["int"], "x": "int", "y": "int"});
    let flat = |name, from, maps| with(map(name, from, maps), "output", types.clone());
    let job = [
        with(source("S"), "output", types.clone()),
        flat("A", "S", json!({"all": "all", "x": "element_of(\"all\")"})),
        flat("B", "A", json!({"x": "x", "y": "element_of(\"all\")"})),
        sink("B"),
    ];
    assert!(!is_never(&job, "x = 1 AND y = 2"));
}

#[test]
fn a_join_needs_both_sides_and_a_co_group_either() {
    let joined = |left, right, pairs| {
        let join = with(join("L", "R"), "pairs", json!(pairs));
        [source("S"), filter("L", "S", left), filter("R", "S", right), join, sink("J")]
    };
    assert!(is_never(&joined("y < 2", "d > 3", true), "y > d"));
    assert!(!is_never(&joined("y < 2", "d > 3", false), "y > d"));
    assert_eq!(errors(&joined("x < 5", "x > 5", true)), ["join-never-matches J"]);
    assert_eq!(errors(&joined("x < 5", "x > 5", false)), [""; 0]);
    // The two sides are different tuples of one stream.
    assert_eq!(errors(&joined("y < 5", "y > 5", true)), [""; 0]);
    assert_eq!(
        errors(&joined("rowtime < 1000", "rowtime >= 1000", true)),
        ["join-never-matches J"]
    );
    assert_eq!(errors(&joined("rowtime < 1001", "rowtime > 1001", true)), [""; 0]);
}

#[test]
fn a_constant_of_one_side_holds_for_the_other_only_in_a_pair() {
    let joined = |pairs| {
        let mut join = with(join("S", "S"), "pairs", json!(pairs));
        join["inputs"][0]["maps"]["s"] = json!("'matched'");
        [source("S"), join, sink("J")]
    };
    assert!(is_never(&joined(true), "s = 'orphan'"));
    assert!(!is_never(&joined(false), "s = 'orphan'"));
    let at_right = |pairs| translated(&job(&joined(pairs)), "s = 'orphan'", "J.right").predicate;
    assert_eq!([true, false].map(|pairs| at_right(pairs).to_string()), ["FALSE", "TRUE"]);
}

#[test]
fn what_may_work_by_side_effects_is_no_error() {
    let writes = with(map("P", "S", json!({})), "condition", json!("FALSE"));
    assert_eq!(findings(&[source("S"), writes, sink("P")]), [""; 0]);
    assert_eq!(
        findings(&[source("S"), filter("F", "S", "FALSE"), sink("F")]),
        ["error contradictory-filters F"]
    );
    let unknown = with(map("T", "S", json!({})), "kind", json!("opaque"));
    assert_eq!(findings(&[source("S"), unknown]), ["warning dead-branch T"]);
}

#[test]
fn findings_say_what_is_wrong_and_what_to_do() {
    let offset = json!({"size": 60_000, "offset": 30_000});
    let mut report = Report::of(
        &job(&[
            with(source("S"), "watermarks", json!(false)),
            source("T"),
            filter("F1", "T", "x > 10 AND y = 1"),
            with(filter("F2", "F1", "x < 5"), "location", json!("Job.java:9")),
            filter("F3", "F2", "x < 4"),
            window("A", "S", 60_000),
            with(window("B", "T", 0), "window", offset),
            with(join("A", "B"), "window", json!({"size": 15_000})),
            sink("J"),
        ]),
        Severity::Error,
    );
    assert_snapshot!(report.lines().join("\n"), @"
    FAILED  5 errors, 1 warning in 9 operators

    error[dead-branch]  F3
        nothing reads the output of F3, so no sink is reached from it or from F1, F2
        help: add a sink or remove the branch; if it works by side effects, end it with a DiscardingSink

    error[contradictory-filters]  F2, Job.java:9
        no record can get through F2
          F1              keeps x > 10
          F2, Job.java:9  keeps x < 5
        help: correct one of these conditions, or remove the branch

    error[join-never-matches]  J
        the timestamps on the two sides of J can never line up
          A  has windows of 1 min, and stamps a result with its window's end minus 1 ms
          B  has windows of 1 min, offset by 30 s, and stamps a result with its window's end minus 1 ms
          J  joins within windows of 15 s, and stamps a result with its window's end minus 1 ms
        help: give the windows upstream the same size and offset, or widen the join's window or interval

    error[no-watermarks]  A
        A works by event time, but no watermarks come from S, so it never fires while that input lasts
        help: give it a WatermarkStrategy with a timestamp assigner, such as forBoundedOutOfOrderness

    error[no-watermarks]  J
        J works by event time, but no watermarks come from S, so it never fires while that input lasts
        help: give it a WatermarkStrategy with a timestamp assigner, such as forBoundedOutOfOrderness

    warning[late-data-dropped]  B
        records that come late to B are dropped, with no side output
        help: keep them with sideOutputLateData
    ");
    let graph = job(&[source("S"), with(sink("S"), "name", json!("F3"))]);
    for allowance in ["dead-branch:F3", "no-watermarks", "contradictory-filters"] {
        report.allow(&graph, allowance).unwrap();
        assert!(!report.has_passed());
    }
    report.allow(&graph, "join-never-matches").unwrap();
    assert!(report.has_passed());
}

#[test]
fn a_filter_that_only_one_branch_of_a_union_can_pass_is_sound() {
    let job = |last| {
        let (high, low) = (filter("A", "S", "x > 10"), filter("B", "S", "x < 0"));
        [source("S"), high, low, filter("F", "A B", last), sink("F")]
    };
    assert_eq!(findings(&job("x < 5")), [""; 0]);
    assert_eq!(findings(&job("x = 5")), ["error contradictory-filters F"]);
}

#[test]
fn watermarks_are_missed_only_where_they_are_needed() {
    let silent = with(source("S"), "watermarks", json!(false));
    let between = |middle: Json| errors(&[silent.clone(), middle, window("W", "M", 10), sink("W")]);
    let stamps = json!({"name": "M", "kind": "timestamps", "inputs": reading("S")});
    let opaque = with(map("M", "S", json!({})), "kind", json!("opaque"));
    assert_eq!(between(stamps.clone()), [""; 0]);
    assert_eq!(between(with(stamps, "watermarks", json!(false))), ["no-watermarks W"]);
    assert_eq!(between(opaque.clone()), ["no-watermarks W"]);
    assert_eq!(between(with(opaque, "watermarks", json!(true))), [""; 0]);
    let by_the_clock = with(window("W", "S", 10), "processing_time", json!(true));
    assert_eq!(findings(&[silent.clone(), by_the_clock, sink("W")]), [""; 0]);

    let timers = json!({"name": "P", "kind": "keyed", "event_timers": true, "output": types(), "inputs": [
        {"from": "T", "side": "left"}, {"from": "S", "side": "right", "route": "broadcast"}]});
    let with_rules = |rules: Json| findings(&[rules, source("T"), timers.clone(), sink("P")]);
    assert_eq!(with_rules(silent.clone()), ["error no-watermarks P"]);
    assert_eq!(with_rules(with(silent.clone(), "bounded", json!(true))), [""; 0]);

    let batch = json!({"version": 1, "batch": true, "operators": [silent, window("W", "S", 10), sink("W")]});
    assert!(
        Report::of(&Graph::from_json(&batch.to_string()).unwrap(), Severity::Note).has_passed()
    );
}

#[test]
fn late_data_is_reported_where_a_tuple_can_be_late() {
    let two = |first: Json| findings(&[source("S"), first, window("B", "A", 10), sink("B")]);
    assert_eq!(two(window("A", "S", 10)), ["warning late-data-dropped A"]);
    assert_eq!(two(with(window("A", "S", 10), "lateness", json!(5))).len(), 2);

    let tagged = with(window("A", "S", 10), "inputs", json!([{"from": "S", "late_tag": "late"}]));
    assert_eq!(two(tagged.clone()), ["warning late-data-dropped A"]);
    let both = json!([{"from": "A"}, {"from": "A", "tag": "late", "schema": types()}]);
    assert_eq!(findings(&[source("S"), tagged, with(sink(""), "inputs", both)]), [""; 0]);
}

#[test]
fn an_attribute_is_followed_both_ways() {
    let graph = job(&[
        source("S"),
        map("M", "S", json!({"d": "d * x", "x": "y"})),
        filter("F", "M", "d > 1"),
        join("S", "F"),
        sink("J"),
    ]);
    let find = |name| Subject::find(&graph, name);
    assert_snapshot!(Impact::of(&graph, &find("S.d").unwrap()).lines().join("\n"), @"
    S.d affects 4 operators
        M  map; in d; possibly in f, n, s, v, y
        F  filter; tests it; in d; possibly in f, n, s, v, y
        J  join; in d; possibly in f, n, s, v
        K  sink; in d; possibly in f, n, s, v
    ");
    assert_snapshot!(Origins::of(&graph, &find("d").unwrap(), 20).lines().join("\n"), @"
    d comes by 2 paths
        S.d -> M.d -> F.d -> J.d -> K.d
        S.x -> M.d -> F.d -> J.d -> K.d
    ");
    assert_snapshot!(Origins::of(&graph, &find("K.s").unwrap(), 20).lines().join("\n"), @"
    K.s comes by 2 paths
        S -> J.s -> K.s
        S -> M -> F -> J.s -> K.s
    Where no field is named, no mapping leads to one.
    ");
    assert_eq!(Impact::of(&graph, &find("F").unwrap()).to_json()["affects"][1]["at"], "K");
    assert_snapshot!(find("M.dd").err().unwrap(), @"
    M: no field is named dd (column 1)
        dd
        ^^
      help: did you mean d? The fields are x, y, n, f, d, s, v
    ");
}

#[test]
fn a_row_of_diamonds_is_not_gone_through_path_by_path() {
    let diamonds = |count: usize| {
        let mut operators = vec![source("S"), filter("U0", "S", "x BETWEEN 0 AND 9")];
        for n in 0..count {
            let (a, b, from) = (format!("A{n}"), format!("B{n}"), format!("U{n}"));
            operators.push(match n % 10 {
                0 => map(&a, &from, json!({"x": "x + 10"})),
                _ => filter(&a, &from, &format!("d > {n}")),
            });
            operators.push(filter(&b, &from, &format!("y <> {n}")));
            operators.push(filter(&format!("U{}", n + 1), &format!("{a} {b}"), "TRUE"));
        }
        operators.push(sink(&format!("U{count}")));
        job(&operators)
    };
    let graph = diamonds(30);
    let paths = |graph| Origins::of(graph, &Subject::find(graph, "K.x").unwrap(), 3).to_json();
    assert_eq!(paths(&graph)["paths"]["count"], 1 << 30);
    assert_eq!(paths(&graph)["paths"]["listed"].as_array().unwrap().len(), 3);
    assert_eq!(paths(&diamonds(70))["paths"]["count"], u64::MAX);
    assert!(possibility(&graph, "x = 40").never.is_some());
    assert!(possibility(&graph, "x = 39").never.is_none());
}
