//! Why-provenance. Nothing travels with a tuple: each operator records what it takes and gives, and
//! these are linked only when someone asks, a hop at a time.
//!
//! Within an operator, rows are linked by their order of arrival. Between operators, a tuple is
//! known by its timestamp and a fingerprint of its attributes.

mod backward;
mod expression;
mod forward;
mod hop;
mod matches;
mod onward;
mod origins;
mod record;
mod records;
mod restores;
mod sql;
#[cfg(test)]
mod tests;
mod trace;
mod why;
mod without;

pub use backward::explain;
pub use trace::Trace;
pub use why::Why;
pub(crate) use why::WhyJson;
pub(crate) use without::WithoutJson;
pub use without::{Removal, Without};

use crate::error::{Error, Result};
use crate::record::channel::Run;

/// How a statement about provenance falls short.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Caveat {
    /// It may name tuples that had no part.
    Superset(String),
    /// It may lack some that had.
    Gap(String),
}

impl Caveat {
    fn is_gap(&self) -> bool {
        matches!(self, Caveat::Gap(_))
    }

    fn line(&self) -> String {
        match self {
            Caveat::Superset(why) => format!("a superset: {why}"),
            Caveat::Gap(why) => format!("incomplete: {why}"),
        }
    }

    fn to_json(all: &std::collections::BTreeSet<Caveat>) -> [(String, serde_json::Value); 3] {
        let notes: Vec<String> = all.iter().map(Caveat::line).collect();
        [
            ("exact".into(), all.is_empty().into()),
            ("complete".into(), (!all.iter().any(Caveat::is_gap)).into()),
            ("notes".into(), notes.into()),
        ]
    }
}

/// Fails unless the run records provenance.
pub fn require_recorded<F>(run: &Run<F>) -> Result<()> {
    match run.info.provenance {
        true => Ok(()),
        false => Err(Error::input(format!("run {} does not record provenance", run.info.run))
            .help("start the job with erebus.provenance=true")),
    }
}
