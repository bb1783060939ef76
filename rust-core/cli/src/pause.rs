//! `erebus pause` and `erebus resume`.

use std::thread::sleep;

use erebus_engine::record::channel::RunState;
use erebus_engine::{Error, Result};
use serde_json::json;

use crate::arguments::{Common, Format, Switch};
use crate::channel::Channel;
use crate::now;
use crate::output::{Output, warn};

pub fn set_paused(
    common: &Common,
    paused: bool,
    switch: &Switch,
    output: &mut Output,
) -> Result<()> {
    let run = Channel::open(&common.channel)?.newest(common.job.as_deref())?;
    let id = &run.info.run;
    if run.snapshot()?.state(&run.graph, now()) == RunState::Finished {
        return Err(Error::input(format!("run {id} has finished, and records nothing more")));
    }
    run.files.set_paused(paused)?;
    let deadline = now() + switch.timeout;
    let (state, behind) = loop {
        let snapshot = run.snapshot()?;
        let (are_paused, are_recording) = snapshot.paused_and_recording(&run.graph);
        let behind = if paused { are_recording } else { are_paused };
        let state = snapshot.state(&run.graph, now());
        if behind == 0 || state != RunState::Running || now() >= deadline {
            break (state, behind);
        }
        sleep(run.files.poll_period());
    };
    if state != RunState::Running {
        warn(format!("run {id} is {}; the change applies if it starts again", state.name()));
    } else if behind > 0 {
        warn(format!(
            "not every subtask has confirmed the change; {behind} will once they are free"
        ));
    }
    match (output.format, paused) {
        (Format::Text, true) => output.line(format!(
            "Paused run {id}. Answers will show a gap for the records that pass until erebus resume."
        )),
        (Format::Text, false) => output.line(format!("Resumed run {id}.")),
        _ => output.json(&json!({"run": id, "paused": paused, "unconfirmed": behind})),
    }
}
