//! `erebus translate`.

use std::path::Path;

use erebus_engine::lang::time::{Scale, Zone};
use erebus_engine::lang::types::Schema;
use erebus_engine::lang::value::{Tuple, read_json};
use erebus_engine::model::graph::{Graph, InputId};
use erebus_engine::model::question::Question;
use erebus_engine::model::translate::{Role, Translated};
use erebus_engine::{Error, Outcome, Predicate, Result};
use serde_json::json;

use crate::arguments::{Common, Format, Translate};
use crate::channel::Channel;
use crate::graph_file::load_graph;
use crate::output::{Output, warn};
use crate::text_file::read_text;

pub fn translate(common: &Common, arguments: &Translate, output: &mut Output) -> Result<()> {
    let subject = &arguments.subject;
    let zone = subject.period.zone()?;
    subject.period.check()?;
    let graph = load_graph(common, arguments.graph.as_deref())?;
    let scale = match arguments.graph {
        Some(_) => Scale::Unknown,
        None => {
            Channel::open(&common.channel)?.newest(common.job.as_deref())?.snapshot()?.scale(&graph)
        }
    };
    let bounds = subject.period.bounds(&zone, scale)?;
    let question = Question::new(&graph, &arguments.predicate, subject.of.as_deref(), &zone)?;
    let question = subject.narrowed(question, &graph, &zone)?;
    if let Err(error) = question.require_some_time() {
        warn(error.message());
    }
    let range = bounds.explicit(question.time_range(), &zone)?;
    let translated = question.within(range).translate(&graph);

    let at = arguments
        .at
        .as_ref()
        .map(|at| graph.find_input(at).map_err(|error| error.within("--at")))
        .transpose()?;
    if let (Some(at), Some(file)) = (at, &arguments.tuples) {
        return print_matching(
            file,
            &graph.inputs()[at].schema,
            &translated[at].predicate,
            &zone,
            output,
        );
    }
    let inputs: Vec<InputId> = at.map_or_else(|| graph.true_inputs().collect(), |at| vec![at]);
    if output.format == Format::Text {
        return print_text(&graph, &inputs, &translated, output);
    }
    let items = inputs.iter().map(|input| translated[*input].to_json(&graph.inputs()[*input].name));
    output.json_items(items.collect(), |items| json!({"operators": items}))
}

fn print_text(
    graph: &Graph,
    inputs: &[InputId],
    translated: &[Translated],
    output: &mut Output,
) -> Result<()> {
    let width =
        inputs.iter().map(|input| graph.inputs()[*input].name.chars().count()).max().unwrap_or(0);
    for &input in inputs {
        let Translated { predicate, ignored, role, .. } = &translated[input];
        output.line(format!("{:width$}  {predicate}", graph.inputs()[input].name))?;
        let mut remarks: Vec<String> =
            ignored.iter().map(|i| format!("not checked: {} ({})", i.condition, i.why)).collect();
        if predicate.has_symbolic_gaps() {
            remarks.push("except for the time that falls between windows downstream".into());
        }
        if *role == Role::Elsewhere {
            remarks.push("its records do not lead to these results".into());
        }
        remarks.iter().try_for_each(|remark| output.line(format!("{:width$}    {remark}", "")))?;
    }
    Ok(())
}

fn print_matching(
    file: &Path,
    schema: &Schema,
    predicate: &Predicate,
    zone: &Zone,
    output: &mut Output,
) -> Result<()> {
    let text = read_text(file)?;

    let mut has_warned = false;
    for (line, number) in erebus_engine::text::lines(&text) {
        let place = || format!("{}, line {number}", file.display());
        let json = read_json(line).map_err(|error| {
            Error::input(format!("{}: not JSON", place()))
                .at_json(line, &error)
                .help(r#"each line is one object, such as {"rowtime": 1000, "house": 14}"#)
        })?;
        let tuple = Tuple::from_json(&json, schema, zone).map_err(|error| error.within(place()))?;
        let is_known = |name: &str| {
            let head = name.split('.').next().unwrap_or(name);
            name.eq_ignore_ascii_case("rowtime")
                || schema.resolve(name).or_else(|_| schema.resolve(head)).is_ok()
        };
        let stray = json
            .as_object()
            .into_iter()
            .flat_map(|fields| fields.keys())
            .find(|name| !is_known(name));
        if let Some(stray) = stray.filter(|_| !has_warned) {
            warn(format!("{}: this input has no field {stray}; it has {schema}", place()));
            has_warned = true;
        }
        if predicate.test(&tuple) >= Outcome::Possibly {
            output.json_text(line)?;
        }
    }
    Ok(())
}
