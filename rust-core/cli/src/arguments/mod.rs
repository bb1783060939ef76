//! The command line.

mod check;
#[cfg(test)]
mod reference;

use std::net::IpAddr;
use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand, ValueEnum};
use erebus_engine::explain::answer::Bounds;
use erebus_engine::lang::time::{Scale, Zone, parse_duration};

pub use self::check::Check;
use crate::text_file::read_text;

const EXIT_CODES: &str =
    "Exit codes of ask and show: 0 met, 1 missing, 3 waiting, 4 unknown. Any error: 2.";

/// The tuples that are kept for each input and subtask, where only samples are shown.
pub const SAMPLES_KEPT: u64 = 100;

/// Tells why a result that you expected of a Flink job is missing.
#[derive(Parser)]
#[command(name = "erebus", version, after_help = EXIT_CODES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// The job's erebus.channel: a folder, s3://bucket/path or kafka://host:port/prefix
    #[arg(long, global = true, default_value = ".erebus")]
    #[arg(env = "EREBUS_CHANNEL", hide_env_values = true)]
    pub channel: String,
    /// A job's name or a run's id [default: the newest run]
    #[arg(long, global = true)]
    pub job: Option<String>,
    /// The form of the output
    #[arg(long, global = true, value_enum, default_value_t = Format::Text)]
    pub format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// For people
    Text,
    /// One JSON value
    Json,
    /// A line of JSON per record, or per item of a list
    Jsonl,
    /// A row per record; for ask and show
    Csv,
    /// The same table with types, to be redirected to a file; for ask and show
    Parquet,
    /// One self-contained page; for ask and show
    Html,
}

#[derive(Subcommand)]
pub enum Command {
    /// Ask whether the job produced a result, and if not, why
    #[command(after_help = EXIT_CODES)]
    Ask(Ask),
    /// Show the answer to an earlier question
    #[command(after_help = EXIT_CODES)]
    Show(Show),
    /// Show every place where a value was seen, in order, and what became of it there
    #[command(
        after_help = "Exit codes: 0 found, 1 not found, 4 not found in what history there is. Any error: 2."
    )]
    Find(Find),
    /// Follow the records of a source to where each ended
    Trace(Trace),
    /// Find faults in a job's graph, or tell whether it could ever produce a result
    #[command(after_help = check::EXIT_CODES)]
    Check(Check),
    /// Serve a web page on which to ask, and to see the answer on the job's graph
    Ui(Ui),
    /// Tell why a job does not appear or does not answer, and what to do about it
    #[command(after_help = "Exit codes: 0 nothing is wrong, 1 a fault was found. Any error: 2.")]
    Doctor(Doctor),
    /// Stop the job from evaluating a question
    Cancel {
        /// The question's id
        id: String,
    },
    /// Stop a running job from recording, with no restart
    Pause(Switch),
    /// Have a paused job record again
    Resume(Switch),
    /// List the jobs in the channel
    Jobs,
    /// Delete the runs that are not running: all of them, or those of --job
    Clean(Clean),
    /// Show a job's operators, fields and mappings
    Graph {
        /// Read this graph file instead of the channel
        #[arg(long, value_name = "FILE")]
        graph: Option<PathBuf>,
    },
    /// Show what a condition on results means at each operator upstream
    Translate(Translate),
    /// Print the script that completes this command's arguments in a shell
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Period {
    /// The start of the time range: a date, a date and time, an epoch number, or "2 hours ago"
    #[arg(long, value_name = "TIME", allow_negative_numbers = true)]
    pub from: Option<String>,
    /// The end of the time range, which is not included
    #[arg(long, value_name = "TIME", allow_negative_numbers = true)]
    pub to: Option<String>,
    /// The zone of the dates that you give and read: a name, an offset or "local"
    #[arg(long, value_name = "ZONE", default_value = "UTC", allow_hyphen_values = true)]
    pub tz: String,
}

impl Period {
    pub fn zone(&self) -> erebus_engine::Result<Zone> {
        Zone::named(&self.tz).map_err(|error| error.within("--tz"))
    }

    pub fn bounds(&self, zone: &Zone, scale: Scale) -> erebus_engine::Result<Bounds> {
        Bounds::read(self.from.as_deref(), self.to.as_deref(), zone, scale, crate::now())
    }

    /// Fails if it would be at fault whatever the job's timestamps are.
    pub fn check(&self) -> erebus_engine::Result<()> {
        let zone = self.zone()?;
        self.bounds(&zone, Scale::Dates).or_else(|_| self.bounds(&zone, Scale::Counters)).map(drop)
    }
}

#[derive(Args)]
pub struct Subject {
    #[command(flatten)]
    pub period: Period,
    /// The sink, or other operator, whose results the condition describes
    #[arg(long, value_name = "OPERATOR")]
    pub of: Option<String>,
    /// A further condition, applied as it is at each input that has its fields
    #[arg(long = "where", value_name = "CONDITION")]
    pub narrowing: Option<String>,
    /// A mapping for this question alone, such as "Parse: orderId = value.ref"; may be repeated
    #[arg(long = "mapping", value_name = "INPUT: FIELD = EXPRESSION")]
    pub mappings: Vec<String>,
}

#[derive(Args)]
pub struct Ask {
    /// A SQL condition on the result, or - to read it from standard input
    #[arg(allow_hyphen_values = true, value_name = "CONDITION", value_parser = predicate)]
    #[arg(required_unless_present = "key")]
    pub predicate: Option<String>,
    /// Show what keyed functions received and emitted for this key, such as 42 or "14,5"
    #[arg(long, value_name = "KEY", allow_hyphen_values = true)]
    pub key: Option<String>,
    #[command(flatten)]
    pub subject: Subject,
    /// Start this long before the newest event time, such as 1h
    #[arg(long, value_name = "DURATION", conflicts_with = "from", value_parser = duration)]
    pub last: Option<i64>,
    /// How many records to keep for each input and subtask; all are counted
    #[arg(long, value_name = "N|all", default_value = "1000", value_parser = limit)]
    pub limit: Limit,
    /// Leave the question with the job, and print its id
    #[arg(long, conflicts_with_all = ["follow", "why", "without"])]
    pub detach: bool,
    #[command(flatten)]
    pub explaining: Explaining,
    #[command(flatten)]
    pub patience: Patience,
}

#[derive(Args)]
pub struct Show {
    /// The question's id [default: the latest]
    pub id: Option<String>,
    /// The zone to show dates in [default: the question's]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    pub tz: Option<String>,
    #[command(flatten)]
    pub explaining: Explaining,
    #[command(flatten)]
    pub patience: Patience,
}

#[derive(Args)]
pub struct Explaining {
    /// Show the source records behind each result and dropped record; needs erebus.provenance=true
    #[arg(long)]
    pub why: bool,
    /// Say what would become of the results without these source records
    #[arg(long, value_name = "CONDITION", allow_hyphen_values = true)]
    pub without: Option<String>,
}

#[derive(Args)]
pub struct Find {
    /// An id, or any other value of the record; it needs no field name
    #[arg(allow_negative_numbers = true)]
    pub value: String,
    #[command(flatten)]
    pub period: Period,
    /// Start this long before the newest event time, such as 1h
    #[arg(long, value_name = "DURATION", conflicts_with = "from", value_parser = duration)]
    pub last: Option<i64>,
    /// How many records to keep for each input and subtask; all are counted
    #[arg(long, value_name = "N", default_value_t = SAMPLES_KEPT, value_parser = clap::value_parser!(u64).range(..=10_000))]
    pub limit: u64,
    /// How long to wait for a silent subtask
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = timeout)]
    pub timeout: i64,
}

#[derive(Args)]
pub struct Trace {
    /// The source's name or uid
    pub source: String,
    /// A SQL condition on its records, or - to read it from standard input
    #[arg(allow_hyphen_values = true, value_name = "CONDITION", value_parser = predicate)]
    pub predicate: String,
    #[command(flatten)]
    pub period: Period,
    /// How many records to follow, the earliest first
    #[arg(long, value_name = "N|all", default_value = "1000", value_parser = limit)]
    pub limit: Limit,
    /// How long to wait for a silent subtask
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = timeout)]
    pub timeout: i64,
}

#[derive(Args)]
pub struct Ui {
    /// The port to listen on; 0 takes any that is free
    #[arg(long, default_value_t = 8765)]
    pub port: u16,
    /// The address to listen on
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    pub bind: IpAddr,
    /// A name by which browsers may reach it, besides localhost and its address
    #[arg(long, value_name = "NAME")]
    pub allow_host: Vec<String>,
    /// The zone of the dates that you give and read: a name, an offset or "local"
    #[arg(long, value_name = "ZONE", default_value = "UTC", allow_hyphen_values = true)]
    pub tz: String,
    /// How long to wait for a silent subtask
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = timeout)]
    pub timeout: i64,
}

#[derive(Args)]
pub struct Translate {
    /// A SQL condition on the result, or - to read it from standard input
    #[arg(allow_hyphen_values = true, value_name = "CONDITION", value_parser = predicate)]
    pub predicate: String,
    #[command(flatten)]
    pub subject: Subject,
    /// Read this graph file instead of the channel
    #[arg(long, value_name = "FILE")]
    pub graph: Option<PathBuf>,
    /// Only this input, such as F3 or J1.left
    #[arg(long, value_name = "INPUT")]
    pub at: Option<String>,
    /// Print the JSON lines of this file that satisfy the translation at that input
    #[arg(long, value_name = "FILE", requires = "at")]
    pub tuples: Option<PathBuf>,
}

#[derive(Args, Clone, Copy)]
pub struct Patience {
    /// Keep watching until the job has passed the time range
    #[arg(long)]
    pub follow: bool,
    /// How long to wait for a silent subtask
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = timeout)]
    pub timeout: i64,
}

#[derive(Args)]
pub struct Doctor {
    /// How long to wait for a silent subtask
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = timeout)]
    pub timeout: i64,
}

#[derive(Args)]
pub struct Switch {
    /// How long to wait for every subtask to confirm
    #[arg(long, value_name = "DURATION", default_value = "20s", value_parser = timeout)]
    pub timeout: i64,
}

#[derive(Args)]
pub struct Clean {
    /// Only the runs that ended at least this long ago, such as 7d
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub older_than: Option<i64>,
}

/// `None` keeps all.
#[derive(Clone, Copy)]
pub struct Limit(pub Option<u64>);

fn limit(text: &str) -> Result<Limit, &'static str> {
    match text.trim() {
        all if all.eq_ignore_ascii_case("all") => Ok(Limit(None)),
        count => count.parse().map(|count| Limit(Some(count))).map_err(|_| "give a count, or all"),
    }
}

pub fn duration(text: &str) -> Result<i64, &'static str> {
    parse_duration(text)
        .map_err(|_| "give a positive number and a unit, such as 500ms, 30s, 10m, 1h or 2d")
}

fn timeout(text: &str) -> Result<i64, &'static str> {
    duration(text).or_else(|_| duration(&format!("{text}s")))
}

/// A condition may start with a minus sign, but a misspelt option must not pass for one.
pub fn predicate(text: &str) -> Result<String, String> {
    if text == "-" {
        read_text(Path::new(text)).map_err(|error| error.message().into())
    } else if text.starts_with("--") && !text.contains(' ') {
        Err("there is no such option".into())
    } else {
        Ok(text.into())
    }
}
