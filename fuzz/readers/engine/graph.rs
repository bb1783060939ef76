//! A graph file: checked, and then used to translate a question about each operator.

use erebus_engine::lang::time::Zone;
use erebus_engine::model::graph::{Graph, likely_misspellings};
use erebus_engine::model::question::Question;
use serde_json::json;

use super::job;

pub fn seeds() -> Vec<Vec<u8>> {
    let n = json!({"n": "long"});
    let others = json!([
        {"name": "S", "kind": "source", "output": n},
        {"name": "P", "kind": "keyed", "watched": true, "key_type": "long", "output": n,
         "side_maps": {"t": {"n": "n - 1"}}, "inputs": [{"from": "S", "maps": {"n": "n"}}]},
        {"name": "W", "kind": "aggregate", "selects": true, "output": n,
         "inputs": [{"from": "P", "tag": "t", "schema": n, "delay": {"min": 1, "max": 9}, "late_tag": "l"}]},
        {"name": "E", "kind": "aggregate", "window": {"size": 60, "slide": 7}, "output": n,
         "inputs": [{"from": "W", "maps": {"n": "rowtime + 1"}}]},
        {"name": "K", "kind": "sink", "inputs": [{"from": "E"}, {"from": "W", "tag": "l", "schema": n}]}
    ]);
    [job::operators(), others]
        .map(|all| json!({"version": 1, "operators": all}).to_string().into())
        .into()
}

pub fn read(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    likely_misspellings(&text);
    let graph = match Graph::from_json(&text) {
        Ok(graph) => graph,
        Err(error) => return error.to_string().is_empty(),
    };
    for operator in graph.operators() {
        for text in ["n = 4 AND rowtime BETWEEN -50 AND 900", "rowtime > 0"] {
            if let Ok(question) =
                Question::new(&graph, text, Some(&operator.name), &Zone::default())
            {
                let question = question.clone().with_key(&graph, "4").unwrap_or(question);
                question.translate(&graph).iter().for_each(|at| drop(at.to_json("")));
            }
        }
    }
    true
}
