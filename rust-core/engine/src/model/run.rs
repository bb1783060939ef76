//! The description of one submission of a job, as its folder in the channel holds it.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value as Json;

use super::request::Request;
use crate::error::Result;
use crate::version::parse_store;

/// The description of one submission of a job.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RunInfo {
    /// The version of the format.
    pub version: u32,
    /// The release of the jar that wrote it. Format 1 does not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub release: Option<String>,
    /// Its id, which is also the name of its folder.
    pub run: String,
    /// The job's name.
    pub job: String,
    /// The wall clock at submission.
    pub submitted_at: i64,
    /// Whether it was submitted with a savepoint to start from.
    pub restored: bool,
    /// The start of the id of the Flink job that wrote that savepoint, if its path tells.
    #[serde(default)]
    pub restored_from_job: Option<String>,
    /// If the job has no name of its own: a hash of its graph, which tells it from other such jobs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outline: Option<String>,
    /// Whether history moves to the channel while the job runs.
    #[serde(default, deserialize_with = "is_on")]
    pub archive: bool,
    /// `None` in format 1, whose runs no job deletes.
    #[serde(default)]
    pub limits: Option<Limits>,
    /// Whether it runs in BATCH mode.
    #[serde(default)]
    pub batch: bool,
    /// Whether it takes checkpoints.
    #[serde(default)]
    pub checkpointing: bool,
    /// Whether, with checkpointing on, one is taken after the input has ended.
    #[serde(default)]
    pub final_checkpoint: bool,
    /// Whether it records provenance.
    #[serde(default)]
    pub provenance: bool,
    /// CRC-32 of the graph file. A graph that has changed would give wrong translations.
    pub graph_checksum: u32,
    /// The question of `erebus.ask`.
    pub startup: Option<Request>,
    /// Those that a test declared with `expect`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub expected: Vec<Request>,
}

/// Format 1 has the archive's limits there, or null.
fn is_on<'de, D: Deserializer<'de>>(json: D) -> Result<bool, D::Error> {
    Ok(!matches!(Json::deserialize(json)?, Json::Null | Json::Bool(false)))
}

impl RunInfo {
    /// Reads a run's `run.json`, of any format so far.
    pub fn parse(json: &[u8]) -> Result<RunInfo> {
        parse_store(json)
    }

    /// Whether both are runs of one job, and so share its limits.
    pub fn is_of_the_job_of(&self, other: &RunInfo) -> bool {
        (&self.job, &self.outline) == (&other.job, &other.outline)
    }

    /// Whether it was written by release 0.1.0.
    pub fn has_format1(&self) -> bool {
        self.version == 1
    }

    /// The requests that are evaluated from the first tuple.
    pub fn startups(&self) -> impl Iterator<Item = &Request> {
        self.startup.iter().chain(&self.expected)
    }

    /// Flink names them `savepoint-<6 digits of the id>-<random>` and `<id>/chk-<number>`.
    pub(crate) fn job_that_wrote(restore_path: &str) -> Option<String> {
        let mut parts = restore_path.rsplit('/').filter(|part| !matches!(*part, "" | "_metadata"));
        let last = parts.next()?;
        let (id, digits) = match last.strip_prefix("savepoint-") {
            Some(rest) => (rest.split('-').next()?, 6),
            None => (parts.next().filter(|_| last.starts_with("chk-"))?, 32),
        };
        (id.len() == digits && id.bytes().all(|b| b.is_ascii_hexdigit())).then(|| id.into())
    }
}

/// What all the runs of a job may keep in the channel.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Limits {
    /// By the wall clock.
    pub age_millis: i64,
    /// Their size in all.
    pub bytes: u64,
}
