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
    let all = [&[("run", &job.rig)], others].concat();
    let mut doomed = job.rig.worker.sweep(&Channel(&all), job.rig.now.get()).unwrap();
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
    job.emit_bundle(10);
    wait(&job, DAY);
    job.emit_bundle(10);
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
fn bundles_past_the_age_go_and_the_answer_says_exactly_what_went() {
    let mut job = Staged::started(archive(DAY, 1 << 30));
    job.emit_bundle(10);
    job.emit_bundle(10);
    wait(&job, DAY);
    job.emit_bundle(10);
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
        job.emit_bundle(10);
        sweep(&job, &[]);
        assert!(job.rig.run_after(&[]).archive_bytes().unwrap() <= 10_500);
    }
    let (answer, times) = job.answer();
    assert!(times.len() >= 50 && times == (times[0]..500).collect::<Vec<_>>());
    assert_eq!(filter(&answer).lacks, [Lack::Expired(Span { first: 0, last: times[0] - 1 })]);
}

#[test]
fn only_dead_runs_of_the_same_job_that_had_an_archive_are_removed() {
    let other = |settings| {
        let mut other = Staged::started(settings);
        other.emit_bundle(10);
        other
    };
    let named = |run: &str| with(archive(DAY, 1 << 30), json!({"run": run}));
    let (dead, alive) = (other(named("dead")), other(named("alive")));
    let (plain, foreign) =
        (other(json!({"run": "plain"})), other(with(named("foreign"), json!({"job": "other"}))));
    let job = Staged::started(archive(DAY, 1 << 30));
    [&job, &alive].into_iter().for_each(|job| wait(job, 2 * DAY));

    let doomed = sweep(
        &job,
        &[
            ("copy", &dead.rig),
            ("dead", &dead.rig),
            ("alive", &alive.rig),
            ("plain", &plain.rig),
            ("foreign", &foreign.rig),
        ],
    );
    assert_eq!(
        doomed,
        [
            format!("dead/{}", dead.bundles()[0]),
            format!("alive/{}", alive.bundles()[0]),
            "dead/".into()
        ]
    );
}

#[test]
fn old_questions_and_the_records_of_old_attempts_go() {
    let mut job = Staged::started(with(archive(DAY, 1 << 30), json!({"ask": "TRUE"})));
    job.emit_bundle(10);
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

#[test]
fn a_job_with_no_name_may_not_have_an_archive() {
    let draft = json!({"run": "r", "job": "Flink Streaming Job", "submitted_at": 0, "block": false, "operators": []});
    let plan = crate::model::plan::Plan::new(
        serde_json::from_value(with(archive(DAY, 1), draft)).unwrap(),
    );
    assert!(plan.unwrap_err().to_string().contains("pipeline.name"));
}
