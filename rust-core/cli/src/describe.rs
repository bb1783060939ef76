//! `erebus graph`.

use std::collections::BTreeMap;
use std::path::Path;

use erebus_engine::Result;
use erebus_engine::lang::time::format_duration;
use erebus_engine::model::graph::{Graph, OperatorId};
use erebus_engine::record::channel::Snapshot;
use erebus_engine::render::view::askable;
use serde_json::{Value as Json, json};

use crate::arguments::{Common, Format};
use crate::graph_file::load_with_snapshot;
use crate::output::Output;

/// Of the attributes that are unmapped for one reason.
const NAMES_LISTED: usize = 6;

pub fn graph(common: &Common, file: Option<&Path>, output: &mut Output) -> Result<()> {
    let (graph, snapshot) = load_with_snapshot(common, file)?;
    if output.format != Format::Text {
        return output.json(&json!(graph.file()));
    }
    (0..graph.operators().len())
        .flat_map(|id| operator_lines(&graph, snapshot.as_ref(), id))
        .try_for_each(|line| output.line(line))
}

fn operator_lines(graph: &Graph, snapshot: Option<&Snapshot>, id: OperatorId) -> Vec<String> {
    let (operator, details) = (&graph.operators()[id], graph.details(id));
    let mut facts = vec![operator.kind_name.to_owned()];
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
    facts.extend(details.endpoint.as_ref().map(ToString::to_string));
    facts.extend(details.location.clone().or(details.function.clone()));
    facts.extend(details.uid.as_ref().map(|uid| format!("uid {uid}")));
    let only_checks = operator.relations.computes() && !details.flat && !details.serialises;
    facts.extend(operator.watched.then(|| if only_checks { "sampled" } else { "watched" }.into()));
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
        lines.extend(unmapped(&input.unmapped));
    }
    let is_mapped =
        |path: &String| details.inputs.iter().any(|input| input.maps.contains_key(path));
    let learnt =
        operator.inputs.iter().flat_map(|input| snapshot.map(|it| it.learnt_at(*input))).flatten();
    let learnt = learnt
        .map(|it| (it.attribute.join("."), it.source.join(".")))
        .filter(|(own, _)| !is_mapped(own));
    lines.extend(
        learnt.map(|(own, source)| format!("           {own} = {source}   (likely, from samples)")),
    );
    lines.extend(
        details.not_inferred.as_ref().map(|why| format!("           nothing is inferred: {why}")),
    );
    lines.extend(details.condition.as_ref().map(|condition| format!("    keeps  {condition}")));
    lines.extend(details.condition_lacks.as_ref().map(|why| match details.condition {
        Some(_) => format!("           and has a further condition, which is not known: {why}"),
        None => format!("           what it keeps is not known: {why}"),
    }));
    if details.changes_input {
        lines.push(match &details.unchanged[..] {
            [] => "           any field may be changed on the way out".into(),
            kept => format!(
                "           any field but {} may be changed on the way out",
                kept.join(", ")
            ),
        });
    }
    for (tag, maps) in &details.side_maps {
        lines.push(format!("    aside  {tag}"));
        lines.extend(maps.iter().map(mapping));
    }
    if operator.relations.is_sink {
        lines.push(format!("    input  {}", operator.output));
        let names: Vec<String> =
            askable(graph, snapshot, id).into_iter().map(|(path, _)| path).collect();
        lines.push(format!("    ask by {}", names.join(", ")));
    } else if !operator.relations.keeps_attributes() {
        lines.push(format!("    emits  {}", operator.output));
    }
    lines
}

/// A line for each reason, with all the attributes that have no mapping for it.
fn unmapped(reasons: &BTreeMap<String, String>) -> Vec<String> {
    let mut by_reason: BTreeMap<&String, Vec<&str>> = BTreeMap::new();
    reasons.iter().for_each(|(attribute, why)| by_reason.entry(why).or_default().push(attribute));
    let line = |(why, names): (&String, Vec<&str>)| match names
        .split_at(names.len().min(NAMES_LISTED))
    {
        ([only], _) => format!("           {only} is unmapped: {why}"),
        (all, []) => format!("           {} are unmapped: {why}", all.join(", ")),
        (first, rest) => {
            format!("           {} and {} more are unmapped: {why}", first.join(", "), rest.len())
        }
    };
    by_reason.into_iter().map(line).collect()
}

fn mapping((attribute, value): (&String, &Json)) -> String {
    format!("           {attribute} = {}", value.as_str().map_or(value.to_string(), str::to_owned))
}
