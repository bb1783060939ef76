//! `version-1` is a channel that a real job wrote, in format version 1. It must never be changed.
//!
//! The job joins negative amounts with positive ones of the same key and second. Its first run has
//! no archive and has `erebus.ask`. The second has one, and the third was restored from the second.

mod recorded;

use serde_json::{Value as Json, json};

const FIRST_RUN: &str = "20261225-154107-493-7bd9";

fn erebus(format: &str, arguments: &[&str]) -> Vec<Json> {
    let output = recorded::erebus("version-1", format, arguments);
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect()
}

fn unmatched(arguments: &[&str]) -> Vec<Json> {
    let rows = erebus("jsonl", arguments).into_iter().filter(|row| row["reason"] == "unmatched");
    rows.map(|row| json!([row["rowtime"], row["tuple"]["key"]])).collect()
}

#[test]
fn its_runs_and_graph_open() {
    let states: Vec<_> =
        erebus("jsonl", &["jobs"]).iter().map(|run| run["state"].clone()).collect();
    assert_eq!(states, ["finished", "stopped", "finished"]);
    let graph = erebus("json", &["graph"]).remove(0);
    let names = graph["operators"].as_array().unwrap().iter().map(|operator| &operator["name"]);
    assert_eq!(names.collect::<Vec<_>>(), ["S", "L", "R", "J", "K"]);
}

#[test]
fn reports_and_history_answer_in_a_run_with_no_archive() {
    for arguments in [["show", "startup"], ["ask", "f0 = 30"]] {
        let arguments = [&arguments[..], &["--job", FIRST_RUN]].concat();
        assert_eq!(erebus("json", &arguments)[0]["verdict"], "missing");
        assert_eq!(unmatched(&arguments), [json!([30, "é"])]);
    }
}

#[test]
fn an_old_question_and_a_new_one_span_both_archives() {
    for arguments in [&["show"][..], &["ask", "f0 >= 30"]] {
        assert_eq!(erebus("json", arguments)[0]["verdict"], "missing");
        assert_eq!(
            unmatched(arguments),
            [json!([30, "é"]), json!([1010, "b"]), json!([2010, "c"])]
        );
    }
    assert_eq!(erebus("json", &["ask", "f0 = 10 AND f1 = 20"])[0]["verdict"], "met");
}

#[test]
fn its_reports_have_counts_but_no_timeline_and_its_history_has_both() {
    let found = |arguments: [&str; 2]| {
        let output = recorded::erebus(
            "version-1",
            "html",
            &[&arguments[..], &["--job", FIRST_RUN]].concat(),
        );
        let html = String::from_utf8(output.stdout).unwrap();
        let (_, data) = html.split_once(r#"id="data">"#).unwrap();
        let data: Json = serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap();
        let (inputs, timeline) = (&data["answer"]["inputs"], &data["answer"]["timeline"]);
        json!([inputs[2]["at"], inputs[2]["count"], timeline["lanes"][2]["bars"][0]["during"]])
    };
    assert_eq!(found(["show", "startup"]), json!(["J.left", "1", null]));
    assert_eq!(found(["ask", "f0 = 30"]), json!(["J.left", "1", "30 to 31"]));
}
