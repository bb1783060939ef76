//! What `erebus doctor` says where no job answers. `DoctorTest` under `tests/` has running ones.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::SystemTime;

use serde_json::{Value as Json, json};
use tempfile::TempDir;

const RUN: &str = "20261225-154118-311-5d1f";

/// The one check that failed, as its name, what it found and its steps.
fn fault(channel: &Path, arguments: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_erebus"));
    command.args(["doctor", "--format", "json", "--timeout", "1s"]).args(arguments);
    let output = command.env("EREBUS_CHANNEL", channel).output().unwrap();
    let report: Json = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &report["ok"]), (Some(1), &json!(false)), "{report}");
    let first = report["checks"].as_array().unwrap().iter().find(|it| it["ok"] == false).unwrap();
    format!("{}: {} {}", first["check"].as_str().unwrap(), first["found"], first["steps"])
}

#[track_caller]
fn assert_fault(channel: &Path, arguments: &[&str], check: &str, words: &[&str]) {
    let fault = fault(channel, arguments);
    assert!(fault.starts_with(&format!("{check}: ")), "{fault}");
    assert!(words.iter().all(|word| fault.contains(word)), "{fault}");
}

fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64
}

/// A channel with a run that was just submitted, and whose description has these changes.
fn channel_with(changes: Json) -> TempDir {
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/version-1").join(RUN);
    let channel = tempfile::tempdir().unwrap();
    let run = channel.path().join(RUN);
    fs::create_dir(&run).unwrap();
    fs::copy(sample.join("graph.json"), run.join("graph.json")).unwrap();
    let mut info: Json =
        serde_json::from_slice(&fs::read(sample.join("run.json")).unwrap()).unwrap();
    info["submitted_at"] = json!(now());
    info["job"] = json!("orders");
    info.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    fs::write(run.join("run.json"), info.to_string()).unwrap();
    channel
}

#[test]
fn no_channel_and_no_job() {
    let folder = tempfile::tempdir().unwrap();
    assert_fault(
        &folder.path().join("absent"),
        &[],
        "channel",
        &["does not exist", "dev.erebus.Listener"],
    );
    assert_fault(Path::new("hdfs://node/erebus"), &[], "channel", &["on hdfs", "mounted folder"]);
    assert_fault(folder.path(), &[], "job", &["No job has written", "Only the user with the id"]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    assert_fault(
        channel_with(json!({})).path(),
        &["--job", "order"],
        "job",
        &["its jobs are orders"],
    );
    fs::write(folder.path().join("notes"), "").unwrap();
    assert_fault(&folder.path().join("notes/erebus"), &[], "channel", &["notes is a file"]);
}

/// Not even root can write to this one.
#[cfg(target_os = "linux")]
#[test]
fn a_folder_that_cannot_be_written() {
    assert_fault(Path::new("/proc/self/attr"), &[], "writing", &["cannot write", "chmod"]);
}

#[test]
fn a_jar_of_another_release() {
    for (changes, words) in [
        (json!({}), "of an earlier release"),
        (json!({"version": 2, "release": "9.1.0"}), "Its jar is 9.1.0"),
        (json!({"version": 99}), "a newer jar"),
    ] {
        assert_fault(channel_with(changes).path(), &[], "release", &[words, "came with"]);
    }
}

#[test]
fn a_job_that_does_not_answer() {
    let run =
        |at: u64| json!({"version": 2, "release": env!("CARGO_PKG_VERSION"), "submitted_at": at});
    assert_fault(channel_with(run(now())).path(), &[], "answering", &["did not answer"]);
    assert_fault(channel_with(run(1)).path(), &[], "answering", &["has stopped writing"]);
}

#[test]
fn a_notice_counts_for_its_own_job_until_that_is_submitted_again() {
    let channel = channel_with(json!({"submitted_at": 5_000}));
    let notices = channel.path().join("off");
    fs::create_dir(&notices).unwrap();
    fs::write(notices.join("1.json"), "garbage").unwrap();
    let leave = |job: &str, at: i64| {
        let notice =
            json!({"job": job, "where": "task_manager", "why": "no library", "written_at": at});
        fs::write(notices.join("2.json"), notice.to_string()).unwrap();
    };
    leave("orders", 6_000);
    assert_fault(channel.path(), &["--job", RUN], "off", &["on a TaskManager: no library"]);
    leave("orders", 4_000);
    assert_fault(channel.path(), &[], "release", &[]);
    leave("payments", 4_000);
    assert_fault(channel.path(), &[], "off", &["the job payments"]);
    assert_fault(channel.path(), &["--job", "orders"], "release", &[]);
}
