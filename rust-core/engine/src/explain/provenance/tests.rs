//! Expressions held against brute force, and what a job must refuse.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use proptest::prelude::*;
use serde_json::json;

use super::Caveat;
use super::expression::{Expression, Node, NodeId, Operation, below};
use super::record::Record;
use crate::lang::batch::Reason;
use crate::lang::value::Value;
use crate::model::lookup::{Sieve, fingerprint};
use crate::tests::support::{graph, schema, seeded, tuple};

const SOURCES: usize = 6;

fn node(operation: Operation) -> Node {
    Node { operation, caveats: BTreeSet::new(), context: vec![] }
}

fn gap(operation: Operation) -> Node {
    Node { caveats: [Caveat::Gap("".into())].into(), ..node(operation) }
}

/// Each source tuple's number is that of its node.
fn sources(count: usize) -> (Vec<Node>, HashMap<NodeId, usize>) {
    let tuple = tuple(json!({}), &schema(json!({})));
    let record = Rc::new(Record::new(0, Reason::Entered, tuple, &Value::Unknown));
    let nodes = (0..count).map(|_| node(Operation::Source(vec![0], record.clone())));
    (nodes.collect(), (0..count).map(|id| (id, id)).collect())
}

fn is_derivable(nodes: &[Node], id: NodeId, kept: u32) -> bool {
    let mut parts = nodes[id].parts().iter().map(|part| is_derivable(nodes, *part, kept));
    match nodes[id].operation {
        Operation::Source(..) => kept >> id & 1 == 1,
        Operation::Any(_) => parts.any(|part| part),
        Operation::All(_) => parts.all(|part| part),
        Operation::Aggregate(_) => {
            below(nodes, id, |_| true).iter().all(|id| *id >= SOURCES || kept >> id & 1 == 1)
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn an_expression_has_just_the_least_sets_that_derive_its_tuple(
        steps in prop::collection::vec((0..3, prop::collection::vec(any::<prop::sample::Index>(), 1..4)), 1..8),
    ) {
        let (mut nodes, numbers) = sources(SOURCES);
        for (kind, parts) in steps {
            let parts = parts.iter().map(|part| part.index(nodes.len())).collect();
            nodes.push(node([Operation::Any, Operation::All, Operation::Aggregate][kind as usize](parts)));
        }
        let root = nodes.len() - 1;
        let expression = Expression::new(&nodes, root, &numbers).unwrap();

        let enough: Vec<u32> = (0..1 << SOURCES).filter(|kept| is_derivable(&nodes, root, *kept)).collect();
        for kept in 0..1 << SOURCES {
            prop_assert_eq!(expression.holds(|id| kept >> id & 1 == 1, false), enough.contains(&kept));
        }
        let least = enough.iter().filter(|set| !enough.iter().any(|other| other != *set && other & *set == *other));
        let least: BTreeSet<Vec<usize>> =
            least.map(|set| (0..SOURCES).filter(|id| set >> id & 1 == 1).collect()).collect();
        prop_assert_eq!(&BTreeSet::from_iter(expression.derivations(100).0), &least);
        prop_assert_eq!(expression.sources(), least.into_iter().flatten().collect());
    }
}

#[test]
fn a_gap_hides_none_of_the_tuples_that_are_known() {
    let (mut nodes, numbers) = sources(2);
    nodes.extend([gap(Operation::Aggregate(vec![0])), gap(Operation::Any(vec![]))]);
    nodes.extend([node(Operation::All(vec![1, 3])), gap(Operation::Any(vec![2, 4]))]);
    let expression = Expression::new(&nodes, 5, &numbers).unwrap();
    assert_eq!(expression.sources(), [0, 1].into());
    assert!(!expression.holds(|_| true, false) && expression.holds(|_| false, true));
    assert!(Expression::new(&nodes, 3, &numbers).unwrap().sources().is_empty());
}

#[test]
fn derivations_that_were_cut_short_say_so_however_few_are_listed() {
    let (mut nodes, numbers) = sources(3);
    nodes.extend([gap(Operation::Any(vec![])), node(Operation::Any(vec![0, 1, 2, 3]))]);
    let expression = Expression::new(&nodes, 4, &numbers).unwrap();
    let (listed, has_more) = expression.derivations(3);
    assert_eq!((listed.len(), has_more), (2, true));
    assert_eq!(expression.derivations(4), (vec![vec![0], vec![1], vec![2]], false));
}

#[test]
fn a_window_may_hold_more_tuples_than_a_bdd_has_variables() {
    let (mut nodes, numbers) = sources(70_000);
    nodes.push(node(Operation::Aggregate((0..70_000).collect())));
    nodes.push(node(Operation::All(vec![7, 70_000])));
    let expression = Expression::new(&nodes, 70_001, &numbers).unwrap();
    assert_eq!(expression.sources().len(), 70_000);
    assert!(!expression.holds(|id| id != 69_999, true));

    nodes.push(node(Operation::Any((0..70_000).collect())));
    assert!(Expression::new(&nodes, 70_002, &numbers).is_none());
}

#[test]
fn a_fingerprint_survives_serialising_and_never_changes() {
    let entry = |n: i32| (Value::text(n.to_string()), Value::Int(n));
    let map = |entries: [i32; 2]| Value::Map(entries.map(entry).into());
    assert_eq!(fingerprint(&map([1, 2])), fingerprint(&map([2, 1])));
    assert_ne!(fingerprint(&map([1, 2])), fingerprint(&map([1, 3])));
    assert_eq!(fingerprint(&Value::Double(f64::NAN)), fingerprint(&Value::Double(-f64::NAN)));

    let of =
        schema(json!({"n": "int", "x": "double", "s": ["string"], "b": "boolean", "z": "long"}));
    let sample = tuple(json!({"n": 1, "x": 0.5, "s": ["a", "b"], "b": true}), &of);
    assert_eq!(fingerprint(&sample.attributes), 8_081_104_043_812_817_449);
}

#[test]
fn a_job_refuses_lookups_that_do_not_fit_it() {
    let graph = graph(json!([
        {"name": "S", "kind": "source", "output": {"n": "int"}},
        {"name": "K", "kind": "sink", "inputs": [{"from": "S"}]}]))
    .unwrap();
    let refusal = |input: usize, condition: &str, copies: usize| {
        let lookup = json!({
            "input": input, "rows": "taken", "by": "time", "marks": [0], "times": [], "condition": condition,
        });
        let lookups = vec![serde_json::from_value(lookup).unwrap(); copies];
        Sieve::all(&graph, &lookups).err().map(|error| error.message().to_owned())
    };
    assert_eq!(refusal(0, "n = 1", 1), None);
    assert!(refusal(1, "n = 1", 1).unwrap().contains("an input that the job lacks"));
    assert!(refusal(0, "m = 1", 1).unwrap().contains("no field is named m"));
    assert!(refusal(0, "n = 1", 1025).unwrap().contains("1024 lookups at most"));
}
