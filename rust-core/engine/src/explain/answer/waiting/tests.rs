//! What a job that is watched second by second is said to wait for.

use serde_json::json;

use super::*;
use crate::tests::support::graph;

const DEADLINE: i64 = 1_000_000;
const SOURCE: OperatorId = 0;
const MAP: OperatorId = 1;
const SINK: OperatorId = 2;

/// Samples the chain S, M, K twice a second. `read` alters a healthy subtask's readings.
fn watch(seconds: i64, subtasks: u32, read: impl Fn(i64, &mut Vitals)) -> Vec<Waiting> {
    let graph = graph(json!([
        {"name": "S", "kind": "source", "output": {"id": "int"}},
        {"name": "M", "kind": "map", "inputs": [{"from": "S"}], "output": {"id": "int"}},
        {"name": "K", "kind": "sink", "inputs": [{"from": "M"}]},
    ]))
    .unwrap();
    let mut snapshot = Snapshot::default();
    let sample = |now: i64| {
        for id in (SOURCE..=SINK).flat_map(|id| (0..subtasks).map(move |at| (id, at))) {
            let mut vitals = Vitals {
                operator: id.0,
                subtask: id.1,
                parallelism: subtasks,
                watermark: Some(now),
                watermark_interval: 200,
                activity: Some(Activity::Idle),
                ..Vitals::default()
            };
            count(&mut vitals, now);
            read(now, &mut vitals);
            vitals.follow(snapshot.vitals.get(&id), now);
            snapshot.vitals.insert(id, vitals);
        }
        let trail = Trail { graph: &graph, snapshot: &snapshot, deadline: DEADLINE };
        trail.explain(graph.find_input("K").unwrap()).unwrap()
    };
    (1..=seconds * 2).map(|half| half * 500).map(sample).collect()
}

fn count(vitals: &mut Vitals, tuples: i64) {
    (vitals.tuples_in, vitals.tuples_out) = (tuples as u64, tuples as u64);
}

fn stop(vitals: &mut Vitals, now: i64) {
    count(vitals, now.min(2_000));
    vitals.watermark = Some(now.min(2_000));
}

/// In order, each once for as long as it lasts.
fn causes(answers: &[Waiting]) -> Vec<Cause> {
    let mut causes: Vec<Cause> = answers.iter().map(|waiting| waiting.cause).collect();
    causes.dedup();
    causes
}

fn blamed(answers: &[Waiting]) -> (&str, u32) {
    let holder = &answers.last().unwrap().held_by;
    (&holder.operator, holder.subtask)
}

#[test]
fn a_long_watermark_interval_is_healthy() {
    let answers = watch(60, 1, |now, vitals| {
        vitals.watermark_interval = 10_000;
        vitals.watermark = Some(now / 10_000).filter(|ticks| *ticks > 0);
    });
    assert_eq!(causes(&answers), [Cause::InProgress]);
}

#[test]
fn timestamps_that_rise_in_steps_are_healthy_wherever_the_job_starts() {
    for start in [0, 9_000] {
        let answers = watch(90, 2, |now, vitals| vitals.watermark = Some((start + now) / 10_000));
        assert_eq!(causes(&answers), [Cause::InProgress]);
    }
}

#[test]
fn a_watermark_that_stops_while_tuples_flow_is_not_advancing() {
    for (stops_at, seconds) in [(0, 35), (2_000, 7)] {
        let answers = watch(seconds, 1, |now, vitals| vitals.watermark = Some(now.min(stops_at)));
        assert_eq!(causes(&answers), [Cause::InProgress, Cause::NotAdvancing]);
    }
}

#[test]
fn the_first_tuple_after_a_silence_has_time_to_move_the_watermark() {
    let answers = watch(21, 1, |now, vitals| {
        stop(vitals, now);
        count(vitals, if now < 20_000 { now.min(2_000) } else { now });
    });
    assert_eq!(causes(&answers), [Cause::InProgress, Cause::AllQuiet, Cause::InProgress]);
}

#[test]
fn no_watermark_after_two_intervals_is_named() {
    let answers = watch(22, 1, |_, vitals| {
        (vitals.watermark_interval, vitals.watermark) = (10_000, None);
    });
    assert_eq!(causes(&answers), [Cause::InProgress, Cause::NoWatermarks]);
}

#[test]
fn a_hung_map_is_never_taken_for_quiet() {
    for activity in [Some(Activity::Busy), None] {
        let answers = watch(8, 1, |now, vitals| {
            stop(vitals, now);
            vitals.activity = activity;
            vitals.in_call = vitals.operator == MAP;
        });
        assert_eq!(causes(&answers), [Cause::InProgress, Cause::HeldUp]);
        assert_eq!(blamed(&answers), ("M", 0));
    }
}

#[test]
fn a_source_is_quiet_only_if_its_task_is_not_known_to_be_blocked() {
    for (activity, cause) in [
        (Some(Activity::Idle), Cause::AllQuiet),
        (None, Cause::AllQuiet),
        (Some(Activity::Busy), Cause::HeldUp),
        (Some(Activity::Backpressured), Cause::HeldUp),
    ] {
        let answers = watch(8, 1, |now, vitals| {
            stop(vitals, now);
            vitals.activity = activity;
        });
        assert_eq!(causes(&answers), [Cause::InProgress, cause]);
        assert_eq!(blamed(&answers), ("S", 0));
    }
}

#[test]
fn an_operator_that_keeps_a_watermark_back_holds_it_up() {
    let answers = watch(8, 1, |now, vitals| {
        if vitals.operator != SOURCE {
            stop(vitals, now);
        }
    });
    assert_eq!(causes(&answers), [Cause::InProgress, Cause::HeldUp]);
    assert_eq!(blamed(&answers), ("M", 0));
}

#[test]
fn an_idle_subtask_is_named_once_the_others_are_past() {
    let answers = watch(12, 2, |now, vitals| {
        vitals.watermark = Some(now * 100);
        if vitals.subtask == 1 {
            stop(vitals, now);
            vitals.idle = now > 2_000;
        }
    });
    assert_eq!(causes(&answers), [Cause::InProgress, Cause::Idle]);
    assert_eq!(blamed(&answers), ("S", 1));
}
