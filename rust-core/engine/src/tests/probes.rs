//! History, markers and verdicts, from a worker's batches to a reader's answer.

use insta::assert_snapshot;
use serde_json::json;

use super::rig::{FILTER, Rig, SINK};
use crate::explain::answer::{Answer, AnswerBuilder, Marker, Verdict};
use crate::lang::batch::Reason::{Filtered, Result as AtSink};
use crate::lang::time::{END_OF_TIME, Zone};
use crate::record::channel::{Progress, RunState, Vitals, layout};
use crate::record::worker::{Attempt, Handle};

fn at(watermark: i64) -> Progress {
    Progress { watermark: Some(watermark), began_at: Some(watermark), ..Progress::default() }
}

/// Asks, and has each probe tick at `progress`.
fn answer(rig: &Rig, probes: &[Handle], progress: Progress, text: &str) -> (Answer, Vec<i64>) {
    let request = rig.ask(text, None);
    probes.iter().for_each(|probe| rig.advance(*probe, progress));
    rig.exchange();
    rig.answer(&request)
}

fn finish(rig: &Rig, probes: &[Handle], progress: Progress) {
    for probe in probes {
        rig.advance(*probe, progress);
        rig.worker.end_probe(*probe).unwrap();
    }
    rig.exchange();
}

#[test]
fn a_task_that_has_restarted_is_waited_for_before_its_probes_are_known() {
    let rig = Rig::new(json!({}));
    finish(&rig, &[rig.open(FILTER), rig.open(SINK)], at(100));
    let asked = rig.ask("n = 1 AND rowtime < 50", None);
    let stands = |answer: Answer| (answer.run_state, answer.verdict());
    assert_eq!(stands(rig.answer(&asked).0), (RunState::Stopped, Verdict::Missing));

    let again = Vitals { operator: SINK, attempt: 1, started_at: 1, ..Vitals::default() };
    rig.worker.note_vitals(vec![again], true, rig.now.get());
    rig.exchange();
    assert_eq!(stands(rig.answer(&asked).0), (RunState::Running, Verdict::Unknown));
}

#[test]
fn figure_2_gives_each_marker_live_and_from_written_history() {
    let rig = Rig::new(json!({"history_millis": 50}));
    let probes = [rig.open(FILTER), rig.open(SINK)];
    rig.push(probes[0], Filtered, 0..100);
    rig.push(probes[1], AtSink, [5, 45]);
    probes.iter().for_each(|probe| rig.advance(*probe, at(100)));
    let check = |from: i64, to: i64, marker, count, verdict| {
        let (answer, _) =
            answer(&rig, &probes, at(100), &format!("rowtime >= {from} AND rowtime < {to}"));
        assert_eq!(
            (answer.findings[0].marker, answer.findings[0].count, answer.verdict()),
            (marker, count, verdict)
        );
    };
    let check_the_past = || {
        check(60, 80, Marker::Complete, 20, Verdict::Missing);
        check(40, 60, Marker::Incomplete, 10, Verdict::Unknown);
        check(0, 40, Marker::BeforeHistory, 0, Verdict::Unknown);
    };
    check_the_past();
    check(90, 120, Marker::Running, 10, Verdict::Waiting);

    finish(&rig, &probes, at(END_OF_TIME));
    check_the_past();
    check(90, 120, Marker::Complete, 10, Verdict::Missing);
}

#[test]
fn past_and_present_meet_with_no_tuple_twice_and_the_limit_spares_the_count() {
    let rig = Rig::new(json!({}));
    let probes = [rig.open(FILTER), rig.open(SINK)];
    rig.push(probes[0], Filtered, 0..10);
    let (all, few) = (rig.ask("n % 2 = 0", None), rig.ask("n % 2 = 0", Some(7)));
    rig.push(probes[0], Filtered, 10..20);
    finish(&rig, &probes, at(END_OF_TIME));

    assert_eq!(rig.answer(&all).1, (0..20).step_by(2).collect::<Vec<_>>());
    let (answer, kept) = rig.answer(&few);
    assert_eq!((answer.findings[0].count, kept.len()), (10, 7));
}

#[test]
fn a_question_asked_in_time_keeps_what_history_has_since_lost() {
    let rig = Rig::new(json!({"history_millis": 0, "ask": "n < 5"}));
    let probes = [rig.open(FILTER), rig.open(SINK)];
    rig.push(probes[0], Filtered, 0..10);
    probes.iter().for_each(|probe| rig.advance(*probe, at(100)));
    finish(&rig, &probes, at(END_OF_TIME));

    let startup = crate::record::channel::Run::open(&rig).unwrap().info.startup.unwrap();
    let (answer, times) = rig.answer(&startup);
    assert_eq!((answer.findings[0].marker, times), (Marker::Complete, vec![0, 1, 2, 3, 4]));
}

#[test]
fn a_busy_probe_stays_under_the_cap_and_spares_a_quiet_one() {
    const CAP: usize = 5_000;
    let rig = Rig::new(json!({"memory_bytes": CAP}));
    let probes = [rig.open(FILTER), rig.open(SINK)];
    rig.push(probes[1], AtSink, [1]);
    for start in (0..20_000).step_by(500) {
        rig.push(probes[0], Filtered, start..start + 500);
        assert!(rig.worker.memory_used() <= CAP);
    }
    let (answer, _) = answer(&rig, &probes, at(20_000), "rowtime < 20000");
    assert_eq!(
        (answer.findings[0].marker, answer.findings[1].marker),
        (Marker::Incomplete, Marker::Complete)
    );
    assert_eq!(answer.verdict(), Verdict::Met);
}

#[test]
fn a_trickle_is_merged_rather_than_evicted() {
    let rig = Rig::new(json!({"memory_bytes": 100_000}));
    let probes = [rig.open(FILTER), rig.open(SINK)];
    for time in 0..1000 {
        rig.push(probes[0], Filtered, [time]);
        rig.exchange();
    }
    assert_eq!(answer(&rig, &probes, at(1000), "rowtime < 1000").1, (0..1000).collect::<Vec<_>>());
}

#[test]
fn a_slow_channel_costs_tuples_or_pace_but_never_the_count() {
    for block in [false, true] {
        let rig = Rig::new(json!({"memory_bytes": 5_000, "block": block}));
        let probes = [rig.open(FILTER), rig.open(SINK)];
        let request = rig.ask("TRUE", None);
        (0..4000).step_by(500).for_each(|start| rig.push(probes[0], Filtered, start..start + 500));
        assert_eq!(rig.worker.is_congested(), block);
        finish(&rig, &probes, at(END_OF_TIME));
        assert!(!rig.worker.is_congested());

        let (answer, times) = rig.answer(&request);
        let finding = &answer.findings[0];
        assert_eq!(
            (finding.count, times.len() as u64 + finding.dropped, finding.dropped == 0),
            (4000, 4000, block)
        );
    }
}

#[test]
fn a_redacted_attribute_can_make_a_result_possible_but_not_certain() {
    let rig = Rig::new(json!({}));
    let probes = [rig.open(FILTER), rig.open(SINK)];
    rig.push(probes[1], AtSink, [1]);
    let verdict = |text: &str| {
        answer(&rig, &probes, at(10), &format!("rowtime < 5 AND ({text})")).0.verdict()
    };
    assert_eq!(verdict("secret = 'x'"), Verdict::Unknown);
    assert_eq!(verdict("NOT secret = 'x'"), Verdict::Unknown);
    assert_eq!(verdict("secret = 'x' OR n = 1"), Verdict::Met);
    assert_eq!(verdict("secret = 'x' AND n = 2"), Verdict::Missing);
}

#[test]
fn a_subtask_that_has_not_answered_or_has_died_leaves_the_verdict_unknown() {
    let rig = Rig::new(json!({}));
    let probes = [rig.open(FILTER), rig.open(SINK)];
    rig.advance(probes[1], at(10));
    assert_eq!(answer(&rig, &probes[..1], at(10), "rowtime < 5").0.verdict(), Verdict::Unknown);

    let (waiting, _) = answer(&rig, &probes, at(10), "rowtime < 50");
    assert_eq!(waiting.verdict(), Verdict::Waiting);
    rig.now.set(rig.now.get() + 60_000);
    assert_eq!(rig.answer(&waiting.request).0.verdict(), Verdict::Unknown);
}

/// The first attempt takes checkpoint 1 after time 9 and fails after time 14.
fn failed_over(told_of_checkpoint: bool) -> Rig {
    let rig = Rig::new(json!({}));
    let first = [rig.open(FILTER), rig.open(SINK)];
    rig.push(first[0], Filtered, 0..10);
    let checkpointed = Progress { epoch: 1, settled: 1, ..at(9) };
    first.iter().for_each(|probe| rig.advance(*probe, checkpointed));
    rig.push(first[0], Filtered, 10..15);
    finish(&rig, &first, checkpointed);

    let second =
        [FILTER, SINK].map(|operator| rig.reopen(operator, 1, told_of_checkpoint.then_some(1)));
    rig.push(second[0], Filtered, 10..20);
    finish(&rig, &second, Progress { watermark: Some(END_OF_TIME), ..at(10) });
    rig
}

#[test]
fn replayed_tuples_count_once() {
    for told_of_checkpoint in [true, false] {
        let (answer, times) = answer(&failed_over(told_of_checkpoint), &[], at(0), "TRUE");
        assert_eq!(
            (answer.findings[0].count, answer.findings[0].marker, times),
            (20, Marker::Complete, (0..20).collect())
        );
    }
}

#[test]
fn a_reader_starts_again_when_what_it_has_read_is_replayed() {
    let rig = Rig::new(json!({}));
    let first = [rig.open(FILTER), rig.open(SINK)];
    let (request, run) = (rig.ask("TRUE", None), rig.run_after(&[]));
    let mut builder = AnswerBuilder::new(&run, request).unwrap();
    let mut look = || {
        builder.replies.refresh(rig.now.get()).unwrap();
        let (started_again, mut read) = (builder.replies.start_again_if_replayed(rig.now.get()), 0);
        let mut count = |_: &str, _| {
            read += 1;
            Ok(())
        };
        builder.replies.read_tuples(Some(&mut count)).unwrap();
        (started_again.unwrap(), read)
    };
    rig.push(first[0], Filtered, 0..10);
    let checkpointed = Progress { epoch: 1, settled: 1, ..at(9) };
    first.iter().for_each(|probe| rig.advance(*probe, checkpointed));
    rig.push(first[0], Filtered, 10..15);
    finish(&rig, &first, checkpointed);
    assert_eq!(look(), (false, 15));

    let second = [FILTER, SINK].map(|operator| rig.reopen(operator, 1, Some(1)));
    rig.push(second[0], Filtered, 10..20);
    finish(&rig, &second, Progress { watermark: Some(END_OF_TIME), ..at(10) });
    assert_eq!([look(), look()], [(true, 20), (false, 0)]);
}

#[test]
fn time_before_a_restore_is_lost_up_to_the_wall_clock_or_the_first_tuples_after_it() {
    for (wall_clock, first_tuples) in [(140, 100), (100, 140)] {
        let rig = Rig::new(json!({"restore_path": "elsewhere"}));
        let attempt = Attempt {
            subtask: 0,
            parallelism: 1,
            number: 0,
            restored_from: Some(7),
            deployment: 0,
            started_at: wall_clock,
        };
        let probes = [FILTER, SINK].map(|at| rig.worker.open_probe(at, 0, attempt).unwrap());
        let progress = Progress { watermark: Some(500), ..at(first_tuples) };
        let verdict = |text: &str| answer(&rig, &probes, progress, text).0.verdict();
        assert_eq!(verdict("rowtime < 50"), Verdict::Unknown);
        assert_eq!(verdict("rowtime BETWEEN 140 AND 200"), Verdict::Unknown);
        assert_eq!(verdict("rowtime BETWEEN 141 AND 200"), Verdict::Missing);
    }
}

#[test]
fn any_damaged_or_missing_file_keeps_the_answer_from_being_complete() {
    let rig = Rig::new(json!({}));
    let probes = [rig.open(FILTER), rig.open(SINK)];
    rig.push(probes[0], Filtered, 0..10);
    rig.push(probes[1], AtSink, [10]);
    finish(&rig, &probes, at(END_OF_TIME));
    let request = rig.ask("n < 10", None);
    let is_complete =
        |answer: &Answer| answer.findings.iter().all(|finding| finding.marker == Marker::Complete);
    assert!(is_complete(&rig.answer(&request).0));

    let whole = rig.files.borrow().clone();
    let needed: Vec<_> = whole
        .keys()
        .filter(|path| {
            [layout::ARCHIVE, layout::MANIFESTS, layout::ENDS].iter().any(|it| path.starts_with(it))
        })
        .collect();
    assert_eq!(needed.len(), 4);
    for path in needed {
        rig.files.borrow_mut().get_mut(path).unwrap()[20] ^= 1;
        let (answer, _) = rig.answer(&request);
        assert!(!is_complete(&answer) && answer.damage[0].file == *path, "{path}");
        rig.files.borrow_mut().remove(path);
        assert!(!is_complete(&rig.answer(&request).0), "{path}");
        rig.files.replace(whole.clone());
    }
}

#[test]
fn the_text_puts_the_verdict_first_and_owns_up_to_gaps() {
    let rig = Rig::new(json!({"history_millis": 50, "job": "evil\u{1b}[2J"}));
    let probes = [rig.open(FILTER), rig.open(SINK)];
    rig.push(probes[0], Filtered, 0..1500);
    probes.iter().for_each(|probe| rig.advance(*probe, at(100)));
    let (answer, _) = answer(&rig, &probes, at(1500), "rowtime < 1400 AND n > 1 AND secret = 'x'");
    assert_snapshot!(answer.to_text(&Zone::default()), @r"
    MISSING  no result at K with rowtime < 1400 AND n > 1 AND secret = 'x'
             from the start to 1400 UTC

    Because  F dropped 1,350 records that could have led to it.   (proven, incomplete)
             50  secret=? n=50
             51  secret=? n=51
             52  secret=? n=52
             not checked here: secret = 'x' (secret is redacted)

    Gaps        F: records have left history (0 to 50); erebus.history.archive.enabled would keep them
    Coverage    all 2 subtasks answered; some records with times up to 50 have left history
    Job         evil\u{1b}[2J, run run (running); question q0
    ");
}

#[test]
fn a_result_that_the_serialising_step_may_drop_is_not_certain() {
    for (is_flat, verdict) in [(false, Verdict::Met), (true, Verdict::Unknown)] {
        let rig = Rig::new(json!({"operators": [
            {"name": "S", "kind": "source", "output": {"n": "long"}},
            {"name": "M", "kind": "map", "flat": is_flat, "inputs": [{"from": "S"}], "output": {"value": "string"}},
            {"name": "K", "kind": "sink", "inputs": [{"from": "M"}]}]}));
        let probes = [rig.open(1), rig.open(SINK)];
        rig.push(probes[0], AtSink, [1]);
        let (answer, _) = answer(&rig, &probes, at(10), "n = 1");
        assert_eq!((answer.verdict(), answer.unwatched.len()), (verdict, is_flat.into()));
    }
}

#[test]
fn a_question_withdrawn_early_does_not_wait_for_a_job_that_has_ended() {
    let rig = Rig::new(json!({}));
    let probes = [rig.open(FILTER), rig.open(SINK)];
    let (waiting, _) = answer(&rig, &probes, at(10), "n = 20");
    rig.files.borrow_mut().remove(&layout::request(layout::ACTIVE, &waiting.request.id));
    rig.push(probes[1], AtSink, [20]);
    finish(&rig, &probes, at(END_OF_TIME));
    assert_eq!(rig.answer(&waiting.request).0.verdict(), Verdict::Unknown);
}

#[test]
fn a_graph_that_has_changed_is_not_trusted() {
    let rig = Rig::new(json!({}));
    rig.exchange();
    rig.files.borrow_mut().get_mut(layout::GRAPH).unwrap().push(b' ');
    let refusal = crate::record::channel::Run::open(&rig).err().unwrap();
    assert_eq!(refusal.message(), "cannot use graph.json: its content does not match its checksum");
}
