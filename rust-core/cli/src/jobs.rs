//! `erebus jobs`.

use comfy_table::{Table, presets};
use erebus_engine::Result;
use erebus_engine::lang::time::Zone;
use erebus_engine::record::channel::{Run, RunState, layout};
use erebus_engine::terminal::printable;
use serde_json::{Value as Json, json};

use crate::arguments::{Common, Format};
use crate::channel::{Channel, Folder};
use crate::now;
use crate::output::{Output, warn};

pub fn jobs(common: &Common, output: &mut Output) -> Result<()> {
    let channel = Channel::open_frozen(&common.channel)?;
    if common.job.is_some() {
        channel.newest_name(common.job.as_deref())?;
    }
    let runs: Vec<Json> = channel
        .each_run(common.job.as_deref(), |run| summary(&channel, run))
        .into_iter()
        .collect::<Result<_>>()?;
    if output.format != Format::Text {
        return output.json_items(runs, |runs| runs);
    }
    if runs.is_empty() {
        return output.line("No job has written to this channel.");
    }
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.set_header([
        "JOB",
        "RUN",
        "STATE",
        "SUBMITTED (UTC)",
        "HISTORY FROM",
        "NEWEST EVENT",
        "WATCHING",
    ]);
    for run in &runs {
        let text = |value: &Json| printable(value.as_str().unwrap_or_default());
        let time = |value: &Json| {
            value.as_i64().map_or("-".into(), |millis| Zone::default().format(millis))
        };
        let active: Vec<String> =
            run["active"].as_array().into_iter().flatten().map(text).collect();
        let submitted = json!(run["submitted_at"].as_i64().map(|millis| millis - millis % 1000));
        table.add_row([
            text(&run["job"]),
            text(&run["run"]),
            if run["paused"] == true { "paused".into() } else { text(&run["state"]) },
            time(&submitted),
            if run["history_start"].is_null() {
                "the start".into()
            } else {
                time(&run["history_start"])
            },
            time(&run["newest_event"]),
            if active.len() > 3 { format!("{} questions", active.len()) } else { active.join(" ") },
        ]);
    }
    table.column_iter_mut().for_each(|column| {
        column.set_padding((0, 2));
    });
    output.lines(&table.to_string())
}

fn summary(channel: &Channel, run: Run<Folder>) -> Result<Json> {
    let mut snapshot = run.snapshot()?;
    // Only then do earlier runs bear on its history, and each costs requests to the channel.
    let run = if run.was_restored(&snapshot) { channel.with_ancestry(run)? } else { run };
    let state = snapshot.state(&run.graph, now());
    let mut active = vec![];
    if !state.has_ended() {
        let listed = run.requests(layout::ACTIVE, &mut snapshot.damage)?;
        for request in run.info.startups().chain(&listed) {
            if run.is_active(request, now())? {
                active.push(request.id.clone());
            }
        }
    }
    for damage in &snapshot.damage {
        warn(format!("{}/{} was skipped: {}", run.info.run, damage.file, damage.problem));
    }
    Ok(json!({
        "job": run.info.job,
        "run": run.info.run,
        "state": state,
        "submitted_at": run.info.submitted_at,
        "newest_event": snapshot.probes.values().filter_map(|probe| probe.progress.newest).max(),
        "paused": state == RunState::Running && snapshot.paused_and_recording(&run.graph).0 > 0,
        "history_start": run.history_start(&snapshot)?,
        "archive_bytes": run.info.archive.then(|| run.archive_bytes()).transpose()?,
        "active": active,
        "recorded": snapshot.probes.values().map(|probe| probe.recorded).sum::<u64>(),
        "history_tuples": snapshot.history.tuples,
        "history_bytes": snapshot.history.bytes,
    }))
}
