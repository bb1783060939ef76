//! A job on a [`Rig`] whose filter drops one tuple for each millisecond, and which can be made to
//! take checkpoints, fail, and start again at another parallelism.

use serde_json::{Value as Json, json};

use super::rig::{FILTER, Rig, SINK};
use crate::explain::answer::{Answer, Finding};
use crate::lang::batch::Reason;
use crate::model::request::Request;
use crate::record::channel::{Deployment, Progress, Vitals};
use crate::record::worker::{Attempt, Handle};

pub const DAY: i64 = 86_400_000;

pub struct Staged {
    pub rig: Rig,
    /// The timestamp of the next tuple.
    pub next: i64,
    /// The id of the last checkpoint, and `next` as it was then.
    pub checkpoint: Option<(u64, i64)>,
    pub flink_job: String,
    /// Whether Flink tells the filter what it was restored from.
    pub has_state: bool,
    /// Whether the source goes back to the checkpoint.
    pub rewinds: bool,
    /// The most that `next` has been.
    pub furthest: i64,
    filters: Vec<Handle>,
    sink: Handle,
    progress: Progress,
    attempts: u32,
}

pub fn archive(age_millis: i64, bytes: u64) -> Json {
    json!({"archive": true, "limits": {"age_millis": age_millis, "bytes": bytes}, "memory_bytes": 1 << 16})
}

/// With memory for about seven batches.
pub fn tight_archive() -> Json {
    with(archive(DAY, 1 << 30), json!({"memory_bytes": 3_200}))
}

pub fn with(mut settings: Json, more: Json) -> Json {
    settings.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    settings
}

impl Staged {
    pub fn new(settings: Json) -> Staged {
        Staged {
            rig: Rig::new(settings),
            next: 0,
            checkpoint: None,
            flink_job: "a".repeat(32),
            has_state: true,
            rewinds: true,
            furthest: 0,
            filters: vec![],
            sink: 0,
            progress: Progress::default(),
            attempts: 0,
        }
    }

    pub fn started(settings: Json) -> Staged {
        let mut job = Staged::new(settings);
        job.start(1);
        job
    }

    /// From the last checkpoint.
    pub fn start(&mut self, parallelism: u32) {
        let (number, started_at) = (self.attempts, self.rig.now.get());
        let restored_from = self.checkpoint.map(|(id, _)| id);
        let told = restored_from.filter(|_| self.has_state);
        let open = |operator, subtask, parallelism| {
            let attempt = Attempt {
                subtask,
                parallelism,
                number,
                restored_from: told,
                deployment: 7,
                started_at,
            };
            self.rig.worker.open_probe(operator, 0, attempt).unwrap()
        };
        self.filters = (0..parallelism).map(|subtask| open(FILTER, subtask, parallelism)).collect();
        self.sink = open(SINK, 0, 1);
        let job = self.flink_job.clone();
        let deployment =
            Some(Deployment { job, id: 7, attempt: number, started_at, restored_from });
        self.rig.worker.note_vitals(
            vec![Vitals { deployment, ..Vitals::default() }],
            true,
            started_at,
        );
        if self.rewinds {
            self.next = self.checkpoint.map_or(0, |(_, next)| next);
        }
        self.progress = Progress { epoch: told.unwrap_or(0), ..Progress::default() };
        self.attempts += 1;
        self.rig.exchange();
    }

    pub fn probes(&self) -> impl Iterator<Item = Handle> {
        self.filters.iter().copied().chain([self.sink])
    }

    fn tick(&self) {
        self.probes().for_each(|probe| self.rig.advance(probe, self.progress));
    }

    pub fn emit(&mut self, count: i64) {
        let times = self.next..self.next + count;
        for (subtask, filter) in (0..).zip(&self.filters) {
            let own: Vec<_> =
                times.clone().filter(|time| time % self.filters.len() as i64 == subtask).collect();
            if !own.is_empty() {
                self.rig.push(*filter, Reason::Filtered, own);
            }
        }
        (self.next, self.furthest) = (times.end, self.furthest.max(times.end));
        let last = Some(self.next - 1);
        let began_at = self.progress.began_at.or(last);
        self.progress = Progress { watermark: last, newest: last, began_at, ..self.progress };
        self.tick();
    }

    pub fn take_checkpoint(&mut self) {
        let id = self.checkpoint.map_or(1, |(id, _)| id + 1);
        self.checkpoint = Some((id, self.next));
        (self.progress.epoch, self.progress.settled) = (id, id);
        self.tick();
    }

    /// That many tuples, which then go to the archive in a segment of their own.
    pub fn emit_segment(&mut self, count: i64) {
        self.emit(count);
        self.take_checkpoint();
        self.rig.exchange();
    }

    pub fn stop(&mut self) {
        self.probes().for_each(|probe| self.rig.worker.end_probe(probe).unwrap());
        self.rig.exchange();
    }

    pub fn kill(&mut self) {
        self.rig.now.set(self.rig.now.get() + 1);
        self.rig.replace_worker();
    }

    pub fn ask(&self, text: &str) -> Request {
        let request = self.rig.ask(text, None);
        self.settle();
        request
    }

    pub fn settle(&self) {
        self.rig.exchange();
        self.tick();
        self.rig.exchange();
    }

    /// About all the time that has passed.
    pub fn answer(&self) -> (Answer, Vec<i64>) {
        self.rig.answer(&self.ask(&format!("rowtime < {}", self.next)))
    }

    pub fn segments(&self) -> Vec<String> {
        self.rig
            .files
            .borrow()
            .keys()
            .filter(|path| path.starts_with("archive/"))
            .cloned()
            .collect()
    }
}

pub fn filter(answer: &Answer) -> &Finding {
    &answer.findings[0]
}
