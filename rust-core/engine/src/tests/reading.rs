//! How little of the archive a question reads.

use serde_json::json;

use super::rig::{FILTER, Rig, SINK};
use super::staged::{DAY, Staged, archive, filter, with};
use super::support::{buffers, schema, tuple};
use crate::explain::answer::{AnswerBuilder, Lack};
use crate::lang::batch::Reason;
use crate::lang::time::END_OF_TIME;
use crate::record::channel::Progress;

const ROWS: i64 = 6_000;

fn scrambled(n: i64) -> i64 {
    n.wrapping_mul(0x2545_F491_4F6C_DD1D).rotate_left(31).wrapping_mul(n | 1)
}

/// A finished job whose filter dropped six segments of tuples. Nearly all their bytes are `noise` and `more`.
fn finished() -> Rig {
    let attributes =
        json!({"id": "long", "shop": "int", "noise": "long", "more": "long", "doc": "json"});
    let operators = json!([
        {"name": "S", "kind": "source", "output": attributes},
        {"name": "F", "kind": "filter", "inputs": [{"from": "S"}]},
        {"name": "K", "kind": "sink", "inputs": [{"from": "F"}]}]);
    let rig = Rig::new(with(
        archive(DAY, 1 << 30),
        json!({"operators": operators, "memory_bytes": 20_000}),
    ));
    let (probes, schema) = ([rig.open(FILTER), rig.open(SINK)], schema(attributes));
    for first in (0..ROWS).step_by(1000) {
        let row = |n: i64| {
            let doc = if n == 0 { json!({"rare": 1}) } else { json!({}) };
            json!({"rowtime": n, "id": n, "shop": n % 2 * 7, "noise": scrambled(n), "more": scrambled(-n), "doc": doc})
        };
        let tuples: Vec<_> = (first..first + 1000).map(|n| tuple(row(n), &schema)).collect();
        let (buffers, texts) = buffers(&schema, &tuples);
        rig.worker
            .push(probes[0], Reason::Filtered, 0, 1000, &mut (buffers.iter(), texts.iter()))
            .unwrap();
        rig.exchange();
    }
    for probe in probes {
        rig.advance(probe, Progress { watermark: Some(END_OF_TIME), ..Progress::default() });
        rig.worker.end_probe(probe).unwrap();
    }
    rig.exchange();
    rig
}

/// The timestamps of the tuples that are listed, the count, and how many sixths of the archive were read.
fn cost(rig: &Rig, text: &str, limit: Option<u64>) -> (Vec<i64>, u64, u64) {
    let request = rig.ask(text, limit);
    rig.bytes_by_range.set(0);
    let (answer, times) = rig.answer(&request);
    assert_eq!((&filter(&answer).lacks[..], &answer.absent_paths[..]), (&[][..], &[][..]));
    let (read, all) = (rig.bytes_by_range.get(), rig.run_after(&[]).archive_bytes().unwrap());
    (times, filter(&answer).count, (6 * read + all / 2) / all)
}

#[test]
fn only_the_tested_columns_are_read_of_the_stripes_that_can_match() {
    let rig = finished();
    assert_eq!(cost(&rig, "shop = 3", None), (vec![], 0, 0));
    assert_eq!(cost(&rig, "shop = 7", Some(0)), (vec![], 3000, 0));
    assert_eq!(cost(&rig, "id = 4711 AND noise <> more", Some(0)), (vec![], 1, 1));
    assert_eq!(cost(&rig, "rowtime >= 4000 AND noise <> more", Some(0)), (vec![], 2000, 2));
    assert_eq!(cost(&rig, "noise % 2 <> 5", Some(0)), (vec![], 6000, 3));
}

#[test]
fn whole_rows_are_fetched_only_up_to_the_limit() {
    let rig = finished();
    let (times, count, sixths) = cost(&rig, "shop = 7", Some(700));
    assert_eq!((times, count), ((1..1400).step_by(2).collect(), 3000));
    assert!(sixths <= 3, "{sixths}");
    assert_eq!(cost(&rig, "shop = 7", None).0, (1..ROWS).step_by(2).collect::<Vec<_>>());
}

#[test]
fn a_path_is_not_called_absent_for_want_of_reading() {
    assert_eq!(cost(&finished(), "id > 3000 AND doc.rare = 1", None).1, 0);
}

#[test]
fn no_tuple_is_fetched_until_it_is_wanted() {
    let rig = finished();
    let (request, run) = (rig.ask("TRUE", None), rig.run_after(&[]));
    let mut builder = AnswerBuilder::new(&run, request).unwrap();
    rig.bytes_by_range.set(0);
    builder.replies.refresh(rig.now.get()).unwrap();
    assert_eq!(filter(&builder.answer(rig.now.get())).count, ROWS as u64);
    assert!(rig.bytes_by_range.get() < ROWS as u64);
}

#[test]
fn what_a_damaged_manifest_hides_is_not_said_to_have_expired() {
    let rig = finished();
    for (_, page) in rig.files.borrow_mut().iter_mut().filter(|it| it.0.starts_with("manifests/")) {
        page.truncate(50);
    }
    assert_eq!(filter(&rig.answer(&rig.ask("id = 5", None)).0).lacks, [Lack::Damaged]);
}

#[test]
fn a_long_archive_is_answered_from_its_manifest_and_one_folder() {
    let mut job = Staged::started(archive(1000, 1 << 30));
    (0..300).for_each(|_| job.emit_segment(1));
    let request = job.ask("rowtime < 300");
    job.rig.listed.take();
    let (answer, times) = job.rig.answer(&request);
    assert_eq!((&filter(&answer).lacks[..], times), (&[][..], (0..300).collect()));
    let listed = job.rig.listed.take();
    assert_eq!(
        Vec::from_iter(listed.iter().filter(|it| it.starts_with("archive"))),
        ["archive/w-0"]
    );

    job.rig.files.borrow_mut().retain(|path, _| !path.starts_with("manifests/w-1."));
    let (answer, _) = job.rig.answer(&request);
    assert_eq!((filter(&answer).count, &filter(&answer).lacks[..]), (172, &[Lack::Damaged][..]));
}
