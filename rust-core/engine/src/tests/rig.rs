//! A worker and a reader joined by a folder in memory, as the adapter and the command join them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde_json::{Value as Json, json};

use super::support::{buffers, tuple};
use crate::Result;
use crate::explain::answer::{Answer, AnswerBuilder, Finding, Replies};
use crate::lang::batch::{Label, Reason};
use crate::lang::time::Zone;
use crate::model::graph::Graph;
use crate::model::plan::Plan;
use crate::model::question::Question;
use crate::model::request::{Errand, Request};
use crate::record::channel::{Files, Progress, Run, cut_out, layout};
use crate::record::worker::{Attempt, Delivery, Handle, Worker};
use crate::version::to_json;

pub const FILTER: usize = 1;
pub const SINK: usize = 2;

pub struct Rig {
    pub worker: Worker,
    pub files: RefCell<BTreeMap<String, Vec<u8>>>,
    pub now: std::cell::Cell<i64>,
    /// The folders that have been listed, and the bytes that have been read by range.
    pub listed: RefCell<BTreeSet<String>>,
    pub bytes_by_range: std::cell::Cell<u64>,
    graph: Graph,
    plan: Plan,
    pub poll_millis: i64,
}

impl Files for &Rig {
    fn list(&self, folder: &str) -> Result<Vec<String>> {
        self.listed.borrow_mut().insert(folder.into());
        let files = self.files.borrow();
        let within = files.keys().filter_map(|path| path.strip_prefix(folder)?.strip_prefix('/'));
        let mut names: Vec<String> =
            within.flat_map(|path| path.split('/').next()).map(Into::into).collect();
        names.dedup();
        Ok(names)
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.files.borrow().get(path).cloned())
    }

    fn read_ranges(&self, path: &str, ranges: &[Range<u64>]) -> Result<Option<Vec<Vec<u8>>>> {
        let bytes: u64 = ranges.iter().map(|range| range.end - range.start).sum();
        self.bytes_by_range.set(self.bytes_by_range.get() + bytes);
        Ok(self.files.borrow().get(path).map(|content| cut_out(content, ranges)))
    }
}

impl Rig {
    /// A source, the filter F and the sink K. `settings` are entries of the draft.
    pub fn new(settings: Json) -> Rig {
        let mut draft = json!({
            "run": "run", "job": "job", "submitted_at": 0, "memory_bytes": 1 << 26, "block": false,
            "limits": {"age_millis": 604_800_000, "bytes": 1 << 30},
            "operators": [
                {"name": "S", "kind": "source", "rewinds": true, "output": {"n": "long", "secret": "redacted"}},
                {"name": "F", "kind": "filter", "inputs": [{"from": "S"}]},
                {"name": "K", "kind": "sink", "inputs": [{"from": "F"}]}],
        });
        draft.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
        let plan = Plan::new(serde_json::from_value(draft).unwrap()).unwrap();
        let worker = Worker::new(&plan, "w").unwrap();
        Rig {
            worker,
            files: RefCell::default(),
            now: 0.into(),
            listed: RefCell::default(),
            bytes_by_range: 0.into(),
            poll_millis: 50,
            graph: Graph::new(plan.graph.clone()).unwrap(),
            plan,
        }
    }

    /// Kills the worker, and starts another.
    pub fn replace_worker(&mut self) {
        self.worker = Worker::new(&self.plan, &format!("w{}", self.now.get())).unwrap();
    }

    pub fn open(&self, operator: usize) -> Handle {
        self.reopen(operator, 0, None)
    }

    pub fn reopen(&self, operator: usize, number: u32, restored_from: Option<u64>) -> Handle {
        let attempt = Attempt {
            subtask: 0,
            parallelism: 1,
            number,
            restored_from,
            deployment: 0,
            started_at: number.into(),
        };
        self.worker.open_probe(operator, 0, attempt).unwrap()
    }

    /// One batch, in which `n` equals the timestamp.
    pub fn push(&self, probe: Handle, reason: Reason, times: impl IntoIterator<Item = i64>) {
        let schema = &self.graph.operators()[0].output;
        let tuples: Vec<_> =
            times.into_iter().map(|t| tuple(json!({"rowtime": t, "n": t}), schema)).collect();
        let (buffers, texts) = buffers(schema, &tuples);
        self.worker
            .push(probe, reason, 0, tuples.len(), &mut (buffers.iter(), texts.iter()))
            .unwrap();
    }

    /// As `push` at the filter, but quick enough for many.
    pub fn push_times(&self, probe: Handle, times: Vec<i64>) {
        let (values, bitmap) =
            (Vec::from_iter(times.iter().flat_map(|t| t.to_ne_bytes())), times.len().div_ceil(8));
        let buffers = [values.clone(), vec![0; bitmap], vec![u8::MAX; bitmap], values];
        self.worker
            .push(probe, Reason::Filtered, 0, times.len(), &mut (buffers.iter(), [].iter()))
            .unwrap();
    }

    /// A row of F with no timestamp, and with its tap's own columns.
    pub fn push_row(&self, probe: Handle, reason: Reason, row: Json) {
        let label = Label { reason, epoch: 0, sequence: 0, reached: 0 };
        let schema = self.graph.recorded_schema(0, label);
        let (buffers, texts) = buffers(&schema, &[tuple(row, &schema)]);
        self.worker.push(probe, reason, 0, 1, &mut (buffers.iter(), texts.iter())).unwrap();
    }

    /// A row for provenance.
    pub fn push_link(&self, probe: Handle) {
        self.push_row(probe, Reason::Entered, json!({"n": 0, "$order": 1}));
    }

    pub fn advance(&self, probe: Handle, progress: Progress) {
        self.worker.advance(probe, progress, self.now.get()).unwrap();
    }

    /// Lets the channel's thread catch up.
    pub fn exchange(&self) {
        self.now.set(self.now.get() + 1000);
        let names = self.list(layout::ACTIVE).unwrap();
        for name in self.worker.reconcile(&names.iter().map(String::as_str).collect::<Vec<_>>()) {
            let content = self.read(&format!("{}/{name}", layout::ACTIVE)).unwrap().unwrap();
            self.worker.offer(name, &content, self.now.get()).unwrap();
        }
        let mut is_busy = true;
        while is_busy {
            is_busy = self.worker.step(self.poll_millis, self.now.get()).unwrap();
            while let Some(delivery) = self.worker.next_delivery() {
                self.deliver(&delivery);
                self.worker.delivered();
            }
        }
    }

    /// Publishes a question, and lets the worker take it up.
    pub fn ask(&self, text: &str, limit: Option<u64>) -> Request {
        let question = Question::new(&self.graph, text, None, &Zone::default()).unwrap();
        self.publish(question.errand(&self.graph, &Zone::default()), limit)
    }

    pub fn publish(&self, errand: Errand, limit: Option<u64>) -> Request {
        let id = format!("q{}", self.now.get());
        let request = Request { limit, ..Request::new(id.clone(), 0, errand) };
        self.files
            .borrow_mut()
            .insert(layout::request(layout::ACTIVE, &id), to_json(&request).unwrap());
        self.exchange();
        request
    }

    fn deliver(&self, delivery: &Delivery) {
        let path = delivery.path.split_once('/').unwrap().1.to_owned();
        match &delivery.content {
            Some(parts) => self
                .files
                .borrow_mut()
                .insert(path, parts.iter().flat_map(|part| part.to_vec()).collect()),
            None => self.files.borrow_mut().remove(&path),
        };
    }

    pub fn findings(&self, request: &Request) -> Vec<Finding> {
        let run = self.run_after(&[]);
        let mut replies = Replies::new(&run, request.clone()).unwrap();
        replies.refresh(self.now.get()).unwrap();
        replies.findings(self.now.get())
    }

    /// The answer, and the timestamps of its tuples in order.
    pub fn answer(&self, request: &Request) -> (Answer, Vec<i64>) {
        self.answer_after(&[], request)
    }

    /// `earlier` are the job's runs before this one, the latest first.
    pub fn run_after<'a>(&'a self, earlier: &[&'a Rig]) -> Run<&'a Rig> {
        let earlier = earlier.iter().map(|rig| Run::open(*rig).unwrap());
        let earlier = earlier.map(|run| run.snapshot().map(|snapshot| (run, snapshot)));
        Run::open(self).unwrap().after(earlier).unwrap()
    }

    pub fn answer_after(&self, earlier: &[&Rig], request: &Request) -> (Answer, Vec<i64>) {
        let run = self.run_after(earlier);
        let mut builder = AnswerBuilder::new(&run, request.clone()).unwrap();
        builder.replies.refresh(self.now.get()).unwrap();
        let mut times = vec![];
        builder
            .replies
            .read_tuples(Some(&mut |_, row| {
                times.extend(row.tuple.rowtime);
                Ok(())
            }))
            .unwrap();
        times.sort_unstable();
        let answer = builder.answer(self.now.get());
        // Through failovers, archives and restores, a timeline counts what the answer does.
        answer.findings.iter().for_each(|found| assert_eq!(found.times.total(), found.count));
        (answer, times)
    }
}
