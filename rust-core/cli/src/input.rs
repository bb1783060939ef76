//! The files that the user names.

use std::path::Path;

use erebus_engine::graph::{Graph, likely_misspellings};
use erebus_engine::{Error, Result, text};

use crate::arguments::Common;
use crate::channel::Channel;
use crate::output::warn;

/// From `file` if there is one, and else that of the selected run.
pub fn load_graph(common: &Common, file: Option<&Path>) -> Result<Graph> {
    match file {
        Some(file) => {
            let text = read_text(file)?;
            likely_misspellings(&text).into_iter().for_each(warn);
            Graph::from_json(&text).map_err(|error| error.within(file.display()))
        }
        None => {
            let run = Channel::open(&common.channel)?.newest(common.job.as_deref())?;
            Ok(run.graph.without(&run.snapshot()?.refuted).unwrap_or(run.graph))
        }
    }
}

/// A file named `-` is standard input.
pub fn read_text(file: &Path) -> Result<String> {
    let unreadable = |why: &dyn std::fmt::Display| {
        Error::input(format!("cannot read {}: {why}", file.display()))
    };
    let mut bytes = vec![];
    let read = match file.to_str() {
        Some("-") => std::io::Read::read_to_end(&mut std::io::stdin(), &mut bytes).map(drop),
        _ => std::fs::read(file).map(|read| bytes = read),
    };
    read.map_err(|error| unreadable(&error))?;
    text::decode(&bytes).map_err(|why| unreadable(&why))
}
