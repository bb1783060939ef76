//! `erebus clean`: deletes runs that have ended.

use erebus_engine::record::channel::{Run, RunState};
use erebus_engine::{Error, Result};
use indicatif::DecimalBytes;
use serde_json::json;

use crate::arguments::{Clean, Common, Format};
use crate::channel::{Channel, Folder};
use crate::now;
use crate::output::{Output, warn};

/// A job that is silent for less than this may only be held up. Flink itself waits 50 seconds.
const LEAST_SILENCE_MILLIS: i64 = 60_000;

/// Why a run is not deleted.
#[derive(Clone, Copy, PartialEq)]
enum Stay {
    Running,
    Recent,
}

pub fn clean(common: &Common, clean: &Clean, output: &mut Output) -> Result<()> {
    let (channel, job) = (Channel::open(&common.channel)?, common.job.as_deref());
    if job.is_some() {
        channel.newest_name(job)?;
    }
    let (mut deleted, mut freed, mut stays, mut failures) = (vec![], 0, vec![], 0);
    for name in channel.names(job) {
        // A folder that cannot be judged goes only if the user has named it.
        let is_named = job == Some(name) && clean.older_than.is_none();
        match channel.run_in(name).and_then(|run| reason_to_stay(&run, name, clean)) {
            Ok(Some(stay)) => {
                stays.push(stay);
                continue;
            }
            Err(error) if !is_named => {
                warn(format!(
                    "{name} was not deleted: {}; erebus clean --job {name} deletes it",
                    error.message()
                ));
                continue;
            }
            _ => {}
        }
        match channel.delete_run(name) {
            Ok(bytes) => {
                freed += bytes;
                deleted.push(json!({"run": name, "bytes": bytes}));
            }
            Err(error) => {
                failures += 1;
                warn(error.message());
            }
        }
    }
    if job.is_none() && clean.older_than.is_none() {
        channel.delete_notices().unwrap_or_else(|error| warn(error.message()));
    }
    let count = |reason| stays.iter().filter(|stay| **stay == reason).count();
    let (running, recent) = (count(Stay::Running), count(Stay::Recent));
    if output.format == Format::Text {
        output.line(format!(
            "Deleted {}, and freed {}.",
            runs(deleted.len()),
            DecimalBytes(freed)
        ))?;
        for (count, why) in [(running, "still running"), (recent, "more recent than that")] {
            if count > 0 {
                output.line(format!(
                    "Left {} that {} {why}.",
                    runs(count),
                    if count == 1 { "is" } else { "are" }
                ))?;
            }
        }
    } else {
        let whole = |deleted| json!({"deleted": deleted, "freed_bytes": freed, "running": running, "recent": recent});
        output.json_items(deleted, whole)?;
    }
    match failures {
        0 => Ok(()),
        _ => Err(Error::input(format!("{} could not be deleted", runs(failures)))),
    }
}

fn reason_to_stay(run: &Run<Folder>, folder: &str, clean: &Clean) -> Result<Option<Stay>> {
    let snapshot = run.snapshot()?;
    let age = now().saturating_sub(snapshot.heard_at);
    match snapshot.state(&run.graph, now()) {
        RunState::Running => Ok(Some(Stay::Running)),
        _ if clean.older_than.is_some_and(|least| age < least) => Ok(Some(Stay::Recent)),
        _ if run.info.run != folder => Err(Error::input("it is somebody's copy of a run")),
        RunState::Silent if !snapshot.damage.is_empty() => {
            Err(Error::input("it has a damaged file, so it may be running"))
        }
        RunState::Silent if age < LEAST_SILENCE_MILLIS => Err(Error::input(format!(
            "it fell silent only {} s ago, so it may be running",
            age / 1000
        ))),
        _ => Ok(None),
    }
}

fn runs(count: usize) -> String {
    format!("{count} run{}", if count == 1 { "" } else { "s" })
}
