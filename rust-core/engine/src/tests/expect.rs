//! A test's expectations, from submission to the assertion.

use serde_json::{Value as Json, json};

use super::rig::{FILTER, Rig, SINK};
use crate::Result;
use crate::explain::answer::Verdict;
use crate::lang::batch::Reason;
use crate::lang::time::END_OF_TIME;
use crate::model::plan::Plan;
use crate::model::request::MAX_ACTIVE;
use crate::record::channel::{Files, Progress, Run, layout};
use crate::record::worker::Handle;
use crate::render::assertion::{Assertion, Judgement, PATIENCE_MILLIS};

/// A channel whose one run is the rig's.
struct Channel<'a>(&'a Rig);

impl Files for Channel<'_> {
    fn list(&self, folder: &str) -> Result<Vec<String>> {
        folder.strip_prefix("run/").map_or(Ok(vec!["run".into()]), |within| self.0.list(within))
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        path.strip_prefix("run/").map_or(Ok(None), |within| self.0.read(within))
    }
}

struct Job {
    rig: Rig,
    probes: [Handle; 2],
}

fn expecting(predicates: &[&str]) -> Json {
    predicates.iter().map(|predicate| json!({"predicate": predicate})).collect()
}

impl Job {
    /// Of the numbers below 10,000, which history cannot hold, the even ones reach the sink.
    fn running(predicates: &[&str]) -> Job {
        let expected = expecting(predicates);
        let rig = Rig::new(json!({"expected": expected, "memory_bytes": 16_384, "block": true}));
        let probes = [rig.open(FILTER), rig.open(SINK)];
        for first in (0..10_000).step_by(100) {
            rig.push(probes[0], Reason::Filtered, (first + 1..first + 100).step_by(2));
            rig.push(probes[1], Reason::Result, (first..first + 100).step_by(2));
        }
        let job = Job { rig, probes };
        job.advance(9_999);
        job
    }

    fn advance(&self, watermark: i64) {
        let progress =
            Progress { watermark: Some(watermark), newest: Some(9_999), ..Progress::default() };
        self.probes.iter().for_each(|probe| self.rig.advance(*probe, progress));
        self.rig.exchange();
    }

    fn stop(&self) {
        self.probes.iter().for_each(|probe| self.rig.worker.end_probe(*probe).unwrap());
        self.rig.exchange();
    }

    /// What `assertMet` and `assertMissing` come to: a failure by its first word.
    fn outcomes(&self, index: usize, waited: i64) -> [String; 2] {
        [Verdict::Met, Verdict::Missing].map(|wanted| {
            let assertion = Assertion { run: "run", index, wanted };
            match assertion.judge(&Channel(&self.rig), waited, self.rig.now.get()).unwrap() {
                Judgement::Undecided => "undecided".into(),
                Judgement::Holds => "holds".into(),
                Judgement::Fails(answer) => answer.split(' ').next().unwrap().into(),
            }
        })
    }
}

#[test]
fn each_expectation_sees_tuples_that_have_left_history() {
    let job = Job::running(&["n = 0", "n = 1"]);
    job.advance(END_OF_TIME);
    job.stop();

    assert_eq!(job.outcomes(0, 0), ["holds", "MET"]);
    assert_eq!(job.outcomes(1, 0), ["MISSING", "holds"]);
    let (asked_later, _) = job.rig.answer(&job.rig.ask("n = 0", None));
    assert_eq!(asked_later.verdict(), Verdict::Unknown);
}

#[test]
fn an_open_verdict_is_waited_for_and_then_fails_both_assertions() {
    let job = Job::running(&["n = 1", "secret = 1"]);

    for (index, verdict) in ["WAITING", "UNKNOWN"].into_iter().enumerate() {
        assert_eq!(job.outcomes(index, PATIENCE_MILLIS - 1), ["undecided"; 2]);
        assert_eq!(job.outcomes(index, PATIENCE_MILLIS), [verdict; 2]);
    }
    job.stop();
    assert_eq!(job.outcomes(0, 0), ["undecided"; 2], "it may be failing over");
    assert_eq!(job.outcomes(0, PATIENCE_MILLIS), ["UNKNOWN"; 2]);
}

#[test]
fn a_verdict_that_is_settled_needs_no_end_of_the_job() {
    let job = Job::running(&["n = 0", "n = 1 AND rowtime < 5000"]);

    assert_eq!(job.outcomes(0, 0), ["holds", "MET"]);
    assert_eq!(job.outcomes(1, 0), ["MISSING", "holds"]);
}

#[test]
fn a_run_that_writes_nothing_is_an_error() {
    let rig = Rig::new(json!({"expected": expecting(&["n = 0"])}));
    let assertion = Assertion { run: "run", index: 0, wanted: Verdict::Missing };

    assert_eq!(assertion.judge(&Channel(&rig), 0, 0).unwrap(), Judgement::Undecided);
    let error = assertion.judge(&Channel(&rig), PATIENCE_MILLIS, 0).unwrap_err();
    assert_eq!(error.message(), "run run has written nothing to its channel");
}

#[test]
fn one_expectation_is_withdrawn_without_the_others() {
    let job = Job::running(&["n = 10000", "n = 10000"]);
    let withdrawal = format!("{}/{}", layout::ACTIVE, layout::withdrawal("startup-1"));
    job.rig.files.borrow_mut().insert(withdrawal, vec![]);
    job.rig.exchange();
    job.rig.push(job.probes[1], Reason::Result, [10_000]);
    job.advance(10_000);

    let expected = Run::open(&job.rig).unwrap().info.expected;
    let answers = expected.iter().map(|request| job.rig.answer(request).0);
    let seen: Vec<_> = answers.map(|it| (it.is_active, it.verdict() == Verdict::Met)).collect();
    assert_eq!(seen, [(false, false), (true, true)]);
}

fn plan(expected: Json) -> Result<Plan> {
    let draft = json!({
        "run": "run", "job": "job", "submitted_at": 0, "memory_bytes": 1024, "block": true,
        "limits": {"age_millis": 1000, "bytes": 1024},
        "expected": expected,
        "operators": [
            {"name": "S", "kind": "source", "output": {"n": "long"}},
            {"name": "A", "kind": "sink", "inputs": [{"from": "S"}]},
            {"name": "B", "kind": "sink", "inputs": [{"from": "S"}]}],
    });
    Plan::new(serde_json::from_value(draft).unwrap())
}

#[test]
fn an_expectation_has_to_fit_the_first_job_that_has_it() {
    let error = plan(expecting(&["n = 1"])).unwrap_err().to_string();
    assert!(error.starts_with("expect(\"n = 1\"): this could be about any"), "{error}");
    assert!(error.ends_with(".of(\"A\") in a test"), "{error}");

    let inherited = json!({"predicate": "gone = 1", "is_inherited": true});
    let kept = plan(json!([inherited, {"predicate": "n = 1", "of": "B"}])).unwrap().info.expected;
    let kept: Vec<_> =
        kept.iter().map(|it| (it.id.as_str(), it.errand.asked().unwrap().of.as_str())).collect();
    assert_eq!(kept, [("startup-2", "B")]);
}

#[test]
fn a_job_has_no_more_expectations_than_it_may_evaluate() {
    let many = |count| json!(vec![json!({"predicate": "n = 1", "of": "A"}); count]);

    assert_eq!(plan(many(MAX_ACTIVE)).unwrap().info.expected.len(), MAX_ACTIVE);
    let error = plan(many(MAX_ACTIVE + 1)).unwrap_err();
    assert_eq!(error.message(), "a job may have 256 expectations at most");
}
