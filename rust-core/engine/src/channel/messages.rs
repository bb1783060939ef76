//! The JSON files that describe a run, and what is asked of it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{parse, to_json};
use crate::error::Result;
use crate::graph::Refutation;
use crate::provenance::Lookup;

/// The id of the expectation that `erebus.ask` sets.
pub(crate) const STARTUP_ID: &str = "startup";
/// Expectations that one run evaluates at a time.
pub const MAX_ACTIVE: usize = 256;
/// How long one is evaluated at most, apart from those that the job starts with.
const LIFETIME_MILLIS: i64 = 7 * 86_400_000;

/// The id of the expectation that a test declared at this index.
pub(crate) fn expected_id(index: usize) -> String {
    format!("{STARTUP_ID}-{}", index + 1)
}

/// Whether it names an expectation that came with the job, and so has no file of its own.
pub fn is_startup(id: &str) -> bool {
    id.split('-').next() == Some(STARTUP_ID)
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RunInfo {
    pub version: u32,
    pub run: String,
    pub job: String,
    pub submitted_at: i64,
    /// Whether it was submitted with a savepoint to start from.
    pub restored: bool,
    /// The start of the id of the Flink job that wrote that savepoint, if its path tells.
    #[serde(default)]
    pub restored_from_job: Option<String>,
    /// `None` if history stays in memory while the job runs.
    #[serde(default)]
    pub archive: Option<ArchiveLimits>,
    #[serde(default)]
    pub batch: bool,
    #[serde(default)]
    pub checkpointing: bool,
    /// Whether, with checkpointing on, one is taken after the input has ended.
    #[serde(default)]
    pub final_checkpoint: bool,
    #[serde(default)]
    pub provenance: bool,
    /// CRC-32 of the graph file. A graph that has changed would give wrong translations.
    pub graph_checksum: u32,
    pub startup: Option<Expectation>,
    /// Those that a test declared with `expect`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub expected: Vec<Expectation>,
}

impl RunInfo {
    /// The expectations that are evaluated from the first tuple.
    pub fn startups(&self) -> impl Iterator<Item = &Expectation> {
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
pub struct ArchiveLimits {
    /// By the wall clock.
    pub age_millis: i64,
    pub bytes: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Expectation {
    pub version: u32,
    pub id: String,
    pub asked_at: i64,
    /// As it was typed.
    pub asked_as: String,
    /// With its names spelt exactly and its dates in UTC.
    pub predicate: String,
    pub of: String,
    /// Whether it describes what arrives at `of`, rather than what leaves it.
    pub of_input: bool,
    pub from: Option<i64>,
    pub to: Option<i64>,
    pub zone: String,
    #[serde(rename = "where")]
    pub narrowing: Option<Narrowing>,
    /// As it was typed.
    #[serde(default)]
    pub key: Option<String>,
    /// The mappings that had failed when it was asked.
    #[serde(default)]
    pub refuted: Vec<Refutation>,
    /// If there are any, they are all that is asked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lookups: Vec<Lookup>,
    /// Tuples kept per probe; `None` for all.
    pub limit: Option<u64>,
    pub expires_at: Option<i64>,
    /// Whether its asker stays to watch it, and will withdraw it before it expires.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub held: bool,
    /// How its range was chosen.
    pub notes: Vec<String>,
}

impl Expectation {
    pub(crate) fn expiry(&self) -> i64 {
        let longest = self.asked_at.saturating_add(LIFETIME_MILLIS);
        if is_startup(&self.id) {
            i64::MAX
        } else {
            self.expires_at.unwrap_or(longest).min(longest)
        }
    }

    /// Whether it is about the future too, as with `--follow`, `--detach`, `erebus.ask` and `expect`.
    pub fn stands(&self) -> bool {
        self.expires_at.is_none()
    }

    pub fn has_expired(&self, now: i64) -> bool {
        now >= self.expiry()
    }
}

/// An asker's promise to keep rewriting its expectation's file. If it stops, as when it is killed,
/// workers withdraw the expectation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lease {
    /// How often the file has been rewritten.
    pub renewals: u64,
    /// How long it holds after the last time.
    pub seconds: u32,
}

impl Lease {
    /// The file of an expectation with this lease.
    pub fn around(self, expectation: &Expectation) -> Result<Vec<u8>> {
        #[derive(Serialize)]
        struct Leased<'a> {
            #[serde(flatten)]
            expectation: &'a Expectation,
            lease: Lease,
        }
        to_json(&Leased { expectation, lease: self })
    }

    pub(crate) fn within(file: &[u8]) -> Result<Option<Lease>> {
        #[derive(Deserialize)]
        struct Leased {
            lease: Option<Lease>,
        }
        parse::<Leased>(file).map(|file| file.lease)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Narrowing {
    pub text: String,
    /// What applies at each input.
    pub at: BTreeMap<String, String>,
}
