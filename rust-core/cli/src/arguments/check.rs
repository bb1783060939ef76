//! The options of `erebus check`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args};
use erebus_engine::explain::check::Severity;

use super::predicate;

pub const EXIT_CODES: &str = "Exit codes: 0 passed, or with a condition, not ruled out; 1 failed, \
                              or with a condition, never. Any error: 2.";

#[derive(Args)]
#[command(group = ArgGroup::new("question").args(["predicate", "affects", "paths"]))]
pub struct Check {
    /// A SQL condition on a result that the job should be able to produce
    #[arg(allow_hyphen_values = true, value_name = "CONDITION", value_parser = predicate)]
    pub predicate: Option<String>,
    /// Read this graph file instead of the channel
    #[arg(long, value_name = "FILE")]
    pub graph: Option<PathBuf>,
    /// The sink, or other operator, whose results the condition describes
    #[arg(long, value_name = "OPERATOR", requires = "predicate")]
    pub of: Option<String>,
    /// The zone of the condition's dates [default: UTC]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true, requires = "predicate")]
    pub tz: Option<String>,
    /// Show what an operator or a field affects, such as F3, usage or S.usage
    #[arg(long, value_name = "NAME")]
    pub affects: Option<String>,
    /// Show the paths that produce an operator's output or a field
    #[arg(long, value_name = "NAME")]
    pub paths: Option<String>,
    /// How many paths to list; all are counted
    #[arg(long, value_name = "N", default_value_t = 20)]
    #[arg(value_parser = clap::value_parser!(u16).range(..=1000))]
    pub limit: u16,
    /// The least severity that fails the check
    #[arg(long, value_name = "SEVERITY", default_value = "error", conflicts_with = "question")]
    #[arg(value_parser = severity())]
    pub fail_on: Severity,
    /// Let findings with this code pass, or with CODE:OPERATOR, just that one; may be repeated
    #[arg(long, value_name = "CODE", conflicts_with = "question")]
    pub allow: Vec<String>,
}

fn severity() -> impl TypedValueParser<Value = Severity> {
    PossibleValuesParser::new(Severity::ALL.map(Severity::name))
        .try_map(|name| Severity::ALL.into_iter().find(|own| own.name() == name).ok_or("unknown"))
}
