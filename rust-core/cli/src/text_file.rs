//! Reads a file of text that the user names.

use std::path::Path;

use erebus_engine::{Error, Result, text};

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
