//! The class file of a map function: read, and run on a symbolic tuple.

use std::rc::Rc;

use erebus_bytecode::{Analyser, Captured, Host, Outline};
use erebus_engine::model::graph::Graph;
use serde_json::json;

const INTERFACE: &str = "org/apache/flink/api/common/functions/MapFunction";

struct Jar<'a>(&'a [u8]);

impl Host for Jar<'_> {
    fn class_file(&self, name: &str) -> Option<Vec<u8>> {
        match name {
            "Sample" => Some(self.0.into()),
            INTERFACE => Some(include_bytes!("../sample/MapFunction.class").into()),
            _ => None,
        }
    }

    fn field(&self, _: u32, _: &str, _: &str) -> Option<Captured> {
        None
    }

    fn packages(&self) -> Option<Vec<Rc<str>>> {
        None
    }

    fn outlines(&self, _: &[&str], _: &[&str]) -> Option<Vec<Outline>> {
        None
    }

    fn language(&self) -> Option<String> {
        Some("en".into())
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    vec![include_bytes!("../sample/Sample.class").into()]
}

/// Whether a mapping came of it.
pub fn read(input: &[u8]) -> bool {
    let graph = json!({"version": 1, "operators": [
        {"name": "S", "kind": "source", "output": {"value": "string"}},
        {"name": "M", "kind": "map", "output": {"value": "string"}, "inputs": [{"from": "S"}]}]});
    let text = json!({"is": "leaf", "class": "java/lang/String", "recorded": "string", "is_mutable": false});
    let operator_code = json!({
        "functions": [{"is": "object", "class": "Sample", "id": 0}],
        "keys": [], "inputs": [text], "output": text, "side_outputs": {},
        "in_operator": {"classes": ["Sample"], "lambdas": []},
        "on_the_way": {"classes": [], "lambdas": []},
    });
    let (graph, jar) = (Graph::from_json(&graph.to_string()).unwrap(), Jar(input));
    let analyser = Analyser::new(&jar);
    let operator_code = serde_json::from_value(operator_code).unwrap();
    let inferred =
        analyser.infer(&graph, 1, &operator_code, &mut analyser.reach(&graph, 1, &operator_code));
    inferred.inputs.iter().flatten().any(|derivation| derivation.expression.is_ok())
}
