//! What is done to a worker through its channel: pausing, expiry, deletion and floods.

use serde_json::json;

use super::staged::{DAY, Staged, filter};
use crate::explain::answer::Lack;
use crate::lang::batch::Reason;
use crate::lang::time::Span;
use crate::model::request::Errand;
use crate::model::request::MAX_ACTIVE;
use crate::record::channel::{Files, Run, layout};
use crate::record::worker::Gap;

#[test]
fn a_pause_is_a_gap_for_the_tuples_that_went_by() {
    let mut job = Staged::started(json!({}));
    job.emit(10);
    let probe = job.probes().next().unwrap();
    assert!(!job.rig.worker.is_paused(probe).unwrap());
    job.rig.files.borrow_mut().insert("active/paused".into(), vec![]);
    job.rig.exchange();
    assert!(job.rig.worker.is_paused(probe).unwrap());
    job.rig.worker.note_gap(probe, Gap::Paused, 10, 19).unwrap();
    job.next = 20;
    job.emit(10);

    let (answer, _) = job.answer();
    assert!(answer.is_paused);
    assert_eq!(filter(&answer).lacks, [Lack::Paused(Span { first: 10, last: 19 })]);
}

#[test]
fn a_question_expires_after_a_week_whatever_it_asks_for() {
    let mut job = Staged::started(json!({"ask": "TRUE"}));
    job.emit(10);
    let asked = job.ask("TRUE");
    job.rig.now.set(7 * DAY);
    job.rig.exchange();
    job.emit(10);
    job.settle();

    let (answer, _) = job.rig.answer(&asked);
    assert_eq!((answer.is_active, filter(&answer).count), (false, 10));
    let (startup, _) = job.rig.answer(&Run::open(&job.rig).unwrap().info.startup.unwrap());
    assert_eq!((startup.is_active, filter(&startup).count), (true, 20));
}

#[test]
fn a_run_whose_folder_is_deleted_comes_back_even_if_the_deletion_is_slow() {
    let mut job = Staged::started(json!({}));
    job.emit(10);
    job.settle();
    job.rig.files.borrow_mut().clear();
    job.rig.exchange();
    job.rig.files.borrow_mut().remove(layout::RUN).unwrap();
    job.settle();

    assert_eq!(job.answer().1, (0..10).collect::<Vec<_>>());
}

#[test]
fn a_flood_of_files_is_read_only_so_far() {
    let job = Staged::started(json!({}));
    for number in 0..5000 {
        job.rig.files.borrow_mut().insert(format!("active/{number}.json"), b"junk".into());
    }
    (0..40).for_each(|_| job.rig.exchange());
    assert_eq!((&job.rig).list(layout::ANSWERS).unwrap().len(), 4 * MAX_ACTIVE);
}

#[test]
fn figures_count_what_was_intercepted_and_what_every_question_found() {
    let mut job = Staged::started(json!({"ask": "n < 3"}));
    job.emit(10);
    job.ask("n >= 6");
    let figures = job.rig.worker.figures(job.probes().next().unwrap()).unwrap();
    assert_eq!((figures.intercepted, figures.explained, figures.dropped), (10, 7, 0));
    assert_eq!(figures.history_bytes, job.rig.worker.memory_used() as u64);
}

#[test]
fn a_status_that_names_an_input_which_the_graph_lacks_is_damage() {
    let job = Staged::started(json!({}));
    let (_, status) = job.rig.files.borrow_mut().pop_last().unwrap();
    let forged = String::from_utf8(status).unwrap().replace(r#""input":0"#, r#""input":9"#);
    let path = format!("status/forged.0.{:08x}.json", crc32fast::hash(forged.as_bytes()));
    job.rig.files.borrow_mut().insert(path, forged.into());

    let snapshot = Run::open(&job.rig).unwrap().snapshot().unwrap();
    assert_eq!(snapshot.damage[0].problem, "it does not fit the job's graph");
}

#[test]
fn a_file_that_was_too_large_to_read_whole_is_refused() {
    let job = Staged::started(json!({}));
    let asked = job.ask("TRUE");
    let path = layout::request(layout::ACTIVE, &asked.id);
    let mut content = job.rig.files.borrow_mut().remove(&path).unwrap();
    job.rig.exchange();
    job.rig.files.borrow_mut().retain(|path, _| !path.starts_with(layout::ANSWERS));
    content.resize(4 << 20, b' ');
    job.rig.files.borrow_mut().insert(path, content);
    job.rig.exchange();

    let reports = Run::open(&job.rig).unwrap().reports(&asked.id, &mut vec![]).unwrap();
    assert_eq!(reports[0].refused.as_deref(), Some("its file must be under 4 MB"));
}

#[test]
fn a_description_that_ages_out_of_the_channel_is_written_again() {
    let job = Staged::started(json!({}));
    job.settle();
    job.settle();
    job.rig.files.borrow_mut().remove(layout::GRAPH).unwrap();
    job.rig.now.set(job.rig.now.get() + 600_000);
    job.rig.exchange();
    assert!(Run::open(&job.rig).is_ok());
}

#[test]
fn a_clock_is_answered_by_every_probe_and_finds_nothing() {
    let mut job = Staged::started(serde_json::json!({}));
    job.emit(10);
    let request = job.rig.publish(Errand::Clock, None);
    job.settle();
    let findings = job.rig.findings(&request);
    let heard = findings.iter().map(|found| (&*found.at, found.count, found.watermark));
    assert_eq!(heard.collect::<Vec<_>>(), [("F", 0, Some(9)), ("K", 0, Some(9))]);
}

#[test]
fn an_awaited_tuple_is_told_once_it_is_overdue_and_until_a_row_takes_it_back() {
    let job = Staged::started(serde_json::json!({}));
    let (rig, probe) = (&job.rig, job.probes().next().unwrap());
    let push = |n: i64, weight: i64| {
        let row = serde_json::json!({"n": n, "$order": n, "$since": rig.now.get(), "$behind": 4, "$weight": weight});
        rig.push_row(probe, Reason::Awaited, row)
    };
    let told_after = |millis: i64| {
        rig.now.set(rig.now.get() + millis);
        rig.advance(probe, Default::default());
        rig.exchange();
        let snapshot = Run::open(rig).unwrap().snapshot().unwrap();
        let awaited = snapshot.probes.into_values().find_map(|state| state.awaited);
        awaited.map(|awaited| (awaited.in_hand.tuple["n"].as_i64().unwrap(), awaited.behind))
    };
    push(1, 1);
    push(2, 1);
    assert_eq!(told_after(0), None);
    assert_eq!(told_after(2_000), Some((1, 4)));
    push(1, -1);
    assert_eq!(told_after(0), Some((2, 4)));
    rig.worker.note_gap(probe, Gap::Unrecorded, 2, 2).unwrap();
    assert_eq!(told_after(0), None);
}
