//! The checks of a channel, apart from any run in it.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use erebus_engine::Error;
use erebus_engine::lang::time::Zone;

use super::Check;
use crate::channel::Channel;
use crate::channel::notices::{Notice, Place};

const SHARE: &str = "Give the folder to a group that has both you and the user who runs Flink: \
                     chgrp -R GROUP FOLDER && chmod -R g+rwX FOLDER";
const GROUP_OR_OTHERS_MAY_WRITE: u32 = 0o022;

pub fn unreachable(location: &str, error: &Error) -> Check {
    let path = Path::new(location.strip_prefix("file:").unwrap_or(location));
    let is_local = location.starts_with("file:") || !location.contains("://");
    let check = Check::failed(
        "channel",
        format!("This command has no channel to read: {}.", error.message()),
    );
    if let Some(file) = path.ancestors().find(|it| is_local && it.is_file()) {
        check.step(format!(
            "{} is a file. Give the job and this command a folder as their channel.",
            file.display()
        ))
    } else if is_local && (path.is_dir() || path.try_exists().is_err()) {
        check.step(SHARE)
    } else if error.awaits_job() {
        with_steps_for_no_job(check, is_local)
    } else {
        let otherwise = "check its address, and that this machine can reach it";
        check.step(format!("To fix that, {}.", error.advice().unwrap_or(otherwise)))
    }
}

pub fn empty(channel: &Channel) -> Check {
    let is_local = !channel.location().contains("://");
    let check = with_steps_for_no_job(
        Check::failed("job", "No job has written to this channel."),
        is_local,
    );
    match Path::new(channel.location()).metadata() {
        Ok(folder) if is_local && folder.mode() & GROUP_OR_OTHERS_MAY_WRITE == 0 => check.step(format!(
            "Only the user with the id {} may write to this folder. If Flink runs as another, share it. {SHARE}",
            folder.uid()
        )),
        _ => check,
    }
}

fn with_steps_for_no_job(check: Check, is_local: bool) -> Check {
    let check = check
        .step(
            "If the job printed \"Erebus is watching\" when it was submitted, give --channel the \
             location that it named.",
        )
        .step(
            "If it printed nothing, attach Erebus: put erebus-flink-lib.jar in Flink's lib/, and set \
             erebus.channel. For a DataStream job, also set execution.job-listeners to \
             dev.erebus.Listener. If it printed \"Erebus is off\", that line has the cause.",
        )
        .step(
            "Check in Flink's web UI that the job's tasks have started, since they are what writes \
             here. One that cannot write logs \"Erebus cannot use the channel\" on its TaskManager.",
        )
        .step(
            "If the job failed with a ClassNotFoundException for dev.erebus, restart the cluster. Flink \
             reads lib/ only when it starts, and each machine needs the jar.",
        );
    match is_local {
        true => check.step(
            "If the TaskManagers are on other machines or in containers, use a folder that they all \
             share with this machine, or use S3 or Kafka.",
        ),
        false => check,
    }
}

pub fn writing(channel: &Channel) -> Check {
    match channel.try_writing() {
        Ok(()) => Check::passed("writing", "It can write there, which asking a running job needs."),
        Err(error) => {
            let found = format!(
                "It cannot write there, so it cannot ask a running job: {}.",
                error.message()
            );
            Check::failed("writing", found).step(match channel.location().contains("://") {
                true => "Allow this user to write to the channel, and to delete from it.".into(),
                false => {
                    format!("Check that the disk is neither full nor mounted read-only. {SHARE}")
                }
            })
        }
    }
}

pub fn switched_off(Notice { job, place, why, written_at }: &Notice) -> Check {
    let since = Zone::default().format(written_at - written_at.rem_euclid(1000));
    let place = match place {
        Place::Client => "It switched itself off as the job was submitted",
        Place::TaskManager => "It switched itself off on a TaskManager",
    };
    Check::failed(
        "off",
        format!("Erebus is off for the job {job}, since {since} UTC. {place}: {why}."),
    )
    .step("Fix that, and submit the job again. Until then it runs as it would without Erebus.")
}
