//! What is settled when a job is submitted: its graph with the user's declarations applied, and
//! the question that it starts with.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::channel::{FORMAT_VERSION, RunInfo, STARTUP_ID};
use crate::error::{Error, Result};
use crate::graph::{Graph, GraphFile, Kind, OperatorFile, OperatorId};
use crate::question::Question;
use crate::time::Zone;

/// What the adapter read from the job, its settings and its code.
#[derive(Debug, Deserialize)]
pub struct Draft {
    pub run: String,
    pub job: String,
    pub submitted_at: i64,
    #[serde(default)]
    pub restored: bool,
    #[serde(default)]
    pub batch: bool,
    #[serde(default)]
    pub checkpointing: bool,
    pub operators: Vec<OperatorFile>,
    #[serde(default)]
    pub mappings: Vec<DeclaredMapping>,
    pub watch_only: Option<Vec<String>>,
    pub ask: Option<String>,
    pub ask_of: Option<String>,
    pub ask_limit: Option<u64>,
    #[serde(flatten)]
    pub retention: Retention,
}

#[derive(Debug, Deserialize)]
pub struct DeclaredMapping {
    input: String,
    attribute: String,
    expression: String,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Retention {
    /// Event time kept behind the watermark; `None` for as much as memory allows.
    pub history_millis: Option<i64>,
    pub memory_bytes: usize,
    /// Whether to hold the job up, rather than drop tuples, when the channel is slow.
    pub block: bool,
}

/// Travels to the TaskManagers inside the job.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Plan {
    pub info: RunInfo,
    pub graph: GraphFile,
    pub retention: Retention,
}

impl Plan {
    pub fn new(draft: Draft) -> Result<Plan> {
        let mut file = GraphFile { version: FORMAT_VERSION, operators: draft.operators };
        let as_read = Graph::new(file.clone()).map_err(|error| Error::internal(error.message()))?;
        for mapping in &draft.mappings {
            declare(&mut file, &as_read, mapping)?;
        }
        if let Some(references) = &draft.watch_only {
            watch_only(&mut file, &as_read, references)
                .map_err(|error| error.within("watchOnly"))?;
        }
        for (input, _) in as_read.sink_inputs().filter_map(|sink| as_read.before_serialising(sink))
        {
            let map = &mut file.operators[as_read.inputs()[input].operator];
            // The adapter cannot stand in for an operator that it has said it cannot see into.
            if as_read.details(as_read.inputs()[input].operator).unseen.is_none() {
                (map.watched, map.serialises, map.unseen) = (Some(true), true, None);
            }
        }
        let graph = Graph::new(file.clone())?;

        let startup = draft.ask.as_deref().map(|text| {
            let zone = Zone::default();
            let question = Question::new(&graph, text, draft.ask_of.as_deref(), &zone)?;
            question.require_some_time()?;
            let mut expectation =
                question.expectation(&graph, STARTUP_ID.into(), draft.submitted_at, &zone);
            expectation.limit = draft.ask_limit;
            Ok(expectation)
        });
        let info = RunInfo {
            version: FORMAT_VERSION,
            run: draft.run,
            job: draft.job,
            submitted_at: draft.submitted_at,
            restored: draft.restored,
            batch: draft.batch,
            checkpointing: draft.checkpointing,
            graph_checksum: crc32fast::hash(&file.to_bytes()?),
            startup: startup.transpose().map_err(|error: Error| error.within("erebus.ask"))?,
        };
        Ok(Plan { info, graph: file, retention: draft.retention })
    }
}

fn declare(file: &mut GraphFile, graph: &Graph, mapping: &DeclaredMapping) -> Result<()> {
    let DeclaredMapping { input, attribute, expression } = mapping;
    let within = |error: Error| error.within(format!("the mapping of {attribute} at {input}"));
    let (name, mut targets) = match (graph.find_input(input), side_output(graph, input)) {
        (Ok(input), _) if !graph.inputs()[input].is_output => {
            let input = &graph.inputs()[input];
            let edges = file.operators[input.operator].inputs.iter_mut();
            (
                &input.name,
                edges.filter(|edge| edge.side == input.side).map(|edge| &mut edge.maps).collect(),
            )
        }
        (_, Some((operator, tag))) => {
            (input, vec![file.operators[operator].side_maps.entry(tag.into()).or_default()])
        }
        (Ok(_), None) => {
            return Err(within(Error::input(
                "that is an output; name the input that it comes from",
            )));
        }
        (Err(error), None) => return Err(within(error)),
    };
    for maps in &mut targets {
        let earlier = maps.insert(attribute.clone(), Json::from(expression.as_str()));
        if let Some(earlier) = earlier.filter(|earlier| earlier != expression) {
            return Err(Error::input(format!(
                "{name}: {attribute} has two mappings, {earlier} and \"{expression}\""
            ))
            .help("declare one of them"));
        }
    }
    Ok(())
}

/// `OPERATOR.TAG`, where either may have dots of its own.
fn side_output<'a>(graph: &Graph, reference: &'a str) -> Option<(OperatorId, &'a str)> {
    reference.match_indices('.').find_map(|(dot, _)| {
        let (operator, tag) = (graph.find_operator(&reference[..dot]).ok()?, &reference[dot + 1..]);
        graph.operators()[operator].tags.iter().any(|own| own == tag).then_some((operator, tag))
    })
}

fn watch_only(file: &mut GraphFile, graph: &Graph, references: &[String]) -> Result<()> {
    let mut chosen = vec![];
    for reference in references {
        let side_of = |error| {
            graph.find_input(reference).map(|input| graph.inputs()[input].operator).or(Err(error))
        };
        let id = graph.find_operator(reference).or_else(side_of)?;
        if !graph.operators()[id].watched {
            let watchable: Vec<_> =
                graph.operators().iter().filter(|o| o.watched).map(|o| o.name.as_str()).collect();
            return Err(Error::input(format!("{reference} cannot be watched"))
                .help(format!("these can: {}", watchable.join(", "))));
        }
        chosen.push(id);
    }
    for (id, operator) in file.operators.iter_mut().enumerate() {
        if graph.operators()[id].watched && operator.kind != Kind::Sink && !chosen.contains(&id) {
            operator.watched = Some(false);
            operator.unseen = Some("anything; watchOnly leaves it out".into());
        }
    }
    Ok(())
}
