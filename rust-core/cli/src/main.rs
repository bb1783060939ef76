//! The `erebus` command. It does the I/O that the engine leaves out, and decides nothing itself.
//!
//! `arguments` has the command line, and `run` below hands each subcommand to its module. A `store`
//! is a folder, S3 or Kafka, and a `channel` is the runs in one. To follow a question, read `ask`: it
//! has `publish` put the question to the job, `patience` wait for the answer, and `print` show it.
//! `ui` does the same for the web page.

#![forbid(unsafe_code)]

mod arguments;
mod ask;
mod channel;
mod check;
mod clean;
mod completions;
mod describe;
mod doctor;
mod export;
mod find;
mod formats;
mod graph_file;
mod job;
mod jobs;
mod output;
mod page;
mod patience;
mod pause;
mod print;
mod provenance;
mod publish;
mod report;
mod show;
mod store;
mod text_file;
mod trail;
mod translate;
mod ui;

use std::process::ExitCode;
use std::time::{SystemTime, UNIX_EPOCH};

use arguments::{Arguments, Command};
use channel::lease;
use clap::Parser;
use erebus_engine::explain::answer::Verdict;
use erebus_engine::{ErrorKind, Result};
use output::Output;

const EXIT_ERROR: u8 = 2;

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let mut output = Output::new(arguments.common.format);
    let outcome = run(&arguments, &mut output).and_then(|verdict| output.flush().map(|()| verdict));
    let outcome = lease::end_all(|| outcome);
    ExitCode::from(match outcome {
        Ok(None | Some(Verdict::Met)) => 0,
        Ok(Some(Verdict::Missing)) => 1,
        Ok(Some(Verdict::Waiting)) => 3,
        Ok(Some(Verdict::Unknown)) => 4,
        Err(error) if error.kind() == ErrorKind::Internal && output.is_closed() => EXIT_ERROR,
        Err(error) => {
            // What was printed before the error still counts.
            let _ = output.flush();
            eprintln!("error: {error}");
            EXIT_ERROR
        }
    })
}

fn run(arguments: &Arguments, output: &mut Output) -> Result<Option<Verdict>> {
    let common = &arguments.common;
    formats::require_offered(&arguments.command, common.format)?;
    if matches!(
        arguments.command,
        Command::Ask(_)
            | Command::Show(_)
            | Command::Trace(_)
            | Command::Find(_)
            | Command::Doctor(_)
    ) {
        lease::end_all_on_signal()?;
    }
    match &arguments.command {
        Command::Ask(ask) => return ask::ask(common, ask, output),
        Command::Show(show) => return show::show(common, show, output).map(Some),
        Command::Find(find) => return find::find(common, find, output).map(Some),
        Command::Check(check) => return check::check(common, check, output).map(Some),
        Command::Doctor(doctor) => return doctor::doctor(common, doctor, output).map(Some),
        Command::Cancel { id } => show::cancel(common, id, output)?,
        Command::Trace(trace) => provenance::trace(common, trace, output)?,
        Command::Completions { shell } => completions::completions(*shell, output)?,
        Command::Ui(ui) => ui::serve(common, ui, output)?,
        Command::Clean(clean) => clean::clean(common, clean, output)?,
        Command::Jobs => jobs::jobs(common, output)?,
        Command::Pause(switch) => pause::set_paused(common, true, switch, output)?,
        Command::Resume(switch) => pause::set_paused(common, false, switch, output)?,
        Command::Graph { graph } => describe::graph(common, graph.as_deref(), output)?,
        Command::Translate(translate) => translate::translate(common, translate, output)?,
    }
    Ok(None)
}

/// The wall clock in epoch milliseconds.
fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64)
}
