//! What a worker costs: while it idles, as its probes end, and under costly questions.

use std::time::Duration;

use serde_json::json;

use super::{Attempt, Handle};
use crate::explain::answer::{Lack, Verdict};
use crate::lang::batch::Reason;
use crate::lang::time::{END_OF_TIME, Span};
use crate::model::request::Request;
use crate::record::channel::{Files, Lease, ProbeReport, Progress, Run, layout};
use crate::tests::rig::{FILTER, Rig, SINK};
use crate::tests::staged::{DAY, Staged, archive, filter, tight_archive};
use crate::tests::support::{buffers, schema, tuple};
use crate::version::to_json;

/// What other jobs owe, so that no question may be evaluated at all.
const EXHAUSTED: Duration = Duration::from_secs(3600);
/// The same, so that a costly question soon runs out.
const SHORT: Duration = Duration::from_secs(12);

/// A job whose sink has had `batches` of 300 paths.
struct Paths {
    rig: Rig,
    sink: Handle,
}

impl Paths {
    fn new(batches: i64) -> Paths {
        let attributes = json!({"n": "long", "path": "string"});
        let rig = Rig::new(json!({"operators": [
            {"name": "S", "kind": "source", "output": attributes},
            {"name": "K", "kind": "sink", "inputs": [{"from": "S"}]}]}));
        let (sink, schema) = (rig.open(1), schema(attributes));
        for first in (0..batches).map(|batch| 300 * batch) {
            let row = |n: i64| json!({"rowtime": n, "n": n, "path": format!("/a/b/c/{}", n % 10)});
            let tuples: Vec<_> = (first..first + 300).map(|n| tuple(row(n), &schema)).collect();
            let (buffers, texts) = buffers(&schema, &tuples);
            let arrays = &mut (buffers.iter(), texts.iter());
            rig.worker.push(sink, Reason::Result, 0, 300, arrays).unwrap();
        }
        Paths { rig, sink }
    }

    fn await_answer(&self, asked: &Request) {
        while !report(&self.rig, asked).caught_up {
            self.rig.advance(self.sink, at(1_000_000));
            self.rig.exchange();
        }
    }
}

/// Builds a text of 4 times 8 to the power of `depth` characters for each tuple.
fn swollen(depth: usize) -> String {
    (0..depth).fold("path".into(), |text, _| format!("replace({text}, '/', '////////')"))
}

fn at(watermark: i64) -> Progress {
    Progress { watermark: Some(watermark), began_at: Some(watermark), ..Progress::default() }
}

/// That of the first probe.
fn report(rig: &Rig, asked: &Request) -> ProbeReport {
    let mut reports = Run::open(rig).unwrap().reports(&asked.id, &mut vec![]).unwrap();
    reports.remove(0).probes.remove(0)
}

#[test]
fn a_cheap_question_is_answered_while_a_costly_one_has_hardly_begun() {
    let job = Paths::new(40);
    job.rig.worker.note_debt(SHORT);
    let costly = job.rig.ask(&format!("{} = 'x'", swollen(15)), None);
    let cheap = job.rig.ask("n = 7", None);
    job.await_answer(&cheap);

    assert_eq!(job.rig.answer(&cheap).0.verdict(), Verdict::Met);
    assert!(report(&job.rig, &costly).backlog > 20);
    assert_eq!(job.rig.answer(&costly).0.verdict(), Verdict::Unknown);
}

#[test]
fn a_batch_that_is_evaluated_in_slices_is_counted_exactly() {
    let job = Paths::new(1);
    let asked = job.rig.ask(&format!("ends_with({}, '3')", swollen(5)), None);
    job.await_answer(&asked);

    let (answer, times) = job.rig.answer(&asked);
    assert_eq!((answer.findings[0].certain, times), (30, (3..300).step_by(10).collect()));
}

#[test]
fn a_probe_ends_without_waiting_for_a_question_and_the_reader_answers_instead() {
    for settings in [json!({}), archive(DAY, 1 << 30)] {
        let mut job = Staged::started(settings);
        job.emit(10);
        let earlier = job.ask("n % 2 = 0");
        job.rig.worker.note_debt(EXHAUSTED);
        job.emit(10);
        let later = job.ask("n % 2 = 0");
        job.stop();

        assert!(job.probes().all(|probe| !job.rig.worker.is_open(probe)));
        for asked in [earlier, later] {
            assert_eq!(job.rig.answer(&asked).1, (0..20).step_by(2).collect::<Vec<_>>());
        }
    }
}

#[test]
fn a_question_that_knows_more_than_history_keeps_that_and_owns_up_to_the_rest() {
    let rig = Rig::new(json!({"history_millis": 0}));
    let probes = [rig.open(FILTER), rig.open(SINK)];
    let asked = rig.ask("n = 5 OR n = 105", None);
    rig.push(probes[0], Reason::Filtered, 0..10);
    probes.iter().for_each(|probe| rig.advance(*probe, at(50)));
    rig.exchange();
    rig.worker.note_debt(EXHAUSTED);
    rig.push(probes[0], Reason::Filtered, 100..110);
    for probe in probes {
        rig.advance(probe, at(END_OF_TIME));
        rig.worker.end_probe(probe).unwrap();
    }
    rig.exchange();

    let (answer, times) = rig.answer(&asked);
    let gaps: Vec<_> = filter(&answer).lacks.iter().map(|lack| lack.span()).collect();
    assert_eq!((times, gaps), (vec![5], vec![Span::new(100, 109)]));
}

#[test]
fn a_question_that_cannot_be_afforded_keeps_nothing_from_the_archive() {
    let mut job = Staged::started(tight_archive());
    let starved = job.ask("TRUE");
    job.rig.worker.note_debt(EXHAUSTED);
    (0..40).for_each(|_| job.emit_segment(500));
    assert!(report(&job.rig, &starved).unevaluated.is_some());

    job.rig.worker.note_debt(Duration::ZERO);
    let (answer, _) = job.answer();
    assert_eq!((filter(&answer).count, &filter(&answer).lacks[..]), (20_000, &[][..]));
}

#[test]
fn a_lease_lapses_unless_it_is_renewed_or_taken_off() {
    let job = Staged::started(json!({}));
    let asked = job.ask("TRUE");
    let put = |id: &str, renewals: Option<u64>| {
        let asked = Request { id: id.into(), ..asked.clone() };
        let lease = renewals.map(|renewals| Lease { renewals, seconds: 3 });
        let content = lease.map_or(to_json(&asked), |lease| lease.around(&asked)).unwrap();
        job.rig.files.borrow_mut().insert(layout::request(layout::ACTIVE, id), content);
    };
    let active = || (&job.rig).list(layout::ACTIVE).unwrap().join(" ");
    job.rig.files.borrow_mut().remove(&layout::request(layout::ACTIVE, &asked.id));
    ["killed", "left", "renewed"].into_iter().for_each(|id| put(id, Some(0)));
    job.rig.exchange();
    // A pause of the job is not the asker's fault.
    job.rig.now.set(job.rig.now.get() + 60_000);
    job.settle();
    assert_eq!(active(), "killed.json left.json present renewed.json");

    put("left", None);
    for renewals in 1..10 {
        put("renewed", Some(renewals));
        job.rig.exchange();
    }
    assert_eq!(active(), "left.json present renewed.json");
}

/// The files that one step writes.
fn step(rig: &Rig, now: i64) -> Vec<String> {
    let mut written = vec![];
    rig.worker.step(50, now).unwrap();
    while let Some(delivery) = rig.worker.next_delivery() {
        written.extend(delivery.content.as_ref().map(|_| delivery.path.clone()));
        rig.worker.delivered();
    }
    written
}

fn wide(parallelism: u32) -> (Rig, Vec<Handle>) {
    let rig = Rig::new(json!({}));
    let open = |subtask| {
        let attempt = Attempt {
            subtask,
            parallelism,
            number: 0,
            restored_from: None,
            deployment: 0,
            started_at: 0,
        };
        rig.worker.open_probe(FILTER, 0, attempt).unwrap()
    };
    let probes = (0..parallelism).map(open).collect();
    (0..2).for_each(|_| rig.exchange());
    (rig, probes)
}

#[test]
fn an_idle_worker_only_gives_signs_of_life_until_something_changes() {
    let (rig, probes) = wide(4);
    let written = |from: i64, to| (from..to).step_by(50).flat_map(|now| step(&rig, now)).count();
    assert!(rig.worker.take_roll_call());
    // The first ones follow the setting up of the run's folder.
    written(2_050, 10_000);
    assert_eq!(written(10_000, 20_000), 4);
    assert!(!rig.worker.take_roll_call() && !rig.worker.is_asked());

    rig.advance(probes[0], at(5));
    assert_eq!(written(20_000, 21_000), 1);
    rig.ask("TRUE", None);
    assert!(rig.worker.take_roll_call() && rig.worker.is_asked());
}

#[test]
fn on_a_costly_channel_an_idle_worker_makes_a_tenth_of_its_requests() {
    let (rig, _) = wide(1);
    let (mut looked_at, mut requests) = (0, vec![]);
    for now in (3_000..7_200_000).step_by(1000) {
        if now - looked_at >= rig.worker.doze_millis() {
            looked_at = now;
            requests.push(now);
        }
        rig.worker.reconcile(&[layout::PRESENT]);
        rig.worker.step(1000, now).unwrap();
        while rig.worker.next_delivery().is_some() {
            requests.push(now);
            rig.worker.delivered();
        }
    }
    let within =
        |times: std::ops::Range<i64>| requests.iter().filter(|at| times.contains(at)).count();
    assert_eq!(within(10_000..30_000), 28);
    assert!(within(3_600_000..7_200_000) <= 570, "{}", within(3_600_000..7_200_000));
}

#[test]
fn a_dozing_worker_is_taken_for_dead_only_once_it_has_ignored_a_question() {
    let mut job = Staged::new(archive(DAY, 1 << 30));
    job.rig.poll_millis = 1000;
    job.start(1);
    job.emit_segment(10);
    let request = job.ask("rowtime < 5");
    job.rig.files.borrow_mut().retain(|path, _| !path.contains(&request.id));
    (0..400).for_each(|_| job.rig.exchange());
    assert_eq!(job.rig.worker.doze_millis(), 8_000);

    let asked_at = job.rig.now.get();
    let request = Request { asked_at, id: "late".into(), ..request };
    let path = layout::request(layout::ACTIVE, &request.id);
    job.rig.files.borrow_mut().insert(path, to_json(&request).unwrap());
    let verdict_after = |millis| {
        job.rig.now.set(asked_at + millis);
        job.rig.answer(&request).0.verdict()
    };
    assert_eq!([15_000, 16_000].map(verdict_after), [Verdict::Unknown, Verdict::Missing]);
    job.settle();
    assert_eq!(job.rig.worker.doze_millis(), 0);
}

#[test]
fn many_probes_that_end_together_share_files_and_are_all_answered_for() {
    let (rig, probes) = wide(200);
    for (time, probe) in (0..).zip(&probes) {
        rig.push(*probe, Reason::Filtered, [time]);
        rig.advance(*probe, at(END_OF_TIME));
    }
    rig.push(probes[7], Reason::Filtered, 200..20_000);
    probes.iter().for_each(|probe| rig.worker.end_probe(*probe).unwrap());
    rig.exchange();
    let names = |folder| (&rig).list(folder).unwrap();
    assert_eq!((names("archive/w-0").len(), names(layout::ENDS).len()), (1, 1));

    let asked = rig.ask("n < 300", None);
    let (answer, times) = rig.answer(&asked);
    assert_eq!((&filter(&answer).lacks[..], times), (&[][..], (0..300).collect()));

    let segment = "archive/w-0/0.segment".to_owned();
    rig.files.borrow_mut().get_mut(&segment).unwrap()[20] ^= 1;
    let (answer, _) = rig.answer(&asked);
    assert_eq!(
        (&filter(&answer).lacks[..], &answer.damage[0].file),
        (&[Lack::Damaged][..], &segment)
    );
}
