//! Which commands have which forms of output.

use std::io::{IsTerminal, stdout};

use clap::ValueEnum;
use erebus_engine::{Error, Result};

use crate::arguments::{Command, Format};

/// Refuses before anything is asked of a job.
pub fn require_offered(command: &Command, format: Format) -> Result<()> {
    let name = format.to_possible_value().map(|value| value.get_name().to_owned());
    let name = name.unwrap_or_default();
    match (command, format) {
        (Command::Completions { .. }, _) if format != Format::Text => {
            Err(Error::input(format!("completions prints a script, which has no {name} form")))
        }
        (_, Format::Text | Format::Json | Format::Jsonl) => Ok(()),
        (Command::Ask(ask), _) if ask.detach => {
            Err(Error::input(format!("--detach prints only an id, which has no {name} form"))
                .help(format!("leave out --format, and later run: erebus show ID --format {name}")))
        }
        (_, Format::Parquet) if is_answer(command) => require_parquet(),
        _ if is_answer(command) => Ok(()),
        _ => Err(Error::input(format!("only ask and show have --format {name}"))
            .help("this command has text, json and jsonl")),
    }
}

fn require_parquet() -> Result<()> {
    if !cfg!(feature = "parquet") {
        Err(Error::input("this erebus was built without Parquet")
            .help("build it with make dist, or use --format csv"))
    } else if stdout().is_terminal() {
        Err(Error::input("Parquet is binary, and is not written to a terminal")
            .help("redirect it: --format parquet > tuples.parquet"))
    } else {
        Ok(())
    }
}

fn is_answer(command: &Command) -> bool {
    matches!(command, Command::Ask(_) | Command::Show(_))
}
