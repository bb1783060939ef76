//! The cost of evaluating a predicate by its number of conditions (the paper's Figure 11), per
//! batch of `ROWS` tuples.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use erebus_engine::Evaluator;
use erebus_engine::lang::batch::{Batch, Label, Reason};
use erebus_engine::lang::time::Zone;
use erebus_engine::model::graph::Graph;
use erebus_engine::model::question::Question;
use serde_json::{Value as Json, json};

const ROWS: usize = 2048;
const ATTRIBUTES: usize = 16;

fn graph() -> Graph {
    let output: Json = (0..ATTRIBUTES).map(|at| (format!("a{at}"), "long")).collect();
    let operators = json!([
        {"name": "S", "kind": "source", "output": output},
        {"name": "K", "kind": "sink", "inputs": [{"from": "S"}]},
    ]);
    Graph::from_json(&json!({"version": 1, "operators": operators}).to_string()).unwrap()
}

fn evaluation(criterion: &mut Criterion) {
    let graph = graph();
    let values: Vec<u8> = (0..ROWS as i64).flat_map(i64::to_ne_bytes).collect();
    let mut buffers = vec![values.clone()];
    for _ in 0..ATTRIBUTES {
        buffers.extend([vec![0; ROWS / 8], vec![u8::MAX; ROWS / 8], values.clone()]);
    }
    let label = Label { reason: Reason::Filtered, epoch: 0, sequence: 0, reached: 0 };
    let batch =
        Batch::import(&graph.inputs()[0].schema, label, ROWS, &mut (buffers.iter(), [].iter()))
            .unwrap();

    // In the second case the condition that rejects every tuple is written last.
    for (name, last) in [("all conditions needed", ">= 0"), ("last condition decides", "< 0")] {
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(ROWS as u64));
        for count in [2, 4, 8, 16] {
            let passing: String = (1..count).map(|at| format!("a{at} >= 0 AND ")).collect();
            let question =
                Question::new(&graph, &format!("{passing}a0 {last}"), None, &Zone::default())
                    .unwrap();
            let evaluator = Evaluator::new(&question.translate(&graph)[0].predicate);
            group.bench_function(BenchmarkId::from_parameter(count), |bencher| {
                bencher.iter(|| evaluator.evaluate(black_box(&batch)));
            });
        }
    }
}

fn short() -> Criterion {
    let second = std::time::Duration::from_secs(1);
    Criterion::default().warm_up_time(second / 4).measurement_time(second).nresamples(10_000)
}

criterion_group! { name = benches; config = short(); targets = evaluation }
criterion_main!(benches);
