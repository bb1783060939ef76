//! `erebus check`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args};
use erebus_engine::Result;
use erebus_engine::answer::Verdict;
use erebus_engine::check::{Impact, Origins, Possibility, Report, Severity, Subject};
use erebus_engine::question::Question;
use erebus_engine::time::Zone;
use serde_json::Value as Json;

use crate::arguments::{Common, Format, predicate};
use crate::channel::Channel;
use crate::input::load_graph;
use crate::output::Output;

pub const EXIT_CODES: &str = "Exit codes: 0 passed, or with a condition, not ruled out; 1 failed, \
                              or with a condition, never. Any error: 2.";

#[derive(Args)]
#[command(group = ArgGroup::new("question").args(["predicate", "affects", "paths"]))]
pub struct Check {
    /// Tell whether the job could ever give a result with this SQL condition; - reads it from standard input
    #[arg(allow_hyphen_values = true, value_parser = predicate)]
    predicate: Option<String>,
    /// Read this graph file, such as one that erebus.dry-run wrote, instead of the channel
    #[arg(long, value_name = "FILE")]
    graph: Option<PathBuf>,
    /// The sink, or other operator, whose results the condition describes
    #[arg(long, value_name = "OPERATOR", requires = "predicate")]
    of: Option<String>,
    /// The zone of the condition's dates [default: UTC]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true, requires = "predicate")]
    tz: Option<String>,
    /// Show what an operator or an attribute affects, such as F3, usage or S.usage
    #[arg(long, value_name = "NAME")]
    affects: Option<String>,
    /// Show the paths that produce an operator's output or an attribute
    #[arg(long, value_name = "NAME")]
    paths: Option<String>,
    /// Paths listed; they are all counted regardless
    #[arg(long, value_name = "N", default_value_t = 20)]
    #[arg(value_parser = clap::value_parser!(u16).range(..=1000))]
    limit: u16,
    /// The least severity that fails the check
    #[arg(long, value_name = "SEVERITY", default_value = "error", conflicts_with = "question")]
    #[arg(value_parser = severity())]
    fail_on: Severity,
    /// Let findings with this code pass, or with CODE:OPERATOR, just that one; may be repeated
    #[arg(long, value_name = "CODE", conflicts_with = "question")]
    allow: Vec<String>,
}

fn severity() -> impl TypedValueParser<Value = Severity> {
    PossibleValuesParser::new(Severity::ALL.map(Severity::name))
        .try_map(|name| Severity::ALL.into_iter().find(|own| own.name() == name).ok_or("unknown"))
}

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
