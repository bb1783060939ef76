//! `erebus check`.

use erebus_engine::Result;
use erebus_engine::explain::answer::Verdict;
use erebus_engine::explain::check::{Impact, Origins, Possibility, Report, Subject};
use erebus_engine::lang::time::Zone;
use erebus_engine::model::question::Question;
use serde_json::Value as Json;

use crate::arguments::{Check, Common, Format};
use crate::channel::Channel;
use crate::graph_file::load_graph;
use crate::output::Output;

/// The verdict stands for its exit code.
pub fn check(common: &Common, check: &Check, output: &mut Output) -> Result<Verdict> {
    let run = match check.graph {
        Some(_) => None,
        None => Some(Channel::open(&common.channel)?.newest(common.job.as_deref())?),
    };
    let ran = run.as_ref().map(|run| run.snapshot().map(|snapshot| (run, snapshot))).transpose()?;
    let own = match &ran {
        Some((run, snapshot)) => run.graph.without(&snapshot.refuted),
        None => Some(load_graph(common, check.graph.as_deref())?),
    };
    let graph = own.as_ref().or(run.as_ref().map(|run| &run.graph)).expect("a file or a run");
    let mut print = |lines: Vec<String>, json: Json| match (output.format, &json["findings"]) {
        (Format::Text, _) => lines.iter().try_for_each(|line| output.line(line)),
        (Format::Jsonl, Json::Array(findings)) => findings.iter().try_for_each(|f| output.json(f)),
        _ => output.json(&json),
    };

    let passed = if let Some(text) = &check.predicate {
        let zone =
            Zone::named(check.tz.as_deref().unwrap_or("UTC")).map_err(|e| e.within("--tz"))?;
        let question = Question::new(graph, text, check.of.as_deref(), &zone)?;
        let is_restored = ran.as_ref().is_some_and(|(run, snapshot)| run.was_restored(snapshot));
        let possibility = Possibility::of(graph, &question, is_restored);
        print(possibility.lines(), possibility.to_json())?;
        possibility.never.is_none()
    } else if let Some(name) = &check.affects {
        let impact = Impact::of(graph, &Subject::find(graph, name)?);
        print(impact.lines(), impact.to_json()).map(|()| true)?
    } else if let Some(name) = &check.paths {
        let origins = Origins::of(graph, &Subject::find(graph, name)?, check.limit.into());
        print(origins.lines(), origins.to_json()).map(|()| true)?
    } else {
        let mut report = Report::of(graph, check.fail_on);
        if let Some((run, snapshot)) = &ran {
            report.add_coverage(run, snapshot, crate::now(), check.limit.into());
        }
        for allowance in &check.allow {
            report.allow(graph, allowance).map_err(|error| error.within("--allow"))?;
        }
        print(report.lines(), report.to_json())?;
        report.has_passed()
    };
    Ok(if passed { Verdict::Met } else { Verdict::Missing })
}
