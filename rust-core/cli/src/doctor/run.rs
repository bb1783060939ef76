//! The checks of one run: whether this command can read it, and whether its job answers.

use erebus_engine::explain::answer::Fetch;
use erebus_engine::model::request::Errand;
use erebus_engine::model::run::RunInfo;
use erebus_engine::record::channel::{Run, RunState};
use erebus_engine::version::RELEASE;
use erebus_engine::{Error, Result};

use super::Check;
use super::channel::writing;
use crate::channel::{Channel, Folder};
use crate::job::Job;
use crate::now;

const READ_THE_LOGS: &str = "Search the logs of the job's TaskManagers for \"Erebus\". One that \
                             cannot use the channel, or has switched Erebus off, says so there.";
const SAME_BUILD: &str = "Use the erebus command that came with the job's jar, or submit the job \
                          again with the jar that came with this command.";

pub fn examine(channel: &Channel, name: &str, timeout: i64) -> Result<Vec<Check>> {
    let run = match channel.run_in(name) {
        Ok(run) => run,
        Err(error) => return Ok(vec![unreadable(name, &error)]),
    };
    let snapshot = run.snapshot()?;
    let state = snapshot.state(&run.graph, now());
    let found = format!("The newest run is {name}, of the job {}.", run.info.job);
    let mut checks = vec![Check::passed("job", found), release(&run.info, state)];
    checks.extend(snapshot.damage.first().map(|damage| {
        let found = format!("Its file {} cannot be read: {}.", damage.file, damage.problem);
        Check::failed("files", found).step("Answers do without it, and say what they may lack.")
    }));
    if state.has_ended() {
        let how = match state {
            RunState::Finished => "finished",
            _ if snapshot.has_failed() => {
                "stopped, after at least one exception that erebus ask will show"
            }
            _ => "been cancelled, or has failed",
        };
        checks.push(Check::passed(
            "answering",
            format!("It has {how}. You can still ask about what it recorded."),
        ));
        return Ok(checks);
    }
    if state == RunState::Running && snapshot.paused_and_recording(&run.graph).0 > 0 {
        checks.push(
            Check::failed("recording", "Its recording is paused.").step("Run erebus resume."),
        );
    }
    checks.push(writing(channel));
    if checks.last().is_some_and(|writing| writing.ok) && !run.info.has_format1() {
        checks.push(answering(&run, timeout)?);
    }
    Ok(checks)
}

fn unreadable(name: &str, error: &Error) -> Check {
    if error.is_of_another_release() {
        let found = format!(
            "The run {name} was written by a newer jar than this command, which is {RELEASE}."
        );
        return Check::failed("release", found).step(SAME_BUILD);
    }
    Check::failed("files", format!("The newest run cannot be read: {}.", error.message()))
        .step("If you lack permission, have the folder's owner share it with a group of yours.")
        .step(format!("If it is damaged, delete it with erebus clean --job {name}."))
}

fn release(info: &RunInfo, state: RunState) -> Check {
    if info.release.as_deref() == Some(RELEASE) {
        return Check::passed("release", format!("Its jar and this command are both {RELEASE}."));
    }
    let jar = info.release.as_deref().unwrap_or("of an earlier release");
    let found = format!("Its jar is {jar}, and this command is {RELEASE}.");
    match state.has_ended() {
        true => Check::passed("release", format!("{found} This command can read what it left.")),
        false => Check::failed("release", format!("{found} The job may refuse some questions."))
            .step(SAME_BUILD),
    }
}

/// Asks every subtask for the time, which costs the job next to nothing.
fn answering(run: &Run<Folder>, timeout: i64) -> Result<Check> {
    let (mut outstanding, mut state) = (0, RunState::Silent);
    Job { run, timeout }.ask(vec![Errand::Clock], Some(0), &mut |_, replies, now| {
        (outstanding, state) = (replies.outstanding(), replies.state(now));
        Ok(())
    })?;
    Ok(match (state, outstanding) {
        (RunState::Silent, _) => {
            Check::failed("answering", "It has stopped writing to the channel, and did not say that it ended.")
                .step("If Flink is restarting it, wait until its tasks run again.")
                .step("If Flink no longer runs it, it was killed. You can still ask about what it had archived.")
                .step(READ_THE_LOGS)
        }
        (_, 0) => Check::passed("answering", "It is running, and every subtask answered."),
        _ => Check::failed("answering", "It is running, but some of its subtasks did not answer.")
            .step("Check in Flink's web UI that every task runs, and that none is blocked.")
            .step("Check that every TaskManager reaches this same channel, and not a folder of its own with the same name.")
            .step(READ_THE_LOGS),
    })
}
