//! What is settled when a job is submitted: its graph with the user's declarations applied, and
//! the questions that it starts with.

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use twox_hash::XxHash64;

use crate::error::{Error, Result};
use crate::lang::batch::Reason;
use crate::lang::time::Zone;
use crate::model::declared::{DeclaredMapping, declare, read_file};
use crate::model::expected::{self, Expected};
use crate::model::graph::{
    Graph, GraphFile, Inferred, Kind, OperatorFile, OperatorId, Redaction, has_plain_case,
    without_credentials,
};
use crate::model::kind::Description;
use crate::model::names;
use crate::model::question::Question;
use crate::model::request::{Request, STARTUP_ID};
use crate::model::run::{Limits, RunInfo};
use crate::model::taps::answers_later;
use crate::version::{FORMAT_VERSION, STORE_VERSION};

/// What Flink calls a job that has no name.
const UNNAMED: [&str; 2] = ["Flink Streaming Job", "Flink Batch Job"];

/// What the adapter read from the job, its settings and its code.
#[derive(Debug, Deserialize)]
pub struct Draft {
    /// The id of this submission.
    pub run: String,
    /// The job's name.
    pub job: String,
    /// The wall clock at submission.
    pub submitted_at: i64,
    /// The savepoint or checkpoint that it starts from.
    pub restore_path: Option<String>,
    /// Whether it runs in BATCH mode.
    #[serde(default)]
    pub batch: bool,
    /// Whether it takes checkpoints.
    #[serde(default)]
    pub checkpointing: bool,
    /// Whether it takes one after its input has ended.
    #[serde(default)]
    pub final_checkpoint: bool,
    /// Whether provenance is to be recorded.
    #[serde(default)]
    pub provenance: bool,
    /// Whether the user's functions are to be traced.
    #[serde(default)]
    pub trace: bool,
    /// The job's constants that may be secrets, if they are known.
    #[serde(skip)]
    pub secrets: Option<Vec<String>>,
    /// Whether `erebus.redact` names anything.
    #[serde(default)]
    pub redacts: bool,
    /// [`Draft::add_operators`] makes these from what the adapter has described.
    #[serde(default)]
    pub operators: Vec<OperatorFile>,
    /// By operator, the taps of its kind.
    #[serde(skip)]
    taps: Vec<Vec<Reason>>,
    /// By operator, what a query's plan says of it. That takes the place of what was inferred.
    #[serde(skip)]
    planned: Vec<Option<super::kind::sql::Planned>>,
    /// The mappings that the user has declared.
    #[serde(default)]
    pub mappings: Vec<DeclaredMapping>,
    /// The name of the file of `erebus.mappings`, for messages.
    pub mappings_file: Option<String>,
    /// By operator.
    #[serde(skip)]
    pub inferred: Vec<Inferred>,
    /// The only operators to watch, if the user has chosen some.
    pub watch_only: Option<Vec<String>>,
    /// The predicate of `erebus.ask`.
    pub ask: Option<String>,
    /// The operator that it is about.
    pub ask_of: Option<String>,
    /// How many tuples it keeps for each probe; `None` for all.
    pub ask_limit: Option<u64>,
    /// What a test expects of the job.
    #[serde(default)]
    pub expected: Vec<Expected>,
    /// How much history is kept.
    #[serde(flatten)]
    pub retention: Retention,
}

/// How much history a job keeps, and where.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Retention {
    /// Event time kept behind the watermark; `None` for as much as memory allows.
    pub history_millis: Option<i64>,
    /// The cap on the memory of one worker.
    pub memory_bytes: usize,
    /// Whether to hold the job up, rather than drop tuples, when the channel is slow.
    pub block: bool,
    /// Whether history moves to the channel while the job runs.
    #[serde(default)]
    pub archive: bool,
    /// What all the job's runs may keep in the channel.
    pub limits: Limits,
}

/// Travels to the TaskManagers inside the job.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Plan {
    /// What is published of the run.
    pub info: RunInfo,
    /// The graph, with all its mappings.
    pub graph: GraphFile,
    /// By operator, the taps of its kind. [`Plan::orders`] has them all.
    pub(super) taps: Vec<Vec<Reason>>,
    /// As in the draft. They stay on the client.
    #[serde(skip)]
    pub(super) secrets: Option<Vec<String>>,
    /// Whether anything is redacted.
    pub redacts: bool,
    /// How much history is kept.
    pub retention: Retention,
}

impl Draft {
    /// Lowers each to its entry in the graph and its taps.
    pub fn add_operators(&mut self, described: Vec<Description>) {
        for operator in described {
            self.planned.push(operator.planned.clone());
            let lowered = operator.lower(self.provenance);
            self.operators.push(lowered.file);
            self.taps.push(lowered.taps.to_vec());
        }
    }

    /// With no mappings yet.
    pub fn graph(&self) -> Result<Graph> {
        let mut operators = self.operators.clone();
        names::settle(&mut operators);
        let file = GraphFile { version: FORMAT_VERSION, batch: self.batch, operators };
        Graph::new(file).map_err(|error| Error::internal(error.message()))
    }

    /// Adds the mappings in the file of `erebus.mappings`. An error names the line.
    pub fn read_mappings(&mut self, content: &[u8]) -> Result<()> {
        let name = self.mappings_file.as_deref().unwrap_or_default();
        self.mappings
            .extend(read_file(name, content).map_err(|error| error.within("erebus.mappings"))?);
        Ok(())
    }

    /// What `names` cover in a draft in which nothing is redacted yet. A declared mapping may be
    /// wrong, so the inferred one that it replaces counts too.
    pub fn redaction(&self, names: &[String]) -> Result<Redaction> {
        let as_read = self.graph()?;
        let declared = Graph::new(self.with_inferred(self.declared(&as_read)?, &as_read))?;
        let inferred = Graph::new(self.with_inferred(as_read.file().clone(), &as_read))?;
        Redaction::of(&[&declared, &inferred], names)
    }

    /// A request that is evaluated from the first tuple.
    pub(crate) fn startup(
        &self,
        graph: &Graph,
        id: String,
        text: &str,
        of: Option<&str>,
    ) -> Result<Request> {
        let zone = Zone::default();
        let question = Question::new(graph, text, of, &zone)?;
        question.require_some_time()?;
        let request = Request::new(id, self.submitted_at, question.errand(graph, &zone));
        Ok(Request { limit: self.ask_limit, ..request })
    }

    fn with_inferred(&self, mut file: GraphFile, as_read: &Graph) -> GraphFile {
        for (id, inferred) in self.inferred.iter().enumerate() {
            match self.planned.get(id).cloned().flatten() {
                Some(planned) => planned.add_to(&mut file.operators[id], as_read, id),
                None => inferred.clone().add_to(&mut file.operators[id], as_read, id),
            }
        }
        file
    }

    fn declare_all(&self, graph: &Graph, mappings: &[DeclaredMapping]) -> Result<GraphFile> {
        let mut file = graph.file().clone();
        mappings.iter().try_for_each(|mapping| declare(&mut file, graph, mapping))?;
        Graph::new(file.clone()).map(|_| file)
    }

    /// An error names the line of the first mapping that is at fault.
    fn declared(&self, graph: &Graph) -> Result<GraphFile> {
        self.declare_all(graph, &self.mappings).map_err(|error| {
            let counts: Vec<usize> = (1..=self.mappings.len()).collect();
            let faulty = counts
                .partition_point(|count| self.declare_all(graph, &self.mappings[..*count]).is_ok());
            let first = self
                .mappings
                .get(..=faulty)
                .and_then(|mappings| self.declare_all(graph, mappings).err());
            match (self.mappings.get(faulty).and_then(|mapping| mapping.place.as_ref()), first) {
                (Some(place), Some(first)) => first.within(place),
                _ => error,
            }
        })
    }
}

/// A hash of the operators and their types. It survives a change to their code or parallelism.
fn outline(graph: &GraphFile) -> String {
    // A source's or a sink's name may come from a path, which can change with every run.
    let as_flink_has_it = |name: &String| {
        let renamed = graph.operators.iter().find(|it| it.flink_name.is_some() && it.name == *name);
        renamed.and_then(|it| it.flink_name.clone()).unwrap_or_else(|| name.clone())
    };
    let operators = graph.operators.iter().map(|it| {
        let file = it.location.as_deref().and_then(|location| location.split(':').next());
        let inputs: Vec<_> = it.inputs.iter().map(|input| as_flink_has_it(&input.from)).collect();
        json!([as_flink_has_it(&it.name), it.kind, file, it.output, inputs])
    });
    format!("{:016x}", XxHash64::oneshot(0, operators.collect::<Json>().to_string().as_bytes()))
}

impl Plan {
    /// Fails if what was inferred does not hold where the default locale has that language.
    pub fn require_locale(&self, language: &str) -> Result<()> {
        match self.graph.operators.iter().find(|operator| operator.relies_on_locale) {
            Some(operator) if !has_plain_case(language) => Err(Error::input(format!(
                "{} changes the case of text by the default locale, and this JVM's ({language}) \
                 does that differently from the one that submitted the job",
                operator.name
            ))
            .help("submit the job with the same locale, or pass Locale.ROOT in its code")),
            _ => Ok(()),
        }
    }

    /// Settles a draft. It fails if a declaration or a question does not fit the job.
    pub fn new(draft: Draft) -> Result<Plan> {
        let as_read = draft.graph()?;
        let mut file = draft.with_inferred(draft.declared(&as_read)?, &as_read);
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
        // A map's probe checks its mappings, and learns those that it lacks.
        for map in file
            .operators
            .iter_mut()
            .filter(|map| map.kind == Kind::Map && !map.flat && map.unseen.is_none())
        {
            map.watched = Some(true);
        }
        for operator in &mut file.operators {
            operator.traced = operator.traced.filter(|_| draft.trace && is_worth_tracing(operator));
            // What a redacted value is compared with may be a secret too.
            for pattern in operator.pattern.iter_mut().filter(|_| draft.redacts) {
                pattern
                    .conditions
                    .iter_mut()
                    .for_each(|it| (it.parts, it.is_whole) = (vec![], false));
            }
        }
        note_offsets(&mut file, &as_read, &draft.taps);
        let graph = Graph::new(file.clone())?;

        let startup = draft
            .ask
            .as_deref()
            .map(|text| draft.startup(&graph, STARTUP_ID.into(), text, draft.ask_of.as_deref()));
        let expected = expected::settle(&draft, &graph)?;
        let info = RunInfo {
            release: Some(crate::version::RELEASE.into()),
            version: STORE_VERSION,
            outline: UNNAMED.contains(&draft.job.as_str()).then(|| outline(&file)),
            limits: Some(draft.retention.limits),
            run: draft.run,
            job: without_credentials(&draft.job),
            submitted_at: draft.submitted_at,
            restored: draft.restore_path.is_some(),
            restored_from_job: draft.restore_path.as_deref().and_then(RunInfo::job_that_wrote),
            archive: draft.retention.archive,
            batch: draft.batch,
            checkpointing: draft.checkpointing,
            final_checkpoint: draft.final_checkpoint,
            provenance: draft.provenance,
            graph_checksum: crc32fast::hash(&file.to_bytes()?),
            startup: startup.transpose().map_err(|error| error.within("erebus.ask"))?,
            expected,
        };
        Ok(Plan {
            info,
            graph: file,
            taps: draft.taps,
            secrets: draft.secrets,
            redacts: draft.redacts,
            retention: draft.retention,
        })
    }
}

/// A lambda whose whole condition has been read from its code has no more to tell.
fn is_worth_tracing(operator: &OperatorFile) -> bool {
    let is_known = operator.kind == Kind::Filter
        && operator.function.is_none()
        && operator.condition.is_some()
        && operator.condition_lacks.is_none();
    (operator.watched == Some(true) || operator.messages.is_some()) && !is_known
}

/// Marks the operators that take a tuple within the very call in which a Kafka source decoded it.
fn note_offsets(file: &mut GraphFile, graph: &Graph, taps: &[Vec<Reason>]) {
    let is_in_step = |id: OperatorId| {
        let relations = graph.operators()[id].relations;
        (relations.keeps_time() || relations.assigns_time())
            && !taps.get(id).is_some_and(|own| answers_later(own))
    };
    for input in graph.true_inputs().map(|input| &graph.inputs()[input]) {
        let [edge] = &input.edges[..] else { continue };
        let feeder = &file.operators[edge.from];
        // One with a delay may give a tuple that it has kept from an earlier call.
        let hands_on = feeder.knows_offsets && feeder.inputs.iter().all(|it| it.delay.is_none());
        file.operators[input.operator].knows_offsets =
            hands_on && edge.is_forward && is_in_step(input.operator);
    }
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
                .help(format!("these can be watched: {}", watchable.join(", "))));
        }
        chosen.push(id);
    }
    for (id, operator) in file.operators.iter_mut().enumerate() {
        let is_needed = operator.kind == Kind::Sink || operator.links.is_some();
        if graph.operators()[id].watched && !is_needed && !chosen.contains(&id) {
            operator.watched = Some(false);
            operator.unseen = Some("anything; watchOnly leaves it out".into());
        }
    }
    Ok(())
}
