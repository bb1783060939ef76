//! `erebus jobs` and `erebus graph`.

use std::path::Path;

use comfy_table::{Table, presets};
use erebus_engine::channel::{Run, layout};
use erebus_engine::graph::{Graph, Kind, OperatorId, likely_misspellings};
use erebus_engine::terminal::printable;
use erebus_engine::time::{Zone, format_duration};
use erebus_engine::{Error, Result, text};
use serde_json::{Value as Json, json};

use crate::arguments::{Common, Format};
use crate::channel::{Channel, Folder};
use crate::now;
use crate::output::{Output, warn};

pub fn jobs(common: &Common, output: &mut Output) -> Result<()> {
    let channel = Channel::open(&common.channel)?;
    if common.job.is_some() {
        channel.newest(common.job.as_deref())?;
    }
    let runs: Vec<Json> =
        channel.runs(common.job.as_deref()).map(|run| summary(&run)).collect::<Result<_>>()?;
    if output.format != Format::Text {
        return output.json_items(runs, |runs| runs);
    }
    if runs.is_empty() {
        return output.line("No job has written to this channel.");
    }
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.set_header(["JOB", "RUN", "STATE", "SUBMITTED (UTC)", "NEWEST EVENT (UTC)", "WATCHING"]);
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
            text(&run["state"]),
            time(&submitted),
            time(&run["newest_event"]),
            if active.len() > 3 { format!("{} questions", active.len()) } else { active.join(" ") },
        ]);
    }
    table.column_iter_mut().for_each(|column| {
        column.set_padding((0, 2));
    });
    output.lines(&table.to_string())
}

fn summary(run: &Run<Folder>) -> Result<Json> {
    let mut snapshot = run.snapshot()?;
    let state = snapshot.state(&run.graph, now());
    let mut active = vec![];
    if !state.has_ended() {
        let listed = run.expectations(layout::ACTIVE, &mut snapshot.damage)?;
        for expectation in run.info.startup.iter().chain(&listed) {
            if run.is_active(expectation, now())? {
                active.push(expectation.id.clone());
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
        "active": active,
        "recorded": snapshot.probes.values().map(|probe| probe.recorded).sum::<u64>(),
        "history_tuples": snapshot.history.tuples,
        "history_bytes": snapshot.history.bytes,
    }))
}

/// From `file` if there is one, and else that of the selected run.
pub fn load_graph(common: &Common, file: Option<&Path>) -> Result<Graph> {
    match file {
        Some(file) => {
            let text = read_text(file)?;
            likely_misspellings(&text).into_iter().for_each(warn);
            Graph::from_json(&text).map_err(|error| error.within(file.display()))
        }
        None => {
            let run = Channel::open(&common.channel)?.newest(common.job.as_deref())?;
            Ok(run.graph.without(&run.snapshot()?.refuted).unwrap_or(run.graph))
        }
    }
}

/// A file named `-` is standard input.
pub fn read_text(file: &Path) -> Result<String> {
    let unreadable = |why: &dyn std::fmt::Display| {
        Error::input(format!("cannot read {}: {why}", file.display()))
    };
    let mut bytes = vec![];
    let read = match file.to_str() {
        Some("-") => std::io::Read::read_to_end(&mut std::io::stdin(), &mut bytes).map(drop),
        _ => std::fs::read(file).map(|read| bytes = read),
    };
    read.map_err(|error| unreadable(&error))?;
    text::decode(&bytes).map_err(|why| unreadable(&why))
}

pub fn graph(common: &Common, file: Option<&Path>, output: &mut Output) -> Result<()> {
    let graph = load_graph(common, file)?;
    if output.format != Format::Text {
        return output.json(&json!(graph.file()));
    }
    (0..graph.operators().len())
        .flat_map(|id| operator_lines(&graph, id))
        .try_for_each(|line| output.line(line))
}

fn operator_lines(graph: &Graph, id: OperatorId) -> Vec<String> {
    let (operator, details) = (&graph.operators()[id], graph.details(id));
    let mut facts = vec![operator.kind.name().to_owned()];
    if let Some(window) = operator.window {
        let size = format_duration(window.size);
        facts.push(match window.slide == window.size {
            true => format!("tumbling {size}"),
            false => format!("sliding {size} by {}", format_duration(window.slide)),
        });
        facts.extend(
            (window.offset != 0).then(|| format!("offset {}", format_duration(window.offset))),
        );
    }
    facts.extend(details.processing_time.then(|| "processing time".into()));
    facts.extend(details.interval.map(|bounds| {
        format!(
            "right from {} to {} after left",
            format_duration(bounds.lower),
            format_duration(bounds.upper)
        )
    }));
    let lateness = details.lateness.filter(|lateness| *lateness > 0);
    facts
        .extend(lateness.map(|lateness| format!("allowed lateness {}", format_duration(lateness))));
    facts.extend(details.commits.then(|| "commits on checkpoints".into()));
    facts.extend(details.location.clone().or(details.function.clone()));
    facts.extend(details.uid.as_ref().map(|uid| format!("uid {uid}")));
    let only_checks = operator.kind == Kind::Map && !details.flat && !details.serialises;
    facts.extend(
        operator.watched.then(|| if only_checks { "mappings checked" } else { "watched" }.into()),
    );
    facts.extend(graph.unseen_at(id).map(|what| format!("unwatched: may drop {what}")));

    let mut lines = vec![format!("{}  {}", operator.name, facts.join(", "))];
    for input in &details.inputs {
        let tag = input.tag.as_ref().map(|tag| format!(", side output {tag}")).unwrap_or_default();
        lines.push(format!(
            "    {:6} {}{tag}",
            input.side.as_deref().unwrap_or("from"),
            input.from
        ));
        let declared = |attribute: &String| {
            if input.inferred.contains(attribute) { "" } else { "   (declared)" }
        };
        lines.extend(input.maps.iter().map(|entry| mapping(entry) + declared(entry.0)));
        lines.extend(
            input
                .unmapped
                .iter()
                .map(|(attribute, why)| format!("           {attribute} is unmapped: {why}")),
        );
    }
    lines.extend(
        details.not_inferred.as_ref().map(|why| format!("           nothing is inferred: {why}")),
    );
    lines.extend(details.condition.as_ref().map(|condition| format!("    keeps  {condition}")));
    lines.extend(details.condition_lacks.as_ref().map(|why| match details.condition {
        Some(_) => format!("           and asks more, which is not known: {why}"),
        None => format!("           what it keeps is not known: {why}"),
    }));
    for (tag, maps) in &details.side_maps {
        lines.push(format!("    aside  {tag}"));
        lines.extend(maps.iter().map(mapping));
    }
    match operator.kind {
        Kind::Filter | Kind::Timestamps => {}
        Kind::Sink => lines.push(format!("    takes  {}", operator.output)),
        _ => lines.push(format!("    gives  {}", operator.output)),
    }
    lines
}

fn mapping((attribute, value): (&String, &Json)) -> String {
    format!("           {attribute} = {}", value.as_str().map_or(value.to_string(), str::to_owned))
}
