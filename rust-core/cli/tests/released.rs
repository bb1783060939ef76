//! `released` holds what release 0.1.0 (commit 5781434) wrote and read for one job: its channel, its
//! graph file and its file of mappings. They must never be changed.
//!
//! The job has provenance on. Its parcels go through the filter Weighed, the asynchronous function
//! Checked, the keyed function Sorted, and the windowed `maxBy` Heaviest. The channel also has the
//! request of a trace whose command was killed.

mod recorded;

use std::fs;
use std::path::PathBuf;

use erebus_engine::model::plan::{Draft, Plan};
use erebus_engine::model::request::Request;
use erebus_engine::version::parse;
use serde_json::{Value as Json, json};

fn path(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "released", name].iter().collect()
}

fn erebus(format: &str, arguments: &[&str]) -> Vec<Json> {
    let output = recorded::erebus("released/channel", format, arguments);
    // Its questions were withdrawn before the job ended, which is all that there is to warn of.
    let warnings = String::from_utf8_lossy(&output.stderr);
    assert!(warnings.lines().all(|line| line.contains("may lack records")), "{warnings}");
    serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect()
}

fn graph() -> Json {
    serde_json::from_slice(&fs::read(path("graph.json")).unwrap()).unwrap()
}

#[test]
fn each_of_its_questions_has_the_tuples_that_it_had_then() {
    let found = |id: &str| {
        let rows = erebus("jsonl", &["show", id]).into_iter();
        let rows = rows.map(|row| json!([row["at"], row["reason"], row["tuple"]["id"]]));
        (erebus("json", &["show", id])[0]["verdict"].clone(), rows.collect::<Json>())
    };
    let filtered = json!(["Weighed", "filtered", 20]);
    assert_eq!(found("273f008a").1, json!([filtered, ["Heaviest", "late", 60]]));
    assert_eq!(found("6217cba0"), (json!("missing"), json!([filtered, ["Sorted", "seen", 30]])));
    assert_eq!(found("7cf17357"), (json!("met"), json!([filtered, ["K", "result", 50]])));
}

#[test]
fn a_new_question_finds_every_attribute_and_the_provenance() {
    let rows = erebus("jsonl", &["ask", "kilos = 3", "--why"]);
    let result = rows.iter().find(|row| row["reason"] == "result").unwrap();
    let parcel =
        json!({"id": 50, "town": "Åre", "kilos": 3.0, "price": 1.25, "sent": 50, "tags": ["a"]});
    assert_eq!(result["tuple"], parcel);
    let sources = result["why"]["sources"].as_array().unwrap().iter();
    assert_eq!(sources.map(|source| &source["tuple"]["id"]).collect::<Vec<_>>(), [10, 50]);
}

#[test]
fn no_file_of_it_is_taken_for_damaged() {
    assert_eq!(erebus("json", &["ask", "TRUE"])[0]["damaged"], json!([]));
    let lookups = fs::read(path("channel/20261231-161828-520-4628/active/21eeb62f.json")).unwrap();
    assert_eq!(json!(parse::<Request>(&lookups).unwrap())["kind"], "lookup");
}

#[test]
fn its_graph_file_opens_whole() {
    assert_eq!(erebus("json", &["graph"]), [graph()]);
    let file = path("graph.json");
    let translated =
        erebus("jsonl", &["translate", "--graph", file.to_str().unwrap(), "town = 'Åre'"]);
    let predicates: Vec<_> = translated.iter().map(|input| &input["predicate"]).collect();
    assert_eq!(predicates, ["town = 'Åre'"; 5]);
}

#[test]
fn its_file_of_mappings_declares_what_it_did_then() {
    let mut operators = graph()["operators"].clone();
    let declared = operators[2]["inputs"][0].as_object_mut().unwrap().remove("maps").unwrap();
    let draft = json!({
        "run": "r", "job": "j", "submitted_at": 0, "memory_bytes": 1, "block": false, "operators": operators,
        "limits": {"age_millis": 1000, "bytes": 1024},
    });
    let mut draft: Draft = serde_json::from_value(draft).unwrap();
    draft.read_mappings(&fs::read(path("mappings.txt")).unwrap()).unwrap();
    let planned = json!(Plan::new(draft).unwrap().graph);
    assert_eq!(planned["operators"][2]["inputs"][0]["maps"], declared);
}
