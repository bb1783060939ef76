//! The graph file as it is written. Fields that a later release adds are ignored.

use std::collections::BTreeMap;

use serde::de::IntoDeserializer;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value as Json};

use crate::error::{Error, Result};
use crate::lang::time::Delay;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct GraphFile {
    pub version: u32,
    /// In BATCH mode no watermark is needed, and nothing is late.
    #[serde(default, skip_serializing_if = "is_false")]
    pub batch: bool,
    pub operators: Vec<OperatorFile>,
}

/// The graph file's word for an operator's [`Relations`](super::Relations). Many of Flink's
/// operators share one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::model) enum Kind {
    /// It has no input.
    Source,
    /// It passes a tuple on with its timestamp, or drops it.
    Filter,
    /// Each output has its input's timestamp.
    Map,
    /// It makes results of groups of tuples, such as windows.
    Aggregate,
    /// The same, of the tuples of two inputs.
    Join,
    /// Assigns timestamps, and leaves the attributes alone.
    Timestamps,
    /// As opaque, but what it takes and gives can be recorded by key.
    Keyed,
    /// Nothing is known of it but its mappings.
    #[default]
    Opaque,
    /// It has no output, and its input is the job's results.
    Sink,
}

impl Kind {
    /// As the graph file spells it.
    pub(super) fn name(self) -> &'static str {
        match self {
            Kind::Source => "source",
            Kind::Filter => "filter",
            Kind::Map => "map",
            Kind::Aggregate => "aggregate",
            Kind::Join => "join",
            Kind::Timestamps => "timestamps",
            Kind::Keyed => "keyed",
            Kind::Opaque => "opaque",
            Kind::Sink => "sink",
        }
    }
}

/// One operator of a graph file.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct OperatorFile {
    pub name: String,
    #[serde(deserialize_with = "kind_in_any_case")]
    pub(in crate::model) kind: Kind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uid: Option<String>,
    /// What Flink calls a source or a sink that goes by another `name` here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flink_name: Option<String>,
    /// What a source reads, or a sink writes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub endpoint: Option<Endpoint>,
    /// At a source, the attributes of the messages that it records when it cannot decode them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub messages: Option<Json>,
    /// Whether it records the topic, partition and offset of the message that a tuple came of.
    #[serde(default, skip_serializing_if = "is_false")]
    pub knows_offsets: bool,
    /// Whether it records the order in which it took and gave tuples.
    #[serde(default, skip_serializing_if = "is_false")]
    pub numbers_arrivals: bool,
    /// How much of its losses is seen if its function is traced, as the job then tries to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub traced: Option<Sight>,
    /// Whether it tells which timers and windows a key has.
    #[serde(default, skip_serializing_if = "is_false")]
    pub tells_held: bool,
    /// Whether it tells which of its asynchronous calls are open.
    #[serde(default, skip_serializing_if = "is_false")]
    pub tells_calls: bool,
    /// What a query's plan says of it, if it is one of Flink SQL's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sql: Option<super::sql::Sql>,
    /// What it looks for, if it matches a pattern.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pattern: Option<super::pattern::Pattern>,
    /// How long an asynchronous call may take.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout: Option<i64>,
    /// Whether a side output of it is read, although its code can send nothing to one.
    #[serde(default, skip_serializing_if = "is_false")]
    pub sends_nothing_aside: bool,
    /// Whether the class of its key lacks `equals` or `hashCode`.
    #[serde(default, skip_serializing_if = "is_false")]
    pub key_lacks_equals: bool,
    /// The class of the user's function.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    /// `File.java:88`
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parallelism: Option<u32>,
    /// Whether its inputs have probes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub watched: Option<bool>,
    /// What it may drop with no probe seeing it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unseen: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub window: Option<WindowFile>,
    /// Allowed lateness.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lateness: Option<i64>,
    /// Whether its windows follow the wall clock.
    #[serde(default, skip_serializing_if = "is_false")]
    pub processing_time: bool,
    /// Whether its results have no usable timestamp, as those of a count window.
    #[serde(default, skip_serializing_if = "is_false")]
    pub timeless: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interval: Option<Interval>,
    /// Whether it may make watermarks of its own. By default sources and timestamp assigners do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub watermarks: Option<bool>,
    /// A source that ends.
    #[serde(default, skip_serializing_if = "is_false")]
    pub bounded: bool,
    /// A source that is known to give again what came after a checkpoint, when it is restored.
    #[serde(default, skip_serializing_if = "is_false")]
    pub rewinds: bool,
    /// A keyed function that sets timers in event time.
    #[serde(default, skip_serializing_if = "is_false")]
    pub event_timers: bool,
    /// Whether a join needs a tuple on each side to give anything, which a `coGroup` does not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pairs: Option<bool>,
    /// A map that may give no output for a tuple.
    #[serde(default, skip_serializing_if = "is_false")]
    pub flat: bool,
    /// A map before a sink of text, whose probe records every tuple as a result.
    #[serde(default, skip_serializing_if = "is_false")]
    pub serialises: bool,
    /// An aggregate whose result is one of its inputs, unchanged.
    #[serde(default, skip_serializing_if = "is_false")]
    pub selects: bool,
    /// A sink whose results become visible only when a checkpoint completes.
    #[serde(default, skip_serializing_if = "is_false")]
    pub commits: bool,
    /// With checkpointing off, it commits when its input ends.
    #[serde(default, skip_serializing_if = "is_false")]
    pub commits_at_end: bool,
    /// It closes its last file neither at a checkpoint nor at the end.
    #[serde(default, skip_serializing_if = "is_false")]
    pub leaves_files_open: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key_type: Option<Json>,
    /// What every tuple satisfies that a filter keeps, or that a flat map gives output for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub condition: Option<String>,
    /// Why that is not all that it asks of a tuple.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub condition_lacks: Option<String>,
    /// Why none of its mappings could be inferred.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub not_inferred: Option<String>,
    /// Whether its output is the text of a JSON object.
    #[serde(default, skip_serializing_if = "is_false")]
    pub gives_json: bool,
    /// Whether one tuple may give any number of outputs, as far as its code shows.
    #[serde(default, skip_serializing_if = "is_false")]
    pub gives_many: bool,
    /// Whether a tuple that it passes on, as a filter does, may reach its readers changed.
    #[serde(default, skip_serializing_if = "is_false")]
    pub changes_input: bool,
    /// The top-level attributes that stay as they are even so.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unchanged: Vec<String>,
    /// Whether what was inferred takes the default locale to change case as English does.
    #[serde(default, skip_serializing_if = "is_false")]
    pub relies_on_locale: bool,
    /// Whether its code is proven to leave every input tuple as it came.
    #[serde(default, skip_serializing_if = "is_false")]
    pub leaves_input: bool,
    /// With provenance on, how its outputs are linked to its inputs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub links: Option<Lineage>,
    /// With provenance on, a filter or map whose function may use Flink's state.
    #[serde(default, skip_serializing_if = "is_false")]
    pub keeps_state: bool,
    /// By tag, the mappings of a side output.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub side_maps: BTreeMap<String, Map<String, Json>>,
    /// By tag, those of `side_maps` that were not declared.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub side_inferred: BTreeMap<String, Vec<String>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<InputFile>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output: Option<Json>,
}

impl OperatorFile {
    /// The names of what it reads or writes, if that is of this medium.
    pub(crate) fn names_of(&self, medium: Medium) -> &[String] {
        self.endpoint.as_ref().filter(|it| it.medium == medium).map_or(&[], |it| &it.names)
    }

    /// Whether it is one of SQL's that record every row they take.
    pub(crate) fn records_rows(&self) -> bool {
        self.sql.as_ref().is_some_and(|sql| sql.records_rows)
    }

    /// Whether it sorts its tuples by event time, to match a pattern.
    pub(crate) fn matches_in_event_time(&self) -> bool {
        self.pattern.is_some() && !self.processing_time
    }

    /// Whether its main output is made of its input tuples themselves.
    pub fn passes_tuples_on(&self) -> bool {
        matches!(self.kind, Kind::Filter | Kind::Timestamps) || self.selects
    }

    pub fn is_for_late_tuples(&self, tag: &str) -> bool {
        self.inputs.iter().any(|input| input.late_tag.as_deref() == Some(tag))
    }

    /// Whether that top-level attribute may differ in a tuple that it has passed on.
    pub fn changes(&self, attribute: &str) -> bool {
        self.changes_input && !self.unchanged.iter().any(|own| own == attribute)
    }

    /// Whether any attribute of any of its outputs is mapped.
    pub fn has_mappings(&self) -> bool {
        !self.side_maps.is_empty() || self.inputs.iter().any(|input| !input.maps.is_empty())
    }

    /// Whether the user's code in it may change an input tuple. It may, unless that is disproved.
    pub fn may_change_input(&self) -> bool {
        !self.leaves_input
    }

    pub(crate) fn makes_pairs(&self) -> bool {
        // In the graph of an earlier release, only what it may drop unseen gives a coGroup away.
        let by_default = self.interval.is_some() || self.unseen.is_none();
        self.kind == Kind::Join && self.pairs.unwrap_or(by_default)
    }
}

/// How much of what an operator may lose is seen once its function is traced.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sight {
    Whole,
    /// It also has losses of its own that nothing sees.
    Partial,
}

/// Where a job meets the world.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Endpoint {
    pub medium: Medium,
    /// One or more.
    pub names: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Medium {
    Topic,
    /// A regular expression that names topics.
    TopicPattern,
    Path,
    Table,
    /// Standard output or standard error.
    Console,
}

impl std::fmt::Display for Endpoint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let medium = match self.medium {
            Medium::Topic => "topic ",
            Medium::TopicPattern => "topics like ",
            Medium::Table => "table ",
            Medium::Path | Medium::Console => "",
        };
        write!(f, "{medium}{}", self.names.join(", "))
    }
}

/// What an operator's output is made of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lineage {
    /// The tuple that its function was called with.
    Call,
    /// The tuples of its key that had come, with a timestamp in the window that fired.
    Window,
    /// Those that had been placed in that window since it was last emptied.
    Placed,
    /// The same, where the tuples have a say in when it fires, as in a count window.
    Triggered,
    /// An interval join's pair.
    Interval,
    /// The events of one match of a pattern.
    Match,
    /// All the tuples of its key so far.
    Rolling,
    /// Some of those, or with no key, some of all that its subtask has taken.
    Earlier,
    /// Rows of SQL that have not been taken back, which the operator's descent picks out.
    Rows,
}

impl Lineage {
    /// Whether its outputs come of windows or pairs.
    pub(crate) fn fires(self) -> bool {
        matches!(self, Lineage::Window | Lineage::Placed | Lineage::Triggered | Lineage::Interval)
    }

    pub(crate) fn notes_places(self) -> bool {
        matches!(self, Lineage::Placed | Lineage::Triggered)
    }

    /// Whether it may take one of two equal tuples into an output, and not yet the other.
    pub(crate) fn goes_by_order(self) -> bool {
        matches!(self, Lineage::Triggered | Lineage::Rolling | Lineage::Earlier | Lineage::Match)
    }
}

fn side_in_any_case<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    let usual =
        |side: &str| ["left", "right"].into_iter().find(|own| own.eq_ignore_ascii_case(side));
    Ok(Option::<String>::deserialize(from)?.map(|side| usual(&side).map_or(side, String::from)))
}

fn kind_in_any_case<'de, D: Deserializer<'de>>(from: D) -> Result<Kind, D::Error> {
    Kind::deserialize(String::deserialize(from)?.to_lowercase().into_deserializer())
}

pub(super) fn is_false(flag: &bool) -> bool {
    !flag
}

/// An interval join's bounds on the right timestamp minus the left. Both are included.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Interval {
    pub lower: i64,
    pub upper: i64,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct WindowFile {
    pub size: i64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub slide: Option<i64>,
    #[serde(default)]
    pub offset: i64,
}

/// One of the streams that an operator reads.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct InputFile {
    pub from: String,
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        deserialize_with = "side_in_any_case"
    )]
    pub side: Option<String>,
    /// Names a side output of `from`, whose attributes are `schema`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub schema: Option<Json>,
    /// The attributes that a join matches on, in the same order on both sides.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub key: Vec<String>,
    /// The attribute that is proven to be the whole of its operator's key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub keyed_by: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delay: Option<Delay>,
    /// How its rows take earlier ones back, if they can.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changes: Option<super::sql::Changes>,
    /// The side output that receives this input's late tuples.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub late_tag: Option<String>,
    /// How tuples get from the subtasks of `from` to this operator's, if it matters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub route: Option<Route>,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub maps: Map<String, Json>,
    /// Those of `maps` that were not declared.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inferred: Vec<String>,
    /// By output attribute, why it has no mapping.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub unmapped: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Route {
    /// To the subtask of the same number.
    Forward,
    Broadcast,
}

impl GraphFile {
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        serde_json::to_vec_pretty(self).map_err(Error::internal)
    }
}

/// Fields that are ignored although they look like known ones misspelt, each as a sentence.
pub fn likely_misspellings(text: &str) -> Vec<String> {
    const OPERATOR: &[&str] = &[
        "uid",
        "function",
        "location",
        "watched",
        "window",
        "interval",
        "lateness",
        "selects",
        "watermarks",
        "pairs",
        "condition",
        "side_maps",
        "inputs",
        "output",
    ];
    let json: Json = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
    let mut found = vec![];
    for operator in json["operators"].as_array().into_iter().flatten() {
        let inputs = operator["inputs"].as_array().into_iter().flatten();
        let parts = inputs.map(|input| {
            (input, &["side", "tag", "schema", "key", "maps", "delay", "late_tag"][..])
        });
        for (part, known) in
            parts.chain([(operator, OPERATOR), (&operator["window"], &["size", "slide", "offset"])])
        {
            for key in part
                .as_object()
                .into_iter()
                .flat_map(Map::keys)
                .filter(|key| !known.contains(&key.as_str()))
            {
                let meant = known
                    .iter()
                    .find(|known| strsim::damerau_levenshtein(&key.to_lowercase(), known) <= 1);
                found.extend(meant.map(|meant| {
                    format!("{}: {key} is ignored; did you mean {meant}?", operator["name"])
                }));
            }
        }
    }
    found
}
