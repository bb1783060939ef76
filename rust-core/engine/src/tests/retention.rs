//! What a sweep deletes, and what answers then say.

use serde_json::json;

use super::rig::Rig;
use super::staged::{DAY, Staged, archive, filter, with};
use crate::Result;
use crate::explain::answer::{Lack, Marker};
use crate::lang::time::{Span, Zone};
use crate::model::request::{Errand, Request};
use crate::record::channel::{Files, layout};
use crate::version::to_json;

struct Channel<'a>(&'a [(&'a str, &'a Rig)]);

impl Channel<'_> {
    fn find<'p>(&self, path: &'p str) -> (&Rig, &'p str) {
        let (run, within) = path.split_once('/').unwrap();
        (self.0.iter().find(|(name, _)| *name == run).unwrap().1, within)
    }
}

impl Files for Channel<'_> {
    fn list(&self, folder: &str) -> Result<Vec<String>> {
        if folder.is_empty() {
            return Ok(self.0.iter().map(|(name, _)| (*name).into()).collect());
        }
        let (rig, within) = self.find(folder);
        rig.list(within)
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let (rig, within) = self.find(path);
        rig.read(within)
    }
}

fn wait(job: &Staged, millis: i64) {
    job.rig.now.set(job.rig.now.get() + millis);
    job.rig.exchange();
}

/// Returns what it would delete from the other runs.
fn sweep(job: &Staged, others: &[(&str, &Rig)]) -> Vec<String> {
    sweep_disk(job, others, None)
}

fn sweep_disk(job: &Staged, others: &[(&str, &Rig)], free: Option<u64>) -> Vec<String> {
    let all = [&[("run", &job.rig)], others].concat();
    let mut doomed = job.rig.worker.sweep(&Channel(&all), free, job.rig.now.get()).unwrap();
    for path in doomed.iter().filter_map(|path| path.strip_prefix("run/")) {
        let goes = |file: &str| file == path || path.ends_with('/') && file.starts_with(path);
        job.rig.files.borrow_mut().retain(|file, _| !goes(file));
    }
    doomed.retain(|path| !path.starts_with("run/"));
    job.rig.exchange();
    doomed
}

#[test]
fn expired_links_are_a_gap_only_to_provenance() {
    let mut job = Staged::started(archive(DAY, 1 << 30));
    job.rig.push_link(job.probes().next().unwrap());
    job.emit_segment(10);
    wait(&job, DAY);
    job.emit_segment(10);
    sweep(&job, &[]);

    let asked = job.ask("rowtime >= 10 AND rowtime < 20");
    assert_eq!(filter(&job.rig.answer(&asked).0).marker, Marker::Complete);
    let lookup = json!([{
        "input": 0, "rows": "taken", "by": "time", "marks": [0], "times": [{"first": 10, "last": 19}],
    }]);
    let lookups = serde_json::from_value(lookup).unwrap();
    let findings = job.rig.findings(&Request { errand: Errand::Lookup { lookups }, ..asked });
    assert_eq!(findings[0].lacks, [Lack::Expired(Span::ALL)]);
}

#[test]
fn segments_past_the_age_go_and_the_answer_says_exactly_what_went() {
    let mut job = Staged::started(archive(DAY, 1 << 30));
    job.emit_segment(10);
    job.emit_segment(10);
    wait(&job, DAY);
    job.emit_segment(10);
    sweep(&job, &[]);

    let (answer, times) = job.answer();
    assert_eq!(times, (20..30).collect::<Vec<_>>());
    assert_eq!(filter(&answer).lacks, [Lack::Expired(Span { first: 0, last: 19 })]);
    assert!(answer.to_text(&Zone::default()).contains("erebus.history.archive.age"));
    let run = job.rig.run_after(&[]);
    assert_eq!(run.history_start(&run.snapshot().unwrap()).unwrap(), Some(20));
    let marker = |text| filter(&job.rig.answer(&job.ask(text)).0).marker;
    assert_eq!(marker("rowtime < 20"), Marker::BeforeHistory);
    assert_eq!(marker("rowtime BETWEEN 20 AND 29"), Marker::Complete);

    wait(&job, DAY);
    sweep(&job, &[]);
    assert_eq!(filter(&job.answer().0).lacks, [Lack::Expired(Span { first: 0, last: 29 })]);
}

#[test]
fn the_size_is_kept_by_deleting_the_oldest() {
    let mut job = Staged::started(archive(DAY, 10_000));
    for _ in 0..50 {
        job.emit_segment(10);
        sweep(&job, &[]);
        assert!(job.rig.run_after(&[]).archive_bytes().unwrap() <= 10_000);
    }
    let (answer, times) = job.answer();
    assert!(times.len() >= 50 && times == (times[0]..500).collect::<Vec<_>>());
    assert_eq!(filter(&answer).lacks, [Lack::Expired(Span { first: 0, last: times[0] - 1 })]);
}

fn run_of(name: &str, settings: serde_json::Value) -> Staged {
    let mut run =
        Staged::started(with(with(archive(DAY, 1 << 30), json!({"run": name})), settings));
    run.emit_segment(10);
    run
}

fn whole_runs(doomed: &[String]) -> Vec<&str> {
    doomed.iter().filter_map(|path| path.strip_suffix('/').filter(|it| !it.contains('/'))).collect()
}

#[test]
fn dead_runs_go_at_their_own_age_or_that_of_their_job_and_those_of_format_1_never() {
    let weekly = json!({"limits": {"age_millis": 7 * DAY, "bytes": 1 << 30}});
    let runs = [
        run_of("dead", json!({})),
        run_of("alive", json!({})),
        run_of("plain", json!({"archive": false})),
        run_of("weekly", weekly.clone()),
        run_of("foreign", json!({"job": "other"})),
        run_of("foreign-alive", json!({"job": "other"})),
        run_of("foreign-weekly", with(weekly, json!({"job": "other"}))),
        run_of("old", json!({})),
    ];
    let old = json!({"version": 1, "run": "old", "job": "job", "submitted_at": 0, "restored": false,
        "archive": {"age_millis": 1000, "bytes": 1024}, "graph_checksum": 0, "startup": null});
    runs[7].rig.files.borrow_mut().insert(layout::RUN.into(), to_json(&old).unwrap());
    let job = Staged::started(archive(DAY, 1 << 30));
    [&job, &runs[1], &runs[5]].into_iter().for_each(|job| wait(job, 2 * DAY));

    let names =
        ["dead", "alive", "plain", "weekly", "foreign", "foreign-alive", "foreign-weekly", "old"];
    let others = names.into_iter().zip(runs.iter().map(|run| &run.rig));
    let doomed = sweep(&job, &Vec::from_iter(others.chain([("copy", &runs[0].rig)])));
    assert_eq!(whole_runs(&doomed), ["foreign", "dead", "plain", "weekly"]);
    let parts = doomed.iter().filter(|path| !path.ends_with('/'));
    assert_eq!(Vec::from_iter(parts), [&format!("alive/{}", runs[1].segments()[0])]);
}

#[test]
fn a_worker_goes_on_answering_while_a_sweep_reads_the_channel() {
    struct Slow<'a>(&'a Staged, Channel<'a>);

    impl Files for Slow<'_> {
        fn list(&self, folder: &str) -> Result<Vec<String>> {
            self.0.settle();
            self.1.list(folder)
        }

        fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
            self.1.read(path)
        }
    }

    let job = run_of("run", json!({}));
    let request = job.rig.ask("rowtime < 5", None);
    let runs = [("run", &job.rig)];
    job.rig.worker.sweep(&Slow(&job, Channel(&runs)), None, job.rig.now.get()).unwrap();
    assert_eq!(job.rig.answer(&request).1, [0, 1, 2, 3, 4]);
}

#[test]
fn jobs_with_no_name_share_a_size_only_if_their_graphs_are_alike() {
    let unnamed =
        json!({"job": "Flink Streaming Job", "limits": {"age_millis": DAY, "bytes": 1024}});
    let another = json!({"operators": [
        {"name": "S", "kind": "source", "output": {"n": "long", "secret": "redacted"}},
        {"name": "Other", "kind": "filter", "inputs": [{"from": "S"}]},
        {"name": "K", "kind": "sink", "inputs": [{"from": "Other"}]}]});
    let (alike, unlike) =
        (run_of("alike", unnamed.clone()), run_of("unlike", with(unnamed.clone(), another)));
    let job = run_of("run", unnamed);
    wait(&job, 60_000);
    assert_eq!(
        whole_runs(&sweep(&job, &[("alike", &alike.rig), ("unlike", &unlike.rig)])),
        ["alike"]
    );
}

#[test]
fn a_job_takes_a_tenth_of_a_disk_at_most_and_gives_way_as_that_fills() {
    let mut job = Staged::started(archive(DAY, 1 << 30));
    let taken = |job: &Staged| job.rig.run_after(&[]).archive_bytes().unwrap();
    for disk in [100_000, 20_000] {
        for _ in 0..50 {
            job.emit_segment(10);
            sweep_disk(&job, &[], Some(disk - taken(&job)));
        }
        assert!((disk / 12..=disk / 10).contains(&taken(&job)), "{} of {disk}", taken(&job));
    }
}

#[test]
fn a_page_of_the_manifest_goes_with_its_last_segment() {
    let mut job = Staged::started(archive(1000, 1 << 30));
    (0..130).for_each(|_| job.emit_segment(1));
    sweep(&job, &[]);
    let pages = (&job.rig).list(layout::MANIFESTS).unwrap();
    assert!(!pages.is_empty() && pages.iter().all(|page| page.starts_with("w-1.")), "{pages:?}");
    let (answer, times) = job.answer();
    assert_eq!(
        (&filter(&answer).lacks[..], times),
        (&[Lack::Expired(Span { first: 0, last: 128 })][..], vec![129])
    );
}

#[test]
fn answers_count_toward_the_size_and_a_growing_one_stops_at_half_of_it() {
    const SIZE: usize = 4 << 20;
    let job = Staged::started(
        json!({"limits": {"age_millis": DAY, "bytes": SIZE}, "memory_bytes": 1 << 20}),
    );
    let stored = || job.rig.files.borrow().values().map(Vec::len).sum::<usize>();
    let flood = |request: &Request| {
        let path = layout::request(layout::ASKED, &request.id);
        job.rig.files.borrow_mut().insert(path, to_json(request).unwrap());
        for round in 0..60_i64 {
            let times = (0..10_000_i64).map(|n| (n + round).wrapping_pow(9) >> 2);
            job.rig.push_times(job.probes().next().unwrap(), times.collect());
            job.settle();
            sweep(&job, &[]);
        }
    };
    let first = job.ask("TRUE");
    flood(&first);
    let found = job.rig.findings(&first).remove(0);
    assert!(
        found.count == 600_000 && found.dropped > 0 && (SIZE / 2..SIZE * 3 / 4).contains(&stored())
    );

    job.rig.files.borrow_mut().remove(&layout::request(layout::ACTIVE, &first.id));
    wait(&job, 60_000);
    sweep(&job, &[]);
    let second = job.ask("TRUE");
    flood(&second);
    assert_eq!((&job.rig).list(layout::ANSWERS).unwrap(), [second.id]);
    assert!(stored() < SIZE);
}

#[test]
fn old_questions_and_the_records_of_old_attempts_go() {
    let mut job = Staged::started(with(archive(DAY, 1 << 30), json!({"ask": "TRUE"})));
    job.emit_segment(10);
    job.stop();
    job.kill();
    let restarted_at = job.rig.now.get();
    job.start(1);
    job.emit(1);
    let [old, recent, active, _litter] =
        [0, 2 * DAY, 0, 0].map(|asked_at| Request { asked_at, ..job.ask("TRUE") });
    job.rig
        .files
        .borrow_mut()
        .retain(|path, _| !path.starts_with("active/q") || path.contains(&active.id));
    for asked in [&old, &recent, &active] {
        let path = layout::request(layout::ASKED, &asked.id);
        job.rig.files.borrow_mut().insert(path, to_json(asked).unwrap());
    }
    wait(&job, 2 * DAY);
    sweep(&job, &[]);

    let list = |folder| {
        let mut names: Vec<_> =
            (&job.rig).list(folder).unwrap().iter().map(|name| name.replace(".json", "")).collect();
        names.sort();
        names
    };
    let mut kept = vec![recent.id, active.id];
    kept.sort();
    assert_eq!(list(layout::ASKED), kept);
    kept.push("startup".into());
    assert_eq!(list(layout::ANSWERS), kept);
    assert!(
        list(layout::ENDS).is_empty()
            && !list(layout::STATUS).iter().any(|name| name.starts_with("w."))
    );
    assert_eq!(
        filter(&job.answer().0).lacks,
        [Lack::BeforeRestore(Span { first: i64::MIN, last: restarted_at })]
    );

    wait(&job, 7 * DAY);
    sweep(&job, &[]);
    assert_eq!((list(layout::ASKED).len(), list(layout::ANSWERS)), (0, vec!["startup".into()]));
}
