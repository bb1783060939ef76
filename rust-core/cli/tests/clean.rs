//! What `erebus clean` takes for ended.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::SystemTime;

use serde_json::{Value as Json, json};

const RUN: &str = "20261225-154118-311-5d1f";

/// Whether it deletes a run of format 1 that was last heard from so long ago, and wrote no end.
fn deletes(silent_seconds: u64, arguments: &[&str]) -> bool {
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/version-1").join(RUN);
    let channel = tempfile::tempdir().unwrap();
    let run = channel.path().join(RUN);
    fs::create_dir(&run).unwrap();
    fs::copy(sample.join("graph.json"), run.join("graph.json")).unwrap();
    let mut info: Json =
        serde_json::from_slice(&fs::read(sample.join("run.json")).unwrap()).unwrap();
    info["submitted_at"] =
        json!((SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() - silent_seconds) * 1000);
    fs::write(run.join("run.json"), info.to_string()).unwrap();

    let mut command = Command::new(env!("CARGO_BIN_EXE_erebus"));
    let output =
        command.arg("clean").args(arguments).env("EREBUS_CHANNEL", channel.path()).output();
    assert!(output.unwrap().status.success());
    !run.exists()
}

#[test]
fn a_run_that_may_only_be_held_up_goes_only_if_it_is_named() {
    assert_eq!([0, 20, 90].map(|seconds| deletes(seconds, &[])), [false, false, true]);
    assert_eq!([0, 20].map(|seconds| deletes(seconds, &["--job", RUN])), [false, true]);
    assert_eq!([90, 400].map(|seconds| deletes(seconds, &["--older-than", "5m"])), [false, true]);
}
