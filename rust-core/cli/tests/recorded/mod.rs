//! Runs the command on a channel that is kept beside the tests.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy(&entry.path(), &to.join(entry.file_name())),
            false => drop(fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}

/// Runs on a copy, since asking writes to the channel.
pub fn erebus(kept: &str, format: &str, arguments: &[&str]) -> Output {
    let channel = tempfile::tempdir().unwrap();
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(kept), channel.path());
    let mut command = Command::new(env!("CARGO_BIN_EXE_erebus"));
    command.args(arguments).args(["--format", format]).env("EREBUS_CHANNEL", channel.path());
    command.output().unwrap()
}
