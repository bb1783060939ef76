//! A small job with most kinds of operator and attribute.

use erebus_engine::lang::batch::Reason;
use erebus_engine::model::plan::{Draft, Plan};
use erebus_engine::record::channel::{Progress, layout};
use erebus_engine::record::worker::{Attempt, Handle, Worker};
use serde_json::{Value as Json, json};

pub const NOW: i64 = 1_700_000_000_000;

pub fn operators() -> Json {
    let attributes = json!({"n": "long", "s": "string", "list": ["double"], "pos": {"x": "int", "y": "redacted"}, "odd": ["unknown"]});
    json!([
        {"name": "S", "kind": "source", "output": attributes},
        {"name": "T", "kind": "timestamps", "inputs": [{"from": "S", "route": "forward"}]},
        {"name": "F", "kind": "filter", "condition": "n > 3 AND s <> 'b'", "inputs": [{"from": "T"}]},
        {"name": "M", "kind": "map", "flat": true, "output": {"n": "long", "z": "double", "s": "string"},
         "inputs": [{"from": "F", "maps": {"n": "n * 2", "z": "element_of(list)", "s": "s.k"}}]},
        {"name": "A", "kind": "aggregate", "window": {"size": 10, "slide": 25, "offset": 3}, "lateness": 5,
         "output": {"n": "long", "least": "double", "list": ["double"]},
         "inputs": [{"from": "M", "maps": {"n": "n", "least": "at_most(z)", "list": "collect(z)"}}]},
        {"name": "J", "kind": "join", "interval": {"lower": -5, "upper": 5}, "watched": false, "output": attributes,
         "inputs": [{"from": "A", "side": "left", "key": ["n"], "maps": {"n": "n", "list": "list"}},
                    {"from": "F", "side": "right", "key": ["n"], "maps": {"s": "upper(s)", "pos": "pos"}}]},
        {"name": "K", "kind": "sink", "commits": true, "inputs": [{"from": "J"}]}
    ])
}

pub fn draft() -> Draft {
    serde_json::from_value(json!({
        "run": "run", "job": "job", "submitted_at": NOW, "memory_bytes": 1 << 24, "block": false,
        "limits": {"age_millis": 1 << 30, "bytes": 1 << 30}, "operators": operators(),
    }))
    .unwrap()
}

/// A worker whose probes, at the filter and the sink, have each recorded two tuples.
pub fn worker(plan: &Plan) -> (Worker, [Handle; 2]) {
    let worker = Worker::new(plan, "w").unwrap();
    let attempt = Attempt {
        subtask: 0,
        parallelism: 1,
        number: 0,
        restored_from: None,
        deployment: 0,
        started_at: NOW,
    };
    let probes = [(2, Reason::Filtered), (6, Reason::Result)].map(|(operator, reason)| {
        let probe = worker.open_probe(operator, 0, attempt).unwrap();
        let longs = |a: i64, b: i64| [a, b].map(i64::to_ne_bytes).concat();
        let ints = |all: &[i32]| all.iter().flat_map(|n| n.to_ne_bytes()).collect::<Vec<_>>();
        let text: Vec<u16> = r#"{"k": "é"}b"#.encode_utf16().collect();
        let buffers = [
            vec![longs(5, 30)],
            vec![vec![0], vec![3], longs(1, i64::MIN)],
            vec![vec![0], vec![3], ints(&[0, 1]), ints(&[0, 10, 11])],
            vec![
                vec![0],
                vec![1],
                ints(&[0, 2, 2]),
                vec![3],
                [1.5, f64::NAN].map(f64::to_ne_bytes).concat(),
            ],
            vec![vec![2], vec![1], vec![1], ints(&[7, 0])],
            vec![vec![0], vec![3], ints(&[0, 1, 3])],
        ]
        .concat();
        worker.push(probe, reason, 0, 2, &mut (buffers.iter(), [text].iter())).unwrap();
        let progress = Progress { watermark: Some(20), newest: Some(30), ..Progress::default() };
        worker.advance(probe, progress, NOW).unwrap();
        probe
    });
    (worker, probes)
}

/// Offers the request `q`, if one is given, and returns the files that the worker then writes.
pub fn exchange(worker: &Worker, request: Option<&[u8]>, now: i64) -> Vec<(String, Vec<u8>)> {
    let mut files = vec![];
    if let Some(content) = request {
        worker.offer("q.json", content, now).unwrap();
        files.push((layout::request(layout::ACTIVE, "q"), content.to_vec()));
    }
    let mut is_busy = true;
    loop {
        while let Some(delivery) = worker.next_delivery() {
            let parts = delivery.content.iter().flatten();
            let content: Vec<u8> = parts.flat_map(|part| part.to_vec()).collect();
            files.extend(
                (!content.is_empty()).then(|| (delivery.path["run/".len()..].into(), content)),
            );
            worker.delivered();
        }
        if !is_busy {
            return files;
        }
        is_busy = worker.step(50, now).unwrap();
    }
}
