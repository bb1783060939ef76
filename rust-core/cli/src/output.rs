//! Standard output, through which nothing passes that could act on a terminal.

use std::io::{self, BufWriter, StdoutLock, Write};

use erebus_engine::terminal::{printable, printable_json};
use erebus_engine::{Error, Result};
use serde_json::Value as Json;

use crate::arguments::Format;

pub struct Output {
    pub format: Format,
    out: BufWriter<StdoutLock<'static>>,
    is_closed: bool,
}

impl Output {
    pub fn new(format: Format) -> Output {
        Output { format, out: BufWriter::new(io::stdout().lock()), is_closed: false }
    }

    /// Whether the reader has gone, as `head` does. That is nothing to complain of.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    fn checked(&mut self, result: io::Result<()>) -> Result<()> {
        result.map_err(|error| {
            self.is_closed = error.kind() == io::ErrorKind::BrokenPipe;
            Error::internal(format!("cannot write the output: {error}"))
        })
    }

    /// For a format that sees to that itself.
    pub fn bytes(&mut self, bytes: &[u8]) -> Result<()> {
        let result = self.out.write_all(bytes);
        self.checked(result)
    }

    fn raw_line(&mut self, line: &str) -> Result<()> {
        let result = writeln!(self.out, "{line}");
        self.checked(result)
    }

    pub fn line(&mut self, line: impl AsRef<str>) -> Result<()> {
        self.raw_line(&printable(line.as_ref().trim_end()))
    }

    /// For text whose line breaks are all our own.
    pub fn lines(&mut self, text: &str) -> Result<()> {
        text.lines().try_for_each(|line| self.line(line))
    }

    pub fn json_text(&mut self, json: &str) -> Result<()> {
        self.raw_line(&printable_json(json))
    }

    pub fn json(&mut self, json: &Json) -> Result<()> {
        self.json_text(&if self.format == Format::Json {
            format!("{json:#}")
        } else {
            json.to_string()
        })
    }

    /// One line each for `jsonl`, and otherwise what `whole` makes of them.
    pub fn json_items(&mut self, items: Vec<Json>, whole: impl FnOnce(Json) -> Json) -> Result<()> {
        match self.format {
            Format::Jsonl => items.iter().try_for_each(|item| self.json(item)),
            _ => self.json(&whole(Json::Array(items))),
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        let result = self.out.flush();
        self.checked(result)
    }
}

pub fn warn(message: impl AsRef<str>) {
    eprintln!("warning: {}", printable(message.as_ref()));
}
