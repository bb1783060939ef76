//! The rows that have been fetched so far. A walk that needs more notes which, gives up, and is
//! run again once they have all come, so that a hop costs one exchange with the job for all tuples.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use super::Caveat;
use super::record::{Instance, Record};
use crate::error::{Error, Result};
use crate::explain::answer::{Fetch, Finding, Lack};
use crate::lang::time::{Span, TimeSet};
use crate::lang::wording::grouped;
use crate::model::graph::{Graph, InputId};
use crate::model::lookup::{By, Lookup, MAX_LOOKUPS, Rows};
use crate::model::request::Errand;
use crate::record::channel::{Files, Run, RunState};

/// They are held in memory, at a few hundred bytes each.
const MAX_RECORDS: u64 = 2_000_000;
/// In one run of a walk. Few rows may have very many links between them.
const MAX_STEPS: usize = 20_000_000;
const MAX_EXCHANGES: usize = 1_000;
/// In one exchange, which keeps its file well under what a job reads.
const MAX_MARKS: usize = 100_000;
/// For one lookup. Past it, neighbouring spans are joined.
const MAX_SPANS: usize = 32;
/// How far apart two wall clocks may be, and the recording of one tuple by two operators.
const CLOCK_SLACK: i64 = 60_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Want {
    pub(super) input: InputId,
    pub(super) rows: Rows,
    pub(super) by: By,
    pub(super) mark: u64,
    pub(super) span: Span,
}

/// How an input stood when its rows were fetched.
pub(super) struct InputStatus {
    at: String,
    lacks: Vec<Lack>,
    was_slow: bool,
    /// The lowest of its subtasks'.
    watermark: Option<i64>,
    /// Of the subtasks that still ran, and had rows.
    watermarks: HashMap<Instance, Option<i64>>,
}

impl InputStatus {
    /// Why rows in `span` may be lacking.
    pub(super) fn gap(&self, span: Span) -> Option<Caveat> {
        let within = |lack: &&Lack| lack.span().is_none_or(|own| own.intersect(span).is_some());
        let cause = self.lacks.iter().filter(within).find_map(|lack| match lack {
            Lack::Evicted(_) | Lack::Unarchived(_) | Lack::Expired(_) => Some("history ran out"),
            Lack::BeforeRestore(_) => Some("history from before a restore is missing"),
            Lack::Failover => Some("history from before a failover is missing"),
            Lack::Unrecorded(_) => Some("not everything was recorded"),
            Lack::Paused(_) => Some("recording was paused"),
            Lack::Costly(_) => Some("the job did not finish searching its history"),
            Lack::Silent { .. } => Some("a subtask did not answer"),
            Lack::Damaged => Some("a file in the channel is damaged"),
            Lack::Stopped { .. } | Lack::Withdrawn | Lack::Mapping => None,
        });
        let cause = cause.or(self.was_slow.then_some("the channel was too slow"))?;
        Some(Caveat::Gap(format!("{cause} at {}", self.at)))
    }

    pub(super) fn watermark_of(&self, record: &Record) -> Option<i64> {
        self.watermarks.get(&record.position.0).copied().flatten().max(self.watermark)
    }
}

#[derive(Clone)]
pub(super) struct Found {
    /// In their order of arrival.
    pub(super) records: Rc<[Rc<Record>]>,
    pub(super) status: Rc<InputStatus>,
}

/// What one exchange brought.
#[derive(Default)]
pub(super) struct Fetched {
    pub(super) records: Vec<Rc<Record>>,
    pub(super) statuses: BTreeMap<InputId, Rc<InputStatus>>,
    /// The rows that matched, whether or not they were kept.
    pub(super) count: u64,
    pub(super) is_running: bool,
}

pub(super) struct Records<'a> {
    pub(super) graph: &'a Graph,
    /// Whether rows are stamped as they are recorded, so that a tuple has another time at each stop.
    pub(super) by_arrival: bool,
    found: HashMap<Want, Found>,
    wanted: HashSet<Want>,
    held: u64,
    steps: usize,
}

impl<'a> Records<'a> {
    pub(super) fn new<F: Files>(run: &'a Run<F>) -> Result<Records<'a>> {
        super::require_recorded(run)?;
        let by_arrival = run.snapshot()?.uses_arrival_time(&run.graph);
        let (found, wanted) = Default::default();
        Ok(Records { graph: &run.graph, by_arrival, found, wanted, held: 0, steps: 0 })
    }

    /// `None` until it has been fetched.
    pub(super) fn get(&mut self, want: Want) -> Option<Found> {
        self.found.get(&want).cloned().or_else(|| {
            self.wanted.insert(want);
            None
        })
    }

    /// `None` once a walk has done too much, which ends it.
    pub(super) fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps = self.steps.saturating_add(steps);
        (self.steps <= MAX_STEPS).then_some(())
    }

    /// The times at which the operator before may have recorded a tuple that came at `time`.
    pub(super) fn until(&self, time: Option<i64>) -> Span {
        match time {
            Some(time) if self.by_arrival => {
                Span { last: time.saturating_add(CLOCK_SLACK), ..Span::ALL }
            }
            time => instant(time),
        }
    }

    /// The times at which the next operator may record a tuple that was given at `time`.
    pub(super) fn since(&self, time: Option<i64>) -> Span {
        match time {
            Some(time) if self.by_arrival => {
                Span { first: time.saturating_sub(CLOCK_SLACK), ..Span::ALL }
            }
            time => instant(time),
        }
    }

    /// Covers the times at which the tuples of a window were recorded.
    pub(super) fn around(&self, window: Span) -> Span {
        let slack = if self.by_arrival { CLOCK_SLACK } else { 0 };
        Span { first: window.first.saturating_sub(slack), last: window.last.saturating_add(slack) }
    }

    /// Refuses to read so many more rows if that is too many.
    pub(super) fn admit(&self, rows: u64) -> Result<()> {
        match self.held.saturating_add(rows) <= MAX_RECORDS {
            true => Ok(()),
            false => Err(too_much(MAX_RECORDS, "recorded rows")),
        }
    }

    fn next_lookups(&mut self) -> (Vec<Want>, Vec<Lookup>) {
        let mut groups: BTreeMap<_, Vec<Want>> = BTreeMap::new();
        for want in self.wanted.drain().take(MAX_MARKS) {
            groups.entry((want.input, want.rows, want.by)).or_default().push(want);
        }
        let (mut wants, mut lookups) = (vec![], vec![]);
        for ((input, rows, by), group) in groups.into_iter().take(MAX_LOOKUPS) {
            let marks: HashSet<u64> = group.iter().map(|want| want.mark).collect();
            let times = at_most(&TimeSet::of(group.iter().map(|want| want.span)), MAX_SPANS);
            let marks = marks.into_iter().collect();
            lookups.push(Lookup { input, rows, by, marks, times, condition: None });
            wants.extend(group);
        }
        (wants, lookups)
    }

    fn fetch_wanted<F: Files>(&mut self, job: &impl Fetch<F>) -> Result<()> {
        let (wants, lookups) = self.next_lookups();
        let kinds: HashSet<_> = wants.iter().map(|want| (want.input, want.rows, want.by)).collect();
        let fetched = fetch(job, lookups, Some(MAX_RECORDS), |count| self.admit(count))?;
        self.held += fetched.records.len() as u64;
        let mut index: HashMap<_, Vec<Rc<Record>>> = HashMap::new();
        for record in &fetched.records {
            let rows = match Rows::Given.reasons().contains(&record.reason) {
                true => Rows::Given,
                false => Rows::Taken,
            };
            for &(input, wanted, by) in &kinds {
                if (input, wanted) == (record.input, rows) {
                    let marked = index.entry((record.input, rows, by, record.mark(by)));
                    marked.or_default().push(record.clone());
                }
            }
        }
        index.values_mut().for_each(|records| records.sort_by_key(|record| record.time()));
        for want in wants {
            let marked = index.get(&(want.input, want.rows, want.by, want.mark));
            let marked = marked.map_or(&[][..], Vec::as_slice);
            let from = marked.partition_point(|record| record.time() < want.span.first);
            let to = marked.partition_point(|record| record.time() <= want.span.last);
            let mut records = marked[from..to.max(from)].to_vec();
            records.sort_by_key(|record| record.position);
            let status = fetched.statuses.get(&want.input).cloned();
            let status = status.ok_or_else(|| Error::internal("a lookup got no answer"))?;
            self.found.insert(want, Found { records: records.into(), status });
        }
        Ok(())
    }
}

/// Runs `walk` until it has all that it needs.
pub(super) fn settle<'a, W: AsMut<Records<'a>>, T, F: Files>(
    walker: &mut W,
    job: &impl Fetch<F>,
    walk: impl Fn(&mut W) -> Option<T>,
) -> Result<T> {
    for _ in 0..MAX_EXCHANGES {
        walker.as_mut().steps = 0;
        match walk(walker) {
            Some(done) => return Ok(done),
            None if walker.as_mut().steps > MAX_STEPS => {
                return Err(too_much(MAX_STEPS as u64, "links"));
            }
            None => walker.as_mut().fetch_wanted(job)?,
        }
    }
    Err(Error::input(format!("provenance is followed for {MAX_EXCHANGES} hops at most")))
}

fn too_much(most: u64, what: &str) -> Error {
    Error::input(format!("following these records takes more than {} {what}", grouped(most)))
        .help("narrow the question, or lower --limit")
}

/// Unlike `collect`, it goes on past a `None`, so that all that is lacking is fetched at once.
pub(super) fn all<T>(items: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    items.collect::<Vec<_>>().into_iter().collect()
}

pub(super) fn instant(time: Option<i64>) -> Span {
    time.map_or(Span::ALL, |time| Span { first: time, last: time })
}

/// Joins the spans with the least time between them.
fn at_most(times: &TimeSet, count: usize) -> Vec<Span> {
    let spans = times.spans();
    let mut cuts: Vec<usize> = (1..spans.len()).collect();
    cuts.sort_by_key(|at| std::cmp::Reverse(spans[*at].first.abs_diff(spans[at - 1].last)));
    cuts.truncate(count - 1);
    cuts.extend([0, spans.len()]);
    cuts.sort_unstable();
    cuts.dedup();
    cuts.windows(2).map(|cut| spans[cut[0]].hull(spans[cut[1] - 1])).collect()
}

/// `limit` is per probe. `admit` is told how many rows there are before they are read.
pub(super) fn fetch<F: Files>(
    job: &impl Fetch<F>,
    lookups: Vec<Lookup>,
    limit: Option<u64>,
    admit: impl Fn(u64) -> Result<()>,
) -> Result<Fetched> {
    let mut fetched = Fetched::default();
    job.ask(vec![Errand::Lookup { lookups }], limit, &mut |_, replies, now| {
        fetched.count = replies.findings(now).iter().map(|finding| finding.recorded).sum();
        admit(fetched.count)?;
        let mut watermarks: BTreeMap<InputId, HashMap<_, _>> = BTreeMap::new();
        replies.read_batches(Some(&mut |probe, _, batch| {
            let own = watermarks.entry(probe.id.input).or_default();
            own.extend((!probe.ended).then(|| (Instance::of(probe), probe.progress.watermark)));
            let records = (0..batch.rows()).map(|row| Record::read(probe, batch, row));
            fetched.records.extend(records.map(Rc::new));
            Ok(())
        }))?;
        fetched.is_running = replies.state(now) == RunState::Running;
        for Finding { input, at, lacks, dropped, watermark, .. } in replies.findings(now) {
            let watermarks = watermarks.remove(&input).unwrap_or_default();
            let status = InputStatus { at, lacks, was_slow: dropped > 0, watermark, watermarks };
            fetched.statuses.insert(input, Rc::new(status));
        }
        Ok(())
    })?;
    Ok(fetched)
}
