//! What is asked of a run, in the form in which it travels to the job.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::graph::Refutation;
use crate::model::lookup::Lookup;

/// The id of the request that `erebus.ask` sets.
pub(crate) const STARTUP_ID: &str = "startup";
/// Requests that one run evaluates at a time.
pub const MAX_ACTIVE: usize = 256;
/// How long one is evaluated at most, apart from those that the job starts with.
const LIFETIME_MILLIS: i64 = 7 * 86_400_000;

/// The id of the request that a test declared at this index.
pub(crate) fn expected_id(index: usize) -> String {
    format!("{STARTUP_ID}-{}", index + 1)
}

/// Whether it names a request that came with the job, and so has no file of its own.
pub fn is_startup(id: &str) -> bool {
    id.split('-').next() == Some(STARTUP_ID)
}

/// A question, or some lookups, as a file that travels to the job.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// The version of the format.
    pub version: u32,
    /// What its files and its answers are named by.
    pub id: String,
    /// The asker's wall clock.
    pub asked_at: i64,
    /// As it was typed.
    pub asked_as: String,
    /// With its names spelt exactly and its dates in UTC.
    pub predicate: String,
    /// The operator, or the input, that it is about.
    pub of: String,
    /// Whether it describes what arrives at `of`, rather than what leaves it.
    pub of_input: bool,
    /// The first timestamp in its range.
    pub from: Option<i64>,
    /// The first timestamp after it.
    pub to: Option<i64>,
    /// The name of the zone that it was asked in.
    pub zone: String,
    /// The condition of `--where`.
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
    /// When the job lets it go, by the wall clock. One that stands has no such time.
    pub expires_at: Option<i64>,
    /// Whether its asker stays to watch it, and will withdraw it before it expires.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub held: bool,
    /// How its range was chosen.
    pub notes: Vec<String>,
}

impl Request {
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

    /// Whether the job no longer evaluates it.
    pub fn has_expired(&self, now: i64) -> bool {
        now >= self.expiry()
    }
}

/// A condition of the user's own, which applies untranslated at every input that has its
/// attributes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Narrowing {
    /// As it was typed.
    pub text: String,
    /// What applies at each input.
    pub at: BTreeMap<String, String>,
}
