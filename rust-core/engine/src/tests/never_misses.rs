//! Theorem 4.1, by running random jobs forwards: every path, and every window on it.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value as Json, json};

use super::support::{graph, predicate, seeded, translated, tuple};
use crate::Outcome;
use crate::model::translate::Precision;

const NAMES: [&str; 2] = ["a", "b"];
/// Each is text for the graph, and the same in Rust.
type Formula = (&'static str, fn([i64; 2]) -> i64);
const FORMULAS: [Formula; 6] = [
    ("a", |[a, _]| a),
    ("b", |[_, b]| b),
    ("a + b", |[a, b]| a + b),
    ("abs(a)", |[a, _]| a.abs()),
    ("b % 3", |[_, b]| b % 3),
    ("round(a * 0.5)", |[a, _]| (a + 1).div_euclid(2)),
];

#[derive(Debug, Clone)]
struct Step {
    kind: &'static str,
    /// What it computes, and whether the graph admits to it.
    outputs: [(usize, bool); 2],
    /// Size, slide and offset.
    window: (i64, i64, i64),
    /// A second input from further upstream.
    also_from: Option<Index>,
    /// What an opaque operator or a new timestamp does to time.
    shift: i64,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let kinds = &[
        "filter",
        "map",
        "map",
        "aggregate",
        "aggregate",
        "aggregate",
        "timestamps",
        "opaque",
    ][..];
    let output = || (0..FORMULAS.len(), prop::bool::weighted(0.9));
    let step = (
        select(kinds),
        [output(), output()],
        (1..9i64, 1..9i64, -4..5i64),
        prop::option::weighted(0.3, any::<Index>()),
        -30..30i64,
    );
    let step = step.prop_map(|(kind, outputs, window, also_from, shift)| Step {
        kind,
        outputs,
        window,
        also_from,
        shift,
    });
    prop::collection::vec(step, 1..5)
}

fn conditions() -> impl Strategy<Value = String> {
    let comparison = || select(&["<", "<=", "=", "<>", ">=", ">"][..]);
    let leaf = prop_oneof![
        (select(&["a", "b", "a - b"][..]), comparison(), -3..4)
            .prop_map(|(term, how, value)| format!("{term} {how} {value}")),
        (comparison(), 0..40).prop_map(|(how, time)| format!("rowtime {how} {time}")),
        (0..40, 0..12)
            .prop_map(|(from, length)| format!("rowtime BETWEEN {from} AND {}", from + length)),
    ];
    leaf.prop_recursive(3, 8, 2, |inner| {
        (inner.clone(), select(&["AND", "AND", "OR", "AND NOT"][..]), inner)
            .prop_map(|(a, joint, b)| format!("({a}) {joint} ({b})"))
    })
}

/// Stream 0 is what the first filter would have passed, and stream n is the output of step n - 1.
fn sources(steps: &[Step], at: usize) -> Vec<usize> {
    [Some(at), steps[at].also_from.map(|index| index.index(at + 1))].into_iter().flatten().collect()
}

fn operators(steps: &[Step]) -> Json {
    let output = json!({"a": "long", "b": "long"});
    let mut operators = vec![
        json!({"name": "S", "kind": "source", "output": output}),
        json!({"name": "O0", "kind": "filter", "inputs": [{"from": "S"}]}),
    ];
    for (at, step) in steps.iter().enumerate() {
        let builds = !matches!(step.kind, "filter" | "timestamps");
        let declared =
            NAMES.iter().zip(step.outputs).filter(|(_, (_, is_declared))| builds && *is_declared);
        let maps: Json =
            declared.map(|(name, (formula, _))| (*name, FORMULAS[formula].0)).collect();
        let inputs: Vec<_> = sources(steps, at)
            .iter()
            .map(|from| json!({"from": format!("O{from}"), "maps": maps}))
            .collect();
        let (size, slide, offset) = step.window;
        let window = (step.kind == "aggregate")
            .then(|| json!({"size": size, "slide": slide, "offset": offset}));
        operators.push(json!({"name": format!("O{}", at + 1), "kind": step.kind, "inputs": inputs, "output": output, "window": window}));
    }
    operators.push(
        json!({"name": "K", "kind": "sink", "inputs": [{"from": format!("O{}", steps.len())}]}),
    );
    operators.into()
}

fn results(steps: &[Step], time: i64, values: [i64; 2]) -> BTreeSet<(i64, [i64; 2])> {
    let mut streams = vec![BTreeSet::from([(time, values)])];
    for (at, step) in steps.iter().enumerate() {
        let mut output = BTreeSet::new();
        for &(time, values) in sources(steps, at).iter().flat_map(|from| &streams[*from]) {
            let built = step.outputs.map(|(formula, _)| FORMULAS[formula].1(values));
            let (size, slide, offset) = step.window;
            let starts = (time - size + 1..=time).filter(|start| (start - offset) % slide == 0);
            output.extend(match step.kind {
                "filter" => vec![(time, values)],
                "timestamps" => vec![(time + step.shift, values)],
                "map" => vec![(time, built)],
                "opaque" => vec![(time + step.shift, built)],
                _ => starts.map(|start| (start + size - 1, built)).collect(),
            });
        }
        streams.push(output);
    }
    streams.pop().unwrap()
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_tuple_that_leads_to_a_match_satisfies_the_translation(
        steps in steps(),
        text in conditions(),
        values in prop::collection::vec([-4..5i64, -4..5i64], 90),
    ) {
        let graph = graph(operators(&steps)).unwrap();
        let schema = &graph.operators()[0].output;
        let asked = predicate(&text, schema).unwrap();
        let at_filter = translated(&graph, &text, "O0");
        let as_tuple = |time, [a, b]: [i64; 2]| tuple(json!({"rowtime": time, "a": a, "b": b}), schema);
        for (time, values) in (-35..).zip(values) {
            let is_compatible = results(&steps, time, values).into_iter().any(|(t, v)| asked.test(&as_tuple(t, v)) == Outcome::Certainly);
            let is_reported = at_filter.predicate.test(&as_tuple(time, values)) != Outcome::No;
            prop_assert!(is_reported || !is_compatible, "missed {time} {values:?} with {}", at_filter.predicate);
            if at_filter.precision == Precision::Exact {
                prop_assert_eq!(is_reported, is_compatible, "{} {:?} with {}", time, values, at_filter.predicate);
            }
        }
    }
}
