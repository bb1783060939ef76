//! Puts a question to a job, within the limit on how many it evaluates.

use std::hash::{BuildHasher, RandomState};

use erebus_engine::channel::{Expectation, MAX_ACTIVE, Run, RunState, layout};
use erebus_engine::{Error, Result};

use crate::channel::Folder;
use crate::now;

/// A plain question that is left `waiting`, or whose asker was killed, is evaluated for this long.
pub const LINGER_MILLIS: i64 = 3_600_000;

pub fn new_id() -> String {
    format!("{:08x}", RandomState::new().hash_one((now(), std::process::id())) as u32)
}

/// It replaces the same question if that was asked more than `timeout` ago.
pub fn publish(run: &Run<Folder>, expectation: &Expectation, timeout: i64) -> Result<()> {
    match run.snapshot()?.state(&run.graph, now()) {
        RunState::Finished => Ok(()),
        // It may be about to restart. If not, history answers, even from a read-only channel.
        RunState::Stopped => activate(run, expectation, timeout).or(Ok(())),
        RunState::Running | RunState::Silent => activate(run, expectation, timeout),
    }
}

fn activate(run: &Run<Folder>, expectation: &Expectation, timeout: i64) -> Result<()> {
    let mut active = 0;
    for earlier in run.expectations(layout::ACTIVE, &mut vec![])? {
        // A script that asks until the answer is no longer `waiting` must not pile them up.
        let is_repeated = earlier.asked_at + timeout < expectation.asked_at
            && (&earlier.predicate, &earlier.of, &earlier.key)
                == (&expectation.predicate, &expectation.of, &expectation.key)
            && earlier.lookups.is_empty()
            && (earlier.from, earlier.to) == (expectation.from, expectation.to);
        match earlier.has_expired(now()) || earlier.expires_at.is_some() && is_repeated {
            true => run.files.withdraw(&earlier.id)?,
            false => active += 1,
        }
    }
    if active + run.info.startups().count() >= MAX_ACTIVE {
        return Err(Error::input(format!(
            "the job already evaluates {MAX_ACTIVE} questions, which is the limit"
        ))
        .help("erebus jobs --format json lists them, and erebus cancel ID withdraws one"));
    }
    run.files.put(layout::ACTIVE, expectation)
}
