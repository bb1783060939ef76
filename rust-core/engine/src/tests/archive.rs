//! Answers that span the archive, live history, failovers and runs.

use proptest::prelude::*;
use serde_json::json;

use super::staged::{DAY, Staged, archive, filter, tight_archive, with};
use super::support::seeded;
use crate::explain::answer::{Lack, Marker, Verdict};
use crate::lang::time::Span;

fn roomy() -> serde_json::Value {
    archive(DAY, 1 << 30)
}

#[derive(Debug, Clone)]
enum Event {
    Emit(i64),
    Checkpoint,
    Exchange,
    Ask,
    Restart { parallelism: u32, is_killed: bool },
}

fn event() -> impl Strategy<Value = Event> {
    prop_oneof![
        4 => (1..40i64).prop_map(Event::Emit),
        3 => Just(Event::Checkpoint),
        3 => Just(Event::Exchange),
        1 => Just(Event::Ask),
        2 => (1..4u32, any::<bool>())
            .prop_map(|(parallelism, is_killed)| Event::Restart { parallelism, is_killed }),
    ]
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn every_tuple_is_counted_once_or_lies_in_a_gap(
        events in prop::collection::vec(event(), 0..25),
        has_state: bool,
        has_archive: bool,
        rewinds: bool,
    ) {
        let settings = if has_archive { roomy() } else { json!({}) };
        let operators = json!([
            {"name": "S", "kind": "source", "rewinds": rewinds, "output": {"n": "long"}},
            {"name": "F", "kind": "filter", "inputs": [{"from": "S"}]},
            {"name": "K", "kind": "sink", "inputs": [{"from": "F"}]}]);
        let mut job = Staged::started(with(settings, json!({"operators": operators})));
        job.rewinds = rewinds;
        job.has_state = has_state;
        job.emit_segment(3);
        let (mut asked, mut was_killed) = (vec![], false);
        for event in events {
            match event {
                Event::Emit(count) => job.emit(count),
                Event::Checkpoint => job.take_checkpoint(),
                Event::Exchange => job.rig.exchange(),
                Event::Ask => asked.push(job.rig.ask("TRUE", None)),
                Event::Restart { parallelism, is_killed } => {
                    if is_killed { job.kill() } else { job.stop() }
                    was_killed |= is_killed;
                    job.start(parallelism);
                }
            }
        }
        job.emit(job.furthest + 1 - job.next);
        asked.push(job.ask("TRUE"));

        for request in &asked {
            let (answer, times) = job.rig.answer(request);
            let found = filter(&answer);
            prop_assert_eq!(found.count, times.len() as u64);
            prop_assert!(times.is_sorted_by(|a, b| a < b), "some are there twice: {times:?}");
            prop_assert!(times.iter().all(|time| *time < job.next));
            let gaps: Vec<Span> = found.lacks.iter().filter_map(Lack::span).collect();
            for time in (0..job.next).filter(|time| !times.contains(time)) {
                let is_owned_up_to = gaps.iter().any(|gap| (gap.first..=gap.last).contains(&time));
                prop_assert!(is_owned_up_to, "{time} is in none of {:?}", found.lacks);
            }
            prop_assert!(was_killed || found.lacks.is_empty(), "{:?}", found.lacks);
        }
    }
}

#[test]
fn many_times_the_memory_cap_is_kept_in_less_room_than_its_columns() {
    let mut job = Staged::started(tight_archive());
    for _ in 0..100 {
        job.emit(500);
        job.rig.exchange();
        assert!(job.rig.worker.memory_used() <= 3_200);
    }
    let (answer, times) = job.answer();
    assert_eq!((filter(&answer).marker, times), (Marker::Complete, (0..50_000).collect()));
    assert!(job.rig.run_after(&[]).archive_bytes().unwrap() < 50_000);
}

#[test]
fn a_kill_may_hide_a_tuple_of_any_time_up_to_the_restart_but_the_archive_still_counts() {
    let mut job = Staged::started(roomy());
    job.emit_segment(100);
    job.emit(50);
    job.take_checkpoint();
    job.kill();
    let restarted_at = job.rig.now.get();
    job.start(1);
    job.emit(1);
    job.emit(100);

    let gap = Span { first: i64::MIN, last: restarted_at };
    assert_eq!(filter(&job.answer().0).lacks, [Lack::BeforeRestore(gap)]);
    let (before, _) = job.rig.answer(&job.ask("rowtime < 90"));
    assert_eq!((before.verdict(), filter(&before).count), (Verdict::Unknown, 90));
}

#[test]
fn a_job_that_has_died_still_answers_for_what_it_archived() {
    let mut job = Staged::started(roomy());
    job.emit_segment(100);
    let ask_the_dead = |text| {
        let request = crate::model::request::Request { id: "unseen".into(), ..job.ask(text) };
        job.rig.now.set(job.rig.now.get() + 20_000);
        job.rig.answer(&request).0
    };
    let past = ask_the_dead("rowtime < 90");
    assert_eq!((past.verdict(), filter(&past).count), (Verdict::Missing, 90));
    assert_eq!(ask_the_dead("rowtime < 200").verdict(), Verdict::Unknown);
}

#[test]
fn a_damaged_or_missing_segment_is_owned_up_to_and_one_outside_the_range_is_not_read() {
    let mut job = Staged::started(roomy());
    (0..3).for_each(|_| job.emit_segment(10));
    let middle = job.segments().remove(1);
    *job.rig.files.borrow_mut().get_mut(&middle).unwrap().last_mut().unwrap() ^= 1;
    // That is in a column which is only read to show the tuples.
    let (answer, times) = job.answer();
    assert_eq!((filter(&answer).count, times.len(), &answer.damage[0].file), (30, 20, &middle));
    job.rig.files.borrow_mut().get_mut(&middle).unwrap()[20] ^= 1;
    let (answer, _) = job.answer();
    assert_eq!((filter(&answer).count, &filter(&answer).lacks[..]), (20, &[Lack::Damaged][..]));
    assert_eq!(answer.damage[0].file, middle);
    assert_eq!(filter(&job.rig.answer(&job.ask("rowtime < 10")).0).marker, Marker::Complete);

    job.rig.files.borrow_mut().remove(&middle);
    assert_eq!(filter(&job.answer().0).lacks, [Lack::Damaged]);
}

/// It takes a savepoint after time 99, and runs on for 50 more.
fn first_run() -> Staged {
    let mut first = Staged::started(with(roomy(), json!({"run": "first"})));
    first.emit_segment(100);
    first.emit(50);
    first.stop();
    first
}

fn redeployed(earlier: &Staged, settings: serde_json::Value, flink_job: &str) -> Staged {
    let mut job = Staged::new(with(roomy(), settings));
    job.rig.now.set(earlier.rig.now.get() + 1000);
    (job.checkpoint, job.flink_job) = (earlier.checkpoint, flink_job.repeat(32));
    job.start(2);
    job.emit(1);
    job.emit_segment(99);
    job
}

#[test]
fn a_line_of_runs_answers_as_one_and_what_a_savepoint_does_not_hold_counts_once() {
    let first = first_run();
    let mut second =
        redeployed(&first, json!({"restore_path": "s3://b/savepoint-aaaaaa-0123/"}), "b");
    second.stop();
    let retained = format!("/checkpoints/{}/chk-2/_metadata", "b".repeat(32));
    let third = redeployed(&second, json!({"restore_path": retained}), "c");
    let earlier = [&second.rig, &first.rig];

    let (answer, times) = third.rig.answer_after(&earlier, &third.ask("rowtime < 300"));
    assert_eq!((filter(&answer).marker, times), (Marker::Complete, (0..300).collect()));
    assert_eq!((filter(&answer).count, answer.earlier_run), (300, None));
    let run = third.rig.run_after(&earlier);
    assert_eq!(run.history_start(&run.snapshot().unwrap()).unwrap(), None);
}

#[test]
fn a_run_that_is_not_proven_to_be_the_same_job_is_named_and_not_counted() {
    let first = first_run();
    let with_a_map = json!([
        {"name": "S", "kind": "source", "output": {"n": "long", "secret": "redacted"}},
        {"name": "F", "kind": "filter", "inputs": [{"from": "S"}]},
        {"name": "Renamed", "kind": "sink", "inputs": [{"from": "F"}]}]);
    for settings in [
        json!({"restore_path": "/savepoint-dddddd-0123"}),
        json!({"restore_path": "/renamed"}),
        json!({"restore_path": "/savepoint-aaaaaa-0123", "operators": with_a_map}),
    ] {
        let second = redeployed(&first, settings, "b");
        let (answer, times) = second.rig.answer_after(&[&first.rig], &second.ask("rowtime < 200"));
        assert_eq!((answer.verdict(), times), (Verdict::Unknown, (100..200).collect()));
        assert_eq!(answer.earlier_run.as_deref(), Some("first"));
    }
}

#[test]
fn a_parent_that_ran_on_does_not_stand_in_for_a_killed_attempt() {
    let mut first = Staged::started(with(roomy(), json!({"run": "first"})));
    first.emit_segment(100);
    let savepoint = first.checkpoint;
    (0..5).for_each(|_| first.emit_segment(10));
    first.checkpoint = savepoint;
    let mut second = redeployed(&first, json!({"restore_path": "/savepoint-aaaaaa-0123"}), "b");
    second.emit(50);
    second.take_checkpoint();
    second.kill();
    let gap = Span { first: i64::MIN, last: second.rig.now.get() };
    second.start(2);
    second.emit(1);

    let (answer, times) = second.rig.answer_after(&[&first.rig], &second.ask("rowtime < 250"));
    assert_eq!(times, (0..200).collect::<Vec<_>>());
    assert_eq!(filter(&answer).lacks, [Lack::BeforeRestore(gap)]);
}

#[test]
fn no_run_is_the_parent_if_two_with_one_flink_id_took_that_checkpoint() {
    let (first, rival) = (first_run(), first_run());
    let third = redeployed(&first, json!({"restore_path": "/savepoint-aaaaaa-0123"}), "a");
    let (answer, _) =
        third.rig.answer_after(&[&rival.rig, &first.rig], &third.ask("rowtime < 200"));
    assert_eq!((answer.verdict(), filter(&answer).count), (Verdict::Unknown, 100));
}

#[test]
fn two_outages_are_two_gaps_and_history_still_reaches_the_start() {
    let mut job = Staged::started(tight_archive());
    for _ in 0..2 {
        job.emit_segment(10);
        (0..10).for_each(|_| job.emit(500));
        job.rig.exchange();
    }
    let (answer, _) = job.answer();
    let starts: Vec<_> =
        filter(&answer).lacks.iter().map(|lack| lack.span().unwrap().first).collect();
    assert_eq!((starts, filter(&answer).history_start), (vec![10, 5020], None));
}

#[test]
fn a_job_is_not_taken_for_silent_because_reading_its_archive_was_slow() {
    let mut job = Staged::started(roomy());
    job.emit_segment(10);
    let (request, run) = (job.ask("TRUE"), job.rig.run_after(&[]));
    let mut builder = crate::explain::answer::AnswerBuilder::new(&run, request).unwrap();
    builder.replies.refresh(job.rig.now.get()).unwrap();
    assert_eq!(builder.answer(job.rig.now.get() + 60_000).verdict(), Verdict::Waiting);
}
