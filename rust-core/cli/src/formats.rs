//! Which commands have which forms of output.

use clap::ValueEnum;
use erebus_engine::{Error, Result};

use crate::arguments::{Command, Format};

/// Refuses before anything is asked of a job.
pub fn require_offered(command: &Command, format: Format) -> Result<()> {
    let name = format.to_possible_value().map(|value| value.get_name().to_owned());
    let name = name.unwrap_or_default();
    match (command, format) {
        (_, Format::Text | Format::Json | Format::Jsonl) => Ok(()),
        (Command::Ask(ask), _) if ask.detach => {
            Err(Error::input(format!("--detach prints only an id, which has no {name} form"))
                .help(format!("leave out --format, and later run: erebus show ID --format {name}")))
        }
        (_, Format::Csv | Format::Parquet) if is_answer(command) => {
            Err(Error::input(format!("this build cannot write --format {name}")))
        }
        _ if is_answer(command) => Ok(()),
        _ => Err(Error::input(format!("only ask and show have --format {name}"))
            .help("this command has text, json and jsonl")),
    }
}

fn is_answer(command: &Command) -> bool {
    matches!(command, Command::Ask(_) | Command::Show(_))
}
